//! The registers beside Intel's counters, which all the events of a run share.
//!
//! Linux hands them out by itself. LIKWID and pcm program what they are given, so their lists must agree on them.

use std::collections::HashMap;

use crate::catalog::{EVENT_AND_UMASK, Entry, Filter};
use crate::event::{Event, EventCode};
use crate::order::Order;

/// A register of the core that Linux fills from config1.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, strum::Display)]
pub(super) enum Register {
    #[strum(to_string = "offcore response")]
    FirstOffcore,
    #[strum(to_string = "offcore response")]
    SecondOffcore,
    #[strum(to_string = "load latency")]
    LoadLatency,
    #[strum(to_string = "frontend")]
    Frontend,
}

impl Register {
    /// The register that goes with a core event's number and umask.
    pub(super) fn of(event: &Event) -> Option<Self> {
        let (_, entry) = entry_with_register(event)?;
        let is_second = entry.second_offcore_code() == Some(event.config() & EVENT_AND_UMASK);
        entry.terms().find_map(|(term, _)| match term {
            "offcore_rsp" if is_second => Some(Self::SecondOffcore),
            "offcore_rsp" => Some(Self::FirstOffcore),
            "ldlat" => Some(Self::LoadLatency),
            "frontend" => Some(Self::Frontend),
            _ => None,
        })
    }
}

/// An entry that has the event's number and umask and a value in config1, with its config.
fn entry_with_register(event: &Event) -> Option<(u64, Entry)> {
    let users = event.pmu.codes().iter().filter(|(code, _)| code[1] != 0);
    let users = users.filter(|(code, entry)| entry.has_event_and_umask(code[0], event.config()));
    // A few of Atom's offcore events fit one register only, and so do not show that there are two.
    users.map(|&(code, entry)| (code[0], entry)).min_by_key(|(_, entry)| entry.second_offcore_code().is_none())
}

/// The bits of config1 that a box's event depends on.
pub(super) fn filter_bits(event: &Event) -> u64 {
    let filters = Filter::loaded_for(event.pmu.model(), event.pmu.family(), event.config());
    filters.fold(0, |bits, filter| bits | filter.bits)
}

/// What the events of one run have put into the registers.
#[derive(Default)]
pub(super) struct Registers {
    of_cores: HashMap<Register, u64>,
    /// For each PMU, the bits of its filters that are spoken for, and their value.
    filters: HashMap<String, (u64, u64)>,
}

impl Registers {
    /// Also gives the events, in their order, each with the code for the offcore register that it got. An error is
    /// the reason why the event has no room.
    pub(super) fn shared_by(events: &[Event]) -> (Self, Vec<Result<Event, String>>) {
        let mut registers = Self::default();
        let mut results: Vec<_> = events.iter().cloned().map(Ok).collect();
        // The events that fit one register only go first.
        let mut order: Vec<_> = (0..events.len()).collect();
        order.order_by_key(|&index| events[index].entry.is_some_and(|entry| entry.second_offcore_code().is_some()));
        for index in order {
            let event = &events[index];
            if event.pmu.is_core() {
                results[index] = registers.claim_for_core(event);
            } else if let Err(reason) = registers.claim_filters(event) {
                results[index] = Err(reason);
            }
        }
        (registers, results)
    }

    pub(super) fn value(&self, register: Register) -> Option<u64> {
        self.of_cores.get(&register).copied()
    }

    pub(super) fn filters_of(&self, pmu: &str) -> u64 {
        self.filters.get(pmu).map_or(0, |&(_, value)| value)
    }

    fn claim_for_core(&mut self, event: &Event) -> Result<Event, String> {
        let value = event.config1();
        let Some(own) = (value != 0).then(|| Register::of(event)).flatten() else { return Ok(event.clone()) };
        let mut choices = vec![(own, event.clone())];
        choices.extend(on_other_offcore_register(event, own));
        let shared = choices.iter().position(|(register, _)| self.value(*register) == Some(value));
        let free = || choices.iter().position(|(register, _)| self.value(*register).is_none());
        let Some(position) = shared.or_else(free) else {
            let registers = if choices.len() > 1 { "both of the" } else { "the" };
            let plural = if choices.len() > 1 { "s" } else { "" };
            return Err(format!("other events need {registers} {own} register{plural}; {SPLIT_THE_LIST}"));
        };
        let (register, event) = choices.swap_remove(position);
        self.of_cores.insert(register, value);
        Ok(event)
    }

    fn claim_filters(&mut self, event: &Event) -> Result<(), String> {
        let bits = filter_bits(event) | event.config1();
        let (taken, value) = self.filters.entry(event.pmu.name().to_owned()).or_default();
        if (*value ^ event.config1()) & *taken & bits != 0 {
            return Err(format!("another event needs other values in the filters of its box; {SPLIT_THE_LIST}"));
        }
        *taken |= bits;
        *value |= event.config1();
        Ok(())
    }
}

/// The cure for a list that does not fit.
pub(super) const SPLIT_THE_LIST: &str = "`pmuevt plan` splits a list into groups that fit";

fn on_other_offcore_register(event: &Event, own: Register) -> Option<(Register, Event)> {
    let (first_code, entry) = entry_with_register(event)?;
    let second_code = event.entry.unwrap_or(entry).second_offcore_code()?;
    let (register, code) = match own {
        Register::FirstOffcore => (Register::SecondOffcore, second_code),
        Register::SecondOffcore => (Register::FirstOffcore, first_code & EVENT_AND_UMASK),
        Register::LoadLatency | Register::Frontend => return None,
    };
    let mut packed = event.packed();
    packed.config[0] = (packed.config[0] & !EVENT_AND_UMASK) | code;
    Some((register, Event { code: EventCode::Config(packed), ..event.clone() }))
}
