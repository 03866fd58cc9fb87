//! Looks up the terms of a search, and sums their points. The catalog's page does the same in search.js.

use std::cmp::Reverse;

use itertools::Itertools;

use super::index::{Index, Number};
use super::subject::{Judge, MetricHit, Subject};
use super::topics::Topic;
use crate::catalog::{Recipe, renames, same_name, vocabulary};
use crate::diagnostic::{Code, Diagnostic, listed};
use crate::encode::resolve;
use crate::event::Source;
use crate::explain::names_of;
use crate::order::Order;
use crate::syntax::MAX_EVENT_BYTES;
use crate::words::{Query, Role, Term, stem};

pub(super) const MOST_TERMS: usize = 16;
/// A shorter word is too likely to start, or to resemble, an unrelated one.
pub(super) const SHORTEST_GUESS: usize = 4;
/// Other tools' names are searched only if fewer of the target's own events than this have every term.
pub(super) const ENOUGH_EVENTS: usize = 10;
/// An event that lacks one of three terms or more is kept if it has this percentage of the best event's points.
pub(super) const NEAR_BEST: u32 = 65;

pub(super) struct Ranking {
    /// The best first. A name may come again, for another core type.
    pub events: Vec<Subject>,
    pub measurements: Vec<MetricHit>,
    pub diagnostics: Vec<Diagnostic>,
}

/// A subject with what the terms of a search gave it.
struct Scored {
    subject: Subject,
    tally: Tally,
}

#[derive(Clone, Copy)]
struct Tally {
    points: u32,
    /// A bit for each term that it has.
    terms: u16,
}

impl Tally {
    fn term_count(self) -> usize {
        self.terms.count_ones() as usize
    }
}

pub(super) fn rank(index: &Index, text: &str) -> Result<Ranking, Diagnostic> {
    let too_long = || Diagnostic::error(Code::TooLong, "a search is limited to 16 words and 4 KiB");
    if text.len() > MAX_EVENT_BYTES {
        return Err(too_long());
    }
    let mut query = vocabulary().query(text);
    if query.terms.iter().unique_by(|term| &term.key).count() > MOST_TERMS {
        return Err(too_long());
    }
    let mut diagnostics: Vec<_> = query.terms.iter_mut().filter_map(|term| guess_if_unknown(index, term)).collect();
    query.terms = query.terms.into_iter().unique_by(|term| term.key.clone()).collect();

    let (judge, topic) = (Judge::of(index.target), Topic::of(&query));
    // `flops` is a question, even where some event has that name.
    let may_be_name = topic.is_none() || text.contains(['_', '.', ':', '-', '/']);
    let mut events = if may_be_name { named_events(index, text.trim()) } else { Vec::new() };
    if !events.is_empty() {
        diagnostics.clear();
    }
    events.extend(topic.into_iter().flat_map(|topic| usual_events(index, &judge, topic)));

    let (mut measured, mut scored) = scored_subjects(index, &query);
    diagnostics.extend(keep_fullest_matches(&mut scored, &query, !events.is_empty()));
    scored.order_by_key(|found| Reverse(found.tally.points * judge.appeal(&found.subject)));
    events.extend(scored.into_iter().map(|found| found.subject));

    measured.order_by_key(|(hit, points)| (!hit.is_recipe(), Reverse(*points)));
    let usual_recipe = topic.and_then(|topic| Recipe::named(&topic.recipe)).map(MetricHit::of_recipe);
    let measurements = usual_recipe.into_iter().chain(measured.into_iter().map(|(hit, _)| hit));
    Ok(Ranking { events, measurements: measurements.unique_by(|hit| hit.name).collect(), diagnostics })
}

/// Takes a word that nothing has for the start of a known one, or else for its misspelling, which gets a note.
fn guess_if_unknown(index: &Index, term: &mut Term) -> Option<Diagnostic> {
    let is_known = term.is_in_vocabulary
        || term.key.len() < SHORTEST_GUESS
        || index.points(&term.key).next().is_some()
        || index.points_of_other_names(&term.key).next().is_some();
    if is_known {
        return None;
    }
    let synonyms = || vocabulary().phrases(Role::SYNONYM).filter(|phrase| phrase.length == 1);
    let longer = synonyms().find(|phrase| phrase.text.starts_with(&term.key)).map(|phrase| phrase.term);
    if let Some(key) = longer.or_else(|| index.keys().into_iter().find(|key| key.starts_with(&term.key))) {
        term.key = key.to_owned();
        return None;
    }
    let meant = synonyms().find(|phrase| strsim::osa_distance(stem(phrase.text), &term.key) == 1);
    let meant = meant.filter(|_| term.typed.len() > SHORTEST_GUESS)?;
    term.key = meant.term.to_owned();
    Some(Diagnostic::note(Code::LooseMatch, format!("`{}` is read as {}", term.typed, meant.text)))
}

/// The events that a text stands for to `encode`, if it is one name or one code.
pub(super) fn named_events(index: &Index, text: &str) -> Vec<Subject> {
    // `read` and `ref` are words, although perf would take them for codes.
    let is_word = text.starts_with(['r', 'R']) && text.bytes().skip(1).all(|byte| matches!(byte | 0x20, b'a'..=b'f'));
    if is_word || text.contains(char::is_whitespace) {
        return Vec::new();
    }
    let events = resolve(index.target, text).events;
    let mut subjects = Vec::new();
    if events.first().is_some_and(|event| event.source != Source::Raw && !same_name(&event.name, text)) {
        subjects.extend(index.other_name(text));
    }
    for event in events {
        let own = if event.source == Source::Raw { None } else { index.event_named(&event.name) };
        if own.is_some() {
            subjects.extend(own);
            continue;
        }
        let names = names_of(index.target, &event);
        let names = if names.is_empty() && event.source != Source::Raw { vec![event] } else { names };
        for named in names {
            let is_other_tools = matches!(named.source, Source::Libpfm | Source::Likwid | Source::Papi);
            let other_name = || is_other_tools.then(|| Subject::OtherName(named.source, named.name.clone()));
            subjects.extend(index.event_named(&named.name).or_else(other_name));
        }
    }
    subjects
}

/// The target's events that usually answer a topic, the best first. Those with an erratum follow those that work.
pub(super) fn usual_events(index: &Index, judge: &Judge, topic: &Topic) -> Vec<Subject> {
    let usable = |name: &str| {
        let entries = index.target.tables().flat_map(|tables| tables.named_loosely(name));
        let in_tables = entries.filter_map(|entry| index.event_named(entry.name()));
        in_tables.chain(index.event_named(name)).find(|subject| judge.is_usable(subject))
    };
    let renamed = |name: &str| renames::spellings(name).iter().skip(1).find_map(|(other, _)| usable(other));
    let mut subjects: Vec<_> = topic.events().filter_map(|name| usable(name).or_else(|| renamed(name))).collect();
    subjects.order_by_key(|subject| judge.has_erratum(subject));
    subjects
}

/// The recipes and metrics that have every term, with their points, and the events that have enough to be kept.
fn scored_subjects(index: &Index, query: &Query) -> (Vec<(MetricHit, u32)>, Vec<Scored>) {
    let (mut measurements, mut events) = (Vec::new(), Vec::new());
    let has_every_term = |tally: Tally| tally.term_count() == query.terms.len();
    for (number, tally) in tallies(query.terms.iter().map(|term| index.points(&term.key))) {
        match index.subject(number) {
            Some(Subject::Measurement(hit)) => {
                measurements.extend(has_every_term(tally).then_some((hit, tally.points)))
            }
            Some(subject) => events.push(Scored { subject, tally }),
            None => {}
        }
    }
    if events.iter().filter(|found| has_every_term(found.tally)).count() < ENOUGH_EVENTS {
        for (number, tally) in tallies(query.terms.iter().map(|term| index.points_of_other_names(&term.key))) {
            let subject = if has_every_term(tally) { index.subject(number) } else { None };
            let countable = subject.filter(|subject| !subject.listings(index.target).is_empty());
            events.extend(countable.map(|subject| Scored { subject, tally }));
        }
    }
    (measurements, events)
}

/// Sums the points of each subject over the terms. Each term's subjects are in order, and so is the result.
fn tallies<P>(by_term: impl Iterator<Item = P>) -> impl Iterator<Item = (Number, Tally)>
where
    P: Iterator<Item = (Number, u32)>,
{
    let of_term =
        |(term, found): (usize, P)| found.map(move |(number, points)| (number, Tally { points, terms: 1 << term }));
    by_term.enumerate().map(of_term).kmerge_by(|(a, _), (b, _)| a < b).coalesce(|(a, first), (b, second)| {
        let sum = Tally { points: first.points + second.points, terms: first.terms | second.terms };
        if a == b { Ok((a, sum)) } else { Err(((a, first), (b, second))) }
    })
}

/// Keeps the events that have the most terms, and warns if that is not all of them. Where the search is answered
/// already, no event is kept for a part of it.
fn keep_fullest_matches(scored: &mut Vec<Scored>, query: &Query, is_answered: bool) -> Option<Diagnostic> {
    let mentioned = scored.iter().fold(0, |terms, found| terms | found.tally.terms);
    let most_found = scored.iter().map(|found| found.tally.term_count()).max()?;
    let most = if is_answered { query.terms.len() } else { most_found };
    let fullest = scored.iter().filter(|found| found.tally.term_count() == most);
    let best = fullest.map(|found| found.tally.points).max().unwrap_or(u32::MAX / 100);
    scored.retain(|Scored { tally, .. }| {
        // One word too many should not hide an event whose name has all the others.
        let is_near = most > 2 && tally.term_count() + 1 == most && 100 * tally.points >= NEAR_BEST * best;
        tally.term_count() == most || is_near
    });
    if most == query.terms.len() {
        return None;
    }
    let unmentioned = query.terms.iter().enumerate().filter(|(bit, _)| mentioned & (1 << bit) == 0);
    let unmentioned: Vec<_> = unmentioned.map(|(_, term)| format!("`{}`", term.typed)).collect();
    let cause = if unmentioned.is_empty() {
        "has all of these words".to_owned()
    } else {
        format!("mentions {}", listed(unmentioned, 4))
    };
    Some(Diagnostic::warning(Code::PartialMatch, format!("no event {cause}, so these match only in part")))
}
