//! Our corrections to Linux's tables: data/table-fixes.tsv.

use std::path::Path;

use serde::Deserialize;

use super::error::TableError;
use super::parsed::Table;
use super::quirks::pmu_of_unit;
use super::records::EventFlags;
use super::text::number;

const FILE: &str = "data/table-fixes.tsv";

#[derive(Deserialize)]
struct Fix {
    model: String,
    event: String,
    unit: String,
    term: String,
    wrong: String,
    right: String,
}

/// The corrections that have not been applied yet.
pub(crate) struct Fixes(Vec<Fix>);

impl Fixes {
    pub(crate) fn parse(text: &str) -> Result<Self, TableError> {
        let mut reader = csv::ReaderBuilder::new().delimiter(b'\t').comment(Some(b'#')).from_reader(text.as_bytes());
        let fixes = reader.deserialize().collect::<Result<_, _>>();
        fixes.map(Self).map_err(|error| TableError::new(Path::new(FILE), None, error))
    }

    /// Corrects the events that still hold the wrong value.
    pub(crate) fn apply(&mut self, model: &str, table: &mut Table) {
        self.0.retain(|fix| fix.model != model || fix.apply(table).is_none());
    }

    /// Fails if a correction found nothing to correct.
    #[allow(dead_code, reason = "for the build")]
    pub(crate) fn all_applied(&self) -> Result<(), TableError> {
        let Some(Fix { model, event, term, wrong, .. }) = self.0.first() else { return Ok(()) };
        let cause = format!("{model} no longer has {event} with {term}={wrong}; update or remove the fix");
        Err(TableError::new(Path::new(FILE), None, cause))
    }
}

impl Fix {
    /// None if the table lacks the event, or no longer has the wrong value.
    fn apply(&self, table: &mut Table) -> Option<()> {
        let pmu = pmu_of_unit(&self.unit);
        let event = table.events.iter_mut().find(|event| event.name == self.event && event.pmu == pmu)?;
        if self.term == "unit" {
            event.pmu = pmu_of_unit(&self.right);
            event.flags |= EventFlags::CORRECTED;
            return Some(());
        }
        let position = event.terms.iter().position(|(name, _)| *name == self.term);
        if position.map_or(0, |position| event.terms[position].1) != number(&self.wrong)? {
            return None;
        }
        let right = number(&self.right)?;
        match position {
            Some(position) => event.terms[position].1 = right,
            None => event.terms.insert(1, (self.term.clone(), right)),
        }
        event.flags |= EventFlags::CORRECTED;
        Some(())
    }
}
