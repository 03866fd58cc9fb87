//! From a session's counts to the record.

use std::collections::{BTreeMap, HashMap};
use std::sync::Arc;

use itertools::Itertools;

use super::place::Place;
use super::run::Run;
use super::sample::{Column, Row, Sample, State};
use super::split::Divider;
use crate::catalog::PmuKind;
use crate::count::{Count, Counts, Session, SessionEvent};
use crate::order::{Order, Ordered};

/// Which counters of a session make each row. It is the same for all its samples.
pub(crate) struct RowPlan(Vec<PlannedRow>);

struct PlannedRow {
    column: usize,
    place: Arc<Place>,
    /// Positions among the places of the column's event.
    counters: Vec<usize>,
}

impl RowPlan {
    /// One row for each event.
    pub(crate) fn undivided(counts: &Counts) -> Self {
        let row = |(column, entry): (usize, &SessionEvent)| PlannedRow {
            column,
            place: Arc::default(),
            counters: (0..entry.places().count()).collect(),
        };
        Self(in_order_of_rows(counts.events()).into_iter().map(row).collect())
    }

    /// `whole` is the place of an event that has no counters, such as a time that we measure ourselves,
    /// or an event of a core type that none of the CPUs has.
    pub(crate) fn new(session: &Session, mut divider: Divider, whole: &Place) -> Self {
        let mut rows_by_place: HashMap<Place, Vec<(usize, Vec<usize>)>> = HashMap::new();
        for (column, entry) in in_order_of_rows(session.events()) {
            let kind = entry.event.pmu.kind();
            let mut counters: HashMap<Place, Vec<usize>> = HashMap::new();
            for (position, opened) in entry.places().enumerate() {
                counters.entry(divider.place_of(kind, opened)).or_default().push(position);
            }
            // An event has a row where it failed or came too late as well, so that repeated runs have the same rows.
            let has_failed_everywhere = entry.has_failed && kind != PmuKind::Tool;
            for &unopened in if has_failed_everywhere { session.subject_places() } else { &entry.ended_places } {
                counters.entry(divider.place_of(kind, unopened)).or_default();
            }
            if counters.is_empty() {
                counters.insert(if kind == PmuKind::Uncore { Place::default() } else { whole.clone() }, Vec::new());
            }
            for (place, counters) in counters {
                rows_by_place.entry(place).or_default().push((column, counters));
            }
        }
        let order = |place: &Place| {
            (
                place.is_part(),
                place.cgroup.clone(),
                place.thread,
                place.socket,
                place.node,
                place.die,
                place.core,
                place.cpu,
            )
        };
        let mut rows = Vec::new();
        for (place, in_place) in rows_by_place.into_iter().ordered_by_key(|(place, _)| order(place)) {
            let place = Arc::new(place);
            let row = |(column, counters)| PlannedRow { column, place: Arc::clone(&place), counters };
            rows.extend(in_place.into_iter().map(row));
        }
        Self(rows)
    }
}

/// Each event with its column. Where one is in several groups, the rows of each group stand together.
fn in_order_of_rows(events: &[SessionEvent]) -> Vec<(usize, &SessionEvent)> {
    let mut entries = events.iter().enumerate().collect_vec();
    if !events.iter().filter_map(|entry| entry.input).all_unique() {
        entries.order_by_key(|(_, entry)| entry.group);
    }
    entries
}

impl Counts {
    /// `columns` has one for each of the session's events.
    pub(crate) fn sample(&self, run: Arc<Run>, columns: Arc<[Column]>, plan: &RowPlan) -> Sample {
        let row = |PlannedRow { column, place, counters }: &PlannedRow| {
            let entry = &self.events()[*column];
            let state = state_of(entry, self.count_in(entry, counters.iter().copied()));
            Row { group: Some(entry.group), ..Row::new(*column, Arc::clone(place), state) }
        };
        let rows = plan.0.iter().map(row).collect();
        Sample { run, elapsed: Some(self.elapsed().as_secs_f64()), columns, rows, ..Sample::default() }
    }

    /// On a hybrid, the seconds that the threads spent on each core type.
    pub(crate) fn core_seconds(&self) -> BTreeMap<String, f64> {
        let mut seconds = BTreeMap::new();
        for (entry, count) in self.entries() {
            let pmu = &entry.event.pmu;
            if pmu.is_core() && !pmu.is_only_core() && !self.is_of_cpus() {
                let most: &mut f64 = seconds.entry(pmu.name().to_owned()).or_default();
                *most = most.max(count.enabled().as_secs_f64());
            }
        }
        seconds
    }
}

fn state_of(entry: &SessionEvent, count: Count) -> State {
    match count.scaled() {
        _ if entry.has_failed => State::Unsupported,
        Some(events) => State::Counted {
            amount: events.round() * entry.event.scale(),
            percent: Some(count.share().map_or(100.0, |share| 100.0 * share)),
        },
        None if count.is_idle() => State::Idle,
        None => State::Starved,
    }
}
