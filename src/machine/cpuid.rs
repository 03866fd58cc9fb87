//! What only the CPUID instruction can tell about a host. A snapshot keeps the answers as files under cpuid/.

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
mod live {
    use raw_cpuid::{CpuId, cpuid};

    const INTEL_PERFMON_LEAF: u32 = 0xa;
    const HYPERVISOR_LEAF: u32 = 0x4000_0000;
    const HIGHEST_EXTENDED_LEAF: u32 = 0x8000_0000;
    const AMD_PERFMON_LEAF: u32 = 0x8000_0022;
    const AMD_PERFMON_V2: u32 = 1;
    const AMD_CORE_COUNTERS: u32 = 0xf;

    pub(super) fn hypervisor() -> Option<String> {
        if !CpuId::new().get_feature_info()?.has_hypervisor() {
            return None;
        }
        let leaf = cpuid!(HYPERVISOR_LEAF);
        let signature = [leaf.ebx, leaf.ecx, leaf.edx].map(u32::to_le_bytes).concat();
        Some(String::from_utf8_lossy(&signature).trim_matches(['\0', ' ']).to_owned())
    }

    pub(super) fn general_counters() -> Option<u32> {
        let cpu = CpuId::new();
        if cpu.get_vendor_info()?.as_str() != "AuthenticAMD" {
            return Some(intel_perfmon()?.number_of_counters().into());
        }
        let has_extensions = cpu.get_extended_processor_and_feature_identifiers()?.has_perf_cntr_extensions();
        if cpuid!(HIGHEST_EXTENDED_LEAF).eax >= AMD_PERFMON_LEAF {
            let leaf = cpuid!(AMD_PERFMON_LEAF);
            if leaf.eax & AMD_PERFMON_V2 != 0 {
                return Some(leaf.ebx & AMD_CORE_COUNTERS);
            }
        }
        Some(if has_extensions { 6 } else { 4 })
    }

    pub(super) fn fixed_counters() -> Option<u32> {
        let perfmon = intel_perfmon()?;
        let contiguous = (1 << perfmon.fixed_function_counters()) - 1;
        // From version 5 on, a mask lists the counters that come after a gap.
        let scattered = if perfmon.version_id() >= 5 { cpuid!(INTEL_PERFMON_LEAF).ecx } else { 0 };
        Some(contiguous | scattered)
    }

    pub(super) fn tsc_hertz() -> Option<u64> {
        CpuId::new().get_tsc_info()?.tsc_frequency()
    }

    fn intel_perfmon() -> Option<raw_cpuid::PerformanceMonitoringInfo> {
        CpuId::new().get_performance_monitoring_info().filter(|perfmon| perfmon.version_id() > 0)
    }
}

#[cfg(any(target_arch = "x86", target_arch = "x86_64"))]
fn ask(path: &str) -> Option<String> {
    match path {
        IDENTITY => Some(super::arch::identify(&Host::Live).to_string()),
        HYPERVISOR => live::hypervisor(),
        GENERAL_COUNTERS => Some(live::general_counters()?.to_string()),
        FIXED_COUNTERS => Some(live::fixed_counters()?.to_string()),
        TSC_HERTZ => Some(live::tsc_hertz()?.to_string()),
        _ => None,
    }
}

#[cfg(not(any(target_arch = "x86", target_arch = "x86_64")))]
fn ask(_path: &str) -> Option<String> {
    None
}
