//! Finds the event that a name means. The order of the sources is part of the interface; docs/events.md gives it.

use std::sync::Arc;

use super::generic::generic_named;
use super::list::{is_countable, name_filter, sections};
use super::longer_name::longest_name;
use super::resolver::{Resolved, Resolver};
use crate::catalog::{Entry, Generic, Tables};
use crate::diagnostic::{Code, Diagnostic, listed};
use crate::event::{Event, Source, from_alias, from_common_entry, from_entry, from_uncore_entry};
use crate::machine::Pmu;
use crate::order::Order;
use crate::syntax::{Raw, Word};

/// Looks for a name, given the words that follow it. None if this source does not have it.
type Lookup = fn(&mut Resolver, Word, &[Word]) -> Option<Resolved>;

/// Where to look, in order, for a name that neither the vendor, perf nor libpfm has.
const FALLBACKS: [Lookup; 4] = [
    |resolver, name, _| resolver.architectural(name),
    |resolver, name, _| resolver.sysfs(name),
    |resolver, name, attributes| resolver.in_other_spelling(name, attributes),
    |resolver, name, _| Some(resolver.generic(Generic::named(name.text)?, name)),
];

impl Resolver<'_> {
    /// A name or a code, with its attributes.
    pub(super) fn head(&mut self, head: Word) -> Resolved {
        if head.text.contains("::") {
            return self.libpfm_with_prefix(head);
        }
        let mut words = head.split(b":.");
        // perf takes a colon with no modifier after a name.
        if let [name, last] = words[..]
            && last.text.is_empty()
            && !last.follows_dot()
            && !name.text.is_empty()
        {
            words.pop();
        }
        let head = words[0].through(words[words.len() - 1]);
        if let Some(events) = self.by_numbers(&words) {
            return events;
        }
        if let Some(events) = self.with_likwid_counter(&words) {
            return events;
        }
        if let Some(code) = self.nanobench_code(head) {
            return self.in_nanobench(&code, &words, None);
        }
        if let Some(raw) = Raw::parse(words[0]) {
            let events = self.raw(raw?, words[0], &words[1..]);
            // libpfm has modifiers of its own for a raw code.
            return events.or_else(|error| self.libpfm(head, &words).and_then(Result::ok).ok_or(error));
        }

        let most_attributes = words[1..].iter().rev().take_while(|&&word| self.is_attribute(word)).count();
        let shortest = words.len() - most_attributes;
        let shortest_name = words[0].through(words[shortest - 1]);
        if shortest_name.find(b"*?[").is_some() {
            let events = self.matching(shortest_name)?;
            return self.with_attributes(events, &words[shortest..]);
        }
        let longer = self.longer_name(&words, shortest);
        if let Some(events) = longer.as_ref().and_then(|longer| self.as_longer_name(longer, &words, shortest)) {
            return events;
        }
        let events = self.named(head, &words, shortest)?;
        if let Some(first) = events.first() {
            self.warn_of_lost_sub_event(first, longer, &words);
        }
        Ok(events)
    }

    /// The name takes at least the first `shortest` of the words.
    fn named(&mut self, head: Word, words: &[Word], shortest: usize) -> Resolved {
        // A word such as `I` can be a sub-event or a modifier, so each way to cut the words in two is tried.
        let cut = |length: usize| (words[0].through(words[length - 1]), &words[length..]);
        let name_lengths = shortest..=longest_name(words, shortest);
        for (name, attributes) in name_lengths.clone().rev().map(cut) {
            if let Some(events) = self.vendor(name.text).or_else(|| self.on_any_cpu(name)) {
                return self.with_words(events?, head, words, attributes);
            }
        }

        let libpfm_error = match self.libpfm(head, words) {
            Some(Ok(events)) => return Ok(events),
            Some(Err(error)) => Some(error),
            None => None,
        };
        // libpfm has the architectural names, and what it refuses of those stays refused.
        let fallbacks = if libpfm_error.is_some() { &FALLBACKS[1..] } else { &FALLBACKS };
        for (name, attributes) in name_lengths.map(cut) {
            if let Some(events) = fallbacks.iter().find_map(|lookup| lookup(self, name, attributes)) {
                return self.with_attributes(events?, attributes);
            }
        }
        Err(self.unknown_name(words, cut(shortest).0, libpfm_error))
    }

    /// The vendor's event of exactly this name, on each PMU that has it.
    pub(super) fn vendor(&self, name: &str) -> Option<Resolved> {
        self.vendor_events(|tables| tables.named(name))
    }

    /// The events of the entries that `find` gives for each of the target's tables.
    pub(super) fn vendor_events(&self, find: impl Fn(Tables) -> Vec<Entry>) -> Option<Resolved> {
        let mut events = Vec::new();
        for (position, core) in self.target.cores().iter().enumerate() {
            for entry in find(core.tables()) {
                if entry.is_core() && core.has(entry) {
                    events.push(from_entry(core, entry));
                } else if !entry.is_core() && position == 0 {
                    events.push(from_uncore_entry(self.target, entry));
                }
            }
        }
        if events.is_empty() {
            return None;
        }
        Some(events.into_iter().collect::<Resolved>().map(|events| self.with_common_events(events)))
    }

    /// On big.LITTLE, a common event that one core's table lists works on the other cores too.
    fn with_common_events(&self, mut events: Vec<Event>) -> Vec<Event> {
        let cores = self.target.cores();
        if events.len() >= cores.len() || !events[0].pmu.is_core() {
            return events;
        }
        for common in self.armv8_common(&events[0].name).and_then(Result::ok).unwrap_or_default() {
            if events.iter().all(|event| event.pmu.name() != common.pmu.name()) {
                events.push(common);
            }
        }
        events.order_by_key(|event| cores.iter().position(|core| core.name() == event.pmu.name()));
        events
    }

    /// One of Armv8's or perf's names, unless libpfm has a code of its own for that name on this CPU.
    fn on_any_cpu(&mut self, name: Word) -> Option<Resolved> {
        let events = self.armv8_common(name.text).or_else(|| self.software_or_generic(name))?;
        (!self.is_otherwise_in_libpfm(name, &events)).then_some(events)
    }

    pub(super) fn armv8_common(&self, name: &str) -> Option<Resolved> {
        let mut events = Vec::new();
        for core in self.target.cores() {
            if let Some(entry) = core.common_tables().and_then(|tables| tables.named(name).pop()) {
                events.push(from_common_entry(core, entry));
            }
        }
        (!events.is_empty()).then(|| events.into_iter().collect())
    }

    pub(super) fn software_or_generic(&mut self, name: Word) -> Option<Resolved> {
        if let Some(entry) = Tables::software(self.target.cpu_model()).named(name.text).pop()
            && is_countable(entry)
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
        let mut found = on(self.target.cores());
        if found.is_empty() {
            found = on(&self.target.pmus());
        }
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

    /// Every event whose name matches a pattern.
    fn matching(&mut self, pattern: Word) -> Resolved {
        if let Some(tracepoints) = self.tracepoints_matching(pattern.text) {
            return Ok(tracepoints);
        }
        let matches = name_filter(pattern.text)?;
        let (mut events, mut failures) = (Vec::new(), Vec::new());
        for section in sections(self.target, &matches, &|_| true) {
            for listed in section.events {
                match listed.encoding {
                    Ok(event) => events.push(event),
                    Err(error) => failures.push((listed.name, error)),
                }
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
