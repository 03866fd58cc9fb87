//! The JSON that `pmuevt stat` and `pmuevt report` print, also after a program such as jq has rewritten it.

use serde::Deserialize;

use super::classify::Line;
use super::our_text::time_and_place;
use super::row::{CountField, CountLine};
use crate::lines::MAX_LINE_BYTES;
use crate::sample::{CountValue, Sample};

/// Each of our objects has this key, and none of perf's has.
const KIND_KEY: &str = "\"kind\":";

#[derive(Default)]
pub(super) struct OurJsonReader {
    /// The lines so far of an object that a formatter has spread out, and whether they have shown it to be ours.
    open_object: Option<(String, bool)>,
    /// The run, time and length of the last count. A count with others starts a new sample.
    last_sample: Option<(String, Option<f64>)>,
}

#[derive(Deserialize)]
struct CountObject {
    event: String,
    scope: Option<String>,
    count: Option<f64>,
    status: String,
    unit: Option<String>,
    percent_running: Option<f64>,
    elapsed_seconds: Option<f64>,
    spread_percent: Option<f64>,
}

impl OurJsonReader {
    /// None if the line is not ours, or not yet known to be.
    pub(super) fn read(&mut self, line: &str) -> Option<Vec<Line>> {
        let line = line.trim_ascii();
        if let Some((object, is_ours)) = self.open_object.take() {
            if line.starts_with('}') {
                return is_ours.then(|| self.object(&(object + "}")));
            }
            if line.starts_with(['"', ']']) && object.len() < MAX_LINE_BYTES {
                let is_ours = is_ours || line.starts_with(KIND_KEY);
                self.open_object = Some((object + line, is_ours));
                return is_ours.then(Vec::new);
            }
        }
        if line == "{" {
            self.open_object = Some((line.to_owned(), false));
        }
        if !line.starts_with(['{', '[']) || !line.contains(KIND_KEY) {
            return None;
        }
        if line.starts_with('{') {
            return Some(self.object(line.trim_end_matches(',')));
        }
        let objects: Vec<serde_json::Value> = serde_json::from_str(line).ok()?;
        Some(objects.iter().flat_map(|object| self.object(&object.to_string())).collect())
    }

    /// Only the counts are read, since the rest follows from them.
    fn object(&mut self, text: &str) -> Vec<Line> {
        if !text.split_once(KIND_KEY).is_some_and(|(_, kind)| kind.trim_start().starts_with("\"count\"")) {
            return Vec::new();
        }
        let Ok(object) = serde_json::from_str::<CountObject>(text) else { return vec![Line::damaged(text)] };
        let count = match object.count {
            Some(count) => CountValue::Counted(count),
            None if object.status == CountValue::NotCounted.status() => CountValue::NotCounted,
            None if object.status == CountValue::NotSupported.status() => CountValue::NotSupported,
            None => return vec![Line::damaged(text)],
        };
        let scope = object.scope.unwrap_or_default();
        let (time, place) = time_and_place(&scope);
        let mut row =
            CountLine { time, is_confirmed: true, ..CountLine::new(&object.event, CountField::Status(count)) };
        row.reading.place = place;
        row.reading.unit = object.unit;
        row.reading.percent_running = object.percent_running;
        row.reading.spread_percent = object.spread_percent;

        let label = scope.split(' ').take_while(|word| word.starts_with("run=") || word.starts_with("t=")).collect();
        let sample = Some((label, object.elapsed_seconds));
        let mut lines = Vec::new();
        if self.last_sample != sample {
            self.last_sample = sample;
            lines.push(Line::OurHeading(Sample { elapsed: object.elapsed_seconds, ..Sample::default() }));
        }
        lines.push(Line::Row(row));
        lines
    }
}
