//! The counters of each PMU, from data/counters.tsv.

use super::model::{Model, ModelSet};
use super::statics::{Text, sheet};

/// A set of counters, laid out as in the kernel: general ones from bit 0, fixed from 32, metrics from 48.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct CounterSet(pub u64);

pub(crate) struct CountersRow {
    models: ModelSet,
    pmu: Text,
    /// The number of the first general counter.
    pub first_general: u32,
    pub general: Option<u32>,
    pub without_smt: Option<u32>,
    pub fixed: CounterSet,
    pub rules: Text,
}

static COUNTERS: &[CountersRow] = sheet!("counters");

impl CountersRow {
    /// The row of a family of PMUs, if the data has one.
    pub(crate) fn of(model: Model, family: &str, is_core: bool) -> Option<&'static Self> {
        let matches = |pattern: &str| match pattern.strip_suffix('*') {
            Some(prefix) => family.starts_with(prefix),
            None => pattern == family || (is_core && pattern == "core"),
        };
        COUNTERS.iter().find(|row| row.models.contains(model) && matches(&row.pmu))
    }
}
