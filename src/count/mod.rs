//! Counting with perf_event_open: the engine under `stat`, and what `check` and `doctor` find out with it.

pub(crate) mod causes;
mod counts;
mod errno;
mod open;
mod places;
mod process;
mod session;
pub(crate) mod syscall;
#[cfg(test)]
pub(crate) mod tests;

pub(crate) use causes::{Guarded, obstacle};
pub(crate) use counts::Tally;
pub(crate) use errno::is_kernel_only;
pub(crate) use places::{Machine, Watch};
pub(crate) use process::{End, NotStarted, Run};
pub(crate) use session::{Session, Slot};
pub(crate) use syscall::Errno;
#[cfg(test)]
pub(crate) use syscall::{Count, Descriptor, Kernel, Place};
