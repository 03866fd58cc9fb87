//! Says why a name did not resolve, and what to try.

use std::sync::Arc;

use itertools::Itertools;

use super::attributes::unknown_attribute;
use super::list::SectionKind;
use super::other_names::other_tools_sections;
use super::reconcile::models_with_libpfm_name;
use super::resolver::Resolver;
use super::tool_lists::{LikwidEvent, LikwidList};
use crate::catalog::{
    Alias, Architectural, Entry, Generic, Model, ModelSet, Recipe, Tables, models_with, renames, similar_name,
};
use crate::diagnostic::{Code, Diagnostic, did_you_mean, listed};
use crate::machine::{Pmu, Target};
use crate::order::Ordered;
use crate::syntax::Word;

const MOST_SUB_EVENTS: usize = 24;

impl Resolver<'_> {
    /// `name` is the words without the attributes at their end. `libpfm_error` is there if libpfm has the event.
    pub(super) fn unknown_name(&self, words: &[Word], name: Word, libpfm_error: Option<Diagnostic>) -> Diagnostic {
        let family = words[0];
        if family.text.is_empty() {
            let error = family.error(Code::Syntax, "an event's name is missing here");
            return error.with_help("modifiers follow a name, as in cycles:u");
        }
        if let Some(error) = self.unpublished_alias(name) {
            return error;
        }
        let name_length = words.iter().take_while(|word| word.span().end <= name.span().end).count();
        let parts = &words[1..name_length];
        let sub_events = self.sub_events(family.text);
        let is_known = |word: Word| {
            sub_events.iter().flat_map(|sub_event| sub_event.split('.')).any(|part| word.is(part))
                || self.is_attribute(word)
                || self.is_libpfm_umask(family, word)
        };
        let unknown_word = parts.iter().copied().find(|&word| !is_known(word));
        if let Some(word) = unknown_word
            && !word.follows_dot()
            && self.follows_whole_name(words, word, !sub_events.is_empty())
        {
            return unknown_attribute(word);
        }

        // libpfm's error tells more where the vendor lacks the family, or the words are known and do not go together.
        if let Some(error) = libpfm_error {
            let is_on_modifier = error.place().is_some_and(|(_, span)| span.start > name.span().end);
            if sub_events.is_empty() || unknown_word.is_none() && (!parts.is_empty() || is_on_modifier) {
                return error;
            }
        }

        let title = self.target.cpu_model().title();
        let error = if sub_events.is_empty() {
            name.error(Code::UnknownEvent, format!("{title} has no event `{name}`"))
        } else if let (Some(&first), Some(&last)) = (parts.first(), parts.last()) {
            let sub_event = first.through(last);
            sub_event.error(Code::UnknownEvent, format!("{family} has no sub-event `{sub_event}` on {title}"))
        } else {
            let error = name.error(Code::NeedsSubEvent, format!("{name} needs a sub-event"));
            return error.with_help(sub_events_help(family.text, &sub_events));
        };
        let hints = self.hints(name, family, &sub_events);
        if !hints.is_empty() {
            return hints.into_iter().fold(error, Diagnostic::with_help);
        }
        if matches!(parts, [second] if !second.follows_dot()) && !name.text.contains(char::is_uppercase) {
            return error
                .with_help("if it is a tracepoint, it resolves only on its own host, with read access to tracefs");
        }
        error.with_help("`pmuevt search WORD...` finds events by topic")
    }

    /// Whether some of the words before this one are an event's whole name.
    fn follows_whole_name(&self, words: &[Word], word: Word, has_sub_events: bool) -> bool {
        let before = words.iter().take_while(|earlier| earlier.span().end < word.span().start);
        // After a family that has sub-events, the word was more likely meant as one of those.
        let mut names = before.skip(usize::from(has_sub_events)).map(|&last| words[0].through(last).text);
        names.any(|name| {
            self.spelt_loosely(name).is_some()
                || Architectural::named(name).is_some()
                || Generic::named(name).is_some()
                || Tables::software(self.target.cpu_model()).has(name)
        })
    }

    fn hints(&self, name: Word, family: Word, sub_events: &[&str]) -> Vec<String> {
        if let Some(Recipe { name, .. }) = Recipe::named(name.text) {
            return vec![format!(
                "it is a recipe; count it with `pmuevt stat -M {name}`, or see `pmuevt recipe {name}`"
            )];
        }
        if let Some(hint) = self.in_spelling_of_tool(name) {
            return vec![hint];
        }
        let mut hints = Vec::new();
        let elsewhere: ModelSet =
            models_with(name.text).iter().chain(models_with_libpfm_name(name.text).iter()).collect();
        if !elsewhere.is_empty() {
            hints.push(format!("it is an event of {}", listed(elsewhere.iter(), 12)));
        }
        let counterpart = self.similar_event(name).or_else(|| self.named_so_on_relative(name, elsewhere));
        hints.extend(counterpart.or_else(|| self.longer_family(name)).or_else(|| self.near_names(name)));
        if !sub_events.is_empty() {
            hints.push(sub_events_help(family.text, sub_events));
        }
        if name.text.bytes().all(|byte| byte.is_ascii_hexdigit()) {
            hints.push(format!("for a raw code, write r{name}"));
        }
        if self.target.table_metrics().any(|metric| name.is(metric.name())) {
            hints.push(format!("it is a metric; see `pmuevt metric {name}`"));
        }
        if family.is("mem") {
            hints.push("a breakpoint is mem:ADDRESS/LENGTH:rwx, as in mem:0x1000/8:w".to_owned());
        }
        hints
    }

    /// For a name that Linux has on this model, but not on this host.
    fn unpublished_alias(&self, name: Word) -> Option<Diagnostic> {
        let has_alias =
            |core: &&Arc<Pmu>| Alias::built_in(core.model(), core.family()).any(|alias| name.is(&alias.name));
        let core = self.target.cores().iter().filter(|core| core.is_present()).find(has_alias)?;
        let message = format!("this host has no event `{name}`: {}", self.target.why_unpublished());
        Some(name.error(Code::UnknownEvent, message).with_help(format!("Linux has it on {}", core.model().title())))
    }

    /// For a name that only libpfm, LIKWID or PAPI has on this CPU, with other separators than were typed.
    fn in_spelling_of_tool(&self, name: Word) -> Option<String> {
        let tools = [(SectionKind::Likwid, "LIKWID"), (SectionKind::Libpfm, "libpfm"), (SectionKind::Papi, "PAPI")];
        tools.into_iter().find_map(|(kind, tool)| {
            let is_wanted = |other: &str| other != name.text && similar_name(other, name.text);
            let sections = other_tools_sections(self.target, &[kind], &is_wanted, &|_| true);
            let listed = sections.first()?.events.first()?;
            let event = listed.encoding.as_ref().ok()?;
            Some(format!("{tool} has it as {}, which is {}", listed.name, event.hardware_name()))
        })
    }

    /// For a name that LIKWID or libpfm has only on another CPU of the same vendor. `listed_on` has the models that the help names already.
    fn named_so_on_relative(&self, name: Word, listed_on: ModelSet) -> Option<String> {
        let own = self.target.cpu_model();
        let in_libpfm = models_with_libpfm_name(name.text);
        let has_name = |&model: &Model| {
            in_libpfm.contains(model)
                || LikwidList::of(model).is_some_and(|list| list.named(name.text).next().is_some())
        };
        let relatives = Model::all().filter(|&model| model != own && model.has_same_driver(own)).filter(has_name);
        let nearest = relatives.min_by_key(|model| model.position().abs_diff(own.position()))?;
        let relative = Target::for_model(nearest);
        let mut resolver = Resolver::new(&relative);
        let events = resolver.in_likwid(name, None).or_else(|| resolver.libpfm(name, &name.split(b":.")))?.ok()?;
        let entries = events.iter().flat_map(|event| event.entry.into_iter().chain(event.entries_with_code()));
        let mut names = entries.flat_map(|entry| renames::spellings(entry.name()));
        Some(match names.find_map(|(other, _)| self.vendor(&other)?.ok()) {
            Some(here) => {
                format!("on {nearest}, that is another tool's name for the event that is {} here", here[0].name)
            }
            None if !listed_on.is_empty() => return None,
            None => format!(
                "another tool has it on {nearest} as {}; that code may count something else here",
                events.first()?.raw_code()
            ),
        })
    }

    /// What follows `FAMILY.` in the names of the vendor's events, sorted.
    fn sub_events(&self, family: &str) -> Vec<&'static str> {
        let start = format!("{family}.");
        self.names_starting(&start).map(|name| &name[start.len()..]).ordered().dedup().collect()
    }

    fn names_starting(&self, start: &str) -> impl Iterator<Item = &'static str> {
        self.target.tables().flat_map(move |tables| tables.entries_starting(start)).map(Entry::name)
    }

    fn similar_event(&self, name: Word) -> Option<String> {
        let equivalents = renames::equivalents(name.text);
        let events = equivalents.iter().find_map(|(other, _)| self.spelt_loosely(other)?.ok())?;
        Some(format!("the nearest here is {}, which does not count quite the same", events[0].name))
    }

    /// For the start of a name, such as `FP_ARITH`.
    fn longer_family(&self, start: Word) -> Option<String> {
        let start = format!("{start}_");
        let names = self.names_starting(&start);
        let families: Vec<_> = names.filter_map(|name| name.split('.').next()).ordered().dedup().collect();
        let with_sub_events = families.iter().map(|family| (family, self.sub_events(family)));
        let (largest, sub_events) = with_sub_events.max_by_key(|(_, sub_events)| sub_events.len())?;
        let mut lines = Vec::new();
        if families.len() > 1 || sub_events.is_empty() {
            lines.push(format!("these names start with it: {}", listed(&families, 6)));
        }
        if !sub_events.is_empty() {
            lines.push(sub_events_help(largest, &sub_events));
        }
        Some(lines.join("\n"))
    }

    fn near_names(&self, name: Word) -> Option<String> {
        let target = self.target;
        let mut names = vec!["cycles", "branches"];
        names.extend(Architectural::all().map(|event| event.name.as_str()));
        names.extend(target.entries().filter(|entry| !entry.is_deprecated()).map(Entry::name));
        for tables in target.cores()[0].common_tables().into_iter().chain([Tables::software(target.cpu_model())]) {
            names.extend(tables.entries().map(Entry::name));
        }
        let (generic_names, pmus): (Vec<_>, _) = (Generic::all().map(Generic::name).collect(), target.pmus());
        // The names so far are static, and those that follow are borrowed.
        let mut names: Vec<&str> = names;
        names.extend(generic_names.iter().map(String::as_str));
        // Reading every alias of every box on a host would be slow.
        for pmu in pmus.iter().filter(|pmu| pmu.is_core() || !pmu.is_present()) {
            names.extend(pmu.aliases().iter().map(|alias| &*alias.name));
        }
        // Most of LIKWID's names repeat the vendor's, so they are tried only if none of those is near.
        let mut help = did_you_mean(name.text, names);
        if help.is_empty() {
            let likwids = LikwidList::of(target.cpu_model()).into_iter().flat_map(LikwidList::events);
            help = did_you_mean(name.text, likwids.filter(|row| row.terms().is_some()).map(LikwidEvent::name));
        }
        (!help.is_empty()).then_some(help)
    }
}

fn sub_events_help(family: &str, sub_events: &[&str]) -> String {
    let mut help = format!("{family} has {}", listed(sub_events, MOST_SUB_EVENTS));
    if sub_events.len() > MOST_SUB_EVENTS + 1 {
        help += &format!("; `pmuevt list '{family}.*'` has them all");
    }
    help
}
