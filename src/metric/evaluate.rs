//! Works out the figures of a set, given one count for each operand.

use super::constants::{Constant, Constants};
use super::figure::{Binding, Figure, FigureId, Formula, MetricSet, Mode, OperandId};

/// Why there is no value. Of two reasons, the later is the more telling.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum NoValue {
    /// Something that it needs is not among the counts or the constants.
    NotMeasured,
    /// An event was asked for, but never ran or is not supported.
    NotCounted,
    DivisionByZero,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct OperandCount {
    /// Without the event's scale from sysfs.
    pub count: f64,
    /// How many boxes were summed, if they were counted one by one.
    pub boxes: Option<usize>,
}

/// One for each operand of a set.
pub(super) type OperandCounts = Vec<Result<OperandCount, NoValue>>;

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct FigureResult {
    /// Before the figure's scale.
    pub number: f64,
    /// Which of the figure's formulas gave it.
    pub formula_index: usize,
}

/// Every figure of a set, worked out from the same counts.
pub(super) struct Evaluation<'a> {
    set: &'a MetricSet,
    constants: Constants<'a>,
    counts: OperandCounts,
    elapsed_seconds: Option<f64>,
    results: Vec<Result<FigureResult, NoValue>>,
}

impl<'a> Evaluation<'a> {
    pub(super) fn new(
        set: &'a MetricSet,
        constants: &Constants<'a>,
        counts: OperandCounts,
        elapsed_seconds: Option<f64>,
    ) -> Self {
        let results = Vec::with_capacity(set.figures().len());
        let mut evaluation = Self { set, constants: constants.clone(), counts, elapsed_seconds, results };
        for (_, figure) in set.figures() {
            evaluation.results.push(evaluation.first_that_works(figure));
        }
        evaluation
    }

    /// What the constants and the time alone give.
    pub(super) fn without_counts(set: &'a MetricSet, constants: &Constants<'a>, elapsed_seconds: Option<f64>) -> Self {
        Self::new(set, constants, vec![Err(NoValue::NotMeasured); set.operands().len()], elapsed_seconds)
    }

    pub(super) fn count(&self, operand: OperandId) -> Result<OperandCount, NoValue> {
        self.counts[operand.index()]
    }

    pub(super) fn result(&self, figure: FigureId) -> Result<FigureResult, NoValue> {
        self.results[figure.index()]
    }

    /// Whether the vendor's threshold marks the figure as worth a look, if that can be told.
    pub(super) fn is_past_threshold(&self, figure: FigureId) -> Option<bool> {
        let threshold = self.set[figure].threshold.as_ref()?;
        self.evaluate(threshold).ok().map(|truth| truth != 0.0)
    }

    pub(super) fn value_of(&self, binding: &Binding) -> Result<f64, NoValue> {
        match *binding {
            Binding::Count(operand) => Ok(self.count(operand)?.count),
            Binding::Boxes(operand) => self.boxes(operand),
            Binding::Figure(figure) => Ok(self.result(figure)?.number),
            Binding::Elapsed => self.elapsed_seconds.ok_or(NoValue::NotMeasured),
            Binding::Constant(constant) => self.constants.get(constant).ok_or(NoValue::NotMeasured),
            Binding::Number(number) => Ok(number),
            Binding::Unusable(_) => Err(NoValue::NotMeasured),
        }
    }

    /// The counts know best how many boxes were summed, then the user, and then the host.
    fn boxes(&self, operand: OperandId) -> Result<f64, NoValue> {
        let pmu = self.set.pmu_of(operand);
        let counted = self.count(operand)?.boxes.map(|boxes| boxes as f64);
        let on_host = pmu.is_present().then(|| pmu.box_count() as f64);
        counted.or(self.constants.get(Constant::SourceCount)).or(on_host).ok_or(NoValue::NotMeasured)
    }

    fn first_that_works(&self, figure: &Figure) -> Result<FigureResult, NoValue> {
        let mut reason = NoValue::NotMeasured;
        for (formula_index, formula) in figure.formulas.iter().enumerate() {
            match self.evaluate(formula) {
                Ok(number) => return Ok(FigureResult { number, formula_index }),
                Err(failure) => reason = reason.max(failure),
            }
        }
        Err(reason)
    }

    fn evaluate(&self, formula: &Formula) -> Result<f64, NoValue> {
        let may_leave_out = matches!(formula.mode, Mode::Channels | Mode::Remainder);
        let mut reason = NoValue::NotMeasured;
        let mut has_any_term = false;
        let number = formula.expression.evaluate(|symbol| match self.value_of(&formula.bindings[symbol]) {
            Ok(number) => {
                has_any_term = true;
                Some(number)
            }
            Err(NoValue::NotMeasured) if may_leave_out => Some(0.0),
            Err(failure) => {
                reason = reason.max(failure);
                None
            }
        });
        match number {
            Some(number) if !number.is_finite() => Err(NoValue::DivisionByZero),
            Some(number) if has_any_term || !may_leave_out => Ok(number),
            _ => Err(reason),
        }
    }
}
