//! What LIKWID counted for one group of events, in one region or in the whole run.

use std::sync::Arc;

use super::table::{Header, Kind, TableRow, count, measure};
use crate::order::Order;
use crate::perf_output::draft::{Draft, Label};
use crate::record::{Column, CountedBy, Place, Row, Run, Sample, Setup, State, Watched};
use crate::syntax::LikwidCounter;

/// The rows that give the time: in a table of events or metrics, and in that of a region.
const TIMES: [&str; 2] = ["Runtime (RDTSC) [s]", "RDTSC Runtime [s]"];
const CALLS: &str = "call count";
/// What LIKWID prints where it could not count.
const NO_COUNT: [&str; 5] = ["-", "nan", "-nan", "nil", "inf"];

pub(super) fn new_run(setup: Setup) -> Draft {
    // LIKWID counts whatever runs on its CPUs.
    let run = Run { setup, counted_by: Some(CountedBy::Likwid), watched: Some(Watched::Cpus), ..Run::default() };
    Draft { sample: Sample { run: Arc::new(run), ..Sample::default() }, ..Draft::default() }
}

#[derive(Default)]
pub(super) struct Section {
    region: Option<String>,
    /// Empty if the file has only the sums.
    cpus: Vec<u32>,
    seconds: Option<f64>,
    calls: Option<f64>,
    /// Each with its CPU, unless it is for all of them.
    counts: Vec<(Label, Option<u32>, State)>,
}

impl Section {
    pub(super) fn new(region: Option<String>) -> Self {
        Self { region, ..Self::default() }
    }

    pub(super) fn has_counts(&self) -> bool {
        !self.counts.is_empty()
    }

    pub(super) fn size(&self) -> usize {
        self.counts.len()
    }

    pub(super) fn is_new_region_of(&self, run: &Draft) -> bool {
        let is_other_region = |row: &Row| row.place.region.is_some() && row.place.region != self.region;
        self.region.is_some() && run.sample.rows.iter().all(is_other_region)
    }

    /// False if the row is damaged.
    pub(super) fn add(&mut self, header: &Header, row: &TableRow) -> bool {
        let numbers = || row.cells.iter().filter_map(|cell| measure(cell));
        if TIMES.contains(&row.name.as_str()) {
            // The run lasts as long as its slowest CPU. The first table that has the time has the most digits of it.
            let of_sums = header.most.and_then(|column| measure(row.cells.get(column)?));
            self.seconds = self.seconds.or(of_sums).or_else(|| numbers().reduce(f64::max));
        } else if row.name == CALLS {
            self.calls = Some(numbers().sum());
        } else if header.kind == Kind::Events || header.kind == Kind::SumsOfEvents && self.cpus.is_empty() {
            self.cpus.clone_from(&header.cpus);
            return self.add_counts(row);
        }
        true
    }

    fn add_counts(&mut self, row: &TableRow) -> bool {
        let plain = Label { text: format!("{}:{}", row.name, row.counter), unit: String::new() };
        let (label, read): (_, fn(&str) -> Option<f64>) =
            match row.counter.trim_end_matches(|c: char| c.is_ascii_digit()) {
                // This only widens the counter beside it.
                _ if row.name == "MERGE" => return true,
                "PWR" => (Label { unit: "Joules".to_owned(), ..plain }, measure),
                // These give a node of top-down as a fraction of the slots, and fractions of several CPUs have no sum.
                "TMA" if self.cpus.is_empty() => return true,
                "TMA" => {
                    let text = format!("tma_{}", row.name.to_ascii_lowercase());
                    (Label { text, unit: Column::SHARE_UNIT.to_owned() }, |cell| Some(100.0 * measure(cell)?))
                }
                _ => (plain, count),
            };
        let cells: Vec<_> =
            (0..self.cpus.len().max(1)).map(|column| row.cells.get(column).map_or("", String::as_str)).collect();
        let is_whole = cells.iter().all(|cell| read(cell).is_some() || NO_COUNT.contains(cell));
        let amounts = cells.iter().map(|cell| read(cell));
        // A number that is missing beside others makes their sum short.
        let has_none = is_whole && amounts.clone().all(|amount| amount.is_none());
        let missing = if has_none { State::Unsupported } else { State::Starved };
        let state = |amount: Option<f64>| amount.map_or(missing, |amount| State::Counted { amount, percent: None });

        let counter = row.counter.split(':').next().and_then(LikwidCounter::parse);
        if counter.is_some_and(|counter| !counter.pmus.is_empty()) {
            // A box counts for a whole socket, under the first of its CPUs. One that the machine lacks has no number.
            if !has_none {
                self.counts.push((label, None, state(is_whole.then(|| amounts.flatten().sum()))));
            }
        } else {
            for (column, amount) in amounts.enumerate() {
                let cpu = (self.cpus.len() > 1).then(|| self.cpus[column]);
                self.counts.push((label.clone(), cpu, state(amount)));
            }
        }
        is_whole
    }

    pub(super) fn add_to(self, draft: &mut Draft) {
        let ids = &mut Arc::make_mut(&mut draft.sample.run).ids;
        ids.extend(self.cpus);
        ids.order();
        ids.dedup();
        let is_region = self.region.is_some();
        draft.sample.elapsed = self.seconds.filter(|_| !is_region);
        for (label, cpu, state) in self.counts {
            let place =
                Place { cpu: cpu.and_then(|cpu| cpu.try_into().ok()), region: self.region.clone(), ..Place::default() };
            let seconds = self.seconds.filter(|_| is_region);
            draft.add(label, Row { seconds, calls: self.calls, ..Row::new(0, Arc::new(place), state) });
        }
    }
}
