//! The kernel's generic events, under all of perf's names, and what Linux programs for each.

use super::model::{Model, ModelSet};
use super::statics::{Text, sheet};
use crate::order::equal_run;

pub(crate) const TYPE_HARDWARE: u32 = 0;
pub(crate) const TYPE_HW_CACHE: u32 = 3;

// Each list is in the order of the kernel's numbers. An item has all of perf's names for one thing, the main one first.
const HARDWARE: [&str; 10] = [
    "cpu-cycles cycles",
    "instructions",
    "cache-references",
    "cache-misses",
    "branch-instructions branches",
    "branch-misses",
    "bus-cycles",
    "stalled-cycles-frontend idle-cycles-frontend",
    "stalled-cycles-backend idle-cycles-backend",
    "ref-cycles",
];
const CACHES: [&str; 7] = [
    "L1-dcache l1-d l1d L1-data",
    "L1-icache l1-i l1i L1-instruction",
    "LLC L2",
    "dTLB d-tlb Data-TLB",
    "iTLB i-tlb Instruction-TLB",
    "branch branches bpu btb bpc",
    "node",
];
const OPERATIONS: [&str; 3] =
    ["load loads read", "store stores write", "prefetch prefetches speculative-read speculative-load"];
const RESULTS: [&str; 2] = ["refs Reference ops access", "misses miss"];

/// An event of type `PERF_TYPE_HARDWARE` or `PERF_TYPE_HW_CACHE`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Generic {
    Hardware(u8),
    Cache { cache: u8, operation: u8, misses: bool },
}

/// What the driver does with a generic event.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Mapping {
    To {
        config: u64,
        config1: u64,
    },
    /// Opening it gives ENOENT.
    Unsupported,
    /// Opening it gives EINVAL.
    Nonsensical,
}

struct MappingRow {
    models: ModelSet,
    pmu: Text,
    name: Text,
    mapping: Mapping,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum MeaningKind {
    Counts,
    Omits,
    Lacks,
    Trap,
    Miscounted,
    Missed,
}

/// A row of data/generic-meanings.tsv.
pub(super) struct Meaning {
    models: ModelSet,
    names: Text,
    kind: MeaningKind,
    text: Text,
}

/// Sorted by name.
static MAPPINGS: &[MappingRow] = sheet!("generic-events");
static MEANINGS: &[Meaning] = sheet!("generic-meanings");

impl Generic {
    pub(crate) fn all() -> impl Iterator<Item = Self> {
        let cache_events = itertools::iproduct!(0..CACHES.len() as u8, 0..OPERATIONS.len() as u8, [false, true]);
        let cache_events = cache_events.map(|(cache, operation, misses)| Self::Cache { cache, operation, misses });
        (0..HARDWARE.len() as u8).map(Self::Hardware).chain(cache_events)
    }

    /// Every name of the events that are not a cache's, such as `cpu-cycles` and `cycles`.
    pub(crate) fn hardware_names() -> impl Iterator<Item = &'static str> {
        HARDWARE.iter().flat_map(|names| names.split_ascii_whitespace())
    }

    /// As in perf, a cache's name alone means its reads, and `LLC-misses` means `LLC-load-misses`.
    pub(crate) fn named(name: &str) -> Option<Self> {
        if name.contains(['_', '.', ':']) {
            return None;
        }
        if let Some((number, "")) = leading(&HARDWARE, name) {
            return Some(Self::Hardware(number));
        }
        let (cache, mut rest) = leading(&CACHES, name)?;
        let (mut operation, mut result) = (None, None);
        while !rest.is_empty() {
            match (leading(&OPERATIONS, rest), leading(&RESULTS, rest)) {
                (Some((found, after)), _) if operation.is_none() => (operation, rest) = (Some(found), after),
                (_, Some((found, after))) if result.is_none() => (result, rest) = (Some(found), after),
                _ => return None,
            }
        }
        Some(Self::Cache { cache, operation: operation.unwrap_or(0), misses: result == Some(1) })
    }

    /// From the `type` and `config` of a `perf_event_attr`.
    pub(crate) fn with_code(type_id: u32, config: u64) -> Option<Self> {
        Self::all().find(|generic| generic.code() == (type_id, config))
    }

    /// The `type` and `config` of its `perf_event_attr`.
    pub(crate) fn code(self) -> (u32, u64) {
        match self {
            Self::Hardware(number) => (TYPE_HARDWARE, number.into()),
            Self::Cache { cache, operation, misses } => {
                (TYPE_HW_CACHE, u64::from(cache) | (u64::from(operation) << 8) | (u64::from(misses) << 16))
            }
        }
    }

    /// Its name in `perf list`.
    pub(crate) fn name(self) -> String {
        let word = |names: &[&'static str], number: u8, nth| {
            names[usize::from(number)].split_ascii_whitespace().nth(nth).unwrap_or("")
        };
        match self {
            Self::Hardware(number) => word(&HARDWARE, number, 0).to_owned(),
            Self::Cache { cache, operation, misses: false } => {
                [word(&CACHES, cache, 0), word(&OPERATIONS, operation, 1)].join("-")
            }
            Self::Cache { cache, operation, .. } => {
                [word(&CACHES, cache, 0), word(&OPERATIONS, operation, 0), "misses"].join("-")
            }
        }
    }

    /// What the kernel intends it to count. What it really counts depends on the CPU.
    pub(crate) fn description(self) -> String {
        match self {
            Self::Hardware(number) => [
                "Core clock cycles",
                "Instructions retired",
                "Cache accesses, at a level that differs between CPUs",
                "Cache misses, at a level that differs between CPUs",
                "Branch instructions retired",
                "Mispredicted branches",
                "Cycles of the bus clock",
                "Cycles in which the front end issued nothing",
                "Cycles in which the back end was stalled",
                "Cycles at a fixed rate, whatever the core's frequency",
            ][usize::from(number)]
            .to_owned(),
            Self::Cache { cache, operation, misses } => {
                let operation = ["Reads", "Writes", "Prefetches"][usize::from(operation)];
                let cache = [
                    "the L1 data cache",
                    "the L1 instruction cache",
                    "the last-level cache",
                    "the data TLB",
                    "the instruction TLB",
                    "the branch predictor",
                    "the local node's memory",
                ][usize::from(cache)];
                format!("{operation} that {} {cache}", if misses { "miss" } else { "go to" })
            }
        }
    }

    /// What Linux programs on a model's core PMU, if we know.
    pub(crate) fn mapping(self, model: Model, pmu: &str) -> Option<Mapping> {
        let name = self.name();
        let mut rows = equal_run(MAPPINGS, |row| row.name.as_bytes().cmp(name.as_bytes())).iter();
        rows.find(|row| row.models.contains(model) && (row.pmu.is_empty() || row.pmu == pmu)).map(|row| row.mapping)
    }

    pub(crate) fn meanings(self, model: Model, kind: MeaningKind) -> impl Iterator<Item = &'static str> {
        let name = self.name();
        let rows = MEANINGS.iter().filter(move |row| row.models.contains(model) && row.kind == kind);
        rows.filter(move |row| row.names.split_ascii_whitespace().any(|listed| listed == name))
            .map(|row| row.text.as_str())
    }
}

/// The position of the item that has a name with which the text starts, and the text after that name and its `-`.
fn leading<'a>(items: &[&str], text: &'a str) -> Option<(u8, &'a str)> {
    for (position, names) in (0..).zip(items) {
        for name in names.split_ascii_whitespace() {
            let Some((start, rest)) = text.split_at_checked(name.len()) else { continue };
            if !start.eq_ignore_ascii_case(name) {
                continue;
            }
            if rest.is_empty() {
                return Some((position, rest));
            }
            if let Some(rest) = rest.strip_prefix('-')
                && !rest.is_empty()
            {
                return Some((position, rest));
            }
        }
    }
    None
}
