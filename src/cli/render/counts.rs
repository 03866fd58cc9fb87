//! Counts as text.

use super::page::{Page, Tone};
use super::units;
use super::units::picture_width;
use crate::catalog::similar_name;
use crate::metric::Kind;
use crate::report::{CountDetails, Report, ReportedFigure};
use crate::sample::{CountValue, EventCount};

const INDENT: usize = 2;
/// Wide enough for most counts, so that the rows of one interval line up with those of the next.
const INTERVAL_COUNT_WIDTH: usize = 18;

/// The place, count, unit, event, spread, time running, trend and name in the tables. `>` aligns to the right.
const COUNT_COLUMNS: [&str; 8] = ["", ">", "", "", ">", ">", "", ""];
const EVENT_COLUMN: usize = 3;
const NAME_COLUMN: usize = 7;

type Cells = Vec<(Tone, String)>;

pub(super) fn write_counts(page: &mut Page, report: &Report) {
    let picture_width = picture_width(page);
    let readings = report.sample.readings.iter().zip(&report.details);
    let rows = readings.map(|(reading, details)| count_cells(reading, details, picture_width));
    if table_width(rows.clone()) > page.width() {
        page.table(INDENT, &COUNT_COLUMNS, rows.flat_map(name_below));
    } else {
        page.table(INDENT, &COUNT_COLUMNS, rows);
    }
}

/// The rows of one interval.
pub(super) fn write_interval(page: &mut Page, report: &Report) {
    let time = format!("{:10.3}", report.sample.time.unwrap_or_default().as_secs_f64());
    let cells = |scope: Option<String>, (tone, value): (Tone, String), unit: &str, name: &str, remark| -> Cells {
        vec![
            (Tone::Faint, time.clone()),
            (Tone::Faint, scope.unwrap_or_default()),
            (tone, format!("{value:>INTERVAL_COUNT_WIDTH$}")),
            (Tone::Plain, format!("{unit:4}")),
            (Tone::Name, name.to_owned()),
            remark,
        ]
    };
    let mut rows = Vec::new();
    for reading in &report.sample.readings {
        let unit = reading.unit.as_deref().unwrap_or_default();
        rows.push(cells(reading.place.label(), count(reading), unit, &reading.event, running(reading)));
    }
    for ReportedFigure { value, .. } in &report.figures {
        // Totals, plain counts and the rates of perf's default would only repeat the rows above them.
        if matches!(value.kind, Kind::Bytes | Kind::Events)
            || !value.is_named && value.section.is_none() && value.node.is_none()
        {
            continue;
        }
        let (number, unit) = units::figure(value.kind, value.number, value.unit);
        rows.push(cells(
            value.scope.clone(),
            (Tone::Heading, number),
            &unit,
            value.name(),
            (Tone::Plain, String::new()),
        ));
    }
    page.table(0, &[""; 6], &rows);
}

/// One cell for each of `COUNT_COLUMNS`.
fn count_cells(reading: &EventCount, details: &CountDetails, picture_width: usize) -> Cells {
    let spread = reading.spread_percent.map(|spread| format!("± {spread:.2}%"));
    let trend = details.trend.as_ref().map(|trend| units::sparkline(trend, picture_width));
    // A name is shown only where the event is written some other way.
    let differs = |name: &&str| {
        *name != reading.event && !reading.event.split(['/', ':', ' ']).any(|part| similar_name(part, name))
    };
    vec![
        (Tone::Faint, reading.place.label().unwrap_or_default()),
        count(reading),
        (Tone::Plain, reading.unit.clone().unwrap_or_default()),
        (Tone::Name, reading.event.clone()),
        (Tone::Faint, spread.unwrap_or_default()),
        running(reading),
        (Tone::Good, trend.unwrap_or_default()),
        (Tone::Code, details.names.in_tables.as_deref().filter(differs).unwrap_or_default().to_owned()),
    ]
}

fn count(reading: &EventCount) -> (Tone, String) {
    match reading.count {
        CountValue::Counted(value) => {
            let has_decimals = reading.unit.as_deref().is_some_and(|unit| unit != "ns")
                || reading.unit.is_none() && value.fract() != 0.0 && reading.event.contains("clock");
            (Tone::Plain, units::grouped(value, if has_decimals { 2 } else { 0 }))
        }
        CountValue::NotCounted => (Tone::Warning, "not counted".to_owned()),
        CountValue::NotSupported => (Tone::Bad, "not supported".to_owned()),
    }
}

/// Empty for an event that had a counter all the time.
fn running(reading: &EventCount) -> (Tone, String) {
    match (reading.count, reading.percent_running) {
        (CountValue::Counted(_), Some(percent)) if percent != 100.0 => {
            let decimals = if (1.0..99.0).contains(&percent) { 0 } else { 2 };
            let tone = if percent < 50.0 { Tone::Warning } else { Tone::Faint };
            (tone, format!("ran {percent:.decimals$}%"))
        }
        _ => (Tone::Faint, String::new()),
    }
}

fn table_width(rows: impl Iterator<Item = Cells>) -> usize {
    let mut widths = [0; COUNT_COLUMNS.len()];
    for cells in rows {
        for (width, (_, text)) in widths.iter_mut().zip(cells) {
            *width = text.chars().count().max(*width);
        }
    }
    widths.iter().filter(|&&width| width > 0).map(|width| INDENT + width).sum()
}

/// For a narrow page: moves the name to a row of its own, under the event.
fn name_below(mut cells: Cells) -> Vec<Cells> {
    let name = std::mem::take(&mut cells[NAME_COLUMN].1);
    if name.is_empty() {
        return vec![cells];
    }
    let mut below = vec![(Tone::Plain, String::new()); EVENT_COLUMN];
    below.push((Tone::Code, name));
    vec![cells, below]
}
