//! LIKWID's names and options. Where the vendor has the same name, the vendor's code is used.

use std::sync::Arc;

use super::resolver::{Resolved, Resolver};
use super::tool_lists::{LikwidEvent, LikwidList};
use crate::catalog::{Entry, renames, similar_name};
use crate::diagnostic::{Code, Diagnostic};
use crate::event::{Event, Source, Style, from_alias, from_entry};
use crate::machine::{Packed, Pmu};
use crate::order::Order;
use crate::syntax::{Attribute, LikwidCounter, Word};
use crate::table::{Bits, hex_digits};

/// LIKWID's options that take no value, with Linux's fields.
const SWITCHES: [(&str, &str); 4] = [
    ("IN_TRANS", "in_tx"),
    ("IN_TRANS_ABORTED", "in_tx_cp"),
    ("OCC_EDGEDETECT", "occ_edge"),
    ("OCC_INVERT", "occ_invert"),
];
/// LIKWID's options that take a number, with Linux's fields. Only QPI boxes have those of the last four.
const VALUES: [(&str, &str); 13] = [
    ("CONFIG", "event"),
    ("UMASK", "umask"),
    ("THRESHOLD", "cmask"),
    ("OPCODE", "filter_opc"),
    ("STATE", "filter_state"),
    ("NID", "filter_nid"),
    ("TID", "filter_tid"),
    ("OCCUPANCY", "occ_sel"),
    ("OCC_FILTER", "filter_band0"),
    ("MATCH0", "match0"),
    ("MATCH1", "match1"),
    ("MASK0", "mask0"),
    ("MASK1", "mask1"),
];
/// The bits of a umask that lie in the low half of a register. On recent boxes, MATCH0 gives the others.
const LOW_UMASK: u64 = 0xff;
/// The bits of an offcore response mask that MATCH0 gives. MATCH1 gives the others.
const OFFCORE_REQUEST: u64 = 0xffff;

impl Resolver<'_> {
    /// `NAME:COUNTER:OPTION...`. The counter shows that the name is LIKWID's, so its list is asked before any other.
    pub(super) fn with_likwid_counter(&mut self, words: &[Word]) -> Option<Resolved> {
        let [name, counter, ..] = *words else { return None };
        let counter = counter_in(&[counter])?;
        if name.is("GENERIC_EVENT") {
            let events = self.with_attributes(vec![self.blank_event(counter)?], &words[1..]);
            return Some(events.map(|events| events.into_iter().map(|event| self.finish_raw(event, name)).collect()));
        }
        let events = self.in_likwid(name, Some(counter)).or_else(|| self.likwid_offcore(name.text))?;
        Some(events.and_then(|events| self.with_attributes(events, &words[1..])))
    }

    fn blank_event(&self, counter: LikwidCounter) -> Option<Event> {
        let pmu = match counter.pmus {
            [] => Arc::clone(&self.target.cores()[0]),
            pmus => pmus.iter().find_map(|name| self.target.pmu(name))?,
        };
        Some(Event::new("", Source::Raw, &pmu, Packed::default()))
    }

    /// A name in LIKWID's list for the CPU. Without a counter, it must be in upper case, as LIKWID has it.
    pub(super) fn in_likwid(&mut self, name: Word, counter: Option<LikwidCounter>) -> Option<Resolved> {
        // The events named `_OPTIONS` have no code until their options give one. LIKWID knows no CPU with several core types.
        if name.text.ends_with("_OPTIONS") || self.target.is_hybrid() {
            return None;
        }
        let fits = |row: &LikwidEvent| match counter {
            Some(counter) => row.pmu().is_empty() || counter.fits(row.pmu(), row.is_core()),
            None => name.text == row.name(),
        };
        let row = LikwidList::of(self.target.cpu_model())?.named(name.text).find(fits)?;
        let event = self.likwid_event(row).and_then(|event| with_box(event, row, counter));
        let event = event.map_err(|error| name.mark(error));
        if let Ok(event) = &event
            && event.name != row.name()
        {
            self.note_loose_match(name.text, event);
        }
        Some(event.map(|event| vec![event]))
    }

    fn likwid_event(&mut self, row: LikwidEvent) -> Result<Event, Diagnostic> {
        let pmu = match row.pmu() {
            "" => None,
            "cpu" => Some(Arc::clone(&self.target.cores()[0])),
            name => self.target.pmu(name),
        };
        let pmu = pmu.ok_or_else(|| not_in_linux(row))?;
        let mut namesakes: Vec<_> =
            namesakes_on(&pmu, row).into_iter().filter_map(|entry| from_entry(&pmu, entry).ok()).collect();
        let likwids = event_of_likwid(&pmu, row);
        let differs = |vendors: &Event| likwids.as_ref().is_some_and(|likwids| !counts_the_same(likwids, vendors));
        namesakes.order_by_key(|event| (differs(event), event.entry.is_some_and(Entry::is_deprecated), event.words()));
        let Some(vendors) = namesakes.into_iter().next() else {
            return Ok(self.under_vendors_name(likwids.ok_or_else(|| not_in_linux(row))?));
        };
        if let Some(likwids) = &likwids
            && differs(&vendors)
        {
            let (theirs, ours) = (code_of(likwids), code_of(&vendors));
            let message = format!("LIKWID gives {theirs}; the vendor's table gives {ours}, and is used");
            self.add_diagnostic(Diagnostic::warning(Code::LikwidDiffers, message).about(row.name()));
        }
        Ok(vendors)
    }

    /// An event whose name only LIKWID has. It keeps LIKWID's code, and takes the name that Linux has for that code.
    fn under_vendors_name(&mut self, likwids: Event) -> Event {
        let pmu = &likwids.pmu;
        let other_names = renames::spellings(&likwids.name).into_iter().skip(1);
        let mut renamed: Vec<_> =
            other_names.filter_map(|(name, _)| self.spelt_loosely(&name)?.ok()).flatten().collect();
        renamed.retain(|event| event.pmu.name() == pmu.name());
        if let Some(position) = renamed.iter().position(|event| event.has_same_code(&likwids)) {
            return renamed.swap_remove(position);
        }
        if let Some(vendors) = renamed.first() {
            let (theirs, ours) = (code_of(&likwids), code_of(vendors));
            let message =
                format!("LIKWID's code {theirs} is used; the vendor's table gives {ours} for {}", vendors.name);
            self.add_diagnostic(Diagnostic::warning(Code::LikwidDiffers, message).about(&*likwids.name));
        }
        let entries = likwids.entries_with_code().into_iter().map(|entry| from_entry(pmu, entry));
        let aliases = pmu.aliases().iter().map(|alias| from_alias(pmu, alias.clone()));
        let named = entries.chain(aliases).flatten().find(|event| event.has_same_code(&likwids));
        named.unwrap_or_else(|| {
            self.resolution.add_diagnostics(likwids.stray_bits_warning().map(|warning| warning.about(&*likwids.name)));
            likwids
        })
    }
}

/// Without a host to ask, a box past the last is refused only where LIKWID and Linux agree on how many there are.
fn with_box(event: Event, row: LikwidEvent, counter: Option<LikwidCounter>) -> Result<Event, Diagnostic> {
    let (pmu, in_linux) = (&event.pmu, event.pmu.box_count());
    let Some(number) = counter.and_then(|counter| counter.box_among(in_linux)) else { return Ok(event) };
    if pmu.is_core() || pmu.is_present() || (number as usize) < in_linux {
        return Ok(event);
    }
    let in_likwid =
        row.counters().concat().into_iter().filter_map(|name| LikwidCounter::parse(&name)?.box_among(in_linux));
    let last = in_linux as u32 - 1;
    if in_likwid.max() != Some(last) {
        return Ok(event);
    }
    let message = format!("{} has no box {number} of {}", pmu.model().title(), pmu.family());
    Err(Diagnostic::error(Code::UnknownPmu, message).with_help(format!("its boxes go from 0 to {last}")))
}

/// What LIKWID programs for a name of its list. None if that does not fit the PMU's fields.
pub(crate) fn event_of_likwid(pmu: &Arc<Pmu>, row: LikwidEvent) -> Option<Event> {
    Some(Event::new(row.name(), Source::Likwid, pmu, pmu.format().pack(row.terms()?).ok()?))
}

/// Whether the vendor has LIKWID's name for another code, so that a count under that name would mislead.
pub(crate) fn means_another_event(pmu: &Arc<Pmu>, row: LikwidEvent) -> bool {
    let namesakes: Vec<_> =
        namesakes_on(pmu, row).into_iter().filter_map(|entry| from_entry(pmu, entry).ok()).collect();
    let is_vendors = |likwids: Event| namesakes.iter().any(|vendors| counts_the_same(&likwids, vendors));
    !namesakes.is_empty() && !event_of_likwid(pmu, row).is_some_and(is_vendors)
}

/// The vendor's entries that have LIKWID's name. Only an uncore name lacks a prefix, and so cannot be looked up.
fn namesakes_on(pmu: &Pmu, row: LikwidEvent) -> Vec<Entry> {
    if !pmu.is_core() {
        return pmu.codes().iter().map(|&(_, entry)| entry).filter(|&entry| is_likwid_namesake(entry, row)).collect();
    }
    let mut entries = pmu.tables().named_loosely(row.name());
    entries.retain(|&entry| pmu.has(entry));
    match pmu.common_tables() {
        Some(common) if entries.is_empty() => common.named_loosely(row.name()),
        _ => entries,
    }
}

/// LIKWID has underscores for the vendor's dots, and leaves out the `UNC_`, mostly with the unit that follows it.
pub(crate) fn is_likwid_namesake(entry: Entry, row: LikwidEvent) -> bool {
    let with_unit = entry.name().strip_prefix("UNC_");
    let without_unit = with_unit.and_then(|name| Some(name.split_once('_')?.1));
    [Some(entry.name()), with_unit, without_unit].into_iter().flatten().any(|name| similar_name(name, row.name()))
}

/// LIKWID's drivers set a box's filters themselves, so its list is silent on them.
fn counts_the_same(likwids: &Event, vendors: &Event) -> bool {
    let is_without_filters = !likwids.pmu.is_core() && likwids.config1() == 0;
    if is_without_filters { likwids.config() == vendors.config() } else { likwids.has_same_code(vendors) }
}

fn code_of(event: &Event) -> String {
    event.as_raw().perf(Style::Register)
}

fn not_in_linux(row: LikwidEvent) -> Diagnostic {
    let cause = match row.pmu() {
        "" if row.name() == "MERGE" => "Linux pairs AMD's counters by itself, so leave it out".to_owned(),
        "" => "it reads a register for which no event of Linux's is known".to_owned(),
        pmu => format!("Linux has no {pmu} PMU for this CPU, or no fields there for LIKWID's code"),
    };
    Diagnostic::error(Code::NotInLinux, format!("{} is a name of LIKWID's, but {cause}", row.name()))
}

/// The counter among the words that follow a name.
pub(super) fn counter_in(words: &[Word]) -> Option<LikwidCounter> {
    words.iter().find_map(|word| if word.follows_dot() { None } else { LikwidCounter::parse(word.text) })
}

/// What one of `words` means to LIKWID, whose numbers are all hex. None if it means nothing special there.
pub(super) fn likwid_option<'a>(
    event: &Event,
    word: Word<'a>,
    words: &[Word],
) -> Option<Result<Vec<Attribute<'a>>, Diagnostic>> {
    let field_of = |fields: &[(&str, &'static str)], key: Word| {
        fields.iter().find(|(name, _)| key.is(name)).map(|&(_, field)| field)
    };
    let Some((key, value)) = word.split_once(b'=') else {
        let has_threshold = event.field("cmask") != 0 || words.iter().any(|word| is_threshold(*word));
        if word.is("EDGEDETECT") && !has_threshold {
            // LIKWID adds this threshold itself.
            return Some(Ok(vec![Attribute::Field("edge", 1), Attribute::Field("cmask", 1)]));
        }
        return Some(Ok(vec![Attribute::Field(field_of(&SWITCHES, word)?, 1)]));
    };
    let field = field_of(&VALUES, key)?;
    let digits = hex_digits(value.text).unwrap_or(value.text);
    let Ok(number) = u64::from_str_radix(digits, 16) else {
        return Some(Err(value.error(Code::BadValue, format!("{key} needs a hex number, of at most 64 bits"))));
    };
    let too_wide = || value.error(Code::OutOfRange, format!("{key} has no room for {number:#x}"));
    let format = event.pmu.format();
    Some(match field {
        "match0" | "match1" if event.pmu.is_core() => {
            let mask = if field == "match0" { OFFCORE_REQUEST } else { !OFFCORE_REQUEST };
            Bits { word: 1, mask }
                .spread(number)
                .map(|bits| vec![Attribute::Config1 { mask, bits }])
                .ok_or_else(too_wide)
        }
        "match0" if format.bits("umask").is_some_and(|bits| bits.max() > LOW_UMASK) => {
            let umask =
                Bits { word: 0, mask: !LOW_UMASK }.spread(number).map(|high| high | (event.field("umask") & LOW_UMASK));
            umask.map(|umask| vec![Attribute::Field("umask", umask)]).ok_or_else(too_wide)
        }
        "mask0" if format.has("ch_mask") => Ok(vec![Attribute::Field("ch_mask", number)]),
        "mask1" if format.has("fc_mask") => Ok(vec![Attribute::Field("fc_mask", number)]),
        "filter_tid" if format.has("tid_en") => {
            Ok(vec![Attribute::Field(field, number), Attribute::Field("tid_en", 1)])
        }
        _ => match format.bits(field).map(|bits| bits.max()) {
            Some(max) if number > max => {
                let message = format!("Linux takes {key} from 0 to {max:#x} on {}", event.pmu.name());
                let help = format!("to keep only the bits that fit, write {key}={:#x}", number & max);
                Err(value.error(Code::OutOfRange, message).with_help(help))
            }
            _ => Ok(vec![Attribute::Field(field, number)]),
        },
    })
}

fn is_threshold(word: Word) -> bool {
    word.split_once(b'=').is_some_and(|(key, _)| ["THRESHOLD", "cmask", "c"].iter().any(|name| key.is(name)))
}
