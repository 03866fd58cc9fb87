//! The objects of a table's JSON file, one at a time: all at once would take ten times the file's size.

use std::borrow::Cow;
use std::fmt;

use serde::de::{Deserialize, DeserializeSeed, Deserializer, Error, MapAccess, SeqAccess, Visitor};
use serde_json::{Map, Value};

use super::text::number;

/// The names of metric groups, with their descriptions.
type Groups = Vec<(String, String)>;

/// One object of a file.
#[derive(Default)]
pub(super) struct JsonObject {
    fields: Map<String, Value>,
    /// A key that the object has twice, with different values.
    pub repeated_key: Option<String>,
}

impl JsonObject {
    /// A field's text. Intel writes an unused field as `null` or `na`.
    pub(super) fn get(&self, key: &str) -> Option<Cow<'_, str>> {
        match self.fields.get(key)? {
            Value::Null => None,
            Value::String(text) => Some(text.trim()).filter(|text| !["", "null", "na"].contains(text)).map(Cow::from),
            other => Some(other.to_string().into()),
        }
    }

    pub(super) fn keys(&self) -> impl Iterator<Item = &str> {
        self.fields.keys().map(String::as_str)
    }

    pub(super) fn text(&self, key: &str) -> String {
        self.get(key).unwrap_or_default().into_owned()
    }

    /// A field's numbers; offcore events list two.
    pub(super) fn numbers(&self, key: &str) -> Result<Vec<u64>, String> {
        let Some(text) = self.get(key) else { return Ok(Vec::new()) };
        text.split(',').map(number).collect::<Option<_>>().ok_or(format!("{key} is `{text}`, not a number"))
    }

    /// A field's first number, or 0.
    pub(super) fn number(&self, key: &str) -> Result<u64, String> {
        Ok(self.numbers(key)?.first().copied().unwrap_or(0))
    }

    /// Takes the code of a standard event, and its other fields where this object has none.
    pub(super) fn complete_from(&mut self, standard: &Self) {
        for (key, value) in &standard.fields {
            if key == "EventCode" || self.get(key).is_none() {
                self.fields.insert(key.clone(), value.clone());
            }
        }
    }
}

impl<'de> Deserialize<'de> for JsonObject {
    fn deserialize<D: Deserializer<'de>>(json: D) -> Result<Self, D::Error> {
        json.deserialize_map(Self::default())
    }
}

impl<'de> Visitor<'de> for JsonObject {
    type Value = Self;

    fn expecting(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str("an event or a metric")
    }

    fn visit_map<A: MapAccess<'de>>(mut self, mut object: A) -> Result<Self, A::Error> {
        while let Some((key, value)) = object.next_entry::<String, Value>()? {
            if self.fields.get(&key).is_some_and(|earlier| *earlier != value) {
                self.repeated_key = Some(key.clone());
            }
            self.fields.insert(key, value);
        }
        Ok(self)
    }
}

/// Calls `found` with each object of a file, and returns the metric groups that the file describes.
///
/// Linux's files are lists of objects, but for metricgroups.json; Intel's keep the list under `Events`.
pub(super) fn read_objects(text: &str, found: &mut dyn FnMut(JsonObject)) -> serde_json::Result<Groups> {
    let mut json = serde_json::Deserializer::from_str(text);
    let groups = ObjectVisitor(found).deserialize(&mut json)?;
    json.end().map(|()| groups)
}

struct ObjectVisitor<'a>(&'a mut dyn FnMut(JsonObject));

impl<'de> DeserializeSeed<'de> for ObjectVisitor<'_> {
    type Value = Groups;

    fn deserialize<D: Deserializer<'de>>(self, json: D) -> Result<Groups, D::Error> {
        json.deserialize_any(self)
    }
}

impl<'de> Visitor<'de> for ObjectVisitor<'_> {
    type Value = Groups;

    fn expecting(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str("a list of events")
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut list: A) -> Result<Groups, A::Error> {
        while let Some(object) = list.next_element()? {
            self.0(object);
        }
        Ok(Groups::new())
    }

    fn visit_map<A: MapAccess<'de>>(self, mut object: A) -> Result<Groups, A::Error> {
        let mut groups = Groups::new();
        while let Some(key) = object.next_key::<String>()? {
            if key == "EventName" || key == "MetricName" {
                return Err(A::Error::custom("expected a list of events, in [ and ]"));
            } else if key.eq_ignore_ascii_case("Events") {
                object.next_value_seed(ObjectVisitor(&mut *self.0))?;
            } else if let Value::String(description) = object.next_value()? {
                groups.push((key, description));
            }
        }
        Ok(groups)
    }
}
