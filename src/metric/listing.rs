//! The recipes, and the metrics and groups of a target's tables.

use std::collections::BTreeMap;

use serde::Serialize;

use super::constants::Constants;
use super::corrections::{formula_of, unit_of};
use super::select::Selector;
use crate::catalog::Recipe;
use crate::diagnostic::{Code, Diagnostic};
use crate::encode::any_name_filter;
use crate::machine::Target;
use crate::order::Order;

/// A question that [`Target::metrics`] can answer.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct ListedRecipe {
    /// Such as `topdown`.
    pub name: &'static str,
    /// The question.
    pub description: &'static str,
}

/// The recipes, which are the same for every CPU.
///
/// ```
/// assert!(pmuevt::recipes().iter().any(|recipe| recipe.name == "topdown"));
/// ```
pub fn recipes() -> Vec<ListedRecipe> {
    let listed = |recipe: &Recipe| ListedRecipe { name: recipe.name.as_str(), description: recipe.question.as_str() };
    Recipe::all().iter().map(listed).collect()
}

/// A metric of the vendor's table.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct ListedMetric {
    /// The name, as [`Target::metrics`] takes it.
    pub name: &'static str,
    /// The PMU that the table gives it, such as one core type of a hybrid.
    pub pmu: Option<&'static str>,
    /// In perf's language, with our corrections.
    pub formula: &'static str,
    /// The unit of the scaled value.
    pub unit: &'static str,
    /// What the formula's result is multiplied by.
    pub scale: f64,
    /// The formula that says when the value deserves attention.
    pub threshold: Option<&'static str>,
    /// The groups that it is in.
    pub groups: Vec<&'static str>,
    /// The short description.
    #[serde(skip)]
    pub brief: &'static str,
    /// The full description.
    pub description: &'static str,
    /// Whether it can be worked out on this target.
    pub usable: bool,
    /// If not, why not.
    pub reason: Option<String>,
}

/// Some metrics that [`Target::metrics`] takes by one name.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct ListedGroup {
    /// Such as `TopdownL1`.
    pub name: &'static str,
    /// It may be empty.
    pub description: &'static str,
    /// The names of its metrics.
    pub metrics: Vec<&'static str>,
}

impl Target {
    /// The metrics whose names match a pattern, in the order of their names. Without patterns, that is all of them.
    ///
    /// # Errors
    /// If a pattern is malformed, which has the code `syntax`, or if no metric matches.
    ///
    /// ```
    /// let metrics = pmuevt::Target::for_cpu("skx")?.list_metrics(&["tma_retiring"])?;
    /// assert!(metrics[0].usable && metrics[0].groups.contains(&"TopdownL1"));
    /// # Ok::<(), pmuevt::Diagnostic>(())
    /// ```
    pub fn list_metrics(&self, patterns: &[&str]) -> Result<Vec<ListedMetric>, Diagnostic> {
        let is_wanted = any_name_filter(patterns)?;
        let mut selector = Selector::new(Constants::new(self));
        let mut metrics: Vec<_> = self.table_metrics().filter(|metric| is_wanted(metric.name())).collect();
        if metrics.is_empty() {
            let message = format!("no metric of {} matches {}", self.cpu_model().title(), patterns.join(" or "));
            return Err(Diagnostic::error(Code::UnknownMetric, message));
        }
        metrics.order_by_key(|metric| metric.name().to_ascii_lowercase());
        let mut listed = Vec::new();
        for metric in metrics {
            let ((scale, unit), fault) = (unit_of(metric), selector.fault_of(metric));
            listed.push(ListedMetric {
                name: metric.name(),
                pmu: Some(metric.pmu()).filter(|pmu| !pmu.is_empty()),
                formula: formula_of(metric),
                unit,
                scale,
                threshold: Some(metric.threshold()).filter(|threshold| !threshold.is_empty()),
                groups: metric.groups().collect(),
                brief: metric.brief(),
                description: metric.description(),
                usable: fault.is_none(),
                reason: fault.map(|fault| fault.message().to_owned()),
            });
        }
        Ok(listed)
    }

    /// The groups of metrics, in the order of their names.
    pub fn list_metric_groups(&self) -> Vec<ListedGroup> {
        let mut groups = BTreeMap::new();
        for metric in self.table_metrics() {
            for name in metric.groups() {
                let group = groups.entry(name.to_ascii_lowercase()).or_insert_with(|| {
                    let description = self.tables().find_map(|tables| tables.metric_group_description(name));
                    ListedGroup { name, description: description.unwrap_or_default(), metrics: Vec::new() }
                });
                if !group.metrics.contains(&metric.name()) {
                    group.metrics.push(metric.name());
                }
            }
        }
        groups.into_values().collect()
    }
}
