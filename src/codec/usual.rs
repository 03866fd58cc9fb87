//! A short cut for most inputs: a core event of the vendor's, with at most the modifiers that all dialects agree on.

use super::resolve::Resolver;
use super::{Encoding, from_entry};
use crate::syntax::{MAX_EVENT_BYTES, Word};

impl Resolver<'_> {
    /// None if the input must take the long way, which gives the same for those that need not.
    pub fn usual(&mut self, input: &str) -> Option<Vec<Encoding>> {
        let [core] = self.target.cores() else { return None };
        let name = &input[..name_length(input.as_bytes())];
        let (mut found, mut count) = (None, 0);
        core.tables().each_named(name, |entry| (found, count) = (Some(entry), count + 1));
        let events = vec![from_entry(core, found.filter(|&entry| count == 1 && entry.pmu().is_empty())?).ok()?];
        if name.len() == input.len() {
            return Some(events);
        }
        if input.len() > MAX_EVENT_BYTES {
            return None;
        }
        self.with_attributes(events, &Word::whole(input).from(name.len() + 1).split(b":")).ok()
    }
}

fn name_length(mut input: &[u8]) -> usize {
    // Longer counter masks take the long way, since to libpfm a leading 0 means octal.
    while let [rest @ .., b':', b'u' | b'k' | b'p']
    | [rest @ .., b':', b'p', b'p']
    | [rest @ .., b':', b'c', b'=', b'1'..=b'9'] = input
    {
        input = rest;
    }
    input.len()
}
