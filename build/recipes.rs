//! Compiles the recipes.

use crate::{Out, Result};

pub fn compile(_out: &mut Out) -> Result<()> {
    Ok(())
}
