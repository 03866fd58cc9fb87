//! Words after a name that read as modifiers, but also finish a longer name: `L1D_CACHE:RD` for `L1D_CACHE_RD`.

use super::resolver::{Resolved, Resolver};
use crate::diagnostic::Code;
use crate::event::{Event, Source};
use crate::syntax::{Modifiers, Word};

pub(super) struct LongerName {
    events: Vec<Event>,
    /// How many words it takes.
    length: usize,
}

impl Resolver<'_> {
    /// The longest name that has `_` before some of the words after the first `shortest`.
    pub(super) fn longer_name(&self, words: &[Word], shortest: usize) -> Option<LongerName> {
        for length in (shortest + 1..=longest_name(words, shortest)).rev() {
            let (name, last) = (words[0].through(words[length - 1]), words[length - 1]);
            let found =
                self.spelt_loosely(name.text).or_else(|| self.armv8_common(&name.text.replace([':', '.'], "_")));
            let Some(Ok(events)) = found else { continue };
            // A word that is a sub-event in its own right needs no help from here.
            if self.vendor(name.text).is_some() || self.is_libpfm_umask(words[0], last) {
                return None;
            }
            if events[0].name.rsplit(['_', '.']).next().is_some_and(|end| last.is(end)) {
                return Some(LongerName { events, length });
            }
        }
        None
    }

    /// The longer name's events, if the words that finish it are more likely a part of it than modifiers.
    pub(super) fn as_longer_name(&mut self, longer: &LongerName, words: &[Word], shortest: usize) -> Option<Resolved> {
        if !words[shortest..longer.length].iter().all(|&word| looks_like_sub_event(word)) {
            return None;
        }
        let name = words[0].through(words[longer.length - 1]);
        self.note_loose_match(name.text, &longer.events[0]);
        Some(self.with_attributes(longer.events.clone(), &words[longer.length..]))
    }

    /// Warns where words that became modifiers of `event` may have been meant as a part of its name.
    pub(super) fn warn_of_lost_sub_event(&mut self, event: &Event, longer: Option<LongerName>, words: &[Word]) {
        if let Some(LongerName { events, length }) = longer {
            if events.iter().all(|other| other.name != event.name && !other.has_same_code(event)) {
                let (word, name) = (words[length - 1], &events[0].name);
                let message = format!("`{word}` is read as a modifier of {}; {name} is another event", event.name);
                let warning = word.warning(Code::AmbiguousModifier, message);
                self.add_diagnostic(warning.with_help(format!("write {name} if you mean that")));
            }
            return;
        }
        if !matches!(event.source, Source::Vendor | Source::Libpfm | Source::Architectural) {
            return;
        }
        for &word in &words[1..] {
            let became_modifiers = word.text.chars().all(|letter| event.modifiers.has(letter));
            if looks_like_sub_event(word) && became_modifiers && !["GH", "HG"].contains(&word.text) {
                let message = format!("{} has no sub-event `{word}`, so that is read as perf's modifiers", event.name);
                self.add_diagnostic(word.warning(Code::AmbiguousModifier, message));
            }
        }
    }
}

/// The most words that a name of at least `shortest` can take. A word with a value is never a part of it.
pub(super) fn longest_name(words: &[Word], shortest: usize) -> usize {
    shortest + words[shortest..].iter().take_while(|word| word.find(b"=").is_none()).count()
}

/// People seldom combine perf's capital modifiers, and often write a sub-event in capitals.
fn looks_like_sub_event(word: Word) -> bool {
    word.text.len() > 1
        && word.text.bytes().all(|byte| byte.is_ascii_uppercase())
        && Modifiers::parse(word.text).is_some()
}
