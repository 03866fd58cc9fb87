//! showevtinfo's command line.

use std::collections::HashMap;
use std::io::Write;

use crate::cli::compat::getopt::getopt;
use crate::cli::compat::session::Session;
use crate::cli::outcome::{Outcome, Status};
use crate::diagnostic::printable;
use crate::libpfm::{Layer, c_number};

const USAGE: &str = "\
showevtinfo [-L] [-E] [-h] [-s] [-m mask]
-L\t\tlist one event per line (compact mode)
-E\t\tlist one event per line with encoding (compact mode)
-M\t\tdisplay all valid unit masks combination (use with -L or -E)
-h\t\tget help
-s\t\tsort event by PMU and by code based on -m mask
-l\t\tmaximum number of umasks to list all combinations (default: 18)
-F\t\tshow only events and attributes with certain flags (precise,...)
-m mask\t\thexadecimal event code mask, bits to match when sorting
-x sep\t\tuse sep as field separator in compact mode
-D\t\t\tprint event description in compact mode
-O os\t\tshow attributes for the specific operating system
";
const DEFAULT_MAX_COMBINED_UMASKS: usize = 18;

pub(super) struct Options<'a> {
    pub patterns: Vec<&'a str>,
    /// With -L or -E, each event and umask takes one line.
    pub is_compact: bool,
    /// With -E, each line starts with the codes.
    pub prints_codes: bool,
    /// With -D, each line ends with the descriptions.
    pub prints_descriptions: bool,
    /// With -N, only the events' names are printed.
    pub names_only: bool,
    /// With -M, the most umasks that an event may have for its combinations to be listed.
    pub max_combined_umasks: Option<usize>,
    /// With -s, the bits of the code to sort by.
    pub sort_mask: Option<u64>,
    pub separator: &'a str,
    pub only_precise: bool,
    pub only_default: bool,
    pub layer: Layer,
}

/// Why the program ends before it lists anything.
pub(super) enum EarlyExit<'a> {
    Help,
    /// It holds getopt's complaint.
    BadOption(String),
    BadMask,
    UnknownLayer(&'a str),
}

impl EarlyExit<'_> {
    /// Prints what libpfm's program prints.
    pub(super) fn report(self, session: &mut Session) -> Outcome {
        match self {
            Self::Help => {
                session.out.write_all(USAGE.as_bytes())?;
                return Ok(Status::Done);
            }
            Self::BadOption(complaint) => {
                session.complain(&complaint)?;
                session.warn("unknown option error")?;
            }
            Self::BadMask => {
                session.warn("mask must be in hexadecimal")?;
                session.write_to_stderr("\n")?;
            }
            Self::UnknownLayer(name) => {
                let name = printable(name);
                let message = format!("unknown OS layer {name}, choose from: none, raw, pmu, perf, perf_ext\n");
                session.write_to_stderr(&message)?;
            }
        }
        Ok(Status::Failed)
    }
}

impl<'a> Options<'a> {
    pub(super) fn parse(arguments: &'a [String]) -> Result<Self, EarlyExit<'a>> {
        let (flags, patterns) = getopt(arguments, "hELsm:MNl:F:x:DO:");
        // The last value of an option wins, except that those of -F add up.
        let (mut values, mut filters) = (HashMap::new(), Vec::new());
        for flag in flags {
            match flag.map_err(EarlyExit::BadOption)? {
                ('h', _) => return Err(EarlyExit::Help),
                ('m', mask) if !mask.is_empty() && c_number(mask, Some(16)).is_none() => {
                    return Err(EarlyExit::BadMask);
                }
                ('F', names) => filters.extend(names.split(',')),
                (letter, value) => _ = values.insert(letter, value),
            }
        }
        let value = |letter| values.get(&letter).copied();
        let has = |letter| values.contains_key(&letter);
        let has_filter = |name: &str| filters.iter().any(|filter| filter.eq_ignore_ascii_case(name));
        let layer = match value('O') {
            None | Some("none" | "raw" | "pmu") => Layer::Pmu,
            Some("perf") => Layer::Perf,
            Some("perf_ext") => Layer::PerfExtended,
            Some(other) => return Err(EarlyExit::UnknownLayer(other)),
        };
        // To libpfm, a mask or a limit of 0 means the default.
        let mask = value('m').and_then(|mask| c_number(mask, Some(16))).filter(|&mask| mask != 0);
        let limit = value('l').map(atoi_as_byte).filter(|&limit| limit != 0);
        let limit = limit.map_or(DEFAULT_MAX_COMBINED_UMASKS, usize::from);
        Ok(Self {
            patterns: if patterns.is_empty() { vec![".*"] } else { patterns },
            is_compact: has('L') || has('E'),
            prints_codes: has('E'),
            prints_descriptions: has('D'),
            names_only: has('N'),
            max_combined_umasks: (has('M') && !has('s')).then_some(limit),
            sort_mask: has('s').then(|| mask.unwrap_or(u64::MAX)),
            separator: value('x').unwrap_or("\t"),
            only_precise: has_filter("precise") || has_filter("pebs"),
            only_default: has_filter("default") || has_filter("dfl"),
            layer,
        })
    }
}

/// libpfm reads the limit with C's `atoi`, which ignores what follows the digits, and stores it in a byte.
fn atoi_as_byte(text: &str) -> u8 {
    let text = text.trim_start();
    let unsigned = text.strip_prefix(['+', '-']).unwrap_or(text);
    let rest = unsigned.trim_start_matches(|character: char| character.is_ascii_digit());
    c_number(&text[..text.len() - rest.len()], Some(10)).unwrap_or(0) as u8
}
