//! The vendor's names that one of libpfm's tables lacks, arranged as libpfm's events and umasks.

use std::ops::Range;
use std::sync::{Arc, OnceLock};

use indexmap::IndexMap;
use itertools::Itertools;
use rustc_hash::{FxBuildHasher, FxHashSet};

use super::modifier::Layer;
use super::pmu::Pmu;
use super::record::Event;
use super::refusal::{Error, Refusal};
use super::request::{MAX_TERMS, Request, SplitText, first_word};
use super::table::Namesakes;
use super::vendor_event::{self, ConfigWords, VendorEvent};
use crate::catalog::{Entry, same_name};
use crate::machine;
use crate::order::Order;
use crate::table::has_byte;

/// What the vendor has under one event name, beyond what libpfm has.
#[derive(Debug)]
pub(super) struct AddedEvent {
    /// The event without a umask, unless it is libpfm's.
    pub bare: Option<Arc<VendorEvent>>,
    pub umasks: Vec<Arc<VendorEvent>>,
    /// Umasks that are accepted, but that listing would get in the way of libpfm's.
    unlisted: Vec<Arc<VendorEvent>>,
}

/// The vendor's entries under one event name.
struct Family {
    entries: Vec<Entry>,
    /// libpfm's event of that name.
    known: Option<&'static Event>,
    position: u32,
    /// Every client counts the events, but few look at more than one.
    added: OnceLock<Option<Arc<AddedEvent>>>,
}

pub(super) struct AddedTable {
    pmu: Pmu,
    vendor_pmu: Arc<machine::Pmu>,
    /// By the event's name in upper case. The new events come first, in the order of their indexes.
    families: IndexMap<String, Family, FxBuildHasher>,
    new_events: usize,
}

/// An entry of the vendor's table, with what follows the first dot of its name.
type Candidate = (Entry, &'static str, ConfigWords);

/// None unless libpfm's PMU refuses the entry's name for a word that it does not know.
fn candidate(pmu: Pmu, vendor_pmu: &machine::Pmu, entry: Entry) -> Option<Candidate> {
    let umask = umask_name(entry);
    let config = if is_unknown(pmu, entry.name()) { vendor_event::config_of(entry, vendor_pmu) } else { None };
    Some((entry, umask, config?))
}

/// What stands before the first separator.
fn event_name(entry: Entry) -> &'static str {
    first_word(entry.name()).0
}

fn umask_name(entry: Entry) -> &'static str {
    first_word(entry.name()).1.unwrap_or_default()
}

impl AddedTable {
    pub(super) fn new(pmu: Pmu, vendor_pmu: &Arc<machine::Pmu>, entries: impl Iterator<Item = Entry>) -> Self {
        let mut by_event = IndexMap::<String, Vec<Entry>, FxBuildHasher>::default();
        for (name, alike) in &entries.chunk_by(|&entry| event_name(entry)) {
            by_event.entry(name.to_ascii_uppercase()).or_default().extend(alike);
        }
        let (mut families, mut of_libpfm) = (IndexMap::default(), Vec::new());
        for (name, entries) in by_event {
            let known = pmu.event(Namesakes::of(&name));
            let position = known.map_or(pmu.end_position() + families.len() as u32, |event| pmu.position_of(event));
            let family = Family { entries, known, position, added: OnceLock::new() };
            if known.is_some() {
                of_libpfm.push((name, family));
            } else if family.entries.iter().any(|&entry| candidate(pmu, vendor_pmu, entry).is_some()) {
                families.insert(name, family);
            }
        }
        let new_events = families.len();
        families.extend(of_libpfm);
        Self { pmu, vendor_pmu: Arc::clone(vendor_pmu), families, new_events }
    }

    /// The positions of the events that libpfm lacks altogether, which follow all of libpfm's.
    pub(super) fn new_positions(&self) -> Range<u32> {
        self.pmu.end_position()..self.pmu.end_position() + self.new_events as u32
    }

    pub(super) fn new_event(&self, position: u32) -> Option<&Arc<AddedEvent>> {
        let number = position.checked_sub(self.pmu.end_position())? as usize;
        if number < self.new_events { self.added(&self.families[number]) } else { None }
    }

    pub(super) fn named(&self, event: &str) -> Option<&Arc<AddedEvent>> {
        self.added(self.families.get(&event.to_ascii_uppercase())?)
    }

    /// None if libpfm has all of the family.
    fn added<'a>(&self, family: &'a Family) -> Option<&'a Arc<AddedEvent>> {
        let added = family.added.get_or_init(|| {
            let candidates = family.entries.iter().filter_map(|&entry| candidate(self.pmu, &self.vendor_pmu, entry));
            let candidates: Vec<_> = candidates.collect();
            (!candidates.is_empty()).then(|| {
                let common = vendor_event::common_rules(self.pmu, &self.vendor_pmu);
                Arc::new(AddedEvent::new(self.pmu, family.known, family.position, common, candidates))
            })
        });
        added.as_ref()
    }
}

impl AddedEvent {
    fn new(pmu: Pmu, known: Option<&Event>, position: u32, common: Event, mut candidates: Vec<Candidate>) -> Self {
        let first = candidates[0].0;
        let event = known.map_or_else(|| event_name(first), Event::name);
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
        candidates.order_by_key(|(_, umask, _)| umask.contains('.'));
        let mut listed_names = FxHashSet::default();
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
        let has_name =
            |umask: &&Arc<VendorEvent>| same_name(umask.umask(), words) || same_name(umask_name(umask.entry), words);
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
    if has_byte(name, |byte| !byte.is_ascii_alphanumeric() && !matches!(byte, b'_' | b'-' | b'.' | b':')) {
        return false;
    }
    SplitText::of(name).is_ok_and(|split| split.prefix.is_none() && split.has_unknown_word(pmu))
}
