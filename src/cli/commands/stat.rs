//! `pmuevt stat`: counts events while a command runs.

use std::io::ErrorKind;
use std::time::Duration;

use super::stat_control;
use crate::cli::context::Context;
use crate::cli::outcome::{Failure, Outcome, Status};
use crate::cli::process;
use crate::cli::render::{Destination, Detail, Output, Printer, PrometheusFile};
use crate::diagnostic::Diagnostic;
use crate::report::Report;
use crate::run::{Measurement, exit_status_of_error};

pub(crate) use super::stat_options::Args;

/// Somebody who follows a file does not notice this delay.
const LATENCY_OF_FILES: Duration = Duration::from_millis(200);

pub(crate) fn run(args: Args, context: &Context) -> Outcome {
    let is_html = context.allow_html(args.html)?;
    let mut detail = Detail::new(args.verbose > 0);
    let (measurement, notes) = measurement(&args, context, &mut detail)?;
    let mut prometheus = args.prometheus.as_deref().map(PrometheusFile::new).transpose()?;
    let destination = Destination::open(args.output.as_deref(), args.append)?;
    process::raise_descriptor_limit();
    let start = |notes| Ok((notes, measurement.signals(process::catch_signals()?).start()?));
    let (notes, mut counting) = match Diagnostic::unless_error(notes).and_then(start) {
        Ok(started) => started,
        Err(error) => {
            let status = Status::Code(exit_status_of_error(&error));
            Printer::new(Output::stderr(context.format()), false).finish_with(&error.with_related())?;
            return Ok(status);
        }
    };
    if destination.is_file() && prometheus.is_none() {
        counting = counting.with_latency(LATENCY_OF_FILES);
    }
    let is_appended = destination.has_text();
    let mut printer = Printer::new(destination.into_output(context.format()), true).with_html(is_html);
    printer.detail = detail;
    printer.remark(notes);
    // The command may have left its last line open, and so does the echo of Ctrl-C.
    printer.has_text = is_appended || args.output.is_none() && printer.is_on_terminal();

    let (mut written, mut lacks_events) = (Ok(()), false);
    for report in &mut counting {
        lacks_events = has_unsupported_events(&report);
        written = written.and_then(|()| printer.print(&report));
        if let Some(file) = &mut prometheus {
            written = written.and(file.update(&report));
        }
        // A command runs to its end even if the answer cannot be written.
        if written.is_err() && args.command.is_empty() {
            break;
        }
    }
    let status = counting.exit_status().map_or(Status::failed_if(lacks_events || printer.has_failed()), Status::Code);
    match written.and_then(|()| printer.finish_with(&[])) {
        Err(Failure::Write(error)) if error.kind() == ErrorKind::BrokenPipe => Ok(status),
        written => written.map(|()| status),
    }
}

fn has_unsupported_events(report: &Report) -> bool {
    report.time().is_none() && report.counts().any(|count| !count.is_supported)
}

/// With what there is to say of the inputs, such as that an event is unknown.
fn measurement(args: &Args, context: &Context, detail: &mut Detail) -> Result<(Measurement, Vec<Diagnostic>), Failure> {
    let scope = args.scope()?;
    let target = args.constants.give_to(context.target()?)?;
    let mut notes = context.take_notes();
    let mut events = Vec::new();
    if !args.events.is_empty() || context.has_file() {
        let answers = context.answers(args.events.clone(), |text| {
            target.encode(text).map(|encoded| events.push(encoded)).err().map_or(Vec::new(), Diagnostic::with_related)
        })?;
        notes.extend(answers.into_iter().flat_map(|(_, errors)| errors).chain(context.take_notes()));
    }
    for encoded in &events {
        detail.ask_for(encoded.events());
    }
    let names = args.metric_names();
    let mut measurement = events.into_iter().fold(target.measurement(), Measurement::events);
    measurement = measurement
        .metrics(&names.iter().map(String::as_str).collect::<Vec<_>>())
        .for_each_cgroup(&args.for_each_cgroup.iter().map(String::as_str).collect::<Vec<_>>())
        .detail(args.detailed)
        .repeats(args.repeat.unwrap_or(1));
    measurement = match u64::try_from(args.delay.unwrap_or(0)) {
        Ok(milliseconds) => measurement.delay(Duration::from_millis(milliseconds)),
        Err(_) => measurement.paused(),
    };
    if let Some((commands, acks)) = args.control.as_deref().map(stat_control::open).transpose()? {
        measurement = measurement.control(commands, acks);
    }
    if let Some(scope) = scope {
        measurement = measurement.scope(scope);
    }
    if let Some(command) = process::command(&args.command) {
        measurement = measurement.command(command);
    }
    if let Some(split) = args.split() {
        measurement = measurement.split(split);
    }
    if let Some(milliseconds) = args.interval {
        measurement = measurement.interval(Duration::from_millis(milliseconds.into()));
    }
    if let Some(intervals) = args.interval_count {
        measurement = measurement.interval_count(intervals);
    }
    if args.no_multiplex {
        measurement = measurement.without_multiplexing();
    }
    Ok((measurement, notes))
}
