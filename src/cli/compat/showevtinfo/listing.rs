//! Prints one event in each of showevtinfo's forms.

use std::io;
use std::io::Write;

use super::options::Options;
use crate::cli::compat::session::Session;
use crate::cli::outcome::{Outcome, Status};
use crate::libpfm::{Error, Flags, Library, ListedEvent, ListedUmask, Modifier, Pmu};

/// libpfm counts through the combinations in 64 bits.
const MAX_COMBINED_ATTRIBUTES: usize = 64;

pub(super) struct Listing<'a, 'b> {
    pub session: &'a mut Session<'b>,
    pub library: &'a Library,
    pub options: &'a Options<'a>,
    pub last_modifiers: ModifierLines,
}

/// Some modifiers with their lines. These are half of the listing, and most events have those of the event before.
#[derive(Default)]
pub(super) struct ModifierLines {
    modifiers: Vec<&'static Modifier>,
    text: String,
}

impl ModifierLines {
    fn of(&mut self, modifiers: Vec<&'static Modifier>) -> &str {
        let address = |&modifier: &&Modifier| std::ptr::from_ref(modifier);
        if !modifiers.iter().map(address).eq(self.modifiers.iter().map(address)) {
            self.text =
                modifiers.iter().enumerate().map(|(number, modifier)| modifier_line(number, modifier)).collect();
            self.modifiers = modifiers;
        }
        &self.text
    }
}

fn modifier_line(number: usize, modifier: &Modifier) -> String {
    let owner = if modifier.is_for_perf() { "perf_event" } else { "PMU" };
    let kind = if modifier.is_boolean() { "boolean" } else { "integer" };
    let (index, name, help) = (modifier.index, modifier.name, modifier.help);
    format!("Modif-{number:02} : {index:#04x} : {owner} : [{name}] : {help} ({kind})\n")
}

impl Listing<'_, '_> {
    /// Prints an event in the form that the options choose.
    pub(super) fn event(&mut self, event: &ListedEvent) -> Outcome {
        let Options { is_compact, names_only, max_combined_umasks, .. } = *self.options;
        if is_compact && let Some(limit) = max_combined_umasks {
            if event.umask_count() <= limit {
                return self.combinations(event);
            }
            self.session.warn(format_args!(
                "event {} has too many umasks to print all combinations, dropping to simple enumeration",
                event.name(),
            ))?;
        }
        if names_only {
            if self.options.prints_codes {
                write!(self.session.out, "0x{:<10x}", event.code())?;
            }
            writeln!(self.session.out, "{}", event.name())?;
        } else if is_compact {
            return self.compact(event);
        } else if self.is_wanted(event) {
            self.in_full(event)?;
        }
        Ok(Status::Done)
    }

    fn wanted_umasks<'e>(&self, event: &'e ListedEvent) -> impl Iterator<Item = ListedUmask<'e>> + use<'e> {
        let Options { only_precise, only_default, .. } = *self.options;
        event.umasks().filter(move |&umask| {
            let is_precise = umask.flags().has(Flags::PRECISE);
            let has_filter = only_precise || only_default;
            !has_filter || (only_precise && is_precise) || (only_default && event.is_default(umask))
        })
    }

    fn is_wanted(&self, event: &ListedEvent) -> bool {
        (!self.options.only_precise || event.flags().has(Flags::PRECISE))
            && (event.umask_count() == 0 || self.wanted_umasks(event).next().is_some())
    }

    fn in_full(&mut self, event: &ListedEvent) -> io::Result<()> {
        let umasks = self.wanted_umasks(event);
        let out = &mut self.session.out;
        writeln!(out, "#-----------------------------")?;
        writeln!(out, "IDX\t : {}", event.index())?;
        writeln!(out, "PMU name : {} ({})", event.pmu.name(), event.pmu.title())?;
        writeln!(out, "Name     : {}", event.name())?;
        writeln!(out, "Equiv\t : {}", event.alias().unwrap_or("None"))?;
        writeln!(out, "Flags    : {}", labels(event.flags(), false).as_deref().unwrap_or("None"))?;
        writeln!(out, "Desc     : {}", self.library.describe_event(event))?;
        writeln!(out, "Code     : {:#x}", event.code())?;
        for (number, umask) in umasks.enumerate() {
            let labels = labels(umask.flags(), event.is_default(umask));
            let (code, name, labels) = (umask.code(), umask.name(), labels.as_deref().unwrap_or("None "));
            write!(out, "Umask-{number:02} : {code:#04x} : PMU : [{name}] : {labels}: ")?;
            match umask.alias() {
                Some(alias) => writeln!(out, "Alias to {alias}")?,
                None => writeln!(out, "{}", self.library.describe_umask(event, umask))?,
            }
        }
        out.write_all(self.last_modifiers.of(event.modifiers(self.options.layer).collect()).as_bytes())
    }

    /// Prints a line for each umask, or one line for an event that has none.
    fn compact(&mut self, event: &ListedEvent) -> Outcome {
        let mut umasks: Vec<_> = self.wanted_umasks(event).map(Some).collect();
        if event.umask_count() == 0 && self.is_wanted(event) {
            umasks.push(None);
        }
        for umask in umasks {
            let name = name_of(event, umask);
            match self.start_line(event.pmu, &name, false)? {
                Line::Started => {}
                Line::Skipped => continue,
                Line::Fatal => return self.not_found(),
            }
            if self.options.prints_descriptions {
                write!(self.session.out, "{}\"{}.", self.options.separator, self.library.describe_event(event))?;
                if let Some(umask) = umask {
                    write!(self.session.out, " {}.", self.library.describe_umask(event, umask))?;
                }
                write!(self.session.out, "\"")?;
            }
            writeln!(self.session.out)?;
        }
        Ok(Status::Done)
    }

    /// Prints a line for each set of umasks that libpfm accepts.
    fn combinations(&mut self, event: &ListedEvent) -> Outcome {
        let umasks = event.umask_count();
        if umasks + event.modifiers(self.options.layer).count() > MAX_COMBINED_ATTRIBUTES {
            self.session
                .warn(format_args!("too many umasks, cannot show all combinations for event {}", event.name()))?;
            return Ok(Status::Done);
        }
        // A set has a bit for each umask. The empty set is listed only for an event without umasks.
        let first_set = u128::from(umasks > 0);
        for set in first_set..(1 << umasks) {
            let name = name_of(
                event,
                (0..umasks).filter(|position| set & (1 << position) != 0).filter_map(|position| event.umask(position)),
            );
            match self.start_line(event.pmu, &name, set != 0)? {
                Line::Started => writeln!(self.session.out)?,
                Line::Skipped => {}
                Line::Fatal => return self.not_found(),
            }
        }
        Ok(Status::Done)
    }

    /// Prints a name, with -E after its codes. With -E or `must_encode`, a name that libpfm refuses is left out.
    fn start_line(&mut self, pmu: Pmu, name: &str, must_encode: bool) -> io::Result<Line> {
        let prints_codes = self.options.prints_codes;
        if prints_codes || must_encode {
            let encoded = match self.library.encoded_on(pmu, name) {
                Ok(encoded) => encoded,
                Err(refusal) if refusal.error == Error::NotFound && prints_codes => return Ok(Line::Fatal),
                Err(_) => return Ok(Line::Skipped),
            };
            self.session.trace(|| encoded.verbose())?;
            let columns = if prints_codes { pmu.max_codes() } else { 0 };
            for column in 0..columns {
                if let Some(code) = encoded.codes().get(column) {
                    write!(self.session.out, "{code:#x}")?;
                }
                self.session.out.write_all(self.options.separator.as_bytes())?;
            }
        }
        self.session.out.write_all(name.as_bytes())?;
        Ok(Line::Started)
    }

    fn not_found(&mut self) -> Outcome {
        self.session.fail("encoding failed, try setting env variable LIBPFM_ENCODE_INACTIVE=1")
    }
}

/// What became of a line of the compact form.
enum Line {
    Started,
    Skipped,
    /// The name leads to no event, which ends libpfm's program.
    Fatal,
}

fn name_of<'e>(event: &ListedEvent, umasks: impl IntoIterator<Item = ListedUmask<'e>>) -> String {
    let mut name = String::with_capacity(128);
    name.extend([event.pmu.name(), "::", event.name()]);
    name.extend(umasks.into_iter().flat_map(|umask| [":", umask.name()]));
    name
}

/// The flags in brackets, each with a space after it.
fn labels(flags: Flags, is_default: bool) -> Option<String> {
    let labels = [
        (flags.has(Flags::NO_MODIFIERS), "[no modifier supported] "),
        (is_default, "[default] "),
        (flags.has(Flags::PRECISE), "[precise] "),
        (flags.has(Flags::HW_SAMPLING), "[hw_smpl] "),
        (flags.has(Flags::SPECULATIVE), "[speculative] "),
        (flags.has(Flags::NON_SPECULATIVE), "[non-speculative] "),
    ];
    let text: String = labels.into_iter().filter(|&(is_set, _)| is_set).map(|(_, label)| label).collect();
    (!text.is_empty()).then_some(text)
}
