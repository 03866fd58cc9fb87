//! Completions and the manual.

mod candidates;
mod completions;
mod line;
mod man;

use crate::{Context, Outcome};

#[derive(clap::Subcommand)]
#[command(defer = true)]
pub enum Command {
    /// Print the script that completes commands, events and CPUs in a shell
    Completions(completions::Args),
    /// Print the manual, for man(1)
    #[command(after_help = man::EXAMPLES)]
    Man,
}

impl Command {
    pub fn run(self, _context: &Context) -> Outcome {
        match self {
            Self::Completions(args) => completions::run(args),
            Self::Man => man::run(),
        }
    }
}
