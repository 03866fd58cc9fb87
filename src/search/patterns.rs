//! Selects events by patterns for their names, and by their PMU.

use crate::diagnostic::{Code, Diagnostic, did_you_mean, listed};
use crate::encode;
use crate::encode::{Section, SectionKind, name_filter, sections};
use crate::machine::{Target, family_of};

/// The events that match any of the patterns, or all events if there is no pattern.
///
/// `place` narrows them to a kind of section, such as `uncore`, or to the PMUs of a name or a pattern.
/// A malformed pattern is an error with `Code::Syntax`. An empty result is an error too.
pub(crate) fn list(target: &Target, patterns: &[String], place: Option<&str>) -> Result<Vec<Section>, Diagnostic> {
    let filters = patterns.iter().map(|pattern| name_filter(pattern)).collect::<Result<Vec<_>, _>>()?;
    let is_wanted = |name: &str| filters.is_empty() || filters.iter().any(|matches| matches(name));
    let kind = SectionKind::ALL.into_iter().find(|kind| Some(kind.name()) == place);
    let mut found = match (place, kind) {
        (Some(name), None) => {
            let pmus = pmus_named(target, name)?;
            sections(target, &is_wanted, &|pmu| pmus.iter().any(|wanted| wanted == pmu))
        }
        _ => sections(target, &is_wanted, &|_| true),
    };
    if let Some(kind) = kind {
        found.retain(|section| section.kind == kind);
    }
    if found.is_empty() {
        return Err(no_match(target, patterns, place));
    }
    Ok(found)
}

/// The names of the PMUs that a name or a pattern stands for, including those that only the tables have.
fn pmus_named(target: &Target, name: &str) -> Result<Vec<String>, Diagnostic> {
    let pmus = target.pmus();
    let mut all: Vec<_> = pmus.iter().map(|pmu| pmu.name()).chain(["tool"]).collect();
    all.extend(target.entries().map(|entry| -> &str { entry.pmu() }).filter(|pmu| !pmu.is_empty()));
    all.dedup();

    let mut wanted = all.clone();
    if name.contains(['*', '?', '[']) {
        let matches = name_filter(name)?;
        wanted.retain(|other| matches(other));
    } else if let Some(pmu) = target.pmu(name) {
        wanted.retain(|&other| other == pmu.name() || other == pmu.family() || family_of(other) == pmu.name());
    } else {
        let is_core_type = |other: &str| name == "cpu" && other.starts_with("cpu_");
        wanted.retain(|&other| other == name || other.strip_prefix("uncore_") == Some(name) || is_core_type(other));
    }
    if wanted.is_empty() {
        let error = Diagnostic::error(Code::UnknownPmu, format!("{} has no PMU `{name}`", target.cpu_model().title()));
        return Err(error.with_help(did_you_mean(name, all)).with_help("`pmuevt pmus` lists them"));
    }
    Ok(wanted.into_iter().map(str::to_owned).collect())
}

fn no_match(target: &Target, patterns: &[String], place: Option<&str>) -> Diagnostic {
    let title = target.cpu_model().title();
    let searched = match place {
        Some(place) => format!("{place} on {title}"),
        None => title.to_owned(),
    };
    let Some(first) = patterns.first() else {
        return Diagnostic::error(Code::NoMatch, format!("{searched} has no named events"));
    };
    let help = if place.is_none() && encode::resolve(target, first).error().is_none() {
        "it is another tool's spelling, which `pmuevt show` takes"
    } else {
        "`pmuevt search WORD...` looks in the descriptions too, and `pmuevt showevtinfo` has libpfm's names"
    };
    let patterns = listed(patterns.iter().map(|pattern| format!("`{pattern}`")), 3);
    Diagnostic::error(Code::NoMatch, format!("no event of {searched} matches {patterns}")).with_help(help)
}
