//! Named regions of a program: the markers, and the side of `stat` that they talk to.
//!
//! protocol.md, beside this file, gives the protocol. `pmuevt.h` speaks it too, so a change here is a change there.

#[cfg(target_os = "linux")]
mod layout;
#[cfg(target_os = "linux")]
mod link;
mod marker;
#[cfg(target_os = "linux")]
mod server;
#[cfg(all(unix, not(target_os = "linux")))]
#[path = "unsupported.rs"]
mod server;
#[cfg(target_os = "linux")]
mod table;
#[cfg(target_os = "linux")]
mod tallies;
#[cfg(all(test, target_os = "linux"))]
pub(crate) mod tests;

pub use marker::{Region, region};
#[cfg(unix)]
pub(crate) use server::Server;

/// The markers for C and C++, as `pmuevt header` prints them.
pub const C_HEADER: &str = include_str!("pmuevt.h");
