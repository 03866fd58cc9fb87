//! All that is known of an event, gathered for `show`.

use crate::catalog::{Entry, Generic, MeaningKind, precise_sampling, same_name};
use crate::diagnostic::{Code, Diagnostic, Severity};
use crate::encode;
use crate::encode::{Listed, Section, SectionKind};
use crate::event::{Event, from_generic};
use crate::explain::{advice, errata, names_of, spellings};
use crate::machine::Target;
use crate::plan::{Conditions, Counters};

/// What [`Target::describe`] knows of a text.
#[derive(Debug, Default)]
pub struct Described {
    pub(crate) descriptions: Vec<Description>,
    pub(crate) diagnostics: Vec<Diagnostic>,
}

impl Described {
    /// The facts on each event of the text, in order.
    pub fn events(&self) -> impl Iterator<Item = &EventFacts> {
        self.descriptions.iter().filter_map(|description| match description {
            Description::Event(facts) => Some(&**facts),
            _ => None,
        })
    }

    /// The members of the family that the text names, such as `MEM_LOAD_RETIRED`.
    pub fn family(&self) -> impl Iterator<Item = &Listed> {
        let sections = self.descriptions.iter().flat_map(|description| match description {
            Description::Family { sections, .. } => &sections[..],
            _ => &[],
        });
        sections.flat_map(|section| &section.events)
    }

    /// Notes on how the text was read, and a warning for each generic event that a core type lacks.
    pub fn diagnostics(&self) -> Vec<Diagnostic> {
        let unsupported = self.descriptions.iter().filter_map(|description| match description {
            Description::Unsupported(unsupported) => Some(&unsupported.reason),
            _ => None,
        });
        self.diagnostics.iter().chain(unsupported).cloned().collect()
    }
}

#[derive(Debug)]
pub(crate) enum Description {
    Event(Box<EventFacts>),
    Unsupported(UnsupportedGeneric),
    /// The events whose names go on from one name.
    Family {
        name: String,
        sections: Vec<Section>,
    },
}

/// All that is known of one event.
#[derive(Debug)]
pub struct EventFacts {
    /// The event itself, with its code and its description.
    pub event: Event,
    /// The vendor's entry for its name, or else for its code.
    pub(crate) entry: Option<Entry>,
    /// For a name that is not the vendor's, the vendor's entry for its code.
    pub(crate) hardware_entry: Option<Entry>,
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
    /// The same with a name for each box, where a tool cannot name a family and `spellings` has the first.
    pub(crate) spellings_by_box: Vec<(&'static str, Vec<String>)>,
    /// The other names of its code.
    pub same_code: Vec<String>,
    /// Its errata and traps.
    pub advice: Vec<Diagnostic>,
}

/// A generic event that a core type has no hardware event for. That is an error to `encode`, but an answer here.
#[derive(Debug)]
pub(crate) struct UnsupportedGeneric {
    pub generic: Generic,
    pub pmu: String,
    pub reason: Diagnostic,
}

impl Target {
    /// Describes each event of a text, or a family of events. It takes every spelling that [`Target::encode`] takes.
    ///
    /// # Errors
    /// If a part of the text does not resolve.
    ///
    /// ```
    /// let described = pmuevt::Target::for_cpu("skx")?.describe("cache-misses")?;
    /// let facts = described.events().next().unwrap();
    /// assert!(facts.same_code.iter().any(|name| name == "LONGEST_LAT_CACHE.MISS"));
    /// # Ok::<(), pmuevt::Diagnostic>(())
    /// ```
    pub fn describe(&self, text: &str) -> Result<Described, Diagnostic> {
        let (resolution, generics) = encode::resolve_noting_generics(self, text);
        let family = || family_named(self, text);
        let diagnostics = match Diagnostic::unless_error(resolution.diagnostics) {
            Ok(diagnostics) => diagnostics,
            Err(error) => {
                return Ok(Described {
                    descriptions: vec![family().ok_or(error)?],
                    diagnostics: self.diagnostics().to_vec(),
                });
            }
        };
        let facts = resolution.events.into_iter().map(|event| EventFacts::of(self, event));
        let mut descriptions: Vec<_> = facts.map(Box::new).map(Description::Event).collect();
        // Inserting from the end keeps the earlier positions valid.
        for (position, generic) in generics.into_iter().rev() {
            let unsupported = cores_without(self, generic).into_iter().map(Description::Unsupported);
            descriptions.splice(position..position, unsupported);
        }
        // libpfm gives some families a default sub-event, which is not all that the user may want to see.
        if diagnostics.iter().any(|diagnostic| diagnostic.kind() == Code::DefaultUmask) {
            descriptions.extend(family());
        }
        Ok(Described { descriptions, diagnostics: [self.diagnostics(), &diagnostics].concat() })
    }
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
    /// For a name that is not the vendor's, such as `cache-misses`, the vendor's name for its code.
    pub fn hardware_event(&self) -> Option<&str> {
        self.hardware_entry.map(Entry::name)
    }

    pub(crate) fn of(target: &Target, event: Event) -> Self {
        let aliases = names_of(target, &event);
        let entry_with_code = aliases.first().and_then(|alias| alias.entry);
        let entry = event.entry.or(entry_with_code);
        let hardware_entry = if event.entry.is_none() { entry_with_code } else { None };
        let counters = Counters::of(target, &event.pmu, Conditions::default()).filter(|_| !event.is_left_to_kernel());
        let allowed = counters.and_then(|counters| counters.allowed(&event));
        let other_names = aliases.iter().filter(|alias| alias.name != event.name || !event.variant.is_empty());
        let mut advice = advice(target, &event);
        advice.extend(hardware_entry.and_then(errata));
        let spellings_by_box = spellings(target, &event, &aliases);
        Self {
            entry,
            hardware_entry,
            counts: meanings(&event, MeaningKind::Counts),
            omits: meanings(&event, MeaningKind::Omits),
            counters: allowed.or_else(|| counters_in_table(entry?)),
            precise: precise(&event, entry),
            spellings: spellings_by_box.iter().map(|(tool, names)| (*tool, names[0].clone())).collect(),
            spellings_by_box,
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
