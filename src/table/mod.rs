//! Turns the vendors' JSON tables and mapfiles into fixed-size records.
//!
//! This module imports nothing from the crate, so that build.rs and `--tables` share it.

mod bits;
mod cpu_id;
mod error;
mod fixes;
mod image;
mod mapfile;
mod pool;
mod quirks;
mod reader;
mod records;
mod rows;

pub use bits::{Bits, WORDS};
pub use cpu_id::{CpuId, IdPattern, Vendor};
pub use error::TableError;
pub use fixes::Fixes;
pub use image::ImageBuilder;
pub use mapfile::{MapRow, read_mapfile};
pub use pool::{Pool, Span};
pub use reader::{Dialect, Reader, Table};
pub use records::{
    EventRecord, GroupRecord, IndexRecord, MetricRecord, PLAIN, TableRecord, TermRecord, flag, index_key, name_key,
};

/// A number as the tables and perf write it: hex after `0x`, otherwise decimal.
pub fn number(text: &str) -> Option<u64> {
    let text = text.trim();
    let (digits, radix) = text.strip_prefix("0x").or(text.strip_prefix("0X")).map_or((text, 10), |hex| (hex, 16));
    u64::from_str_radix(digits, radix).ok().filter(|_| !digits.starts_with('+'))
}

/// A list of terms as sysfs and the tables write it: `event=0x04,umask=3,edge`. A bare name is 1.
pub fn parse_terms(text: &str) -> Option<Vec<(&str, u64)>> {
    let terms = text.split(',').map(str::trim).filter(|term| !term.is_empty());
    terms
        .map(|term| term.split_once('=').map_or(Some((term, 1)), |(name, value)| Some((name, number(value)?))))
        .collect()
}
