//! The one rendering of counts and figures, for `stat` and `report`.

use serde::Serialize;

use super::output::{CsvRows, Format, JsonLines, Output, Render};
use super::page::{Page, Tone};
use super::units;
use crate::catalog::similar_name;
use crate::cli::outcome::Failure;
use crate::diagnostic::Diagnostic;
use crate::metric::{Kind, Layout, Section};
use crate::perf_output::{CountValue, EventCount, scope};
use crate::report::{CountDetails, Figured, Report};

const INDENT: usize = 2;
/// Wide enough for most counts, so that the rows of one interval line up with those of the next.
const INTERVAL_COUNT_WIDTH: usize = 18;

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
        self.output.emit(&Answer { report, cpu: self.cpu, follows: std::mem::replace(&mut self.has_text, true) })?;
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
    follows: bool,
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
    /// Our own sums of the intervals are left out of JSON and CSV, where they would be counted twice.
    fn rows(&self) -> impl Iterator<Item = (&EventCount, &CountDetails)> {
        self.report.sample.readings.iter().zip(&self.report.rows).filter(|_| !self.report.is_sum)
    }

    fn heading(&self, page: &mut Page) {
        let Report { sample, intervals, .. } = self.report;
        let run = if sample.numbered { format!("Run {}", sample.run + 1) } else { "Counts".to_owned() };
        let subject = sample.subject.as_ref().map(|subject| format!(" for {subject}")).unwrap_or_default();
        let spread = sample.elapsed_spread_percent.map(|spread| format!(" ± {spread:.2}%")).unwrap_or_default();
        let facts = [
            Some(format!("{run}{subject} on {}", self.cpu)),
            sample.elapsed.map(|seconds| units::seconds(seconds) + &spread),
            sample.repeats.map(|runs| format!("mean of {runs} runs")),
            (*intervals > 1).then(|| format!("{} intervals", units::grouped(*intervals as f64, 0))),
        ];
        page.wrap(Tone::Heading, &facts.into_iter().flatten().collect::<Vec<_>>().join(", "));
    }

    fn counts(&self, page: &mut Page) {
        let rows = || self.report.sample.readings.iter().zip(&self.report.rows);
        let cells = |(reading, row): (&EventCount, &CountDetails)| -> Cells {
            let spread = reading.spread_percent.map(|spread| format!("± {spread:.2}%"));
            let trend = row.trend.as_ref().map(|trend| units::sparkline(trend, picture_width(page)));
            // A name is shown only where the event is written some other way.
            let is_news = |name: &&str| !reading.event.split(['/', ':', ' ']).any(|part| similar_name(part, name));
            vec![
                (Tone::Faint, reading.place.label().unwrap_or_default()),
                count(reading),
                (Tone::Plain, reading.unit.clone().unwrap_or_default()),
                (Tone::Name, reading.event.clone()),
                (Tone::Faint, spread.unwrap_or_default()),
                running(reading),
                (Tone::Good, trend.unwrap_or_default()),
                (Tone::Code, row.name.as_deref().filter(is_news).unwrap_or_default().to_owned()),
            ]
        };
        let mut rows: Vec<_> = rows().map(cells).collect();
        if table_width(&rows, 8) > page.width() {
            rows = rows.into_iter().flat_map(name_below).collect();
        }
        page.table(INDENT, &["", ">", "", "", ">", ">", "", ""], &rows);
    }

    fn figures(&self, page: &mut Page, section: Option<&'static Section>) {
        let figures = self.report.figures.iter().filter(|figure| figure.section == section);
        let is_side_by_side = section.is_some_and(|section| section.layout == Layout::SideBySide);
        let mut explained = Vec::new();
        let cells = |figure: &Figured| -> Cells {
            let (value, unit) = units::figure(figure.kind, figure.value, figure.unit);
            let tone = if figure.flagged == Some(true) { Tone::Warning } else { Tone::Plain };
            let picture = match &figure.trend {
                Some(trend) => units::sparkline(trend, picture_width(page)),
                None if figure.kind == Kind::Share => units::bar(figure.value, picture_width(page)),
                None => String::new(),
            };
            let meaning = if is_side_by_side { figure.note } else { figure.meaning };
            let is_first = !explained.contains(&(figure.name, meaning));
            explained.extend(is_first.then_some((figure.name, meaning)));
            let remark = match (&figure.trend, figure.kind) {
                (Some(trend), Kind::Bandwidth | Kind::Share | Kind::Other) => {
                    let [least, most] =
                        [trend.least, trend.most].map(|value| units::figure(figure.kind, value, figure.unit));
                    format!("{} {} to {} {}", least.0, least.1, most.0, most.1).replace(" %", "%").replace("  ", " ")
                }
                _ if section.is_none() && figure.flagged == Some(true) => "past its threshold".to_owned(),
                _ if section.is_some() && is_first => meaning.to_owned(),
                _ => String::new(),
            };
            vec![
                (Tone::Faint, figure.scope.clone().unwrap_or_default()),
                (Tone::Name, figure.name.to_owned()),
                (tone, value),
                (tone, unit),
                (if tone == Tone::Plain { Tone::Good } else { tone }, picture),
                (Tone::Faint, remark),
            ]
        };
        let rows: Vec<_> = figures.map(cells).collect();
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
        let counts = self.report.sample.readings.iter().map(|reading| {
            let unit = reading.unit.as_deref().unwrap_or_default();
            cells(reading.place.label(), count(reading), unit, &reading.event, running(reading))
        });
        // Totals and plain counts would only repeat the rows above them.
        let figures = self.report.figures.iter().filter(|figure| !matches!(figure.kind, Kind::Bytes | Kind::Events));
        let figures = figures.map(|figure| {
            let (value, unit) = units::figure(figure.kind, figure.value, figure.unit);
            cells(figure.scope.clone(), (Tone::Heading, value), &unit, figure.name, (Tone::Plain, String::new()))
        });
        page.table(0, &[""; 6], &counts.chain(figures).collect::<Vec<_>>());
    }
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

fn running(reading: &EventCount) -> (Tone, String) {
    let percent = reading.count.value().and(reading.percent_running).filter(|&percent| percent != 100.0);
    let decimals = |percent: f64| if (1.0..99.0).contains(&percent) { 0 } else { 2 };
    let tone = if percent.is_some_and(|percent| percent < 50.0) { Tone::Warning } else { Tone::Faint };
    (tone, percent.map(|percent| format!("ran {percent:.*}%", decimals(percent))).unwrap_or_default())
}

fn table_width(rows: &[Cells], columns: usize) -> usize {
    let widest = |column: usize| rows.iter().map(|cells| cells[column].1.chars().count()).max().unwrap_or(0);
    (0..columns).map(widest).filter(|&width| width > 0).map(|width| INDENT + width).sum()
}

/// For a narrow page: moves the name to a row of its own, under the event.
fn name_below(mut cells: Cells) -> Vec<Cells> {
    let name = std::mem::take(&mut cells[7].1);
    let mut below = vec![(Tone::Plain, String::new()); 3];
    below.push((Tone::Code, name));
    if below[3].1.is_empty() { vec![cells] } else { vec![cells, below] }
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
        if self.follows {
            page.end();
        }
        self.heading(page);
        self.counts(page);
        Section::all().iter().map(Some).chain([None]).for_each(|section| self.figures(page, section));
        if !self.report.findings.is_empty() {
            page.end();
        }
    }

    fn json(&self, lines: &mut JsonLines) {
        let Report { sample, figures, findings, .. } = self.report;
        let label = sample.label();
        for (reading, row) in self.rows() {
            lines.push(&Object::Count {
                event: &reading.event,
                name: row.name.as_deref(),
                scope: scope([label.clone(), reading.place.label()]),
                count: reading.count.value().and_then(number),
                status: reading.count.status(),
                unit: reading.unit.as_deref(),
                percent_running: reading.percent_running,
                elapsed_seconds: sample.elapsed,
                spread_percent: reading.spread_percent,
            });
        }
        for &Figured { name, scope: ref own, value, unit, flagged, .. } in figures {
            lines.push(&Object::Metric {
                name,
                scope: scope([label.clone(), own.clone()]),
                value: number(value),
                unit,
                flagged,
            });
        }
        Remarks(findings).json(lines);
    }

    fn csv(&self, rows: &mut CsvRows) {
        let sample = &self.report.sample;
        let text = |value: Option<f64>| value.map(|value| value.to_string()).unwrap_or_default();
        let scope = |own: Option<String>| scope([sample.label(), own]).unwrap_or_default();
        let elapsed = text(sample.elapsed);
        for (reading, row) in self.rows() {
            rows.push([
                "count",
                &reading.event,
                row.name.as_deref().unwrap_or_default(),
                &scope(reading.place.label()),
                &text(reading.count.value()),
                reading.count.status(),
                reading.unit.as_deref().unwrap_or_default(),
                &text(reading.percent_running),
                &elapsed,
                &text(reading.spread_percent),
            ]);
        }
        for figure in &self.report.figures {
            let (scope, value) = (scope(figure.scope.clone()), figure.value.to_string());
            rows.push(["metric", "", figure.name, &scope, &value, "", figure.unit, "", &elapsed, ""]);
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
        self.0.iter().for_each(|diagnostic| lines.push(&Object::Diagnostic(diagnostic)));
    }

    fn diagnostics(&self) -> &[Diagnostic] {
        self.0
    }
}
