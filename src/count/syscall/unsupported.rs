//! Stands in for `linux` on other systems, where nothing can be counted.

use std::num::NonZeroU64;
use std::path::Path;

use super::kernel::{CpuTimes, Descriptor, Errno, Kernel, Place, ReadFormat};
use crate::event::Attr;

/// A kernel without perf events.
pub(crate) struct RunningKernel;

impl Kernel for RunningKernel {
    fn open(&self, _: &Attr, _: Place, _: Option<i32>, _: ReadFormat) -> Result<Box<dyn Descriptor>, Errno> {
        Err(Errno::ENOSYS)
    }

    fn descriptor_limit(&self) -> u64 {
        0
    }

    fn affinity(&self) -> Vec<u32> {
        Vec::new()
    }

    fn set_affinity(&self, _: &[u32]) -> Result<(), Errno> {
        Err(Errno::ENOSYS)
    }
}

pub(crate) fn cpu_times_of_thread() -> CpuTimes {
    CpuTimes::default()
}

pub(crate) fn cpu_times_of_children() -> CpuTimes {
    CpuTimes::default()
}

pub(crate) fn is_mounted_nosuid(_: &Path) -> bool {
    false
}

pub(crate) fn file_capabilities(_: &Path) -> u64 {
    0
}

pub(crate) fn known_loop(_: NonZeroU64) -> Option<u64> {
    None
}

#[cfg(feature = "cli")]
pub(crate) mod process_control {
    use std::io;
    use std::process::{Child, Command};
    use std::time::Duration;

    fn unsupported() -> io::Error {
        io::Error::new(io::ErrorKind::Unsupported, "counting needs Linux")
    }

    pub(crate) fn raise_descriptor_limit() {}

    pub(crate) fn spawn(_: &mut Command) -> io::Result<Child> {
        Err(unsupported())
    }

    pub(crate) fn send_signal(_: &Child, _: i32) {}

    pub(crate) fn is_in_foreground() -> bool {
        false
    }

    pub(crate) fn catch_signals(_: &[i32]) -> io::Result<()> {
        Err(unsupported())
    }

    pub(crate) fn next_signal(_: Duration) -> Option<i32> {
        None
    }
}
