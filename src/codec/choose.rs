//! Chooses a target by any name, those of libpfm's core PMUs included.

use crate::diagnostic::Diagnostic;
use crate::libpfm;
use crate::target::{Choice, Target};

/// As `Target::choose`, and also for the old CPUs that only libpfm has tables for, such as `netburst`.
pub fn choose_target(choice: Choice) -> Result<Target, Diagnostic> {
    Target::choose(choice).or_else(|error| {
        let cpu = choice.cpu.filter(|_| error.code().ends_with("-cpu")).and_then(libpfm::cpu_with).ok_or(error)?;
        Target::choose(Choice { cpu: Some(&cpu.to_string()), ..choice })
    })
}
