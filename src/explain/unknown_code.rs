//! Explains a code that no event has: its fields, the nearest events, and the slips that could have led to it.

use std::sync::{Arc, LazyLock};

use crate::catalog::{Entry, Model};
use crate::diagnostic::{Code, Diagnostic, Severity, listed};
use crate::event::{Event, Source, Style, from_entry};
use crate::machine::{Config, Packed, Pmu, Target};
use crate::table::WORDS;

const MOST_NEAR: usize = 4;
/// The fields that refine an event without making it another.
const REFINEMENTS: [&str; 9] = ["cmask", "thresh", "threshold", "inv", "edge", "any", "eq", "in_tx", "in_tx_cp"];

/// Every model's core PMUs, to tell whether a code is another CPU's.
static ALL_CORES: LazyLock<Vec<Arc<Pmu>>> =
    LazyLock::new(|| Model::all().flat_map(|model| Target::for_model(model).cores().to_vec()).collect());

pub(crate) struct Explanation {
    pub code: Event,
    /// These two are empty if an event has the code.
    pub nearest: Vec<Near>,
    pub slips: Vec<String>,
    /// It is a named event with a counter mask, an offcore mask or the like of the user's own.
    is_variant: bool,
}

pub(crate) struct Near {
    pub event: Event,
    /// Each field that differs, with its value in that event.
    pub differences: Vec<(String, u64)>,
}

impl Explanation {
    pub(crate) fn of(code: &Event) -> Self {
        let mut explanation = Self { code: code.clone(), nearest: Vec::new(), slips: Vec::new(), is_variant: false };
        if code.is_left_to_kernel() || !code.entries_with_code().is_empty() {
            return explanation;
        }
        explanation.nearest = nearest(code);
        let refines = |near: &Near| {
            let is_added = |name: &str, own: u64| REFINEMENTS.contains(&name) && own == 0;
            let is_mask = |name: &str| {
                code.pmu.format().field(name).is_some_and(|field| field.bits.word > 0 && code.field(name) != 0)
            };
            near.differences.iter().all(|(name, own)| is_added(name, *own) || is_mask(name))
        };
        explanation.is_variant = explanation.nearest.iter().any(refines);
        explanation.slips.extend(offcore_mask(code));
        if !explanation.is_variant {
            let lost = explanation.nearest.iter().find_map(|near| lost_field(code, near));
            let slips = [pseudo_code(code), lost, swapped(code), wide_event(code), wrong_base(code), other_cpus(code)];
            explanation.slips.extend(slips.into_iter().flatten());
        }
        explanation
    }

    /// For a code that no event has.
    pub(crate) fn diagnostic(&self) -> Diagnostic {
        let code = &self.code;
        let severity = if self.is_variant { Severity::Note } else { Severity::Warning };
        let place = if code.pmu.is_only_core() { code.pmu.model().title() } else { code.pmu.name() };
        let diagnostic =
            Diagnostic::new(severity, Code::UnnamedCode, format!("no event of {place} has {}", code.as_raw().terms()));
        let nearest = self
            .nearest
            .iter()
            .take(if self.is_variant { 1 } else { 2 })
            .map(|near| format!("{} has {}", near.event.name, near.what_differs()));
        self.slips.iter().cloned().chain(nearest).fold(diagnostic, Diagnostic::with_help)
    }
}

impl Near {
    pub(crate) fn what_differs(&self) -> String {
        listed(self.differences.iter().map(|(name, value)| format!("{name}={value:#x}")), 4)
    }
}

/// The events with the same event number, the fewest fields and then bits apart first.
fn nearest(code: &Event) -> Vec<Near> {
    let (pmu, format) = (&code.pmu, code.pmu.format());
    let same_event = |config: &Config, entry: Entry| {
        format.has("event") && format.get(config, "event") == code.field("event")
            || entry.second_offcore_code() == Some(code.config() & 0xffff)
    };
    let mut found: Vec<_> = pmu.codes().iter().filter(|(config, entry)| same_event(config, *entry)).collect();
    let distance = |config: &Config| {
        let bits: u32 = config.iter().zip(&code.words()).map(|(a, b)| (a ^ b).count_ones()).sum();
        (format.get(config, "umask") != code.field("umask"), bits)
    };
    found.sort_by_cached_key(|(config, entry)| (distance(config), entry.is_deprecated()));
    found.dedup_by_key(|(config, _)| *config);
    let near = found.into_iter().take(MOST_NEAR).filter_map(|&(_, entry)| {
        let event = from_entry(pmu, entry).ok()?;
        let (theirs, _) = format.unpack(&event.packed());
        let (ours, _) = format.unpack(&code.packed());
        let is_covered = |word: usize| word > 0 && theirs.iter().any(|(field, _)| field.bits.word == word);
        let fields = theirs
            .iter()
            .chain(ours.iter().filter(|(field, _)| !is_covered(field.bits.word)))
            .map(|(field, _)| &field.name);
        let mut differences: Vec<(String, u64)> = Vec::new();
        for name in fields.filter(|name| **name != "event" && event.field(name) != code.field(name)) {
            if differences.iter().all(|(known, _)| known != name) {
                differences.push((name.to_string(), event.field(name)));
            }
        }
        if differences.is_empty() {
            let words = WORDS.iter().zip(event.words().into_iter().zip(code.words()));
            differences
                .extend(words.filter(|(_, (a, b))| a != b).map(|(word, (theirs, _))| ((*word).to_owned(), theirs)));
        }
        Some(Near { event, differences })
    });
    near.collect()
}

/// `NAME (rNNN)` for the event that has this code, if one does.
fn named(pmu: &Arc<Pmu>, packed: Packed) -> Option<String> {
    let entry = *pmu.entries_with_code(&packed.config).first()?;
    Some(format!("{} ({})", entry.name(), Event::new("", Source::Raw, pmu, packed).perf(Style::Raw)))
}

fn pseudo_code(code: &Event) -> Option<String> {
    let &(config, _) =
        code.pmu.codes().iter().find(|(config, entry)| {
            entry.pseudo_code().is_some_and(|own| config[0] & !0xffff | own == code.config())
        })?;
    let name = named(&code.pmu, Packed::words(&config))?;
    let entry = code.pmu.codes().iter().find(|(own, entry)| *own == config && entry.pseudo_code().is_some())?.1;
    let code = name.rsplit(' ').next().unwrap_or_default();
    Some(format!("it is the tables' stand-in for the fixed counter of {} {code}, and may count nothing", entry.name()))
}

fn lost_field(code: &Event, near: &Near) -> Option<String> {
    let is_lost = near.differences.iter().all(|(name, _)| name != "umask" && code.field(name) == 0);
    let (name, whole) = (&near.event.name, near.event.as_raw().perf(Style::Raw));
    is_lost.then(|| format!("a field may have been lost: {name} also needs {}, as in {whole}", near.what_differs()))
}

fn swapped(code: &Event) -> Option<String> {
    let mut packed = code.packed();
    packed.config[0] = packed.config[0] & !0xffff | u64::from((packed.config[0] as u16).swap_bytes());
    let name = named(&code.pmu, packed).filter(|_| code.pmu.format().has("umask"))?;
    Some(format!("the event and the umask may be swapped: the umask comes first, as in {name}"))
}

/// AMD's event numbers have 12 bits, of which the top four go above the counter mask.
pub(crate) fn wide_event(code: &Event) -> Option<String> {
    let number = Some(code.config()).filter(|number| (0x100..0x1000).contains(number) && code.pmu.is_x86_core())?;
    let format = code.pmu.format();
    let right = format.pack([("event", number)]).ok()?;
    let (_, entry) = code.pmu.codes().iter().find(|(config, _)| format.get(config, "event") == number)?;
    let event = entry.name().split('.').next().unwrap_or_default();
    Some(format!("if PMCx{number:03X} ({event}) is meant, its top digit goes to bits 32-35: r{:x}", right.config[0]))
}

fn wrong_base(code: &Event) -> Option<String> {
    let as_decimal = |value: u64| format!("{value:x}").parse::<u64>().ok();
    let as_hex = |value: u64| u64::from_str_radix(&value.to_string(), 16).ok();
    let whole = as_decimal(code.config())
        .map(|config| Packed::words(&[config & !code.pmu.control_bits().all(), code.config1()]));
    let readings: [&dyn Fn(u64) -> Option<u64>; 2] = [&as_decimal, &as_hex];
    let by_field = readings.into_iter().flat_map(|read| {
        [&["event", "umask", "cmask"][..], &["event", "umask"], &["event"], &["umask"], &["cmask"]]
            .into_iter()
            .filter_map(move |names| {
                let terms: Option<Vec<_>> = names.iter().map(|&name| Some((name, read(code.field(name))?))).collect();
                let mut packed = code.packed();
                code.pmu.format().replace(&mut packed, &terms?).ok().map(|()| packed)
            })
    });
    let name = whole.into_iter().chain(by_field).find_map(|packed| named(&code.pmu, packed))?;
    Some(format!("decimal and hex may be mixed up: in the other base it is {name}"))
}

fn other_cpus(code: &Event) -> Option<String> {
    let is_kin = |other: &&Arc<Pmu>| code.pmu.is_core() && other.architecture() == code.pmu.architecture();
    let mut found: Vec<_> = ALL_CORES
        .iter()
        .filter(is_kin)
        .filter_map(|other| Some((other, *other.entries_with_code(&code.words()).first()?)))
        .collect();
    // The closest relative is the likeliest source.
    found.sort_by_key(|(other, _)| other.model().position().abs_diff(code.pmu.model().position()));
    let name = found.first()?.1.name();
    let place = |other: &Pmu| {
        if other.is_only_core() { other.model().to_string() } else { format!("{} {}", other.model(), other.name()) }
    };
    let places = listed(found.iter().filter(|(_, entry)| entry.name() == name).map(|(other, _)| place(other)), 3);
    Some(format!("it may be from another CPU: on {places} it is {name}"))
}

/// An offcore mask is a request in its low 16 bits and a response above them, and the names are built the same way.
fn offcore_mask(code: &Event) -> Option<String> {
    let mask = Some(code.config1()).filter(|&mask| mask != 0)?;
    let is_offcore = |entry: &Entry| entry.terms().any(|(term, _)| term == "offcore_rsp");
    let same_event = |config: &Config, entry: Entry| {
        [Some(config[0] & 0xffff), entry.second_offcore_code()].contains(&Some(code.config() & 0xffff))
    };
    let offcore: Vec<_> =
        code.pmu.codes().iter().filter(|(config, entry)| is_offcore(entry) && same_event(config, *entry)).collect();
    let describe = |bits: u64, nth: usize| {
        let same = offcore.iter().find(|(config, _)| config[1] & bits == mask & bits);
        let part = same.and_then(|(_, entry)| entry.name().splitn(3, '.').nth(nth));
        let set = listed((0..64).filter(|bit| (mask & bits) >> bit & 1 == 1), 24);
        part.map_or_else(
            || {
                if set.is_empty() {
                    "no bit, so it counts nothing".to_owned()
                } else {
                    format!("bits {set}, which no named event has")
                }
            },
            str::to_owned,
        )
    };
    (!offcore.is_empty())
        .then(|| format!("its offcore request is {}; its response is {}", describe(0xffff, 1), describe(!0xffff, 2)))
}
