//! The conditions of a run: all but its counts that a figure depends on. docs/formats.md lists the fields.

use std::collections::BTreeMap;

use itertools::Itertools;
use serde::{Deserialize, Serialize};

use super::place::Place;
use super::time_of_day::TimeOfDay;
use crate::diagnostic::{Code, Diagnostic, listed};
use crate::machine::CpuGroup;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct Run {
    #[serde(flatten)]
    pub setup: Setup,
    pub counted_by: Option<CountedBy>,
    pub watched: Option<Watched>,
    /// The processes, threads or CPUs that were watched. For CPUs, none means all.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub ids: Vec<u32>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub cgroup: Option<String>,
    /// The names and patterns of the cgroups that were each counted by itself.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub cgroups: Vec<String>,
    /// For CPUs, whether they had every thread of their cores.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub whole_cores: Option<bool>,
    pub command: Vec<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub delay_seconds: Option<f64>,
    #[serde(deserialize_with = "TimeOfDay::read")]
    pub started: Option<TimeOfDay>,
    #[serde(flatten)]
    pub ending: Ending,
    /// The counts are the mean of this many runs. None if a file does not say.
    pub repeats: Option<u32>,
    /// The counts are the sum of this many intervals.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub intervals: Option<usize>,
    /// On a hybrid, the seconds that a program spent on each core type.
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    pub core_seconds: BTreeMap<String, f64>,
    /// What was said while counting or reading, and does not follow from the rest of the record.
    #[serde(skip)]
    pub diagnostics: Vec<Diagnostic>,
}

/// What the events and the formulas of a run mean. Runs of one log mostly share it.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct Setup {
    /// The CPU's id, and the model whose tables were used. Both are names that `--cpu` takes.
    pub cpu: Option<String>,
    pub model: Option<String>,
    /// The names and formulas that were asked for.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub metrics: Vec<String>,
    /// Whether all else that the counts allow was asked for as well.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub all_figures: bool,
    /// The PMUs that could not be counted, so that a recipe gave way to its fallback.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub unavailable_pmus: Vec<String>,
    /// The formulas' constants, as far as the host or the user gave them.
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    pub constants: BTreeMap<String, f64>,
    /// How many boxes each uncore PMU has.
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    pub boxes: BTreeMap<String, usize>,
    /// Where the CPUs are, if the counts are by node or of only some CPUs.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub topology: Vec<CpuGroup>,
    /// The event behind each label that does not name its event, as after `name=`.
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    pub codes: BTreeMap<String, String>,
    /// As in a snapshot: the files of the PMUs that were used, where the model alone would give other events.
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    pub host_files: BTreeMap<String, String>,
}

impl Setup {
    /// The model that has no table, and so gives only the figures that hold on any CPU.
    pub(crate) const ANY_CPU: &str = "other";
}

/// The program that took the counts. It matters because each has its own code for some names.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub(crate) enum CountedBy {
    Pmuevt,
    Perf,
    Likwid,
}

/// What the counters of the cores watched.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub(crate) enum Watched {
    Command,
    Processes,
    Threads,
    /// Whatever ran there.
    Cpus,
}

/// What the counters of the cores cover, which decides between the branches of some formulas.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Coverage {
    /// Threads or processes, wherever they run.
    Tasks,
    /// Some CPUs, without the other threads of their cores.
    PartsOfCores,
    WholeCores,
}

/// How the command ended; of several runs, the last that failed. All is empty if there was none, or it is not known.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct Ending {
    pub exit_status: Option<i32>,
    /// The signal that killed it.
    pub signal: Option<i32>,
    /// Of several runs, how many failed.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub failed_runs: Option<u32>,
}

impl Ending {
    pub(crate) fn has_failed(self) -> bool {
        self.signal.is_some() || self.exit_status.is_some_and(|status| status != 0)
    }

    /// That of two runs or passes together.
    pub(crate) fn then(self, later: Self) -> Self {
        if self.has_failed() && !later.has_failed() || later == Self::default() { self } else { later }
    }

    /// Such as `failed with status 1`; none if it did not fail.
    pub(crate) fn failure(self) -> Option<String> {
        match self.signal {
            Some(signal) => Some(format!("killed by signal {signal}")),
            None => self.exit_status.filter(|&status| status != 0).map(|status| format!("failed with status {status}")),
        }
    }
}

/// Whether figures depend on which CPUs each die and node has. Only then does a saved run hold the topology, and since
/// it must give the same figures as the machine did, only then may a figure use it.
pub(crate) fn needs_topology(chosen_cpus: &[u32], is_by_node: bool) -> bool {
    is_by_node || !chosen_cpus.is_empty()
}

impl Run {
    /// The CPUs that were watched, if those were only some.
    pub(crate) fn chosen_cpus(&self) -> &[u32] {
        if self.watched == Some(Watched::Cpus) { &self.ids } else { &[] }
    }

    /// What a heading says in place of a model.
    pub(crate) const UNKNOWN_CPU: &str = "an unknown CPU";

    /// Those that it can have had. There is one, unless a file has left that open.
    pub(crate) fn coverages(&self) -> &'static [Coverage] {
        match (self.watched, self.whole_cores) {
            (Some(Watched::Cpus), Some(true)) => &[Coverage::WholeCores],
            (Some(Watched::Cpus), Some(false)) => &[Coverage::PartsOfCores],
            (Some(Watched::Cpus), None) => &[Coverage::WholeCores, Coverage::PartsOfCores],
            (Some(_), _) => &[Coverage::Tasks],
            (None, _) => &[Coverage::Tasks, Coverage::WholeCores, Coverage::PartsOfCores],
        }
    }

    /// What was watched, in perf's words: `'./sweep'`, `'system wide'`, `process 42`.
    pub(crate) fn subject(&self) -> Option<String> {
        match self.watched? {
            Watched::Cpus if self.ids.is_empty() => Some("'system wide'".to_owned()),
            Watched::Cpus => Some(format!("'CPU(s) {}'", self.id_ranges())),
            Watched::Command => Some(format!("'{}'", self.command.join(" "))),
            Watched::Processes | Watched::Threads if self.ids.is_empty() => None,
            Watched::Processes => Some(format!("process {}", listed(&self.ids, 4))),
            Watched::Threads => Some(format!("thread {}", listed(&self.ids, 4))),
        }
    }

    /// Whether a place comes from a split, and is not all that was watched.
    pub(crate) fn is_split_into(&self, place: &Place) -> bool {
        place.is_part() || place.cgroup.is_some() && self.cgroup.is_none()
    }

    /// Whether it was split by cgroup, or kept to one.
    pub(crate) fn is_of_cgroups(&self) -> bool {
        self.cgroup.is_some() || !self.cgroups.is_empty()
    }

    /// Such as `0,4-7`.
    pub(crate) fn id_ranges(&self) -> String {
        let range = |ids: &[u32]| match ids {
            [first, .., last] => format!("{first}-{last}"),
            _ => ids.iter().join(""),
        };
        self.ids.chunk_by(|a, b| a.checked_add(1) == Some(*b)).map(range).join(",")
    }

    /// Keeps each diagnostic once.
    pub(crate) fn add_diagnostics(&mut self, diagnostics: impl IntoIterator<Item = Diagnostic>) {
        for diagnostic in diagnostics {
            if !self.diagnostics.iter().any(|known| known.says_the_same_as(&diagnostic)) {
                self.diagnostics.push(diagnostic);
            }
        }
    }

    /// The warning that the command failed, if it did.
    pub(crate) fn failure_warning(&self) -> Option<Diagnostic> {
        const PARTLY: &str = "may have done only a part of its work";

        let failure = self.ending.failure()?;
        let message = match self.ending.failed_runs.zip(self.repeats) {
            Some((failed, runs)) => {
                format!("the command failed in {failed} of the {runs} runs, which all count towards the mean")
            }
            None if self.ending.signal.is_some() => format!("the command failed: it was {failure}, and {PARTLY}"),
            None => format!("the command {failure}, and {PARTLY}"),
        };
        Some(Diagnostic::warning(Code::CommandFailed, message))
    }
}
