//! Finds an event of one CPU on another. It goes by names and data/renames.tsv, never by an equal code alone.

use std::fmt;

use serde::Serialize;

use super::carry;
use super::destination::Destination;
use super::origin::{Candidate, Origin};
use crate::catalog::{Architectural, Generic, MeaningKind, same_name};
use crate::diagnostic::{Code, Diagnostic, listed};
use crate::encode::Resolution;
use crate::event::{Event, Source, Style, perf_argument};
use crate::machine::Target;
use crate::{encode, explain};

/// How close an event is to the one that it stands for.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "lowercase")]
pub(crate) enum Match {
    Same,
    Renamed,
    Similar,
}

impl fmt::Display for Match {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.pad(match self {
            Self::Same => "same",
            Self::Renamed => "renamed",
            Self::Similar => "similar",
        })
    }
}

/// What stands for one event on the other CPU.
pub(crate) struct Counterpart {
    /// The event's name on its own CPU, or its code if it has none.
    pub from: String,
    /// Several for a hybrid or a sum; empty if there is none.
    pub events: Vec<(Match, Event)>,
}

#[derive(Default)]
pub(crate) struct Translation {
    pub counterparts: Vec<Counterpart>,
    pub diagnostics: Vec<Diagnostic>,
}

impl Translation {
    /// The argument for `perf -e` on the other CPU, with the input's groups; none if an event is missing.
    pub(crate) fn perf(&self) -> Option<String> {
        let is_whole = !self.counterparts.is_empty() && self.counterparts.iter().all(|own| !own.events.is_empty());
        let mut events: Vec<_> =
            self.counterparts.iter().flat_map(|own| &own.events).map(|(_, event)| event.clone()).collect();
        for run in events.chunk_by_mut(|a, b| a.group.is_some() && b.group.is_some()) {
            run.sort_by_key(|event| event.group.map(|group| group.id));
        }
        is_whole.then(|| perf_argument(&events, Style::Register))
    }
}

pub(crate) struct Translator<'t> {
    to: Destination<'t>,
}

/// A candidate that the other CPU has.
struct Choice<'c> {
    candidate: &'c Candidate,
    events: Vec<Event>,
}

impl<'t> Translator<'t> {
    pub(crate) fn to(target: &'t Target) -> Self {
        Self { to: Destination::new(target) }
    }

    /// Takes all that `encode` takes on `from`.
    pub(crate) fn translate(&self, from: &Target, input: &str) -> Translation {
        let mut said = encode::resolve(from, input);
        let origins = Origin::all(from, std::mem::take(&mut said.events));
        // Which of its core types lack the event is of no interest on another CPU.
        said.diagnostics.retain(|note| note.kind() != Code::SomeCores);
        let counterparts = origins.iter().map(|origin| self.counterpart(origin, &mut said)).collect();
        Translation { counterparts, diagnostics: said.diagnostics }
    }

    fn counterpart(&self, origin: &Origin, said: &mut Resolution) -> Counterpart {
        let (from, to) = (origin.name(), self.to.target);
        if origin.event.pmu.is_software() {
            return Counterpart { from, events: vec![(Match::Same, origin.event.clone())] };
        }
        if origin.event.source == Source::Raw && !origin.event.name.is_empty() {
            let code = origin.event.as_raw().perf(Style::Raw);
            said.add_diagnostic(Diagnostic::note(
                Code::RawCode,
                format!("{code} is {from} on {}", origin.target.cpu_model().title()),
            ));
        }
        let candidates = origin.candidates();
        let mut obstacle = None;
        let (mut events, mut lacking): (Vec<(Match, Event)>, _) = (Vec::new(), Vec::new());
        for core in origin.cores_on(to) {
            let tried = |candidate| match self.to.find(candidate, core, origin)? {
                Ok(events) => Some(Choice { candidate, events }),
                Err(error) => {
                    obstacle.get_or_insert(error);
                    None
                }
            };
            let choices: Vec<_> = candidates.iter().filter_map(tried).collect();
            let Some((closeness, choice)) = best(origin, &choices) else {
                lacking.push(core.name());
                continue;
            };
            differences(origin, closeness, choice, &choices).into_iter().for_each(|note| said.add_diagnostic(note));
            for event in &choice.events {
                if !events.iter().any(|(_, known)| known.has_same_code(event)) {
                    events.push((closeness, event.clone()));
                }
            }
        }
        if events.is_empty() {
            said.add_diagnostic(self.none(origin, obstacle));
        } else if !lacking.is_empty() && events[0].1.pmu.is_core() {
            let message = format!("{from} has no counterpart on {}, so what runs there is missed", listed(lacking, 3));
            said.add_diagnostic(Diagnostic::warning(Code::SomeCores, message));
        }
        for (_, event) in &events {
            carry::doubts(origin, event)
                .into_iter()
                .chain(explain::advice(to, event))
                .for_each(|note| said.add_diagnostic(note));
        }
        Counterpart { from, events }
    }

    fn none(&self, origin: &Origin, obstacle: Option<Diagnostic>) -> Diagnostic {
        let (to, event) = (self.to.target, &origin.event);
        if origin.is_nameless() {
            let (code, model) = (event.as_raw().perf(Style::Raw), origin.target.cpu_model().title());
            return Diagnostic::error(Code::UnnamedCode, format!("no event of {model} has the code {code}"))
                .with_help("a code means something else on each CPU, so only an event with a name can be translated")
                .with_help("`pmuevt decode` shows the nearest events");
        }
        let message = format!("{} has no counterpart on {}", origin.name(), to.cpu_model().title());
        let error = Diagnostic::error(Code::NoEquivalent, message);
        if let Some(obstacle) = obstacle {
            return error.with_help(obstacle.message());
        }
        let impostor = self.to.with_code_of(event).map(|other| {
            format!("{} is {} there; an equal code alone is no match", event.as_raw().perf(Style::Raw), other.name())
        });
        let search = format!("`pmuevt search --cpu {} WORD...` finds its events by topic", to.cpu_model());
        let reason =
            Architectural::named(&event.name).and_then(|own| own.on(to.cpu_model())).map(|row| row.note.to_string());
        [reason, impostor, self.to.same_family(event), Some(search)]
            .into_iter()
            .flatten()
            .fold(error, Diagnostic::with_help)
    }
}

/// The first choice, unless the kernel's generic name stands for something else there than here.
fn best<'a, 'c>(origin: &Origin, choices: &'a [Choice<'c>]) -> Option<(Match, &'a Choice<'c>)> {
    let (first, others) = choices.split_first()?;
    let (ours, theirs) = (&origin.event, &first.events[0]);
    let (Some(generic), Some(_)) = (ours.generic, theirs.generic) else {
        let is_respelt = !same_name(&theirs.name, &first.candidate.names[0]);
        return Some((first.candidate.closeness.max(if is_respelt { Match::Renamed } else { Match::Same }), first));
    };
    let is_same_driver = ours.pmu.model().has_same_driver(theirs.pmu.model());
    let is_behind =
        |other: &Choice| other.candidate.closeness < Match::Similar && other.events[0].has_same_code(theirs);
    let meanings = |event: &Event, kind| generic.meanings(event.pmu.model(), kind).collect::<Vec<_>>();
    let agree = |kind| meanings(ours, kind) == meanings(theirs, kind);
    let is_known_alike = agree(MeaningKind::Counts) && !meanings(ours, MeaningKind::Counts).is_empty();
    if means_one_thing(generic)
        || is_known_alike
        || is_same_driver && ours.words() == theirs.words()
        || others.iter().any(is_behind)
    {
        return Some((first.candidate.closeness, first));
    }
    let nearer = others.iter().find(|other| other.events[0].generic.is_none()).filter(|_| !agree(MeaningKind::Trap));
    Some((Match::Similar, nearer.unwrap_or(first)))
}

fn means_one_thing(generic: Generic) -> bool {
    ["cpu-cycles", "instructions", "branch-instructions", "branch-misses"].contains(&generic.name().as_str())
}

/// What the user should know of a choice, beyond how close it is.
fn differences(origin: &Origin, closeness: Match, choice: &Choice, choices: &[Choice]) -> Option<Diagnostic> {
    let (from, note) = (origin.name(), choice.candidate.note);
    let names = listed(choice.events.iter().map(|event| format!("{}{}", event.name, event.variant)), 4);
    if closeness != Match::Similar {
        return note.map(|note| Diagnostic::note(Code::Renamed, format!("{from} is {names} there; {note}")));
    }
    let message = match &choice.events[..] {
        [event] if event.name == origin.event.name && event.variant == origin.event.variant => {
            format!("{names} does not count quite the same there")
        }
        [_] => format!("{names} does not count quite the same as {from}"),
        _ => format!("the sum of {names} is the nearest to {from}"),
    };
    let generic = Some(&choices[0].events[0]).filter(|event| event.generic.is_some());
    let behind = generic.and_then(|theirs| {
        let (here, there) = (hardware_name(&origin.event), hardware_name(theirs));
        Some(format!(
            "Linux maps {} to {here} on {}, and to {there} on {}",
            origin.event.generic?.name(),
            origin.event.pmu.model(),
            theirs.pmu.model()
        ))
    });
    Some(
        behind
            .into_iter()
            .chain(note.map(str::to_owned))
            .fold(Diagnostic::warning(Code::SimilarEvent, message), Diagnostic::with_help),
    )
}

/// The vendor's name for the event behind a generic one, or else its code.
fn hardware_name(event: &Event) -> String {
    if event.is_left_to_kernel() {
        return "an unknown event".into();
    }
    let named = event.pmu.codes().iter().find(|(config, _)| config == &event.words());
    named.map_or_else(|| event.as_raw().perf(Style::Raw), |(_, entry)| entry.name().to_owned())
}
