//! Selects events by patterns for their names, and by their PMU.

use itertools::Itertools;

use crate::catalog::Entry;
use crate::diagnostic::{Code, Diagnostic, did_you_mean, listed};
use crate::encode;
use crate::encode::{Section, SectionKind, name_filter, other_tools_sections, sections};
use crate::machine::{Target, family_of};

/// Which events to list.
#[derive(Default)]
pub(crate) struct Selection<'a> {
    /// An event must match one of them, if there are any.
    pub patterns: &'a [String],
    /// A kind of section, such as `uncore`, or the name or pattern of some PMUs.
    pub place: Option<&'a str>,
    pub topic: Option<&'a str>,
}

/// The events of a selection. A malformed pattern is an error with `Code::Syntax`. An empty result is an error too.
pub(crate) fn list(target: &Target, selection: &Selection) -> Result<Vec<Section>, Diagnostic> {
    let Selection { patterns, place, topic } = *selection;
    let filters = patterns.iter().map(|pattern| name_filter(pattern)).collect::<Result<Vec<_>, _>>()?;
    let wants_name = |name: &str| filters.is_empty() || filters.iter().any(|matches| matches(name));
    let kind = SectionKind::ALL.into_iter().find(|kind| Some(kind.name()) == place);
    let pmus = if kind.is_none() { place.map(|name| pmus_named(target, name)).transpose()? } else { None };
    let wants_pmu = |pmu: &str| pmus.as_ref().is_none_or(|pmus| pmus.iter().any(|wanted| wanted == pmu));

    let mut found = sections(target, &wants_name, &wants_pmu);
    if let Some(topic) = topic {
        let topics = topics_named(target, topic)?;
        for section in &mut found {
            section.events.retain(|event| topics.contains(&event.topic()));
        }
    } else {
        // LIKWID's and PAPI's names would double the whole list, so they come only when they are asked for.
        let kinds = match kind {
            Some(kind) => vec![kind],
            None if patterns.is_empty() => vec![SectionKind::Libpfm],
            None => vec![SectionKind::Libpfm, SectionKind::Likwid, SectionKind::Papi],
        };
        found.extend(other_tools_sections(target, &kinds, &wants_name, &wants_pmu));
    }
    found.retain(|section| !section.events.is_empty() && kind.is_none_or(|kind| section.kind == kind));
    if found.is_empty() {
        return Err(no_match(target, selection));
    }
    Ok(found)
}

/// The topic of this name, in the core and the uncore, or else all that have it as a part, as `l2-cache` has `cache`.
fn topics_named(target: &Target, name: &str) -> Result<Vec<&'static str>, Diagnostic> {
    let all: Vec<_> = target.entries().map(Entry::topic).filter(|topic| !topic.is_empty()).unique().sorted().collect();
    let wanted = name.trim().to_lowercase().replace([' ', '_'], "-");
    let mut topics = all.clone();
    if all.contains(&wanted.as_str()) {
        topics.retain(|topic| topic.strip_prefix("uncore-").unwrap_or(topic) == wanted || *topic == wanted);
    } else {
        topics.retain(|topic| topic.contains(&wanted));
    }
    if topics.is_empty() {
        let error = Diagnostic::error(Code::NoMatch, format!("{} has no topic `{name}`", target.cpu_model().title()));
        let help =
            if all.is_empty() { "its tables have no topics".to_owned() } else { format!("it has {}", listed(all, 40)) };
        return Err(error.with_help(help));
    }
    Ok(topics)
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

fn no_match(target: &Target, &Selection { patterns, place, topic }: &Selection) -> Diagnostic {
    let title = target.cpu_model().title();
    let searched = topic.into_iter().chain(place).chain([title]).join(" on ");
    let Some(first) = patterns.first() else {
        return Diagnostic::error(Code::NoMatch, format!("{searched} has no named events"));
    };
    let help = if place.or(topic).is_none() && encode::resolve(target, first).error().is_none() {
        "it is another tool's spelling, which `pmuevt show` takes"
    } else {
        "`pmuevt search WORD...` looks in the descriptions too"
    };
    let patterns = listed(patterns.iter().map(|pattern| format!("`{pattern}`")), 3);
    Diagnostic::error(Code::NoMatch, format!("no event of {searched} matches {patterns}")).with_help(help)
}
