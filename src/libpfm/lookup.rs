//! Finds libpfm's events for pmuevt's commands: by a string, or by a code.

use std::sync::LazyLock;

use super::detect::perfmon_version;
use super::modifier::Layer;
use super::parsed::{Device, Named};
use super::pmu::{Build, Encoder, Kind, Pmu};
use super::record::{Event, Flags, PmuFlags, Umask};
use super::refusal::{Error, Refusal};
use super::registers::{EVENT_MASK, UMASK_SHIFT};
use super::request::{IsForeign, SplitText};
use super::table::Namesakes;
use crate::diagnostic::listed;
use crate::machine::family_of;
use crate::order::Order;
use crate::table::CpuId;

/// The version of the architectural PMU whose table has every modifier.
const FULLEST_ARCHITECTURAL: u8 = 4;

/// What a string names on a CPU: one event, or on a hybrid one for each core type that takes the string.
///
/// With `pmu::`, that PMU answers whatever the CPU. Without, the CPU's PMUs do, and then `ix86arch`, `perf` and `perf_raw`.
/// `is_foreign` tells the words that belong to other dialects, which are passed over.
pub(crate) fn resolve(text: &str, cpu: &CpuId, is_foreign: IsForeign) -> Result<Vec<Named>, Refusal> {
    let split = SplitText::of(text)?.passing_over(is_foreign);
    if let Some(prefix) = split.prefix {
        let (pmu, is_native) = by_prefix(prefix, cpu)?;
        let request = split.request(pmu, Layer::Any).ok_or_else(|| {
            let rule = format!("libpfm's {} has no event `{}`", pmu.name(), split.name.name);
            Refusal::new(Error::NotFound, &split.span, rule)
        })?;
        return Ok(vec![Named { is_native, ..Named::of(request?, true)? }]);
    }
    if split.name.is_empty() && !text.starts_with('r') {
        return Err(split.not_found());
    }
    let (mut found, mut refusal) = (Vec::new(), None::<Refusal>);
    for pmu in Pmu::searched_on(cpu).chain(common_pmus(cpu)) {
        // Once a PMU has the event, only the other core types of a hybrid are still asked.
        let is_known = !found.is_empty() || refusal.is_some();
        if is_known && (pmu.kind() != Kind::Core || pmu.is(PmuFlags::ARCHITECTURAL)) {
            break;
        }
        let names_box = || pmu.kind() == Kind::Uncore && is_only_on_some_boxes(&split, pmu, cpu);
        match split.request(pmu, Layer::Any).map(|request| Named::of(request?, names_box())) {
            Some(Ok(named)) => found.push(named),
            // The core type that knows all the words has the more telling complaint.
            Some(Err(new)) if refusal.as_ref().is_none_or(|first| first.is_unknown_word && !new.is_unknown_word) => {
                refusal = Some(new);
            }
            _ => {}
        }
    }
    if found.is_empty() { Err(refusal.unwrap_or_else(|| split.not_found())) } else { Ok(found) }
}

/// The client uncore has its fixed counter in the first box only.
fn is_only_on_some_boxes(split: &SplitText, pmu: Pmu, cpu: &CpuId) -> bool {
    let family = family_of(&pmu.record.device);
    let mut boxes =
        Pmu::searched_on(cpu).filter(|other| other.id() != pmu.id() && other.record.device.starts_with(family));
    boxes.any(|other| other.event(split.name).is_none() && Device::of(other, false) == Device::of(pmu, false))
}

/// What an event and its umasks name on each of a CPU's hardware PMUs. Any other name costs little, as nothing is explained.
pub(crate) fn exactly(name: &str, cpu: &CpuId) -> impl Iterator<Item = Named> {
    let split = SplitText::of(name).ok().filter(|split| split.prefix.is_none() && !split.name.is_empty());
    let mut pmus = split.as_ref().map(|split| pmus_with_event(split.name, cpu));
    std::iter::from_fn(move || pmus.as_mut()?.find_map(|pmu| Named::of(split.as_ref()?.umasks_only(pmu)?, false).ok()))
}

/// The cores that have an event, or if none has, the other hardware PMUs that do.
fn pmus_with_event<'a>(name: Namesakes<'a>, cpu: &CpuId) -> impl Iterator<Item = Pmu> + use<'a> {
    let mut is_on_core = false;
    let until_found = Pmu::searched_on(cpu).map_while(move |pmu| {
        let is_core = pmu.kind() == Kind::Core;
        if is_on_core && !is_core {
            return None;
        }
        let has_event = pmu.event(name).is_some();
        is_on_core |= is_core && has_event;
        Some((pmu, has_event))
    });
    until_found.filter_map(|(pmu, has_event)| has_event.then_some(pmu))
}

/// Whether a word is a umask of an event on a CPU.
pub(crate) fn has_umask(event: &str, word: &str, cpu: &CpuId) -> bool {
    let name = Namesakes::of(event);
    !name.is_empty()
        && pmus_with_event(name, cpu).any(|pmu| pmu.event(name).and_then(|event| event.umask(word)).is_some())
}

impl Pmu {
    /// The core PMU that libpfm finds on a CPU, if it has a table for that model.
    pub(crate) fn core_of(cpu: &CpuId) -> Option<Self> {
        Self::searched_on(cpu).find(|pmu| pmu.kind() == Kind::Core && !pmu.is(PmuFlags::ARCHITECTURAL))
    }
}

/// The PMUs that belong to no one model.
fn common_pmus(cpu: &CpuId) -> impl Iterator<Item = Pmu> {
    static COMMON: LazyLock<Vec<Pmu>> = LazyLock::new(|| {
        let pmus = Build::WITH_GENERIC_PMUS.into_iter().flat_map(Pmu::of);
        let common = pmus.filter(|pmu| pmu.kind() == Kind::Generic || pmu.is(PmuFlags::ARCHITECTURAL));
        common.map(|pmu| pmu.variant(FULLEST_ARCHITECTURAL)).collect()
    });
    // Most searches end before these PMUs, so the list is made only when the iterator reaches it.
    std::iter::once(&COMMON).flat_map(|common| common.iter().copied()).filter(|pmu| {
        pmu.record.build == Build::with_generic_pmus_of(cpu)
            && (pmu.kind() == Kind::Generic || perfmon_version(cpu).is_some())
    })
}

/// The PMU of a name, and whether the CPU has it.
fn by_prefix(prefix: &str, cpu: &CpuId) -> Result<(Pmu, bool), Refusal> {
    if let Some(pmu) = Pmu::on(cpu).chain(common_pmus(cpu)).find(|pmu| pmu.is_named(prefix)) {
        return Ok((pmu, true));
    }
    let pmu = Pmu::all().find(|pmu| pmu.is_named(prefix)).ok_or_else(|| {
        let names = listed(Pmu::searched_on(cpu).chain(common_pmus(cpu)).map(Pmu::name), usize::MAX);
        let refusal = Refusal::new(Error::NotFound, &(0..prefix.len()), format!("libpfm has no PMU `{prefix}`"));
        refusal.with_help(format!("for this CPU it has {names}"))
    })?;
    Ok((if pmu.is(PmuFlags::ARCHITECTURAL) { pmu.variant(FULLEST_ARCHITECTURAL) } else { pmu }, false))
}

/// Every `EVENT` and `EVENT:UMASK` of a CPU's hardware PMUs.
pub(crate) fn names(cpu: &CpuId) -> impl Iterator<Item = String> + use<> {
    let events = Pmu::searched_on(cpu).flat_map(Pmu::events);
    events.flat_map(|event| choices(event).map(move |umask| name_with(event, umask)))
}

/// The wanted ones of `names` that need no further umask or modifier.
pub(crate) fn whole_names(cpu: &CpuId, is_wanted: &dyn Fn(&str) -> bool) -> Vec<String> {
    let (mut names, mut name) = (Vec::new(), String::new());
    for pmu in Pmu::searched_on(cpu) {
        for event in pmu.events() {
            for umask in choices(event) {
                write_name(&mut name, event, umask);
                if is_wanted(&name) && Named::on_pmu(pmu, &name).is_some() {
                    names.push(name.clone());
                }
            }
        }
    }
    names
}

/// An event's umasks, or None alone if it has none.
fn choices(event: &Event) -> impl Iterator<Item = Option<&'static Umask>> + use<> {
    event.umasks().iter().map(Some).chain(event.umasks().is_empty().then_some(None))
}

fn name_with(event: &Event, umask: Option<&Umask>) -> String {
    let mut name = String::new();
    write_name(&mut name, event, umask);
    name
}

/// Puts `EVENT:UMASK` in place of the text. A CPU has thousands of names, and few of them are kept.
fn write_name(text: &mut String, event: &Event, umask: Option<&Umask>) {
    text.clear();
    text.push_str(event.name());
    if let Some(umask) = umask {
        text.extend([":", umask.name()]);
    }
}

/// The names of the events of the PMU that a prefix names.
pub(crate) fn events_of(prefix: &str, cpu: &CpuId) -> impl Iterator<Item = &'static str> + use<> {
    by_prefix(prefix, cpu).into_iter().flat_map(|(pmu, _)| pmu.events()).map(Event::name)
}

/// Each `EVENT` and `EVENT:UMASK` that gives this code on one of a CPU's devices, with aliases last.
/// A name for which that code is wrong is left out.
pub(crate) fn with_code(config: [u64; 3], cpu: &CpuId, is_device: impl Fn(Device) -> bool) -> Vec<Named> {
    let mut found = Vec::new();
    for pmu in Pmu::searched_on(cpu).filter(|&pmu| is_device(Device::of(pmu, false))) {
        for event in pmu.events() {
            let names = choices(event)
                .filter(|&umask| may_give(pmu, event, umask, config))
                .map(|umask| name_with(event, umask));
            found.extend(
                names
                    .filter_map(|name| Named::on_pmu(pmu, &name))
                    .filter(|named| named.config == config && named.correction().is_none()),
            );
        }
    }
    found.order_by_key(|named| named.encoded.request().typed.alias().is_some());
    found
}

/// A cheap test of the bits, which saves encoding most of the names that cannot give a code.
fn may_give(pmu: Pmu, event: &Event, umask: Option<&Umask>, config: [u64; 3]) -> bool {
    /// The bits of a umask that no encoder but NetBurst's moves or drops.
    const COMPARED_UMASK_BITS: u64 = 0x3f;

    if pmu.encoder() == Encoder::Netburst {
        return true;
    }
    // The code that the table has for an alias means nothing, so only the event that it reaches can be tested.
    let reached = event.alias_parts().and_then(|(name, _)| pmu.event(Namesakes::of(name))).unwrap_or(event);
    let has_number = reached.code & EVENT_MASK == config[0] & EVENT_MASK;
    let replaces_number = |umask: &Umask| umask.flags.has(Flags::REPLACES_EVENT);
    if event.alias().is_some() || umask.and_then(Umask::alias).is_some() {
        return has_number || reached.umasks().iter().any(replaces_number);
    }
    let Some(umask) = umask else { return has_number };
    let set_bits = (config[0] >> UMASK_SHIFT) | config[1];
    (has_number || replaces_number(umask)) && umask.bits & COMPARED_UMASK_BITS & !set_bits == 0
}

/// The PMUs of any CPU that know every word of a string that has no prefix: one box of each kind.
pub(crate) fn pmus_with(text: &str) -> Vec<Pmu> {
    let Some(split) = SplitText::of(text).ok().filter(|split| !split.name.is_empty()) else { return Vec::new() };
    let mut pmus: Vec<_> =
        Pmu::all().filter(|pmu| pmu.kind() != Kind::Generic && !pmu.is(PmuFlags::DEPRECATED)).collect();
    pmus.dedup_by(|later, first| later.kind() == Kind::Uncore && later.record.table == first.record.table);
    pmus.retain(|&pmu| split.umasks_only(pmu).is_some());
    pmus.dedup_by_key(|pmu| pmu.id());
    pmus
}
