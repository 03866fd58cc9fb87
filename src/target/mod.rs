//! The machine that events are for: its CPU, its PMUs and their bit formats.

mod host;
pub mod identity;
pub mod product;
pub mod snapshot;

pub use host::{Host, parse_cpu_list};
pub use identity::{CpuId, Vendor};
