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

pub(crate) use bits::{Bits, WORDS};
pub(crate) use cpu_id::{CpuId, IdPattern, Vendor};
pub(crate) use error::TableError;
pub(crate) use fixes::Fixes;
pub(crate) use image::ImageBuilder;
pub(crate) use mapfile::{MapRow, read_mapfile};
pub(crate) use pool::{Pool, Span};
pub(crate) use reader::{Dialect, Reader, Table};
pub(crate) use records::{
    EventRecord, GroupRecord, IndexRecord, MetricRecord, PLAIN, TableRecord, TermRecord, flag, index_key, name_key,
};

/// A number as the tables and perf write it: hex after `0x`, otherwise decimal.
pub(crate) fn number(text: &str) -> Option<u64> {
    let text = text.trim();
    let (digits, radix) = text.strip_prefix("0x").or(text.strip_prefix("0X")).map_or((text, 10), |hex| (hex, 16));
    u64::from_str_radix(digits, radix).ok().filter(|_| !digits.starts_with('+'))
}

/// A list of terms as sysfs and the tables write it: `event=0x04,umask=3,edge`. A bare name is 1.
pub(crate) fn parse_terms(text: &str) -> Option<Vec<(&str, u64)>> {
    let terms = text.split(',').map(str::trim).filter(|term| !term.is_empty());
    terms
        .map(|term| term.split_once('=').map_or(Some((term, 1)), |(name, value)| Some((name, number(value)?))))
        .collect()
}
