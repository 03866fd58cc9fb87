//! Starts the command that is being counted, and waits for it, for other processes or for Ctrl-C.

use std::ffi::OsString;
use std::io;
use std::io::ErrorKind;
use std::os::unix::process::ExitStatusExt;
use std::process::{Child, Command, Stdio};
use std::time::{Duration, Instant};

use libc::{SIGCHLD, SIGINT, SIGTERM};

use super::syscall::sys;
use crate::diagnostic::{Code, Diagnostic};
use crate::machine::Host;

/// Only a parent is told when a process ends, so others are looked at this often.
const LOOK_EVERY: Duration = Duration::from_millis(20);
/// How long an interrupted command has to finish before the counts are given without waiting for it.
const GRACE: Duration = Duration::from_secs(1);

/// A command that could not be started.
#[derive(Debug)]
pub(crate) struct NotStarted {
    /// As a shell gives it: 127 if there is no such command, otherwise 126.
    pub status: u8,
    pub diagnostic: Diagnostic,
}

/// How counting ended.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct End {
    /// The command's, as a shell gives it: 128 plus the number of a signal that killed it. 0 if there was no command.
    pub status: u8,
    /// We were sent SIGINT or SIGTERM.
    pub interrupted: bool,
}

/// What counting lasts for: a command if there is one, else some processes, else until it is interrupted.
pub(crate) struct Run {
    child: Option<Child>,
    processes: Vec<u32>,
    interrupted: Option<(i32, Instant)>,
}

impl Run {
    /// From here on, SIGINT and SIGTERM end `wait` instead of the process.
    pub(crate) fn new(processes: &[u32]) -> Result<Self, NotStarted> {
        sys::catch_signals(&[SIGCHLD, SIGINT, SIGTERM]).map_err(|error| NotStarted {
            status: 126,
            diagnostic: Diagnostic::error(Code::CannotRun, format!("cannot start counting: {error}")),
        })?;
        Ok(Self { child: None, processes: processes.to_vec(), interrupted: None })
    }

    pub(crate) fn spawn(&mut self, command: &[OsString], stdout: Stdio) -> Result<(), NotStarted> {
        if let [program, arguments @ ..] = command {
            let child = sys::spawn(Command::new(program).args(arguments).stdout(stdout));
            self.child = Some(child.map_err(|error| not_started(program, &error))?);
        }
        Ok(())
    }

    /// Waits for the end, or gives `None` at the deadline.
    pub(crate) fn wait(&mut self, deadline: Option<Instant>) -> Option<End> {
        let mut pause = Duration::ZERO;
        loop {
            while let Some(signal) = sys::next_signal(std::mem::take(&mut pause)) {
                if signal != SIGCHLD {
                    self.interrupt(signal);
                }
            }
            if let Some(status) = self.final_status() {
                return Some(End { status, interrupted: self.interrupted.is_some() });
            }
            pause = deadline.map_or(Duration::MAX, |deadline| deadline.saturating_duration_since(Instant::now()));
            if pause.is_zero() {
                return None;
            }
            if self.interrupted.is_some() || self.child.is_none() && !self.processes.is_empty() {
                pause = pause.min(LOOK_EVERY);
            }
        }
    }

    fn interrupt(&mut self, signal: i32) {
        self.interrupted.get_or_insert((signal, Instant::now()));
        // Ctrl-C has reached the command already, and many programs take a second one as "stop at once".
        if let Some(child) = self.child.as_ref().filter(|_| signal != SIGINT || !sys::is_in_foreground()) {
            sys::send_signal(child, signal);
        }
    }

    fn final_status(&mut self) -> Option<u8> {
        let Some(child) = &mut self.child else {
            let all_ended = !self.processes.is_empty() && !self.processes.iter().any(|&id| is_running(id));
            return (all_ended || self.interrupted.is_some()).then_some(0);
        };
        let status = match (child.try_wait(), self.interrupted) {
            (Ok(Some(status)), _) => status.code().or(status.signal().map(|signal| 128 + signal)).unwrap_or(1),
            (Ok(None), Some((signal, since))) if since.elapsed() >= GRACE => {
                sys::send_signal(child, SIGTERM);
                128 + signal
            }
            (Ok(None), _) => return None,
            (Err(_), _) => 1,
        };
        self.child = None;
        Some(status as u8)
    }
}

fn not_started(program: &OsString, error: &io::Error) -> NotStarted {
    let is_missing =
        error.kind() == ErrorKind::NotFound || error.kind() == ErrorKind::PermissionDenied && is_off_path(program);
    let program = program.to_string_lossy();
    let (status, diagnostic) = match is_missing {
        true => (127, Diagnostic::error(Code::CommandNotFound, format!("{program}: command not found"))),
        false => (126, Diagnostic::error(Code::CannotRun, format!("cannot run {program}: {error}"))),
    };
    NotStarted { status, diagnostic }
}

/// execvp reports a missing command as forbidden if PATH has a folder that may not be searched, as it often has after `su`.
fn is_off_path(program: &OsString) -> bool {
    let is_bare = !program.as_encoded_bytes().contains(&b'/');
    let path = std::env::var_os("PATH").filter(|_| is_bare);
    path.is_some_and(|path| std::env::split_paths(&path).all(|folder| !folder.join(program).exists()))
}

/// The threads of a process; none if it does not exist.
pub(crate) fn threads(process: u32) -> Vec<u32> {
    Host::Live.list(&format!("proc/{process}/task")).iter().filter_map(|name| name.parse().ok()).collect()
}

/// A process that has ended stays in /proc, as a zombie, until its parent asks after it.
fn is_running(process: u32) -> bool {
    let stat = Host::Live.read(&format!("proc/{process}/stat"));
    let is_zombie = |stat: &str| stat.rsplit_once(") ").is_some_and(|(_, fields)| fields.starts_with(['Z', 'X']));
    stat.is_some_and(|stat| !is_zombie(&stat) || threads(process).len() > 1)
}
