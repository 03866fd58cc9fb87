//! The words after an event that are not umasks, such as `c=1` and `u`.

use strum::EnumCount;

use super::pmu::{Encoder, Pmu};
use super::record::{Event, PmuFlags};
use crate::catalog::{Text, sheet};

/// What a modifier does, where the code has to know.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Role {
    /// It only fills its bits.
    Field,
    User,
    Kernel,
    Hypervisor,
    Guest,
    Host,
    Edge,
    Invert,
    Threshold,
    LoadLatency,
    FrontEnd,
    /// It filters by core or thread, which the selector has to switch on.
    Requester,
    /// It filters by node, for the umasks that ask for that.
    Node,
    /// It fills the byte of the filter that belongs to the event's frequency band.
    Band,
    Period,
    Frequency,
    Precise,
    Exclusive,
    Cpu,
    Pinned,
    HardwareSampling,
}

/// A row of data/libpfm-modifiers.tsv.
#[derive(Debug)]
pub(crate) struct Modifier {
    pub(super) encoder: Encoder,
    pub index: u8,
    pub name: Text,
    pub role: Role,
    pub(super) min: u64,
    pub(super) max: u64,
    pub(super) register: u8,
    pub(super) mask: u64,
    pub(super) enable: u64,
    pub(super) shown_register: u8,
    pub(super) shown_mask: u64,
    pub help: Text,
}

static MODIFIERS: &[Modifier] = sheet!("libpfm-modifiers");

/// Where each encoder's rows start and end.
static ROWS: [(usize, usize); Encoder::COUNT] = {
    let (mut rows, mut row) = ([(0, 0); Encoder::COUNT], 0);
    while row < MODIFIERS.len() {
        let (start, end) = rows[MODIFIERS[row].encoder as usize];
        assert!(end == 0 || end == row, "an encoder's rows must stand together");
        rows[MODIFIERS[row].encoder as usize] = (if end == 0 { row } else { start }, row + 1);
        row += 1;
    }
    rows
};

impl Modifier {
    pub(crate) fn is_boolean(&self) -> bool {
        self.max == 0
    }

    /// Whether it goes into `perf_event_attr` instead of a register.
    pub(crate) fn is_for_perf(&self) -> bool {
        self.encoder == Encoder::Perf
    }

    /// Whether giving it as 0 differs from leaving it out: it switches a filter on, or is required.
    pub(crate) fn matters_at_zero(&self) -> bool {
        self.encoder == Encoder::ServerUncore && (self.enable != 0 || self.role == Role::Band)
    }

    pub(super) fn is_level(&self) -> bool {
        matches!(self.role, Role::User | Role::Kernel | Role::Hypervisor)
    }

    pub(super) fn is_in(&self, set: u32) -> bool {
        set & (1 << self.index) != 0
    }

    /// The modifiers of an encoder that are in a set.
    pub(super) fn among(encoder: Encoder, set: u32) -> impl Iterator<Item = &'static Self> + Clone {
        let (start, end) = if set == 0 { (0, 0) } else { ROWS[encoder as usize] };
        MODIFIERS[start..end].iter().filter(move |modifier| modifier.is_in(set))
    }
}

/// Whom the codes are for, which decides the modifiers that an event takes. libpfm calls this the OS.
///
/// [`EventInfo`](super::EventInfo) has an example.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Layer {
    /// The bare hardware.
    Pmu,
    /// perf_event, with its privilege levels.
    Perf,
    /// perf_event, with sampling and scheduling too.
    PerfExtended,
    /// The modifiers of all the layers together, for `Target::encode`.
    #[doc(hidden)]
    Any,
}

impl Layer {
    /// The modifiers that an event takes, in the order in which libpfm lists them and looks for them.
    pub(crate) fn modifiers(self, pmu: Pmu, event: &Event) -> impl Iterator<Item = &'static Modifier> + Clone + use<> {
        let hidden = if self == Self::Pmu { 0 } else { event.hidden };
        let is_hardware = pmu.encoder() == Encoder::Perf && [PERF_HARDWARE, PERF_CACHE].contains(&event.kind);
        let perf_modifiers = if self == Self::Pmu { 0 } else { event.perf_modifiers };
        let for_perf = Modifier::among(Encoder::Perf, perf_modifiers).filter(move |modifier| match self {
            _ if is_hardware && modifier.role == Role::Hypervisor => pmu.is(PmuFlags::HYPERVISOR),
            Self::Perf | Self::PerfExtended if is_hardware && modifier.role == Role::User => pmu.is(PmuFlags::USER),
            Self::Perf | Self::PerfExtended if is_hardware && modifier.role == Role::Kernel => pmu.is(PmuFlags::KERNEL),
            Self::Perf => modifier.is_level() || matches!(modifier.role, Role::Guest | Role::Host),
            Self::Pmu | Self::PerfExtended | Self::Any => true,
        });
        Modifier::among(pmu.encoder(), event.modifiers & !hidden)
            .chain(for_perf)
            .chain(Modifier::among(pmu.encoder(), if self == Self::Any { hidden } else { 0 }))
    }
}

/// Values of `perf_event_attr.type`.
const PERF_HARDWARE: u8 = 0;
const PERF_CACHE: u8 = 3;
