//! showevtinfo's command line.

use std::io;
use std::io::Write;

use crate::cli::compat::getopt::getopt;
use crate::cli::compat::session::Session;
use crate::cli::outcome::Status;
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
const DEFAULT_MOST_COMBINED: usize = 18;

pub(super) struct Options<'a> {
    pub patterns: Vec<&'a str>,
    pub is_compact: bool,
    pub encodes: bool,
    pub describes: bool,
    pub names_only: bool,
    /// With -M, the most umasks that an event may have for its combinations to be listed.
    pub most_combined: Option<usize>,
    /// With -s, the bits of the code to sort by.
    pub sort_mask: Option<u64>,
    pub separator: &'a str,
    pub only_precise: bool,
    pub only_default: bool,
    pub layer: Layer,
}

impl<'a> Options<'a> {
    /// The options, or the status with which the program has ended over them.
    pub(super) fn read(session: &mut Session, arguments: &'a [String]) -> io::Result<Result<Self, Status>> {
        let (flags, patterns) = getopt(arguments, "hELsm:MNl:F:x:DO:");
        let mut given = Vec::new();
        for flag in flags {
            match flag {
                Ok(('h', _)) => return session.out.write_all(USAGE.as_bytes()).map(|()| Err(Status::Done)),
                Ok(('m', mask)) if !mask.is_empty() && c_number(mask, Some(16)).is_none() => {
                    session.warn("mask must be in hexadecimal")?;
                    return session.write_to_stderr("\n").map(|()| Err(Status::Failed));
                }
                Ok(flag) => given.push(flag),
                Err(complaint) => {
                    session.complain(&complaint)?;
                    return session.warn("unknown option error").map(|()| Err(Status::Failed));
                }
            }
        }
        let last = |wanted| given.iter().rfind(|(letter, _)| *letter == wanted).map(|&(_, value)| value);
        let has = |letter| last(letter).is_some();
        let filters = given.iter().filter(|(letter, _)| *letter == 'F').flat_map(|(_, flags)| flags.split(','));
        let filters_by =
            |names: [&str; 2]| filters.clone().any(|own| names.iter().any(|name| own.eq_ignore_ascii_case(name)));
        let layer = match last('O') {
            None | Some("none" | "raw" | "pmu") => Layer::Pmu,
            Some("perf") => Layer::Perf,
            Some("perf_ext") => Layer::PerfExtended,
            Some(other) => {
                let complaint =
                    format!("unknown OS layer {}, choose from: none, raw, pmu, perf, perf_ext\n", printable(other));
                return session.write_to_stderr(&complaint).map(|()| Err(Status::Failed));
            }
        };
        let mask = last('m').and_then(|mask| c_number(mask, Some(16))).filter(|&mask| mask != 0);
        let most = last('l').map(leading_byte).filter(|&most| most != 0);
        Ok(Ok(Self {
            patterns: if patterns.is_empty() { vec![".*"] } else { patterns },
            is_compact: has('L') || has('E'),
            encodes: has('E'),
            describes: has('D'),
            names_only: has('N'),
            most_combined: (has('M') && !has('s')).then(|| most.map_or(DEFAULT_MOST_COMBINED, usize::from)),
            sort_mask: has('s').then(|| mask.unwrap_or(u64::MAX)),
            separator: last('x').unwrap_or("\t"),
            only_precise: filters_by(["precise", "pebs"]),
            only_default: filters_by(["default", "dfl"]),
            layer,
        }))
    }
}

/// `atoi`, stored in a byte.
fn leading_byte(text: &str) -> u8 {
    let text = text.trim_start();
    let end = text.char_indices().find(|&(at, c)| !(c.is_ascii_digit() || at == 0 && "+-".contains(c)));
    c_number(&text[..end.map_or(text.len(), |(at, _)| at)], Some(10)).unwrap_or(0) as u8
}
