//! Formulas over events: our recipes, and the metrics of the tables.
//!
//! Both are bound to a target as figures in a [`MetricSet`], which says what they need and works out their values.

mod bind;
mod constants;
mod event;
mod formula;
mod recipe;
mod request;
mod set;
mod vendor;

pub use constants::Constants;
pub use event::{Modes, caveats, is_caveat, is_same_event, serves};
pub use formula::{Formula, MAX_DEPTH, Symbol};
pub use recipe::{Layout, Recipe, Section, When};
pub use request::{Request, Selection};
pub use set::{Facts, Figure, Kind, Lack, Measure, MetricSet, Mode, Needs, Operand, Value, Way};
pub use vendor::{MetricGroup, metric_groups, unit_of};
