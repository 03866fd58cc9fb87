//! The PMUs that Linux registers on each model, for when there is no sysfs to ask.

use std::borrow::Cow;
use std::ops::Range;

use serde::Serialize;

use super::model::{Model, ModelSet};
use super::statics::{Text, sheet};
use crate::table::{Bits, CpuId};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, strum::IntoStaticStr)]
#[strum(serialize_all = "lowercase")]
#[serde(rename_all = "lowercase")]
pub(crate) enum PmuKind {
    Core,
    /// Counts for a whole socket or cache, on the CPUs of its `cpumask`.
    Uncore,
    /// Counts for a task or a CPU, without the core's counters: `msr`, for one.
    Other,
    Software,
    Tracepoint,
    /// Not in the kernel: perf measures `duration_time` and its like itself.
    Tool,
}

impl PmuKind {
    pub(crate) fn name(self) -> &'static str {
        self.into()
    }
}

/// A row of data/pmus.tsv.
pub(crate) struct KnownPmu {
    models: ModelSet,
    pub pmu: Text,
    pub kind: PmuKind,
    /// The most on one socket.
    pub boxes: u32,
    fields: Range<usize>,
}

struct AbsentRow {
    id: Text,
    pmu: Text,
}

struct AliasRow {
    models: ModelSet,
    pmu: Text,
    name: Text,
    terms: Text,
    scale: Text,
    unit: Text,
}

static PMUS: &[KnownPmu] = sheet!("pmus");
static FIELDS: &[(Text, Bits)] = sheet!("format-fields");
static ABSENT: &[AbsentRow] = sheet!("absent-pmus");
static ALIASES: &[AliasRow] = sheet!("sysfs-events");

impl KnownPmu {
    /// Core PMUs first, and the big core first among them.
    pub(crate) fn of(model: Model) -> impl Iterator<Item = &'static Self> {
        PMUS.iter().filter(move |row| row.models.contains(model))
    }

    /// The newest model's PMU of this name, for a hybrid that the tables lack.
    pub(crate) fn newest(name: &str) -> Option<&'static Self> {
        PMUS.iter().rfind(|row| row.pmu == name)
    }

    /// Whether this CPU lacks the PMU, although others of its model have it.
    pub(crate) fn is_absent_from(&self, cpu: &CpuId) -> bool {
        let without_stepping = |id| match id {
            CpuId::X86 { vendor, family, model, .. } => CpuId::X86 { vendor, family, model, stepping: 0 },
            other => other,
        };
        ABSENT.iter().any(|row| row.pmu == self.pmu && CpuId::parse(&row.id) == Some(without_stepping(*cpu)))
    }

    pub(crate) fn fields(&self) -> impl Iterator<Item = (&'static str, Bits)> {
        FIELDS[self.fields.clone()].iter().map(|&(name, bits)| (name.as_str(), bits))
    }
}

/// An event in a PMU's events/ folder.
#[derive(Clone, Debug)]
pub(crate) struct Alias {
    pub name: Cow<'static, str>,
    /// Such as `event=0x04,umask=0x03`.
    pub terms: Cow<'static, str>,
    pub scale: f64,
    pub unit: Cow<'static, str>,
}

impl Alias {
    /// The families of PMUs for which the drivers publish this name on a model.
    pub(crate) fn families_with(model: Model, name: &str) -> impl Iterator<Item = &'static str> {
        ALIASES.iter().filter(move |row| row.name == name && row.models.contains(model)).map(|row| row.pmu.as_str())
    }

    /// Those that the driver publishes for a family of PMUs on this model.
    pub(crate) fn built_in(model: Model, family: &str) -> impl Iterator<Item = Self> {
        ALIASES.iter().filter(move |row| row.models.contains(model) && row.pmu == family).map(|row| Self {
            name: row.name.as_str().into(),
            terms: row.terms.as_str().into(),
            scale: row.scale.parse().unwrap_or(1.0),
            unit: row.unit.as_str().into(),
        })
    }
}
