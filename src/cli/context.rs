//! The options that all commands share, and what they resolve to. Nothing is probed until a command asks.

use std::cell::{OnceCell, RefCell};
use std::fs::File;
use std::io;
use std::io::Read;
use std::path::{Path, PathBuf};

use super::outcome::{Failure, Outcome, Status};
use super::render::{Format, Output};
use crate::diagnostic::Diagnostic;
use crate::encode::Resolution;
use crate::lines::Lines;
use crate::machine::{Target, TargetBuilder};

#[derive(Default, clap::Args)]
#[command(next_help_heading = "Options for every command")]
pub(super) struct Options {
    /// Resolution for this CPU instead of the host's: skx, zen4, "Xeon Gold 6148", GenuineIntel-6-55-4 [env: PMUEVT_CPU]
    #[arg(long, global = true, value_name = "MODEL")]
    pub cpu: Option<String>,
    /// Resolution for another host: a snapshot file, or a folder that holds proc/ and sys/
    #[arg(long, global = true, value_name = "PATH")]
    pub host: Option<PathBuf>,
    /// Lay newer event tables over the built-in ones, in Linux's layout or Intel's [env: PMUEVT_TABLES]
    #[arg(long, global = true, value_name = "DIR")]
    pub tables: Option<PathBuf>,
    /// Read one input a line from this file; - is standard input
    #[arg(long, global = true, value_name = "PATH")]
    pub file: Option<PathBuf>,
    /// Print JSON Lines
    #[arg(long, global = true)]
    pub json: bool,
    /// Print a table as CSV
    #[arg(long, global = true, conflicts_with = "json")]
    pub csv: bool,
}

pub(super) struct Context {
    pub options: Options,
    target: OnceCell<Target>,
    notes: RefCell<Vec<Diagnostic>>,
}

/// An argument, or a line of `--file`.
pub(super) struct Input {
    pub text: String,
    pub line: Option<usize>,
    /// Why the line could not be read.
    pub fault: Option<Diagnostic>,
}

impl Input {
    /// Adds the line number, if there is one.
    pub(super) fn locate(&self, diagnostic: Diagnostic) -> Diagnostic {
        match self.line {
            Some(line) => diagnostic.within(format_args!("line {line}")),
            None => diagnostic,
        }
    }
}

impl Context {
    pub(super) fn new(mut options: Options) -> Self {
        let variable = |name| std::env::var_os(name).filter(|value| !value.is_empty());
        // The variable is a default, so --host overrides it.
        if options.cpu.is_none() && options.host.is_none() {
            options.cpu = variable("PMUEVT_CPU").map(|cpu| cpu.to_string_lossy().into_owned());
        }
        options.tables = options.tables.or_else(|| variable("PMUEVT_TABLES").map(PathBuf::from));
        Self { options, target: OnceCell::new(), notes: RefCell::default() }
    }

    /// This host, unless the options name another or a CPU.
    pub(super) fn target(&self) -> Result<&Target, Failure> {
        if let Some(target) = self.target.get() {
            return Ok(target);
        }
        let target = self.target_builder().build().map_err(Failure::Usage)?;
        self.notes.replace(target.diagnostics().to_vec());
        Ok(self.target.get_or_init(|| target))
    }

    /// The choice that the options make, for a command that changes a part of it.
    pub(super) fn target_builder(&self) -> TargetBuilder {
        let Options { cpu, host, tables, .. } = &self.options;
        TargetBuilder { cpu: cpu.clone(), host: host.clone(), tables: tables.clone() }
    }

    /// The target's own notes, once. What no command puts into its answer goes to standard error at the end.
    pub(super) fn take_notes(&self) -> Vec<Diagnostic> {
        self.notes.take()
    }

    /// What an input comes to, by `explain::encode` or `encode::resolve`. Its diagnostics name its line.
    pub(super) fn answer(&self, input: &Input, encode: fn(&Target, &str) -> Resolution) -> Result<Resolution, Failure> {
        let target = self.target()?;
        let answer = input.fault.clone().map_or_else(|| encode(target, &input.text), Resolution::failure);
        Ok(Resolution { diagnostics: self.located(input, answer.diagnostics), ..answer })
    }

    /// An input's diagnostics with its line number, after any notes on the target.
    pub(super) fn located(&self, input: &Input, diagnostics: Vec<Diagnostic>) -> Vec<Diagnostic> {
        self.take_notes()
            .into_iter()
            .chain(diagnostics.into_iter().map(|diagnostic| input.locate(diagnostic)))
            .collect()
    }

    pub(super) fn format(&self) -> Format {
        match self.options {
            Options { json: true, .. } => Format::Json,
            Options { csv: true, .. } => Format::Csv,
            _ => Format::Text,
        }
    }

    /// Standard output, in the format asked for.
    pub(super) fn output(&self) -> Output {
        Output::stdout(self.format())
    }

    /// Answers each argument and then each line of `--file`, as they come. The status is the worst one.
    pub(super) fn each_input(
        &self,
        arguments: Vec<String>,
        output: &mut Output,
        mut answer: impl FnMut(Input, &mut Output) -> Outcome,
    ) -> Outcome {
        if arguments.is_empty() && self.options.file.is_none() {
            return Err(Failure::usage("name at least one event, or give --file"));
        }
        let file = self.options.file.as_deref().map(|path| Ok::<_, Failure>((path, open_lines(path)?))).transpose()?;
        let mut status = Status::Done;
        for text in arguments {
            status = status.max(answer(Input { text, line: None, fault: None }, output)?);
        }
        let Some((path, mut lines)) = file else { return Ok(status) };
        while let Some(line) = lines.next() {
            let line = line.map_err(|error| Failure::unreadable(path, &error))?;
            let (text, fault) = match line.text {
                Ok(text) => (without_comment(&text).to_owned(), None),
                Err(fault) => (String::new(), Some(fault)),
            };
            if !text.is_empty() || fault.is_some() {
                status = status.max(answer(Input { text, line: Some(line.number), fault }, output)?);
            }
            if lines.may_block() {
                output.flush()?;
            }
        }
        Ok(status)
    }

    /// All the inputs at once, for a command that gives one answer to them together.
    pub(super) fn inputs(&self, arguments: Vec<String>) -> Result<Vec<Input>, Failure> {
        let mut inputs = Vec::new();
        self.each_input(arguments, &mut self.output(), |input, _| {
            inputs.push(input);
            Ok(Status::Done)
        })?;
        Ok(inputs)
    }

    /// As `inputs`, for words that have no answer of their own, so that a line that cannot be read stops the command.
    pub(super) fn texts(&self, arguments: Vec<String>) -> Result<Vec<String>, Failure> {
        let text = |input: Input| match input.fault.clone() {
            Some(fault) => Err(Failure::Usage(input.locate(fault))),
            None => Ok(input.text),
        };
        self.inputs(arguments)?.into_iter().map(text).collect()
    }
}

/// The lines of a file; `-` is standard input.
pub(super) fn open_lines(path: &Path) -> Result<Lines<Box<dyn Read>>, Failure> {
    if path == Path::new("-") {
        return Ok(Lines::new(Box::new(io::stdin().lock())));
    }
    Ok(Lines::new(Box::new(File::open(path).map_err(|error| Failure::unreadable(path, &error))?)))
}

fn without_comment(line: &str) -> &str {
    let blank = |c: char| c.is_whitespace() || matches!(c, '\u{feff}' | '\u{200b}' | '\u{1a}');
    let mut hashes = line.match_indices('#').map(|(at, _)| at);
    let comment = hashes.find(|&at| line[..at].chars().next_back().is_none_or(blank));
    line[..comment.unwrap_or(line.len())].trim_matches(blank)
}
