//! Finds an event of one CPU on another.

mod carry;
mod destination;
mod origin;
#[cfg(test)]
mod tests;
mod translator;

pub(crate) use translator::{Match, Translation, Translator};
