//! A set of tables as records: the built-in one, or one that was loaded.

use std::sync::LazyLock;

use super::statics::image;
use crate::order::equal_run;
use crate::table::{
    EventRecord, FixRecord, GroupRecord, ImageBuilder, IndexRecord, MetricRecord, Span, TableRecord, TermRecord,
};

pub(super) static BUILT_IN: LazyLock<Image> = LazyLock::new(|| Image {
    pool: include_str!(concat!(env!("OUT_DIR"), "/event-text.txt")),
    tables: image!("event-tables"),
    events: image!("events"),
    numbers: image!("event-numbers"),
    by_number: image!("events-by-number"),
    core_events: image!("core-events"),
    terms: image!("event-terms"),
    fixes: image!("event-fixes"),
    metrics: image!("metrics"),
    groups: image!("metric-groups"),
    index: image!("event-index"),
});

pub(super) struct Image {
    pool: &'static str,
    pub tables: &'static [TableRecord],
    pub events: &'static [EventRecord],
    numbers: &'static [u8],
    by_number: &'static [u32],
    core_events: &'static [u32],
    pub terms: &'static [TermRecord],
    pub fixes: &'static [FixRecord],
    pub metrics: &'static [MetricRecord],
    pub groups: &'static [GroupRecord],
    index: &'static [IndexRecord],
}

impl Image {
    /// A process loads tables once, so they may live as long as the built-in ones, and share their types.
    pub(super) fn leak(builder: ImageBuilder) -> &'static Self {
        Box::leak(Box::new(Self {
            index: builder.index().leak(),
            pool: builder.pool.as_str().to_owned().leak(),
            tables: builder.tables.leak(),
            events: builder.events.leak(),
            numbers: builder.numbers.leak(),
            by_number: builder.by_number.leak(),
            core_events: builder.core_events.leak(),
            terms: builder.terms.leak(),
            fixes: builder.fixes.leak(),
            metrics: builder.metrics.leak(),
            groups: builder.groups.leak(),
        }))
    }

    #[inline]
    pub(super) fn text(&self, span: Span) -> &'static str {
        if span.len == 0 { "" } else { &self.pool[span.range()] }
    }

    #[inline]
    pub(super) fn terms(&'static self, run: Span) -> impl Iterator<Item = (&'static str, u64)> + Clone {
        self.terms[run.range()].iter().map(|term| (self.text(term.name), term.value))
    }

    fn events_at(&self, positions: &'static [u32]) -> impl Iterator<Item = &'static EventRecord> + use<> {
        let events = self.events;
        positions.iter().map(move |&position| &events[position as usize])
    }

    pub(super) fn core_events(&self, table: &TableRecord) -> impl Iterator<Item = &'static EventRecord> + use<> {
        self.events_at(&self.core_events[table.core_events.range()])
    }

    /// The events of a table whose event number has this low byte.
    pub(super) fn numbered(
        &self,
        table: &TableRecord,
        number: u8,
    ) -> impl Iterator<Item = &'static EventRecord> + use<> {
        let positions = &self.by_number[table.events.range()];
        self.events_at(equal_run(positions, |&position| self.numbers[position as usize].cmp(&number)))
    }

    /// The events of a table whose names start like this, in either case.
    pub(super) fn starting(&self, table: &TableRecord, start: &str) -> &'static [EventRecord] {
        let lower = |byte: u8| byte.to_ascii_lowercase();
        equal_run(&self.events[table.events.range()], |record| {
            self.text(record.name).bytes().take(start.len()).map(lower).cmp(start.bytes().map(lower))
        })
    }

    /// The events of a table that have this `name_key`.
    pub(super) fn with_key(&self, table: usize, key: u64) -> impl Iterator<Item = &'static EventRecord> + use<> {
        let (index, events) = (&self.index[self.tables[table].events.range()], self.events);
        IndexRecord::find(index, key).map(move |event| &events[event])
    }
}
