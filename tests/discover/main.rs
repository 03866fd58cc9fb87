//! Finding things: CPUs by their product names, events by topic or by another name, and completions.

#[path = "../common/mod.rs"]
mod common;
mod products;
mod renames;
mod search;
mod shell;
mod translate;

use proptest::test_runner::{Config, RngSeed};

fn seeded(cases: u32) -> Config {
    Config { cases, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() }
}
