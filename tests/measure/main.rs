//! `recipe`, `metric`, `stat` and `report`.

#[path = "../common/mod.rs"]
mod common;

mod docs;
mod figures;
mod formula;
mod metric;
mod perf_output;
mod recipe;
#[cfg(target_os = "linux")]
mod stat;

use proptest::test_runner::{Config, RngSeed};
use serde_json::Value;

fn seeded(cases: u32) -> Config {
    Config { cases, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() }
}

/// The events of a recipe's or a metric's JSON.
fn planned_events(answer: &Value) -> impl Iterator<Item = &Value> {
    answer["groups"].as_array().unwrap().iter().flat_map(|group| group["events"].as_array().unwrap())
}

fn codes(answer: &Value) -> Vec<&str> {
    answer["diagnostics"].as_array().unwrap().iter().map(|said| said["code"].as_str().unwrap()).collect()
}
