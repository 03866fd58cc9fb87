//! Sums the intervals of a run, in flat memory.

use std::collections::{BTreeMap, HashMap};
use std::sync::Arc;

use indexmap::IndexMap;
use rustc_hash::FxHashMap;

use crate::diagnostic::{Code, Diagnostic};
use crate::metric::{Kind, Value, ValueKey};
use crate::record::{Column, Place, Row, Run, Sample, State, Trend};

/// Less than this share of a run is a rounding error in the sum of the intervals' lengths.
const NEGLIGIBLE_SHARE: f64 = 1e-6;
/// This many rows that the first interval lacks get a total of their own, as those of new threads do.
const MAX_LATER_ROWS: usize = 1 << 13;
/// A trend takes a kilobyte, and nobody looks at more than this many.
const MAX_TRENDS: usize = 1 << 12;
/// The name under which the threads past the limit are summed.
const OTHER_THREADS: &str = "other threads";

/// One row of the intervals, so far.
struct Total {
    /// As it first came.
    first: Row,
    amount: f64,
    /// The amount times its weight.
    weighted: f64,
    /// The time of the intervals that had the row.
    present_seconds: f64,
    counted_seconds: f64,
    /// The time in which nothing ran for it to count.
    idle_seconds: f64,
    /// The sum of each counted interval's length times the percent of it that the event ran.
    percent_seconds: f64,
    last_interval: Option<usize>,
    trend: Option<Box<Trend>>,
}

impl Total {
    fn add(&mut self, interval: usize, seconds: f64, row: &Row, column: &Column) {
        let is_new_interval = self.last_interval.replace(interval) != Some(interval);
        let seconds_once = if is_new_interval { seconds } else { 0.0 };
        self.present_seconds += seconds_once;
        let point = match row.state {
            State::Counted { amount, percent } => {
                // The mean of a level is its sum over time, divided by the time.
                let (part, point) =
                    if column.is_level() { (amount * seconds, amount) } else { (amount, amount / seconds) };
                self.amount += part;
                self.weighted += part * row.weight;
                self.counted_seconds += seconds_once;
                self.percent_seconds += seconds_once * percent.unwrap_or(100.0);
                point
            }
            State::Idle => {
                self.idle_seconds += seconds_once;
                0.0
            }
            State::Starved | State::Unsupported => return,
        };
        if let Some(trend) = &mut self.trend {
            trend.add(interval, point);
        }
    }

    /// The sum, scaled up from the share of the run that it covers.
    fn row(&self, column: &Column, covered: f64) -> Row {
        if self.counted_seconds == 0.0 {
            return self.first.clone();
        }
        let percent = (covered * self.percent_seconds / self.counted_seconds * 100.0).round() / 100.0;
        let state = if column.is_level() {
            State::Counted { amount: self.amount / self.counted_seconds, percent: None }
        } else {
            State::Counted { amount: column.rounded(self.amount / covered), percent: Some(percent) }
        };
        Row { state, weight: if self.amount > 0.0 { self.weighted / self.amount } else { 1.0 }, ..self.first.clone() }
    }
}

/// The intervals of one run.
#[derive(Default)]
pub(super) struct Series {
    intervals: usize,
    seconds: f64,
    /// By label and unit. Intervals mostly have the same, but a file may have left some out.
    columns: IndexMap<(String, String), Column>,
    /// The last interval's columns, and the position of each in `columns`.
    last_columns: (Arc<[Column]>, Vec<usize>),
    totals: Vec<Total>,
    max_totals: usize,
    /// The positions in `totals` for each column and place. An event can be there twice.
    positions: HashMap<(usize, Arc<Place>), Vec<usize>>,
    figure_trends: FxHashMap<ValueKey, Trend>,
    core_seconds: BTreeMap<String, f64>,
    /// Whether the last interval lacks rows, and is left out.
    pub is_cut: bool,
    /// It stands for the run if it turns out to be all that there is, and is not whole.
    only_interval: Option<Sample>,
    has_other_threads: bool,
    has_left_out_rows: bool,
}

impl Series {
    /// An interval that is cut, or of unknown length, is left out.
    pub(super) fn add(&mut self, sample: &Sample, values: &[Value]) {
        self.is_cut = sample.is_cut;
        self.only_interval = (self.intervals == 0).then(|| Sample { time: None, ..sample.clone() });
        let Some(seconds) = sample.elapsed.filter(|&seconds| seconds > 0.0 && !sample.is_cut) else { return };
        if self.intervals == 0 {
            self.max_totals = sample.rows.len() + MAX_LATER_ROWS;
        }
        self.take_columns(&sample.columns);
        for (index, row) in sample.rows.iter().enumerate() {
            let Some(&column) = self.last_columns.1.get(row.column) else { continue };
            if let Some(position) = self.position_of(index, column, row) {
                self.totals[position].add(self.intervals, seconds, row, &self.columns[column]);
            }
        }
        for value in values {
            let point =
                if matches!(value.kind, Kind::Bytes | Kind::Events) { value.number / seconds } else { value.number };
            if self.figure_trends.len() < MAX_TRENDS || self.figure_trends.contains_key(&value.key()) {
                self.figure_trends.entry(value.key()).or_default().add(self.intervals, point);
            }
        }
        for (core, seconds) in &sample.run.core_seconds {
            *self.core_seconds.entry(core.clone()).or_default() += seconds;
        }
        self.intervals += 1;
        self.seconds += seconds;
    }

    fn take_columns(&mut self, columns: &Arc<[Column]>) {
        if Arc::ptr_eq(columns, &self.last_columns.0) {
            return;
        }
        let mut positions = Vec::new();
        for column in columns.iter() {
            let is_full = self.columns.len() >= self.max_totals;
            let entry = self.columns.entry((column.label.clone(), column.unit.clone()));
            if is_full && matches!(entry, indexmap::map::Entry::Vacant(_)) {
                self.has_left_out_rows = true;
                break;
            }
            positions.push(entry.index());
            entry.or_insert_with(|| column.clone());
        }
        self.last_columns = (Arc::clone(columns), positions);
    }

    /// The total for this column and place that the current interval has not yet added to. None past the limit.
    fn position_of(&mut self, index: usize, column: usize, row: &Row) -> Option<usize> {
        let is_free = |total: &Total| total.last_interval != Some(self.intervals);
        // Most intervals have the same rows in the same order.
        if let Some(total) = self.totals.get(index)
            && is_free(total)
            && (total.first.column, &total.first.place) == (column, &row.place)
        {
            return Some(index);
        }
        let mut key = (column, Arc::clone(&row.place));
        let known = self.positions.get(&key).into_iter().flatten();
        // Free totals come last, so the search stops at once when there is none.
        if let Some(&free) = known.rev().take_while(|&&position| is_free(&self.totals[position])).last() {
            return Some(free);
        }
        if self.totals.len() >= self.max_totals {
            if !row.place.is_thread() || row.place.cgroup.is_some() {
                self.has_left_out_rows = true;
                return None;
            }
            self.has_other_threads = true;
            key.1 = Arc::new(Place { thread_name: Some(OTHER_THREADS.to_owned()), ..Place::default() });
            let mut known = self.positions.get(&key).into_iter().flatten();
            if let Some(&position) = known.find(|&&position| self.totals[position].first.group == row.group) {
                return Some(position);
            }
        }
        self.totals.push(Total {
            first: Row { column, place: Arc::clone(&key.1), ..row.clone() },
            amount: 0.0,
            weighted: 0.0,
            present_seconds: 0.0,
            counted_seconds: 0.0,
            idle_seconds: 0.0,
            percent_seconds: 0.0,
            last_interval: None,
            trend: (self.totals.len() < MAX_TRENDS).then(Box::default),
        });
        self.positions.entry(key).or_default().push(self.totals.len() - 1);
        Some(self.totals.len() - 1)
    }

    /// The run as one sample, over the time in which something was counted.
    /// An event that missed more of that time than the others is scaled up, as a multiplexed one is.
    pub(super) fn total(&self, run: &Run) -> Sample {
        let counted = self.totals.iter().filter(|total| total.counted_seconds > 0.0);
        let lost = counted.map(|total| self.missed_seconds(total)).reduce(f64::min).unwrap_or(0.0);
        let seconds = self.seconds - lost;
        let row = |total: &Total| {
            total.row(&self.columns[total.first.column], (self.seconds - self.missed_seconds(total)) / seconds)
        };
        let mut run = run.clone();
        run.add_diagnostics(self.warnings(lost));
        if self.intervals == 0 {
            return Sample { run: Arc::new(run), ..self.only_interval.clone().unwrap_or_default() };
        }
        Sample {
            run: Arc::new(run),
            elapsed: Some(seconds),
            columns: self.columns.values().cloned().collect(),
            rows: self.totals.iter().map(row).collect(),
            ..Sample::default()
        }
    }

    /// Adds what only the intervals show.
    pub(super) fn complete(&self, run: &mut Run) {
        run.intervals = Some(self.intervals);
        if run.core_seconds.is_empty() {
            run.core_seconds.clone_from(&self.core_seconds);
        }
    }

    fn warnings(&self, lost_seconds: f64) -> Vec<Diagnostic> {
        let mut warnings = Vec::new();
        if lost_seconds > 0.0 {
            let all = self.seconds;
            let message =
                format!("nothing was counted for {lost_seconds:.3} of the {all:.3} s, and the totals leave that out");
            warnings.push(Diagnostic::warning(Code::NotCounted, message));
        }
        if self.is_cut {
            let result = if self.intervals > 0 { "the totals leave that interval out" } else { "no interval is whole" };
            let message = format!("the file ends in the middle of an interval, and {result}");
            warnings.push(Diagnostic::warning(Code::IntervalsCut, message));
        }
        let past_limit = format!("later intervals bring more than the limit of {MAX_LATER_ROWS} new counts");
        if self.has_other_threads {
            warnings.push(Diagnostic::note(
                Code::TooLong,
                format!("{past_limit}, so the last are summed as {OTHER_THREADS}"),
            ));
        }
        if self.has_left_out_rows {
            warnings
                .push(Diagnostic::warning(Code::TooLong, format!("{past_limit}, and the totals leave out the last")));
        }
        warnings
    }

    /// The time for which a row had no counter, or is missing because the file is cut.
    fn missed_seconds(&self, total: &Total) -> f64 {
        // A thread or a cgroup has no row before it starts or after it ends, and perf leaves out a thread that slept.
        let may_be_absent = total.first.place.is_of_tasks();
        let seconds = if may_be_absent { total.present_seconds } else { self.seconds };
        let missed = seconds - total.counted_seconds - total.idle_seconds;
        if missed <= NEGLIGIBLE_SHARE * self.seconds { 0.0 } else { missed }
    }

    /// Those of a summary's first rows.
    pub(super) fn trends_of_rows(&self, summary: &Sample) -> Vec<Option<Trend>> {
        let trend = |(row, column): (&Row, &Column)| {
            let column = self.columns.get_index_of(&(column.label.clone(), column.unit.clone()))?;
            let position = self.positions.get(&(column, Arc::clone(&row.place)))?[0];
            self.totals[position].trend.as_ref()?.over(self.intervals)
        };
        summary.iter().take(MAX_TRENDS).map(trend).collect()
    }

    pub(super) fn trend_of_figure(&self, value: &Value) -> Option<Trend> {
        self.figure_trends.get(&value.key())?.over(self.intervals)
    }
}
