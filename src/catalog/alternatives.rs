//! The codes that Linux may put in each other's place, from data/alternative-codes.tsv.

use super::model::{Model, ModelSet};
use super::statics::sheet;

struct Pair {
    models: ModelSet,
    first: u64,
    second: u64,
}

static PAIRS: &[Pair] = sheet!("alternative-codes");

/// The config that counts the same as this one on a model's core PMU, but on another counter.
pub(crate) fn alternative_code(model: Model, config: u64) -> Option<u64> {
    let is_in_pair = |pair: &&Pair| pair.models.contains(model) && [pair.first, pair.second].contains(&config);
    PAIRS.iter().find(is_in_pair).map(|pair| if pair.first == config { pair.second } else { pair.first })
}
