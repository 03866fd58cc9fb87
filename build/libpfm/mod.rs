//! Compiles libpfm's names, codes and rules.

use crate::{Out, Result};

pub fn compile(_out: &mut Out) -> Result<()> {
    Ok(())
}
