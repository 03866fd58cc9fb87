//! The records that build/libpfm writes and this module reads. data/libpfm/README.md explains their fields.

use bytemuck::{Pod, Zeroable};

use crate::table::{CpuId, Span, Vendor};

macro_rules! flags {
    ($(#[$about:meta])* $set:ident { $($(#[$doc:meta])* $flag:ident,)* }) => {
        $(#[$about])*
        #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Pod, Zeroable)]
        #[repr(transparent)]
        pub(crate) struct $set(pub u32);

        impl $set {
            flags!(@bits 0, $($(#[$doc])* $flag,)*);

            /// The flag that data/libpfm writes as this word: `one-group` is `ONE_GROUP`.
            #[allow(dead_code, reason = "for the build")]
            pub(crate) fn named(word: &str) -> Option<Self> {
                match word.to_ascii_uppercase().replace('-', "_").as_str() {
                    $(stringify!($flag) => Some(Self::$flag),)*
                    _ => None,
                }
            }

            pub(crate) fn has(self, flag: Self) -> bool {
                self.0 & flag.0 != 0
            }
        }
    };
    (@bits $bit:expr,) => {};
    (@bits $bit:expr, $(#[$doc:meta])* $flag:ident, $($rest:tt)*) => {
        $(#[$doc])*
        pub(crate) const $flag: Self = Self(1 << $bit);
        flags!(@bits $bit + 1, $($rest)*);
    };
}

flags! {
    /// What is special about a PMU.
    PmuFlags {
        USER,
        KERNEL,
        HYPERVISOR,
        /// It takes a number in place of named umasks.
        RAW_UMASK,
        /// It is searched only when a prefix names it.
        DEPRECATED,
        /// Intel's architectural PMU, which CPUID describes.
        ARCHITECTURAL,
        /// It is detected only if sysfs has its device.
        NEEDS_DEVICE,
        /// Without its device, the perf_event layer takes it for the core PMU.
        RAW_WITHOUT_DEVICE,
        /// Without its device, the perf_event layer says "not found" instead of "not supported".
        NOT_FOUND_WITHOUT_DEVICE,
        EDGE_NEEDS_THRESHOLD,
        /// Its offcore register has 16 bits.
        NARROW_OFFCORE,
        /// Its events from 0x80 up count an occupancy, with edge and invert bits of their own.
        OCCUPANCY,
        /// Its table-of-requests events count nothing while their second filter is empty.
        DEFAULT_FILTER,
        /// Its selector has AMD's guest and host bits.
        VIRTUALIZATION,
    }
}

flags! {
    /// What is special about an event or a umask.
    Flags {
        PRECISE,
        HW_SAMPLING,
        SPECULATIVE,
        NON_SPECULATIVE,
        /// The umask stands in when its group is left empty.
        DEFAULT,
        /// The umask's group may be left empty, or the event exists only if sysfs lists it.
        OPTIONAL,
        /// The umask combines with no other of its group.
        ALONE,
        /// The event takes umasks from one group only.
        ONE_GROUP,
        EXCLUDES_LATER_GROUPS,
        /// The umask combines only with its own group and group 0.
        EXCLUDES_OTHER_GROUPS,
        NEEDS_GROUP,
        /// The low byte of the umask's code is the event number.
        REPLACES_EVENT,
        NO_MODIFIERS,
        OFFCORE,
        LOAD_LATENCY,
        FRONT_END,
        FRONT_END_THRESHOLD,
        /// The event's first filter is given even if it is empty.
        ALWAYS_FILTER,
        /// The kernel wants the event's first filter in the high half of `config`.
        FILTER_IN_SELECTOR,
        /// NetBurst's replay event, most of whose umasks are not bits of the register.
        REPLAY,
    }
}

#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct Event {
    pub code: u64,
    pub name: Span,
    pub alias: Span,
    pub umasks: Span,
    pub flags: Flags,
    pub modifiers: u32,
    pub required: u32,
    pub hidden: u32,
    pub perf_modifiers: u32,
    pub position: u16,
    pub groups: u8,
    pub kind: u8,
}

#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct Umask {
    pub code: u64,
    pub bits: u64,
    pub filters: [u64; 2],
    pub name: Span,
    pub alias: Span,
    pub flags: Flags,
    pub required: u32,
    pub fixed: u32,
    /// Its place among the event's umasks.
    pub position: u16,
    pub group: u8,
    pub needs_group: u8,
}

/// An entry of the index of event names, which is sorted by hash.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct Name {
    pub hash: u32,
    pub event: u32,
}

/// The PMUs of a run of CPUs.
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct Cpus {
    pub first: u32,
    pub last: u32,
    /// A run of the list of PMU numbers.
    pub pmus: Span,
}

/// The vendors of cpus.tsv.
pub(crate) const INTEL: u32 = 1;
pub(crate) const AMD: u32 = 2;
pub(crate) const ARM: u32 = 3;

/// One number for a CPU, such that the runs of cpus.tsv are ranges.
pub(crate) fn cpu_number(vendor: u32, family: u32, model_and_stepping: u32) -> u32 {
    vendor << 28 | family.min(0xfff) << 16 | model_and_stepping.min(0xffff)
}

/// The CPU that has a number.
pub(crate) fn cpu_of_number(number: u32) -> CpuId {
    let (family, rest) = ((number >> 16) & 0xfff, number & 0xffff);
    let vendor = match number >> 28 {
        ARM => return CpuId::Arm { midr: (family << 24) | (0xf << 16) | rest },
        INTEL => Vendor::Intel,
        _ => Vendor::Amd,
    };
    CpuId::X86 { vendor, family, model: rest >> 4, stepping: rest & 0xf }
}

/// FNV-1a over the name without its case.
pub(crate) fn hash(name: &str) -> u32 {
    name.bytes().fold(0x811c_9dc5, |hash, byte| (hash ^ u32::from(byte | 0x20)).wrapping_mul(0x0100_0193))
}
