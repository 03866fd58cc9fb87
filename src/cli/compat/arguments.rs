//! Tells our own options from libpfm's, and reads those as C's getopt does.

use std::ffi::OsString;
use std::path::Path;

use clap::Parser;

use crate::cli::context::Options;

const WITH_VALUE: [&str; 4] = ["--cpu", "--host", "--tables", "--file"];
const WITHOUT_VALUE: [&str; 2] = ["--json", "--csv"];

/// The commands that a link of the same name starts.
pub(crate) const PROGRAMS: [&str; 3] = ["check_events", "showevtinfo", "evt2raw"];

#[derive(clap::Args)]
#[command(disable_help_flag = true)]
pub(crate) struct Unparsed {
    /// Print help
    #[arg(long, action = clap::ArgAction::Help)]
    help: (),
    #[arg(hide = true, trailing_var_arg = true, allow_hyphen_values = true)]
    arguments: Vec<OsString>,
}

#[derive(Parser)]
#[command(name = "pmuevt", no_binary_name = true)]
struct Own {
    #[command(flatten)]
    options: Options,
}

pub(super) struct Arguments {
    /// What the program was started as, which getopt puts before its complaints.
    pub started_as: String,
    /// Our options, if one stands among libpfm's arguments, where clap has not looked.
    pub options: Option<Options>,
    pub rest: Vec<String>,
}

impl Arguments {
    pub(super) fn of(program: &str) -> Self {
        let mut words = std::env::args_os();
        let link = words.next().filter(|path| Path::new(path).file_name() == Some(program.as_ref()));
        let (mut own, mut rest, mut is_late) = (Vec::<OsString>::new(), Vec::new(), false);
        let mut has_begun = link.is_some();
        while let Some(word) = words.next() {
            let text = word.to_string_lossy().into_owned();
            let name = text.split('=').next().unwrap_or_default();
            if WITH_VALUE.contains(&name) || WITHOUT_VALUE.contains(&name) {
                own.push(word);
                own.extend(WITH_VALUE.contains(&text.as_str()).then(|| words.next()).flatten());
                is_late |= !rest.is_empty();
            } else if !std::mem::replace(&mut has_begun, true) {
                // This is the command's name.
            } else if text == "--" {
                rest.push(text);
                rest.extend(words.by_ref().map(|word| word.to_string_lossy().into_owned()));
            } else {
                rest.push(text);
            }
        }
        let started_as = link.map_or_else(|| program.to_owned(), |path| path.to_string_lossy().into_owned());
        Self { started_as, options: is_late.then(|| Own::parse_from(own).options), rest }
    }
}

/// An option's letter and its value, or getopt's complaint.
pub(super) type Flag<'a> = Result<(char, &'a str), String>;

/// The options, in order, and the operands. In `letters`, a colon follows each option that takes a value.
pub(super) fn getopt<'a>(words: &'a [String], letters: &str) -> (Vec<Flag<'a>>, Vec<&'a str>) {
    let (mut flags, mut operands) = (Vec::new(), Vec::new());
    let mut words = words.iter().map(String::as_str);
    while let Some(word) = words.next() {
        match word.strip_prefix('-') {
            Some("-") => operands.extend(words.by_ref()),
            Some("") | None => operands.push(word),
            Some(cluster) => {
                for (at, letter) in cluster.char_indices() {
                    let known = letters.split_once(letter).filter(|_| letter != ':');
                    match known.map(|(_, after)| after.starts_with(':')) {
                        None => flags.push(Err(format!("invalid option -- '{letter}'"))),
                        Some(false) => flags.push(Ok((letter, ""))),
                        Some(true) => {
                            let value =
                                Some(&cluster[at + 1..]).filter(|rest| !rest.is_empty()).or_else(|| words.next());
                            let missing = || format!("option requires an argument -- '{letter}'");
                            flags.push(value.map(|value| (letter, value)).ok_or_else(missing));
                            break;
                        }
                    }
                }
            }
        }
    }
    (flags, operands)
}
