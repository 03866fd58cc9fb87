//! From a sample's counts to values and findings. `stat`, `report` and `Metrics::evaluate` all come through here.

mod findings;
mod missing;
mod operands;
mod residency;
mod rows;
mod views;

pub(crate) use rows::RowEvent;
pub(crate) use views::Analysis;
