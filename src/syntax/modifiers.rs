//! perf's modifier letters.

use std::fmt;
use std::fmt::Write;

use super::word::Word;
use crate::diagnostic::{Code, Diagnostic};

/// Every letter but `p`, which may be repeated and so is counted instead.
const LETTERS: &[u8] = b"ukhIGHPSDWebRX";
pub(super) const MAX_PRECISE: u8 = 3;

/// A set of perf's modifiers, such as `upp`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub(crate) struct Modifiers {
    letters: u16,
    precise: u8,
}

impl Modifiers {
    /// The letters that belong to a group as a whole, and not to each member.
    pub(crate) const OF_GROUPS: &str = "SDWe";

    /// None if a letter is not one of perf's, or there are more than three `p`.
    pub(crate) fn parse(letters: &str) -> Option<Self> {
        let mut modifiers = Self::default();
        for letter in letters.chars() {
            match letter {
                'p' if modifiers.precise == MAX_PRECISE => return None,
                'p' => modifiers.precise += 1,
                _ => modifiers.letters |= bit_of(letter)?,
            }
        }
        Some(modifiers)
    }

    /// What follows a raw code, `pmu/.../`, a group or a generic name, where only perf's letters may stand.
    pub(crate) fn suffix(text: Word) -> Result<Self, Diagnostic> {
        let mut modifiers = Self::default();
        for word in text.split(b":") {
            modifiers = modifiers.inside(Self::parse(word.text).ok_or_else(|| Self::refusal(word))?);
        }
        Ok(modifiers)
    }

    fn refusal(word: Word) -> Diagnostic {
        if word.text.chars().all(|letter| letter == 'p' || bit_of(letter).is_some()) {
            return word.error(Code::OutOfRange, "precision goes from p to ppp");
        }
        word.error(Code::UnknownModifier, format!("`{word}` is not a modifier of perf's"))
            .with_help("they are u (user), k (kernel), h (hypervisor), p (precise), and I G H P S D W e b R X")
            .with_help("a field goes between the slashes, as in cpu/event=0xc0,cmask=1,inv/")
    }

    /// Both sets, and the higher precision.
    pub(crate) fn and(self, other: Self) -> Self {
        Self { letters: self.letters | other.letters, precise: self.precise.max(other.precise) }
    }

    /// With more of perf's letters.
    pub(crate) fn with(self, letters: &str) -> Self {
        self.and(Self::parse(letters).unwrap_or_default())
    }

    /// With the letters of a later word or of its group: precision adds up, as in perf.
    pub(crate) fn inside(self, group: Self) -> Self {
        Self { precise: (self.precise + group.precise).min(MAX_PRECISE), ..self.and(group) }
    }

    pub(crate) fn without(self, letters: &str) -> Self {
        let gone = Self::default().with(letters);
        Self { letters: self.letters & !gone.letters, precise: if gone.precise > 0 { 0 } else { self.precise } }
    }

    #[inline]
    pub(crate) fn only(self, letters: &str) -> Self {
        let kept = Self::default().with(letters);
        Self { letters: self.letters & kept.letters, precise: if kept.precise > 0 { self.precise } else { 0 } }
    }

    #[inline]
    pub(crate) fn has(self, letter: char) -> bool {
        bit_of(letter).is_some_and(|bit| self.letters & bit != 0)
    }

    pub(crate) fn is_empty(self) -> bool {
        self == Self::default()
    }

    /// Naming any privilege level excludes those that are not named.
    pub(crate) fn names_levels(self) -> bool {
        self.has('u') || self.has('k') || self.has('h')
    }

    pub(crate) fn exclude_user(self) -> bool {
        self.names_levels() && !self.has('u')
    }

    pub(crate) fn exclude_kernel(self) -> bool {
        self.names_levels() && !self.has('k')
    }

    pub(crate) fn exclude_hv(self) -> bool {
        self.names_levels() && !self.has('h')
    }

    pub(crate) fn exclude_host(self) -> bool {
        self.has('G') && !self.has('H')
    }

    pub(crate) fn exclude_guest(self) -> bool {
        self.has('H') && !self.has('G')
    }

    /// From 0 to 3. `P`, the most that the host allows, is not in it.
    pub(crate) fn precise_ip(self) -> u8 {
        self.precise
    }
}

impl fmt::Display for Modifiers {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        for letter in LETTERS.iter().copied().map(char::from) {
            if self.has(letter) {
                f.write_char(letter)?;
            }
        }
        for _ in 0..self.precise {
            f.write_char('p')?;
        }
        Ok(())
    }
}

/// A letter's bit in `Modifiers::letters`.
#[inline]
fn bit_of(letter: char) -> Option<u16> {
    Some(1 << LETTERS.iter().position(|&listed| char::from(listed) == letter)?)
}
