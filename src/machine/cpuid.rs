//! What only the CPUID instruction can tell about a host. A snapshot keeps the answers as files of its own.

use super::arch::identify;
use super::host::{Host, cpuinfo_values};

/// The CPU's id, such as `GenuineIntel-6-55-4`. An emulator or a sandbox can show another in /proc/cpuinfo.
pub(crate) const IDENTITY: &str = "cpuid/identity";
/// The hypervisor's signature, such as `KVMKVMKVM`.
pub(crate) const HYPERVISOR: &str = "cpuid/hypervisor";
/// The number of general counters.
pub(crate) const GENERAL_COUNTERS: &str = "cpuid/general_counters";
/// The fixed counters, one bit each, as a decimal number.
pub(crate) const FIXED_COUNTERS: &str = "cpuid/fixed_counters";
/// The rate of the time-stamp counter.
pub(crate) const TSC_HERTZ: &str = "cpuid/tsc_hertz";

pub(crate) const ALL: [&str; 5] = [IDENTITY, HYPERVISOR, GENERAL_COUNTERS, FIXED_COUNTERS, TSC_HERTZ];

/// One of the answers above, from the CPU itself or from the record of it.
pub(crate) fn read(host: &Host, path: &str) -> Option<String> {
    if host.is_live() { ask(path) } else { host.read(path) }
}

/// CPUID's hypervisor flag, as the kernel repeats it. Only x86 has one.
pub(crate) fn is_guest(host: &Host) -> Option<bool> {
    let cpuinfo = host.read("proc/cpuinfo")?;
    cpuinfo_values(&cpuinfo, "flags").next().map(|flags| flags.split(' ').any(|flag| flag == "hypervisor"))
}

#[cfg(any(target_arch = "x86", target_arch = "x86_64"))]
fn ask(path: &str) -> Option<String> {
    use raw_cpuid::{CpuId, cpuid};

    const AMD_PERFMON_LEAF: u32 = 0x8000_0022;
    let cpu = CpuId::new();
    let intel = || cpu.get_performance_monitoring_info().filter(|info| info.version_id() > 0);
    let amd = || {
        let has_six = cpu.get_extended_processor_and_feature_identifiers()?.has_perf_cntr_extensions();
        let leaf = (cpuid!(0x8000_0000u32).eax >= AMD_PERFMON_LEAF).then(|| cpuid!(AMD_PERFMON_LEAF));
        let stated = leaf.filter(|leaf| leaf.eax & 1 == 1).map(|leaf| leaf.ebx as u8 & 0xf);
        Some(stated.unwrap_or(if has_six { 6 } else { 4 }))
    };
    match path {
        IDENTITY => Some(identify(&Host::Live).to_string()),
        HYPERVISOR => cpu.get_feature_info()?.has_hypervisor().then(|| {
            let leaf = cpuid!(0x4000_0000u32);
            let signature = [leaf.ebx, leaf.ecx, leaf.edx].map(u32::to_le_bytes).concat();
            String::from_utf8_lossy(&signature).trim_matches(['\0', ' ']).to_owned()
        }),
        GENERAL_COUNTERS if cpu.get_vendor_info()?.as_str() == "AuthenticAMD" => Some(amd()?.to_string()),
        GENERAL_COUNTERS => Some(intel()?.number_of_counters().to_string()),
        FIXED_COUNTERS => {
            let info = intel()?;
            let scattered = if info.version_id() >= 5 { cpuid!(0xa).ecx } else { 0 };
            Some((((1u32 << info.fixed_function_counters()) - 1) | scattered).to_string())
        }
        TSC_HERTZ => Some(cpu.get_tsc_info()?.tsc_frequency()?.to_string()),
        _ => None,
    }
}

#[cfg(not(any(target_arch = "x86", target_arch = "x86_64")))]
fn ask(_path: &str) -> Option<String> {
    None
}
