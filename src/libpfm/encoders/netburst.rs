//! The Pentium 4, whose events take two registers: the ESCR selects, and the CCCR counts.

use super::{Packed, default_levels};
use crate::libpfm::record::Flags;
use crate::libpfm::selection::Selection;

/// A umask's code is the number of its bit: one of the event mask, or from here up one of the tag.
const FIRST_TAG_BIT: u64 = 16;
const TAG_ENABLE: u64 = 1 << 4;
/// The counter is on, for either thread.
const CCCR_ON: u64 = 1 << 12 | 3 << 16;

pub(super) fn pack(selection: &Selection) -> Packed {
    let request = &selection.request;
    let (event, escr_number) = (request.code & 0x3f, request.code >> 8 & 0x7);
    let mut registers = [event << 25 | default_levels(request), escr_number << 13 | CCCR_ON, 0];
    let real_bits = if request.event.flags.has(Flags::REPLAY) { 0x3 } else { 0xffff };
    for umask in selection.umasks() {
        registers[0] |= match umask.code.checked_sub(FIRST_TAG_BIT) {
            Some(tag) => TAG_ENABLE | (1 << tag & 0xf) << 5,
            None => (1 << umask.code & real_bits) << 9,
        };
    }
    for (modifier, value, _) in request.own_modifiers() {
        if value == 0 {
            // Of the words that a third copy can contradict, only a level is switched off again.
            registers[0] &= !if modifier.is_level() { modifier.mask } else { 0 };
            continue;
        }
        // A level has a bit for each of the two threads.
        let bits = if modifier.is_boolean() { modifier.mask } else { value << modifier.mask.trailing_zeros() };
        let register = &mut registers[usize::from(modifier.register)];
        *register = *register & !modifier.mask | bits | modifier.enable;
    }
    Packed::new(registers, &registers[..2])
}
