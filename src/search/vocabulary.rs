//! The synonyms of data/synonyms.tsv, and the concepts that they find in the words of a search.

use std::sync::LazyLock;

use itertools::Itertools;

use super::words::{stem, words};
use crate::catalog::{Text, sheet};

/// A row of data/synonyms.tsv.
pub(super) struct SynonymRow {
    /// Phrases that all mean the same.
    pub words: Text,
    /// Phrases that only point the same way.
    pub related: Text,
}

static SYNONYMS: &[SynonymRow] = sheet!("synonyms");

/// Words that belong to the question, and say nothing about the event.
const FILLER: &str = "a about actually after am an and app application are at be because been being between by can \
                      cause check could count counter did do does doing due during each event ever every find for \
                      from get getting give go goes going got had happen happening has have having how i if in into is it \
                      keep know let ll look looking lot make making many me measure much my need number occur of often \
                      on or our please program rate ratio really s see seeing should show so some suffer suffering \
                      t tell than that the their them there these they this to too total up use used using ve want was we \
                      were what when where whether which who why will with would you your";

/// In a whole sentence, these words name the user's program or machine, and not a part of the CPU.
const VAGUE: &str = "all amount any benchmark binary code computer cpu data effect enough function hot job loop machine \
                     percent percentage problem process server share slow software spend spending spent system \
                     thread time well work workload";
/// A text with this many filler words is a sentence.
const FILLERS_OF_SENTENCE: usize = 2;

/// The most words that a phrase of the vocabulary has.
const LONGEST_PHRASE: usize = 4;

/// One thing that a search asks for, such as the last-level cache.
pub(super) struct Concept {
    /// The user's word or phrase for it.
    pub text: String,
    pub synonyms: Option<&'static SynonymRow>,
}

impl Concept {
    /// Synonyms have the same key.
    pub(super) fn key(&self) -> &str {
        self.synonyms.and_then(|row| phrases(row.words).next()).unwrap_or(stem(&self.text))
    }

    /// The concept of a known word that is one typing mistake away from this one.
    pub(super) fn corrected(&self) -> Option<Self> {
        let is_near = |word: &&str| strsim::osa_distance(stem(word), stem(&self.text)) == 1;
        SYNONYMS.iter().find_map(|row| {
            let word = phrases(row.words).find(is_near)?;
            Some(Self { text: word.to_owned(), synonyms: Some(row) })
        })
    }
}

/// Stems of a phrase. Those that it is too short for are empty.
type Stems<'a> = [&'a str; LONGEST_PHRASE];

/// The words that a search knows. Each list is sorted, for a binary search.
pub(super) struct Vocabulary {
    /// Every phrase of data/synonyms.tsv.
    phrases: Vec<(Stems<'static>, &'static SynonymRow)>,
    filler: Vec<&'static str>,
    vague: Vec<&'static str>,
}

pub(super) static VOCABULARY: LazyLock<Vocabulary> = LazyLock::new(Vocabulary::new);

impl Vocabulary {
    fn new() -> Self {
        let mut known = Vec::new();
        for row in SYNONYMS {
            known.extend(phrases(row.words).filter_map(|phrase| Some((padded(words(phrase).map(stem))?, row))));
        }
        known.sort_by_key(|&(stems, _)| stems);
        Self { phrases: known, filler: words(FILLER).sorted().collect(), vague: words(VAGUE).sorted().collect() }
    }

    /// Whether a text is a question in plain words, and not a few terms of the field.
    pub(super) fn is_sentence(&self, text: &str) -> bool {
        let fillers = text.split_whitespace().filter(|word| is_among(&self.filler, &word.to_ascii_lowercase()));
        fillers.count() >= FILLERS_OF_SENTENCE
    }

    /// The longest known phrases of a text, and its other words. Filler is left out, unless there is nothing else.
    pub(super) fn concepts(&self, text: &str) -> Vec<Concept> {
        let text = text.to_ascii_lowercase();
        let words: Vec<_> = words(&text).collect();
        let stems: Vec<_> = words.iter().map(|word| stem(word)).collect();
        let mut concepts = Vec::new();
        let mut start = 0;
        while start < words.len() {
            let (length, synonyms) = match self.longest_phrase(&stems[start..]) {
                Some((length, row)) => (length, Some(row)),
                None => (1, None),
            };
            concepts.push(Concept { text: words[start..start + length].join(" "), synonyms });
            start += length;
        }
        for ignored in [&self.filler].into_iter().chain(self.is_sentence(&text).then_some(&self.vague)) {
            if !concepts.iter().all(|concept| is_among(ignored, &concept.text)) {
                concepts.retain(|concept| !is_among(ignored, &concept.text));
            }
        }
        concepts
    }

    /// The number of words in the longest known phrase that the stems start with, and that phrase's row.
    fn longest_phrase(&self, stems: &[&str]) -> Option<(usize, &'static SynonymRow)> {
        (1..=LONGEST_PHRASE.min(stems.len())).rev().find_map(|length| {
            let wanted = padded(stems[..length].iter().copied())?;
            let index = self.phrases.binary_search_by(|(known, _)| known.cmp(&wanted)).ok()?;
            Some((length, self.phrases[index].1))
        })
    }
}

/// The phrases of one cell of a data file.
pub(super) fn phrases(cell: Text) -> impl Iterator<Item = &'static str> {
    cell.as_str().split_terminator(", ")
}

/// Each row's phrases, which all mean the same.
pub(crate) fn synonyms() -> impl Iterator<Item = Vec<&'static str>> {
    SYNONYMS.iter().map(|row| phrases(row.words).collect())
}

/// None if there are more stems than a phrase may have.
fn padded<'a>(mut stems: impl Iterator<Item = &'a str>) -> Option<Stems<'a>> {
    let phrase = std::array::from_fn(|_| stems.next().unwrap_or_default());
    stems.next().is_none().then_some(phrase)
}

/// Whether a sorted list has a word or its singular.
fn is_among(list: &[&str], word: &str) -> bool {
    let singular = word.strip_suffix('s').filter(|singular| singular.len() > 2);
    [word].into_iter().chain(singular).any(|form| list.binary_search(&form).is_ok())
}
