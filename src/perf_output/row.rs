//! What the three layouts of a row have in common.

use std::time::Duration;

use super::number::{Doubt, Number, digits};
use super::sample::{CountValue, EventCount};

/// The units of perf's own events, of the kernel's aliases and of the tables.
const UNITS: [&str; 17] = [
    "msec", "ns", "us", "ms", "MiB", "KiB", "GiB", "MB", "Bytes", "bytes", "Joules", "mJ", "mWatts", "MHz", "M", "C",
    "'C",
];
/// The events whose names are ordinary words.
const WORDS: [&str; 9] = ["cycles", "instructions", "branches", "faults", "cs", "migrations", "slots", "dummy", "tsc"];

/// A reading, with what its line says about the rest of the file.
pub(super) struct ParsedLine {
    pub reading: EventCount,
    pub time: Option<Duration>,
    pub decimal_mark: Option<char>,
    pub doubt: Option<Doubt>,
    /// Whether it has parts that a program's own output would hardly have.
    pub unmistakable: bool,
    /// Whether a web page took its `<not counted>` or `<not supported>` for a tag, and dropped it.
    pub lost_status: bool,
    pub line: usize,
}

/// What stands where the count should.
pub(super) enum Cell {
    Number(Number),
    Status(CountValue),
    Empty,
}

impl ParsedLine {
    pub(super) fn new(event: &str, cell: Cell) -> Self {
        let lost_status = matches!(cell, Cell::Empty);
        let (count, decimal_mark, doubt) = match cell {
            Cell::Number(number) => (CountValue::Counted(number.value), number.decimal_mark, number.doubt),
            Cell::Status(status) => (status, None, None),
            Cell::Empty => (CountValue::NotSupported, None, None),
        };
        let (event, unit) = event.strip_suffix(" (msec)").map_or((event, None), |event| (event, Some("msec")));
        let reading = EventCount { unit: unit.map(str::to_owned), ..EventCount::new(event, count) };
        Self { reading, time: None, decimal_mark, doubt, unmistakable: false, lost_status, line: 0 }
    }

    /// Only a counter that never ran is shown with less than all of the time.
    pub(super) fn guess_status(&mut self) {
        if self.reading.percent_running.is_some_and(|percent| percent < 100.0) {
            self.reading.count = CountValue::NotCounted;
        }
    }

    pub(super) fn set_unit(&mut self, unit: &str) {
        if !unit.is_empty() {
            self.reading.unit = Some(unit.to_owned());
        }
    }

    pub(super) fn set_percent(&mut self, percent: Number) {
        self.reading.percent_running = Some(percent.value);
        self.decimal_mark = self.decimal_mark.or(percent.decimal_mark);
    }

    pub(super) fn set_spread(&mut self, percent: Number) {
        self.reading.spread_percent = Some(percent.value);
        self.decimal_mark = self.decimal_mark.or(percent.decimal_mark);
    }
}

/// The `<not counted>` or `<not supported>` that the text starts with, brackets or no brackets, and the rest.
pub(super) fn status(text: &str) -> Option<(Cell, &str)> {
    let rest = text.strip_prefix('<').unwrap_or(text).strip_prefix("not ")?;
    let (count, rest) = match rest.strip_prefix("counted") {
        Some(rest) => (CountValue::NotCounted, rest),
        None => (CountValue::NotSupported, rest.strip_prefix("supported")?),
    };
    // An HTML editor takes the second word for an attribute, and adds `=""`.
    let rest = rest.trim_start_matches(['=', '"']);
    Some((Cell::Status(count), rest.strip_prefix('>').unwrap_or(rest)))
}

/// The length of the `CPU3`, `N0`, `S0` or `S0-D0-C2` that the text starts with.
pub(super) fn topology(text: &str) -> Option<usize> {
    let numbered = |text: &str, names: &[&str]| {
        names.iter().find_map(|name| {
            let number = text.strip_prefix(name)?;
            // A level that the machine lacks is -1.
            let sign = usize::from(number.starts_with('-'));
            Some(digits(&number[sign..])).filter(|&length| length > 0).map(|length| name.len() + sign + length)
        })
    };
    let mut length = numbered(text, &["CPU", "S", "N"])?;
    while let Some(more) = numbered(&text[length..], &["-D", "-CLS", "-C", "-L", "-ID"]) {
        length += more;
    }
    Some(length)
}

/// Each length at which the text could start with a thread's `name-pid`. The name may hold any character.
pub(super) fn thread_ends(text: &str) -> impl Iterator<Item = usize> {
    const LONGEST_NAME: usize = 64;
    let hyphens = text.match_indices('-').map(|(at, _)| at + 1).take_while(|&after| after <= LONGEST_NAME);
    hyphens.filter_map(|after| Some(after + digits(&text[after..])).filter(|&end| end > after && after > 1))
}

pub(super) fn is_unit(word: &str) -> bool {
    UNITS.contains(&word)
}

/// Whether a word is spelt as events are, which tells perf's rows from a program's where no heading does.
pub(super) fn looks_like_event(word: &str) -> bool {
    let name = word.split([':', ' ']).next().unwrap_or(word);
    let is_hex = |code: &str| code.bytes().all(|b| b.is_ascii_hexdigit()) && code.bytes().any(|b| b.is_ascii_digit());
    let is_raw = name == "raw" || name.strip_prefix('r').is_some_and(|code| is_hex(code.trim_start_matches("0x")));
    let inner = word.trim_end_matches(['.', ':', '-']);
    let compound = inner.contains(['-', '_', '.', ':']) || inner.matches('/').count() == 2;
    let is_plain = || word.bytes().all(|byte| (b' '..=b'~').contains(&byte));
    is_raw || WORDS.contains(&name) || (compound && is_plain() && word.starts_with(|c: char| c.is_ascii_alphabetic()))
}
