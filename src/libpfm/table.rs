//! Reads the images of libpfm's events and umasks.

use super::record;
use super::record::{Event, Flags, NameRecord, Umask};
use crate::catalog::image;
use crate::table::Span;

static POOL: &str = include_str!(concat!(env!("OUT_DIR"), "/libpfm/pool.txt"));

pub(super) const NOTHING: Span = Span { start: 0, len: 0 };

pub(super) fn events() -> &'static [Event] {
    image!("libpfm/events")
}

#[inline]
fn text(span: Span) -> &'static str {
    &POOL[span.range()]
}

#[inline]
fn is_named(stored: Span, name: &str) -> bool {
    stored.len as usize == name.len() && has_same_letters(stored, name)
}

/// Apart from `is_named`, so that the test of the length is small enough to go into each loop.
#[inline(never)]
fn has_same_letters(stored: Span, name: &str) -> bool {
    POOL.as_bytes()[stored.range()].eq_ignore_ascii_case(name.as_bytes())
}

impl Event {
    /// It stands in for an event that libpfm lacks, and has no name, umask or modifier.
    pub(super) const BLANK: Self = Self {
        code: 0,
        correction: 0,
        name: NOTHING,
        alias: NOTHING,
        umasks: NOTHING,
        flags: Flags::empty(),
        modifiers: 0,
        required: 0,
        hidden: 0,
        perf_modifiers: 0,
        position: 0,
        groups: 0,
        kind: 0,
    };

    pub(crate) fn name(&self) -> &'static str {
        text(self.name)
    }

    /// The event as the mode `corrected` has it.
    pub(super) fn corrected(&'static self) -> &'static Self {
        let corrected: &[Self] = image!("libpfm/corrected");
        if self.flags.has(Flags::HAS_CORRECTION) { &corrected[self.correction as usize] } else { self }
    }

    /// What the event stands for, such as `L3_LAT_CACHE:MISS`.
    pub(crate) fn alias(&self) -> Option<&'static str> {
        (self.alias.len > 0).then(|| text(self.alias))
    }

    #[inline]
    pub(crate) fn umasks(&self) -> &'static [Umask] {
        let umasks: &[Umask] = image!("libpfm/umasks");
        &umasks[self.umasks.range()]
    }

    pub(super) fn umask(&self, name: &str) -> Option<&'static Umask> {
        self.umasks().iter().find(|umask| is_named(umask.name, name))
    }
}

impl Umask {
    pub(crate) fn name(&self) -> &'static str {
        text(self.name)
    }

    /// The umasks and modifiers that this one stands for.
    pub(crate) fn alias(&self) -> Option<&'static str> {
        (self.alias.len > 0).then(|| text(self.alias))
    }
}

/// The events of every table that may have one name, so that a search of many PMUs hashes it once.
#[derive(Clone, Copy)]
pub(super) struct Namesakes<'a> {
    pub name: &'a str,
    entries: &'static [NameRecord],
}

impl<'a> Namesakes<'a> {
    pub(super) fn of(name: &'a str) -> Self {
        let (index, hash): (&[NameRecord], _) = (image!("libpfm/names"), record::name_hash(name));
        let rest = &index[index.partition_point(|entry| entry.hash < hash)..];
        Self { name, entries: &rest[..rest.iter().take_while(|entry| entry.hash == hash).count()] }
    }

    pub(super) fn is_empty(self) -> bool {
        self.entries.is_empty()
    }

    /// The first event of the name in a table.
    pub(super) fn within(self, table: Span) -> Option<&'static Event> {
        let numbers = self.entries.iter().map(|entry| entry.event as usize);
        let mut candidates = numbers.filter(|number| table.range().contains(number)).map(|number| &events()[number]);
        candidates.find(|event| is_named(event.name, self.name))
    }
}
