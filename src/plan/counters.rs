//! The counters that a PMU has on a given host, and what an encoded event needs of them.

use std::fmt;
use std::sync::Arc;

use super::conditions::Conditions;
use super::group::is_software;
use super::rules::{ConfigWords, Rules, WIDEST_COPY};
use super::schedule::{CounterSet, Demand, Scheduler};
use crate::catalog::{Architecture, Generic};
use crate::event::{Event, from_generic};
use crate::machine::{Host, Pmu, Target, cpuid};

/// The counter that Skylake gives up when it may not abort TSX transactions.
const TSX_COUNTER: CounterSet = CounterSet(1 << 3);
/// What the NMI watchdog counts.
const CYCLES: Generic = Generic::Hardware(0);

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
    /// `None` if nothing is known of the PMU's counters.
    pub(crate) fn of(target: &Target, pmu: &Arc<Pmu>, conditions: Conditions) -> Option<Self> {
        let rules = Rules::of(pmu.model(), pmu.family(), pmu.is_core())?;
        if !pmu.is_core() || rules.general(false).is_none() {
            let usable = CounterSet::general(rules.general(false).unwrap_or(0)).or(rules.fixed());
            return Some(Self::new(rules, usable, false));
        }
        if pmu.architecture() == Architecture::Unknown && conditions.counters.is_none() {
            return None;
        }
        let usable = usable_on_core(target, pmu, rules, conditions)?;
        let smt = conditions.smt_on(target).unwrap_or(true);
        let mut counters = Self { is_core: true, ..Self::new(rules, usable, smt) };
        if conditions.watchdog_holds_counter(target, pmu)
            && let Ok(cycles) = from_generic(pmu, CYCLES)
        {
            counters.scheduler.pinned.push(counters.demand(&cycles));
            counters.has_watchdog = true;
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
        if !event.pmu.is_core() || event.is_left_to_kernel() {
            return None;
        }
        self.rules.register(config_words(event))
    }

    /// The counters that the kernel may give an event, in words, with any shared register that it loads.
    pub(crate) fn allowed(&self, event: &Event) -> Option<String> {
        if event.is_left_to_kernel() {
            return None;
        }
        let demand = self.demand(event);
        let counters = demand.counters?;
        let mut words = if demand.is_slice() {
            "a slice of the slots counter, which must lead its group".to_owned()
        } else {
            counters.to_list("or")
        };
        if demand.takes_pair {
            words += ", with the next one too";
        }
        for claim in demand.claims.iter().filter(|claim| claim.register != WIDEST_COPY && claim.value != 0) {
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
        if is_software(&event.pmu) {
            return Demand::default();
        }
        if event.is_left_to_kernel() {
            return Demand { counters: Some(self.usable.and(CounterSet::GENERAL)), ..Demand::default() };
        }
        let words = config_words(event);
        let mut demand = self.rules.demand(words, self.usable, self.smt);
        if let Some(config) = event.pmu.alternative_code(words.config) {
            let other = self.rules.demand(ConfigWords { config, ..words }, self.usable, self.smt);
            demand.counters = demand.counters.zip(other.counters).map(|(first, second)| first.or(second));
            demand.has_alternative = true;
        }
        demand
    }
}

/// Such as `4 general and 3 fixed`.
impl fmt::Display for Counters {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{} general", self.general())?;
        let fixed = self.usable.len() - self.general();
        // Whether a box has a fixed counter is not known.
        if self.is_core && fixed > 0 {
            write!(f, " and {fixed} fixed")?;
        }
        Ok(())
    }
}

/// The counters of a core: by the user's word, or else by the host's CPUID, or else by our data on the model.
fn usable_on_core(target: &Target, core: &Pmu, rules: Rules, conditions: Conditions) -> Option<CounterSet> {
    let by_cpuid = |leaf| {
        // On a hybrid, CPUID gives only what the core types have in common.
        if !core.is_present() || !core.is_only_core() {
            return None;
        }
        cpuid::read(target.host()?, leaf)?.parse::<u32>().ok()
    };
    let has_one_thread = match conditions.smt {
        Some(is_on) => !is_on,
        None => target.host().is_some_and(smt_is_off_in_firmware),
    };
    let mut general = conditions.counters;
    // CPUID answers for SMT as it is now, and the user may be asking about the other state.
    let cpuid_applies = conditions.smt.is_none() || !rules.depends_on_smt();
    if general.is_none() && cpuid_applies {
        general = by_cpuid(cpuid::GENERAL_COUNTERS).filter(|&count| count > 0);
    }
    let general = rules.general_set(general.or(rules.general(has_one_thread))?);
    let fixed = by_cpuid(cpuid::FIXED_COUNTERS).map_or(rules.fixed(), |mask| CounterSet::fixed(mask as u16));
    if core.read("allow_tsx_force_abort").is_some_and(|allowed| allowed == "0") {
        return Some(general.or(fixed).without(TSX_COUNTER));
    }
    Some(general.or(fixed))
}

fn config_words(event: &Event) -> ConfigWords {
    ConfigWords { config: event.config(), config1: event.config1(), precise: event.modifiers.precise_ip() }
}

/// Only then does a thread get its sibling's counters. Linux cannot hand them over, and a guest's host may well use SMT.
fn smt_is_off_in_firmware(host: &Host) -> bool {
    let read = |file| host.read(&format!("sys/devices/system/cpu/{file}"));
    let is_off = read("smt/active").is_some_and(|active| active == "0");
    let was_turned_off_by_linux = match read("smt/control") {
        Some(control) => control.ends_with("off"),
        None => read("present") != read("online"),
    };
    is_off && !was_turned_off_by_linux && cpuid::is_guest(host) != Some(true)
}
