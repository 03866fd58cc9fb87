//! The metrics of the vendors' tables.

use std::collections::{BTreeMap, HashMap};

use super::bind::Binder;
use super::evaluate::{Figure, Input, Kind, SHARE};
use super::formula::MAX_DEPTH;
use crate::catalog::Metric;
use crate::diagnostic::{Code, Diagnostic};
use crate::machine::{Pmu, Target};

/// Metrics that a table lists together.
#[derive(serde::Serialize)]
pub(crate) struct MetricGroup {
    pub name: &'static str,
    pub description: &'static str,
    /// The names, each once.
    pub metrics: Vec<&'static str>,
}

/// A target's groups, in the order of their names.
pub(crate) fn metric_groups(target: &Target) -> Vec<MetricGroup> {
    let mut groups = BTreeMap::new();
    for metric in target.table_metrics() {
        for name in metric.groups() {
            let group = groups.entry(name.to_ascii_lowercase()).or_insert_with(|| {
                let description = target.tables().find_map(|tables| tables.metric_group_description(name));
                MetricGroup { name, description: description.unwrap_or_default(), metrics: Vec::new() }
            });
            if !group.metrics.contains(&metric.name()) {
                group.metrics.push(metric.name());
            }
        }
    }
    groups.into_values().collect()
}

/// What a metric's result is multiplied by, and the unit that results. A percentage stays a share, from 0 to 1.
pub(crate) fn unit_of(metric: Metric) -> (f64, &'static str) {
    match metric.scale() {
        (100.0, unit) if unit.starts_with('%') || unit.starts_with("percent") => (1.0, SHARE),
        other => other,
    }
}

/// The metrics of each core type, by their names in lower case.
pub(super) struct Index(Vec<HashMap<String, Vec<Metric>>>);

impl Index {
    pub(super) fn new(target: &Target) -> Self {
        let of_core = |core: &Pmu| {
            // On big.LITTLE each core has a table, and the metrics for every CPU are in none of them.
            let others = target.tables().filter(|tables| tables.model() != core.model());
            let of_others: Vec<_> = others.flat_map(|tables| tables.metrics()).collect();
            let is_for_core = |metric: &Metric| !metric.pmu().starts_with("cpu_") || metric.pmu() == core.family();
            let mut metrics: HashMap<_, Vec<_>> = HashMap::new();
            for metric in target.table_metrics().filter(|metric| is_for_core(metric) && !of_others.contains(metric)) {
                metrics.entry(metric.name().to_ascii_lowercase()).or_default().push(metric);
            }
            metrics
        };
        Self(target.cores().iter().map(|core| of_core(core)).collect())
    }

    fn named(&self, core: usize, name: &str) -> &[Metric] {
        self.0[core].get(&name.to_ascii_lowercase()).map_or(&[], Vec::as_slice)
    }

    pub(super) fn get(&self, core: usize, name: &str) -> Option<Metric> {
        self.named(core, name).first().copied()
    }

    pub(super) fn is_for(&self, core: usize, metric: Metric) -> bool {
        self.named(core, metric.name()).contains(&metric)
    }
}

impl Binder<'_> {
    /// Adds a metric and those that it uses. `path` holds the metrics that are waiting for it.
    pub(super) fn add_metric(
        &mut self,
        index: &Index,
        core: usize,
        metric: Metric,
        path: &mut Vec<&'static str>,
    ) -> Result<usize, Diagnostic> {
        let name = metric.name();
        let key = (core, name.to_ascii_lowercase());
        if let Some(known) = self.bound.get(&key) {
            return known.clone();
        }
        if let Some(start) = path.iter().position(|&waiting| waiting == name) {
            let message = format!("metrics refer to each other in a circle: {} -> {name}", path[start..].join(" -> "));
            return Err(Diagnostic::error(Code::MetricCycle, message));
        }
        if path.len() > MAX_DEPTH {
            let message = format!("metrics use other metrics deeper than the limit of {MAX_DEPTH}");
            return Err(Diagnostic::error(Code::TooDeep, message));
        }
        path.push(name);
        let way = self.way(core, metric.formula(), |binder, used| {
            // An entry can be both an event and a metric that uses the event.
            let is_event = used.eq_ignore_ascii_case(name) && !binder.core(core).tables().named(used).is_empty();
            let Some(other) = index.get(core, used).filter(|_| !is_event) else { return Ok(None) };
            binder.add_metric(index, core, other, path).map(|figure| Some(Input::Figure(figure)))
        });
        path.pop();
        let added = way.map(|way| {
            let kind = if unit_of(metric).1 == SHARE { Kind::Share } else { Kind::Other };
            let (meaning, ways, metric) = (metric.brief(), vec![way], Some(metric));
            self.add(core, Figure { name, meaning, kind, core: None, section: None, metric, ways, threshold: None })
        });
        // How deep a metric lies depends on who asks for it.
        if !added.as_ref().is_err_and(|error| error.kind() == Code::TooDeep) {
            self.bound.insert(key, added.clone());
        }
        added
    }

    /// A threshold may use other metrics, whose events are not counted for it. One that cannot be read marks nothing.
    pub(super) fn add_threshold(&mut self, index: &Index, core: usize, figure: usize) {
        let text = self.set.figures[figure].metric.map_or("", Metric::threshold);
        let way = self.way(core, text, |binder, used| {
            let other = index.get(core, used).map(|other| binder.add_metric(index, core, other, &mut Vec::new()));
            other.map(|figure| figure.map(Input::Figure)).transpose()
        });
        self.set.figures[figure].threshold = way.ok();
    }
}
