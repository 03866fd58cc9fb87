//! `check`: whether events count on this host.

use std::cell::Cell;
use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::ffi::OsString;
use std::process::Command;
use std::rc::Rc;

use indexmap::IndexSet;
use itertools::Itertools;
use serde::Serialize;

use crate::check::{CheckReport, CheckedEvent, Checker, Verdict};
use crate::cli::context::Context;
use crate::cli::outcome::{Failure, Outcome, Status};
use crate::cli::process;
use crate::cli::render::{
    CsvRows, EventJson, Format, InputJson, JsonLines, Output, Page, Progress, Render, Tone, tell,
};
use crate::count::Errno;
use crate::diagnostic::{Code, Diagnostic, merge_by_cause};
use crate::encode::Resolution;
use crate::event::Event;
use crate::machine::Target;
use crate::order::Ordered;
use crate::run::{Waiter, exit_status_of_error, shell_status};

/// The exit status if counting cannot start, which a shell gives for a command that cannot be run.
const CANNOT_RUN: u8 = 126;
/// The column at which counts are aligned, on their right.
const COUNT_ENDS_AT: usize = 26;

const EXAMPLES: &str = "\
Statuses:
  counts      it opened and counted
  zero        it opened and ran, but counted 0
  never-ran   it opened, but never got a counter
  other-cpu   it belongs to a different CPU model, so it was not opened
  fails       it was not understood, or the kernel refused it

Examples:
  pmuevt check LLC_MISSES task-clock
  pmuevt check '{cycles,instructions}' -- ./program
  pmuevt check --all 'MEM_LOAD*'";

#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub(crate) struct Args {
    /// The events to try, written as for encode. With --all, each is a part of a name or a pattern
    #[arg(value_name = "EVENT")]
    events: Vec<String>,
    /// Try every event of this machine, or every one that matches
    #[arg(long)]
    all: bool,
    /// A command to run instead of the built-in workload. It runs once, or with --all once for each group of events
    #[arg(last = true, value_name = "CMD")]
    command: Vec<OsString>,
}

pub(crate) fn run(args: Args, context: &Context) -> Outcome {
    let target = context.target()?;
    process::raise_descriptor_limit();
    let abort_status = Rc::new(Cell::new(CANNOT_RUN));
    let mut checker = checker(target, &args, Rc::clone(&abort_status));
    let encode = |text: &str| Resolution::from(target.encode(text));
    let (mut output, mut table) = (context.output(), Table::default());
    let outcome = if args.all {
        check_all(checker, &context.names(args.events)?, &mut table, &mut output)
    } else if args.command.is_empty() {
        context
            .for_each_input(args.events, &mut output, encode, |input, resolution, output| {
                table.add(check(&mut checker, vec![(input.text.clone(), resolution)]), output)
            })
            .map(drop)
    } else {
        table.add(check(&mut checker, context.answers(args.events, encode)?), &mut output)
    };
    output.flush()?;
    if args.all {
        table.shorten_missing_pmus();
    }
    tell(&table.footnotes());
    if args.all && output.format() != Format::Csv && !table.summary.0.is_empty() {
        output.emit(&table.summary)?;
    }
    output.finish()?;
    outcome?;
    if table.is_aborted {
        return Ok(Status::Code(abort_status.get()));
    }
    Ok(Status::failed_if(table.summary.0.keys().any(|verdict| !verdict.has_run())))
}

/// Signals go to the user's command. If it cannot be run or is interrupted, `abort_status` gets the exit status.
fn checker(target: &Target, args: &Args, abort_status: Rc<Cell<u8>>) -> Checker {
    let Some(mut command) = process::command(&args.command) else { return Checker::new(target) };
    // Standard output is for the answer.
    command.stdout(std::io::stderr());
    let (mut checker, runs_again) = (Checker::new(target).command(command), args.all);
    let mut waiter = process::catch_signals().map(|signals| Waiter::new(Some(signals), Vec::new()));
    let mut run_to_end = move |command: &mut Command| {
        let waiter = waiter.as_mut().map_err(|error| error.clone())?;
        waiter.spawn(command)?;
        let status = shell_status(waiter.wait()).unwrap_or(1);
        if waiter.is_interrupted && runs_again {
            Err(Diagnostic::error(Code::Interrupted, "interrupted"))
        } else {
            Ok(status)
        }
    };
    checker.run =
        Box::new(move |command| run_to_end(command).inspect_err(|error| abort_status.set(exit_status_of_error(error))));
    checker
}

/// Each input's text with its report, or why nothing could be counted.
type Reports = Result<Vec<(String, CheckReport)>, Diagnostic>;

fn check(checker: &mut Checker, inputs: Vec<(String, Resolution)>) -> Reports {
    let reports = checker.check(&inputs.iter().map(|(_, resolution)| &resolution.events[..]).collect_vec())?;
    let pairs = inputs.into_iter().zip(reports);
    Ok(pairs.map(|((text, resolution), report)| (text, report.after(resolution.diagnostics))).collect())
}

fn check_all(checker: Checker, patterns: &[String], table: &mut Table, output: &mut Output) -> Result<(), Failure> {
    let patterns = patterns.iter().map(String::as_str).collect_vec();
    let mut batches = checker.check_all(&patterns).map_err(Failure::of_patterns)?;
    let total = batches.remaining();
    while batches.remaining() > 0 && !table.is_aborted {
        let progress = Progress::show(total - batches.remaining(), total, "events");
        let reports = batches.next().expect("events remain");
        drop(progress);
        table.add(reports, output)?;
        output.flush()?;
    }
    Ok(())
}

/// Prints the rows as they come, and keeps what is to follow them, where many events can share one cause.
#[derive(Default)]
struct Table {
    summary: Summary,
    /// Each names its event.
    causes: Vec<Diagnostic>,
    other_diagnostics: IndexSet<Diagnostic>,
    /// The workload could not be run.
    is_aborted: bool,
}

impl Table {
    fn add(&mut self, reports: Reports, output: &mut Output) -> Result<(), Failure> {
        match reports {
            Ok(reports) => {
                for (text, report) in reports {
                    self.add_report(&text, report, output)?;
                }
            }
            Err(error) => {
                self.other_diagnostics.insert(error);
                self.is_aborted = true;
            }
        }
        Ok(())
    }

    fn add_report(&mut self, text: &str, report: CheckReport, output: &mut Output) -> Result<(), Failure> {
        let mut diagnostics = report.diagnostics;
        let mut causes = Vec::new();
        for checked in &report.events {
            causes.extend(checked.causes.iter().map(|cause| cause.clone().about(checked.event.full_name())));
        }
        // In JSON each object carries its diagnostics.
        if output.format() == Format::Json {
            diagnostics.extend(merge_by_cause(causes));
        } else {
            self.causes.append(&mut causes);
            self.other_diagnostics.extend(diagnostics.drain(..));
        }
        let answer = CheckAnswer { input: text, events: &report.events, diagnostics: &diagnostics };
        for result in answer.results() {
            *self.summary.0.entry(result.verdict).or_default() += 1;
        }
        output.emit(&answer)?;
        Ok(())
    }

    /// A server has a dozen kinds of box, and they go missing together, so they get one cause.
    fn shorten_missing_pmus(&mut self) {
        let missing = Diagnostic::error(Code::MissingPmu, "the PMU is missing from this host")
            .with_help("`pmuevt doctor` says why");
        for cause in self.causes.iter_mut().filter(|cause| cause.kind() == Code::MissingPmu) {
            *cause = missing.clone().about(cause.subject().unwrap_or_default());
        }
    }

    /// The diagnostics that follow the rows, the most severe first.
    fn footnotes(&self) -> Vec<Diagnostic> {
        let all = self.other_diagnostics.iter().cloned().chain(merge_by_cause(self.causes.clone()));
        all.ordered_by_key(|diagnostic| Reverse(diagnostic.severity())).collect()
    }
}

/// What came of one input.
struct CheckAnswer<'a> {
    input: &'a str,
    /// Empty if it did not resolve.
    events: &'a [CheckedEvent],
    diagnostics: &'a [Diagnostic],
}

#[derive(Clone, Copy, Serialize)]
struct CheckResult<'a> {
    #[serde(skip)]
    event: Option<&'a Event>,
    #[serde(rename = "status")]
    verdict: Verdict,
    #[serde(skip)]
    count: Option<u64>,
    errno: Option<Errno>,
}

impl CheckAnswer<'_> {
    /// One for each event, or a failure for an input that did not resolve.
    fn results(&self) -> impl Iterator<Item = CheckResult<'_>> {
        let unresolved = CheckResult { event: None, verdict: Verdict::Fails, count: None, errno: None };
        let rows = self.events.iter().map(|CheckedEvent { event, verdict, count, errno, .. }| CheckResult {
            event: Some(event),
            verdict: *verdict,
            count: *count,
            errno: *errno,
        });
        rows.chain(self.events.is_empty().then_some(unresolved))
    }
}

fn tone(verdict: Verdict) -> Tone {
    match verdict {
        Verdict::Counts => Tone::Good,
        Verdict::Zero | Verdict::OtherCpu => Tone::Warning,
        Verdict::NeverRan | Verdict::Fails => Tone::Bad,
    }
}

/// A count in the event's own unit.
fn amount(count: u64, event: &Event) -> String {
    if event.scale != 1.0 || !event.unit.is_empty() {
        return format!("{:.2} {}", count as f64 * event.scale, event.unit).trim_end().to_owned();
    }
    let digits = count.to_string();
    let thousands = digits.as_bytes().rchunks(3).rev().map(String::from_utf8_lossy);
    thousands.collect::<Vec<_>>().join(",")
}

impl Render for CheckAnswer<'_> {
    const COLUMNS: &'static [&'static str] = &["input", "name", "pmu", "status", "count", "errno"];

    fn text(&self, page: &mut Page) {
        for CheckResult { event, verdict, count, errno } in self.results() {
            let counted = count.zip(event).map(|(count, event)| amount(count, event));
            let result = counted.or(errno.map(|errno| errno.to_string())).unwrap_or_else(|| "-".to_owned());
            page.put(tone(verdict), verdict.name())
                .put(Tone::Plain, " ")
                .pad_to(COUNT_ENDS_AT.saturating_sub(result.len()));
            page.put(Tone::Plain, &result).put(Tone::Plain, "  ");
            page.line(Tone::Name, &event.map_or_else(|| self.input.to_owned(), Event::full_name));
        }
    }

    fn json(&self, lines: &mut JsonLines) {
        #[derive(Serialize)]
        struct WithResult<'a, T> {
            #[serde(flatten)]
            fields: T,
            #[serde(flatten)]
            row: Option<CheckResult<'a>>,
        }
        #[derive(Serialize)]
        struct Counted<'a> {
            #[serde(flatten)]
            event: EventJson<'a>,
            count: Option<u64>,
        }

        let events = self.results().filter_map(|row| {
            Some(WithResult { fields: Counted { event: EventJson::of(row.event?), count: row.count }, row: Some(row) })
        });
        let fields = InputJson { input: self.input, events: events.collect(), diagnostics: self.diagnostics };
        let worst = self.results().min_by_key(|row| Reverse((row.verdict, row.errno.is_some())));
        lines.push(&WithResult { fields, row: worst });
    }

    fn csv(&self, rows: &mut CsvRows) {
        for CheckResult { event, verdict, count, errno } in self.results() {
            let (name, pmu) = event.map_or(("", ""), |event| (&event.name, event.pmu.name()));
            let [count, errno] = [count.map(|count| count.to_string()), errno.map(|errno| errno.to_string())]
                .map(Option::unwrap_or_default);
            rows.push([self.input, name, pmu, verdict.name(), &count, &errno]);
        }
    }
}

/// How many events had each verdict.
#[derive(Default)]
struct Summary(BTreeMap<Verdict, usize>);

impl Render for Summary {
    fn text(&self, page: &mut Page) {
        let total: usize = self.0.values().sum();
        page.end().put(Tone::Heading, &format!("{total} event{}:", if total == 1 { "" } else { "s" }));
        for (position, (&verdict, count)) in self.0.iter().enumerate() {
            page.put(Tone::Plain, if position == 0 { " " } else { ", " })
                .put(tone(verdict), &format!("{count} {}", verdict.name()));
        }
        page.end();
    }

    /// Each object has its status, so JSON has no summary.
    fn json(&self, _: &mut JsonLines) {}
}
