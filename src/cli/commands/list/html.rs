//! A target's events as one web page that needs nothing beside it.
//!
//! The page holds the events as JSON, and its script puts them on the screen as text nodes. So no text of a table or
//! a host is ever read as markup.

use std::collections::BTreeMap;

use serde::Serialize;

use crate::describe::EventFacts;
use crate::diagnostic::{Code, Diagnostic, Severity};
use crate::encode::{Listed, Section};
use crate::event::{Event, Source, Style};
use crate::explain::{known_errata, registers};
use crate::machine::Target;
use crate::machine::arch::x86;
use crate::search::PortableIndex;

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct CatalogJson {
    title: &'static str,
    /// What people call the PMUs of a hybrid's cores.
    core_types: BTreeMap<&'static str, &'static str>,
    index: PortableIndex,
    events: Vec<EventJson>,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct EventJson {
    name: String,
    pmu: String,
    source: Source,
    topic: &'static str,
    brief: String,
    /// The long description, if there is one.
    details: String,
    /// What `encode` prints. It is empty if Linux cannot count it.
    code: String,
    /// The same without the name.
    short_code: String,
    /// Labels with their texts.
    facts: Vec<(&'static str, String)>,
    caveats: Vec<(Severity, String)>,
    has_erratum: bool,
    /// Tools with their spellings.
    spellings: Vec<(&'static str, Items)>,
    /// For each run of bits that has a field or a value: its place, its field and its value.
    bits: Vec<[String; 3]>,
}

/// A tool's items for one event, which has one for each box. They differ only in the middle, and a PMU may have thousands
/// of events on dozens of boxes.
#[derive(Serialize)]
struct Items {
    start: String,
    middles: Vec<String>,
    end: String,
}

impl Items {
    fn of(items: &[String]) -> Self {
        let mut start = items.first().map_or("", String::as_str);
        while !items.iter().all(|item| item.starts_with(start)) {
            start = &start[..start.char_indices().last().map_or(0, |(offset, _)| offset)];
        }
        let rests: Vec<_> = items.iter().map(|item| &item[start.len()..]).collect();
        let mut end = rests.first().copied().unwrap_or_default();
        while !rests.iter().all(|rest| rest.ends_with(end)) {
            end = &end[end.chars().next().map_or(0, char::len_utf8)..];
        }
        let middles = rests.iter().map(|rest| rest[..rest.len() - end.len()].to_owned()).collect();
        Self { start: start.to_owned(), middles, end: end.to_owned() }
    }
}

pub(crate) fn catalog(target: &Target, sections: Vec<Section>) -> String {
    let index = PortableIndex::of(target, &sections);
    let mut events = Vec::new();
    for Section { pmu, events: listed, .. } in sections {
        events.extend(listed.into_iter().map(|listed| EventJson::of(target, listed, &pmu)));
    }
    let catalog = CatalogJson { title: target.cpu_model().title(), core_types: x86::CORE_TYPES.into(), index, events };
    // Only a `<` could end the element that holds the JSON.
    let json = serde_json::to_string(&catalog).expect("the catalog has only strings as keys").replace('<', "\\u003c");
    format!(
        include_str!("page.html"),
        style = concat!(include_str!("../../render/html/style.css"), include_str!("page.css")),
        script = concat!(include_str!("search.js"), include_str!("page.js")),
        catalog = json
    )
}

impl EventJson {
    fn of(target: &Target, listed: Listed, pmu: &str) -> Self {
        let mut json = Self {
            name: listed.name.to_string(),
            pmu: pmu.to_owned(),
            source: listed.source,
            topic: listed.topic(),
            brief: listed.description.to_string(),
            details: String::new(),
            code: String::new(),
            short_code: String::new(),
            facts: Vec::new(),
            caveats: Vec::new(),
            has_erratum: false,
            spellings: Vec::new(),
            bits: Vec::new(),
        };
        match listed.encoding {
            Ok(event) => json.add_facts(target, EventFacts::of(target, event)),
            Err(error) => json.caveats.push(caveat(&error)),
        }
        json
    }

    fn add_facts(&mut self, target: &Target, facts: EventFacts) {
        let event = &facts.event;
        if event.description() != self.brief {
            self.details = event.description().into_owned();
        }
        self.code = event.perf(Style::Register);
        self.short_code = (if event.is_taken_by_name() { event.clone() } else { event.as_raw() }).perf(Style::Register);
        self.has_erratum = !known_errata(target, event).is_empty();
        self.bits = bits(event);
        self.facts = vec![
            ("Counts", facts.counts.join(" ")),
            ("Omits", facts.omits.join(" ")),
            ("Runs on", facts.counters.unwrap_or_default()),
            ("Precise", facts.precise.unwrap_or_default()),
            ("Same code", facts.same_code.join(", ")),
        ];
        self.facts.retain(|(_, text)| !text.is_empty());
        self.caveats = facts.advice.iter().filter(|advice| advice.kind() != Code::RawCode).map(caveat).collect();
        self.spellings = facts.spellings_by_box.iter().map(|(tool, items)| (*tool, Items::of(items))).collect();
    }
}

fn caveat(diagnostic: &Diagnostic) -> (Severity, String) {
    (diagnostic.severity(), diagnostic.without_subject().to_string())
}

fn bits(event: &Event) -> Vec<[String; 3]> {
    let mut bits = Vec::new();
    for register in registers(event) {
        for cell in register.cells.iter().filter(|cell| cell.value != 0 || cell.field == "event") {
            let high = cell.low + cell.width - 1;
            let range = if cell.width == 1 { high.to_string() } else { format!("{high}:{}", cell.low) };
            bits.push([format!("{} {range}", register.name), cell.field.clone(), format!("{:#x}", cell.value)]);
        }
    }
    bits
}
