//! An event's name while it is being ranked, with what is known about how well it answers the search.

use std::collections::HashMap;

use super::query::Query;
use super::words::words;
use crate::catalog::Entry;
use crate::encode::{Listed, SectionKind, other_tools_sections, sections};
use crate::machine::Target;

pub(super) const MAX_CONCEPTS: usize = 16;

const OTHER_TOOLS: [SectionKind; 3] = [SectionKind::Libpfm, SectionKind::Likwid, SectionKind::Papi];

/// The importance of a match in the name.
const IN_NAME: f32 = 1.0;
/// The importance of a match in the short description, or in the name of an uncore PMU.
const IN_BRIEF: f32 = 0.6;
/// The importance of a match in the long description.
const IN_DETAILS: f32 = 0.25;

/// The events of one name: a single event, or one for each core type of a hybrid.
pub(super) struct Candidate {
    /// Each event after the name of its PMU. There is at least one.
    pub by_pmu: Vec<(String, Listed)>,
    kind: SectionKind,
    /// How well it matches each concept of the query.
    pub weights: [f32; MAX_CONCEPTS],
    /// The share of the words of its name that the query matches.
    pub name_coverage: f32,
    /// Its position among the events that come first whatever their scores.
    pub fixed_rank: Option<usize>,
    pub score: f32,
}

impl Candidate {
    /// One for each name that the target has, not yet weighed. Other tools' names are there only if they are wanted.
    pub(super) fn all(target: &Target, wants_other_name: &dyn Fn(&str) -> bool) -> Vec<Self> {
        let mut candidates = Vec::new();
        let mut index_of_core_event = HashMap::new();
        let others = other_tools_sections(target, &OTHER_TOOLS, wants_other_name, &|_| true);
        for section in sections(target, &|_| true, &|_| true).into_iter().chain(others) {
            let is_hybrid_core = target.is_hybrid() && target.cores().iter().any(|core| core.name() == section.pmu);
            for event in section.events {
                let mut index = candidates.len();
                if is_hybrid_core {
                    index = *index_of_core_event.entry(event.name.clone()).or_insert(index);
                }
                if index == candidates.len() {
                    candidates.push(Self::empty(section.kind));
                }
                candidates[index].by_pmu.push((section.pmu.clone(), event));
            }
        }
        candidates
    }

    fn empty(kind: SectionKind) -> Self {
        Self {
            by_pmu: Vec::new(),
            kind,
            weights: [0.0; MAX_CONCEPTS],
            name_coverage: 0.0,
            fixed_rank: None,
            score: 0.0,
        }
    }

    /// Sets `weights` and `name_coverage`.
    pub(super) fn weigh(&mut self, query: &Query) {
        let mut weights = [0.0; MAX_CONCEPTS];
        let matched_words = query.weigh(self.name(), IN_NAME, &mut weights);
        self.name_coverage = matched_words / words(self.name()).count().max(1) as f32;
        for (pmu, event) in &self.by_pmu {
            query.weigh(&event.description, IN_BRIEF, &mut weights);
            if matches!(self.kind, SectionKind::Uncore | SectionKind::Sysfs) {
                query.weigh(pmu, IN_BRIEF, &mut weights);
            }
        }
        // The long descriptions are most of the text, so they are read only where they could raise a weight.
        let could_gain = weights[..query.concepts.len()].iter().any(|&weight| weight < IN_DETAILS);
        if could_gain
            && let Some(entry) = self.entry()
            && entry.description() != entry.brief()
        {
            query.weigh(entry.description(), IN_DETAILS, &mut weights);
        }
        self.weights = weights;
    }

    pub(super) fn name(&self) -> &str {
        let (_, event) = &self.by_pmu[0];
        &event.name
    }

    pub(super) fn matches(&self, concept: usize) -> bool {
        self.weights[concept] > 0.0
    }

    pub(super) fn concepts_matched(&self) -> usize {
        self.weights.iter().filter(|&&weight| weight > 0.0).count()
    }

    /// The number of concepts that it matches better than any description could.
    pub(super) fn concepts_in_name(&self) -> usize {
        self.weights.iter().filter(|&&weight| weight > IN_BRIEF).count()
    }

    /// Whether Linux can count it, and the vendor has not deprecated it.
    pub(super) fn is_usable(&self) -> bool {
        let mut countable = self.by_pmu.iter().filter_map(|(_, event)| event.encoding.as_ref().ok());
        countable.any(|event| !event.entry.is_some_and(Entry::is_deprecated))
    }

    /// Whether only libpfm, LIKWID or PAPI has its name.
    pub(super) fn is_other_tools(&self) -> bool {
        OTHER_TOOLS.contains(&self.kind)
    }

    pub(super) fn is_offcore(&self) -> bool {
        self.entry().is_some_and(|entry| entry.is_offcore())
    }

    /// A key that it shares with its near variants. All offcore events are one family.
    pub(super) fn family(&self) -> String {
        if self.is_offcore() {
            return String::new();
        }
        let mut family = self.name().split(['.', ':']).next().unwrap_or_default().to_owned();
        if self.kind == SectionKind::Uncore {
            // The boxes have an event for each rank, port and channel.
            family.retain(|character| !character.is_ascii_digit());
        }
        family
    }

    /// How likely anyone is to want it, whatever the words, from 0 to 1.
    pub(super) fn appeal(&self) -> f32 {
        let penalties = [
            (!self.is_usable(), 0.4),
            (self.entry().is_some_and(Entry::is_experimental), 0.8),
            (self.is_offcore(), 0.8),
            (self.is_other_tools(), 0.5),
            (self.kind == SectionKind::Uncore, 0.85),
            (matches!(self.kind, SectionKind::Generic | SectionKind::Architectural), 0.9),
        ];
        penalties.iter().filter(|(applies, _)| *applies).map(|(_, factor)| factor).product()
    }

    fn entry(&self) -> Option<Entry> {
        let (_, event) = &self.by_pmu[0];
        event.encoding.as_ref().ok()?.entry
    }
}
