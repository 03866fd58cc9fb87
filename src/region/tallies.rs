//! What the table says of each region, and how far that can be trusted. The program may have written anything there.

use std::collections::BTreeMap;
use std::fmt::Write;
use std::sync::atomic::Ordering::SeqCst;
use std::time::{Duration, Instant};

use super::layout::{COUNTERS, OVERLAPS, READINGS, TIME, VERSION, now};
use super::table::{Head, MAX_NAME_BYTES, MAX_REGIONS, Slot, Table, inside, key_of};
use crate::count::Session;
use crate::diagnostic::{Code, Diagnostic, listed};
use crate::order::Ordered;
use crate::record::RegionCounts;

/// How long to wait, in all, for markers that are changing their sums.
const PATIENCE: Duration = Duration::from_millis(100);
/// Markers that take more than this share of a region's time show in its counts.
const MOST_COST_PERCENT: u64 = 5;
const MOST_LISTED: usize = 16;

/// What a region has had so far.
#[derive(Clone, Default)]
struct Tally {
    calls: u64,
    /// One for each word of a reading.
    sums: Vec<u64>,
    is_open: bool,
    /// A marker was cut off, or could not take its reading.
    is_lost: bool,
}

impl Tally {
    /// A region that is open is taken as ending now.
    fn of(slot: &Slot, patience_ends: Instant, read: impl FnOnce() -> Vec<u64>) -> Self {
        let mut tally = Self::default();
        loop {
            let state = slot.state.load(SeqCst);
            let has_writers = slot.writers.load(SeqCst) != 0;
            tally.sums = slot.sums.iter().map(|sum| sum.load(SeqCst)).collect();
            (tally.calls, tally.is_open) = (slot.calls.load(SeqCst), inside(state) != 0);
            tally.is_lost = has_writers || slot.state.load(SeqCst) != state;
            if !tally.is_lost || Instant::now() > patience_ends {
                break;
            }
            std::thread::yield_now();
        }
        if tally.is_open {
            for (sum, word) in tally.sums.iter_mut().zip(read()) {
                *sum = sum.wrapping_add(word);
            }
        }
        tally
    }

    fn subtract(&mut self, other: &Self) {
        self.calls = self.calls.wrapping_sub(other.calls);
        self.is_lost |= other.is_lost;
        for (sum, &less) in self.sums.iter_mut().zip(&other.sums) {
            // The two were not taken at quite the same moment, so a difference of nothing can come out below 0.
            *sum = sum.saturating_sub(less);
        }
    }
}

/// Why a region's figures are in doubt, or missing.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Doubt {
    Lost,
    LeftOpen,
    StrayEnd,
    Overlap,
    Short,
}

impl Doubt {
    fn warning(self) -> Diagnostic {
        match self {
            Self::Lost => Diagnostic::warning(Code::RegionLost, "left out, since its sums cannot be right").with_help(
                "a process died inside a marker, had no descriptor to spare, or overwrote the table of regions",
            ),
            Self::LeftOpen => Diagnostic::warning(Code::RegionOpen, "left open, so it counts to the end of the run")
                .with_help("end it on every way out, and by the same name"),
            Self::StrayEnd => Diagnostic::warning(Code::RegionOpen, "ended when it was not open, which is ignored")
                .with_help("a name may be misspelt, or a forked child may have ended its parent's region"),
            Self::Overlap => Diagnostic::warning(
                Code::RegionOverlap,
                "overlapped another region in a different thread, so it holds that one's counts too",
            )
            .with_help("a region gets all that is counted while it is open; put a barrier between the two"),
            Self::Short => Diagnostic::warning(
                Code::RegionShort,
                format!("so short that markers take over {MOST_COST_PERCENT}% of its time, which shows in its counts"),
            )
            .with_help("put the markers around the loop, and not inside it"),
        }
    }
}

/// The table, and what counting that was paused takes away from it.
pub(super) struct Tallies {
    pub table: Table,
    /// By slot: while counting is on, what is left out; while it is paused, what has been counted.
    at_last_toggle: BTreeMap<usize, Tally>,
    /// Before the table was made, on the clock of the readings.
    started: u64,
}

impl Tallies {
    pub(super) fn new(table: Table) -> Self {
        table.head(Head::Version).store(VERSION.into(), SeqCst);
        Self { table, at_last_toggle: BTreeMap::new(), started: now() }
    }

    /// Counting is paused or resumed. Each of the two parts is the whole less the other.
    pub(super) fn toggle(&mut self, session: &mut Session) {
        let patience_ends = Instant::now() + PATIENCE;
        let mut read = || {
            let words = session.counts_as_words();
            let of_markers = [Head::Overlaps, Head::Readings].map(|word| self.table.head(word).load(SeqCst));
            [&[now()], &of_markers[..], &words].concat()
        };
        for index in (0..MAX_REGIONS).filter(|&index| self.table.key(index).load(SeqCst) != 0) {
            let mut tally = Tally::of(&self.table.slot(index), patience_ends, &mut read);
            if let Some(other_part) = self.at_last_toggle.get(&index) {
                tally.subtract(other_part);
            }
            self.at_last_toggle.insert(index, tally);
        }
    }

    /// The regions in the order of their first use, with the warnings on them. Counting must have been paused.
    pub(super) fn counted(&self, session: &mut Session) -> (Vec<RegionCounts>, Vec<Diagnostic>) {
        let (whole, nanos) = (session.counts(), now() - self.started);
        let (mut regions, mut is_damaged) = (Vec::<RegionCounts>::new(), false);
        let mut doubts: BTreeMap<Doubt, Vec<String>> = BTreeMap::new();
        let rank = |&(&index, _): &(&usize, &Tally)| self.table.slot(index).rank.load(SeqCst);
        for (&index, tally) in self.at_last_toggle.iter().ordered_by_key(rank) {
            let slot = self.table.slot(index);
            let bytes = slot.name();
            let name = text_of(&bytes);
            let is_repeated = regions.iter().any(|known| known.name == name);
            if bytes.is_empty() || key_of(&bytes) != self.table.key(index).load(SeqCst) || is_repeated {
                is_damaged = true;
                continue;
            }
            let mut doubt = |doubt| doubts.entry(doubt).or_default().push(name.clone());
            if slot.stray_ends.load(SeqCst) != 0 {
                doubt(Doubt::StrayEnd);
            }
            let time = tally.sums[TIME];
            let counts = session.counts_of_words(&tally.sums[COUNTERS..], Duration::from_nanos(time));
            // All calls of a region change one word, which takes more than a nanosecond.
            if tally.is_lost || time > nanos || tally.calls > nanos || !counts.is_part_of(&whole) {
                doubt(Doubt::Lost);
                continue;
            }
            if time == 0 {
                continue;
            }
            if inside(slot.state.load(SeqCst)) != 0 {
                doubt(Doubt::LeftOpen);
            }
            if tally.sums[OVERLAPS] != 0 {
                doubt(Doubt::Overlap);
            }
            let cost = tally.sums[READINGS].saturating_mul(self.table.head(Head::ReadingTime).load(SeqCst));
            if cost > time * MOST_COST_PERCENT / 100 {
                doubt(Doubt::Short);
            }
            // Its only call may have begun while counting was paused.
            regions.push(RegionCounts { name, calls: tally.calls.max(1), counts });
        }
        let named = |(doubt, names): (Doubt, Vec<String>)| {
            doubt.warning().within(format_args!("region {}", listed(names, MOST_LISTED)))
        };
        (regions, doubts.into_iter().map(named).chain(self.warnings_on_table(is_damaged)).collect())
    }

    fn warnings_on_table(&self, is_damaged: bool) -> Vec<Diagnostic> {
        let head = |word| self.table.head(word).load(SeqCst);
        if is_damaged || head(Head::Version) != u64::from(VERSION) {
            let message = "the program has damaged the table of regions, so some may be missing";
            return vec![Diagnostic::warning(Code::RegionLost, message)];
        }
        let mut warnings = Vec::new();
        if head(Head::OtherVersion) != 0 {
            let version = head(Head::OtherVersion);
            let message = format!("markers of version {version} are left out, since this pmuevt has version {VERSION}");
            let help = "build the program with this pmuevt's header, crate or module";
            warnings.push(Diagnostic::warning(Code::RegionLost, message).with_help(help));
        }
        if head(Head::BadNames) != 0 {
            let message = format!(
                "a region is left out: its name is empty, has a NUL or passes the limit of {MAX_NAME_BYTES} bytes"
            );
            warnings.push(Diagnostic::warning(Code::TooLong, message));
        }
        if head(Head::NoRoom) != 0 {
            let message = format!("the regions past the limit of {MAX_REGIONS} names are left out");
            let help = "calls are summed by name, so a name needs no counter in it";
            warnings.push(Diagnostic::warning(Code::TooLong, message).with_help(help));
        }
        warnings
    }
}

/// A byte that is not UTF-8 is spelt out, so that two names stay two.
fn text_of(name: &[u8]) -> String {
    let mut text = String::new();
    for chunk in name.utf8_chunks() {
        let _ = write!(text, "{}{}", chunk.valid(), chunk.invalid().escape_ascii());
    }
    text
}
