//! An event on its own CPU, and the names that it may have on another.

use std::sync::Arc;

use super::translator::Match;
use crate::catalog::{Entry, Likeness, renames};
use crate::event::{Event, Source, Style, from_entry};
use crate::machine::{Pmu, Target};
use crate::{encode, explain};

/// The fields that mean the same on every CPU that has them. The others pick an event, each CPU in its own way.
const PORTABLE: [&str; 10] = ["cmask", "thresh", "threshold", "inv", "edge", "any", "eq", "in_tx", "in_tx_cp", "ldlat"];

pub(crate) struct Origin<'t> {
    pub target: &'t Target,
    pub event: Event,
    /// The core types of a hybrid that the user picked; empty if they left it open.
    picked: Vec<Arc<Pmu>>,
}

/// One way to count an event elsewhere.
pub(crate) struct Candidate {
    /// One name, or several whose counts add up.
    pub names: Vec<String>,
    pub closeness: Match,
    pub note: Option<&'static str>,
    /// What to set on top of each.
    pub fields: Vec<(String, u64)>,
}

/// A name for the event, and the fields that make the event out of it.
struct BaseName {
    name: String,
    fields: Vec<(String, u64)>,
}

impl<'t> Origin<'t> {
    /// A name that a hybrid has on several core types is one origin.
    pub(super) fn all(target: &'t Target, events: Vec<Event>) -> Vec<Self> {
        let mut origins: Vec<Self> = Vec::new();
        for mut event in events {
            event.group.iter_mut().for_each(|group| group.id /= target.cores().len());
            let pmu = Some(Arc::clone(&event.pmu)).filter(|pmu| pmu.is_core() && target.is_hybrid());
            match pmu.as_ref().and_then(|_| origins.iter_mut().rfind(|origin| origin.is_twin_of(&event))) {
                Some(origin) => origin.picked.extend(pmu),
                None => origins.push(Self { target, event, picked: pmu.into_iter().collect() }),
            }
        }
        for origin in origins.iter_mut().filter(|origin| !origin.picked.is_empty()) {
            let is_named = origin.event.source != Source::Raw;
            if is_named && encode::resolve(target, &origin.event.name).events.len() <= origin.picked.len() {
                origin.picked.clear();
            }
        }
        origins
    }

    fn is_twin_of(&self, event: &Event) -> bool {
        let own = &self.event;
        (&own.name, &own.variant, own.modifiers, own.group)
            == (&event.name, &event.variant, event.modifiers, event.group)
            && !own.name.is_empty()
            && self.picked.iter().all(|pmu| pmu.name() != event.pmu.name())
    }

    pub(super) fn name(&self) -> String {
        let Event { name, variant, modifiers, .. } = &self.event;
        match (name.is_empty(), modifiers.is_empty()) {
            (true, _) => self.event.perf(Style::Raw),
            (_, true) => format!("{name}{variant}"),
            _ => format!("{name}{variant}:{modifiers}"),
        }
    }

    pub(super) fn is_nameless(&self) -> bool {
        self.event.source == Source::Raw && self.readings().is_empty()
    }

    /// The core types of another CPU to look on: those that the user picked, if it has them too.
    pub(super) fn cores_on<'o>(&self, other: &'o Target) -> Vec<&'o Arc<Pmu>> {
        let is_picked = |core: &Arc<Pmu>| self.picked.iter().any(|pmu| pmu.name() == core.name());
        let has_picked = other.cores().iter().any(is_picked);
        other.cores().iter().filter(|core| !has_picked || is_picked(core)).collect()
    }

    /// The best first.
    pub(super) fn candidates(&self) -> Vec<Candidate> {
        let mut candidates = Vec::new();
        for BaseName { name, fields } in self.readings() {
            let mut add =
                |names, closeness, note| candidates.push(Candidate { names, closeness, note, fields: fields.clone() });
            let is_own = self.event.source == Source::Raw || name == self.event.name;
            let closeness = match is_own {
                true if is_stand_in(&self.event) => Match::Similar,
                true => Match::Same,
                false => Match::Renamed,
            };
            add(vec![name.clone()], closeness, None);
            for relative in renames::relatives(&name) {
                let closeness = if relative.likeness == Likeness::Same { Match::Renamed } else { Match::Similar };
                // Counts above a threshold do not add up.
                if relative.names.len() == 1 || fields.is_empty() {
                    add(relative.names, closeness, relative.note);
                }
            }
        }
        candidates.extend(self.rebuilt());
        candidates.sort_by_key(|candidate| candidate.closeness);
        candidates
    }

    /// A named event such as UOPS_ISSUED.STALL_CYCLES is a plainer one with a counter mask, which may be there instead.
    fn rebuilt(&self) -> Vec<Candidate> {
        let Some((fields, base)) = self.base_of_code() else { return Vec::new() };
        let note = Some(
            "it is built from the same counter mask and flags; a mask that stood for the core's width may need changing",
        );
        let names = renames::spellings(&base.name).into_iter();
        names
            .map(|(name, _)| Candidate { names: vec![name], closeness: Match::Similar, note, fields: fields.clone() })
            .collect()
    }

    /// Its own name first. On one CPU, all the names of a code are the same event.
    fn readings(&self) -> Vec<BaseName> {
        let event = &self.event;
        let own = self.named_base().and_then(|base| Some((self.fields_on_top_of(&base)?, base)));
        let base = own.clone().or_else(|| self.base_of_code()).filter(|(fields, _)| !fields.is_empty());
        let mut readings: Vec<_> =
            own.map(|(fields, base)| BaseName { name: base.name.into(), fields }).into_iter().collect();
        for (fields, code) in [(Vec::new(), event.clone())].into_iter().chain(base) {
            let names = explain::names_of(self.target, &code);
            // A generic name means something else on each CPU, and an architectural one adds nothing to the vendor's.
            let is_telling = |named: &&Event| match named.source {
                Source::Generic => names.iter().all(|other| other.source == Source::Generic) && event.generic.is_none(),
                Source::Architectural => names[0].source != Source::Vendor,
                _ => true,
            };
            for named in names.iter().filter(is_telling) {
                if readings.iter().all(|known| known.name != named.name) {
                    readings.push(BaseName { name: named.name.to_string(), fields: fields.clone() });
                }
            }
        }
        readings
    }

    /// The event as its name alone gives it.
    fn named_base(&self) -> Option<Event> {
        let event = &self.event;
        match event.entry {
            Some(entry) => from_entry(&event.pmu, entry).ok(),
            None if event.name.is_empty() => None,
            None if event.variant.is_empty() && event.source != Source::Libpfm => Some(event.clone()),
            None => {
                let mut named = encode::resolve(self.target, &event.name).events.into_iter();
                named.find(|named| named.pmu.family() == event.pmu.family())
            }
        }
    }

    /// The event that becomes this one when some portable fields are added.
    fn base_of_code(&self) -> Option<(Vec<(String, u64)>, Event)> {
        let pmu = &self.event.pmu;
        let is_near = |config| pmu.format().get(config, "event") == self.event.field("event");
        let bases = pmu.codes().iter().filter(|(config, _)| is_near(config)).filter_map(|&(_, entry)| {
            let base = from_entry(pmu, entry).ok()?;
            let fields = self.fields_on_top_of(&base)?;
            let are_added = fields.iter().all(|(name, _)| name == "ldlat" || base.field(name) == 0);
            (are_added && !fields.is_empty()).then_some((fields, base))
        });
        bases.min_by_key(|(fields, base)| (fields.len(), base.entry.is_some_and(Entry::is_deprecated)))
    }

    /// None if the event differs from `base` in more than portable fields.
    fn fields_on_top_of(&self, base: &Event) -> Option<Vec<(String, u64)>> {
        let (event, format) = (&self.event, self.event.pmu.format());
        if base.entry.is_some() && base.entry == event.entry && event.source == Source::Raw {
            // This includes the second offcore register, which has a code of its own.
            return Some(Vec::new());
        }
        // ldlat shares its bits with the offcore mask.
        let is_portable = |name: &&str| {
            PORTABLE.contains(name)
                && (*name != "ldlat" || base.entry.is_some_and(|entry| entry.terms().any(|(term, _)| term == "ldlat")))
        };
        let names = format.fields().iter().map(|field| &*field.name).filter(is_portable);
        let changed: Vec<_> =
            names.map(|name| (name, event.field(name))).filter(|&(name, value)| base.field(name) != value).collect();
        let mut packed = base.packed();
        format.replace(&mut packed, &changed).ok()?;
        (packed.config == event.words())
            .then(|| changed.into_iter().map(|(name, value)| (name.to_owned(), value)).collect())
    }
}

/// Whether it is only the nearest event to one of Intel's architectural ones, under Intel's name.
pub(crate) fn is_stand_in(event: &Event) -> bool {
    event.source == Source::Architectural && event.entry.is_none() && !event.pmu.model().is_intel()
}
