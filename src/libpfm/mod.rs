//! libpfm's names and rules: umask groups, defaults, modifiers and qualified strings.
//!
//! A string is parsed into a `Request`, its umasks are checked and completed into a `Selection`, and the PMU's encoder
//! makes codes of that. [`Library`] does so exactly as libpfm does, mistakes included, for the programs that stand in
//! for libpfm's. [`resolve`] does so for `encode`, and gives what the kernel wants.

mod describe;
mod encoded;
mod encoders;
mod library;
mod lookup;
mod machine;
mod modifier;
mod named;
mod perf_event;
mod pmu;
mod record;
mod refusal;
mod request;
mod selection;
mod table;
mod verbose;

pub use describe::Describer;
pub use encoded::Encoded;
pub use library::{Library, Settings};
pub use lookup::{events_of, exactly, has_umask, names, on_pmu, plain, pmus_with, resolve, resolve_mixed, with_code};
pub use machine::Machine;
pub use modifier::{Layer, Modifier, Role};
pub use named::{Device, Extra, Given, Named, Spelling};
pub use perf_event::{Levels, PerfEvent};
pub use pmu::{Encoder, Kind, Pmu, cpu_with};
pub use record::{Event, Flags, Umask};
pub use refusal::{Error, Refusal};
pub use request::c_number;
