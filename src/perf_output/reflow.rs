//! Undoes what happens to a run as a whole: a margin in front of each line, and line ends that are lost.

use super::number::digits;
use super::row::{is_unit, looks_like_event};
use super::text::HEADING;
use super::{number, row};

/// What stands in front of every line of a run: a log's time, a line number, a comment mark or `Ann>`.
#[derive(Default)]
pub(super) struct Margin(String);

impl Margin {
    /// perf starts its heading on a fresh line, so whatever precedes it is the margin.
    pub(super) fn of_heading(line: &str) -> Self {
        Self(line.split_once(HEADING).map_or("", |(before, _)| before).trim().to_owned())
    }

    /// The line without the margin, whose numbers and spacing may differ from the heading's.
    pub(super) fn strip<'a>(&self, line: &'a str) -> &'a str {
        let (mut pattern, mut rest) = (self.0.as_str(), line);
        while let Some(first) = pattern.chars().next() {
            rest = rest.trim_start();
            let (wanted, found) = match digits(pattern) {
                0 => (first.len_utf8(), if rest.starts_with(first) { first.len_utf8() } else { 0 }),
                length => (length, digits(rest)),
            };
            if found == 0 {
                return line;
            }
            (pattern, rest) = (pattern[wanted..].trim_start(), &rest[found..]);
        }
        rest
    }
}

/// The line from an interval's time on, if something stands before that: a margin, `^C` or a program's last words.
pub(super) fn from_timestamp(line: &str) -> Option<&str> {
    let line = line.trim_start();
    let mut words = line.match_indices(' ').map(|(at, _)| &line[at + 1..]);
    words.find(|rest| number::timestamp(rest).is_some())
}

/// The lines that a web page ran together into this one, if it is several.
pub(super) fn unjoined(line: &str) -> Option<Vec<String>> {
    let heading_end = match line.find(HEADING) {
        Some(at) => ["':", " runs):"].iter().filter_map(|end| Some(at + line[at..].find(end)? + end.len())).min()?,
        None => 0,
    };
    let (heading, rest) = line.split_at(heading_end);
    let words: Vec<_> = rest.split_whitespace().collect();
    let mut starts: Vec<_> = (0..words.len()).filter_map(|at| row_start(&words, at)).collect();
    if starts.len() + usize::from(!heading.is_empty()) < 2 {
        return None;
    }
    starts.extend([0, words.len()]);
    starts.sort_unstable();
    starts.dedup();
    let rows = starts.windows(2).map(|pair| words[pair[0]..pair[1]].join(" "));
    Some([heading.to_owned()].into_iter().filter(|heading| !heading.is_empty()).chain(rows).collect())
}

/// Where the row starts whose count ends with this word, if it is such a word.
fn row_start(words: &[&str], mut at: usize) -> Option<usize> {
    let before = |at: usize, back: usize| at.checked_sub(back).map_or("", |at| words[at]);
    let is_named = match words[at + 1..] {
        ["seconds", ..] | ["+-", _, "seconds", ..] => true,
        [unit, event, ..] if is_unit(unit) => looks_like_event(event),
        [event, ..] => looks_like_event(event),
        [] => false,
    };
    if !is_named {
        return None;
    }
    if row::status(&format!("{} {}", before(at, 1), words[at])).is_some() {
        at -= 1;
    } else if !number::count(words[at]).is_some_and(|(_, rest)| rest.is_empty()) {
        return None;
    }
    // Spaces may group the count's digits.
    let is_digits = |word: &str| !word.is_empty() && digits(word) == word.len();
    while digits(words[at]) == 3 && is_digits(before(at, 1)) && before(at, 1).len() <= 3 {
        at -= 1;
    }
    let is_place = |word: &str| row::topology(word) == Some(word.len());
    match before(at, 1) {
        "#" | "+-" => None,
        word if is_place(word) => Some(at - 1),
        word if is_digits(word) && is_place(before(at, 2)) => Some(at - 2),
        _ => Some(at),
    }
}
