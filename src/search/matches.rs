//! `Target::search` and its result.

use std::borrow::Cow;
use std::sync::OnceLock;
use std::{fmt, slice};

use itertools::Itertools;
use rustc_hash::{FxBuildHasher, FxHashSet};

use super::index::Index;
use super::rank::{Ranking, rank};
use super::subject::{Listings, MetricHit, Subject, errata_of};
use crate::diagnostic::{Code, Diagnostic};
use crate::event::Event;
use crate::machine::Target;

impl Target {
    /// Finds events, recipes and metrics by topic, in their names and descriptions. Synonyms count, so `LLC` finds L3.
    /// A name in any spelling, or a code, finds its event first.
    ///
    /// # Errors
    /// If nothing matches the words, or there are more than 16 of them.
    ///
    /// ```
    /// let server = pmuevt::Target::for_cpu("skx")?;
    /// for hit in server.search("l3 miss")?.iter().take(3) {
    ///     println!("{}: {}", hit.name(), hit.description());
    /// }
    /// # Ok::<(), pmuevt::Diagnostic>(())
    /// ```
    pub fn search(&self, words: &str) -> Result<Matches, Diagnostic> {
        let Ranking { mut events, measurements, diagnostics } = rank(&Index::of(self), words)?;
        if events.is_empty() && measurements.is_empty() {
            return Err(nothing_found(self, words));
        }
        let mut seen = FxHashSet::with_capacity_and_hasher(events.len(), FxBuildHasher);
        events.retain(|subject| match subject {
            Subject::Entry(entry) => seen.insert((Cow::Borrowed(entry.name()), None)),
            Subject::Listed(_, listings) => seen.insert((listings[0].1.name.clone(), Some(listings[0].0.clone()))),
            _ => seen.insert((subject.name().to_owned().into(), None)),
        });
        let hit = |subject| Hit { target: self.clone(), subject, encoded: OnceLock::new() };
        Ok(Matches {
            hits: events.into_iter().map(hit).collect(),
            metrics: measurements,
            diagnostics: [self.diagnostics(), &diagnostics].concat(),
        })
    }
}

fn nothing_found(target: &Target, text: &str) -> Diagnostic {
    let digits = text.trim().strip_prefix("0x").or(text.trim().strip_prefix('r'));
    let is_code = digits.is_some_and(|digits| u64::from_str_radix(digits, 16).is_ok());
    let help = if is_code {
        "`pmuevt decode` gives the events that are nearest to a code"
    } else {
        "try other words; `pmuevt list` shows every event"
    };
    let message = format!("no event of {} matches `{text}`", target.cpu_model().title());
    Diagnostic::error(Code::NoMatch, message).with_help(help)
}

/// What [`Target::search`] found: a [`Hit`] for each event, the best first, and the recipes and metrics.
///
/// ```
/// let server = pmuevt::Target::for_cpu("skx")?;
/// let matches = server.search("dtlb walk nonesuch")?;
/// assert!(matches.len() > 1);
/// assert_eq!(matches.diagnostics()[0].code(), "partial-match");
/// # Ok::<(), pmuevt::Diagnostic>(())
/// ```
#[derive(Debug, Default)]
pub struct Matches {
    pub(crate) hits: Vec<Hit>,
    pub(crate) metrics: Vec<MetricHit>,
    pub(crate) diagnostics: Vec<Diagnostic>,
}

impl Matches {
    /// The hits, the best first.
    pub fn iter(&self) -> slice::Iter<'_, Hit> {
        self.hits.iter()
    }

    /// The number of hits.
    pub fn len(&self) -> usize {
        self.hits.len()
    }

    /// Whether there are no hits. Then some recipe or metric has matched.
    pub fn is_empty(&self) -> bool {
        self.hits.is_empty()
    }

    /// The recipes and then the metrics that match, the best first.
    pub fn metrics(&self) -> &[MetricHit] {
        &self.metrics
    }

    /// Notes and warnings on the target, and on words that were corrected or that match nothing.
    pub fn diagnostics(&self) -> &[Diagnostic] {
        &self.diagnostics
    }
}

impl<'a> IntoIterator for &'a Matches {
    type Item = &'a Hit;
    type IntoIter = slice::Iter<'a, Hit>;

    fn into_iter(self) -> Self::IntoIter {
        self.iter()
    }
}

/// One name that a search found, with its events.
///
/// ```
/// let server = pmuevt::Target::for_cpu("skx")?;
/// let matches = server.search("L1D.REPLACEMENT")?;
/// let best = matches.iter().next().unwrap();
/// assert_eq!((best.name(), best.events()[0].config()), ("L1D.REPLACEMENT", 0x151));
/// # Ok::<(), pmuevt::Diagnostic>(())
/// ```
pub struct Hit {
    target: Target,
    subject: Subject,
    /// A search finds hundreds of events, and few of them are looked at.
    encoded: OnceLock<(Listings, Vec<Event>)>,
}

impl Hit {
    /// The event's name, as [`Target::encode`] takes it.
    pub fn name(&self) -> &str {
        self.subject.name()
    }

    /// A short description, mostly in the vendor's words. It may be empty.
    pub fn description(&self) -> &str {
        self.by_pmu().first().map_or("", |(_, listed)| &listed.description)
    }

    /// One event, or one for each core type of a hybrid CPU. There is none if Linux cannot count it.
    pub fn events(&self) -> &[Event] {
        &self.encoded().1
    }

    /// A warning for each known fault of the event: an erratum, or a code that the vendor's table has wrong.
    pub fn errata(&self) -> Vec<Diagnostic> {
        errata_of(&self.target, self.by_pmu()).into_iter().unique().collect()
    }

    /// Each PMU that has the name, with its listing, even if Linux cannot count the event.
    pub(crate) fn by_pmu(&self) -> &Listings {
        &self.encoded().0
    }

    fn encoded(&self) -> &(Listings, Vec<Event>) {
        self.encoded.get_or_init(|| {
            let listings = self.subject.listings(&self.target);
            let events = listings.iter().filter_map(|(_, listed)| listed.encoding.as_ref().ok()).cloned().collect();
            (listings, events)
        })
    }
}

impl fmt::Debug for Hit {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.debug_struct("Hit").field("name", &self.name()).field("events", &self.events()).finish_non_exhaustive()
    }
}
