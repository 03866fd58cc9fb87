//! Which bits of an uncore event Linux's driver programs.

use super::model::{Model, ModelSet};
use super::statics::{Text, sheet};

/// The values of config whose masked bits lie in a range.
pub(crate) struct Codes {
    pub first: u64,
    pub last: u64,
    pub mask: u64,
}

impl Codes {
    pub(crate) fn contain(&self, config: u64) -> bool {
        (self.first..=self.last).contains(&(config & self.mask))
    }
}

/// A row of data/uncore-selects.tsv, for one of its codes.
struct Select {
    models: ModelSet,
    pmu: Text,
    codes: Codes,
    bits: u64,
}

/// A row of data/uncore-filters.tsv, for one of its codes.
pub(crate) struct Filter {
    models: ModelSet,
    pmu: Text,
    codes: Codes,
    pub name: Text,
    /// Its part of config1.
    pub bits: u64,
}

static SELECTS: &[Select] = sheet!("uncore-selects");
static FILTERS: &[Filter] = sheet!("uncore-filters");

/// The bits of config that reach a box's select register, if the driver drops some that the format has.
pub(crate) fn select_bits(model: Model, family: &str, config: u64) -> Option<u64> {
    let row = SELECTS.iter().find(|row| row.models.contains(model) && row.pmu == family && row.codes.contain(config));
    row.map(|row| row.bits)
}

impl Filter {
    /// The filters that the driver loads for an event. One may come more than once.
    pub(crate) fn loaded_for(model: Model, family: &str, config: u64) -> impl Iterator<Item = &'static Self> {
        FILTERS.iter().filter(move |row| row.models.contains(model) && row.pmu == family && row.codes.contain(config))
    }
}
