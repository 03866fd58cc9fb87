//! Sums the intervals of a run, and keeps how each count and figure went, in flat memory.

use std::collections::HashMap;

use super::figures::Figured;
use crate::diagnostic::{Code, Diagnostic};
use crate::metric::Kind;
use crate::perf_output::{CountValue, EventCount, Location, MAX_COUNTS, Reach, Sample};

const MOST_BUCKETS: usize = 64;

/// How a value went over the intervals: a count as a rate, anything else as it is.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Trend {
    /// The sum of the values and their number, for each run of `span` intervals.
    buckets: Vec<(f64, u32)>,
    span: usize,
    pub least: f64,
    pub most: f64,
}

impl Trend {
    fn new() -> Self {
        Self { buckets: Vec::new(), span: 1, least: f64::INFINITY, most: f64::NEG_INFINITY }
    }

    /// Makes room for this many intervals.
    fn stretch(&mut self, intervals: usize) {
        while intervals > self.span * MOST_BUCKETS {
            self.buckets = self.buckets.chunks(2).map(merged).collect();
            self.span *= 2;
        }
        self.buckets.resize(intervals.div_ceil(self.span), (0.0, 0));
    }

    fn add(&mut self, interval: usize, value: f64) {
        self.stretch(interval + 1);
        let (sum, number) = &mut self.buckets[interval / self.span];
        (*sum, *number) = (*sum + value, number.saturating_add(1));
        (self.least, self.most) = (self.least.min(value), self.most.max(value));
    }

    /// At most `width` means, in order; none where nothing was counted.
    pub(crate) fn points(&self, width: usize) -> Vec<Option<f64>> {
        let buckets = self.buckets.chunks(self.buckets.len().div_ceil(width.max(1)).max(1)).map(merged);
        buckets.map(|(sum, number)| (number > 0).then(|| sum / f64::from(number))).collect()
    }
}

fn merged(buckets: &[(f64, u32)]) -> (f64, u32) {
    buckets.iter().fold((0.0, 0), |(sum, number), bucket| (sum + bucket.0, number.saturating_add(bucket.1)))
}

/// One row of the intervals, so far.
struct Total {
    /// Its count is the sum, once any interval was counted.
    reading: EventCount,
    /// The seconds in which nothing ran for it to count.
    idle: f64,
    /// The seconds in which it was counted, and those weighted by the percent that it ran.
    counted: f64,
    percent_seconds: f64,
    last_interval: usize,
    trend: Trend,
}

/// The intervals of one run.
pub(super) struct Series {
    /// The first interval, without its readings.
    first: Sample,
    pub intervals: usize,
    seconds: f64,
    totals: Vec<Total>,
    /// An event can be listed twice.
    positions: HashMap<(String, Location), Vec<usize>>,
    figures: HashMap<(&'static str, Option<String>), Trend>,
}

impl Series {
    pub(super) fn new(first: &Sample) -> Self {
        let first = Sample { time: None, readings: Vec::new(), ..first.clone() };
        Self {
            first,
            intervals: 0,
            seconds: 0.0,
            totals: Vec::new(),
            positions: HashMap::new(),
            figures: HashMap::new(),
        }
    }

    pub(super) fn run(&self) -> usize {
        self.first.run
    }

    /// An interval of unknown length is left out.
    pub(super) fn add(&mut self, sample: &Sample, figures: &[Figured]) {
        let Some(seconds) = sample.elapsed.filter(|&seconds| seconds > 0.0) else { return };
        let interval = self.intervals;
        (self.intervals, self.seconds) = (interval + 1, self.seconds + seconds);
        for (row, reading) in sample.readings.iter().enumerate() {
            let Some(total) = self.total_for(row, reading) else { continue };
            match reading.count {
                CountValue::Counted(count) => {
                    total.reading.count = CountValue::Counted(total.reading.count.value().unwrap_or(0.0) + count);
                    total.counted += seconds;
                    total.percent_seconds += seconds * reading.percent_running.unwrap_or(100.0);
                    total.trend.add(interval, count / seconds);
                }
                _ if reading.is_idle() => {
                    total.idle += seconds;
                    total.trend.add(interval, 0.0);
                }
                _ => {}
            }
        }
        for figure in figures {
            let value =
                if matches!(figure.kind, Kind::Bytes | Kind::Events) { figure.value / seconds } else { figure.value };
            if self.figures.len() < MAX_COUNTS {
                self.figures.entry((figure.name, figure.scope.clone())).or_insert_with(Trend::new).add(interval, value);
            }
        }
    }

    fn total_for(&mut self, row: usize, reading: &EventCount) -> Option<&mut Total> {
        let interval = self.intervals;
        let is_free = |total: &Total| total.last_interval != interval;
        let is_same = |total: &Total| total.reading.event == reading.event && total.reading.place == reading.place;
        let position = if self.totals.get(row).is_some_and(|total| is_free(total) && is_same(total)) {
            row
        } else if self.totals.len() < MAX_COUNTS {
            let positions = self.positions.entry((reading.event.clone(), reading.place.clone())).or_default();
            // Free rows come last, so the search stops at once when there is none.
            let free = positions.iter().rev().take_while(|&&position| is_free(&self.totals[position])).last().copied();
            free.unwrap_or_else(|| {
                let count =
                    if reading.count == CountValue::NotSupported { reading.count } else { CountValue::NotCounted };
                let (reading, trend) = (EventCount { count, ..reading.clone() }, Trend::new());
                positions.push(self.totals.len());
                self.totals.push(Total {
                    reading,
                    idle: 0.0,
                    counted: 0.0,
                    percent_seconds: 0.0,
                    last_interval: 0,
                    trend,
                });
                self.totals.len() - 1
            })
        } else {
            return None;
        };
        self.totals[position].last_interval = interval;
        Some(&mut self.totals[position])
    }

    /// The run as one sample, over the time in which something was counted.
    /// An event that missed more of it than the others is scaled up, as a multiplexed one is.
    pub(super) fn total(&self) -> (Sample, Option<Diagnostic>) {
        // A row can also be missing, where a file is cut. But perf leaves out the row of a thread that slept.
        let starved = |total: &Total| match self.first.reach == Reach::Task && total.reading.place.part.is_some() {
            true => 0.0,
            false => Some(self.seconds - total.counted - total.idle)
                .filter(|&seconds| seconds > 1e-6 * self.seconds)
                .unwrap_or(0.0),
        };
        let counted = self.totals.iter().filter(|total| total.counted > 0.0);
        let lost = counted.map(starved).reduce(f64::min).unwrap_or(0.0);
        let seconds = self.seconds - lost;
        let reading = |total: &Total| match total.reading.count {
            CountValue::Counted(sum) => {
                let covered = (self.seconds - starved(total)) / seconds;
                let percent = total.reading.percent_running.map(|_| covered * total.percent_seconds / total.counted);
                let percent_running =
                    percent.map(|percent| (percent * 100.0).round() / 100.0).or(Some(100.0 * covered));
                EventCount { count: CountValue::Counted(sum / covered), percent_running, ..total.reading.clone() }
            }
            _ => total.reading.clone(),
        };
        let readings = self.totals.iter().map(reading).collect();
        let message =
            format!("nothing was counted for {lost:.3} of the {:.3} s, and the totals leave that out", self.seconds);
        let note = (lost > 0.0).then(|| Diagnostic::warning(Code::NotCounted, message));
        (Sample { elapsed: Some(seconds), readings, ..self.first.clone() }, note)
    }

    pub(super) fn trend_of(&self, reading: &EventCount) -> Option<Trend> {
        let position = *self.positions.get(&(reading.event.clone(), reading.place.clone()))?.first()?;
        self.finished(&self.totals[position].trend)
    }

    pub(super) fn trend_of_figure(&self, figure: &Figured) -> Option<Trend> {
        self.finished(self.figures.get(&(figure.name, figure.scope.clone()))?)
    }

    fn finished(&self, trend: &Trend) -> Option<Trend> {
        let mut trend = Some(trend).filter(|trend| trend.least <= trend.most && self.intervals > 1)?.clone();
        trend.stretch(self.intervals);
        Some(trend)
    }
}
