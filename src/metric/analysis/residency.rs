//! How a program's time was split between the core types of a hybrid.

use super::rows::Rows;
use crate::machine::{Pmu, Target};

pub(super) struct Residency<'a> {
    /// Each core type that has rows, with the most percent of the time that one of its events ran.
    percents: Vec<(&'a str, f64)>,
    /// perf scales each type's count up as if the program had run there all the time. If it has, the counts cannot
    /// be added until that is undone.
    pub is_overscaled: bool,
    /// The seconds that a program spent on each core type, where a session has timed that.
    seconds: Vec<(&'a str, f64)>,
}

impl<'a> Residency<'a> {
    pub(super) fn of(rows: &Rows, target: &'a Target) -> Self {
        let mut residency = Self { percents: Vec::new(), is_overscaled: false, seconds: Vec::new() };
        if !target.is_hybrid() {
            return residency;
        }
        for core in target.cores() {
            let on_core = rows.iter().filter(|(_, row)| row.pmu().is_some_and(|pmu| pmu.name() == core.name()));
            let on_core: Vec<_> = on_core.collect();
            if let Some(time) = on_core.iter().filter_map(|(reading, _)| reading.enabled).max()
                && !rows.are_on_cpus()
            {
                residency.seconds.push((core.name(), time.as_secs_f64()));
            }
            let percents = on_core.iter().map(|(reading, _)| match reading.count.value() {
                Some(_) => reading.percent_running.unwrap_or(100.0),
                None => 0.0,
            });
            if let Some(most) = percents.reduce(f64::max) {
                residency.percents.push((core.name(), most));
            }
        }
        // Shares that add up to more than the run, beyond rounding, were not times spent on one type each.
        let total = residency.total_percent();
        let is_split = residency.percents.len() > 1 && total > 0.0 && total < 101.0;
        residency.is_overscaled = is_split && rows.sample.is_from_perf && !rows.are_on_cpus();
        residency
    }

    /// Below 100, the events were multiplexed as well, and the split is only a guess.
    pub(super) fn total_percent(&self) -> f64 {
        self.percents.iter().map(|(_, percent)| percent).sum()
    }

    /// What to multiply a PMU's counts by, to undo perf's scaling.
    pub(super) fn weight(&self, pmu: &Pmu) -> f64 {
        match self.percent_on(pmu) {
            Some(percent) if self.is_overscaled => percent / self.total_percent(),
            _ => 1.0,
        }
    }

    /// The share of a program's time that it spent on a core type, if that is known.
    pub(super) fn time_share(&self, core: &str) -> Option<f64> {
        let parts = if self.is_overscaled { &self.percents } else { &self.seconds };
        let (_, part) = parts.iter().find(|(name, _)| *name == core)?;
        let total: f64 = parts.iter().map(|(_, part)| part).sum();
        (parts.len() > 1 && total > 0.0).then(|| part / total)
    }

    /// Whether this is a core type that counted nothing while another did.
    pub(super) fn was_avoided(&self, pmu: &Pmu) -> bool {
        self.percent_on(pmu) == Some(0.0) && self.total_percent() > 0.0
    }

    /// The core types that a total must cover; none unless there are rows for several.
    pub(super) fn cores_to_add(&self) -> Vec<&'a str> {
        if self.percents.len() < 2 {
            return Vec::new();
        }
        self.percents.iter().filter(|(_, percent)| *percent > 0.0).map(|(core, _)| *core).collect()
    }

    fn percent_on(&self, pmu: &Pmu) -> Option<f64> {
        self.percents.iter().find(|(core, _)| *core == pmu.name()).map(|(_, percent)| *percent)
    }
}
