//! A progress bar on standard error, if that is a terminal.

use std::io;
use std::io::{IsTerminal, Write};

use super::page::Look;

const MAX_CELLS: usize = 40;

/// The bar is wiped when this is dropped, so that other output never meets it.
pub(crate) struct Progress {
    width: usize,
}

impl Progress {
    pub(crate) fn show(done: usize, total: usize) -> Option<Self> {
        let mut terminal = io::stderr();
        if !terminal.is_terminal() {
            return None;
        }
        let line = bar(done, total, Look::of(&terminal).width);
        terminal.write_all(line.as_bytes()).ok()?;
        Some(Self { width: line.len() })
    }
}

impl Drop for Progress {
    fn drop(&mut self) {
        // At worst the bar stays on the screen.
        let _ = write!(io::stderr(), "\r{}\r", " ".repeat(self.width));
    }
}

fn bar(done: usize, total: usize, columns: usize) -> String {
    let words = format!("{done} of {total} events");
    let cells = columns.saturating_sub(words.len() + 4).min(MAX_CELLS);
    format!("[{:cells$}] {words}", "#".repeat(cells * done / total.max(1)))
}

#[test]
fn the_bar_fills_and_keeps_within_the_terminal() {
    assert_eq!(bar(25, 100, 28), "[##      ] 25 of 100 events");
}
