//! Compiles the counters of each PMU, and which events fit them.

use crate::{Out, Result};

pub fn compile(_out: &mut Out) -> Result<()> {
    Ok(())
}
