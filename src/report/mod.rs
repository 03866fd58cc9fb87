//! From counts to answers: reads perf's output, names its events, and works out figures and findings.
//!
//! `PerfReader` or the counting engine gives a [`Sample`]; an [`Analyst`] makes a [`Report`] of it.

mod analyst;
mod figures;
mod findings;
mod gaps;
mod identity;
mod perf;
mod repeats;
mod roster;
mod sample;
mod series;
mod tally;

pub use analyst::{Analyst, Report, Row};
pub use figures::Figured;
pub use perf::{MAX_COUNTS, PerfReader};
pub use repeats::Repeats;
pub use roster::{Entry, Roster};
pub use sample::{Count, Place, Reach, Reading, Sample, scope};
pub use series::Trend;
