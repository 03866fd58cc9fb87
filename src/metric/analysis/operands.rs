//! Matches a sample's rows to the operands of the formulas, so that no traffic is counted twice.

use indexmap::IndexMap;

use super::residency::Residency;
use super::rows::Rows;
use crate::metric::evaluate::{NoValue, OperandCount, OperandCounts};
use crate::metric::event::Privilege;
use crate::metric::figure::MetricSet;
use crate::sample::Location;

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
#[derive(Clone, Default)]
struct OperandRows<'a> {
    /// For the PMU that the formula names, with all its boxes.
    whole: Status,
    /// For single boxes of that PMU, by name.
    boxes: Vec<(&'a str, Status)>,
}

impl<'a> OperandRows<'a> {
    fn add_box(&mut self, name: &'a str, status: Status) {
        match self.boxes.iter_mut().find(|(known, _)| *known == name) {
            Some((_, earlier)) => earlier.keep_better(status),
            None => self.boxes.push((name, status)),
        }
    }

    /// A count of the whole already holds those of its boxes.
    fn sum(&self) -> Sum {
        if self.boxes.is_empty() || matches!(self.whole, Status::Counted { .. }) {
            return Sum { status: self.whole, boxes: None };
        }
        let status = self.boxes.iter().fold(Status::NoRow, |sum, (_, status)| sum.plus(*status));
        Sum { status, boxes: Some(self.boxes.len()) }
    }
}

#[derive(Clone, Copy, Default)]
struct Sum {
    status: Status,
    /// How many boxes were summed, if they were counted one by one.
    boxes: Option<usize>,
}

impl Sum {
    fn add(&mut self, other: Self) {
        self.status = self.status.plus(other.status);
        self.boxes = self.boxes.max(other.boxes);
    }

    fn count(self) -> Result<OperandCount, NoValue> {
        match self.status {
            Status::Counted { count, .. } => Ok(OperandCount { count, boxes: self.boxes }),
            Status::NoRow => Err(NoValue::NotMeasured),
            Status::Idle | Status::NotCounted => Err(NoValue::NotCounted),
        }
    }
}

/// The counts of each place at one privilege level, after those of the places' sum.
/// Cgroups can nest, so each has a sum to itself.
pub(super) fn counts_by_place(
    rows: &Rows,
    set: &MetricSet,
    privilege: Privilege,
    residency: &Residency,
) -> Vec<(Location, OperandCounts)> {
    let mut totals: IndexMap<Location, Vec<Sum>> = IndexMap::new();
    let mut places = Vec::new();
    for (place, operands) in rows_by_place(rows, set, privilege, residency) {
        let sums: Vec<_> = operands.iter().map(OperandRows::sum).collect();
        if place.part.is_some() {
            let whole = Location { part: None, cgroup: place.cgroup.clone() };
            let totals = totals.entry(whole).or_insert_with(|| vec![Sum::default(); sums.len()]);
            for (total, &sum) in totals.iter_mut().zip(&sums) {
                total.add(sum);
            }
        }
        places.push((place.clone(), sums));
    }
    totals.into_iter().chain(places).map(|(place, sums)| (place, sums.into_iter().map(Sum::count).collect())).collect()
}

/// For each place, one item for each operand.
fn rows_by_place<'a>(
    rows: &'a Rows,
    set: &MetricSet,
    privilege: Privilege,
    residency: &Residency,
) -> IndexMap<&'a Location, Vec<OperandRows<'a>>> {
    let mut places = IndexMap::new();
    for (reading, row) in rows.iter().filter(|(_, row)| !row.operands.is_empty()) {
        let Some(event) = &row.event else { continue };
        let status = match row.raw_count(reading) {
            Some(count) => Status::Counted {
                percent_running: reading.percent_running.unwrap_or(100.0),
                count: count * residency.weight(&event.pmu),
            },
            None if reading.is_idle() => Status::Idle,
            None => Status::NotCounted,
        };
        let operands =
            places.entry(&reading.place).or_insert_with(|| vec![OperandRows::default(); set.operands().len()]);
        for &operand in &row.operands {
            let wanted = &set[operand].event;
            if !privilege.admits(wanted, event) {
                continue;
            }
            if event.pmu.is_one_box() && !wanted.pmu.is_one_box() {
                operands[operand.index()].add_box(event.pmu.name(), status);
            } else {
                operands[operand.index()].whole.keep_better(status);
            }
        }
    }
    places
}
