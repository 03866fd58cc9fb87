//! From text to a `Spec`. Sees no table and no host.

mod attribute;
mod list;
mod manuals;
mod modifiers;
mod pasted;
mod raw;
mod word;

pub(crate) use attribute::{Attribute, LikwidCounter, is_label};
pub(crate) use list::{GroupSpec, MAX_EVENT_BYTES, Spec, parse};
pub(crate) use modifiers::Modifiers;
pub(crate) use pasted::tidy;
pub(crate) use raw::Raw;
pub(crate) use word::Word;
