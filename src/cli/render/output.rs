//! The one place that turns a command's answer into text, JSON Lines or CSV.

use std::io;
use std::io::{BufWriter, Write};

use serde::Serialize;

use super::diagnostics::tell;
use super::page::{Look, Page};
use crate::cli::outcome::Failure;
use crate::diagnostic::{Diagnostic, printable};

const BUFFER_BYTES: usize = 32 << 10;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Format {
    Text,
    Json,
    Csv,
}

/// An answer, or one piece of an answer that streams.
pub(crate) trait Render {
    /// The header row for `--csv`. It is empty if the answer is not a table.
    const COLUMNS: &'static [&'static str] = &[];

    /// Lays out the answer for people, without its diagnostics.
    fn text(&self, page: &mut Page);

    /// Adds the objects, diagnostics included.
    fn json(&self, lines: &mut JsonLines);

    /// Adds rows with a cell for each of `COLUMNS`.
    fn csv(&self, _rows: &mut CsvRows) {}

    /// What goes to standard error, when the format has no place for it.
    fn diagnostics(&self) -> &[Diagnostic] {
        &[]
    }
}

/// Writes each object as it comes, since one answer can have hundreds of thousands.
pub(crate) struct JsonLines<'a> {
    sink: &'a mut dyn Write,
    /// Nothing more is written after a failure.
    written: io::Result<()>,
}

impl JsonLines<'_> {
    pub(crate) fn push(&mut self, object: &impl Serialize) {
        if self.written.is_err() {
            return;
        }
        let mut line = serde_json::to_string(object).expect("answers have only strings as keys");
        if !line.is_ascii() || line.contains('\u{7f}') {
            // JSON allows DEL and the C1 controls as they are, but a terminal acts on them.
            let escaped = |c: char| if c.is_control() { format!("\\u{:04x}", c as u32) } else { c.to_string() };
            line = line.chars().map(escaped).collect();
        }
        line.push('\n');
        self.written = self.sink.write_all(line.as_bytes());
    }
}

/// As `JsonLines`, for rows.
pub(crate) struct CsvRows<'a> {
    writer: csv::Writer<Vec<u8>>,
    sink: &'a mut dyn Write,
    written: io::Result<()>,
}

impl<'a> CsvRows<'a> {
    fn new(sink: &'a mut dyn Write) -> Self {
        Self { writer: Self::new_writer(), sink, written: Ok(()) }
    }

    fn new_writer() -> csv::Writer<Vec<u8>> {
        csv::WriterBuilder::new().flexible(true).from_writer(Vec::new())
    }

    /// Passes on the rows so far.
    fn drain(&mut self) {
        let bytes = std::mem::replace(&mut self.writer, Self::new_writer()).into_inner().expect("memory takes any row");
        if self.written.is_ok() {
            self.written = self.sink.write_all(&bytes);
        }
    }

    pub(crate) fn push<T: AsRef<str>>(&mut self, cells: impl IntoIterator<Item = T>) {
        let cells = cells.into_iter().map(|cell| {
            let cell = printable(cell.as_ref());
            // A spreadsheet would run such a cell as a formula.
            let is_formula = cell.trim_start().starts_with(['=', '+', '-', '@']) && cell.parse::<f64>().is_err();
            if is_formula { format!("'{cell}") } else { cell.into_owned() }
        });
        self.writer.write_record(cells).expect("memory takes any row");
        if self.writer.get_ref().len() > BUFFER_BYTES {
            self.drain();
        }
    }
}

/// Where answers go. Call `finish`, so that a failed write is not lost.
pub(crate) struct Output {
    format: Format,
    sink: BufWriter<Box<dyn Write>>,
    look: Look,
    /// Whether any answer has written text or CSV, such as the header of a table.
    pub(super) has_written: bool,
    /// Takes the diagnostics that the format has no place for.
    pub(super) tell: fn(&[Diagnostic]),
}

impl Output {
    pub(crate) fn new(format: Format, sink: Box<dyn Write>, look: Look) -> Self {
        Self { format, sink: BufWriter::with_capacity(BUFFER_BYTES, sink), look, has_written: false, tell }
    }

    pub(crate) fn stdout(format: Format) -> Self {
        Self::new(format, Box::new(io::stdout()), Look::of(&io::stdout()))
    }

    pub(crate) fn stderr(format: Format) -> Self {
        Self::new(format, Box::new(io::stderr()), Look::of(&io::stderr()))
    }

    pub(crate) fn format(&self) -> Format {
        self.format
    }

    pub(crate) fn look(&self) -> Look {
        self.look
    }

    /// Writes an answer. Its diagnostics go to standard error, unless the format has a place for them.
    pub(crate) fn emit(&mut self, answer: &impl Render) -> Result<(), Failure> {
        match self.format {
            Format::Text => {
                let mut page = Page::continuing(self.look, self.has_written);
                answer.text(&mut page);
                let text = page.into_string();
                self.sink.write_all(text.as_bytes())?;
                self.has_written |= !text.is_empty();
            }
            Format::Json => {
                let mut lines = JsonLines { sink: &mut self.sink, written: Ok(()) };
                answer.json(&mut lines);
                return Ok(lines.written?);
            }
            Format::Csv => self.csv(answer)?,
        }
        if !answer.diagnostics().is_empty() {
            // On a terminal, the diagnostics must appear after the answer that they are about.
            self.flush()?;
            (self.tell)(answer.diagnostics());
        }
        Ok(())
    }

    /// Writes a part of a web page, which shows its diagnostics itself. Errors also go to standard error.
    pub(super) fn emit_html(&mut self, html: &str, diagnostics: &[Diagnostic]) -> Result<(), Failure> {
        self.sink.write_all(html.as_bytes())?;
        self.flush()?;
        (self.tell)(&diagnostics.iter().filter(|diagnostic| diagnostic.is_error()).cloned().collect::<Vec<_>>());
        Ok(())
    }

    fn csv<R: Render>(&mut self, answer: &R) -> Result<(), Failure> {
        if R::COLUMNS.is_empty() {
            return Err(Failure::usage("--csv is for commands that print a table; try --json"));
        }
        let mut rows = CsvRows::new(&mut self.sink);
        if !std::mem::replace(&mut self.has_written, true) {
            rows.push(R::COLUMNS);
        }
        answer.csv(&mut rows);
        rows.drain();
        Ok(rows.written?)
    }

    pub(crate) fn flush(&mut self) -> io::Result<()> {
        self.sink.flush()
    }

    pub(crate) fn finish(mut self) -> Result<(), Failure> {
        Ok(self.flush()?)
    }

    /// Emits the only answer.
    pub(crate) fn finish_with(mut self, answer: &impl Render) -> Result<(), Failure> {
        self.emit(answer)?;
        self.finish()
    }
}
