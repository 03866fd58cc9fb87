//! libpfm's rules, and the programs that stand in for libpfm's.

#[path = "../common/mod.rs"]
mod common;

mod detection;
mod programs;
mod resolve;
mod rules;
