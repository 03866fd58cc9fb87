//! The cgroups that a session counts.

use std::fs::File;
use std::os::fd::AsRawFd;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use indexmap::IndexMap;
use itertools::Itertools;
use regex_lite::Regex;

use crate::diagnostic::{Code, Diagnostic};
use crate::machine::Host;
use crate::order::Order;

const USUAL_MOUNT: &str = "/sys/fs/cgroup";
const ROOT_NAME: &str = "/";
/// As in perf, a text without any of these is a name, although it may have dots.
const PATTERN_CHARACTERS: &str = "{}[]()|*+?^$";

/// A cgroup with its open folder, by which the kernel knows it.
#[derive(Clone, Debug)]
pub(crate) struct Cgroup {
    pub name: String,
    path: PathBuf,
    folder: Arc<File>,
}

impl Cgroup {
    /// `name` is its path below the root of all cgroups.
    pub(super) fn open(name: &str) -> Result<Self, Diagnostic> {
        Self::open_below(&root()?, name)
    }

    /// Each cgroup that one of some names or regular expressions stands for, once.
    pub(crate) fn open_each(patterns: &[String]) -> Result<Vec<Self>, Diagnostic> {
        Self::open_each_below(&root()?, patterns)
    }

    fn open_each_below(root: &Path, patterns: &[String]) -> Result<Vec<Self>, Diagnostic> {
        let mut cgroups = IndexMap::new();
        for pattern in patterns {
            let is_name = !pattern.contains(|character| PATTERN_CHARACTERS.contains(character));
            let found = if is_name || path_of(root, pattern).is_dir() {
                vec![Self::open_below(root, pattern)?]
            } else {
                Self::open_matching(root, pattern)?
            };
            for cgroup in found {
                cgroups.entry(cgroup.path.clone()).or_insert(cgroup);
            }
        }
        Ok(cgroups.into_values().collect())
    }

    fn open_matching(root: &Path, pattern: &str) -> Result<Vec<Self>, Diagnostic> {
        let usage = |message| {
            let help =
                "a pattern is a regular expression, so '.*' gives every cgroup, and '^system' those that start so";
            Diagnostic::error(Code::Usage, message).with_help(help)
        };
        let regex = Regex::new(pattern).map_err(|error| usage(format!("`{pattern}` is not a pattern: {error}")))?;
        let mut cgroups = Vec::new();
        // /proc/PID/cgroup starts each name with a slash, and perf does not.
        for name in all_names(root).iter().filter(|name| regex.is_match(name) || regex.is_match(&format!("/{name}"))) {
            match Self::open_below(root, name) {
                Ok(cgroup) => cgroups.push(cgroup),
                // It has ended since it was listed.
                Err(_) if !path_of(root, name).is_dir() => {}
                Err(error) => return Err(error),
            }
        }
        if cgroups.is_empty() {
            return Err(usage(format!("no cgroup in {} matches `{pattern}`", root.display())));
        }
        Ok(cgroups)
    }

    fn open_below(root: &Path, name: &str) -> Result<Self, Diagnostic> {
        let path = path_of(root, name);
        if !path.is_dir() {
            let error = Diagnostic::error(Code::Usage, format!("there is no cgroup {}", path.display()));
            return Err(error.with_help(if name.contains(',') {
                "give one cgroup, or several to --for-each-cgroup"
            } else {
                "to find the cgroup of a process, read /proc/PID/cgroup"
            }));
        }
        let folder = File::open(&path).map_err(|error| {
            Diagnostic::error(Code::UnreadableFile, format!("cannot open {}: {error}", path.display()))
        })?;
        Ok(Self { name: name.to_owned(), path, folder: Arc::new(folder) })
    }

    pub(super) fn descriptor(&self) -> i32 {
        self.folder.as_raw_fd()
    }

    pub(super) fn has_ended(&self) -> bool {
        !self.path.is_dir()
    }
}

impl PartialEq for Cgroup {
    fn eq(&self, other: &Self) -> bool {
        self.descriptor() == other.descriptor()
    }
}

impl Eq for Cgroup {}

fn root() -> Result<PathBuf, Diagnostic> {
    let mounts = Host::Live.read("proc/mounts").unwrap_or_default();
    root_in(&mounts).map(PathBuf::from).ok_or_else(|| Diagnostic::error(Code::Usage, "no cgroups are mounted"))
}

/// Where the cgroups that perf events know are mounted: those of version 1 if it has the controller, else of version 2.
fn root_in(mounts: &str) -> Option<&str> {
    let mounts = mounts.lines().filter_map(|line| line.split(' ').next_tuple());
    let candidates = mounts.filter(|&(_, _, kind, options): &(&str, &str, &str, &str)| {
        kind == "cgroup2" || kind == "cgroup" && options.split(',').any(|option| option == "perf_event")
    });
    let best = candidates.min_by_key(|&(_, folder, kind, _)| (kind == "cgroup2", !folder.starts_with(USUAL_MOUNT)));
    best.map(|(_, folder, ..)| folder)
}

fn path_of(root: &Path, name: &str) -> PathBuf {
    root.join(name.trim_start_matches('/'))
}

/// In alphabetical order.
fn all_names(root: &Path) -> Vec<String> {
    let (mut names, mut unlisted) = (vec![ROOT_NAME.to_owned()], vec![root.to_owned()]);
    while let Some(folder) = unlisted.pop() {
        let entries = folder.read_dir().into_iter().flatten().flatten();
        for path in entries.filter(|entry| entry.file_type().is_ok_and(|kind| kind.is_dir())).map(|entry| entry.path())
        {
            names.extend(path.strip_prefix(root).ok().and_then(Path::to_str).map(str::to_owned));
            unlisted.push(path);
        }
    }
    names.order();
    names
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::count::tests::fake::{FakeKernel, RAN};
    use crate::count::{Errno, Subject};

    fn root_with(names: &[&str]) -> tempfile::TempDir {
        let root = tempfile::tempdir().unwrap();
        for name in names {
            std::fs::create_dir_all(root.path().join(name)).unwrap();
        }
        root
    }

    #[test]
    fn version_1_has_the_controller_if_it_is_mounted_with_it() {
        let version_2 = "none /run/cilium cgroup2 rw 0 0\nnone /sys/fs/cgroup/unified cgroup2 rw 0 0\n";
        let with = |controller| format!("{version_2}cgroup /sys/fs/cgroup/one cgroup rw,{controller} 0 0\n");
        assert_eq!(root_in(&with("memory")), Some("/sys/fs/cgroup/unified"));
        assert_eq!(root_in(&with("cpu,perf_event")), Some("/sys/fs/cgroup/one"));
    }

    #[test]
    fn a_cgroup_that_ends_before_its_counters_open_leaves_the_others_counting() {
        let (root, target) = (root_with(&["brief", "web"]), crate::testing::host("skx", &[]));
        let cgroups = Cgroup::open_each_below(root.path(), &["^[bw]".to_owned()]).unwrap();
        let refused = Some(cgroups[0].descriptor());
        let kernel =
            FakeKernel::new(move |call| if call.place.cgroup == refused { Err(Errno::ENOENT) } else { Ok(RAN) });
        let (plan, subject) = (target.encode("cycles").unwrap().plan().unwrap(), Subject::Cgroups(cgroups, None));
        assert!(plan.open_all(&kernel.host(&target), &subject).is_err());
        std::fs::remove_dir_all(root.path().join("brief")).unwrap();
        let session = plan.open_all(&kernel.host(&target), &subject).unwrap();
        assert_eq!((session.events()[0].places().count(), session.events()[0].ended_places.len()), (8, 8));
    }

    #[test]
    fn a_name_is_one_cgroup_and_a_pattern_is_each_that_it_occurs_in() {
        let root = root_with(&["", "web", "web/2", "system.slice", "system.slice/db.service", "c++"]);
        let names = |patterns: &str| {
            let patterns: Vec<_> = patterns.split(',').map(str::to_owned).collect();
            let cgroups = Cgroup::open_each_below(root.path(), &patterns).ok()?;
            Some(cgroups.into_iter().map(|cgroup| cgroup.name).collect::<Vec<_>>().join(" "))
        };
        assert_eq!(names(".*").unwrap(), "/ c++ system.slice system.slice/db.service web web/2");
        assert_eq!(names("system.slice,c++").unwrap(), "system.slice c++");
        assert_eq!(names("web,/web/,^/web,service$").unwrap(), "web web/2 system.slice/db.service");
        assert_eq!([names("web,db"), names("^db"), names("*")], [None, None, None]);
    }
}
