//! Finds events: by topic from a few words, or by patterns for their names.

mod candidate;
mod described;
mod matches;
mod patterns;
mod query;
mod rank;
#[cfg(test)]
mod tests;
mod vocabulary;
mod word_starts;
mod words;

pub(crate) use described::best_described;
pub use matches::{Hit, Matches};
pub(crate) use patterns::{Selection, list};
pub(crate) use vocabulary::synonyms;
