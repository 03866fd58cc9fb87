//! All of a target's events, under their PMUs.

use std::borrow::Cow;
use std::sync::Arc;

use super::build::{from_alias, from_entry, from_uncore_entry};
use super::generic::{architectural_events, from_generic};
use super::names::is_countable;
use super::{Encoding, Source};
use crate::catalog::{Entry, Generic, Tables};
use crate::diagnostic::Diagnostic;
use crate::target::{Pmu, Target};

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum SectionKind {
    Generic,
    Software,
    Architectural,
    Core,
    Uncore,
    Sysfs,
}

impl SectionKind {
    pub const ALL: [Self; 6] =
        [Self::Generic, Self::Software, Self::Architectural, Self::Core, Self::Uncore, Self::Sysfs];

    pub fn name(self) -> &'static str {
        ["generic", "software", "architectural", "core", "uncore", "sysfs"][self as usize]
    }
}

pub struct Section {
    pub kind: SectionKind,
    /// The PMU's name, even if Linux has no such PMU.
    pub pmu: String,
    pub events: Vec<Listed>,
}

pub struct Listed {
    pub name: Cow<'static, str>,
    pub source: Source,
    /// The short description.
    pub description: Cow<'static, str>,
    /// An error if Linux cannot count it.
    pub encoding: Result<Encoding, Diagnostic>,
}

/// A test for names: a pattern with `*`, `?` or `[...]` for the whole name, or else a part of it.
pub fn name_filter(pattern: &str) -> Result<impl Fn(&str) -> bool + use<>, Diagnostic> {
    let mut text = pattern.replace(':', ".").to_ascii_lowercase();
    while text.contains("**") {
        text = text.replace("**", "*");
    }
    let glob = text.contains(['*', '?', '[']).then(|| glob::Pattern::new(&text)).transpose();
    let glob =
        glob.map_err(|error| Diagnostic::error("syntax", format!("`{pattern}` is not a pattern: {}", error.msg)))?;
    Ok(move |name: &str| {
        text.is_empty() || {
            let name = name.to_ascii_lowercase();
            glob.as_ref().map_or_else(|| name.contains(&text), |glob| glob.matches(&name))
        }
    })
}

/// The sections that have a wanted event, of the wanted PMUs.
pub fn sections(target: &Target, is_wanted: &dyn Fn(&str) -> bool, wants_pmu: &dyn Fn(&str) -> bool) -> Vec<Section> {
    let mut sections = Vec::new();
    let mut add = |kind, pmu: &str, events: &mut dyn Iterator<Item = Listed>| {
        let events: Vec<_> = if wants_pmu(pmu) { events.collect() } else { Vec::new() };
        if !events.is_empty() {
            sections.push(Section { kind, pmu: pmu.to_owned(), events });
        }
    };
    let is_wanted_entry = |entry: &Entry| is_wanted(entry.name());
    for core in target.cores() {
        let generic = Generic::all().filter(|generic| is_wanted(&generic.name()));
        add(
            SectionKind::Generic,
            core.name(),
            &mut generic.filter_map(|generic| from_generic(core, generic).ok()).map(listed),
        );
    }
    for pmu in ["software", "tool"].into_iter().filter_map(|name| target.pmu(name)) {
        let entries = Tables::software(target.model()).entries().filter(|&entry| pmu.has(entry) && is_countable(entry));
        add(
            SectionKind::Software,
            pmu.name(),
            &mut entries.filter(is_wanted_entry).map(|entry| of_entry(entry, from_entry(&pmu, entry))),
        );
    }
    for core in target.cores() {
        let intels = architectural_events(target, core).filter(|(event, _)| is_wanted(&event.name));
        let intels = intels.map(|(event, note)| Listed { description: note.into(), ..listed(event) });
        add(
            SectionKind::Architectural,
            core.name(),
            &mut intels.chain(unlisted_common(core).filter(|event| is_wanted(&event.name))),
        );
    }
    for core in target.cores() {
        add(
            SectionKind::Core,
            core.name(),
            &mut core.entries().filter(is_wanted_entry).map(|entry| of_entry(entry, from_entry(core, entry))),
        );
    }
    let mut uncore: Vec<_> = target.entries().filter(|entry| !entry.is_core()).filter(is_wanted_entry).collect();
    uncore.sort_by_key(|entry| entry.pmu());
    for entries in uncore.chunk_by(|a, b| a.pmu() == b.pmu()) {
        add(
            SectionKind::Uncore,
            entries[0].pmu(),
            &mut entries.iter().map(|&entry| of_entry(entry, from_uncore_entry(target, entry))),
        );
    }
    for pmu in target.pmus().iter().filter(|pmu| wants_pmu(pmu.name())) {
        let is_new =
            |name: &str| !pmu.is_core() || Generic::named(name).is_none() && pmu.tables().named(name).is_empty();
        let aliases = pmu.aliases().iter().filter(|alias| is_wanted(&alias.name) && is_new(&alias.name));
        let mut events = aliases.map(|alias| match from_alias(pmu, alias.clone()) {
            Ok(event) => listed(event),
            error => {
                Listed { name: alias.name.clone(), source: Source::Sysfs, description: "".into(), encoding: error }
            }
        });
        add(SectionKind::Sysfs, pmu.name(), &mut events);
    }
    sections
}

/// Armv8's common events stand in for a table that is missing, or that lists only the core's own events.
fn unlisted_common(core: &Arc<Pmu>) -> impl Iterator<Item = Listed> {
    let common = core.common_tables().filter(|_| core.tables().named("INST_RETIRED").is_empty());
    let entries =
        common.into_iter().flat_map(Tables::entries).filter(|entry| core.tables().named(entry.name()).is_empty());
    entries.map(|entry| {
        of_entry(entry, from_entry(core, entry).map(|event| Encoding { source: Source::Architectural, ..event }))
    })
}

fn of_entry(entry: Entry, encoding: Result<Encoding, Diagnostic>) -> Listed {
    let source = encoding.as_ref().map_or(Source::Vendor, |event| event.source);
    Listed { name: entry.name().into(), source, description: entry.brief().into(), encoding }
}

fn listed(event: Encoding) -> Listed {
    let vendors = || super::decode::entries_with_code(&event).first().copied();
    let description = match event.source {
        Source::Sysfs => vendors().map_or("", Entry::brief).into(),
        Source::Generic => {
            vendors().map_or(event.description(), |own| format!("{}; here {}", event.description(), own.name()).into())
        }
        _ => event.description(),
    };
    Listed { name: event.name.clone(), source: event.source, description, encoding: Ok(event) }
}
