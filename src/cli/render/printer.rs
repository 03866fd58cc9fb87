//! The one rendering of reports, for `stat` and `report`: the figures, then what limits them, and then the counts.

use std::cmp::Reverse;

use itertools::Itertools;
use serde::Serialize;

use super::changes::Changes;
use super::counts::{write_counts, write_interval};
use super::figures::write_figures;
use super::output::{CsvRows, Format, JsonLines, Output, Render};
use super::page::{Page, Tone};
use super::units;
use crate::cli::outcome::Failure;
use crate::diagnostic::Diagnostic;
use crate::metric::Value;
use crate::report::{Comparison, CountDetails, Report, ReportedFigure};
use crate::sample::{EventCount, scope_label};

use super::units::json_number as number;

/// No more remarks than this wait for the answer, to keep memory flat.
const MAX_WAITING: usize = 64;

/// Writes reports one after another.
pub(crate) struct Printer {
    output: Output,
    /// The CPU's title.
    pub cpu: &'static str,
    /// How a command to copy names what was counted, such as `-- ./program`; else that is taken from the report.
    pub workload: Option<String>,
    /// Whether text shows each interval, and not only their sum.
    each_interval: bool,
    /// Whether the next report needs a line between it and what came before.
    pub has_text: bool,
    has_failed: bool,
    /// Remarks that will follow the next answer, since people want that first.
    waiting: Vec<Diagnostic>,
}

impl Printer {
    pub(crate) fn new(output: Output, each_interval: bool) -> Self {
        Self { output, cpu: "", workload: None, each_interval, has_text: false, has_failed: false, waiting: Vec::new() }
    }

    pub(crate) fn print(&mut self, report: &Report) -> Result<(), Failure> {
        let (is_text, is_interval) = (self.is_text(), report.sample.time.is_some());
        if is_interval && !self.each_interval && is_text {
            return Ok(());
        }
        self.has_failed |= report.findings.iter().any(Diagnostic::is_error);
        let diagnostics = self.with_waiting(&report.findings);
        let workload = self.workload.as_deref();
        self.output.emit(&Answer {
            report,
            cpu: self.cpu,
            workload,
            follows_text: self.has_text,
            diagnostics: &diagnostics,
        })?;
        if is_text && !is_interval && !report.figures.is_empty() && !report.sample.readings.is_empty() {
            self.output.emit(&CountTable { report, workload })?;
        }
        self.has_text = true;
        // Somebody may be watching.
        if self.each_interval {
            self.output.flush()?;
        }
        Ok(())
    }

    /// Text shows only the changes. JSON has each run before them, and CSV has columns of its own.
    pub(crate) fn compare(&mut self, reports: [&Report; 2], names: [&str; 2]) -> Result<(), Failure> {
        let comparison = Comparison::of(reports[0], reports[1]);
        let mut findings = comparison.diagnostics.clone();
        for (report, other, name) in [(reports[0], reports[1], names[0]), (reports[1], reports[0], names[1])] {
            if self.output.format() == Format::Json {
                self.print(report)?;
                continue;
            }
            for finding in &report.findings {
                findings.push(if other.findings.contains(finding) {
                    finding.clone()
                } else {
                    finding.clone().within(name)
                });
            }
        }
        let diagnostics = self.with_waiting(&findings);
        self.has_failed |= diagnostics.iter().any(Diagnostic::is_error);
        self.output.emit(&Changes { comparison: &comparison, names, cpu: self.cpu, diagnostics: &diagnostics })?;
        if self.output.format() == Format::Json {
            self.output.emit(&Remarks(&diagnostics))?;
        }
        Ok(())
    }

    pub(crate) fn remark(&mut self, diagnostics: &[Diagnostic]) -> Result<(), Failure> {
        self.has_failed |= diagnostics.iter().any(Diagnostic::is_error);
        self.waiting.extend_from_slice(diagnostics);
        let may_wait = self.output.format() != Format::Json && !self.each_interval && !self.has_failed;
        if may_wait && self.waiting.len() < MAX_WAITING { Ok(()) } else { self.release() }
    }

    /// Gives the remarks that were waiting for an answer.
    pub(crate) fn release(&mut self) -> Result<(), Failure> {
        let waiting = std::mem::take(&mut self.waiting);
        if waiting.is_empty() { Ok(()) } else { self.output.emit(&Remarks(&waiting)) }
    }

    pub(crate) fn is_text(&self) -> bool {
        self.output.format() == Format::Text
    }

    /// Whether an error has been given.
    pub(crate) fn has_failed(&self) -> bool {
        self.has_failed
    }

    pub(crate) fn finish(mut self) -> Result<(), Failure> {
        self.release()?;
        self.output.finish()
    }

    /// Each once, and the most severe first.
    fn with_waiting(&mut self, findings: &[Diagnostic]) -> Vec<Diagnostic> {
        let all = self.waiting.drain(..).chain(findings.iter().cloned()).unique();
        all.sorted_by_key(|diagnostic| Reverse(diagnostic.severity())).collect()
    }
}

struct Answer<'a> {
    report: &'a Report,
    cpu: &'a str,
    workload: Option<&'a str>,
    /// Whether text has come before it.
    follows_text: bool,
    diagnostics: &'a [Diagnostic],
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
        #[serde(flatten)]
        node: Option<NodeJson<'a>>,
    },
    Diagnostic(&'a Diagnostic),
}

/// What a metric has in addition if it is a node of top-down.
#[derive(Serialize)]
struct NodeJson<'a> {
    parent: Option<&'a str>,
    level: usize,
    bottleneck: bool,
    sample_with: &'a [&'static str],
    share_of: &'a str,
    /// Whose threshold `flagged` is by.
    threshold_by: &'a str,
}

impl<'a> NodeJson<'a> {
    fn of(value: &'a Value) -> Option<Self> {
        let node = value.node.as_deref()?;
        Some(Self {
            parent: node.parent,
            level: node.level,
            bottleneck: value.is_bottleneck,
            sample_with: &node.sample_with,
            share_of: node.share_of,
            threshold_by: if node.fallback_threshold.is_some() { "pmuevt" } else { "vendor" },
        })
    }
}

impl Answer<'_> {
    /// Our part sums of the intervals are left out of JSON and CSV, where they would be counted twice.
    fn rows(&self) -> impl Iterator<Item = (&EventCount, &CountDetails)> {
        self.report.sample.readings.iter().zip(&self.report.details).filter(|_| !self.report.is_sum)
    }

    fn heading(&self, page: &mut Page) {
        let Report { sample, intervals, .. } = self.report;
        let word = if self.report.figures.is_empty() { "Counts" } else { "Results" };
        let mut heading = if sample.numbered { format!("Run {}", sample.run + 1) } else { word.to_owned() };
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
            return write_interval(page, self.report);
        }
        if self.follows_text {
            page.end();
        }
        self.heading(page);
        if self.report.figures.is_empty() {
            write_counts(page, self.report);
        } else {
            write_figures(page, self.report, self.workload);
        }
        if !self.diagnostics.is_empty() {
            page.end();
        }
    }

    fn json(&self, lines: &mut JsonLines) {
        let Report { sample, figures, .. } = self.report;
        let label = sample.label();
        for (reading, details) in self.rows() {
            lines.push(&Object::Count {
                event: &reading.event,
                name: details.names.in_tables.as_deref(),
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
                node: NodeJson::of(value),
            });
        }
        Remarks(self.diagnostics).json(lines);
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
                details.names.in_tables.as_deref().unwrap_or_default(),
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
        self.diagnostics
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

/// In text, the counts come after the figures and their diagnostics.
struct CountTable<'a> {
    report: &'a Report,
    workload: Option<&'a str>,
}

/// More counts than this push the figures far off the screen, so they are given again below.
const LONG_TABLE_ROWS: usize = 200;

impl Render for CountTable<'_> {
    fn text(&self, page: &mut Page) {
        page.end().line(Tone::Heading, "Counts");
        write_counts(page, self.report);
        let (counts, figures) = (self.report.sample.readings.len(), self.report.figures.len());
        // Figures that are long themselves would only push the counts away in turn.
        if counts > LONG_TABLE_ROWS && figures <= LONG_TABLE_ROWS / 10 {
            page.end().line(Tone::Heading, "The results again");
            write_figures(page, self.report, self.workload);
        }
    }

    fn json(&self, _lines: &mut JsonLines) {}
}
