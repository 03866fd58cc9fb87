//! libpfm's PMUs, and the CPUs that have them.

use std::sync::{Mutex, PoisonError};

use super::record::{CpuRange, Event, PmuFlags};
use super::table::Namesakes;
use super::{record, table};
use crate::catalog::{Text, image, sheet};
use crate::table::{CpuId, Span};

/// One of the builds of libpfm. Each is compiled with the PMUs of its architecture only.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Build {
    X86,
    Arm64,
    Arm32,
    Power,
    S390,
    /// libpfm has no hardware PMU for it.
    RiscV,
}

impl Build {
    /// Those under which the tables list the generic PMUs. The others share arm64's.
    pub(super) const WITH_GENERIC_PMUS: [Self; 2] = [Self::X86, Self::Arm64];

    /// The one of `WITH_GENERIC_PMUS` whose generic PMUs a CPU has.
    pub(super) fn with_generic_pmus_of(cpu: &CpuId) -> Self {
        if Self::running_on(cpu) == Self::X86 { Self::X86 } else { Self::Arm64 }
    }

    /// The build that runs on a CPU. One that could not be identified is taken to be like the machine that we run on.
    pub(super) fn running_on(cpu: &CpuId) -> Self {
        match cpu {
            CpuId::X86 { .. } => Self::X86,
            CpuId::Arm { .. } => Pmu::on(cpu).next().map_or(Self::Arm64, |core| core.record.build),
            CpuId::Power { .. } => Self::Power,
            CpuId::S390 { .. } => Self::S390,
            CpuId::RiscV { .. } => Self::RiscV,
            CpuId::Unknown if cfg!(target_arch = "aarch64") => Self::Arm64,
            CpuId::Unknown => Self::X86,
        }
    }

    pub(super) fn others(self) -> impl Iterator<Item = Self> {
        Self::WITH_GENERIC_PMUS
            .into_iter()
            .chain([Self::Arm32, Self::Power, Self::S390])
            .filter(move |&build| build != self)
    }

    /// Whether it has a PMU. The tables list each PMU once, so those that builds share stand under arm64.
    pub(super) fn has(self, pmu: Pmu) -> bool {
        let is_shared = match self {
            Self::X86 | Self::Arm64 => false,
            Self::Arm32 => true,
            Self::Power | Self::S390 | Self::RiscV => pmu.kind() == Kind::Generic,
        };
        pmu.record.build == self || (is_shared && pmu.record.build == Self::Arm64)
    }
}

/// `pfm_pmu_type_t`: what a PMU belongs to. [`PmuInfo`](super::PmuInfo) has an example.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Kind {
    /// A core.
    Core,
    /// A part that cores share.
    Uncore,
    /// The kernel's own events.
    Generic,
    /// libpfm does not say, as for the PowerPC 970.
    Unknown,
}

/// The ways in which libpfm makes codes of an event.
#[derive(Clone, Copy, Debug, PartialEq, Eq, strum::EnumCount)]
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

/// A row of pmus.tsv.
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
    pub build: Build,
    pub kind: Kind,
    pub encoder: Encoder,
    pub variant: u8,
    pub counters: u16,
    pub fixed_counters: u16,
    pub codes: u8,
    pub perfmon: u8,
}

/// libpfm's index of an event has the id of its PMU above this many bits.
const INDEX_PMU_SHIFT: u32 = 21;

static PMUS: &[PmuRecord] = sheet!("libpfm/pmus");

/// A PMU as one machine has it.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Pmu {
    pub(super) record: &'static PmuRecord,
    /// The flags, which for `perf` have the privilege levels of the machine's core PMU.
    pub(super) flags: PmuFlags,
    /// One bit for each position in the table whose event this machine lacks.
    pub(super) absent: u128,
    /// With the fixed ones.
    pub counters: u16,
    pub(super) fixed_counters: u16,
    pub is_detected: bool,
    /// It has the texts, which a record can only take from the compiled tables.
    pub(super) added: Option<&'static AddedPmu>,
}

/// What tells apart the PMUs that libpfm lacks.
#[derive(Debug, PartialEq, Eq)]
pub(super) struct AddedPmu {
    pub name: String,
    pub title: String,
    pub device: String,
    pub id: u16,
}

impl Pmu {
    fn new(record: &'static PmuRecord) -> Self {
        let PmuRecord { flags, counters, fixed_counters, .. } = *record;
        Self { record, flags, absent: 0, counters, fixed_counters, is_detected: false, added: None }
    }

    /// A PMU that libpfm lacks. It is detected, and has none of libpfm's events.
    pub(super) fn added(added: AddedPmu, build: Build, kind: Kind, encoder: Encoder, flags: PmuFlags) -> Self {
        // Each is kept for good, as the compiled ones are. There are only so many, however often a library is made.
        static MADE: Mutex<Vec<Pmu>> = Mutex::new(Vec::new());

        let mut made = MADE.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some(&pmu) = made.iter().find(|pmu| pmu.added == Some(&added) && pmu.flags == flags) {
            return pmu;
        }
        let (no_text, id) = (Text::at(0, 0), added.id);
        let codes = match (kind, encoder) {
            (Kind::Core, Encoder::Intel) => 2,
            (Kind::Core, _) => 1,
            _ => 3,
        };
        let record = Box::leak(Box::new(PmuRecord {
            name: no_text,
            title: no_text,
            device: no_text,
            registers: no_text,
            table: table::NOTHING,
            total: 0,
            variant: 0,
            counters: 0,
            fixed_counters: 0,
            perfmon: 0,
            flags,
            id,
            build,
            kind,
            encoder,
            codes,
        }));
        let pmu = Self { is_detected: true, added: Some(Box::leak(Box::new(added))), ..Self::new(record) };
        made.push(pmu);
        pmu
    }

    pub(super) fn is_added(self) -> bool {
        self.added.is_some()
    }

    /// Every PMU and variant of every build, in search order.
    pub(super) fn all() -> impl Iterator<Item = Self> + Clone {
        PMUS.iter().map(Self::new)
    }

    /// The PMUs of one of libpfm's builds, as they are before detection.
    pub(super) fn of(build: Build) -> impl Iterator<Item = Self> + Clone {
        Self::all().filter(move |pmu| pmu.record.variant == 0 && build.has(*pmu))
    }

    /// The hardware PMUs that libpfm detects by a CPU's identity alone: the cores, then the others in search order.
    pub(super) fn on(cpu: &CpuId) -> impl Iterator<Item = Self> + Clone + use<> {
        Self::numbered(range_with(cpu).map(|range| range.pmus).unwrap_or_default())
    }

    /// Those of `on` that a search for a name asks: the cores, then one box of each other kind.
    pub(super) fn searched_on(cpu: &CpuId) -> impl Iterator<Item = Self> + use<> {
        Self::numbered(range_with(cpu).map(|range| range.searched).unwrap_or_default())
    }

    /// The PMUs of one of a `CpuRange`'s runs.
    fn numbered(run: Span) -> impl Iterator<Item = Self> + Clone {
        let numbers: &[u16] = image!("libpfm/detected");
        numbers[run.range()].iter().map(|&number| Self::new(&PMUS[number as usize]))
    }

    /// Whether libpfm detects this PMU by a CPU's identity.
    pub(super) fn is_on(self, cpu: &CpuId) -> bool {
        Self::on(cpu).any(|native| native.id() == self.id())
    }

    /// This PMU with one of its other tables.
    pub(super) fn variant(self, variant: u8) -> Self {
        Self::all().find(|pmu| pmu.id() == self.id() && pmu.record.variant == variant).unwrap_or(self)
    }

    pub(crate) fn name(self) -> &'static str {
        self.added.map_or(self.record.name.as_str(), |added| &added.name)
    }

    pub(super) fn is_named(self, name: &str) -> bool {
        self.name().eq_ignore_ascii_case(name)
    }

    pub(crate) fn title(self) -> &'static str {
        self.added.map_or(self.record.title.as_str(), |added| &added.title)
    }

    /// Its name in sysfs; on Arm, the names that it may have, separated by commas. Empty for the raw type.
    pub(crate) fn device(self) -> &'static str {
        self.added.map_or(self.record.device.as_str(), |added| &added.device)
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
        self.flags.contains(flag)
    }

    /// This PMU with the codes of the mode `corrected`.
    pub(super) fn corrected(self) -> Self {
        Self { flags: self.flags | PmuFlags::CORRECTED, ..self }
    }

    /// An event of its table as this PMU has it. None if the machine lacks it.
    fn version_of(self, event: &'static Event) -> Option<&'static Event> {
        let is_absent = self.absent.checked_shr(event.position.into()).is_some_and(|bits| bits & 1 == 1);
        (!is_absent).then(|| if self.is(PmuFlags::CORRECTED) { event.corrected() } else { event })
    }

    pub(crate) fn events(self) -> impl Iterator<Item = &'static Event> {
        table::events()[self.record.table.range()].iter().filter_map(move |event| self.version_of(event))
    }

    pub(super) fn event(self, name: Namesakes) -> Option<&'static Event> {
        name.within(self.record.table).and_then(|event| self.version_of(event))
    }

    /// An event's part of its index. libpfm's tables lack the events that the machine lacks, so the later ones move up.
    pub(super) fn position_of(self, event: &Event) -> u32 {
        let earlier = self.absent & !u128::MAX.unbounded_shl(event.position.into());
        u32::from(event.position) - earlier.count_ones()
    }

    /// The first position that libpfm has no use for.
    pub(super) fn end_position(self) -> u32 {
        let last = table::events()[self.record.table.range()].last();
        last.map_or(0, |event| u32::from(event.position) + 1).max(self.record.total.into())
    }

    /// The events at a position and after it.
    pub(super) fn events_from(self, position: u32) -> impl Iterator<Item = &'static Event> {
        let events = &table::events()[self.record.table.range()];
        let first = events.partition_point(|event| self.position_of(event) < position);
        events[first..].iter().filter_map(move |event| self.version_of(event))
    }

    /// libpfm's IDX.
    pub(super) fn index_at(self, position: u32) -> u32 {
        (u32::from(self.id()) << INDEX_PMU_SHIFT) | position
    }

    /// The PMU's id and the event's position.
    pub(super) fn split_index(index: u32) -> (u32, u32) {
        (index >> INDEX_PMU_SHIFT, index & ((1 << INDEX_PMU_SHIFT) - 1))
    }

    /// The first CPU on which libpfm detects this PMU.
    pub(crate) fn first_cpu(self) -> Option<CpuId> {
        let has_pmu = |range: &&CpuRange| Self::numbered(range.pmus).any(|pmu| pmu.id() == self.id());
        Some(record::cpu_of_number(cpu_ranges().iter().find(has_pmu)?.first))
    }
}

fn cpu_ranges() -> &'static [CpuRange] {
    image!("libpfm/cpus")
}

fn range_with(cpu: &CpuId) -> Option<&'static CpuRange> {
    let cpu_number = record::number_of_cpu(cpu)?;
    let position = cpu_ranges().partition_point(|range| range.last < cpu_number);
    cpu_ranges().get(position).filter(|range| range.first <= cpu_number)
}
