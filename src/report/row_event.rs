//! What the event of a row is on the target.

use std::borrow::Cow;
use std::rc::Rc;

use crate::catalog::{Generic, PmuKind};
use crate::event::{Event, Source};
use crate::machine::{Pmu, Target};
use crate::metric::{MetricSet, serves};
use crate::perf_output::EventCount;
use crate::{encode, explain};

/// What one count of a memory controller stands for, where perf has turned counts into bytes and we know no scale.
const LINE_BYTES: f64 = 64.0;

#[derive(Default)]
pub(super) struct RowEvent {
    /// None if the target has no such event.
    pub encoding: Option<Event>,
    pub name: Option<Rc<str>>,
    /// Known even where this CPU has no event for it.
    pub generic: Option<Generic>,
    /// The row is for all core types of a hybrid, and `encoding` for the first.
    pub is_merged: bool,
    /// The events of the formulas that it gives a count of.
    pub operands: Vec<usize>,
}

impl RowEvent {
    /// From an event as perf prints it.
    pub(super) fn of_text(target: &Target, text: &str) -> Self {
        let text = as_perf_takes_it(text);
        let events = encode::resolve(target, &text).events;
        let is_merged = events.len() > 1 && events.iter().all(|event| event.pmu.is_core());
        match events.first().filter(|_| is_merged || events.len() == 1) {
            Some(event) => Self { is_merged, ..Self::of_encoding(target, event.clone()) },
            None => Self { generic: text.split([':', '/']).find_map(Generic::named), ..Self::default() },
        }
    }

    pub(super) fn of_encoding(target: &Target, encoding: Event) -> Self {
        let is_alias =
            matches!(encoding.source, Source::Generic | Source::Sysfs | Source::Raw) || encoding.name.is_empty();
        // An entry with a unit is perf's second name for one of the vendor's, and libpfm's aliases lack a sub-event.
        let plainest = || {
            explain::names_of(target, &encoding)
                .into_iter()
                .min_by_key(|named| (named.entry.is_none(), !named.unit.is_empty(), !named.name.contains(':')))
        };
        let is_better = |named: &Event| named.entry.is_some() || encoding.source != Source::Sysfs;
        let in_tables = is_alias.then(plainest).flatten().filter(is_better);
        let named = in_tables.as_ref().unwrap_or(&encoding);
        let name = (!named.name.is_empty()).then(|| format!("{}{}", named.name, named.variant).into());
        Self { name, generic: encoding.generic, encoding: Some(encoding), ..Self::default() }
    }

    pub(super) fn find_operands(&mut self, set: &MetricSet) {
        let Some(encoding) = &self.encoding else { return };
        let served = set.operands.iter().enumerate().filter(|(_, operand)| serves(encoding, &operand.encoding));
        self.operands = served.map(|(position, _)| position).collect();
    }

    pub(super) fn pmu(&self) -> Option<&Pmu> {
        self.encoding.as_ref().map(|encoding| encoding.pmu.as_ref())
    }

    pub(super) fn is_core(&self) -> bool {
        self.pmu().is_some_and(Pmu::is_core)
    }

    pub(super) fn is_uncore(&self) -> bool {
        self.pmu().is_some_and(|pmu| pmu.kind() == PmuKind::Uncore)
    }

    pub(super) fn is_hardware(&self) -> bool {
        self.generic.is_some() || self.is_uncore() || self.is_core()
    }

    pub(super) fn is_unknown(&self) -> bool {
        self.encoding.is_none() && self.generic.is_none()
    }

    /// The count as the counter had it, before perf turned it into a unit. None also if the unit is unknown.
    pub(super) fn raw_count(&self, reading: &EventCount) -> Option<f64> {
        let (count, encoding) = (reading.count.value()?, self.encoding.as_ref()?);
        let scale = match reading.unit.as_deref() {
            Some(unit) if unit == encoding.unit => encoding.scale,
            Some("MiB") => LINE_BYTES / f64::from(1 << 20),
            Some("Bytes" | "bytes") => LINE_BYTES,
            Some("msec") => 1e-6,
            Some("ns") => 1.0,
            Some(_) => return None,
            // Only a scale gives decimals, so any unit has been lost.
            None if count.fract() != 0.0 || encoding.unit.is_empty() => encoding.scale,
            None => 1.0,
        };
        Some(count / scale)
    }
}

/// Some versions of perf print an event in a form that none takes.
fn as_perf_takes_it(text: &str) -> Cow<'_, str> {
    if let Some(code) = text.strip_prefix("raw 0x") {
        return format!("r{code}").into();
    }
    match text.strip_suffix(']').and_then(|text| text.split_once(" [")) {
        Some((event, pmu)) => match event.split_once('/') {
            Some((_, terms)) => format!("{pmu}/{terms}").into(),
            None => format!("{pmu}/{event}/").into(),
        },
        None => text.strip_suffix("-msecs").unwrap_or(text).into(),
    }
}
