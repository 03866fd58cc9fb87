//! The one evaluation behind `stat` and `report`.

use std::collections::{HashMap, HashSet};
use std::rc::Rc;

use super::figures::{Evaluation, Figured};
use super::operands::Identified;
use super::row_event::RowEvent;
use super::series::{Series, Trend};
use crate::diagnostic::Diagnostic;
use crate::event::Event;
use crate::machine::Target;
use crate::metric::{Constants, Request};
use crate::perf_output::Sample;

/// No run has this many different events, and looking one up in vain is slow.
const MAX_EVENTS: usize = 1 << 13;

/// A sample, with what follows from it.
pub(crate) struct Report {
    pub sample: Sample,
    /// One for each of the sample's readings.
    pub rows: Vec<CountDetails>,
    pub figures: Vec<Figured>,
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

/// Takes samples in order, and gives a report on each and on each run of intervals.
pub(crate) struct Analyst<'a> {
    target: &'a Target,
    request: Request<'a>,
    constants: Constants<'a>,
    asked: Vec<usize>,
    has_recipes: bool,
    identities: HashMap<String, Rc<RowEvent>>,
    series: Option<Series>,
    said: HashSet<Diagnostic>,
}

impl<'a> Analyst<'a> {
    /// `asked` are figures of the request that the user named.
    pub(crate) fn new(target: &'a Target, request: Request<'a>, constants: Constants<'a>, asked: Vec<usize>) -> Self {
        let (identities, said) = (HashMap::new(), HashSet::new());
        Self { target, request, constants, asked, has_recipes: false, identities, series: None, said }
    }

    /// Says what the readings of this text count, where the caller knows that better than the text does.
    pub(crate) fn introduce(&mut self, text: &str, encoding: &Event) {
        self.learn(text, RowEvent::of_encoding(self.target, encoding.clone()));
    }

    /// The report on the sample, after that on a run of intervals which it shows to be over.
    pub(crate) fn add(&mut self, sample: Sample) -> Vec<Report> {
        let is_over = self.series.as_ref().is_some_and(|series| series.run() != sample.run);
        let mut reports: Vec<_> = is_over.then(|| self.finish()).flatten().into_iter().collect();
        let mut report = self.report(sample);
        if report.sample.time.is_some() {
            self.series.get_or_insert_with(|| Series::new(&report.sample)).add(&report.sample, &report.figures);
        } else if let Some(series) = self.series.take() {
            add_trends(&mut report, &series);
        }
        reports.push(report);
        reports
    }

    /// The report on the last run of intervals, if one is open.
    pub(crate) fn finish(&mut self) -> Option<Report> {
        let series = self.series.take().filter(|series| series.intervals > 0)?;
        let (sample, note) = series.total();
        let mut report = Report { is_sum: true, ..self.report(sample) };
        report.findings.splice(..0, note);
        add_trends(&mut report, &series);
        Some(report)
    }

    fn report(&mut self, sample: Sample) -> Report {
        let identities: Vec<_> = sample.readings.iter().map(|reading| self.identify(&reading.event)).collect();
        let rows =
            identities.iter().map(|identity| CountDetails { name: identity.name.clone(), trend: None }).collect();
        let counts = Identified { sample: &sample, identities };
        self.constants.on_cpus = counts.is_on_cpus();
        let evaluation = Evaluation::new(self.target, self.request.set(), &self.constants, &counts);
        let figures = evaluation.figures(&self.asked);
        let mut findings = if sample.time.is_none() { evaluation.findings(&self.asked) } else { Vec::new() };
        if self.said.len() > MAX_EVENTS {
            self.said.clear();
        }
        findings.retain(|finding| self.said.insert(finding.clone()));
        Report { sample, rows, figures, findings, intervals: 0, is_sum: false }
    }

    fn identify(&mut self, text: &str) -> Rc<RowEvent> {
        match self.identities.get(text) {
            Some(known) => Rc::clone(known),
            None if self.identities.len() >= MAX_EVENTS => Rc::default(),
            None => self.learn(text, RowEvent::of_text(self.target, text)),
        }
    }

    fn learn(&mut self, text: &str, mut identity: RowEvent) -> Rc<RowEvent> {
        // Recipes use hardware events alone, so binding them can wait for one, and never changes an earlier match.
        if identity.is_hardware() && !std::mem::replace(&mut self.has_recipes, true) {
            self.request.add_recipes();
        }
        identity.find_operands(self.request.set());
        let identity = Rc::new(identity);
        self.identities.insert(text.to_owned(), Rc::clone(&identity));
        identity
    }
}

fn add_trends(report: &mut Report, series: &Series) {
    report.intervals = series.intervals;
    for (row, reading) in report.rows.iter_mut().zip(&report.sample.readings) {
        row.trend = series.trend_of(reading);
    }
    for figure in &mut report.figures {
        figure.trend = series.trend_of_figure(figure);
    }
}
