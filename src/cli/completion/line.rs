//! A command line that is still being typed.

use clap::{Arg, Command};

pub(crate) struct Line {
    /// The finished words, without the program's name.
    words: Vec<String>,
    /// The word at the cursor, without its quotes.
    pub current: String,
}

/// Where the cursor stands, in clap's terms.
pub(crate) struct Place<'a> {
    pub command: &'a Command,
    /// The argument that the current word is a value of.
    pub argument: Option<&'a Arg>,
    /// The bytes of the current word before that value, as in `--cpu=`.
    pub value_start: usize,
    pub takes_options: bool,
    /// The words before it that are not options, since the command's name or `--`.
    pub positionals: usize,
}

impl Line {
    pub(crate) fn new(text: &str) -> Self {
        // A last letter keeps an empty word at the cursor, and a quote may still be open.
        let split = ["x", "x'", "x\""].into_iter().find_map(|end| shlex::split(&format!("{text}{end}")));
        let mut words = split.unwrap_or_default();
        let mut current = words.pop().unwrap_or_default();
        current.pop();
        Self { words: words.into_iter().skip(1).collect(), current }
    }

    /// The last value of an option such as `--cpu`.
    pub(crate) fn value_of(&self, option: &str) -> Option<&str> {
        let words = &self.words[..self.words.iter().position(|word| word == "--").unwrap_or(self.words.len())];
        words.iter().enumerate().rev().find_map(|(at, word)| match word.strip_prefix(option)? {
            "" => words.get(at + 1).map(String::as_str),
            rest => rest.strip_prefix('='),
        })
    }

    pub(crate) fn place<'a>(&self, cli: &'a Command) -> Place<'a> {
        let (mut command, mut awaited, mut takes_options) = (cli, None, true);
        let mut positionals = 0;
        for word in &self.words {
            if awaited.take().is_some() {
                continue;
            }
            if takes_options && word == "--" {
                (takes_options, positionals) = (false, 0);
            } else if takes_options && word.starts_with('-') {
                awaited = option_with_value(command, word);
            } else if let Some(subcommand) = command.find_subcommand(word) {
                command = subcommand;
            } else {
                positionals += 1;
                takes_options &= !command.get_positionals().any(Arg::is_trailing_var_arg_set);
            }
        }
        let place = Place {
            command,
            argument: awaited,
            value_start: 0,
            positionals,
            takes_options: takes_options && awaited.is_none(),
        };
        if awaited.is_some() {
            return place;
        }
        if takes_options
            && let Some((name, _)) = self.current.split_once('=')
            && name.starts_with("--")
        {
            return Place {
                argument: option_with_value(command, name),
                value_start: name.len() + 1,
                takes_options: false,
                ..place
            };
        }
        let last = command.get_positionals().find(|argument| argument.is_last_set()).filter(|_| !takes_options);
        let repeats = |argument: &Arg| matches!(argument.get_action(), clap::ArgAction::Append);
        let mut usual = command.get_positionals().filter(|argument| !argument.is_last_set()).enumerate();
        let argument = last.or_else(|| Some(usual.find(|&(at, argument)| at == positionals || repeats(argument))?.1));
        Place { argument, ..place }
    }
}

fn option_with_value<'a>(command: &'a Command, word: &str) -> Option<&'a Arg> {
    command.get_arguments().filter(|option| option.get_action().takes_values()).find(|option| {
        match word.strip_prefix("--") {
            Some(long) => option.get_long() == Some(long),
            None => option.get_short().is_some_and(|short| word.len() == 2 && word.ends_with(short)),
        }
    })
}
