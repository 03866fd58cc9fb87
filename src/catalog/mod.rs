//! The built-in and loaded tables: CPU models, their events and metrics, and our own facts about them.

mod architectural;
mod caveats;
mod entry;
mod generic;
mod images;
mod load;
mod metric;
mod model;
mod pmus;
mod precise;
pub mod renames;
mod statics;
mod tables;

pub use architectural::Architectural;
pub use caveats::{Caveat, When};
pub use entry::Entry;
pub use generic::{Generic, Mapping, Meaning, MeaningKind};
pub use load::Overlay;
pub use metric::Metric;
pub use model::{Model, ModelSet};
pub use pmus::{Alias, KnownPmu, PmuKind};
pub use precise::precise_sampling;
pub use statics::Text;
pub(crate) use statics::{image, sheet};
pub use tables::{Tables, models_with, same_name, similar_name};
