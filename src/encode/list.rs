//! All of a target's events, under their PMUs.

use std::borrow::Cow;
use std::collections::BTreeMap;
use std::sync::Arc;

use super::resolve::resolve;
use crate::catalog::{Architectural, Entry, Generic, Tables};
use crate::diagnostic::{Code, Diagnostic};
use crate::event::{
    Event, Source, from_alias, from_architectural, from_common_entry, from_entry, from_generic, from_uncore_entry,
};
use crate::machine::{Pmu, Target};

#[derive(Clone, Copy, Debug, PartialEq, Eq, strum::IntoStaticStr)]
#[strum(serialize_all = "lowercase")]
pub(crate) enum SectionKind {
    Generic,
    Software,
    Architectural,
    Core,
    Uncore,
    Sysfs,
    /// This and those after it hold other tools' names, mostly for events that the sections above have too.
    Libpfm,
    Likwid,
    Papi,
}

impl SectionKind {
    pub(crate) const ALL: [Self; 9] = [
        Self::Generic,
        Self::Software,
        Self::Architectural,
        Self::Core,
        Self::Uncore,
        Self::Sysfs,
        Self::Libpfm,
        Self::Likwid,
        Self::Papi,
    ];

    pub(crate) fn name(self) -> &'static str {
        self.into()
    }
}

/// The events of one kind on one PMU, as [`Target::list`] gives them.
#[derive(Debug)]
pub struct Section {
    pub(crate) kind: SectionKind,
    /// The PMU's name, even if Linux has no such PMU.
    pub pmu: String,
    /// At least one.
    pub events: Vec<Listed>,
}

/// A name in a list of events.
#[derive(Clone, Debug)]
pub struct Listed {
    /// The name, as [`Target::encode`] takes it.
    pub name: Cow<'static, str>,
    pub(crate) source: Source,
    /// The short description.
    pub description: Cow<'static, str>,
    /// An error if Linux cannot count it.
    pub encoding: Result<Event, Diagnostic>,
    /// The row of a table that it stands for, even if Linux cannot count it.
    pub(crate) entry: Option<Entry>,
}

impl Listed {
    /// The topic under which the vendor's table has it. It is empty for any other event.
    pub fn topic(&self) -> &'static str {
        self.entry.map_or("", Entry::topic)
    }

    pub(crate) fn is_deprecated(&self) -> bool {
        self.encoding.as_ref().is_ok_and(|event| event.entry.is_some_and(Entry::is_deprecated))
    }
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
            let name = name.to_ascii_lowercase().replace(':', ".");
            glob.as_ref().map_or_else(|| name.contains(&text), |glob| glob.matches(&name))
        }
    })
}

/// A test for names that match one of some patterns. Without patterns, every name passes.
pub(crate) fn any_name_filter<P: AsRef<str>>(patterns: &[P]) -> Result<impl Fn(&str) -> bool + use<P>, Diagnostic> {
    let filters = patterns.iter().map(|pattern| name_filter(pattern.as_ref())).collect::<Result<Vec<_>, _>>()?;
    Ok(move |name: &str| filters.is_empty() || filters.iter().any(|matches| matches(name)))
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
    wants_name: &dyn Fn(&str) -> bool,
    wants_pmu: &dyn Fn(&str) -> bool,
) -> Vec<Section> {
    sections_from(target, wants_name, wants_pmu, true)
}

/// The sections of generic, software, architectural and drivers' events.
pub(crate) fn sections_outside_tables(target: &Target) -> Vec<Section> {
    sections_from(target, &|_| true, &|_| true, false)
}

/// The listings of an entry's name: one on its uncore PMU, or one on each core type that has the name.
pub(crate) fn listings_of_entry(target: &Target, entry: Entry) -> Vec<(String, Listed)> {
    if !entry.is_core() {
        return vec![(entry.pmu().to_owned(), of_entry(entry, from_uncore_entry(target, entry)))];
    }
    let mut listings = Vec::new();
    for core in target.cores() {
        for namesake in core.tables().named(entry.name()).into_iter().filter(|&namesake| core.has(namesake)) {
            listings.push((core.name().to_owned(), of_entry(namesake, from_entry(core, namesake))));
        }
    }
    listings
}

fn sections_from(
    target: &Target,
    wants_name: &dyn Fn(&str) -> bool,
    wants_pmu: &dyn Fn(&str) -> bool,
    with_tables: bool,
) -> Vec<Section> {
    let lister = Lister { target, wants_name };
    let mut sections = Vec::new();
    let mut add = |kind, pmu: &str, events: &dyn Fn() -> Vec<Listed>| {
        if wants_pmu(pmu) {
            sections.push(Section { kind, pmu: pmu.to_owned(), events: events() });
        }
    };
    for core in target.cores() {
        add(SectionKind::Generic, core.name(), &|| lister.generic(core));
    }
    for pmu in ["software", "tool"].into_iter().filter_map(|name| target.pmu(name)) {
        add(SectionKind::Software, pmu.name(), &|| lister.software(&pmu));
    }
    for core in target.cores() {
        add(SectionKind::Architectural, core.name(), &|| lister.architectural(core));
    }
    if with_tables {
        for core in target.cores() {
            add(SectionKind::Core, core.name(), &|| lister.entries(core.entries(), |entry| from_entry(core, entry)));
        }
        let mut uncore: BTreeMap<_, Vec<_>> = BTreeMap::new();
        for entry in target.entries().filter(|&entry| !entry.is_core() && wants_name(entry.name())) {
            uncore.entry(entry.pmu()).or_default().push(entry);
        }
        for (pmu, entries) in uncore {
            let events = || entries.iter().map(|&entry| of_entry(entry, from_uncore_entry(target, entry))).collect();
            add(SectionKind::Uncore, pmu, &events);
        }
    }
    for pmu in target.pmus() {
        add(SectionKind::Sysfs, pmu.name(), &|| lister.aliases(&pmu));
    }
    sections.retain(|section| !section.events.is_empty());
    sections
}

/// Gives the wanted events of each kind of section.
struct Lister<'a> {
    target: &'a Target,
    wants_name: &'a dyn Fn(&str) -> bool,
}

impl Lister<'_> {
    fn entries(
        &self,
        entries: impl Iterator<Item = Entry>,
        encode: impl Fn(Entry) -> Result<Event, Diagnostic>,
    ) -> Vec<Listed> {
        entries.filter(|entry| (self.wants_name)(entry.name())).map(|entry| of_entry(entry, encode(entry))).collect()
    }

    fn generic(&self, core: &Arc<Pmu>) -> Vec<Listed> {
        let mut listed = Vec::new();
        for generic in Generic::all().filter(|generic| (self.wants_name)(&generic.name())) {
            let Ok(event) = from_generic(core, generic) else { continue };
            let mut description = generic.description();
            if let Some(entry) = event.entries_with_code().first() {
                description += &format!("; here {}", entry.name());
            }
            listed.push(of_event(event, description.into()));
        }
        listed
    }

    fn software(&self, pmu: &Arc<Pmu>) -> Vec<Listed> {
        let entries = Tables::software(self.target.cpu_model()).entries();
        self.entries(entries.filter(|&entry| pmu.has(entry) && is_countable(entry)), |entry| from_entry(pmu, entry))
    }

    fn architectural(&self, core: &Arc<Pmu>) -> Vec<Listed> {
        let mut listed = Vec::new();
        for intels in Architectural::all().filter(|intels| (self.wants_name)(&intels.name)) {
            if let Some((event, row)) = architectural_event(self.target, core, intels).zip(intels.on(core.model())) {
                listed.push(of_event(event, row.note.as_str().into()));
            }
        }
        // Armv8's common events stand in for a table that is missing, or that lists only the core's own events.
        let is_unlisted = |name| !core.tables().has(name);
        if let Some(common) = core.common_tables()
            && is_unlisted("INST_RETIRED")
        {
            let entries = common.entries().filter(|entry| is_unlisted(entry.name()));
            listed.extend(self.entries(entries, |entry| from_common_entry(core, entry)));
        }
        listed
    }

    fn aliases(&self, pmu: &Arc<Pmu>) -> Vec<Listed> {
        let mut listed = Vec::new();
        for alias in pmu.aliases().iter().filter(|alias| (self.wants_name)(&alias.name)) {
            let is_in_other_section = || Generic::named(&alias.name).is_some() || pmu.tables().has(&alias.name);
            if pmu.is_core() && is_in_other_section() {
                continue;
            }
            let encoding = from_alias(pmu, alias.clone());
            let entry = encoding.as_ref().ok().and_then(|event| event.entries_with_code().first().copied());
            let description = entry.map_or("", Entry::brief).into();
            listed.push(Listed { name: alias.name.clone(), source: Source::Sysfs, description, encoding, entry: None });
        }
        listed
    }
}

fn of_entry(entry: Entry, encoding: Result<Event, Diagnostic>) -> Listed {
    let source = encoding.as_ref().map_or(Source::Vendor, |event| event.source);
    Listed { name: entry.name().into(), source, description: entry.brief().into(), encoding, entry: Some(entry) }
}

fn of_event(event: Event, description: Cow<'static, str>) -> Listed {
    Listed { name: event.name.clone(), source: event.source, description, encoding: Ok(event), entry: None }
}

/// One of Intel's architectural events on a core, with the code that its name resolves to.
/// That is not always the architectural code, since libpfm's table for the model comes first.
pub(crate) fn architectural_event(target: &Target, core: &Arc<Pmu>, intels: &Architectural) -> Option<Event> {
    let mut event = from_architectural(core, intels).ok()?;
    if let Some(resolved) = resolve(target, &intels.name).events.iter().find(|other| other.pmu.name() == core.name()) {
        event.code = resolved.code;
    }
    Some(event)
}

/// Of perf's tool events only the times are counted. The others are constants for its formulas.
pub(crate) fn is_countable(software: Entry) -> bool {
    software.pmu() != "tool" || software.name().ends_with("_time")
}
