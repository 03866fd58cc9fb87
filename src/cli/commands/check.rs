//! `check`: whether events count on this host.

use std::collections::BTreeMap;
use std::ffi::OsString;

use serde::Serialize;

use crate::cli::context::Context;
use crate::cli::outcome::{Failure, Outcome, Status};
use crate::cli::render::{
    CsvRows, EventJson, Format, InputJson, JsonLines, Output, Page, Progress, Render, Tone, tell,
};
use crate::count::{Errno, LocalHost};
use crate::diagnostic::{Code, Diagnostic, merge_by_cause};
use crate::encode::Resolution;
use crate::event::{Event, name_filter, sections};
use crate::run::{Aborted, CheckReport, CheckedEvent, Verdict, Workload};
use crate::{explain, run};

/// How many events `--all` tries between two steps of its progress bar.
const BATCH: usize = 24;
const COUNT_ENDS_AT: usize = 26;

const EXAMPLES: &str = "\
Statuses:
  counts      it opened and counted
  zero        it opened and ran, and counted 0
  never-ran   it opened, and never got a counter
  other-cpu   it is for another CPU than this host's, and was not opened
  fails       it did not resolve or open

Examples:
  pmuevt check LLC_MISSES task-clock
  pmuevt check '{cycles,instructions}' -- ./program
  pmuevt check --all 'MEM_LOAD*'";

#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub(crate) struct Args {
    /// Events in any spelling. With --all, a part of a name or a pattern
    #[arg(value_name = "EVENT")]
    events: Vec<String>,
    /// Try every event of the host, or those that match
    #[arg(long)]
    all: bool,
    /// The workload, in place of the built-in one. It runs once; with --all, once for each group
    #[arg(last = true, value_name = "CMD")]
    command: Vec<OsString>,
}

pub(crate) fn run(args: Args, context: &Context) -> Outcome {
    let host = run::prepare_host(context.target()?);
    let workload = match &args.command[..] {
        [] => Workload::BuiltIn,
        command if args.all => Workload::CommandForEach(command),
        command => Workload::Command(command),
    };
    let mut checker = Checker { context, host: &host, workload, seen: Seen::default() };
    let mut output = context.output();
    let outcome = match workload {
        _ if args.all => checker.all(args.events, &mut output),
        Workload::BuiltIn => context.each_input(args.events, &mut output, |input, output| {
            let answer = context.answer(&input, explain::encode)?;
            checker.some(vec![(input.text, answer)], output)
        }),
        _ => {
            let inputs = context.inputs(args.events)?.into_iter();
            let answers =
                inputs.map(|input| context.answer(&input, explain::encode).map(|answer| (input.text, answer)));
            checker.some(answers.collect::<Result<_, _>>()?, &mut output)
        }
    };
    let Seen { verdicts, mut causes, remarks } = checker.seen;
    if args.all {
        // A server has a dozen kinds of box, and they go missing together.
        let missing = Diagnostic::error(Code::MissingPmu, "the PMU is missing from this host")
            .with_help("`pmuevt doctor` says why");
        for cause in causes.iter_mut().filter(|cause| cause.kind() == Code::MissingPmu) {
            *cause = missing.clone().about(cause.subject().unwrap_or_default());
        }
    }
    let mut diagnostics = [remarks.diagnostics, merge_by_cause(causes)].concat();
    diagnostics.sort_by_key(|diagnostic| std::cmp::Reverse(diagnostic.severity()));
    output.flush()?;
    tell(&diagnostics);
    if args.all && output.format() != Format::Csv && !verdicts.is_empty() {
        output.emit(&Summary(verdicts))?;
    }
    output.finish().and(outcome)
}

struct Checker<'a> {
    context: &'a Context,
    host: &'a LocalHost<'a>,
    workload: Workload<'a>,
    seen: Seen,
}

/// What is said after the table, where many events can share one cause.
#[derive(Default)]
struct Seen {
    verdicts: BTreeMap<Verdict, usize>,
    causes: Vec<Diagnostic>,
    remarks: Resolution,
}

impl Checker<'_> {
    fn all(&mut self, patterns: Vec<String>, output: &mut Output) -> Outcome {
        let patterns = match self.context.options.file {
            Some(_) => self.context.names(patterns)?,
            None => patterns,
        };
        let filters: Vec<_> =
            patterns.iter().map(|pattern| name_filter(pattern)).collect::<Result<_, _>>().map_err(Failure::Usage)?;
        let is_wanted = |name: &str| filters.is_empty() || filters.iter().any(|matches| matches(name));
        let listed =
            sections(self.context.target()?, &is_wanted, &|_| true).into_iter().flat_map(|section| section.events);
        let answers = listed.map(|event| match event.encoding {
            Ok(encoding) => (event.name.into_owned(), Resolution { events: vec![encoding], diagnostics: Vec::new() }),
            Err(error) => (event.name.into_owned(), Resolution::failure(error)),
        });
        let mut answers = answers.collect::<Vec<_>>().into_iter();
        let (total, mut status) = (answers.len(), Status::Done);
        if total == 0 {
            let error = Diagnostic::error(
                Code::NoMatch,
                format!("no event of this host matches `{}`", patterns.join("` or `")),
            );
            return Err(Failure::Unanswered(error.with_help("`pmuevt search` finds events by what they count")));
        }
        while answers.len() > 0 && status <= Status::Failed {
            let progress = Progress::show(total - answers.len(), total);
            let batch: Vec<_> = answers.by_ref().take(BATCH).collect();
            let reports = self.together(&batch);
            drop(progress);
            status = status.max(self.emit(batch, reports, output)?);
            output.flush()?;
        }
        Ok(status)
    }

    /// Checks single events as one list, so that they can share groups and runs of the workload.
    fn together(&self, batch: &[(String, Resolution)]) -> Result<Vec<CheckReport>, Aborted> {
        let events: Vec<Event> = batch.iter().flat_map(|(_, answer)| &answer.events).cloned().collect();
        let CheckReport { events, mut diagnostics } = run::check(self.host, &[&events], self.workload)?.remove(0);
        diagnostics.retain(|diagnostic| diagnostic.kind() == Code::CommandFailed);
        let mut events = events.into_iter();
        let share = |(_, answer): &(String, Resolution)| CheckReport {
            events: events.by_ref().take(answer.events.len()).collect(),
            diagnostics: std::mem::take(&mut diagnostics),
        };
        Ok(batch.iter().map(share).collect())
    }

    fn some(&mut self, inputs: Vec<(String, Resolution)>, output: &mut Output) -> Outcome {
        let lists: Vec<_> = inputs.iter().map(|(_, answer)| &answer.events[..]).collect();
        let reports = run::check(self.host, &lists, self.workload);
        self.emit(inputs, reports, output)
    }

    fn emit(
        &mut self,
        inputs: Vec<(String, Resolution)>,
        reports: Result<Vec<CheckReport>, Aborted>,
        output: &mut Output,
    ) -> Outcome {
        let reports = match reports {
            Ok(reports) => reports,
            Err(Aborted { status, diagnostic }) => {
                self.seen.remarks.add_diagnostic(diagnostic);
                return Ok(Status::Code(status));
            }
        };
        let mut status = Status::Done;
        for ((input, answer), CheckReport { events, diagnostics }) in inputs.into_iter().zip(reports) {
            // The check itself says more about a missing PMU.
            let mut remarks: Vec<_> =
                answer.diagnostics.into_iter().filter(|said| said.kind() != Code::PmuMissing).collect();
            remarks.extend(diagnostics);
            let causes = events
                .iter()
                .flat_map(|checked| checked.causes.iter().map(|cause| cause.clone().about(checked.event.full_name())));
            if output.format() == Format::Json {
                remarks.extend(merge_by_cause(causes));
            } else {
                self.seen.causes.extend(causes);
                remarks.drain(..).for_each(|remark| self.seen.remarks.add_diagnostic(remark));
            }
            let rows = CheckAnswer { input: &input, events: &events, diagnostics: &remarks };
            for verdict in rows.each().map(|row| row.verdict) {
                *self.seen.verdicts.entry(verdict).or_default() += 1;
                status = status.max(Status::failed_if(!verdict.has_run()));
            }
            output.emit(&rows)?;
        }
        Ok(status)
    }
}

/// What came of one input.
struct CheckAnswer<'a> {
    input: &'a str,
    /// None if it did not resolve.
    events: &'a [CheckedEvent],
    diagnostics: &'a [Diagnostic],
}

#[derive(Clone, Copy, Serialize)]
struct CheckResult<'a> {
    #[serde(skip)]
    event: Option<&'a Event>,
    #[serde(rename = "status", serialize_with = "verdict_name")]
    verdict: Verdict,
    #[serde(skip)]
    count: Option<u64>,
    errno: Option<Errno>,
}

fn verdict_name<S: serde::Serializer>(verdict: &Verdict, serializer: S) -> Result<S::Ok, S::Error> {
    serializer.serialize_str(verdict.name())
}

impl CheckAnswer<'_> {
    fn each(&self) -> impl Iterator<Item = CheckResult<'_>> {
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
        for CheckResult { event, verdict, count, errno } in self.each() {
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
        struct WithRow<'a, T> {
            #[serde(flatten)]
            own: T,
            #[serde(flatten)]
            row: Option<CheckResult<'a>>,
        }
        #[derive(Serialize)]
        struct Counted<'a> {
            #[serde(flatten)]
            event: EventJson<'a>,
            count: Option<u64>,
        }

        let events = self.each().filter_map(|row| {
            Some(WithRow { own: Counted { event: EventJson::of(row.event?), count: row.count }, row: Some(row) })
        });
        let own = InputJson { input: self.input, events: events.collect(), diagnostics: self.diagnostics };
        let worst = self.each().min_by_key(|row| std::cmp::Reverse((row.verdict, row.errno.is_some())));
        lines.push(&WithRow { own, row: worst });
    }

    fn csv(&self, rows: &mut CsvRows) {
        for CheckResult { event, verdict, count, errno } in self.each() {
            let (name, pmu) = event.map_or(("", ""), |event| (&event.name, event.pmu.name()));
            let [count, errno] = [count.map(|count| count.to_string()), errno.map(|errno| errno.to_string())]
                .map(Option::unwrap_or_default);
            rows.push([self.input, name, pmu, verdict.name(), &count, &errno]);
        }
    }
}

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

    /// The objects have said it all.
    fn json(&self, _: &mut JsonLines) {}
}
