//! The one place where a value that the user gives goes into an event's config words.

use std::fmt::Write;
use std::sync::Arc;

use crate::catalog::PmuKind;
use crate::diagnostic::{Code, Diagnostic, listed};
use crate::event::{Event, EventCode, Source};
use crate::machine::{Misfit, Pmu};
use crate::syntax::{Attribute, Word};
use crate::table::Bits;

/// libpfm's qualified strings spell these out as 0 even for a CPU that lacks them.
const HARMLESS_AT_ZERO: [&str; 5] = ["any", "in_tx", "in_tx_cp", "eq", "fe_thres"];

/// A value for some bits of a config word.
struct Assignment<'a> {
    /// The field, under the driver's name for it.
    name: &'a str,
    bits: Bits,
    value: u64,
    /// The value, in its place in the word.
    placed: u64,
    word: Word<'a>,
}

/// A user's value replaces the table's. (perf would OR them.) Two values of the user's for one field are an error.
pub(super) fn set_fields(event: &mut Event, attributes: &[(Attribute, Word)]) -> Result<(), Diagnostic> {
    let pmu = Arc::clone(&event.pmu);
    let assignments = assignments(&pmu, attributes)?;
    let Some(first) = assignments.first() else { return Ok(()) };
    let EventCode::Config(before) = event.code else {
        let message = format!("the code behind {} is not known here, so its fields cannot be set", event.name);
        return Err(first.word.error(Code::UnknownTerm, message));
    };

    let mut packed = before;
    for assignment in &assignments {
        let earlier = assignment.bits.gather(&before.config);
        if event.source == Source::Raw && earlier != 0 && earlier != assignment.value {
            return Err(given_twice(assignment, earlier));
        }
        packed.config[assignment.bits.word] &= !assignment.bits.mask;
    }
    // Fields can overlap, so none is filled until all are cleared.
    for assignment in &assignments {
        packed.config[assignment.bits.word] |= assignment.placed;
        pmu.format().prefer(&mut packed, assignment.name);
    }
    event.code = EventCode::Config(packed);

    let mut changed: Vec<&str> = Vec::new();
    for assignment in &assignments {
        if assignment.bits.gather(&before.config) != assignment.value && !changed.contains(&assignment.name) {
            changed.push(assignment.name);
        }
    }
    if !changed.is_empty() && pmu.kind() == PmuKind::Software {
        event.name = "".into();
    }
    if event.source != Source::Raw {
        for name in changed {
            let _ = write!(event.variant, ":{name}={:#x}", pmu.format().get(&packed.config, name));
        }
    }
    Ok(())
}

/// The driver's name for the field that a word sets. The PMU may have no such field.
pub(super) fn field_name<'a>(pmu: &'a Pmu, name: &'a str, word: Word) -> &'a str {
    let format = pmu.format();
    let name = match name {
        // On uncore boxes libpfm's `t` is the threshold.
        "any" if !pmu.is_core() && word.text.starts_with(['t', 'T']) => "thresh",
        "offcore_rsp" if format.has("offmodule_rsp") => "offmodule_rsp",
        name => name,
    };
    let field = format.fields().iter().find(|field| field.name.eq_ignore_ascii_case(name));
    field.or_else(|| format.field(name)).map_or(name, |field| &field.name)
}

fn assignments<'a>(pmu: &'a Pmu, attributes: &[(Attribute<'a>, Word<'a>)]) -> Result<Vec<Assignment<'a>>, Diagnostic> {
    let mut assignments: Vec<Assignment> = Vec::new();
    for &(ref attribute, word) in attributes {
        let (name, bits, value) = match *attribute {
            Attribute::Field(name, value) => {
                let name = field_name(pmu, name, word);
                match pmu.format().bits(name) {
                    Some(bits) => (name, bits, value),
                    None if value == 0 && HARMLESS_AT_ZERO.contains(&name) => continue,
                    None => return Err(word.mark(misfit_error(pmu, Misfit::Unknown(name)))),
                }
            }
            Attribute::Config1 { mask, bits } => ("config1", Bits { word: 1, mask }, bits >> mask.trailing_zeros()),
            _ => continue,
        };
        let too_wide = || word.mark(misfit_error(pmu, Misfit::TooWide { term: name, value, max: bits.max() }));
        let assignment = Assignment { name, bits, value, placed: bits.spread(value).ok_or_else(too_wide)?, word };
        for earlier in &assignments {
            assignment.check_against(earlier)?;
        }
        assignments.push(assignment);
    }
    Ok(assignments)
}

impl Assignment<'_> {
    fn check_against(&self, earlier: &Self) -> Result<(), Diagnostic> {
        if self.bits == earlier.bits && self.value != earlier.value {
            return Err(given_twice(self, earlier.value));
        }
        // A whole word may leave a field at 0 for another term to fill, as in `config=0x412e,cmask=1`.
        let shared = if self.bits.word == earlier.bits.word { self.bits.mask & earlier.bits.mask } else { 0 };
        let (wider, narrower) = if self.bits.max() > earlier.bits.max() { (self, earlier) } else { (earlier, self) };
        if wider.placed & shared != 0 && wider.placed & shared != narrower.placed & shared {
            let message = format!("`{}` and `{}` give different values to the same bits", earlier.word, self.word);
            return Err(self.word.error(Code::RepeatedTerm, message));
        }
        Ok(())
    }
}

fn given_twice(assignment: &Assignment, earlier: u64) -> Diagnostic {
    let Assignment { name, value, word, .. } = assignment;
    word.error(Code::RepeatedTerm, format!("{name} is given twice, as {earlier} and as {value}"))
}

/// Why a PMU does not take a term.
pub(super) fn misfit_error(pmu: &Pmu, misfit: Misfit) -> Diagnostic {
    match misfit {
        Misfit::TooWide { term, value, max } => {
            let hex = if max > 9 { format!(" ({max:#x})") } else { String::new() };
            Diagnostic::error(
                Code::OutOfRange,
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
            Diagnostic::error(Code::UnknownTerm, message).with_help(hint)
        }
    }
}
