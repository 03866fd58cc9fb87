//! Tells our options from libpfm's, so that clap reads ours and leaves the others as they were typed.

use std::ffi::{OsStr, OsString};
use std::path::Path;

const OPTIONS_WITH_VALUE: [&str; 4] = ["--cpu", "--host", "--tables", "--file"];
const OPTIONS_WITHOUT_VALUE: [&str; 2] = ["--json", "--csv"];

/// libpfm's programs. Each is a command, which a link of the same name also starts.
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

impl Unparsed {
    pub(super) fn words(&self) -> Vec<String> {
        self.arguments.iter().map(|word| word.to_string_lossy().into_owned()).collect()
    }
}

/// Rewrites a call of one of libpfm's programs as `pmuevt PROGRAM OUR_OPTIONS -- ITS_ARGUMENTS`.
///
/// Any other command line is returned as it is.
pub(crate) fn arrange_for_clap(mut arguments: Vec<OsString>) -> Vec<OsString> {
    let link = arguments.first().and_then(|path| Path::new(path).file_name());
    if let Some(program) = link.filter(|name| is_program(name)) {
        arguments.insert(1, program.to_owned());
    }
    let command = command_position(&arguments);
    if !arguments.get(command).is_some_and(|word| is_program(word)) {
        return arguments;
    }

    let mut words = arguments.split_off(command + 1).into_iter();
    let mut for_libpfm = Vec::new();
    while let Some(word) = words.next() {
        if let Some(length) = length_of_our_option(&word) {
            arguments.push(word);
            arguments.extend(words.by_ref().take(length - 1));
        } else if word == "--help" && for_libpfm.is_empty() {
            arguments.push(word);
        } else if word == "--" {
            for_libpfm.push(word);
            for_libpfm.extend(words.by_ref());
        } else {
            for_libpfm.push(word);
        }
    }
    arguments.push("--".into());
    arguments.extend(for_libpfm);
    arguments
}

/// Where the command's name stands, if only the options for every command come before it.
pub(crate) fn command_position(arguments: &[OsString]) -> usize {
    let mut position = 1;
    while let Some(length) = arguments.get(position).and_then(|word| length_of_our_option(word)) {
        position += length;
    }
    position
}

fn is_program(name: &OsStr) -> bool {
    PROGRAMS.iter().any(|&program| name == program)
}

/// If a word starts one of our options, the number of words that the option takes up with its value.
fn length_of_our_option(word: &OsStr) -> Option<usize> {
    let word = word.to_string_lossy();
    if OPTIONS_WITH_VALUE.contains(&&*word) {
        return Some(2);
    }
    let name = word.split('=').next()?;
    (OPTIONS_WITH_VALUE.contains(&name) || OPTIONS_WITHOUT_VALUE.contains(&name)).then_some(1)
}
