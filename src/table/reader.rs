//! Reads JSON files into a table of events and metrics.

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use super::error::read_text;
use super::rows::{Row, each_row};
use super::{TableError, quirks};

/// Whose layout a file has.
#[derive(Clone, Copy)]
pub(crate) enum Dialect {
    Linux,
    /// Intel's perfmon repository, where a hybrid has a file for each core PMU.
    Intel {
        core_pmu: &'static str,
    },
}

#[derive(Default)]
pub(crate) struct Event {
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

pub(crate) struct Metric {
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
pub(crate) struct Table {
    pub events: Vec<Event>,
    pub metrics: Vec<Metric>,
    /// Names of metric groups, with their descriptions.
    pub groups: Vec<(String, String)>,
    pub compat: String,
}

/// Holds the architecture's standard events, which a row can name in `ArchStdEvent`.
#[derive(Default)]
pub(crate) struct Reader {
    standard: HashMap<String, Row>,
}

impl Reader {
    /// For the tables below an architecture's folder, whose own files hold the standard events.
    pub(crate) fn for_architecture(folder: &Path) -> Result<Self, TableError> {
        let mut standard = HashMap::new();
        for path in json_files(folder)? {
            let mut keep = |row: Row| {
                if let Some(name) = row.get("EventName").or(row.get("MetricName")).map(|name| name.to_lowercase()) {
                    standard.insert(name, row);
                }
            };
            each_row(&read_text(&path)?, &mut keep).map_err(|error| broken(&path, &error))?;
        }
        Ok(Self { standard })
    }

    /// Reads a model's folder in Linux's layout.
    pub(crate) fn folder(&self, folder: &Path) -> Result<Table, TableError> {
        let mut table = Table::default();
        for path in json_files(folder)? {
            self.file(&path, Dialect::Linux, &mut table)?;
        }
        Ok(table)
    }

    pub(crate) fn file(&self, path: &Path, dialect: Dialect, table: &mut Table) -> Result<(), TableError> {
        self.text(path, &read_text(path)?, dialect, table)
    }

    /// Adds the rows of a file's text to a table.
    pub(crate) fn text(&self, path: &Path, text: &str, dialect: Dialect, table: &mut Table) -> Result<(), TableError> {
        let mut added = Ok(());
        let mut add = |row: Row| {
            if added.is_ok() {
                let name = ["EventName", "MetricName", "ArchStdEvent"].iter().find_map(|key| row.get(key));
                let name = name.unwrap_or_default().into_owned();
                added = self.add(row, dialect, table).map_err(|cause| {
                    let line = text.find(&format!("\"{name}\"")).map(|at| text[..at].matches('\n').count() + 1);
                    TableError::new(path, line, format!("{name}: {cause}"))
                });
            }
        };
        let groups = each_row(text, &mut add).map_err(|error| broken(path, &error))?;
        table.groups.extend(groups);
        added
    }

    fn add(&self, mut row: Row, dialect: Dialect, table: &mut Table) -> Result<(), String> {
        if let Some(name) = row.get("ArchStdEvent") {
            let standard =
                self.standard.get(&name.to_lowercase()).ok_or("the architecture has no such standard event")?;
            row.complete_from(standard);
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
