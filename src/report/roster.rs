//! The events that `stat` counts, and the way from a session's tallies to a sample's readings.

use std::collections::HashMap;

use super::{Count, Reading};
use crate::codec::{self, Answer, Encoding, Style};
use crate::count::{Slot, Tally};
use crate::diagnostic::Diagnostic;
use crate::metric::{Constants, MetricSet, Modes, is_caveat};
use crate::plan::{Conditions, Plan, plan_together};
use crate::syntax;
use crate::target::{PmuKind, Target};

/// Events to count, each with the text that its row will have.
pub struct Roster<'a> {
    target: &'a Target,
    answer: Answer,
    texts: Vec<String>,
    /// Positions of events that a figure needs at the same moments.
    together: Vec<Vec<usize>>,
}

/// One event of an open session.
pub struct Entry {
    pub text: String,
    pub event: Encoding,
    has_failed: bool,
    /// The planner may put an event into several groups.
    slots: Vec<usize>,
}

impl<'a> Roster<'a> {
    pub fn new(target: &'a Target) -> Self {
        Self { target, answer: Answer::default(), texts: Vec::new(), together: Vec::new() }
    }

    /// Adds events in any spelling. Returns what must be said now; their caveats come with the counts.
    pub fn add_events(&mut self, input: &str) -> Vec<Diagnostic> {
        let mut answer = codec::encode(self.target, input);
        let mut diagnostics = std::mem::take(&mut answer.diagnostics);
        diagnostics.retain(|said| said.is_error() || !is_caveat(said) && said.code() != "raw-code");
        self.texts.extend(as_written(self.target, input, &answer.events));
        self.answer.extend(answer);
        diagnostics
    }

    /// Adds the events of some figures, but for those that are there already.
    pub fn add_figures(&mut self, set: &MetricSet, figures: &[usize], constants: &Constants) {
        let (events, together) = set.events_of(figures, constants);
        let position = |event: Encoding| {
            let is_same = |own: &Encoding| own.has_same_code(&event) && Modes::of(own) == Modes::of(&event);
            self.answer.events.iter().position(is_same).unwrap_or_else(|| {
                self.texts.push(own_text(&event));
                self.answer.events.push(event);
                self.texts.len() - 1
            })
        };
        let positions: Vec<_> = events.into_iter().map(position).collect();
        self.together.extend(together.iter().map(|own| own.iter().map(|&event| positions[event]).collect()));
    }

    pub fn plan(&self) -> Plan {
        plan_together(self.target, &self.answer.events, Conditions::default(), &self.together)
    }

    /// The events of a session that was opened on the plan: in the order given, and then any leader that was added.
    pub fn entries(&self, slots: &[Slot]) -> Vec<Entry> {
        let mut order: Vec<_> = (0..slots.len()).collect();
        order.sort_by_key(|&slot| slots[slot].input.unwrap_or(usize::MAX));
        let mut first_with_text: HashMap<String, &Encoding> = HashMap::new();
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
            Entry {
                text,
                event,
                has_failed: own.iter().all(|&slot| slots[slot].failure.is_some()),
                slots: own.to_vec(),
            }
        };
        order.chunk_by(|&a, &b| slots[a].input.is_some() && slots[a].input == slots[b].input).map(entry).collect()
    }
}

impl Entry {
    pub fn reading(&self, tallies: &[Tally]) -> Reading {
        let longest = self.slots.iter().map(|&slot| tallies[slot]).max_by_key(|tally| tally.count.running);
        let tally = longest.unwrap_or_default();
        let count = match tally.estimate {
            _ if self.has_failed => Count::NotSupported,
            Some(estimate) => Count::Counted(estimate.round() * self.event.scale),
            None => Count::NotCounted,
        };
        let percent = tally.share().map(|share| 100.0 * share).or(tally.is_idle().then_some(100.0));
        let unit = if self.event.pmu.kind() == PmuKind::Tool { "ns" } else { &self.event.unit };
        Reading {
            unit: Some(unit.to_owned()).filter(|unit| !unit.is_empty()),
            percent_running: percent.filter(|_| !self.has_failed),
            ..Reading::new(&self.text, count)
        }
    }
}

fn own_text(event: &Encoding) -> String {
    event.label.clone().unwrap_or_else(|| event.full_name())
}

/// The user's own words for each event of an input, where they stand for that event alone.
fn as_written(target: &Target, input: &str, events: &[Encoding]) -> Vec<String> {
    let (input, _) = syntax::tidy(input);
    let specs = syntax::parse(&input).unwrap_or_default();
    let alone = |spec: &syntax::Spec| match specs.len() == 1 && spec.group.is_none() {
        true => <[_; 1]>::try_from(events.to_vec()).ok(),
        false => <[_; 1]>::try_from(codec::resolve(target, spec.whole.text).events).ok(),
    };
    let mut spelt: Vec<_> = specs.iter().filter_map(|spec| Some((alone(spec)?, spec.whole.text))).collect();
    let text = |event: &Encoding| {
        let is_it =
            |own: &Encoding| own.has_same_code(event) && own.name == event.name && own.modifiers == event.modifiers;
        let found = spelt.iter().position(|([own], _)| is_it(own)).map(|position| spelt.remove(position).1);
        found.filter(|_| event.label.is_none()).map_or_else(|| own_text(event), str::to_owned)
    };
    events.iter().map(text).collect()
}
