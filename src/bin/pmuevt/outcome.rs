//! How a command ends, and the exit status that says so.

use std::io;
use std::process::ExitCode;

use pmuevt::Diagnostic;

use crate::output::tell;

pub type Outcome = Result<Status, Failure>;

/// A command that ran to its end.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Status {
    Done,
    /// An event did not resolve, open or match, and the user has been told.
    Failed,
    /// The status of a program that we ran or stand in for.
    Code(u8),
}

impl Status {
    pub fn failed_if(failed: bool) -> Self {
        if failed { Self::Failed } else { Self::Done }
    }
}

/// What stops a command.
#[derive(Debug)]
pub enum Failure {
    /// Status 1: something did not resolve, open or match.
    Unanswered(Diagnostic),
    /// Status 2: bad usage or an unreadable file.
    Usage(Diagnostic),
    /// The answer could not be written.
    Write(io::Error),
}

impl Failure {
    pub fn usage(message: impl Into<String>) -> Self {
        Self::Usage(Diagnostic::error("usage", message))
    }

    pub fn unreadable(path: &std::path::Path, error: &io::Error) -> Self {
        Self::Usage(Diagnostic::error("unreadable-file", format!("cannot read {}: {error}", path.display())))
    }
}

impl From<io::Error> for Failure {
    fn from(error: io::Error) -> Self {
        Self::Write(error)
    }
}

pub fn exit_code(outcome: Outcome) -> ExitCode {
    let (diagnostic, code) = match outcome {
        Ok(Status::Done) => (None, 0),
        Ok(Status::Failed) => (None, 1),
        Ok(Status::Code(code)) => (None, code),
        Err(Failure::Unanswered(diagnostic)) => (Some(diagnostic), 1),
        Err(Failure::Usage(diagnostic)) => (Some(diagnostic), 2),
        Err(Failure::Write(error)) if error.kind() == io::ErrorKind::BrokenPipe => (None, 0),
        Err(Failure::Write(error)) => {
            (Some(Diagnostic::error("write", format!("cannot write the answer: {error}"))), 2)
        }
    };
    tell(diagnostic.as_slice());
    ExitCode::from(code)
}
