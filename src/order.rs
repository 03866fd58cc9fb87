//! Stable sorts that share one copy of the algorithm.
//!
//! The standard library's sort is compiled anew for each call, as about 10 kB of code. A hundred of those took a sixth of
//! the release build, so these sort positions instead, and then move the items. The build script uses them too.

use std::cmp::Ordering;

/// Sorts a slice. Equal items keep their order.
pub(crate) trait Order<T> {
    fn order_by(&mut self, compare: impl FnMut(&T, &T) -> Ordering);

    /// Each key is worked out once.
    fn order_by_key<K: Ord>(&mut self, key: impl FnMut(&T) -> K);

    fn order(&mut self)
    where
        T: Ord,
    {
        self.order_by(T::cmp);
    }
}

impl<T> Order<T> for [T] {
    fn order_by(&mut self, mut compare: impl FnMut(&T, &T) -> Ordering) {
        let sources = sorted_positions(self.len(), &mut |a, b| compare(&self[a], &self[b]));
        rearrange(sources, &mut |a, b| self.swap(a, b));
    }

    fn order_by_key<K: Ord>(&mut self, mut key: impl FnMut(&T) -> K) {
        if self.len() < 2 {
            return;
        }
        let mut keys = Vec::with_capacity(self.len());
        for item in &*self {
            keys.push(key(item));
        }
        order_by_keys(self, &keys);
    }
}

/// Gives an iterator's items sorted. Equal items keep their order.
pub(crate) trait Ordered: Iterator + Sized {
    fn ordered(self) -> std::vec::IntoIter<Self::Item>
    where
        Self::Item: Ord,
    {
        self.ordered_by(Self::Item::cmp)
    }

    fn ordered_by(self, compare: impl FnMut(&Self::Item, &Self::Item) -> Ordering) -> std::vec::IntoIter<Self::Item> {
        let mut items: Vec<_> = self.collect();
        items.order_by(compare);
        items.into_iter()
    }

    fn ordered_by_key<K: Ord>(self, key: impl FnMut(&Self::Item) -> K) -> std::vec::IntoIter<Self::Item> {
        let mut items: Vec<_> = self.collect();
        items.order_by_key(key);
        items.into_iter()
    }
}

impl<I: Iterator> Ordered for I {}

/// The items of a sorted slice that compare as equal to what is wanted.
pub(crate) fn equal_run<T>(sorted: &[T], compare: impl Fn(&T) -> Ordering) -> &[T] {
    let from = &sorted[sorted.partition_point(|item| compare(item).is_lt())..];
    &from[..from.partition_point(|item| compare(item).is_eq())]
}

fn order_by_keys<T, K: Ord>(items: &mut [T], keys: &[K]) {
    let sources = sorted_positions(keys.len(), &mut |a, b| keys[a].cmp(&keys[b]));
    rearrange(sources, &mut |a, b| items.swap(a, b));
}

/// For each position, the present position of the item that belongs there.
#[inline(never)]
fn sorted_positions(count: usize, compare: &mut dyn FnMut(usize, usize) -> Ordering) -> Vec<usize> {
    let mut positions: Vec<_> = (0..count).collect();
    positions.sort_by(|&a, &b| compare(a, b));
    positions
}

/// Brings each item from its source to its place, one cycle of the permutation at a time.
#[inline(never)]
fn rearrange(mut sources: Vec<usize>, swap: &mut dyn FnMut(usize, usize)) {
    for start in 0..sources.len() {
        let mut place = start;
        loop {
            let source = std::mem::replace(&mut sources[place], place);
            if source == start {
                break;
            }
            swap(place, source);
            place = source;
        }
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    proptest! {
        #![proptest_config(crate::testing::seeded(256))]

        #[test]
        fn the_order_is_that_of_the_standard_librarys_stable_sort(items: Vec<(u8, u16)>) {
            let mut expected = items.clone();
            expected.sort_by_key(|item| item.0 % 4);
            let by_key: Vec<_> = items.iter().copied().ordered_by_key(|item| item.0 % 4).collect();
            let by_comparison: Vec<_> = items.iter().copied().ordered_by(|a, b| (a.0 % 4).cmp(&(b.0 % 4))).collect();
            prop_assert_eq!(by_key, expected.clone());
            prop_assert_eq!(by_comparison, expected);
        }
    }
}
