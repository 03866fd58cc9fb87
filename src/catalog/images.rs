//! A set of tables as records: the built-in one, or one that was loaded.

use std::sync::LazyLock;

use super::statics::image;
use crate::table::{
    EventRecord, FixRecord, GroupRecord, ImageBuilder, IndexRecord, MetricRecord, Span, TableRecord, TermRecord,
};

pub(super) static BUILT_IN: LazyLock<Image> = LazyLock::new(|| Image {
    pool: include_str!(concat!(env!("OUT_DIR"), "/event-text.txt")),
    tables: image!("event-tables"),
    events: image!("events"),
    numbers: image!("event-numbers"),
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
    pub numbers: &'static [u8],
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

    /// The events of a table that have this `name_key`.
    pub(super) fn with_key(&self, table: usize, key: u64) -> impl Iterator<Item = &'static EventRecord> + use<> {
        let (index, events) = (&self.index[self.tables[table].events.range()], self.events);
        IndexRecord::find(index, key).map(move |event| &events[event])
    }
}
