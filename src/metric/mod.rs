//! Formulas over events: our recipes, and the metrics of the vendors' tables. A *figure* is one of either.
//!
//! `select` finds the figures that a name stands for, and `bind` gives the names in their formulas a meaning on the
//! target. The result is a `MetricSet`. `needs` says what must be counted for it, and `analysis` matches counts to
//! it and works out the values. `node_facts` gives a metric its place in the top-down tree, and `verdict` finds the
//! bottleneck. [`Metrics`] is the way in, for programs and for the commands.

mod alternatives;
mod analysis;
mod basis;
mod bind;
mod caveats;
mod constants;
mod corrections;
mod evaluate;
mod expression;
mod extent;
mod figure;
pub(crate) mod listing;
mod metrics;
mod needs;
mod node_facts;
mod outline;
mod parser;
mod plan;
mod recipe;
mod same_code;
mod sample_advice;
mod sampling;
mod section;
mod select;
mod select_tree;
mod setting;
#[cfg(test)]
mod tests;
mod tree;
mod user_formula;
mod value;
mod values;
mod vendor;
mod verdict;

pub(crate) use basis::Fingerprint;
pub(crate) use caveats::caveats;
pub(crate) use constants::Constants;
pub(crate) use corrections::scale_of;
pub(crate) use figure::{Figure, Formula, Kind};
pub use metrics::Metrics;
pub(crate) use outline::{Outline, work_out};
pub(crate) use plan::PerfPlan;
pub(crate) use sampling::events_to_sample_for;
pub(crate) use section::{Layout, Section};
pub(crate) use setting::Setting;
pub use tree::Node;
pub(crate) use tree::Tree;
pub(crate) use user_formula::split_names;
pub use value::Value;
pub(crate) use value::ValueKey;
pub use values::Values;
pub(crate) use verdict::{Doubt, Ending, Verdict};
