//! Sums the intervals of a run, in flat memory.

use std::collections::HashMap;

use indexmap::IndexMap;

use super::trend::Trend;
use crate::diagnostic::{Code, Diagnostic};
use crate::metric::{Kind, Value, ValueKey};
use crate::perf_output::MAX_COUNTS;
use crate::sample::{CountValue, EventCount, Location, PrintedShare, Sample, Watched};

/// Less than this share of a run is a rounding error in the sum of the intervals' lengths.
const NEGLIGIBLE_SHARE: f64 = 1e-6;

/// One row of the intervals, so far.
struct RowTotal {
    /// Its count is the sum, once any interval was counted.
    reading: EventCount,
    /// The time in which nothing ran for it to count.
    idle_seconds: f64,
    counted_seconds: f64,
    /// The sum of each counted interval's length times the percent of it that the event ran.
    percent_seconds: f64,
    last_interval: Option<usize>,
    trend: Trend,
}

impl RowTotal {
    fn new(first: &EventCount) -> Self {
        let count = if first.count == CountValue::NotSupported { first.count } else { CountValue::NotCounted };
        Self {
            reading: EventCount { count, ..first.clone() },
            idle_seconds: 0.0,
            counted_seconds: 0.0,
            percent_seconds: 0.0,
            last_interval: None,
            trend: Trend::default(),
        }
    }

    fn add(&mut self, interval: usize, seconds: f64, reading: &EventCount) {
        self.last_interval = Some(interval);
        if let Some(count) = reading.count.value() {
            self.reading.count = CountValue::Counted(self.reading.count.value().unwrap_or(0.0) + count);
            self.counted_seconds += seconds;
            self.percent_seconds += seconds * reading.percent_running.unwrap_or(100.0);
            self.trend.add(interval, count / seconds);
        } else if reading.is_idle() {
            self.idle_seconds += seconds;
            self.trend.add(interval, 0.0);
        }
    }

    /// The sum, scaled up from the share of the run that it covers.
    fn scaled(&self, covered: f64) -> EventCount {
        let Some(sum) = self.reading.count.value() else { return self.reading.clone() };
        let percent = match self.reading.percent_running {
            Some(_) => (covered * self.percent_seconds / self.counted_seconds * 100.0).round() / 100.0,
            None => 100.0 * covered,
        };
        EventCount { count: CountValue::Counted(sum / covered), percent_running: Some(percent), ..self.reading.clone() }
    }
}

/// The intervals of one run.
#[derive(Default)]
pub(super) struct Series {
    /// The first interval, without its time and its readings.
    blank: Sample,
    pub intervals: usize,
    seconds: f64,
    totals: Vec<RowTotal>,
    /// The indices in `totals` for each event and place. An event can be listed twice.
    indices: HashMap<(String, Location), Vec<usize>>,
    figure_trends: HashMap<ValueKey, Trend>,
    /// By name, place and core type: each share that perf printed, times the lengths of its intervals, and the sum
    /// of those lengths.
    share_totals: IndexMap<(String, Location, Option<String>), (f64, f64)>,
    /// Whether the last interval lacks rows, and is left out.
    is_cut: bool,
    /// Whether rows are left out because there are too many different ones.
    is_past_limit: bool,
}

impl Series {
    pub(super) fn new(first: &Sample) -> Self {
        Self {
            blank: Sample { time: None, readings: Vec::new(), printed_shares: Vec::new(), ..first.clone() },
            ..Self::default()
        }
    }

    pub(super) fn run(&self) -> usize {
        self.blank.run
    }

    /// An interval that is cut, or of unknown length, is left out.
    pub(super) fn add<'a>(&mut self, sample: &Sample, values: impl Iterator<Item = &'a Value>) {
        let Some(seconds) = sample.elapsed.filter(|&seconds| seconds > 0.0) else { return };
        if sample.is_cut {
            self.is_cut = true;
            return;
        }
        let interval = self.intervals;
        for printed in &sample.printed_shares {
            self.add_share(printed, seconds);
        }
        for (row, reading) in sample.readings.iter().enumerate() {
            if let Some(index) = self.index_of_total(row, reading) {
                self.totals[index].add(interval, seconds, reading);
            }
        }
        for value in values {
            if self.figure_trends.len() >= MAX_COUNTS && !self.figure_trends.contains_key(&value.key()) {
                continue;
            }
            let point =
                if matches!(value.kind, Kind::Bytes | Kind::Events) { value.number / seconds } else { value.number };
            self.figure_trends.entry(value.key()).or_default().add(interval, point);
        }
        self.intervals += 1;
        self.seconds += seconds;
    }

    fn add_share(&mut self, printed: &PrintedShare, seconds: f64) {
        let key = (printed.name.clone(), printed.place.clone(), printed.core.clone());
        if self.share_totals.len() >= MAX_COUNTS && !self.share_totals.contains_key(&key) {
            self.is_past_limit = true;
            return;
        }
        let (weighted_share, all_seconds) = self.share_totals.entry(key).or_default();
        *weighted_share += printed.share * seconds;
        *all_seconds += seconds;
    }

    /// The total for this event and place that the current interval has not yet added to. None past the limit.
    fn index_of_total(&mut self, row: usize, reading: &EventCount) -> Option<usize> {
        let is_free = |total: &RowTotal| total.last_interval != Some(self.intervals);
        // Most intervals have the same rows in the same order.
        if let Some(total) = self.totals.get(row)
            && is_free(total)
            && (&total.reading.event, &total.reading.place) == (&reading.event, &reading.place)
        {
            return Some(row);
        }
        let key = (reading.event.clone(), reading.place.clone());
        let indices = self.indices.get(&key).into_iter().flatten();
        // Free totals come last, so the search stops at once when there is none.
        if let Some(&free) = indices.rev().take_while(|&&index| is_free(&self.totals[index])).last() {
            return Some(free);
        }
        if self.totals.len() >= MAX_COUNTS {
            self.is_past_limit = true;
            return None;
        }
        self.indices.entry(key).or_default().push(self.totals.len());
        self.totals.push(RowTotal::new(reading));
        Some(self.totals.len() - 1)
    }

    /// The run as one sample, over the time in which something was counted, and a warning if that is not all of it.
    /// An event that missed more of it than the others is scaled up, as a multiplexed one is.
    pub(super) fn total(&self) -> (Sample, Vec<Diagnostic>) {
        let counted = self.totals.iter().filter(|total| total.counted_seconds > 0.0);
        let lost = counted.map(|total| self.missed_seconds(total)).reduce(f64::min).unwrap_or(0.0);
        let seconds = self.seconds - lost;
        let readings =
            self.totals.iter().map(|total| total.scaled((self.seconds - self.missed_seconds(total)) / seconds));
        let mut printed_shares = Vec::new();
        for (key, (weighted_share, seconds)) in &self.share_totals {
            let (name, place, core) = key.clone();
            printed_shares.push(PrintedShare { name, place, core, share: weighted_share / seconds });
        }
        let sample =
            Sample { elapsed: Some(seconds), readings: readings.collect(), printed_shares, ..self.blank.clone() };
        let mut warnings = Vec::new();
        if lost > 0.0 {
            let message = format!(
                "nothing was counted for {lost:.3} of the {:.3} s, and the totals leave that out",
                self.seconds
            );
            warnings.push(Diagnostic::warning(Code::NotCounted, message));
        }
        if self.is_cut {
            let message = "the file ends in the middle of an interval, and the totals leave that interval out";
            warnings.push(Diagnostic::warning(Code::IntervalsCut, message));
        }
        if self.is_past_limit {
            let message = format!(
                "the intervals have more than the limit of {MAX_COUNTS} different counts, and the totals leave out \
                 those that came later"
            );
            warnings.push(Diagnostic::warning(Code::TooLong, message));
        }
        (sample, warnings)
    }

    /// The time for which a row had no counter, or is missing because the file is cut.
    fn missed_seconds(&self, total: &RowTotal) -> f64 {
        // perf leaves out the row of a thread that slept.
        let is_for_thread = self.blank.watched == Watched::Tasks && total.reading.place.part.is_some();
        let missed = self.seconds - total.counted_seconds - total.idle_seconds;
        if is_for_thread || missed <= NEGLIGIBLE_SHARE * self.seconds { 0.0 } else { missed }
    }

    pub(super) fn trend_of_count(&self, reading: &EventCount) -> Option<Trend> {
        let index = *self.indices.get(&(reading.event.clone(), reading.place.clone()))?.first()?;
        self.totals[index].trend.over(self.intervals)
    }

    pub(super) fn trend_of_figure(&self, value: &Value) -> Option<Trend> {
        self.figure_trends.get(&value.key())?.over(self.intervals)
    }
}
