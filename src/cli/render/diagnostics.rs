//! Shows errors, warnings and notes.

use std::io;
use std::io::Write;
use std::ops::Range;

use super::page::{Look, Page, Tone, width_of};
use crate::diagnostic::{Diagnostic, Severity, printable};

const INDENT: usize = 2;
const ELLIPSIS: &str = "...";
/// An input is never cut to fit a page narrower than this.
const NARROWEST_PAGE: usize = 40;

/// Prints diagnostics on standard error.
pub(crate) fn tell(diagnostics: &[Diagnostic]) {
    if diagnostics.is_empty() {
        return;
    }
    let mut page = Page::new(Look::of(&io::stderr()));
    for diagnostic in diagnostics {
        page.diagnostic(diagnostic);
    }
    // If standard error fails too, there is nobody left to tell.
    let _ = io::stderr().write_all(page.into_string().as_bytes());
}

impl Page {
    pub(crate) fn diagnostic(&mut self, diagnostic: &Diagnostic) -> &mut Self {
        let tone = match diagnostic.severity() {
            Severity::Error => Tone::Bad,
            Severity::Warning => Tone::Warning,
            Severity::Note => Tone::Name,
        };
        self.put(tone, &format!("{}: ", diagnostic.severity())).wrap(Tone::Plain, &printable(diagnostic.message()));
        if let Some((input, span)) = diagnostic.place().filter(|(input, _)| !input.is_empty()) {
            self.carets(tone, input, span);
        }
        if let Some(help) = diagnostic.help() {
            self.pad_to(INDENT).put(Tone::Good, "help: ").wrap(Tone::Plain, help);
        }
        self
    }

    /// The input with carets under the span. A long input is cut to the part around them.
    fn carets(&mut self, tone: Tone, input: &str, span: Range<usize>) {
        let room = self.width().max(NARROWEST_PAGE) - 2 * INDENT - 2 * ELLIPSIS.len();
        let [before, marked, after] = [&input[..span.start], &input[span.clone()], &input[span.end..]]
            .map(|part| printable(part).chars().collect::<Vec<_>>());

        // The marked text has the first claim on the room. The two sides share what is left.
        let marked_length = marked.len().min(room);
        let spare = room - marked_length;
        let before_length = before.len().min(spare - after.len().min(spare / 2));
        let after_length = after.len().min(spare - before_length);

        let mut start = String::from_iter(&before[before.len() - before_length..]);
        if before_length < before.len() {
            start.insert_str(0, ELLIPSIS);
        }
        let middle = String::from_iter(&marked[..marked_length]);
        let mut end = String::from_iter(&after[..after_length]);
        if marked_length < marked.len() || after_length < after.len() {
            end += ELLIPSIS;
        }
        self.pad_to(2 * INDENT).line(Tone::Plain, &format!("{start}{middle}{end}"));
        self.pad_to(2 * INDENT + width_of(&start)).line(tone, &"^".repeat(width_of(&middle).max(1)));
    }
}
