//! Selects events by patterns for their names, and by their PMU.

use itertools::Itertools;

use crate::catalog::Entry;
use crate::diagnostic::{Code, Diagnostic, did_you_mean, listed};
use crate::encode;
use crate::encode::{Section, SectionKind, any_name_filter, name_filter, other_tools_sections, sections};
use crate::machine::{Target, family_of};
use crate::order::Ordered;

/// Which events [`Target::list`] gives. The default is all of them, and a `&str` is one pattern.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct ListFilter {
    /// Parts of a name, or patterns for the whole name with `*`, `?` or `[...]`. An event must match one, if any.
    pub patterns: Vec<String>,
    /// The name or pattern of some PMUs, or a kind of event, such as `generic`, `uncore` or `papi`.
    pub pmu: Option<String>,
    /// A topic of the vendor's table, such as `cache`.
    pub topic: Option<String>,
}

impl From<&str> for ListFilter {
    fn from(pattern: &str) -> Self {
        Self { patterns: vec![pattern.to_owned()], ..Self::default() }
    }
}

impl Target {
    /// The events that pass a filter, under their PMUs. Those that Linux cannot count are there too, with the reason.
    ///
    /// # Errors
    /// If a pattern is malformed, which has the code `syntax`, or if no event passes.
    ///
    /// ```
    /// let sections = pmuevt::Target::for_cpu("skx")?.list("UNC_M_CAS_COUNT.*")?;
    /// assert_eq!(sections[0].pmu, "uncore_imc");
    /// assert!(sections[0].events.iter().any(|listed| listed.name == "UNC_M_CAS_COUNT.RD"));
    /// # Ok::<(), pmuevt::Diagnostic>(())
    /// ```
    pub fn list(&self, filter: impl Into<ListFilter>) -> Result<Vec<Section>, Diagnostic> {
        let filter = filter.into();
        let (patterns, place, topic) = (&filter.patterns, filter.pmu.as_deref(), filter.topic.as_deref());
        let wants_name = any_name_filter(patterns)?;
        let kind = SectionKind::ALL.into_iter().find(|kind| Some(kind.name()) == place);
        let pmus = if kind.is_none() { place.map(|name| pmus_named(self, name)).transpose()? } else { None };
        let wants_pmu = |pmu: &str| pmus.as_ref().is_none_or(|pmus| pmus.iter().any(|wanted| wanted == pmu));

        let mut found = sections(self, &wants_name, &wants_pmu);
        if let Some(topic) = topic {
            let topics = topics_named(self, topic)?;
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
            found.extend(other_tools_sections(self, &kinds, &wants_name, &wants_pmu));
        }
        found.retain(|section| !section.events.is_empty() && kind.is_none_or(|kind| section.kind == kind));
        if found.is_empty() {
            return Err(no_match(self, &filter));
        }
        Ok(found)
    }
}

/// The topic of this name, in the core and the uncore, or else all that have it as a part, as `l2-cache` has `cache`.
fn topics_named(target: &Target, name: &str) -> Result<Vec<&'static str>, Diagnostic> {
    let all: Vec<_> = target.entries().map(Entry::topic).filter(|topic| !topic.is_empty()).unique().ordered().collect();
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

fn no_match(target: &Target, filter: &ListFilter) -> Diagnostic {
    let (patterns, place, topic) = (&filter.patterns, filter.pmu.as_deref(), filter.topic.as_deref());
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
