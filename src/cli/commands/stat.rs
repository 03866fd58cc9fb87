//! `pmuevt stat`: counts events while a command runs.

use std::ffi::OsString;
use std::io::{ErrorKind, IsTerminal};
use std::path::PathBuf;
use std::time::Duration;

use super::metric_options::ConstantOptions;
use crate::cli::context::Context;
use crate::cli::outcome::{Failure, Outcome, Status};
use crate::cli::render::{Destination, Output, Printer};
use crate::count::Subject;
use crate::diagnostic::{Diagnostic, Severity, listed};
use crate::machine::parse_cpu_list;
use crate::metric::{Metrics, Purpose};
use crate::report::ReportBuilder;
use crate::run::{Aborted, Counting, End, Job, Roster, prepare_host};

const DEFAULT_EVENTS: &str =
    "task-clock,context-switches,cpu-migrations,page-faults,cycles,instructions,branches,branch-misses";

const EXAMPLES: &str = "\
Examples:
  pmuevt stat -- ./program                      the usual events
  pmuevt stat -M dram -- ./program              DRAM traffic while it runs
  pmuevt stat -e LLC_MISSES:u -r 5 -- ./program any spelling, five runs
  pmuevt stat -M loads -p 4242 -I 1000          a running process, each second
  pmuevt stat -M TopdownL1 -a -- sleep 10       the whole machine";

#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub(crate) struct Args {
    /// Events to count, in any spelling
    #[arg(short, long = "event", value_name = "EVENTS")]
    events: Vec<String>,
    /// Recipes, metrics or groups of metrics to count
    #[arg(short = 'M', long = "metric", value_name = "NAME", value_delimiter = ',')]
    metrics: Vec<String>,
    /// Count everything that runs, on all CPUs
    #[arg(short, long)]
    all_cpus: bool,
    /// Count everything that runs on these CPUs, such as 0,4-7
    #[arg(short = 'C', long, value_name = "CPUS")]
    cpus: Option<String>,
    /// Count these processes, for as long as CMD runs or else until they end
    #[arg(short, long = "pid", value_name = "PID", value_delimiter = ',', conflicts_with_all = ["all_cpus", "cpus"])]
    pids: Vec<u32>,
    /// Run CMD this many times, and give the mean and its spread; 0 repeats until Ctrl-C
    #[arg(short, long, value_name = "N", requires = "command", conflicts_with = "interval")]
    repeat: Option<u32>,
    /// Give the counts at intervals of this many milliseconds
    #[arg(short = 'I', long, value_name = "MS", value_parser = clap::value_parser!(u32).range(1..))]
    interval: Option<u32>,
    /// Answer in this file instead of on standard error
    #[arg(short, long, value_name = "FILE")]
    output: Option<PathBuf>,
    #[command(flatten)]
    constants: ConstantOptions,
    /// The command to run; its threads and children are counted too
    #[arg(value_name = "CMD", trailing_var_arg = true)]
    command: Vec<OsString>,
}

impl Args {
    /// Whose events to count, and perf's words for that.
    fn subject(&self) -> Result<(Subject, String), Failure> {
        if let Some(text) = &self.cpus {
            return match parse_cpu_list(text) {
                Some(cpus) if !cpus.is_empty() => Ok((Subject::Cpus(cpus), format!("'CPU(s) {text}'"))),
                _ => Err(Failure::usage(format!("`{text}` is not a list of CPUs, such as 0,4-7"))),
            };
        }
        if self.all_cpus {
            return Ok((Subject::AllCpus, "'system wide'".to_owned()));
        }
        if !self.pids.is_empty() {
            return Ok((Subject::Processes(self.pids.clone()), format!("process {}", listed(&self.pids, 4))));
        }
        if self.command.is_empty() {
            return Err(Failure::usage("give a command after --, or -a, -C or -p to count until Ctrl-C"));
        }
        let words: Vec<_> = self.command.iter().map(|word| word.to_string_lossy()).collect();
        Ok((Subject::Command, format!("'{}'", words.join(" "))))
    }
}

pub(crate) fn run(args: Args, context: &Context) -> Outcome {
    let (subject, title) = args.subject()?;
    let target = context.target()?;
    let mut constants = args.constants.resolve(target)?;
    constants.on_cpus = subject.is_cpus();

    let mut roster = Roster::new(target);
    let mut diagnostics = add_events(&mut roster, &args, context)?;
    let metrics = Metrics::select(constants, &args.metrics, Purpose::Counting);
    diagnostics.extend_from_slice(metrics.diagnostics());
    if diagnostics.iter().any(Diagnostic::is_error) {
        return refuse(context, &diagnostics, Status::Failed);
    }
    roster.add_metrics(&metrics);
    let plan = roster.plan();
    // The kernel has the last word on a group, and the other groups can still count.
    let plan_faults = plan.diagnostics().iter().filter(|diagnostic| diagnostic.severity() > Severity::Note);
    diagnostics.extend(plan_faults.map(as_warning));

    let destination = Destination::open(args.output.as_deref())?;
    let job = Job { host: prepare_host(target), roster, plan, subject, title, command: &args.command };
    let counting = match job.start() {
        Ok(counting) => counting,
        Err(Aborted { status, diagnostic }) => {
            diagnostics.push(diagnostic);
            return refuse(context, &diagnostics, Status::Code(status));
        }
    };
    if counting.has_nothing_open() {
        add_new(&mut diagnostics, counting.session.diagnostics().iter().cloned());
    } else {
        add_new(&mut diagnostics, counting.session.diagnostics().iter().map(as_warning));
    }
    let mut report_builder = ReportBuilder::new(metrics);
    for counted in &counting.events {
        report_builder.introduce(&counted.text, &counted.event);
    }
    let mut printer = Printer::new(destination.claim(context.format())?, true);
    printer.cpu = target.cpu_model().title();
    // The command may have left its last line open, and so does the echo of Ctrl-C.
    printer.has_text = args.output.is_none() && std::io::stderr().is_terminal();
    Reporter { args: &args, report_builder, printer }.report(counting, diagnostics)
}

/// Adds the events that were named, or the default ones if nothing was. Gives the diagnostics so far.
fn add_events(roster: &mut Roster, args: &Args, context: &Context) -> Result<Vec<Diagnostic>, Failure> {
    let mut diagnostics = context.take_notes();
    if !args.events.is_empty() || context.has_file() {
        for (_, of_input) in context.answers(args.events.clone(), |text| roster.add_events(text))? {
            add_new(&mut diagnostics, of_input);
        }
        diagnostics.extend(context.take_notes());
    } else if args.metrics.is_empty() {
        diagnostics.extend(roster.add_events(DEFAULT_EVENTS).into_iter().filter(Diagnostic::is_error));
    }
    Ok(diagnostics)
}

fn add_new(diagnostics: &mut Vec<Diagnostic>, more: impl IntoIterator<Item = Diagnostic>) {
    for diagnostic in more {
        if !diagnostics.contains(&diagnostic) {
            diagnostics.push(diagnostic);
        }
    }
}

fn as_warning(diagnostic: &Diagnostic) -> Diagnostic {
    diagnostic.clone().with_severity(Severity::Warning)
}

/// Says why nothing is counted.
fn refuse(context: &Context, diagnostics: &[Diagnostic], status: Status) -> Outcome {
    let mut printer = Printer::new(Output::stderr(context.format()), false);
    printer.remark(diagnostics)?;
    printer.finish()?;
    Ok(status)
}

/// Prints a job's samples as they come. A command runs to its end even if the answer cannot be written.
struct Reporter<'a> {
    args: &'a Args,
    report_builder: ReportBuilder<'a>,
    printer: Printer,
}

impl Reporter<'_> {
    fn report(mut self, counting: Counting, diagnostics: Vec<Diagnostic>) -> Outcome {
        let has_failed_event = counting.session.events().iter().any(|entry| entry.has_failed);
        let (end, written) = match self.args.interval {
            Some(interval) => self.print_intervals(counting, Duration::from_millis(interval.into()), &diagnostics),
            None => self.print_mean(counting, diagnostics),
        };
        let status = if self.args.command.is_empty() {
            Status::failed_if(has_failed_event || self.printer.has_failed())
        } else {
            Status::Code(end.status)
        };
        match written.and_then(|()| self.printer.finish()) {
            Ok(()) => Ok(status),
            Err(Failure::Write(error)) if error.kind() == ErrorKind::BrokenPipe => Ok(status),
            Err(failure) => Err(failure),
        }
    }

    fn print_mean(&mut self, counting: Counting, mut diagnostics: Vec<Diagnostic>) -> (End, Result<(), Failure>) {
        let (end, mean) = counting.repeat(self.args.repeat.unwrap_or(1), &mut diagnostics);
        let mut written = Ok(());
        for mut report in mean.into_iter().flat_map(|sample| self.report_builder.add(sample)) {
            report.findings.splice(..0, diagnostics.drain(..));
            written = written.and_then(|()| self.printer.print(&report));
        }
        (end, written)
    }

    /// Prints each interval, and then their sum.
    fn print_intervals(
        &mut self,
        mut counting: Counting,
        interval: Duration,
        diagnostics: &[Diagnostic],
    ) -> (End, Result<(), Failure>) {
        let mut written = self.printer.remark(diagnostics);
        loop {
            let (end, sample) = counting.next_interval(interval);
            let mut reports = self.report_builder.add(sample);
            if end.is_some() {
                reports.extend(self.report_builder.finish());
            }
            for report in &reports {
                written = written.and_then(|()| self.printer.print(report));
            }
            if let Some(end) = end {
                return (end, written);
            }
            if written.is_err() && self.args.command.is_empty() {
                return (End { status: 0, interrupted: true }, written);
            }
        }
    }
}
