//! Finds out which CPU a host has.

use super::Host;
pub use crate::table::{CpuId, Vendor};

/// The identity of the host's first CPU.
pub fn identify(host: &Host) -> CpuId {
    let by_instruction =
        if host.is_live() { from_cpuid() } else { host.read("cpuid/identity").and_then(|id| CpuId::parse(&id)) };
    by_instruction.or_else(|| midr_of(host, 0)).or_else(|| x86_from_cpuinfo(host)).unwrap_or(CpuId::Unknown)
}

#[cfg(any(target_arch = "x86", target_arch = "x86_64"))]
fn from_cpuid() -> Option<CpuId> {
    // A hypervisor traps each CPUID, at some 20 to 70 microseconds, so ask for no more than these two leaves.
    let (vendor, signature) = (raw_cpuid::cpuid!(0), raw_cpuid::cpuid!(1).eax);
    let name = [vendor.ebx, vendor.edx, vendor.ecx].map(u32::to_le_bytes).concat();
    let nibble = |shift: u32| signature >> shift & 0xf;
    Some(CpuId::X86 {
        vendor: Vendor::named(std::str::from_utf8(&name).ok()?),
        family: nibble(8) + if nibble(8) == 0xf { signature >> 20 & 0xff } else { 0 },
        model: nibble(4) | if nibble(8) >= 6 { nibble(16) << 4 } else { 0 },
        stepping: nibble(0),
    })
}

#[cfg(not(any(target_arch = "x86", target_arch = "x86_64")))]
fn from_cpuid() -> Option<CpuId> {
    None
}

fn x86_from_cpuinfo(host: &Host) -> Option<CpuId> {
    let cpuinfo = host.read("proc/cpuinfo")?;
    let number = |key| cpuinfo_values(&cpuinfo, key).next()?.parse().ok();
    Some(CpuId::X86 {
        vendor: Vendor::named(cpuinfo_values(&cpuinfo, "vendor_id").next()?),
        family: number("cpu family")?,
        model: number("model")?,
        stepping: number("stepping").unwrap_or(0),
    })
}

/// The identity of one CPU of an Arm host, where they can differ.
pub fn midr_of(host: &Host, cpu: u32) -> Option<CpuId> {
    let register = host.read(&format!("sys/devices/system/cpu/cpu{cpu}/regs/identification/midr_el1"));
    register.and_then(|text| CpuId::parse(&text)).or_else(|| {
        let cpuinfo = host.read("proc/cpuinfo")?;
        let position = cpuinfo_values(&cpuinfo, "processor").position(|own| own.parse() == Ok(cpu)).unwrap_or(0);
        let field = |key| Some(crate::table::number(cpuinfo_values(&cpuinfo, key).nth(position)?)? as u32);
        let revision = field("CPU variant").unwrap_or(0) << 20 | field("CPU revision").unwrap_or(0);
        Some(CpuId::Arm { midr: field("CPU implementer")? << 24 | 0xf << 16 | field("CPU part")? << 4 | revision })
    })
}

/// The value of a key of /proc/cpuinfo, for each processor.
pub fn cpuinfo_values<'a>(cpuinfo: &'a str, key: &'a str) -> impl Iterator<Item = &'a str> {
    let pairs = cpuinfo.lines().filter_map(|line| line.split_once(':'));
    pairs.filter(move |(own, _)| own.trim() == key).map(|(_, value)| value.trim())
}
