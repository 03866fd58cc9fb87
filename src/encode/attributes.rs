//! Applies what the user wrote after a name, or between slashes, to the events that it names.

use std::sync::Arc;

use super::conflicts::check_settings;
use super::fields::set_fields;
use super::resolver::{Resolved, Resolver};
use super::unknown_name::unknown_attribute;
use crate::catalog::Architecture;
use crate::diagnostic::{Code, Diagnostic, listed};
use crate::event::{Event, Source};
use crate::machine::Pmu;
use crate::syntax::{Attribute, LikwidCounter, Modifiers, Word};

/// Attributes, each with the word that it was read from.
pub(crate) type Changes<'a> = Vec<(Attribute<'a>, Word<'a>)>;

impl Resolver<'_> {
    /// Whether a word after a name is an attribute in some dialect, or picks a PMU.
    pub(super) fn is_attribute(&self, word: Word) -> bool {
        Attribute::after_name(word).is_some() || self.picked_pmu(word).is_some()
    }

    /// `NAME:cpu_atom` or `NAME:uncore_imc_0`, as our own labels have it.
    fn picked_pmu(&self, word: Word) -> Option<Arc<Pmu>> {
        let is_plausible = word.text.contains('_') && word.text.starts_with(|c: char| c.is_ascii_lowercase());
        (is_plausible && !word.follows_dot()).then(|| self.target.pmu(word.text))?.filter(|pmu| pmu.name() == word.text)
    }

    /// Applies the words that follow a name.
    pub(super) fn with_attributes(&mut self, events: Vec<Event>, words: &[Word]) -> Resolved {
        self.with_more_attributes(events, Changes::new(), words)
    }

    /// Applies words together with the changes that libpfm's rules have read, so that a contradiction between them shows.
    pub(super) fn with_more_attributes<'a>(
        &mut self,
        mut events: Vec<Event>,
        mut changes: Changes<'a>,
        words: &[Word<'a>],
    ) -> Resolved {
        let is_perfs =
            events.iter().all(|event| matches!(event.source, Source::Generic | Source::Software | Source::Raw));
        for &word in words {
            if let Some(pmu) = self.picked_pmu(word) {
                events = on_pmu(events, &pmu).map_err(|error| word.mark(error))?;
                continue;
            }
            // After a code or a generic name, a bare letter is perf's.
            let attribute = match Attribute::after_name(word) {
                _ if is_perfs && word.text.len() == 1 => Attribute::Letters(Modifiers::suffix(word)?),
                Some(attribute) => attribute?,
                None => return Err(unknown_attribute(word)),
            };
            if !is_perfs && matches!(attribute, Attribute::Letters(_)) {
                self.warn_of_other_reading(word);
            }
            changes.push((attribute, word));
        }
        self.apply(events, &changes)
    }

    fn warn_of_other_reading(&mut self, word: Word) {
        let is_amd = self.target.cpu_model().is_amd();
        let (perf, libpfm, help) = match word.text {
            "I" if self.target.cpu_model().architecture() == Architecture::X86 => {
                ("do not count while idle", "invert", "write :i or :inv to invert")
            }
            "H" if is_amd => ("count on the host only", "count in the hypervisor, and cancel user and kernel mode", ""),
            "h" if is_amd => {
                ("count neither user nor kernel mode", "count on the host only", "write :H for the host only")
            }
            "G" if is_amd => ("count in guests only", "set the register's guest bit, which Linux ignores", ""),
            other if other.len() > 1 && other.contains('e') && Modifiers::parse(other).is_some() => {
                ("`e` takes the PMU for itself", "`e` detects edges", "write :e apart for that")
            }
            _ => return,
        };
        let message = format!("`{word}` is read as in perf: {perf}; to libpfm it means: {libpfm}");
        self.add_diagnostic(word.warning(Code::AmbiguousModifier, message).with_help(help));
    }

    pub(super) fn apply(&mut self, events: Vec<Event>, changes: &Changes) -> Resolved {
        if changes.is_empty() {
            return Ok(events);
        }
        check_settings(changes)?;
        let modifiers = self.modifiers(changes);
        let mut changed = Vec::with_capacity(events.len());
        for mut event in events {
            event.modifiers = event.modifiers.and(modifiers);
            set_fields(&mut event, changes)?;
            for (attribute, word) in changes {
                match attribute {
                    Attribute::Option(option) if !event.options.contains(option) => event.options.push(option.clone()),
                    Attribute::Label(label) => event.label = Some((*label).to_owned()),
                    Attribute::Counter(counter) => self.place_on_counter(&mut event, *counter, *word, changes)?,
                    _ => {}
                }
            }
            changed.push(event);
        }
        Ok(changed)
    }

    fn modifiers(&mut self, changes: &Changes) -> Modifiers {
        let (mut letters, mut levels, mut level_word) = (Modifiers::default(), Modifiers::default(), None);
        let mut precision = Modifiers::default();
        for (attribute, word) in changes {
            match *attribute {
                Attribute::Letters(more) => letters = letters.inside(more),
                Attribute::Precision(level) => precision = precision.with(&"p".repeat(level.into())),
                Attribute::Level(level, is_on) => {
                    level_word = Some(word);
                    levels = if is_on { levels.with(&level.to_string()) } else { levels };
                }
                _ => {}
            }
        }
        let letters = letters.and(precision);
        // As in libpfm, naming a level at all cancels the default, which is both.
        match level_word {
            Some(word) if !letters.and(levels).names_levels() => {
                let message = "it counts neither user nor kernel mode, because naming one level turns the other off";
                self.add_diagnostic(
                    word.warning(Code::CountsNothing, message).with_help("write :u or :k for the one to count"),
                );
                letters.with("h")
            }
            Some(_) if levels.has('u') && levels.has('k') && !letters.names_levels() => letters,
            _ => letters.and(levels),
        }
    }

    fn place_on_counter(
        &mut self,
        event: &mut Event,
        counter: LikwidCounter,
        word: Word,
        changes: &Changes,
    ) -> Result<(), Diagnostic> {
        let family = event.pmu.family().to_owned();
        // LIKWID treats the registers that Linux has under msr as fixed counters.
        let fits = if event.pmu.is_core() || family == "msr" {
            counter.pmus.is_empty()
        } else {
            counter.pmus.iter().any(|pmu| family.starts_with(pmu))
        };
        if !fits {
            return Err(word.error(
                Code::WrongCounter,
                format!("{} is an event of {family}, and {word} is not a counter of that", event.name),
            ));
        }
        if let Some(number) = counter.box_number {
            let missing = || word.error(Code::UnknownPmu, format!("there is no {family}_{number} here"));
            event.pmu = self.target.pmu(&format!("{family}_{number}")).ok_or_else(missing)?;
            let message =
                format!("{word} is read as the one box {}; Linux may number the boxes otherwise", event.pmu.name());
            self.add_diagnostic(Diagnostic::note(Code::OneBox, message));
        } else if event.pmu.is_core() {
            let also_kernel = changes.iter().any(|(attribute, _)| *attribute == Attribute::AlsoKernel);
            let mut message =
                format!("the kernel picks the counter, so {word} only shows that this is LIKWID's spelling");
            if !also_kernel && !event.modifiers.names_levels() {
                event.modifiers = event.modifiers.with("u");
                message += "; like LIKWID, it counts user mode only, unless :KERNEL is added";
            }
            self.add_diagnostic(Diagnostic::note(Code::LikwidCounter, message));
        }
        Ok(())
    }
}

/// Keeps the events that can be on this PMU, and moves those of a family to one of its boxes.
pub(crate) fn on_pmu(events: Vec<Event>, pmu: &Arc<Pmu>) -> Resolved {
    let fits = |event: &Event| {
        let own = &event.pmu;
        own.name() == pmu.name() || !pmu.is_core() && (own.name() == pmu.family() || own.family() == pmu.name())
    };
    if let Some(first) = events.first().filter(|_| !events.iter().any(fits)) {
        let having = listed(events.iter().map(|event| event.pmu.name()), 3);
        let error =
            Diagnostic::error(Code::WrongPmu, format!("{} is an event of {having}, not of {}", first.name, pmu.name()));
        return Err(error.with_help(format!("write {}/{}/", first.pmu.name(), first.name)));
    }
    let moved = |event: Event| if event.pmu.is_one_box() { event } else { Event { pmu: Arc::clone(pmu), ..event } };
    Ok(events.into_iter().filter(fits).map(moved).collect())
}
