//! Splits events into the fewest groups that fit.
//!
//! This is bin packing, so the search is exhaustive but bounded: a first-fit packing, a lower bound that nearly always
//! proves it best, and otherwise a depth-first search for a packing with one group fewer.

use std::cmp::Reverse;

use itertools::Itertools;

use super::full_groups::FullGroups;
use super::schedule::{CounterSet, Demand, Scheduler};
use crate::order::{Order, Ordered};

/// How many placements the search may try: some tens of milliseconds.
const SEARCH_BUDGET: usize = 100_000;

/// The groups, each a list of positions in the input, in ascending order.
#[derive(Debug)]
pub(super) struct Packing {
    pub groups: Vec<Vec<usize>>,
    /// False if the search gave up before it could rule out a smaller packing.
    pub is_fewest: bool,
}

/// Packs bundles of events, keeping each bundle whole. Each must fit the scheduler by itself.
pub(super) fn pack(scheduler: &Scheduler, bundles: &[Vec<Demand>]) -> Packing {
    let mut search = Search { scheduler, bundles, budget: SEARCH_BUDGET };
    let floor = lower_bound(scheduler, &bundles.iter().flatten().collect::<Vec<_>>());

    // The order in which the events were written is tried first, because neighbours there tend to belong together.
    let mut order: Vec<usize> = (0..bundles.len()).collect();
    let mut best = search.first_fit(&order);
    order.order_by_key(|&bundle| (hardest_first(&bundles[bundle]), &bundles[bundle]));
    if best.len() > floor {
        best = std::cmp::min_by_key(best, search.first_fit(&order), Vec::len);
    }
    while best.len() > floor {
        let mut groups = vec![Vec::new(); best.len() - 1];
        if !search.place(&order, 0, &mut groups) {
            break;
        }
        groups.retain(|group| !group.is_empty());
        best = groups;
    }
    best.order();
    Packing { is_fewest: best.len() <= floor || search.budget > 0, groups: best }
}

/// A key that puts the bundles that are hardest to place first.
fn hardest_first(bundle: &[Demand]) -> impl Ord + use<> {
    let choices = bundle.iter().filter_map(|demand| demand.counters).map(CounterSet::len).min().unwrap_or(usize::MAX);
    let has_smt_erratum = bundle.iter().any(|demand| demand.has_smt_erratum);
    let claims_register = bundle.iter().any(|demand| !demand.claims.is_empty());
    (Reverse(bundle.len()), Reverse(has_smt_erratum), Reverse(claims_register), choices)
}

/// No packing has fewer groups than its scarcest resource needs.
fn lower_bound(scheduler: &Scheduler, events: &[&Demand]) -> usize {
    if events.is_empty() {
        return 0;
    }
    let by_counters = groups_for_counters(scheduler, events);
    by_counters.max(groups_for_registers(events)).max(groups_for_smt_erratum(scheduler, events)).max(1)
}

/// How many counters of a set an event is sure to take.
fn taken_from(set: CounterSet, demand: &Demand) -> usize {
    let Some(counters) = demand.counters else { return 0 };
    if !counters.is_within(set) {
        return 0;
    }
    let neighbours = CounterSet(counters.0 << 1);
    if demand.takes_pair && neighbours.is_within(set) { 2 } else { 1 }
}

fn groups_for_counters(scheduler: &Scheduler, events: &[&Demand]) -> usize {
    let mut sets = events.iter().filter_map(|demand| demand.counters).ordered().dedup().collect_vec();
    sets.push(sets.iter().copied().fold(CounterSet::default(), CounterSet::or));
    let mut groups = 0;
    for set in sets {
        let pinned: usize = scheduler.pinned.iter().map(|demand| taken_from(set, demand)).sum();
        let needed: usize = events.iter().map(|demand| taken_from(set, demand)).sum();
        groups = groups.max(needed.div_ceil(set.len().saturating_sub(pinned).max(1)));
    }
    groups
}

fn groups_for_registers(events: &[&Demand]) -> usize {
    let claims = events.iter().flat_map(|demand| &demand.claims).ordered().dedup().collect_vec();
    let by_register = claims.chunk_by(|a, b| a.register == b.register);
    by_register.map(|values| values.len().div_ceil(values[0].copies)).max().unwrap_or(0)
}

/// The affected events fill groups of half the size, and what does not fit beside them fills whole ones.
fn groups_for_smt_erratum(scheduler: &Scheduler, events: &[&Demand]) -> usize {
    let half = (scheduler.general / 2).max(1);
    let general_taken = |demand: &Demand| taken_from(CounterSet::GENERAL, demand);
    let affected = events.iter().filter(|demand| demand.has_smt_erratum && general_taken(demand) > 0).count();
    let half_groups = affected.div_ceil(half);
    let needed: usize = events.iter().map(|demand| general_taken(demand)).sum();
    half_groups + needed.saturating_sub(half_groups * half).div_ceil(scheduler.general.max(1))
}

struct Search<'a> {
    scheduler: &'a Scheduler,
    bundles: &'a [Vec<Demand>],
    budget: usize,
}

impl Search<'_> {
    /// Adds the bundle to the group if it fits, and returns its place there.
    fn try_add(&self, group: &mut Vec<usize>, bundle: usize) -> Option<usize> {
        let place = group.partition_point(|&other| other < bundle);
        group.insert(place, bundle);
        if self.scheduler.fits(group.iter().flat_map(|&member| &self.bundles[member])) {
            return Some(place);
        }
        group.remove(place);
        None
    }

    fn first_fit(&self, order: &[usize]) -> Vec<Vec<usize>> {
        let mut groups: Vec<Vec<usize>> = Vec::new();
        let mut full_groups = FullGroups::new(self.scheduler);
        for &bundle in order {
            let mut group = full_groups.before(&self.bundles[bundle]);
            while group < groups.len() && self.try_add(&mut groups[group], bundle).is_none() {
                group += 1;
            }
            if group == groups.len() {
                groups.push(vec![bundle]);
            }
            full_groups.note(&self.bundles[bundle], group);
        }
        groups
    }

    /// Places the remaining bundles, the first of them in group `from` or a later one.
    fn place(&mut self, order: &[usize], from: usize, groups: &mut [Vec<usize>]) -> bool {
        let Some((&bundle, rest)) = order.split_first() else { return true };
        // Equal bundles are interchangeable, and so are empty groups: only one arrangement of each is tried.
        let next_is_equal = rest.first().is_some_and(|&next| self.bundles[next] == self.bundles[bundle]);
        for group in from..groups.len() {
            if self.budget == 0 {
                return false;
            }
            self.budget -= 1;
            if let Some(place) = self.try_add(&mut groups[group], bundle) {
                if self.place(rest, if next_is_equal { group } else { 0 }, groups) {
                    return true;
                }
                groups[group].remove(place);
            }
            if groups[group].is_empty() {
                break;
            }
        }
        false
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::super::schedule::Claim;
    use super::*;

    /// The fewest groups, by trying every partition.
    fn brute_force(scheduler: &Scheduler, events: &[Demand]) -> usize {
        let members = |set: usize| {
            events.iter().enumerate().filter(|(i, _)| set >> i & 1 == 1).map(|(_, e)| e).collect::<Vec<_>>()
        };
        let fits: Vec<bool> = (0..1 << events.len()).map(|set| scheduler.fits(members(set))).collect();
        let mut fewest = vec![0; fits.len()];
        for set in 1..fits.len() {
            let parts = (1..=set).filter(|part| part & !set == 0 && fits[*part]);
            fewest[set] = parts.map(|part| 1 + fewest[set & !part]).min().unwrap();
        }
        fewest[fits.len() - 1]
    }

    fn demand() -> impl Strategy<Value = Demand> {
        let counters = prop::sample::select(vec![0xf, 0xf, 0x3, 0x1, 0x4, 0xc, 0xf | 1 << 32, 0xf | 1 << 33, 1 << 34]);
        let claim = prop_oneof![
            3 => Just(None),
            2 => (0..4u64).prop_map(|value| Some(Claim { register: "offcore", copies: 2, value })),
            1 => (0..3u64).prop_map(|value| Some(Claim { register: "ldlat", copies: 1, value })),
        ];
        (counters, claim, prop::bool::weighted(0.2)).prop_map(|(counters, claim, has_smt_erratum)| Demand {
            counters: Some(CounterSet(counters)),
            has_smt_erratum,
            claims: claim.into_iter().collect(),
            ..Demand::default()
        })
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(5), failure_persistence: None, ..ProptestConfig::default() })]

        #[test]
        fn packs_as_tightly_as_brute_force(events in prop::collection::vec(demand(), 0..=8), watchdog: bool) {
            let cycles = Demand { counters: Some(CounterSet(0xf | 1 << 33)), ..Demand::default() };
            let scheduler = Scheduler { general: 4, pinned: if watchdog { vec![cycles] } else { Vec::new() } };
            let packing = pack(&scheduler, &events.iter().map(|event| vec![event.clone()]).collect::<Vec<_>>());

            prop_assert!(packing.is_fewest);
            prop_assert_eq!(packing.groups.len(), brute_force(&scheduler, &events));
            for group in &packing.groups {
                prop_assert!(scheduler.fits(group.iter().map(|&event| &events[event])));
            }
            let mut placed = packing.groups.concat();
            placed.sort_unstable();
            prop_assert_eq!(placed, (0..events.len()).collect::<Vec<_>>());
        }

        #[test]
        fn first_fit_skips_no_group_that_has_room(events in prop::collection::vec(demand(), 0..40), pinned in demand()) {
            let scheduler = Scheduler { general: 4, pinned: vec![pinned] };
            let bundles = events.into_iter().map(|event| vec![event]).collect_vec();
            let search = Search { scheduler: &scheduler, bundles: &bundles, budget: 0 };
            let order = (0..bundles.len()).filter(|&bundle| scheduler.fits(&bundles[bundle])).collect_vec();

            let mut groups: Vec<Vec<usize>> = Vec::new();
            for &bundle in &order {
                if !groups.iter_mut().any(|group| search.try_add(group, bundle).is_some()) {
                    groups.push(vec![bundle]);
                }
            }
            prop_assert_eq!(search.first_fit(&order), groups);
        }
    }

    #[test]
    fn finds_the_packing_that_first_fit_misses() {
        let any = Demand { counters: Some(CounterSet(0x7f)), ..Demand::default() };
        let bundles = [3, 3, 2, 2, 2, 2].map(|size| vec![any.clone(); size]);
        assert_eq!(pack(&Scheduler { general: 7, pinned: Vec::new() }, &bundles).groups, [[0, 2, 3], [1, 4, 5]]);
    }
}
