//! A piece of the input that knows its place, so that an error can point at it.

use std::ops::Range;

use crate::diagnostic::{Code, Diagnostic};

const USUAL_WORDS: usize = 8;

#[derive(Clone, Copy, Debug)]
pub(crate) struct Word<'a> {
    input: &'a str,
    start: usize,
    pub text: &'a str,
}

impl<'a> Word<'a> {
    pub(crate) fn whole(input: &'a str) -> Self {
        Self { input, start: 0, text: input }
    }

    pub(crate) fn span(self) -> Range<usize> {
        self.start..self.start + self.text.len()
    }

    /// Some bytes of this word.
    #[inline]
    pub(crate) fn part(self, range: Range<usize>) -> Self {
        Self { input: self.input, start: self.start + range.start, text: &self.text[range] }
    }

    #[inline]
    pub(crate) fn from(self, start: usize) -> Self {
        self.part(start..self.text.len())
    }

    /// From the start of this word to the end of a later one.
    #[inline]
    pub(crate) fn through(self, last: Self) -> Self {
        Self::whole(self.input).part(self.start..last.span().end)
    }

    /// The offset of the first of some ASCII characters. On text this short, a plain loop is faster than `str::find`.
    pub(crate) fn find<const N: usize>(self, wanted: &[u8; N]) -> Option<usize> {
        self.text.bytes().position(|byte| is_among(byte, wanted))
    }

    pub(crate) fn split_once(self, separator: u8) -> Option<(Self, Self)> {
        let at = self.find(&[separator])?;
        Some((self.part(0..at), self.from(at + 1)))
    }

    /// Splits at ASCII separators that stand outside single quotes.
    pub(crate) fn split<const N: usize>(self, separators: &[u8; N]) -> Vec<Self> {
        let (mut words, mut start, mut quoted) = (Vec::with_capacity(USUAL_WORDS), 0, false);
        for (at, byte) in self.text.bytes().enumerate() {
            quoted ^= byte == b'\'';
            if !quoted && is_among(byte, separators) {
                words.push(self.part(start..at));
                start = at + 1;
            }
        }
        words.push(self.from(start));
        words
    }

    #[inline]
    pub(crate) fn follows_dot(self) -> bool {
        self.input[..self.start].ends_with('.')
    }

    #[inline]
    pub(crate) fn is(self, text: &str) -> bool {
        self.text.eq_ignore_ascii_case(text)
    }

    /// Points a diagnostic at this word.
    pub(crate) fn mark(self, diagnostic: Diagnostic) -> Diagnostic {
        diagnostic.at(self.input, self.span())
    }

    pub(crate) fn error(self, code: Code, message: impl Into<String>) -> Diagnostic {
        self.mark(Diagnostic::error(code, message))
    }

    pub(crate) fn warning(self, code: Code, message: impl Into<String>) -> Diagnostic {
        self.mark(Diagnostic::warning(code, message))
    }
}

#[allow(clippy::manual_contains, reason = "`contains` calls memchr, which costs more than these few comparisons")]
fn is_among<const N: usize>(byte: u8, bytes: &[u8; N]) -> bool {
    bytes.iter().any(|&listed| listed == byte)
}

impl std::fmt::Display for Word<'_> {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        f.write_str(self.text)
    }
}
