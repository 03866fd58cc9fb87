//! Commands that list, encode and explain events.

mod encode;

use crate::{Context, Outcome};

#[derive(clap::Subcommand)]
#[command(defer = true)]
pub enum Command {
    /// Turn event names into codes for perf -e
    Encode(encode::Args),
}

impl Command {
    pub fn run(self, context: &Context) -> Outcome {
        match self {
            Self::Encode(args) => encode::run(args, context),
        }
    }
}
