//! Runs the binary, on this machine or on a modelled host.

use serde_json::Value;
use snapbox::cmd::Command;

pub(crate) use crate::fixtures::{HostFolder, PARANOID, STATUS, fixture};

pub(crate) const BINARY: &str = env!("CARGO_BIN_EXE_pmuevt");

/// The binary, at 80 columns and free of the caller's settings.
pub(crate) fn pmuevt(arguments: &[&str]) -> Command {
    isolated(BINARY).args(arguments)
}

/// Any program, in the environment that the tests give the binary.
pub(crate) fn isolated(program: &str) -> Command {
    let mut command = Command::new(program);
    for (name, _) in std::env::vars_os() {
        if ["PMUEVT_", "LIBPFM_"].iter().any(|prefix| name.to_string_lossy().starts_with(prefix)) {
            command = command.env_remove(name);
        }
    }
    command.env("COLUMNS", "80")
}

/// A run of the binary that has ended.
pub(crate) struct Run {
    pub status: i32,
    pub stdout: String,
    pub stderr: String,
}

impl Run {
    pub(crate) fn of(command: Command) -> Self {
        let output = command.output().unwrap();
        Self {
            status: output.status.code().expect("pmuevt was killed"),
            stdout: String::from_utf8(output.stdout).unwrap(),
            stderr: String::from_utf8(output.stderr).unwrap(),
        }
    }

    /// Standard output, read as JSON Lines.
    pub(crate) fn objects(&self) -> Vec<Value> {
        self.stdout.lines().map(|line| serde_json::from_str(line).unwrap()).collect()
    }

    /// Standard error as one line, so that wrapping does not hide a phrase.
    pub(crate) fn unwrapped_stderr(&self) -> String {
        self.stderr.split_whitespace().collect::<Vec<_>>().join(" ")
    }
}

pub(crate) fn run(arguments: &[&str]) -> Run {
    Run::of(pmuevt(arguments))
}

/// The codes of an object's diagnostics.
pub(crate) fn codes(object: &Value) -> Vec<&str> {
    object["diagnostics"].as_array().unwrap().iter().map(|diagnostic| diagnostic["code"].as_str().unwrap()).collect()
}
