//! The machine that events are for: its CPU, its PMUs and their bit formats.

mod access;
pub(crate) mod arch;
mod builder;
mod codes;
pub(crate) mod cpuid;
mod discovery;
mod format;
mod host;
mod hypervisor;
mod memory;
mod names;
mod permissions;
mod platform;
mod pmu;
pub(crate) mod release;
pub(crate) mod snapshot;
mod target;
#[cfg(test)]
mod tests;
mod topology;
mod tracefs;

pub(crate) use access::Access;
pub(crate) use arch::ControlBits;
pub use builder::TargetBuilder;
pub(crate) use format::{Config, Misfit, Packed};
pub(crate) use host::{Host, MAX_CPUS, cpuinfo_values, parse_cpu_list};
pub(crate) use names::family_of;
pub(crate) use permissions::{Permissions, Privilege};
pub(crate) use pmu::{Pmu, PmuBox, TYPE_RAW, TYPE_SOFTWARE};
pub use snapshot::Snapshot;
pub use target::Target;
pub(crate) use topology::CpuGroup;
