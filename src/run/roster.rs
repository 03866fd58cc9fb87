//! The events that `stat` counts, and the way from a session's tallies to a sample's readings.

use std::collections::HashMap;

use crate::catalog::PmuKind;
use crate::count::{Slot, Tally};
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
    answer: Resolution,
    texts: Vec<String>,
    /// Positions of events that a figure needs at the same moments.
    together: Vec<Vec<usize>>,
}

/// One event of an open session.
pub(crate) struct RosterEvent {
    pub text: String,
    pub event: Event,
    has_failed: bool,
    /// The planner may put an event into several groups.
    slots: Vec<usize>,
}

impl<'a> Roster<'a> {
    pub(crate) fn new(target: &'a Target) -> Self {
        Self { target, answer: Resolution::default(), texts: Vec::new(), together: Vec::new() }
    }

    /// Adds events in any spelling. Returns what must be said now; their caveats come with the counts.
    pub(crate) fn add_events(&mut self, input: &str) -> Vec<Diagnostic> {
        let mut answer = explain::encode(self.target, input);
        let mut diagnostics = std::mem::take(&mut answer.diagnostics);
        diagnostics.retain(|said| said.is_error() || !said.kind().is_caveat() && said.kind() != Code::RawCode);
        self.texts.extend(answer.events.iter().map(as_written));
        self.answer.extend(answer);
        diagnostics
    }

    /// Adds the events of some figures, but for those that are there already.
    pub(crate) fn add_figures(&mut self, set: &MetricSet, figures: &[usize], constants: &Constants) {
        let (events, together) = set.events_of(figures, constants);
        let position = |event: Event| {
            let is_same = |own: &Event| own.has_same_code(&event) && Modes::of(own) == Modes::of(&event);
            self.answer.events.iter().position(is_same).unwrap_or_else(|| {
                self.texts.push(own_text(&event));
                self.answer.events.push(event);
                self.texts.len() - 1
            })
        };
        let positions: Vec<_> = events.into_iter().map(position).collect();
        self.together.extend(together.iter().map(|own| own.iter().map(|&event| positions[event]).collect()));
    }

    pub(crate) fn plan(&self) -> Plan {
        plan_together(self.target, &self.answer.events, Conditions::default(), &self.together)
    }

    /// The events of a session that was opened on the plan: in the order given, and then any leader that was added.
    pub(crate) fn entries(&self, slots: &[Slot]) -> Vec<RosterEvent> {
        let mut order: Vec<_> = (0..slots.len()).collect();
        order.sort_by_key(|&slot| slots[slot].input.unwrap_or(usize::MAX));
        let mut first_with_text: HashMap<String, &Event> = HashMap::new();
        let entry = |own: &[usize]| {
            let slot = &slots[own[0]];
            let mut text = slot.input.map_or_else(|| own_text(&slot.event), |input| self.texts[input].clone());
            // A row is known by its text, and the user may have given two events one `name=`.
            let first = *first_with_text.entry(text.clone()).or_insert(&slot.event);
            if !first.has_same_code(&slot.event) || Modes::of(first) != Modes::of(&slot.event) {
                text = slot.event.perf(Style::Terms);
            }
            let mut event = slot.event.clone();
            if slot.user_only {
                event.modifiers = event.modifiers.without("kh").with("u");
                text += if text.ends_with('/') { "u" } else { ":u" };
            }
            RosterEvent {
                text,
                event,
                has_failed: own.iter().all(|&slot| slots[slot].failure.is_some()),
                slots: own.to_vec(),
            }
        };
        order.chunk_by(|&a, &b| slots[a].input.is_some() && slots[a].input == slots[b].input).map(entry).collect()
    }
}

impl RosterEvent {
    pub(crate) fn reading(&self, tallies: &[Tally]) -> EventCount {
        let longest = self.slots.iter().map(|&slot| tallies[slot]).max_by_key(|tally| tally.count.running);
        let tally = longest.unwrap_or_default();
        let count = match tally.estimate {
            _ if self.has_failed => CountValue::NotSupported,
            Some(estimate) => CountValue::Counted(estimate.round() * self.event.scale),
            None => CountValue::NotCounted,
        };
        let percent = tally.share().map(|share| 100.0 * share).or(tally.is_idle().then_some(100.0));
        let unit = if self.event.pmu.kind() == PmuKind::Tool { "ns" } else { &self.event.unit };
        EventCount {
            unit: Some(unit.to_owned()).filter(|unit| !unit.is_empty()),
            percent_running: percent.filter(|_| !self.has_failed),
            ..EventCount::new(&self.text, count)
        }
    }
}

fn own_text(event: &Event) -> String {
    event.label.clone().unwrap_or_else(|| event.full_name())
}

/// The user's own words for an event, where they stand for that event alone.
fn as_written(event: &Event) -> String {
    event.label.clone().or_else(|| event.written.clone()).unwrap_or_else(|| event.full_name())
}
