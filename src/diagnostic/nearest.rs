//! Suggestions for a misspelt name.

use super::prose::either;
use crate::order::Order;

const MOST_SUGGESTIONS: usize = 3;
/// How many names are compared closely, which is slow.
const SHORTLIST: usize = 24;
/// Only this many characters of a name are compared closely.
const LONGEST_COMPARED: usize = 128;

// Scores go from 0, for nothing in common, to 1.
const LEAST_SCORE_FOR_SHORTLIST: f64 = 0.3;
const LEAST_SCORE_FOR_SUGGESTION: f64 = 0.55;
/// A name that scores this much less than the best would only distract from it.
const MOST_BEHIND_BEST: f64 = 0.1;

const WHOLE_WORD_SCORE: f64 = 0.8;

const ASCII_BITS: u32 = 7;

/// For each byte, a letter or a digit in lower case, or `_` for any other.
const NORMALIZED: [u8; 256] = {
    let (mut table, mut byte) = ([b'_'; 256], 0_u8);
    while byte.is_ascii() {
        if byte.is_ascii_alphanumeric() {
            table[byte as usize] = byte.to_ascii_lowercase();
        }
        byte += 1;
    }
    table
};

/// A line of help with the nearest names. It is empty if none is near.
pub(crate) fn did_you_mean<'a>(wrong: &str, names: impl IntoIterator<Item = &'a str>) -> String {
    let nearest = nearest_names(wrong, &mut names.into_iter());
    if nearest.is_empty() { String::new() } else { format!("did you mean {}?", either(nearest, MOST_SUGGESTIONS)) }
}

/// The few names that are most like a misspelt one, the best first.
fn nearest_names<'a>(wrong: &str, names: &mut dyn Iterator<Item = &'a str>) -> Vec<&'a str> {
    let mut scored = shortlist(wrong, names);
    let wrong = normalized(wrong);
    for (score, name) in &mut scored {
        // The close comparison counts twice as much as the letter pairs.
        *score = (*score + similarity(&wrong, &normalized(name)) * 2.0) / 3.0;
    }
    sort_best_first(&mut scored);
    let Some(&(best, _)) = scored.first() else { return Vec::new() };
    let least = (best - MOST_BEHIND_BEST).max(LEAST_SCORE_FOR_SUGGESTION);
    scored.into_iter().take(MOST_SUGGESTIONS).filter(|&(score, _)| score >= least).map(|(_, name)| name).collect()
}

/// Scores names by the letter pairs that they share with `wrong`. That is cheap, and ignores the order of words.
fn shortlist<'a>(wrong: &str, names: &mut dyn Iterator<Item = &'a str>) -> Vec<(f64, &'a str)> {
    // On the stack, this table would cost page faults in each caller that it is inlined into, with or without an error.
    let mut is_in_wrong = vec![false; 1 << (2 * ASCII_BITS)];
    for pair in letter_pairs(wrong) {
        is_in_wrong[pair] = true;
    }
    let pairs_in_wrong = letter_pairs(wrong).len();

    let mut scored = Vec::new();
    for name in names {
        let shared = letter_pairs(name).filter(|&pair| is_in_wrong[pair]).count().min(pairs_in_wrong);
        let score = 2.0 * shared as f64 / (letter_pairs(name).len() + pairs_in_wrong).max(1) as f64;
        if score > LEAST_SCORE_FOR_SHORTLIST {
            scored.push((score, name));
        }
    }
    sort_best_first(&mut scored);
    scored.dedup();
    scored.truncate(SHORTLIST);
    scored
}

/// Scores two normalized names by their shared words or by their edit distance, whichever gives more.
fn similarity(wrong: &str, name: &str) -> f64 {
    let shared_words = wrong.split('_').filter(|&word| name.split('_').any(|other| other == word)).count();
    let all_words = wrong.split('_').count() + name.split('_').count();
    let by_words = (2.0 * shared_words as f64 / all_words as f64).min(1.0);
    let by_spelling = 1.0 - strsim::osa_distance(wrong, name) as f64 / wrong.len().max(name.len()) as f64;
    // A name that has the whole text as one of its words is what someone means who typed only that word.
    let by_inclusion = if name.split('_').any(|word| word == wrong) { WHOLE_WORD_SCORE } else { 0.0 };
    by_spelling.max(by_words).max(by_inclusion)
}

fn sort_best_first(scored: &mut [(f64, &str)]) {
    scored.order_by(|a, b| b.0.total_cmp(&a.0).then(a.1.cmp(b.1)));
}

/// The name in lower case, with `_` for any punctuation.
fn normalized(name: &str) -> String {
    let normalized = |c| u8::try_from(c).map_or('_', |byte| NORMALIZED[usize::from(byte)].into());
    name.chars().take(LONGEST_COMPARED).map(normalized).collect()
}

/// Each two neighbouring bytes of a name, normalized, as one number.
fn letter_pairs(name: &str) -> impl ExactSizeIterator<Item = usize> {
    let code = |byte: u8| usize::from(NORMALIZED[usize::from(byte)]);
    name.as_bytes().windows(2).map(move |pair| (code(pair[0]) << ASCII_BITS) | code(pair[1]))
}
