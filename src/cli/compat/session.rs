//! What the three programs share: libpfm's environment variables, its header, and its way of complaining.

use std::fmt::Display;
use std::io;
use std::io::{BufWriter, IsTerminal, StdoutLock, Write};
use std::path::Path;

use super::arguments::Unparsed;
use crate::catalog::cpu_of_libpfm_pmu;
use crate::cli::context::{Context, Step};
use crate::cli::outcome::{Failure, Outcome, Status};
use crate::cli::render::{Format, tell};
use crate::diagnostic::{Code, Diagnostic, Severity, printable};
use crate::libpfm::{Library, Mode, Pmu, Refusal, Settings};
use crate::machine::Target;

/// Each page of a larger buffer would cost more in its first use than the system calls that it saves.
const BUFFER_BYTES: usize = 16 << 10;

/// One run of one of the programs.
pub(crate) struct Session<'a> {
    program: &'static str,
    /// C's `argv[0]`, which getopt puts before its complaints.
    pub started_as: &'a str,
    pub context: &'a Context,
    pub target: &'a Target,
    pub out: BufWriter<StdoutLock<'static>>,
    settings: Settings,
}

impl<'a> Session<'a> {
    /// Runs a program's `main`. `executable` is the path that the process was started by.
    pub(crate) fn run(
        program: &'static str,
        executable: &Path,
        arguments: &Unparsed,
        context: &Context,
        main: fn(&mut Session, &[String]) -> Outcome,
    ) -> Outcome {
        let is_link = executable.file_name() == Some(program.as_ref());
        let started_as = if is_link { executable.to_string_lossy() } else { program.into() };
        if context.format() != Format::Text {
            let refusal = Diagnostic::error(Code::Usage, format!("{program} prints only libpfm's own text"));
            return Err(Failure::Usage(refusal.with_help("`pmuevt encode` and `pmuevt list` take --json and --csv")));
        }
        let target = target(context).map_err(Failure::Usage)?;
        let out = BufWriter::with_capacity(BUFFER_BYTES, io::stdout().lock());
        let settings = Settings::new(Mode::Corrected).with_variables(variable).map_err(Failure::Usage)?;
        let mut session = Session { program, started_as: &started_as, context, target: &target, out, settings };
        let status = main(&mut session, &arguments.words())?;
        session.out.flush()?;
        Ok(status)
    }

    /// Does what `pfm_initialize` does. With `encodes_inactive`, the PMUs of other CPUs can be encoded for too.
    pub(crate) fn library(&mut self, encodes_inactive: bool) -> io::Result<Library> {
        let settings = self.settings.clone();
        let library = Library::new(self.target, if encodes_inactive { settings.encoding_inactive() } else { settings });
        self.trace(|| library.trace())?;
        Ok(library)
    }

    /// Prints what LIBPFM_VERBOSE asks for.
    pub(crate) fn trace(&mut self, text: impl FnOnce() -> String) -> io::Result<()> {
        if !self.settings.is_verbose() {
            Ok(())
        } else if self.settings.traces_to_stdout() {
            self.out.write_all(text().as_bytes())
        } else {
            self.write_to_stderr(&text())
        }
    }

    /// Writes on standard error, after what standard output has so far.
    pub(crate) fn write_to_stderr(&mut self, text: &str) -> io::Result<()> {
        self.out.flush()?;
        // If standard error fails, there is nobody left to tell.
        let _ = io::stderr().write_all(text.as_bytes());
        Ok(())
    }

    /// Passes on what getopt has against an option.
    pub(crate) fn complain(&mut self, complaint: &str) -> io::Result<()> {
        self.write_to_stderr(&format!("{}: {}\n", printable(self.started_as), printable(complaint)))
    }

    /// Prints a message after the program's name, as C's `warnx` does.
    pub(crate) fn warn(&mut self, message: impl Display) -> io::Result<()> {
        self.write_to_stderr(&format!("{}: {}\n", self.program, printable(&message.to_string())))
    }

    /// Prints a message and gives the status to exit with, as C's `errx` does.
    pub(crate) fn fail(&mut self, message: impl Display) -> Outcome {
        self.warn(message)?;
        Ok(Status::Failed)
    }

    /// Fails over an event. A person at a terminal is also shown the rule; a script gets libpfm's line alone.
    pub(crate) fn refuse(&mut self, message: impl Display, event: &str, refusal: &Refusal) -> Outcome {
        self.warn(message)?;
        if io::stderr().is_terminal() {
            tell(&[refusal.diagnostic(event).with_severity(Severity::Note)]);
        }
        Ok(Status::Failed)
    }

    /// Answers each line of `--file`. Unlike an argument, a bad line does not end the run.
    pub(crate) fn for_each_line(&mut self, mut answer: impl FnMut(&mut Self, &str) -> Outcome) -> Outcome {
        let context = self.context;
        let mut worst = Status::Done;
        context.read_inputs(Vec::new(), |step| {
            let Step::Input(input) = step else { return Ok(self.out.flush()?) };
            let status = match input.readable_text() {
                Ok(text) => answer(self, text)?,
                Err(error) => self.fail(error)?,
            };
            worst = worst.max(status);
            Ok(())
        })?;
        Ok(worst)
    }

    /// Prints the lists of PMUs and the totals. `details` adds to the line of each detected PMU.
    pub(crate) fn header(&mut self, library: &Library, details: impl Fn(Pmu) -> String) -> io::Result<()> {
        let pmus = library.supported();
        let detected = pmus.iter().filter(|pmu| pmu.is_detected);
        writeln!(self.out, "Supported PMU models:")?;
        for pmu in &pmus {
            writeln!(self.out, "\t[{}, {}, \"{}\"]", pmu.id(), pmu.name(), pmu.title())?;
        }
        writeln!(self.out, "Detected PMU models:")?;
        for &pmu in detected.clone() {
            writeln!(self.out, "\t[{}, {}, \"{}\"{}]", pmu.id(), pmu.name(), pmu.title(), details(pmu))?;
        }
        let available: u32 = pmus.iter().map(|&pmu| library.event_count(pmu)).sum();
        let supported: u32 = detected.map(|&pmu| library.event_count(pmu)).sum();
        writeln!(self.out, "Total events: {available} available, {supported} supported")
    }
}

/// Here `--cpu` also takes the name of any of libpfm's core PMUs, even one that the vendors have no table for.
fn target(context: &Context) -> Result<Target, Diagnostic> {
    match context.target_builder().cpu.as_deref().and_then(cpu_of_libpfm_pmu) {
        Some(cpu) => context.target_builder().cpu(cpu.to_string()).build(),
        None => context.target_builder().build(),
    }
}

fn variable(name: &str) -> Option<String> {
    std::env::var_os(name).map(|value| value.to_string_lossy().into_owned())
}
