//! Commands about what a host can count.

mod check;
mod doctor;
mod plan;
mod progress;
mod snapshot;

pub use plan::{ConditionOptions, PlanJson};

use crate::{Context, Outcome};

#[derive(clap::Subcommand)]
#[command(defer = true)]
pub enum Command {
    /// Open events on this host, and say whether they count, or why not
    Check(check::Args),
    /// Say what this host can count, and how to cure what it cannot
    Doctor(doctor::Args),
    /// Split events into groups that fit the counters
    Plan(plan::Args),
    /// Print this host as one file, for --host on another machine
    Snapshot(snapshot::Args),
}

impl Command {
    pub fn run(self, context: &Context) -> Outcome {
        match self {
            Self::Check(args) => check::run(args, context),
            Self::Doctor(_) => doctor::run(context),
            Self::Plan(args) => plan::run(args, context),
            Self::Snapshot(_) => snapshot::run(context),
        }
    }
}
