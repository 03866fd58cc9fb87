//! The names that only libpfm, LIKWID or PAPI have, as sections for `list` and `search`.
//!
//! They are mostly second names of the vendor's events, so whatever must meet each event once leaves them out.

use std::borrow::Cow;

use indexmap::IndexSet;
use rustc_hash::FxBuildHasher;

use super::list::{Listed, Section, SectionKind};
use super::papi::presets;
use super::resolve::resolve;
use super::tool_lists::{LikwidEvent, LikwidList, Preset};
use crate::catalog::Architectural;
use crate::event::{Event, Source};
use crate::libpfm;
use crate::machine::Target;

/// The sections of these kinds that have a wanted name, of the wanted PMUs.
pub(crate) fn other_tools_sections(
    target: &Target,
    kinds: &[SectionKind],
    wants_name: &dyn Fn(&str) -> bool,
    wants_pmu: &dyn Fn(&str) -> bool,
) -> Vec<Section> {
    let mut sections = Vec::new();
    for &kind in kinds {
        let (source, names) = names_of_kind(target, kind, wants_name);
        let mut of_kind: Vec<Section> = Vec::new();
        for name in names {
            for event in resolve(target, &name).events.into_iter().filter(|event| wants_pmu(event.pmu())) {
                // Most of LIKWID's names are the vendor's with underscores, and one of the two is enough.
                if kind == SectionKind::Likwid && event.source != source && wants_name(&event.name) {
                    continue;
                }
                match of_kind.iter_mut().rfind(|section| section.pmu == event.pmu()) {
                    Some(section) => section.events.push(listed(name.clone(), source, event)),
                    None => {
                        let pmu = event.pmu().to_owned();
                        of_kind.push(Section { kind, pmu, events: vec![listed(name.clone(), source, event)] });
                    }
                }
            }
        }
        sections.extend(of_kind);
    }
    sections
}

/// Every such name, after its tool.
pub(crate) fn other_tools_names(target: &Target) -> Vec<(Source, Cow<'static, str>)> {
    let mut all = Vec::new();
    for kind in [SectionKind::Libpfm, SectionKind::Likwid, SectionKind::Papi] {
        let (source, names) = names_of_kind(target, kind, &|_| true);
        // Most of LIKWID's names are the vendor's with underscores.
        let is_vendors = |name: &str| target.tables().any(|tables| !tables.named_loosely(name).is_empty());
        let names = names.into_iter().filter(|name| kind != SectionKind::Likwid || !is_vendors(name));
        all.extend(names.map(|name| (source, name)));
    }
    all
}

/// Each PMU that has one of these names, with its listing there.
pub(crate) fn listings_of_other_name(target: &Target, source: Source, name: &str) -> Vec<(String, Listed)> {
    let events = resolve(target, name).events.into_iter();
    events.map(|event| (event.pmu().to_owned(), listed(name.to_owned().into(), source, event))).collect()
}

/// Names in the order of their tool's list, each once.
type Names = IndexSet<Cow<'static, str>, FxBuildHasher>;

fn names_of_kind(target: &Target, kind: SectionKind, wants_name: &dyn Fn(&str) -> bool) -> (Source, Names) {
    let is_new = |name: &str| {
        let tables = target.tables().chain(target.cores().iter().filter_map(|core| core.common_tables()));
        tables.into_iter().all(|tables| !tables.has(name)) && Architectural::named(name).is_none()
    };
    let is_wanted = |name: &str| wants_name(name) && is_new(name);
    match kind {
        SectionKind::Libpfm => {
            (Source::Libpfm, libpfm::whole_names(&target.cpu(), &is_wanted).into_iter().map(Cow::Owned).collect())
        }
        SectionKind::Likwid => {
            let events = LikwidList::of(target.cpu_model()).into_iter().flat_map(LikwidList::events);
            (Source::Likwid, events.map(LikwidEvent::name).filter(|name| is_wanted(name)).map(Cow::Borrowed).collect())
        }
        SectionKind::Papi => {
            // A preset that is derived from several events is a metric.
            let names = presets(target).filter(|preset| !preset.is_derived()).map(Preset::name);
            (Source::Papi, names.filter(|name| is_wanted(name)).map(Cow::Borrowed).collect())
        }
        _ => (Source::Vendor, Names::default()),
    }
}

fn listed(name: Cow<'static, str>, source: Source, event: Event) -> Listed {
    let entry = event.entry.or_else(|| event.entries_with_code().first().copied());
    let description = entry.map_or("".into(), |entry| ["The same code as ", entry.name(), "."].concat().into());
    Listed { name: name.clone(), source, description, encoding: Ok(Event { name, source, ..event }), entry: None }
}
