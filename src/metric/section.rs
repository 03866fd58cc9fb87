//! The sections in which the recipes' figures are shown, and what to know about each on a CPU.

use crate::catalog::{Model, ModelSet, Text, sheet};
use crate::diagnostic::{Code, Diagnostic, Severity};

/// Figures that are shown together.
#[derive(Debug, PartialEq)]
pub(crate) struct Section {
    pub name: Text,
    pub layout: Layout,
    pub title: Text,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Layout {
    Plain,
    /// As `Plain`, but its events are so common that having some of them is no reason to suggest the others.
    Common,
    /// Each figure's note stands beside it.
    SideBySide,
}

/// When a note on a section is given.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum When {
    Always,
    /// Only before anything is counted.
    Planning,
    /// The CPU has none of the section's figures.
    Absent,
}

struct NoteRow {
    section: Text,
    models: ModelSet,
    when: When,
    severity: Severity,
    code: Code,
    message: Text,
    help: Text,
}

static SECTIONS: &[Section] = sheet!("recipes/sections");
static NOTES: &[NoteRow] = sheet!("recipes/notes");

impl Section {
    pub(crate) fn all() -> &'static [Self] {
        SECTIONS
    }

    pub(super) fn named(name: &str) -> &'static Self {
        SECTIONS.iter().find(|section| section.name == name).expect("the build checks the names of sections")
    }

    pub(super) fn notes(&self, model: Model, when: When) -> impl Iterator<Item = Diagnostic> {
        let rows =
            NOTES.iter().filter(move |row| row.section == self.name && row.when == when && row.models.contains(model));
        rows.map(|row| Diagnostic::new(row.severity, row.code, row.message.as_str()).with_help(row.help.as_str()))
    }
}
