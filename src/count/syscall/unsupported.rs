//! Stands in for `sys` on systems other than Linux, where nothing can be counted.

use std::io;
use std::num::NonZeroU64;
use std::process::{Child, Command};
use std::time::Duration;

use super::kernel::{Descriptor, Errno, Kernel, Place};
use crate::event::Attr;

/// A kernel without perf events.
pub struct System;

impl Kernel for System {
    fn open(&self, _: &Attr, _: Place, _: Option<i32>) -> Result<Box<dyn Descriptor>, Errno> {
        Err(Errno::ENOSYS)
    }

    fn descriptor_limit(&self) -> u64 {
        0
    }

    fn raise_descriptor_limit(&self) -> bool {
        false
    }

    fn affinity(&self) -> Vec<u32> {
        Vec::new()
    }

    fn set_affinity(&self, _: &[u32]) -> Result<(), Errno> {
        Err(Errno::ENOSYS)
    }
}

fn unsupported() -> io::Error {
    io::Error::new(io::ErrorKind::Unsupported, "counting needs Linux")
}

pub fn spawn(_: &mut Command) -> io::Result<Child> {
    Err(unsupported())
}

pub fn cpu_times(_: bool) -> [Duration; 2] {
    [Duration::ZERO; 2]
}

pub fn send_signal(_: &Child, _: i32) {}

pub fn is_in_foreground() -> bool {
    false
}

pub fn catch_signals(_: &[i32]) -> io::Result<()> {
    Err(unsupported())
}

pub fn next_signal(_: Duration) -> Option<i32> {
    None
}

pub fn known_loop(_: NonZeroU64) -> Option<u64> {
    None
}
