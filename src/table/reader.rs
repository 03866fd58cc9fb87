//! Reads JSON files into a table of events and metrics.

use std::borrow::Cow;
use std::collections::HashMap;
use std::path::{Path, PathBuf};

use serde_json::{Map, Value};

use super::error::read_text;
use super::{TableError, quirks};

/// Whose layout a file has.
#[derive(Clone, Copy)]
pub enum Dialect {
    Linux,
    /// Intel's perfmon repository, where a hybrid has a file for each core PMU.
    Intel {
        core_pmu: &'static str,
    },
}

#[derive(Default)]
pub struct Event {
    pub name: String,
    pub pmu: String,
    pub terms: Vec<(String, u64)>,
    pub brief: String,
    pub description: String,
    pub counters: String,
    pub errata: String,
    pub scale: (f64, String),
    pub retire_latency: f32,
    pub other_code: u16,
    pub flags: u16,
}

pub struct Metric {
    pub name: String,
    pub pmu: String,
    pub formula: String,
    pub threshold: String,
    pub groups: String,
    pub constraint: String,
    pub brief: String,
    pub description: String,
    pub scale: (f64, String),
}

#[derive(Default)]
pub struct Table {
    pub events: Vec<Event>,
    pub metrics: Vec<Metric>,
    /// Names of metric groups, with their descriptions.
    pub groups: Vec<(String, String)>,
    pub compat: String,
}

/// One object of a file.
#[derive(Clone)]
pub(super) struct Row(Map<String, Value>);

impl Row {
    /// A field's text. Intel writes an unused field as `null` or `na`.
    pub fn get(&self, key: &str) -> Option<Cow<'_, str>> {
        match self.0.get(key)? {
            Value::Null => None,
            Value::String(text) => Some(text.trim()).filter(|text| !["", "null", "na"].contains(text)).map(Cow::from),
            other => Some(other.to_string().into()),
        }
    }

    pub fn text(&self, key: &str) -> String {
        self.get(key).unwrap_or_default().into_owned()
    }

    /// A field's numbers; offcore events list two.
    pub fn numbers(&self, key: &str) -> Result<Vec<u64>, String> {
        let Some(text) = self.get(key) else { return Ok(Vec::new()) };
        text.split(',').map(super::number).collect::<Option<_>>().ok_or(format!("{key} is `{text}`, not a number"))
    }

    /// A field's first number, or 0.
    pub fn number(&self, key: &str) -> Result<u64, String> {
        Ok(self.numbers(key)?.first().copied().unwrap_or(0))
    }
}

/// Holds the architecture's standard events, which a row can name in `ArchStdEvent`.
#[derive(Default)]
pub struct Reader {
    standard: HashMap<String, Row>,
}

impl Reader {
    /// For the tables below an architecture's folder, whose own files hold the standard events.
    pub fn for_architecture(folder: &Path) -> Result<Self, TableError> {
        let mut standard = HashMap::new();
        for path in json_files(folder)? {
            for row in parse(&read_text(&path)?, &mut Table::default()).map_err(|error| broken(&path, &error))? {
                if let Some(name) = row.get("EventName").or(row.get("MetricName")) {
                    standard.insert(name.to_lowercase(), row.clone());
                }
            }
        }
        Ok(Self { standard })
    }

    /// Reads a model's folder in Linux's layout.
    pub fn folder(&self, folder: &Path) -> Result<Table, TableError> {
        let mut table = Table::default();
        for path in json_files(folder)? {
            self.file(&path, Dialect::Linux, &mut table)?;
        }
        Ok(table)
    }

    pub fn file(&self, path: &Path, dialect: Dialect, table: &mut Table) -> Result<(), TableError> {
        self.text(path, &read_text(path)?, dialect, table)
    }

    /// Adds the rows of a file's text to a table.
    pub fn text(&self, path: &Path, text: &str, dialect: Dialect, table: &mut Table) -> Result<(), TableError> {
        for row in parse(text, table).map_err(|error| broken(path, &error))? {
            let name = ["EventName", "MetricName", "ArchStdEvent"].iter().find_map(|key| row.get(key));
            let name = name.unwrap_or_default().into_owned();
            self.add(row, dialect, table).map_err(|cause| {
                let line = text.find(&format!("\"{name}\"")).map(|at| text[..at].matches('\n').count() + 1);
                TableError::new(path, line, format!("{name}: {cause}"))
            })?;
        }
        Ok(())
    }

    fn add(&self, mut row: Row, dialect: Dialect, table: &mut Table) -> Result<(), String> {
        if let Some(name) = row.get("ArchStdEvent") {
            let standard =
                self.standard.get(&name.to_lowercase()).ok_or("the architecture has no such standard event")?;
            for (key, value) in &standard.0 {
                if key == "EventCode" || row.get(key).is_none() {
                    row.0.insert(key.clone(), value.clone());
                }
            }
        }
        if let Some(compat) = row.get("Compat") {
            table.compat = compat.into_owned();
        }
        // A row can be both an event and a metric, or neither.
        table.events.extend(quirks::event(&row, dialect)?);
        table.metrics.extend(quirks::metric(&row)?);
        Ok(())
    }
}

/// A file's rows. Linux's files are lists, but for metricgroups.json; Intel's keep the list under `Events`.
fn parse(text: &str, table: &mut Table) -> serde_json::Result<Vec<Row>> {
    #[derive(serde::Deserialize)]
    struct Object {
        #[serde(rename = "Events", default)]
        events: Vec<Map<String, Value>>,
        #[serde(flatten)]
        rest: Map<String, Value>,
    }
    let rows = if text.trim_start().starts_with('{') {
        let Object { events, rest } = serde_json::from_str(text)?;
        table.groups.extend(rest.into_iter().filter_map(|(name, text)| Some((name, text.as_str()?.to_owned()))));
        events
    } else {
        serde_json::from_str(text)?
    };
    Ok(rows.into_iter().map(Row).collect())
}

fn broken(path: &Path, error: &serde_json::Error) -> TableError {
    TableError::new(path, Some(error.line().max(1)), error)
}

fn json_files(folder: &Path) -> Result<Vec<PathBuf>, TableError> {
    let entries = std::fs::read_dir(folder).and_then(|entries| entries.map(|entry| Ok(entry?.path())).collect());
    let mut paths: Vec<PathBuf> = entries.map_err(|error| TableError::new(folder, None, error))?;
    // macOS leaves `._NAME` files of its own in archives.
    let hidden = |path: &Path| path.file_name().is_some_and(|name| name.as_encoded_bytes().starts_with(b"."));
    paths.retain(|path| path.extension().is_some_and(|extension| extension == "json") && !hidden(path));
    paths.sort();
    Ok(paths)
}
