//! The phrases of data/synonyms.tsv and data/filler.tsv, and the terms that they find in a text.

use bytemuck::{Pod, Zeroable};

use super::text::{stem, words};
use crate::order::Order;
use crate::table::{Pool, Span};

/// A text with this many filler words is a sentence.
const FILLERS_OF_SENTENCE: usize = 2;

/// What a phrase is to a search.
#[derive(Clone, Copy, PartialEq, Eq, Pod, Zeroable)]
#[repr(transparent)]
pub(crate) struct Role(u32);

impl Role {
    /// It means the same as its term.
    pub(crate) const SYNONYM: Self = Self(0);
    /// It only points the same way as its term.
    pub(crate) const RELATED: Self = Self(1);
    /// It belongs to the question, and says nothing about the event.
    pub(crate) const FILLER: Self = Self(2);
    /// In a sentence it names the user's program or machine, and not a part of the CPU.
    pub(crate) const VAGUE: Self = Self(3);
}

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct PhraseRecord {
    /// The first bytes of its first stem. Records are sorted by it, since a number is quicker to compare than text.
    head: u64,
    text: Span,
    stems: Span,
    term: Span,
    length: u32,
    role: Role,
}

impl PhraseRecord {
    /// The records of phrases, each given with its role and with the phrase that names its term.
    #[allow(dead_code, reason = "the build script uses it")]
    pub(crate) fn compile(phrases: &[(&str, Role, &str)], pool: &mut Pool) -> Vec<Self> {
        let mut records = Vec::new();
        for &(text, role, term) in phrases {
            let (stems, term) = (stems(text), stems(term));
            records.push(Self {
                head: head(stems.first().unwrap_or(&"")),
                text: pool.add(text),
                stems: pool.add(&stems.join(" ")),
                term: pool.add(&term.join(" ")),
                length: stems.len() as u32,
                role,
            });
        }
        records.order_by_key(|record| record.head);
        records
    }
}

fn stems(phrase: &str) -> Vec<&str> {
    words(phrase).into_iter().map(stem).collect()
}

/// The stems after the first, if the first is this one.
fn after_stem<'a>(stems: &'a str, first: &str) -> Option<&'a str> {
    let rest = stems.strip_prefix(first)?;
    if rest.is_empty() { Some(rest) } else { rest.strip_prefix(' ') }
}

fn head(stem: &str) -> u64 {
    let mut bytes = [0; size_of::<u64>()];
    let length = stem.len().min(bytes.len());
    bytes[..length].copy_from_slice(&stem.as_bytes()[..length]);
    u64::from_be_bytes(bytes)
}

#[derive(Clone, Copy)]
pub(crate) struct Phrase<'a> {
    /// As the data file has it.
    pub text: &'a str,
    /// With a space between each two.
    pub stems: &'a str,
    pub term: &'a str,
    /// The number of its words.
    pub length: usize,
    pub role: Role,
}

/// One thing that a search asks for, such as the last-level cache.
pub(crate) struct Term {
    /// The user's word or phrase for it.
    pub typed: String,
    /// What the index has it under.
    pub key: String,
    pub is_in_vocabulary: bool,
}

/// What a search asks for.
pub(crate) struct Query {
    pub terms: Vec<Term>,
    /// Whether it is a question in plain words, and not a few terms of the field.
    pub is_sentence: bool,
}

#[derive(Clone, Copy)]
pub(crate) struct Vocabulary<'a> {
    pub pool: &'a str,
    pub records: &'a [PhraseRecord],
}

impl<'a> Vocabulary<'a> {
    pub(crate) fn phrases(self, role: Role) -> impl Iterator<Item = Phrase<'a>> {
        self.records.iter().filter(move |record| record.role == role).map(move |record| self.phrase(record))
    }

    fn phrase(self, record: &PhraseRecord) -> Phrase<'a> {
        let [text, stems, term] = [record.text, record.stems, record.term].map(|span| &self.pool[span.range()]);
        Phrase { text, stems, term, length: record.length as usize, role: record.role }
    }

    /// The phrases whose first word has this stem.
    pub(super) fn starting_with(self, stem: &str) -> impl Iterator<Item = Phrase<'a>> {
        let wanted = head(stem);
        let from = &self.records[self.records.partition_point(|record| record.head < wanted)..];
        let phrases =
            from.iter().take_while(move |record| record.head == wanted).map(move |record| self.phrase(record));
        phrases.filter(move |phrase| after_stem(phrase.stems, stem).is_some())
    }

    /// The longest synonyms in a text, and its other words. Filler is left out, unless there is nothing else.
    pub(crate) fn query(self, text: &str) -> Query {
        let text = text.to_ascii_lowercase();
        let words = words(&text);
        let mut terms = Vec::new();
        let mut start = 0;
        while start < words.len() {
            let mut longest = None;
            for phrase in self.starting_with(stem(words[start])) {
                let is_longer = longest.is_none_or(|longest: Phrase| phrase.length > longest.length);
                if phrase.role == Role::SYNONYM && is_longer && phrase.starts(&words[start..]) {
                    longest = Some(phrase);
                }
            }
            let (length, key) = longest.map_or((1, stem(words[start])), |phrase| (phrase.length, phrase.term));
            let typed = words[start..start + length].join(" ");
            terms.push(Term { typed, key: key.to_owned(), is_in_vocabulary: longest.is_some() });
            start += length;
        }

        let has_role = |term: &Term, role| {
            self.starting_with(stem(&term.typed)).any(|phrase| phrase.role == role && phrase.is(&term.typed))
        };
        let fillers = terms.iter().filter(|term| has_role(term, Role::FILLER)).count();
        let is_sentence = text.trim().contains(' ') && fillers >= FILLERS_OF_SENTENCE;
        for role in [Role::FILLER].into_iter().chain(is_sentence.then_some(Role::VAGUE)) {
            if !terms.iter().all(|term| has_role(term, role)) {
                terms.retain(|term| !has_role(term, role));
            }
        }
        Query { terms, is_sentence }
    }
}

impl Phrase<'_> {
    /// Whether some words start with it, given that the first of them fits.
    pub(super) fn starts(self, words: &[&str]) -> bool {
        let matched = |words: &[&str]| words.iter().try_fold(self.stems, |rest, word| after_stem(rest, stem(word)));
        self.length == 1 || words.get(..self.length).and_then(matched).is_some()
    }

    /// Whether a word is this very one or its plural. Stems would take RAT for "rate".
    pub(super) fn is(self, word: &str) -> bool {
        word == self.text || self.text.len() > 2 && word.strip_suffix('s') == Some(self.text)
    }
}
