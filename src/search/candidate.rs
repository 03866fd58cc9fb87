//! An event's name while it is being ranked, with what is known about how well it answers the search.

use std::cell::Cell;
use std::collections::HashMap;

use super::query::{Query, Weights};
use crate::catalog::Entry;
use crate::encode::{Listed, Section, SectionKind, other_tools_sections, sections_with_entries};
use crate::machine::Target;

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
    pub weights: Weights,
    /// Its position among the events that come first whatever their scores.
    pub fixed_rank: Option<usize>,
    pub score: f32,
}

/// The candidates of a search, weighed.
pub(super) struct Candidates {
    pub weighed: Vec<Candidate>,
    /// How many more events the target has. They match no word, so they were not worth encoding.
    pub left_out: usize,
}

impl Candidates {
    /// `named` are the entries to keep whatever they match. Other tools' names are there only if they have every word.
    pub(super) fn of(target: &Target, query: &Query, named: &[Entry]) -> Self {
        let left_out = Cell::new(0);
        let is_touched = |entry: Entry| {
            let details = if entry.description() == entry.brief() { "" } else { entry.description() };
            [entry.name(), entry.brief(), entry.pmu(), details].into_iter().any(|text| query.is_touched_by(text))
        };
        let wants_entry = |entry: Entry| {
            // The core types of a hybrid describe one name in different words, and a hit has them all.
            let namesakes = || target.tables().flat_map(|tables| tables.named(entry.name()));
            let is_wanted =
                named.contains(&entry) || is_touched(entry) || target.is_hybrid() && namesakes().any(is_touched);
            left_out.update(|count| count + usize::from(!is_wanted));
            is_wanted
        };
        let mut sections = sections_with_entries(target, &|_| true, &|_| true, &wants_entry);
        sections.extend(other_tools_sections(target, &OTHER_TOOLS, &|name| query.is_met_by(name), &|_| true));
        let mut weighed = Candidate::by_name(target, sections);
        for candidate in &mut weighed {
            candidate.weigh(query);
        }
        Self { weighed, left_out: left_out.get() }
    }
}

impl Candidate {
    fn by_name(target: &Target, sections: Vec<Section>) -> Vec<Self> {
        let mut candidates = Vec::new();
        let mut index_of_core_event = HashMap::new();
        for section in sections {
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
        Self { by_pmu: Vec::with_capacity(1), kind, weights: Weights::default(), fixed_rank: None, score: 0.0 }
    }

    fn weigh(&mut self, query: &Query) {
        let mut weights = Weights::default();
        query.weigh(self.name(), IN_NAME, &mut weights);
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
