//! Finds events from a few words.

mod query;
mod rank;
#[cfg(test)]
mod tests;

pub(crate) use rank::{Found, Hit, search};
