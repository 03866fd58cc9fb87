//! Finds events: by topic from a few words, or by patterns for their names.

mod candidate;
mod matches;
mod patterns;
mod query;
mod rank;
#[cfg(test)]
mod tests;
mod vocabulary;
mod words;

pub use matches::{Hit, Matches};
pub(crate) use patterns::list;
