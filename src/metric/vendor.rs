//! The metrics of the vendors' tables.

use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::alternatives::{alternatives, why_withheld};
use super::bind::{Binder, CoreType};
use super::corrections::{corrections, unit_of};
use super::figure::{Figure, FigureId, Formula, Kind, Mode, SHARE};
use super::node_facts::NodeTable;
use super::parser::MAX_DEPTH;
use crate::catalog::Metric;
use crate::diagnostic::{Code, Diagnostic};
use crate::machine::Target;

/// A core type, and a metric's name in lower case.
type Key = (CoreType, String);

fn key(core: CoreType, name: &str) -> Key {
    (core, name.to_ascii_lowercase())
}

/// A target's metrics, which are bound as they are asked for.
pub(super) struct VendorMetrics {
    /// Where a CPU's table has a metric of the same name as one for every CPU, the table's is first and is meant.
    by_name: FxHashMap<Key, Vec<Metric>>,
    /// The metric that is meant by each name, in the table's order.
    by_core: FxHashMap<CoreType, Vec<Metric>>,
    bound: FxHashMap<Key, Result<FigureId, Diagnostic>>,
    /// The metrics that are being bound. Each is waiting for the next.
    in_progress: Vec<&'static str>,
}

impl VendorMetrics {
    pub(super) fn new(target: &Target) -> Self {
        let mut by_name: FxHashMap<_, Vec<_>> = FxHashMap::default();
        let mut by_core: FxHashMap<_, Vec<_>> = FxHashMap::default();
        for core in CoreType::all(target) {
            let pmu = core.pmu(target);
            // On big.LITTLE each core has a table, and the metrics for every CPU are in none of them.
            let other_tables = target.tables().filter(|tables| tables.model() != pmu.model());
            let of_other_cores: Vec<_> = other_tables.flat_map(|tables| tables.metrics()).collect();
            for metric in target.table_metrics() {
                let is_for_core = !metric.pmu().starts_with("cpu_") || metric.pmu() == pmu.family();
                if is_for_core && !of_other_cores.contains(&metric) {
                    let named = by_name.entry(key(core, metric.name())).or_default();
                    if named.is_empty() {
                        by_core.entry(core).or_default().push(metric);
                    }
                    named.push(metric);
                }
            }
        }
        Self { by_name, by_core, bound: FxHashMap::default(), in_progress: Vec::new() }
    }

    pub(super) fn node_table<'a>(&'a self, target: &'a Target, core: CoreType) -> NodeTable<'a> {
        NodeTable::new(core.pmu(target), self.by_core.get(&core).map_or(&[], Vec::as_slice))
    }

    pub(super) fn is_for(&self, core: CoreType, metric: Metric) -> bool {
        self.by_name.get(&key(core, metric.name())).is_some_and(|metrics| metrics.contains(&metric))
    }

    /// Adds the metric of this name and those that it uses. None if the core type has no such metric.
    pub(super) fn bind(
        &mut self,
        binder: &mut Binder,
        core: CoreType,
        name: &str,
    ) -> Result<Option<FigureId>, Diagnostic> {
        let key = key(core, name);
        let Some(metric) = self.by_name.get(&key).map(|metrics| metrics[0]) else { return Ok(None) };
        if let Some(known) = self.bound.get(&key) {
            return known.clone().map(Some);
        }
        self.check_nesting(metric.name())?;
        self.in_progress.push(metric.name());
        let figure = self.bind_new(binder, core, metric);
        self.in_progress.pop();
        // How deep a metric lies depends on who asks for it, so that error is not kept.
        if !figure.as_ref().is_err_and(|error| error.kind() == Code::TooDeep) {
            self.bound.insert(key, figure.clone());
        }
        figure.map(Some)
    }

    /// A threshold may use other metrics, whose events are not counted for it. One that cannot be read marks nothing.
    pub(super) fn bind_threshold(&mut self, binder: &mut Binder, core: CoreType, figure: FigureId) {
        let text = binder.set[figure].metric.map_or("", Metric::threshold);
        if text.is_empty() || binder.set[figure].threshold.is_some() {
            return;
        }
        let threshold = binder.formula(core, text, |binder, name| self.bind(binder, core, name));
        binder.set.set_threshold(figure, threshold.ok());
    }

    fn check_nesting(&self, name: &str) -> Result<(), Diagnostic> {
        if let Some(start) = self.in_progress.iter().position(|&waiting| waiting == name) {
            let circle = self.in_progress[start..].join(" -> ");
            let message = format!("metrics refer to each other in a circle: {circle} -> {name}");
            return Err(Diagnostic::error(Code::MetricCycle, message));
        }
        if self.in_progress.len() > MAX_DEPTH {
            let message = format!("metrics use other metrics deeper than the limit of {MAX_DEPTH}");
            return Err(Diagnostic::error(Code::TooDeep, message));
        }
        Ok(())
    }

    fn bind_new(&mut self, binder: &mut Binder, core: CoreType, metric: Metric) -> Result<FigureId, Diagnostic> {
        let pmu = core.pmu(&binder.target);
        if let Some(reason) = why_withheld(metric, pmu) {
            return Err(Diagnostic::error(Code::UnusableMetric, reason));
        }
        let (replacements, others): (Vec<_>, Vec<_>) =
            alternatives(metric, pmu).into_iter().partition(|row| row.replaces_table_on(pmu));
        let mut bind_text = |text| {
            binder.formula(core, text, |binder, name| {
                // An entry can be both an event and a metric that uses the event.
                if name.eq_ignore_ascii_case(metric.name()) && core.pmu(&binder.target).tables().has(name) {
                    return Ok(None);
                }
                self.bind(binder, core, name)
            })
        };
        let mut formulas = Vec::new();
        for row in replacements {
            formulas.push(Formula { note: row.note.as_str(), ..bind_text(row.formula.as_str())? });
        }
        for row in corrections(metric) {
            formulas.push(Formula {
                mode: row.mode,
                is_correction: true,
                note: row.note(),
                ..bind_text(row.formula())?
            });
        }
        if formulas.is_empty() {
            formulas.push(bind_text(metric.formula())?);
        }
        for row in others {
            formulas.push(Formula {
                mode: Mode::IfCounted,
                note: row.note.as_str(),
                ..bind_text(row.formula.as_str())?
            });
        }
        let node = self.node_table(&binder.target, core).facts(metric).map(Arc::new);
        // HiSilicon's nodes are shares that have no unit.
        let (scale, unit) = unit_of(metric);
        let is_share = unit == SHARE || unit.is_empty() && node.is_some();
        let figure = Figure {
            meaning: metric.brief(),
            named_unit: unit,
            scale,
            metric: Some(metric),
            node,
            ..Figure::new(metric.name(), if is_share { Kind::Share } else { Kind::Other }, formulas)
        };
        Ok(binder.add_figure(core, figure))
    }
}
