//! The seam at the system call: what counting needs from the kernel, in types that exist on every platform.

use std::fmt;

use crate::event::Attr;

/// An error number, as this platform defines it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Errno(pub i32);

macro_rules! errnos {
    ($($name:ident)*) => {
        impl Errno {
            $(pub(crate) const $name: Self = Self(libc::$name);)*

            fn name(self) -> Option<&'static str> {
                [$((Self::$name, stringify!($name))),*].into_iter().find_map(|(errno, name)| (errno == self).then_some(name))
            }
        }
    };
}

errnos!(E2BIG EACCES EAGAIN EBADF EBUSY EFAULT EINTR EINVAL EIO EMFILE ENFILE ENODATA ENODEV ENOENT ENOMEM ENOSPC ENOSYS ENXIO
    EOPNOTSUPP EOVERFLOW EPERM ERANGE ESRCH);

impl Errno {
    pub(crate) fn is_refusal(self) -> bool {
        matches!(self, Self::EACCES | Self::EPERM)
    }
}

impl From<std::io::Error> for Errno {
    fn from(error: std::io::Error) -> Self {
        error.raw_os_error().map_or(Self::EIO, Self)
    }
}

impl serde::Serialize for Errno {
    fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_str(self)
    }
}

impl fmt::Display for Errno {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self.name() {
            Some(name) => f.pad(name),
            None => write!(f, "errno {}", self.0),
        }
    }
}

/// What a counter watches: a thread wherever it runs, whatever runs on a CPU, or a thread while it is on a CPU.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Place {
    /// 0 is the calling thread.
    pub thread: Option<u32>,
    pub cpu: Option<u32>,
}

impl Place {
    pub(crate) const THIS_THREAD: Self = Self::thread(0);

    pub(crate) const fn thread(id: u32) -> Self {
        Self { thread: Some(id), cpu: None }
    }

    pub(crate) const fn cpu(cpu: u32) -> Self {
        Self { thread: None, cpu: Some(cpu) }
    }
}

/// A count since the counter was opened, with its two times in nanoseconds.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct Count {
    pub value: u64,
    /// How long it was meant to count.
    pub enabled: u64,
    /// How long it had a counter.
    pub running: u64,
}

impl Count {
    /// The value that it would have reached with a counter all the time. One that never ran has none.
    pub(crate) fn scaled(self) -> Option<f64> {
        (self.running > 0).then(|| self.value as f64 * (self.enabled.max(self.running) as f64 / self.running as f64))
    }

    /// What has been added since an earlier count.
    pub(crate) fn since(self, earlier: Self) -> Self {
        Self {
            value: self.value.saturating_sub(earlier.value),
            enabled: self.enabled.saturating_sub(earlier.enabled),
            running: self.running.saturating_sub(earlier.running),
        }
    }
}

impl std::iter::Sum for Count {
    fn sum<I: Iterator<Item = Self>>(counts: I) -> Self {
        counts.fold(Self::default(), |sum, count| Self {
            value: sum.value.saturating_add(count.value),
            enabled: sum.enabled.saturating_add(count.enabled),
            running: sum.running.saturating_add(count.running),
        })
    }
}

/// An open counter. Dropping it closes it.
pub(crate) trait Descriptor {
    /// What `Kernel::open` takes as a leader.
    fn number(&self) -> i32;

    /// Starts or stops the group that this counter leads.
    fn switch(&self, on: bool) -> Result<(), Errno>;

    fn read(&self) -> Result<Count, Errno>;
}

/// The running kernel, or a test's model of one.
pub(crate) trait Kernel {
    /// `perf_event_open`.
    fn open(&self, attr: &Attr, place: Place, leader: Option<i32>) -> Result<Box<dyn Descriptor>, Errno>;

    /// The most descriptors that this process may hold.
    fn descriptor_limit(&self) -> u64;

    /// Raises that limit as far as it goes without privilege, and says whether it rose.
    fn raise_descriptor_limit(&self) -> bool;

    /// The CPUs that the calling thread may run on.
    fn affinity(&self) -> Vec<u32>;

    fn set_affinity(&self, cpus: &[u32]) -> Result<(), Errno>;
}
