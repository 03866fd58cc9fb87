//! Names that mean the same event, or a similar one, on other CPUs and in other tools.

use itertools::Itertools;

use super::statics::{Text, sheet};
use crate::order::{Order, equal_run};

/// How close two events are.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Likeness {
    /// One event under another name.
    Same,
    /// The nearest thing, which counts something a little different.
    Similar,
}

/// A row of data/renames.tsv.
struct RenameSet {
    likeness: Likeness,
    names: Text,
    note: Text,
}

/// A name of a set, in lower case and without separators.
struct RenameMember {
    key: Text,
    set: u16,
}

static SETS: &[RenameSet] = sheet!("rename-sets");
/// Sorted by key.
static MEMBERS: &[RenameMember] = sheet!("rename-members");

/// Longer than any event's name. Patterns can multiply a made-up name without end, so both it and their number are bounded.
const LONGEST_NAME: usize = 128;
const MOST_SPELLINGS: usize = 64;

/// What may stand for an event elsewhere. Patterns also give names that no table has.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Relative {
    /// One name, or several whose counts add up.
    pub names: Vec<String>,
    pub likeness: Likeness,
    /// What still differs, if anything is known to.
    pub note: Option<&'static str>,
}

/// The other names of an event and then the similar events, best first. Compare them with [`same_name`].
pub(crate) fn equivalents(name: &str) -> Vec<(String, Likeness)> {
    let mut found: Vec<(String, Likeness)> = Vec::new();
    for Relative { mut names, likeness, .. } in relatives(name) {
        if likeness == Likeness::Similar {
            names = names.iter().flat_map(|name| spellings(name)).map(|(name, _)| name).collect();
        }
        for name in names {
            if !found.iter().any(|(known, _)| same_name(known, &name)) {
                found.push((name, likeness));
            }
        }
    }
    found
}

/// As [`equivalents`], with sums and notes. Each similar event comes under one name; [`spellings`] gives the others.
pub(crate) fn relatives(name: &str) -> Vec<Relative> {
    let same_event = spellings(name);
    let mut found = Vec::new();
    for (name, note) in &same_event[1..] {
        found.push(Relative { names: vec![name.clone()], likeness: Likeness::Same, note: *note });
    }
    let mut sets: Vec<_> = same_event.iter().flat_map(|(name, _)| sets_of(name, Likeness::Similar)).collect();
    sets.order_by_key(|&(set, _)| set);
    for (set, captures) in sets {
        let set = &SETS[set];
        for sum in set.names.split_ascii_whitespace() {
            let names: Vec<_> = sum.split('+').map(|pattern| filled(pattern, &captures)).collect();
            let is_same_event = names.len() == 1 && same_event.iter().any(|(name, _)| same_name(name, &names[0]));
            if !is_same_event && !found.iter().any(|known| known.names == names) {
                found.push(Relative { names, likeness: Likeness::Similar, note: set.note() });
            }
        }
    }
    found
}

/// The name itself, and then every other name of the same event, each with a note if something still differs.
pub(crate) fn spellings(name: &str) -> Vec<(String, Option<&'static str>)> {
    let mut found = vec![(name.to_owned(), None)];
    let mut next = 0;
    while next < found.len().min(MOST_SPELLINGS) {
        let (name, note) = found[next].clone();
        for (set, captures) in sets_of(&name, Likeness::Same) {
            let set = &SETS[set];
            for other in set.names.split_ascii_whitespace().map(|pattern| filled(pattern, &captures)) {
                if !found.iter().any(|(known, _)| same_name(known, &other)) {
                    found.push((other, note.or(set.note())));
                }
            }
        }
        next += 1;
    }
    found
}

/// Whether two names are equal but for case, `_`, `.` and `:`.
pub(crate) fn same_name(a: &str, b: &str) -> bool {
    // The names of one event mostly start alike and differ at the end.
    letters(a).rev().eq(letters(b).rev())
}

/// The bytes that count in a name, in lower case.
fn letters(name: &str) -> impl DoubleEndedIterator<Item = u8> {
    name.bytes().filter(|&byte| counts(byte)).map(|byte| byte.to_ascii_lowercase())
}

fn counts(byte: u8) -> bool {
    !matches!(byte, b'_' | b'.' | b':')
}

impl RenameSet {
    fn note(&self) -> Option<&'static str> {
        (!self.note.is_empty()).then_some(self.note.as_str())
    }
}

/// The sets that hold a name, each with the text that its `*`s stand for.
fn sets_of(name: &str, likeness: Likeness) -> Vec<(usize, Vec<&str>)> {
    if name.len() > LONGEST_NAME || !name.is_ascii() {
        return Vec::new();
    }
    let mut key = Vec::with_capacity(name.len());
    key.extend(letters(name));
    let mut matches = Vec::new();
    let members = members_starting_with(Some(&b'*')).iter().chain(members_starting_with(key.first()));
    for member in members.filter(|member| SETS[usize::from(member.set)].likeness == likeness) {
        // Most patterns fail at their last letter, and `capture` would try every way to get there.
        let last = member.key.as_bytes().last();
        let has_last_letter = last == key.last() || last == Some(&b'*');
        let mut captures = Vec::new();
        if has_last_letter && capture(member.key.as_bytes(), &key, 0, &mut captures) {
            matches.push((usize::from(member.set), std::cmp::Reverse(member.key.len()), captures));
        }
    }
    // Only a set's longest pattern counts: UOPS_DISPATCHED_PORT.PORT_0 also fits UOPS_DISPATCHED.PORT_*.
    matches.order();
    matches.dedup_by_key(|(set, ..)| *set);
    let place = |letter: usize| name.bytes().positions(counts).nth(letter).unwrap_or_default();
    let text = |(start, end): (usize, usize)| &name[place(start)..=place(end - 1)];
    matches.into_iter().map(|(set, _, captures)| (set, captures.into_iter().rev().map(text).collect())).collect()
}

fn members_starting_with(start: Option<&u8>) -> &'static [RenameMember] {
    equal_run(MEMBERS, |member| member.key.as_bytes().first().cmp(&start))
}

/// Matches a key from `at` on, and gives the span that each `*` took, the last first.
fn capture(pattern: &[u8], key: &[u8], at: usize, spans: &mut Vec<(usize, usize)>) -> bool {
    match pattern.split_first() {
        None => at == key.len(),
        Some((b'*', rest)) => {
            let end = (at + 1..=key.len()).find(|&end| capture(rest, key, end, spans));
            spans.extend(end.map(|end| (at, end)));
            end.is_some()
        }
        Some((letter, rest)) => key.get(at) == Some(letter) && capture(rest, key, at + 1, spans),
    }
}

/// A pattern with a captured text in place of each `*`.
fn filled(pattern: &str, captures: &[&str]) -> String {
    pattern.split('*').zip(captures.iter().chain([&""])).flat_map(|(fixed, captured)| [fixed, captured]).collect()
}
