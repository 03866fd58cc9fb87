//! All that is known of an event, gathered for `show`.

use super::advice::{advice, errata};
use super::aliases::{names_of, spellings};
use crate::catalog::{Entry, Generic, MeaningKind, precise_sampling, same_name};
use crate::diagnostic::{Code, Diagnostic, Severity};
use crate::encode;
use crate::encode::{Section, SectionKind};
use crate::event::{Event, from_generic};
use crate::machine::Target;

/// Says in words which counters can count an event. The planner knows that, and it is a higher layer.
pub(crate) type AllowedCounters = fn(&Target, &Event) -> Option<String>;

/// What an input came to. If any part of it fails, there are no descriptions.
#[derive(Default)]
pub(crate) struct Described {
    pub descriptions: Vec<Description>,
    pub diagnostics: Vec<Diagnostic>,
}

pub(crate) enum Description {
    Event(Box<EventFacts>),
    Unsupported(UnsupportedGeneric),
    /// The events whose names go on from one name.
    Family {
        name: String,
        sections: Vec<Section>,
    },
}

pub(crate) struct EventFacts {
    pub event: Event,
    /// The vendor's entry for its name, or else for its code.
    pub entry: Option<Entry>,
    /// For a name that is not the vendor's, the vendor's entry for its code.
    pub hardware_entry: Option<Entry>,
    /// For a generic event, sentences on what it counts on this CPU.
    pub counts: Vec<&'static str>,
    /// For a generic event, sentences on what it leaves out on this CPU.
    pub omits: Vec<&'static str>,
    /// The counters that can count it.
    pub counters: Option<String>,
    /// Whether it can be sampled precisely, and how.
    pub precise: Option<String>,
    /// Each tool that has a name for it, with that name.
    pub spellings: Vec<(&'static str, String)>,
    /// The other names of its code.
    pub same_code: Vec<String>,
    pub advice: Vec<Diagnostic>,
}

/// A generic event that a core type has no hardware event for. That is an error to `encode`, but an answer here.
pub(crate) struct UnsupportedGeneric {
    pub generic: Generic,
    pub pmu: String,
    pub reason: Diagnostic,
}

/// Describes each event of a text, in order. It takes every spelling that `encode` takes.
pub(crate) fn describe(target: &Target, input: &str, allowed_counters: AllowedCounters) -> Described {
    let (resolution, generics) = encode::resolve_noting_generics(target, input);
    let family = || family_named(target, input);
    if resolution.error().is_some() {
        if let Some(family) = family() {
            return Described { descriptions: vec![family], diagnostics: Vec::new() };
        }
        return Described { descriptions: Vec::new(), diagnostics: resolution.diagnostics };
    }
    let facts = resolution.events.into_iter().map(|event| EventFacts::of(target, event, allowed_counters));
    let mut descriptions: Vec<_> = facts.map(Box::new).map(Description::Event).collect();
    // Inserting from the end keeps the earlier positions valid.
    for (position, generic) in generics.into_iter().rev() {
        let unsupported = cores_without(target, generic).into_iter().map(Description::Unsupported);
        descriptions.splice(position..position, unsupported);
    }
    // libpfm gives some families a default sub-event, which is not all that the user may want to see.
    if resolution.diagnostics.iter().any(|diagnostic| diagnostic.kind() == Code::DefaultUmask) {
        descriptions.extend(family());
    }
    Described { descriptions, diagnostics: resolution.diagnostics }
}

/// The vendor's and libpfm's events whose names go on from this one.
fn family_named(target: &Target, input: &str) -> Option<Description> {
    let name = input.trim().trim_end_matches(['.', ':']);
    let is_member = |other: &str| {
        other
            .split_at_checked(name.len())
            .is_some_and(|(start, rest)| rest.starts_with(['.', ':']) && same_name(start, name))
    };
    let mut sections = encode::sections(target, &is_member, &|_| true);
    sections.extend(encode::other_tools_sections(target, &[SectionKind::Libpfm], &is_member, &|_| true));
    let name = sections.first()?.events[0].name[..name.len()].to_owned();
    Some(Description::Family { name, sections })
}

fn cores_without(target: &Target, generic: Generic) -> Vec<UnsupportedGeneric> {
    let mut unsupported = Vec::new();
    for core in target.cores() {
        if let Err(error) = from_generic(core, generic) {
            let reason = error.with_severity(Severity::Warning);
            unsupported.push(UnsupportedGeneric { generic, pmu: core.name().to_owned(), reason });
        }
    }
    unsupported
}

impl EventFacts {
    pub(crate) fn of(target: &Target, event: Event, allowed_counters: AllowedCounters) -> Self {
        let aliases = names_of(target, &event);
        let entry_with_code = aliases.first().and_then(|alias| alias.entry);
        let entry = event.entry.or(entry_with_code);
        let hardware_entry = if event.entry.is_none() { entry_with_code } else { None };
        let allowed = if event.is_left_to_kernel() { None } else { allowed_counters(target, &event) };
        let other_names = aliases.iter().filter(|alias| alias.name != event.name || !event.variant.is_empty());
        let mut advice = advice(target, &event);
        advice.extend(hardware_entry.and_then(errata));
        Self {
            entry,
            hardware_entry,
            counts: meanings(&event, MeaningKind::Counts),
            omits: meanings(&event, MeaningKind::Omits),
            counters: allowed.or_else(|| counters_in_table(entry?)),
            precise: precise(&event, entry),
            spellings: spellings(target, &event, &aliases),
            same_code: other_names.map(|alias| alias.name.to_string()).collect(),
            advice,
            event,
        }
    }
}

fn meanings(event: &Event, kind: MeaningKind) -> Vec<&'static str> {
    match event.generic {
        Some(generic) => generic.meanings(event.pmu.model(), kind).collect(),
        None => Vec::new(),
    }
}

fn counters_in_table(entry: Entry) -> Option<String> {
    let counters = entry.counters();
    (!counters.is_empty()).then(|| format!("counters {counters}"))
}

fn precise(event: &Event, entry: Option<Entry>) -> Option<String> {
    if !event.pmu.is_core() || event.is_left_to_kernel() {
        return None;
    }
    let mut text = precise_sampling(event.pmu.model(), event.field("event"), entry)?.to_string();
    if entry.is_some_and(Entry::has_data_address) {
        text += "; a sample holds the data's address";
    }
    Some(text)
}
