//! Asks libpfm about a string, or about the words after a name that no other dialect explains.

use std::ops::Range;
use std::sync::Arc;

use super::compare;
use super::interpretation::{Interpretation, core_kinds, stands_for};
use super::options::field_attributes;
use crate::catalog::Model;
use crate::diagnostic::{Code, Diagnostic, did_you_mean};
use crate::encode::fields::field_name;
use crate::encode::resolver::{Resolved, Resolver, those_that_fit};
use crate::event::{Event, Source};
use crate::libpfm;
use crate::libpfm::{Device, Error, Refusal};
use crate::machine::Pmu;
use crate::order::Order;
use crate::syntax::{Attribute, Modifiers, Word};

/// Modifiers of libpfm's that are perf's after a name without a prefix. A bare `precise` is Intel's.
const SHARED_WORDS: [&str; 5] = ["I", "H", "h", "G", "precise"];

impl<'t> Resolver<'t> {
    /// After `pmu::`, every word has libpfm's meaning.
    pub(crate) fn libpfm_with_prefix(&mut self, head: Word) -> Resolved {
        let mut interpretations =
            self.interpret(head, &[]).map_err(|refusal| self.refused_with_prefix(&refusal, head))?;
        let pmu = interpretations[0].named.pmu();
        if interpretations.iter().any(|interpretation| interpretation.named.is_native) {
            interpretations.retain(|interpretation| interpretation.named.is_native);
            return self.adopt_all(&interpretations, head, &[]);
        }
        // `--cpu` gives one CPU of a model, where libpfm may tell several apart.
        let model = pmu.first_cpu().map(|cpu| Model::of(&cpu)).filter(|model| !model.is_fallback());
        interpretations.retain(|interpretation| Some(interpretation.core.model()) == model);
        if interpretations.is_empty() {
            let prefix = head.part(0..pmu.name().len());
            let message = format!("{prefix} ({}) is not a PMU of {}", pmu.title(), self.target.cpu_model().title());
            let other = model.map(|model| format!(", or add --cpu {}", model.name())).unwrap_or_default();
            return Err(prefix.error(Code::OtherCpu, message).with_help(format!("leave the prefix out{other}")));
        }
        self.adopt_all(&interpretations, head, &[])
    }

    fn refused_with_prefix(&self, refusal: &Refusal, head: Word) -> Diagnostic {
        let error = refused(refusal, head);
        let Some(end) = head.text.find("::") else { return error };
        let (prefix, name) = (head.part(0..end), head.from(end + "::".len()));
        if !refusal.is_unknown_word || refusal.span.start == 0 {
            return error;
        }
        if self.vendor(name.through(head.part(refusal.span.clone())).text).is_some() {
            return error.with_help(format!("the vendor's table has this name; leave out {prefix}::"));
        }
        if refusal.error != Error::NotFound {
            return error;
        }
        let events = libpfm::events_of(prefix.text, &self.target.cpu());
        let suggestion = did_you_mean(&head.text[refusal.span.clone()], events);
        if suggestion.is_empty() {
            return error.with_help(format!("`pmuevt showevtinfo -L {prefix}::` lists its events"));
        }
        error.with_help(suggestion)
    }

    /// A string without a prefix. None if libpfm has no event of this name on this CPU.
    pub(crate) fn libpfm(&mut self, head: Word, words: &[Word]) -> Option<Resolved> {
        match self.interpret(head, words) {
            Ok(interpretations) => Some(self.adopt_all(&self.on_every_core(interpretations), head, words)),
            Err(refusal) if refusal.error == Error::NotFound => None,
            Err(refusal) => Some(Err(refused(&refusal, head))),
        }
    }

    /// libpfm has some names, or their defaults, for one core type, where the vendor has the event on the others too.
    fn on_every_core(&self, mut interpretations: Vec<Interpretation<'t>>) -> Vec<Interpretation<'t>> {
        let cores = self.target.cores();
        if interpretations.len() < cores.len() && cores.iter().any(|core| interpretations[0].is_for(core)) {
            let named = interpretations[0].named.clone();
            let has_fields = |core: &Pmu| {
                let known = core.format().fields().iter().filter(|field| field.bits.word == 0);
                let known = known.fold(0, |bits, field| bits | field.bits.mask);
                named.fields().all(|given| given.value == 0 || named.bits_of(given.modifier)[0] & !known == 0)
            };
            for core in cores.iter().filter(|core| has_fields(core)) {
                if !interpretations.iter().any(|interpretation| interpretation.is_for(core))
                    && self.counterpart(core, &named).is_some()
                {
                    interpretations.push(Interpretation { named: named.clone(), core, is_borrowed: true });
                }
            }
            interpretations.order_by_key(|interpretation| cores.iter().position(|core| interpretation.is_for(core)));
        }
        interpretations
    }

    /// Applies `rest`, the last of the words, to the events that another table has for those before them.
    /// libpfm is asked only if a word needs it, since it alone knows the event's other umasks and where its filters are.
    pub(crate) fn with_words(&mut self, events: Vec<Event>, head: Word, words: &[Word], rest: &[Word]) -> Resolved {
        let has_umask = rest.iter().any(|&word| self.is_libpfm_umask(words[0], word));
        if !has_umask && !rest.iter().any(|&word| needs_libpfm(&events, word)) {
            return self.with_attributes(events, rest);
        }
        let interpretations = match self.interpret(head, words) {
            Ok(interpretations) => interpretations,
            Err(refusal) if has_umask => return Err(refused(&refusal, head)),
            Err(refusal) => {
                // A filter that only libpfm has is best explained by its rule.
                let is_libpfms = |error: &Diagnostic| error.kind() == Code::UnknownTerm && !refusal.is_unknown_word;
                let events = self.with_attributes(events, rest);
                return events.map_err(|error| if is_libpfms(&error) { refused(&refusal, head) } else { error });
            }
        };
        let is_read = events
            .iter()
            .any(|event| interpretations.iter().any(|interpretation| self.is_about(interpretation, event)));
        let mut results = Vec::new();
        for event in events {
            match interpretations.iter().find(|interpretation| self.is_about(interpretation, &event)) {
                Some(interpretation) => {
                    let mut adopted = self.adopt_with_attributes(interpretation, head, words);
                    if let Ok(adopted) = &mut adopted {
                        adopted.retain(|other| !other.pmu.is_core() || other.pmu.name() == event.pmu.name());
                    }
                    results.push(adopted);
                }
                // This core type lacks the umask that another has.
                None if has_umask && is_read => {}
                None => results.push(self.with_attributes(vec![event], rest)),
            }
        }
        those_that_fit(results)
    }

    /// Whether libpfm's interpretation is of the same PMU as an event of another table.
    fn is_about(&self, interpretation: &Interpretation, event: &Event) -> bool {
        match interpretation.named.device {
            Device::Generic(_) | Device::Raw | Device::Architectural => event.source != Source::Vendor,
            Device::Sysfs(name) if stands_for(event.pmu.name(), name) => true,
            Device::Sysfs(name) if !event.pmu.is_core() => {
                self.sysfs_pmu(&interpretation.named, name).is_ok_and(|pmu| pmu.family() == event.pmu.family())
            }
            Device::Sysfs(_) | Device::Core => event.generic.is_none() && interpretation.is_for(&event.pmu),
        }
    }

    /// Whether libpfm has this word as a sub-event of the event, as it has `I` of `L2_LINES_IN`.
    pub(crate) fn is_libpfm_umask(&self, event: Word, word: Word) -> bool {
        word.find(b"=").is_none()
            && core_kinds(self.target).any(|(cpu, _)| libpfm::has_umask(event.text, word.text, &cpu))
    }

    /// Whether libpfm has another code on this CPU for one of Armv8's or perf's names, which hold for any CPU.
    pub(crate) fn is_otherwise_in_libpfm(&self, name: Word, events: &Resolved) -> bool {
        core_kinds(self.target).any(|(cpu, core)| {
            let mut libpfms = libpfm::exactly(name.text, &cpu).filter(|named| named.device == Device::Core);
            let on_core = events.iter().flatten().find(|event| event.pmu.name() == core.name());
            libpfms.any(|named| on_core.is_none_or(|event| compare::words_of(event) != named.config))
        })
    }

    /// Those of `words` that are another dialect's are passed over.
    fn interpret(&self, head: Word, words: &[Word]) -> Result<Vec<Interpretation<'t>>, Refusal> {
        let is_foreign = |span: &Range<usize>, is_modifier: bool| {
            word_at(head, words, span)
                .is_some_and(|word| (!is_modifier || SHARED_WORDS.contains(&word.text)) && self.is_attribute(word))
        };
        let (mut interpretations, mut refusal) = (Vec::<Interpretation>::new(), None::<Refusal>);
        for (cpu, core) in core_kinds(self.target) {
            match libpfm::resolve(head.text, &cpu, &is_foreign) {
                Ok(found) => {
                    let is_first = interpretations.is_empty();
                    let new = found.into_iter().filter(|named| is_first || named.device == Device::Core);
                    interpretations.extend(new.map(|named| Interpretation { named, core, is_borrowed: false }));
                }
                Err(next) if refusal.as_ref().is_none_or(|first| first.error == Error::NotFound) => {
                    refusal = Some(next)
                }
                Err(_) => {}
            }
        }
        match refusal {
            Some(refusal) if interpretations.is_empty() => Err(refusal),
            _ => Ok(interpretations),
        }
    }

    fn adopt_all(&mut self, interpretations: &[Interpretation], head: Word, words: &[Word]) -> Resolved {
        those_that_fit(
            interpretations
                .iter()
                .map(|interpretation| self.adopt_with_attributes(interpretation, head, words))
                .collect(),
        )
    }

    /// The events of one interpretation, with its modifiers and the words of other dialects applied together.
    fn adopt_with_attributes(&mut self, interpretation: &Interpretation, head: Word, words: &[Word]) -> Resolved {
        let foreign_words = interpretation.named.foreign().iter().filter_map(|span| word_at(head, words, span));
        let mut foreign_words: Vec<_> = foreign_words.collect();
        foreign_words.dedup_by_key(|word| word.span());
        let events = self.adopt(interpretation, head)?;
        let mut events = self.on_picked_pmus(events, &foreign_words)?;
        let mut shared = self.option_attributes(&interpretation.named, head);
        shared.extend(self.parse_attributes(&events, &foreign_words)?);

        for event in &mut events {
            let pmu = Arc::clone(&event.pmu);
            let mut attributes = field_attributes(&pmu, &interpretation.named, head);
            attributes.extend_from_slice(&shared);
            self.apply_in_place(std::slice::from_mut(event), &attributes)?;
        }
        Ok(events)
    }
}

/// The word that holds the start of a span of the head. A quoted label is one word, though libpfm cuts it in pieces.
fn word_at<'a>(head: Word, words: &[Word<'a>], span: &Range<usize>) -> Option<Word<'a>> {
    words.iter().copied().find(|word| word.span().contains(&(head.span().start + span.start)))
}

fn refused(refusal: &Refusal, head: Word) -> Diagnostic {
    head.part(refusal.span.clone()).mark(refusal.unplaced())
}

/// Whether only libpfm's rules can tell what a word after the name of these events does.
fn needs_libpfm(events: &[Event], word: Word) -> bool {
    if Modifiers::parse(word.text).is_some() && word.text != "e" {
        return false;
    }
    // To libpfm, a number with a leading 0 is octal.
    let is_octal =
        word.text.split_once('=').is_some_and(|(_, value)| matches!(value.as_bytes(), [b'0', b'0'..=b'9', ..]));
    // Outside the cores, a filter may need a second bit to switch it on, and a field's place may depend on the event.
    let is_vendors_core_event = |event: &Event| event.source == Source::Vendor && event.pmu.is_core();
    if is_octal || !events.iter().all(is_vendors_core_event) {
        return true;
    }
    match Attribute::after_name(word) {
        Some(Ok(Attribute::Field(name, _))) => {
            // The fields of config1 share their bits, and libpfm knows which of them an event takes.
            let is_in_config =
                |pmu: &Pmu| pmu.format().bits(field_name(pmu, name, word)).is_some_and(|bits| bits.word == 0);
            !events.iter().all(|event| is_in_config(&event.pmu))
        }
        Some(Err(_)) => true,
        Some(Ok(_)) | None => false,
    }
}
