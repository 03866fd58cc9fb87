//! From the start of the process to its command, and from the command's outcome to the exit status.

use std::ffi::OsString;
use std::io;
use std::path::PathBuf;

use super::command::{Cli, Command};
use super::commands::encode;
use super::compat;
use super::context::Context;
use super::options::Options;
use super::outcome::{Failure, Outcome, Status};
use super::render::tell;
use crate::diagnostic::{Code, Diagnostic, printable};

/// Runs the `pmuevt` command with the arguments of the process, and gives its exit status.
pub fn main(arguments: Vec<OsString>) -> u8 {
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
    Cli::parse(arguments).unwrap_or_else(|error| {
        // clap's message repeats the argument, escape sequences and all.
        let harmless = arguments.iter().map(|word| printable(&word.to_string_lossy()).into_owned().into());
        Cli::parse(&harmless.collect::<Vec<_>>()).err().unwrap_or(error).exit()
    })
}

/// Reads `encode [--cpu MODEL] EVENT...` without clap, and leaves every other command line to it.
///
/// Scripts call `encode` inside `$(...)`, where building clap's model of the commands would be most of the cost.
fn plain_encode(arguments: &[OsString]) -> Option<Cli> {
    let words: Vec<_> = arguments.iter().map(|word| word.to_str()).collect::<Option<_>>()?;
    let (cpu, events) = match words[..] {
        [_, "encode", "--cpu", cpu, ref events @ ..] => (Some(cpu), events),
        [_, "encode", ref events @ ..] => (None, events),
        _ => return None,
    };
    if events.iter().chain(&cpu).any(|word| word.starts_with('-')) {
        return None;
    }
    let options = Options { cpu: cpu.map(str::to_owned), ..Options::default() };
    Some(Cli { command: Command::Encode(encode::Args::of(events)), options })
}

/// Prints the failure, if there is one.
fn exit_code(outcome: Outcome) -> u8 {
    let (diagnostic, code) = match outcome {
        Ok(Status::Done) => (None, 0),
        Ok(Status::Failed) => (None, 1),
        Ok(Status::Code(code)) => (None, code),
        Err(Failure::Unanswered(diagnostic)) => (Some(diagnostic), 1),
        Err(Failure::Usage(diagnostic)) => (Some(diagnostic), 2),
        // The reader, such as `head`, has all that it wants.
        Err(Failure::Write(error)) if error.kind() == io::ErrorKind::BrokenPipe => (None, 0),
        Err(Failure::Write(error)) => {
            (Some(Diagnostic::error(Code::Write, format!("cannot write the answer: {error}"))), 2)
        }
    };
    tell(diagnostic.as_slice());
    code
}

#[cfg(test)]
mod tests {
    use itertools::Itertools;

    use super::*;

    /// It tries every command line of `encode` and up to four of the words.
    #[test]
    fn reading_encode_without_clap_gives_what_clap_gives() {
        let words = ["cycles", "{a,b}:u", "", "help", "--cpu", "--cpu=skx", "--json", "--", "-"];
        let fields = |cli: Cli| match cli.command {
            Command::Encode(args) => format!("{args:?} {:?}", cli.options),
            _ => panic!("the command is not encode"),
        };
        let mut compared = 0;
        for length in 0..=4 {
            for rest in std::iter::repeat_n(words, length).multi_cartesian_product() {
                let line: Vec<_> = ["pmuevt", "encode"].into_iter().chain(rest).map(OsString::from).collect();
                if let Some(cli) = plain_encode(&line) {
                    assert_eq!(fields(cli), fields(Cli::parse(&line).unwrap()), "{line:?}");
                    compared += 1;
                }
            }
        }
        assert!(compared > 400, "only {compared} lines were read without clap");
    }
}
