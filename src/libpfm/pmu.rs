//! libpfm's PMUs, and the CPUs that have them.

use super::record::{Cpus, Event, PmuFlags};
use super::table::Namesakes;
use super::{record, table};
use crate::catalog::{Text, image, sheet};
use crate::table::{CpuId, Span, Vendor};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Architecture {
    X86,
    Arm64,
}

impl Architecture {
    pub(super) fn of(cpu: &CpuId) -> Self {
        match cpu {
            CpuId::Arm { .. } => Self::Arm64,
            CpuId::Unknown if cfg!(target_arch = "aarch64") => Self::Arm64,
            _ => Self::X86,
        }
    }

    pub(super) fn other(self) -> Self {
        if self == Self::X86 { Self::Arm64 } else { Self::X86 }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Kind {
    Core,
    Uncore,
    /// The kernel's own events.
    Generic,
}

/// The ways in which libpfm makes codes of an event.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Encoder {
    Intel,
    Amd,
    NehalemUncore,
    ServerUncore,
    Netburst,
    Arm,
    /// The event's code as it is.
    Plain,
    Perf,
    PerfRaw,
}

impl Encoder {
    pub(super) const COUNT: usize = Self::PerfRaw as usize + 1;
}

#[derive(Debug)]
pub(super) struct PmuRecord {
    pub name: Text,
    pub title: Text,
    pub device: Text,
    pub registers: Text,
    pub table: Span,
    pub flags: PmuFlags,
    pub id: u16,
    /// How many events libpfm says that it has, which on some PMUs counts those of related models.
    pub total: u16,
    pub architecture: Architecture,
    pub kind: Kind,
    pub encoder: Encoder,
    pub variant: u8,
    pub counters: u8,
    pub codes: u8,
    pub perfmon: u8,
}

static PMUS: &[PmuRecord] = sheet!("libpfm/pmus");

/// A PMU as one machine has it.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Pmu {
    pub(super) record: &'static PmuRecord,
    /// The flags, which for `perf` have the privilege levels of the machine's core PMU.
    pub(super) flags: PmuFlags,
    /// One bit for each position in the table whose event this machine lacks.
    pub(super) absent: u128,
    pub counters: u8,
    pub is_detected: bool,
}

impl Pmu {
    fn new(record: &'static PmuRecord) -> Self {
        Self { record, flags: record.flags, absent: 0, counters: record.counters, is_detected: false }
    }

    /// Every PMU and variant of both architectures, in search order.
    pub(super) fn all() -> impl Iterator<Item = Self> + Clone {
        PMUS.iter().map(Self::new)
    }

    /// The PMUs of one of libpfm's builds, as they are before detection.
    pub(super) fn of(architecture: Architecture) -> impl Iterator<Item = Self> + Clone {
        Self::all().filter(move |pmu| pmu.record.architecture == architecture && pmu.record.variant == 0)
    }

    /// The hardware PMUs that libpfm detects by a CPU's identity alone: the cores, then the others in search order.
    pub(super) fn on(cpu: &CpuId) -> impl Iterator<Item = Self> + Clone + use<> {
        let number = match *cpu {
            CpuId::X86 { vendor: vendor @ (Vendor::Intel | Vendor::Amd), family, model, stepping } => {
                let vendor = if vendor == Vendor::Intel { record::INTEL } else { record::AMD };
                record::cpu_number(vendor, family, model << 4 | stepping & 0xf)
            }
            CpuId::Arm { midr } => record::cpu_number(record::ARM, midr >> 24, midr & 0xfff0),
            _ => 0,
        };
        let run = cpus().get(cpus().partition_point(|run| run.last < number)).filter(|run| run.first <= number);
        run.map_or(&[][..], detected).iter().map(|&number| Self::new(&PMUS[number as usize]))
    }

    /// This PMU with one of its other tables.
    pub(super) fn variant(self, variant: u8) -> Self {
        Self::all().find(|pmu| pmu.id() == self.id() && pmu.record.variant == variant).unwrap_or(self)
    }

    pub(crate) fn name(self) -> &'static str {
        self.record.name.as_str()
    }

    pub(super) fn is_named(self, name: &str) -> bool {
        self.name().eq_ignore_ascii_case(name)
    }

    pub(crate) fn title(self) -> &'static str {
        self.record.title.as_str()
    }

    pub(crate) fn id(self) -> u16 {
        self.record.id
    }

    pub(crate) fn kind(self) -> Kind {
        self.record.kind
    }

    pub(crate) fn encoder(self) -> Encoder {
        self.record.encoder
    }

    /// The most codes that libpfm says an event has.
    pub(crate) fn max_codes(self) -> usize {
        self.record.codes.into()
    }

    /// The number of events, as libpfm counts them.
    pub(crate) fn event_count(self) -> u32 {
        u32::from(self.record.total) - self.absent.count_ones()
    }

    pub(super) fn is(self, flag: PmuFlags) -> bool {
        self.flags.has(flag)
    }

    fn lacks(self, event: &Event) -> bool {
        self.absent.checked_shr(event.position.into()).is_some_and(|bits| bits & 1 == 1)
    }

    pub(crate) fn events(self) -> impl Iterator<Item = &'static Event> {
        table::events()[self.record.table.range()].iter().filter(move |event| !self.lacks(event))
    }

    pub(super) fn event(self, name: Namesakes) -> Option<&'static Event> {
        name.within(self.record.table).filter(|event| !self.lacks(event))
    }

    /// libpfm's IDX. Its tables are made without the events that the machine lacks, so the later ones move up.
    pub(crate) fn index_of(self, event: &Event) -> u32 {
        let earlier = self.absent & !u128::MAX.unbounded_shl(event.position.into());
        u32::from(self.id()) << 21 | (u32::from(event.position) - earlier.count_ones())
    }

    /// The first CPU on which libpfm detects this PMU.
    pub(crate) fn first_cpu(self) -> Option<CpuId> {
        let has_it = |run: &&Cpus| detected(run).iter().any(|&number| PMUS[number as usize].id == self.id());
        Some(record::cpu_of_number(cpus().iter().find(has_it)?.first))
    }
}

fn cpus() -> &'static [Cpus] {
    image!("libpfm/cpus")
}

fn detected(run: &Cpus) -> &'static [u16] {
    let numbers: &[u16] = image!("libpfm/detected");
    &numbers[run.pmus.range()]
}
