//! What libpfm asks of the machine that it runs on, answered for this host, another host or a CPU model.

use std::collections::BTreeMap;
use std::sync::{Mutex, PoisonError};

use super::pmu::{Build, Kind, Pmu};
use super::record::{Event, Flags, PmuFlags};
use crate::machine::arch::power;
use crate::machine::{Host, TYPE_RAW, Target, cpuinfo_values};
use crate::order::Order;
use crate::table::{CpuId, Vendor, midr, number};

/// The newest architectural PMU that libpfm tells apart, which is taken for Intel CPUs that are newer than libpfm.
const NEWEST_PERFMON: u8 = 5;
/// Before this model, family 6 has no architectural PMU.
const CORE_DUO: u32 = 14;
/// Every later family has an architectural PMU.
const NETBURST_FAMILY: u32 = 15;

/// Intel's architectural PMU, as CPUID leaf 0xA describes it.
#[derive(Clone, Copy)]
pub(super) struct ArchitecturalPmu {
    pub version: u8,
    /// With the fixed ones.
    pub counters: u16,
    pub fixed_counters: u16,
    /// One bit for each event that the CPU lacks.
    pub absent: u32,
}

pub(super) struct Machine {
    cpu: CpuId,
    /// One for each kind of core.
    cpus: Vec<CpuId>,
    /// None for a model, which has all the devices that libpfm knows for it.
    target: Target,
    /// The type of each device that has been asked for.
    types: Mutex<BTreeMap<String, Option<u32>>>,
}

impl Machine {
    /// On an Arm host, `cpuinfo` replaces /proc/cpuinfo.
    pub(super) fn of(target: &Target, cpuinfo: Option<String>) -> Self {
        let (cpu, host) = (target.cpu(), target.host());
        let cpus = match (Build::running_on(&cpu), host, cpuinfo) {
            (Build::Arm64 | Build::Arm32, Some(_), Some(cpuinfo)) => arm_cores(&cpuinfo),
            (Build::Arm64 | Build::Arm32, Some(host), None) => {
                [vec![cpu], arm_cores(&host.read("proc/cpuinfo").unwrap_or_default())].concat()
            }
            // libpfm reads the PVR, which shows the real processor.
            (Build::Power, Some(host), _) if cpu == power::COMPATIBILITY_MODE => {
                host.read("proc/cpuinfo").and_then(|cpuinfo| power::processor(&cpuinfo)).into_iter().collect()
            }
            (Build::Arm64 | Build::Arm32, None, _) | (Build::X86 | Build::Power | Build::S390 | Build::RiscV, ..) => {
                vec![cpu]
            }
        };
        Self { cpu, cpus, target: target.clone(), types: Mutex::default() }
    }

    pub(super) fn cpus(&self) -> &[CpuId] {
        &self.cpus
    }

    pub(super) fn build(&self) -> Build {
        Build::running_on(&self.cpu)
    }

    pub(super) fn has_perf_events(&self) -> bool {
        self.target.host().is_none_or(|host| host.read("proc/sys/kernel/perf_event_paranoid").is_some())
    }

    /// The names in sysfs, or None if every one is there.
    pub(super) fn devices(&self) -> Option<Vec<String>> {
        self.target.host().map(|host| host.list(Host::PMUS))
    }

    /// None if the device is missing. Its type is None where only the real host could know it.
    pub(super) fn device_type(&self, pmu: Pmu, device: &str) -> Option<Option<u32>> {
        match self.target.host() {
            Some(host) => {
                let mut types = self.types.lock().unwrap_or_else(PoisonError::into_inner);
                if !types.contains_key(device) {
                    types.insert(device.to_owned(), host.number(&format!("{}/{device}/type", Host::PMUS)));
                }
                types[device].map(Some)
            }
            None if !pmu.is_added() && !pmu.is_on(&self.cpu) => None,
            None if pmu.is_added() && pmu.is(PmuFlags::RAW_WITHOUT_DEVICE) => Some(Some(TYPE_RAW)),
            // The kernel gives the raw type to the first core PMU of an x86 hybrid.
            None => Some((device == "cpu_core").then_some(TYPE_RAW)),
        }
    }

    /// Whether the core PMU has one of the kernel's optional events, which are those of the top-down metrics.
    pub(super) fn optional_events(&self) -> impl Fn(&Event) -> bool {
        let listed = self.target.host().map(|host| host.list(&format!("{}/cpu/events", Host::PMUS)));
        let has_metrics =
            |pmu: Pmu| pmu.events().flat_map(Event::umasks).any(|umask| umask.flags.has(Flags::NO_MODIFIERS));
        let modelled = listed.is_none() && core_of(&self.cpu).is_some_and(has_metrics);
        move |event| modelled || listed.iter().flatten().any(|name| name == event.name())
    }

    pub(super) fn architectural(&self) -> Option<ArchitecturalPmu> {
        let cpu = &self.cpu;
        let version = perfmon_version(cpu)?;
        match self.target.host() {
            Some(Host::Live) => from_cpuid(),
            Some(host) if !host.list(Host::PMUS).iter().any(|name| name == "cpu" || name == "cpu_core") => None,
            _ => {
                let (counters, fixed_counters) =
                    core_of(cpu).map_or((0, 0), |core| (core.counters, core.fixed_counters));
                Some(ArchitecturalPmu { version, counters, fixed_counters, absent: 0 })
            }
        }
    }
}

fn core_of(cpu: &CpuId) -> Option<Pmu> {
    Pmu::on(cpu).find(|pmu| pmu.kind() == Kind::Core)
}

/// The version of the architectural PMU that a CPU has, as far as its identity tells.
pub(super) fn perfmon_version(cpu: &CpuId) -> Option<u8> {
    let CpuId::X86 { vendor: Vendor::Intel, family, model, .. } = *cpu else { return None };
    match core_of(cpu) {
        Some(core) => (core.record.perfmon > 0).then_some(core.record.perfmon),
        None => ((family == 6 && model >= CORE_DUO) || family > NETBURST_FAMILY).then_some(NEWEST_PERFMON),
    }
}

#[cfg(any(target_arch = "x86", target_arch = "x86_64"))]
fn from_cpuid() -> Option<ArchitecturalPmu> {
    const PERFMON_LEAF: u32 = 0xa;
    const ARCHITECTURAL_EVENTS: u32 = 0x7f;
    /// libpfm takes one bit more than the field has.
    const FIXED_COUNTERS: u8 = 0x3f;

    if raw_cpuid::cpuid!(0).eax < PERFMON_LEAF {
        return None;
    }
    let leaf = raw_cpuid::cpuid!(PERFMON_LEAF);
    let [version, general, ..] = leaf.eax.to_le_bytes();
    let fixed_counters = u16::from(leaf.edx as u8 & FIXED_COUNTERS);
    let counters = u16::from(general) + fixed_counters;
    (version > 0).then_some(ArchitecturalPmu {
        version,
        counters,
        fixed_counters,
        absent: leaf.ebx & ARCHITECTURAL_EVENTS,
    })
}

#[cfg(not(any(target_arch = "x86", target_arch = "x86_64")))]
fn from_cpuid() -> Option<ArchitecturalPmu> {
    None
}

/// Each kind of core that /proc/cpuinfo lists.
fn arm_cores(cpuinfo: &str) -> Vec<CpuId> {
    let field = |key| cpuinfo_values(cpuinfo, key).map(|value| number(value).unwrap_or(0) as u32);
    let mut midrs: Vec<_> = field("CPU implementer")
        .zip(field("CPU part"))
        .map(|(implementer, part)| midr::from_fields(implementer, 0, part, 0))
        .collect();
    midrs.order();
    midrs.dedup();
    midrs.into_iter().map(|midr| CpuId::Arm { midr }).collect()
}
