//! Errors, warnings and notes, and the prose that they share.

mod code;
mod nearest;
mod prose;
mod value;

pub(crate) use code::Code;
pub(crate) use nearest::did_you_mean;
pub(crate) use prose::{either, listed, printable};
pub(crate) use value::merge_by_cause;
pub use value::{Diagnostic, Severity};
