//! Whether a set of events fits a PMU at once, decided the way Linux decides it.

use std::fmt;

use crate::order::Order;

pub(super) use crate::catalog::CounterSet;

/// The counter that an event gets. The public `Counter` is something else: the arguments of one system call.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Seat {
    /// A programmable counter.
    General(u32),
    /// A counter that is wired to one event.
    Fixed(u32),
    /// One of top-down's slices of the slots counter.
    Metric(u32),
    /// None is needed: the kernel counts the event, or it has a free-running counter to itself.
    Free,
}

impl fmt::Display for Seat {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::General(n) => write!(f, "{n}"),
            Self::Fixed(n) => write!(f, "fixed {n}"),
            Self::Metric(n) => write!(f, "metric {n}"),
            Self::Free => f.write_str("none"),
        }
    }
}

impl CounterSet {
    const FIRST_FIXED: u32 = 32;
    const FIRST_METRIC: u32 = 48;
    /// Every general counter.
    pub(super) const GENERAL: Self = Self((1 << Self::FIRST_FIXED) - 1);
    /// Every slice of the slots counter.
    pub(super) const METRICS: Self = Self(u64::MAX << Self::FIRST_METRIC);

    /// The first `count` general counters.
    pub(super) fn general(count: u32) -> Self {
        Self((1 << count.min(Self::FIRST_FIXED)) - 1)
    }

    /// The fixed counters whose numbers are the bits of `mask`.
    pub(super) fn fixed(mask: u16) -> Self {
        Self(u64::from(mask) << Self::FIRST_FIXED)
    }

    /// The counters in both sets.
    pub(super) fn and(self, other: Self) -> Self {
        Self(self.0 & other.0)
    }

    /// The counters in either set.
    pub(super) fn or(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }

    /// The counters that are not in `other`.
    pub(super) fn without(self, other: Self) -> Self {
        Self(self.0 & !other.0)
    }

    /// How many counters the set holds.
    pub(super) fn len(self) -> usize {
        self.0.count_ones() as usize
    }

    /// Whether the set holds none.
    pub(super) fn is_empty(self) -> bool {
        self.0 == 0
    }

    /// Whether every counter of this set is in `other`.
    pub(super) fn is_within(self, other: Self) -> bool {
        self.without(other).is_empty()
    }

    fn seat_of_bit(bit: u32) -> Seat {
        match bit {
            Self::FIRST_METRIC.. => Seat::Metric(bit - Self::FIRST_METRIC),
            Self::FIRST_FIXED.. => Seat::Fixed(bit - Self::FIRST_FIXED),
            _ => Seat::General(bit),
        }
    }

    /// The counters, general ones first.
    pub(super) fn iter(self) -> impl Iterator<Item = Seat> {
        (0..u64::BITS).filter(move |bit| self.0 & (1 << bit) != 0).map(Self::seat_of_bit)
    }

    /// Reads as part of a sentence: `counter 2`, or with the conjunction "or", `counters 0-3 or fixed 1`.
    pub(super) fn to_list(self, conjunction: &str) -> String {
        let mut parts = Vec::new();
        let mut general = self.and(Self::GENERAL).0;
        while general != 0 {
            let first = general.trailing_zeros();
            let last = first + (general >> first).trailing_ones() - 1;
            parts.push(if first == last { first.to_string() } else { format!("{first}-{last}") });
            general &= u64::MAX << (last + 1);
        }
        parts.extend(self.without(Self::GENERAL).iter().map(|seat| seat.to_string()));
        match parts.as_slice() {
            [] => "no counter".to_owned(),
            [only] if self.len() == 1 => format!("counter {only}"),
            [only] => format!("counters {only}"),
            [most @ .., last] => format!("counters {} {conjunction} {last}", most.join(", ")),
        }
    }
}

impl fmt::Display for CounterSet {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.to_list("and"))
    }
}

/// An event's need for a value in a register that all of the PMU's counters share.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Claim {
    /// The register's name.
    pub register: &'static str,
    /// How many different values the PMU can hold.
    pub copies: usize,
    /// The value.
    pub value: u64,
}

/// What one event needs from its PMU.
#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Demand {
    /// The counters that can count it, or `None` if it needs none.
    pub counters: Option<CounterSet>,
    /// It also takes the next counter.
    pub takes_pair: bool,
    /// The driver hands out counters in the group's order, so an event that could use any might take this one's.
    pub must_come_early: bool,
    /// It has a second code, on another counter. The driver tries every choice among such codes.
    pub has_alternative: bool,
    /// It corrupts the sibling thread's counter, so the kernel uses only half of the general counters meanwhile.
    pub has_smt_erratum: bool,
    /// The shared registers that it loads.
    pub claims: Vec<Claim>,
}

impl Demand {
    /// Whether it is one of top-down's slices of the slots counter.
    pub(super) fn is_slice(&self) -> bool {
        self.counters.is_some_and(|counters| !counters.and(CounterSet::METRICS).is_empty())
    }
}

/// Why a set of events does not fit.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Conflict {
    /// Every counter that this event (by position) could use was taken.
    Counters(usize),
    /// The events need more general counters than the SMT erratum leaves.
    Halved,
    /// There is no register left for this claim.
    Register(Claim),
}

/// Linux's scheduler of counters, for one PMU.
#[derive(Clone, Debug, Default)]
pub(super) struct Scheduler {
    /// How many general counters the PMU has.
    pub general: usize,
    /// The events that never leave the PMU, such as the NMI watchdog's.
    pub pinned: Vec<Demand>,
}

impl Scheduler {
    /// Gives each event a counter, or says why that cannot be done.
    ///
    /// A cleverer matching could place a few more sets, but the kernel would not run them. Like `perf_assign_events`, this
    /// serves the events with the fewest choices first, prefers fixed counters, and never goes back on a choice.
    /// Only POWER's driver does, for the events that have alternative codes.
    pub(super) fn assign<'a>(&'a self, events: impl IntoIterator<Item = &'a Demand>) -> Result<Vec<Seat>, Conflict> {
        let all: Vec<&Demand> = self.pinned.iter().chain(events).collect();
        check_registers(all.iter().copied().filter(|demand| !demand.has_alternative))?;

        let mut queue: Vec<(usize, CounterSet)> =
            all.iter().enumerate().filter_map(|(position, demand)| Some((position, demand.counters?))).collect();
        queue.order_by_key(|(_, choices)| choices.len());

        let mut assigned = vec![Seat::Free; all.len()];
        let mut used = CounterSet::default();
        for (position, choices) in queue {
            let mut free = choices.without(used);
            if all[position].takes_pair {
                free = free.without(CounterSet(used.0 >> 1));
            }
            if free.is_empty() && all.iter().any(|demand| demand.has_alternative) {
                free = make_room(&all, &mut assigned, &mut used, choices, &mut CounterSet::default());
            }
            if free.is_empty() {
                // A pinned event that finds no counter was crowded out by the others, and the last of them is named.
                let last = (all.len() - self.pinned.len()).saturating_sub(1);
                return Err(Conflict::Counters(position.checked_sub(self.pinned.len()).unwrap_or(last)));
            }
            let free_fixed = free.without(CounterSet::GENERAL);
            let preferred = if free_fixed.is_empty() { free } else { free_fixed };
            let bit = preferred.0.trailing_zeros();
            let taken = if all[position].takes_pair { 0b11 } else { 0b1 };
            used.0 |= taken << bit;
            assigned[position] = CounterSet::seat_of_bit(bit);
        }
        if all.iter().any(|demand| demand.has_alternative) {
            // POWER's fixed counters use none of the shared fields.
            let on_general = all.iter().zip(&assigned).filter(|(_, seat)| matches!(seat, Seat::General(_)));
            check_registers(on_general.map(|(&demand, _)| demand))?;
        }
        if all.iter().any(|demand| demand.has_smt_erratum) && used.and(CounterSet::GENERAL).len() > self.general / 2 {
            return Err(Conflict::Halved);
        }
        Ok(assigned.split_off(self.pinned.len()))
    }

    /// Whether the events can count at the same time.
    pub(super) fn fits<'a>(&'a self, events: impl IntoIterator<Item = &'a Demand>) -> bool {
        self.assign(events).is_ok()
    }

    /// The share of the time that each group will count.
    ///
    /// At each tick the kernel moves the first group to the back, then admits groups in order until one does not fit.
    pub(super) fn shares(&self, groups: &[Vec<Demand>]) -> Vec<f64> {
        let mut ticks = vec![0u32; groups.len()];
        for first in 0..groups.len() {
            let mut admitted = Vec::new();
            for group in (first..groups.len()).chain(0..first) {
                admitted.extend(&groups[group]);
                if !self.fits(admitted.iter().copied()) {
                    break;
                }
                ticks[group] += 1;
            }
        }
        ticks.into_iter().map(|ticks| f64::from(ticks) / groups.len() as f64).collect()
    }
}

/// Frees one of `wanted` by moving its event to another counter, and others in turn. It returns that counter, or none.
fn make_room(
    events: &[&Demand],
    assigned: &mut [Seat],
    used: &mut CounterSet,
    wanted: CounterSet,
    tried: &mut CounterSet,
) -> CounterSet {
    for bit in 0..u64::BITS {
        let counter = CounterSet(1 << bit);
        if !counter.is_within(wanted.without(*tried)) {
            continue;
        }
        *tried = tried.or(counter);
        let Some(holder) = assigned.iter().position(|&seat| seat == CounterSet::seat_of_bit(bit)) else {
            return counter;
        };
        let room = make_room(events, assigned, used, events[holder].counters.unwrap_or_default(), tried);
        if !room.is_empty() {
            assigned[holder] = CounterSet::seat_of_bit(room.0.trailing_zeros());
            *used = used.or(room).without(counter);
            return counter;
        }
    }
    CounterSet::default()
}

fn check_registers<'a>(events: impl Iterator<Item = &'a Demand>) -> Result<(), Conflict> {
    let mut held: Vec<Claim> = Vec::new();
    for claim in events.flat_map(|demand| &demand.claims) {
        if !held.contains(claim) {
            if held.iter().filter(|other| other.register == claim.register).count() >= claim.copies {
                return Err(Conflict::Register(*claim));
            }
            held.push(*claim);
        }
    }
    Ok(())
}

#[cfg(test)]
mod tests {
    use super::*;

    fn on(mask: u64) -> Demand {
        Demand { counters: Some(CounterSet(mask)), ..Demand::default() }
    }

    fn scheduler(general: usize) -> Scheduler {
        Scheduler { general, pinned: Vec::new() }
    }

    #[test]
    fn the_event_with_fewest_choices_is_served_first() {
        let assigned = scheduler(4).assign(&[on(0xf), on(0x1), on(0xf | (1 << 33))]);
        assert_eq!(assigned, Ok(vec![Seat::General(1), Seat::General(0), Seat::Fixed(1)]));
    }

    #[test]
    fn a_set_that_needs_backtracking_is_refused_as_the_kernel_refuses_it() {
        assert_eq!(scheduler(3).assign([&on(0b011), &on(0b101), &on(0b101)]), Err(Conflict::Counters(2)));
    }

    #[test]
    fn an_event_moves_to_its_alternative_to_make_room() {
        let either = |mask| Demand { has_alternative: true, ..on(mask) };
        let assigned = scheduler(3).assign([&either(0b011), &either(0b101), &either(0b101)]);
        assert_eq!(assigned, Ok(vec![Seat::General(1), Seat::General(2), Seat::General(0)]));
        assert!(!scheduler(3).fits([&either(0b101), &either(0b101), &either(0b101)]));
    }

    #[test]
    fn a_pair_takes_two_counters() {
        let pair = Demand { takes_pair: true, ..on(0b0101) };
        let assigned = scheduler(4).assign([&on(0xf), &pair]);
        assert_eq!(assigned, Ok(vec![Seat::General(2), Seat::General(0)]));
        assert!(!scheduler(4).fits([&pair, &pair, &on(0xf)]));
    }

    #[test]
    fn small_groups_share_the_counters_and_large_ones_take_turns() {
        let of = |size| vec![on(0xf); size];
        assert_eq!(scheduler(4).shares(&[of(2), of(2)]), [1.0, 1.0]);
        assert_eq!(scheduler(4).shares(&[of(4), of(1)]), [0.5, 0.5]);
        assert_eq!(scheduler(4).shares(&[of(4), of(1), of(1)]), [1.0 / 3.0, 1.0 / 3.0, 2.0 / 3.0]);
    }

    #[test]
    fn sets_read_as_words() {
        assert_eq!(CounterSet(0x4).to_string(), "counter 2");
        assert_eq!(CounterSet(0xf).to_string(), "counters 0-3");
        assert_eq!(CounterSet(0xd | (1 << 33)).to_string(), "counters 0, 2-3 and fixed 1");
    }
}
