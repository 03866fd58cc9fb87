//! The `pmuevt` command. Each group of commands has a folder, and each command a file.

mod context;
mod discover;
mod events;
mod host;
mod libpfm;
mod measure;
mod outcome;
mod output;
mod shell;
mod start;

use std::process::ExitCode;

use clap::{Parser, Subcommand};

use context::{Context, Options};
use outcome::{Failure, Outcome, Status};

const EXAMPLES: &str = "\
Examples:
  pmuevt encode --cpu snb L3_LAT_CACHE:MISS     the code for perf -e
  pmuevt search dram bandwidth                  which event to use
  pmuevt check LLC_MISSES task-clock            whether they count here
  pmuevt stat -M dram -- ./program              the DRAM traffic of a program";

/// Translates CPU performance-counter events, and says whether they count
#[derive(Parser)]
#[command(name = "pmuevt", bin_name = "pmuevt", version, max_term_width = 120, after_help = EXAMPLES)]
struct Cli {
    #[command(subcommand)]
    command: Command,
    #[command(flatten)]
    options: Options,
}

#[derive(Subcommand)]
enum Command {
    #[command(flatten)]
    Events(events::Command),
    #[command(flatten)]
    Discover(discover::Command),
    #[command(flatten)]
    Host(host::Command),
    #[command(flatten)]
    Measure(measure::Command),
    #[command(flatten)]
    Shell(shell::Command),
    #[command(flatten)]
    Libpfm(libpfm::Command),
}

fn main() -> ExitCode {
    let Cli { command, options } = start::command_line();
    let context = Context::new(options);
    let outcome = match command {
        Command::Events(command) => command.run(&context),
        Command::Discover(command) => command.run(&context),
        Command::Host(command) => command.run(&context),
        Command::Measure(command) => command.run(&context),
        Command::Shell(command) => command.run(&context),
        Command::Libpfm(command) => command.run(&context),
    };
    output::tell(&context.take_notes());
    outcome::exit_code(outcome)
}
