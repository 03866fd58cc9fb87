//! The records that build/libpfm writes and this module reads. data/libpfm/README.md explains their fields.

use bitflags::bitflags;
use bytemuck::{Pod, Zeroable};

use crate::table::{CpuId, Span, Vendor, midr};

/// What is special about a PMU.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Pod, Zeroable)]
#[repr(transparent)]
pub(crate) struct PmuFlags(u32);

bitflags! {
    impl PmuFlags: u32 {
        const USER = 1 << 0;
        const KERNEL = 1 << 1;
        const HYPERVISOR = 1 << 2;
        /// It takes a number in place of named umasks.
        const RAW_UMASK = 1 << 3;
        /// It is searched only when a prefix names it.
        const DEPRECATED = 1 << 4;
        /// Intel's architectural PMU, which CPUID describes.
        const ARCHITECTURAL = 1 << 5;
        /// It is detected only if sysfs has its device.
        const NEEDS_DEVICE = 1 << 6;
        /// Without its device, the perf_event layer takes it for the core PMU.
        const RAW_WITHOUT_DEVICE = 1 << 7;
        /// Without its device, the perf_event layer says "not found" instead of "not supported".
        const NOT_FOUND_WITHOUT_DEVICE = 1 << 8;
        const EDGE_NEEDS_THRESHOLD = 1 << 9;
        /// Its offcore register has 16 bits.
        const NARROW_OFFCORE = 1 << 10;
        /// Its events from 0x80 up count an occupancy, with edge and invert bits of their own.
        const OCCUPANCY = 1 << 11;
        /// Its table-of-requests events count nothing while their second filter is empty.
        const DEFAULT_FILTER = 1 << 12;
        /// Its selector has AMD's guest and host bits.
        const VIRTUALIZATION = 1 << 13;
        /// It is a cache box, for which the perf_event layer puts both filters of some events in `config1`.
        const CACHE_BOX = 1 << 14;
        /// It has the codes of the mode `corrected`. No row of pmus.tsv has this flag.
        const CORRECTED = 1 << 15;
    }
}

/// What is special about an event or a umask.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Pod, Zeroable)]
#[repr(transparent)]
pub(crate) struct Flags(u32);

bitflags! {
    impl Flags: u32 {
        const PRECISE = 1 << 0;
        const HW_SAMPLING = 1 << 1;
        const SPECULATIVE = 1 << 2;
        const NON_SPECULATIVE = 1 << 3;
        /// The umask stands in when its group is left empty.
        const DEFAULT = 1 << 4;
        /// The umask's group may be left empty, or the event exists only if sysfs lists it.
        const OPTIONAL = 1 << 5;
        /// The umask combines with no other of its group.
        const ALONE = 1 << 6;
        /// The event takes umasks from one group only.
        const ONE_GROUP = 1 << 7;
        const EXCLUDES_LATER_GROUPS = 1 << 8;
        /// The umask combines only with its own group and group 0.
        const EXCLUDES_OTHER_GROUPS = 1 << 9;
        const NEEDS_GROUP = 1 << 10;
        /// The umask's code has the event number in its low byte, and the umask above that.
        const REPLACES_EVENT = 1 << 11;
        const NO_MODIFIERS = 1 << 12;
        const OFFCORE = 1 << 13;
        const LOAD_LATENCY = 1 << 14;
        const FRONT_END = 1 << 15;
        const FRONT_END_THRESHOLD = 1 << 16;
        /// The event's first filter is given even if it is empty.
        const ALWAYS_FILTER = 1 << 17;
        /// The kernel wants the event's first filter in the high half of `config`.
        const FILTER_IN_SELECTOR = 1 << 18;
        /// NetBurst's replay event, most of whose umasks are not bits of the register.
        const REPLAY = 1 << 19;
        /// data/libpfm-fixes.tsv changes the event or some of its umasks.
        const HAS_CORRECTION = 1 << 20;
        /// The event is on the free-running counters beside its box. Only a correction has this flag.
        const FREE_RUNNING = 1 << 21;
        /// A modifier replaces the value that is built into the umask. Only a correction has this flag.
        const OVERRIDABLE = 1 << 22;
    }
}

impl Flags {
    /// Whether any of these flags is set.
    pub(crate) fn has(self, flags: Self) -> bool {
        self.intersects(flags)
    }
}

#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct Event {
    pub code: u64,
    /// With `HAS_CORRECTION`, the position of its copy among the corrected events.
    pub correction: u64,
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
    /// On Intel's cores only a correction has one: the value of the extra register.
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
pub(crate) struct NameRecord {
    pub hash: u32,
    pub event: u32,
}

/// The PMUs of a range of CPU numbers.
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct CpuRange {
    pub first: u32,
    pub last: u32,
    /// A run of the list of PMU numbers.
    pub pmus: Span,
    /// Another run, with those that a search for a name asks: none that is deprecated, and one box of each kind.
    pub searched: Span,
}

/// The vendors of cpus.tsv.
pub(crate) const INTEL: u32 = 1;
pub(crate) const AMD: u32 = 2;
pub(crate) const ARM: u32 = 3;
pub(crate) const POWER: u32 = 4;
pub(crate) const S390: u32 = 5;

/// A CPU's number holds its vendor, then its family, then its model and stepping.
const VENDOR_SHIFT: u32 = 28;
const FAMILY_SHIFT: u32 = 16;
const MAX_FAMILY: u32 = 0xfff;
const MAX_MODEL_AND_STEPPING: u32 = 0xffff;
const STEPPING_BITS: u32 = 4;
const STEPPING_MASK: u32 = 0xf;
const PVR_VERSION_SHIFT: u32 = 16;

/// One number for a CPU, such that each row of cpus.tsv is a range. On Arm the family is the implementer, and the
/// model is the part. POWER's version is its model, and s390's machine type fills the model and the stepping.
pub(crate) fn cpu_number(vendor: u32, family: u32, model_and_stepping: u32) -> u32 {
    (vendor << VENDOR_SHIFT) | (family.min(MAX_FAMILY) << FAMILY_SHIFT) | model_and_stepping.min(MAX_MODEL_AND_STEPPING)
}

/// The number of a CPU, if libpfm knows its vendor.
pub(crate) fn number_of_cpu(cpu: &CpuId) -> Option<u32> {
    let (vendor, family, model, stepping) = match *cpu {
        CpuId::X86 { vendor: Vendor::Intel, family, model, stepping } => (INTEL, family, model, stepping),
        CpuId::X86 { vendor: Vendor::Amd, family, model, stepping } => (AMD, family, model, stepping),
        CpuId::Arm { midr } => (ARM, midr::implementer(midr), midr::part(midr), 0),
        CpuId::Power { pvr } => (POWER, 0, pvr >> PVR_VERSION_SHIFT, 0),
        CpuId::S390 { machine_type } => return Some(cpu_number(S390, 0, machine_type)),
        CpuId::X86 { vendor: Vendor::Hygon | Vendor::Other, .. } | CpuId::RiscV { .. } | CpuId::Unknown => return None,
    };
    Some(cpu_number(vendor, family, (model << STEPPING_BITS) | (stepping & STEPPING_MASK)))
}

/// The CPU that has a number.
pub(crate) fn cpu_of_number(number: u32) -> CpuId {
    let family = (number >> FAMILY_SHIFT) & MAX_FAMILY;
    let model = (number & MAX_MODEL_AND_STEPPING) >> STEPPING_BITS;
    let stepping = number & STEPPING_MASK;
    match number >> VENDOR_SHIFT {
        INTEL => CpuId::X86 { vendor: Vendor::Intel, family, model, stepping },
        AMD => CpuId::X86 { vendor: Vendor::Amd, family, model, stepping },
        ARM => CpuId::Arm { midr: midr::from_fields(family, 0, model, stepping) },
        POWER => CpuId::Power { pvr: model << PVR_VERSION_SHIFT },
        S390 => CpuId::S390 { machine_type: number & MAX_MODEL_AND_STEPPING },
        _ => CpuId::Unknown,
    }
}

/// The FNV-1a hash of a name, the same in either case.
pub(crate) fn name_hash(name: &str) -> u32 {
    const OFFSET_BASIS: u32 = 0x811c_9dc5;
    const PRIME: u32 = 0x0100_0193;
    const LOWER_CASE_BIT: u8 = 0x20;
    name.bytes().fold(OFFSET_BASIS, |hash, byte| (hash ^ u32::from(byte | LOWER_CASE_BIT)).wrapping_mul(PRIME))
}
