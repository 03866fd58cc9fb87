//! From a `Spec` to an `Encoding`, and back.

mod advice;
mod build;
mod changes;
mod choose;
mod decode;
mod encoding;
mod generic;
mod layout;
mod libpfm;
mod listing;
mod loose;
mod names;
mod print;
mod raw;
mod resolve;
mod slips;
mod spellings;
mod suggest;
mod terms;
mod usual;

pub use advice::{advice, errata};
pub use build::{from_alias, from_entry};
pub use choose::choose_target;
pub use decode::{Decoded, decode, names_of};
pub use encoding::{Encoding, Group, Source};
pub use generic::{from_generic, generic_named};
pub use layout::{Cell, Register, registers};
pub use listing::{Listed, Section, SectionKind, name_filter, sections};
pub use print::{Style, perf_argument};
pub use resolve::{Answer, encode, resolve};
pub use slips::{Explanation, Near};
pub use spellings::spellings;
pub use suggest::nearest_names;
