//! Takes samples in order, and gives a report on each and on each run of intervals.

use std::collections::{HashMap, HashSet};
use std::rc::Rc;

use super::row_event::{identify, name_in_tables};
use super::series::Series;
use super::trend::Trend;
use crate::diagnostic::Diagnostic;
use crate::event::Event;
use crate::metric::{Metrics, RowEvent, Value};
use crate::sample::Sample;

/// No run has this many different events, and looking one up in vain is slow.
const MAX_EVENTS: usize = 1 << 13;
/// Earlier findings are forgotten past this many, to keep memory flat.
const MAX_REMEMBERED_FINDINGS: usize = 1 << 13;

/// A sample, with what follows from it.
pub(crate) struct Report {
    pub sample: Sample,
    /// One for each of the sample's readings.
    pub details: Vec<CountDetails>,
    pub figures: Vec<ReportedFigure>,
    pub findings: Vec<Diagnostic>,
    /// How many intervals the run had, once it is over.
    pub intervals: usize,
    /// Whether the readings are our sums of the intervals, which have each been reported already.
    pub is_sum: bool,
}

pub(crate) struct CountDetails {
    /// The event's name in the CPU's tables.
    pub name: Option<Rc<str>>,
    pub trend: Option<Trend>,
}

pub(crate) struct ReportedFigure {
    pub value: Value,
    pub trend: Option<Trend>,
}

/// What a row's text has been found to mean.
#[derive(Default)]
struct KnownEvent {
    event: RowEvent,
    name: Option<Rc<str>>,
}

pub(crate) struct ReportBuilder<'a> {
    metrics: Metrics<'a>,
    events_by_text: HashMap<String, Rc<KnownEvent>>,
    /// The run of intervals that is under way.
    series: Option<Series>,
    /// A finding is given only for the first run that has it.
    earlier_findings: HashSet<Diagnostic>,
}

impl<'a> ReportBuilder<'a> {
    pub(crate) fn new(metrics: Metrics<'a>) -> Self {
        Self { metrics, events_by_text: HashMap::new(), series: None, earlier_findings: HashSet::new() }
    }

    /// Says what the rows with this text count, where the caller knows that better than the text does.
    pub(crate) fn introduce(&mut self, text: &str, event: &Event) {
        self.remember(text, RowEvent::of(event.clone()));
    }

    /// The report on the sample, after that on a run of intervals which it shows to be over.
    pub(crate) fn add(&mut self, sample: Sample) -> Vec<Report> {
        let mut reports = Vec::new();
        if self.series.as_ref().is_some_and(|series| series.run() != sample.run) {
            reports.extend(self.finish());
        }
        let mut report = self.report(sample);
        if report.sample.time.is_some() {
            let series = self.series.get_or_insert_with(|| Series::new(&report.sample));
            series.add(&report.sample, report.figures.iter().map(|figure| &figure.value));
        } else if let Some(series) = self.series.take() {
            // perf has printed a summary of the intervals, which takes the place of ours.
            report.add_trends(&series);
        }
        reports.push(report);
        reports
    }

    /// The report on the last run of intervals, if one is under way.
    pub(crate) fn finish(&mut self) -> Option<Report> {
        let series = self.series.take().filter(|series| series.intervals > 0)?;
        let (sample, warning) = series.total();
        let mut report = Report { is_sum: true, ..self.report(sample) };
        report.findings.splice(..0, warning);
        report.add_trends(&series);
        Some(report)
    }

    fn report(&mut self, sample: Sample) -> Report {
        let known: Vec<_> = sample.readings.iter().map(|reading| self.look_up(&reading.event)).collect();
        let details = known.iter().map(|known| CountDetails { name: known.name.clone(), trend: None }).collect();
        let analysis = self.metrics.analyse(&sample, known.iter().map(|known| &known.event).collect());
        let figures = analysis.values().into_iter().map(|value| ReportedFigure { value, trend: None }).collect();
        // Findings are on whole runs, and not on each interval.
        let mut findings = if sample.time.is_none() { analysis.findings() } else { Vec::new() };
        if self.earlier_findings.len() > MAX_REMEMBERED_FINDINGS {
            self.earlier_findings.clear();
        }
        findings.retain(|finding| self.earlier_findings.insert(finding.clone()));
        Report { sample, details, figures, findings, intervals: 0, is_sum: false }
    }

    fn look_up(&mut self, text: &str) -> Rc<KnownEvent> {
        match self.events_by_text.get(text) {
            Some(known) => Rc::clone(known),
            None if self.events_by_text.len() >= MAX_EVENTS => Rc::default(),
            None => self.remember(text, identify(self.metrics.target(), text)),
        }
    }

    fn remember(&mut self, text: &str, row: RowEvent) -> Rc<KnownEvent> {
        // Recipes use hardware events alone, so binding them can wait for one, and never changes an earlier match.
        if row.is_hardware() {
            self.metrics.offer_recipes();
        }
        let name = row.event.as_ref().and_then(|event| name_in_tables(self.metrics.target(), event));
        let known = Rc::new(KnownEvent { event: self.metrics.match_operands(row), name: name.map(Rc::from) });
        self.events_by_text.insert(text.to_owned(), Rc::clone(&known));
        known
    }
}

impl Report {
    fn add_trends(&mut self, series: &Series) {
        self.intervals = series.intervals;
        for (details, reading) in self.details.iter_mut().zip(&self.sample.readings) {
            details.trend = series.trend_of_count(reading);
        }
        for figure in &mut self.figures {
            figure.trend = series.trend_of_figure(&figure.value);
        }
    }
}
