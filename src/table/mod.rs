//! Turns the vendors' JSON tables and mapfiles into fixed-size records.
//!
//! This module imports only `order` from the crate, so that build.rs and `--tables` share it.

mod bits;
mod cpu_id;
mod error;
mod faults;
mod fixes;
mod image;
mod json;
mod mapfile;
pub(crate) mod midr;
mod parsed;
mod pool;
mod quirks;
mod reader;
mod records;
#[cfg(test)]
mod tests;
mod text;

pub(crate) use bits::{Bits, WORDS};
pub(crate) use cpu_id::{CpuId, IdPattern, Vendor};
pub(crate) use error::TableError;
pub(crate) use fixes::Fixes;
pub(crate) use image::ImageBuilder;
pub(crate) use mapfile::{MapfileRow, read_mapfile};
#[allow(unused_imports, reason = "the build script uses it")]
pub(crate) use pool::Pool;
pub(crate) use pool::Span;
pub(crate) use reader::Reader;
pub(crate) use records::{
    EventFlags, EventRecord, FOLDED, FixRecord, GroupRecord, IndexRecord, MetricRecord, TableRecord, TermRecord,
    is_core_unit, name_key,
};

pub(crate) use parsed::{Dialect, Table};
pub(crate) use text::{has_byte, hex_digits, number, parse_terms};
