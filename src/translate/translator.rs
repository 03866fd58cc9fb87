//! From a text on one CPU to the counterparts of its events on another.

use itertools::Itertools;

use super::candidate::Closeness;
use super::carry::carry_warning;
use super::choice::{Available, choose};
use super::destination::Destination;
use super::meaning::with_same_meaning;
use super::origin::Origin;
use crate::catalog::{Architectural, Model, ModelSet, models_with};
use crate::diagnostic::{Code, Diagnostic, listed};
use crate::encode::Resolution;
use crate::event::{Event, Source, Style, perf_argument};
use crate::machine::Target;
use crate::order::Order;
use crate::syntax::{self, Raw};
use crate::{encode, explain};

/// What stands for one event on the other CPU.
#[derive(Debug)]
#[non_exhaustive]
pub struct Counterpart {
    /// The original event's name, or its code if it has none.
    pub from: String,
    /// There are several for a hybrid or for a sum, and none if nothing stands for the event.
    pub events: Vec<(Closeness, Event)>,
}

/// The events of a text on another CPU.
#[derive(Debug, Default)]
pub struct Translation {
    counterparts: Vec<Counterpart>,
    events: Vec<Event>,
    pub(crate) diagnostics: Vec<Diagnostic>,
}

impl Translation {
    fn new(counterparts: Vec<Counterpart>, diagnostics: Vec<Diagnostic>) -> Self {
        let mut events = Vec::new();
        if counterparts.iter().all(|counterpart| !counterpart.events.is_empty()) {
            events.extend(counterparts.iter().flat_map(|found| &found.events).map(|(_, event)| event.clone()));
        }
        // On a hybrid the core types alternate, and the members of each one's group must stand together.
        for grouped in events.chunk_by_mut(|a, b| a.group.is_some() && b.group.is_some()) {
            grouped.order_by_key(|event| event.group.map(|group| group.id));
        }
        Self { counterparts, events, diagnostics }
    }

    /// The events on the other CPU, in the text's groups. There are none if any event has no counterpart.
    pub fn events(&self) -> &[Event] {
        &self.events
    }

    /// For each event of the text, what stands for it and how closely.
    pub fn counterparts(&self) -> &[Counterpart] {
        &self.counterparts
    }

    /// The argument for `perf -e` on the other CPU, with the text's groups. It is empty if there are no events.
    pub fn perf(&self, style: Style) -> String {
        perf_argument(&self.events, style)
    }

    /// How the text was read, what differs in a similar event, and the errata and traps of the other CPU.
    pub fn diagnostics(&self) -> &[Diagnostic] {
        &self.diagnostics
    }
}

impl Target {
    /// Finds this target's events on another CPU. It goes by names and known renames, never by an equal code alone.
    ///
    /// # Errors
    /// If the text does not resolve, or an event has no counterpart. A [`Translator`] gives the others even then.
    ///
    /// ```
    /// use pmuevt::Target;
    ///
    /// let (old, new) = (Target::for_cpu("snb")?, Target::for_cpu("spr")?);
    /// let translation = old.translate("MEM_LOAD_UOPS_RETIRED.L1_HIT", &new)?;
    /// assert_eq!(translation.events()[0].name(), Some("MEM_LOAD_RETIRED.L1_HIT"));
    /// assert!(old.translate("NO_SUCH_EVENT", &new).is_err());
    /// # Ok::<(), pmuevt::Diagnostic>(())
    /// ```
    pub fn translate(&self, text: &str, to: &Target) -> Result<Translation, Diagnostic> {
        let translation = Translator::to(to).translate(self, text);
        let all = [self.diagnostics(), to.diagnostics(), &translation.diagnostics].concat();
        Ok(Translation { diagnostics: Diagnostic::unless_error(all)?, ..translation })
    }
}

/// Translates to one CPU. Making it indexes that CPU's events, so it is worth keeping for many inputs.
#[derive(Debug)]
pub struct Translator {
    destination: Destination,
}

impl Translator {
    /// Indexes the events of the CPU to translate to.
    pub fn to(target: &Target) -> Self {
        Self { destination: Destination::new(target) }
    }

    /// Takes any text that `encode` takes on `from`. What cannot be translated is an error among the diagnostics.
    ///
    /// People often hold a name without knowing its CPU. If `from` is only the machine that they happen to be on, a
    /// name that it lacks is therefore read as one of a CPU that has it. A code is never guessed at.
    pub fn translate(&self, from: &Target, input: &str) -> Translation {
        let translation = self.translate_from(from, input);
        if from.is_live()
            && translation.counterparts.is_empty()
            && let Some(model) = self.model_with_names(input)
        {
            let mut translation = self.translate_from(&Target::for_model(model), input);
            let message = format!("this host has no such event, so it is read as one of {}", model.title());
            let note = Diagnostic::note(Code::OtherCpu, message).with_help("--cpu names another");
            translation.diagnostics.insert(0, note);
            return translation;
        }
        translation
    }

    /// A model that has the vendor's names in an input: the destination's if it does, and otherwise the last one.
    pub(super) fn model_with_names(&self, input: &str) -> Option<Model> {
        let mut owners_of_each_name = Vec::new();
        for spec in syntax::parse(input).ok()? {
            let is_code = spec.terms.is_some() || Raw::parse(spec.head.split(b":.")[0]).is_some();
            if is_code {
                return None;
            }
            // A name that no table has, such as `cycles`, does not narrow the choice.
            owners_of_each_name.extend(models_with_name(spec.head.text));
        }
        let has_all_names = |model: &Model| owners_of_each_name.iter().all(|owners| owners.contains(*model));
        let models: Vec<_> = owners_of_each_name.first()?.iter().filter(has_all_names).collect();
        let destination = self.destination.target.cpu_model();
        if models.contains(&destination) { Some(destination) } else { models.last().copied() }
    }

    fn translate_from(&self, from: &Target, input: &str) -> Translation {
        let mut resolution = encode::resolve(from, input);
        // Which of its core types lack the event is of no interest on another CPU.
        resolution.diagnostics.retain(|diagnostic| diagnostic.kind() != Code::SomeCores);
        let origins = Origin::all(from, std::mem::take(&mut resolution.events));
        let mut counterparts = Vec::new();
        for origin in &origins {
            let events = self.events_for(origin, &mut resolution);
            counterparts.push(Counterpart { from: origin.name(), events });
        }
        let events = counterparts.iter_mut().flat_map(|counterpart| &mut counterpart.events).map(|(_, event)| event);
        for members in events.into_group_map_by(|event| event.group.map(|group| group.id)).into_values() {
            encode::split_by_core_type(&self.destination.target, members);
        }
        Translation::new(counterparts, resolution.diagnostics)
    }

    /// The events that stand for one origin. What there is to say about them is added to the resolution.
    fn events_for(&self, origin: &Origin, resolution: &mut Resolution) -> Vec<(Closeness, Event)> {
        let (original, target) = (&origin.event, &self.destination.target);
        if original.pmu.is_software() || original.breakpoint_text().is_some() {
            return vec![(Closeness::Same, original.clone())];
        }
        if original.source == Source::Raw && !original.name.is_empty() {
            let message =
                format!("{} is {} on {}", original.raw_code(), origin.name(), origin.target.cpu_model().title());
            resolution.add_diagnostic(Diagnostic::note(Code::RawCode, message));
        }
        let events = self.closest_on_each_core(origin, resolution);
        for (_, event) in &events {
            resolution.add_diagnostics(carry_warning(original, event));
            resolution.add_diagnostics(explain::advice(target, event));
        }
        events
    }

    fn closest_on_each_core(&self, origin: &Origin, resolution: &mut Resolution) -> Vec<(Closeness, Event)> {
        let candidates = origin.candidates();
        let mut events: Vec<(Closeness, Event)> = Vec::new();
        let (mut cores_without, mut refusals) = (Vec::new(), Vec::new());
        for core in origin.cores_on(&self.destination.target) {
            let substitutes = with_same_meaning(origin, core);
            let mut available = Vec::new();
            for candidate in candidates.iter().chain(&substitutes) {
                match self.destination.find(candidate, core, &origin.event) {
                    Some(Ok(events)) => available.push(Available::new(origin.event_for(core), candidate, events)),
                    Some(Err(refusal)) => refusals.push(refusal),
                    None => {}
                }
            }
            available.order_by_key(|available| available.closeness);
            let Some(choice) = choose(origin, &available) else {
                cores_without.push(core.name());
                continue;
            };
            resolution.add_diagnostics(choice.diagnostic);
            for event in choice.events {
                // An uncore event is found again for each core type.
                if !events.iter().any(|(_, known)| known.has_same_code(event)) {
                    events.push((choice.closeness, event.clone()));
                }
            }
        }
        match events.first() {
            None => resolution.add_diagnostic(self.no_counterpart(origin, refusals.first())),
            Some((_, event)) if event.pmu.is_core() && !cores_without.is_empty() => {
                let cores = listed(cores_without, 3);
                let message = format!("{} has no counterpart on {cores}, so what runs there is missed", origin.name());
                resolution.add_diagnostic(Diagnostic::warning(Code::SomeCores, message));
            }
            Some(_) => {}
        }
        events
    }

    /// `refusal` says why a candidate that the other CPU has cannot be used.
    fn no_counterpart(&self, origin: &Origin, refusal: Option<&Diagnostic>) -> Diagnostic {
        let (original, model) = (&origin.event, self.destination.target.cpu_model());
        if origin.is_nameless() {
            let message =
                format!("no event of {} has the code {}", origin.target.cpu_model().title(), original.raw_code());
            return Diagnostic::error(Code::UnnamedCode, message)
                .with_help("a code means something else on each CPU, so only an event with a name can be translated")
                .with_help("`pmuevt decode` shows the nearest events");
        }
        let message = format!("{} has no counterpart on {}", origin.name(), model.title());
        let mut error = Diagnostic::error(Code::NoEquivalent, message);
        if let Some(refusal) = refusal {
            return error.with_help(refusal.message());
        }
        if let Some(reason) = Architectural::named(&original.name).and_then(|architectural| architectural.on(model)) {
            error = error.with_help(reason.note.as_str());
        }
        if let Some(entry) = self.destination.entry_with_code_of(original) {
            let code = original.raw_code();
            error = error.with_help(format!("{code} is {} there; an equal code alone is no match", entry.name()));
        }
        if let Some((family, _)) = original.name.split_once('.') {
            let sub_events = self.destination.sub_events(family);
            if !sub_events.is_empty() {
                error = error.with_help(format!("{family} has {} there", listed(sub_events, 8)));
            }
        }
        error.with_help(format!("`pmuevt search --cpu {model} WORD...` finds its events by topic"))
    }
}

/// The models that have the longest name that the text starts with. What follows a colon may be a modifier.
fn models_with_name(text: &str) -> Option<ModelSet> {
    let shorter_names = text.rmatch_indices(':').map(|(end, _)| &text[..end]);
    [text].into_iter().chain(shorter_names).map(models_with).find(|models| !models.is_empty())
}
