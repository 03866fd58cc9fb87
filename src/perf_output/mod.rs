//! Reads what `perf stat` printed, a line at a time and in flat memory.
//!
//! [`PerfReader`] passes each line through three stages:
//!
//! 1. `repair` undoes what logs, mail programs and web pages have done to it.
//! 2. `classify` says what kind of line it is. A row of counts has one of the layouts `text`, `separated` and `json`.
//! 3. `assemble` collects the rows of each run or interval, and `runs` numbers and times the samples that result.
//!
//! `shares` picks out the percentages that perf prints without counts, and `our_text` and `our_json` read what
//! pmuevt itself printed.

mod assemble;
mod classify;
mod json;
mod locale;
mod number;
mod our_json;
mod our_text;
mod paste;
mod reader;
mod repair;
mod row;
mod runs;

mod separated;
mod shares;
#[cfg(test)]
mod tests;
mod text;

pub(crate) use reader::{MAX_COUNTS, PerfReader};
