//! The mean and the spread of repeated runs.

use crate::sample::{CountValue, EventCount, Sample};

/// Welford's running mean and variance.
#[derive(Clone, Copy, Default)]
struct Moments {
    number: f64,
    mean: f64,
    squares: f64,
}

impl Moments {
    fn add(&mut self, value: Option<f64>) {
        let Some(value) = value else { return };
        let step = value - self.mean;
        self.number += 1.0;
        self.mean += step / self.number;
        self.squares += step * (value - self.mean);
    }

    fn mean(self) -> Option<f64> {
        (self.number > 0.0).then_some(self.mean)
    }

    /// As in perf: the standard error of the mean, in percent of the mean.
    fn spread_percent(self) -> Option<f64> {
        let error = (self.squares / (self.number - 1.0) / self.number).sqrt();
        (self.number > 1.0).then(|| if error == 0.0 { 0.0 } else { 100.0 * error / self.mean })
    }
}

/// One event over all the runs.
#[derive(Clone, Copy, Default)]
struct EventMoments {
    count: Moments,
    percent_running: Moments,
}

impl EventMoments {
    /// The event's row of the first run, with the mean of the runs in which it had a counter.
    fn mean(self, first: &EventCount) -> EventCount {
        let mut row =
            EventCount { percent_running: self.percent_running.mean(), spread_percent: None, ..first.clone() };
        let Some(mean) = self.count.mean() else { return row };
        // An event that was idle in every run is shown as idle, and not as 0.
        if mean == 0.0 && first.is_idle() {
            return row;
        }
        let is_whole_number = first.unit.as_deref().is_none_or(|unit| unit == "ns");
        row.count = CountValue::Counted(if is_whole_number { mean.round() } else { mean });
        row.spread_percent = self.count.spread_percent();
        row
    }
}

/// Runs that all have the same events.
#[derive(Default)]
pub(crate) struct Repeats {
    first: Option<Sample>,
    elapsed: Moments,
    events: Vec<EventMoments>,
}

impl Repeats {
    pub(crate) fn runs(&self) -> u32 {
        self.elapsed.number as u32
    }

    pub(crate) fn add(&mut self, sample: Sample) {
        self.elapsed.add(Some(sample.elapsed.unwrap_or_default()));
        self.events.resize(sample.readings.len(), EventMoments::default());
        for (moments, reading) in self.events.iter_mut().zip(&sample.readings) {
            // A run that kept to another core type truly had none of this one's events.
            moments.count.add(reading.count.value().or(reading.is_idle().then_some(0.0)));
            moments.percent_running.add(reading.percent_running);
        }
        self.first.get_or_insert(sample);
    }

    pub(crate) fn mean(self) -> Option<Sample> {
        let (runs, first) = (self.runs(), self.first?);
        Some(Sample {
            readings: self.events.iter().zip(&first.readings).map(|(moments, row)| moments.mean(row)).collect(),
            elapsed: first.elapsed.and(self.elapsed.mean()),
            elapsed_spread_percent: self.elapsed.spread_percent(),
            repeats: (runs > 1).then_some(runs),
            ..first
        })
    }
}
