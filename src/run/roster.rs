//! The events that `stat` counts, and the way from a session's counts to a sample's readings.

use std::collections::HashMap;

use crate::count::{Counts, Session};
use crate::diagnostic::{Code, Diagnostic};
use crate::encode::Resolution;
use crate::event::{Event, Style};
use crate::explain;
use crate::machine::Target;
use crate::metric::{Metrics, is_same_event};
use crate::plan::{Conditions, Plan, plan_together};
use crate::sample::EventCount;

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

    /// Adds the events of the metrics, but for those that are there already.
    pub(crate) fn add_metrics(&mut self, metrics: &Metrics) {
        self.together.extend(metrics.add_events_to(&mut self.resolution.events));
        self.texts.extend(self.resolution.events[self.texts.len()..].iter().map(label_or_name));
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
            if !is_same_event(first, &entry.event) {
                text = entry.event.perf(Style::Terms);
            }
            if entry.user_only {
                text += if text.ends_with('/') { "u" } else { ":u" };
            }
            events.push(RosterEvent { text, event: entry.as_counted() });
        }
        events
    }
}

impl RosterEvent {
    /// A session's counts, as the rows that perf would print for them.
    pub(crate) fn readings(events: &[Self], counts: &Counts) -> Vec<EventCount> {
        let rows = events.iter().zip(counts.entries());
        rows.map(|(event, (entry, count))| EventCount::of_session(&event.text, entry, count)).collect()
    }
}

fn label_or_name(event: &Event) -> String {
    event.label.clone().unwrap_or_else(|| event.full_name())
}

/// The user's words for an event, where they stand for that event alone.
fn as_written(event: &Event) -> String {
    event.label.clone().or_else(|| event.written.clone()).unwrap_or_else(|| event.full_name())
}
