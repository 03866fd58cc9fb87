//! Which places of a sample are the heaviest.

use std::sync::Arc;

use indexmap::{IndexMap, IndexSet};

use super::place::Place;
use super::sample::{Column, Row, Sample};
use crate::event::Event;
use crate::order::{Order, Ordered};

impl Sample {
    /// Puts the rows of all that was watched first, and then each place's rows, the heaviest place first.
    /// Each region's rows stay together, and are ordered likewise.
    pub(crate) fn put_heaviest_first(&mut self) {
        if !self.rows.iter().any(|row| self.run.is_split_into(&row.place)) {
            return;
        }
        let measure = self.measure_of_weight();
        let mut weights: IndexMap<Arc<Place>, f64> = IndexMap::new();
        for (row, column) in self.iter() {
            let unweighed = if self.run.is_split_into(&row.place) { 0.0 } else { f64::INFINITY };
            let weight = weights.entry(Arc::clone(&row.place)).or_insert(unweighed);
            if measure.is_some_and(|measure| is_same_on_any_core_type(column, measure)) {
                *weight += row.amount().unwrap_or_default() * row.weight;
            }
        }
        let regions: IndexSet<_> = weights.keys().map(|place| place.region.clone()).collect();
        let region_of = |place: &Place| regions.get_index_of(&place.region);
        let in_order = weights.iter().ordered_by(|(a, a_weight), (b, b_weight)| {
            region_of(a).cmp(&region_of(b)).then(b_weight.total_cmp(a_weight))
        });
        let places: IndexSet<_> = in_order.map(|(place, _)| place).collect();
        self.rows.order_by_key(|row| places.get_index_of(&row.place));
    }

    /// Puts the places and the columns in the order of another run's, since the heaviest differ from run to run.
    pub(crate) fn order_like(&mut self, other: &Self) {
        let places: IndexSet<_> = other.rows.iter().map(|row| &row.place).collect();
        self.rows.order_by_key(|row| places.get_index_of(&row.place).unwrap_or(usize::MAX));
        let labels: IndexSet<_> = other.columns.iter().map(|column| (&column.label, &column.unit)).collect();
        let positions = self.columns.iter().map(|column| labels.get_index_of(&(&column.label, &column.unit)));
        let positions: Option<Vec<_>> = positions.collect();
        if let Some(positions) = positions.filter(|_| labels.len() == other.columns.len()) {
            for row in &mut self.rows {
                row.column = positions[row.column];
            }
            self.columns = Arc::clone(&other.columns);
        }
    }

    /// The first event that some place has counted. The clock of a whole CPU runs whether the CPU works or not, so
    /// the first hardware event takes its place, or else the next event.
    fn measure_of_weight(&self) -> Option<&Column> {
        let counted = self.counts().filter(|(row, _)| self.run.is_split_into(&row.place) && row.amount().is_some());
        let is_wall_clock = |(row, column): &(&Row, &Column)| {
            let is_clock = column.key().is_some_and(|key| key.code.other_clock().is_some());
            is_clock && !row.place.is_of_tasks()
        };
        let first = counted.clone().min_by_key(|(row, _)| row.column)?;
        if !is_wall_clock(&first) {
            return Some(first.1);
        }
        let others = counted.filter(|counted| !is_wall_clock(counted));
        others.min_by_key(|(row, column)| (!column.is_hardware(), row.column)).map(|(_, column)| column)
    }
}

fn is_same_on_any_core_type(column: &Column, other: &Column) -> bool {
    let is_twin = |(event, other): (&Event, &Event)| {
        event.pmu() != other.pmu() && event.name().is_some() && event.name() == other.name()
    };
    std::ptr::eq(column, other) || column.event().zip(other.event()).is_some_and(is_twin)
}
