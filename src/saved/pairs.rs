//! An object on one line of text, as `key=value` pairs, and words that survive being pasted.

use std::fmt::Write;

use itertools::Itertools;
use serde::Serialize;
use serde_json::{Map, Value};

use crate::order::Ordered;

/// Each value is in JSON, but a simple word has no quotes. Empty fields are left out.
pub(crate) fn write(object: &impl Serialize) -> String {
    let Ok(Value::Object(fields)) = serde_json::to_value(object) else { return String::new() };
    let is_empty = |value: &Value| value.is_null() || value.as_array().is_some_and(Vec::is_empty);
    let pairs = fields.iter().filter(|&(key, value)| key != "kind" && !is_empty(value));
    // The format comes first, so that a line which is cut short is still known for ours.
    pairs
        .ordered_by_key(|&(key, _)| key != "format")
        .map(|(key, value)| format!("{key}={}", value_text(value)))
        .join(" ")
}

/// None if the text is damaged.
pub(super) fn read(mut text: &str) -> Option<Map<String, Value>> {
    let mut fields = Map::new();
    while !text.trim().is_empty() {
        let (key, rest) = text.trim_start().split_once('=')?;
        let (value, length) = if rest.starts_with(['"', '[', '{']) {
            let mut values = serde_json::Deserializer::from_str(rest).into_iter();
            (values.next()?.ok()?, values.byte_offset())
        } else {
            let word = rest.split_whitespace().next().filter(|word| rest.starts_with(word))?;
            (word.parse().unwrap_or_else(|_| word.into()), word.len())
        };
        fields.insert(key.to_owned(), value);
        text = &rest[length..];
    }
    Some(fields)
}

fn value_text(value: &Value) -> String {
    let is_simple = |word: &str| word.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"-_.:/,".contains(&byte));
    match value {
        Value::String(word) if !word.is_empty() && is_simple(word) && word.parse::<Value>().is_err() => word.clone(),
        _ => json_text(value),
    }
}

fn json_text(value: &Value) -> String {
    match value {
        Value::String(text) => quoted(text),
        Value::Array(items) => format!("[{}]", items.iter().map(json_text).join(",")),
        Value::Object(fields) => {
            let fields = fields.iter().filter(|(_, value)| !value.is_null());
            format!("{{{}}}", fields.map(|(key, value)| format!("{}:{}", quoted(key), json_text(value))).join(","))
        }
        Value::Number(number) => number.to_string().trim_end_matches(".0").to_owned(),
        _ => value.to_string(),
    }
}

/// Whether a character comes through a terminal, a mail or a web page as it is.
pub(super) fn is_robust(character: char) -> bool {
    character.is_alphanumeric() || character.is_ascii_graphic() && !"\"\\`&<>*|".contains(character)
}

/// A JSON string, with an escape for each character that is not robust and for a second space, which would end a cell.
pub(super) fn quoted(text: &str) -> String {
    let mut quoted = String::from('"');
    for character in text.chars() {
        if is_robust(character) || character == ' ' && !quoted.ends_with(' ') {
            quoted.push(character);
            continue;
        }
        for unit in character.encode_utf16(&mut [0; 2]) {
            let _ = write!(quoted, "\\u{unit:04x}");
        }
    }
    quoted + "\""
}
