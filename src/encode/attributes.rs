//! Applies what the user wrote after a name, or between slashes, to the events that it names.

use std::sync::Arc;

use super::conflicts::check_settings;
use super::fields::set_fields;
use super::likwid::{counter_in, likwid_option};
use super::resolver::{Resolved, Resolver};
use crate::catalog::Architecture;
use crate::diagnostic::{Code, Diagnostic, listed};
use crate::event::{Event, Source};
use crate::machine::Pmu;
use crate::syntax::{Attribute, LikwidCounter, Modifiers, Word};

/// VTune's words for user mode and kernel mode.
const VTUNE_LEVELS: [&str; 4] = ["usr", "user", "os", "sup"];

/// Attributes, each with the word that it was read from.
pub(super) type Attributes<'a> = Vec<(Attribute<'a>, Word<'a>)>;

impl Resolver<'_> {
    /// Whether a word after a name is an attribute in some dialect, or picks a PMU.
    pub(super) fn is_attribute(&self, word: Word) -> bool {
        Attribute::after_name(word).is_some() || self.picked_pmu(word).is_some()
    }

    /// The PMU in `NAME:cpu_atom` or `NAME:uncore_imc_0`, which is how our own labels name one.
    pub(super) fn picked_pmu(&self, word: Word) -> Option<Arc<Pmu>> {
        let looks_like_pmu = word.text.contains('_') && word.text.starts_with(|c: char| c.is_ascii_lowercase());
        if !looks_like_pmu || word.follows_dot() {
            return None;
        }
        self.target.pmu(word.text).filter(|pmu| pmu.name() == word.text)
    }

    /// Applies the words that follow a name.
    pub(super) fn with_attributes(&mut self, events: Vec<Event>, words: &[Word]) -> Resolved {
        let events = self.on_picked_pmus(events, words)?;
        let attributes = self.parse_attributes(&events, words)?;
        self.apply(events, &attributes)
    }

    /// Keeps the events of the PMU that a word picks, if one does.
    pub(super) fn on_picked_pmus(&self, mut events: Vec<Event>, words: &[Word]) -> Resolved {
        for &word in words {
            if let Some(pmu) = self.picked_pmu(word) {
                events = on_pmu(events, &pmu).map_err(|error| word.mark(error))?;
            }
        }
        Ok(events)
    }

    /// What the words mean after the name of these events. Those that pick a PMU are passed over.
    pub(super) fn parse_attributes<'a>(
        &mut self,
        events: &[Event],
        words: &[Word<'a>],
    ) -> Result<Attributes<'a>, Diagnostic> {
        let is_named_as_in_perf =
            events.iter().all(|event| matches!(event.source, Source::Generic | Source::Software | Source::Raw));
        let in_likwid = if counter_in(words).is_some() { events.first() } else { None };
        let mut attributes = Attributes::new();
        for &word in words {
            if self.picked_pmu(word).is_some() {
                continue;
            }
            if let Some(meaning) = in_likwid.and_then(|event| likwid_option(event, word, words)) {
                attributes.extend(meaning?.into_iter().map(|attribute| (attribute, word)));
                continue;
            }
            // After a code or a generic name, a bare letter has perf's meaning: `e` is exclusive, and not edge.
            let attribute = if is_named_as_in_perf && word.text.len() == 1 {
                Attribute::Letters(Modifiers::suffix(word)?)
            } else {
                Attribute::after_name(word).ok_or_else(|| unknown_attribute(word))??
            };
            if !is_named_as_in_perf && matches!(attribute, Attribute::Letters(_)) {
                self.warn_of_libpfms_meaning(word);
            }
            attributes.push((attribute, word));
        }
        Ok(attributes)
    }

    fn warn_of_libpfms_meaning(&mut self, word: Word) {
        let model = self.target.cpu_model();
        let (in_perf, in_libpfm, help) = match word.text {
            "I" if model.architecture() == Architecture::X86 => {
                ("do not count while idle", "invert", "write :i or :inv to invert")
            }
            "H" if model.is_amd() => {
                ("count on the host only", "count in the hypervisor, and cancel user and kernel mode", "")
            }
            "h" if model.is_amd() => {
                ("count neither user nor kernel mode", "count on the host only", "write :H for the host only")
            }
            "G" if model.is_amd() => ("count in guests only", "set the register's guest bit, which Linux ignores", ""),
            other if other.len() > 1 && other.contains('e') && Modifiers::parse(other).is_some() => {
                ("`e` takes the PMU for itself", "`e` detects edges", "write :e apart for that")
            }
            _ => return,
        };
        let message = format!("`{word}` is read as in perf: {in_perf}; to libpfm it means: {in_libpfm}");
        self.add_diagnostic(word.warning(Code::AmbiguousModifier, message).with_help(help));
    }

    /// Gives the events all of their attributes at once, so that a contradiction between two of them shows.
    pub(super) fn apply(&mut self, mut events: Vec<Event>, attributes: &Attributes) -> Resolved {
        self.apply_in_place(&mut events, attributes)?;
        Ok(events)
    }

    pub(super) fn apply_in_place(&mut self, events: &mut [Event], attributes: &Attributes) -> Result<(), Diagnostic> {
        if attributes.is_empty() {
            return Ok(());
        }
        check_settings(attributes)?;
        let modifiers = self.modifiers_of(attributes);
        let also_kernel = attributes.iter().any(|(attribute, _)| *attribute == Attribute::AlsoKernel);
        for event in events {
            event.modifiers = event.modifiers.and(modifiers);
            set_fields(event, attributes)?;
            for (attribute, word) in attributes {
                match attribute {
                    Attribute::Option(option) if !event.options.contains(option) => event.options.push(option.clone()),
                    Attribute::Label(label) => event.label = Some((*label).to_owned()),
                    Attribute::Counter(counter) => self.place_on_counter(event, *counter, *word, also_kernel)?,
                    _ => {}
                }
            }
        }
        Ok(())
    }

    fn modifiers_of(&mut self, attributes: &Attributes) -> Modifiers {
        let mut letters = Modifiers::default();
        let mut precision = Modifiers::default();
        // libpfm's `u=1`, `k=0` and so on.
        let mut levels_switched_on = Modifiers::default();
        let mut last_level_word = None;
        for (attribute, word) in attributes {
            match *attribute {
                Attribute::Letters(more) => letters = letters.inside(more),
                Attribute::Precision(level) => precision = precision.with(&"p".repeat(level.into())),
                Attribute::Level(level, is_on) => {
                    last_level_word = Some(word);
                    if is_on {
                        levels_switched_on = levels_switched_on.with(&level.to_string());
                    }
                }
                _ => {}
            }
        }
        let letters = letters.and(precision);
        let Some(level_word) = last_level_word else { return letters };

        // To VTune, both modes count until they are switched off, so `os=no` leaves user mode.
        let is_in_vtune =
            |word: &Word| word.split_once(b'=').is_some_and(|(key, _)| VTUNE_LEVELS.iter().any(|name| key.is(name)));
        let levels: Vec<_> =
            attributes.iter().filter(|(attribute, _)| matches!(attribute, Attribute::Level(..))).collect();
        if !letters.names_levels() && levels.iter().all(|(_, word)| is_in_vtune(word)) && levels_switched_on.is_empty()
        {
            for level in ['u', 'k'] {
                if levels.iter().all(|(attribute, _)| *attribute != Attribute::Level(level, false)) {
                    levels_switched_on = levels_switched_on.with(&level.to_string());
                }
            }
        }

        // As in libpfm, naming a level at all cancels the default, which is both user and kernel mode.
        if !letters.and(levels_switched_on).names_levels() {
            let message = "it counts neither user nor kernel mode, because naming one level turns the other off";
            let warning = level_word.warning(Code::CountsNothing, message);
            self.add_diagnostic(warning.with_help("write :u or :k for the one to count"));
            return letters.with("h");
        }
        let spells_out_default = levels_switched_on.has('u') && levels_switched_on.has('k') && !letters.names_levels();
        if spells_out_default { letters } else { letters.and(levels_switched_on) }
    }

    fn place_on_counter(
        &mut self,
        event: &mut Event,
        counter: LikwidCounter,
        word: Word,
        also_kernel: bool,
    ) -> Result<(), Diagnostic> {
        let family = event.pmu.family().to_owned();
        if !counter.fits(&family, event.pmu.is_core()) {
            let message = format!("{} is an event of {family}, and {word} is not a counter of that", event.name);
            return Err(word.error(Code::WrongCounter, message));
        }
        if let Some(number) = counter.box_among(event.pmu.box_count()) {
            let missing = || word.error(Code::UnknownPmu, format!("there is no {family}_{number} here"));
            event.pmu = self.target.pmu(&format!("{family}_{number}")).ok_or_else(missing)?;
            let message =
                format!("{word} is read as the one box {}; Linux may number the boxes otherwise", event.pmu.name());
            self.add_diagnostic(Diagnostic::note(Code::OneBox, message));
        } else if event.pmu.is_core() {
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
pub(super) fn on_pmu(mut events: Vec<Event>, pmu: &Arc<Pmu>) -> Resolved {
    let fits = |event: &Event| {
        let is_box_or_family = event.pmu.name() == pmu.family() || event.pmu.family() == pmu.name();
        event.pmu.name() == pmu.name() || !pmu.is_core() && is_box_or_family
    };
    if let Some(first) = events.first()
        && !events.iter().any(fits)
    {
        let having = listed(events.iter().map(|event| event.pmu.name()), 3);
        let message = format!("{} is an event of {having}, not of {}", first.name, pmu.name());
        let help = format!("write {}/{}/", first.pmu.name(), first.name);
        return Err(Diagnostic::error(Code::WrongPmu, message).with_help(help));
    }
    events.retain(fits);
    for event in &mut events {
        if !event.pmu.is_one_box() {
            event.pmu = Arc::clone(pmu);
        }
    }
    Ok(events)
}

/// The error for a word after a name that no dialect has.
pub(super) fn unknown_attribute(word: Word) -> Diagnostic {
    let message = match word.text {
        "" => "a modifier is missing here".to_owned(),
        "c" | "C" | "cmask" | "ldlat" => format!("{word} needs a value, as in {word}=1"),
        _ => format!("`{word}` is not a modifier or a sub-event"),
    };
    let help = "the usual modifiers are u (user), k (kernel), c=N (counter mask), i (invert), e (edge), \
                t (any thread) and p (precise)";
    word.error(Code::UnknownModifier, message).with_help(help)
}
