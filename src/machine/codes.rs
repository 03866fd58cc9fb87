//! From a code back to the entries of the vendor's table that have it on a PMU.

use std::collections::BTreeMap;
use std::sync::{Arc, Mutex, OnceLock, PoisonError};

use super::format::{Config, Format};
use crate::catalog::{Entry, Tables};
use crate::order::Order;

/// An entry with its config words on one PMU.
pub(crate) type Coded = (Config, Entry);

/// What has been worked out so far. Packing a whole table would take longer than all the rest of an `encode`.
#[derive(Default)]
pub(super) struct KnownCodes {
    all: OnceLock<Vec<Coded>>,
    /// None stands for all numbers, where the low byte of a config is not the event's alone.
    by_number: Mutex<BTreeMap<Option<u8>, Arc<[Coded]>>>,
    offcore: OnceLock<Offcore>,
}

/// What a core's offcore events have in common.
#[derive(Default)]
pub(super) struct Offcore {
    /// The low byte of each code on the second offcore register, with that of its code on the first.
    numbers: Vec<(u8, u8)>,
    /// The first that takes `offcore_rsp`, and has a code for the second register if any has.
    pub example: Option<Entry>,
}

/// A PMU's entries, and how it packs them.
pub(super) struct Codes<'a, F> {
    pub known: &'a KnownCodes,
    pub format: &'a Format,
    pub tables: Tables,
    /// On Arm, the common events, of which those count that `tables` lacks.
    pub common_tables: Option<Tables>,
    pub is_core: bool,
    pub is_on_pmu: F,
}

impl<'a, F: Fn(Entry) -> bool> Codes<'a, F> {
    /// Sorted by code. Of one code, those that are neither wrong nor deprecated come first.
    pub(super) fn all(&self) -> &'a [Coded] {
        self.known
            .all
            .get_or_init(|| if self.is_core { self.packed(Tables::core_entries) } else { self.packed(Tables::entries) })
    }

    /// A part of `all` that has each entry with the event number of a config, on either offcore register.
    pub(super) fn numbered_like(&self, config: u64) -> Arc<[Coded]> {
        let number = self.format.starts_with_event().then_some(config as u8);
        let mut by_number = self.known.by_number.lock().unwrap_or_else(PoisonError::into_inner);
        let coded = by_number.entry(number).or_insert_with(|| {
            let Some(number) = number else { return self.all().into() };
            let on_second =
                self.offcore().numbers.iter().filter(|&&(second, first)| second == number && first != number);
            let numbers = on_second.map(|&(_, first)| first).chain([number]);
            self.packed(|tables| numbers.clone().flat_map(move |number| tables.entries_numbered(number))).into()
        });
        Arc::clone(coded)
    }

    pub(super) fn offcore(&self) -> &'a Offcore {
        self.known.offcore.get_or_init(|| {
            let mut offcore = Offcore::default();
            if !self.format.fields().iter().any(|field| field.name.ends_with("_rsp")) {
                return offcore;
            }
            for entry in self.tables.core_entries() {
                let second = entry.second_offcore_code();
                let is_better = |known: Entry| known.second_offcore_code().is_none() && second.is_some();
                if offcore.example.is_none_or(is_better)
                    && entry.terms().any(|(term, _)| term == "offcore_rsp")
                    && (self.is_on_pmu)(entry)
                {
                    offcore.example = Some(entry);
                }
                if let Some(second) = second
                    && let Some((_, first)) = entry.terms().find(|(term, _)| *term == "event")
                    && !offcore.numbers.contains(&(second as u8, first as u8))
                {
                    offcore.numbers.push((second as u8, first as u8));
                }
            }
            offcore
        })
    }

    fn packed<E: Iterator<Item = Entry>>(&self, entries_of: impl Fn(Tables) -> E) -> Vec<Coded> {
        let own = entries_of(self.tables).filter(|&entry| (self.is_on_pmu)(entry));
        let common = self.common_tables.into_iter().flat_map(&entries_of);
        let mut codes = Vec::new();
        for entry in own.chain(common.filter(|entry| !self.tables.has(entry.name()))) {
            codes.extend(self.format.pack(entry.terms()).ok().map(|packed| (packed.config, entry)));
        }
        // A tuple compares faster than an array.
        codes.order_by_key(|&([config, config1, config2, config3, config4], entry)| {
            (config, config1, config2, config3, config4, entry.is_wrong(), entry.is_deprecated())
        });
        codes
    }
}
