//! A count in text: its amount, its remarks and its names. Two spaces end a cell. Each is written and read here.

use std::sync::Arc;

use super::pairs::{is_robust, quoted};
use crate::perf_output::{PrintedCount, is_unit, number, state_of};
use crate::record::{Column, Row, State};

/// Stands in a table of intervals where a column has no row.
pub(crate) const NO_ROW: &str = "-";
/// Stands between the counts and the figures of an interval.
pub(crate) const DIVIDER: &str = "|";
/// The first titles of a table of intervals. The last is there only if some count has a place.
pub(crate) const INTERVAL_TITLES: [&str; 3] = ["time", "seconds", "place"];

/// `1,234,567`, or `1,234.57`.
pub(crate) fn grouped(value: f64, decimals: usize) -> String {
    let plain = format!("{:.decimals$}", value.abs());
    let whole = plain.find('.').unwrap_or(plain.len());
    let mut text = String::with_capacity(2 * plain.len());
    text.push_str(if value < 0.0 { "-" } else { "" });
    for (position, digit) in plain.char_indices() {
        if position > 0 && position < whole && (whole - position).is_multiple_of(3) {
            text.push(',');
        }
        text.push(digit);
    }
    text
}

/// With at least `fewest` decimals, and up to `most` where they are not zeros.
fn trimmed(value: f64, fewest: usize, most: usize) -> String {
    let most = if value.fract() == 0.0 { fewest } else { most };
    let mut text = grouped(value, most.max(fewest));
    for _ in fewest..most {
        if text.ends_with('0') {
            text.pop();
        }
    }
    text.truncate(text.trim_end_matches('.').len());
    text
}

/// We group digits with commas in every locale.
pub(super) fn read_number(text: &str) -> Option<f64> {
    let (sign, digits) = text.strip_prefix('-').map_or((1.0, text), |digits| (-1.0, digits));
    Some(sign * number::decimal(&digits.trim_end_matches('%').replace(',', ""))?.value)
}

/// If `is_exact`, with the decimals that it takes to tell one event from the next.
pub(crate) fn amount(row: &Row, column: &Column, is_exact: bool) -> String {
    match row.state {
        State::Counted { amount, .. } => {
            let is_scaled = !matches!(&*column.unit, "" | "ns");
            let fewest = if is_scaled || amount.fract() != 0.0 { 2 } else { 0 };
            let of_one_event = column.scale.map_or(6, |scale| (-libm::log10(scale)).ceil().clamp(2.0, 15.0) as usize);
            trimmed(amount, fewest, if is_exact { of_one_event } else { fewest })
        }
        State::Idle | State::Starved => "not counted".to_owned(),
        State::Unsupported => "not supported".to_owned(),
    }
}

/// A comparison needs a few digits of even a small spread.
pub(crate) fn spread(percent: f64, is_exact: bool) -> String {
    format!("± {}%", trimmed(percent, 2, if is_exact { 5 } else { 2 }))
}

/// `1 call`, or for a mean `2.5 calls`.
pub(crate) fn calls(number: f64, is_exact: bool) -> String {
    format!("{} {}", trimmed(number, 0, if is_exact { 6 } else { 1 }), if number == 1.0 { "call" } else { "calls" })
}

/// All else that there is to say of a row, of which a person needs only the first. The group matters only where some event is in several.
pub(crate) fn remarks(row: &Row, names_group: bool, is_exact: bool) -> String {
    let mut remarks = Vec::new();
    match row.state {
        State::Counted { percent: Some(percent), .. } if percent != 100.0 => {
            let decimals = if is_exact || !(1.0..99.0).contains(&percent) { 2 } else { 0 };
            remarks.push(format!("ran {}%", trimmed(percent, 0, decimals)));
        }
        State::Idle => remarks.push("idle".to_owned()),
        State::Starved => remarks.push("ran 0%".to_owned()),
        _ => {}
    }
    if !is_exact {
        return remarks.join(", ");
    }
    remarks.extend(row.group.filter(|_| names_group).map(|group| format!("group {}", group.saturating_add(1))));
    if row.weight != 1.0 {
        remarks.push(format!("weight {}", trimmed(row.weight, 0, 9)));
    }
    remarks.extend(row.calls.map(|number| calls(number, true)));
    let of_seconds =
        row.seconds_spread_percent.map(|percent| format!(" {}", spread(percent, true))).unwrap_or_default();
    remarks.extend(row.seconds.map(|seconds| format!("in {} s{of_seconds}", trimmed(seconds, 0, 9))));
    remarks.join(", ")
}

pub(super) fn read_amount(cell: &str) -> Option<PrintedCount> {
    match cell {
        "not counted" => Some(PrintedCount::NotCounted),
        "not supported" => Some(PrintedCount::NotSupported),
        _ => read_number(cell).map(PrintedCount::Counted),
    }
}

/// Cells that are no remarks, such as a trend or a name, are passed over. `cannot_idle` decides for a row of format 0.
pub(super) fn read_row<'a>(count: PrintedCount, cells: impl Iterator<Item = &'a str>, cannot_idle: bool) -> Row {
    let mut row = Row::new(0, Arc::default(), State::Idle);
    let mut percent = Some(if cannot_idle && count == PrintedCount::NotCounted { 0.0 } else { 100.0 });
    for remark in cells.flat_map(|cell| cell.split(", ")) {
        match remark.split(' ').collect::<Vec<_>>()[..] {
            ["idle"] => percent = Some(100.0),
            ["ran", share] => percent = read_number(share),
            ["group", group] => row.group = group.parse().ok().and_then(|group: usize| group.checked_sub(1)),
            ["weight", weight] => row.weight = read_number(weight).filter(|&weight| weight > 0.0).unwrap_or(1.0),
            [number, "call" | "calls"] => row.calls = read_number(number),
            ["in", seconds, "s", ref spread @ ..] => {
                row.seconds = read_number(seconds).map(f64::abs);
                row.seconds_spread_percent = spread.last().and_then(|spread| read_number(spread));
            }
            // The sign before a spread is often lost to another encoding.
            [_, spread] if spread.ends_with('%') => row.spread_percent = read_number(spread),
            _ => {}
        }
    }
    Row { state: state_of(count, percent), ..row }
}

/// An event's label or a place. It is in quotes if it could otherwise be taken for something else.
pub(crate) fn name(text: &str) -> String {
    let is_plain = text.chars().all(|character| is_robust(character) || character == ' ')
        && !text.contains("  ")
        && text.trim() == text
        && !text.ends_with(')')
        && read_unit(text).is_none()
        && read_amount(text).is_none()
        && !INTERVAL_TITLES.contains(&text)
        && text != NO_ROW;
    if is_plain { text.to_owned() } else { quoted(text) }
}

pub(super) fn read_name(cell: &str) -> String {
    if cell.starts_with('"') { serde_json::from_str(cell).unwrap_or_else(|_| cell.to_owned()) } else { cell.to_owned() }
}

/// A unit that is not well known is in brackets, so that it cannot be taken for an event.
pub(crate) fn unit(text: &str) -> String {
    if text.is_empty() || is_unit(text) || text == Column::SHARE_UNIT { text.to_owned() } else { format!("({text})") }
}

pub(super) fn read_unit(cell: &str) -> Option<&str> {
    let in_brackets = cell.strip_prefix('(').and_then(|rest| rest.strip_suffix(')'));
    in_brackets.or((is_unit(cell) || cell == Column::SHARE_UNIT).then_some(cell))
}

/// A title or a cell of an interval, with its unit or remarks if it has any.
pub(crate) fn with_aside(text: String, aside: &str) -> String {
    if aside.is_empty() { text } else { format!("{text} ({aside})") }
}

pub(super) fn split_aside(cell: &str) -> (&str, &str) {
    cell.strip_suffix(')').and_then(|rest| rest.rsplit_once(" (")).unwrap_or((cell, ""))
}

pub(super) fn split(line: &str) -> impl Iterator<Item = &str> {
    line.split("  ").flat_map(|cell| cell.split('\t')).map(str::trim).filter(|cell| !cell.is_empty())
}
