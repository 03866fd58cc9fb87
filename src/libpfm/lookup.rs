//! Finds libpfm's events for pmuevt's own commands: by a string, or by a code.

use std::sync::LazyLock;

use super::detect::perfmon_version;
use super::modifier::Layer;
use super::parsed::{Device, Named};
use super::pmu::{Build, Encoder, Kind, Pmu};
use super::record::{Event, Flags, PmuFlags, Umask};
use super::refusal::{Error, Refusal};
use super::request::{IsForeign, Pieces};
use super::table::Namesakes;
use crate::diagnostic::listed;
use crate::table::CpuId;

/// The version of the architectural PMU whose table has every modifier.
const FULLEST_ARCHITECTURAL: u8 = 4;

/// What a string names on a CPU: one event, or on a hybrid one for each core type that takes the string.
///
/// With `pmu::`, that PMU answers whatever the CPU. Without, the CPU's own do, and then `ix86arch`, `perf` and `perf_raw`.
/// `is_foreign` tells the words that belong to other dialects, which are passed over.
pub(crate) fn resolve(text: &str, cpu: &CpuId, is_foreign: IsForeign) -> Result<Vec<Named>, Refusal> {
    let pieces = Pieces::of(text)?.passing_over(is_foreign);
    if let Some(prefix) = pieces.prefix {
        let (pmu, is_native) = by_prefix(prefix, cpu)?;
        let request = pieces.request(pmu, Layer::Any).ok_or_else(|| {
            let rule = format!("libpfm's {} has no event `{}`", pmu.name(), pieces.name.name);
            Refusal::new(Error::NotFound, &pieces.span, rule)
        })?;
        return Ok(vec![Named { is_native, ..Named::of(request?, true)? }]);
    }
    if pieces.name.is_empty() && !text.starts_with('r') {
        return Err(pieces.not_found());
    }
    let (mut found, mut refusal) = (Vec::new(), None::<Refusal>);
    for pmu in searched(cpu).chain(common(cpu)) {
        let is_known = !found.is_empty() || refusal.is_some();
        if is_known && (pmu.kind() != Kind::Core || pmu.is(PmuFlags::ARCHITECTURAL)) {
            break;
        }
        let names_box = || pmu.kind() == Kind::Uncore && is_only_on_some_boxes(&pieces, pmu, cpu);
        match pieces.request(pmu, Layer::Any).map(|request| Named::of(request?, names_box())) {
            Some(Ok(named)) => found.push(named),
            // The core type that knows all the words has the more telling complaint.
            Some(Err(own)) if refusal.as_ref().is_none_or(|first| first.is_unknown_word && !own.is_unknown_word) => {
                refusal = Some(own);
            }
            _ => {}
        }
    }
    if found.is_empty() { Err(refusal.unwrap_or_else(|| pieces.not_found())) } else { Ok(found) }
}

/// The client uncore has its fixed counter in the first box only.
fn is_only_on_some_boxes(pieces: &Pieces, pmu: Pmu, cpu: &CpuId) -> bool {
    searched(cpu).any(|other| other.event(pieces.name).is_none() && Device::of(other, false) == Device::of(pmu, false))
}

/// What a string without a prefix names on one PMU.
pub(crate) fn on_pmu(pmu: Pmu, text: &str) -> Option<Named> {
    Named::of(Pieces::of(text).ok()?.request(pmu, Layer::Any)?.ok()?, false).ok()
}

/// What an event and its umasks name on each of a CPU's hardware PMUs. Any other name costs little, as nothing is explained.
pub(crate) fn exactly(name: &str, cpu: &CpuId) -> impl Iterator<Item = Named> {
    let pieces = Pieces::of(name).ok().filter(|pieces| pieces.prefix.is_none() && !pieces.name.is_empty());
    let mut pmus = pieces.as_ref().map(|pieces| holders(pieces.name, cpu));
    std::iter::from_fn(move || pmus.as_mut()?.find_map(|pmu| Named::of(pieces.as_ref()?.umasks_only(pmu)?, false).ok()))
}

/// The cores that have an event, or if none has, the other hardware PMUs that do.
fn holders<'a>(name: Namesakes<'a>, cpu: &CpuId) -> impl Iterator<Item = Pmu> + use<'a> {
    let mut is_on_core = false;
    let pmus = searched(cpu).map_while(move |pmu| {
        let (is_core, has_it) = (pmu.kind() == Kind::Core, pmu.event(name).is_some());
        is_on_core |= is_core && has_it;
        (is_core || !is_on_core).then_some(has_it.then_some(pmu))
    });
    pmus.flatten()
}

/// Whether a word is a umask of an event on a CPU.
pub(crate) fn has_umask(event: &str, word: &str, cpu: &CpuId) -> bool {
    let name = Namesakes::of(event);
    !name.is_empty() && holders(name, cpu).any(|pmu| pmu.event(name).and_then(|own| own.umask(word)).is_some())
}

/// A CPU's hardware PMUs: the cores, then one box of each other kind.
fn searched(cpu: &CpuId) -> impl Iterator<Item = Pmu> + use<> {
    let mut previous = None;
    Pmu::on(cpu).filter(move |pmu| {
        !pmu.is(PmuFlags::DEPRECATED) && previous.replace(pmu.record.table) != Some(pmu.record.table)
    })
}

/// The PMUs that belong to no one model.
fn common(cpu: &CpuId) -> impl Iterator<Item = Pmu> {
    static COMMON: LazyLock<Vec<Pmu>> = LazyLock::new(|| {
        let pmus = Build::ALL.into_iter().flat_map(Pmu::of);
        let common = pmus.filter(|pmu| pmu.kind() == Kind::Generic || pmu.is(PmuFlags::ARCHITECTURAL));
        common.map(|pmu| pmu.variant(FULLEST_ARCHITECTURAL)).collect()
    });
    // Most searches end before they get here.
    std::iter::once(&COMMON).flat_map(|common| common.iter().copied()).filter(|pmu| {
        pmu.record.build == Build::of(cpu) && (pmu.kind() == Kind::Generic || perfmon_version(cpu).is_some())
    })
}

/// The PMU of a name, and whether the CPU has it.
fn by_prefix(prefix: &str, cpu: &CpuId) -> Result<(Pmu, bool), Refusal> {
    if let Some(pmu) = Pmu::on(cpu).chain(common(cpu)).find(|pmu| pmu.is_named(prefix)) {
        return Ok((pmu, true));
    }
    let pmu = Pmu::all().find(|pmu| pmu.is_named(prefix)).ok_or_else(|| {
        let own = listed(searched(cpu).chain(common(cpu)).map(Pmu::name), usize::MAX);
        let refusal = Refusal::new(Error::NotFound, &(0..prefix.len()), format!("libpfm has no PMU `{prefix}`"));
        refusal.with_help(format!("for this CPU it has {own}"))
    })?;
    Ok((if pmu.is(PmuFlags::ARCHITECTURAL) { pmu.variant(FULLEST_ARCHITECTURAL) } else { pmu }, false))
}

/// Every `EVENT` and `EVENT:UMASK` of a CPU's hardware PMUs.
pub(crate) fn names(cpu: &CpuId) -> impl Iterator<Item = String> + use<> {
    searched(cpu).flat_map(Pmu::events).flat_map(|event| choices(event).map(move |umask| name_with(event, umask)))
}

/// An event's umasks, or None alone if it has none.
fn choices(event: &Event) -> impl Iterator<Item = Option<&'static Umask>> + use<> {
    event.umasks().iter().map(Some).chain(event.umasks().is_empty().then_some(None))
}

fn name_with(event: &Event, umask: Option<&Umask>) -> String {
    umask.map_or_else(|| event.name().to_owned(), |umask| [event.name(), umask.name()].join(":"))
}

/// The names of the events of the PMU that a prefix names.
pub(crate) fn events_of(prefix: &str, cpu: &CpuId) -> impl Iterator<Item = &'static str> + use<> {
    by_prefix(prefix, cpu).into_iter().flat_map(|(pmu, _)| pmu.events()).map(Event::name)
}

/// Each `EVENT` and `EVENT:UMASK` that gives this code on one of a CPU's devices, with aliases last.
pub(crate) fn with_code(config: [u64; 3], cpu: &CpuId, is_device: impl Fn(Device) -> bool) -> Vec<Named> {
    let mut found = Vec::new();
    for pmu in searched(cpu).filter(|&pmu| is_device(Device::of(pmu, false))) {
        // Only the names whose bits allow it are encoded. An alias's own code means nothing.
        let is_sifted = pmu.encoder() != Encoder::Netburst;
        let may_give = |event: &Event, umask: Option<&Umask>| {
            let replaces = umask.is_some_and(|umask| umask.flags.has(Flags::REPLACES_EVENT));
            let has_number = replaces || (event.code ^ config[0]) & 0xff == 0;
            let has_bits = umask.is_none_or(|umask| umask.bits & 0x3f & !(config[0] >> 8 | config[1]) == 0);
            !is_sifted || event.alias().is_some() || umask.and_then(Umask::alias).is_some() || has_number && has_bits
        };
        for event in pmu.events() {
            let names = choices(event).filter(|&umask| may_give(event, umask)).map(|umask| name_with(event, umask));
            found.extend(names.filter_map(|name| on_pmu(pmu, &name)).filter(|named| named.config == config));
        }
    }
    found.sort_by_key(|named| named.encoded.request().typed.alias().is_some());
    found
}

/// The PMUs of any CPU that know every word of a string that has no prefix: one box of each kind.
pub(crate) fn pmus_with(text: &str) -> Vec<Pmu> {
    let Some(pieces) = Pieces::of(text).ok().filter(|pieces| !pieces.name.is_empty()) else { return Vec::new() };
    let mut pmus: Vec<_> =
        Pmu::all().filter(|pmu| pmu.kind() != Kind::Generic && !pmu.is(PmuFlags::DEPRECATED)).collect();
    pmus.dedup_by(|later, first| later.kind() == Kind::Uncore && later.record.table == first.record.table);
    pmus.retain(|&pmu| pieces.umasks_only(pmu).is_some());
    pmus.dedup_by_key(|pmu| pmu.id());
    pmus
}
