//! From a code to its names.

use std::sync::Arc;

use super::build::from_alias;
use super::generic::{architectural_events, from_generic};
use super::slips::Explanation;
use super::{Encoding, Source, advice, libpfm, resolve};
use crate::catalog::{Entry, Generic};
use crate::diagnostic::Diagnostic;
use crate::target::{Config, Pmu, Target};

/// What an input to `decode` came to.
#[derive(Default)]
pub struct Decoded {
    /// Each code of the input, with the events that have it.
    pub codes: Vec<(Explanation, Vec<Encoding>)>,
    pub diagnostics: Vec<Diagnostic>,
}

pub fn decode(target: &Target, input: &str) -> Decoded {
    // Here, bare digits can only be a code. They are hex, as they would be after perf's `r`.
    let is_bare = !input.trim().is_empty() && input.trim().bytes().all(|byte| byte.is_ascii_hexdigit());
    let mut answer = resolve(target, &if is_bare { format!("r{}", input.trim()) } else { input.to_owned() });
    let mut codes = Vec::new();
    for event in std::mem::take(&mut answer.events) {
        let (explanation, names) = (Explanation::of(&event), names_of(target, &event));
        for diagnostic in advice(target, &event) {
            match diagnostic.code() {
                // The answer says this already.
                "raw-code" | "unnamed-code" => {}
                _ => answer.say(diagnostic),
            }
        }
        if names.is_empty() {
            answer.say(explanation.diagnostic().with_severity(crate::Severity::Error));
        }
        codes.push((explanation, names));
    }
    Decoded { codes, diagnostics: answer.diagnostics }
}

/// Every event with the same code on the same PMU, the vendor's first. Each has the modifiers of the one given.
pub fn names_of(target: &Target, event: &Encoding) -> Vec<Encoding> {
    if event.is_unmapped {
        return vec![event.clone()];
    }
    let pmu = &event.pmu;
    let mut names: Vec<_> =
        entries_with_code(event).into_iter().filter_map(|entry| super::from_entry(pmu, entry).ok()).collect();
    let has_vendor_name = !names.is_empty();
    let mut others: Vec<_> = if has_vendor_name { Vec::new() } else { libpfm::names_of(target, event) };
    if pmu.is_core() {
        if pmu.model().is("intel") {
            others.extend(architectural_events(target, pmu).map(|(event, _)| event));
        }
        others.extend(Generic::all().filter_map(|generic| from_generic(pmu, generic).ok()));
    }
    others.extend(pmu.aliases().iter().filter_map(|alias| from_alias(pmu, alias.clone()).ok()));
    for other in others.into_iter().filter(|other| !other.is_unmapped && other.config() == event.config()) {
        if !names.iter().any(|named| named.name.eq_ignore_ascii_case(&other.name)) {
            names.push(other);
        }
    }
    for named in &mut names {
        (named.packed.config, named.modifiers, named.pmu) = (*event.config(), event.modifiers, Arc::clone(pmu));
    }
    names
}

/// The vendor's entries that have an event's code, those that are not deprecated first.
pub(super) fn entries_with_code(event: &Encoding) -> Vec<Entry> {
    if event.is_unmapped { Vec::new() } else { entries_at(&event.pmu, event.config()) }
}

pub(super) fn entries_at(pmu: &Pmu, config: &Config) -> Vec<Entry> {
    let codes = pmu.codes();
    let from = &codes[codes.partition_point(|(own, _)| own < config)..];
    let exact: Vec<_> = from.iter().take_while(|(own, _)| own == config).map(|&(_, entry)| entry).collect();
    if !exact.is_empty() || !pmu.is_x86_core() {
        return exact;
    }
    let is_twin = |own: &Config, entry: Entry| {
        own[1..] == config[1..] && entry.twin_code().is_some_and(|twin| own[0] & !0xffff | twin == config[0])
    };
    codes.iter().filter(|(own, entry)| is_twin(own, *entry)).map(|&(_, entry)| entry).collect()
}

impl Encoding {
    /// The same code without a name, as the user might have typed it.
    pub fn as_raw(&self) -> Self {
        Self { modifiers: self.modifiers, ..Self::new("", Source::Raw, &self.pmu, self.packed) }
    }
}
