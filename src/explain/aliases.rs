//! An event's other names: on its own CPU, and in other tools.

use std::sync::Arc;

use crate::catalog::{Architectural, Entry, Generic};
use crate::encode::{GENERIC_EVENT, Tool, architectural_event, exact_spelling, libpfm_names_of};
use crate::event::{Event, EventCode, Source, from_alias, from_entry, from_generic};
use crate::machine::{Config, Pmu, Target};

/// Each tool that has a name for the event's code, with that name. For a family of boxes, libpfm and LIKWID name the first.
///
/// VTune and ocperf read Intel's own tables. The other spellings are checked against their tools' tables.
/// Each has one item, or one for each box where the tool cannot name a family.
/// `names` is what [`names_of`] gives for the event.
pub(crate) fn spellings(target: &Target, event: &Event, names: &[Event]) -> Vec<(&'static str, Vec<String>)> {
    let vendors = names.iter().find(|named| named.name == event.name && named.source == Source::Vendor);
    let entry = vendors.or(names.first()).and_then(|named| named.entry);
    let intels = if event.pmu.model().is_intel() && event.source != Source::Software { entry } else { None };
    let in_tool = |tool| exact_spelling(target, event, tool).filter(|items| !items.is_empty());
    let spellings = [
        ("perf", in_perf(event, entry, names).map(|name| vec![name])),
        ("libpfm", in_tool(Tool::Libpfm)),
        ("VTune", intels.map(|entry| vec![entry.name().to_owned()])),
        ("LIKWID", in_tool(Tool::Likwid).filter(|items| !items[0].starts_with(GENERIC_EVENT))),
        ("ocperf", intels.map(|entry| vec![entry.name().to_lowercase()])),
        ("pcm", in_tool(Tool::Pcm)),
    ];
    spellings.into_iter().filter_map(|(tool, name)| Some((tool, name?))).collect()
}

/// None where perf has no name for the code, or one that it encodes wrongly.
fn in_perf(event: &Event, entry: Option<Entry>, names: &[Event]) -> Option<String> {
    let is_perfs = |named: &&Event| matches!(named.source, Source::Generic | Source::Sysfs | Source::Software);

    let has_table = !event.pmu.is_core() || event.pmu.model().has_table_in_perf();
    let name = match entry.filter(|entry| has_table && !entry.is_corrected()) {
        Some(entry) if event.pmu.tables().named(entry.name()).contains(&entry) => entry.name().to_lowercase(),
        _ => names.iter().find(is_perfs)?.name.to_string(),
    };
    let needs_pmu =
        if event.pmu.is_core() { !event.pmu.is_only_core() } else { entry.is_none() || event.pmu.is_one_box() };
    Some(if needs_pmu { format!("{}/{name}/", event.pmu.name()) } else { name })
}

/// Every event with the same code on the same PMU, the vendor's first. Each has the modifiers of the one given.
pub(crate) fn names_of(target: &Target, event: &Event) -> Vec<Event> {
    if event.is_left_to_kernel() {
        return vec![event.clone()];
    }
    let pmu = &event.pmu;
    let mut names: Vec<_> =
        event.entries_with_code().into_iter().filter_map(|entry| from_entry(pmu, entry).ok()).collect();
    let has_vendor_name = !names.is_empty();
    let mut others: Vec<_> = if has_vendor_name { Vec::new() } else { libpfm_names_of(target, event) };
    let alternative = pmu.alternative_code(event.config());
    let is_the_code = |words: &Config| *words == event.words() || Some(words[0]) == alternative;
    // Making those events takes far longer than all the rest, and few codes have such a name.
    let common_codes = pmu.common_codes.get_or_init(|| common_events(target, pmu).iter().map(Event::words).collect());
    if common_codes.iter().any(is_the_code) {
        others.extend(common_events(target, pmu));
    }
    for other in others.into_iter().filter(|other| !other.is_left_to_kernel() && is_the_code(&other.words())) {
        if !names.iter().any(|named| named.name.eq_ignore_ascii_case(&other.name)) {
            names.push(other);
        }
    }
    for named in &mut names {
        // An offcore event may have been found by its code for the second register.
        if let EventCode::Config(packed) = &mut named.code {
            packed.config = event.words();
        }
        named.modifiers = event.modifiers;
        named.pmu = Arc::clone(pmu);
    }
    names
}

/// The events whose names are not the vendor's table's: architectural, generic and the driver's.
fn common_events(target: &Target, pmu: &Arc<Pmu>) -> Vec<Event> {
    let mut events = Vec::new();
    if pmu.is_core() {
        if pmu.model().is_intel() {
            events.extend(Architectural::all().filter_map(|intels| architectural_event(target, pmu, intels)));
        }
        events.extend(Generic::all().filter_map(|generic| from_generic(pmu, generic).ok()));
    }
    events.extend(pmu.aliases().iter().filter_map(|alias| from_alias(pmu, alias.clone()).ok()));
    events
}
