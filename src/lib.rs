//! Translates CPU performance-counter events.

// Without the command, the parts that only it uses are left to the linker to drop.
#![cfg_attr(not(feature = "cli"), allow(dead_code, unused_imports))]
#![deny(unsafe_code)]
#![allow(dead_code)]

// A module imports only from those above it.
mod table;

mod diagnostic;
mod lines;

mod catalog;

mod target;

mod libpfm;
mod syntax;

mod codec;

mod discover;
mod plan;

mod count;

mod metric;
mod report;

pub use diagnostic::{Diagnostic, Severity};

/// What the `pmuevt` command is built from. This is not an interface: any release may change it.
#[cfg(feature = "cli")]
#[doc(hidden)]
#[allow(unused_imports)]
pub mod internal {
    macro_rules! expose {
        ($($module:ident)*) => { $(pub mod $module { pub use crate::$module::*; })* };
    }
    expose!(table diagnostic lines catalog target libpfm syntax codec discover plan count metric report);
}
