//! Commands that list, encode and explain events.

mod cpus;
mod decode;
mod diagram;
mod encode;
mod list;
mod pmus;
mod show;

use crate::{Context, Outcome};

#[derive(clap::Subcommand)]
#[command(defer = true)]
pub enum Command {
    /// List the events, under their PMUs
    List(list::Args),
    /// List the PMUs
    Pmus(pmus::Args),
    /// List the CPU models that --cpu takes
    Cpus(cpus::Args),
    /// Turn event names into codes for perf -e
    Encode(encode::Args),
    /// Turn codes into event names
    Decode(decode::Args),
    /// Say what an event counts, and how
    Show(show::Args),
}

impl Command {
    /// `encode` with none of its options.
    pub fn encode(events: &[&str]) -> Self {
        Self::Encode(encode::Args::of(events))
    }

    pub fn run(self, context: &Context) -> Outcome {
        match self {
            Self::List(args) => list::run(args, context),
            Self::Pmus(_) => pmus::run(context),
            Self::Cpus(_) => cpus::run(context),
            Self::Encode(args) => encode::run(args, context),
            Self::Decode(args) => decode::run(args, context),
            Self::Show(args) => show::run(args, context),
        }
    }
}
