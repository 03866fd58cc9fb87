//! The rows of a sample that formulas can use, by place, and the modes and core types that they are for.

use std::sync::Arc;

use indexmap::IndexMap;
use itertools::Itertools;
use rustc_hash::FxBuildHasher;

use crate::count::is_kernel_only;
use crate::event::Modes;
use crate::machine::Target;
use crate::metric::figure::OperandId;
use crate::order::Ordered;
use crate::record::{Column, Place, Row, Sample, State};

pub(super) struct Rows<'a> {
    pub sample: &'a Sample,
    /// Those of each column.
    operands: &'a [Vec<OperandId>],
    by_place: IndexMap<&'a Arc<Place>, Vec<&'a Row>, FxBuildHasher>,
    /// The columns whose event opened somewhere.
    opened: Vec<&'a Column>,
}

impl<'a> Rows<'a> {
    pub(super) fn new(sample: &'a Sample, operands: &'a [Vec<OperandId>]) -> Self {
        let mut by_place: IndexMap<_, Vec<_>, _> = IndexMap::default();
        let is_usable =
            |row: &&Row| !operands[row.column].is_empty() && !is_blind_zero(row, &sample.columns[row.column]);
        for row in sample.rows.iter().filter(is_usable) {
            by_place.entry(&row.place).or_default().push(row);
        }
        let mut has_opened = vec![false; sample.columns.len()];
        for (row, _) in sample.counts() {
            has_opened[row.column] |= row.state != State::Unsupported;
        }
        let opened =
            sample.columns.iter().zip(has_opened).filter_map(|(column, has_opened)| has_opened.then_some(column));
        Self { sample, operands, by_place, opened: opened.collect() }
    }

    pub(super) fn operands_of(&self, row: &Row) -> &'a [OperandId] {
        &self.operands[row.column]
    }

    /// The places that have a row which some formula can use.
    pub(super) fn places(&self) -> impl Iterator<Item = &'a Arc<Place>> {
        self.by_place.keys().copied()
    }

    /// The rows of a place that some formula can use.
    pub(super) fn in_place(&self, place: &Arc<Place>) -> impl Iterator<Item = (&'a Row, &'a Column)> {
        self.by_place.get(place).into_iter().flatten().map(|&row| (row, &self.sample.columns[row.column]))
    }

    /// Every row of an event.
    pub(super) fn iter(&self) -> impl Iterator<Item = (&'a Row, &'a Column)> + use<'a> {
        self.sample.counts()
    }

    /// Those that have a count.
    pub(super) fn counted(&self) -> impl Iterator<Item = (&'a Row, &'a Column)> + use<'a> {
        self.iter().filter(|(row, _)| row.amount().is_some())
    }

    /// Each set of modes that some count is for.
    pub(super) fn modes(&self) -> Vec<Modes> {
        self.opened.iter().filter_map(|column| column.key()?.modes).ordered().dedup().collect()
    }

    /// The sets of modes that a reader must tell apart. A software event in all modes that stands beside `cycles:u`
    /// makes no set of its own, since nobody would take it for a count of user mode.
    pub(super) fn chosen_modes(&self) -> Vec<Modes> {
        let keys = || self.opened.iter().filter_map(|column| Some((column.is_core(), column.key()?)));
        let narrowed = keys().filter(|(_, key)| key.modes > Some(Modes::ALL)).map(|(_, key)| &key.code).collect_vec();
        let chosen = keys().filter(|(is_core, key)| *is_core || narrowed.contains(&&key.code));
        chosen.filter_map(|(_, key)| key.modes).ordered().dedup().collect()
    }

    /// The core types of a hybrid that a total must cover: those on which something ran. There are none unless
    /// several have rows.
    pub(super) fn core_types_to_add(&self, target: &'a Target) -> Vec<&'a str> {
        if !target.is_hybrid() {
            return Vec::new();
        }
        let states_on = |core: &'a str| {
            let on_core = self.iter().filter(move |(_, column)| column.pmu().is_some_and(|pmu| pmu.name() == core));
            on_core.map(|(row, _)| row.state)
        };
        let cores = target.cores().iter().map(|core| core.name());
        let mut with_rows = cores.filter(|core| states_on(core).next().is_some()).collect_vec();
        if with_rows.len() < 2 {
            return Vec::new();
        }
        with_rows.retain(|core| states_on(core).any(|state| state != State::Idle));
        with_rows
    }
}

/// Whether a count is 0 only because its event happens in a mode that it leaves out.
pub(super) fn is_blind_zero(row: &Row, column: &Column) -> bool {
    let leaves_out_kernel = || column.key().and_then(|key| key.modes).unwrap_or_default().contains(Modes::NO_KERNEL);
    row.amount() == Some(0.0) && column.event().is_some_and(is_kernel_only) && leaves_out_kernel()
}
