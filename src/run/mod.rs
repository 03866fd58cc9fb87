//! A command under counters: repeats, intervals, signals, `check` and `doctor`.

mod check;
mod doctor;
mod repeats;
mod roster;
#[cfg(test)]
mod tests;
mod workload;

pub(crate) use check::{CheckReport, Checked, Verdict, Workload, check};
pub(crate) use doctor::{Finding, examine};
pub(crate) use repeats::Repeats;
pub(crate) use roster::{Roster, RosterEvent};
