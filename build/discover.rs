//! Compiles the data behind product names, renames and search.

use crate::{Out, Result};

pub fn compile(_out: &mut Out) -> Result<()> {
    Ok(())
}
