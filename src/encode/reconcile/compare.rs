//! Sets libpfm's tables beside the vendor's.

use std::sync::Arc;

use itertools::Itertools;

use super::interpretation::{core_kinds, is_device, stands_for};
use crate::catalog::{EVENT_AND_UMASK, Model, ModelSet};
use crate::diagnostic::{Code, Diagnostic};
use crate::event::{Event, Source, Style, from_entry, from_uncore_entry};
use crate::libpfm;
use crate::libpfm::{Device, Named};
use crate::machine::{Packed, Pmu, Target};

const EVENT_NUMBER: u64 = 0xff;
/// The pseudo-codes of Intel's first two fixed counters, and the general codes that count the same.
const FIXED_COUNTERS: [(u64, u64); 2] = [(0x100, 0xc0), (0x200, 0x3c)];

/// The part of a code that libpfm has room for.
pub(crate) fn words_of(event: &Event) -> [u64; 3] {
    std::array::from_fn(|word| event.words()[word])
}

/// The vendor's event of this name on a PMU, or on the free-running counters beside it, which libpfm does not tell apart.
pub(crate) fn vendors_event(target: &Target, pmu: &Arc<Pmu>, name: &str) -> Option<Result<Event, Diagnostic>> {
    let mut found = None;
    for entry in pmu.tables().named(name) {
        if pmu.has(entry) {
            found = Some(from_entry(pmu, entry));
        } else if stands_for(entry.pmu(), pmu.name()) {
            let on_box = |event| Event { variant: format!(":{}", pmu.name()), ..event };
            found = Some(from_entry(pmu, entry).map(on_box));
        } else if !pmu.is_core() && entry.pmu().starts_with(pmu.family()) && found.is_none() {
            found = Some(from_uncore_entry(target, entry));
        }
    }
    found
}

/// A warning if libpfm's code on a PMU, for the name of an event of the vendor's, is another one.
pub(crate) fn differs(vendors: &Event, pmu: &Arc<Pmu>, libpfms: [u64; 3]) -> Option<Diagnostic> {
    let ours = words_of(vendors);
    let counts_the_same = |&(fixed, general): &(u64, u64)| {
        libpfms[0] & EVENT_AND_UMASK == fixed
            && [(libpfms[0] & !EVENT_AND_UMASK) | general, libpfms[1], libpfms[2]] == ours
    };
    if libpfms == ours || pmu.is_x86_core() && FIXED_COUNTERS.iter().any(counts_the_same) {
        return None;
    }
    let counter_field = pmu.format().field("pmc").map_or(0, |field| field.bits.mask);
    let is_other_counter = (libpfms[0] ^ ours[0]) & !counter_field == 0 && libpfms[1..] == ours[1..];
    let help = if is_other_counter {
        "they differ only in pmc, the counter; on another counter a code may be another event"
    } else {
        ""
    };
    let [libpfms, ours] = both_codes(vendors, pmu, libpfms);
    let message = format!("{}: libpfm gives {libpfms}; the vendor's table gives {ours}, and is used", vendors.name);
    Some(Diagnostic::warning(Code::LibpfmDiffers, message).with_help(help))
}

/// The warning for a name that only libpfm has, where data/libpfm-fixes.tsv has given it another code.
pub(crate) fn corrected(event: &Event, libpfms: [u64; 3]) -> Diagnostic {
    let [libpfms, ours] = both_codes(event, &event.pmu, libpfms);
    Diagnostic::warning(
        Code::LibpfmDiffers,
        format!("{}: libpfm gives {libpfms}, which is wrong; {ours} is used", event.name),
    )
}

fn both_codes(vendors: &Event, pmu: &Arc<Pmu>, libpfms: [u64; 3]) -> [String; 2] {
    // This keeps the vendor's choice among fields that overlap.
    let mut packed = if pmu.name() == vendors.pmu.name() { vendors.packed() } else { Packed::default() };
    packed.config[..3].copy_from_slice(&libpfms);
    [Event::new("", Source::Raw, pmu, packed), vendors.as_raw()].map(|event| event.perf(Style::Register))
}

/// A warning if libpfm has another code for a name of the vendor's.
pub(crate) fn conflict_with_libpfm(target: &Target, event: &Event) -> Option<Diagnostic> {
    if event.source != Source::Vendor {
        return None;
    }
    let entry = event.entry?;
    let (config, pmu) = core_kinds(target).find_map(|(cpu, core)| {
        libpfm::exactly(entry.name(), &cpu).find_map(|named| match named.device {
            device if is_device(device, core, &event.pmu) => Some((named.config, Arc::clone(&event.pmu))),
            Device::Sysfs(name) if event.pmu.family().starts_with(name) => Some((named.config, target.pmu(name)?)),
            _ => None,
        })
    })?;
    if config == words_of(event) {
        return None;
    }
    differs(&from_entry(&event.pmu, entry).ok()?, &pmu, config)
}

/// A warning if the vendor contradicts the code of a name that only libpfm has, or a part that the code is built from.
pub(crate) fn doubt(target: &Target, pmu: &Arc<Pmu>, named: &Named, name: &str) -> Option<Diagnostic> {
    // A number in place of the umasks takes only the event number from them.
    let compared = if named.has_raw_umask() { EVENT_NUMBER } else { EVENT_AND_UMASK };
    let common = pmu.common_tables().and_then(|tables| from_entry(pmu, tables.named(name).pop()?).ok());
    let mut umasks = named.ingredients();
    // This spares dozens of look-ups for an offcore event, which the vendor has under another name.
    if named.has_raw_umask() && pmu.tables().entries_starting(named.event()).next().is_none() {
        umasks.clear();
    }
    let parts = umasks.into_iter().filter_map(|umask| {
        let name = [named.event(), umask].join(":");
        Some((vendors_event(target, pmu, &name)?.ok()?, Named::on_pmu(named.pmu(), &name)?.config))
    });
    let mut pairs = common.map(|event| (event, named.config)).into_iter().chain(parts);
    let is_wrong = |(vendors, libpfms): &(Event, [u64; 3])| (vendors.config() ^ libpfms[0]) & compared != 0;
    let (vendors, libpfms) = if named.has_raw_umask() { pairs.next().filter(is_wrong) } else { pairs.find(is_wrong) }?;
    let [libpfms, ours] = both_codes(&vendors, pmu, libpfms);
    let message = format!(
        "{name} keeps libpfm's code, which is in doubt: for {}, libpfm gives {libpfms} and the vendor gives {ours}",
        vendors.name
    );
    Some(Diagnostic::warning(Code::LibpfmDiffers, message))
}

/// The events of libpfm's that have this code.
pub(crate) fn libpfm_names_of(target: &Target, event: &Event) -> Vec<Event> {
    let found = core_kinds(target)
        .map(|(cpu, core)| libpfm::with_code(words_of(event), &cpu, |device| is_device(device, core, &event.pmu)));
    // The boxes of a family may have tables of their own, with the same names.
    let names = found.flatten().map(|named| named.name()).unique();
    names.map(|name| Event::new(name, Source::Libpfm, &event.pmu, event.packed())).collect()
}

/// The models on which libpfm has this name.
pub(crate) fn models_with_libpfm_name(name: &str) -> ModelSet {
    let models = libpfm::pmus_with(name).into_iter().filter_map(|pmu| Some(Model::of(&pmu.first_cpu()?)));
    models.filter(|model| !model.is_fallback()).collect()
}
