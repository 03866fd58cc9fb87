//! libpfm's rules, and the programs that stand in for libpfm's.

mod detection;
mod encode;
mod programs;
