//! Reads JSON files into a table of events and metrics.

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use super::error::{TableError, read_text};
use super::json::{JsonObject, read_objects};
use super::parsed::{Dialect, Table};
use super::{faults, quirks};
use crate::order::Order;

/// More warnings than this would bury the answer.
const MOST_FAULTS: usize = 20;

/// Holds the architecture's standard events, which an object can name in `ArchStdEvent`.
#[derive(Default)]
pub(crate) struct Reader {
    standard: HashMap<String, JsonObject>,
    is_checking: bool,
}

impl Reader {
    /// For the tables below an architecture's folder, whose top-level files hold the standard events.
    pub(crate) fn for_architecture(folder: &Path) -> Result<Self, TableError> {
        let mut standard = HashMap::new();
        for path in json_files(folder)? {
            let mut keep = |object: JsonObject| {
                if let Some(name) = object.get("EventName").or(object.get("MetricName")).map(|name| name.to_lowercase())
                {
                    standard.insert(name, object);
                }
            };
            read_objects(&read_text(&path)?, &mut keep).map_err(|error| invalid_json(&path, &error))?;
        }
        Ok(Self { standard, is_checking: false })
    }

    /// For tables that no test vouches for: it leaves faulty rows out, and lists them in `Table::faults`.
    #[allow(dead_code, reason = "the build does not use it")]
    pub(crate) fn checking(self) -> Self {
        Self { is_checking: true, ..self }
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

    /// Adds the objects of a file's text to a table.
    pub(crate) fn text(&self, path: &Path, text: &str, dialect: Dialect, table: &mut Table) -> Result<(), TableError> {
        let first_event = table.events.len();
        // The JSON is read to its end even after an error, so that a fault of syntax is the one reported.
        let mut added = Ok(());
        let mut add = |object: JsonObject| {
            if added.is_err() {
                return;
            }
            let name = ["EventName", "MetricName", "ArchStdEvent"].iter().find_map(|key| object.get(key));
            let name = name.as_deref().unwrap_or("a row without a name").to_owned();
            let error = |cause: String| {
                let line = text.find(&format!("\"{name}\"")).map(|at| text[..at].matches('\n').count() + 1);
                TableError::new(path, line, format!("{name}: {cause}"))
            };
            if self.is_checking {
                let fault = faults::fault(&object).map(|fault| format!("{fault}, so it is left out"));
                let is_left_out = fault.is_some();
                let doubt =
                    || faults::unknown_key(&object).map(|key| format!("its key {key} is unknown, and is ignored"));
                match fault.or_else(doubt) {
                    Some(cause) if table.faults.len() < MOST_FAULTS => table.faults.push(error(cause)),
                    Some(_) if is_left_out => added = Err(error(format!("over {MOST_FAULTS} rows are faulty"))),
                    _ => {}
                }
                if is_left_out {
                    return;
                }
            }
            added = self.add(object, dialect, table).map_err(error);
        };
        let groups = read_objects(text, &mut add).map_err(|error| invalid_json(path, &error))?;
        table.groups.extend(groups);
        if let (Dialect::Linux, Some(topic)) = (dialect, path.file_stem()) {
            for event in &mut table.events[first_event..] {
                event.topic = topic.to_string_lossy().replace('_', "-");
            }
        }
        if self.is_checking {
            let rivals = faults::remove_rivals(&mut table.events);
            for name in rivals.iter().take(MOST_FAULTS) {
                let cause = format!("{name}: it is listed twice with different codes, so both are left out");
                table.faults.push(TableError::new(path, None, cause));
            }
            if rivals.len() > MOST_FAULTS {
                let cause = format!(
                    "in all, {} names are listed twice and left out; only the first {MOST_FAULTS} are named",
                    rivals.len()
                );
                table.faults.push(TableError::new(path, None, cause));
            }
        }
        added
    }

    fn add(&self, mut object: JsonObject, dialect: Dialect, table: &mut Table) -> Result<(), String> {
        if let Some(name) = object.get("ArchStdEvent") {
            let standard =
                self.standard.get(&name.to_lowercase()).ok_or("the architecture has no such standard event")?;
            object.complete_from(standard);
        }
        if let Some(compat) = object.get("Compat") {
            table.compat = compat.into_owned();
        }
        // An object can be both an event and a metric, or neither.
        table.events.extend(quirks::event(&object, dialect)?);
        table.metrics.extend(quirks::metric(&object)?);
        Ok(())
    }
}

fn invalid_json(path: &Path, error: &serde_json::Error) -> TableError {
    TableError::new(path, Some(error.line().max(1)), error)
}

fn json_files(folder: &Path) -> Result<Vec<PathBuf>, TableError> {
    let entries = std::fs::read_dir(folder).and_then(|entries| entries.map(|entry| Ok(entry?.path())).collect());
    let mut paths: Vec<PathBuf> = entries.map_err(|error| TableError::new(folder, None, error))?;
    // macOS leaves `._NAME` files in archives.
    let hidden = |path: &Path| path.file_name().is_some_and(|name| name.as_encoded_bytes().starts_with(b"."));
    paths.retain(|path| path.extension().is_some_and(|extension| extension == "json") && !hidden(path));
    paths.order();
    Ok(paths)
}
