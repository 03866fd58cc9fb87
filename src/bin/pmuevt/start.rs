//! From the process's start to its command. `encode` sits inside `$(...)`, where this is most of its cost.

use std::ffi::OsString;
use std::path::Path;

use clap::Parser;
use pmuevt::internal::diagnostic::printable;

use crate::context::Options;
use crate::{Cli, Command, events, libpfm};

// With the unwinder linked in, libgcc_s need not be loaded.
#[cfg(all(target_os = "linux", target_env = "gnu"))]
#[link(name = "gcc_eh", kind = "static", modifiers = "-bundle")]
unsafe extern "C" {}

pub fn command_line() -> Cli {
    let arguments = arguments();
    plain_encode(&arguments).unwrap_or_else(|| parse(&arguments))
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
    if let Some(program) = libpfm::PROGRAMS.into_iter().find(|&program| started_as == Some(program.as_ref())) {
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
        command: Command::Events(events::Command::encode(events)),
        options: Options { cpu: cpu.map(str::to_owned), ..Options::default() },
    })
}
