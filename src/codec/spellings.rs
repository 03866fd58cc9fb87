//! How other tools write an event.

use super::{Encoding, Source, libpfm};
use crate::catalog::{Entry, same_name};
use crate::target::Target;

/// Each tool that has a name for the event's code, with that name.
///
/// perf's and libpfm's come from their tables. The others follow from those tools' rules for Intel's names.
pub fn spellings(target: &Target, event: &Encoding) -> Vec<(&'static str, String)> {
    let names = super::names_of(target, event);
    let own = names.iter().find(|named| named.name == event.name && named.source == Source::Vendor);
    let entry = own.or(names.first()).and_then(|named| named.entry);
    let intels = entry.filter(|_| event.pmu.model().is("intel") && event.source != Source::Software);
    let theirs = if event.is_unmapped { Vec::new() } else { libpfm::names_of(target, event) };
    let libpfms = theirs.iter().find(|named| same_name(&named.name, &event.name)).or(theirs.first());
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
fn in_perf(event: &Encoding, entry: Option<Entry>, names: &[Encoding]) -> Option<String> {
    let is_perfs = |named: &&Encoding| matches!(named.source, Source::Generic | Source::Sysfs | Source::Software);
    let name = match entry.filter(|entry| !entry.is_corrected()) {
        Some(entry) if event.pmu.tables().named(entry.name()).contains(&entry) => entry.name().to_lowercase(),
        _ => names.iter().find(is_perfs)?.name.to_string(),
    };
    let needs_pmu =
        if event.pmu.is_core() { !event.pmu.is_only_core() } else { entry.is_none() || event.pmu.is_one_box() };
    Some(if needs_pmu { format!("{}/{name}/", event.pmu.name()) } else { name })
}

fn in_likwid(event: &Encoding, entry: Entry) -> Option<String> {
    let mask = event.config()[1];
    if entry.twin_code().is_some() && mask != 0 {
        return Some(format!("OFFCORE_RESPONSE_0_OPTIONS:PMC0:MATCH0={:#x}:MATCH1={:#x}", mask & 0xffff, mask >> 16));
    }
    let without_unit = entry.name().strip_prefix("UNC_").and_then(|rest| rest.split_once('_'));
    // LIKWID has names of its own for the fixed counters, and none for most filters.
    let follows_rule = mask == 0 && !entry.counters().to_lowercase().contains("fixed");
    follows_rule.then(|| without_unit.map_or(entry.name(), |(_, name)| name).replace('.', "_"))
}
