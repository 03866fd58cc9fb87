//! Arm: the identity of each core.

use crate::machine::host::{Host, cpuinfo_values};
use crate::table::{CpuId, number};

/// The identity of one CPU of an Arm host, where they can differ.
pub(crate) fn midr_of(host: &Host, cpu: u32) -> Option<CpuId> {
    let register = host.read(&format!("sys/devices/system/cpu/cpu{cpu}/regs/identification/midr_el1"));
    register.and_then(|text| CpuId::parse(&text)).or_else(|| {
        let cpuinfo = host.read("proc/cpuinfo")?;
        let position = cpuinfo_values(&cpuinfo, "processor").position(|own| own.parse() == Ok(cpu)).unwrap_or(0);
        let field = |key| Some(number(cpuinfo_values(&cpuinfo, key).nth(position)?)? as u32);
        let revision = field("CPU variant").unwrap_or(0) << 20 | field("CPU revision").unwrap_or(0);
        Some(CpuId::Arm { midr: field("CPU implementer")? << 24 | 0xf << 16 | field("CPU part")? << 4 | revision })
    })
}
