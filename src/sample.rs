//! Counts, whether perf printed them or we read them from the kernel.

use std::time::Duration;

use crate::catalog::PmuKind;
use crate::count::{Count, SessionEvent};

/// What a counter gave.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum CountValue {
    /// In the reading's unit, and already scaled up if the counter was multiplexed.
    Counted(f64),
    NotCounted,
    NotSupported,
}

impl CountValue {
    pub(crate) fn value(self) -> Option<f64> {
        match self {
            Self::Counted(value) => Some(value),
            _ => None,
        }
    }

    /// The name in JSON.
    pub(crate) fn status(self) -> &'static str {
        match self {
            Self::Counted(_) => "counted",
            Self::NotCounted => "not-counted",
            Self::NotSupported => "not-supported",
        }
    }
}

/// The part of the machine that a count is for. The default is all that was measured.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub(crate) struct Location {
    /// `CPU3`, `S0`, `S0-D0-C2`, `N1` or a thread's `name-pid`.
    pub part: Option<String>,
    pub cgroup: Option<String>,
}

impl Location {
    pub(crate) fn label(&self) -> Option<String> {
        scope_label([self.part.clone(), self.cgroup.as_ref().map(|cgroup| format!("cgroup={cgroup}"))])
    }
}

/// Joins the parts of a scope; none for a whole run.
pub(crate) fn scope_label(parts: impl IntoIterator<Item = Option<String>>) -> Option<String> {
    parts.into_iter().flatten().reduce(|scope, part| scope + " " + &part)
}

/// One row of counts.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct EventCount {
    /// As written.
    pub event: String,
    pub place: Location,
    pub count: CountValue,
    pub unit: Option<String>,
    /// The share of the time that the event had a counter.
    pub percent_running: Option<f64>,
    /// Over repeated runs: the standard error of the mean, in percent of the mean.
    pub spread_percent: Option<f64>,
    /// The group that it counted in. perf does not print that.
    pub group: Option<usize>,
    /// How long it was meant to count; on a hybrid, that is the time on its core type. perf does not print it.
    pub enabled: Option<Duration>,
}

impl EventCount {
    pub(crate) fn new(event: impl Into<String>, count: CountValue) -> Self {
        let (event, place) = (event.into(), Location::default());
        Self {
            event,
            place,
            count,
            unit: None,
            percent_running: None,
            spread_percent: None,
            group: None,
            enabled: None,
        }
    }

    /// The row that perf would print for one event of a session.
    pub(crate) fn of_session(text: impl Into<String>, entry: &SessionEvent, count: Count) -> Self {
        let value = match count.scaled() {
            _ if entry.has_failed => CountValue::NotSupported,
            Some(scaled) => CountValue::Counted(scaled.round() * entry.event.scale()),
            None => CountValue::NotCounted,
        };
        // perf shows 100% for an event that had nothing to count.
        let share = if count.is_idle() { Some(1.0) } else { count.share() };
        let unit = if entry.event.pmu.kind() == PmuKind::Tool { "ns" } else { entry.event.unit() };
        Self {
            unit: (!unit.is_empty()).then(|| unit.to_owned()),
            percent_running: share.map(|share| 100.0 * share),
            group: Some(entry.group),
            enabled: Some(count.enabled()),
            ..Self::new(text, value)
        }
    }

    /// Whether it was not counted only because nothing ran there, so that it adds nothing to a sum.
    pub(crate) fn is_idle(&self) -> bool {
        self.count == CountValue::NotCounted && self.percent_running.is_none_or(|percent| percent == 100.0)
    }
}

/// A percentage that perf worked out itself, as it does for top-down without showing the counts.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct PrintedShare {
    /// In lower case, with underscores for spaces.
    pub name: String,
    pub place: Location,
    /// On a hybrid, the core type.
    pub core: Option<String>,
    /// From 0 to 1.
    pub share: f64,
}

/// What the counters of the cores watched.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) enum Watched {
    #[default]
    Unknown,
    /// Threads or processes, wherever they ran.
    Tasks,
    /// Whatever ran on some CPUs.
    Cpus,
}

/// The counts of one run, or of one interval of a run.
#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct Sample {
    /// From 0. A run's intervals share it, and so does a summary of them.
    pub run: usize,
    /// Whether the scope must name the run, because there are others.
    pub numbered: bool,
    /// When an interval ended.
    pub time: Option<Duration>,
    /// In seconds; for an interval, its own length.
    pub elapsed: Option<f64>,
    pub elapsed_spread_percent: Option<f64>,
    /// The counts are the mean of this many runs.
    pub repeats: Option<u32>,
    /// What was measured, in perf's words: `'./sweep'`, `'system wide'`.
    pub subject: Option<String>,
    pub watched: Watched,
    /// The CPU id, if perf printed it.
    pub cpu: Option<String>,
    /// perf scales a program's count on one core type of a hybrid up to the whole run, and a session does not.
    pub is_from_perf: bool,
    /// The file ends in the middle of this interval, so that a sum over its places would be short.
    pub is_cut: bool,
    pub readings: Vec<EventCount>,
    pub printed_shares: Vec<PrintedShare>,
}

impl Sample {
    /// Whether another run has the same subject and rows, so that the two can be averaged.
    pub(crate) fn is_repeated_by(&self, other: &Self) -> bool {
        let is_same_row = |(a, b): (&EventCount, &EventCount)| (&a.event, &a.place) == (&b.event, &b.place);
        let has_same_rows =
            self.readings.len() == other.readings.len() && self.readings.iter().zip(&other.readings).all(is_same_row);
        has_same_rows && (&self.subject, &self.cpu) == (&other.subject, &other.cpu)
    }

    /// The run and the interval, as far as there are several.
    pub(crate) fn label(&self) -> Option<String> {
        let time = self.time.map(|time| format!("t={}.{:09}", time.as_secs(), time.subsec_nanos()));
        scope_label([self.numbered.then(|| format!("run={}", self.run + 1)), time])
    }
}
