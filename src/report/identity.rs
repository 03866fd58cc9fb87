//! What the event of a row is on the target.

use std::borrow::Cow;
use std::rc::Rc;

use super::Reading;
use crate::catalog::Generic;
use crate::codec::{self, Encoding, Source};
use crate::metric::{MetricSet, serves};
use crate::target::{Pmu, PmuKind, Target};

/// What one count of a memory controller stands for, where perf has turned counts into bytes and we know no scale.
const LINE_BYTES: f64 = 64.0;

#[derive(Default)]
pub struct Identity {
    /// None if the target has no such event.
    pub encoding: Option<Encoding>,
    pub name: Option<Rc<str>>,
    /// Known even where this CPU has no event for it.
    pub generic: Option<Generic>,
    /// The row is for all core types of a hybrid, and `encoding` for the first.
    pub is_merged: bool,
    /// The events of the formulas that it gives a count of.
    pub operands: Vec<usize>,
}

impl Identity {
    /// From an event as perf prints it.
    pub fn of_text(target: &Target, text: &str) -> Self {
        let text = as_perf_takes_it(text);
        let events = codec::resolve(target, &text).events;
        let is_merged = events.len() > 1 && events.iter().all(|event| event.pmu.is_core());
        match events.first().filter(|_| is_merged || events.len() == 1) {
            Some(event) => Self { is_merged, ..Self::of_encoding(target, event.clone()) },
            None => Self { generic: text.split([':', '/']).find_map(Generic::named), ..Self::default() },
        }
    }

    pub fn of_encoding(target: &Target, encoding: Encoding) -> Self {
        let is_alias =
            matches!(encoding.source, Source::Generic | Source::Sysfs | Source::Raw) || encoding.name.is_empty();
        // An entry with a unit is perf's second name for one of the vendor's, and libpfm's aliases lack a sub-event.
        let plainest = || {
            codec::names_of(target, &encoding)
                .into_iter()
                .min_by_key(|named| (named.entry.is_none(), !named.unit.is_empty(), !named.name.contains(':')))
        };
        let is_better = |named: &Encoding| named.entry.is_some() || encoding.source != Source::Sysfs;
        let in_tables = is_alias.then(plainest).flatten().filter(is_better);
        let named = in_tables.as_ref().unwrap_or(&encoding);
        let name = (!named.name.is_empty()).then(|| format!("{}{}", named.name, named.variant).into());
        Self { name, generic: encoding.generic, encoding: Some(encoding), ..Self::default() }
    }

    pub fn find_operands(&mut self, set: &MetricSet) {
        let Some(encoding) = &self.encoding else { return };
        let served = set.operands.iter().enumerate().filter(|(_, operand)| serves(encoding, &operand.encoding));
        self.operands = served.map(|(position, _)| position).collect();
    }

    pub fn pmu(&self) -> Option<&Pmu> {
        self.encoding.as_ref().map(|encoding| encoding.pmu.as_ref())
    }

    pub fn is_core(&self) -> bool {
        self.pmu().is_some_and(Pmu::is_core)
    }

    pub fn is_uncore(&self) -> bool {
        self.pmu().is_some_and(|pmu| pmu.kind() == PmuKind::Uncore)
    }

    pub fn is_hardware(&self) -> bool {
        self.generic.is_some() || self.is_uncore() || self.is_core()
    }

    pub fn is_unknown(&self) -> bool {
        self.encoding.is_none() && self.generic.is_none()
    }

    /// The count as the counter had it, before perf turned it into a unit. None also if the unit is unknown.
    pub fn raw_count(&self, reading: &Reading) -> Option<f64> {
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
