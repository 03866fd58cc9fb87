//! Turns answers into text, JSON Lines or CSV.

mod counts;
mod destination;
mod diagnostics;
pub(crate) mod diagram;
mod event;
mod listed;
mod output;
mod page;
mod progress;
mod units;

pub(crate) use counts::Printer;
pub(crate) use destination::Destination;
pub(crate) use diagnostics::tell;
pub(crate) use event::{EventJson, Hex, InputJson};
pub(crate) use listed::{ListedJson, perf_cell};
pub(crate) use output::{CsvRows, Format, JsonLines, Output, Render};
pub(crate) use page::{Look, Page, Tone};
pub(crate) use progress::Progress;
