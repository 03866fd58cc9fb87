//! The objects of a table's JSON file, one at a time: all at once would take ten times the file's size.

use std::borrow::Cow;
use std::fmt;

use serde::de::{DeserializeSeed, Deserializer, MapAccess, SeqAccess, Visitor};
use serde_json::{Map, Value};

/// The names of metric groups, with their descriptions.
type Groups = Vec<(String, String)>;

/// One object of a file.
pub(super) struct Row(Map<String, Value>);

impl Row {
    /// A field's text. Intel writes an unused field as `null` or `na`.
    pub(super) fn get(&self, key: &str) -> Option<Cow<'_, str>> {
        match self.0.get(key)? {
            Value::Null => None,
            Value::String(text) => Some(text.trim()).filter(|text| !["", "null", "na"].contains(text)).map(Cow::from),
            other => Some(other.to_string().into()),
        }
    }

    pub(super) fn text(&self, key: &str) -> String {
        self.get(key).unwrap_or_default().into_owned()
    }

    /// A field's numbers; offcore events list two.
    pub(super) fn numbers(&self, key: &str) -> Result<Vec<u64>, String> {
        let Some(text) = self.get(key) else { return Ok(Vec::new()) };
        text.split(',').map(super::number).collect::<Option<_>>().ok_or(format!("{key} is `{text}`, not a number"))
    }

    /// A field's first number, or 0.
    pub(super) fn number(&self, key: &str) -> Result<u64, String> {
        Ok(self.numbers(key)?.first().copied().unwrap_or(0))
    }

    /// Takes the code of a standard event, and its other fields where this row has none.
    pub(super) fn complete_from(&mut self, standard: &Self) {
        for (key, value) in &standard.0 {
            if key == "EventCode" || self.get(key).is_none() {
                self.0.insert(key.clone(), value.clone());
            }
        }
    }
}

/// Linux's files are lists of rows, but for metricgroups.json; Intel's keep the list under `Events`.
pub(super) fn each_row(text: &str, found: &mut dyn FnMut(Row)) -> serde_json::Result<Groups> {
    let mut json = serde_json::Deserializer::from_str(text);
    let groups = Rows(found).deserialize(&mut json)?;
    json.end().map(|()| groups)
}

struct Rows<'a>(&'a mut dyn FnMut(Row));

impl<'de> DeserializeSeed<'de> for Rows<'_> {
    type Value = Groups;

    fn deserialize<D: Deserializer<'de>>(self, json: D) -> Result<Groups, D::Error> {
        json.deserialize_any(self)
    }
}

impl<'de> Visitor<'de> for Rows<'_> {
    type Value = Groups;

    fn expecting(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str("a list of events")
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut list: A) -> Result<Groups, A::Error> {
        while let Some(row) = list.next_element()? {
            self.0(Row(row));
        }
        Ok(Groups::new())
    }

    fn visit_map<A: MapAccess<'de>>(self, mut object: A) -> Result<Groups, A::Error> {
        let mut groups = Groups::new();
        while let Some(key) = object.next_key::<String>()? {
            if key == "Events" {
                object.next_value_seed(Rows(&mut *self.0))?;
            } else if let Value::String(description) = object.next_value()? {
                groups.push((key, description));
            }
        }
        Ok(groups)
    }
}
