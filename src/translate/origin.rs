//! An event on the CPU that it comes from, and the names that it may have on another.

use std::sync::Arc;

use super::candidate::{Candidate, Closeness, Fields};
use crate::catalog::{Entry, Likeness, renames};
use crate::event::{Event, Source, Style, from_entry};
use crate::machine::{Pmu, Target};
use crate::order::Order;
use crate::{encode, explain};

/// The fields that mean the same on every CPU that has them. The others select an event, each CPU in its own way.
const PORTABLE_FIELDS: [&str; 10] =
    ["cmask", "thresh", "threshold", "inv", "edge", "any", "eq", "in_tx", "in_tx_cp", "ldlat"];

const REBUILT_NOTE: &str =
    "it is built from the same counter mask and flags; a mask that stood for the core's width may need changing";

pub(super) struct Origin<'t> {
    pub target: &'t Target,
    pub event: Event,
    /// The core types of a hybrid that the user chose. It is empty if they left the choice open.
    chosen_cores: Vec<Arc<Pmu>>,
    /// The events of the same name on a hybrid's other core types.
    namesakes: Vec<Event>,
}

/// A named event, and the fields that turn it into the origin's event.
struct Base {
    event: Event,
    fields: Fields,
}

impl<'t> Origin<'t> {
    /// One for each event, except that a name that a hybrid has on several core types is one origin.
    pub(super) fn all(target: &'t Target, events: Vec<Event>) -> Vec<Self> {
        let mut origins: Vec<Self> = Vec::new();
        for mut event in events {
            if let Some(group) = &mut event.group {
                // Encoding made a group for each core type out of the one that the user wrote.
                group.id /= target.cores().len();
            }
            if !(event.pmu.is_core() && target.is_hybrid()) {
                origins.push(Self { target, event, chosen_cores: Vec::new(), namesakes: Vec::new() });
            } else if let Some(origin) = origins.iter_mut().rfind(|origin| origin.is_same_on_other_core(&event)) {
                origin.chosen_cores.push(Arc::clone(&event.pmu));
                origin.namesakes.push(event);
            } else {
                origins.push(Self { target, chosen_cores: vec![Arc::clone(&event.pmu)], event, namesakes: Vec::new() });
            }
        }
        for origin in &mut origins {
            if origin.has_every_core_of_its_name() {
                origin.chosen_cores.clear();
            }
        }
        origins
    }

    fn is_same_on_other_core(&self, other: &Event) -> bool {
        let event = &self.event;
        !event.name.is_empty()
            && event.name == other.name
            && event.variant == other.variant
            && event.modifiers == other.modifiers
            && event.group == other.group
            && !self.has_chosen(&other.pmu)
    }

    /// Whether the name alone would give the same core types, so that the user made no choice.
    fn has_every_core_of_its_name(&self) -> bool {
        !self.chosen_cores.is_empty()
            && self.event.source != Source::Raw
            && encode::resolve(self.target, &self.event.name).events.len() <= self.chosen_cores.len()
    }

    fn has_chosen(&self, core: &Pmu) -> bool {
        self.chosen_cores.iter().any(|chosen| chosen.name() == core.name())
    }

    /// Its name with the user's fields and modifiers, or else its code.
    pub(super) fn name(&self) -> String {
        let Event { name, variant, modifiers, .. } = &self.event;
        if name.is_empty() {
            self.event.perf(Style::Raw)
        } else if modifiers.is_empty() {
            format!("{name}{variant}")
        } else {
            format!("{name}{variant}:{modifiers}")
        }
    }

    /// Whether it is a code that is not built on any named event.
    pub(super) fn is_nameless(&self) -> bool {
        self.event.source == Source::Raw && self.names().is_empty()
    }

    /// The core types of another CPU to look on: the chosen ones if it has any of them, and otherwise all.
    pub(super) fn cores_on<'o>(&self, other: &'o Target) -> Vec<&'o Arc<Pmu>> {
        let chosen: Vec<_> = other.cores().iter().filter(|core| self.has_chosen(core)).collect();
        if chosen.is_empty() { other.cores().iter().collect() } else { chosen }
    }

    /// The event to compare with one on this core of another CPU: that of the same core type, if it has one there.
    pub(super) fn event_for(&self, core: &Pmu) -> &Event {
        self.namesakes.iter().find(|event| event.pmu.family() == core.family()).unwrap_or(&self.event)
    }

    /// The closest come first.
    pub(super) fn candidates(&self) -> Vec<Candidate> {
        let mut candidates = Vec::new();
        for (name, fields) in self.names() {
            let closeness = self.closeness_of(&name);
            candidates.push(Candidate { names: vec![name.clone()], closeness, note: None, fields: fields.clone() });
            for relative in renames::relatives(&name) {
                // Counts above a threshold do not add up.
                if relative.names.len() != 1 && !fields.is_empty() {
                    continue;
                }
                let closeness =
                    if relative.likeness == Likeness::Same { Closeness::Renamed } else { Closeness::Similar };
                candidates.push(Candidate {
                    names: relative.names,
                    closeness,
                    note: relative.note,
                    fields: fields.clone(),
                });
            }
        }
        // A named event such as UOPS_ISSUED.STALL_CYCLES is a plainer one with a counter mask, so it can be rebuilt.
        if let Some(Base { event, fields }) = self.base_by_code() {
            for (name, _) in renames::spellings(&event.name) {
                let (closeness, note) = (Closeness::Similar, Some(REBUILT_NOTE));
                candidates.push(Candidate { names: vec![name], closeness, note, fields: fields.clone() });
            }
        }
        candidates.order_by_key(|candidate| candidate.closeness);
        candidates
    }

    /// The fields that turn the event of one of its names into this one.
    pub(super) fn fields_on_top_of_name(&self, name: &str) -> Option<Fields> {
        self.names().into_iter().find(|(own, _)| own == name).map(|(_, fields)| fields)
    }

    /// How close an event on the other CPU is if it has one of this event's names.
    fn closeness_of(&self, name: &str) -> Closeness {
        if self.event.source != Source::Raw && name != self.event.name {
            Closeness::Renamed
        } else if is_stand_in(&self.event) {
            Closeness::Similar
        } else {
            Closeness::Same
        }
    }

    /// Every name that it has on this CPU, each with the fields to set on top. The name that the user gave is first.
    fn names(&self) -> Vec<(String, Fields)> {
        let mut names = Vec::new();
        let by_name = self.base_by_name();
        if let Some(base) = &by_name {
            names.push((base.event.name.to_string(), base.fields.clone()));
        }
        // On one CPU, all the names of a code are the same event.
        let mut bases = vec![Base { event: self.event.clone(), fields: Vec::new() }];
        bases.extend(by_name.or_else(|| self.base_by_code()).filter(|base| !base.fields.is_empty()));
        for base in bases {
            let aliases = explain::names_of(self.target, &base.event);
            for alias in &aliases {
                if self.is_informative(alias, &aliases) && names.iter().all(|(name, _)| *name != alias.name) {
                    names.push((alias.name.to_string(), base.fields.clone()));
                }
            }
        }
        names
    }

    /// A generic name means something else on each CPU, and an architectural one adds nothing to the vendor's.
    fn is_informative(&self, alias: &Event, aliases: &[Event]) -> bool {
        match alias.source {
            Source::Generic => {
                self.event.generic.is_none() && aliases.iter().all(|other| other.source == Source::Generic)
            }
            Source::Architectural => aliases[0].source != Source::Vendor,
            _ => true,
        }
    }

    /// The event as its name alone gives it.
    fn base_by_name(&self) -> Option<Base> {
        let event = &self.event;
        let named = if let Some(entry) = event.entry {
            from_entry(&event.pmu, entry).ok()?
        } else if event.name.is_empty() {
            return None;
        } else if event.variant.is_empty() && event.source != Source::Libpfm {
            event.clone()
        } else {
            let events = encode::resolve(self.target, &event.name).events;
            events.into_iter().find(|named| named.pmu.family() == event.pmu.family())?
        };
        Some(Base { fields: self.fields_on_top_of(&named)?, event: named })
    }

    /// The vendor's event that becomes this one when the fewest portable fields are added.
    fn base_by_code(&self) -> Option<Base> {
        let pmu = &self.event.pmu;
        let mut bases = Vec::new();
        for (config, entry) in pmu.codes() {
            if pmu.format().get(config, "event") == self.event.field("event")
                && let Ok(event) = from_entry(pmu, *entry)
                && let Some(fields) = self.fields_on_top_of(&event)
                && !fields.is_empty()
                // A load-latency event always has a threshold, so that one field may be replaced.
                && fields.iter().all(|(name, _)| name == "ldlat" || event.field(name) == 0)
            {
                bases.push(Base { event, fields });
            }
        }
        bases.into_iter().min_by_key(|base| (base.fields.len(), base.event.entry.is_some_and(Entry::is_deprecated)))
    }

    /// None if the event differs from `base` in more than portable fields.
    fn fields_on_top_of(&self, base: &Event) -> Option<Fields> {
        let (event, format) = (&self.event, self.event.pmu.format());
        if base.entry.is_some() && base.entry == event.entry && event.source == Source::Raw {
            // The code was matched to this entry, perhaps by its code for the second offcore register.
            return Some(Vec::new());
        }
        // ldlat shares its bits with the offcore mask, so it is a field of load-latency events only.
        let is_load_latency = base.entry.is_some_and(|entry| entry.is_load_latency());
        let mut changed = Vec::new();
        for field in format.fields() {
            let name = &*field.name;
            let is_portable = PORTABLE_FIELDS.contains(&name) && (name != "ldlat" || is_load_latency);
            if is_portable && event.field(name) != base.field(name) {
                changed.push((name, event.field(name)));
            }
        }
        let mut packed = base.packed();
        format.replace(&mut packed, &changed).ok()?;
        if packed.config != event.words() {
            return None;
        }
        Some(changed.into_iter().map(|(name, value)| (name.to_owned(), value)).collect())
    }
}

/// Whether it has the name of one of Intel's architectural events, but is only another vendor's nearest event.
pub(super) fn is_stand_in(event: &Event) -> bool {
    event.source == Source::Architectural && event.entry.is_none() && !event.pmu.model().is_intel()
}
