//! Remembers which groups have no room for which bundles, so that a first-fit packing takes linear time.
//!
//! Groups only fill up. One that had no room for a bundle has none for an equal one. Nor has it any for one that differs
//! only in the values of its registers, unless it holds such a value already.

use std::collections::BTreeMap;

use super::schedule::{Claim, Demand, Scheduler};

pub(super) struct FullGroups<'a> {
    /// The group that took the last such bundle.
    by_bundle: BTreeMap<&'a [Demand], usize>,
    /// The last group that took a bundle of this shape.
    by_shape: BTreeMap<Vec<Demand>, usize>,
    /// The first group that holds each value.
    by_claim: BTreeMap<Claim, usize>,
}

impl<'a> FullGroups<'a> {
    pub(super) fn new(scheduler: &Scheduler) -> Self {
        // Every group holds the values of the pinned events.
        let by_claim = claims_of(&scheduler.pinned).map(|claim| (claim, 0)).collect();
        Self { by_bundle: BTreeMap::new(), by_shape: BTreeMap::new(), by_claim }
    }

    /// How many of the first groups are known to have no room for a bundle.
    pub(super) fn before(&self, bundle: &[Demand]) -> usize {
        if let Some(&group) = self.by_bundle.get(bundle) {
            return group;
        }
        let for_new_values = self.by_shape.get(&shape_of(bundle)).copied().unwrap_or(0);
        claims_of(bundle).filter_map(|claim| self.by_claim.get(&claim).copied()).fold(for_new_values, usize::min)
    }

    /// Takes note that this is the first group with room for a bundle, and has taken it.
    pub(super) fn note(&mut self, bundle: &'a [Demand], group: usize) {
        self.by_bundle.insert(bundle, group);
        let last = self.by_shape.entry(shape_of(bundle)).or_default();
        *last = group.max(*last);
        for claim in claims_of(bundle) {
            let first = self.by_claim.entry(claim).or_insert(group);
            *first = group.min(*first);
        }
    }
}

fn claims_of(bundle: &[Demand]) -> impl Iterator<Item = Claim> {
    bundle.iter().flat_map(|demand| &demand.claims).copied()
}

/// The bundle with its values numbered, which keeps only which of them are equal.
fn shape_of(bundle: &[Demand]) -> Vec<Demand> {
    let mut shape = bundle.to_vec();
    for claim in shape.iter_mut().flat_map(|demand| &mut demand.claims) {
        claim.value = claims_of(bundle).take_while(|earlier| earlier != claim).count() as u64;
    }
    shape
}
