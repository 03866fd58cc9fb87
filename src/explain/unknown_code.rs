//! Explains a code that no event has: its fields, the nearest events, and the mistakes that could have led to it.

use std::sync::{Arc, LazyLock, OnceLock};

use itertools::Itertools;

use crate::catalog::{EVENT_AND_UMASK, Entry, Model, Tables};
use crate::diagnostic::{Code, Diagnostic, Severity, listed};
use crate::event::{Event, Source, Style, from_entry};
use crate::machine::{Config, Packed, Pmu, Target};
use crate::order::Order;
use crate::table::WORDS;

const MOST_NEAR: usize = 4;
/// The bits of an offcore mask that select requests. Those above them select responses.
pub(super) const OFFCORE_REQUEST: u64 = 0xffff;
const TWELVE_BIT_EVENTS: std::ops::Range<u64> = 0x100..0x1000;
/// The fields that refine an event without making it another.
const REFINEMENTS: [&str; 9] = ["cmask", "thresh", "threshold", "inv", "edge", "any", "eq", "in_tx", "in_tx_cp"];

/// The core PMUs of each model, made when a code may be one of that model's.
static CORES: LazyLock<Vec<OnceLock<Vec<Arc<Pmu>>>>> = LazyLock::new(|| vec![OnceLock::new(); Model::count()]);

/// One code, with its names or with the reasons why it may have none.
#[derive(Debug)]
pub struct Explanation {
    /// The code as it was given.
    pub code: Event,
    /// The events that have the code, the vendor's first.
    pub names: Vec<Event>,
    /// This and `hints` are empty if an event has the code.
    pub nearest: Vec<Near>,
    /// What the code means, and the mistakes that could have led to it.
    pub hints: Vec<String>,
    /// It is a named event with a counter mask, an offcore mask or the like of the user's own.
    is_variant: bool,
}

/// An event whose code is close to one that no event has.
#[derive(Debug)]
#[non_exhaustive]
pub struct Near {
    /// The named event.
    pub event: Event,
    /// Each field that differs, with its value in that event.
    pub differences: Vec<(String, u64)>,
}

impl Explanation {
    pub(super) fn of(target: &Target, code: &Event) -> Self {
        let mut explanation =
            Self { code: code.clone(), names: Vec::new(), nearest: Vec::new(), hints: Vec::new(), is_variant: false };
        if code.is_left_to_kernel() || !code.entries_with_code().is_empty() {
            return explanation;
        }
        explanation.nearest = nearest(code);
        explanation.is_variant = explanation.nearest.iter().any(|near| near.is_refined_by(code));
        explanation.hints.extend(offcore_mask(code));
        if !explanation.is_variant {
            let lost = explanation.nearest.iter().find_map(|near| lost_field(code, near));
            let mistakes =
                [pseudo_code(code), lost, swapped(code), wide_event(code), wrong_base(code), other_cpus(code)];
            explanation.hints.extend(mistakes.into_iter().flatten().chain(other_pmus(target, code)));
        }
        explanation
    }

    /// For a code that no event has.
    pub(super) fn diagnostic(&self) -> Diagnostic {
        let pmu = &self.code.pmu;
        let (severity, most_near) = if self.is_variant { (Severity::Note, 1) } else { (Severity::Warning, 2) };
        let place = if pmu.is_only_core() { pmu.model().title() } else { pmu.name() };
        let message = format!("no event of {place} has {}", self.code.as_raw().terms());
        let nearest =
            self.nearest.iter().take(most_near).map(|near| format!("{} has {}", near.event.name, near.what_differs()));
        let help = self.hints.iter().cloned().chain(nearest);
        help.fold(Diagnostic::new(severity, Code::UnnamedCode, message), Diagnostic::with_help)
    }
}

impl Near {
    /// Whether the code is this event with a counter mask, an offcore mask or the like of the user's.
    fn is_refined_by(&self, code: &Event) -> bool {
        self.differences.iter().all(|(name, value_in_event)| {
            let is_added = REFINEMENTS.contains(&name.as_str()) && *value_in_event == 0;
            let is_mask =
                code.pmu.format().field(name).is_some_and(|field| field.bits.word > 0 && code.field(name) != 0);
            is_added || is_mask
        })
    }

    pub(crate) fn what_differs(&self) -> String {
        listed(self.differences.iter().map(|(name, value)| format!("{name}={value:#x}")), 4)
    }
}

/// The events with the same event number, the fewest fields and then bits apart first.
fn nearest(code: &Event) -> Vec<Near> {
    let (pmu, format) = (&code.pmu, code.pmu.format());
    let selector = pmu.architecture().selector_fields().filter(|fields| format.has(fields[0])).unwrap_or(&["event"]);
    let same_event = |config: &Config, entry: Entry| {
        format.has(selector[0]) && selector.iter().all(|field| format.get(config, field) == code.field(field))
            || entry.second_offcore_code() == Some(code.config() & EVENT_AND_UMASK)
    };
    let mut found: Vec<_> = pmu.codes().iter().filter(|(config, entry)| same_event(config, *entry)).collect();
    let distance = |config: &Config| {
        let bits: u32 = config.iter().zip(&code.words()).map(|(a, b)| (a ^ b).count_ones()).sum();
        (format.get(config, "umask") != code.field("umask"), bits)
    };
    found.order_by_key(|(config, entry)| (distance(config), entry.is_deprecated()));
    found.dedup_by_key(|(config, _)| *config);
    let events = found.into_iter().take(MOST_NEAR).filter_map(|&(_, entry)| from_entry(pmu, entry).ok());
    events.map(|event| Near { differences: differences(&event, code), event }).collect()
}

/// Each field in which an event differs from a code, with its value in the event; failing that, each whole word.
fn differences(event: &Event, code: &Event) -> Vec<(String, u64)> {
    let (of_event, _) = code.pmu.format().unpack(&event.packed());
    let (mut of_code, _) = code.pmu.format().unpack(&code.packed());
    // The fields of config1 overlap, so there the event's own choice among them is kept.
    of_code.retain(|(field, _)| {
        field.bits.word == 0 || of_event.iter().all(|(other, _)| other.bits.word != field.bits.word)
    });
    let parts_of_event = code.pmu.format().fields().iter().filter(|field| code.pmu.format().is_part_of_event(field));
    let fields = of_event.iter().chain(&of_code).map(|&(field, _)| field).chain(parts_of_event);
    let names = fields.map(|field| &*field.name).unique();
    let differing = names.filter(|&name| name != "event" && event.field(name) != code.field(name));
    let mut differences: Vec<_> = differing.map(|name| (name.to_owned(), event.field(name))).collect();
    if differences.is_empty() {
        for (word, name) in WORDS.into_iter().enumerate() {
            if event.words()[word] != code.words()[word] {
                differences.push((name.to_owned(), event.words()[word]));
            }
        }
    }
    differences
}

/// `NAME (rNNN)` for the event that has this code, if one does.
fn named(pmu: &Arc<Pmu>, packed: Packed) -> Option<String> {
    let entry = *pmu.entries_with_code(&packed.config).first()?;
    Some(format!("{} ({})", entry.name(), Event::new("", Source::Raw, pmu, packed).perf(Style::Raw)))
}

fn pseudo_code(code: &Event) -> Option<String> {
    let &(config, entry) = code.pmu.codes().iter().find(|(config, entry)| {
        entry.pseudo_code().is_some_and(|pseudo| (config[0] & !EVENT_AND_UMASK) | pseudo == code.config())
    })?;
    let real = Event::new("", Source::Raw, &code.pmu, Packed::words(&config)).perf(Style::Raw);
    Some(format!(
        "it is the tables' stand-in for the fixed counter of {} ({real}), and may count nothing",
        entry.name()
    ))
}

fn lost_field(code: &Event, near: &Near) -> Option<String> {
    let is_lost = near.differences.iter().all(|(name, _)| name != "umask" && code.field(name) == 0);
    let (name, whole) = (&near.event.name, near.event.raw_code());
    is_lost.then(|| format!("a field may have been lost: {name} also needs {}, as in {whole}", near.what_differs()))
}

fn swapped(code: &Event) -> Option<String> {
    if !code.pmu.format().has("umask") {
        return None;
    }
    let mut packed = code.packed();
    packed.config[0] = (packed.config[0] & !EVENT_AND_UMASK) | u64::from((packed.config[0] as u16).swap_bytes());
    let name = named(&code.pmu, packed)?;
    Some(format!("the event and the umask may be swapped: the umask comes first, as in {name}"))
}

/// AMD's event numbers have 12 bits, of which the top four go above the counter mask.
pub(crate) fn wide_event(code: &Event) -> Option<String> {
    let number = code.config();
    if !code.pmu.is_x86_core() || !TWELVE_BIT_EVENTS.contains(&number) {
        return None;
    }
    let format = code.pmu.format();
    let right = format.pack([("event", number)]).ok()?;
    let (_, entry) = code.pmu.codes().iter().find(|(config, _)| format.get(config, "event") == number)?;
    let event = entry.name().split('.').next().unwrap_or_default();
    Some(format!("if PMCx{number:03X} ({event}) is meant, its top digit goes to bits 32-35: r{:x}", right.config[0]))
}

fn wrong_base(code: &Event) -> Option<String> {
    const FIELD_SETS: [&[&str]; 5] =
        [&["event", "umask", "cmask"], &["event", "umask"], &["event"], &["umask"], &["cmask"]];
    let as_decimal: fn(u64) -> Option<u64> = |value| format!("{value:x}").parse().ok();
    let as_hex: fn(u64) -> Option<u64> = |value| u64::from_str_radix(&value.to_string(), 16).ok();

    let mut candidates = Vec::new();
    if let Some(config) = as_decimal(code.config()) {
        candidates.push(Packed::words(&[config & !code.pmu.control_bits().all(), code.config1()]));
    }
    for (reread, fields) in [as_decimal, as_hex].into_iter().cartesian_product(FIELD_SETS) {
        let terms: Option<Vec<_>> = fields.iter().map(|&name| Some((name, reread(code.field(name))?))).collect();
        let mut packed = code.packed();
        if terms.is_some_and(|terms| code.pmu.format().replace(&mut packed, &terms).is_ok()) {
            candidates.push(packed);
        }
    }
    let name = candidates.into_iter().find_map(|packed| named(&code.pmu, packed))?;
    Some(format!("decimal and hex may be mixed up: in the other base it is {name}"))
}

/// `rNNN` goes to the cores, so a code for any other PMU of the same CPU loses its meaning in that form.
fn other_pmus(target: &Target, code: &Event) -> Option<String> {
    if !code.pmu.is_core() {
        return None;
    }
    let mut found = Vec::new();
    let numbered = Tables::of(code.pmu.model()).entries_numbered(code.config() as u8);
    for entry in numbered.filter(|entry| !entry.is_deprecated()) {
        if let Some(pmu) = target.pmu(entry.pmu()).filter(|pmu| pmu.name() != code.pmu.name())
            && let Ok(event) = from_entry(&pmu, entry)
            && event.words() == code.words()
        {
            found.push(event);
        }
    }
    // The memory controllers are the PMU that people most often mean, and Intel's own names start with UNC_.
    found.order_by_key(|event| {
        (!event.pmu.is_core(), !event.pmu.family().ends_with("imc"), !event.name.starts_with("UNC_"))
    });
    let events = found.iter().unique_by(|event| event.pmu.name());
    let meanings = listed(events.map(|event| format!("{} is {}", event.raw_code(), event.name)), 2);
    (!found.is_empty()).then(|| format!("it may be for another PMU: {meanings}"))
}

fn other_cpus(code: &Event) -> Option<String> {
    if !code.pmu.is_core() {
        return None;
    }
    let mut found = Vec::new();
    for model in Model::all().filter(|model| model.architecture() == code.pmu.architecture()) {
        for entry in Tables::of(model).entries_numbered(code.config() as u8).filter(|entry| entry.is_core()) {
            for core in CORES[model.position()].get_or_init(|| Target::for_model(model).cores().to_vec()) {
                if core.has(entry) && core.format().pack(entry.terms()).is_ok_and(|other| other.config == code.words())
                {
                    found.push((core, entry));
                }
            }
        }
    }
    // The closest relative is the likeliest source.
    let distance = |other: &Pmu| other.model().position().abs_diff(code.pmu.model().position());
    found.order_by_key(|(other, entry)| (distance(other), other.model().position(), entry.is_deprecated()));
    let name = found.first()?.1.name();
    let place = |other: &Pmu| {
        if other.is_only_core() { other.model().to_string() } else { format!("{} {}", other.model(), other.name()) }
    };
    let places = listed(found.iter().filter(|(_, entry)| entry.name() == name).map(|(other, _)| place(other)), 3);
    Some(format!("it may be from another CPU: on {places} it is {name}"))
}

/// An offcore mask is a request in its low 16 bits and a response above them, and the names are built the same way.
fn offcore_mask(code: &Event) -> Option<String> {
    let mask = code.config1();
    let is_same_event = |(config, entry): &&(Config, Entry)| {
        entry.terms().any(|(term, _)| term == "offcore_rsp") && entry.has_event_and_umask(config[0], code.config())
    };
    let offcore_events: Vec<_> = code.pmu.codes().iter().filter(is_same_event).collect();
    if mask == 0 || offcore_events.is_empty() {
        return None;
    }
    let describe = |half: u64, part_of_name: usize| {
        let same_half = offcore_events.iter().find(|(config, _)| config[1] & half == mask & half);
        if let Some(name) = same_half.and_then(|(_, entry)| entry.name().splitn(3, '.').nth(part_of_name)) {
            return name.to_owned();
        }
        if mask & half == 0 {
            return "no bit, so it counts nothing".to_owned();
        }
        let bits = (0..u64::BITS).filter(|bit| mask & half & (1 << bit) != 0);
        format!("bits {}, which no named event has", listed(bits, 24))
    };
    Some(format!(
        "its offcore request is {}; its response is {}",
        describe(OFFCORE_REQUEST, 1),
        describe(!OFFCORE_REQUEST, 2)
    ))
}
