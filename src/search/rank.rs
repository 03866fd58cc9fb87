//! Ranks a target's events by how well they answer a few words.

use std::cmp::Ordering;
use std::collections::{HashMap, HashSet};

use super::candidate::{Candidate, MAX_CONCEPTS};
use super::query::Query;
use super::vocabulary::{Vocabulary, is_sentence, phrases};
use crate::catalog::{Text, renames, sheet, similar_name};
use crate::diagnostic::{Code, Diagnostic, listed};
use crate::machine::Target;
use crate::syntax::MAX_EVENT_BYTES;

/// A row of data/topics.tsv: some ways to ask a common question, and its usual answer.
struct TopicRow {
    questions: Text,
    recipe: Text,
    events: Text,
}

static TOPICS: &[TopicRow] = sheet!("topics");

/// The score for a name that has no words but the search's. It puts general events before special ones.
const NAME_COVERAGE_SCORE: f32 = 0.3;
/// The factor for an event that is the usual answer to any topic.
const WELL_KNOWN_BONUS: f32 = 1.05;
/// The factor for each better event of the same family, so that one family does not fill the list.
const REPEAT_PENALTY: f32 = 0.95;
/// The same for offcore events, of which a CPU may have a thousand.
const OFFCORE_REPEAT_PENALTY: f32 = 0.6;

pub(super) struct Ranking {
    /// The best first. There is at least one.
    pub candidates: Vec<Candidate>,
    pub diagnostics: Vec<Diagnostic>,
    /// The recipe that answers the same question.
    pub recipe: Option<&'static str>,
}

pub(super) fn rank(target: &Target, text: &str) -> Result<Ranking, Diagnostic> {
    let too_long = || Diagnostic::error(Code::TooLong, "a search is limited to 16 words and 4 KiB");
    if text.len() > MAX_EVENT_BYTES {
        return Err(too_long());
    }
    let vocabulary = Vocabulary::new();
    let mut query = Query::new(text, &vocabulary);
    if query.concepts.len() > MAX_CONCEPTS {
        return Err(too_long());
    }

    let mut candidates = Candidate::all(target, &|name| query.is_met_by(name));
    weigh_all(&mut candidates, &query);
    let mut diagnostics = correct_misspellings(&mut query, &candidates);
    if !diagnostics.is_empty() {
        weigh_all(&mut candidates, &query);
    }

    let topic = topic_of(text, &query, &vocabulary);
    fix_first_ranks(&mut candidates, text, topic);
    let shares = concept_shares(&candidates, query.concepts.len());
    diagnostics.extend(keep_fullest_matches(&mut candidates, &query));
    if candidates.is_empty() {
        return Err(nothing_found(target, text));
    }
    sort_by_score(&mut candidates, &shares);
    let recipe = topic.map(|topic| topic.recipe.as_str()).filter(|name| !name.is_empty());
    Ok(Ranking { candidates, diagnostics, recipe })
}

/// The topic that a search asks about. A sentence has words to spare, so there the topic with the most of them counts.
fn topic_of(text: &str, query: &Query, vocabulary: &Vocabulary) -> Option<&'static TopicRow> {
    let fewest_concepts = if is_sentence(text) { query.concepts.len().div_ceil(2) } else { query.concepts.len() };
    let mut best = None;
    let mut most_concepts = fewest_concepts.saturating_sub(1);
    for topic in TOPICS {
        for concepts in phrases(topic.questions).map(|question| vocabulary.concepts(question)) {
            if concepts.len() > most_concepts && query.has_all(&concepts) {
                (best, most_concepts) = (Some(topic), concepts.len());
            }
        }
    }
    best
}

fn weigh_all(candidates: &mut [Candidate], query: &Query) {
    for candidate in candidates {
        candidate.weigh(query);
    }
}

/// The indices of the concepts that no event matches.
fn unmatched_concepts(candidates: &[Candidate], query: &Query) -> Vec<usize> {
    let is_unmatched = |&concept: &usize| !candidates.iter().any(|candidate| candidate.matches(concept));
    (0..query.concepts.len()).filter(is_unmatched).collect()
}

/// Corrects the words that match nothing, where it can, with a note for each.
fn correct_misspellings(query: &mut Query, candidates: &[Candidate]) -> Vec<Diagnostic> {
    let mut notes = Vec::new();
    for concept in unmatched_concepts(candidates, query) {
        if let Some(word) = query.correct(concept) {
            let typed = &query.concepts[concept].text;
            notes.push(Diagnostic::note(Code::LooseMatch, format!("`{typed}` is read as {word}")));
        }
    }
    notes
}

/// Puts first the event that the text names, and then those that usually answer its topic.
fn fix_first_ranks(candidates: &mut [Candidate], text: &str, topic: Option<&TopicRow>) {
    let mut names = Vec::new();
    // `l3 miss` is a question, even where some event is called l3_miss.
    if topic.is_none() || text.contains(['_', '.', ':', '-']) {
        names.push(text.trim());
    }
    if let Some(topic) = topic {
        names.extend(topic.events.split(' '));
    }
    // Comparing lengths first saves most comparisons of names.
    let lengths: Vec<_> = candidates.iter().map(|candidate| alphanumeric_length(candidate.name())).collect();
    for (rank, name) in names.into_iter().enumerate() {
        // One name is enough where a table has several for an event.
        let found = renames::spellings(name).into_iter().find_map(|(spelling, _)| {
            let wanted_length = alphanumeric_length(&spelling);
            candidates.iter().zip(&lengths).position(|(candidate, &length)| {
                length == wanted_length
                    && similar_name(candidate.name(), &spelling)
                    && (rank == 0 || candidate.is_usable())
                    && (!candidate.is_other_tools() || spelling == text.trim())
            })
        });
        if let Some(index) = found {
            candidates[index].fixed_rank.get_or_insert(rank);
        }
    }
}

fn alphanumeric_length(name: &str) -> usize {
    name.bytes().filter(u8::is_ascii_alphanumeric).count()
}

/// Each concept's share of a score. A concept that few events match tells more, and gets more.
fn concept_shares(candidates: &[Candidate], concept_count: usize) -> Vec<f32> {
    let rarity = |concept| {
        let matching = candidates.iter().filter(|candidate| candidate.matches(concept)).count();
        // The standard library's logarithm would make every command load the C math library.
        libm::logf(2.0 * candidates.len() as f32 / matching.max(1) as f32)
    };
    let rarities: Vec<_> = (0..concept_count).map(rarity).collect();
    let total: f32 = rarities.iter().sum();
    rarities.iter().map(|rarity| rarity / total).collect()
}

/// Keeps the events that match the most concepts, and warns if that is not all of them.
fn keep_fullest_matches(candidates: &mut Vec<Candidate>, query: &Query) -> Option<Diagnostic> {
    let unmatched = unmatched_concepts(candidates, query);
    let most_matched = if candidates.iter().any(|candidate| candidate.fixed_rank.is_some()) {
        query.concepts.len()
    } else {
        candidates.iter().map(Candidate::concepts_matched).max().unwrap_or(0)
    };
    candidates.retain(|candidate| {
        // One word too many should not hide an event whose name has all the others.
        let lacks_one_word = most_matched > 2 && candidate.concepts_in_name() + 1 == most_matched;
        candidate.fixed_rank.is_some() || candidate.concepts_matched() == most_matched.max(1) || lacks_one_word
    });
    if most_matched == query.concepts.len() {
        return None;
    }
    let cause = if unmatched.is_empty() {
        "has all of these words".to_owned()
    } else {
        let words = unmatched.into_iter().map(|concept| format!("`{}`", query.concepts[concept].text));
        format!("mentions {}", listed(words, 4))
    };
    Some(Diagnostic::warning(Code::PartialMatch, format!("no event {cause}, so these match only in part")))
}

fn sort_by_score(candidates: &mut [Candidate], shares: &[f32]) {
    let well_known: HashSet<_> = TOPICS.iter().flat_map(|topic| topic.events.split(' ')).collect();
    for candidate in candidates.iter_mut() {
        let relevance: f32 = candidate.weights.iter().zip(shares).map(|(weight, share)| weight * share).sum();
        candidate.score = (relevance + NAME_COVERAGE_SCORE * candidate.name_coverage) * candidate.appeal();
        if well_known.contains(candidate.name()) {
            candidate.score *= WELL_KNOWN_BONUS;
        }
    }
    candidates.sort_by(best_first);

    let mut family_factors = HashMap::new();
    for candidate in candidates.iter_mut() {
        let factor = family_factors.entry(candidate.family()).or_insert(1.0);
        candidate.score *= *factor;
        *factor *= if candidate.is_offcore() { OFFCORE_REPEAT_PENALTY } else { REPEAT_PENALTY };
    }
    candidates.sort_by(best_first);
}

fn best_first(a: &Candidate, b: &Candidate) -> Ordering {
    let rank = |candidate: &Candidate| candidate.fixed_rank.unwrap_or(usize::MAX);
    rank(a).cmp(&rank(b)).then(b.score.total_cmp(&a.score))
}

fn nothing_found(target: &Target, text: &str) -> Diagnostic {
    let digits = text.trim().strip_prefix("0x").or(text.trim().strip_prefix('r'));
    let is_code = digits.is_some_and(|digits| u64::from_str_radix(digits, 16).is_ok());
    let help =
        if is_code { "`pmuevt decode` names a code" } else { "try other words; `pmuevt list` shows every event" };
    let message = format!("no event of {} matches `{text}`", target.cpu_model().title());
    Diagnostic::error(Code::NoMatch, message).with_help(help)
}
