//! Turns blocks of rows into samples: numbers the runs, and works out how long each interval was.

use std::collections::VecDeque;
use std::time::Duration;

use super::sample::{EventCount, Sample};
use crate::diagnostic::{Code, Diagnostic};

/// An interval this many times the usual length has swallowed others.
const GAP: f64 = 1.9;
/// Shorter intervals than this, in seconds, are often late.
const STEADY_LENGTH: f64 = 0.05;

#[derive(Default)]
pub(super) struct Runs {
    pub ready: VecDeque<Sample>,
    pub diagnostics: Vec<Diagnostic>,
    /// Samples that wait for later ones: the first run, to learn if it is the only one, and the first two
    /// intervals of a run, to learn if the file starts where the run did.
    held: Vec<Sample>,
    started: usize,
    series: Option<Series>,
    warned_of_gap: bool,
}

/// The intervals of the current run.
struct Series {
    intervals: usize,
    last_time: Duration,
    last_length: f64,
    first_event: String,
}

impl Runs {
    pub(super) fn is_empty(&self) -> bool {
        self.started == 0
    }

    /// Makes the next interval start a run, whatever its time.
    pub(super) fn end_series(&mut self) {
        self.series = None;
    }

    pub(super) fn add(&mut self, mut sample: Sample) {
        sample.elapsed = sample.elapsed.or_else(|| duration_time(&sample.readings));
        let series = self.series.take().filter(|series| series.goes_on_with(&sample));
        if series.is_none() {
            self.started += 1;
            self.held.iter_mut().for_each(|earlier| earlier.numbered |= earlier.time.is_none());
            self.release();
        }
        (sample.run, sample.numbered) = (self.started - 1, self.started > 1);
        let Some(time) = sample.time else {
            sample.elapsed = sample.elapsed.or(series.as_ref().map(|series| series.last_time.as_secs_f64()));
            self.held.push(sample);
            if self.started > 1 || series.is_some() {
                self.release();
            }
            return;
        };
        let (intervals, start) = series.as_ref().map_or((1, Duration::ZERO), |own| (own.intervals + 1, own.last_time));
        let length = (time - start).as_secs_f64();
        sample.elapsed = Some(length);
        match &series {
            Some(series) if intervals == 3 => self.check_start(series.last_length),
            Some(series) if intervals > 3 => self.check_gap(time, length, series.last_length),
            _ => {}
        }
        let first_event = series.map_or_else(|| sample.readings[0].event.clone(), |series| series.first_event);
        self.series = Some(Series { intervals, last_time: time, last_length: length, first_event });
        self.held.push(sample);
        if intervals > 2 {
            self.release();
        }
    }

    pub(super) fn release(&mut self) {
        self.ready.extend(self.held.drain(..));
    }

    /// The first time of a file that `tail` has cut is not the length of its first interval.
    fn check_start(&mut self, usual: f64) {
        let Some(first) = self.held.first_mut() else { return };
        let Some(length) = first.elapsed.filter(|&length| length > usual * GAP && length > STEADY_LENGTH) else {
            return;
        };
        first.elapsed = duration_time(&first.readings);
        if first.elapsed.is_none() {
            let message = format!(
                "the intervals start at {length:.3} s, so the length of the first is not known, \
                 and the run's totals leave it out"
            );
            self.diagnostics.push(Diagnostic::note(Code::IntervalsCut, message));
        }
    }

    fn check_gap(&mut self, time: Duration, length: f64, usual: f64) {
        if length > usual * GAP && usual >= STEADY_LENGTH && !std::mem::replace(&mut self.warned_of_gap, true) {
            let time = time.as_secs_f64();
            let message = format!("the interval that ends at {time:.3} s lasts {length:.3} s, not {usual:.3} s");
            let help = "if rows were cut out of the file there, its rates and the run's are too low";
            self.diagnostics.push(Diagnostic::warning(Code::IntervalsCut, message).with_help(help));
        }
    }
}

impl Series {
    /// Whether the sample is the next interval, or the summary that `--summary` prints after the last.
    fn goes_on_with(&self, sample: &Sample) -> bool {
        let end = self.last_time.as_secs_f64();
        let lasts_as_long = sample.elapsed.is_none_or(|elapsed| (elapsed - end).abs() <= 0.02 * end + 0.005);
        match sample.time {
            Some(time) => time > self.last_time,
            None => lasts_as_long && sample.readings[0].event == self.first_event,
        }
    }
}

/// The seconds that perf's `duration_time` gives, if its rows agree. Some versions print 0 for it.
fn duration_time(readings: &[EventCount]) -> Option<f64> {
    let is_duration = |reading: &&EventCount| reading.event.split(['/', ':', ' ']).any(|part| part == "duration_time");
    let mut values = readings.iter().filter(is_duration).filter_map(|reading| reading.count.value());
    let first = values.find(|&nanoseconds| nanoseconds > 0.0)?;
    values.all(|other| other == 0.0 || (other - first).abs() < 0.01 * first).then_some(first / 1e9)
}

/// The length of one run, where nothing but a repeat of the same events marks the next.
/// With `whole`, the last run must be complete.
pub(super) fn period(readings: &[EventCount], whole: bool) -> usize {
    let same = |a: &EventCount, b: &EventCount| a.event == b.event && a.place == b.place;
    let repeats = |&length: &usize| {
        (!whole || readings.len().is_multiple_of(length))
            && readings.iter().zip(&readings[length..]).all(|(a, b)| same(a, b))
    };
    let restarts = (1..readings.len()).filter(|&length| same(&readings[0], &readings[length]));
    restarts.take(64).find(repeats).unwrap_or(readings.len())
}
