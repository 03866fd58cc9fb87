//! One event of a vendor's table.

use super::images::Image;
use super::model::{Model, ModelSet};
use super::statics::{Text, sheet};
use crate::table::{EventFlags, EventRecord, FixRecord, WORDS, is_core_unit};

/// The bits of an x86 event select register that hold the event number and the umask.
pub(crate) const EVENT_AND_UMASK: u64 = 0xffff;

/// A row of data/units.tsv: a PMU that the tables list under another name than the kernel gives it.
struct UnitRow {
    models: ModelSet,
    listed: Text,
    pmu: Text,
}

static UNITS: &[UnitRow] = sheet!("units");

#[derive(Clone, Copy)]
pub(crate) struct Entry {
    pub(super) image: &'static Image,
    pub(super) record: &'static EventRecord,
    pub(super) model: Model,
}

/// An error of a table, as data/table-fixes.tsv records it.
#[derive(Clone, Debug)]
pub(crate) struct EntryError {
    /// A clause that gives the evidence.
    pub reason: &'static str,
    /// The terms that the table has, and so perf.
    pub listed_terms: Vec<(&'static str, u64)>,
    /// Otherwise only Linux's copy of the vendor's table has it.
    pub is_vendors: bool,
}

impl Entry {
    #[inline]
    pub(crate) fn name(self) -> &'static str {
        self.image.text(self.record.name)
    }

    /// The PMU's name in sysfs, mostly without a box number; empty for every core PMU.
    #[inline]
    pub(crate) fn pmu(self) -> &'static str {
        let listed = self.image.text(self.record.pmu);
        if listed.is_empty() {
            return listed;
        }
        let renamed = UNITS.iter().find(|row| row.models.contains(self.model) && row.listed == listed);
        renamed.map_or(listed, |row| row.pmu.as_str())
    }

    #[inline]
    pub(crate) fn is_core(self) -> bool {
        is_core_unit(self.image.text(self.record.pmu))
    }

    #[inline]
    pub(crate) fn terms(self) -> impl Iterator<Item = (&'static str, u64)> + Clone {
        self.image.terms(self.record.terms)
    }

    pub(crate) fn brief(self) -> &'static str {
        self.image.text(self.record.brief)
    }

    /// The longest description.
    pub(crate) fn description(self) -> &'static str {
        match self.image.text(self.record.description) {
            "" => self.brief(),
            long => long,
        }
    }

    /// The table's Counter field, such as `0,1,2,3` or `Fixed counter 1`. The kernel does not consult it.
    pub(crate) fn counters(self) -> &'static str {
        self.image.text(self.record.counters)
    }

    /// What its file of the table is about, such as `cache`. It may be empty.
    pub(crate) fn topic(self) -> &'static str {
        self.image.text(self.record.topic)
    }

    /// The ids of errata, such as `HSD29, HSM30`.
    pub(crate) fn errata(self) -> &'static str {
        self.image.text(self.record.errata)
    }

    /// What perf multiplies a count by, and the unit that results.
    pub(crate) fn scale(self) -> (f64, &'static str) {
        (self.record.scale, self.image.text(self.record.unit))
    }

    /// The mean latency in cycles that a formula's `:R` stands for, where the table has one.
    pub(crate) fn retire_latency(self) -> Option<f64> {
        let cycles = f64::from(self.record.retire_latency);
        (cycles > 0.0).then_some(cycles)
    }

    fn has(self, flag: EventFlags) -> bool {
        self.record.flags.contains(flag)
    }

    pub(crate) fn is_deprecated(self) -> bool {
        self.has(EventFlags::DEPRECATED)
    }

    /// The event that a deprecated one's description points to.
    pub(crate) fn successor(self) -> Option<&'static str> {
        let rest = ["Refer to new event ", "is alias to "].iter().find_map(|lead| self.brief().split_once(lead))?.1;
        let name = rest.split([' ', ']', ',']).next()?.trim_end_matches('.');
        (self.is_deprecated() && !name.is_empty()).then_some(name)
    }

    /// Whether the table says that it takes `:p`. Tables from Ice Lake on no longer say, because every event does.
    pub(crate) fn can_be_precise(self) -> bool {
        self.has(EventFlags::CAN_BE_PRECISE)
    }

    pub(crate) fn must_be_precise(self) -> bool {
        self.has(EventFlags::MUST_BE_PRECISE)
    }

    /// Whether a precise sample holds the data's address.
    pub(crate) fn has_data_address(self) -> bool {
        self.has(EventFlags::DATA_ADDRESS)
    }

    pub(crate) fn is_experimental(self) -> bool {
        self.has(EventFlags::EXPERIMENTAL)
    }

    /// Whether we changed it, so that perf's copy of the table has it wrong.
    pub(crate) fn is_corrected(self) -> bool {
        self.has(EventFlags::CORRECTED)
    }

    /// Whether its code does not count what its name says, and the right one is not known.
    pub(crate) fn is_wrong(self) -> bool {
        self.has(EventFlags::WRONG)
    }

    /// What the table has wrong, if the entry is corrected or wrong.
    pub(crate) fn error(self) -> Option<EntryError> {
        if !self.is_corrected() && !self.is_wrong() {
            return None;
        }
        let is_its = |fix: &&FixRecord| std::ptr::eq(&self.image.events[fix.event as usize], self.record);
        let fix = self.image.fixes.iter().find(is_its)?;
        Some(EntryError {
            reason: self.image.text(fix.reason),
            listed_terms: self.image.terms(fix.listed_terms).collect(),
            is_vendors: self.has(EventFlags::VENDORS_ERROR),
        })
    }

    /// The event number and the umask that count the same on the second offcore response register.
    pub(crate) fn second_offcore_code(self) -> Option<u64> {
        self.has(EventFlags::HAS_SECOND_OFFCORE_CODE).then_some(self.record.other_code.into())
    }

    /// The entry's config words, moved to the second offcore response register, if it has a code for that.
    pub(crate) fn on_second_offcore_register(self, mut config: [u64; WORDS.len()]) -> Option<[u64; WORDS.len()]> {
        config[0] = (config[0] & !EVENT_AND_UMASK) | self.second_offcore_code()?;
        Some(config)
    }

    /// Whether the entry, whose code is `entry_config`, has the event number and umask of `config` on either
    /// offcore response register.
    pub(crate) fn has_event_and_umask(self, entry_config: u64, config: u64) -> bool {
        let wanted = config & EVENT_AND_UMASK;
        entry_config & EVENT_AND_UMASK == wanted || self.second_offcore_code() == Some(wanted)
    }

    /// Whether it takes a mask of requests and responses in config1.
    pub(crate) fn is_offcore(self) -> bool {
        self.terms().any(|(term, _)| term.ends_with("_rsp"))
    }

    /// Whether it takes a threshold for the latency of loads.
    pub(crate) fn is_load_latency(self) -> bool {
        self.terms().any(|(term, _)| term == "ldlat")
    }

    /// The table's stand-in code for a fixed counter, which is not the one to program.
    pub(crate) fn pseudo_code(self) -> Option<u64> {
        self.has(EventFlags::HAS_PSEUDO_CODE).then_some(self.record.other_code.into())
    }
}

impl PartialEq for Entry {
    fn eq(&self, other: &Self) -> bool {
        std::ptr::eq(self.record, other.record)
    }
}

impl std::fmt::Debug for Entry {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        write!(f, "{}/{}", self.model, self.name())
    }
}
