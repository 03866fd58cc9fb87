//! The groups of one PMU.

use std::collections::BTreeSet;
use std::sync::Arc;

use itertools::Itertools;

use super::conditions::Conditions;
use super::counters::Counters;
use super::explain;
use super::group::{Group, LEADER_MODIFIERS, Member, is_software};
use super::pack::pack;
use super::ratios::merge_sets;
use super::rules::WIDEST_COPY;
use super::schedule::{Demand, Seat};
use crate::diagnostic::{Code, Diagnostic};
use crate::event::{Event, Source, from_alias};
use crate::machine::{Packed, Pmu, Target};
use crate::order::Order;

/// The code of Intel's `slots`, which must lead a group that has any of top-down's slices of it.
const SLOTS: u64 = 0x400;
/// The modifiers that say in which modes an event counts. A slice counts in those of its `slots`.
const MODE_MODIFIERS: &str = "ukhIGH";

/// Events that must go into one group, in the order in which it must hold them.
type Bundle = Vec<Member>;

/// The part of a plan that is on one PMU.
pub(super) struct PmuPlan {
    pub pmu: Arc<Pmu>,
    /// `None` if they are not known, or if its events need none.
    pub counters: Option<Counters>,
    pub groups: Vec<Group>,
    /// The events that are still to be put into groups.
    pub ungrouped: Vec<Member>,
}

impl PmuPlan {
    pub(super) fn new(target: &Target, pmu: &Arc<Pmu>, conditions: Conditions) -> Self {
        let counters = if is_software(pmu) { None } else { Counters::of(target, pmu, conditions) };
        Self { pmu: Arc::clone(pmu), counters, groups: Vec::new(), ungrouped: Vec::new() }
    }

    /// Puts `slots` first among members that include any of its slices, and gives a note if that changes them.
    pub(super) fn lead_with_slots(&self, members: &mut Vec<Member>) -> Option<Diagnostic> {
        let counters = self.counters.as_ref()?;
        let slice = members.iter().find(|member| counters.is_slice(&member.event))?.event.clone();
        let mut leader = match members.iter().position(|member| is_slots_for(&member.event, &slice)) {
            Some(0) => return None,
            Some(index) => members.remove(index),
            None => slots_for(&slice),
        };
        let former_leader = &mut members[0].event;
        leader.event.modifiers = leader.event.modifiers.and(former_leader.modifiers.only(LEADER_MODIFIERS));
        former_leader.modifiers = former_leader.modifiers.without(LEADER_MODIFIERS);
        let note = explain::slots_leads(&leader);
        members.insert(0, leader);
        Some(note)
    }

    /// A pinned group keeps its counters for good, and the others are planned around it.
    pub(super) fn pin(&mut self, group: &mut Group) {
        group.seats = self.seats(group);
        group.share = Some(1.0);
        if let Some(counters) = &mut self.counters {
            let demands = counters.demands(&group.events);
            counters.scheduler.pinned.extend(demands);
        }
    }

    /// Turns the ungrouped events into groups, and sorts all groups into the order in which they were written.
    pub(super) fn group_the_rest(&mut self, together: &[Vec<usize>], diagnostics: &mut Vec<Diagnostic>) {
        let ungrouped = std::mem::take(&mut self.ungrouped);
        let groups = match &self.counters {
            _ if ungrouped.is_empty() => Vec::new(),
            Some(counters) => {
                let bundles = self.bundle_ratios(counters, ungrouped, together, diagnostics);
                self.pack_bundles(counters, bundles, diagnostics)
            }
            None if is_software(&self.pmu) => vec![self.new_group(ungrouped)],
            None => {
                if ungrouped.len() > 1 {
                    diagnostics.push(explain::unknown_counters(&self.pmu));
                }
                ungrouped.into_iter().map(|member| self.new_group(vec![member])).collect()
            }
        };
        self.groups.extend(groups);
        self.groups.order_by_key(|group| group.inputs.iter().flatten().min().copied());
    }

    /// The groups with their shares and seats. `all` is the whole plan, in which other PMUs may compete with this one.
    pub(super) fn scheduled_groups(&self, all: &[Self]) -> Vec<Group> {
        let mut shares = self.shares(all).into_iter();
        let mut groups = self.groups.clone();
        // A pinned group and a refused one have their shares already.
        for group in groups.iter_mut().filter(|group| group.share.is_none()) {
            group.share = shares.next();
            group.seats = self.seats(group);
        }
        groups
    }

    fn new_group(&self, members: Vec<Member>) -> Group {
        Group::new(&self.pmu, members, None)
    }

    /// As `bundle`, but the events of each of `together` are in one bundle if they fit the counters at once.
    fn bundle_ratios(
        &self,
        counters: &Counters,
        members: Vec<Member>,
        together: &[Vec<usize>],
        diagnostics: &mut Vec<Diagnostic>,
    ) -> Vec<Bundle> {
        let members_at = |set: &BTreeSet<usize>| set.iter().map(|&position| members[position].clone()).collect_vec();
        let positions_of = |inputs: &Vec<usize>| {
            members.iter().positions(|member| member.input.is_some_and(|input| inputs.contains(&input))).collect()
        };
        let fits_at_once =
            |set: &BTreeSet<usize>| fits(counters, &bundle(counters, members_at(set), &mut Vec::new()).concat());
        // Only the counts of the cores are matched to their groups afterwards, so no other event is repeated.
        let sets = merge_sets(together.iter().map(positions_of).collect(), fits_at_once, self.pmu.is_core());

        let mut bundles = sets.iter().map(|set| bundle(counters, members_at(set), diagnostics).concat()).collect_vec();
        let rest =
            members.into_iter().enumerate().filter(|(position, _)| !sets.iter().any(|set| set.contains(position)));
        bundles.extend(bundle(counters, rest.map(|(_, member)| member).collect(), diagnostics));
        // A group's first bundle gives it its leader, which must be `slots` if it has slices.
        bundles.order_by_key(|bundle| !bundle.iter().any(|member| counters.is_slice(&member.event)));
        bundles
    }

    fn pack_bundles(&self, counters: &Counters, bundles: Vec<Bundle>, diagnostics: &mut Vec<Diagnostic>) -> Vec<Group> {
        let (bundles, misfits): (Vec<_>, Vec<_>) = bundles.into_iter().partition(|bundle| fits(counters, bundle));

        let demands = bundles.iter().map(|bundle| demands_of(counters, bundle)).collect_vec();
        let packing = pack(&counters.scheduler, &demands);
        let distinct =
            counters.demands(bundles.iter().flatten().unique_by(|member| member.input).map(|member| &member.event));
        diagnostics.extend(explain::packing(&self.pmu, counters, &demands, &distinct, &packing));

        let mut groups = Vec::new();
        for indices in &packing.groups {
            groups.push(self.new_group(indices.iter().flat_map(|&index| bundles[index].clone()).collect()));
        }
        for bundle in misfits {
            let group = Group { share: Some(0.0), ..self.new_group(bundle) };
            if let Some(reason) = explain::obstacle(&group, Some(counters)) {
                diagnostics.push(Diagnostic::error(Code::NoCounter, reason));
            }
            groups.push(group);
        }
        groups
    }

    /// The shares of the groups that take turns, this PMU's first. Empty if they cannot be known.
    fn shares(&self, all: &[Self]) -> Vec<f64> {
        if is_software(&self.pmu) {
            return vec![1.0; self.groups.len()];
        }
        let Some(counters) = &self.counters else { return Vec::new() };
        if self.groups.iter().any(|group| group.has_modifier('e')) {
            return Vec::new();
        }
        let rivals = all.iter().filter(|other| self.shares_counters_with(other)).flat_map(|other| &other.groups);
        let taking_turns = self.groups.iter().chain(rivals).filter(|group| group.share.is_none());
        counters.scheduler.shares(&taking_turns.map(|group| counters.demands(&group.events)).collect_vec())
    }

    /// The groups of one box take turns with those of its whole family.
    fn shares_counters_with(&self, other: &Self) -> bool {
        !self.pmu.is_core()
            && other.pmu.family() == self.pmu.family()
            && other.pmu.is_one_box() != self.pmu.is_one_box()
    }

    fn seats(&self, group: &Group) -> Vec<Seat> {
        match &self.counters {
            Some(counters) => counters.scheduler.assign(&counters.demands(&group.events)).unwrap_or_default(),
            None if is_software(&self.pmu) => vec![Seat::Free; group.events.len()],
            None => Vec::new(),
        }
    }
}

fn demands_of(counters: &Counters, members: &[Member]) -> Vec<Demand> {
    counters.demands(members.iter().map(|member| &member.event))
}

fn fits(counters: &Counters, members: &[Member]) -> bool {
    counters.scheduler.fits(&demands_of(counters, members))
}

/// Bundles top-down's slices behind their `slots`. Every other event is a bundle of one.
fn bundle(counters: &Counters, members: Vec<Member>, diagnostics: &mut Vec<Diagnostic>) -> Vec<Bundle> {
    let (slices, mut others): (Vec<_>, Vec<_>) =
        members.into_iter().partition(|member| counters.is_slice(&member.event));
    let mut bundles: Vec<Bundle> = Vec::new();
    for slice in slices {
        // A group can hold each slice only once.
        let with_room = bundles.iter_mut().find(|bundle| {
            is_slots_for(&bundle[0].event, &slice.event)
                && !bundle.iter().any(|member| member.event.has_same_code(&slice.event))
        });
        if let Some(bundle) = with_room {
            bundle.push(slice);
        } else if let Some(index) = others.iter().position(|member| is_slots_for(&member.event, &slice.event)) {
            bundles.push(vec![others.remove(index), slice]);
        } else {
            let leader = slots_for(&slice.event);
            diagnostics.push(explain::slots_leads(&leader));
            bundles.push(vec![leader, slice]);
        }
    }
    // Registers, and Arm's counters, go to whoever asks first, so those that need a particular one must ask early.
    let must_ask_early = |demand: Demand| {
        demand.takes_pair || demand.must_come_early || demand.claims.iter().any(|claim| claim.register == WIDEST_COPY)
    };
    others.order_by_key(|member| !must_ask_early(counters.demand(&member.event)));
    bundles.extend(others.into_iter().map(|member| vec![member]));
    bundles
}

fn is_slots_for(event: &Event, slice: &Event) -> bool {
    let has_same_modes = event.modifiers.only(MODE_MODIFIERS) == slice.modifiers.only(MODE_MODIFIERS);
    event.pmu.is_core() && event.config() == SLOTS && event.modifiers.precise_ip() == 0 && has_same_modes
}

fn slots_for(slice: &Event) -> Member {
    let published = slice.pmu.alias("slots").and_then(|alias| from_alias(&slice.pmu, alias).ok());
    let slots =
        published.unwrap_or_else(|| Event::new("slots", Source::Architectural, &slice.pmu, Packed::words(&[SLOTS])));
    Member {
        event: Event { modifiers: slice.modifiers.only(MODE_MODIFIERS), group: slice.group, ..slots },
        input: None,
    }
}
