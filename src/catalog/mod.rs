//! The built-in tables: CPU models, their events and metrics, and our own facts about them.

mod model;
pub mod renames;
mod statics;

pub use model::{Model, ModelSet};
pub use statics::Text;
pub(crate) use statics::{image, sheet};
