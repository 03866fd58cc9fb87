//! Splits events into groups that the kernel can schedule. It makes no system call.

pub mod pack;
pub mod rules;
pub mod schedule;
