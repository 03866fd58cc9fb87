//! Weighs the words of documents, and looks them up.

use std::borrow::Cow;

use bytemuck::{Pod, Zeroable};
use rustc_hash::FxHashMap;

use super::text::{stem, words};
use super::vocabulary::{Phrase, Role, Vocabulary};
use crate::order::Order;
use crate::table::Span;

/// The weight of a word of the name.
const IN_NAME: f32 = 100.0;
/// What a term gains if it is the whole name, or a share of that. It puts general events before special ones.
const WHOLE_NAME: f32 = 65.0;
/// The weight of a word of the short description, or of the PMU's name.
const IN_BRIEF: f32 = 60.0;
/// The weight of a word of the long description.
const IN_DETAILS: f32 = 25.0;
/// The factor for a phrase that is only related to the term.
const RELATED: f32 = 0.5;
/// The factor after a negation, as in NOT_TAKEN.
const NEGATED: f32 = 0.4;
/// A family of events may have this many members before each of them weighs less.
const SMALL_FAMILY: usize = 8;
/// What each member then loses whenever the family doubles, so that one family does not fill the list.
const CROWDING: f32 = 0.05;

/// The texts of an event, a metric or a recipe.
#[derive(Clone, Copy, Default)]
pub(crate) struct Document<'a> {
    pub name: &'a str,
    pub pmu: &'a str,
    pub brief: &'a str,
    pub details: &'a str,
}

impl<'a> Document<'a> {
    /// What it shares with its near variants. The boxes have an event for each rank, port and channel.
    fn family(self) -> Cow<'a, str> {
        let start = self.name.split(['.', ':']).next().unwrap_or_default();
        if start.starts_with("UNC_") { start.replace(char::is_numeric, "").into() } else { start.into() }
    }
}

/// A document's number, and below it a byte for the weight that a term has there.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(transparent)]
pub(crate) struct Posting(u32);

impl Posting {
    fn new(document: usize, weight: u8) -> Self {
        Self((document as u32) << u8::BITS | u32::from(weight))
    }

    pub(crate) fn document(self) -> usize {
        (self.0 >> u8::BITS) as usize
    }

    pub(crate) fn weight(self) -> u8 {
        self.0 as u8
    }
}

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct TermEntry {
    key: Span,
    postings: Span,
}

/// The terms of one list of documents.
pub(crate) struct WordIndex {
    pub pool: Cow<'static, str>,
    /// Sorted by their keys.
    pub terms: Cow<'static, [TermEntry]>,
    pub postings: Cow<'static, [Posting]>,
}

impl WordIndex {
    pub(crate) fn of<'a>(vocabulary: Vocabulary<'a>, documents: &[Document<'a>]) -> Self {
        let mut builder = IndexBuilder::new(vocabulary);
        builder.add(documents);
        builder.finish()
    }

    /// The documents that have a term, in their order.
    pub(crate) fn find(&self, key: &str) -> &[Posting] {
        match self.terms.binary_search_by_key(&key, |term| &self.pool[term.key.range()]) {
            Ok(position) => &self.postings[self.terms[position].postings.range()],
            Err(_) => &[],
        }
    }

    pub(crate) fn keys(&self) -> impl Iterator<Item = &str> {
        self.terms.iter().map(|term| &self.pool[term.key.range()])
    }
}

/// One place in a text where a term stands.
#[derive(Clone, Copy)]
struct Occurrence {
    /// An index into `IndexBuilder::keys`.
    term: u32,
    /// From 0 to 1.
    strength: f32,
    /// The share of the text's words that it takes.
    share: f32,
}

/// What is known of a word wherever it stands.
#[derive(Clone, Copy)]
struct Word {
    /// A run of `IndexBuilder::phrases`: the synonyms and related phrases that it may start.
    phrases: Span,
    /// The term of its stem, unless a row of synonyms stands for it.
    own_term: Option<u32>,
    is_filler: bool,
}

/// Indexes any number of lists of documents, which then share one pool.
pub(crate) struct IndexBuilder<'a> {
    vocabulary: Vocabulary<'a>,
    pool: String,
    keys: Vec<Span>,
    term_of_key: FxHashMap<Box<str>, u32>,
    known_words: FxHashMap<Box<str>, Word>,
    /// Each with its term.
    phrases: Vec<(Phrase<'a>, u32)>,
    /// Each text has a run of `occurrences`. Most texts are in the tables of several CPUs.
    known_texts: FxHashMap<(&'a str, bool), Span>,
    occurrences: Vec<Occurrence>,
    terms: Vec<TermEntry>,
    postings: Vec<Posting>,
}

impl<'a> IndexBuilder<'a> {
    pub(crate) fn new(vocabulary: Vocabulary<'a>) -> Self {
        Self {
            vocabulary,
            pool: String::new(),
            keys: Vec::new(),
            term_of_key: FxHashMap::default(),
            known_words: FxHashMap::default(),
            phrases: Vec::new(),
            known_texts: FxHashMap::default(),
            occurrences: Vec::new(),
            terms: Vec::new(),
            postings: Vec::new(),
        }
    }

    /// Indexes a list, and gives the run of terms that is its own.
    pub(crate) fn add(&mut self, documents: &[Document<'a>]) -> Span {
        // Growing these maps step by step would take a tenth of the time.
        self.known_texts.reserve(2 * documents.len());
        self.known_words.reserve(2 * documents.len());
        self.term_of_key.reserve(2 * documents.len());
        let mut by_term: Vec<Vec<Posting>> = Vec::new();
        for (number, (document, factor)) in documents.iter().zip(crowding_factors(documents)).enumerate() {
            let details = if document.details == document.brief { "" } else { document.details };
            let texts =
                [(document.name, IN_NAME), (document.pmu, IN_BRIEF), (document.brief, IN_BRIEF), (details, IN_DETAILS)];
            for (text, importance) in texts.into_iter().filter(|(text, _)| !text.is_empty()) {
                let is_name = importance == IN_NAME;
                for &Occurrence { term, strength, share } in self.occurrences(text, is_name) {
                    let weight = strength * factor * if is_name { IN_NAME + WHOLE_NAME * share } else { importance };
                    let term = term as usize;
                    if term >= by_term.len() {
                        by_term.resize(term + 1, Vec::new());
                    }
                    let posting = Posting::new(number, weight as u8);
                    match by_term[term].last_mut() {
                        Some(last) if last.document() == number => last.0 = last.0.max(posting.0),
                        _ => by_term[term].push(posting),
                    }
                }
            }
        }

        let first = self.terms.len();
        for (postings, &key) in by_term.iter().zip(&self.keys).filter(|(postings, _)| !postings.is_empty()) {
            let start = self.postings.len();
            self.postings.extend_from_slice(postings);
            self.terms.push(TermEntry { key, postings: Span::of(start..self.postings.len()) });
        }
        self.terms[first..].order_by_key(|term| &self.pool[term.key.range()]);
        Span::of(first..self.terms.len())
    }

    /// The terms of all lists, one run after another.
    pub(crate) fn finish(self) -> WordIndex {
        WordIndex { pool: self.pool.into(), terms: self.terms.into(), postings: self.postings.into() }
    }

    fn occurrences(&mut self, text: &'a str, is_name: bool) -> &[Occurrence] {
        if let Some(run) = self.known_texts.get(&(text, is_name)) {
            return &self.occurrences[run.range()];
        }
        let first = self.occurrences.len();
        self.read(text, is_name);
        self.known_texts.insert((text, is_name), Span::of(first..self.occurrences.len()));
        if is_name {
            join_shares(&mut self.occurrences[first..]);
        }
        &self.occurrences[first..]
    }

    /// Adds the occurrences of a text.
    fn read(&mut self, text: &str, is_name: bool) {
        let text = text.to_ascii_lowercase();
        let words = words(&text);
        let one_word = 1.0 / words.len() as f32;
        let mut strength = 1.0;
        for (position, &text) in words.iter().enumerate() {
            let word = match self.known_words.get(text) {
                Some(&word) => word,
                None => self.learn(text),
            };
            for &(phrase, term) in &self.phrases[word.phrases.range()] {
                if phrase.starts(&words[position..]) {
                    let strength = if phrase.role == Role::RELATED { strength * RELATED } else { strength };
                    self.occurrences.push(Occurrence { term, strength, share: one_word * phrase.length as f32 });
                }
            }
            if let Some(term) = word.own_term
                && (is_name || !word.is_filler)
            {
                self.occurrences.push(Occurrence { term, strength, share: one_word });
            }
            strength = if matches!(text, "no" | "not" | "non") { NEGATED } else { 1.0 };
        }
    }

    fn learn(&mut self, text: &str) -> Word {
        let (first_phrase, mut is_filler, mut is_synonym) = (self.phrases.len(), false, false);
        for phrase in self.vocabulary.starting_with(stem(text)) {
            is_filler |= phrase.role == Role::FILLER && phrase.is(text);
            is_synonym |= phrase.role == Role::SYNONYM && phrase.length == 1;
            if phrase.role == Role::SYNONYM || phrase.role == Role::RELATED {
                let term = self.term(phrase.term);
                self.phrases.push((phrase, term));
            }
        }
        let own_term = (!is_synonym).then(|| self.term(stem(text)));
        let word = Word { phrases: Span::of(first_phrase..self.phrases.len()), own_term, is_filler };
        self.known_words.insert(text.into(), word);
        word
    }

    fn term(&mut self, key: &str) -> u32 {
        if let Some(&term) = self.term_of_key.get(key) {
            return term;
        }
        let (term, start) = (self.keys.len() as u32, self.pool.len());
        self.pool.push_str(key);
        self.keys.push(Span::of(start..self.pool.len()));
        self.term_of_key.insert(key.into(), term);
        term
    }
}

/// A name that says a thing twice is more about it, as op_cache_hit_miss.op_cache_miss is about misses.
fn join_shares(occurrences: &mut [Occurrence]) {
    let each = occurrences.to_vec();
    for occurrence in occurrences {
        let alike = |other: &&Occurrence| (other.term, other.strength) == (occurrence.term, occurrence.strength);
        occurrence.share = each.iter().filter(alike).map(|other| other.share).sum::<f32>().min(1.0);
    }
}

/// For each document, what is left of its weights in a family of its size.
fn crowding_factors(documents: &[Document]) -> Vec<f32> {
    let families: Vec<_> = documents.iter().map(|document| document.family()).collect();
    let mut sizes: FxHashMap<&str, usize> = FxHashMap::default();
    for family in &families {
        *sizes.entry(family).or_default() += 1;
    }
    let doublings = |family: &Cow<str>| sizes[&**family].div_ceil(SMALL_FAMILY).ilog2();
    families.iter().map(|family| 1.0 - CROWDING * doublings(family) as f32).collect()
}
