//! Binds the columns of a sample to the formulas, and finds the figures that they allow. A run's intervals share it.

use std::collections::{HashMap, HashSet};

use itertools::Itertools;

use super::constants::Constants;
use super::figure::{FigureId, Kind, MetricSet, OperandId};
use super::recipe::Ceiling;
use crate::event::CodeKey;
use crate::order::Order;
use crate::record::{Column, Coverage, Sample};

pub(crate) struct Setting {
    pub(super) constants: Constants,
    /// For each column, the operands that have its code.
    pub(super) operands: Vec<Vec<OperandId>>,
    /// The figures to give where they have a value: the recipes', and then the metrics.
    pub(super) shown: Vec<FigureId>,
    /// Those of them that the hardware sets a limit to.
    pub(super) ceilings: Vec<(FigureId, &'static Ceiling)>,
    /// The metrics that have all their events only if SMT was off, where that is not known.
    pub(super) allowed_without_smt: Vec<FigureId>,
}

/// The figures that may be given.
pub(super) struct Candidates<'a> {
    pub asked: &'a [FigureId],
    /// These are given wherever they have a value.
    pub of_recipes: &'a [FigureId],
    /// Metrics that nobody asked for. They are given if all their events are there.
    pub offered: &'a [FigureId],
}

impl Setting {
    pub(super) fn new(set: &MetricSet, constants: &Constants, sample: &Sample, figures: Candidates) -> Self {
        let constants = &constants.with_parts_of(sample);
        let operands = operands_of(set, &sample.columns);
        let counted: HashSet<_> = operands.iter().flatten().copied().collect();
        let Candidates { asked, of_recipes, offered } = figures;
        let complete = |figures: &[FigureId], constants: &Constants| -> Vec<_> {
            let has_events = |&figure: &FigureId| {
                let operands = set.nearest_needs(&[figure], constants, |operand| counted.contains(&operand)).operands;
                !operands.is_empty() && operands.iter().all(|operand| counted.contains(operand))
            };
            figures.iter().copied().filter(has_events).collect()
        };
        let all = [asked, offered].concat();
        let constants = match *sample.run.coverages() {
            [known] => constants.with_coverage(known),
            // With `-x`, `-j` and `-I`, perf does not say whether it watched CPUs, and with `-C` not whether those were
            // whole cores. It counts other events in each case, so the case is taken in which most figures have theirs.
            ref cases => {
                let for_tasks = set.needs(&all, &constants.with_coverage(Coverage::Tasks)).operands;
                let score = |constants: &Constants| {
                    // An event that only this case would count is the next best sign of it.
                    let is_sign = |operand: &&OperandId| counted.contains(operand) && !for_tasks.contains(*operand);
                    (
                        complete(&all, constants).len(),
                        set.needs(&all, constants).operands.iter().filter(is_sign).count(),
                    )
                };
                let first_is_last = cases.iter().rev().map(|&coverage| constants.with_coverage(coverage));
                first_is_last.max_by_key(score).expect("there is always a case")
            }
        };
        let mut allowed_without_smt = Vec::new();
        if constants.assumes_smt() {
            let with_smt: HashSet<_> = complete(&all, &constants).into_iter().collect();
            allowed_without_smt = complete(&all, &constants.with_smt(Some(false)));
            allowed_without_smt.retain(|figure| !with_smt.contains(figure));
        }
        let shown = figures_to_show(set, &[asked, of_recipes, &complete(offered, &constants)].concat());
        let ceiling_of = |&id: &FigureId| Some((id, Ceiling::of(&set[id].name, constants.target.cpu_model())?));
        Self {
            ceilings: shown.iter().filter_map(ceiling_of).collect(),
            shown,
            allowed_without_smt,
            constants,
            operands,
        }
    }
}

/// A recipe and a table can have a figure of the same name. The first of the candidates is given.
fn figures_to_show(set: &MetricSet, candidates: &[FigureId]) -> Vec<FigureId> {
    let candidates = candidates.iter().copied().filter(|&id| set[id].kind != Kind::Step);
    let mut shown: Vec<_> = candidates.unique_by(|&id| (&set[id].name, set[id].core_name())).collect();
    // The recipes' figures keep the order of their sheet, and the metrics that in which they were asked for.
    shown.order_by_key(|&id| if set[id].section.is_some() { (false, Some(id)) } else { (true, None) });
    shown
}

/// The operands of each column: those with its code, on its PMU or on the family of its box.
fn operands_of(set: &MetricSet, columns: &[Column]) -> Vec<Vec<OperandId>> {
    let mut by_code: HashMap<&CodeKey, Vec<OperandId>> = HashMap::new();
    for (id, operand) in set.operands() {
        by_code.entry(&operand.key.code).or_default().push(id);
    }
    let of_column = |column: &Column| {
        let (Some(event), Some(key)) = (column.event(), column.key()) else { return Vec::new() };
        // The row of `EVENT:R` is the event's mean latency, and not its count.
        if event.modifiers.has('R') || column.is_miscounted() {
            return Vec::new();
        }
        let of_family = event.pmu.is_one_box().then(|| key.code.on(event.pmu.family()));
        let is_counted = |code: &CodeKey| columns.iter().any(|other| other.key().is_some_and(|key| key.code == *code));
        let other_clock = key.code.other_clock().filter(|clock| !is_counted(clock));
        let codes = [Some(&key.code), of_family.as_ref(), other_clock.as_ref()].into_iter().flatten();
        codes.filter_map(|code| by_code.get(code)).flatten().copied().collect()
    };
    columns.iter().map(of_column).collect()
}
