//! Lists and untrusted text in messages.

use std::borrow::Cow;
use std::fmt;

use crate::table::has_byte;

/// Text that is safe for a terminal: control and direction characters are spelt out as escapes.
pub(crate) fn printable(text: &str) -> Cow<'_, str> {
    let is_unsafe = |c: char| c.is_control() || matches!(c, '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}');
    let is_printable_ascii = !has_byte(text, |byte| !(b' '..=b'~').contains(&byte));
    if is_printable_ascii || !text.contains(is_unsafe) {
        return Cow::Borrowed(text);
    }
    text.chars().map(|c| if is_unsafe(c) { c.escape_default().to_string() } else { c.to_string() }).collect()
}

/// `a`, `a and b`, `a, b and c`; past `most` items, `a, b and 3 more`.
pub(crate) fn listed<T: fmt::Display>(items: impl IntoIterator<Item = T>, most: usize) -> String {
    joined(items.into_iter().map(|item| item.to_string()).collect(), most, "and")
}

/// As `listed`, with `or`.
pub(crate) fn either<T: fmt::Display>(items: impl IntoIterator<Item = T>, most: usize) -> String {
    joined(items.into_iter().map(|item| item.to_string()).collect(), most, "or")
}

fn joined(mut items: Vec<String>, most: usize, conjunction: &str) -> String {
    if items.len() > most.saturating_add(1) {
        let rest = items.split_off(most);
        items.push(format!("{} more", rest.len()));
    }
    match items.split_last() {
        Some((last, before)) if !before.is_empty() => format!("{} {conjunction} {last}", before.join(", ")),
        _ => items.concat(),
    }
}
