//! Says why a name did not resolve, and what to try.

use super::reconcile::models_with_libpfm_name;
use super::resolver::Resolver;
use crate::catalog::{Architectural, Entry, Generic, ModelSet, Tables, models_with, renames, same_name};
use crate::diagnostic::{Code, Diagnostic, did_you_mean, listed};
use crate::syntax::Word;

const MOST_SUB_EVENTS: usize = 24;

/// `name` is the words without the attributes at their end. `refusal` is libpfm's, if it has the event.
pub(crate) fn unknown_name(resolver: &Resolver, words: &[Word], name: Word, refusal: Option<Diagnostic>) -> Diagnostic {
    let target = resolver.target;
    let title = target.cpu_model().title();
    let (event, own_words) = (words[0], words.iter().take_while(|word| word.span().end <= name.span().end).count());
    if event.text.is_empty() {
        return event
            .error(Code::Syntax, "an event's name is missing here")
            .with_help("modifiers follow a name, as in cycles:u");
    }
    let sub_events: Vec<_> = unique(target.entries().filter_map(|entry| after_family(entry, event.text)));
    let is_sub_event = |word: Word| sub_events.iter().any(|own| own.split('.').any(|part| word.is(part)));
    let stranger = words[1..own_words]
        .iter()
        .copied()
        .find(|&word| !is_sub_event(word) && !resolver.is_attribute(word) && !resolver.is_libpfm_umask(event, word));
    // A whole name, and then a word that is neither a sub-event nor a modifier.
    if let Some(word) = stranger.filter(|word| !word.follows_dot()) {
        let before = words.iter().take_while(|own| own.span().end < word.span().start);
        let is_event = |name: Word| resolver.spelt_loosely(name.text).is_some() || is_common_name(resolver, name.text);
        if before
            .enumerate()
            .any(|(position, &last)| (position > 0 || sub_events.is_empty()) && is_event(event.through(last)))
        {
            return unknown_attribute(word);
        }
    }
    let is_on_modifier = |refusal: &Diagnostic| refusal.place().is_some_and(|(_, span)| span.start > name.span().end);
    let is_telling = |refusal: &Diagnostic| {
        sub_events.is_empty() || stranger.is_none() && (own_words > 1 || is_on_modifier(refusal))
    };
    if let Some(refusal) = refusal.filter(is_telling) {
        return refusal;
    }
    let error = if !sub_events.is_empty() && own_words == 1 {
        return name
            .error(Code::NeedsSubEvent, format!("{name} needs a sub-event"))
            .with_help(choices(event, &sub_events));
    } else if !sub_events.is_empty() {
        let rest = words[1].through(words[own_words - 1]);
        rest.error(Code::UnknownEvent, format!("{event} has no sub-event `{rest}` on {title}"))
    } else {
        name.error(Code::UnknownEvent, format!("{title} has no event `{name}`"))
    };
    let elsewhere: ModelSet = models_with(name.text).iter().chain(models_with_libpfm_name(name.text).iter()).collect();
    let hints = [
        (!elsewhere.is_empty()).then(|| format!("it is an event of {}", listed(elsewhere.iter(), 12))),
        similar_here(resolver, name).or_else(|| longer_family(resolver, name)).or_else(|| near(resolver, name)),
        (!sub_events.is_empty()).then(|| choices(event, &sub_events)),
        name.text.bytes().all(|byte| byte.is_ascii_hexdigit()).then(|| format!("for a raw code, write r{name}")),
        target
            .table_metrics()
            .any(|metric| name.is(metric.name()))
            .then(|| format!("it is a metric; see `pmuevt metric {name}`")),
        event.is("mem").then(|| "breakpoints have no code to translate; give them to perf as they are".to_owned()),
    ];
    let error = hints.into_iter().flatten().fold(error, Diagnostic::with_help);
    let is_tracepoint = own_words == 2 && !words[1].follows_dot() && !name.text.contains(char::is_uppercase);
    match error.help() {
        Some(_) => error,
        None if is_tracepoint => {
            error.with_help("if it is a tracepoint, it resolves only on its own host, with read access to tracefs")
        }
        None => error.with_help("`pmuevt search WORD...` finds events by topic"),
    }
}

pub(crate) fn unknown_attribute(word: Word) -> Diagnostic {
    let message = match word.text {
        "" => "a modifier is missing here".to_owned(),
        "c" | "C" | "cmask" | "ldlat" => format!("{word} needs a value, as in {word}=1"),
        _ => format!("`{word}` is not a modifier or a sub-event"),
    };
    word.error(Code::UnknownModifier, message)
        .with_help("the usual modifiers are u (user), k (kernel), c=N (counter mask), i (invert), e (edge), t (any thread) and p (precise)")
}

fn is_common_name(resolver: &Resolver, name: &str) -> bool {
    Architectural::named(name).is_some()
        || Generic::named(name).is_some()
        || !Tables::software(resolver.target.cpu_model()).named(name).is_empty()
}

/// What follows `FAMILY.` in an entry's name.
fn after_family(entry: Entry, family: &str) -> Option<&'static str> {
    entry.name().split_once('.').filter(|(own, _)| same_name(own, family)).map(|(_, rest)| rest)
}

fn unique<'a>(names: impl Iterator<Item = &'a str>) -> Vec<&'a str> {
    let mut names: Vec<_> = names.collect();
    names.sort_unstable();
    names.dedup();
    names
}

fn choices(family: impl std::fmt::Display, sub_events: &[&str]) -> String {
    let all = if sub_events.len() > MOST_SUB_EVENTS + 1 {
        format!("; `pmuevt list '{family}.*'` has them all")
    } else {
        String::new()
    };
    format!("{family} has {}{all}", listed(sub_events, MOST_SUB_EVENTS))
}

fn similar_here(resolver: &Resolver, name: Word) -> Option<String> {
    let mut similar =
        renames::equivalents(name.text).into_iter().filter_map(|(other, _)| resolver.spelt_loosely(&other)?.ok());
    Some(format!("the nearest here is {}, which does not count quite the same", similar.next()?[0].name))
}

/// For the start of a name, such as `FP_ARITH`.
fn longer_family(resolver: &Resolver, name: Word) -> Option<String> {
    let starts = |own: &&str| {
        own.split_at_checked(name.text.len()).is_some_and(|(start, rest)| name.is(start) && rest.starts_with('_'))
    };
    let families =
        unique(resolver.target.entries().map(Entry::name).filter(starts).filter_map(|own| own.split('.').next()));
    let sub_events = |family| unique(resolver.target.entries().filter_map(|entry| after_family(entry, family)));
    let (family, most) = families.iter().map(|family| (family, sub_events(family))).max_by_key(|(_, own)| own.len())?;
    let others = if families.len() > 1 || most.is_empty() {
        format!("names that start so: {}\n", listed(&families, 6))
    } else {
        String::new()
    };
    Some(if most.is_empty() { others.trim_end().to_owned() } else { others + &choices(family, &most) })
}

fn near(resolver: &Resolver, name: Word) -> Option<String> {
    let target = resolver.target;
    let generic: Vec<_> = Generic::all().map(Generic::name).collect();
    let common = target.cores()[0]
        .common_tables()
        .into_iter()
        .chain([Tables::software(target.cpu_model())])
        .flat_map(Tables::entries);
    let entries = target.entries().filter(|entry| !entry.is_deprecated()).chain(common).map(Entry::name);
    let pmus = target.pmus();
    let aliases = pmus
        .iter()
        .filter(|pmu| pmu.is_core() || !pmu.is_present())
        .flat_map(|pmu| pmu.aliases())
        .map(|alias| &*alias.name);
    let others = generic.iter().map(String::as_str).chain(aliases).chain(["cycles", "branches"]);
    let all =
        others.chain(entries.chain(Architectural::all().map(|row| row.name.as_str())).map(|name| -> &str { name }));
    Some(did_you_mean(name.text, all)).filter(|help| !help.is_empty())
}
