//! Makes encodings of a table's entries and of sysfs aliases.

use std::sync::Arc;

use super::{Encoding, Source};
use crate::catalog::{Alias, Entry};
use crate::diagnostic::Diagnostic;
use crate::table::parse_terms;
use crate::target::{Misfit, Pmu, PmuKind, Target};

/// An entry of the vendor's table, on a PMU that has it.
pub fn from_entry(pmu: &Arc<Pmu>, entry: Entry) -> Result<Encoding, Diagnostic> {
    let packed = pmu.format().pack(entry.terms()).map_err(|misfit| uncountable(entry.name(), pmu, misfit))?;
    let source =
        if matches!(pmu.kind(), PmuKind::Software | PmuKind::Tool) { Source::Software } else { Source::Vendor };
    let (scale, unit) = entry.scale();
    Ok(Encoding { entry: Some(entry), scale, unit: unit.into(), ..Encoding::new(entry.name(), source, pmu, packed) })
}

/// An entry that is not of a core PMU.
pub(super) fn from_uncore_entry(target: &Target, entry: Entry) -> Result<Encoding, Diagnostic> {
    let pmu = target.uncore_pmu_of(entry).ok_or_else(|| {
        let message = format!("{} cannot be counted: Linux has no {} PMU for this CPU", entry.name(), entry.pmu());
        Diagnostic::error("not-in-linux", message).with_help("`pmuevt pmus` lists those that it has")
    })?;
    from_entry(&pmu, entry)
}

pub fn from_alias(pmu: &Arc<Pmu>, alias: Alias) -> Result<Encoding, Diagnostic> {
    from_alias_with(pmu, alias, &[])
}

/// An alias may leave terms open, as `nodeid=?`, for the user to give.
pub(super) fn from_alias_with(pmu: &Arc<Pmu>, alias: Alias, given: &[&str]) -> Result<Encoding, Diagnostic> {
    let (open, fixed): (Vec<_>, Vec<_>) = alias.terms.split(',').partition(|term| term.ends_with("=?"));
    if let Some(missing) = open.iter().map(|term| term.trim_end_matches("=?")).find(|term| !given.contains(term)) {
        let error = Diagnostic::error("missing-term", format!("{} needs a value for {missing}", alias.name));
        return Err(error.with_help(format!("write {}/{},{missing}=N/", pmu.name(), alias.name)));
    }
    let fixed = fixed.join(",");
    let terms = parse_terms(&fixed).filter(|terms| !terms.is_empty()).ok_or_else(|| {
        Diagnostic::error(
            "garbled-sysfs",
            format!("the host's sysfs files for {}/{}/ are empty or garbled", pmu.name(), alias.name),
        )
    })?;
    let terms = terms.into_iter().filter(|(term, _)| *term != "period");
    let packed = pmu.format().pack(terms).map_err(|misfit| uncountable(&alias.name, pmu, misfit))?;
    Ok(Encoding { scale: alias.scale, unit: alias.unit, ..Encoding::new(alias.name, Source::Sysfs, pmu, packed) })
}

fn uncountable(name: &str, pmu: &Pmu, misfit: Misfit) -> Diagnostic {
    let pmu = pmu.name();
    let cause = match misfit {
        Misfit::Unknown(term) => format!("it needs the field {term}, which the driver of {pmu} lacks"),
        Misfit::TooWide { term, value, max } => {
            format!("it needs {term}={value:#x}, and the driver of {pmu} takes at most {max:#x}")
        }
    };
    Diagnostic::error("not-in-linux", format!("{name} cannot be counted through Linux: {cause}"))
}
