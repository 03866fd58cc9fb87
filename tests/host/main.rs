//! What a host can count: check, doctor, plan and snapshot.

#[path = "../common/mod.rs"]
mod common;
mod doctor;
mod errnos;
mod model;
mod opening;
mod plan;
#[cfg(target_os = "linux")]
mod real;
mod snapshot;

use serde_json::Value;

/// The codes of an object's diagnostics.
fn codes(object: &Value) -> Vec<&str> {
    object["diagnostics"].as_array().unwrap().iter().map(|diagnostic| diagnostic["code"].as_str().unwrap()).collect()
}
