//! The events that `stat` counts, and the way from a session's counts to a sample's readings.

use std::collections::HashMap;

use crate::catalog::PmuKind;
use crate::count::{Count, Counts, Session};
use crate::diagnostic::{Code, Diagnostic};
use crate::encode::Resolution;
use crate::event::{Event, Style};
use crate::explain;
use crate::machine::Target;
use crate::metric::{Constants, MetricSet, Modes};
use crate::perf_output::{CountValue, EventCount};
use crate::plan::{Conditions, Plan, plan_together};

/// Events to count, each with the text that its row will have.
pub(crate) struct Roster<'a> {
    target: &'a Target,
    resolution: Resolution,
    texts: Vec<String>,
    /// Positions of events that a figure needs at the same moments.
    together: Vec<Vec<usize>>,
}

/// One event of an open session.
pub(crate) struct RosterEvent {
    pub text: String,
    pub event: Event,
    has_failed: bool,
}

impl<'a> Roster<'a> {
    pub(crate) fn new(target: &'a Target) -> Self {
        Self { target, resolution: Resolution::default(), texts: Vec::new(), together: Vec::new() }
    }

    /// Adds events in any spelling. Gives the diagnostics on their spelling; their caveats come with the counts.
    pub(crate) fn add_events(&mut self, input: &str) -> Vec<Diagnostic> {
        let mut added = explain::encode(self.target, input);
        let mut diagnostics = std::mem::take(&mut added.diagnostics);
        diagnostics.retain(|diagnostic| {
            let comes_with_counts = diagnostic.kind().is_caveat() || diagnostic.kind() == Code::RawCode;
            diagnostic.is_error() || !comes_with_counts
        });
        self.texts.extend(added.events.iter().map(as_written));
        self.resolution.extend(added);
        diagnostics
    }

    /// Adds the events of some figures, but for those that are there already.
    pub(crate) fn add_figures(&mut self, set: &MetricSet, figures: &[usize], constants: &Constants) {
        let (events, together) = set.events_of(figures, constants);
        let indices: Vec<_> = events.into_iter().map(|event| self.find_or_add(event)).collect();
        for needed_at_once in together {
            self.together.push(needed_at_once.into_iter().map(|event| indices[event]).collect());
        }
    }

    fn find_or_add(&mut self, event: Event) -> usize {
        if let Some(index) = self.resolution.events.iter().position(|known| counts_the_same(known, &event)) {
            return index;
        }
        self.texts.push(label_or_name(&event));
        self.resolution.events.push(event);
        self.texts.len() - 1
    }

    pub(crate) fn plan(&self) -> Plan<'a> {
        plan_together(self.target, &self.resolution.events, Conditions::default(), &self.together)
    }

    /// The events of a session that was opened on the plan, in the session's order.
    pub(crate) fn events_of(&self, session: &Session) -> Vec<RosterEvent> {
        let mut first_with_text: HashMap<String, &Event> = HashMap::new();
        let mut events = Vec::new();
        for entry in session.events() {
            let mut text = match entry.input {
                Some(input) => self.texts[input].clone(),
                None => label_or_name(&entry.event),
            };
            // A row is known by its text, and the user may have given two events one `name=`.
            let first = *first_with_text.entry(text.clone()).or_insert(&entry.event);
            if !counts_the_same(first, &entry.event) {
                text = entry.event.perf(Style::Terms);
            }
            if entry.user_only {
                text += if text.ends_with('/') { "u" } else { ":u" };
            }
            events.push(RosterEvent { text, event: entry.as_counted(), has_failed: entry.has_failed });
        }
        events
    }
}

impl RosterEvent {
    /// A session's counts, as the rows that perf would print for them.
    pub(crate) fn readings(events: &[Self], counts: &Counts) -> Vec<EventCount> {
        events.iter().zip(counts.iter()).map(|(event, (_, count))| event.reading(count)).collect()
    }

    fn reading(&self, count: Count) -> EventCount {
        let value = match count.scaled() {
            _ if self.has_failed => CountValue::NotSupported,
            Some(scaled) => CountValue::Counted(scaled.round() * self.event.scale()),
            None => CountValue::NotCounted,
        };
        // perf shows 100% for an event that had nothing to count.
        let share = if count.is_idle() { Some(1.0) } else { count.share() };
        let unit = if self.event.pmu.kind() == PmuKind::Tool { "ns" } else { self.event.unit() };
        EventCount {
            unit: (!unit.is_empty()).then(|| unit.to_owned()),
            percent_running: share.map(|share| 100.0 * share),
            ..EventCount::new(&self.text, value)
        }
    }
}

fn counts_the_same(a: &Event, b: &Event) -> bool {
    a.has_same_code(b) && Modes::of(a) == Modes::of(b)
}

fn label_or_name(event: &Event) -> String {
    event.label.clone().unwrap_or_else(|| event.full_name())
}

/// The user's words for an event, where they stand for that event alone.
fn as_written(event: &Event) -> String {
    event.label.clone().or_else(|| event.written.clone()).unwrap_or_else(|| event.full_name())
}
