//! Ranks a target's events by how well they answer a few words.

use std::collections::{HashMap, HashSet};

use super::query::{Query, Vocabulary, words};
use crate::catalog::{Entry, Text, renames, sheet, similar_name};
use crate::diagnostic::{Code, Diagnostic, listed};
use crate::event::{Listed, SectionKind, sections};
use crate::machine::Target;
use crate::syntax::MAX_EVENT_BYTES;

/// A row of data/topics.tsv.
struct TopicRow {
    questions: Text,
    recipe: Text,
    events: Text,
}

static TOPICS: &[TopicRow] = sheet!("topics");

const MOST_CONCEPTS: usize = 16;

// What a match is worth outside the name.
const IN_BRIEF: f32 = 0.6;
const IN_DETAILS: f32 = 0.25;
/// The part of the score that goes to a name with no other words, so that general events come before special ones.
const BREVITY: f32 = 0.3;
/// The bonus for an event that answers any of the topics.
const USUAL: f32 = 1.05;
// What each better event of the same family leaves of a score.
const REPEAT: f32 = 0.95;
const OFFCORE_REPEAT: f32 = 0.6;

/// The events of one name: one, or one for each core type of a hybrid.
pub(crate) struct Hit {
    /// Each with the name of its PMU.
    pub events: Vec<(String, Listed)>,
    kind: SectionKind,
    /// How well it matches each concept.
    weights: [f32; MOST_CONCEPTS],
    /// The share of its name that the search accounts for.
    brevity: f32,
    /// Its place among the events that come first, whatever their scores.
    place: Option<usize>,
    score: f32,
}

#[derive(Default)]
pub(crate) struct Found {
    /// The best first.
    pub hits: Vec<Hit>,
    pub diagnostics: Vec<Diagnostic>,
    /// The recipe that answers the same question.
    pub recipe: Option<&'static str>,
}

pub(crate) fn search(target: &Target, text: &str) -> Found {
    let failure = |error| Found { diagnostics: vec![error], ..Found::default() };
    let too_long = || Diagnostic::error(Code::TooLong, "a search is limited to 16 words and 4 KiB");
    if text.len() > MAX_EVENT_BYTES {
        return failure(too_long());
    }
    let vocabulary = Vocabulary::new();
    let mut query = Query::new(text, &vocabulary);
    if query.concepts.len() > MOST_CONCEPTS {
        return failure(too_long());
    }
    let mut hits = all_events(target);
    let mut diagnostics = match_words(&mut hits, &mut query);
    let topic = TOPICS.iter().find(|topic| query.is_one_of(topic.questions, &vocabulary));
    put_first(&mut hits, text, topic);
    let rarities = rarities(&hits, query.concepts.len());
    diagnostics.extend(keep_fullest(&mut hits, &query));
    if hits.is_empty() {
        return failure(nothing_found(target, text));
    }
    rank(&mut hits, &rarities);
    Found { hits, diagnostics, recipe: topic.map(|topic| topic.recipe.as_str()).filter(|name| !name.is_empty()) }
}

fn all_events(target: &Target) -> Vec<Hit> {
    let mut hits: Vec<Hit> = Vec::new();
    let mut on_cores: HashMap<_, usize> = HashMap::new();
    for section in sections(target, &|_| true, &|_| true) {
        let is_shared = target.is_hybrid() && target.cores().iter().any(|core| core.name() == section.pmu);
        for event in section.events {
            let at = if is_shared { *on_cores.entry(event.name.clone()).or_insert(hits.len()) } else { hits.len() };
            if at == hits.len() {
                hits.push(Hit::new(section.kind));
            }
            hits[at].events.push((section.pmu.clone(), event));
        }
    }
    hits
}

/// Weighs every event, and tries again for words that look like slips.
fn match_words(hits: &mut [Hit], query: &mut Query) -> Vec<Diagnostic> {
    hits.iter_mut().for_each(|hit| hit.weigh(query));
    let unmatched = (0..query.concepts.len()).filter(|&concept| hits.iter().all(|hit| hit.weights[concept] == 0.0));
    let slips: Vec<_> = unmatched.filter_map(|concept| query.correct(concept)).collect();
    if !slips.is_empty() {
        hits.iter_mut().for_each(|hit| hit.weigh(query));
    }
    slips
        .iter()
        .map(|(typed, word)| Diagnostic::note(Code::LooseMatch, format!("`{typed}` is read as {word}")))
        .collect()
}

/// Marks the event that the text names, and then those that usually answer it.
fn put_first(hits: &mut [Hit], text: &str, topic: Option<&TopicRow>) {
    let usual = topic.into_iter().flat_map(|topic| topic.events.split(' '));
    // `l3 miss` is a question, even where some event is called l3_miss.
    let named = Some(text.trim()).filter(|name| topic.is_none() || name.contains(['_', '.', ':', '-']));
    let lengths: Vec<_> = hits.iter().map(|hit| letter_count(hit.name())).collect();
    for (place, name) in named.into_iter().chain(usual).enumerate() {
        // One name is enough where a table has several for an event.
        let found = renames::spellings(name).into_iter().find_map(|(spelling, _)| {
            let length = letter_count(&spelling);
            (0..hits.len()).find(|&at| {
                lengths[at] == length
                    && similar_name(hits[at].name(), &spelling)
                    && (place == 0 || hits[at].is_usable())
            })
        });
        if let Some(at) = found {
            hits[at].place.get_or_insert(place);
        }
    }
}

fn letter_count(name: &str) -> usize {
    name.bytes().filter(u8::is_ascii_alphanumeric).count()
}

/// Keeps the events that match the most words, and says so if that is not all of them.
fn keep_fullest(hits: &mut Vec<Hit>, query: &Query) -> Option<Diagnostic> {
    let matched = |hit: &Hit| hit.weights.iter().filter(|&&weight| weight > 0.0).count();
    let has_first = hits.iter().any(|hit| hit.place.is_some());
    let most = if has_first { query.concepts.len() } else { hits.iter().map(matched).max().unwrap_or(0) };
    let concepts = query.concepts.iter().zip(0..);
    let unknown = concepts.filter(|&(_, at)| hits.iter().all(|hit| hit.weights[at] == 0.0));
    let unknown = listed(unknown.map(|(concept, _)| format!("`{}`", concept.typed)), 4);
    // One word too many should not hide an event whose name has all the others.
    let is_close = |hit: &Hit| most > 2 && hit.weights.iter().filter(|&&weight| weight > IN_BRIEF).count() + 1 == most;
    hits.retain(|hit| hit.place.is_some() || matched(hit) == most.max(1) || is_close(hit));
    let cause = if unknown.is_empty() { "has all of these words".into() } else { format!("mentions {unknown}") };
    (most < query.concepts.len())
        .then(|| Diagnostic::warning(Code::PartialMatch, format!("no event {cause}, so these match only in part")))
}

fn nothing_found(target: &Target, text: &str) -> Diagnostic {
    let error =
        Diagnostic::error(Code::NoMatch, format!("no event of {} matches `{text}`", target.cpu_model().title()));
    let digits = text.trim().strip_prefix("0x").or(text.trim().strip_prefix('r'));
    error.with_help(match digits.is_some_and(|digits| u64::from_str_radix(digits, 16).is_ok()) {
        true => "`pmuevt decode` names a code",
        false => "try other words; `pmuevt list` shows every event",
    })
}

/// Each concept's share of a score. One that few events match tells more.
fn rarities(hits: &[Hit], concepts: usize) -> Vec<f32> {
    let matching = |concept: usize| hits.iter().filter(|hit| hit.weights[concept] > 0.0).count();
    // The standard library's logarithm would make every command load the C math library.
    let rarity = |concept| libm::logf(2.0 * hits.len() as f32 / matching(concept).max(1) as f32);
    let rarities: Vec<_> = (0..concepts).map(rarity).collect();
    rarities.iter().map(|rarity| rarity / rarities.iter().sum::<f32>()).collect()
}

fn rank(hits: &mut [Hit], rarities: &[f32]) {
    let usual: HashSet<_> = TOPICS.iter().flat_map(|topic| topic.events.split(' ')).collect();
    for hit in hits.iter_mut() {
        let matches = hit.weights.iter().zip(rarities).map(|(weight, rarity)| weight * rarity).sum::<f32>();
        let fame = if usual.contains(hit.name()) { USUAL } else { 1.0 };
        hit.score = (matches + BREVITY * hit.brevity) * hit.standing() * fame;
    }
    let best_first = |a: &Hit, b: &Hit| {
        a.place.unwrap_or(usize::MAX).cmp(&b.place.unwrap_or(usize::MAX)).then(b.score.total_cmp(&a.score))
    };
    hits.sort_by(best_first);
    let mut left: HashMap<String, f32> = HashMap::new();
    for hit in hits.iter_mut() {
        let share = left.entry(hit.family()).or_insert(1.0);
        hit.score *= *share;
        *share *= if hit.is_offcore() { OFFCORE_REPEAT } else { REPEAT };
    }
    hits.sort_by(best_first);
}

impl Hit {
    fn new(kind: SectionKind) -> Self {
        Self { events: Vec::new(), kind, weights: [0.0; MOST_CONCEPTS], brevity: 0.0, place: None, score: 0.0 }
    }

    fn name(&self) -> &str {
        &self.events[0].1.name
    }

    fn entry(&self) -> Option<Entry> {
        self.events[0].1.encoding.as_ref().ok()?.entry
    }

    /// Whether Linux can count it, and the vendor still stands by it.
    fn is_usable(&self) -> bool {
        let mut events = self.events.iter().filter_map(|(_, event)| event.encoding.as_ref().ok());
        events.any(|event| !event.entry.is_some_and(Entry::is_deprecated))
    }

    fn is_offcore(&self) -> bool {
        self.entry().is_some_and(|entry| entry.is_offcore())
    }

    /// Numbers are left out, because boxes have an event for each rank, port and channel.
    fn family(&self) -> String {
        if self.is_offcore() {
            return String::new();
        }
        let event = self.name().split('.').next().unwrap_or_default();
        event.chars().filter(|c| self.kind != SectionKind::Uncore || !c.is_ascii_digit()).collect()
    }

    /// How likely anyone is to want it, whatever the words.
    fn standing(&self) -> f32 {
        let factors = [
            (!self.is_usable(), 0.4),
            (self.entry().is_some_and(Entry::is_experimental), 0.8),
            (self.is_offcore(), 0.8),
            (self.kind == SectionKind::Uncore, 0.85),
            (matches!(self.kind, SectionKind::Generic | SectionKind::Architectural), 0.9),
        ];
        factors.iter().filter(|(applies, _)| *applies).map(|(_, factor)| factor).product()
    }

    fn weigh(&mut self, query: &Query) {
        let mut weights = [0.0; MOST_CONCEPTS];
        self.brevity = query.find(self.name(), 1.0, &mut weights) / words(self.name()).count().max(1) as f32;
        for (pmu, event) in &self.events {
            query.find(&event.description, IN_BRIEF, &mut weights);
            if matches!(self.kind, SectionKind::Uncore | SectionKind::Sysfs) {
                query.find(pmu, IN_BRIEF, &mut weights);
            }
        }
        let lacks = weights[..query.concepts.len()].iter().any(|&weight| weight < IN_DETAILS);
        if let Some(entry) = self.entry().filter(|entry| lacks && entry.description() != entry.brief()) {
            query.find(entry.description(), IN_DETAILS, &mut weights);
        }
        self.weights = weights;
    }
}
