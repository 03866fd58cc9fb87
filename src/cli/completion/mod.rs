//! What a shell may offer at the cursor.

pub(crate) mod candidates;
mod line;

pub(crate) use candidates::{Candidate, Offer};
pub(crate) use line::Line;
