//! Commands about what a host can count.

mod plan;

#[allow(unused_imports)]
pub use plan::{ConditionOptions, PlanJson};

use crate::{Context, Outcome};

#[derive(clap::Subcommand)]
#[command(defer = true)]
pub enum Command {
    /// Split events into groups that fit the counters
    Plan(plan::Args),
}

impl Command {
    pub fn run(self, context: &Context) -> Outcome {
        match self {
            Self::Plan(args) => plan::run(args, context),
        }
    }
}
