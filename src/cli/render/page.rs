//! Lays out text for a terminal. All text passes through here, so no escape sequence of a user's or a table's gets out.

use std::io::{IsTerminal, stderr};
use std::os::fd::{AsFd, BorrowedFd};

use anstyle::{AnsiColor, Style};
use textwrap::core::display_width;

use crate::diagnostic::printable;

const DEFAULT_WIDTH: usize = 100;
/// Text is never wrapped narrower than this, even if it then overflows.
const NARROWEST_COLUMN: usize = 24;
/// The space between the columns of a table, and before a label.
const GAP: usize = 2;

/// What a stream can show.
#[derive(Clone, Copy)]
pub(crate) struct Look {
    pub width: usize,
    pub colour: bool,
    pub is_terminal: bool,
}

impl Look {
    pub(crate) fn of(stream: &(impl IsTerminal + AsFd)) -> Self {
        let variable = |name| std::env::var_os(name).filter(|value| !value.is_empty());
        let is_terminal = stream.is_terminal();
        let terminal_width = |stream: BorrowedFd| terminal_size::terminal_size_of(stream).map(|(width, _)| width.0);
        let width = if is_terminal { terminal_width(stream.as_fd()) } else { None };
        let width = width
            .or_else(|| variable("COLUMNS")?.to_str()?.parse().ok())
            // Text that goes through a pager or a filter still ends on the terminal that standard error is on.
            .or_else(|| terminal_width(stderr().as_fd()));
        let colour =
            is_terminal && variable("NO_COLOR").is_none() && variable("TERM").is_none_or(|term| term != "dumb");
        Self { width: width.map_or(DEFAULT_WIDTH, usize::from), colour, is_terminal }
    }
}

/// What a piece of text is, which decides its colour.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Tone {
    Plain,
    Heading,
    Name,
    Code,
    Faint,
    Good,
    Warning,
    Bad,
}

impl Tone {
    fn style(self) -> Style {
        match self {
            Self::Plain => Style::new(),
            Self::Heading => Style::new().bold(),
            Self::Name => AnsiColor::Cyan.on_default().bold(),
            Self::Code => AnsiColor::Magenta.on_default(),
            Self::Faint => Style::new().dimmed(),
            Self::Good => AnsiColor::Green.on_default(),
            Self::Warning => AnsiColor::Yellow.on_default().bold(),
            Self::Bad => AnsiColor::Red.on_default().bold(),
        }
    }
}

/// Text that is being laid out, line by line.
pub(crate) struct Page {
    look: Look,
    text: String,
    column: usize,
    /// Whether earlier pages have put text on the same stream.
    follows_text: bool,
}

impl Page {
    pub(crate) fn new(look: Look) -> Self {
        Self::continuing(look, false)
    }

    pub(super) fn continuing(look: Look, follows_text: bool) -> Self {
        Self { look, text: String::new(), column: 0, follows_text }
    }

    pub(crate) fn into_string(self) -> String {
        self.text
    }

    pub(crate) fn width(&self) -> usize {
        self.look.width
    }

    /// Whether it goes to a file or a pipe, from which `report` may read it again.
    pub(crate) fn is_saved(&self) -> bool {
        !self.look.is_terminal
    }

    /// The columns left on this line.
    pub(crate) fn room(&self) -> usize {
        self.look.width.saturating_sub(self.column)
    }

    /// Adds to the line, without wrapping.
    pub(crate) fn put(&mut self, tone: Tone, text: &str) -> &mut Self {
        let text = printable(text);
        self.column += width_of(&text);
        if self.look.colour && tone != Tone::Plain {
            let style = tone.style();
            self.text += &format!("{style}{text}{style:#}");
        } else {
            self.text.push_str(&text);
        }
        self
    }

    /// Fills the line with spaces up to a column.
    pub(crate) fn pad_to(&mut self, column: usize) -> &mut Self {
        const SPACES: &str = "                                ";
        while self.column < column {
            let count = SPACES.len().min(column - self.column);
            self.text.push_str(&SPACES[..count]);
            self.column += count;
        }
        self
    }

    /// Ends the line.
    pub(crate) fn end(&mut self) -> &mut Self {
        self.text.truncate(self.text.trim_end_matches(' ').len());
        self.text.push('\n');
        self.column = 0;
        self
    }

    /// Leaves a blank line, unless nothing has been written yet.
    pub(crate) fn start_paragraph(&mut self) -> &mut Self {
        if self.follows_text || !self.text.is_empty() {
            self.end();
        }
        self
    }

    /// A whole line, without wrapping.
    pub(crate) fn line(&mut self, tone: Tone, text: &str) -> &mut Self {
        self.put(tone, text).end()
    }

    /// Finishes the line with text that wraps to the current column.
    /// Each line of the text starts afresh; one that starts with two spaces is a command to copy, and is not wrapped.
    pub(crate) fn wrap(&mut self, tone: Tone, text: &str) -> &mut Self {
        let indent = self.column;
        let room = self.room().max(NARROWEST_COLUMN);
        let options =
            textwrap::Options::new(room).break_words(false).word_splitter(textwrap::WordSplitter::NoHyphenation);
        for line in text.split('\n') {
            if line.len() <= room || line.starts_with("  ") {
                self.pad_to(indent).line(tone, line);
                continue;
            }
            for part in textwrap::wrap(&printable(line), &options) {
                self.pad_to(indent).line(tone, &part);
            }
        }
        self
    }

    /// An indented label, and wrapped text from `column` on.
    pub(crate) fn field(&mut self, label: &str, column: usize, tone: Tone, text: &str) -> &mut Self {
        self.pad_to(GAP).put(Tone::Faint, label).put(Tone::Plain, " ").pad_to(column).wrap(tone, text)
    }

    /// Aligned columns, of which the last wraps. A heading that starts with `>` aligns its column to the right.
    /// If all headings are empty, there is no heading row.
    ///
    /// The rows are gone through twice, so that those of a long table can be made one at a time.
    pub(crate) fn table(
        &mut self,
        indent: usize,
        headings: &[&str],
        rows: impl IntoIterator<Item: AsRef<[(Tone, String)]>, IntoIter: Clone>,
    ) -> &mut Self {
        let rows = rows.into_iter();
        let heading_row: Vec<_> =
            headings.iter().map(|heading| (Tone::Faint, heading.trim_start_matches('>').to_owned())).collect();
        let mut widths: Vec<_> = heading_row.iter().map(|(_, heading)| width_of(heading)).collect();
        let has_headings = widths.iter().any(|&width| width > 0);
        for row in rows.clone() {
            for (width, (_, text)) in widths.iter_mut().zip(row.as_ref()) {
                *width = width_of(&printable(text)).max(*width);
            }
        }
        if has_headings {
            self.table_row(indent, headings, &widths, &heading_row);
        }
        for row in rows {
            self.table_row(indent, headings, &widths, row.as_ref());
        }
        self
    }

    fn table_row(&mut self, indent: usize, headings: &[&str], widths: &[usize], row: &[(Tone, String)]) {
        let mut start = indent;
        for (index, ((tone, text), &width)) in row.iter().zip(widths).enumerate() {
            if headings[index].starts_with('>') {
                self.pad_to(start + width - width_of(&printable(text))).put(*tone, text);
            } else if index + 1 == headings.len() {
                self.pad_to(start).wrap(*tone, text);
            } else {
                self.pad_to(start).put(*tone, text);
            }
            // A column that is empty in every row takes no room.
            if width > 0 {
                start += width + GAP;
            }
        }
        // Wrapping the last cell has ended the line already.
        if self.column > 0 {
            self.end();
        }
    }
}

/// The columns that a text takes on a terminal.
pub(crate) fn width_of(text: &str) -> usize {
    if text.is_ascii() { text.len() } else { display_width(text) }
}
