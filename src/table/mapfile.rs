//! mapfile.csv, which says which tables belong to which CPU. Linux's and Intel's share the first four columns.

use std::path::Path;

use super::cpu_id::IdPattern;
use super::error::{TableError, read_text};

pub(crate) struct MapfileRow {
    pub pattern: IdPattern,
    /// A folder in Linux's layout, a file in Intel's.
    pub path: String,
    /// `core`, `hybridcore`, `uncore`, `metrics` and so on.
    pub kind: String,
    /// On Intel's hybrid parts: `Core`, `Atom` or `LowPower_Atom`.
    pub core_role: String,
}

impl MapfileRow {
    /// The folders of Linux's tables that have a mapfile.
    pub(crate) const ARCHITECTURES: [&str; 5] = ["x86", "arm64", "powerpc", "riscv", "s390"];

    /// The model's name in Linux's layout, without the vendor's folder that Arm and RISC-V have.
    pub(crate) fn folder(&self) -> &str {
        self.path.rsplit('/').next().unwrap_or_default()
    }
}

pub(crate) fn read_mapfile(path: &Path) -> Result<Vec<MapfileRow>, TableError> {
    let text = read_text(path)?;
    let mut reader =
        csv::ReaderBuilder::new().has_headers(false).flexible(true).trim(csv::Trim::All).from_reader(text.as_bytes());
    let mut rows = Vec::new();
    for cells in reader.records() {
        let cells = cells.map_err(|error| TableError::new(path, None, error))?;
        let failed = |cause: String| TableError::new(path, cells.position().map(|at| at.line() as usize), cause);
        let cell = |index| cells.get(index).unwrap_or_default();
        if cells.iter().all(str::is_empty) || cell(0).starts_with('#') || cell(0).eq_ignore_ascii_case("Family-model") {
            continue;
        }
        if cell(2).is_empty() {
            return Err(failed("expected a CPU id, a version and a path, separated by commas".into()));
        }
        let pattern = IdPattern::parse(cell(0)).ok_or_else(|| failed(format!("`{}` is not a CPU id", cell(0))))?;
        let path = cell(2).trim_matches('/').to_owned();
        rows.push(MapfileRow { pattern, path, kind: cell(3).to_owned(), core_role: cell(6).to_owned() });
    }
    Ok(rows)
}
