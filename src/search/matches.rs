//! `Target::search` and its result.

use std::fmt;
use std::slice;

use super::rank::{Ranking, rank};
use crate::diagnostic::Diagnostic;
use crate::encode::Listed;
use crate::event::Event;
use crate::machine::Target;

impl Target {
    /// Finds events by topic, in their names and descriptions. Synonyms count, so `LLC` finds L3.
    ///
    /// # Errors
    /// If no event matches any of the words, or there are more than 16 of them.
    ///
    /// ```
    /// let server = pmuevt::Target::for_cpu("skx")?;
    /// for hit in server.search("l3 miss")?.iter().take(3) {
    ///     println!("{}: {}", hit.name(), hit.description());
    /// }
    /// # Ok::<(), pmuevt::Diagnostic>(())
    /// ```
    pub fn search(&self, words: &str) -> Result<Matches, Diagnostic> {
        let Ranking { candidates, diagnostics, recipe } = rank(self, words)?;
        let hits = candidates.into_iter().map(|candidate| Hit::new(candidate.by_pmu)).collect();
        Ok(Matches { hits, diagnostics: [self.diagnostics(), &diagnostics].concat(), recipe })
    }
}

/// What [`Target::search`] found: at least one [`Hit`], the best first.
///
/// ```
/// let server = pmuevt::Target::for_cpu("skx")?;
/// let matches = server.search("dtlb walk nonesuch")?;
/// assert!(matches.len() > 1);
/// assert_eq!(matches.diagnostics()[0].code(), "partial-match");
/// # Ok::<(), pmuevt::Diagnostic>(())
/// ```
#[derive(Debug)]
pub struct Matches {
    hits: Vec<Hit>,
    diagnostics: Vec<Diagnostic>,
    /// The recipe that answers the same question.
    pub(crate) recipe: Option<&'static str>,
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

    /// Whether there are no hits. [`Target::search`] gives an error instead of such a result.
    pub fn is_empty(&self) -> bool {
        self.hits.is_empty()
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
    events: Vec<Event>,
    /// Each PMU that has the name, with its listing, even if Linux cannot count the event. There is at least one.
    pub(crate) by_pmu: Vec<(String, Listed)>,
}

impl Hit {
    fn new(by_pmu: Vec<(String, Listed)>) -> Self {
        let events = by_pmu.iter().filter_map(|(_, listed)| listed.encoding.as_ref().ok()).cloned().collect();
        Self { events, by_pmu }
    }

    /// The event's name, as [`Target::encode`] takes it.
    pub fn name(&self) -> &str {
        &self.first_listing().name
    }

    /// A short description, mostly in the vendor's words. It may be empty.
    pub fn description(&self) -> &str {
        &self.first_listing().description
    }

    /// One event, or one for each core type of a hybrid CPU. There is none if Linux cannot count it.
    pub fn events(&self) -> &[Event] {
        &self.events
    }

    fn first_listing(&self) -> &Listed {
        let (_, listed) = &self.by_pmu[0];
        listed
    }
}

impl fmt::Debug for Hit {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.debug_struct("Hit").field("name", &self.name()).field("events", &self.events).finish_non_exhaustive()
    }
}
