//! One string that holds all the text of a table, addressed by offsets instead of pointers.

use bytemuck::{Pod, Zeroable};
use rustc_hash::FxHashMap;

/// A run of a pool's bytes, or of an image's records.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct Span {
    pub start: u32,
    pub len: u32,
}

impl Span {
    pub(crate) fn of(range: std::ops::Range<usize>) -> Self {
        Self { start: range.start as u32, len: range.len() as u32 }
    }

    pub(crate) fn range(self) -> std::ops::Range<usize> {
        self.start as usize..self.start as usize + self.len as usize
    }
}

/// A pool under construction. Equal strings are mostly stored once.
#[derive(Default)]
pub(crate) struct Pool {
    text: String,
    known: FxHashMap<String, Span>,
}

impl Pool {
    pub(crate) fn add(&mut self, text: &str) -> Span {
        if let Some(&span) = self.known.get(text) {
            return span;
        }
        self.add_again(text)
    }

    /// Puts a text at the end even if the pool has it. From now on, `add` gives this copy.
    pub(crate) fn add_again(&mut self, text: &str) -> Span {
        let span = Span::of(self.text.len()..self.text.len() + text.len());
        self.text.push_str(text);
        self.known.insert(text.to_owned(), span);
        span
    }

    pub(crate) fn as_str(&self) -> &str {
        &self.text
    }
}
