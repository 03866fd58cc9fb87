//! Stand-ins for libpfm's programs.

use crate::{Context, Outcome};

#[derive(clap::Subcommand)]
#[command(defer = true)]
pub enum Command {}

impl Command {
    pub fn run(self, _context: &Context) -> Outcome {
        match self {}
    }
}

/// The commands that a link of the same name starts.
pub const PROGRAMS: [&str; 3] = ["check_events", "showevtinfo", "evt2raw"];
