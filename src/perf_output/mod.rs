//! Reads what `perf stat` printed.

mod json;
mod number;
mod paste;
mod reader;
mod reflow;
mod row;
mod runs;
mod sample;
mod separated;
#[cfg(test)]
mod tests;
mod text;

pub(crate) use reader::{MAX_COUNTS, PerfReader};
pub(crate) use sample::{CountValue, EventCount, Location, Reach, Sample, scope};
