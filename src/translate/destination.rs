//! The events of the CPU that is translated to, by name.

use std::collections::HashMap;
use std::sync::Arc;

use super::carry;
use super::origin::{Candidate, Origin, is_stand_in};
use super::translator::Match;
use crate::catalog::{Entry, Generic, renames, same_name, similar_name};
use crate::diagnostic::{Diagnostic, listed};
use crate::encode;
use crate::event::{Event, Listed, Source, from_generic, sections};
use crate::machine::{Pmu, Target};
use crate::table::name_key;

pub(crate) struct Destination<'t> {
    pub target: &'t Target,
    /// By the letters and digits of their names.
    events: HashMap<u64, Vec<Listed>>,
}

type Lookup<T> = Option<Result<T, Diagnostic>>;

impl<'t> Destination<'t> {
    pub(super) fn new(target: &'t Target) -> Self {
        let mut events: HashMap<_, Vec<_>> = HashMap::new();
        for event in sections(target, &|_| true, &|_| true).into_iter().flat_map(|section| section.events) {
            events.entry(name_key(&event.name)).or_default().push(event);
        }
        Self { target, events }
    }

    /// A candidate's events on a core type or outside the cores, with the origin's modifiers.
    /// An error if it is there, but cannot be counted so.
    pub(super) fn find(&self, candidate: &Candidate, core: &Arc<Pmu>, origin: &Origin) -> Lookup<Vec<Event>> {
        let events = candidate.names.iter().map(|name| {
            let event = match candidate.closeness {
                Match::Similar => renames::spellings(name).iter().find_map(|(name, _)| self.named(name, core, origin)),
                _ => self.named(name, core, origin),
            };
            Some(event?.and_then(|event| carry::over(origin, &candidate.fields, event, self.target)))
        });
        Some(events.collect::<Option<Vec<_>>>()?.into_iter().collect())
    }

    fn named(&self, name: &str, core: &Arc<Pmu>, origin: &Origin) -> Lookup<Event> {
        if let Some(generic) = Generic::named(name).filter(|generic| generic.name() == name) {
            return Some(from_generic(core, generic));
        }
        let fits = |event: &&Listed| {
            let is_here = |own: &Event| !own.pmu.is_core() || own.pmu.name() == core.name();
            let is_stand_in = event.encoding.as_ref().is_ok_and(is_stand_in);
            similar_name(&event.name, name)
                && !is_stand_in
                && event.source != Source::Generic
                && event.encoding.as_ref().map_or(true, is_here)
        };
        // Short sysfs names such as `clockticks` recur on several PMUs.
        let is_other_pmu =
            |event: &&Listed| event.encoding.as_ref().is_ok_and(|own| own.pmu.family() != origin.event.pmu.family());
        let events = self.events.get(&name_key(name)).into_iter().flatten().filter(fits);
        let event = events.min_by_key(|event| (is_other_pmu(event), !same_name(&event.name, name)));
        event.map(|event| event.encoding.clone()).or_else(|| self.libpfms(name, core, origin).map(Ok))
    }

    /// A name that only libpfm has can still be the same on both CPUs.
    fn libpfms(&self, name: &str, core: &Arc<Pmu>, origin: &Origin) -> Option<Event> {
        let is_libpfms = origin.event.source == Source::Libpfm && origin.event.name == name;
        let events = is_libpfms.then(|| encode::resolve(self.target, name).events)?;
        events.into_iter().find(|event| event.name == name && (!event.pmu.is_core() || event.pmu.name() == core.name()))
    }

    /// The event that has this code here, on the same kind of PMU.
    pub(super) fn with_code_of(&self, event: &Event) -> Option<Entry> {
        let pmu = if event.pmu.is_core() {
            Arc::clone(&self.target.cores()[0])
        } else {
            self.target.pmu(event.pmu.family())?
        };
        pmu.codes().iter().find(|(config, _)| config == &event.words()).map(|&(_, entry)| entry)
    }

    /// The sub-events that an event's family has here.
    pub(super) fn same_family(&self, event: &Event) -> Option<String> {
        let (family, _) = event.name.split_once('.')?;
        let entries = self.target.entries().filter(|entry| !entry.is_deprecated());
        let mut parts: Vec<_> =
            entries.filter_map(|entry| entry.name().strip_prefix(family)?.strip_prefix('.')).collect();
        parts.sort_unstable();
        parts.dedup();
        (!parts.is_empty()).then(|| format!("{family} has {} there", listed(parts, 8)))
    }
}
