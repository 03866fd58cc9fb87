//! From encoded events to a plan, one PMU at a time.

use std::sync::Arc;

use super::counters::{Conditions, Counters};
use super::explain;
use super::group::{Group, Member, Plan, is_software};
use super::pack::pack;
use super::rules::WIDEST_COPY;
use super::schedule::{Demand, Seat};
use crate::diagnostic::{Code, Diagnostic};
use crate::event::{Event, Source, from_alias};
use crate::machine::{Packed, Pmu, Target};

const SLOTS: u64 = 0x400;
/// The modifiers that say where an event counts. Top-down's slices count wherever their `slots` does.
const LEVELS: &str = "ukhIGH";

/// The fewest groups that the kernel can schedule. The user's own braces stay as they are.
pub(crate) fn plan(target: &Target, events: &[Event], conditions: Conditions) -> Plan {
    plan_together(target, events, conditions, &[])
}

/// As `plan`, but each of `together`, a list of positions in `events`, goes into one group if it fits one.
/// A ratio of two multiplexed events is exact only if they count at the same moments.
pub(crate) fn plan_together(
    target: &Target,
    events: &[Event],
    conditions: Conditions,
    together: &[Vec<usize>],
) -> Plan {
    let member = |(input, event): (usize, &Event)| Member { event: event.clone(), input: Some(input), counter: None };
    let members: Vec<_> = events.iter().enumerate().map(member).collect();
    let mut planner = Planner { target, conditions, together, lanes: Vec::new(), diagnostics: Vec::new() };
    for run in members.chunk_by(|a, b| a.event.shares_braces_with(&b.event)) {
        planner.add(run);
    }
    planner.finish()
}

struct Planner<'a> {
    target: &'a Target,
    conditions: Conditions,
    together: &'a [Vec<usize>],
    lanes: Vec<Lane>,
    diagnostics: Vec<Diagnostic>,
}

/// The events of one PMU.
struct Lane {
    pmu: Arc<Pmu>,
    counters: Option<Counters>,
    /// The groups that are settled.
    groups: Vec<Group>,
    /// The events that are still to be packed.
    loose: Vec<Member>,
}

impl Planner<'_> {
    fn lane(&mut self, pmu: &Arc<Pmu>) -> &mut Lane {
        let position = self.lanes.iter().position(|lane| lane.pmu.name() == pmu.name()).unwrap_or_else(|| {
            let counters = if is_software(pmu) { None } else { Counters::of(self.target, pmu, self.conditions) };
            self.lanes.push(Lane { pmu: Arc::clone(pmu), counters, groups: Vec::new(), loose: Vec::new() });
            self.lanes.len() - 1
        });
        &mut self.lanes[position]
    }

    /// Adds one event, or the events of one pair of braces.
    fn add(&mut self, members: &[Member]) {
        let first = &members[0].event;
        let braces = first.group.map(|group| group.modifiers);
        // Only a leader can be pinned or exclusive.
        if braces.is_none() && first.modifiers.only("De").is_empty() {
            return self.lane(&first.pmu).loose.extend_from_slice(members);
        }
        let pmu = members.iter().map(|member| &member.event.pmu).find(|pmu| !is_software(pmu)).unwrap_or(&first.pmu);
        let mut group = Group { pmu: Arc::clone(pmu), members: members.to_vec(), share: None, braces };
        let lane = self.lane(pmu);
        let note = lane.lead_with_slots(&mut group);
        let obstacle = explain::obstacle(&group, lane.counters.as_ref());
        self.diagnostics.extend(note);
        match obstacle {
            Some(reason) if group.has_modifier('W') => {
                self.diagnostics.push(Diagnostic::note(Code::WeakGroup, format!("a weak group is split: {reason}")));
                members.iter().for_each(|member| self.lane(&member.event.pmu).loose.push(member.clone()));
                return;
            }
            Some(reason) => {
                let loose = |member: &Member| Event {
                    group: None,
                    modifiers: member.event.modifiers.without("De"),
                    ..member.event.clone()
                };
                let split = plan(self.target, &members.iter().map(loose).collect::<Vec<_>>(), self.conditions);
                self.diagnostics.push(explain::refusal(&group, &reason, &split));
                group.share = Some(0.0);
            }
            None if group.has_modifier('D') => self.lane(pmu).pin(&mut group),
            None => {}
        }
        self.lane(pmu).groups.push(group);
    }

    fn finish(mut self) -> Plan {
        for lane in &mut self.lanes {
            lane.pack(self.together, &mut self.diagnostics);
        }
        let shares: Vec<_> = self.lanes.iter().map(|lane| lane.shares(&self.lanes)).collect();
        let has_core = self.lanes.iter().any(|lane| lane.pmu.is_core());
        self.diagnostics.extend(explain::assumptions(self.target, self.conditions).into_iter().filter(|_| has_core));

        let mut groups = Vec::new();
        for (lane, shares) in self.lanes.into_iter().zip(shares) {
            for (mut group, share) in lane.groups.iter().cloned().zip(shares) {
                if group.share.is_none() {
                    group.share = share;
                    lane.seat(&mut group);
                }
                self.diagnostics.extend(group.members.iter().filter_map(explain::table_disagrees));
                groups.push(group);
            }
        }
        let mut said = std::collections::HashSet::new();
        self.diagnostics.retain(|diagnostic| said.insert(diagnostic.clone()));
        Plan { groups, diagnostics: self.diagnostics }
    }
}

impl Lane {
    fn group(&self, members: Vec<Member>) -> Group {
        Group { pmu: Arc::clone(&self.pmu), members, share: None, braces: None }
    }

    fn is_metric(&self, member: &Member) -> bool {
        self.counters.as_ref().is_some_and(|counters| counters.is_metric(&member.event))
    }

    /// Puts `slots` first in a group that has any of its slices, and says so if that changes the group.
    fn lead_with_slots(&self, group: &mut Group) -> Option<Diagnostic> {
        let metric = group.members.iter().find(|member| self.is_metric(member))?.event.clone();
        let mut leader = match group.members.iter().position(|member| is_slots_for(&member.event, &metric)) {
            Some(0) => return None,
            Some(position) => group.members.remove(position),
            None => slots_for(&metric),
        };
        // Pinning is the leader's business.
        let former = &mut group.members[0].event.modifiers;
        leader.event.modifiers = leader.event.modifiers.and(former.only("De"));
        *former = former.without("De");
        let note = explain::slots_leads(&leader);
        group.members.insert(0, leader);
        Some(note)
    }

    /// A pinned group keeps its counters for good, and the others plan around it.
    fn pin(&mut self, group: &mut Group) {
        self.seat(group);
        group.share = Some(1.0);
        if let Some(counters) = &mut self.counters {
            let demands = counters.demands(&group.members);
            counters.bank.pinned.extend(demands);
        }
    }

    /// Turns the loose events into groups.
    fn pack(&mut self, together: &[Vec<usize>], diagnostics: &mut Vec<Diagnostic>) {
        let loose = std::mem::take(&mut self.loose);
        let groups = match &self.counters {
            _ if loose.is_empty() => Vec::new(),
            Some(counters) => self.packed(counters, loose, together, diagnostics),
            None if is_software(&self.pmu) => vec![self.group(loose)],
            None => {
                diagnostics.extend((loose.len() > 1).then(|| explain::unknown_counters(&self.pmu)));
                loose.into_iter().map(|member| self.group(vec![member])).collect()
            }
        };
        self.groups.extend(groups);
        self.groups.sort_by_key(|group| group.members.iter().filter_map(|member| member.input).min());
    }

    fn packed(
        &self,
        counters: &Counters,
        loose: Vec<Member>,
        together: &[Vec<usize>],
        diagnostics: &mut Vec<Diagnostic>,
    ) -> Vec<Group> {
        let fits = |members: &[Member]| counters.bank.fits(&counters.demands(members));
        let (mut bundles, misfits): (Vec<_>, Vec<_>) =
            self.bundles(counters, loose, diagnostics).into_iter().partition(|bundle| fits(bundle));
        for wish in together {
            let is_wished = |bundle: &Vec<Member>| {
                bundle.iter().any(|member| member.input.is_some_and(|input| wish.contains(&input)))
            };
            let merged: Vec<_> = bundles.iter().filter(|bundle| is_wished(bundle)).flatten().cloned().collect();
            if let Some(first) = bundles.iter().position(is_wished).filter(|_| fits(&merged)) {
                bundles.retain(|bundle| !is_wished(bundle));
                bundles.insert(first, merged);
            }
        }

        let needs: Vec<_> = bundles.iter().map(|bundle| counters.demands(bundle)).collect();
        let packing = pack(&counters.bank, &needs);
        diagnostics.extend(explain::packing(&self.pmu, counters, &needs, &packing));

        let members = |group: &Vec<usize>| group.iter().flat_map(|&bundle| bundles[bundle].iter().cloned()).collect();
        let mut groups: Vec<_> = packing.groups.iter().map(|group| self.group(members(group))).collect();
        for members in misfits {
            let group = Group { share: Some(0.0), ..self.group(members) };
            diagnostics.extend(
                explain::obstacle(&group, Some(counters)).map(|reason| Diagnostic::error(Code::NoCounter, reason)),
            );
            groups.push(group);
        }
        groups
    }

    /// The runs of events that must stay together, in the order in which a group must hold them.
    fn bundles(&self, counters: &Counters, loose: Vec<Member>, diagnostics: &mut Vec<Diagnostic>) -> Vec<Vec<Member>> {
        let (metrics, mut others): (Vec<_>, Vec<_>) = loose.into_iter().partition(|member| self.is_metric(member));
        let mut bundles: Vec<Vec<Member>> = Vec::new();
        for metric in metrics {
            let is_twin = |member: &Member| member.event.has_same_code(&metric.event);
            let has_room = |bundle: &&mut Vec<Member>| {
                is_slots_for(&bundle[0].event, &metric.event) && !bundle.iter().any(is_twin)
            };
            if let Some(bundle) = bundles.iter_mut().find(has_room) {
                bundle.push(metric);
                continue;
            }
            let given = others.iter().position(|member| is_slots_for(&member.event, &metric.event));
            let leader = given.map_or_else(|| slots_for(&metric.event), |position| others.remove(position));
            diagnostics.extend(given.is_none().then(|| explain::slots_leads(&leader)));
            bundles.push(vec![leader, metric]);
        }
        // Registers, and Arm's counters, go to whoever asks first, so those that need a particular one must ask early.
        let is_choosy = |demand: Demand| demand.pair || demand.claims.iter().any(|claim| claim.register == WIDEST_COPY);
        others.sort_by_cached_key(|member| !is_choosy(counters.demand(&member.event)));
        bundles.extend(others.into_iter().map(|member| vec![member]));
        bundles
    }

    /// The share of each group. Those of one box take turns with those of its whole family.
    fn shares(&self, lanes: &[Self]) -> Vec<Option<f64>> {
        let Some(counters) =
            self.counters.as_ref().filter(|_| !self.groups.iter().any(|group| group.has_modifier('e')))
        else {
            return vec![is_software(&self.pmu).then_some(1.0); self.groups.len()];
        };
        let competes = |other: &&Self| {
            !self.pmu.is_core()
                && other.pmu.family() == self.pmu.family()
                && other.pmu.is_one_box() != self.pmu.is_one_box()
        };
        let groups = self.groups.iter().chain(lanes.iter().filter(competes).flat_map(|lane| &lane.groups));
        let needs: Vec<Vec<_>> =
            groups.filter(|group| group.share.is_none()).map(|group| counters.demands(&group.members)).collect();
        let mut shares = counters.bank.shares(&needs).into_iter();
        self.groups.iter().map(|group| group.share.or_else(|| shares.next())).collect()
    }

    /// Notes each member's counter.
    fn seat(&self, group: &mut Group) {
        let seats = match &self.counters {
            Some(counters) => counters.bank.assign(&counters.demands(&group.members)).unwrap_or_default(),
            None if is_software(&self.pmu) => vec![Seat::Free; group.members.len()],
            None => Vec::new(),
        };
        group.members.iter_mut().zip(seats).for_each(|(member, seat)| member.counter = Some(seat));
    }
}

fn is_slots_for(event: &Event, metric: &Event) -> bool {
    let counts_alike = event.modifiers.only(LEVELS) == metric.modifiers.only(LEVELS);
    event.pmu.is_core() && event.config() == SLOTS && event.modifiers.precise_ip() == 0 && counts_alike
}

fn slots_for(metric: &Event) -> Member {
    let published = metric.pmu.alias("slots").and_then(|alias| from_alias(&metric.pmu, alias).ok());
    let slots =
        published.unwrap_or_else(|| Event::new("slots", Source::Architectural, &metric.pmu, Packed::words(&[SLOTS])));
    Member {
        event: Event { modifiers: metric.modifiers.only(LEVELS), group: metric.group, ..slots },
        input: None,
        counter: None,
    }
}
