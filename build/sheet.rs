//! Writes the compiled tables: small ones as Rust arrays ("sheets"), large ones as images of plain records.

use std::path::PathBuf;

use crate::Result;
use crate::models::Models;
use crate::table::Pool;
use crate::tsv::{self, TsvRow};

/// How a column becomes a field of the same name.
#[derive(Clone, Copy)]
pub(crate) enum Cell {
    /// A `Text`.
    Text,
    /// Any integer type.
    Number,
    /// A `ModelSet`.
    Models,
    /// A variant of the named enum: `free-running` is `FreeRunning`.
    Variant(&'static str),
}

/// The columns of a file whose rows each describe a diagnostic, and say where and when it applies.
pub(crate) const DIAGNOSTIC_COLUMNS: [(&str, Cell); 6] = [
    ("models", Cell::Models),
    ("when", Cell::Variant("When")),
    ("severity", Cell::Variant("Severity")),
    ("code", Cell::Variant("Code")),
    ("message", Cell::Text),
    ("help", Cell::Text),
];

/// The build's output folder, and the string pool that all sheets share.
pub(crate) struct Output {
    pub models: Models,
    folder: PathBuf,
    pool: Pool,
}

impl Output {
    pub(crate) fn new(models: Models) -> Result<Self> {
        Ok(Self { models, folder: std::env::var("OUT_DIR")?.into(), pool: Pool::default() })
    }

    /// Compiles data/NAME.tsv into an array of the named struct, for `sheet!("NAME")`.
    pub(crate) fn sheet(&mut self, name: &str, struct_name: &str, columns: &[(&str, Cell)]) -> Result<()> {
        let mut rows = Vec::new();
        for row in tsv::read(&format!("data/{name}.tsv"))? {
            rows.push(format!("{struct_name} {{ {} }}", self.fields(&row, columns)?));
        }
        self.rows(name, &rows)
    }

    /// The source of some columns of a row, as a struct's fields.
    pub(crate) fn fields(&mut self, row: &TsvRow, columns: &[(&str, Cell)]) -> Result<String> {
        let mut fields = Vec::new();
        for &(column, cell) in columns {
            fields.push(format!("{column}: {}", self.cell(row, column, cell)?));
        }
        Ok(fields.join(", "))
    }

    /// The source of one cell's value.
    pub(crate) fn cell(&mut self, row: &TsvRow, column: &str, cell: Cell) -> Result<String> {
        let text = row.get(column)?;
        Ok(match cell {
            Cell::Text => self.text(text),
            Cell::Number => row.number(column)?.to_string(),
            Cell::Models => {
                let bits = self.models.set(text).map_err(|cause| row.error(cause))?;
                format!("crate::catalog::ModelSet::from_bits({bits:#x})")
            }
            Cell::Variant(kind) => format!("{kind}::{}", text.split(['-', '_']).map(capitalised).collect::<String>()),
        })
    }

    /// The source of a `Text`.
    pub(crate) fn text(&mut self, text: &str) -> String {
        let span = self.pool.add(text);
        format!("crate::catalog::Text::at({}, {})", span.start, span.len)
    }

    /// Writes expressions as an array, for `sheet!("NAME")`.
    pub(crate) fn rows(&self, name: &str, rows: &[String]) -> Result<()> {
        self.file(&format!("{name}.rs"), format!("[\n{}\n]\n", rows.join(",\n")))
    }

    /// Writes records, for `image!("NAME")`. They are in the builder's byte order.
    pub(crate) fn image<T: bytemuck::Pod>(&self, name: &str, records: &[T]) -> Result<()> {
        self.file(&format!("{name}.bin"), bytemuck::cast_slice::<T, u8>(records))
    }

    pub(crate) fn file(&self, name: &str, content: impl AsRef<[u8]>) -> Result<()> {
        let path = self.folder.join(name);
        std::fs::create_dir_all(path.parent().unwrap_or(&self.folder))?;
        Ok(std::fs::write(path, content)?)
    }

    pub(crate) fn finish(self) -> Result<()> {
        self.file("sheets.txt", self.pool.as_str())
    }
}

fn capitalised(word: &str) -> String {
    word.chars().take(1).flat_map(char::to_uppercase).chain(word.chars().skip(1)).collect()
}
