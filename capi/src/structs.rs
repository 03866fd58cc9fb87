//! The structs and constants of libpfm's headers.

use std::ffi::{c_char, c_int, c_uint};

use pmuevt::libpfm::{AttributeInfo, AttributeKind, EventInfo, Kind, Layer, Levels, PmuInfo};

use crate::state::{for_good, for_good_or_null};

/// `PFM_DTYPE_UINT64`.
const UNSIGNED_64: c_uint = 1;

/// `pfm_pmu_info_t`.
#[repr(C)]
pub struct Pmu {
    name: *const c_char,
    desc: *const c_char,
    pub size: usize,
    pmu: c_uint,
    kind: c_uint,
    nevents: c_int,
    first_event: c_int,
    max_encoding: c_int,
    num_cntrs: c_int,
    num_fixed_cntrs: c_int,
    flags: c_uint,
}

/// `pfm_event_info_t`.
#[repr(C)]
pub struct Event {
    name: *const c_char,
    desc: *const c_char,
    equiv: *const c_char,
    pub size: usize,
    code: u64,
    pmu: c_uint,
    dtype: c_uint,
    idx: c_int,
    nattrs: c_int,
    reserved: c_int,
    flags: c_uint,
}

/// `pfm_event_attr_info_t`.
#[repr(C)]
pub struct Attribute {
    name: *const c_char,
    desc: *const c_char,
    equiv: *const c_char,
    pub size: usize,
    code: u64,
    kind: c_uint,
    idx: c_int,
    ctrl: c_uint,
    flags: c_uint,
    default: u64,
}

/// `pfm_pmu_encode_arg_t`.
#[repr(C)]
pub struct PmuArguments {
    pub codes: *mut u64,
    pub fstr: *mut *mut c_char,
    pub size: usize,
    pub count: c_int,
    pub idx: c_int,
}

/// `pfm_perf_encode_arg_t`.
#[repr(C)]
pub struct PerfArguments {
    pub attr: *mut u8,
    pub fstr: *mut *mut c_char,
    pub size: usize,
    pub idx: c_int,
    pub cpu: c_int,
    pub flags: c_int,
    pub pad0: c_int,
}

#[cfg(target_pointer_width = "64")]
const _: () = {
    assert!(size_of::<Pmu>() == 56 && size_of::<Event>() == 64 && size_of::<Attribute>() == 64);
    assert!(size_of::<PmuArguments>() == 32 && size_of::<PerfArguments>() == 40);
};

impl Pmu {
    pub(crate) fn of(id: c_uint, info: &PmuInfo) -> Self {
        Self {
            name: for_good(info.name()),
            desc: for_good(info.description()),
            size: size_of::<Self>(),
            pmu: id,
            kind: match info.kind() {
                Kind::Core => 1,
                Kind::Uncore => 2,
                Kind::Generic => 3,
                _ => 0,
            },
            nevents: info.event_count() as c_int,
            first_event: info.first_event().map_or(-1, |index| index as c_int),
            max_encoding: info.max_codes() as c_int,
            num_cntrs: info.general_counters() as c_int,
            num_fixed_cntrs: info.fixed_counters() as c_int,
            flags: bit_fields(&[(1, info.is_present().into()), (1, info.is_default().into())]),
        }
    }
}

impl Event {
    pub(crate) fn of(index: c_int, info: &EventInfo) -> Self {
        Self {
            name: for_good(info.name()),
            desc: for_good(info.description()),
            equiv: for_good_or_null(info.alias()),
            size: size_of::<Self>(),
            code: info.code(),
            pmu: info.pmu(),
            dtype: UNSIGNED_64,
            idx: index,
            nattrs: info.attribute_count() as c_int,
            reserved: 0,
            flags: bit_fields(&[
                (1, info.is_precise().into()),
                (2, speculation(info.is_speculative())),
                (1, info.has_hardware_sampling().into()),
            ]),
        }
    }
}

impl Attribute {
    pub(crate) fn of(position: c_int, info: &AttributeInfo) -> Self {
        Self {
            name: for_good(info.name()),
            desc: for_good(info.description()),
            equiv: for_good_or_null(info.alias()),
            size: size_of::<Self>(),
            code: info.code(),
            kind: match info.kind() {
                AttributeKind::Umask => 1,
                AttributeKind::Boolean => 2,
                AttributeKind::Integer => 3,
                _ => 0,
            },
            idx: position,
            ctrl: if info.is_for_perf() { 2 } else { 1 },
            flags: bit_fields(&[
                (1, info.is_default().into()),
                (1, info.is_precise().into()),
                (2, speculation(info.is_speculative())),
                (1, info.has_hardware_sampling().into()),
                (1, info.takes_no_modifiers().into()),
            ]),
            default: 0,
        }
    }
}

/// Widths and values as C lays them out: from the lowest bit up, or on a big-endian machine from the highest down.
fn bit_fields(fields: &[(u32, c_uint)]) -> c_uint {
    let (mut word, mut used) = (0, 0);
    for &(width, value) in fields {
        word |= value << if cfg!(target_endian = "big") { c_uint::BITS - used - width } else { used };
        used += width;
    }
    word
}

/// `pfm_event_info_spec_t`.
fn speculation(is_speculative: Option<bool>) -> c_uint {
    match is_speculative {
        None => 0,
        Some(true) => 1,
        Some(false) => 2,
    }
}

/// The layer of a `pfm_os_t`.
pub(crate) fn layer(os: c_uint) -> Option<Layer> {
    [Layer::Pmu, Layer::Perf, Layer::PerfExtended].get(os as usize).copied()
}

/// The levels of a mask of `PFM_PLM*` bits. Rings 1 and 2 are accepted, and mean nothing.
pub(crate) fn levels(mask: c_int) -> Option<Levels> {
    const PLM_ALL: c_int = 0x1f;
    const BITS: [(c_int, Levels); 3] = [(0x1, Levels::KERNEL), (0x8, Levels::USER), (0x10, Levels::HYPERVISOR)];

    let named = BITS.into_iter().filter(|(bit, _)| mask & bit != 0);
    (mask & !PLM_ALL == 0).then(|| named.fold(Levels::default(), |levels, (_, level)| levels | level))
}
