//! Turns the words of a search into concepts, and finds those in text.

use crate::catalog::{Text, sheet};

/// A row of data/synonyms.tsv.
struct SynonymRow {
    words: Text,
    related: Text,
}

static SYNONYMS: &[SynonymRow] = sheet!("synonyms");

const FILLER: &str = "a an and application are by can cause count counter do does event find for from get have how i in \
                      is it many measure much my number of on or program rate ratio show that the there to total \
                      use what which with";
/// Shorter words are not taken for the start of a longer one, or for a slip.
const SHORTEST_GUESS: usize = 4;

// How well each kind of match stands for the concept.
const TYPED: f32 = 1.0;
const SYNONYM: f32 = 0.95;
const STARTS_WITH: f32 = 0.7;
const RELATED: f32 = 0.5;
/// As in NOT_TAKEN.
const NEGATED: f32 = 0.4;

/// One thing that a search asks for, such as the last-level cache.
pub(super) struct Concept {
    pub typed: String,
    /// Equal for all synonyms.
    key: String,
}

/// One way to write a concept.
struct Phrase {
    stems: Vec<String>,
    concept: usize,
    weight: f32,
}

pub(super) struct Query {
    pub concepts: Vec<Concept>,
    phrases: Vec<Phrase>,
    /// For each first letter of a phrase, one bit for each second letter. Most words of a text stop here.
    starts: [u32; 32],
    /// Whether it has a negation of its own.
    negates: bool,
}

impl Query {
    pub(super) fn new(text: &str, vocabulary: &Vocabulary) -> Self {
        let mut query =
            Self { concepts: Vec::new(), phrases: Vec::new(), starts: [0; 32], negates: words(text).any(is_negation) };
        for (typed, row) in vocabulary.split(text) {
            query.add(Concept { key: key(&typed, row), typed }, row);
        }
        query
    }

    fn add(&mut self, concept: Concept, row: Option<&SynonymRow>) {
        if self.concepts.iter().any(|known| known.key == concept.key) {
            return;
        }
        self.learn(self.concepts.len(), &concept.typed, row);
        self.concepts.push(concept);
    }

    fn learn(&mut self, concept: usize, own: &str, row: Option<&SynonymRow>) {
        let listed = |list: Text, weight| phrases(list).map(move |phrase| (phrase, weight));
        let others = row.into_iter().flat_map(|row| listed(row.words, SYNONYM).chain(listed(row.related, RELATED)));
        for (phrase, weight) in others.map(|(phrase, weight)| (phrase as &str, weight)).chain([(own, TYPED)]) {
            let (first, second) = start_of(words(phrase).next().unwrap_or_default());
            self.starts[first] |= second;
            self.phrases.push(Phrase {
                stems: words(phrase).map(|word| stem(word).to_owned()).collect(),
                concept,
                weight,
            });
        }
    }

    /// Takes a concept for a slip of a word that data/synonyms.tsv has, if there is one, and gives both.
    pub(super) fn correct(&mut self, concept: usize) -> Option<(String, &'static str)> {
        let typed = self.concepts[concept].typed.clone();
        let is_near = |word: &str| typed.len() > SHORTEST_GUESS && strsim::osa_distance(stem(word), stem(&typed)) == 1;
        let near = SYNONYMS.iter().find_map(|row| Some((phrases(row.words).find(|word| is_near(word))?, row)));
        let (word, row) = near?;
        self.concepts[concept].key = key(word, Some(row));
        self.learn(concept, word, Some(row));
        Some((typed, word))
    }

    /// Whether one of these questions asks for the same concepts.
    pub(super) fn is_one_of(&self, questions: Text, vocabulary: &Vocabulary) -> bool {
        phrases(questions).any(|question| {
            let asked = vocabulary.split(question);
            let is_ours = |(typed, row): &(String, _)| self.concepts.iter().any(|own| own.key == key(typed, *row));
            asked.len() == self.concepts.len() && asked.iter().all(is_ours)
        })
    }

    /// Raises each concept's weight to that of its best match in a text that is `worth` so much.
    /// Gives how many of the text's words are part of a match, each by its weight.
    pub(super) fn find(&self, text: &str, worth: f32, weights: &mut [f32]) -> f32 {
        let (mut matched, mut owed, mut best) = (0.0, 0, 0.0f32);
        let (mut rest, mut is_negated) = (words(text), false);
        while let Some(word) = rest.next() {
            let (first, second) = start_of(word);
            if self.starts[first] & second != 0 {
                for phrase in &self.phrases {
                    let Some(weight) = phrase.weight_at(word, rest.clone()) else { continue };
                    let weight = if is_negated && !self.negates { weight * NEGATED } else { weight };
                    weights[phrase.concept] = weights[phrase.concept].max(weight * worth);
                    best = best.max(weight);
                    owed = phrase.stems.len().max(owed);
                }
            }
            is_negated = is_negation(word);
            matched += best;
            owed = owed.saturating_sub(1);
            best = if owed == 0 { 0.0 } else { best };
        }
        matched
    }
}

impl Phrase {
    fn weight_at<'a>(&self, word: &str, mut rest: impl Iterator<Item = &'a str>) -> Option<f32> {
        let (first, others) = self.stems.split_first()?;
        if !word.as_bytes().get(..first.len())?.eq_ignore_ascii_case(first.as_bytes()) {
            return None;
        }
        if stem(word).len() != first.len() {
            let is_start = self.weight == TYPED && others.is_empty() && first.len() >= SHORTEST_GUESS;
            return is_start.then_some(STARTS_WITH);
        }
        others
            .iter()
            .all(|own| rest.next().is_some_and(|word| stem(word).eq_ignore_ascii_case(own)))
            .then_some(self.weight)
    }
}

/// The stems of every phrase of data/synonyms.tsv, sorted.
pub(super) struct Vocabulary(Vec<(Vec<&'static str>, &'static SynonymRow)>);

impl Vocabulary {
    const LONGEST_PHRASE: usize = 4;

    pub(crate) fn new() -> Self {
        let stems =
            |row: &'static SynonymRow| phrases(row.words).map(move |phrase| (words(phrase).map(stem).collect(), row));
        let mut known: Vec<(Vec<_>, _)> = SYNONYMS.iter().flat_map(stems).collect();
        known.sort_by(|a, b| a.0.cmp(&b.0));
        Self(known)
    }

    /// The longest known phrases of a text and its other words. Filler is left out, unless there is nothing else.
    fn split(&self, text: &str) -> Vec<(String, Option<&'static SynonymRow>)> {
        let text = text.to_ascii_lowercase();
        let words: Vec<_> = words(&text).collect();
        let stems: Vec<_> = words.iter().map(|word| stem(word)).collect();
        let mut found = Vec::new();
        let mut at = 0;
        while at < words.len() {
            let row = |len: usize| self.0.binary_search_by(|(own, _)| own[..].cmp(&stems[at..at + len])).ok();
            let longest = (1..=Self::LONGEST_PHRASE.min(words.len() - at)).rev().find_map(|len| Some((len, row(len)?)));
            let len = longest.map_or(1, |(len, _)| len);
            found.push((words[at..at + len].join(" "), longest.map(|(_, row)| self.0[row].1)));
            at += len;
        }
        let is_filler = |word: &str| {
            FILLER.split_whitespace().any(|filler| word.strip_suffix('s') == Some(filler) || word == filler)
        };
        if !found.iter().all(|(word, _)| is_filler(word)) {
            found.retain(|(word, _)| !is_filler(word));
        }
        found
    }
}

fn is_negation(word: &str) -> bool {
    ["no", "not", "non"].iter().any(|negation| word.eq_ignore_ascii_case(negation))
}

fn key(typed: &str, row: Option<&SynonymRow>) -> String {
    row.and_then(|row| phrases(row.words).next()).unwrap_or(stem(typed)).to_owned()
}

fn phrases(list: Text) -> impl Iterator<Item = &'static str> {
    list.as_str().split_terminator(", ")
}

/// The runs of ASCII letters and digits.
pub(super) fn words(mut text: &str) -> impl Iterator<Item = &str> + Clone {
    std::iter::from_fn(move || {
        text = &text[text.bytes().position(|byte| byte.is_ascii_alphanumeric())?..];
        let word;
        (word, text) = text.split_at(text.bytes().position(|byte| !byte.is_ascii_alphanumeric()).unwrap_or(text.len()));
        Some(word)
    })
}

/// A word without its ending: `miss` for misses and missed, `stor` for store and stores.
fn stem(word: &str) -> &str {
    let without = |len: usize, ending: &str, shortest: usize| {
        let start = len.checked_sub(ending.len()).filter(|&start| start >= shortest)?;
        word[start..len].eq_ignore_ascii_case(ending).then_some(start)
    };
    let len =
        ["ing", "es", "ed", "e"].into_iter().find_map(|ending| without(word.len(), ending, 3)).unwrap_or(word.len());
    &word[..without(len, "s", 2).filter(|_| without(len, "ss", 0).is_none()).unwrap_or(len)]
}

/// A word's place in `Query::starts`. Letters that share one only cost a closer look.
fn start_of(word: &str) -> (usize, u32) {
    let letter = |at: usize| word.as_bytes().get(at).map_or(0, |byte| byte & 31);
    (letter(0).into(), 1 << letter(1))
}
