//! Keeps the events of each ratio in one group, by counting those that several ratios need more than once.

use std::cmp::Reverse;
use std::collections::BTreeSet;

use crate::order::Order;

/// Merges sets of events into few larger ones that still fit the counters. A set that does not fit by itself is
/// left out. So is one that would put an event into a second set, unless `may_repeat`.
pub(super) fn merge_sets(
    mut sets: Vec<BTreeSet<usize>>,
    fits: impl Fn(&BTreeSet<usize>) -> bool,
    may_repeat: bool,
) -> Vec<BTreeSet<usize>> {
    sets.order_by_key(|set| Reverse(set.len()));
    let mut merged: Vec<BTreeSet<usize>> = Vec::new();
    for set in sets {
        if set.len() < 2 || merged.iter().any(|other| other.is_superset(&set)) || !fits(&set) {
            continue;
        }
        // Sets with nothing in common are left for the packing, which is better at placing them.
        let mut overlapping: Vec<_> = merged.iter_mut().filter(|other| !other.is_disjoint(&set)).collect();
        overlapping.order_by_key(|other| set.difference(other).count());
        let would_repeat = !overlapping.is_empty();
        if !may_repeat && overlapping.len() > 1 {
            continue;
        }
        match overlapping.into_iter().find(|other| fits(&(&**other | &set))) {
            Some(other) => other.extend(set),
            None if would_repeat && !may_repeat => {}
            None => merged.push(set),
        }
    }
    // A set that began apart from the others may since have come to overlap one that has room for it.
    let mut joined: Vec<BTreeSet<usize>> = Vec::new();
    for set in merged {
        match joined.iter_mut().find(|other| !other.is_disjoint(&set) && fits(&(&**other | &set))) {
            Some(other) => other.extend(set),
            None => joined.push(set),
        }
    }
    joined.order();
    joined
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_shared_event_is_repeated_only_where_the_counters_run_out() {
        let sets = || [[0, 1], [0, 2], [0, 3], [0, 4]].map(BTreeSet::from).to_vec();
        assert_eq!(merge_sets(sets(), |set| set.len() <= 5, true), [BTreeSet::from([0, 1, 2, 3, 4])]);
        assert_eq!(merge_sets(sets(), |set| set.len() <= 3, true), [[0, 1, 2], [0, 3, 4]].map(BTreeSet::from));
        assert_eq!(merge_sets(sets(), |set| set.len() <= 1, true), []);
        assert_eq!(merge_sets(sets(), |set| set.len() <= 3, false), [BTreeSet::from([0, 1, 2])]);
    }

    #[test]
    fn sets_that_come_to_overlap_are_joined() {
        let sets = [[0, 1], [2, 3], [1, 2]].map(BTreeSet::from).to_vec();
        assert_eq!(merge_sets(sets, |set| set.len() <= 4, true), [BTreeSet::from([0, 1, 2, 3])]);
    }
}
