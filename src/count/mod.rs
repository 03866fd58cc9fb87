//! Counting with perf_event_open: the engine under `stat`, and what `check` and `doctor` find out with it.

mod causes;
mod check;
mod diagnose;
mod doctor;
mod kernel;
mod machine;
mod open;
mod process;
mod session;
mod setting;
#[cfg_attr(not(target_os = "linux"), path = "elsewhere.rs")]
mod sys;
mod tally;
mod workload;

pub use causes::obstacle;
pub use check::{Checked, Report, Verdict, Workload, check};
pub use diagnose::{Failure, merged};
pub use doctor::{Finding, examine};
pub use kernel::{Attr, Count, Descriptor, Errno, Kernel, Place};
pub use machine::{Machine, Watch};
pub use process::{End, NotStarted, Run};
pub use session::{Session, Slot};
pub use sys::System;
pub use tally::{Reading, Tally};
