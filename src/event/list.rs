//! All of a target's events, under their PMUs.

use std::borrow::Cow;
use std::sync::Arc;

use super::construct::{from_alias, from_architectural, from_entry, from_generic, from_uncore_entry};
use super::value::{Event, EventCode, Source};
use crate::catalog::{Architectural, Entry, Generic, Tables};
use crate::diagnostic::{Code, Diagnostic};
use crate::libpfm;
use crate::machine::{Packed, Pmu, Target};

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum SectionKind {
    Generic,
    Software,
    Architectural,
    Core,
    Uncore,
    Sysfs,
}

impl SectionKind {
    pub(crate) const ALL: [Self; 6] =
        [Self::Generic, Self::Software, Self::Architectural, Self::Core, Self::Uncore, Self::Sysfs];

    pub(crate) fn name(self) -> &'static str {
        ["generic", "software", "architectural", "core", "uncore", "sysfs"][self as usize]
    }
}

pub(crate) struct Section {
    pub kind: SectionKind,
    /// The PMU's name, even if Linux has no such PMU.
    pub pmu: String,
    pub events: Vec<Listed>,
}

pub(crate) struct Listed {
    pub name: Cow<'static, str>,
    pub source: Source,
    /// The short description.
    pub description: Cow<'static, str>,
    /// An error if Linux cannot count it.
    pub encoding: Result<Event, Diagnostic>,
}

/// A test for names: a pattern with `*`, `?` or `[...]` for the whole name, or else a part of it.
pub(crate) fn name_filter(pattern: &str) -> Result<impl Fn(&str) -> bool + use<>, Diagnostic> {
    let mut text = pattern.replace(':', ".").to_ascii_lowercase();
    while text.contains("**") {
        text = text.replace("**", "*");
    }
    let glob = text.contains(['*', '?', '[']).then(|| glob::Pattern::new(&text)).transpose();
    let glob =
        glob.map_err(|error| Diagnostic::error(Code::Syntax, format!("`{pattern}` is not a pattern: {}", error.msg)))?;
    Ok(move |name: &str| {
        text.is_empty() || {
            let name = name.to_ascii_lowercase();
            glob.as_ref().map_or_else(|| name.contains(&text), |glob| glob.matches(&name))
        }
    })
}

impl Target {
    /// Every event that Linux can count on it, in the order of the command's `list`.
    ///
    /// ```
    /// let server = pmuevt::Target::for_cpu("skx")?;
    /// assert!(server.events().any(|event| event.name() == Some("L1D.REPLACEMENT")));
    /// # Ok::<(), pmuevt::Diagnostic>(())
    /// ```
    pub fn events(&self) -> impl Iterator<Item = Event> {
        let listed = sections(self, &|_| true, &|_| true).into_iter().flat_map(|section| section.events);
        listed.filter_map(|listed| listed.encoding.ok())
    }
}

/// The sections that have a wanted event, of the wanted PMUs.
pub(crate) fn sections(
    target: &Target,
    is_wanted: &dyn Fn(&str) -> bool,
    wants_pmu: &dyn Fn(&str) -> bool,
) -> Vec<Section> {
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
        let entries =
            Tables::software(target.cpu_model()).entries().filter(|&entry| pmu.has(entry) && is_countable(entry));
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
        of_entry(entry, from_entry(core, entry).map(|event| Event { source: Source::Architectural, ..event }))
    })
}

fn of_entry(entry: Entry, encoding: Result<Event, Diagnostic>) -> Listed {
    let source = encoding.as_ref().map_or(Source::Vendor, |event| event.source);
    Listed { name: entry.name().into(), source, description: entry.brief().into(), encoding }
}

fn listed(event: Event) -> Listed {
    let vendors = || event.entries_with_code().first().copied();
    let description = match event.source {
        Source::Sysfs => vendors().map_or("", Entry::brief).into(),
        Source::Generic => vendors().map_or(event.static_description(), |own| {
            format!("{}; here {}", event.static_description(), own.name()).into()
        }),
        _ => event.static_description(),
    };
    Listed { name: event.name.clone(), source: event.source, description, encoding: Ok(event) }
}

/// The architectural events of a core, with the codes that their names resolve to: libpfm's own, where it has any.
pub(crate) fn architectural_events(target: &Target, core: &Arc<Pmu>) -> impl Iterator<Item = (Event, &'static str)> {
    Architectural::all().filter_map(move |row| {
        let mut event = from_architectural(core, row).ok()?;
        let is_on_core = |named: &libpfm::Named| match named.device {
            libpfm::Device::Core => core.name() == target.cores()[0].name(),
            libpfm::Device::Sysfs(name) => core.name() == name,
            _ => false,
        };
        if let Some(named) = libpfm::exactly(&row.name, &target.cpu()).find(is_on_core) {
            event.code = EventCode::Config(Packed::words(&named.config));
        }
        Some((event, row.on(core.model())?.note.as_str()))
    })
}

/// perf's other tool events are constants for its formulas.
pub(crate) fn is_countable(software: Entry) -> bool {
    software.pmu() != "tool" || software.name().ends_with("_time")
}
