//! The first stage: gives back the lines that perf printed.
//!
//! `paste` has restored the characters of a line. This file removes a margin, splits lines that were run together,
//! and joins those of a JSON object.

use std::borrow::Cow;

use itertools::Itertools;

use super::number::leading_digits;
use super::row::{is_topology, is_unit, looks_like_event};
use super::text::HEADING;
use super::{number, row};
use crate::order::Ordered;

/// An object that has not closed by this length is given up, which keeps memory flat.
const MAX_OBJECT_BYTES: usize = 1 << 20;

#[derive(Default)]
pub(super) struct Repairer {
    /// What stands in front of every line of the run: a log's time, a line number, a comment mark or `Ann>`.
    margin: String,
    joiner: JsonJoiner,
}

impl Repairer {
    /// The lines that perf printed for this one. There are several where a web page has dropped the line ends.
    pub(super) fn repair<'a>(&mut self, text: &'a str, is_in_run: bool) -> Vec<Cow<'a, str>> {
        let line = self.trim(text);
        if self.joiner.takes(line) {
            return self.joiner.join(line);
        }
        if (is_in_run || line.contains(HEADING))
            && let Some(lines) = split_joined_lines(line)
        {
            return lines.into_iter().map(Cow::Owned).collect();
        }
        vec![line.into()]
    }

    /// perf starts its heading on a fresh line, so whatever precedes it is the margin.
    pub(super) fn learn_margin(&mut self, heading: &str) {
        heading.split_once(HEADING).map_or("", |(before, _)| before).trim().clone_into(&mut self.margin);
    }

    pub(super) fn forget_margin(&mut self) {
        self.margin.clear();
    }

    /// A heading keeps its margin, so that `learn_margin` can see it.
    fn trim<'a>(&self, line: &'a str) -> &'a str {
        if line.contains(HEADING) { line } else { self.strip_margin(line).unwrap_or(line) }.trim_end()
    }

    /// The margin's numbers and spacing may differ from line to line.
    fn strip_margin<'a>(&self, line: &'a str) -> Option<&'a str> {
        let (mut margin, mut rest) = (self.margin.as_str(), line);
        while let Some(first) = margin.chars().next() {
            rest = rest.trim_start();
            if first.is_ascii_digit() {
                margin = &margin[leading_digits(margin)..];
                rest = rest.strip_prefix(|c: char| c.is_ascii_digit())?;
                rest = &rest[leading_digits(rest)..];
            } else {
                margin = &margin[first.len_utf8()..];
                rest = rest.strip_prefix(first)?;
            }
            margin = margin.trim_start();
        }
        Some(rest)
    }
}

/// Puts a JSON object that a formatter has spread out, or that a mail program has wrapped, back on one line.
#[derive(Default)]
pub(crate) struct JsonJoiner {
    /// The open object so far. It is empty if none is open.
    object: String,
    /// The braces and brackets that are open, the outermost first.
    brackets: Vec<char>,
    is_in_string: bool,
}

impl JsonJoiner {
    /// The lines that are complete with this one: none while an object is open, and the line itself if it is no part
    /// of one. An object that never closes is given as far as it goes, so an empty line flushes at the end of a file.
    pub(crate) fn join<'a>(&mut self, line: &'a str) -> Vec<Cow<'a, str>> {
        let mut lines = Vec::new();
        if !self.object.is_empty() && !self.goes_on_with(line.trim()) {
            lines.push(std::mem::take(self).object.into());
        }
        if !self.takes(line) {
            lines.push(line.into());
            return lines;
        }
        let mut rest = if self.object.is_empty() { line.trim_start().trim_start_matches('[') } else { line }.trim();
        while !rest.is_empty() {
            let Some(after) = self.append(rest) else { break };
            lines.push(std::mem::take(self).object.into());
            rest = after.trim_start_matches([',', ']', ' ']);
            if !rest.is_empty() && !rest.starts_with('{') {
                lines.push(rest.into());
                break;
            }
        }
        lines
    }

    /// Whether an object is open, or the line starts one that it does not end.
    fn takes(&self, line: &str) -> bool {
        if !self.object.is_empty() {
            return true;
        }
        let line = line.trim().trim_start_matches('[');
        let Some(inside) = line.strip_prefix('{').map(str::trim_start) else { return false };
        (inside.is_empty() || inside.starts_with('"')) && Self::default().append(line).is_none()
    }

    /// Whether the line can be the next of the open object.
    fn goes_on_with(&self, line: &str) -> bool {
        if self.object.len() > MAX_OBJECT_BYTES {
            return false;
        }
        let awaits_value = !self.is_in_string && (self.brackets.last() == Some(&'[') || self.object.ends_with(':'));
        if line.starts_with('{') {
            return awaits_value;
        }
        let value = line.trim_end_matches(',');
        let is_value =
            line.starts_with('[') || matches!(value, "true" | "false" | "null") || value.parse::<f64>().is_ok();
        line.contains(['"', '}']) || line.starts_with(']') || awaits_value && is_value
    }

    /// Adds text to the object. If that closes it, gives what is left of the text.
    fn append<'a>(&mut self, text: &'a str) -> Option<&'a str> {
        if !self.object.is_empty() {
            self.object.push(' ');
        }
        let mut is_escaped = false;
        for (index, character) in text.char_indices() {
            match character {
                _ if is_escaped => is_escaped = false,
                '\\' => is_escaped = self.is_in_string,
                '"' => self.is_in_string = !self.is_in_string,
                '{' | '[' if !self.is_in_string => self.brackets.push(character),
                '}' | ']' if !self.is_in_string => {
                    self.brackets.pop();
                    if self.brackets.is_empty() {
                        self.object.push_str(&text[..=index]);
                        return Some(&text[index + 1..]);
                    }
                }
                _ => {}
            }
        }
        self.object.push_str(text);
        None
    }
}

/// None if the line holds no more than one heading or row.
fn split_joined_lines(line: &str) -> Option<Vec<String>> {
    let (heading, rest) = line.split_at(heading_length(line)?);
    let mut lines = Vec::new();
    if !heading.is_empty() {
        lines.push(heading.to_owned());
    }
    let words: Vec<_> = rest.split_whitespace().collect();
    let mut starts: Vec<_> = (0..words.len()).filter_map(|index| row_start(&words, index)).collect();
    if lines.len() + starts.len() < 2 {
        return None;
    }
    starts.extend([0, words.len()]);
    for (start, end) in starts.into_iter().ordered().dedup().tuple_windows() {
        lines.push(words[start..end].join(" "));
    }
    Some(lines)
}

/// Where the line's heading ends: 0 if it has none, and None if the heading is cut short.
fn heading_length(line: &str) -> Option<usize> {
    let Some(start) = line.find(HEADING) else { return Some(0) };
    ["':", " runs):"].iter().filter_map(|ending| Some(start + line[start..].find(ending)? + ending.len())).min()
}

/// If the word at `index` is the last of a count, the index of the first word of that count's row.
fn row_start(words: &[&str], mut index: usize) -> Option<usize> {
    let word_before = |index: usize, distance: usize| index.checked_sub(distance).map_or("", |earlier| words[earlier]);
    let precedes_name = match words[index + 1..] {
        ["seconds", ..] | ["+-", _, "seconds", ..] => true,
        [unit, event, ..] if is_unit(unit) => looks_like_event(event),
        // The number starts the name of a thread, such as `5 workers-6197`.
        [thread, count, ..]
            if row::thread_lengths(thread).contains(&thread.len())
                && count.starts_with(|c: char| c.is_ascii_digit() || c == '<') =>
        {
            false
        }
        [event, ..] => looks_like_event(event),
        [] => false,
    };
    if !precedes_name {
        return None;
    }
    if row::status(&format!("{} {}", word_before(index, 1), words[index])).is_some() {
        index -= 1;
    } else if !number::count(words[index]).is_some_and(|(_, rest)| rest.is_empty()) {
        return None;
    }
    // Spaces may group the count's digits.
    let is_number = |word: &str| !word.is_empty() && leading_digits(word) == word.len();
    while leading_digits(words[index]) == 3 && is_number(word_before(index, 1)) && word_before(index, 1).len() <= 3 {
        index -= 1;
    }
    match word_before(index, 1) {
        // The number belongs to a comment or is a spread.
        "#" | "+-" => None,
        word if is_topology(word) => Some(index - 1),
        word if is_number(word) && is_topology(word_before(index, 2)) => Some(index - 2),
        _ => Some(index),
    }
}
