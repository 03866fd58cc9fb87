//! libpfm's names and rules: umask groups, defaults, modifiers and qualified strings.
//!
//! A string is parsed into a `Request`, its umasks are checked and completed into a `Selection`, and the PMU's encoder
//! makes codes of that. [`Library`] does so exactly as libpfm does, mistakes included, for the programs that stand in
//! for libpfm's. [`resolve`] does so for `encode`, and gives what the kernel wants.

mod describe;
mod detect;
mod encoded;
mod encoders;
mod library;
mod lookup;
mod modifier;
mod parsed;
mod perf_event;
mod pmu;
mod record;
mod refusal;
mod registers;
mod request;
mod selection;
mod table;
#[cfg(test)]
mod tests;
mod verbose;

pub(crate) use describe::Describer;
pub(crate) use detect::Machine;
#[cfg(test)]
pub(crate) use encoded::Encoded;
pub(crate) use library::{Library, Settings};
pub(crate) use lookup::{events_of, exactly, has_umask, names, on_pmu, pmus_with, resolve, with_code};
pub(crate) use modifier::{Layer, Role};
pub(crate) use parsed::{Device, Extra, Given, Named, Spelling};
pub(crate) use perf_event::Levels;
pub(crate) use pmu::{Encoder, Kind, Pmu};
pub(crate) use record::{Event, Flags, Umask};
pub(crate) use refusal::{Error, Refusal};
pub(crate) use request::c_number;
