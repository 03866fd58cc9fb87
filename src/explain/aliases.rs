//! An event's other names: on its own CPU, and in other tools.

use std::sync::Arc;

use super::unknown_code::OFFCORE_REQUEST;
use crate::catalog::{Architectural, Entry, Generic, same_name};
use crate::encode::{architectural_event, libpfm_names_of};
use crate::event::{Event, EventCode, Source, from_alias, from_entry, from_generic};
use crate::machine::Target;

/// Each tool that has a name for the event's code, with that name.
///
/// perf's and libpfm's come from their tables. The others follow from those tools' rules for Intel's names.
pub(crate) fn spellings(target: &Target, event: &Event) -> Vec<(&'static str, String)> {
    let names = names_of(target, event);
    let vendors = names.iter().find(|named| named.name == event.name && named.source == Source::Vendor);
    let entry = vendors.or(names.first()).and_then(|named| named.entry);
    let intels = if event.pmu.model().is_intel() && event.source != Source::Software { entry } else { None };
    let in_libpfm = if event.is_left_to_kernel() { Vec::new() } else { libpfm_names_of(target, event) };
    let libpfms = in_libpfm.iter().find(|named| same_name(&named.name, &event.name)).or(in_libpfm.first());
    let spellings = [
        ("perf", in_perf(event, entry, &names)),
        ("libpfm", libpfms.map(|named| named.name.to_string())),
        ("VTune", intels.map(|entry| entry.name().to_owned())),
        ("LIKWID", intels.and_then(|entry| in_likwid(event, entry))),
        ("ocperf", intels.map(|entry| entry.name().to_lowercase())),
    ];
    spellings.into_iter().filter_map(|(tool, name)| Some((tool, name?))).collect()
}

/// None where perf has no name for the code, or one that it encodes wrongly.
fn in_perf(event: &Event, entry: Option<Entry>, names: &[Event]) -> Option<String> {
    let is_perfs = |named: &&Event| matches!(named.source, Source::Generic | Source::Sysfs | Source::Software);
    let name = match entry.filter(|entry| !entry.is_corrected()) {
        Some(entry) if event.pmu.tables().named(entry.name()).contains(&entry) => entry.name().to_lowercase(),
        _ => names.iter().find(is_perfs)?.name.to_string(),
    };
    let needs_pmu =
        if event.pmu.is_core() { !event.pmu.is_only_core() } else { entry.is_none() || event.pmu.is_one_box() };
    Some(if needs_pmu { format!("{}/{name}/", event.pmu.name()) } else { name })
}

fn in_likwid(event: &Event, entry: Entry) -> Option<String> {
    let mask = event.config1();
    if entry.second_offcore_code().is_some() && mask != 0 {
        return Some(format!(
            "OFFCORE_RESPONSE_0_OPTIONS:PMC0:MATCH0={:#x}:MATCH1={:#x}",
            mask & OFFCORE_REQUEST,
            mask >> OFFCORE_REQUEST.count_ones()
        ));
    }
    let without_unit = entry.name().strip_prefix("UNC_").and_then(|rest| rest.split_once('_'));
    // LIKWID has names of its own for the fixed counters, and none for most filters.
    let follows_rule = mask == 0 && !entry.counters().to_lowercase().contains("fixed");
    follows_rule.then(|| without_unit.map_or(entry.name(), |(_, name)| name).replace('.', "_"))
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
    if pmu.is_core() {
        if pmu.model().is_intel() {
            others.extend(Architectural::all().filter_map(|intels| architectural_event(target, pmu, intels)));
        }
        others.extend(Generic::all().filter_map(|generic| from_generic(pmu, generic).ok()));
    }
    others.extend(pmu.aliases().iter().filter_map(|alias| from_alias(pmu, alias.clone()).ok()));
    for other in others.into_iter().filter(|other| !other.is_left_to_kernel() && other.words() == event.words()) {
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
