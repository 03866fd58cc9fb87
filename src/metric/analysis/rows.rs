//! The rows of a sample, each with the event that it counts.

use indexmap::IndexMap;
use itertools::Itertools;

use crate::catalog::{Generic, PmuKind};
use crate::event::Event;
use crate::machine::Pmu;
use crate::metric::event::{Privilege, is_count_of, suits_any_privilege};
use crate::metric::figure::{MetricSet, OperandId};
use crate::sample::{CountValue, EventCount, Location, Sample, Watched};

/// What one count of a memory controller stands for, where perf has turned counts into bytes and we know no scale.
const LINE_BYTES: f64 = 64.0;

/// What the event of a row is on the target.
#[derive(Default)]
pub(crate) struct RowEvent {
    /// None if the target has no such event.
    pub event: Option<Event>,
    /// Known even where this CPU has no event for it.
    pub(super) generic: Option<Generic>,
    /// The row is for all core types of a hybrid, and `event` for the first.
    pub(super) merges_core_types: bool,
    /// It is a tracepoint or the like, which belongs to the kernel that counted it and to no CPU.
    is_of_kernel: bool,
    /// The operands that it gives a count of.
    pub(super) operands: Vec<OperandId>,
}

impl RowEvent {
    pub(crate) fn of(event: Event) -> Self {
        Self { generic: event.generic, event: Some(event), ..Self::default() }
    }

    pub(crate) fn of_all_core_types(on_first_type: Event) -> Self {
        Self { merges_core_types: true, ..Self::of(on_first_type) }
    }

    pub(crate) fn unresolved(generic: Option<Generic>) -> Self {
        Self { generic, ..Self::default() }
    }

    pub(crate) fn of_kernel() -> Self {
        Self { is_of_kernel: true, ..Self::default() }
    }

    pub(crate) fn find_operands(&mut self, set: &MetricSet) {
        let Some(event) = &self.event else { return };
        // The row of `EVENT:R` is the event's mean latency, and not its count.
        if event.modifiers.has('R') {
            return;
        }
        self.operands =
            set.operands().filter(|(_, operand)| is_count_of(event, &operand.event)).map(|(id, _)| id).collect();
    }

    pub(crate) fn operands(&self) -> &[OperandId] {
        &self.operands
    }

    /// Whether it is an event of the cores that was not asked for by a generic name.
    pub(crate) fn is_model_specific(&self) -> bool {
        self.is_core() && self.generic.is_none()
    }

    pub(super) fn pmu(&self) -> Option<&Pmu> {
        self.event.as_ref().map(|event| event.pmu.as_ref())
    }

    pub(super) fn is_core(&self) -> bool {
        self.pmu().is_some_and(Pmu::is_core)
    }

    pub(super) fn is_uncore(&self) -> bool {
        self.pmu().is_some_and(|pmu| pmu.kind() == PmuKind::Uncore)
    }

    pub(crate) fn is_hardware(&self) -> bool {
        self.generic.is_some() || self.is_uncore() || self.is_core()
    }

    pub(crate) fn is_unknown(&self) -> bool {
        self.event.is_none() && self.generic.is_none() && !self.is_of_kernel
    }

    /// The count as the counter had it, before it was turned into a unit. None also if the unit is unknown.
    pub(super) fn raw_count(&self, reading: &EventCount) -> Option<f64> {
        let (count, event) = (reading.count.value()?, self.event.as_ref()?);
        let scale = match reading.unit.as_deref() {
            Some(unit) if unit == event.unit => event.scale,
            Some("MiB") => LINE_BYTES / f64::from(1 << 20),
            Some("Bytes" | "bytes") => LINE_BYTES,
            Some("msec") => 1e-6,
            Some("ns") => 1.0,
            Some(_) => return None,
            // Only a scale gives decimals, so any unit has been lost.
            None if count.fract() != 0.0 || event.unit.is_empty() => event.scale,
            None => 1.0,
        };
        Some(count / scale)
    }
}

pub(super) struct Rows<'a> {
    pub sample: &'a Sample,
    /// One for each of the sample's readings.
    pub events: Vec<&'a RowEvent>,
    /// The positions of the rows that some formula can use.
    by_place: IndexMap<&'a Location, Vec<usize>>,
}

impl<'a> Rows<'a> {
    pub(super) fn new(sample: &'a Sample, events: Vec<&'a RowEvent>) -> Self {
        let mut by_place: IndexMap<_, Vec<_>> = IndexMap::new();
        for (position, (reading, row)) in sample.readings.iter().zip(&events).enumerate() {
            if !row.operands.is_empty() {
                by_place.entry(&reading.place).or_default().push(position);
            }
        }
        Self { sample, events, by_place }
    }

    /// The places that have a row which some formula can use.
    pub(super) fn places(&self) -> impl Iterator<Item = &'a Location> {
        self.by_place.keys().copied()
    }

    /// The rows of a place that some formula can use.
    pub(super) fn in_place(&self, place: &Location) -> impl Iterator<Item = (&'a EventCount, &'a RowEvent)> {
        let positions = self.by_place.get(place).into_iter().flatten();
        positions.map(|&position| (&self.sample.readings[position], self.events[position]))
    }

    pub(super) fn iter(&self) -> impl Iterator<Item = (&EventCount, &RowEvent)> {
        self.sample.readings.iter().zip(self.events.iter().copied())
    }

    /// Those that have a count.
    pub(super) fn counted(&self) -> impl Iterator<Item = (&EventCount, &RowEvent)> {
        self.iter().filter(|(reading, _)| reading.count.value().is_some())
    }

    /// The privilege levels that the counts are for.
    pub(super) fn privileges(&self) -> Vec<Privilege> {
        let opened = self.iter().filter(|(reading, _)| reading.count != CountValue::NotSupported);
        let events = opened.filter_map(|(_, row)| row.event.as_ref()).filter(|event| !suits_any_privilege(event));
        let privileges: Vec<_> = events.map(Privilege::of).sorted().dedup().collect();
        if privileges.is_empty() { vec![Privilege::UserAndKernel] } else { privileges }
    }

    /// Whether the counters watched CPUs, and not a program.
    pub(super) fn are_on_cpus(&self) -> bool {
        match self.sample.watched {
            Watched::Cpus => true,
            Watched::Tasks => false,
            // Uncore events can only be counted on CPUs.
            Watched::Unknown => self.events.iter().any(|row| row.is_uncore()),
        }
    }
}
