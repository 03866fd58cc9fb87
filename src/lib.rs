//! Translates CPU performance-counter events from any tool's spelling, plans groups that fit the counters, and counts
//! them. The tables of Intel, AMD and Arm are built in.
//!
//! # Counting a closure
//!
//! ```
//! use pmuevt::{Scope, Target};
//!
//! let host = Target::this_host();
//! // Where there is a hardware PMU, try "cycles,instructions" or "LLC_MISSES:u".
//! let events = host.encode("page-faults,task-clock")?;
//! let mut session = events.plan()?.open(Scope::ThisProcess)?;
//! let (_, counts) = session.measure(|| vec![1_u8; 8 << 20])?;
//! println!("{:?} page faults", counts.get(&events.events()[0]).and_then(|count| count.scaled()));
//! # Ok::<(), pmuevt::Diagnostic>(())
//! ```
//!
//! Text becomes [`Encoded`] events, those a [`Plan`], and that a [`Session`], which gives [`Counts`]. Each has
//! `diagnostics()`, with the warnings so far. [`Plan::spawn`] counts a command. To call `perf_event_open` yourself,
//! take the attr from `Event::counters`.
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
//! The library never prints, exits, catches a signal or changes a limit, and only [`region()`] reads the environment.
//!
//! The default feature `cli` builds the `pmuevt` command. With `default-features = false` its crates are left out.

// Some lower layers have parts that serve only the command; without it they are left to the linker to drop.
#![cfg_attr(not(feature = "cli"), allow(dead_code, unused_imports))]
#![deny(unsafe_code)]

// The layers, lowest first. A module imports only from those before it; src/tests.rs holds it to that.
mod order;

mod table;

mod words;

mod diagnostic;

mod lines;

mod catalog;

mod machine;

mod syntax;

pub mod libpfm;

mod event;

mod encode;

mod explain;

mod plan;

mod describe;

mod search;

mod translate;

mod json;

mod count;

mod workload;

mod check;

mod record;

mod region;

mod metric;

mod perf_command;

mod perf_output;

mod saved;

mod report;

mod verify;

#[cfg(unix)]
mod run;

#[cfg(feature = "cli")]
mod cli;

#[cfg(test)]
mod testing;
#[cfg(test)]
mod tests;

/// Runs the examples of the manual's page on the library.
#[cfg(all(doctest, target_os = "linux"))]
#[doc = include_str!("../docs/library.md")]
struct LibraryPage;

pub use check::{Batches, CheckReport, CheckedEvent, Checker, Finding, Verdict};
#[cfg(feature = "cli")]
#[doc(hidden)]
pub use cli::main as cli_main;
pub use count::{Count, Counts, Scope, Session};
pub use describe::{Described, EventFacts};
pub use diagnostic::{Diagnostic, Severity};
pub use encode::{Listed, Section, Spelt, Tool};
#[cfg(target_os = "linux")]
pub use event::Counter;
pub use event::{Event, Style};
pub use explain::{Decoded, Encoded, Explanation, Near};
pub use machine::{Snapshot, Target, TargetBuilder};
pub use metric::listing::{ListedGroup, ListedMetric, ListedRecipe, recipes};
pub use metric::{Metrics, Node, Value, Values};
/// The bindings that [`Counter::attr`] is made for.
#[cfg(target_os = "linux")]
#[doc(no_inline)]
pub use perf_event_open_sys;

pub use perf_command::PerfCommand;
pub use plan::{Conditions, Group, Plan};
pub use record::{ReportedRegion, Split};
pub use region::{C_HEADER, Region, region};
pub use report::{Change, Comparison, Direction, Limit, Object, Report, ReportedCount, Reports, Unlike};
#[cfg(unix)]
pub use run::{Counting, Interrupt, Measurement, Signals};
pub use saved::{Peak, Peaks};
pub use search::{CpuModel, Hit, ListFilter, Matches, MetricHit, PmuSummary, cpu_models};
pub use translate::{Closeness, Counterpart, Translation, Translator};
pub use verify::{Machine, Response, Trial, Trust, Verification, Verified, Verifier};

/// The result of any call that can fail.
pub type Result<T> = std::result::Result<T, Diagnostic>;
