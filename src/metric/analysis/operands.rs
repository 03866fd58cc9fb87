//! Matches a sample's rows to the operands of the formulas, so that no traffic is counted twice.

use std::collections::BTreeMap;

use indexmap::IndexMap;

use super::residency::Residency;
use super::rows::Rows;
use crate::metric::evaluate::{NoValue, OperandCount, OperandCounts};
use crate::metric::event::Privilege;
use crate::metric::figure::{MetricSet, OperandId};
use crate::sample::{EventCount, Location};

/// What the rows say about one event. The variants go from the least use to the most.
#[derive(Clone, Copy, Default, PartialEq, PartialOrd)]
enum Status {
    #[default]
    NoRow,
    /// Nothing ran in this place.
    Idle,
    NotCounted,
    Counted {
        percent_running: f64,
        count: f64,
    },
}

impl Status {
    /// Of two rows for the same thing, the one that ran longer is kept, or else the first.
    fn keep_better(&mut self, other: Self) {
        let is_better = match (*self, other) {
            (Self::Counted { percent_running: kept, .. }, Self::Counted { percent_running, .. }) => {
                percent_running > kept
            }
            _ => other > *self,
        };
        if is_better {
            *self = other;
        }
    }

    /// A part that was not counted spoils the sum, since the sum would be short.
    fn plus(self, other: Self) -> Self {
        match (self, other) {
            (Self::NotCounted, _) | (_, Self::NotCounted) => Self::NotCounted,
            (Self::Counted { percent_running, count }, Self::Counted { count: more, .. }) => {
                Self::Counted { percent_running, count: count + more }
            }
            _ if other > self => other,
            _ => self,
        }
    }
}

/// The rows for one operand in one place.
#[derive(Default)]
struct OperandRows<'a> {
    /// For the PMU that the formula names, with all its boxes.
    whole: Status,
    /// For single boxes of that PMU, by name.
    boxes: Vec<(&'a str, Status)>,
    /// For an event of the cores, each row with its group.
    by_group: Vec<(usize, Status)>,
}

impl<'a> OperandRows<'a> {
    fn add_box(&mut self, name: &'a str, status: Status) {
        match self.boxes.iter_mut().find(|(known, _)| *known == name) {
            Some((_, earlier)) => earlier.keep_better(status),
            None => self.boxes.push((name, status)),
        }
    }

    /// A count of the whole already holds those of its boxes.
    fn sum(self) -> Sum {
        if self.boxes.is_empty() || matches!(self.whole, Status::Counted { .. }) {
            return Sum { status: self.whole, boxes: None, by_group: self.by_group };
        }
        let status = self.boxes.iter().fold(Status::NoRow, |sum, (_, status)| sum.plus(*status));
        Sum { status, boxes: Some(self.boxes.len()), by_group: Vec::new() }
    }
}

#[derive(Default)]
struct Sum {
    status: Status,
    /// How many boxes were summed, if they were counted one by one.
    boxes: Option<usize>,
    by_group: Vec<(usize, Status)>,
}

impl Sum {
    fn add(&mut self, other: &Self) {
        if self.status == Status::NoRow {
            self.by_group.clone_from(&other.by_group);
        } else if other.status != Status::NoRow {
            // Every place has the same groups in the same order.
            self.by_group.truncate(other.by_group.len());
            for ((_, sum), &(_, status)) in self.by_group.iter_mut().zip(&other.by_group) {
                *sum = sum.plus(status);
            }
        }
        self.status = self.status.plus(other.status);
        self.boxes = self.boxes.max(other.boxes);
    }

    fn count(self) -> Result<OperandCount, NoValue> {
        let counted = |(group, status)| match status {
            Status::Counted { count, .. } => Some((group, count)),
            _ => None,
        };
        match self.status {
            Status::Counted { count, .. } => Ok(OperandCount {
                count,
                boxes: self.boxes,
                by_group: self.by_group.into_iter().filter_map(counted).collect(),
            }),
            Status::NoRow => Err(NoValue::NotMeasured),
            Status::Idle | Status::NotCounted => Err(NoValue::NotCounted),
        }
    }
}

/// The rows of one place.
#[derive(Default)]
struct PlaceRows<'a> {
    operands: BTreeMap<OperandId, OperandRows<'a>>,
    /// The group of the last row of the cores, and the percent of the time that it ran.
    last_group: (usize, Option<f64>),
}

impl PlaceRows<'_> {
    /// perf does not mark its groups. But a group's rows stand together, ran equally long, and repeat no event.
    fn group_of(&mut self, reading: &EventCount, operands: &[OperandId]) -> usize {
        if let Some(group) = reading.group {
            return group;
        }
        let (group, percent) = self.last_group;
        let is_in_group = |operand: &OperandId| {
            self.operands.get(operand).and_then(|rows| rows.by_group.last()).is_some_and(|(last, _)| *last == group)
        };
        if percent != reading.percent_running || operands.iter().any(is_in_group) {
            self.last_group = (group + 1, reading.percent_running);
        }
        self.last_group.0
    }
}

/// Gives the operands their counts at one privilege level.
pub(super) struct Matcher<'a> {
    pub rows: &'a Rows<'a>,
    pub set: &'a MetricSet,
    pub residency: &'a Residency<'a>,
    pub privilege: Privilege,
}

impl Matcher<'_> {
    pub(super) fn counts_in(&self, place: &Location) -> OperandCounts {
        self.counts_of(self.sums_in(place))
    }

    /// The counts of all parts of the machine together. Cgroups can nest, so each has a sum to itself.
    pub(super) fn totals(&self) -> Vec<(Location, OperandCounts)> {
        if self.rows.sample.is_cut {
            return Vec::new();
        }
        let mut by_cgroup: IndexMap<_, BTreeMap<OperandId, Sum>> = IndexMap::new();
        for place in self.rows.places().filter(|place| place.part.is_some()) {
            let totals = by_cgroup.entry(&place.cgroup).or_default();
            for (operand, sum) in self.sums_in(place) {
                totals.entry(operand).or_default().add(&sum);
            }
        }
        let whole = |cgroup: &Option<String>| Location { part: None, cgroup: cgroup.clone() };
        by_cgroup.into_iter().map(|(cgroup, totals)| (whole(cgroup), self.counts_of(totals))).collect()
    }

    fn counts_of(&self, sums: impl IntoIterator<Item = (OperandId, Sum)>) -> OperandCounts {
        let mut counts = vec![Err(NoValue::NotMeasured); self.set.operands().len()];
        for (operand, sum) in sums {
            counts[operand.index()] = sum.count();
        }
        counts
    }

    /// One for each operand that has rows in the place.
    fn sums_in(&self, place: &Location) -> impl Iterator<Item = (OperandId, Sum)> {
        let mut place_rows = PlaceRows::default();
        for (reading, row) in self.rows.in_place(place) {
            let Some(event) = &row.event else { continue };
            let status = match row.raw_count(reading) {
                Some(count) => Status::Counted {
                    percent_running: reading.percent_running.unwrap_or(100.0),
                    count: count * self.residency.weight(&event.pmu),
                },
                None if reading.is_idle() => Status::Idle,
                None => Status::NotCounted,
            };
            let mut operands = row.operands.clone();
            operands.retain(|&operand| self.privilege.admits(&self.set[operand].event, event));
            let group = row.is_core().then(|| place_rows.group_of(reading, &operands));
            for operand in operands {
                let operand_rows = place_rows.operands.entry(operand).or_default();
                if event.pmu.is_one_box() && !self.set.pmu_of(operand).is_one_box() {
                    operand_rows.add_box(event.pmu.name(), status);
                } else {
                    operand_rows.whole.keep_better(status);
                    operand_rows.by_group.extend(group.map(|group| (group, status)));
                }
            }
        }
        place_rows.operands.into_iter().map(|(operand, rows)| (operand, rows.sum()))
    }
}
