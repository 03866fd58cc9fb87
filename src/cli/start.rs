//! From the process's start to its command. `encode` sits inside `$(...)`, where this is most of its cost.

use std::ffi::OsString;
use std::io;
use std::path::Path;
use std::process::ExitCode;

use clap::Parser;

use super::command::{Cli, Command};
use super::commands::encode;
use super::compat::PROGRAMS;
use super::context::{Context, Options};
use super::outcome::{Failure, Outcome, Status};
use super::render::tell;
use crate::diagnostic::{Code, Diagnostic, printable};

/// The whole program.
pub fn main() -> ExitCode {
    let arguments = arguments();
    let Cli { command, options } = plain_encode(&arguments).unwrap_or_else(|| parse(&arguments));
    let context = Context::new(options);
    let outcome = command.run(&context);
    tell(&context.take_notes());
    exit_code(outcome)
}

fn parse(arguments: &[OsString]) -> Cli {
    Cli::try_parse_from(arguments).unwrap_or_else(|error| {
        // clap's message repeats the argument, escape sequences and all.
        let harmless = arguments.iter().map(|word| printable(&word.to_string_lossy()).into_owned());
        Cli::try_parse_from(harmless).err().unwrap_or(error).exit()
    })
}

/// The arguments, with the command put in where a link's name gives it.
fn arguments() -> Vec<OsString> {
    let mut arguments: Vec<_> = std::env::args_os().collect();
    let started_as = arguments.first().and_then(|path| Path::new(path).file_name());
    if let Some(program) = PROGRAMS.into_iter().find(|&program| started_as == Some(program.as_ref())) {
        arguments.insert(1, program.into());
    }
    arguments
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
