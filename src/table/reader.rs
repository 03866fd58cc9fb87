//! Reads JSON files into a table of events and metrics.

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use super::error::{TableError, read_text};
use super::json::{JsonObject, read_objects};
use super::parsed::{Dialect, Table};
use super::quirks;

/// Holds the architecture's standard events, which an object can name in `ArchStdEvent`.
#[derive(Default)]
pub(crate) struct Reader {
    standard: HashMap<String, JsonObject>,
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

    /// Adds the objects of a file's text to a table.
    pub(crate) fn text(&self, path: &Path, text: &str, dialect: Dialect, table: &mut Table) -> Result<(), TableError> {
        // The JSON is read to its end even after an error, so that a fault of syntax is the one reported.
        let mut added = Ok(());
        let mut add = |object: JsonObject| {
            if added.is_ok() {
                let name = ["EventName", "MetricName", "ArchStdEvent"].iter().find_map(|key| object.get(key));
                let name = name.unwrap_or_default().into_owned();
                added = self.add(object, dialect, table).map_err(|cause| {
                    let line = text.find(&format!("\"{name}\"")).map(|at| text[..at].matches('\n').count() + 1);
                    TableError::new(path, line, format!("{name}: {cause}"))
                });
            }
        };
        let groups = read_objects(text, &mut add).map_err(|error| invalid_json(path, &error))?;
        table.groups.extend(groups);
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
    paths.sort();
    Ok(paths)
}
