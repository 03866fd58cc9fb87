//! The index of words behind `search`: from a term to the documents that have it, each with a weight.
//!
//! A *document* is an event, a metric or a recipe. A *term* is the stem of a word, or one key for a row of synonyms.
//! This module imports only from `order` and `table`, so that build.rs can index the built-in tables with it.

mod index;
mod text;
mod vocabulary;

#[allow(unused_imports, reason = "the build script uses it")]
pub(crate) use index::IndexBuilder;
pub(crate) use index::{Document, Posting, TermEntry, WordIndex};
pub(crate) use text::stem;
#[allow(unused_imports, reason = "the build script uses it")]
pub(crate) use vocabulary::PhraseRecord;
pub(crate) use vocabulary::{Query, Role, Term, Vocabulary};
