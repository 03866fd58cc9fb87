//! The tests that see only the command and the public API.

mod common;
#[allow(dead_code, reason = "the unit tests use the rest")]
mod fixtures;

mod architectures;
mod discover;
mod docs;
mod events;
mod host;
mod libpfm;
mod limits;
mod measure;
