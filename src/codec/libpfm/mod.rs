//! libpfm's strings, with the vendor's table having the last word on their codes.

mod adopt;
mod compare;
mod options;

use std::ops::Range;
use std::sync::Arc;

pub(super) use compare::{conflict, description, models_with, names_of};

use super::generic::from_architectural;
use super::resolve::{Resolved, Resolver, those_that_fit};
use super::{Encoding, Source, nearest_names};
use crate::catalog::{Architectural, Model};
use crate::diagnostic::{Diagnostic, either};
use crate::libpfm::{self, Device, Encoder, Error, Named, Refusal};
use crate::syntax::{Modifiers, Word};
use crate::target::{CpuId, Packed, Pmu, Target, identity};

/// Modifiers of libpfm's that are perf's after a name without a prefix. A bare `precise` is Intel's.
const SHARED_WORDS: [&str; 5] = ["I", "H", "h", "G", "precise"];

/// What libpfm makes of a string on one kind of core.
struct Reading<'t> {
    named: Named,
    core: &'t Arc<Pmu>,
    /// Whether `named` is of another core type, and lends this one only its names and modifiers.
    is_borrowed: bool,
}

impl<'t> Resolver<'t> {
    /// After `pmu::`, every word has libpfm's meaning.
    pub fn libpfm_with_prefix(&mut self, head: Word) -> Resolved {
        let mut readings = self.read(head, &[]).map_err(|refusal| self.refused_with_prefix(&refusal, head))?;
        let pmu = readings[0].named.pmu();
        // `--cpu` gives one CPU of a model, where libpfm may tell several apart.
        let model = pmu.first_cpu().map(|cpu| Model::of(&cpu)).filter(|model| !model.is_fallback());
        if readings.iter().all(|reading| !reading.named.is_native) {
            readings.retain(|reading| Some(reading.core.model()) == model);
        } else {
            readings.retain(|reading| reading.named.is_native);
        }
        if readings.is_empty() {
            let prefix = head.part(0..pmu.name().len());
            let message = format!("{prefix} ({}) is not a PMU of {}", pmu.title(), self.target.model().title());
            let other = model.map(|model| format!(", or add --cpu {}", model.name())).unwrap_or_default();
            return Err(prefix.error("other-cpu", message).with_help(format!("leave the prefix out{other}")));
        }
        self.adopt_all(&readings, head, &[])
    }

    fn refused_with_prefix(&self, refusal: &Refusal, head: Word) -> Diagnostic {
        let error = refused(refusal, head);
        let Some((prefix, name)) = head.split_once("::").filter(|_| refusal.is_unknown_word && refusal.span.start > 0)
        else {
            return error;
        };
        if self.vendor(name.through(head.part(refusal.span.clone())).text).is_some() {
            return error.with_help(format!("the vendor's table has this name; leave out {prefix}::"));
        }
        if refusal.error != Error::NotFound {
            return error;
        }
        let near = nearest_names(&head.text[refusal.span.clone()], libpfm::events_of(prefix.text, &self.target.cpu()));
        error.with_help(match near.is_empty() {
            true => format!("`pmuevt showevtinfo -L {prefix}::` lists its events"),
            false => format!("did you mean {}?", either(near, 3)),
        })
    }

    /// A name that the vendor's table lacks, with nothing else, on a CPU with one kind of x86 core. This needs no parsing.
    pub fn libpfm_name(&mut self, name: &str) -> Option<Encoding> {
        let ([core], cpu) = (self.target.cores(), self.target.cpu()) else { return None };
        if let Some((name, config)) = libpfm::plain(name, &cpu) {
            return Some(Encoding::new(name, Source::Libpfm, core, Packed::words(&[config])));
        }
        let Some(named) = libpfm::exactly(name, &cpu).next() else {
            return from_architectural(core, Architectural::named(name).filter(|_| core.model().is("intel"))?).ok();
        };
        let is_usual = named.device == Device::Core && matches!(named.pmu().encoder(), Encoder::Intel | Encoder::Amd);
        // An alias may stand for a privilege level too.
        (is_usual && named.options().next().is_none()).then(|| self.adopt_on(core, &named, Word::whole(name)).ok())?
    }

    /// A string without a prefix. None if libpfm has no event of this name on this CPU.
    pub fn libpfm(&mut self, head: Word, words: &[Word]) -> Option<Resolved> {
        match self.read(head, words) {
            Ok(readings) => Some(self.adopt_all(&self.on_every_core(readings), head, words)),
            Err(refusal) if refusal.error == Error::NotFound => None,
            Err(refusal) => Some(Err(refused(&refusal, head))),
        }
    }

    /// libpfm has some names, or their defaults, for one core type, where the vendor has the event on the others too.
    fn on_every_core(&self, mut readings: Vec<Reading<'t>>) -> Vec<Reading<'t>> {
        let cores = self.target.cores();
        if readings.len() < cores.len() && cores.iter().any(|core| readings[0].is_for(core)) {
            let named = readings[0].named.clone();
            let has_fields = |core: &Pmu| {
                let known = core.format().fields().iter().filter(|field| field.bits.word == 0);
                let known = known.fold(0, |bits, field| bits | field.bits.mask);
                named.fields().all(|given| given.value == 0 || named.bits_of(given.modifier)[0] & !known == 0)
            };
            for core in cores.iter().filter(|core| has_fields(core)) {
                if !readings.iter().any(|reading| reading.is_for(core)) && self.counterpart(core, &named).is_some() {
                    readings.push(Reading { named: named.clone(), core, is_borrowed: true });
                }
            }
            readings.sort_by_key(|reading| cores.iter().position(|core| reading.is_for(core)));
        }
        readings
    }

    /// Applies `rest`, the last of the words, to the events that another table has for those before them.
    /// libpfm's reading comes first, since only it knows the event's other umasks and where its filters are.
    pub fn with_words(&mut self, events: Vec<Encoding>, head: Word, words: &[Word], rest: &[Word]) -> Resolved {
        let has_umask = rest.iter().any(|&word| self.is_libpfm_umask(words[0], word));
        let is_perfs = |word: &Word| Modifiers::parse(word.text).is_some() && word.text != "e";
        if !has_umask && rest.iter().all(is_perfs) {
            return self.with_attributes(events, rest);
        }
        let readings = match self.read(head, words) {
            Ok(readings) => readings,
            Err(refusal) if has_umask => return Err(refused(&refusal, head)),
            Err(refusal) => {
                // A filter that only libpfm has is best explained by its rule.
                let is_libpfms = |error: &Diagnostic| error.code() == "unknown-term" && !refusal.is_unknown_word;
                let events = self.with_attributes(events, rest);
                return events.map_err(|error| if is_libpfms(&error) { refused(&refusal, head) } else { error });
            }
        };
        let is_on = |reading: &Reading, event: &Encoding| match reading.named.device {
            Device::Generic(_) | Device::Raw | Device::Architectural => event.source != Source::Vendor,
            Device::Sysfs(name) if stands_for(event.pmu.name(), name) => true,
            Device::Sysfs(name) if !event.pmu.is_core() => {
                self.sysfs_pmu(&reading.named, name).is_ok_and(|pmu| pmu.family() == event.pmu.family())
            }
            _ => event.generic.is_none() && reading.is_for(&event.pmu),
        };
        let own: Vec<_> = events.iter().map(|event| readings.iter().find(|reading| is_on(reading, event))).collect();
        let is_read = own.iter().any(Option::is_some);
        let mut results = Vec::new();
        for (event, reading) in events.into_iter().zip(own) {
            results.push(match reading {
                Some(reading) => self.adopt_all(std::slice::from_ref(reading), head, words).map(|mut adopted| {
                    adopted.retain(|own| !own.pmu.is_core() || own.pmu.name() == event.pmu.name());
                    adopted
                }),
                None if has_umask && is_read => continue,
                None => self.with_attributes(vec![event], rest),
            });
        }
        those_that_fit(results)
    }

    /// Whether libpfm has this word as a sub-event of the event, as it has `I` of `L2_LINES_IN`.
    pub fn is_libpfm_umask(&self, event: Word, word: Word) -> bool {
        core_kinds(self.target).any(|(cpu, _)| libpfm::has_umask(event.text, word.text, &cpu))
    }

    /// Whether libpfm has another code on this CPU for one of Armv8's or perf's names, which hold for any CPU.
    pub fn is_otherwise_in_libpfm(&self, name: Word, events: &Resolved) -> bool {
        core_kinds(self.target).any(|(cpu, core)| {
            let mut theirs = libpfm::exactly(name.text, &cpu).filter(|named| named.device == Device::Core);
            let own = events.iter().flatten().find(|event| event.pmu.name() == core.name());
            theirs.any(|named| own.is_none_or(|own| compare::words_of(own) != named.config))
        })
    }

    /// Those of `words` that are another dialect's are passed over.
    fn read(&self, head: Word, words: &[Word]) -> Result<Vec<Reading<'t>>, Refusal> {
        let is_foreign = |span: &Range<usize>, is_modifier: bool| {
            word_at(head, words, span)
                .is_some_and(|word| (!is_modifier || SHARED_WORDS.contains(&word.text)) && self.is_attribute(word))
        };
        let (mut readings, mut refusal) = (Vec::<Reading>::new(), None::<Refusal>);
        for (cpu, core) in core_kinds(self.target) {
            match libpfm::resolve_mixed(head.text, &cpu, &is_foreign) {
                Ok(found) => {
                    let is_first = readings.is_empty();
                    let new = found.into_iter().filter(|named| is_first || named.device == Device::Core);
                    readings.extend(new.map(|named| Reading { named, core, is_borrowed: false }));
                }
                Err(own) => refusal = refusal.filter(|first| first.error != Error::NotFound).or(Some(own)),
            }
        }
        refusal.filter(|_| readings.is_empty()).map_or(Ok(readings), Err)
    }

    fn adopt_all(&mut self, readings: &[Reading], head: Word, words: &[Word]) -> Resolved {
        let mut adopt = |reading: &Reading| {
            let events = self.adopt(reading, head)?;
            let events = self.with_options(events, &reading.named, head)?;
            let mut foreign: Vec<_> =
                reading.named.foreign().iter().filter_map(|span| word_at(head, words, span)).collect();
            foreign.dedup_by_key(|word| word.span());
            if foreign.is_empty() { Ok(events) } else { self.with_attributes(events, &foreign) }
        };
        match readings {
            [only] => adopt(only),
            _ => those_that_fit(readings.iter().map(adopt).collect()),
        }
    }
}

impl Reading<'_> {
    fn is_for(&self, pmu: &Pmu) -> bool {
        is_device(if self.is_borrowed { Device::Core } else { self.named.device }, self.core, pmu)
    }
}

/// Whether a PMU is, or is a box of, the device that libpfm names for a kind of core.
fn is_device(device: Device, core: &Pmu, pmu: &Pmu) -> bool {
    match device {
        Device::Core => core.name() == pmu.name(),
        Device::Sysfs(name) => pmu.family() == name || pmu.name() == name,
        _ => false,
    }
}

/// Whether a family that the vendor writes as a pattern, such as `hisi_sccl*_ddrc*`, has a box.
fn stands_for(family: &str, name: &str) -> bool {
    family.contains('*') && glob::Pattern::new(family).is_ok_and(|pattern| pattern.matches(name))
}

/// Each CPU that libpfm is asked about, with its core PMU. An x86 hybrid is one CPU to it; big.LITTLE is several.
fn core_kinds(target: &Target) -> impl Iterator<Item = (CpuId, &Arc<Pmu>)> {
    let cores = target.cores();
    let cores = if cores[0].is_x86_core() { &cores[..1] } else { cores };
    cores.iter().map(move |core| {
        let own = || identity::midr_of(target.host()?, *core.boxes().first()?.cpus.as_ref()?.first()?);
        (if core.model() == target.model() { target.cpu() } else { own().unwrap_or_else(|| core.model().id()) }, core)
    })
}

/// The word that holds the start of a span of the head. A quoted label is one word, though libpfm cuts it in pieces.
fn word_at<'a>(head: Word, words: &[Word<'a>], span: &Range<usize>) -> Option<Word<'a>> {
    words.iter().copied().find(|word| word.span().contains(&(head.span().start + span.start)))
}

fn refused(refusal: &Refusal, head: Word) -> Diagnostic {
    head.part(refusal.span.clone()).mark(refusal.unplaced())
}
