//! The text that `pmuevt stat` and `pmuevt report` print. Only the counts are read: the rest follows from them.

use std::time::Duration;

use super::classify::Line;
use super::row::{CountField, CountLine, is_unit};
use super::{number, row, text};
use crate::catalog::Model;
use crate::lines::MAX_LINE_BYTES;
use crate::sample::{CountValue, Location, Sample};

#[derive(Default)]
pub(super) struct OurTextReader {
    part: Part,
    /// The spaces before the heading, which a mail or a web page has put before every line.
    margin: usize,
}

/// Where in our text a line stands.
#[derive(Default)]
enum Part {
    #[default]
    Outside,
    /// The heading so far, which can wrap.
    Heading(String),
    Figures,
    Counts,
}

impl OurTextReader {
    /// None if the line is not ours.
    pub(super) fn read(&mut self, line: &str) -> Option<Vec<Line>> {
        let indent = line.len() - line.trim_start_matches(' ').len();
        if matches!(self.part, Part::Outside) {
            self.margin = indent;
        }
        let line = line[indent.min(self.margin)..].trim_end();
        match std::mem::take(&mut self.part) {
            Part::Outside if !starts_heading(line) => return None,
            // Until a heading is whole and names a CPU, its lines may be the program's or perf's.
            Part::Outside => {
                self.part = Part::Heading(line.to_owned());
                return None;
            }
            Part::Heading(start) if !line.is_empty() && !line.starts_with("  ") => {
                // It was a line of the program's, if perf's heading follows or it never ends.
                if line.contains(text::HEADING) || start.len() > MAX_LINE_BYTES {
                    return None;
                }
                self.part =
                    Part::Heading(if starts_heading(line) { line.to_owned() } else { format!("{start} {line}") });
                return None;
            }
            Part::Heading(whole) => {
                let mut lines = vec![Line::OurHeading(heading(&whole)?)];
                self.part = if line.is_empty() { Part::Figures } else { Part::Counts };
                lines.extend(table_line(line));
                return Some(lines);
            }
            Part::Figures if line.contains(text::HEADING) => return None,
            Part::Figures => self.part = if line == "Counts" { Part::Counts } else { Part::Figures },
            Part::Counts if line.starts_with("  ") => {
                self.part = Part::Counts;
                return Some(table_line(line).into_iter().collect());
            }
            // The table has ended, and with it the run.
            Part::Counts => return Some(vec![Line::StartTime]),
        }
        Some(Vec::new())
    }
}

fn starts_heading(line: &str) -> bool {
    after_first_words(line).is_some()
}

/// What follows `Results`, `Counts` or `Run 2`.
fn after_first_words(line: &str) -> Option<&str> {
    let numbered = || Some(line.strip_prefix("Run ")?.trim_start_matches(|c: char| c.is_ascii_digit()));
    let rest = line.strip_prefix("Results").or_else(|| line.strip_prefix("Counts")).or_else(numbered)?;
    [" for '", " for process ", " for thread ", " on "].iter().any(|start| rest.starts_with(start)).then_some(rest)
}

/// `Results for './a' on AMD Zen 4, 35.9 ms ± 0.40%, mean of 5 runs`. None if it names no CPU of ours.
fn heading(line: &str) -> Option<Sample> {
    let (subject, rest) = after_first_words(line)?.rsplit_once(" on ")?;
    let is_named = |model: &Model| {
        rest.strip_prefix(model.title()).is_some_and(|after| after.is_empty() || after.starts_with(", "))
    };
    let model = Model::all().find(is_named).filter(|model| !model.is_fallback());
    if model.is_none() && !rest.contains(" CPU that the tables lack") {
        return None;
    }
    let mut sample = subject.strip_prefix(" for ").map(text::sample_of_subject).unwrap_or_default();
    sample.cpu = model.map(|model| model.id().to_string());
    for part in rest.split(", ") {
        match part.split(' ').collect::<Vec<_>>()[..] {
            ["mean", "of", runs, "runs"] => sample.repeats = runs.parse().ok(),
            [time, unit @ ("s" | "ms"), ref spread @ ..] => {
                sample.elapsed = plain_number(time).map(|time| if unit == "ms" { time / 1000.0 } else { time });
                sample.elapsed_spread_percent = spread.last().and_then(|spread| plain_number(spread));
            }
            _ => {}
        }
    }
    Some(sample)
}

/// None for a line with a single cell, which is a name that did not fit beside its event.
fn table_line(line: &str) -> Option<Line> {
    count_row(line).map(Line::Row).or_else(|| line.trim_start().contains("  ").then(|| Line::damaged(line)))
}

/// `[place] count [unit] event [± spread] [ran share] [trend] [name]`, with two spaces or more between those.
fn count_row(line: &str) -> Option<CountLine> {
    let mut cells = line.split("  ").map(str::trim).filter(|cell| !cell.is_empty()).peekable();
    let count_in = |cell: &str| {
        let counted = || Some(CountField::Status(CountValue::Counted(plain_number(cell)?)));
        row::status(cell).map(|(status, _)| status).or_else(counted)
    };
    let place = cells.next_if(|cell| count_in(cell).is_none()).map(|cell| time_and_place(cell).1);
    let count = count_in(cells.next()?)?;
    let unit = cells.next_if(|cell| is_unit(cell));
    let mut row = CountLine { is_confirmed: true, ..CountLine::new(cells.next()?, count) };
    row.reading.place = place.unwrap_or_default();
    row.set_unit(unit.unwrap_or_default());
    row.reading.percent_running = row.reading.count.value().map(|_| 100.0);
    for cell in cells {
        match cell.split_once(' ') {
            Some(("ran", percent)) => row.reading.percent_running = plain_number(percent),
            // The sign before a spread is often lost to another encoding.
            Some((_, spread)) if spread.ends_with('%') => row.reading.spread_percent = plain_number(spread),
            _ => {}
        }
    }
    Some(row)
}

/// We group digits with commas in every locale.
fn plain_number(text: &str) -> Option<f64> {
    Some(number::decimal(&text.trim_end_matches('%').replace(',', ""))?.value)
}

/// From a scope such as `run=2 t=1.000000000 S0 cgroup=web`.
pub(super) fn time_and_place(scope: &str) -> (Option<Duration>, Location) {
    let mut rest = scope;
    if rest.starts_with("run=") {
        rest = rest.split_once(' ').map_or("", |(_, rest)| rest);
    }
    let time = rest.strip_prefix("t=").and_then(number::timestamp);
    let rest = time.map_or(rest, |(_, rest)| rest);
    let (part, cgroup) =
        rest.split_once("cgroup=").map_or((rest, None), |(part, cgroup)| (part, Some(cgroup.to_owned())));
    let part = Some(part.trim()).filter(|part| !part.is_empty()).map(str::to_owned);
    (time.map(|(time, _)| time), Location { part, cgroup })
}
