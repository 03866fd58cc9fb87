//! What a host can count: check, doctor, plan and snapshot.

mod doctor;
mod plan;
#[cfg(target_os = "linux")]
mod real;
mod snapshot;
