//! Applies what the user wrote after a name, or between slashes, to the events that it names.

use std::fmt::Write;
use std::sync::Arc;

use super::resolve::{Resolved, Resolver};
use super::{Encoding, Source, suggest};
use crate::diagnostic::{Diagnostic, listed};
use crate::syntax::{Attribute, Counter, Modifiers, Word};
use crate::target::{Misfit, Pmu, PmuKind};

/// Attributes, each with the word that it was read from.
pub(super) type Changes<'a> = Vec<(Attribute<'a>, Word<'a>)>;

impl Resolver<'_> {
    /// Whether a word after a name is an attribute in some dialect, or picks a PMU.
    pub fn is_attribute(&self, word: Word) -> bool {
        Attribute::after_name(word).is_some() || self.picked_pmu(word).is_some()
    }

    /// `NAME:cpu_atom` or `NAME:uncore_imc_0`, as our own labels have it.
    fn picked_pmu(&self, word: Word) -> Option<Arc<Pmu>> {
        let is_plausible = word.text.contains('_') && word.text.starts_with(|c: char| c.is_ascii_lowercase());
        (is_plausible && !word.follows_dot()).then(|| self.target.pmu(word.text))?.filter(|pmu| pmu.name() == word.text)
    }

    /// Applies the words that follow a name.
    pub fn with_attributes(&mut self, mut events: Vec<Encoding>, words: &[Word]) -> Resolved {
        let is_perfs =
            events.iter().all(|event| matches!(event.source, Source::Generic | Source::Software | Source::Raw));
        let mut changes = Changes::new();
        for &word in words {
            if let Some(pmu) = self.picked_pmu(word) {
                events = on_pmu(events, &pmu).map_err(|error| word.mark(error))?;
                continue;
            }
            // After a code or a generic name, a bare letter is perf's.
            let attribute = match Attribute::after_name(word) {
                _ if is_perfs && (word.text.len() == 1 || word.text == "e") => {
                    Attribute::Letters(Modifiers::suffix(word)?)
                }
                Some(attribute) => attribute?,
                None => return Err(suggest::unknown_attribute(word)),
            };
            if !is_perfs && matches!(attribute, Attribute::Letters(_)) {
                self.warn_of_other_reading(word);
            }
            changes.push((attribute, word));
        }
        self.apply(events, &changes)
    }

    fn warn_of_other_reading(&mut self, word: Word) {
        let is_amd = self.target.model().is("amd");
        let (perf, libpfm, help) = match word.text {
            "I" if self.target.model().is_x86() => ("do not count while idle", "invert", "write :i or :inv to invert"),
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
        self.say(word.warning("ambiguous-modifier", message).with_help(help));
    }

    pub fn apply(&mut self, events: Vec<Encoding>, changes: &Changes) -> Resolved {
        if changes.is_empty() {
            return Ok(events);
        }
        let modifiers = self.modifiers(changes);
        let mut changed = Vec::with_capacity(events.len());
        for mut event in events {
            event.modifiers = event.modifiers.and(modifiers);
            set_fields(&mut event, changes)?;
            for (attribute, word) in changes {
                match attribute {
                    Attribute::Option(option) => event.options.push(option.clone()),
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
        for (attribute, word) in changes {
            match *attribute {
                Attribute::Letters(own) => letters = letters.inside(own),
                Attribute::Level(level, is_on) => {
                    level_word = Some(word);
                    levels = if is_on { levels.with(&level.to_string()) } else { levels };
                }
                _ => {}
            }
        }
        // As in libpfm, naming a level at all cancels the default, which is both.
        match level_word {
            Some(word) if !letters.and(levels).names_levels() => {
                let message = "it counts neither user nor kernel mode, because naming one level turns the other off";
                self.say(word.warning("counts-nothing", message).with_help("write :u or :k for the one to count"));
                letters.with("h")
            }
            Some(_) if levels.has('u') && levels.has('k') && !letters.names_levels() => letters,
            _ => letters.and(levels),
        }
    }

    fn place_on_counter(
        &mut self,
        event: &mut Encoding,
        counter: Counter,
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
                "wrong-counter",
                format!("{} is an event of {family}, and {word} is not a counter of that", event.name),
            ));
        }
        if let Some(number) = counter.box_number {
            let missing = || word.error("unknown-pmu", format!("there is no {family}_{number} here"));
            event.pmu = self.target.pmu(&format!("{family}_{number}")).ok_or_else(missing)?;
            let message =
                format!("{word} is read as the one box {}; Linux may number the boxes otherwise", event.pmu.name());
            self.say(Diagnostic::note("one-box", message));
        } else if event.pmu.is_core() {
            let also_kernel = changes.iter().any(|(attribute, _)| *attribute == Attribute::AlsoKernel);
            let mut message =
                format!("the kernel picks the counter, so {word} only shows that this is LIKWID's spelling");
            if !also_kernel && !event.modifiers.names_levels() {
                event.modifiers = event.modifiers.with("u");
                message += "; like LIKWID, it counts user mode only, unless :KERNEL is added";
            }
            self.say(Diagnostic::note("likwid-counter", message));
        }
        Ok(())
    }
}

/// Keeps the events that can be on this PMU, and moves those of a family to one of its boxes.
pub(super) fn on_pmu(events: Vec<Encoding>, pmu: &Arc<Pmu>) -> Resolved {
    let fits = |event: &Encoding| {
        let own = &event.pmu;
        own.name() == pmu.name() || !pmu.is_core() && (own.name() == pmu.family() || own.family() == pmu.name())
    };
    if let Some(first) = events.first().filter(|_| !events.iter().any(fits)) {
        let having = listed(events.iter().map(|event| event.pmu.name()), 3);
        let error =
            Diagnostic::error("wrong-pmu", format!("{} is an event of {having}, not of {}", first.name, pmu.name()));
        return Err(error.with_help(format!("write {}/{}/", first.pmu.name(), first.name)));
    }
    let moved =
        |event: Encoding| if event.pmu.is_one_box() { event } else { Encoding { pmu: Arc::clone(pmu), ..event } };
    Ok(events.into_iter().filter(fits).map(moved).collect())
}

/// A user's value replaces the table's. (perf would OR them.)
fn set_fields(event: &mut Encoding, changes: &Changes) -> Result<(), Diagnostic> {
    let pmu = Arc::clone(&event.pmu);
    let (format, before) = (pmu.format(), event.packed);
    let mut fields: Vec<(&str, u64, Word)> = Vec::new();
    for &(ref attribute, word) in changes {
        let Attribute::Field(name, value) = *attribute else { continue };
        let name = match name {
            "any" if !pmu.is_core() && word.text.starts_with(['t', 'T']) => "thresh",
            "offcore_rsp" if format.has("offmodule_rsp") => "offmodule_rsp",
            name => name,
        };
        let own_name = format.fields().iter().map(|field| &*field.name).find(|own| own.eq_ignore_ascii_case(name));
        let name = own_name.or(format.field(name).map(|field| &*field.name)).unwrap_or(name);
        if let Some((_, earlier, _)) = fields.iter().find(|&&(own, earlier, _)| own == name && earlier != value) {
            return Err(word.error("repeated-term", format!("{name} is given twice, as {earlier} and as {value}")));
        }
        // libpfm's qualified strings spell out `t=0` and the like even for a CPU without the field.
        if format.has(name) || value != 0 || !["any", "in_tx", "in_tx_cp", "eq", "fe_thres"].contains(&name) {
            fields.push((name, value, word));
        }
    }
    let terms: Vec<_> = fields.iter().map(|&(name, value, _)| (name, value)).collect();
    format.replace(&mut event.packed, &terms).map_err(|misfit| {
        let (Misfit::Unknown(term) | Misfit::TooWide { term, .. }) = misfit;
        let error = refusal(&pmu, misfit);
        fields.iter().find(|(name, ..)| *name == term).map_or(error.clone(), |(.., word)| word.mark(error))
    })?;
    let mut changed: Vec<_> =
        terms.into_iter().filter(|&(name, value)| format.get(&before.config, name) != value).collect();
    for (attribute, _) in changes {
        if let Attribute::Config1 { mask, bits } = attribute {
            event.packed.config[1] = event.packed.config[1] & !mask | bits;
            changed.retain(|&(name, _)| name != "config1");
            changed.extend((event.config()[1] != before.config[1]).then_some(("config1", event.config()[1])));
        }
    }
    if let Some((.., word)) = fields.first().filter(|_| event.is_unmapped) {
        return Err(word.error(
            "unknown-term",
            format!("the code behind {} is not known here, so its fields cannot be set", event.name),
        ));
    }
    if !changed.is_empty() && pmu.kind() == PmuKind::Software {
        event.name = "".into();
    }
    if event.source != Source::Raw {
        changed.dedup();
        changed.iter().for_each(|(name, value)| _ = write!(event.variant, ":{name}={value:#x}"));
    }
    Ok(())
}

pub(super) fn refusal(pmu: &Pmu, misfit: Misfit) -> Diagnostic {
    match misfit {
        Misfit::TooWide { term, value, max } => {
            let hex = if max > 9 { format!(" ({max:#x})") } else { String::new() };
            Diagnostic::error(
                "out-of-range",
                format!("{term} goes from 0 to {max}{hex} on {}; {value} is too large", pmu.name()),
            )
        }
        Misfit::Unknown(term) => {
            let fields = listed(pmu.format().fields().iter().map(|field| &field.name), 24);
            let hint = match term {
                "(null)" => "some versions of `perf list` print (null) for period; leave it out".to_owned(),
                "umask_ext" | "umaskext" => "to Linux those are the bits of umask above its low 8".to_owned(),
                _ if fields.is_empty() => {
                    "its format is not known, so only config=, config1= and config2= can be used".to_owned()
                }
                _ => format!("its fields are {fields}"),
            };
            let message = format!("{} of {} has no field `{term}`", pmu.name(), pmu.model().title());
            Diagnostic::error("unknown-term", message).with_help(hint)
        }
    }
}
