//! The events of the CPU that is translated to, by name.

use std::collections::HashMap;
use std::sync::Arc;

use itertools::Itertools;

use super::candidate::{Candidate, Closeness};
use super::carry::carry_over;
use super::origin::is_stand_in;
use crate::catalog::{Entry, Generic, renames, same_name, similar_name};
use crate::diagnostic::Diagnostic;
use crate::encode;
use crate::encode::{Listed, sections};
use crate::event::{Event, Source, from_generic};
use crate::machine::{Pmu, Target};
use crate::order::Ordered;
use crate::table::name_key;

#[derive(Debug)]
pub(super) struct Destination {
    pub target: Target,
    /// The key is made from the letters and digits of a name.
    events_by_name: HashMap<u64, Vec<Listed>>,
}

/// None if the CPU has no such name, and an error if it has the name but cannot count the event as asked.
type Lookup<T> = Option<Result<T, Diagnostic>>;

impl Destination {
    pub(super) fn new(target: &Target) -> Self {
        let events = sections(target, &|_| true, &|_| true).into_iter().flat_map(|section| section.events);
        Self { target: target.clone(), events_by_name: events.into_group_map_by(|event| name_key(&event.name)) }
    }

    /// A candidate's events, on one core type or outside the cores, with the original's modifiers.
    pub(super) fn find(&self, candidate: &Candidate, core: &Arc<Pmu>, original: &Event) -> Lookup<Vec<Event>> {
        let mut events = Vec::new();
        for name in &candidate.names {
            let event = if candidate.closeness == Closeness::Similar {
                renames::spellings(name).iter().find_map(|(spelling, _)| self.named(spelling, core, original))?
            } else {
                self.named(name, core, original)?
            };
            events.push(event.and_then(|event| carry_over(original, &candidate.fields, event, &self.target)));
        }
        Some(events.into_iter().collect())
    }

    fn named(&self, name: &str, core: &Arc<Pmu>, original: &Event) -> Lookup<Event> {
        if let Some(generic) = Generic::named(name)
            && generic.name() == name
        {
            return Some(from_generic(core, generic));
        }
        let is_eligible = |listed: &&Listed| {
            let is_ruled_out = |event: &Event| is_stand_in(event) || is_on_other_core(event, core);
            similar_name(&listed.name, name)
                && listed.source != Source::Generic
                && !listed.encoding.as_ref().is_ok_and(is_ruled_out)
        };
        // Short sysfs names such as `clockticks` recur on several PMUs, so the original's PMU is preferred.
        let is_on_other_pmu =
            |listed: &Listed| listed.encoding.as_ref().is_ok_and(|event| event.pmu.family() != original.pmu.family());
        let eligible = self.events_by_name.get(&name_key(name)).into_iter().flatten().filter(is_eligible);
        match eligible.min_by_key(|listed| (is_on_other_pmu(listed), !same_name(&listed.name, name))) {
            Some(listed) => Some(listed.encoding.clone()),
            None => self.named_in_libpfm(name, core, original).map(Ok),
        }
    }

    /// A name that only libpfm has can still be the same on both CPUs.
    fn named_in_libpfm(&self, name: &str, core: &Pmu, original: &Event) -> Option<Event> {
        if original.source != Source::Libpfm || original.name != name {
            return None;
        }
        let events = encode::resolve(&self.target, name).events;
        events.into_iter().find(|event| event.name == name && !is_on_other_core(event, core))
    }

    /// The vendor's entry that has the same code here, on the same kind of PMU.
    pub(super) fn entry_with_code_of(&self, original: &Event) -> Option<Entry> {
        let pmu = if original.pmu.is_core() {
            Arc::clone(&self.target.cores()[0])
        } else {
            self.target.pmu(original.pmu.family())?
        };
        pmu.codes().iter().find(|(config, _)| *config == original.words()).map(|&(_, entry)| entry)
    }

    /// The names that follow `family` and a dot here, sorted.
    pub(super) fn sub_events(&self, family: &str) -> Vec<&str> {
        let entries = self.target.entries().filter(|entry| !entry.is_deprecated());
        let sub_events = entries.filter_map(|entry| entry.name().strip_prefix(family)?.strip_prefix('.'));
        sub_events.ordered().dedup().collect()
    }
}

fn is_on_other_core(event: &Event, core: &Pmu) -> bool {
    event.pmu.is_core() && event.pmu.name() != core.name()
}
