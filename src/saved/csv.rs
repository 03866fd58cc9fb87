//! The objects of a saved run as rows of CSV, also after a spreadsheet has saved them again.

use serde::Serialize;
use serde_json::{Map, Value};

use super::objects::Entry;
use super::{cells, pairs};
use crate::diagnostic::printable;
use crate::perf_output::number;

/// A row has a cell for each field of its object. That of a run or an end has them all in `details`.
pub(crate) const COLUMNS: &[&str] = &[
    "kind",
    "event",
    "name",
    "scope",
    "value",
    "status",
    "unit",
    "percent_running",
    "elapsed_seconds",
    "spread_percent",
    "time",
    "cpu",
    "core",
    "socket",
    "node",
    "thread",
    "cgroup",
    "thread_name",
    "die",
    "cluster",
    "cache_level",
    "cache",
    "group",
    "weight",
    "whole_machine",
    "region",
    "calls",
    "elapsed_spread_percent",
    "timestamp",
    "details",
];
/// But for the status, the region and the details, all other columns hold numbers.
const TEXT_COLUMNS: [&str; 8] = ["kind", "event", "name", "scope", "unit", "cgroup", "thread_name", "timestamp"];
const KINDS: [&str; 5] = ["run", "end", "count", "share", "metric"];

/// The cells of an object that has a `kind`, for these columns.
pub(crate) fn row(object: &impl Serialize, columns: &[&str]) -> Vec<String> {
    let mut fields = serde_json::to_value(object).unwrap_or_default();
    if fields["kind"] == "run" || fields["kind"] == "end" {
        fields = serde_json::json!({ "kind": fields["kind"], "details": pairs::write(&fields) });
    }
    let cell = |&column: &&str| match fields.get(column).or(fields.get("count").filter(|_| column == "value")) {
        Some(Value::String(name)) if column == "region" => region_cell(name),
        Some(Value::String(text)) => text.clone(),
        Some(Value::Number(number)) => number.as_f64().unwrap_or_default().to_string(),
        Some(Value::Bool(truth)) => truth.to_string(),
        _ => String::new(),
    };
    columns.iter().map(cell).collect()
}

/// A name that a cell would not keep as it is, such as one with a line break, is written as a JSON string.
fn region_cell(name: &str) -> String {
    let is_kept = name.starts_with(|first: char| first.is_alphanumeric() || first == '_')
        && name.trim_end() == name
        && printable(name) == name;
    if is_kept { name.to_owned() } else { pairs::quoted(name) }
}

#[derive(Default)]
pub(super) struct CsvReader {
    /// Empty until a header has come.
    columns: Vec<String>,
    separator: u8,
    /// As the numbers so far have shown it.
    decimal_mark: Option<char>,
}

impl CsvReader {
    /// None if the line is not ours.
    pub(super) fn read(&mut self, line: &str) -> Option<Entry> {
        if self.take_header(line) {
            return Some(Entry::Derived);
        }
        let kind_column = self.columns.iter().position(|column| column == "kind")?;
        let cells = cells(line, self.separator);
        // The program may have left its last line open.
        let kind_cell = plain_word(cells.get(kind_column)?);
        let kind = KINDS.into_iter().find(|kind| kind_cell.ends_with(kind))?;
        if cells.len() < self.columns.len() {
            return (cells.len() > 1 && kind_cell == kind).then_some(Entry::Damaged);
        }
        let marks = self.columns.iter().zip(&cells).filter(|(column, _)| !TEXT_COLUMNS.contains(&column.as_str()));
        let mut marks =
            marks.filter_map(|(_, cell)| number::count(cell).filter(|(_, rest)| rest.is_empty())?.0.decimal_mark);
        self.decimal_mark = self.decimal_mark.or_else(|| marks.next());
        let has_unit = self.columns.iter().zip(&cells).any(|(column, cell)| column == "unit" && !cell.is_empty());
        let mut fields = Map::new();
        for (column, cell) in self.columns.iter().zip(&cells).filter(|(_, cell)| !cell.is_empty()) {
            if column == "details" {
                let Some(details) = pairs::read(cell) else { return Some(Entry::Damaged) };
                fields.extend(details);
            } else if column == "status" {
                fields.insert(column.clone(), plain_word(cell).replace('_', "-").into());
            } else if column == "region" {
                fields.insert(column.clone(), cells::read_name(cell).into());
            } else if TEXT_COLUMNS.contains(&column.as_str()) {
                // A quote has kept a spreadsheet from running the cell as a formula.
                let guarded =
                    cell.strip_prefix('\'').filter(|rest| rest.trim_start().starts_with(['=', '+', '-', '@']));
                fields.insert(column.clone(), guarded.unwrap_or(cell).into());
            } else if COLUMNS.contains(&column.as_str()) {
                let is_whole = column == "value" && kind == "count" && !has_unit;
                fields.insert(column.clone(), self.number(cell, is_whole).unwrap_or_else(|| cell.as_str().into()));
            }
        }
        Entry::of_object(kind, fields)
    }

    fn take_header(&mut self, line: &str) -> bool {
        if !["running", "RUNNING", "Running"].iter().any(|title| line.contains(title)) {
            return false;
        }
        for separator in *b",;\t|" {
            let mut columns: Vec<_> = cells(line, separator).iter().map(|cell| plain_word(cell)).collect();
            if let Some(first) = columns.first_mut().filter(|first| first.ends_with("kind")) {
                *first = "kind".to_owned();
            }
            if ["kind", "event", "value", "status"].iter().all(|name| columns.iter().any(|column| column == name)) {
                *self = Self { columns, separator, decimal_mark: None };
                return true;
            }
        }
        false
    }

    /// None if the cell is no number, or if it is not clear which. A number of events `is_whole`.
    fn number(&self, cell: &str, is_whole: bool) -> Option<Value> {
        let value: f64 = match number::count(cell) {
            // Spreadsheets separate cells with semicolons where the comma is the decimal mark.
            _ if self.separator == b';' && cell.matches([',', '.']).eq([","]) => {
                cell.replace(',', ".").replace(char::is_whitespace, "").parse().ok()?
            }
            // There, the dot of `1.234` may group the digits.
            Some((number, "")) if self.separator == b';' && number.ambiguity.is_some() && is_thousands(cell) => {
                match self.decimal_mark {
                    Some('.') => cell.parse().ok()?,
                    Some(_) => number.value,
                    None => is_whole.then_some(number.value)?,
                }
            }
            _ if cell.parse::<f64>().is_ok() => cell.parse().ok()?,
            Some((grouped, "")) => grouped.value,
            _ => return None,
        };
        Some(if value.fract() == 0.0 && value.abs() < 1e18 { (value as i64).into() } else { value.into() })
    }
}

/// Whether a number has three digits after its only mark.
fn is_thousands(cell: &str) -> bool {
    cell.split_once('.').is_some_and(|(_, digits)| digits.len() == 3)
}

/// A title or one of our own words, however a person has retyped it.
fn plain_word(cell: &str) -> String {
    cell.trim_end_matches('.').to_ascii_lowercase().replace(' ', "_")
}

fn cells(line: &str, separator: u8) -> Vec<String> {
    let mut reader = csv::ReaderBuilder::new();
    let mut reader = reader.has_headers(false).delimiter(separator).buffer_capacity(512).from_reader(line.as_bytes());
    let record = reader.records().next().and_then(Result::ok).unwrap_or_default();
    record.iter().map(|cell| cell.trim().to_owned()).collect()
}
