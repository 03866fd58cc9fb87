//! libpfm's rules, and the programs that stand in for libpfm's.

#[path = "../common/mod.rs"]
mod common;

mod bulk;
mod detection;
mod encode;
mod programs;
mod resolve;
mod rules;
