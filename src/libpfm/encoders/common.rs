//! What several encoders share.

use crate::libpfm::modifier::{Modifier, Role};
use crate::libpfm::pmu::Encoder;
use crate::libpfm::record::PmuFlags;
use crate::libpfm::registers::{RegisterField, Registers};
use crate::libpfm::request::Request;
use crate::machine::arch::x86::CONTROL_BITS;

/// The bits of an x86 selector that switch the counter and its interrupt on.
pub(super) const ENABLE: u64 = CONTROL_BITS.enable | CONTROL_BITS.interrupt;

/// The registers with the modifiers' values over `selector`.
pub(super) fn with_modifiers(request: &Request, selector: u64) -> Registers {
    let mut registers = [selector, 0, 0];
    for (modifier, value, _) in request.register_modifiers() {
        RegisterField::of(modifier, request).write(&mut registers, value);
    }
    registers
}

/// Whether the request chooses its privilege levels. Naming one at all does, even as `u=0`.
fn names_levels(request: &Request) -> bool {
    request.register_modifiers().any(|(modifier, ..)| modifier.is_level())
}

/// The bits for the caller's levels, unless the request chooses its own.
pub(super) fn default_levels(request: &Request) -> u64 {
    if names_levels(request) {
        return 0;
    }
    let encoder = request.pmu.encoder();
    let is_default = |modifier: &&Modifier| match modifier.role {
        Role::User => request.levels.user && (encoder != Encoder::Intel || request.pmu.is(PmuFlags::USER)),
        Role::Kernel => request.levels.kernel && (encoder != Encoder::Intel || request.pmu.is(PmuFlags::KERNEL)),
        Role::Hypervisor => request.levels.hypervisor,
        _ => false,
    };
    Modifier::among(encoder, u32::MAX).filter(is_default).fold(0, |bits, modifier| bits | modifier.mask)
}
