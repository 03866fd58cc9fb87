//! The one rendering of counts and figures, for `stat` and `report`.

use std::collections::HashSet;

use serde::Serialize;

use super::output::{CsvRows, Format, JsonLines, Output, Render};
use super::page::{Page, Tone};
use super::units;
use crate::catalog::similar_name;
use crate::cli::outcome::Failure;
use crate::diagnostic::Diagnostic;
use crate::metric::{Kind, Layout, Section};
use crate::report::{CountDetails, Report, ReportedFigure};
use crate::sample::{CountValue, EventCount, scope_label};

const INDENT: usize = 2;
/// Wide enough for most counts, so that the rows of one interval line up with those of the next.
const INTERVAL_COUNT_WIDTH: usize = 18;

/// The place, count, unit, event, spread, time running, trend and name in the tables. `>` aligns to the right.
const COUNT_COLUMNS: [&str; 8] = ["", ">", "", "", ">", ">", "", ""];
const EVENT_COLUMN: usize = 3;
const NAME_COLUMN: usize = 7;

type Cells = Vec<(Tone, String)>;

/// Writes reports one after another.
pub(crate) struct Printer {
    output: Output,
    /// The CPU's title.
    pub cpu: &'static str,
    /// Whether text shows each interval, and not only their sum.
    each_interval: bool,
    /// Whether the next report needs a line between it and what came before.
    pub has_text: bool,
    has_failed: bool,
}

impl Printer {
    pub(crate) fn new(output: Output, each_interval: bool) -> Self {
        Self { output, cpu: "", each_interval, has_text: false, has_failed: false }
    }

    pub(crate) fn print(&mut self, report: &Report) -> Result<(), Failure> {
        let is_interval = report.sample.time.is_some();
        if is_interval && !self.each_interval && self.output.format() == Format::Text {
            return Ok(());
        }
        self.has_failed |= report.findings.iter().any(Diagnostic::is_error);
        self.output.emit(&Answer { report, cpu: self.cpu, follows_text: self.has_text })?;
        self.has_text = true;
        // Somebody may be watching.
        if self.each_interval {
            self.output.flush()?;
        }
        Ok(())
    }

    pub(crate) fn remark(&mut self, diagnostics: &[Diagnostic]) -> Result<(), Failure> {
        self.has_failed |= diagnostics.iter().any(Diagnostic::is_error);
        if diagnostics.is_empty() { Ok(()) } else { self.output.emit(&Remarks(diagnostics)) }
    }

    /// Whether an error has been given.
    pub(crate) fn has_failed(&self) -> bool {
        self.has_failed
    }

    pub(crate) fn finish(self) -> Result<(), Failure> {
        self.output.finish()
    }
}

struct Answer<'a> {
    report: &'a Report,
    cpu: &'a str,
    /// Whether text has come before it.
    follows_text: bool,
}

#[derive(Serialize)]
#[serde(tag = "kind", rename_all = "lowercase")]
enum Object<'a> {
    Count {
        event: &'a str,
        name: Option<&'a str>,
        scope: Option<String>,
        count: Option<serde_json::Number>,
        status: &'a str,
        unit: Option<&'a str>,
        percent_running: Option<f64>,
        elapsed_seconds: Option<f64>,
        spread_percent: Option<f64>,
    },
    Metric {
        name: &'a str,
        scope: Option<String>,
        value: Option<serde_json::Number>,
        unit: &'a str,
        flagged: Option<bool>,
    },
    Diagnostic(&'a Diagnostic),
}

/// A whole number is written without a point.
fn number(value: f64) -> Option<serde_json::Number> {
    let is_whole = value.fract() == 0.0 && (0.0..u64::MAX as f64).contains(&value);
    if is_whole { Some((value as u64).into()) } else { serde_json::Number::from_f64(value) }
}

impl Answer<'_> {
    /// Our part sums of the intervals are left out of JSON and CSV, where they would be counted twice.
    fn rows(&self) -> impl Iterator<Item = (&EventCount, &CountDetails)> {
        self.report.sample.readings.iter().zip(&self.report.details).filter(|_| !self.report.is_sum)
    }

    fn heading(&self, page: &mut Page) {
        let Report { sample, intervals, .. } = self.report;
        let mut heading = if sample.numbered { format!("Run {}", sample.run + 1) } else { "Counts".to_owned() };
        if let Some(subject) = &sample.subject {
            heading += &format!(" for {subject}");
        }
        heading += &format!(" on {}", self.cpu);
        if let Some(seconds) = sample.elapsed {
            heading += &format!(", {}", units::seconds(seconds));
            if let Some(spread) = sample.elapsed_spread_percent {
                heading += &format!(" ± {spread:.2}%");
            }
        }
        if let Some(runs) = sample.repeats {
            heading += &format!(", mean of {runs} runs");
        }
        if *intervals > 1 {
            heading += &format!(", {} intervals", units::grouped(*intervals as f64, 0));
        }
        page.wrap(Tone::Heading, &heading);
    }

    fn counts(&self, page: &mut Page) {
        let readings = self.report.sample.readings.iter().zip(&self.report.details);
        let mut rows: Vec<_> =
            readings.map(|(reading, details)| count_cells(reading, details, picture_width(page))).collect();
        if table_width(&rows, COUNT_COLUMNS.len()) > page.width() {
            rows = rows.into_iter().flat_map(name_below).collect();
        }
        page.table(INDENT, &COUNT_COLUMNS, &rows);
    }

    /// The figures of one section of the recipes, or else the metrics of the tables.
    fn figures(&self, page: &mut Page, section: Option<&'static Section>) {
        let is_side_by_side = section.is_some_and(|section| section.layout == Layout::SideBySide);
        let mut explained = HashSet::new();
        let mut rows = Vec::new();
        for figure in self.report.figures.iter().filter(|figure| figure.value.section == section) {
            let value = &figure.value;
            let meaning = if is_side_by_side { value.note } else { value.meaning };
            let is_first = explained.insert((value.name, meaning));
            let remark = match (&figure.trend, value.kind) {
                (Some(trend), Kind::Bandwidth | Kind::Share | Kind::Other) => {
                    units::range(trend, value.kind, value.unit)
                }
                _ if section.is_none() && value.is_past_threshold == Some(true) => "past its threshold".to_owned(),
                _ if section.is_some() && is_first => meaning.to_owned(),
                _ => String::new(),
            };
            rows.push(figure_cells(figure, remark, picture_width(page)));
        }
        if !rows.is_empty() {
            page.end().line(Tone::Heading, section.map_or("Metrics", |section| section.title.as_str()));
            page.table(INDENT, &["", "", ">", "", "", ""], &rows);
        }
    }

    fn interval(&self, page: &mut Page) {
        let time = format!("{:10.3}", self.report.sample.time.unwrap_or_default().as_secs_f64());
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
        for reading in &self.report.sample.readings {
            let unit = reading.unit.as_deref().unwrap_or_default();
            rows.push(cells(reading.place.label(), count(reading), unit, &reading.event, running(reading)));
        }
        for ReportedFigure { value, .. } in &self.report.figures {
            // Totals and plain counts would only repeat the rows above them.
            if matches!(value.kind, Kind::Bytes | Kind::Events) {
                continue;
            }
            let (number, unit) = units::figure(value.kind, value.number, value.unit);
            rows.push(cells(
                value.scope.clone(),
                (Tone::Heading, number),
                &unit,
                value.name,
                (Tone::Plain, String::new()),
            ));
        }
        page.table(0, &[""; 6], &rows);
    }
}

/// One cell for each of `COUNT_COLUMNS`.
fn count_cells(reading: &EventCount, details: &CountDetails, picture_width: usize) -> Cells {
    let spread = reading.spread_percent.map(|spread| format!("± {spread:.2}%"));
    let trend = details.trend.as_ref().map(|trend| units::sparkline(trend, picture_width));
    // A name is shown only where the event is written some other way.
    let differs = |name: &&str| !reading.event.split(['/', ':', ' ']).any(|part| similar_name(part, name));
    vec![
        (Tone::Faint, reading.place.label().unwrap_or_default()),
        count(reading),
        (Tone::Plain, reading.unit.clone().unwrap_or_default()),
        (Tone::Name, reading.event.clone()),
        (Tone::Faint, spread.unwrap_or_default()),
        running(reading),
        (Tone::Good, trend.unwrap_or_default()),
        (Tone::Code, details.name.as_deref().filter(differs).unwrap_or_default().to_owned()),
    ]
}

fn figure_cells(ReportedFigure { value, trend }: &ReportedFigure, remark: String, picture_width: usize) -> Cells {
    let (number, unit) = units::figure(value.kind, value.number, value.unit);
    let (tone, picture_tone) =
        if value.is_past_threshold == Some(true) { (Tone::Warning, Tone::Warning) } else { (Tone::Plain, Tone::Good) };
    let picture = match trend {
        Some(trend) => units::sparkline(trend, picture_width),
        None if value.kind == Kind::Share => units::bar(value.number, picture_width),
        None => String::new(),
    };
    vec![
        (Tone::Faint, value.scope.clone().unwrap_or_default()),
        (Tone::Name, value.name.to_owned()),
        (tone, number),
        (tone, unit),
        (picture_tone, picture),
        (Tone::Faint, remark),
    ]
}

/// The columns for a bar or a sparkline.
fn picture_width(page: &Page) -> usize {
    (page.width() / 5).clamp(8, 32)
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

fn table_width(rows: &[Cells], columns: usize) -> usize {
    let widest = |column: usize| rows.iter().map(|cells| cells[column].1.chars().count()).max().unwrap_or(0);
    (0..columns).map(widest).filter(|&width| width > 0).map(|width| INDENT + width).sum()
}

/// For a narrow page: moves the name to a row of its part, under the event.
fn name_below(mut cells: Cells) -> Vec<Cells> {
    let name = std::mem::take(&mut cells[NAME_COLUMN].1);
    if name.is_empty() {
        return vec![cells];
    }
    let mut below = vec![(Tone::Plain, String::new()); EVENT_COLUMN];
    below.push((Tone::Code, name));
    vec![cells, below]
}

impl Render for Answer<'_> {
    const COLUMNS: &'static [&'static str] = &[
        "kind",
        "event",
        "name",
        "scope",
        "value",
        "status",
        "unit",
        "percent_running",
        "elapsed_seconds",
        "spread_percent",
    ];

    fn text(&self, page: &mut Page) {
        if self.report.sample.time.is_some() {
            return self.interval(page);
        }
        if self.follows_text {
            page.end();
        }
        self.heading(page);
        self.counts(page);
        for section in Section::all() {
            self.figures(page, Some(section));
        }
        self.figures(page, None);
        if !self.report.findings.is_empty() {
            page.end();
        }
    }

    fn json(&self, lines: &mut JsonLines) {
        let Report { sample, figures, findings, .. } = self.report;
        let label = sample.label();
        for (reading, details) in self.rows() {
            lines.push(&Object::Count {
                event: &reading.event,
                name: details.name.as_deref(),
                scope: scope_label([label.clone(), reading.place.label()]),
                count: reading.count.value().and_then(number),
                status: reading.count.status(),
                unit: reading.unit.as_deref(),
                percent_running: reading.percent_running,
                elapsed_seconds: sample.elapsed,
                spread_percent: reading.spread_percent,
            });
        }
        for ReportedFigure { value, .. } in figures {
            lines.push(&Object::Metric {
                name: value.name(),
                scope: scope_label([label.clone(), value.scope.clone()]),
                value: number(value.value()),
                unit: value.unit(),
                flagged: value.is_past_threshold,
            });
        }
        Remarks(findings).json(lines);
    }

    fn csv(&self, rows: &mut CsvRows) {
        let sample = &self.report.sample;
        let text = |value: Option<f64>| value.map(|value| value.to_string()).unwrap_or_default();
        let scope = |part: Option<String>| scope_label([sample.label(), part]).unwrap_or_default();
        let elapsed = text(sample.elapsed);
        for (reading, details) in self.rows() {
            rows.push([
                "count",
                &reading.event,
                details.name.as_deref().unwrap_or_default(),
                &scope(reading.place.label()),
                &text(reading.count.value()),
                reading.count.status(),
                reading.unit.as_deref().unwrap_or_default(),
                &text(reading.percent_running),
                &elapsed,
                &text(reading.spread_percent),
            ]);
        }
        for ReportedFigure { value, .. } in &self.report.figures {
            let (scope, number) = (scope(value.scope.clone()), value.value().to_string());
            rows.push(["metric", "", value.name(), &scope, &number, "", value.unit(), "", &elapsed, ""]);
        }
    }

    fn diagnostics(&self) -> &[Diagnostic] {
        &self.report.findings
    }
}

/// Diagnostics that belong to no one sample.
struct Remarks<'a>(&'a [Diagnostic]);

impl Render for Remarks<'_> {
    const COLUMNS: &'static [&'static str] = Answer::COLUMNS;

    fn text(&self, _page: &mut Page) {}

    fn json(&self, lines: &mut JsonLines) {
        for diagnostic in self.0 {
            lines.push(&Object::Diagnostic(diagnostic));
        }
    }

    fn diagnostics(&self) -> &[Diagnostic] {
        self.0
    }
}
