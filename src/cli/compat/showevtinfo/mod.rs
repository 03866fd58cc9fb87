//! `showevtinfo`: the events whose `pmu::name` matches a pattern.

mod listing;
mod options;

use super::pattern::{MAX_PATTERN_BYTES, Pattern};
use super::session::Session;
use crate::cli::outcome::{Failure, Outcome, Status};
use crate::libpfm::{Error, Kind, Library, ListedEvent, Pmu};
use crate::order::Order;
use listing::{Listing, ModifierLines};
use options::Options;

pub(crate) const HELP: &str = "\
libpfm's options:
  -L         Print one pmu::event:umask on each line
  -E         Like -L, with each event's codes first
  -M         With -L or -E, print every valid combination of umasks
  -l COUNT   Combine the umasks of events that have at most this many [default: 18]
  -D         With -L or -E, add descriptions
  -x TEXT    With -L or -E, separate the fields with this [default: a tab]
  -N         Print only the events' names
  -s         Sort each PMU's events by code, and search every PMU
  -m MASK    Sort by these bits of the code, in hexadecimal
  -F FLAGS   Keep only what has one of these flags: precise, pebs, default, dfl
  -O LAYER   Show the modifiers of this layer: none, raw, pmu, perf, perf_ext
  -h         Print libpfm's usage

REGEX is a basic regular expression for pmu::event. Without `::`, only detected PMUs are searched.

Examples:
  pmuevt showevtinfo --cpu snb L3_LAT_CACHE
  pmuevt showevtinfo -E 'skx_unc_imc0::.*CAS'";

pub(crate) fn run(session: &mut Session, arguments: &[String]) -> Outcome {
    let options = match Options::parse(arguments) {
        Ok(options) => options,
        Err(exit) => return exit.report(session),
    };
    let library = session.library(true)?;
    if !options.is_compact {
        session.header(&library, |pmu| details(&library, pmu))?;
    }
    let mut listing =
        Listing { library: &library, options: &options, session, last_modifiers: ModifierLines::default() };
    for text in &options.patterns {
        let text = without_attributes(text);
        if text.len() > MAX_PATTERN_BYTES {
            return listing.session.fail("the regular expression is longer than the limit of 4 KiB");
        }
        let Some(pattern) = Pattern::new(text) else {
            // libpfm names the program here, where it means to name the pattern.
            let named = listing.session.started_as;
            return listing.session.fail(format_args!("error in regular expression for event \"{named}\""));
        };
        if !library.has_layer(options.layer) {
            return listing.session.fail(format_args!("cannot get event info: {}", Error::NotSupported));
        }
        match list_matches(&mut listing, &library, text, &pattern)? {
            Some(Status::Done) => {}
            Some(failed) => return Ok(failed),
            None => return listing.session.fail(format_args!("event {text} not found")),
        }
    }
    Ok(Status::Done)
}

/// What the header says of a detected PMU, after its name.
fn details(library: &Library, pmu: Pmu) -> String {
    let kind = match pmu.kind() {
        Kind::Core => "core",
        Kind::Uncore => "uncore",
        Kind::Generic => "OS generic",
        Kind::Unknown => "unknown type",
    };
    format!(
        ", {} events, {} max encoding, {} counters, {kind} PMU",
        library.event_count(pmu),
        pmu.max_codes(),
        pmu.counters
    )
}

/// A pattern up to the colon after `pmu::event`. libpfm takes a single colon for the PMU's too.
fn without_attributes(pattern: &str) -> &str {
    let Some((_, after)) = pattern.split_once(':') else { return pattern };
    let event = after.strip_prefix(':').unwrap_or(after);
    event.find(':').map_or(pattern, |end| &pattern[..pattern.len() - event.len() + end])
}

/// None if nothing matches. The other architecture's PMUs answer only a prefix that finds nothing in this one's.
fn list_matches(
    listing: &mut Listing,
    library: &Library,
    text: &str,
    pattern: &Pattern,
) -> Result<Option<Status>, Failure> {
    let has_prefix = text.split_once(':').is_some_and(|(_, after)| after.starts_with(':'));
    let mut pmus = library.supported();
    pmus.retain(|pmu| pmu.is_detected || has_prefix || listing.options.sort_mask.is_some());
    match list_among(listing, pmus, pattern)? {
        None if has_prefix => list_among(listing, library.foreign(), pattern),
        status => Ok(status),
    }
}

/// Lists the matching events of some PMUs, up to the first failure. None means that nothing matches.
fn list_among(listing: &mut Listing, pmus: Vec<Pmu>, pattern: &Pattern) -> Result<Option<Status>, Failure> {
    let (mut status, mut name) = (None, String::new());
    for pmu in pmus {
        let is_match = |event: &ListedEvent| {
            name.clear();
            name.extend([pmu.name(), "::", event.name()]);
            name.make_ascii_lowercase();
            pattern.matches(&name)
        };
        let mut events: Vec<_> = listing.library.events_of(pmu).filter(is_match).collect();
        if let Some(mask) = listing.options.sort_mask {
            events.order_by_key(|event| event.code() & mask);
        }
        for event in events {
            status = Some(listing.event(&event)?);
            if status != Some(Status::Done) {
                return Ok(status);
            }
        }
    }
    Ok(status)
}
