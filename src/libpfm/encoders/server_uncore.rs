//! The uncore of Intel's servers since Sandy Bridge-EP: a selector and up to two filters.

use super::{Field, Packed, Registers};
use crate::libpfm::modifier::{Modifier, Role};
use crate::libpfm::record::{Flags, PmuFlags, Umask};
use crate::libpfm::refusal::{Error, Refusal};
use crate::libpfm::request::{Request, Word};
use crate::libpfm::selection::Selection;

const OCCUPANCY_SELECT: Field = Field { register: 0, mask: 0xc000 };
const OCCUPANCY_INVERT: u64 = 1 << 30;
const OCCUPANCY_EDGE: u64 = 1 << 31;
const FIRST_BAND_EVENT: u64 = 0xb;

/// TOR_INSERTS and TOR_OCCUPANCY, and the fields of their second filter.
const REQUEST_TABLE_EVENTS: [u64; 2] = [0x35, 0x36];
const EVERY_REQUEST: u64 = 0x3b;
const EVERY_OPCODE: u64 = 1 << 3;
const OPCODES: u64 = 0xfffff << 9;

fn counts_occupancy(request: &Request) -> bool {
    request.pmu.is(PmuFlags::OCCUPANCY) && request.code & 0x80 != 0
}

/// The bits of a modifier whose place depends on the event.
pub(super) fn moved_mask(modifier: &Modifier, request: &Request) -> Option<u64> {
    match modifier.role {
        Role::Edge if counts_occupancy(request) => Some(OCCUPANCY_EDGE),
        Role::Invert if counts_occupancy(request) => Some(OCCUPANCY_INVERT),
        Role::Band => Some(modifier.mask << ((request.code & 0xff).wrapping_sub(FIRST_BAND_EVENT) % 8 * 8)),
        _ => None,
    }
}

fn apply_filters(umask: &Umask, registers: &mut Registers) {
    for (register, filter) in registers[1..].iter_mut().zip(umask.filters) {
        *register = (*register | filter & 0xffff_ffff) & !(filter >> 32);
    }
}

/// Umasks and modifiers share the filters, so the later word wins.
pub(super) fn pack(selection: &Selection) -> Packed {
    let request = &selection.request;
    let mut registers = [request.code, 0, 0];
    let mut bits = request.code >> 8;
    let mut has_filter = request.event.flags.has(Flags::ALWAYS_FILTER);
    for term in &request.terms {
        match term.word {
            Word::Umask(umask) => {
                apply_filters(umask, &mut registers);
                bits |= umask.bits;
                if counts_occupancy(request) {
                    OCCUPANCY_SELECT.write(&mut registers, std::mem::take(&mut bits) >> 6);
                }
                registers[0] |= bits << 8;
            }
            Word::RawUmask(raw) => bits = raw,
            Word::Modifier(modifier, _) if modifier.is_for_perf() => {}
            Word::Modifier(modifier, value) => {
                let (field, is_requester) = (Field::of(modifier, request), modifier.role == Role::Requester);
                field.write(&mut registers, value);
                registers[if is_requester { 0 } else { field.register }] |= modifier.enable;
                has_filter |= is_requester;
            }
        }
    }
    for umask in &selection.defaults {
        apply_filters(umask, &mut registers);
        bits |= umask.bits;
    }
    if request.pmu.is(PmuFlags::DEFAULT_FILTER) && REQUEST_TABLE_EVENTS.contains(&(request.code & 0xff)) {
        registers[2] = match registers[2] {
            0 => EVERY_REQUEST,
            filter if filter & OPCODES != 0 => filter & !EVERY_OPCODE,
            filter => filter,
        };
    }
    registers[0] |= (request.code >> 8 | bits) << 8;
    let count = if registers[2] != 0 { 3 } else { 1 + usize::from(has_filter || registers[1] != 0) };
    Packed::new(registers, &registers[..count])
}

/// The filters that an event or its umasks need must be given, and a node filter only then.
pub(super) fn check_filters(selection: &Selection) -> Result<(), Refusal> {
    let (request, required) = (&selection.request, selection.required());
    let mut given = request.own_modifiers();
    if let Some((modifier, _, term)) =
        given.find(|(modifier, ..)| modifier.role == Role::Node && !modifier.is_in(required))
    {
        let refusal = Refusal::new(Error::Attribute, &term.span, "nf needs a umask that filters by node beside it");
        let umask = request.event.umasks().iter().find(|umask| modifier.is_in(umask.required));
        return Err(refusal.with_help(umask.map(|umask| format!("one is {}", umask.name())).unwrap_or_default()));
    }
    let Some(needed) = Modifier::among(request.pmu.encoder(), required).next() else { return Ok(()) };
    if request.own_modifiers().any(|(modifier, ..)| modifier.is_in(required)) {
        return Ok(());
    }
    let umask = request.umasks().find(|(umask, _)| needed.is_in(umask.required));
    let (name, span) = umask.map_or((request.event.name(), &request.span), |(umask, term)| (umask.name(), &term.span));
    let refusal = Refusal::new(Error::Attribute, span, format!("{name} needs the modifier {}", needed.name));
    Err(refusal.with_help(format!("{}: {}", needed.name, needed.help)))
}
