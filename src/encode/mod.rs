//! From text to events. `resolve` is the one way in.

mod attributes;
mod conflicts;
mod fields;
mod generic;
mod kernel_events;
mod list;
mod longer_name;
mod names;
mod numbers;
mod other_tools;
mod raw;
mod reconcile;
mod resolve;
mod resolver;
mod terms;
#[cfg(test)]
mod tests;
mod unknown_name;

pub(crate) use list::{Listed, Section, SectionKind, architectural_event, name_filter, sections};
pub(crate) use reconcile::{conflict_with_libpfm, libpfm_names_of};
pub(crate) use resolve::{resolve, resolve_noting_generics};
pub(crate) use resolver::Resolution;
