//! Intel's core PMUs, and the client uncore that has the same selector.

use super::{ENABLE, Field, Packed, default_levels, with_modifiers};
use crate::libpfm::modifier::{Modifier, Role};
use crate::libpfm::pmu::Encoder;
use crate::libpfm::record::{Flags, PmuFlags};
use crate::libpfm::refusal::{Error, Refusal};
use crate::libpfm::selection::{Selection, fixed_modifier};

const DEFAULT_LOAD_LATENCY: u64 = 3;
/// The threshold's place in MSR_PEBS_FRONTEND, and its default there.
const FRONT_END_THRESHOLD: u64 = 0xfff << 8;
const DEFAULT_FRONT_END_THRESHOLD: u64 = 1 << 8;

pub(super) fn pack(selection: &Selection) -> Packed {
    let (request, flags) = (&selection.request, selection.request.event.flags);
    let replacement = request.umasks().rfind(|(umask, _)| umask.flags.has(Flags::REPLACES_EVENT));
    let event = replacement.map_or(request.code, |(umask, _)| request.code & !0xff | umask.code & 0xff);
    let [mut selector, mut latency, mut threshold] = with_modifiers(request, event);
    let mut bits = selection.bits();
    if flags.has(Flags::FRONT_END) && selection.has(Flags::FRONT_END_THRESHOLD) {
        let first_set = [bits & FRONT_END_THRESHOLD, threshold].into_iter().find(|&threshold| threshold != 0);
        threshold = first_set.unwrap_or(DEFAULT_FRONT_END_THRESHOLD);
        bits |= threshold;
    }
    let mut second = (flags.has(Flags::OFFCORE) || flags.has(Flags::FRONT_END)).then(|| std::mem::take(&mut bits));
    if selection.has(Flags::LOAD_LATENCY) {
        latency = if latency == 0 { DEFAULT_LOAD_LATENCY } else { latency };
        second = Some(latency);
    }
    selector |= bits << 8 | default_levels(request) | ENABLE;
    Packed::new([selector, latency, threshold], &[selector, second.unwrap_or(0)][..1 + usize::from(second.is_some())])
}

pub(super) fn check(selection: &Selection, packed: &Packed) -> Result<(), Refusal> {
    let request = &selection.request;
    let given = |role| request.own_modifiers().find(|(modifier, ..)| modifier.role == role);
    let value = |role| {
        let modifier = Modifier::among(Encoder::Intel, u32::MAX).find(|modifier| modifier.role == role);
        modifier.map_or(0, |modifier| Field::of(modifier, request).read(&packed.registers))
    };
    if let Some((modifier, asked, term)) = given(Role::FrontEnd)
        && let Some((umask, _)) = request.umasks().find(|(umask, _)| modifier.is_in(umask.fixed))
        && value(Role::FrontEnd) != asked
    {
        return Err(fixed_modifier(umask, modifier, value(Role::FrontEnd), term));
    }
    if let Some((.., term)) = given(Role::LoadLatency).filter(|_| !selection.has(Flags::LOAD_LATENCY)) {
        let refusal = Refusal::new(Error::Attribute, &term.span, "ldlat needs a load-latency umask beside it");
        let umask = request.event.umasks().iter().find(|umask| umask.flags.has(Flags::LOAD_LATENCY));
        return Err(refusal.with_help(umask.map(|umask| format!("use {}", umask.name())).unwrap_or_default()));
    }
    if request.pmu.is(PmuFlags::EDGE_NEEDS_THRESHOLD) && value(Role::Edge) == 1 && value(Role::Threshold) == 0 {
        let span = given(Role::Edge).map_or(&request.span, |(.., term)| &term.span);
        let refusal = Refusal::new(Error::Attribute, span, "on this CPU, e counts nothing without a threshold");
        return Err(refusal.with_help("add c=1 to count how often the event starts"));
    }
    Ok(())
}
