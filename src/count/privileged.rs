//! Programs that cannot be counted as a command, because the kernel takes their counters away as they start.
//!
//! It does so whenever a program may not be traced by the user who started it.

use std::ffi::OsStr;
use std::fs::File;
use std::io::{ErrorKind, Read};
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};
use std::process::Command;

use super::syscall::sys;
use crate::catalog::PmuKind;
use crate::diagnostic::{Code, Diagnostic};
use crate::machine::{Host, cpuinfo_values};
use crate::plan::Group;

/// The library reads no environment, so it looks here for a command that has no `PATH` of its own.
const USUAL_PATH: &str = "/usr/local/sbin:/usr/local/bin:/usr/sbin:/usr/bin:/sbin:/bin";

const SET_UID: u32 = 0o4000;
/// The set-gid bit counts only if the group may run the file.
const SET_GID: u32 = 0o2010;
const EXECUTABLE: u32 = 0o111;

/// A warning if some of the groups follow the command, and will stop as it starts.
pub(crate) fn warning(command: &Command, groups: &[Group]) -> Option<Diagnostic> {
    if groups.iter().all(|group| matches!(group.pmu.kind(), PmuKind::Uncore | PmuKind::Tool)) {
        return None;
    }
    let program = find_program(command)?;
    let reason = why_untraceable(&program, &Host::Live)?;
    let message = format!(
        "{} {reason}, so the kernel stops its counters as it starts, and they stay at or near 0",
        program.display()
    );
    let help = "count it as a user who gains nothing from it, such as its owner, or count whole CPUs";
    Some(Diagnostic::warning(Code::PrivilegedCommand, message).with_help(help))
}

fn find_program(command: &Command) -> Option<PathBuf> {
    let program = command.get_program();
    let start = command.get_current_dir().unwrap_or(Path::new(""));
    if program.as_encoded_bytes().contains(&b'/') {
        return Some(start.join(program));
    }
    let path = command.get_envs().find(|(name, _)| *name == "PATH").and_then(|(_, value)| value);
    let mut candidates =
        std::env::split_paths(path.unwrap_or(OsStr::new(USUAL_PATH))).map(|folder| start.join(folder).join(program));
    candidates.find(|file| file.metadata().is_ok_and(|metadata| is_executable(&metadata)))
}

fn is_executable(metadata: &std::fs::Metadata) -> bool {
    metadata.is_file() && metadata.mode() & EXECUTABLE != 0
}

/// The reason, as words that follow the program's name. `host` tells who the user is.
pub(super) fn why_untraceable(program: &Path, host: &Host) -> Option<&'static str> {
    let metadata = program.metadata().ok().filter(is_executable)?;
    if host.number("proc/sys/fs/suid_dumpable") == Some(1) {
        return None;
    }
    let mut start = [0; 2];
    let is_unreadable = match File::open(program).and_then(|mut file| file.read_exact(&mut start)) {
        Ok(()) => false,
        Err(error) => error.kind() == ErrorKind::PermissionDenied,
    };
    // The kernel ignores the privileges of a script.
    if start == *b"#!" {
        return None;
    }

    let status = host.read("proc/self/status")?;
    let value = |key: &'static str| cpuinfo_values(&status, key).next().unwrap_or_default();
    let effective_id = |key| value(key).split_whitespace().nth(1)?.parse::<u32>().ok();
    let capabilities = |key| u64::from_str_radix(value(key), 16).unwrap_or_default();
    if value("NoNewPrivs") != "1" && !sys::is_mounted_nosuid(program) {
        if metadata.mode() & SET_UID == SET_UID && effective_id("Uid")? != metadata.uid() {
            return Some("is set-uid");
        }
        if metadata.mode() & SET_GID == SET_GID && effective_id("Gid")? != metadata.gid() {
            return Some("is set-gid");
        }
        if sys::file_capabilities(program) & capabilities("CapBnd") & !capabilities("CapPrm") != 0 {
            return Some("has file capabilities");
        }
    }
    is_unreadable.then_some("may not be read by this user")
}
