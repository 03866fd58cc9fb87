//! Translates CPU performance-counter events: from a name in any tool's spelling to the code for `perf -e`, or to a
//! `perf_event_attr` for `perf_event_open`. The tables of Intel, AMD and Arm are built in.
//!
//! # From a name to a count
//!
//! ```
//! # #[cfg(not(target_os = "linux"))] fn main() {}
//! # #[cfg(target_os = "linux")]
//! # fn main() -> Result<(), Box<dyn std::error::Error>> {
//! use std::{fs::File, io::Read, os::fd::FromRawFd};
//! use pmuevt::{Target, perf_event_open_sys::perf_event_open};
//!
//! let host = Target::this_host();
//! // Where there is a hardware PMU, try "LLC_MISSES:u".
//! let encoded = host.encode("page-faults:u")?;
//! for diagnostic in encoded.diagnostics() {
//!     eprintln!("{}: {diagnostic}", diagnostic.severity());
//! }
//! let mut attr = encoded.events()[0].counters()?[0].attr();
//!
//! // SAFETY: attr is a whole perf_event_attr. The other arguments mean this thread, on any CPU, in no group.
//! let descriptor = unsafe { perf_event_open(&mut attr, 0, -1, -1, 0) };
//! if descriptor < 0 {
//!     eprintln!("cannot count here: {}; `pmuevt doctor` says why", std::io::Error::last_os_error());
//!     return Ok(());
//! }
//! // SAFETY: nothing else owns the descriptor.
//! let mut counter = unsafe { File::from_raw_fd(descriptor) };
//!
//! std::hint::black_box(vec![1_u8; 8 << 20]);
//! let mut count = [0; 8];
//! counter.read_exact(&mut count)?;
//! assert!(u64::from_ne_bytes(count) > 0);
//! # Ok(()) }
//! ```
//!
//! # For another machine
//!
//! ```
//! use pmuevt::{Style, Target};
//!
//! let server = Target::for_cpu("Xeon Gold 6148")?;
//! assert_eq!(server.encode("LLC_MISSES:u")?.perf(Style::Raw), "r412e:u");
//! assert_eq!(server.decode("r20d1")?[0].name(), Some("MEM_LOAD_RETIRED.L3_MISS"));
//! # Ok::<(), pmuevt::Diagnostic>(())
//! ```
//!
//! A [`Target`] is a machine or a CPU model. It turns text into [`Event`]s, and says all else in [`Diagnostic`]s.
//! The library never prints, exits or reads the environment.
//!
//! The default feature `cli` builds the `pmuevt` command. With `default-features = false` its crates are left out.

// Some lower layers serve only the command; without it they are left to the linker to drop.
#![cfg_attr(not(feature = "cli"), allow(dead_code, unused_imports))]
#![deny(unsafe_code)]

// The layers, lowest first. A module imports only from those before it; src/tests.rs holds it to that.
mod table;

mod diagnostic;

mod lines;

mod catalog;

mod machine;

mod syntax;

mod libpfm;

mod event;

mod encode;

mod explain;

mod plan;

mod search;

mod translate;

mod count;

mod metric;

#[cfg(feature = "cli")]
mod perf_output;

#[cfg(feature = "cli")]
mod report;

#[cfg(feature = "cli")]
mod run;

#[cfg(feature = "cli")]
mod cli;

#[cfg(test)]
mod testing;
#[cfg(test)]
mod tests;

#[cfg(feature = "cli")]
#[doc(hidden)]
pub use cli::main as cli_main;
pub use count::{Count, Counts, Scope, Session};
pub use diagnostic::{Diagnostic, Severity};
#[cfg(target_os = "linux")]
pub use event::Counter;
pub use event::{Event, Style};
pub use explain::Encoded;
pub use machine::{Target, TargetBuilder};
/// The bindings that [`Counter::attr`] is made for.
#[cfg(target_os = "linux")]
#[doc(no_inline)]
pub use perf_event_open_sys;

pub use plan::{Conditions, Group, Plan};
pub use search::{Hit, Matches};

/// The result of any call that can fail.
pub type Result<T> = std::result::Result<T, Diagnostic>;
