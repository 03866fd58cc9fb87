//! Intel's architectural events, and what stands in for them on other CPUs.

use super::model::{Model, ModelSet};
use super::statics::{Text, sheet};

/// A row of data/architectural-events.tsv.
pub(crate) struct Architectural {
    models: ModelSet,
    pub name: Text,
    /// Zero if `event` names it instead.
    pub config: u64,
    pub event: Text,
    pub note: Text,
}

static ROWS: &[Architectural] = sheet!("architectural-events");

impl Architectural {
    /// The rows for Intel's CPUs, whose notes are the descriptions.
    pub(crate) fn all() -> impl Iterator<Item = &'static Self> {
        ROWS.iter().take_while(|row| row.models == ROWS[0].models)
    }

    pub(crate) fn named(name: &str) -> Option<&'static Self> {
        Self::all().find(|row| same_but_for_plural(&row.name, name))
    }

    /// The row for this event on a model.
    pub(crate) fn on(&self, model: Model) -> Option<&'static Self> {
        ROWS.iter().find(|row| row.name == self.name && row.models.contains(model))
    }
}

/// Tools disagree on the plurals: one writes INSTRUCTION_RETIRED and another INSTRUCTIONS_RETIRED.
fn same_but_for_plural(a: &str, b: &str) -> bool {
    let singular_words = |name| str::split(name, '_').map(|word| word.strip_suffix(['s', 'S']).unwrap_or(word));
    a.len().abs_diff(b.len()) <= 1
        && singular_words(a).zip(singular_words(b)).all(|(a, b)| a.eq_ignore_ascii_case(b))
        && singular_words(a).count() == singular_words(b).count()
}
