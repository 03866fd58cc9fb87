//! How `stat` divides its counts: by CPU, by core, by socket, or for a cgroup.

use std::collections::BTreeMap;
use std::fs::File;
use std::path::Path;

use crate::diagnostic::{Code, Diagnostic};
use crate::machine::Target;

/// Where the cgroups that perf events know are mounted: with version 1, beside version 1, and with version 2.
const CGROUP_ROOTS: [&str; 3] = ["/sys/fs/cgroup/perf_event", "/sys/fs/cgroup/unified", "/sys/fs/cgroup"];

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Split {
    Cpu,
    Core,
    Socket,
}

impl Split {
    /// The parts that some CPUs are in, each with perf's name for it and with its CPUs among those.
    pub(super) fn parts(self, target: &Target, cpus: impl IntoIterator<Item = u32>) -> Vec<(String, Vec<u32>)> {
        let mut parts: BTreeMap<_, Vec<_>> = BTreeMap::new();
        for cpu in cpus {
            // A kernel that does not know a level gives -1 for it, or has no file.
            let id = |file: &str| {
                let path = format!("sys/devices/system/cpu/cpu{cpu}/topology/{file}");
                target.host().and_then(|host| host.number::<u32>(&path)).unwrap_or(0)
            };
            let ids = match self {
                Self::Cpu => [cpu, 0, 0],
                Self::Core => [id("physical_package_id"), id("die_id"), id("core_id")],
                Self::Socket => [id("physical_package_id"), 0, 0],
            };
            parts.entry(ids).or_default().push(cpu);
        }
        let name = |[first, die, core]: [u32; 3]| match self {
            Self::Cpu => format!("CPU{first}"),
            Self::Core => format!("S{first}-D{die}-C{core}"),
            Self::Socket => format!("S{first}"),
        };
        parts.into_iter().map(|(ids, cpus)| (name(ids), cpus)).collect()
    }
}

/// The folder of a cgroup, by its path below the root of all cgroups.
pub(crate) fn open_cgroup(name: &str) -> Result<File, Diagnostic> {
    let is_cgroup = |folder: &Path| folder.join("cgroup.procs").exists();
    let root = CGROUP_ROOTS.iter().map(Path::new).find(|root| is_cgroup(root));
    let Some(root) = root else {
        return Err(Diagnostic::error(Code::Usage, "no cgroups are mounted in /sys/fs/cgroup"));
    };
    let folder = root.join(name.trim_start_matches('/'));
    if !is_cgroup(&folder) {
        let error = Diagnostic::error(Code::Usage, format!("there is no cgroup {}", folder.display()));
        return Err(error.with_help(if name.contains(',') {
            "give one cgroup, for which all events are counted"
        } else {
            "to find the cgroup of a process, read /proc/PID/cgroup"
        }));
    }
    File::open(&folder)
        .map_err(|error| Diagnostic::error(Code::UnreadableFile, format!("cannot open {}: {error}", folder.display())))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::testing::host;

    #[test]
    fn every_cpu_is_in_one_part_of_its_kind() {
        let target = host("skx", &[]);
        let sizes = |split: Split| {
            split.parts(&target, 0..8).into_iter().map(|(name, cpus)| (name, cpus.len())).collect::<Vec<_>>()
        };
        assert_eq!(sizes(Split::Socket), [("S0".to_owned(), 4), ("S1".to_owned(), 4)]);
        assert_eq!((sizes(Split::Core).len(), sizes(Split::Core).remove(0)), (4, ("S0-D0-C0".to_owned(), 2)));
        assert_eq!(sizes(Split::Cpu).remove(7), ("CPU7".to_owned(), 1));
    }
}
