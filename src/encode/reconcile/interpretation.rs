//! What libpfm makes of a string, and which of our PMUs its devices are.

use std::sync::Arc;

use crate::libpfm::{Device, Named};
use crate::machine::arch::arm;
use crate::machine::{Pmu, Target};
use crate::table::CpuId;

/// What libpfm makes of a string on one kind of core.
pub(crate) struct Interpretation<'t> {
    pub named: Named,
    pub core: &'t Arc<Pmu>,
    /// Whether `named` is of another core type, and lends this one only its names and modifiers.
    pub is_borrowed: bool,
}

impl Interpretation<'_> {
    pub(crate) fn is_for(&self, pmu: &Pmu) -> bool {
        is_device(if self.is_borrowed { Device::Core } else { self.named.device }, self.core, pmu)
    }
}

/// Whether a PMU is, or is a box of, the device that libpfm names for a kind of core.
pub(super) fn is_device(device: Device, core: &Pmu, pmu: &Pmu) -> bool {
    match device {
        Device::Core => core.name() == pmu.name(),
        Device::Sysfs(name) => pmu.family() == name || pmu.name() == name,
        _ => false,
    }
}

/// Whether a family that the vendor writes as a pattern, such as `hisi_sccl*_ddrc*`, has a box.
pub(super) fn stands_for(family: &str, name: &str) -> bool {
    family.contains('*') && glob::Pattern::new(family).is_ok_and(|pattern| pattern.matches(name))
}

/// Each CPU that libpfm is asked about, with its core PMU. An x86 hybrid is one CPU to it; big.LITTLE is several.
pub(super) fn core_kinds(target: &Target) -> impl Iterator<Item = (CpuId, &Arc<Pmu>)> {
    let cores = target.cores();
    let kinds = if cores[0].architecture().core_types_share_codes() { cores } else { &cores[..1] };
    kinds.iter().map(move |core| (cpu_of(target, core), core))
}

fn cpu_of(target: &Target, core: &Pmu) -> CpuId {
    // libpfm misses Power11 and most Kraits, although they have the events of a CPU that it knows.
    if core.model().is("libpfm-by-model") {
        return core.model().id();
    }
    if core.model() == target.cpu_model() {
        return target.cpu();
    }
    let on_host = || arm::midr_of(target.host()?, *core.boxes().first()?.cpus.as_ref()?.first()?);
    on_host().unwrap_or_else(|| core.model().id())
}
