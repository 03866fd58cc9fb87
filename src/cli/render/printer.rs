//! The one rendering of reports, for `stat` and `report`: the figures, then what limits them, and then the counts.

use std::cell::RefCell;
use std::cmp::Reverse;
use std::collections::HashSet;

use serde::Serialize;

use super::by_place::{PlaceTable, has_table};
use super::changes::Changes;
use super::counts::write_counts;
use super::detail::{Detail, is_extra};
use super::figures::write_figures;
use super::html::Plots;
use super::output::{CsvRows, Format, JsonLines, Output, Render};
use super::page::{Page, Tone};
use super::regions::write_regions;
use super::units;
use crate::cli::outcome::Failure;
use crate::diagnostic::{Code, Diagnostic};
use crate::order::Order;
use crate::record::{Column, Place, Row};
use crate::report::{Comparison, Object, Report};
use crate::saved::cells::{grouped, spread};
use crate::saved::{EndObject, RunObject, csv, pairs};

/// What has been said is forgotten past this many diagnostics, to keep memory flat.
const MAX_REMEMBERED: usize = 1 << 13;
/// More counts than this push the figures far off the screen, so they are given again below.
const LONG_TABLE_ROWS: usize = 200;

/// Writes reports one after another.
pub(crate) struct Printer {
    output: Output,
    /// Whether text shows each interval, and not only their sum.
    each_interval: bool,
    /// Whether the next report needs a line between it and what came before.
    pub has_text: bool,
    pub detail: Detail,
    /// If the answer is a web page.
    plots: Option<Plots>,
    has_failed: bool,
    intervals: RefCell<PlaceTable>,
    /// Remarks that will follow the next answer, since people want that first.
    waiting: Vec<Diagnostic>,
    /// A diagnostic is given only with the first run that has it.
    said: HashSet<(Code, String)>,
}

impl Printer {
    pub(crate) fn new(output: Output, each_interval: bool) -> Self {
        let (detail, intervals, waiting, said) = Default::default();
        Self {
            output,
            each_interval,
            has_text: false,
            detail,
            plots: None,
            has_failed: false,
            intervals,
            waiting,
            said,
        }
    }

    /// Makes the answer a web page, if `--html` was given.
    pub(crate) fn with_html(self, is_html: bool) -> Self {
        Self { plots: is_html.then(Plots::default), ..self }
    }

    pub(crate) fn print(&mut self, report: &Report) -> Result<(), Failure> {
        let (is_text, is_interval) = (self.output.format() == Format::Text, report.time().is_some());
        if let Some(plots) = self.plots.as_mut().filter(|_| is_interval) {
            plots.add_interval(report);
            return Ok(());
        }
        if is_interval && is_text && !self.each_interval {
            return Ok(());
        }
        if report.starts_run {
            self.intervals.take();
        }
        let diagnostics = self.not_yet_said(report.diagnostics());
        if let Some(plots) = &mut self.plots {
            return self.output.emit_html(&plots.run(&heading(report), report, &diagnostics), &diagnostics);
        }
        let starts_run = report.starts_run || !self.each_interval;
        let (follows_text, detail, intervals) = (self.has_text, &self.detail, &self.intervals);
        self.output.emit(&Answer { report, starts_run, follows_text, detail, intervals, diagnostics: &diagnostics })?;
        if is_text && !is_interval {
            self.output.emit(&Tail { report, starts_run, detail })?;
        }
        self.has_text = true;
        // Somebody may be watching.
        if self.each_interval {
            self.output.flush()?;
        }
        Ok(())
    }

    /// Text shows only the changes. JSON has each run before them, and CSV has columns of its own.
    pub(crate) fn compare(
        &mut self,
        comparison: &Comparison,
        reports: [Report; 2],
        names: [&str; 2],
    ) -> Result<(), Failure> {
        let mut findings = comparison.diagnostics().to_vec();
        for (side, name) in names.into_iter().enumerate() {
            if self.output.format() == Format::Json {
                self.print(&Report { number: Some(side + 1), ..reports[side].clone() })?;
                continue;
            }
            for finding in reports[side].diagnostics() {
                let is_of_both = reports[1 - side].diagnostics().contains(finding);
                findings.push(if is_of_both { finding.clone() } else { finding.clone().within(name) });
            }
        }
        let diagnostics = self.not_yet_said(&findings);
        let cpus = [reports[0].cpu(), reports[1].cpu()];
        let changes = Changes { comparison, names, cpus, diagnostics: &diagnostics };
        let Some(plots) = &mut self.plots else { return self.output.emit(&changes) };
        self.output.emit_html(&plots.comparison(&changes.heading(), comparison, &reports, &diagnostics), &diagnostics)
    }

    /// Keeps diagnostics for the next answer.
    pub(crate) fn remark(&mut self, diagnostics: Vec<Diagnostic>) {
        self.waiting.extend(diagnostics);
    }

    pub(crate) fn is_on_terminal(&self) -> bool {
        self.output.look().is_terminal
    }

    /// Whether an error has been given.
    pub(crate) fn has_failed(&self) -> bool {
        self.has_failed
    }

    /// Gives some last diagnostics, with any that are still waiting.
    pub(crate) fn finish_with(mut self, diagnostics: &[Diagnostic]) -> Result<(), Failure> {
        let diagnostics = self.not_yet_said(diagnostics);
        if let Some(plots) = &self.plots {
            self.output.emit_html(&plots.end(&diagnostics), &diagnostics)?;
        } else if !diagnostics.is_empty() {
            self.output.emit(&Remarks(&diagnostics))?;
        }
        self.output.finish()
    }

    /// With those that are waiting, and the most severe first.
    fn not_yet_said(&mut self, diagnostics: &[Diagnostic]) -> Vec<Diagnostic> {
        if self.said.len() > MAX_REMEMBERED {
            self.said.clear();
        }
        let mut all: Vec<_> = self.waiting.drain(..).chain(diagnostics.iter().cloned()).collect();
        self.has_failed |= all.iter().any(Diagnostic::is_error);
        // A command that fails in a later run too is news each time.
        let is_news = |diagnostic: &Diagnostic| diagnostic.kind() == Code::CommandFailed;
        all.retain(|new| self.said.insert((new.kind(), new.message().to_owned())) || is_news(new));
        all.order_by_key(|diagnostic| Reverse(diagnostic.severity()));
        all
    }
}

struct Answer<'a> {
    report: &'a Report,
    /// Whether no text of its run has come before it.
    starts_run: bool,
    /// Whether any text has.
    follows_text: bool,
    detail: &'a Detail,
    intervals: &'a RefCell<PlaceTable>,
    diagnostics: &'a [Diagnostic],
}

fn has_only_counts(report: &Report) -> bool {
    report.values().iter().len() == 0 && !report.sample.has_regions()
}

fn heading(report: &Report) -> String {
    let (sample, run) = (&report.sample, &report.sample.run);
    let mut heading = match report.number {
        _ if sample.time.is_some() => "Intervals".to_owned(),
        Some(number) => format!("Run {number}"),
        None if has_only_counts(report) => "Counts".to_owned(),
        None => "Results".to_owned(),
    };
    if let Some(subject) = run.subject() {
        heading += &format!(" for {subject}");
    }
    heading += &format!(" on {}", report.cpu());
    if sample.time.is_some() {
        return heading;
    }
    if let Some(seconds) = sample.elapsed {
        heading += &format!(", {}", units::seconds(seconds));
        if let Some(percent) = sample.elapsed_spread_percent {
            heading += &format!(" {}", spread(percent, false));
        }
    }
    if let Some(runs) = run.repeats.filter(|&runs| runs > 1) {
        heading += &format!(", mean of {runs} runs");
    }
    if let Some(intervals) = run.intervals.filter(|&intervals| intervals > 1) {
        heading += &format!(", {} intervals", grouped(intervals as f64, 0));
    }
    if let Some(failure) = run.ending.failure() {
        heading += &format!(", {failure}");
    }
    heading
}

/// What a reader needs and a person does not. It is left off a terminal.
fn write_object(page: &mut Page, kind: &str, object: &impl Serialize) {
    if page.is_saved() {
        page.line(Tone::Faint, &format!("# {kind}: {}", pairs::write(object)));
    }
}

/// Which counts of a whole run get a line of their own.
fn counts_to_list<'a>(page: &Page, detail: &'a Detail, report: &'a Report) -> impl Fn(&Row, &Column) -> bool + use<'a> {
    let (is_saved, hides_counts) = (page.is_saved(), detail.hides_counts(page, report));
    let has_table = has_table(page, detail, report);
    move |row, column| {
        let is_in_table = has_table && report.sample.run.is_split_into(&row.place);
        // The shares that perf printed are among the figures too, so only a file needs them here.
        is_saved || !column.is_share() && !is_in_table && (!hides_counts || detail.is_asked_for(column))
    }
}

impl Render for Answer<'_> {
    const COLUMNS: &'static [&'static str] = csv::COLUMNS;

    fn text(&self, page: &mut Page) {
        let report = self.report;
        if report.time().is_some() && !report.starts_run {
            return self.intervals.borrow_mut().write(page, self.detail, report);
        }
        if self.follows_text {
            page.end();
        }
        page.wrap(Tone::Heading, &heading(report).replace('\n', "\\n"));
        if report.time().is_some() {
            // A log of intervals may never get its end.
            write_object(page, "run", &RunObject::of(&report.sample));
            return self.intervals.borrow_mut().write(page, self.detail, report);
        }
        match report.end_object().filter(|_| !self.starts_run) {
            Some(end) => write_object(page, "end", &end),
            None => write_object(page, "run", &RunObject::of(&report.sample).without_diagnostics()),
        }
        let has_table = has_table(page, self.detail, report);
        if has_only_counts(report) {
            let is_listed = counts_to_list(page, self.detail, report);
            write_counts(page, report, &is_listed);
        } else {
            write_regions(page, report);
            let is_listed = |place: &Place| !(has_table && report.sample.run.is_split_into(place));
            write_figures(page, report, &is_listed, self.detail);
        }
        if has_table {
            PlaceTable::default().write(page.end(), self.detail, report);
        }
        if !self.diagnostics.is_empty() {
            page.end();
        }
    }

    fn json(&self, lines: &mut JsonLines) {
        for object in self.report.objects_of_answer() {
            lines.push(&object);
        }
        Remarks(self.diagnostics).json(lines);
    }

    fn csv(&self, rows: &mut CsvRows) {
        for object in self.report.objects_of_answer() {
            rows.push(csv::row(&object, Self::COLUMNS));
        }
    }

    fn diagnostics(&self) -> &[Diagnostic] {
        self.diagnostics
    }
}

/// Diagnostics that belong to no one sample.
struct Remarks<'a>(&'a [Diagnostic]);

impl Render for Remarks<'_> {
    const COLUMNS: &'static [&'static str] = csv::COLUMNS;

    fn text(&self, _page: &mut Page) {}

    fn json(&self, lines: &mut JsonLines) {
        for diagnostic in self.0 {
            lines.push(&Object::of_diagnostic(diagnostic));
        }
    }

    fn diagnostics(&self) -> &[Diagnostic] {
        self.0
    }
}

/// In text, the counts come after the figures and their diagnostics.
struct Tail<'a> {
    report: &'a Report,
    starts_run: bool,
    detail: &'a Detail,
}

impl Render for Tail<'_> {
    fn text(&self, page: &mut Page) {
        let Self { report, starts_run, detail } = *self;
        let is_listed = counts_to_list(page, detail, report);
        let counts = report.sample.iter().filter(|(row, column)| is_listed(row, column)).count();
        let figures = report.values().iter().len();
        if !has_only_counts(report) && counts > 0 {
            page.end().line(Tone::Heading, "Counts");
            write_counts(page, report, &is_listed);
        }
        if detail.hides_counts(page, report) && report.sample.counts().any(|(_, column)| !detail.is_asked_for(column)) {
            let has_more = detail.makes_room_for_tree(page, report) && report.values().iter().any(is_extra);
            let more = if has_more { ", and more figures" } else { "" };
            page.line(Tone::Faint, &format!("-v shows the counts behind these figures{more}."));
        }
        // Figures that are long themselves would only push the counts away in turn.
        if counts > LONG_TABLE_ROWS && (1..=LONG_TABLE_ROWS / 10).contains(&figures) {
            page.end().line(Tone::Heading, "The results again");
            write_figures(page, report, &|_| true, &Detail::new(true));
        }
        if starts_run && !report.sample.run.diagnostics.is_empty() {
            write_object(page, "end", &EndObject::of_diagnostics(&report.sample.run));
        }
    }

    fn json(&self, _lines: &mut JsonLines) {}
}
