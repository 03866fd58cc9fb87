//! The argument of `likwid-perfctr -g`, in which each event names the counter that it runs on.

use std::collections::HashSet;
use std::fmt::Write;

use super::counters::allowed_counters;
use super::tool::{Reason, refuse_all_but};
use crate::diagnostic::{Code, Diagnostic};
use crate::encode::likwid::{event_of_likwid, is_likwid_namesake, means_another_event};
use crate::encode::shared_registers::{Registers, SPLIT_THE_LIST};
use crate::encode::tool_lists::{LikwidEvent, LikwidList};
use crate::event::Event;
use crate::machine::{Config, Target};
use crate::order::Order;
use crate::syntax::LikwidCounter;

/// LIKWID's name for an event that its list lacks.
pub(crate) const GENERIC_EVENT: &str = "GENERIC_EVENT";

/// The fields for which LIKWID's core counters have an option. Only the first takes a value.
const OPTIONS: [(&str, &str); 5] =
    [("cmask", "THRESHOLD"), ("inv", "INVERT"), ("edge", "EDGEDETECT"), ("any", "ANYTHREAD"), ("in_tx", "IN_TRANS")];
/// The event numbers whose offcore register LIKWID programs.
const OFFCORE_EVENTS: [u64; 2] = [0xb7, 0xbb];
/// The request bits of an offcore mask that LIKWID passes on for every CPU, and the width of the requests.
const OFFCORE_REQUESTS: u64 = 0x8fb7;
const OFFCORE_REQUEST_BITS: u32 = 16;
/// AMD's event for floating-point operations, which can rise by more than a counter takes in a cycle.
const AMD_FLOPS: u64 = 0x03;

/// One way to count an event.
struct Placement {
    name: &'static str,
    /// One counter, under its name in each box.
    counters: Vec<String>,
    options: String,
}

/// The items of each event, in order. No two of them share a counter.
pub(super) fn spell(
    target: &Target,
    events: &[Event],
    warnings: &mut Vec<Diagnostic>,
) -> Vec<Result<Vec<String>, Reason>> {
    let Some(list) = LikwidList::of(target.cpu_model()) else {
        return vec![Err(format!("we have no list of its events for {}", target.cpu_model().title())); events.len()];
    };
    let (_, events) = Registers::shared_by(events);
    let placements: Vec<_> =
        events.iter().map(|event| placements(list, event.as_ref().map_err(Clone::clone)?, warnings)).collect();
    // The events with the fewest counters to choose from go first.
    let mut order: Vec<_> = (0..events.len()).collect();
    order.order_by_key(|&index| placements[index].as_ref().map_or(0, |choices| distinct_counters(choices)));
    let mut taken = HashSet::new();
    let mut results = vec![Ok(Vec::new()); events.len()];
    for index in order {
        results[index] = placements[index].as_ref().map_err(Clone::clone).and_then(|choices| {
            let free = choices.iter().find(|choice| choice.counters.iter().all(|counter| !taken.contains(counter)));
            let Placement { name, counters, options } =
                free.ok_or_else(|| format!("the other events take all of its counters; {SPLIT_THE_LIST}"))?;
            taken.extend(counters);
            Ok(counters.iter().map(|counter| format!("{name}:{counter}{options}")).collect())
        });
    }
    results
}

fn distinct_counters(placements: &[Placement]) -> usize {
    placements.iter().map(|placement| &placement.counters).collect::<HashSet<_>>().len()
}

/// Every way to count an event, the best first.
fn placements(list: &LikwidList, event: &Event, warnings: &mut Vec<Diagnostic>) -> Result<Vec<Placement>, Reason> {
    if event.is_taken_by_name() || event.pmu.is_software() {
        return Err("it takes only the codes of hardware events".to_owned());
    }
    refuse_all_but(event, if event.pmu.is_core() { "uk" } else { "" }, &[])?;
    if event.modifiers.exclude_user() {
        return Err("it always counts user mode".to_owned());
    }
    let counts_kernel = event.pmu.is_core() && !event.modifiers.exclude_kernel();
    let mut placements = Vec::new();
    for (name, row, options) in names(list, event) {
        for counters in counters_for(event, row) {
            // The top-down shares follow the modes of the counter of slots.
            let takes_kernel = counts_kernel && list.takes("KERNEL") && !counters[0].starts_with("TMA");
            let options = if takes_kernel { format!("{options}:KERNEL") } else { options.clone() };
            placements.push(Placement { name, counters, options });
        }
    }
    if placements.is_empty() {
        return Err("its list has no event that is surely this one, and its options cannot make one".to_owned());
    }
    if counts_kernel && !list.takes("KERNEL") {
        let warning = Diagnostic::warning(Code::ModifierDropped, "on this CPU, LIKWID counts user mode only");
        warnings.push(warning.with_help("write :u after an event to ask for just that"));
    }
    if event.pmu.is_core() && event.field("event") == AMD_FLOPS && list.events().any(|row| row.name() == "MERGE") {
        let message = "LIKWID counts too few unless it is on an even counter, and the event MERGE on the next one";
        warnings.push(Diagnostic::warning(Code::KnownTrap, message).about(event.full_name()));
    }
    Ok(placements)
}

/// The names that give the event's code, each with the row that says which counters it may use, and with its options.
fn names(list: &LikwidList, event: &Event) -> Vec<(&'static str, LikwidEvent, String)> {
    let pmu = &event.pmu;
    let is_on_pmu =
        |row: &LikwidEvent| if pmu.is_core() { row.is_core() } else { [pmu.name(), pmu.family()].contains(&row.pmu()) };
    let number = format!("event={:#x}", event.field("event"));
    let mut found = Vec::new();
    for row in list.events().filter(|row| row.has_first_term(&number) && is_on_pmu(row)) {
        if let Some(options) = event_of_likwid(pmu, row).and_then(|base| options_on_top_of(base.words(), list, event))
            && (options.is_empty() || is_general(row))
            && (event.entry.is_some_and(|entry| options.is_empty() && is_likwid_namesake(entry, row))
                || !means_another_event(pmu, row))
        {
            found.push((row.name(), row, options));
        }
    }
    // LIKWID shows an event under its name, so one that the user knows comes first.
    let entries = event.entries_with_code();
    found.order_by_key(|(_, row, options)| {
        let is_namesake = event.entry.iter().chain(&entries).any(|&entry| is_likwid_namesake(entry, *row));
        (is_general(*row), row.name() != event.name, !is_namesake, options.len())
    });
    if pmu.is_core() && found.iter().all(|(_, row, _)| !is_general(*row)) {
        found.extend(as_generic_event(list, event));
    }
    found
}

/// Whether it runs on the core's general counters.
fn is_general(row: LikwidEvent) -> bool {
    row.counters().first().is_some_and(|counter| counter[0].starts_with("PMC"))
}

fn as_generic_event(list: &LikwidList, event: &Event) -> Option<(&'static str, LikwidEvent, String)> {
    let (number, umask) = (event.field("event"), event.field("umask"));
    // On x86, the event number 0 stands for a fixed counter. And the offcore events need their own names.
    if event.pmu.is_x86_core() && (number == 0 && event.pmu.model().is_intel() || event.config1() != 0) {
        return None;
    }
    let terms = [("event", number), ("umask", umask)].into_iter().filter(|&(_, value)| value != 0);
    let options = options_on_top_of(event.pmu.format().pack(terms).ok()?.config, list, event)?;
    let on_any_counter = list.events().find(|&row| row.is_core() && is_general(row) && row.counters().len() > 1)?;
    Some((GENERIC_EVENT, on_any_counter, format!(":CONFIG={number:#x}:UMASK={umask:#x}{options}")))
}

/// The options that turn a code into the event's. None if there are no such options.
fn options_on_top_of(mut code: Config, list: &LikwidList, event: &Event) -> Option<String> {
    let mut options = String::new();
    if code == event.words() || !event.pmu.is_core() {
        return (code == event.words()).then_some(options);
    }
    for (field, option) in OPTIONS {
        let (Some(bits), value) = (event.pmu.format().bits(field), event.field(field)) else { continue };
        if value != 0 && bits.gather(&code) == 0 && list.takes(option) {
            code[bits.word] |= bits.spread(value)?;
            let _ =
                if field == "cmask" { write!(options, ":{option}={value:#x}") } else { write!(options, ":{option}") };
        }
    }
    let (requests, responses) = (u64::from(event.config1() as u16), event.config1() >> OFFCORE_REQUEST_BITS);
    let is_offcore = event.pmu.model().is_intel() && OFFCORE_EVENTS.contains(&event.field("event"));
    if is_offcore && code[1] == 0 && event.config1() != 0 && requests & !OFFCORE_REQUESTS == 0 {
        code[1] = event.config1();
        let _ = write!(options, ":MATCH0={requests:#x}:MATCH1={responses:#x}");
    }
    // With EDGEDETECT, LIKWID always sets the lowest bit of the threshold.
    let gets_other_threshold = event.field("edge") != 0 && event.field("cmask") & 1 == 0;
    (code == event.words() && !gets_other_threshold).then_some(options)
}

/// The counters that both LIKWID and the vendor allow, each under its names in the event's boxes.
fn counters_for(event: &Event, row: LikwidEvent) -> Vec<Vec<String>> {
    let pmu = &event.pmu;
    let mut counters = row.counters();
    if is_general(row) && pmu.model().is_intel() {
        let allowed = allowed_counters(event);
        counters.retain(|names| allowed.iter().any(|number| names[0] == format!("PMC{number}")));
    }
    for names in &mut counters {
        if pmu.is_one_box() && row.pmu() != pmu.name() {
            let box_of = |name: &str| LikwidCounter::parse(name)?.box_among(1);
            names.retain(|name| box_of(name).is_some_and(|number| pmu.name() == format!("{}_{number}", pmu.family())));
        }
        names.truncate(pmu.box_count());
    }
    counters.retain(|names| !names.is_empty());
    counters
}
