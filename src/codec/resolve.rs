//! The way in: from text to encodings.

use std::sync::Arc;

use super::{Encoding, Group, advice};
use crate::diagnostic::Diagnostic;
use crate::lines::MAX_LINE_BYTES;
use crate::syntax::{self, Modifiers, Spec};
use crate::target::{Pmu, Target};

/// Patterns can make a short input into very many events.
const MAX_EVENTS: usize = 1 << 16;

/// What an input came to. If any part of it fails, there are no events, and an error for each part that fails.
#[derive(Debug, Default)]
pub struct Answer {
    pub events: Vec<Encoding>,
    pub diagnostics: Vec<Diagnostic>,
}

impl Answer {
    pub fn failure(error: Diagnostic) -> Self {
        Self { events: Vec::new(), diagnostics: vec![error] }
    }

    pub fn error(&self) -> Option<&Diagnostic> {
        self.diagnostics.iter().find(|diagnostic| diagnostic.is_error())
    }

    /// Adds another input's answer, keeping its groups apart and saying nothing twice.
    pub fn extend(&mut self, mut other: Self) {
        let first_free = self.events.iter().rev().find_map(|event| event.group).map_or(0, |group| group.id + 1);
        other.events.iter_mut().filter_map(|event| event.group.as_mut()).for_each(|group| group.id += first_free);
        self.events.append(&mut other.events);
        other.diagnostics.into_iter().for_each(|diagnostic| self.say(diagnostic));
    }

    pub fn say(&mut self, diagnostic: Diagnostic) {
        // Repeats come close together, and a pattern can bring thousands of diagnostics.
        if !self.diagnostics.iter().rev().take(64).any(|said| *said == diagnostic) {
            self.diagnostics.push(diagnostic);
        }
    }
}

/// Encodes any spelling of one or more events, with all that the user should know about them.
pub fn encode(target: &Target, input: &str) -> Answer {
    let mut answer = resolve(target, input);
    let advice: Vec<_> = answer.events.iter().flat_map(|event| advice(target, event)).collect();
    advice.into_iter().for_each(|diagnostic| answer.say(diagnostic));
    answer
}

/// As `encode`, but says only how the input was read, and leaves out the `advice` on each event.
pub fn resolve(target: &Target, input: &str) -> Answer {
    let mut resolver = Resolver { target, answer: Answer::default() };
    if let Some(events) = resolver.usual(input) {
        return Answer { events, ..resolver.answer };
    }
    // Any other name of the vendor's or of libpfm's needs no parsing either.
    let named = resolver.vendor(input).or_else(|| Some(Ok(vec![resolver.libpfm_name(input)?])));
    if let Some(Ok(events)) = named {
        resolver.note_missing_cores(&events);
        return Answer { events, ..resolver.answer };
    }
    if input.len() > MAX_LINE_BYTES {
        return Answer::failure(Diagnostic::error(
            "too-long",
            "the input is longer than the limit of 64 KiB for a list of events, and of 4 KiB for one",
        ));
    }
    let (text, note) = syntax::tidy(input);
    resolver.answer.diagnostics.extend(note);
    match syntax::parse(&text) {
        Ok(specs) => specs.chunk_by(|a, b| a.group.is_some() && a.group == b.group).for_each(|run| resolver.add(run)),
        Err(error) => resolver.say(error),
    }
    if resolver.answer.error().is_some() {
        resolver.answer.events.clear();
    }
    resolver.answer
}

/// Its methods stand in the file for each kind of input.
pub(super) struct Resolver<'t> {
    pub target: &'t Target,
    answer: Answer,
}

pub(super) type Resolved = Result<Vec<Encoding>, Diagnostic>;

/// It is an error only if none of several PMUs takes the input.
pub(super) fn those_that_fit(results: Vec<Resolved>) -> Resolved {
    let any_fits = results.iter().any(Result::is_ok);
    let kept = results.into_iter().filter(|result| result.is_ok() || !any_fits);
    Ok(kept.collect::<Result<Vec<_>, _>>()?.into_iter().flatten().collect())
}

impl Resolver<'_> {
    pub fn say(&mut self, diagnostic: Diagnostic) {
        self.answer.say(diagnostic);
    }

    /// Adds a group, or an event that stands alone.
    fn add(&mut self, specs: &[Spec]) {
        let mut events = Vec::new();
        for spec in specs {
            if self.answer.events.len() + events.len() > MAX_EVENTS {
                return self.say(Diagnostic::error("too-long", "the input gives more than the limit of 65,536 events"));
            }
            match self.spec(spec) {
                Ok(found) => events.extend(found),
                Err(error) => self.say(spec.whole.mark(error)),
            }
        }
        let Some(group) = specs[0].group else { return self.answer.events.extend(events) };
        // A group lives on one core type, so on a hybrid it becomes one group for each.
        let cores = self.target.cores();
        let core_of = |event: &Encoding| cores.iter().position(|core| core.name() == event.pmu.name());
        let first_core = events.iter().filter_map(core_of).min().unwrap_or(0);
        for event in &mut events {
            let id = group.id * cores.len() + core_of(event).unwrap_or(first_core);
            event.modifiers = event.modifiers.inside(group.modifiers.without(Modifiers::OF_GROUPS));
            event.group = Some(Group { id, modifiers: group.modifiers.only(Modifiers::OF_GROUPS) });
        }
        events.sort_by_key(|event| event.group.map(|group| group.id));
        self.answer.events.extend(events);
    }

    fn spec(&mut self, spec: &Spec) -> Resolved {
        let mut events = match &spec.terms {
            Some(terms) => self.with_terms(spec.head, terms)?,
            None => self.head(spec.head).inspect(|events| {
                let picks_core = |core: &Arc<Pmu>| spec.head.text.contains(core.name());
                let names_pmu = || spec.head.text.contains("::") || self.target.cores().iter().any(picks_core);
                if self.target.is_hybrid() && !names_pmu() && !spec.head.text.contains(['*', '?']) {
                    self.note_missing_cores(events);
                }
            })?,
        };
        for event in &mut events {
            event.modifiers = event.modifiers.and(spec.modifiers);
            if event.modifiers.has('W') {
                return Err(Diagnostic::error("unknown-modifier", "W is for groups").with_help("write {a,b}:W"));
            }
        }
        Ok(events)
    }

    fn note_missing_cores(&mut self, events: &[Encoding]) {
        let [event, ..] = events else { return };
        if event.pmu.is_core() && events.len() < self.target.cores().len() && event.source != super::Source::Raw {
            let having = crate::diagnostic::listed(events.iter().map(|event| event.pmu.name()), 3);
            let message = format!("{} is only on {having}, so it misses what runs on the other cores", event.name);
            self.say(Diagnostic::note("some-cores", message));
        }
    }
}
