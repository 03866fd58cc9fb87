//! The counters that a PMU has on a given host, and what an encoded event needs of them.

use std::fmt;
use std::sync::Arc;

use super::conditions::Conditions;
use super::group::is_software;
use super::rules::{ConfigWords, Rules, WIDEST_COPY};
use super::schedule::{CounterSet, Demand, Scheduler};
use crate::catalog::Generic;
use crate::event::{Event, from_generic};
use crate::machine::{Host, Pmu, Target, cpuid};

/// The counter that Skylake gives up when it may not abort TSX transactions.
const TSX_COUNTER: CounterSet = CounterSet(1 << 3);

/// The counters of one hardware thread or one box.
pub(crate) struct Counters {
    pub(super) rules: Rules,
    pub(super) scheduler: Scheduler,
    /// Whether the first of the pinned events is the NMI watchdog's.
    pub(super) has_watchdog: bool,
    usable: CounterSet,
    smt: bool,
    is_core: bool,
}

impl Counters {
    /// None if nothing is known of the PMU's counters.
    pub(crate) fn of(target: &Target, pmu: &Arc<Pmu>, conditions: Conditions) -> Option<Self> {
        let rules = Rules::of(pmu.model(), pmu.family(), pmu.is_core())?;
        if !pmu.is_core() {
            return Some(Self::new(
                rules,
                CounterSet::general(rules.general(false).unwrap_or(0)).or(rules.fixed()),
                false,
            ));
        }
        // On a hybrid CPUID gives only what the core types have in common.
        let host = target.host().filter(|_| pmu.is_present() && pmu.is_only_core());
        let stated = |path| cpuid::read(host?, path)?.parse::<u32>().ok();
        let has_one_thread =
            conditions.smt.map_or_else(|| target.host().is_some_and(smt_is_off_in_firmware), |smt| !smt);
        let stated_general = || {
            stated(cpuid::GENERAL_COUNTERS)
                .filter(|&count| count > 0 && (conditions.smt.is_none() || !rules.depends_on_smt()))
        };
        let general = conditions.counters.or_else(stated_general).or(rules.general(has_one_thread))?;
        let fixed = stated(cpuid::FIXED_COUNTERS).map_or(rules.fixed(), |mask| CounterSet::fixed(mask as u16));
        let mut usable = CounterSet::general(general).or(fixed);
        if pmu.read("allow_tsx_force_abort").is_some_and(|allowed| allowed == "0") {
            usable = usable.without(TSX_COUNTER);
        }

        let mut counters =
            Self { is_core: true, ..Self::new(rules, usable, conditions.smt_on(target).unwrap_or(true)) };
        if conditions.watchdog_on(target).unwrap_or(true) && pmu.architecture().watchdog_takes_counter() {
            let cycles = from_generic(pmu, Generic::Hardware(0)).ok();
            counters.scheduler.pinned.extend(cycles.map(|cycles| counters.demand(&cycles)));
            counters.has_watchdog = !counters.scheduler.pinned.is_empty();
        }
        Some(counters)
    }

    fn new(rules: Rules, usable: CounterSet, smt: bool) -> Self {
        Self {
            rules,
            scheduler: Scheduler { general: usable.and(CounterSet::GENERAL).len(), pinned: Vec::new() },
            has_watchdog: false,
            usable,
            smt,
            is_core: false,
        }
    }

    pub(crate) fn general(&self) -> usize {
        self.scheduler.general
    }

    /// Whether some events halve the general counters.
    pub(crate) fn has_smt_erratum(&self) -> bool {
        self.smt && self.rules.has_smt_erratum()
    }

    /// The register that a core event loads with config1, and the bits that it has.
    pub(crate) fn register(&self, event: &Event) -> Option<(&'static str, u64)> {
        self.rules.register(code(event)).filter(|_| event.pmu.is_core() && !event.is_left_to_kernel())
    }

    /// The counters that the kernel may give an event, in words, with any shared register that it loads.
    pub(crate) fn allowed(&self, event: &Event) -> Option<String> {
        let demand = self.demand(event);
        let counters = demand.counters.filter(|_| !event.is_left_to_kernel())?;
        let mut words = match demand.is_slice() {
            true => "a slice of the slots counter, which must lead its group".to_owned(),
            false => counters.to_string().replace(" and ", " or "),
        };
        if demand.takes_pair {
            words += ", with the next one too";
        }
        for claim in demand.claims.iter().filter(|claim| claim.register != WIDEST_COPY) {
            words += &match claim.copies {
                1 => format!("; the {} register", claim.register),
                copies => format!("; one of the {copies} {} registers", claim.register),
            };
        }
        Some(words)
    }

    /// Whether the event is one of top-down's slices of the slots counter.
    pub(crate) fn is_slice(&self, event: &Event) -> bool {
        self.demand(event).is_slice()
    }

    pub(super) fn demands<'a>(&self, events: impl IntoIterator<Item = &'a Event>) -> Vec<Demand> {
        events.into_iter().map(|event| self.demand(event)).collect()
    }

    pub(super) fn demand(&self, event: &Event) -> Demand {
        match event {
            _ if is_software(&event.pmu) => Demand::default(),
            _ if event.is_left_to_kernel() => {
                Demand { counters: Some(self.usable.and(CounterSet::GENERAL)), ..Demand::default() }
            }
            _ => self.rules.demand(code(event), self.usable, self.smt),
        }
    }
}

/// Such as `4 general and 3 fixed`.
impl fmt::Display for Counters {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{} general", self.general())?;
        match self.usable.len() - self.general() {
            // Whether a box has a fixed counter is not known.
            fixed @ 1.. if self.is_core => write!(f, " and {fixed} fixed"),
            _ => Ok(()),
        }
    }
}

fn code(event: &Event) -> ConfigWords {
    ConfigWords { config: event.config(), config1: event.config1(), precise: event.modifiers.precise_ip() }
}

/// Only then does a thread get its sibling's counters. Linux cannot hand them over, and a guest's host may well use SMT.
fn smt_is_off_in_firmware(host: &Host) -> bool {
    let read = |file| host.read(&format!("sys/devices/system/cpu/{file}"));
    let never_was_on =
        read("smt/control").map_or_else(|| read("present") == read("online"), |control| !control.ends_with("off"));
    read("smt/active").is_some_and(|active| active == "0") && never_was_on && cpuid::is_guest(host) != Some(true)
}
