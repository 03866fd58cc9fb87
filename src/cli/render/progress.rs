//! A progress bar on standard error, if that is a terminal.

use std::io;
use std::io::{IsTerminal, Write};

use super::page::Look;

const MOST_CELLS: usize = 40;

/// The bar is wiped when this is dropped, so that other output never meets it.
pub(crate) struct Progress {
    width: usize,
}

impl Progress {
    pub(crate) fn show(done: usize, total: usize) -> Option<Self> {
        let mut terminal = Some(io::stderr()).filter(IsTerminal::is_terminal)?;
        let line = bar(done, total, Look::of(&terminal).width);
        terminal.write_all(line.as_bytes()).ok()?;
        Some(Self { width: line.len() })
    }
}

impl Drop for Progress {
    fn drop(&mut self) {
        let _ = io::stderr().write_all(format!("\r{:1$}\r", "", self.width).as_bytes());
    }
}

fn bar(done: usize, total: usize, columns: usize) -> String {
    let words = format!("{done} of {total} events");
    let cells = columns.saturating_sub(words.len() + 4).min(MOST_CELLS);
    format!("[{:cells$}] {words}", "#".repeat(cells * done / total.max(1)))
}

#[test]
fn the_bar_fills_and_keeps_within_the_terminal() {
    assert_eq!(bar(25, 100, 28), "[##      ] 25 of 100 events");
}
