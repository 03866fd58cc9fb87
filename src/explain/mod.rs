//! What the user should know about an event or a code: advice, names, descriptions and bits.

mod advice;
mod aliases;
mod corrected;
mod decode;
mod describe;
mod dropped_bits;
mod encoded;
mod refusals;
mod registers;
#[cfg(test)]
mod tests;
mod unknown_code;

pub(crate) use advice::advice;
pub(crate) use aliases::names_of;
pub(crate) use decode::{Decoded, decode};
pub(crate) use describe::{Described, Description, EventFacts, UnsupportedGeneric, describe};
pub use encoded::Encoded;
pub(crate) use encoded::encode;
pub(crate) use registers::{Cell, registers};
pub(crate) use unknown_code::Explanation;
