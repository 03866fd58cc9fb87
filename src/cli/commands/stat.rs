//! `pmuevt stat`: counts events while a command runs.

use std::ffi::OsString;
use std::io::{ErrorKind, IsTerminal};
use std::path::PathBuf;
use std::process::Stdio;
use std::time::{Duration, Instant};

use super::metric_options::{ConstantOptions, add_new, select};
use crate::cli::context::Context;
use crate::cli::outcome::{Failure, Outcome, Status};
use crate::cli::render::{Destination, Output, Printer};
use crate::count::{End, Machine, NotStarted, Run, Session, Watch, obstacle};
use crate::diagnostic::{Code, Diagnostic, Severity, listed};
use crate::machine::parse_cpu_list;
use crate::metric::Request;
use crate::perf_output::{Reach, Sample};
use crate::plan::Plan;
use crate::report::Analyst;
use crate::run::{Repeats, Roster, RosterEvent};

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
    /// What to watch, and perf's words for it.
    fn watch(&self) -> Result<(Watch, String), Failure> {
        if let Some(text) = &self.cpus {
            let cpus = parse_cpu_list(text).filter(|cpus| !cpus.is_empty());
            let cpus = cpus.ok_or_else(|| Failure::usage(format!("`{text}` is not a list of CPUs, such as 0,4-7")))?;
            return Ok((Watch::Cpus(cpus), format!("'CPU(s) {text}'")));
        }
        if self.all_cpus {
            return Ok((Watch::Cpus(Vec::new()), "'system wide'".to_owned()));
        }
        if !self.pids.is_empty() {
            return Ok((Watch::Processes(self.pids.clone()), format!("process {}", listed(&self.pids, 4))));
        }
        if self.command.is_empty() {
            return Err(Failure::usage("give a command after --, or -a, -C or -p to count until Ctrl-C"));
        }
        let words: Vec<_> = self.command.iter().map(|word| word.to_string_lossy()).collect();
        Ok((Watch::Command, format!("'{}'", words.join(" "))))
    }
}

pub(crate) fn run(arguments: Args, context: &Context) -> Outcome {
    let (watch, subject) = arguments.watch()?;
    let target = context.target()?;
    let mut constants = arguments.constants.resolve(target)?;
    constants.on_cpus = matches!(watch, Watch::Cpus(_));

    let mut roster = Roster::new(target);
    let mut remarks = context.take_notes();
    if !arguments.events.is_empty() || context.options.file.is_some() {
        for input in context.inputs(arguments.events.clone())? {
            let said = input.fault.clone().map_or_else(|| roster.add_events(&input.text), |fault| vec![fault]);
            add_new(&mut remarks, context.located(&input, said));
        }
    } else if arguments.metrics.is_empty() {
        remarks.extend(roster.add_events(DEFAULT_EVENTS).into_iter().filter(Diagnostic::is_error));
    }
    let mut request = Request::new(target);
    let asked = select(&mut request, &arguments.metrics, &constants, &|pmu| obstacle(target, pmu));
    remarks.extend(asked.diagnostics);
    if remarks.iter().any(Diagnostic::is_error) {
        return refuse(context, &remarks, Status::Failed);
    }
    roster.add_figures(request.set(), &asked.figures, &constants);
    let plan = roster.plan();
    // The kernel has the last word on a group, and the other groups can still count.
    let faults = plan.diagnostics.iter().filter(|said| said.severity() > Severity::Note);
    remarks.extend(at_most(Severity::Warning, faults.cloned()));

    let destination = Destination::open(arguments.output.as_deref())?;
    let machine = Machine::new(target);
    let reach = if constants.on_cpus { Reach::Cpus } else { Reach::Task };
    let blank = Sample { subject: Some(subject), reach, ..Sample::default() };
    let job = Job { machine: &machine, roster, plan, watch, command: &arguments.command, blank };
    let first = match job.start() {
        Ok(first) => first,
        Err(NotStarted { status, diagnostic }) => {
            return refuse(context, &[remarks, vec![diagnostic]].concat(), Status::Code(status));
        }
    };
    let most_severe = if first.has_nothing_open() { Severity::Error } else { Severity::Warning };
    add_new(&mut remarks, at_most(most_severe, first.session.diagnostics()));
    let has_failure = first.session.slots().iter().any(|slot| slot.failure.is_some());
    let mut analyst = Analyst::new(target, request, constants, asked.figures);
    first.entries.iter().for_each(|entry| analyst.introduce(&entry.text, &entry.event));

    let mut printer = Printer::new(destination.claim(context.format())?, true);
    printer.cpu = target.cpu_model().title();
    // The command may have left its last line open, and so does the echo of Ctrl-C.
    printer.has_text = arguments.output.is_none() && std::io::stderr().is_terminal();
    let (end, written) = match arguments.interval {
        Some(interval) => {
            first.by_interval(Duration::from_millis(interval.into()), &mut analyst, &mut printer, &remarks)
        }
        None => {
            let (end, mean) = job.repeat(first, arguments.repeat.unwrap_or(1), &mut remarks);
            let written = mean.into_iter().flat_map(|sample| analyst.add(sample)).try_for_each(|mut report| {
                report.findings.splice(..0, remarks.drain(..));
                printer.print(&report)
            });
            (end, written)
        }
    };
    let failed = has_failure || printer.has_failed();
    let status = if arguments.command.is_empty() { Status::failed_if(failed) } else { Status::Code(end.status) };
    match written.and_then(|()| printer.finish()) {
        Err(Failure::Write(error)) if error.kind() == ErrorKind::BrokenPipe => Ok(status),
        written => written.map(|()| status),
    }
}

fn at_most(limit: Severity, diagnostics: impl IntoIterator<Item = Diagnostic>) -> impl Iterator<Item = Diagnostic> {
    diagnostics.into_iter().map(move |said| if said.severity() > limit { said.with_severity(limit) } else { said })
}

/// Says why nothing is counted.
fn refuse(context: &Context, diagnostics: &[Diagnostic], status: Status) -> Outcome {
    let mut printer = Printer::new(Output::stderr(context.format()), false);
    printer.remark(diagnostics)?;
    printer.finish().map(|()| status)
}

/// All that it takes to count once.
struct Job<'a> {
    machine: &'a Machine<'a>,
    roster: Roster<'a>,
    plan: Plan,
    watch: Watch,
    command: &'a [OsString],
    /// What every sample has in common.
    blank: Sample,
}

/// A job that is under way.
struct Counting<'a> {
    job: &'a Job<'a>,
    session: Session<'a>,
    entries: Vec<RosterEvent>,
    run: Run,
}

impl<'a> Job<'a> {
    fn start(&'a self) -> Result<Counting<'a>, NotStarted> {
        let session = Session::open(self.machine, &self.plan.groups, &self.watch);
        let mut session = session.map_err(|diagnostic| NotStarted { status: 2, diagnostic })?;
        let entries = self.roster.entries(session.slots());
        let run = session.start(self.command, Stdio::inherit())?;
        Ok(Counting { job: self, session, entries, run })
    }

    /// Finishes the first run and makes the others; 0 runs are without end. Gives the last end, and the mean.
    fn repeat(&'a self, first: Counting<'a>, runs: u32, remarks: &mut Vec<Diagnostic>) -> (End, Option<Sample>) {
        let (mut counting, mut repeats, mut failed) = (first, Repeats::default(), 0);
        let end = loop {
            let (Some(end), sample) = counting.until(None) else { continue };
            if end.interrupted && repeats.runs() > 0 {
                remarks
                    .push(Diagnostic::note(Code::Interrupted, "the run that was interrupted is left out of the mean"));
                break end;
            }
            repeats.add(sample);
            failed += u32::from(end.status != 0);
            if end.interrupted || repeats.runs() == runs {
                break end;
            }
            // Its counters must be given back before the next run takes them.
            drop(counting);
            match self.start() {
                Ok(next) => counting = next,
                Err(NotStarted { status, diagnostic }) => {
                    remarks.push(diagnostic.within(format_args!("run {}", repeats.runs() + 1)));
                    break End { status, ..end };
                }
            }
        };
        if failed > 0 && repeats.runs() > 1 {
            let message = format!(
                "the command failed in {failed} of the {} runs, which all count towards the mean",
                repeats.runs()
            );
            remarks.push(Diagnostic::warning(Code::CommandFailed, message));
        }
        (end, repeats.mean())
    }
}

impl Counting<'_> {
    fn has_nothing_open(&self) -> bool {
        self.session.slots().iter().all(|slot| slot.failure.is_some())
    }

    /// What is counted from the last sample to the deadline, or to the end if that comes first.
    fn until(&mut self, deadline: Option<Instant>) -> (Option<End>, Sample) {
        let is_pointless = self.job.command.is_empty() && self.has_nothing_open();
        let end = if is_pointless { Some(End { status: 0, interrupted: false }) } else { self.run.wait(deadline) };
        if end.is_some() {
            self.session.stop();
        }
        let reading = self.session.read();
        let readings = self.entries.iter().map(|entry| entry.reading(&reading.tallies)).collect();
        (end, Sample { elapsed: Some(reading.elapsed.as_secs_f64()), readings, ..self.job.blank.clone() })
    }

    /// Prints each interval and then their sum. A command runs to its end even if the answer cannot be written.
    fn by_interval(
        mut self,
        interval: Duration,
        analyst: &mut Analyst,
        printer: &mut Printer,
        remarks: &[Diagnostic],
    ) -> (End, Result<(), Failure>) {
        let (mut deadline, mut time) = (Instant::now(), Duration::ZERO);
        let mut written = printer.remark(remarks);
        loop {
            // After a stop, such as by Ctrl-Z, the intervals that were missed are not made up for.
            deadline = Some(deadline + interval)
                .filter(|&next| next > Instant::now())
                .unwrap_or_else(|| Instant::now() + interval);
            let (end, sample) = self.until(Some(deadline));
            time += Duration::from_secs_f64(sample.elapsed.unwrap_or_default());
            let mut reports = analyst.add(Sample { time: Some(time), ..sample });
            reports.extend(end.and_then(|_| analyst.finish()));
            written = written.and_then(|()| reports.iter().try_for_each(|report| printer.print(report)));
            match end {
                Some(end) => return (end, written),
                None if written.is_err() && self.job.command.is_empty() => {
                    return (End { status: 0, interrupted: true }, written);
                }
                None => {}
            }
        }
    }
}
