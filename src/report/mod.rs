//! Makes a [`Report`] of each sample that `stat` counts or `report` reads, and sums runs of intervals.
//!
//! The values and findings come from `crate::metric`, as they do for a program that uses the library.

mod builder;
mod compare;
mod row_event;
mod series;
mod spreads;
#[cfg(test)]
mod tests;
mod trend;

pub(crate) use builder::{CountDetails, Report, ReportBuilder, ReportedFigure};
pub(crate) use compare::{Change, Comparison};
pub(crate) use trend::Trend;
