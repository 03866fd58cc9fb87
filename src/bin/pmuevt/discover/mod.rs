//! Commands that find an event by topic or from another CPU.

mod search;
mod translate;

use crate::{Context, Outcome};

#[derive(clap::Subcommand)]
#[command(defer = true)]
pub enum Command {
    /// Find events by topic, the best first
    Search(search::Args),
    /// Find the same event on another CPU
    Translate(translate::Args),
}

impl Command {
    pub fn run(self, context: &Context) -> Outcome {
        match self {
            Self::Search(args) => search::run(args, context),
            Self::Translate(args) => translate::run(args, context),
        }
    }
}
