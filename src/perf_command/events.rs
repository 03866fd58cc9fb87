//! Writes a list of events as perf takes it, so that perf's output has the names that were typed.
//!
//! What perf reads as we do is left as it is, since perf knows its own events by their names: it works out ratios for
//! them, samples a clock in place of `cycles` in a VM, and gives some PMUs terms by default.

use itertools::Itertools;

use crate::catalog::{PmuKind, Tables};
use crate::diagnostic::{Code, Diagnostic, Severity, listed};
use crate::event::{Event, EventCode, Source, Style};
use crate::machine::Target;
use crate::metric::events_to_sample_for;
use crate::syntax::{self, Attribute, Modifiers, Spec, Word, is_label};
use crate::table::WORDS;

pub(super) struct EventWriter<'t> {
    target: &'t Target,
    /// As perf's `--cputype` has it, with or without `cpu_`. perf applies it only to names, and we give it codes.
    pub core_type: Option<String>,
    pub diagnostics: Vec<Diagnostic>,
}

/// One event for perf.
struct Written {
    text: String,
    /// Its PMU, if that is of the cores.
    core: Option<String>,
}

impl Written {
    fn of(event: &Event) -> Self {
        let mut event = event.clone();
        if let Some(generic) = event.generic.filter(|_| event.source == Source::Generic && event.variant.is_empty()) {
            event.code = EventCode::LeftToKernel(generic);
        }
        let style = if event.keeps_alias() { Style::Raw } else { Style::Terms };
        Self { text: event.perf(style), core: event.pmu.is_core().then(|| event.pmu().to_owned()) }
    }

    fn as_typed(spec: &Spec) -> Self {
        Self { text: spec.whole.text.to_owned(), core: None }
    }

    /// A member of a group must name its core type, so that the group can be split.
    fn as_typed_on_each_core_type(spec: &Spec, events: &[Event]) -> Vec<Self> {
        let is_on_several = spec.group.is_some() && events.len() > 1 && events[0].pmu.is_core();
        if !is_on_several {
            let core = events.iter().find(|event| event.pmu.is_core()).map(|event| event.pmu().to_owned());
            return vec![Self { core, ..Self::as_typed(spec) }];
        }
        let name = name_and_letters(spec).0.text;
        events.iter().map(|event| Self::of(&Event { name: name.to_owned().into(), ..event.clone() })).collect()
    }
}

impl<'t> EventWriter<'t> {
    pub(super) fn new(target: &'t Target) -> Self {
        Self { target, core_type: None, diagnostics: Vec::new() }
    }

    /// The result is of no use if an error has been added to `diagnostics`.
    pub(super) fn list(&mut self, typed: &str, has_system_calls: bool) -> String {
        let (text, note) = syntax::tidy(typed);
        self.diagnostics.extend(note);
        let specs = syntax::parse(&text).unwrap_or_else(|error| {
            self.diagnostics.push(error);
            Vec::new()
        });
        let groups = specs.chunk_by(|a, b| a.group.is_some() && a.group == b.group);
        groups.map(|group| self.group(group, has_system_calls)).join(",")
    }

    /// The events of one pair of braces, or an event that stands alone.
    fn group(&mut self, specs: &[Spec], has_system_calls: bool) -> String {
        let mut members = Vec::new();
        for spec in specs {
            match self.event(spec, has_system_calls) {
                Ok(written) => members.extend(self.on_chosen_core_type(written)),
                Err(error) => self.diagnostics.extend(error.with_related()),
            }
        }
        let Some(group) = specs[0].group else { return members.iter().map(|member| &member.text).join(",") };
        // A group lives on one core type, so a hybrid gets one for each. Other members join the first.
        let first_core = members.iter().find_map(|member| member.core.as_ref());
        let core_of = |member: &'_ Written| member.core.clone().or(first_core.cloned());
        let modifiers = if group.modifiers.is_empty() { String::new() } else { format!(":{}", group.modifiers) };
        let in_braces = |core| {
            let on_core = members.iter().filter(|member| core_of(member) == core);
            format!("{{{}}}{modifiers}", on_core.map(|member| &member.text).join(","))
        };
        members.iter().map(core_of).unique().map(in_braces).join(",")
    }

    fn on_chosen_core_type(&self, mut events: Vec<Written>) -> Vec<Written> {
        let is_chosen = |event: &Written| {
            let names = event.core.as_deref().zip(self.core_type.as_deref());
            names.is_some_and(|(core, chosen)| core == chosen || core.strip_prefix("cpu_") == Some(chosen))
        };
        if events.iter().any(is_chosen) {
            events.retain(is_chosen);
        }
        events
    }

    fn event(&mut self, spec: &Spec, has_system_calls: bool) -> Result<Vec<Written>, Diagnostic> {
        let encoded = self.target.encode(spec.whole.text);
        let events = encoded.as_ref().map_or(&[][..], |encoded| encoded.events());
        if !events.is_empty() && events.iter().all(|event| perf_reads_alike(spec, event)) {
            let diagnostics = encoded.iter().flat_map(|encoded| encoded.diagnostics());
            self.diagnostics.extend(diagnostics.filter(|diagnostic| diagnostic.severity() > Severity::Note));
            return Ok(Written::as_typed_on_each_core_type(spec, events));
        }
        if let Some(sampled) = self.node(spec, events)? {
            return Ok(sampled.iter().map(Written::of).collect());
        }
        if has_system_calls && may_be_system_call(spec, events) {
            return Ok(vec![Written::as_typed(spec)]);
        }
        match encoded {
            Ok(encoded) => {
                self.diagnostics.extend(encoded.diagnostics());
                let events = encoded.events();
                Ok(events.iter().map(|event| Written::of(&labelled(event, spec, events))).collect())
            }
            Err(error) if self.is_for_perf_to_judge(spec, &error) => Ok(vec![Written::as_typed(spec)]),
            // The tree knows which of its nodes has a name like this.
            Err(error) if spec.head.text.starts_with("tma_") => {
                Err(self.target.metrics(&[&format!("topdown:{}", name_and_letters(spec).0)]).err().unwrap_or(error))
            }
            Err(error) => Err(error),
        }
    }

    /// The events to sample, if the spec names a node of top-down. `namesakes` are the events that it could be too.
    fn node(&mut self, spec: &Spec, namesakes: &[Event]) -> Result<Option<Vec<Event>>, Diagnostic> {
        let (name, letters) = name_and_letters(spec);
        // Nodes are in lower case. `frontend_bound` is one, where LIKWID's `FRONTEND_BOUND` is an event.
        let is_event = |event: &Event| event.source == Source::Vendor || name.text.contains(char::is_uppercase);
        if namesakes.iter().any(is_event) {
            return Ok(None);
        }
        let Some(events) = events_to_sample_for(self.target, name.text) else { return Ok(None) };
        let modifiers = Modifiers::suffix(letters)?.and(spec.modifiers);
        let mut sampled = Vec::new();
        for mut event in events.iter().cloned() {
            // The label names the event too, or `perf stat` would seem to have measured the node.
            event.label = Some(with_core_type(format!("{}:{}", spec.head, event.name), &event, &events));
            let ours = if modifiers.precise_ip() > 0 { event.modifiers.without("P") } else { event.modifiers };
            event.modifiers = ours.and(modifiers);
            for &term in spec.terms.iter().flatten() {
                match Attribute::term(term)? {
                    Attribute::Option(option) => event.options.push(option),
                    Attribute::Label(label) => event.label = Some(label.to_owned()),
                    _ => return Err(term.error(Code::UnknownTerm, format!("{name} is a node, and has no fields"))),
                }
            }
            sampled.push(event);
        }
        let names = listed(events.iter().map(|event| &event.name).unique(), 4);
        let note = Diagnostic::note(Code::SampledNode, format!("{name} is a node of top-down, so perf gets {names}"));
        self.diagnostics.push(note);
        let cores = events.iter().map(Event::pmu).unique().collect_vec();
        if cores.len() < self.target.cores().len() {
            let message = format!("{name} is only on {}, so it misses what runs on the other cores", listed(cores, 3));
            self.diagnostics.push(Diagnostic::note(Code::SomeCores, message));
        }
        Ok(Some(sampled))
    }

    /// Whether something that does not resolve may yet be an event to perf.
    fn is_for_perf_to_judge(&self, spec: &Spec, error: &Diagnostic) -> bool {
        let (name, letters) = name_and_letters(spec);
        let is_plain_word = !spec.head.text.contains(|c: char| c.is_uppercase() || ".:*".contains(c));
        let may_be_unlisted_pmu =
            spec.terms.is_some() && is_plain_word && !name.is("cpu") && self.target.pmu(name.text).is_none();
        match error.kind() {
            // perf shows it as not supported, and counts the others.
            Code::UnsupportedGeneric => !name.text.contains('_'),
            // perf makes PMUs of its own, for sensors and graphics cards.
            Code::UnknownPmu => spec.terms.is_some(),
            _ if Tables::software(self.target.cpu_model()).has(name.text) => true,
            // perf creates the probes for a program's static markers when they are named.
            _ if name.text.starts_with('%') || name.text.starts_with("sdt_") || name.text == "bpf-output" => true,
            // A model lists only the PMUs that count, and not those that trace, such as `intel_pt`.
            Code::UnknownEvent if self.target.host().is_none() && may_be_unlisted_pmu => true,
            Code::UnknownEvent => {
                let may_be_tracepoint =
                    !name.text.contains(|c: char| c.is_uppercase() || c == '.') && Modifiers::suffix(letters).is_err();
                let has_sub_events = || self.target.encode(&format!("{name}.*")).is_ok();
                may_be_tracepoint && self.target.tracepoints_folder().is_none() && !has_sub_events()
            }
            _ => false,
        }
    }
}

/// What stands before the first colon, and what follows it.
fn name_and_letters<'a>(spec: &Spec<'a>) -> (Word<'a>, Word<'a>) {
    spec.head.split_once(b':').unwrap_or((spec.head, spec.head.from(spec.head.text.len())))
}

/// Whether perf makes this event of the text without a table, and so without the faults of its tables.
fn perf_reads_alike(spec: &Spec, event: &Event) -> bool {
    let (name, letters) = name_and_letters(spec);
    let is_name = |text: &str| match event.source {
        Source::Generic => text == event.name || !text.contains(|c: char| c.is_uppercase() || c == '_'),
        Source::Software | Source::Sysfs => text == event.name,
        _ => false,
    };
    let is_plain_term = |&term: &Word| match Attribute::term(term) {
        Ok(Attribute::Option(_) | Attribute::Label(_)) => true,
        Ok(Attribute::Field(key, value)) => match WORDS.iter().position(|&word| word == key) {
            // The control bits have been taken out of the event, if the text has any.
            Some(word) => event.words()[word] == value,
            None => event.pmu.format().field(key).map_or(is_name(key), |field| field.is_published && field.name == key),
        },
        _ => false,
    };
    let has_both_slashes = spec.whole.text.matches('/').count() == 2;
    let is_pmu = has_both_slashes && [event.pmu(), event.pmu().trim_start_matches("uncore_")].contains(&spec.head.text);
    let is_of_kernel = event.pmu.kind() == PmuKind::Tracepoint || event.breakpoint_text().is_some();
    let is_named = is_name(name.text) && Modifiers::suffix(letters).is_ok();
    is_of_kernel || (is_pmu || is_named) && spec.terms.iter().flatten().all(is_plain_term)
}

/// `perf trace` takes `openat`, `!write` and `open*` among its events. A table may have a word such as `read` too, but
/// none has a system call of several words.
fn may_be_system_call(spec: &Spec, events: &[Event]) -> bool {
    let text = spec.whole.text;
    let is_plain = text.chars().all(|c| c.is_ascii_lowercase() || c.is_ascii_digit() || "_!*?[]".contains(c));
    let is_pattern = text.contains(['*', '?', '[']);
    let is_code = text.contains(|c: char| c.is_ascii_digit()) && events.iter().any(|event| event.source == Source::Raw);
    is_plain && (is_pattern || events.is_empty() || !text.contains('_') && !is_code)
}

/// Gives one of a spec's events the typed name. The events of a pattern or a preset keep their own.
fn labelled(event: &Event, spec: &Spec, all: &[Event]) -> Event {
    // perf takes no slash in a name, so of `PMU/NAME/` the event's name is left.
    let is_pmu_form =
        spec.terms.iter().flatten().any(|&term| !matches!(Attribute::term(term), Ok(Attribute::Option(_))));
    let is_one_name = all.iter().map(Event::pmu).all_unique() && spec.head.find(b"*?[").is_none();
    let typed = (is_one_name && !is_pmu_form && is_label(spec.head.text)).then(|| spec.head.text.to_owned());
    let label = event.label.clone().or(typed.map(|typed| event.name_for_perf(with_core_type(typed, event, all))));
    Event { label, ..event.clone() }
}

/// On a hybrid, the label must tell the core types apart. `encode` and `report` read this form back.
fn with_core_type(label: String, event: &Event, all: &[Event]) -> String {
    if all.iter().map(Event::pmu).all_equal() { label } else { format!("{label}:{}", event.pmu()) }
}
