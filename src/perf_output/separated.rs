//! The layout of `-x`: `[time] [place [counters]] count unit event [cgroup] [spread] nanoseconds share ...`.
//!
//! perf quotes nothing, so the separator may also stand inside an event's name and be the decimal mark.

use super::number::{DECIMAL_MARKS, Number, digits, with_decimals};
use super::row::{Cell, ParsedLine, looks_like_event};
use super::{number, row};

const LONGEST_SEPARATOR: usize = 8;
/// The count, unit, event, nanoseconds, share, and a metric with its unit.
const FEWEST_FIELDS: usize = 7;
/// The kernel reads its two times at different moments, so a share can be a little over 100.
const MOST_PERCENT: f64 = 110.0;
/// The separators that are tried on perf before 4.1, whose rows do not show theirs so plainly.
const USUAL_SEPARATORS: [&str; 4] = [",", ";", "\t", "|"];

/// The two fields that follow the event, which give away the separator and the decimal mark.
struct Times<'a> {
    before: &'a str,
    separator: &'a str,
    share: Number,
}

fn times(line: &str) -> impl Iterator<Item = Times<'_>> {
    let bytes = line.as_bytes();
    let starts = (1..line.len()).filter(|&at| bytes[at].is_ascii_digit() && !bytes[at - 1].is_ascii_digit());
    // The search is bounded, because trying a place costs as much as the line is long.
    let found = starts.filter_map(|at| {
        let rest = &line[at + digits(&line[at..])..];
        let length = rest.bytes().take(LONGEST_SEPARATOR + 1).position(|byte| byte.is_ascii_digit())?;
        let (separator, rest) = rest.split_at(length);
        let before = line[..at].strip_suffix(separator)?;
        let whole = Some(digits(rest)).filter(|&whole| whole <= 3)?;
        let decimals = rest[whole..].strip_prefix(DECIMAL_MARKS).map_or(0, digits);
        // A spreadsheet drops the zeros at the end of a share.
        let marked = (1..=2).contains(&decimals).then(|| with_decimals(rest, DECIMAL_MARKS));
        let mut ends = marked.into_iter().chain([whole]);
        let end = ends.find(|&end| rest[end..].is_empty() || rest[end..].starts_with(separator))?;
        Some(Times {
            before,
            separator,
            share: number::decimal(&rest[..end]).filter(|share| share.value <= MOST_PERCENT)?,
        })
    });
    found.take(8)
}

/// Without the quotes that a spreadsheet adds, and without its grouping of the digits inside them.
pub(super) fn unquoted(line: &str) -> String {
    let part = |(position, text): (usize, &str)| match number::count(text) {
        Some((number, "")) if position % 2 == 1 && text.contains(',') => number.value.to_string(),
        _ => text.to_owned(),
    };
    line.split('"').enumerate().map(part).collect()
}

pub(super) fn row(line: &str) -> Option<ParsedLine> {
    times(line).find_map(|Times { before, separator, share }| {
        let mut row = fields(before, separator, share.decimal_mark)?;
        row.unmistakable = share.decimal_mark.is_some() && !row.lost_status || looks_like_event(&row.reading.event);
        row.set_percent(share);
        row.unmistakable.then_some(row)
    })
}

/// A row that ends with its event.
pub(super) fn old_row(line: &str) -> Option<ParsedLine> {
    let mut rows = USUAL_SEPARATORS.iter().filter_map(|separator| {
        let line = line.trim_end_matches(separator);
        fields(line, separator, None).or_else(|| fields(line, separator, Some(',')))
    });
    rows.find(|row| looks_like_event(&row.reading.event) && !row.lost_status && row.reading.place.cgroup.is_none())
}

/// Whether the line has a row's shape, although a program or a spreadsheet has spoilt some of it.
pub(super) fn is_damaged(line: &str) -> bool {
    let ends_as_row = times(line).any(|Times { before, separator, share }| {
        let mut fields = before.split(separator).skip(2);
        share.decimal_mark.is_some() && separator != " " && fields.any(looks_like_event)
    });
    ends_as_row
        || USUAL_SEPARATORS.iter().any(|separator| {
            let fields = line.split(separator).map(|field| field.trim_matches([' ', '"']));
            let is_event = |field: &&str| looks_like_event(field) || field.contains('/') && field.contains('=');
            let is_number = |field: &&str| field.starts_with(char::is_numeric);
            let mut after_event = fields.clone().skip(2).skip_while(|field| !is_event(field));
            let has_numbers =
                fields.clone().filter(is_number).count() >= 2 && after_event.any(|field| is_number(&field));
            has_numbers && fields.count() >= FEWEST_FIELDS
        })
}

/// The fields up to the nanoseconds.
fn fields(text: &str, separator: &str, decimal_mark: Option<char>) -> Option<ParsedLine> {
    let text = text.trim_start_matches(' ');
    let timed = number::timestamp(text).and_then(|(time, rest)| Some((time, rest.strip_prefix(separator)?)));
    let summary = text.strip_prefix("summary").and_then(|rest| rest.strip_prefix(separator));
    let text = timed.map(|(_, rest)| rest).or(summary).unwrap_or(text);

    let after = |end: usize| text[end..].strip_prefix(separator);
    let at = |end: usize, rest: &str| {
        let mut row = counted(rest, separator, decimal_mark)?;
        row.reading.place.part = Some(text[..end].to_owned());
        Some(row)
    };
    let mut row = match row::topology(text).and_then(|end| Some((end, after(end)?))) {
        Some((end, rest)) => {
            let after_counters = rest[digits(rest)..].strip_prefix(separator).filter(|_| !text.starts_with("CPU"));
            after_counters.and_then(|rest| at(end, rest)).or_else(|| at(end, rest))
        }
        None => counted(text, separator, decimal_mark)
            .or_else(|| row::thread_ends(text).find_map(|end| at(end, after(end)?))),
    }?;
    row.time = timed.map(|(time, _)| time);
    Some(row)
}

fn counted(text: &str, separator: &str, decimal_mark: Option<char>) -> Option<ParsedLine> {
    let (count, rest) = match row::status(text) {
        Some(found) => found,
        None if text.starts_with(separator) && decimal_mark.is_some() => (Cell::Empty, text),
        None => {
            let marks: &[char] = match &decimal_mark {
                Some(mark) => std::slice::from_ref(mark),
                None if separator == "," => &['.'],
                None => DECIMAL_MARKS,
            };
            let (number, rest) = text.split_at(with_decimals(text, marks));
            (Cell::Number(number::decimal(number)?), rest)
        }
    };
    let rest = rest.strip_prefix(separator).or_else(|| rest.trim_start_matches(' ').strip_prefix(separator))?;
    let (rest, spread) = without_spread(rest, separator);
    // Before perf 3.14 there was no unit.
    let is_unit = |word: &str| !looks_like_event(word) && !word.contains(['/', '=']);
    let (unit, rest) = rest.split_once(separator).filter(|(unit, _)| is_unit(unit)).unwrap_or(("", rest));
    let (event, cgroup) = event_and_cgroup(rest, separator);
    let spaced = event.split(' ').skip(1).any(|word| !word.starts_with(['[', '(', '0']));
    if spaced || !event.starts_with(char::is_alphanumeric) || unit.starts_with(|c: char| c.is_ascii_digit()) {
        return None;
    }
    let mut row = ParsedLine::new(event, count);
    row.set_unit(unit);
    row.reading.place.cgroup = Some(cgroup).filter(|cgroup| !cgroup.is_empty()).map(str::to_owned);
    spread.into_iter().for_each(|spread| row.set_spread(spread));
    Some(row).filter(|row| row.reading.event.contains(char::is_alphabetic) && !cgroup.contains('#'))
}

fn without_spread<'a>(text: &'a str, separator: &str) -> (&'a str, Option<Number>) {
    let is_digit = |c: char| c.is_ascii_digit();
    let split = text.strip_suffix('%').and_then(|text| {
        let before = text.trim_end_matches(is_digit).strip_suffix(DECIMAL_MARKS)?.trim_end_matches(is_digit);
        Some((before.strip_suffix(separator)?, number::decimal(&text[before.len()..])))
    });
    split.unwrap_or((text, None))
}

fn event_and_cgroup<'a>(text: &'a str, separator: &str) -> (&'a str, &'a str) {
    let within_names = matches!(separator, ":" | "-" | "." | "_" | "/");
    let mut slashes = 0;
    let end = text.char_indices().find_map(|(at, character)| {
        let after = text[at..].strip_prefix(separator).filter(|_| slashes % 2 == 0);
        slashes += usize::from(character == '/');
        let ends = |after: &&str| !after.starts_with(['[', '(']) && (!within_names || after.starts_with('/'));
        after.filter(ends).map(|after| (&text[..at], after))
    });
    end.unwrap_or((text, ""))
}
