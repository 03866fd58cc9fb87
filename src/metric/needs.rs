//! What must be counted and known to work out some figures.

use std::collections::BTreeSet;

use indexmap::IndexSet;

use super::constants::{Constant, Constants};
use super::evaluate::Evaluation;
use super::figure::{Binding, FigureId, MetricSet, OperandId};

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
}

impl MetricSet {
    /// A branch that the constants rule out needs nothing.
    pub(super) fn needs(&self, figures: &[FigureId], constants: &Constants) -> Needs {
        let known = Evaluation::without_counts(self, constants, None);
        let mut needs = Needs::default();
        for &figure in figures {
            needs.add_figure(self, figure, &known);
        }
        needs.constants.sort_by_key(|constant| constant.name());
        needs
    }
}

impl Needs {
    fn add_figure(&mut self, set: &MetricSet, figure: FigureId, known: &Evaluation) {
        let Some(formula) = set.planned_formula(figure) else { return };
        if !self.figures.insert(figure) {
            return;
        }
        // An expression asks for exactly the symbols that can matter.
        let mut used_figures = Vec::new();
        formula.expression.evaluate(|symbol| {
            let binding = &formula.bindings[symbol];
            match *binding {
                Binding::Count(operand) => _ = self.operands.insert(operand),
                Binding::Boxes(operand) => {
                    self.operands.insert(operand);
                    if !set.pmu_of(operand).is_present() {
                        self.constants.insert(Constant::SourceCount);
                    }
                }
                Binding::Figure(used) => used_figures.push(used),
                Binding::Elapsed => self.elapsed_time = true,
                Binding::Constant(constant) => _ = self.constants.insert(constant),
                Binding::Unusable(ref reason) => _ = self.faults.insert(reason.clone()),
                Binding::Number(_) => {}
            }
            known.value_of(binding).ok()
        });
        for used in used_figures {
            self.add_figure(set, used, known);
        }
    }
}
