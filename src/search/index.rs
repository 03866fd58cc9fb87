//! All that a target can find, numbered, with the points that each term gives to each of them.
//!
//! The build has indexed the models' tables. What depends on the host or on `--tables` is little, and is indexed here.

use std::cell::OnceCell;
use std::cmp::Reverse;

use indexmap::IndexMap;
use itertools::Itertools;

use super::subject::{MetricHit, Subject};
use crate::catalog::{Entry, IndexedTable, Metric, Recipe, Tables, same_name, vocabulary};
use crate::encode::{SectionKind, other_tools_names, presets, sections_outside_tables};
use crate::machine::Target;
use crate::order::{Order, Ordered};
use crate::words::{Posting, WordIndex};

/// A subject's number in an [`Index`].
pub(super) type Number = usize;

enum Subjects {
    BuiltIn(Tables, IndexedTable),
    Gathered(Vec<Subject>),
}

struct Part {
    first: Number,
    words: WordIndex,
    subjects: Subjects,
}

impl Part {
    fn gathered(first: Number, subjects: Vec<Subject>) -> Self {
        let documents: Vec<_> = subjects.iter().map(Subject::document).collect();
        Self { first, words: WordIndex::of(vocabulary(), &documents), subjects: Subjects::Gathered(subjects) }
    }

    fn gathered_subjects(&self) -> &[Subject] {
        match &self.subjects {
            Subjects::BuiltIn(..) => &[],
            Subjects::Gathered(subjects) => subjects,
        }
    }

    fn end(&self) -> Number {
        match &self.subjects {
            Subjects::BuiltIn(_, table) => self.first + table.len(),
            Subjects::Gathered(subjects) => self.first + subjects.len(),
        }
    }

    fn points(&self, key: &str, rarity: u32) -> impl Iterator<Item = (Number, u32)> + use<'_> {
        let points = move |posting: &Posting| (self.first + posting.document(), u32::from(posting.weight()) * rarity);
        self.words.find(key).iter().map(points)
    }
}

pub(super) struct Index<'a> {
    pub target: &'a Target,
    parts: Vec<Part>,
    /// The names that only other tools have. They are thousands, and few searches need them.
    other_names: OnceCell<Part>,
}

impl<'a> Index<'a> {
    pub(super) fn of(target: &'a Target) -> Self {
        let mut parts = vec![Part::gathered(0, unindexed_subjects(target))];
        for tables in target.tables() {
            let (first, table) = (parts[parts.len() - 1].end(), IndexedTable::of(tables.model()));
            parts.push(Part { first, words: table.words(), subjects: Subjects::BuiltIn(tables, table) });
        }
        Self { target, parts, other_names: OnceCell::new() }
    }

    /// The number of its own subjects. Other tools' names come after them.
    pub(super) fn own_count(&self) -> usize {
        self.parts.last().map_or(0, Part::end)
    }

    pub(super) fn count_with_other_names(&self) -> usize {
        self.other_names().end()
    }

    fn other_names(&self) -> &Part {
        self.other_names.get_or_init(|| {
            let names = other_tools_names(self.target).into_iter();
            Part::gathered(self.own_count(), names.map(|(source, name)| Subject::OtherName(source, name)).collect())
        })
    }

    /// None if the target lacks it after all: `--tables` has replaced it, or it is for a core type that is not there.
    pub(super) fn subject(&self, number: Number) -> Option<Subject> {
        let part = self.parts.iter().find(|part| number < part.end()).unwrap_or_else(|| self.other_names());
        match &part.subjects {
            Subjects::Gathered(subjects) => Some(subjects[number - part.first].clone()),
            Subjects::BuiltIn(tables, table) => match table.entry(number - part.first) {
                Some(entry) => {
                    (!tables.hides(entry) && has_pmu_for(self.target, entry)).then_some(Subject::Entry(entry))
                }
                None => {
                    table.metric(number - part.first).filter(|&metric| !tables.hides_metric(metric)).map(measurement)
                }
            },
        }
    }

    /// The target's own event of exactly this name.
    pub(super) fn event_named(&self, name: &str) -> Option<Subject> {
        let mut entries = self.target.tables().flat_map(|tables| tables.named(name));
        let entry = entries.find(|&entry| entry.name() == name && has_pmu_for(self.target, entry));
        let mut listed =
            self.parts[0].gathered_subjects().iter().filter(|subject| matches!(subject, Subject::Listed(..)));
        entry.map(Subject::Entry).or_else(|| listed.find(|subject| subject.name() == name).cloned())
    }

    /// The name that only another tool has, in either case.
    pub(super) fn other_name(&self, name: &str) -> Option<Subject> {
        self.other_names().gathered_subjects().iter().find(|subject| same_name(subject.name(), name)).cloned()
    }

    /// Its own subjects that have a term, in order, each with its points.
    pub(super) fn points(&self, key: &str) -> impl Iterator<Item = (Number, u32)> {
        let rarity = self.rarity(key);
        self.parts.iter().flat_map(move |part| part.points(key, rarity))
    }

    /// The same for the names that only other tools have.
    pub(super) fn points_of_other_names(&self, key: &str) -> impl Iterator<Item = (Number, u32)> {
        self.other_names().points(key, self.rarity(key))
    }

    fn frequency(&self, key: &str) -> usize {
        self.parts.iter().map(|part| part.words.find(key).len()).sum()
    }

    /// A term that few subjects have tells more. This is its inverse document frequency, in tenths.
    fn rarity(&self, key: &str) -> u32 {
        // The standard library's logarithm would make every command load the C math library.
        (10.0 * libm::logf(2.0 * self.own_count() as f32 / self.frequency(key).max(1) as f32)) as u32
    }

    /// The keys of its own terms, the most frequent first.
    pub(super) fn keys(&self) -> Vec<&str> {
        let mut keys: Vec<_> = self.parts.iter().flat_map(|part| part.words.keys()).ordered().dedup().collect();
        keys.order_by_key(|key| Reverse(self.frequency(key)));
        keys
    }

    pub(super) fn keys_of_other_names(&self) -> impl Iterator<Item = &str> {
        self.other_names().words.keys()
    }
}

fn has_pmu_for(target: &Target, entry: Entry) -> bool {
    !entry.is_core() || target.cores().iter().any(|core| core.has(entry))
}

fn measurement(metric: Metric) -> Subject {
    Subject::Measurement(MetricHit::of_metric(metric))
}

fn unindexed_subjects(target: &Target) -> Vec<Subject> {
    let mut subjects: Vec<_> = Recipe::all().iter().map(MetricHit::of_recipe).map(Subject::Measurement).collect();

    // The core types of a hybrid share a subject for each name.
    let mut by_name = IndexMap::new();
    for section in sections_outside_tables(target) {
        let is_core = target.cores().iter().any(|core| core.name() == section.pmu);
        for listed in section.events {
            let key = (listed.name.clone(), (!is_core).then(|| section.pmu.clone()));
            // A listing is large, and few names have a second.
            by_name
                .entry(key)
                .or_insert_with(|| (section.kind, Vec::with_capacity(1)))
                .1
                .push((section.pmu.clone(), listed));
        }
    }
    subjects.extend(by_name.into_values().map(|(kind, listings): (SectionKind, _)| Subject::Listed(kind, listings)));

    for tables in target.tables() {
        subjects.extend(tables.added_entries().filter(|&entry| has_pmu_for(target, entry)).map(Subject::Entry));
        subjects.extend(tables.added_metrics().map(measurement));
    }
    subjects.extend(Tables::software(target.cpu_model()).metrics().map(measurement));
    for preset in presets(target).filter(|preset| preset.is_derived()) {
        let hit = MetricHit { kind: "metric", name: preset.name(), description: preset.formula() };
        subjects.push(Subject::Measurement(hit));
    }
    subjects
}
