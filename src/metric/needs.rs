//! What must be counted and known to work out some figures.

use std::cmp::Reverse;
use std::collections::BTreeSet;

use indexmap::IndexSet;

use super::constants::{Constant, Constants};
use super::evaluate::Evaluation;
use super::figure::{Binding, FigureId, Formula, Kind, MetricSet, OperandId};
use crate::order::Ordered;

#[derive(Debug, Default)]
pub(super) struct Needs {
    /// In the order first used.
    pub operands: IndexSet<OperandId>,
    /// The figures themselves, and all that they use.
    pub figures: BTreeSet<FigureId>,
    /// In the order of their names.
    pub constants: IndexSet<Constant>,
    pub elapsed_time: bool,
    /// Why they cannot be worked out on this target.
    pub faults: BTreeSet<String>,
    /// Why the target lacks each event that they ask about with `has_event`.
    pub lacking: BTreeSet<String>,
    /// Whether the shares that they use are left out.
    stops_at_shares: bool,
}

/// Chooses among a figure's formulas.
type FormulaOf<'a, 'set> = &'a dyn Fn(FigureId) -> Option<&'set Formula>;

impl MetricSet {
    /// A branch that the constants rule out needs nothing.
    pub(super) fn needs(&self, figures: &[FigureId], constants: &Constants) -> Needs {
        self.needs_of(figures, &Evaluation::without_counts(self, constants, None), &|figure| {
            self.planned_formula(figure)
        })
    }

    /// As `needs`, but for counts that exist already: of each figure's formulas, the one that they come nearest to.
    pub(super) fn nearest_needs(
        &self,
        figures: &[FigureId],
        constants: &Constants,
        has_count: impl Fn(OperandId) -> bool,
    ) -> Needs {
        let known = Evaluation::without_counts(self, constants, None);
        let distance = |formula: &&Formula| {
            let (mut counted, mut lacking) = (0, 0);
            formula.expression.evaluate(|symbol| {
                match formula.bindings[symbol] {
                    Binding::Count(operand) if has_count(operand) => counted += 1,
                    Binding::Count(_) => lacking += 1,
                    _ => {}
                }
                known.value_of(&formula.bindings[symbol]).ok()
            });
            (lacking > 0).then_some(Reverse(counted))
        };
        self.needs_of(figures, &known, &|figure| {
            let planned = self.planned_formula(figure);
            if self[figure].formulas.len() == 1 {
                return planned;
            }
            let others = self[figure].formulas.iter().filter(|formula| formula.operands().any(&has_count));
            planned.into_iter().chain(others).min_by_key(distance)
        })
    }

    fn needs_of(&self, figures: &[FigureId], known: &Evaluation, formula_of: FormulaOf) -> Needs {
        let mut needs = Needs::default();
        for &figure in figures {
            needs.add_figure(self, figure, known, formula_of);
        }
        needs.constants = needs.constants.into_iter().ordered_by_key(|constant| constant.name()).collect();
        needs
    }

    /// The events that a figure needs at the same moments. A share that it uses can come from another group.
    pub(super) fn simultaneous_operands(&self, figure: FigureId, constants: &Constants) -> IndexSet<OperandId> {
        let mut needs = Needs { stops_at_shares: true, ..Needs::default() };
        let known = Evaluation::without_counts(self, constants, None);
        needs.add_figure(self, figure, &known, &|figure| self.planned_formula(figure));
        needs.operands
    }
}

impl Needs {
    fn add_figure(&mut self, set: &MetricSet, figure: FigureId, known: &Evaluation, formula_of: FormulaOf) {
        if self.figures.contains(&figure) {
            return;
        }
        let Some(formula) = formula_of(figure) else { return };
        self.figures.insert(figure);
        // An expression asks for exactly the symbols that can matter.
        let mut used_figures = Vec::new();
        formula.expression.evaluate(|symbol| {
            let binding = &formula.bindings[symbol];
            match *binding {
                Binding::Count(operand) => _ = self.operands.insert(operand),
                Binding::Boxes(operand) => {
                    self.operands.insert(operand);
                    if known.constants.boxes_of(set.pmu_of(operand)).is_none() {
                        self.constants.insert(Constant::SourceCount);
                    }
                }
                Binding::Figure(used) if self.stops_at_shares && set[used].kind == Kind::Share => {}
                Binding::Figure(used) => used_figures.push(used),
                Binding::Lacking(ref reason) => _ = self.lacking.insert(reason.clone()),
                Binding::Elapsed => self.elapsed_time = true,
                Binding::Constant(constant) => _ = self.constants.insert(constant),
                Binding::Unusable(ref reason) => _ = self.faults.insert(reason.clone()),
                Binding::Number(_) => {}
            }
            known.value_of(binding).ok()
        });
        for used in used_figures {
            self.add_figure(set, used, known, formula_of);
        }
    }
}
