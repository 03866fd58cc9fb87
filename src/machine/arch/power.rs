//! POWER: its identity, and the fields of its codes.

use crate::catalog::Model;
use crate::machine::host::{Host, cpuinfo_values};
use crate::table::CpuId;

/// The PVR that perf gives to a partition which runs in the mode of an older processor.
pub(crate) const COMPATIBILITY_MODE: CpuId = CpuId::Power { pvr: 0x00ff_ffff };

/// The fields that select an event. `event` is the whole code, which also says which counter takes it.
pub(super) const SELECTOR_FIELDS: [&str; 2] = ["pmcxsel", "unit"];

/// The processor, or the compatibility mode if the line `cpu : POWER9 (architected)` names an older one.
pub(super) fn from_cpuinfo(host: &Host) -> Option<CpuId> {
    let cpuinfo = host.read("proc/cpuinfo")?;
    let cpu = processor(&cpuinfo)?;
    let mode = cpuinfo_values(&cpuinfo, "cpu").next().and_then(|name| name.split_once(" (architected)"));
    let mode = mode.and_then(|(name, _)| Model::named(name));
    let is_older = mode.is_some_and(|(model, id)| version(id) != version(cpu) && model != Model::of(&cpu));
    Some(if is_older { COMPATIBILITY_MODE } else { cpu })
}

/// The real processor, whatever its mode, from the line `revision : 2.2 (pvr 004e 1202)` of /proc/cpuinfo.
pub(crate) fn processor(cpuinfo: &str) -> Option<CpuId> {
    let (_, digits) = cpuinfo_values(cpuinfo, "revision").next()?.split_once("(pvr")?;
    Some(CpuId::Power { pvr: u32::from_str_radix(&digits.replace([' ', ')'], ""), 16).ok()? })
}

fn version(cpu: CpuId) -> Option<u32> {
    if let CpuId::Power { pvr } = cpu { Some(pvr >> 16) } else { None }
}
