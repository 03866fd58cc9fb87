//! The mean and the spread of repeated runs.

use crate::perf_output::{CountValue, EventCount, Sample};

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

/// Runs that all have the same rows.
#[derive(Default)]
pub(crate) struct Repeats {
    first: Option<Sample>,
    elapsed: Moments,
    /// Each row's count, and its percent running.
    rows: Vec<[Moments; 2]>,
}

impl Repeats {
    pub(crate) fn runs(&self) -> u32 {
        self.elapsed.number as u32
    }

    pub(crate) fn add(&mut self, sample: Sample) {
        self.elapsed.add(Some(sample.elapsed.unwrap_or_default()));
        self.rows.resize(sample.readings.len(), Default::default());
        for ([count, percent], reading) in self.rows.iter_mut().zip(&sample.readings) {
            // A run that kept to another core type truly had none of this one's events.
            count.add(reading.count.value().or(reading.is_idle().then_some(0.0)));
            percent.add(reading.percent_running);
        }
        self.first.get_or_insert(sample);
    }

    /// A row's mean is that of the runs in which it had a counter.
    pub(crate) fn mean(self) -> Option<Sample> {
        let (runs, first) = (self.runs(), self.first?);
        let reading = |(first, [count, percent]): (&EventCount, &[Moments; 2])| {
            let mean = count.mean().filter(|&mean| mean > 0.0 || !first.is_idle());
            let mean = mean
                .map(|mean| if first.unit.as_deref().is_none_or(|unit| unit == "ns") { mean.round() } else { mean });
            EventCount {
                count: mean.map_or(first.count, CountValue::Counted),
                percent_running: percent.mean(),
                spread_percent: mean.and(count.spread_percent()),
                ..first.clone()
            }
        };
        Some(Sample {
            readings: first.readings.iter().zip(&self.rows).map(reading).collect(),
            elapsed: self.elapsed.mean(),
            elapsed_spread_percent: self.elapsed.spread_percent(),
            repeats: Some(runs).filter(|&runs| runs > 1),
            ..first
        })
    }
}
