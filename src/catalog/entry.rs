//! One event of a vendor's table.

use super::images::Image;
use super::{Model, ModelSet, Text, sheet};
use crate::table::{EventRecord, flag};

struct UnitRow {
    models: ModelSet,
    listed: Text,
    pmu: Text,
}

static UNITS: &[UnitRow] = sheet!("units");

#[derive(Clone, Copy)]
pub struct Entry {
    pub(super) image: &'static Image,
    pub(super) record: &'static EventRecord,
    pub(super) model: Model,
}

impl Entry {
    pub fn name(self) -> &'static str {
        self.image.text(self.record.name)
    }

    /// The PMU's name in sysfs, mostly without a box number; empty for every core PMU.
    pub fn pmu(self) -> &'static str {
        let listed = self.image.text(self.record.pmu);
        let renamed = || UNITS.iter().find(|row| row.models.contains(self.model) && row.listed == listed);
        if listed.is_empty() { listed } else { renamed().map_or(listed, |row| row.pmu.as_str()) }
    }

    pub fn is_core(self) -> bool {
        self.record.pmu.len == 0 || self.pmu().starts_with("cpu_")
    }

    pub fn terms(self) -> impl Iterator<Item = (&'static str, u64)> + Clone {
        self.image.terms[self.record.terms.range()].iter().map(|term| (self.image.text(term.name), term.value))
    }

    pub fn brief(self) -> &'static str {
        self.image.text(self.record.brief)
    }

    /// The longest description.
    pub fn description(self) -> &'static str {
        Some(self.image.text(self.record.description)).filter(|text| !text.is_empty()).unwrap_or(self.brief())
    }

    /// The table's Counter field, such as `0,1,2,3` or `Fixed counter 1`. The kernel does not consult it.
    pub fn counters(self) -> &'static str {
        self.image.text(self.record.counters)
    }

    /// The ids of errata, such as `HSD29, HSM30`.
    pub fn errata(self) -> &'static str {
        self.image.text(self.record.errata)
    }

    /// What perf multiplies a count by, and the unit that results.
    pub fn scale(self) -> (f64, &'static str) {
        (self.record.scale, self.image.text(self.record.unit))
    }

    /// The mean latency in cycles that a formula's `:R` stands for, where the table has one.
    pub fn retire_latency(self) -> Option<f64> {
        Some(f64::from(self.record.retire_latency)).filter(|&cycles| cycles > 0.0)
    }

    fn has(self, flag: u16) -> bool {
        self.record.flags & flag != 0
    }

    pub fn is_deprecated(self) -> bool {
        self.has(flag::DEPRECATED)
    }

    /// The event that a deprecated one's description points to.
    pub fn successor(self) -> Option<&'static str> {
        let rest = ["Refer to new event ", "is alias to "].iter().find_map(|lead| self.brief().split_once(lead))?.1;
        let name = rest.split([' ', ']', ',']).next()?.trim_end_matches('.');
        (self.is_deprecated() && !name.is_empty()).then_some(name)
    }

    /// Tables from Ice Lake on no longer say, because every event can be.
    pub fn can_be_precise(self) -> bool {
        self.has(flag::CAN_BE_PRECISE)
    }

    pub fn must_be_precise(self) -> bool {
        self.has(flag::MUST_BE_PRECISE)
    }

    /// Whether a precise sample holds the data's address.
    pub fn has_data_address(self) -> bool {
        self.has(flag::DATA_ADDRESS)
    }

    pub fn is_experimental(self) -> bool {
        self.has(flag::EXPERIMENTAL)
    }

    /// Whether perf's own table has it wrong.
    pub fn is_corrected(self) -> bool {
        self.has(flag::CORRECTED)
    }

    /// The low 16 bits of config for the same event on the second offcore response register.
    pub fn twin_code(self) -> Option<u64> {
        self.has(flag::HAS_TWIN).then_some(self.record.other_code.into())
    }

    /// The table's stand-in code for a fixed counter, which is not the one to program.
    pub fn pseudo_code(self) -> Option<u64> {
        self.has(flag::HAS_PSEUDO_CODE).then_some(self.record.other_code.into())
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
