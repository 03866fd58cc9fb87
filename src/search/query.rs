//! The concepts that a search asks for, and how well a text matches each of them.

use super::vocabulary::{Concept, Vocabulary, phrases};
use super::words::{is_negation, stem, words};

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

pub(super) struct Query {
    pub concepts: Vec<Concept>,
    phrases: Vec<Phrase>,
    first_letters: FirstLetters,
    /// If the search has a negation itself, one in an event's name is no drawback.
    has_negation: bool,
}

impl Query {
    pub(super) fn new(text: &str, vocabulary: &Vocabulary) -> Self {
        let mut query = Self {
            concepts: Vec::new(),
            phrases: Vec::new(),
            first_letters: FirstLetters::default(),
            has_negation: words(text).any(is_negation),
        };
        for concept in vocabulary.concepts(text) {
            if !query.has(&concept) {
                query.add_phrases(query.concepts.len(), &concept);
                query.concepts.push(concept);
            }
        }
        query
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
        let mut weights = vec![0.0; self.concepts.len()];
        self.weigh(name, 1.0, &mut weights);
        weights.iter().all(|&weight| weight > RELATED)
    }

    /// Raises each concept's weight to that of its best match in a text, times the text's `importance`.
    ///
    /// Returns how many of the text's words are part of a match, counting each by the weight of that match.
    pub(super) fn weigh(&self, text: &str, importance: f32, weights: &mut [f32]) -> f32 {
        let mut matched_words = 0.0;
        // A phrase of several words also covers the words after its first.
        let (mut covered_words, mut covering_weight) = (0, 0.0_f32);
        let mut is_negated = false;
        let mut rest = words(text);
        while let Some(word) = rest.next() {
            if self.first_letters.may_contain(word) {
                for phrase in &self.phrases {
                    let Some(mut weight) = phrase.weight_at(word, rest.clone()) else { continue };
                    if is_negated && !self.has_negation {
                        weight *= NEGATED;
                    }
                    weights[phrase.concept] = weights[phrase.concept].max(weight * importance);
                    covering_weight = covering_weight.max(weight);
                    covered_words = phrase.stems.len().max(covered_words);
                }
            }
            is_negated = is_negation(word);
            matched_words += covering_weight;
            covered_words = covered_words.saturating_sub(1);
            if covered_words == 0 {
                covering_weight = 0.0;
            }
        }
        matched_words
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
        self.first_letters.insert(words(phrase).next().unwrap_or_default());
        let stems = words(phrase).map(|word| stem(word).to_owned()).collect();
        self.phrases.push(Phrase { stems, concept, weight });
    }
}

/// One way to write a concept.
struct Phrase {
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

/// The pairs of letters that phrases start with. A search reads megabytes, and this rules out most words at once.
///
/// There is an element for each first letter, and in it a bit for each second letter.
#[derive(Default)]
struct FirstLetters([u32; 32]);

impl FirstLetters {
    fn insert(&mut self, word: &str) {
        let (element, bit) = Self::position(word);
        self.0[element] |= bit;
    }

    fn may_contain(&self, word: &str) -> bool {
        let (element, bit) = Self::position(word);
        self.0[element] & bit != 0
    }

    /// The low five bits are the same in both cases of a letter. A digit that shares them only costs a closer look.
    fn position(word: &str) -> (usize, u32) {
        let letter = |index: usize| word.as_bytes().get(index).map_or(0, |byte| byte & 0b1_1111);
        (letter(0).into(), 1 << letter(1))
    }
}
