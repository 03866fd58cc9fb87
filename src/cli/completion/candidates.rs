//! What can stand at the cursor. An argument's value name says what it takes, so a new command completes unasked.

use std::collections::HashSet;

use clap::{Arg, Command};

use super::line::Line;
use crate::catalog::{Model, same_name};
use crate::cli::compat::PROGRAMS;
use crate::cli::context::Context;
use crate::cli::options::Options;
use crate::event::sections;
use crate::libpfm;
use crate::machine::Target;
use crate::metric::{Recipe, metric_groups};

pub(crate) enum Offer {
    Words(Vec<Candidate>),
    Files,
    Commands,
}

pub(crate) struct Candidate {
    /// The whole word, with what was typed of it.
    pub word: String,
    pub hint: String,
}

pub(crate) fn offer(line: &Line, mut cli: Command) -> Offer {
    cli.build();
    let place = line.place(&cli);
    let mut found =
        Matches { typed: &line.current, start: place.value_start, seen: HashSet::new(), candidates: Vec::new() };
    let kind = place.argument.and_then(|argument| argument.get_value_names()?.first()).map_or("", |name| name.as_str());
    let context = context_of(line);
    match (kind, place.argument) {
        _ if place.takes_options && line.current.starts_with('-') => found.options(place.command),
        (_, None) => found.commands(place.command),
        ("PATH" | "FILE" | "DIR", _) => return Offer::Files,
        ("CMD", _) => return if place.positionals == 0 { Offer::Commands } else { Offer::Files },
        ("MODEL", _) => found.models(),
        ("EVENT" | "EVENTS" | "PATTERN", _) => context.target().into_iter().for_each(|target| found.events(target)),
        (_, Some(argument)) if argument.get_id() == "pmu" => {
            context.target().into_iter().for_each(|target| found.pmus(target))
        }
        ("NAME", _) if place.command.get_name() == "recipe" => found.recipes(),
        ("NAME", _) => context.target().into_iter().for_each(|target| found.metrics(target)),
        _ if PROGRAMS.contains(&place.command.get_name()) => {
            context.target().into_iter().for_each(|target| found.libpfms_events(target, ""));
        }
        (_, Some(argument)) => found.choices(argument),
    }
    Offer::Words(found.candidates)
}

/// The target that the line's own options choose.
fn context_of(line: &Line) -> Context {
    let path = |option| {
        let path = line.value_of(option)?;
        Some(path.strip_prefix("~/").and_then(|rest| Some(std::env::home_dir()?.join(rest))).unwrap_or(path.into()))
    };
    let cpu = line.value_of("--cpu").map(str::to_owned);
    Context::new(Options { cpu, host: path("--host"), tables: path("--tables"), file: None, json: false, csv: false })
}

struct Matches<'a> {
    typed: &'a str,
    /// Where the name that is being completed starts in `typed`.
    start: usize,
    seen: HashSet<String>,
    candidates: Vec<Candidate>,
}

impl Matches<'_> {
    /// What a name adds to the typed text. Case does not matter, and `:` is `.`.
    fn rest<'n>(&self, name: &'n str) -> Option<&'n str> {
        let typed = &self.typed[self.start..];
        name.split_at_checked(typed.len()).filter(|(start, _)| same_name(start, typed)).map(|(_, rest)| rest)
    }

    /// The shells want what was typed left as it is, so the rest follows its case.
    fn add(&mut self, name: &str, hint: impl ToString) {
        // A name from a loaded table must not bring anything that a shell would act on.
        let is_plain = |rest: &&str| rest.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"_-.:/".contains(&byte));
        let Some(rest) = self.rest(name).filter(is_plain) else { return };
        let typed = &self.typed[self.start..];
        let rest = match name.starts_with(&typed.replace(':', ".")) || name.starts_with(typed) {
            true => rest.to_owned(),
            false if typed.contains(|c: char| c.is_ascii_lowercase()) => rest.to_ascii_lowercase(),
            false => rest.to_ascii_uppercase(),
        };
        let word = format!("{}{rest}", self.typed);
        if self.seen.insert(word.clone()) {
            self.candidates.push(Candidate { word, hint: hint.to_string() });
        }
    }

    /// Moves on to the last item of a list.
    fn skip_past(&mut self, separators: &[char]) {
        self.start = self.typed.rfind(separators).map_or(0, |at| at + 1).max(self.start);
    }

    fn options(&mut self, command: &Command) {
        for option in command.get_arguments().filter(|option| !option.is_hide_set()) {
            let name = option
                .get_long()
                .map(|long| format!("--{long}"))
                .or(option.get_short().map(|short| format!("-{short}")));
            if let Some(name) = name.filter(|name| name.starts_with(self.typed)) {
                self.add(&name, option.get_help().cloned().unwrap_or_default());
            }
        }
    }

    fn commands(&mut self, parent: &Command) {
        for command in parent.get_subcommands().filter(|command| !command.is_hide_set()) {
            self.add(command.get_name(), command.get_about().cloned().unwrap_or_default());
        }
    }

    fn choices(&mut self, argument: &Arg) {
        for value in argument.get_possible_values().iter().filter(|value| !value.is_hide_set()) {
            self.add(value.get_name(), value.get_help().cloned().unwrap_or_default());
        }
    }

    fn models(&mut self) {
        for model in Model::all() {
            [model.name()].into_iter().chain(model.aliases()).for_each(|name| self.add(name, model.title()));
        }
    }

    fn recipes(&mut self) {
        self.skip_past(&[',']);
        Recipe::all().iter().for_each(|recipe| self.add(&recipe.name, recipe.question));
    }

    fn metrics(&mut self, target: &Target) {
        self.recipes();
        metric_groups(target).iter().for_each(|group| self.add(group.name, group.description));
        target.table_metrics().for_each(|metric| self.add(metric.name(), metric.brief()));
    }

    fn pmus(&mut self, target: &Target) {
        target.pmus().iter().for_each(|pmu| self.add(pmu.name(), ""));
    }

    fn events(&mut self, target: &Target) {
        self.skip_past(&[',', '{', '/']);
        // After an odd number of slashes, the name stands inside `pmu/.../`.
        let before: Vec<_> = self.typed[..self.start].split('/').collect();
        let pmu = (before.len() % 2 == 0).then(|| before[before.len() - 2].rsplit([',', '{', '=']).next()).flatten();
        let pmu = pmu.and_then(|name| target.pmu(name));
        let is_wanted_pmu = |name: &str| pmu.as_ref().is_none_or(|pmu| name == pmu.name() || name == pmu.family());
        let end = if pmu.is_some() { "/" } else { "" };
        for section in sections(target, &|name| self.rest(name).is_some(), &is_wanted_pmu) {
            for event in section.events.iter().filter(|event| event.encoding.is_ok()) {
                self.add(&format!("{}{end}", event.name), &event.description);
            }
        }
        self.add(&format!("cycles{end}"), "");
        // libpfm has most of the vendor's names over again.
        if self.candidates.is_empty() {
            self.libpfms_events(target, end);
        }
    }

    fn libpfms_events(&mut self, target: &Target, end: &str) {
        libpfm::names(&target.cpu()).for_each(|name| self.add(&format!("{name}{end}"), ""));
    }
}
