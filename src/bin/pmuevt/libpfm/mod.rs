//! Stand-ins for libpfm's programs. Their options, output and messages are libpfm's, so they bypass clap and the frame.

mod arguments;
mod check_events;
mod evt2raw;
mod pattern;
mod session;
mod showevtinfo;

use std::ffi::OsString;

use crate::{Context, Outcome};
use session::Session;

/// The commands that a link of the same name starts.
pub const PROGRAMS: [&str; 3] = ["check_events", "showevtinfo", "evt2raw"];

#[derive(clap::Subcommand)]
#[command(defer = true)]
pub enum Command {
    /// Print the codes of events, as libpfm's check_events does
    #[command(name = "check_events", after_help = check_events::HELP, override_usage = "pmuevt check_events [EVENT]...")]
    CheckEvents(Unparsed),
    /// List events with their umasks and modifiers, as libpfm's showevtinfo does
    #[command(after_help = showevtinfo::HELP, override_usage = "pmuevt showevtinfo [OPTIONS] [REGEX]...")]
    Showevtinfo(Unparsed),
    /// Print an event as perf's rNNN, as libpfm's evt2raw does
    #[command(after_help = evt2raw::HELP, override_usage = "pmuevt evt2raw [-v] EVENT")]
    Evt2raw(Unparsed),
}

#[derive(clap::Args)]
#[command(disable_help_flag = true)]
pub struct Unparsed {
    /// Print help
    #[arg(long, action = clap::ArgAction::Help)]
    help: (),
    #[arg(hide = true, trailing_var_arg = true, allow_hyphen_values = true)]
    arguments: Vec<OsString>,
}

impl Command {
    pub fn run(self, context: &Context) -> Outcome {
        match self {
            Self::CheckEvents(_) => Session::run(PROGRAMS[0], context, check_events::run),
            Self::Showevtinfo(_) => Session::run(PROGRAMS[1], context, showevtinfo::run),
            Self::Evt2raw(_) => Session::run(PROGRAMS[2], context, evt2raw::run),
        }
    }
}
