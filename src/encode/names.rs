//! Finds the event that a name means. The order of the sources is part of the interface; docs/events.md gives it.

use std::sync::Arc;

use super::generic::generic_named;
use super::resolver::{Resolved, Resolver};
use super::unknown_name::unknown_name;
use crate::catalog::{Entry, Generic, Tables};
use crate::diagnostic::{Code, Diagnostic, listed};
use crate::event::{Event, Source, from_alias, from_entry, from_uncore_entry, is_countable, name_filter, sections};
use crate::machine::{Packed, Pmu};
use crate::syntax::{Raw, Word};

impl Resolver<'_> {
    /// A name or a code, with its attributes.
    pub(super) fn head(&mut self, head: Word) -> Resolved {
        if head.text.contains("::") {
            return self.libpfm_with_prefix(head);
        }
        let words = head.split(b":.");
        if let Some(raw) = Raw::parse(words[0]) {
            let events = self.raw(raw?, words[0], &words[1..]);
            return events.or_else(|error| self.libpfm(head, &words).and_then(Result::ok).ok_or(error));
        }
        // Each way to cut the words into a name and its attributes, the longest name first.
        let attributes = words[1..].iter().rev().take_while(|&&word| self.is_attribute(word)).count();
        let cuts =
            (words.len() - attributes..=words.len()).rev().map(|end| (words[0].through(words[end - 1]), &words[end..]));
        let cuts: Vec<_> = cuts.collect();
        let (shortest, most_attributes) = cuts[cuts.len() - 1];
        if shortest.text.contains(['*', '?', '[']) {
            let events = self.matching(shortest)?;
            return self.with_attributes(events, most_attributes);
        }
        for &(name, rest) in &cuts {
            let events = self.vendor(name.text).or_else(|| {
                let events = self.common(name.text).or_else(|| self.perfs(name));
                events.filter(|events| !self.is_otherwise_in_libpfm(name, events))
            });
            if let Some(events) = events {
                return self.with_words(events?, head, &words, rest);
            }
        }
        let refusal = match self.libpfm(head, &words) {
            Some(Ok(events)) => return Ok(events),
            other => other.and_then(Result::err),
        };
        for &(name, rest) in cuts.iter().rev() {
            // libpfm's rules hold for the architectural names too.
            let architectural = if refusal.is_none() { self.architectural(name) } else { None };
            let found = architectural.or_else(|| self.sysfs(name)).or_else(|| self.loosely(name, rest));
            if let Some(events) = found.or_else(|| Generic::named(name.text).map(|generic| self.generic(generic, name)))
            {
                return self.with_attributes(events?, rest);
            }
        }
        Err(unknown_name(self, &words, shortest, refusal))
    }

    /// The vendor's event of exactly this name, on each PMU that has it.
    pub(super) fn vendor(&self, name: &str) -> Option<Resolved> {
        self.entries(|tables, found| tables.each_named(name, found))
    }

    /// Encodes the entries that `find` gives for each of the target's tables.
    pub(super) fn entries(&self, find: impl Fn(Tables, &mut dyn FnMut(Entry))) -> Option<Resolved> {
        let (mut events, mut failure) = (Vec::new(), None);
        for (position, core) in self.target.cores().iter().enumerate() {
            find(core.tables(), &mut |entry| {
                let event = match entry.is_core() {
                    true if core.has(entry) => from_entry(core, entry),
                    false if position == 0 => from_uncore_entry(self.target, entry),
                    _ => return,
                };
                match event {
                    Ok(event) => events.push(event),
                    Err(error) => failure = Some(error),
                }
            });
        }
        let found = failure.map(Err).or((!events.is_empty()).then_some(Ok(events)))?;
        Some(found.map(|events| self.with_common(events)))
    }

    /// On big.LITTLE, a common event that one core's table lists works on the other cores too.
    fn with_common(&self, mut events: Vec<Event>) -> Vec<Event> {
        let cores = self.target.cores();
        if cores.len() > 1 && events.len() < cores.len() && events[0].pmu.is_core() {
            let common = self.common(&events[0].name).and_then(Result::ok).unwrap_or_default();
            let is_new = |new: &Event| events.iter().all(|event| event.pmu.name() != new.pmu.name());
            events.extend(common.into_iter().filter(is_new).collect::<Vec<_>>());
            events.sort_by_key(|event| cores.iter().position(|core| core.name() == event.pmu.name()));
        }
        events
    }

    /// One of Armv8's common events.
    fn common(&self, name: &str) -> Option<Resolved> {
        let events = self.target.cores().iter().filter_map(|core| {
            let entry = core.common_tables()?.named(name).pop()?;
            Some(from_entry(core, entry).map(|event| Event { source: Source::Architectural, ..event }))
        });
        Some(events.collect::<Resolved>()).filter(|events| !events.as_ref().is_ok_and(Vec::is_empty))
    }

    /// A software or generic event.
    pub(super) fn perfs(&mut self, name: Word) -> Option<Resolved> {
        if let Some(entry) =
            Tables::software(self.target.cpu_model()).named(name.text).pop().filter(|&entry| is_countable(entry))
        {
            return Some(from_entry(&self.target.pmu(entry.pmu())?, entry).map(|event| vec![event]));
        }
        Some(self.generic(generic_named(name.text)?, name))
    }

    /// An alias of any PMU's, or a tracepoint.
    pub(super) fn sysfs(&mut self, name: Word) -> Option<Resolved> {
        let on = |pmus: &[Arc<Pmu>]| -> Vec<_> {
            pmus.iter().filter_map(|pmu| Some(from_alias(pmu, pmu.alias(name.text)?))).collect()
        };
        let found =
            Some(on(self.target.cores())).filter(|found| !found.is_empty()).unwrap_or_else(|| on(&self.target.pmus()));
        let events = match found.into_iter().collect::<Resolved>() {
            Ok(events) if events.is_empty() => return self.tracepoint(name.text).map(|event| Ok(vec![event])),
            Ok(events) => events,
            Err(error) => return Some(Err(error)),
        };
        if events.len() > 1 && !events[0].pmu.is_core() {
            let pmus = listed(events.iter().map(|event| event.pmu.name()), 6);
            let warning = name
                .warning(Code::SeveralPmus, format!("{name} is an event of {pmus}; as in perf, all of them are given"));
            self.add_diagnostic(warning.with_help(format!("for one, write {}/{name}/", events[0].pmu.name())));
        }
        Some(Ok(events))
    }

    fn tracepoint(&self, name: &str) -> Option<Event> {
        let is_word = |word: &str| {
            !word.is_empty() && word.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"_-".contains(&byte))
        };
        let (system, event) = name.split_once(':').filter(|(system, event)| is_word(system) && is_word(event))?;
        let host = self.target.host()?;
        let id = ["tracing", "debug/tracing"]
            .iter()
            .find_map(|root| host.number(&format!("sys/kernel/{root}/events/{system}/{event}/id")))?;
        Some(Event::new(name.to_owned(), Source::Software, &self.target.pmu("tracepoint")?, Packed::words(&[id])))
    }

    /// Every event whose name matches a pattern.
    fn matching(&mut self, pattern: Word) -> Resolved {
        let matches = name_filter(pattern.text)?;
        let (mut events, mut failures) = (Vec::new(), Vec::new());
        for section in sections(self.target, &matches, &|_| true) {
            for listed in section.events {
                listed
                    .encoding
                    .map(|event| events.push(event))
                    .unwrap_or_else(|error| failures.push((listed.name, error)));
            }
        }
        // A pattern for the vendor's names should not also bring in their aliases.
        if events.iter().any(|event| event.source == Source::Vendor) {
            events.retain(|event| event.source == Source::Vendor);
        }
        match (events.is_empty(), &failures[..]) {
            (true, []) => Err(pattern
                .error(Code::UnknownEvent, format!("no event of {} matches {pattern}", self.target.cpu_model().title()))
                .with_help("`pmuevt list` takes the same patterns, and parts of names")),
            (true, [(_, error), ..]) => Err(error.clone()),
            (false, []) => Ok(events),
            (false, _) => {
                let names = listed(failures.iter().map(|(name, _)| name), 3);
                self.add_diagnostic(Diagnostic::warning(
                    Code::LeftOut,
                    format!("{pattern} leaves out {names}, which Linux cannot count here"),
                ));
                Ok(events)
            }
        }
    }
}
