//! Packs a selection into the registers of its PMU.

mod intel;
mod netburst;
mod server_uncore;

use super::modifier::{Layer, Modifier, Role};
use super::pmu::Encoder;
use super::record::PmuFlags;
use super::refusal::Refusal;
use super::request::Request;
use super::selection::Selection;

/// The bits of an x86 selector that switch the counter and its interrupt on.
pub(super) const ENABLE: u64 = 0x50_0000;

/// What the modifiers fill: the selector, then two filters or thresholds.
pub(super) type Registers = [u64; 3];

/// An encoder's result.
#[derive(Clone, Copy, Debug)]
pub(super) struct Packed {
    /// Where the modifiers' values are read back from.
    pub registers: Registers,
    codes: [u64; 3],
    count: usize,
}

impl Packed {
    fn new(registers: Registers, codes: &[u64]) -> Self {
        let mut packed = Self { registers, codes: [0; 3], count: codes.len() };
        packed.codes[..codes.len()].copy_from_slice(codes);
        packed
    }

    fn single(selector: u64) -> Self {
        Self::new([selector, 0, 0], &[selector])
    }

    pub(super) fn codes(&self) -> &[u64] {
        &self.codes[..self.count]
    }
}

/// Some bits of a register.
#[derive(Clone, Copy)]
pub(super) struct Field {
    pub register: usize,
    pub mask: u64,
}

impl Field {
    /// Where a modifier goes for this event.
    pub(super) fn of(modifier: &Modifier, request: &Request) -> Self {
        let mask = server_uncore::moved_mask(modifier, request).unwrap_or(modifier.mask);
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
    fn write(self, registers: &mut Registers, value: u64) {
        let register = &mut registers[self.register];
        *register = *register & !self.mask | value.unbounded_shl(self.mask.trailing_zeros()) & self.mask;
    }
}

/// The codes. These follow from any selection; `check_modifiers` says whether libpfm would give them.
pub(super) fn pack(selection: &Selection) -> Packed {
    let request = &selection.request;
    match request.pmu.encoder() {
        Encoder::Intel => intel::pack(selection),
        Encoder::ServerUncore => server_uncore::pack(selection),
        Encoder::Netburst => netburst::pack(selection),
        Encoder::Amd => pack_amd(selection),
        Encoder::NehalemUncore => pack_nehalem_uncore(selection),
        Encoder::Arm => pack_arm(request),
        Encoder::Perf => Packed::single(request.code | selection.bits()),
        Encoder::Plain | Encoder::PerfRaw => Packed::single(request.code),
    }
}

/// The rules on which modifiers an event needs, and which need each other.
pub(super) fn check_modifiers(selection: &Selection, packed: &Packed) -> Result<(), Refusal> {
    server_uncore::check_filters(selection)?;
    if selection.request.pmu.encoder() == Encoder::Intel { intel::check(selection, packed) } else { Ok(()) }
}

/// The registers with the modifiers' values over `selector`.
fn with_modifiers(request: &Request, selector: u64) -> Registers {
    let mut registers = [selector, 0, 0];
    for (modifier, value, _) in request.own_modifiers() {
        Field::of(modifier, request).write(&mut registers, value);
    }
    registers
}

/// Whether the request chooses its own privilege levels. Naming one at all does, even as `u=0`.
fn names_levels(request: &Request) -> bool {
    request.own_modifiers().any(|(modifier, ..)| modifier.is_level())
}

/// The bits for user and kernel mode, where libpfm's programs count unless told otherwise.
fn default_levels(request: &Request) -> u64 {
    let encoder = request.pmu.encoder();
    let is_default = |modifier: &&Modifier| match modifier.role {
        Role::User => encoder != Encoder::Intel || request.pmu.is(PmuFlags::USER),
        Role::Kernel => encoder != Encoder::Intel || request.pmu.is(PmuFlags::KERNEL),
        // evt2raw asks for every level, which shows only in its trace.
        Role::Hypervisor => matches!(request.layer, Layer::Perf | Layer::PerfExtended),
        _ => false,
    };
    let set = if names_levels(request) { 0 } else { u32::MAX };
    Modifier::among(encoder, set).filter(is_default).fold(0, |bits, modifier| bits | modifier.mask)
}

/// The top of AMD's 12-bit event number is far above the rest.
fn amd_selector(event: u64, umask: u64) -> u64 {
    event & 0xff | (event >> 8 & 0xf) << 32 | (umask & 0xff) << 8
}

fn pack_amd(selection: &Selection) -> Packed {
    let request = &selection.request;
    let [selector, ..] = with_modifiers(request, amd_selector(request.code, selection.bits()) | ENABLE);
    Packed::single(selector | default_levels(request))
}

fn pack_nehalem_uncore(selection: &Selection) -> Packed {
    let named = selection.umasks().fold(0, |bits, umask| bits | umask.bits);
    let [selector, ..] = with_modifiers(&selection.request, selection.request.code);
    Packed::single(selector | (named | selection.bits()) << 8 | ENABLE)
}

/// Arm's bits exclude a level instead of including it.
fn pack_arm(request: &Request) -> Packed {
    let named = request.own_modifiers().filter(|&(_, value, _)| value != 0);
    let included = named.fold(default_levels(request), |bits, (level, ..)| bits | level.mask);
    let levels = Modifier::among(Encoder::Arm, request.event.modifiers).fold(0, |bits, level| bits | level.mask);
    Packed::new([included, 0, 0], &[request.code | levels & !included])
}
