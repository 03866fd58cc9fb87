//! Formulas over events: our recipes, and the metrics of the tables.
//!
//! Both are bound to a target as figures in a [`MetricSet`], which says what they need and works out their values.

mod bind;
mod constants;
mod evaluate;
mod event;
mod formula;
mod recipe;
mod select;
#[cfg(test)]
mod tests;
mod vendor;

pub(crate) use constants::Constants;
pub(crate) use evaluate::{Facts, Figure, Kind, Lack, Measure, MetricSet, Mode, Value, Way};
pub(crate) use event::{Modes, caveats, serves};
pub(crate) use recipe::{Layout, Recipe, Section, When};
pub(crate) use select::{Request, Selection};
pub(crate) use vendor::{MetricGroup, metric_groups, unit_of};
