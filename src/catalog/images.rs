//! A set of tables as records: the built-in one, or one that was loaded.

use std::sync::LazyLock;

use super::statics::image;
use crate::table::{EventRecord, GroupRecord, ImageBuilder, IndexRecord, MetricRecord, Span, TableRecord, TermRecord};

/// From an `index_key` to the start and length of its run in the index.
type Names = phf::Map<u64, (u32, u32)>;

#[allow(clippy::unreadable_literal)]
static NAMES: Names = include!(concat!(env!("OUT_DIR"), "/event-names.rs"));

pub(super) static BUILT_IN: LazyLock<Image> = LazyLock::new(|| Image {
    pool: include_str!(concat!(env!("OUT_DIR"), "/event-text.txt")),
    tables: image!("event-tables"),
    events: image!("events"),
    terms: image!("event-terms"),
    metrics: image!("metrics"),
    groups: image!("metric-groups"),
    index: image!("event-index"),
    names: Some(&NAMES),
});

pub(super) struct Image {
    pool: &'static str,
    pub tables: &'static [TableRecord],
    pub events: &'static [EventRecord],
    pub terms: &'static [TermRecord],
    pub metrics: &'static [MetricRecord],
    pub groups: &'static [GroupRecord],
    index: &'static [IndexRecord],
    names: Option<&'static Names>,
}

impl Image {
    /// A process loads tables once, so they may live as long as the built-in ones, and share their types.
    pub(super) fn leak(builder: ImageBuilder) -> &'static Self {
        Box::leak(Box::new(Self {
            index: builder.index().leak(),
            pool: builder.pool.as_str().to_owned().leak(),
            tables: builder.tables.leak(),
            events: builder.events.leak(),
            terms: builder.terms.leak(),
            metrics: builder.metrics.leak(),
            groups: builder.groups.leak(),
            names: None,
        }))
    }

    pub(super) fn text(&self, span: Span) -> &'static str {
        if span.len == 0 { "" } else { &self.pool[span.range()] }
    }

    /// The events with this `index_key`.
    pub(super) fn with_key(&self, key: u64) -> &'static [IndexRecord] {
        match self.names {
            Some(names) => names.get(&key).map_or(&[], |&(start, len)| &self.index[Span { start, len }.range()]),
            None => {
                let from = &self.index[self.index.partition_point(|record| record.key < key)..];
                &from[..from.partition_point(|record| record.key == key)]
            }
        }
    }
}
