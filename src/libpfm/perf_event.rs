//! libpfm's perf_event layer: an encoded event as the fields of `perf_event_attr`.

use std::fmt::Write;

use super::detect::Machine;
use super::encoded::Encoded;
use super::modifier::{Modifier, Role};
use super::pmu::Encoder;
use super::record::{Flags, PmuFlags};
use super::refusal::{Error, Refusal};
use super::registers::Codes;
use super::request::{Request, TermKind};
use super::selection::check_range;
use crate::machine::TYPE_RAW;
use crate::machine::arch::x86::{AMD_GUEST, AMD_HOST, CONTROL_BITS};

/// The event number in NetBurst's ESCR.
const NETBURST_EVENT_SHIFT: u32 = 25;
const NETBURST_EVENT: u64 = 0x3f << NETBURST_EVENT_SHIFT;

/// The privilege levels at which an event counts.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct Levels {
    pub user: bool,
    pub kernel: bool,
    pub hypervisor: bool,
}

/// What the modifiers ask of the kernel and not of the registers.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(super) struct PerfOptions {
    /// None unless the string names a level.
    pub levels: Option<Levels>,
    /// `mg`: count in guests. With only one of these two given, the other side is not counted.
    pub guest: Option<bool>,
    /// `mh`: count on the host.
    pub host: Option<bool>,
    pub period: Option<u64>,
    pub frequency: Option<u64>,
    pub precise: u8,
    pub exclusive: bool,
    pub pinned: bool,
}

impl PerfOptions {
    pub(super) fn of(request: &Request) -> Result<Self, Refusal> {
        let mut options = Self::default();
        for (modifier, value, term) in request.modifiers() {
            let is_on = value != 0;
            check_range(modifier, value, term)?;
            match modifier.role {
                Role::Period if options.frequency.is_none() => options.period = Some(value),
                Role::Frequency if options.period.or(options.frequency).is_none() => options.frequency = Some(value),
                Role::Period | Role::Frequency => {
                    return Err(Refusal::new(Error::Value, &term.span, "period and freq exclude each other"));
                }
                Role::User => options.levels.get_or_insert_default().user |= is_on,
                Role::Kernel => options.levels.get_or_insert_default().kernel |= is_on,
                Role::Hypervisor => options.levels.get_or_insert_default().hypervisor |= is_on,
                Role::Guest => options.guest = Some(is_on),
                Role::Host => options.host = Some(is_on),
                Role::Precise | Role::HardwareSampling => options.precise = value as u8,
                Role::Exclusive => options.exclusive = is_on,
                Role::Pinned => options.pinned = is_on,
                _ => {}
            }
        }
        Ok(options)
    }
}

/// The first code without the bits that the kernel controls: `perf_event_attr.config`.
pub(super) fn config(request: &Request, codes: &Codes) -> u64 {
    let codes = codes.values();
    match request.pmu.encoder() {
        Encoder::Intel => codes[0] & !CONTROL_BITS.all(),
        Encoder::Amd => codes[0] & !(CONTROL_BITS.all() | AMD_GUEST | AMD_HOST),
        Encoder::NehalemUncore => codes[0] & !(CONTROL_BITS.enable | CONTROL_BITS.interrupt),
        Encoder::Netburst => {
            // The kernel numbers these events itself, and wants the ESCR above the CCCR.
            let escr = (codes[0] & !NETBURST_EVENT) | (u64::from(request.event.kind) << NETBURST_EVENT_SHIFT);
            (escr << 32) | codes[1]
        }
        Encoder::Arm => request.code,
        Encoder::ServerUncore | Encoder::Plain | Encoder::Perf | Encoder::PerfRaw => codes[0],
    }
}

/// An event as `pfm_get_perf_event_encoding` gives it.
#[derive(Clone, Debug)]
pub(crate) struct PerfEvent {
    pub encoded: Encoded,
    /// `perf_event_attr.type`; None where only the real host could know it.
    pub(super) kind: Option<u32>,
    pub config: u64,
    pub(super) options: PerfOptions,
    /// A level that the PMU cannot tell apart counts as included.
    pub levels: Levels,
}

impl PerfEvent {
    pub(super) fn of(encoded: Encoded, machine: &Machine) -> Result<Self, Refusal> {
        let (request, pmu) = (encoded.request(), encoded.pmu());
        let kind = device_type(request, machine)?;
        let sets_option = |(modifier, value, _): &(&Modifier, u64, _)| {
            modifier.is_for_perf() && *value != 0 && modifier.role != Role::Pinned
        };
        if let Some((.., term)) = request.modifiers().find(sets_option)
            && takes_no_modifiers(&encoded)
        {
            return Err(Refusal::new(Error::Value, &term.span, "this umask takes no modifier but pinned"));
        }
        // This layer ignores AMD's modifier `g`.
        let mut for_perf = request.clone();
        for_perf.terms.retain(|term| matches!(term.kind, TermKind::Modifier(modifier, _) if modifier.is_for_perf()));
        let options = PerfOptions::of(&for_perf)?;
        let asked = options.levels.unwrap_or(Levels { user: true, kernel: true, hypervisor: true });
        let levels = Levels {
            user: asked.user || !pmu.is(PmuFlags::USER),
            kernel: asked.kernel || !pmu.is(PmuFlags::KERNEL),
            hypervisor: asked.hypervisor || !pmu.is(PmuFlags::HYPERVISOR),
        };
        Ok(Self { kind, config: config(request, &encoded.codes), options, levels, encoded })
    }

    /// Whether `rNNN` can name it.
    pub(crate) fn is_raw(&self) -> bool {
        self.kind == Some(TYPE_RAW)
    }

    /// The code that belongs in `config1`, which `rNNN` has no room for.
    pub(crate) fn second_code(&self) -> Option<u64> {
        // Both of NetBurst's codes go into `config`.
        if self.encoded.pmu().encoder() == Encoder::Netburst {
            return None;
        }
        self.encoded.codes().get(1).copied()
    }

    /// Whether it counts in guests and on the host. libpfm reads even `mg=0` as a wish to count there.
    pub(super) fn sides(&self) -> (bool, bool) {
        let (guest, host, pmu) = (self.options.guest.is_some(), self.options.host.is_some(), self.encoded.pmu());
        (guest || !pmu.is(PmuFlags::USER), host || !guest || !pmu.is(PmuFlags::KERNEL))
    }

    /// The fully qualified string, which libpfm leaves out for a umask that takes no modifiers.
    pub(crate) fn qualified(&self) -> Option<String> {
        let is_raw_code = self.encoded.pmu().encoder() == Encoder::PerfRaw;
        let mut name = if is_raw_code { String::new() } else { self.encoded.spelt_out() };
        for modifier in self.encoded.request().offered().filter(|modifier| modifier.is_for_perf()) {
            let value = match modifier.role {
                Role::User => Some(self.levels.user.into()),
                Role::Kernel => Some(self.levels.kernel.into()),
                Role::Hypervisor => Some(self.levels.hypervisor.into()),
                Role::Precise | Role::HardwareSampling => Some(self.options.precise.into()),
                // The attr holds either in one field, and libpfm prints that under both names.
                Role::Period | Role::Frequency => self.options.period.or(self.options.frequency),
                Role::Guest => Some(self.sides().0.into()),
                Role::Host => Some(self.sides().1.into()),
                Role::Exclusive => Some(self.options.exclusive.into()),
                _ => None,
            };
            if let Some(value) = value {
                let _ = write!(name, ":{}={value}", modifier.name);
            }
        }
        (!takes_no_modifiers(&self.encoded)).then(|| self.encoded.prefixed(name))
    }
}

fn takes_no_modifiers(encoded: &Encoded) -> bool {
    encoded.selection.umasks().any(|umask| umask.flags.has(Flags::NO_MODIFIERS))
}

fn device_type(request: &Request, machine: &Machine) -> Result<Option<u32>, Refusal> {
    let (pmu, devices) = (request.pmu, request.pmu.record.device);
    if pmu.encoder() == Encoder::Perf {
        return Ok(Some(request.event.kind.into()));
    }
    if devices.is_empty() {
        return Ok(Some(TYPE_RAW));
    }
    match devices.split(',').find_map(|device| machine.device_type(pmu, device)) {
        Some(kind) => Ok(kind),
        None if pmu.is(PmuFlags::RAW_WITHOUT_DEVICE) => Ok(Some(TYPE_RAW)),
        None => {
            let error = if pmu.is(PmuFlags::NOT_FOUND_WITHOUT_DEVICE) { Error::NotFound } else { Error::NotSupported };
            Err(Refusal::new(error, &request.span, format!("this host has no PMU {devices}")))
        }
    }
}
