//! From a `Spec` to an `Encoding`, and back.

mod advice;
mod build;
mod changes;
mod decode;
mod encoding;
mod generic;
mod libpfm;
mod listing;
mod loose;
mod names;
mod print;
mod raw;
mod resolve;
mod slips;
mod suggest;
mod terms;

pub use advice::advice;
pub use build::{from_alias, from_entry};
pub use decode::{Decoded, decode, names_of};
pub use encoding::{Encoding, Group, Source};
pub use generic::from_generic;
pub use listing::{Listed, Section, SectionKind, name_filter, sections};
pub use print::{Style, perf_argument};
pub use resolve::{Answer, encode, resolve};
pub use slips::{Explanation, Near};
pub use suggest::nearest_names;
