//! The vendor's names that one of libpfm's tables lacks, arranged as libpfm's events and umasks.

use std::ops::Range;
use std::sync::Arc;

use indexmap::IndexMap;

use super::modifier::Layer;
use super::pmu::Pmu;
use super::record::Event;
use super::refusal::{Error, Refusal};
use super::request::{MAX_TERMS, Request, SplitText};
use super::table::Namesakes;
use super::vendor_event::{self, ConfigWords, VendorEvent};
use crate::catalog::{Entry, same_name};
use crate::machine;

/// What the vendor has under one event name, beyond what libpfm has.
#[derive(Debug)]
pub(super) struct AddedEvent {
    /// The event without a umask, unless it is libpfm's.
    pub bare: Option<Arc<VendorEvent>>,
    pub umasks: Vec<Arc<VendorEvent>>,
    /// Umasks that are accepted, but that listing would get in the way of libpfm's.
    unlisted: Vec<Arc<VendorEvent>>,
}

#[derive(Debug, Default)]
pub(super) struct AddedTable {
    /// By the event's name in upper case. The new events come first, in the order of their indexes.
    events: IndexMap<String, Arc<AddedEvent>>,
    /// The position of the first new event, after all of libpfm's.
    first_position: u32,
    new_events: usize,
}

/// An entry of the vendor's table, with what follows the first dot of its name.
type Candidate = (Entry, &'static str, ConfigWords);

impl AddedTable {
    /// Those of some entries that libpfm's PMU refuses for a word that it does not know.
    pub(super) fn new(pmu: Pmu, vendor_pmu: &machine::Pmu, entries: impl Iterator<Item = Entry>) -> Self {
        let mut by_event = IndexMap::<String, Vec<Candidate>>::new();
        for entry in entries.filter(|entry| is_unknown(pmu, entry.name())) {
            if let Some(config) = vendor_event::config_of(entry, vendor_pmu) {
                let (event, umask) = entry.name().split_once('.').unwrap_or((entry.name(), ""));
                by_event.entry(event.to_ascii_uppercase()).or_default().push((entry, umask, config));
            }
        }
        let libpfms = |name: &str| pmu.event(Namesakes::of(name));
        by_event.sort_by_cached_key(|name, _| libpfms(name).is_some());

        let common = vendor_event::common_rules(pmu, vendor_pmu);
        let mut table = Self { first_position: pmu.end_position(), ..Self::default() };
        for (name, candidates) in by_event {
            let known = libpfms(&name);
            let next_position = table.first_position + table.new_events as u32;
            let position = known.map_or(next_position, |event| pmu.position_of(event));
            table.new_events += usize::from(known.is_none());
            table.events.insert(name, Arc::new(AddedEvent::new(pmu, known, position, common, candidates)));
        }
        table
    }

    pub(super) fn is_empty(&self) -> bool {
        self.events.is_empty()
    }

    /// The positions of the events that libpfm lacks altogether.
    pub(super) fn new_positions(&self) -> Range<u32> {
        self.first_position..self.first_position + self.new_events as u32
    }

    pub(super) fn new_event(&self, position: u32) -> Option<&Arc<AddedEvent>> {
        let number = position.checked_sub(self.first_position)? as usize;
        if number < self.new_events { Some(&self.events[number]) } else { None }
    }

    pub(super) fn named(&self, event: &str) -> Option<&Arc<AddedEvent>> {
        self.events.get(&event.to_ascii_uppercase())
    }
}

impl AddedEvent {
    fn new(pmu: Pmu, known: Option<&Event>, position: u32, common: Event, mut candidates: Vec<Candidate>) -> Self {
        let first = candidates[0].0;
        let event = known.map_or_else(|| first.name().split('.').next().unwrap_or_default(), Event::name);
        let make = |name, entry, config| {
            let mut rules = vendor_event::rules_of(entry, pmu, common);
            if let Some(known) = known {
                // PAPI takes only the modifiers that the event lists.
                rules.modifiers &= known.modifiers;
                rules.perf_modifiers = known.perf_modifiers;
            }
            Arc::new(VendorEvent { name, config, entry, position, rules })
        };

        let mut added = Self { bare: None, umasks: Vec::new(), unlisted: Vec::new() };
        // `A.B_C` has the first claim on the name that `A.B.C` is listed under.
        candidates.sort_by_key(|(_, umask, _)| umask.contains('.'));
        let mut listed_names = std::collections::HashSet::new();
        for (entry, umask, config) in candidates {
            if umask.is_empty() {
                if known.is_none() {
                    added.bare = Some(make(event.to_owned(), entry, Some(config)));
                }
                continue;
            }
            let listed_name = umask.replace('.', "_");
            // Clients list an event that has umasks only with one of them, so libpfm's bare event would vanish.
            let has_room = known.is_none_or(|known| !known.umasks().is_empty());
            let is_free = listed_name == umask || is_unknown(pmu, &[event, &listed_name].join(":"));
            if has_room && is_free && listed_names.insert(listed_name.to_ascii_uppercase()) {
                added.umasks.push(make([event, &listed_name].join(":"), entry, Some(config)));
            } else {
                added.unlisted.push(make([event, umask].join(":"), entry, Some(config)));
            }
        }
        if known.is_none() && added.bare.is_none() {
            added.bare = Some(make(event.to_owned(), first, None));
        }
        added
    }

    /// The umask that some words name: as it is listed, or with the vendor's dots.
    fn umask(&self, words: &str) -> Option<&Arc<VendorEvent>> {
        let has_name = |umask: &&Arc<VendorEvent>| {
            let vendors = umask.entry.name().split_once('.').map_or("", |(_, rest)| rest);
            same_name(umask.umask(), words) || same_name(vendors, words)
        };
        self.umasks.iter().chain(&self.unlisted).find(has_name)
    }

    /// A string as a request for one of these names. None if it has none of the umasks, and the event is libpfm's.
    pub(super) fn request(&self, split: &SplitText, pmu: Pmu, layer: Layer) -> Option<Result<Request, Refusal>> {
        let words: Vec<_> = split.word_spans().take(MAX_TERMS).collect();
        // The longest run of words wins, because the last word of `A.B.I` is also a modifier.
        let runs = (1..=words.len()).rev().flat_map(|length| words.windows(length));
        let mut spans = runs.map(|run| run[0].start..run[run.len() - 1].end);
        let found = spans.find_map(|span| Some((self.umask(&split.text[span.clone()])?, span)));
        let (vendor, umask_span) = found.or_else(|| Some((self.bare.as_ref()?, 0..0)))?;

        let request = split.vendor_request(pmu, layer, vendor, &umask_span);
        Some(request.map_err(|refusal| {
            let word = &split.text[refusal.span.clone()];
            let is_umask = self.umask(word).is_some() || pmu.event(split.name).is_some_and(|e| e.umask(word).is_some());
            if !refusal.is_unknown_word || !is_umask {
                return refusal;
            }
            let rule = format!("{} is a whole event of the vendor's, and combines with no other umask", vendor.name);
            Refusal::new(Error::Combination, &refusal.span, rule)
        }))
    }
}

/// Whether a name could be added: it fits libpfm's grammar, and libpfm's PMU has no meaning for it.
fn is_unknown(pmu: Pmu, name: &str) -> bool {
    if !name.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"_-.:".contains(&byte)) {
        return false;
    }
    SplitText::of(name).is_ok_and(|split| split.prefix.is_none() && split.has_unknown_word(pmu))
}
