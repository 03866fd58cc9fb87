//! The command line: every command, and the function that runs it.

use std::ffi::{OsStr, OsString};
use std::path::Path;

use clap::{Args, FromArgMatches, Subcommand};

use super::commands::{
    check, completions, cpus, decode, doctor, encode, header, list, man, metric, peaks, perf, plan, pmus, recipe,
    report, search, show, snapshot, stat, translate, verify,
};
use super::compat::{Session, Unparsed, check_events, command_position, evt2raw, showevtinfo};
use super::context::Context;
use super::options::Options;
use super::outcome::Outcome;

const EXAMPLES: &str = "\
Examples:
  pmuevt search dram bandwidth                  find an event
  pmuevt encode --cpu snb L3_LAT_CACHE:MISS     get its code for perf -e
  pmuevt check LLC_MISSES task-clock            see whether events count here
  pmuevt stat -M topdown -- ./program           find out why a program is slow
  pmuevt stat -M dram -- ./program              measure the DRAM traffic";

pub(super) struct Cli {
    pub command: Command,
    pub options: Options,
}

impl Cli {
    pub(super) fn parse(arguments: &[OsString]) -> Result<Self, clap::Error> {
        let mut model = Self::model(arguments.get(command_position(arguments)).map(OsString::as_os_str));
        let mut matches = model.try_get_matches_from_mut(arguments)?;
        let options = Options::from_arg_matches(&matches);
        let cli =
            options.and_then(|options| Ok(Self { options, command: Command::from_arg_matches_mut(&mut matches)? }));
        cli.map_err(|error| error.format(&mut model))
    }

    /// If a word names a command, the model has no other. clap copies the common options into each that it has.
    fn model(word: Option<&OsStr>) -> clap::Command {
        let root = Options::augment_args(clap::Command::new("pmuevt"))
            .next_help_heading(None)
            .bin_name("pmuevt")
            .version(env!("CARGO_PKG_VERSION"))
            .about(env!("CARGO_PKG_DESCRIPTION"))
            .max_term_width(120)
            .after_help(EXAMPLES)
            .subcommand_required(true)
            .arg_required_else_help(true);
        let all = Command::augment_subcommands(clap::Command::new("pmuevt"));
        match word.and_then(|word| all.find_subcommand(word)) {
            Some(named) => root.subcommand(named),
            None => root.subcommands(all.get_subcommands()),
        }
    }
}

#[derive(Subcommand)]
#[command(defer = true)]
pub(super) enum Command {
    /// List the events that the CPU can count
    List(list::Args),
    /// List the PMUs, which are the units that hold the counters
    Pmus(pmus::Args),
    /// List the CPU models that --cpu takes
    Cpus(cpus::Args),
    /// Turn event names into codes for perf -e
    Encode(encode::Args),
    /// Turn codes into event names
    Decode(decode::Args),
    /// Describe an event: what it counts, its code and its known faults
    Show(show::Args),
    /// Find events by topic, with the best match first
    Search(search::Args),
    /// Find the same event on another CPU
    Translate(translate::Args),
    /// Try events on this machine, and say whether they count, or why not
    Check(check::Args),
    /// Say what this machine can count, and how to fix each problem
    Doctor(doctor::Args),
    /// Hold figures and events against workloads whose true answer is known
    Verify(verify::Args),
    /// Measure this machine's latencies, bandwidths and peak FLOP/s
    Peaks(peaks::Args),
    /// Split events into groups that fit the counters
    Plan(plan::Args),
    /// Describe this machine in one file, to use with --host elsewhere
    Snapshot(snapshot::Args),
    /// Give the events, formulas and perf command that answer a common question
    Recipe(recipe::Args),
    /// List or explain the CPU vendor's metrics, which are formulas over events
    Metric(metric::Args),
    /// Count events while a command runs, and say what they mean
    Stat(stat::Args),
    /// Read what perf stat printed, and say what it means
    Report(report::Args),
    /// Run perf, with any tool's names for its events
    Perf(perf::Args),
    /// Print the C header with which a program marks regions for stat
    #[command(after_help = header::EXAMPLES)]
    Header,
    /// Print the script that completes commands, events and CPUs in a shell
    Completions(completions::Args),
    /// Print the man page
    #[command(after_help = man::EXAMPLES)]
    Man,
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

impl Command {
    /// `executable` is the path that the process was started by.
    pub(super) fn run(self, context: &Context, executable: &Path) -> Outcome {
        match self {
            Self::List(args) => apart(|| list::run(args, context)),
            Self::Pmus(_) => apart(|| pmus::run(context)),
            Self::Cpus(_) => apart(|| cpus::run(context)),
            Self::Encode(args) => apart(|| encode::run(args, context)),
            Self::Decode(args) => apart(|| decode::run(args, context)),
            Self::Show(args) => apart(|| show::run(args, context)),
            Self::Search(args) => apart(|| search::run(args, context)),
            Self::Translate(args) => apart(|| translate::run(args, context)),
            Self::Check(args) => apart(|| check::run(args, context)),
            Self::Doctor(_) => apart(|| doctor::run(context)),
            Self::Verify(args) => apart(|| verify::run(args, context)),
            Self::Peaks(args) => apart(|| peaks::run(args, context)),
            Self::Plan(args) => apart(|| plan::run(args, context)),
            Self::Snapshot(_) => apart(|| snapshot::run(context)),
            Self::Recipe(args) => apart(|| recipe::run(args, context)),
            Self::Metric(args) => apart(|| metric::run(args, context)),
            Self::Stat(args) => apart(|| stat::run(args, context)),
            Self::Report(args) => apart(|| report::run(args, context)),
            Self::Perf(args) => apart(|| perf::run(args, context)),
            Self::Header => apart(header::run),
            Self::Completions(args) => apart(|| completions::run(args, || Cli::model(None))),
            Self::Man => apart(|| man::run(Cli::model(None))),
            Self::CheckEvents(args) => {
                apart(|| Session::run("check_events", executable, &args, context, check_events::run))
            }
            Self::Showevtinfo(args) => {
                apart(|| Session::run("showevtinfo", executable, &args, context, showevtinfo::run))
            }
            Self::Evt2raw(args) => apart(|| Session::run("evt2raw", executable, &args, context, evt2raw::run)),
        }
    }
}

/// Keeps a command's code and stack frame out of `run`, where every other command would pay for them in page faults.
#[inline(never)]
fn apart(command: impl FnOnce() -> Outcome) -> Outcome {
    command()
}
