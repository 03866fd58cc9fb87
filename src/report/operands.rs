//! Matches a sample's readings to the events of the formulas, so that no traffic is counted twice.

use std::collections::HashMap;
use std::rc::Rc;

use super::row_event::RowEvent;
use crate::event::Event;
use crate::machine::{Pmu, Target};
use crate::metric::{Lack, Measure, MetricSet, Modes};
use crate::perf_output::{CountValue, EventCount, Location, Reach, Sample};

/// A sample's readings, each with what its event is.
pub(super) struct Identified<'a> {
    pub sample: &'a Sample,
    pub identities: Vec<Rc<RowEvent>>,
}

impl Identified<'_> {
    pub(super) fn rows(&self) -> impl Iterator<Item = (&EventCount, &RowEvent)> + Clone {
        self.sample.readings.iter().zip(self.identities.iter().map(Rc::as_ref))
    }

    /// The privilege levels that the counts are for. An event outside the cores that counts both serves any of them.
    pub(super) fn modes(&self) -> Vec<Modes> {
        let opened = self.rows().filter(|(reading, _)| reading.count != CountValue::NotSupported);
        let encodings = opened.filter_map(|(_, identity)| identity.encoding.as_ref());
        let own =
            |encoding: &Event| Some(Modes::of(encoding)).filter(|&own| own != Modes::Both || encoding.pmu.is_core());
        let mut modes: Vec<_> = encodings.filter_map(own).collect();
        modes.sort();
        modes.dedup();
        if modes.is_empty() { vec![Modes::Both] } else { modes }
    }

    /// Uncore events can only be counted on CPUs.
    pub(super) fn is_on_cpus(&self) -> bool {
        let has_uncore = || self.identities.iter().any(|identity| identity.is_uncore());
        self.sample.reach == Reach::Cpus || self.sample.reach == Reach::Unknown && has_uncore()
    }
}

/// How a program's time was split between the core types of a hybrid.
///
/// perf scales each type's count up as if the program had run there all the time, so the counts cannot be added
/// until that is undone.
pub(super) struct Residency {
    /// For each of the target's cores, the most percent of the time that one of its events ran; none without events.
    percents: Vec<Option<f64>>,
    pub is_split: bool,
}

impl Residency {
    pub(super) fn of(counts: &Identified, target: &Target) -> Self {
        let most = |core: &Pmu| {
            let own = counts.rows().filter(|(_, identity)| identity.pmu().is_some_and(|pmu| pmu.name() == core.name()));
            own.map(|(reading, _)| reading.count.value().map_or(0.0, |_| reading.percent_running.unwrap_or(100.0)))
                .reduce(f64::max)
        };
        let cores = target.cores().iter().filter(|_| target.is_hybrid());
        let percents: Vec<_> = cores.map(|core| most(core)).collect();
        let total: f64 = percents.iter().flatten().sum();
        let is_stretched = counts.sample.is_stretched && !counts.is_on_cpus();
        let is_split = is_stretched && percents.iter().flatten().count() > 1 && total > 0.0 && total < 101.0;
        Self { percents, is_split }
    }

    /// Below 100, the events were multiplexed as well, and the split is only a guess.
    pub(super) fn total_percent(&self) -> f64 {
        self.percents.iter().flatten().sum()
    }

    /// The part of the run that was spent on a PMU.
    pub(super) fn weight(&self, pmu: &Pmu, target: &Target) -> f64 {
        let core = target.cores().iter().position(|core| core.name() == pmu.name()).filter(|_| self.is_split);
        core.and_then(|core| self.percents[core]).map_or(1.0, |percent| percent / self.total_percent())
    }

    /// Whether this is a core type that counted nothing while another did.
    pub(super) fn was_avoided(&self, pmu: &Pmu, target: &Target) -> bool {
        let core = target.cores().iter().position(|core| core.name() == pmu.name());
        core.and_then(|core| *self.percents.get(core)?) == Some(0.0) && self.total_percent() > 0.0
    }

    /// The positions of the core types that a total must cover; none unless there are counts of several.
    pub(super) fn cores_to_add(&self) -> Vec<usize> {
        let percents = self.percents.iter().enumerate().filter(|_| self.percents.iter().flatten().count() > 1);
        percents.filter(|(_, percent)| percent.is_some_and(|percent| percent > 0.0)).map(|(core, _)| core).collect()
    }
}

#[derive(Clone, Copy, Default)]
enum State {
    #[default]
    Absent,
    /// Nothing ran in this place.
    Idle,
    Uncounted,
    /// The count, and the percent of the time that it ran.
    Counted(f64, f64),
}

impl State {
    /// Of two readings of the same thing, the one that ran longer is kept.
    fn keep_better(&mut self, other: Self) {
        let rank = |state| match state {
            Self::Absent => -3.0,
            Self::Idle => -2.0,
            Self::Uncounted => -1.0,
            Self::Counted(_, percent) => percent,
        };
        if rank(other) > rank(*self) {
            *self = other;
        }
    }

    fn plus(self, other: Self) -> Self {
        match (self, other) {
            (Self::Uncounted, _) | (_, Self::Uncounted) => Self::Uncounted,
            (Self::Counted(a, percent), Self::Counted(b, _)) => Self::Counted(a + b, percent),
            (Self::Absent, state) | (Self::Idle, state @ Self::Counted(..)) | (state, _) => state,
        }
    }
}

/// With the number of boxes, if they were counted one by one.
type Sum = (State, Option<usize>);

/// The readings of one event in one place.
#[derive(Clone, Default)]
struct Tally<'a> {
    family: State,
    boxes: Vec<(&'a str, State)>,
}

impl Tally<'_> {
    /// A reading of the whole family already holds those of its boxes.
    fn sum(&self) -> Sum {
        match self.family {
            State::Counted(..) => (self.family, None),
            _ if self.boxes.is_empty() => (self.family, None),
            _ => (self.boxes.iter().fold(State::Absent, |sum, (_, state)| sum.plus(*state)), Some(self.boxes.len())),
        }
    }
}

/// One measure for each operand.
pub(super) type Measures = Vec<Result<Measure, Lack>>;

/// The measures of each place in one mode, after those of the places' sum. Cgroups can nest, so they are not summed.
pub(super) fn measures(
    counts: &Identified,
    set: &MetricSet,
    modes: Modes,
    weight: impl Fn(&Pmu) -> f64,
) -> Vec<(Location, Measures)> {
    let mut positions: HashMap<&Location, usize> = HashMap::new();
    let mut places: Vec<(&Location, Vec<Tally>)> = Vec::new();
    for (reading, identity) in counts.rows() {
        let Some(encoding) = identity.encoding.as_ref().filter(|_| !identity.operands.is_empty()) else { continue };
        let state = match identity.raw_count(reading) {
            Some(count) => State::Counted(count * weight(&encoding.pmu), reading.percent_running.unwrap_or(100.0)),
            None if reading.is_idle() => State::Idle,
            None => State::Uncounted,
        };
        let position = *positions.entry(&reading.place).or_insert_with(|| {
            places.push((&reading.place, vec![Tally::default(); set.operands.len()]));
            places.len() - 1
        });
        for &operand in &identity.operands {
            let wanted = &set.operands[operand].encoding;
            if !modes.admits(wanted, encoding) {
                continue;
            }
            let tally = &mut places[position].1[operand];
            let name = encoding.pmu.name();
            match tally.boxes.iter_mut().find(|(own, _)| *own == name) {
                Some((_, earlier)) => earlier.keep_better(state),
                None if encoding.pmu.is_one_box() && !wanted.pmu.is_one_box() => tally.boxes.push((name, state)),
                None => tally.family.keep_better(state),
            }
        }
    }

    let mut sums: Vec<(Location, Vec<Sum>)> = Vec::new();
    let (mut parts, mut of_cgroup) = (Vec::new(), HashMap::new());
    for (place, tallies) in places {
        let states: Vec<_> = tallies.iter().map(Tally::sum).collect();
        if place.part.is_some() {
            let position = *of_cgroup.entry(&place.cgroup).or_insert_with(|| {
                sums.push((Location { part: None, cgroup: place.cgroup.clone() }, vec![Sum::default(); states.len()]));
                sums.len() - 1
            });
            for (sum, part) in sums[position].1.iter_mut().zip(&states) {
                *sum = (sum.0.plus(part.0), sum.1.max(part.1));
            }
        }
        parts.push((place.clone(), states));
    }
    let measure = |(state, boxes)| match state {
        State::Counted(count, _) => Ok(Measure { count, boxes }),
        State::Absent => Err(Lack::Absent),
        State::Idle | State::Uncounted => Err(Lack::Uncounted),
    };
    sums.into_iter().chain(parts).map(|(place, states)| (place, states.into_iter().map(measure).collect())).collect()
}
