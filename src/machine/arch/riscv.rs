//! RISC-V: its identity. The firmware programs the counters, so Linux passes every code on whole.

use crate::machine::host::{Host, cpuinfo_values};
use crate::table::{CpuId, number};

pub(super) fn from_cpuinfo(host: &Host) -> Option<CpuId> {
    let cpuinfo = host.read("proc/cpuinfo")?;
    if !cpuinfo_values(&cpuinfo, "isa").next()?.starts_with("rv") {
        return None;
    }
    // An old kernel does not show these registers, and 0 is also how a core says that it lacks one.
    let register = |key| cpuinfo_values(&cpuinfo, key).next().and_then(number).unwrap_or(0);
    let mvendorid = register("mvendorid").try_into().ok()?;
    Some(CpuId::RiscV { mvendorid, marchid: register("marchid"), mimpid: register("mimpid") })
}
