//! Compiles the vendors' event tables.

use crate::{Out, Result};

pub fn compile(_out: &mut Out) -> Result<()> {
    Ok(())
}
