//! Packs tables into records and one string pool.

use std::collections::HashMap;

use super::parsed::{ParsedEvent, ParsedMetric, Table};
use super::pool::{Pool, Span};
use super::records::{
    EventRecord, FixRecord, GroupRecord, IndexRecord, MetricRecord, TableRecord, TermRecord, is_core_unit, name_key,
};
use crate::order::Order;

/// The records of any number of tables. Events that have the same terms share them.
#[derive(Default)]
pub(crate) struct ImageBuilder {
    pub pool: Pool,
    pub tables: Vec<TableRecord>,
    pub events: Vec<EventRecord>,
    /// The low byte of each event's number, side by side, so that a search of all tables for a code reads few pages.
    pub numbers: Vec<u8>,
    /// The positions of the events. A table has the same run of these as of events, sorted by `numbers`.
    pub by_number: Vec<u32>,
    /// The positions of the core events, which are few among a server's.
    pub core_events: Vec<u32>,
    pub terms: Vec<TermRecord>,
    pub fixes: Vec<FixRecord>,
    pub metrics: Vec<MetricRecord>,
    pub groups: Vec<GroupRecord>,
    known_terms: HashMap<Vec<TermRecord>, Span>,
}

impl ImageBuilder {
    pub(crate) fn add(&mut self, mut table: Table) {
        table.events.order_by_key(|event| (event.name.to_lowercase(), event.pmu.clone()));
        // Some tables list an event in two files. Perf takes the first too.
        table.events.dedup_by(|later, first| later.name.eq_ignore_ascii_case(&first.name) && later.pmu == first.pmu);
        table.metrics.order_by_key(|metric| metric.name.to_lowercase());
        table.groups.order();
        // A table's names lie side by side, even those that others have too, so that a scan of them touches few pages.
        for event in &table.events {
            self.pool.add_again(&event.name);
        }
        let (first_event, first_metric, first_group) = (self.events.len(), self.metrics.len(), self.groups.len());
        let first_core_event = self.core_events.len();
        for event in &table.events {
            self.add_event(event);
        }
        self.by_number[first_event..].order_by_key(|&position| self.numbers[position as usize]);
        for metric in &table.metrics {
            self.add_metric(metric);
        }
        for (name, description) in &table.groups {
            self.groups.push(GroupRecord { name: self.pool.add(name), description: self.pool.add(description) });
        }
        self.tables.push(TableRecord {
            events: Span::of(first_event..self.events.len()),
            core_events: Span::of(first_core_event..self.core_events.len()),
            metrics: Span::of(first_metric..self.metrics.len()),
            groups: Span::of(first_group..self.groups.len()),
            compat: self.pool.add(&table.compat),
        });
    }

    fn add_event(&mut self, event: &ParsedEvent) {
        let numbers = event.terms.iter().filter(|(name, _)| *name == "event" || *name == "config");
        self.numbers.push(numbers.fold(0, |byte, &(_, value)| byte | value as u8));
        self.by_number.push(self.events.len() as u32);
        if is_core_unit(&event.pmu) {
            self.core_events.push(self.events.len() as u32);
        }
        let terms = self.add_terms(&event.terms);
        if let Some(fix) = &event.fix {
            let (listed_terms, reason) = (self.add_terms(&fix.listed_terms), self.pool.add(&fix.reason));
            self.fixes.push(FixRecord { event: self.events.len() as u64, listed_terms, reason });
        }
        let pool = &mut self.pool;
        self.events.push(EventRecord {
            name: pool.add(&event.name),
            pmu: pool.add(&event.pmu),
            terms,
            brief: pool.add(&event.brief),
            description: pool.add(&event.description),
            counters: pool.add(&event.counters),
            errata: pool.add(&event.errata),
            topic: pool.add(&event.topic),
            unit: pool.add(&event.scale.1),
            scale: event.scale.0,
            retire_latency: event.retire_latency,
            other_code: event.other_code,
            flags: event.flags,
        });
    }

    fn add_terms(&mut self, terms: &[(String, u64)]) -> Span {
        let terms = terms.iter().map(|(name, value)| TermRecord { name: self.pool.add(name), value: *value });
        *self.known_terms.entry(terms.collect()).or_insert_with_key(|terms| {
            self.terms.extend(terms);
            Span::of(self.terms.len() - terms.len()..self.terms.len())
        })
    }

    fn add_metric(&mut self, metric: &ParsedMetric) {
        let pool = &mut self.pool;
        self.metrics.push(MetricRecord {
            name: pool.add(&metric.name),
            pmu: pool.add(&metric.pmu),
            formula: pool.add(&metric.formula),
            threshold: pool.add(&metric.threshold),
            groups: pool.add(&metric.groups),
            constraint: pool.add(&metric.constraint),
            brief: pool.add(&metric.brief),
            description: pool.add(&metric.description),
            unit: pool.add(&metric.scale.1),
            scale: metric.scale.0,
        });
    }

    /// The index from names to events.
    pub(crate) fn index(&self) -> Vec<IndexRecord> {
        let mut index = Vec::with_capacity(self.events.len());
        for (event, record) in (0..).zip(&self.events) {
            index.push(IndexRecord { key: name_key(&self.pool.as_str()[record.name.range()]), event });
        }
        for table in &self.tables {
            index[table.events.range()].order();
        }
        index
    }
}
