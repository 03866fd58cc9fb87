//! libpfm's interface: its PMUs, events, indexes and codes, and with [`Mode::Extended`] the vendors' names on top.
//!
//! This is what the C library `libpfm.so.4` is made of, and it has only what libpfm's own interface has. New programs
//! are better served by [`Target::encode`](crate::Target::encode), which also says when a code is in doubt.
//!
//! ```
//! use pmuevt::libpfm::{Levels, Library, Mode, Settings};
//!
//! let server = pmuevt::Target::for_cpu("skx")?;
//! let library = Library::new(&server, Settings::new(Mode::Exact));
//! let encoding = library.encode("INST_RETIRED:ANY_P", Levels::USER)?;
//! assert_eq!(encoding.codes(), [0x5100c0]);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

// A string is parsed into a `Request`, its umasks are checked and completed into a `UmaskSelection`, and the PMU's encoder
// makes codes of that. `Library` does so exactly as libpfm does, mistakes included, unless its mode asks for more.
// `resolve` does so for `encode`, and gives what the kernel wants.

mod added_pmus;
mod added_table;
mod additions;
mod describe;
mod detect;
mod encoded;
mod encoders;
mod encoding;
mod info;
mod levels;
mod library;
mod listed;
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
mod settings;
mod table;
#[cfg(test)]
mod tests;
mod vendor_event;
mod verbose;

pub use encoding::Encoding;
#[cfg(target_os = "linux")]
pub use encoding::PerfEncoding;
pub use info::{AttributeInfo, AttributeKind, EventInfo, PmuInfo};
pub use levels::Levels;
pub use library::Library;
pub use modifier::Layer;
pub use pmu::Kind;
pub use refusal::Error;
pub use settings::{Mode, Settings};

#[cfg(test)]
pub(crate) use encoded::Encoded;
pub(crate) use listed::{ListedEvent, ListedUmask};
pub(crate) use lookup::{events_of, exactly, has_umask, names, pmus_with, resolve, whole_names, with_code};
pub(crate) use modifier::{Modifier, Role};
pub(crate) use parsed::{Device, Extra, Given, Named, Spelling};
pub(crate) use pmu::{Encoder, Pmu};
#[cfg(test)]
pub(crate) use record::Event;
pub(crate) use record::Flags;
pub(crate) use refusal::Refusal;
pub(crate) use request::c_number;
