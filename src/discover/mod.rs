//! Finds events: by topic, and from those of another CPU.

mod query;
mod search;
mod translate;

pub use search::{Found, Hit, search};
pub use translate::{Counterpart, Match, Translation, Translator};
