//! Ranks a target's events by how well they answer a few words.

use std::cmp::Ordering;
use std::collections::{HashMap, HashSet};

use super::candidate::{Candidate, Candidates};
use super::query::Query;
use super::vocabulary::{VOCABULARY, phrases};
use crate::catalog::{Text, renames, sheet, similar_name};
use crate::diagnostic::{Code, Diagnostic, listed};
use crate::machine::Target;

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
    let mut query = Query::new(text, &VOCABULARY)?;
    let mut found = Found::by_weighing(target, text, &query);
    let mut diagnostics = correct_misspellings(&mut query, &found.candidates);
    if !diagnostics.is_empty() {
        found = Found::by_weighing(target, text, &query);
    }
    let Found { mut candidates, shares, topic } = found;
    diagnostics.extend(keep_fullest_matches(&mut candidates, &query));
    if candidates.is_empty() {
        return Err(nothing_found(target, text));
    }
    sort_by_score(&mut candidates, &query, &shares);
    let recipe = topic.map(|topic| topic.recipe.as_str()).filter(|name| !name.is_empty());
    Ok(Ranking { candidates, diagnostics, recipe })
}

/// What one reading of the words comes to, before it is sorted.
struct Found {
    candidates: Vec<Candidate>,
    /// Each concept's share of a score.
    shares: Vec<f32>,
    topic: Option<&'static TopicRow>,
}

impl Found {
    fn by_weighing(target: &Target, text: &str, query: &Query) -> Self {
        let topic = topic_of(text, query);
        let first_names = first_names(text, topic);
        let mut entries = Vec::new();
        for spelling in first_names.iter().flatten() {
            entries.extend(target.tables().flat_map(|tables| tables.named_loosely(spelling)));
        }
        let Candidates { weighed: mut candidates, left_out } = Candidates::of(target, query, &entries);
        fix_first_ranks(&mut candidates, text, &first_names);
        let shares = concept_shares(&candidates, candidates.len() + left_out, query.concepts.len());
        Self { candidates, shares, topic }
    }
}

/// The topic that a search asks about. A sentence has words to spare, so there the topic with the most of them counts.
fn topic_of(text: &str, query: &Query) -> Option<&'static TopicRow> {
    let fewest_concepts =
        if VOCABULARY.is_sentence(text) { query.concepts.len().div_ceil(2) } else { query.concepts.len() };
    let mut best = None;
    let mut most_concepts = fewest_concepts.saturating_sub(1);
    for topic in TOPICS {
        for question in phrases(topic.questions).filter(|question| query.is_touched_by(question)) {
            let concepts = VOCABULARY.concepts(question);
            if concepts.len() > most_concepts && query.has_all(&concepts) {
                (best, most_concepts) = (Some(topic), concepts.len());
            }
        }
    }
    best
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

/// The spellings of each event that comes first: the one that the text names, then those that usually answer its topic.
fn first_names(text: &str, topic: Option<&TopicRow>) -> Vec<Vec<String>> {
    let mut names = Vec::new();
    // `l3 miss` is a question, even where some event is called l3_miss.
    if topic.is_none() || text.contains(['_', '.', ':', '-']) {
        names.push(text.trim());
    }
    if let Some(topic) = topic {
        names.extend(topic.events.split(' '));
    }
    names.into_iter().map(|name| renames::spellings(name).into_iter().map(|(spelling, _)| spelling).collect()).collect()
}

fn fix_first_ranks(candidates: &mut [Candidate], text: &str, first_names: &[Vec<String>]) {
    // Comparing lengths first saves most comparisons of names.
    let lengths: Vec<_> = candidates.iter().map(|candidate| alphanumeric_length(candidate.name())).collect();
    for (rank, spellings) in first_names.iter().enumerate() {
        // One name is enough where a table has several for an event.
        let found = spellings.iter().find_map(|spelling| {
            let wanted_length = alphanumeric_length(spelling);
            candidates.iter().zip(&lengths).position(|(candidate, &length)| {
                length == wanted_length
                    && similar_name(candidate.name(), spelling)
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
fn concept_shares(candidates: &[Candidate], event_count: usize, concept_count: usize) -> Vec<f32> {
    let rarity = |concept| {
        let matching = candidates.iter().filter(|candidate| candidate.matches(concept)).count();
        // The standard library's logarithm would make every command load the C math library.
        libm::logf(2.0 * event_count as f32 / matching.max(1) as f32)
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

fn sort_by_score(candidates: &mut [Candidate], query: &Query, shares: &[f32]) {
    let well_known: HashSet<_> = TOPICS.iter().flat_map(|topic| topic.events.split(' ')).collect();
    for candidate in candidates.iter_mut() {
        let relevance: f32 = candidate.weights.iter().zip(shares).map(|(weight, share)| weight * share).sum();
        candidate.score = (relevance + NAME_COVERAGE_SCORE * query.coverage(candidate.name())) * candidate.appeal();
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
