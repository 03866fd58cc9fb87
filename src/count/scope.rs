//! Whose events a session counts.

use crate::diagnostic::{Code, Diagnostic};

/// Whose events to count. An uncore event counts for whole sockets in any scope.
///
/// ```
/// use pmuevt::{Scope, Target};
///
/// let host = Target::this_host();
/// let plan = host.encode("page-faults")?.plan()?;
/// let mut session = plan.open(Scope::Process(std::process::id()))?;
/// let (_, counts) = session.measure(|| std::thread::spawn(|| vec![1_u8; 8 << 20]).join())?;
/// assert!(counts.iter().all(|(_, count)| count.raw() > 0));
/// # Ok::<(), pmuevt::Diagnostic>(())
/// ```
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Scope {
    /// The thread that opens the session, without the threads and processes that it starts.
    ThisThread,
    /// Every thread of a process, with the threads and processes that it starts from now on.
    Process(u32),
    /// Whatever runs on these CPUs.
    Cpus(Vec<u32>),
    /// Whatever runs on the CPUs that are online.
    AllCpus,
}

/// A [`Scope`], or one of the further cases that `Plan::spawn` and the commands need.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) enum Subject {
    ThisThread,
    /// This thread, which the caller keeps on one core type while it counts.
    ThisThreadOnOneCoreType,
    /// Each command that this thread starts, from its exec, with its threads and children.
    Command,
    Processes(Vec<u32>),
    /// These threads, without the others of their processes.
    Threads(Vec<u32>),
    Cpus(Vec<u32>),
    AllCpus,
    /// What the cgroup whose folder has this descriptor runs on some CPUs, or on all.
    Cgroup(i32, Option<Vec<u32>>),
}

impl Subject {
    pub(super) fn of(scope: Scope) -> Result<Self, Diagnostic> {
        match scope {
            Scope::ThisThread => Ok(Self::ThisThread),
            Scope::Process(id) => Ok(Self::Processes(vec![id])),
            Scope::Cpus(cpus) if cpus.is_empty() => {
                Err(Diagnostic::error(Code::Usage, "the list of CPUs is empty")
                    .with_help("Scope::AllCpus counts them all"))
            }
            Scope::Cpus(cpus) => Ok(Self::Cpus(cpus)),
            Scope::AllCpus => Ok(Self::AllCpus),
        }
    }

    pub(crate) fn is_cpus(&self) -> bool {
        matches!(self, Self::Cpus(_) | Self::AllCpus | Self::Cgroup(..))
    }

    pub(super) fn is_this_thread(&self) -> bool {
        matches!(self, Self::ThisThread | Self::ThisThreadOnOneCoreType)
    }

    /// Whether new threads and processes inherit the counters.
    pub(super) fn is_inherited(&self) -> bool {
        matches!(self, Self::Command | Self::Processes(_) | Self::Threads(_))
    }

    pub(super) fn may_change_core_type(&self) -> bool {
        matches!(self, Self::ThisThread | Self::Command | Self::Processes(_) | Self::Threads(_))
    }
}
