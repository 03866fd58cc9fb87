//! Which events can be sampled precisely.

use super::entry::Entry;
use super::model::{Model, ModelSet};
use super::statics::{Text, sheet};

struct PreciseRow {
    models: ModelSet,
    event: Option<u64>,
    text: Text,
}

static ROWS: &[PreciseRow] = sheet!("precise");

/// Whether the core event with this code takes `:p`, in words, if that is known.
pub(crate) fn precise_sampling(model: Model, event: u64, entry: Option<Entry>) -> Option<&'static str> {
    match entry {
        Some(entry) if entry.must_be_precise() => Some("required: the vendor defines it only for PEBS (:p)"),
        Some(entry) if entry.can_be_precise() => Some("yes, with PEBS (:p)"),
        _ => {
            let matches =
                |row: &&PreciseRow| row.models.contains(model) && row.event.is_none_or(|listed| listed == event);
            ROWS.iter().find(matches).map(|row| row.text.as_str())
        }
    }
}
