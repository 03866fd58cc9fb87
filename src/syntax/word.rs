//! A piece of the input that knows its place, so that an error can point at it.

use std::ops::Range;

use crate::diagnostic::{Code, Diagnostic};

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
    pub(crate) fn part(self, range: Range<usize>) -> Self {
        Self { input: self.input, start: self.start + range.start, text: &self.text[range] }
    }

    pub(crate) fn from(self, start: usize) -> Self {
        self.part(start..self.text.len())
    }

    /// From the start of this word to the end of a later one.
    pub(crate) fn through(self, last: Self) -> Self {
        Self::whole(self.input).part(self.start..last.span().end)
    }

    pub(crate) fn split_once(self, separator: &str) -> Option<(Self, Self)> {
        let at = self.text.find(separator)?;
        Some((self.part(0..at), self.from(at + separator.len())))
    }

    /// Splits at ASCII separators that stand outside single quotes.
    pub(crate) fn split(self, separators: &[u8]) -> Vec<Self> {
        let (mut words, mut start, mut quoted) = (Vec::new(), 0, false);
        for (at, byte) in self.text.bytes().enumerate() {
            quoted ^= byte == b'\'';
            if !quoted && separators.contains(&byte) {
                words.push(self.part(start..at));
                start = at + 1;
            }
        }
        words.push(self.from(start));
        words
    }

    pub(crate) fn follows_dot(self) -> bool {
        self.input[..self.start].ends_with('.')
    }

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

impl std::fmt::Display for Word<'_> {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        f.write_str(self.text)
    }
}
