//! From the process's start to its command. `encode` sits inside `$(...)`, where this is most of its cost.

use std::ffi::OsString;
use std::io;
use std::path::PathBuf;
use std::process::ExitCode;

use clap::Parser;

use super::command::{Cli, Command};
use super::commands::encode;
use super::compat;
use super::context::Context;
use super::options::Options;
use super::outcome::{Failure, Outcome, Status};
use super::render::tell;
use crate::diagnostic::{Code, Diagnostic, printable};

/// The whole program.
pub fn main() -> ExitCode {
    let arguments: Vec<_> = std::env::args_os().collect();
    let executable = arguments.first().map(PathBuf::from).unwrap_or_default();
    let arguments = compat::arrange_for_clap(arguments);
    let Cli { command, options } = plain_encode(&arguments).unwrap_or_else(|| parse(&arguments));
    let context = Context::new(options);
    let outcome = command.run(&context, &executable);
    tell(&context.take_notes());
    // A command that was stopped may not have come as far as its options.
    if outcome.is_ok() {
        tell(&context.unused_options());
    }
    exit_code(outcome)
}

fn parse(arguments: &[OsString]) -> Cli {
    Cli::try_parse_from(arguments).unwrap_or_else(|error| {
        // clap's message repeats the argument, escape sequences and all.
        let harmless = arguments.iter().map(|word| printable(&word.to_string_lossy()).into_owned());
        Cli::try_parse_from(harmless).err().unwrap_or(error).exit()
    })
}

/// `encode [--cpu MODEL] EVENT...`, without building clap's model of every command.
fn plain_encode(arguments: &[OsString]) -> Option<Cli> {
    let words: Vec<_> = arguments.iter().map(|word| word.to_str()).collect::<Option<_>>()?;
    let (cpu, events) = match words[..] {
        [_, "encode", "--cpu", cpu, ref events @ ..] => (Some(cpu), events),
        [_, "encode", ref events @ ..] => (None, events),
        _ => return None,
    };
    events.iter().chain(&cpu).all(|word| !word.starts_with('-')).then(|| Cli {
        command: Command::Encode(encode::Args::of(events)),
        options: Options { cpu: cpu.map(str::to_owned), ..Options::default() },
    })
}

fn exit_code(outcome: Outcome) -> ExitCode {
    let (diagnostic, code) = match outcome {
        Ok(Status::Done) => (None, 0),
        Ok(Status::Failed) => (None, 1),
        Ok(Status::Code(code)) => (None, code),
        Err(Failure::Unanswered(diagnostic)) => (Some(diagnostic), 1),
        Err(Failure::Usage(diagnostic)) => (Some(diagnostic), 2),
        Err(Failure::Write(error)) if error.kind() == io::ErrorKind::BrokenPipe => (None, 0),
        Err(Failure::Write(error)) => {
            (Some(Diagnostic::error(Code::Write, format!("cannot write the answer: {error}"))), 2)
        }
    };
    tell(diagnostic.as_slice());
    ExitCode::from(code)
}
