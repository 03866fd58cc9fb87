//! Stand-ins for libpfm's programs. Their options, output and messages are libpfm's, so they bypass clap and the frame.

mod arguments;
pub(crate) mod check_events;
pub(crate) mod evt2raw;
mod getopt;
mod pattern;
mod session;
pub(crate) mod showevtinfo;

pub(crate) use arguments::{PROGRAMS, Unparsed, arrange_for_clap, command_position};
pub(crate) use session::Session;
