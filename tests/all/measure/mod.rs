//! `recipe`, `metric`, `stat` and `report`.

mod answers;
mod figures;
mod metric;
mod perf_output;
mod recipe;
#[cfg(target_os = "linux")]
mod stat;

use serde_json::Value;
use snapbox::cmd::Command;

use crate::common::BINARY;

/// The events of a recipe's or a metric's JSON.
fn planned_events(answer: &Value) -> impl Iterator<Item = &Value> {
    answer["groups"].as_array().unwrap().iter().flat_map(|group| group["events"].as_array().unwrap())
}

/// The binary at 80 columns, with its diagnostics among its answers as a terminal shows them.
fn on_one_stream() -> Command {
    Command::new("sh").args(["-c", r#"exec "$0" "$@" 2>&1"#, BINARY]).env("COLUMNS", "80")
}
