//! From counts to answers: reads perf's output, names its events, and works out figures and findings.
//!
//! `PerfReader` or the counting engine gives a [`Sample`]; an [`Analyst`] makes a [`Report`] of it.

mod analyst;
mod figures;
mod findings;
mod missing;
mod operands;
mod row_event;
mod series;
#[cfg(test)]
mod tests;

pub(crate) use analyst::{Analyst, CountDetails, Report};
pub(crate) use figures::Figured;
pub(crate) use series::Trend;
