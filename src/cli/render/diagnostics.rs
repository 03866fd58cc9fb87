//! Shows errors, warnings and notes.

use std::io;
use std::io::Write;
use std::ops::Range;

use super::page::{Look, Page, Tone, width_of};
use crate::diagnostic::{Diagnostic, Severity, printable};

const INDENT: usize = 2;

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
            _ => Tone::Name,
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
        let room = self.width().max(40) - 2 * INDENT - 2 * "...".len();
        let [before, marked, after] = [&input[..span.start], &input[span.clone()], &input[span.end..]]
            .map(|part| printable(part).chars().collect::<Vec<_>>());
        let marked_shown = marked.len().min(room);
        let spare = room - marked_shown;
        let before_shown = before.len().min(spare - after.len().min(spare / 2));
        let after_shown = after.len().min(spare - before_shown);
        let dots = |cut: bool| if cut { "..." } else { "" };
        let start =
            dots(before_shown < before.len()).chars().chain(before[before.len() - before_shown..].iter().copied());
        let (start, middle) = (String::from_iter(start), String::from_iter(&marked[..marked_shown]));
        let cut_short = marked_shown + after_shown < marked.len() + after.len();
        let end = String::from_iter(&after[..after_shown]) + dots(cut_short);
        self.pad_to(2 * INDENT).line(Tone::Plain, &format!("{start}{middle}{end}"));
        self.pad_to(2 * INDENT + width_of(&start)).line(tone, &"^".repeat(width_of(&middle).max(1)));
    }
}
