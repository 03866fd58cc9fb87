//! From text to a `Spec`. Sees no table and no host.

mod attribute;
mod list;
mod modifiers;
mod published;
mod raw;
mod tidy;
mod word;

pub use attribute::{Attribute, Counter, is_label};
pub use list::{GroupSpec, MAX_EVENT_BYTES, Spec, parse};
pub use modifiers::Modifiers;
pub use raw::Raw;
pub use tidy::tidy;
pub use word::Word;
