//! What differs between architectures: a file for each, and here the rules that choose between them.

pub(crate) mod arm;
mod control;
pub(crate) mod x86;

pub(crate) use control::ControlBits;

use super::host::Host;
use crate::catalog::Architecture;
use crate::table::CpuId;

/// The identity of the host's first CPU.
pub(crate) fn identify(host: &Host) -> CpuId {
    let by_instruction =
        if host.is_live() { x86::from_cpuid() } else { host.read("cpuid/identity").and_then(|id| CpuId::parse(&id)) };
    by_instruction.or_else(|| arm::midr_of(host, 0)).or_else(|| x86::from_cpuinfo(host)).unwrap_or(CpuId::Unknown)
}

impl Architecture {
    /// Those of a core PMU.
    pub(crate) fn control_bits(self) -> ControlBits {
        match self {
            Self::X86 => x86::CONTROL_BITS,
            Self::Arm64 | Self::Armv7 | Self::Unknown => ControlBits::default(),
        }
    }

    /// Whether a raw code means the same event on each core type of one machine.
    pub(crate) fn core_types_share_codes(self) -> bool {
        match self {
            Self::Arm64 | Self::Armv7 => true,
            Self::X86 | Self::Unknown => false,
        }
    }

    pub(crate) fn is_arm(self) -> bool {
        match self {
            Self::Arm64 | Self::Armv7 => true,
            Self::X86 | Self::Unknown => false,
        }
    }

    /// Whether the NMI watchdog, where it is on, holds a counter of the core PMU.
    pub(crate) fn watchdog_takes_counter(self) -> bool {
        match self {
            Self::X86 | Self::Arm64 | Self::Unknown => true,
            Self::Armv7 => false,
        }
    }
}
