//! The way in: from text to events. Every input takes this one path.

use super::generic::generic_named;
use super::resolver::{Resolution, Resolved, Resolver};
use crate::catalog::Generic;
use crate::diagnostic::{Code, Diagnostic, listed};
use crate::event::{Braces, Event, Position, Source};
use crate::lines::MAX_LINE_BYTES;
use crate::machine::Target;
use crate::order::Order;
use crate::syntax::{self, GroupSpec, Modifiers, Spec};

/// Patterns can make a short input into very many events.
const MAX_EVENTS: usize = 1 << 16;

/// The events of any spelling. Its diagnostics say how the text was read; `explain::advice` has those on the events.
pub(crate) fn resolve(target: &Target, input: &str) -> Resolution {
    let mut resolver = Resolver::new(target);
    resolver.read(input);
    resolver.resolution
}

/// As `resolve`, except that a generic event that no core type has is left out without an error.
///
/// It also returns every generic event that the input names, each after the number of events up to and including it.
pub(crate) fn resolve_noting_generics(target: &Target, input: &str) -> (Resolution, Vec<(usize, Generic)>) {
    let mut resolver = Resolver { noted_generics: Some(Vec::new()), ..Resolver::new(target) };
    resolver.read(input);
    (resolver.resolution, resolver.noted_generics.unwrap_or_default())
}

/// A group lives on one core type, so on a hybrid it becomes one group for each. Other members join the first.
pub(crate) fn split_by_core_type(target: &Target, members: Vec<&mut Event>) {
    let cores = target.cores();
    let core_of = |event: &Event| cores.iter().position(|core| core.name() == event.pmu.name());
    let first_core = members.iter().filter_map(|member| core_of(member)).min().unwrap_or(0);
    for member in members {
        let core = core_of(member).unwrap_or(first_core);
        member.group = member.group.map(|group| Braces { id: group.id * cores.len() + core, ..group });
    }
}

impl Resolver<'_> {
    fn read(&mut self, input: &str) {
        if input.len() > MAX_LINE_BYTES {
            let message = "the input is longer than the limit of 64 KiB for a list of events, and of 4 KiB for one";
            return self.add_diagnostic(Diagnostic::error(Code::TooLong, message));
        }
        let (text, note) = syntax::tidy(input);
        self.resolution.diagnostics.extend(note);
        match syntax::parse(&text) {
            Ok(specs) => {
                for group in specs.chunk_by(|a, b| a.group.is_some() && a.group == b.group) {
                    self.add_group(group);
                }
            }
            Err(error) => self.add_diagnostic(error),
        }
        if self.resolution.error().is_some() {
            self.resolution.events.clear();
        }
    }

    /// Adds the events of one pair of braces, or an event that stands alone.
    fn add_group(&mut self, specs: &[Spec]) {
        let first = self.resolution.events.len();
        for spec in specs {
            if self.resolution.events.len() > MAX_EVENTS {
                let error = Diagnostic::error(Code::TooLong, "the input gives more than the limit of 65,536 events");
                return self.add_diagnostic(error);
            }
            let generic = if self.noted_generics.is_some() { generic_of(spec) } else { None };
            match self.resolve_spec(spec) {
                Ok(events) if self.resolution.events.is_empty() => self.resolution.events = events,
                Ok(events) => self.resolution.events.extend(events),
                Err(error) if generic.is_some() && error.kind() == Code::UnsupportedGeneric => {}
                Err(error) => self.add_diagnostic(spec.whole.mark(error)),
            }
            if let (Some(noted), Some(generic)) = (&mut self.noted_generics, generic) {
                noted.push((self.resolution.events.len(), generic));
            }
        }
        if let Some(group) = specs[0].group {
            let mut members = self.resolution.events.split_off(first);
            self.put_in_braces(&mut members, group);
            self.resolution.events.extend(members);
        }
    }

    fn put_in_braces(&mut self, events: &mut [Event], group: GroupSpec) {
        let for_each_member = group.modifiers.without(Modifiers::OF_GROUPS);
        for event in events.iter_mut() {
            event.modifiers = event.modifiers.inside(for_each_member);
            event.group = Some(Braces { id: group.id, modifiers: group.modifiers.only(Modifiers::OF_GROUPS) });
            if !for_each_member.is_empty() {
                event.written = None;
            }
        }
        split_by_core_type(self.target, events.iter_mut().collect());
        events.order_by_key(|event| event.group.map(|group| group.id));
        for group in events.chunk_by_mut(Event::shares_braces_with) {
            for member in &mut group[1..] {
                member.position = Position::Member;
                let leaders_only = member.modifiers.only("De");
                if !leaders_only.is_empty() {
                    let message =
                        format!("only a group's leader can be pinned or exclusive, so :{leaders_only} is lost");
                    let warning = Diagnostic::warning(Code::ModifierDropped, message).about(member.full_name());
                    self.add_diagnostic(warning.with_help(format!("write {{...}}:{leaders_only}")));
                }
            }
        }
    }

    /// The events of a spec, before the modifiers that follow its slashes.
    pub(super) fn events_of(&mut self, spec: &Spec) -> Resolved {
        if let Some(terms) = &spec.terms {
            return self.with_terms(spec.head, terms);
        }
        let events = self.head(spec.head)?;
        self.note_missing_cores(spec.head.text, &events);
        Ok(events)
    }

    fn resolve_spec(&mut self, spec: &Spec) -> Resolved {
        let mut events = self.events_of(spec).map_err(|error| self.with_tracefs_help(spec.head, error))?;
        if let Some(first) = events.first() {
            self.warn_of_bases(spec, first);
        }
        for event in &mut events {
            event.modifiers = event.modifiers.and(spec.modifiers);
            if event.modifiers.has('W') {
                return Err(Diagnostic::error(Code::UnknownModifier, "W is for groups").with_help("write {a,b}:W"));
            }
        }
        if let [only] = &mut events[..] {
            only.written = Some(spec.whole.text.to_owned());
        }
        Ok(events)
    }

    /// On a hybrid, a name that picks no core type is expected to count on all of them.
    fn note_missing_cores(&mut self, text: &str, events: &[Event]) {
        let [event, ..] = events else { return };
        if !event.pmu.is_core() || event.source == Source::Raw || events.len() >= self.target.cores().len() {
            return;
        }
        let picks_core = text.contains("::") || self.target.cores().iter().any(|core| text.contains(core.name()));
        if !picks_core && !text.contains(['*', '?']) {
            let having = listed(events.iter().map(|event| event.pmu.name()), 3);
            let message = format!("{} is only on {having}, so it misses what runs on the other cores", event.name);
            self.add_diagnostic(Diagnostic::note(Code::SomeCores, message));
        }
    }
}

fn generic_of(spec: &Spec) -> Option<Generic> {
    generic_named(spec.head.text.split(':').next()?)
}
