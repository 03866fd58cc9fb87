//! Names that are not the table's own: other tools' spellings, and other CPUs' names. Each says what it resolved to.

use itertools::Itertools;

use super::likwid::counter_in;
use super::resolver::{Resolved, Resolver};
use crate::catalog::{Entry, Generic, models_with, renames, similar_name};
use crate::diagnostic::{Code, listed};
use crate::event::{Event, Source};
use crate::machine::Packed;
use crate::order::Order;
use crate::syntax::Word;

impl Resolver<'_> {
    /// `attributes` may hold a LIKWID counter, which tells one box's event from another's.
    pub(super) fn in_other_spelling(&mut self, name: Word, attributes: &[Word]) -> Option<Resolved> {
        if let Some(found) = self.in_likwid(name, counter_in(attributes)).or_else(|| self.papi_preset(name)) {
            return Some(found);
        }
        let found = self
            .spelt_loosely(name.text)
            .or_else(|| self.in_simpleperf(name.text))
            .or_else(|| self.precise_variant(name.text))
            .or_else(|| self.on_offcore_register(name.text))
            .or_else(|| self.with_underscores(name))
            .or_else(|| self.likwid_offcore(name.text))
            .or_else(|| self.likwid_uncore(name.text, attributes));
        let Some(found) = found else { return self.renamed(name) };
        let found = found.and_then(|events| unambiguous(name, events));
        if let Ok(events) = &found {
            self.note_loose_match(name.text, &events[0]);
        }
        Some(found)
    }

    /// Another CPU's name for an event of this one.
    fn renamed(&mut self, name: Word) -> Option<Resolved> {
        let (found, difference) =
            renames::spellings(name.text).into_iter().skip(1).find_map(|(other, difference)| {
                Some((self.spelt_loosely(&other).or_else(|| self.sysfs(Word::whole(&other)))?, difference))
            })?;
        let found = found.and_then(|events| unambiguous(name, events));
        if let Ok(events) = &found {
            let title = self.target.cpu_model().title();
            let message = format!("{title} has no {name}; its name for that event is {}", events[0].name);
            let mut warning = name.warning(Code::Renamed, message).with_help(difference.unwrap_or_default());
            let models = models_with(name.text);
            if !models.is_empty() {
                warning = warning.with_help(format!("{name} is the name on {}", listed(models.iter(), 6)));
            }
            self.add_diagnostic(warning);
        }
        Some(found)
    }

    /// LIKWID's and ocperf's names have underscores where the table has dots.
    pub(super) fn spelt_loosely(&self, name: &str) -> Option<Resolved> {
        self.vendor(name).or_else(|| self.vendor_events(|tables| tables.named_loosely(name)))
    }

    /// VTune's and ocperf's `_PS` asks for precise sampling.
    fn precise_variant(&self, name: &str) -> Option<Resolved> {
        let (plain, _) = name.rsplit_once('_').filter(|(_, suffix)| suffix.eq_ignore_ascii_case("ps"))?;
        let precise = |event: Event| Event { modifiers: event.modifiers.with("pp"), ..event };
        Some(self.spelt_loosely(plain)?.map(|events| events.into_iter().map(precise).collect()))
    }

    /// ocperf and old VTune add `_0` or `_1` for the offcore register, which the kernel picks by itself.
    fn on_offcore_register(&self, name: &str) -> Option<Resolved> {
        let is_offcore = |event: &Event| event.entry.is_some_and(|entry| entry.second_offcore_code().is_some());
        let events = self.spelt_loosely(name.strip_suffix("_0").or(name.strip_suffix("_1"))?)?.ok()?;
        events.iter().all(is_offcore).then_some(Ok(events))
    }

    /// `cache_misses` and `task_clock`. Only main names count, or `L2_MISS` would be a miss of the last level.
    fn with_underscores(&mut self, name: Word) -> Option<Resolved> {
        let dashed = name.text.replace('_', "-");
        let is_main = Generic::named(&dashed).is_none_or(|generic| generic.name().eq_ignore_ascii_case(&dashed));
        (is_main && dashed != name.text).then(|| self.software_or_generic(Word::whole(&dashed)))?
    }

    /// simpleperf writes Arm's events as `raw-l1d-cache-refill`.
    fn in_simpleperf(&self, name: &str) -> Option<Resolved> {
        let name = name.strip_prefix("raw-")?.replace('-', "_");
        self.spelt_loosely(&name).or_else(|| self.armv8_common(&name))
    }

    /// LIKWID leaves out the `UNC_M_` and its like. This serves the CPUs and the names that its lists lack.
    fn likwid_uncore(&self, name: &str, attributes: &[Word]) -> Option<Resolved> {
        let pmus = counter_in(attributes).map(|counter| counter.pmus);
        let fits = |entry: &Entry| {
            let short = entry.name().strip_prefix("UNC_").and_then(|rest| rest.split_once('_'));
            short.is_some_and(|(_, short)| similar_name(short, name))
                && pmus.is_none_or(|pmus| pmus.iter().any(|pmu| entry.pmu().starts_with(pmu)))
        };
        self.vendor_events(|tables| tables.entries().filter(fits).collect())
    }

    /// LIKWID's `OFFCORE_RESPONSE_0_OPTIONS` takes its mask from MATCH0 and MATCH1.
    pub(super) fn likwid_offcore(&self, name: &str) -> Option<Resolved> {
        let register = ["OFFCORE_RESPONSE_0_OPTIONS", "OFFCORE_RESPONSE_1_OPTIONS"]
            .iter()
            .position(|known| similar_name(known, name))?;
        let events = self.target.cores().iter().map(|core| {
            let entry = core.offcore_entry()?;
            let code = if register == 1 {
                entry.second_offcore_code()?
            } else {
                core.format().pack(entry.terms()).ok()?.config[0]
            };
            let mut packed = Packed::words(&[code]);
            core.format().prefer(&mut packed, "offcore_rsp");
            Some(Event::new(format!("OFFCORE_RESPONSE_{register}_OPTIONS"), Source::Vendor, core, packed))
        });
        events.collect::<Option<_>>().map(Ok)
    }
}

/// async-profiler separates terms with colons, since a comma would end its argument. Only a label may hold a colon.
pub(super) fn split_at_colons<'a>(terms: &[Word<'a>]) -> Vec<Word<'a>> {
    let starts_with_field =
        |term: &Word| term.split_once(b'=').is_some_and(|(key, _)| ["event", "umask", "config"].contains(&key.text));
    terms.iter().flat_map(|term| if starts_with_field(term) { term.split(b":") } else { vec![*term] }).collect()
}

/// Keeps one event for each PMU, unless the candidates differ in their codes.
fn unambiguous(name: Word, mut events: Vec<Event>) -> Resolved {
    let compete = |a: &Event, b: &Event| a.pmu.name() == b.pmu.name() || !a.pmu.is_core() || !b.pmu.is_core();
    if events.iter().any(|a| events.iter().any(|b| compete(a, b) && !a.has_same_code(b))) {
        let candidates = listed(events.iter().map(|event| &event.name), 8);
        let error = name.error(Code::AmbiguousEvent, format!("{name} can be {candidates}, which have different codes"));
        return Err(error.with_help("write the one that you mean"));
    }
    events.order_by_key(|event| event.entry.is_some_and(Entry::is_deprecated));
    Ok(events.into_iter().unique_by(|event| event.pmu.name().to_owned()).collect())
}
