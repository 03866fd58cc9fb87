//! The state of reading one input, and what it comes to.

use std::cell::LazyCell;
use std::collections::BTreeMap;

use crate::catalog::Generic;
use crate::diagnostic::{Code, Diagnostic};
use crate::event::Event;
use crate::machine::Target;

/// How far back to look for a repeated diagnostic. Repeats come close together, and a pattern can bring thousands.
const RECENT_DIAGNOSTICS: usize = 64;

/// What an input came to. If any part of it fails, there are no events, and an error for each part that fails.
#[derive(Clone, Debug, Default)]
pub(crate) struct Resolution {
    pub events: Vec<Event>,
    pub diagnostics: Vec<Diagnostic>,
}

impl Resolution {
    pub(crate) fn failure(error: Diagnostic) -> Self {
        Self { events: Vec::new(), diagnostics: error.with_related() }
    }

    pub(crate) fn error(&self) -> Option<&Diagnostic> {
        self.diagnostics.iter().find(|diagnostic| diagnostic.is_error())
    }

    /// Adds another input's resolution, keeping its groups apart and repeating no diagnostic.
    pub(crate) fn extend(&mut self, mut other: Self) {
        // Looking for the last group at every input would take quadratic time where there are none.
        let first_free_id =
            LazyCell::new(|| self.events.iter().rev().find_map(|event| event.group).map_or(0, |group| group.id + 1));
        for group in other.events.iter_mut().filter_map(|event| event.group.as_mut()) {
            group.id += *first_free_id;
        }
        self.events.append(&mut other.events);
        self.add_diagnostics(other.diagnostics);
    }

    pub(crate) fn add_diagnostic(&mut self, diagnostic: Diagnostic) {
        if !self.diagnostics.iter().rev().take(RECENT_DIAGNOSTICS).any(|recent| *recent == diagnostic) {
            self.diagnostics.push(diagnostic);
        }
    }

    pub(crate) fn add_diagnostics(&mut self, diagnostics: impl IntoIterator<Item = Diagnostic>) {
        for diagnostic in diagnostics {
            self.add_diagnostic(diagnostic);
        }
    }
}

/// Its methods stand in the file for each kind of input.
pub(super) struct Resolver<'t> {
    pub target: &'t Target,
    pub resolution: Resolution,
    /// It is kept only for `resolve_noting_generics`.
    pub noted_generics: Option<Vec<(usize, Generic)>>,
    /// For each PMU, `config1` to `config4` of its first event in pcm's spelling.
    pub pcm_words: BTreeMap<String, [u64; 4]>,
}

impl<'t> Resolver<'t> {
    pub(super) fn new(target: &'t Target) -> Self {
        Self { target, resolution: Resolution::default(), noted_generics: None, pcm_words: BTreeMap::new() }
    }

    pub(super) fn add_diagnostic(&mut self, diagnostic: Diagnostic) {
        self.resolution.add_diagnostic(diagnostic);
    }

    /// Tells the user which event a name that is not its own has led to.
    pub(super) fn note_loose_match(&mut self, typed: &str, event: &Event) {
        self.add_diagnostic(Diagnostic::note(Code::LooseMatch, format!("{typed} is read as {}", event.name)));
    }
}

/// The events that one part of an input names: one, or one for each PMU that has it.
pub(super) type Resolved = Result<Vec<Event>, Diagnostic>;

/// Joins the results of several PMUs. It is an error only if none of them takes the input.
pub(super) fn those_that_fit(results: Vec<Resolved>) -> Resolved {
    let joined = results.into_iter().reduce(|earlier, next| match (earlier, next) {
        (Ok(mut events), Ok(more)) => {
            events.extend(more);
            Ok(events)
        }
        (Err(_), Ok(events)) => Ok(events),
        (earlier, Err(_)) => earlier,
    });
    joined.unwrap_or(Ok(Vec::new()))
}
