//! Turns the vendors' JSON tables and mapfiles into fixed-size records.
//!
//! This module imports nothing from the crate, so that build.rs and `--tables` share it.

mod cpu_id;
mod error;
mod mapfile;
mod pool;

pub use cpu_id::{CpuId, IdPattern, Vendor};
pub use error::TableError;
pub use mapfile::{MapRow, read_mapfile};
pub use pool::{Pool, Span};

/// A number as the tables and perf write it: hex after `0x`, otherwise decimal.
pub fn number(text: &str) -> Option<u64> {
    let text = text.trim();
    let (digits, radix) = text.strip_prefix("0x").or(text.strip_prefix("0X")).map_or((text, 10), |hex| (hex, 16));
    u64::from_str_radix(digits, radix).ok().filter(|_| !digits.starts_with('+'))
}
