//! The shares of top-down that perf prints, mostly without the counts behind them.

use std::time::Duration;

use itertools::Itertools;

use super::{json, number, row};
use crate::sample::{Location, PrintedShare};

/// How the names of top-down's nodes start, on every vendor and in every version of perf.
const NODE_PREFIXES: [&str; 14] = [
    "tma_",
    "retiring",
    "bad_speculation",
    "frontend_bound",
    "backend_bound",
    "smt_contention",
    "heavy_operations",
    "light_operations",
    "branch_mispredict",
    "machine_clears",
    "fetch_latency",
    "fetch_bandwidth",
    "memory_bound",
    "core_bound",
];
const CORE_TYPES: [&str; 3] = ["cpu_core", "cpu_atom", "cpu_lowpower"];

pub(super) struct ShareLine {
    pub share: PrintedShare,
    /// When its interval ended.
    pub time: Option<Duration>,
}

#[derive(Default)]
pub(super) struct ShareReader {
    /// The core type that was last named. The lines that go on from a row do not name it again.
    core: Option<&'static str>,
    /// Under the titles of `--topdown` or `--metric-only`, each column's name, if it holds a percentage.
    columns: Vec<Option<String>>,
}

impl ShareReader {
    /// The share in a row's comment, in the last fields of `-x`, or in an object of `-j`.
    pub(super) fn beside_row(&mut self, line: &str) -> Option<ShareLine> {
        if line.contains("cpu_") {
            self.core = CORE_TYPES.into_iter().find(|core| line.contains(core)).or(self.core);
        }
        let (before, after) = line.split_once("% ")?;
        let name = normalised(after.split(['(', '[', '"', ',', ';', '|', '\t']).next()?);
        if !is_node(&name) {
            return None;
        }
        if line.starts_with('{') {
            let pairs = json::pairs(line).collect_vec();
            let field = |wanted: &str| pairs.iter().find(|(key, _)| *key == wanted).map(|(_, value)| *value);
            let time = field("interval").and_then(number::timestamp).map(|(time, _)| time);
            return Some(self.share(name, percent(field("metric-value")?)?, time, json::place(&pairs)));
        }
        let digits = match before.rsplit_once('#') {
            Some((_, comment)) => comment.trim(),
            None => last_field(before)?,
        };
        let (time, place) = time_and_place(line);
        Some(self.share(name, percent(digits)?, time, place))
    }

    /// None if the line is no part of a table with a column for each metric. Its titles give no shares.
    pub(super) fn table_line(&mut self, line: &str) -> Option<Vec<ShareLine>> {
        if let Some(columns) = titles(line) {
            self.columns = columns;
            return Some(Vec::new());
        }
        if self.columns.is_empty() || line.is_empty() {
            return None;
        }
        let words = line.split_whitespace().collect_vec();
        let (time, place) = time_and_place(line);
        // The time, the place and its number of CPUs come first.
        let has_cpus = place.part.as_ref().is_some_and(|part| !part.starts_with("CPU"));
        let cells =
            words.get(usize::from(time.is_some()) + usize::from(place.part.is_some()) + usize::from(has_cpus)..)?;
        let is_number = |cell: &&str| percent(cell).is_some() || cell.ends_with("nan");
        if cells.len() != self.columns.len() || !cells.iter().all(is_number) {
            if line.contains("seconds time elapsed") {
                self.columns.clear();
            }
            return None;
        }
        self.core = None;
        let share = |(name, cell): (&Option<String>, &&str)| {
            Some(self.share(name.clone()?, percent(cell)?, time, place.clone()))
        };
        Some(self.columns.iter().zip(cells).filter_map(share).collect())
    }

    fn share(&self, name: String, percent: f64, time: Option<Duration>, place: Location) -> ShareLine {
        ShareLine {
            share: PrintedShare { name, place, core: self.core.map(str::to_owned), share: percent / 100.0 },
            time,
        }
    }
}

/// Before 6.4 the titles were words such as `bad speculation`. Now each is a unit and a name.
fn titles(line: &str) -> Option<Vec<Option<String>>> {
    if !line.contains("retiring") || line.trim_start().trim_start_matches('#').contains(['#', '"', ',', ';', '=']) {
        return None;
    }
    let mut columns = Vec::new();
    if line.contains('%') {
        for (before, word) in std::iter::once("").chain(line.split_whitespace()).tuple_windows() {
            if word.contains('_') || word == "retiring" {
                columns.push((before == "%").then(|| normalised(word)));
            } else if word.starts_with(|c: char| c.is_ascii_digit()) {
                return None;
            }
        }
    } else {
        columns.extend(line.split("  ").map(normalised).filter(|name| is_node(name)).map(Some));
    }
    // A hybrid repeats the names, without saying which core type each is for.
    let repeated = columns.iter().flatten().duplicates().cloned().collect_vec();
    for column in &mut columns {
        column.take_if(|name| repeated.contains(name));
    }
    (columns.len() > 1).then_some(columns)
}

fn is_node(name: &str) -> bool {
    NODE_PREFIXES.iter().any(|prefix| name.starts_with(prefix))
}

fn normalised(name: &str) -> String {
    name.split_whitespace().join("_").to_ascii_lowercase()
}

fn percent(text: &str) -> Option<f64> {
    let text = text.trim_end_matches('%');
    let (sign, digits) = text.strip_prefix('-').map_or((1.0, text), |digits| (-1.0, digits));
    Some(sign * number::decimal(digits)?.value)
}

/// The number before the separator that the text ends with. perf gives it decimals, whose mark can be that separator.
fn last_field(text: &str) -> Option<&str> {
    let is_digit = |c: char| c.is_ascii_digit();
    let text = text.strip_suffix([',', ';', '\t', '|'])?;
    let before = text.trim_end_matches(is_digit).strip_suffix(number::DECIMAL_MARKS)?.trim_end_matches(is_digit);
    Some(&text[before.trim_end_matches('-').len()..])
}

fn time_and_place(line: &str) -> (Option<Duration>, Location) {
    let line = line.trim_start();
    let (time, rest) = number::timestamp(line).map_or((None, line), |(time, rest)| (Some(time), rest));
    let rest = rest.trim_start_matches([' ', ',', ';', '\t', '|']);
    (time, Location { part: row::topology_length(rest).map(|length| rest[..length].to_owned()), cgroup: None })
}
