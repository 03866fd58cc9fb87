//! The concepts that a search asks for, and how well a text matches each of them.

use super::vocabulary::{Concept, Vocabulary, phrases};
use super::word_starts::WordStarts;
use super::words::{is_negation, last_word, stem, words};
use crate::diagnostic::{Code, Diagnostic};
use crate::syntax::MAX_EVENT_BYTES;

/// A shorter word is too likely to start, or to resemble, an unrelated one.
const SHORTEST_GUESS: usize = 4;

/// The weight of a match of the user's very word.
const TYPED: f32 = 1.0;
/// The weight of a match of a synonym.
const SYNONYM: f32 = 0.95;
/// The weight of a longer word that starts with the user's.
const STARTS_WITH: f32 = 0.7;
/// The weight of a match of a related phrase.
const RELATED: f32 = 0.5;
/// What is left of a weight after a negation, as in NOT_TAKEN.
const NEGATED: f32 = 0.4;

const MAX_CONCEPTS: usize = 16;

/// How well a text matches each concept of a query, from 0 to 1.
pub(super) type Weights = [f32; MAX_CONCEPTS];

pub(super) struct Query {
    pub concepts: Vec<Concept>,
    phrases: Vec<Phrase>,
    word_starts: WordStarts,
    /// If the search has a negation itself, one in an event's name is no drawback.
    has_negation: bool,
}

impl Query {
    pub(super) fn new(text: &str, vocabulary: &Vocabulary) -> Result<Self, Diagnostic> {
        let too_long = || Diagnostic::error(Code::TooLong, "a search is limited to 16 words and 4 KiB");
        if text.len() > MAX_EVENT_BYTES {
            return Err(too_long());
        }
        let mut query = Self {
            concepts: Vec::new(),
            phrases: Vec::new(),
            word_starts: WordStarts::new(),
            has_negation: words(text).any(is_negation),
        };
        for concept in vocabulary.concepts(text) {
            if !query.has(&concept) {
                query.add_phrases(query.concepts.len(), &concept);
                query.concepts.push(concept);
            }
        }
        if query.concepts.len() > MAX_CONCEPTS { Err(too_long()) } else { Ok(query) }
    }

    /// Takes a concept for a misspelling of a known word, if there is one, and returns that word.
    pub(super) fn correct(&mut self, index: usize) -> Option<String> {
        if self.concepts[index].text.len() <= SHORTEST_GUESS {
            return None;
        }
        let corrected = self.concepts[index].corrected()?;
        self.concepts[index].synonyms = corrected.synonyms;
        self.add_phrases(index, &corrected);
        Some(corrected.text)
    }

    /// Whether it has all of these concepts, in any order.
    pub(super) fn has_all(&self, concepts: &[Concept]) -> bool {
        concepts.iter().all(|concept| self.has(concept))
    }

    /// Whether a name has a word for each concept, and not just a related one.
    pub(super) fn is_met_by(&self, name: &str) -> bool {
        let mut weights = Weights::default();
        self.weigh(name, 1.0, &mut weights);
        weights[..self.concepts.len()].iter().all(|&weight| weight > RELATED)
    }

    /// Whether a text matches any of the concepts.
    pub(super) fn is_touched_by(&self, text: &str) -> bool {
        self.word_starts.within(text).any(|start| self.matches_at(text, start).next().is_some())
    }

    /// Raises each concept's weight to that of its best match in a text, times the text's `importance`.
    pub(super) fn weigh(&self, text: &str, importance: f32, weights: &mut Weights) {
        for start in self.word_starts.within(text) {
            for (phrase, weight) in self.matches_at(text, start) {
                weights[phrase.concept] = weights[phrase.concept].max(weight * importance);
            }
        }
    }

    /// The share of a name's words that are part of a match, counting each by the weight of that match.
    pub(super) fn coverage(&self, name: &str) -> f32 {
        let mut word_weights = vec![0.0_f32; words(name).count()];
        for start in self.word_starts.within(name) {
            let words_before = words(&name[..start]).count();
            for (phrase, weight) in self.matches_at(name, start) {
                for covered in &mut word_weights[words_before..][..phrase.stems.len()] {
                    *covered = covered.max(weight);
                }
            }
        }
        word_weights.iter().sum::<f32>() / word_weights.len().max(1) as f32
    }

    /// Each phrase that starts with the word at this offset, and the weight of its match.
    fn matches_at(&self, text: &str, start: usize) -> impl Iterator<Item = (&Phrase, f32)> {
        let mut following = words(&text[start..]);
        let word = following.next().unwrap_or_default();
        let first_letter = text.as_bytes()[start].to_ascii_lowercase();
        self.phrases.iter().filter(move |phrase| phrase.first_letter == first_letter).filter_map(move |phrase| {
            let weight = phrase.weight_at(word, following.clone())?;
            let is_negated = !self.has_negation && is_negation(last_word(&text[..start]));
            Some((phrase, if is_negated { weight * NEGATED } else { weight }))
        })
    }

    fn has(&self, concept: &Concept) -> bool {
        self.concepts.iter().any(|known| known.key() == concept.key())
    }

    /// Adds every way to write the concept that has this index.
    fn add_phrases(&mut self, index: usize, concept: &Concept) {
        if let Some(row) = concept.synonyms {
            for phrase in phrases(row.words) {
                self.add_phrase(index, phrase, SYNONYM);
            }
            for phrase in phrases(row.related) {
                self.add_phrase(index, phrase, RELATED);
            }
        }
        self.add_phrase(index, &concept.text, TYPED);
    }

    fn add_phrase(&mut self, concept: usize, phrase: &str, weight: f32) {
        let stems: Vec<_> = words(phrase).map(|word| stem(word).to_owned()).collect();
        if let Some(first) = stems.first() {
            self.word_starts.insert(first);
            let first_letter = first.as_bytes()[0].to_ascii_lowercase();
            self.phrases.push(Phrase { first_letter, stems, concept, weight });
        }
    }
}

/// One way to write a concept.
struct Phrase {
    first_letter: u8,
    stems: Vec<String>,
    /// An index into `Query::concepts`.
    concept: usize,
    weight: f32,
}

impl Phrase {
    /// The weight of the match, if the phrase starts at this word of a text and goes on in the following ones.
    fn weight_at<'a>(&self, word: &str, mut following: impl Iterator<Item = &'a str>) -> Option<f32> {
        let (first, others) = self.stems.split_first()?;
        if !word.as_bytes().get(..first.len())?.eq_ignore_ascii_case(first.as_bytes()) {
            return None;
        }
        if stem(word).len() != first.len() {
            let may_be_prefix = self.weight == TYPED && others.is_empty() && first.len() >= SHORTEST_GUESS;
            return may_be_prefix.then_some(STARTS_WITH);
        }
        for expected in others {
            if !stem(following.next()?).eq_ignore_ascii_case(expected) {
                return None;
            }
        }
        Some(self.weight)
    }
}
