//! A command under counters: repeats, intervals, signals, `check` and `doctor`.
//!
//! Unlike the library below it, this layer may catch signals, raise the limit on open files and read `PATH`.

mod check;
mod doctor;
mod job;
mod process;
mod repeats;
mod roster;
mod split;
#[cfg(test)]
mod tests;
mod workload;

pub(crate) use check::{CheckReport, CheckedEvent, Verdict, Workload, check};
pub(crate) use doctor::{Finding, examine};
pub(crate) use job::{Counting, Job};
pub(crate) use process::{Aborted, End, prepare_host};
pub(crate) use repeats::Repeats;
pub(crate) use roster::Roster;
pub(crate) use roster::RosterEvent;
pub(crate) use split::{Split, open_cgroup};
