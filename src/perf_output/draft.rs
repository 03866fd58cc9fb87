//! A sample as a file has it, before it is known which CPU its events are for.

use std::collections::HashSet;
use std::sync::Arc;

use indexmap::IndexSet;

use super::printed::{self, PrintedCount, PrintedPlace, PrintedRun};
use super::row::is_topology;
use crate::machine::parse_cpu_list;
use crate::record::{Column, CountedBy, Ending, Place, Row, Run, Sample, State, Watched};

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Label {
    pub text: String,
    pub unit: String,
}

#[derive(Default)]
pub(crate) struct Draft {
    /// It has no columns yet. Its rows point into `labels`.
    pub sample: Sample,
    pub labels: IndexSet<Label>,
    /// Whether the file gave each row's state and weight, as ours do from format 1 on.
    pub is_exact: bool,
    /// The positions of the rows beside which perf printed a figure, in order.
    pub rows_with_comments: Vec<usize>,
}

impl Draft {
    pub(crate) fn add(&mut self, label: Label, row: Row) {
        self.sample.rows.push(Row { column: self.labels.insert_full(label).0, ..row });
    }

    pub(super) fn of_perf(printed: PrintedRun) -> Self {
        let by_rows = match printed.watched {
            printed::Watched::Unknown => None,
            printed::Watched::Tasks => Some(Watched::Threads),
            printed::Watched::Cpus => Some(Watched::Cpus),
        };
        let run = Run { watched: by_rows, ..Run::default() };
        let mut run = Run {
            counted_by: Some(CountedBy::Perf),
            repeats: printed.repeats,
            ending: Ending { signal: printed.signal, ..Ending::default() },
            ..printed.subject.as_deref().map_or(run, run_of_subject)
        };
        run.setup.cpu = printed.cpu;
        let sample = Sample {
            run: Arc::new(run),
            time: printed.time,
            elapsed: printed.elapsed,
            elapsed_spread_percent: printed.elapsed_spread_percent,
            is_cut: printed.is_cut,
            ..Sample::default()
        };
        let mut draft = Self { sample, ..Self::default() };
        draft.sample.rows.reserve_exact(printed.readings.len() + printed.printed_shares.len());
        // The rows of a place share it, since there can be 100,000 places.
        let mut places = HashSet::<Arc<Place>>::new();
        let mut place_of = |PrintedPlace { part, cgroup }| {
            let place = place_named(part.as_deref(), cgroup);
            places.get(&place).cloned().unwrap_or_else(|| {
                let place = Arc::new(place);
                places.insert(Arc::clone(&place));
                place
            })
        };
        for row in printed.readings {
            draft.rows_with_comments.extend(row.has_comment.then_some(draft.sample.rows.len()));
            let label = Label { text: row.event, unit: row.unit.unwrap_or_default() };
            let plain = Row::new(0, place_of(row.place), state_of(row.count, row.percent_running));
            draft.add(label, Row { spread_percent: row.spread_percent, ..plain });
        }
        for share in printed.printed_shares {
            let text = share.core.map_or_else(|| share.name.clone(), |core| format!("{core}/{}/", share.name));
            let state = State::Counted { amount: share.percent, percent: None };
            draft.add(Label { text, unit: Column::SHARE_UNIT.to_owned() }, Row::new(0, place_of(share.place), state));
        }
        draft
    }
}

/// perf shows 100%, or nothing, for an event that had nothing to count.
pub(crate) fn state_of(count: PrintedCount, percent: Option<f64>) -> State {
    match count {
        PrintedCount::Counted(amount) => State::Counted { amount, percent },
        PrintedCount::NotCounted if percent.is_none_or(|percent| percent == 100.0) => State::Idle,
        PrintedCount::NotCounted => State::Starved,
        PrintedCount::NotSupported => State::Unsupported,
    }
}

/// From a heading's `'./program'`, `'system wide'`, `'CPU(s) 0-3'`, `process id '42'` or `process 42 and 43`.
pub(crate) fn run_of_subject(subject: &str) -> Run {
    let ids = || subject.split(|c: char| !c.is_ascii_digit()).filter_map(|id| id.parse().ok()).collect();
    let inside = subject.strip_prefix('\'').map_or(subject, |rest| rest.strip_suffix('\'').unwrap_or(rest));
    let (watched, ids, command) = match inside.strip_prefix("CPU(s) ") {
        Some(cpus) => (Watched::Cpus, parse_cpu_list(cpus).unwrap_or_default(), Vec::new()),
        None if inside == "system wide" => (Watched::Cpus, Vec::new(), Vec::new()),
        None if subject.starts_with("process ") => (Watched::Processes, ids(), Vec::new()),
        None if subject.starts_with("thread ") => (Watched::Threads, ids(), Vec::new()),
        None => (Watched::Command, Vec::new(), inside.split(' ').map(str::to_owned).collect()),
    };
    Run { watched: Some(watched), ids, command, ..Run::default() }
}

/// From perf's name for a part, as `Place::part_name` gives it.
pub(crate) fn place_named(part: Option<&str>, cgroup: Option<String>) -> Place {
    let mut place = Place { cgroup, ..Place::default() };
    let Some(mut rest) = part else { return place };
    if !is_topology(rest) {
        let with_id = rest.rsplit_once('-').and_then(|(name, id)| Some((name, id.parse().ok()?)));
        place.thread = with_id.map(|(_, id)| id);
        place.thread_name = Some(with_id.map_or(rest, |(name, _)| name).to_owned());
        return place;
    }
    while !rest.is_empty() {
        let (prefix, after) = rest.split_at(rest.find(|c: char| !c.is_ascii_alphabetic()).unwrap_or(rest.len()));
        let (number, next) = after.split_at(after.find(|c: char| c.is_ascii_alphabetic()).unwrap_or(after.len()));
        let level = match prefix {
            "CPU" => &mut place.cpu,
            "N" => &mut place.node,
            "S" => &mut place.socket,
            "D" => &mut place.die,
            "L" => &mut place.cache_level,
            "ID" => &mut place.cache,
            "CLS" => &mut place.cluster,
            _ => &mut place.core,
        };
        *level = Some(number.trim_end_matches('-').parse().unwrap_or(i32::MAX));
        rest = next;
    }
    place
}
