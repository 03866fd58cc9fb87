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
    /// Intel's own rows, whose notes are the descriptions.
    pub(crate) fn all() -> impl Iterator<Item = &'static Self> {
        ROWS.iter().take_while(|row| row.models == ROWS[0].models)
    }

    pub(crate) fn named(name: &str) -> Option<&'static Self> {
        // Tools disagree on the plurals: INSTRUCTION_RETIRED, INSTRUCTIONS_RETIRED.
        let singular = |text| str::split(text, '_').map(|word| word.strip_suffix(['s', 'S']).unwrap_or(word));
        let same = |own: &'static str| {
            own.len().abs_diff(name.len()) <= 1
                && singular(own).count() == singular(name).count()
                && singular(own).zip(singular(name)).all(|(a, b)| a.eq_ignore_ascii_case(b))
        };
        Self::all().find(|row| same(row.name.as_str()))
    }

    /// The row for this event on a model.
    pub(crate) fn on(&self, model: Model) -> Option<&'static Self> {
        ROWS.iter().find(|row| row.name == self.name && row.models.contains(model))
    }
}
