//! perf's default layout: `[time] [place [counters]] count [unit] event [cgroup] [# comment] [spread] [share]`.

use super::number::{DECIMAL_MARKS, Number, digits};
use super::row::{Cell, ParsedLine, is_unit, looks_like_event};
use super::sample::{Reach, Sample};
use super::{number, row};

const BLANKS: [char; 2] = [' ', '\t'];
pub(super) const HEADING: &str = "Performance counter stats for";

/// The heading that starts a run, as a sample with no counts yet.
pub(super) fn heading(line: &str) -> Option<Sample> {
    let (_, rest) = line.split_once(HEADING)?;
    let rest = rest.trim().trim_end_matches(':');
    let repeated = rest.strip_suffix(" runs)").and_then(|rest| rest.rsplit_once(" ("));
    let (subject, repeats) = repeated.map_or((rest, None), |(subject, runs)| (subject, runs.parse().ok()));
    let on_cpus = subject == "'system wide'" || subject.starts_with("'CPU(s) ");
    let reach = if on_cpus { Reach::Cpus } else { Reach::Task };
    Some(Sample { subject: Some(subject.to_owned()), repeats, reach, ..Sample::default() })
}

/// The column titles above intervals.
pub(super) fn is_interval_heading(line: &str) -> bool {
    line.trim_start().strip_prefix('#').is_some_and(|titles| {
        titles.split_whitespace().next() == Some("time") && titles.split_whitespace().any(|title| title == "counts")
    })
}

/// The line that ends a run: the seconds, and their spread in percent.
pub(super) fn elapsed(line: &str) -> Option<(Number, Option<f64>)> {
    let (before, after) = line.split_once("seconds time elapsed")?;
    let seconds = number::decimal(before.split_whitespace().next()?)?;
    Some((seconds, Remarks::of(after).spread.map(|spread| spread.value)))
}

/// The percentages at the end of a line.
#[derive(Default)]
pub(super) struct Remarks {
    pub running: Option<Number>,
    pub spread: Option<Number>,
}

impl Remarks {
    /// Finds `( +- 0.40% )`, and the share as `(66.64%)`, `[66.64%]` or `(scaled from 66.64%)`.
    pub(super) fn of(text: &str) -> Self {
        let mut remarks = Self::default();
        // The opening bracket is not looked for, since a mail program may have left it on the line before.
        for (at, _) in text.match_indices('%') {
            let (before, after) = (&text[..at], &text[at + 1..]);
            let lead = before.trim_end_matches(|c: char| c.is_ascii_digit() || DECIMAL_MARKS.contains(&c));
            let (percent, lead) = (number::decimal(&before[lead.len()..]), lead.trim_end());
            if lead.ends_with("+-") || lead.is_empty() && after.starts_with(" )") {
                remarks.spread = percent;
            } else if after.trim_start().starts_with([')', ']'])
                && (lead.is_empty() || lead.ends_with(['(', '[']) || lead.ends_with("from"))
            {
                remarks.running = percent;
            }
        }
        remarks
    }

    pub(super) fn apply(self, row: &mut ParsedLine) {
        self.running.into_iter().for_each(|percent| row.set_percent(percent));
        self.spread.into_iter().for_each(|percent| row.set_spread(percent));
    }
}

/// Whether the line is the title of a group of metrics, such as `TopdownL1  # 20 % tma_retiring`.
/// Its percentage is that of an event which perf does not show.
pub(super) fn is_metric_title(line: &str) -> bool {
    let words = line.split_once('#').map_or("", |(before, _)| before).split_whitespace();
    words.into_iter().any(|word| word.starts_with(char::is_alphabetic) && row::topology(word).is_none())
}

/// perf's metrics have underscores and no dot, as few events have.
pub(super) fn is_metric_name(word: &str) -> bool {
    word.contains('_') && !word.contains(['.', '/', ':'])
}

/// `with_cgroup` says whether a word after the event may be a cgroup.
pub(super) fn row(line: &str, with_cgroup: bool) -> Option<ParsedLine> {
    located(line, &|text| {
        let (count, rest) = cell(text)?;
        rest.starts_with(BLANKS).then(|| described(count, rest, with_cgroup))?
    })
}

/// A row whose `<not counted>` or `<not supported>` a web page took for a tag and dropped.
pub(super) fn row_without_status(line: &str) -> Option<ParsedLine> {
    located(line, &|text| described(Cell::Empty, text, false).filter(|row| looks_like_event(&row.reading.event)))
}

/// Whether the line is a row up to its count or unit, or the start of the elapsed time.
pub(super) fn is_unfinished(line: &str) -> bool {
    if line.ends_with(" seconds") || line.ends_with(" seconds time") {
        return true;
    }
    let is_bare = |rest: &str| rest.is_empty() || is_unit(rest.trim_start());
    located(line, &|text| cell(text).filter(|(_, rest)| is_bare(rest)).map(|(count, _)| ParsedLine::new("", count)))
        .is_some()
}

fn cell(text: &str) -> Option<(Cell, &str)> {
    row::status(text).or_else(|| number::count(text).map(|(number, rest)| (Cell::Number(number), rest)))
}

/// Reads the time and the place, and leaves what follows them to `counted`.
fn located(line: &str, counted: &dyn Fn(&str) -> Option<ParsedLine>) -> Option<ParsedLine> {
    let line = line.trim_ascii_start();
    let timed = number::timestamp(line).filter(|(_, rest)| rest.starts_with(BLANKS));
    let text = timed.map_or(line, |(_, rest)| rest.trim_ascii_start());
    let at = |end: usize, rest: &str| {
        let mut row = counted(rest.trim_ascii_start())?;
        row.reading.place.part = Some(text[..end].to_owned());
        Some(row)
    };
    let ends_word = |&end: &usize| text[end..].starts_with(BLANKS);
    let mut row = match row::topology(text).filter(ends_word) {
        Some(end) if text.starts_with("CPU") => at(end, &text[end..]),
        // The number of counters that were summed comes next, but for an event that asks to be summed by core.
        Some(end) => {
            let rest = text[end..].trim_ascii_start();
            let after_counters = Some(&rest[digits(rest)..]).filter(|after| after.starts_with(BLANKS));
            let is_per_core = |row: &ParsedLine| row.reading.event.contains("percore");
            after_counters.and_then(|after| at(end, after)).or_else(|| at(end, rest).filter(is_per_core))
        }
        None => {
            counted(text).or_else(|| row::thread_ends(text).filter(ends_word).find_map(|end| at(end, &text[end..])))
        }
    }?;
    row.time = timed.map(|(time, _)| time);
    Some(row)
}

/// What follows the count.
fn described(count: Cell, text: &str, with_cgroup: bool) -> Option<ParsedLine> {
    // A comment or a percentage ends the names, and so does an arrow that somebody has added.
    let ends_names = |word: &str| word.starts_with(['#', '(', '[', '<', '←']) || word.starts_with("//");
    let (mut names, mut found) = ([""; 3], 0usize);
    let (mut rest, mut from_name) = (text.trim_ascii_start(), text);
    while !rest.is_empty() {
        let (word, after) =
            rest.split_at(rest.bytes().position(|byte| byte.is_ascii_whitespace()).unwrap_or(rest.len()));
        match found.checked_sub(1).map(|last| &mut names[last]) {
            Some(name) if is_part_of_name(word) || (*name == "raw" && word.starts_with("0x")) => {
                *name = &from_name[..from_name.len() - after.len()];
            }
            _ if ends_names(word) => break,
            _ => {
                (*names.get_mut(found)?, from_name) = (word, rest);
                found += 1;
            }
        }
        rest = after.trim_ascii_start();
    }
    // perf puts a unit one space after the count, and an event further off.
    let close = !text.starts_with("  ");
    let may_be_unit = |word: &str| close && word.starts_with(char::is_alphabetic) && !looks_like_event(word);
    let (unit, event, cgroup) = match names[..found] {
        [event] => ("", event, None),
        [unit, event] if is_unit(unit) || may_be_unit(unit) && looks_like_event(event) => (unit, event, None),
        [event, cgroup] if with_cgroup => ("", event, Some(cgroup)),
        [unit, event, cgroup] if with_cgroup && is_unit(unit) => (unit, event, Some(cgroup)),
        _ => return None,
    };
    if event == "seconds" || is_unit(event) || !event.contains(char::is_alphabetic) {
        return None;
    }
    let mut row = ParsedLine::new(event, count);
    row.set_unit(unit);
    row.reading.place.cgroup = cgroup.map(str::to_owned);
    Remarks::of(rest).apply(&mut row);
    Some(row)
}

/// `(msec)`, or the `[uncore_imc_0]` that follows an event whose boxes are not merged.
fn is_part_of_name(word: &str) -> bool {
    let pmu = word.strip_prefix('[').and_then(|word| word.strip_suffix(']'));
    word == "(msec)" || pmu.is_some_and(|pmu| pmu.starts_with(|c: char| c.is_ascii_alphabetic()))
}
