//! The record of a run, whether we counted it or read it from a file.
//!
//! A [`Run`] holds the conditions, and a [`Sample`] the counts of the whole run or of one interval. Everything above
//! this layer takes the record as fact: only `perf_output` guesses, where a file leaves something out.

mod counted;
mod place;
mod regions;
mod repeats;
mod run;
mod sample;
mod split;
mod time_of_day;
mod trend;
mod weight;

pub(crate) use counted::RowPlan;
pub(crate) use place::{Place, scope_label};
pub(crate) use regions::RegionCounts;
pub use regions::ReportedRegion;
pub(crate) use repeats::Repeats;
pub(crate) use run::{CountedBy, Coverage, Ending, Run, Setup, Watched, needs_topology};
pub(crate) use sample::{Column, MAX_COUNTS, Meaning, Row, Sample, State};
pub(crate) use split::Divider;
pub use split::Split;
pub(crate) use time_of_day::TimeOfDay;
pub(crate) use trend::Trend;
