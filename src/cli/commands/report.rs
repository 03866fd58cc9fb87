//! `pmuevt report`: answers from the counts that perf printed.

use std::io::IsTerminal;
use std::path::{Path, PathBuf};

use super::metric_options::ConstantOptions;
use crate::catalog::Model;
use crate::cli::context::Context;
use crate::cli::input::open_lines;
use crate::cli::outcome::{Failure, Outcome, Status};
use crate::cli::render::Printer;
use crate::diagnostic::{Code, Diagnostic, Severity};
use crate::lines::Line;
use crate::machine::Target;
use crate::metric::{Metrics, Purpose};
use crate::perf_output::PerfReader;
use crate::report::ReportBuilder;
use crate::sample::{Sample, Watched};
use crate::table::CpuId;

const EXAMPLES: &str = "\
Examples:
  perf stat -e cache-misses ./program 2>&1 | pmuevt report
  pmuevt report --cpu skx counts.txt            counts from another machine
  pmuevt report -M TopdownL1 counts.csv         metrics of the vendor's table
  pmuevt report --json intervals.txt            every interval's counts and figures";

#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub(crate) struct Args {
    /// What perf stat printed, in any of its layouts; standard input if there is none
    #[arg(value_name = "FILE")]
    path: Option<PathBuf>,
    /// Also give these metrics or groups of metrics; the recipes' figures are always given
    #[arg(short = 'M', long = "metric", value_name = "NAME", value_delimiter = ',')]
    metrics: Vec<String>,
    /// Show each interval, and not only their sum
    #[arg(long)]
    each_interval: bool,
    #[command(flatten)]
    constants: ConstantOptions,
}

/// The samples of a file.
struct SampleFile<'a> {
    path: &'a Path,
    lines: Box<dyn Iterator<Item = std::io::Result<Line>>>,
    reader: PerfReader,
    is_over: bool,
}

impl SampleFile<'_> {
    /// Reads until a sample is complete, and prints what is wrong with the lines on the way.
    fn next(&mut self, printer: &mut Printer) -> Result<Option<Sample>, Failure> {
        let name = if self.path == Path::new("-") { Path::new("standard input") } else { self.path };
        let unreadable = |error: Diagnostic| Failure::Usage(error.within(name.display()));
        loop {
            printer.remark(&self.reader.take_diagnostics())?;
            let sample = self.reader.next_sample();
            if sample.is_some() || self.is_over {
                return Ok(sample);
            }
            match self.lines.next().transpose().map_err(|error| Failure::unreadable(name, &error))? {
                Some(line) => match line.text {
                    Ok(text) => self.reader.feed(line.number, &text).map_err(unreadable)?,
                    Err(fault) => {
                        let fault = fault.with_severity(Severity::Warning);
                        printer.remark(&[fault.within(format_args!("line {}", line.number))])?;
                    }
                },
                None => {
                    self.is_over = true;
                    self.reader.finish().map_err(unreadable)?;
                }
            }
        }
    }
}

pub(crate) fn run(arguments: Args, context: &Context) -> Outcome {
    let path = match (arguments.path.as_deref(), context.file()) {
        (Some(_), Some(_)) => return Err(Failure::usage("give one file, as an argument or with --file")),
        (Some(path), None) | (None, Some(path)) => path,
        _ if std::io::stdin().is_terminal() => {
            return Err(Failure::usage("name a file with perf stat's output, or give - to paste it here"));
        }
        _ => Path::new("-"),
    };
    let mut file =
        SampleFile { path, lines: Box::new(open_lines(path)?), reader: PerfReader::default(), is_over: false };
    let mut printer = Printer::new(context.output(), arguments.each_interval);
    let mut next = file.next(&mut printer)?;
    // A log may go on with the runs of another machine.
    while let Some(cpu) = next.as_ref().map(|sample| sample.cpu.clone()) {
        let (target, notes) = choose_target(context, cpu.as_deref())?;
        printer.remark(&notes)?;
        printer.cpu = target.cpu_model().title();
        let mut constants = arguments.constants.resolve(&target)?;
        constants.on_cpus = next.as_ref().is_some_and(|sample| sample.watched == Watched::Cpus);
        let metrics = Metrics::select(constants, &arguments.metrics, Purpose::ReadingCounts);
        printer.remark(metrics.diagnostics())?;
        if printer.has_failed() {
            break;
        }
        let mut reports = ReportBuilder::new(metrics);
        while let Some(sample) = next.take_if(|sample| sample.cpu == cpu) {
            for report in reports.add(sample) {
                printer.print(&report)?;
            }
            next = file.next(&mut printer)?;
        }
        if let Some(report) = reports.finish() {
            printer.print(&report)?;
        }
    }
    let status = Status::failed_if(printer.has_failed());
    printer.finish()?;
    Ok(status)
}

/// The CPU that the options name, else the one that the file names, else this host's.
fn choose_target(context: &Context, in_file: Option<&str>) -> Result<(Target, Vec<Diagnostic>), Failure> {
    let options = context.target_builder();
    let in_file = in_file.and_then(|text| Some((text, CpuId::parse(text)?)));
    let is_named = options.cpu.is_some() || options.host.is_some();
    let builder = match in_file {
        Some((text, _)) if !is_named => context.target_builder().cpu(text),
        _ => context.target_builder(),
    };
    let target = builder.build().map_err(Failure::Usage)?;
    let title = target.cpu_model().title();
    let note = match in_file {
        Some((text, id)) if target.tables().all(|tables| tables.model() != Model::of(&id)) => {
            let message = format!("the file comes from {} ({text}), but is read as {title}", Model::of(&id).title());
            Some(Diagnostic::warning(Code::OtherCpu, message).with_help("leave out --cpu and --host to go by the file"))
        }
        None if !is_named => {
            let message = format!("the file does not name its CPU, so it is taken to be this host's: {title}");
            Some(
                Diagnostic::note(Code::AssumedCpu, message)
                    .with_help("if the counts come from another machine, give --cpu"),
            )
        }
        _ => None,
    };
    let notes = note.into_iter().chain(target.diagnostics().iter().cloned()).collect();
    Ok((target, notes))
}
