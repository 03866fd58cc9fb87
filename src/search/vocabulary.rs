//! The synonyms of data/synonyms.tsv, and the concepts that they find in the words of a search.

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
const FILLER: &str = "a an and application are by can cause count counter do does event find for from get have how i in \
                      is it many measure much my number of on or program rate ratio show that the there to total \
                      use what which with";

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

/// The stems of every phrase of data/synonyms.tsv, sorted for a binary search.
pub(super) struct Vocabulary(Vec<(Vec<&'static str>, &'static SynonymRow)>);

impl Vocabulary {
    pub(super) fn new() -> Self {
        let mut known: Vec<(Vec<_>, _)> = Vec::new();
        for row in SYNONYMS {
            known.extend(phrases(row.words).map(|phrase| (words(phrase).map(stem).collect(), row)));
        }
        known.sort_by(|a, b| a.0.cmp(&b.0));
        Self(known)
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
        if !concepts.iter().all(|concept| is_filler(&concept.text)) {
            concepts.retain(|concept| !is_filler(&concept.text));
        }
        concepts
    }

    /// The number of words in the longest known phrase that the stems start with, and that phrase's row.
    fn longest_phrase(&self, stems: &[&str]) -> Option<(usize, &'static SynonymRow)> {
        (1..=LONGEST_PHRASE.min(stems.len())).rev().find_map(|length| {
            let index = self.0.binary_search_by(|(known, _)| known[..].cmp(&stems[..length])).ok()?;
            Some((length, self.0[index].1))
        })
    }
}

/// The phrases of one cell of a data file.
pub(super) fn phrases(cell: Text) -> impl Iterator<Item = &'static str> {
    cell.as_str().split_terminator(", ")
}

fn is_filler(word: &str) -> bool {
    FILLER.split_whitespace().any(|filler| word == filler || word.strip_suffix('s') == Some(filler))
}
