//! The registers that an event fills, and the places of the modifiers in them.

use super::modifier::{Modifier, Role};
use super::record::PmuFlags;
use super::request::Request;

/// The event number in a selector, and where the umask starts.
pub(super) const EVENT_MASK: u64 = 0xff;
pub(super) const UMASK_SHIFT: u32 = 8;

/// The bit of a power control unit's event number that makes it count an occupancy, which has other control bits.
const OCCUPANCY_EVENT: u64 = 0x80;
const OCCUPANCY_INVERT: u64 = 1 << 30;
const OCCUPANCY_EDGE: u64 = 1 << 31;
/// The event of the first frequency band. Each band has one byte of the filter.
const FIRST_BAND_EVENT: u64 = 0xb;

/// What the modifiers fill: the selector, then two filters or thresholds.
pub(super) type Registers = [u64; 3];

/// An encoder's result.
#[derive(Clone, Copy, Debug)]
pub(super) struct Codes {
    /// Where the modifiers' values are read back from.
    pub registers: Registers,
    values: [u64; 3],
    count: usize,
}

impl Codes {
    pub(super) fn new(registers: Registers, codes: &[u64]) -> Self {
        let mut values = [0; 3];
        values[..codes.len()].copy_from_slice(codes);
        Self { registers, values, count: codes.len() }
    }

    pub(super) fn single(selector: u64) -> Self {
        Self::new([selector, 0, 0], &[selector])
    }

    /// The codes that libpfm returns.
    pub(super) fn values(&self) -> &[u64] {
        &self.values[..self.count]
    }
}

/// Some bits of a register.
#[derive(Clone, Copy)]
pub(super) struct RegisterField {
    pub register: usize,
    pub mask: u64,
}

impl RegisterField {
    /// Where a modifier goes for this event.
    pub(super) fn of(modifier: &Modifier, request: &Request) -> Self {
        let mask = moved_mask(modifier, request).unwrap_or(modifier.mask);
        Self { register: modifier.register.into(), mask }
    }

    /// Where the qualified string takes a modifier's value from.
    pub(super) fn shown(modifier: &Modifier, request: &Request) -> Self {
        match modifier.shown_mask {
            0 => Self::of(modifier, request),
            mask => Self { register: modifier.shown_register.into(), mask },
        }
    }

    pub(super) fn read(self, registers: &Registers) -> u64 {
        (registers[self.register] & self.mask).unbounded_shr(self.mask.trailing_zeros())
    }

    /// Drops the bits of a value that do not fit, as C's bit fields do.
    pub(super) fn write(self, registers: &mut Registers, value: u64) {
        let register = &mut registers[self.register];
        *register = (*register & !self.mask) | (value.unbounded_shl(self.mask.trailing_zeros()) & self.mask);
    }
}

pub(super) fn counts_occupancy(request: &Request) -> bool {
    request.pmu.is(PmuFlags::OCCUPANCY) && request.code & OCCUPANCY_EVENT != 0
}

/// The bits of a modifier whose place depends on the event.
fn moved_mask(modifier: &Modifier, request: &Request) -> Option<u64> {
    match modifier.role {
        Role::Edge if counts_occupancy(request) => Some(OCCUPANCY_EDGE),
        Role::Invert if counts_occupancy(request) => Some(OCCUPANCY_INVERT),
        Role::Band => {
            let band = (request.code & EVENT_MASK).wrapping_sub(FIRST_BAND_EVENT) % 8;
            Some(modifier.mask << (band * 8))
        }
        _ => None,
    }
}
