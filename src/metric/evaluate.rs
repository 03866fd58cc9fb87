//! Works out the figures of a set from counts.
//!
//! Groups that take turns on the counters see different parts of a run, so a ratio is sound only within one group.
//! Where an event was counted in several, each figure takes its counts from the group that has most of them.

use std::cell::RefCell;
use std::collections::HashMap;

use indexmap::IndexSet;

use super::basis::Basis;
use super::constants::{Constant, Constants};
use super::extent::Extent;
use super::figure::{Binding, FigureId, Formula, Kind, MetricSet, Mode, OperandId};
use crate::catalog::PmuKind;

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
pub(super) struct Tally {
    /// Without the event's scale from sysfs.
    pub events: f64,
    /// The time that it covers, if that is not the sample's.
    pub seconds: Option<f64>,
}

#[derive(Clone, Debug, PartialEq)]
pub(super) struct OperandCount {
    pub tally: Tally,
    /// How many boxes were summed, if they were counted one by one.
    pub boxes: Option<usize>,
    /// For an event of the cores, each group that counted it, with the count there.
    pub by_group: Vec<(usize, Tally)>,
}

impl OperandCount {
    fn is_in_group(&self, group: usize) -> bool {
        self.by_group.iter().any(|(other, _)| *other == group)
    }

    /// The count in a group, or else in the nearest. perf turns its list of events round, so neighbours overlap most.
    fn near_group(&self, group: Option<usize>) -> Tally {
        let nearest = group.and_then(|group| self.by_group.iter().min_by_key(|(other, _)| other.abs_diff(group)));
        nearest.map_or(self.tally, |&(_, tally)| tally)
    }
}

/// One for each operand of a set. Those past its end were not measured.
pub(super) type OperandCounts = Vec<Result<OperandCount, NoValue>>;

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct FigureResult {
    /// Before the figure's scale.
    pub number: f64,
    /// Which of the figure's formulas gave it; none for a share that perf printed.
    pub formula_index: Option<usize>,
    pub basis: Basis,
}

type Outcome = Result<FigureResult, NoValue>;

/// The figures of a set, each worked out from the same counts when it is first asked for.
pub(super) struct Evaluation<'a> {
    set: &'a MetricSet,
    pub constants: &'a Constants,
    pub extent: Extent<'a>,
    counts: OperandCounts,
    elapsed_seconds: Option<f64>,
    has_repeated_events: bool,
    /// Shares that perf printed, which stand in where the counts give none.
    pub printed: Vec<(FigureId, f64)>,
    /// It grows as figures are asked for, since a set can be large and most uses need few.
    results: RefCell<Vec<Option<Outcome>>>,
    results_in_groups: RefCell<HashMap<(FigureId, usize), Outcome>>,
}

impl<'a> Evaluation<'a> {
    pub(super) fn new(
        set: &'a MetricSet,
        constants: &'a Constants,
        counts: OperandCounts,
        elapsed_seconds: Option<f64>,
    ) -> Self {
        Self {
            set,
            constants,
            extent: Extent::default(),
            has_repeated_events: counts.iter().flatten().any(|count| count.by_group.len() > 1),
            counts,
            elapsed_seconds,
            printed: Vec::new(),
            results: RefCell::default(),
            results_in_groups: RefCell::default(),
        }
    }

    /// What the constants and the time alone give.
    pub(super) fn without_counts(set: &'a MetricSet, constants: &'a Constants, elapsed_seconds: Option<f64>) -> Self {
        Self::new(set, constants, OperandCounts::new(), elapsed_seconds)
    }

    pub(super) fn count(&self, operand: OperandId) -> Result<&OperandCount, NoValue> {
        self.counts.get(operand.index()).ok_or(NoValue::NotMeasured)?.as_ref().map_err(|reason| *reason)
    }

    pub(super) fn result(&self, figure: FigureId) -> Outcome {
        if let Some(&Some(known)) = self.results.borrow().get(figure.index()) {
            return known;
        }
        let mut outcome = self.first_that_works(figure, None, None);
        // The figure is stored before its group is sought, since the search asks which formula gave it.
        self.store(figure, outcome);
        if outcome.is_ok() {
            if let Some(group) = self.best_group(figure) {
                outcome = self.result_in_group(figure, group);
            }
        } else if let Some(&(_, share)) = self.printed.iter().find(|(printed, _)| *printed == figure) {
            let basis = Basis { has_modes: true, ..Basis::default() };
            outcome = Ok(FigureResult { number: share / self.set[figure].scale(), formula_index: None, basis });
        }
        self.store(figure, outcome);
        outcome
    }

    fn store(&self, figure: FigureId, outcome: Outcome) {
        let mut results = self.results.borrow_mut();
        if results.len() <= figure.index() {
            results.resize(figure.index() + 1, None);
        }
        results[figure.index()] = Some(outcome);
    }

    /// The formula that gave the figure's value.
    pub(super) fn formula(&self, figure: FigureId) -> Option<&'a Formula> {
        Some(&self.set[figure].formulas[self.result(figure).ok()?.formula_index?])
    }

    /// Whether the vendor's threshold marks the figure as worth a look, if that can be told.
    pub(super) fn is_past_threshold(&self, figure: FigureId) -> Option<bool> {
        let threshold = self.set[figure].threshold.as_ref()?;
        self.evaluate(threshold, None, None).ok().map(|(truth, _)| truth != 0.0)
    }

    pub(super) fn value_of(&self, binding: &Binding) -> Result<f64, NoValue> {
        match *binding {
            Binding::Count(operand) => Ok(self.count(operand)?.tally.events),
            Binding::Boxes(operand) => self.boxes(operand),
            Binding::Figure(figure) => Ok(self.result(figure)?.number),
            Binding::Elapsed => self.elapsed_seconds.ok_or(NoValue::NotMeasured),
            Binding::Constant(constant) => self.extent.constant(constant, self.constants).ok_or(NoValue::NotMeasured),
            Binding::Number(number) => Ok(number),
            Binding::Lacking(_) => Ok(0.0),
            Binding::Unusable(_) => Err(NoValue::NotMeasured),
        }
    }

    /// The counts know best how many boxes were summed, then the user, and then the host.
    fn boxes(&self, operand: OperandId) -> Result<f64, NoValue> {
        let pmu = self.set.pmu_of(operand);
        let counted = self.count(operand)?.boxes.map(|boxes| boxes as f64);
        let on_host = self.constants.boxes_of(pmu).map(|boxes| boxes as f64);
        counted.or(self.constants.get(Constant::SourceCount)).or(on_host).ok_or(NoValue::NotMeasured)
    }

    /// The counts of the cores that must come from one group. Those behind a share need not, since it has its own.
    fn core_counts(&self, figure: FigureId) -> Vec<&OperandCount> {
        let (mut figures, mut operands) = (IndexSet::from([figure]), IndexSet::new());
        let mut next = 0;
        while let Some(&figure) = figures.get_index(next) {
            next += 1;
            let Some(formula) = self.formula(figure) else { continue };
            formula.expression.evaluate(|symbol| {
                match formula.bindings[symbol] {
                    Binding::Count(operand) => _ = operands.insert(operand),
                    Binding::Figure(used) if self.set[used].kind != Kind::Share => _ = figures.insert(used),
                    _ => {}
                }
                self.value_of(&formula.bindings[symbol]).ok()
            });
        }
        let counts = operands.into_iter().filter_map(|operand| self.count(operand).ok());
        counts.filter(|count| !count.by_group.is_empty()).collect()
    }

    /// The first of the groups that have most of a figure's events; none if there is nothing to choose.
    fn best_group(&self, figure: FigureId) -> Option<usize> {
        if !self.has_repeated_events {
            return None;
        }
        let counts = self.core_counts(figure);
        let groups = counts.iter().flat_map(|count| &count.by_group).map(|(group, _)| *group);
        let lacking = |group: usize| counts.iter().filter(|count| !count.is_in_group(group)).count();
        // Of groups that have equally many, one that has an event to itself was counted for this figure's sake.
        let is_shared =
            |group: usize| !counts.iter().any(|count| matches!(count.by_group[..], [(only, _)] if only == group));
        groups.min_by_key(|&group| (lacking(group), is_shared(group), group)).filter(|_| counts.len() > 1)
    }

    fn result_in_group(&self, figure: FigureId, group: usize) -> Outcome {
        if let Some(&known) = self.results_in_groups.borrow().get(&(figure, group)) {
            return known;
        }
        let outcome = self.first_that_works(figure, Some(group), None);
        self.results_in_groups.borrow_mut().insert((figure, group), outcome);
        outcome
    }

    /// As `value_of`, but from this group as far as it has the events, and over this time if the counts have their own.
    fn term(&self, binding: &Binding, group: Option<usize>, seconds: Option<f64>) -> Result<(f64, Basis), NoValue> {
        match *binding {
            Binding::Count(id) => {
                let (operand, count) = (&self.set[id], self.count(id)?);
                let tally = count.near_group(group);
                let basis = Basis {
                    events: operand.fingerprint.on_boxes(count.boxes),
                    has_modes: operand.key.modes.is_some(),
                    has_uncore: operand.event.pmu.kind() == PmuKind::Uncore,
                    seconds: tally.seconds,
                };
                Ok((tally.events, basis))
            }
            Binding::Figure(figure) => {
                // A figure with counts of its own to match keeps its own group, unless this one has them all.
                let can_follow = |&group: &usize| {
                    let counts = self.core_counts(figure);
                    let has_all = counts.iter().all(|count| count.is_in_group(group));
                    if self.set[figure].kind == Kind::Share {
                        has_all && !counts.is_empty()
                    } else {
                        has_all || counts.len() == 1
                    }
                };
                let mut result = match group.filter(can_follow) {
                    Some(group) => self.result_in_group(figure, group)?,
                    None => self.result(figure)?,
                };
                // A figure that is only a time goes by the counts of the formula that uses it.
                if seconds.is_some() && result.basis == Basis::default() {
                    result = self.first_that_works(figure, None, seconds)?;
                }
                Ok((result.number, result.basis))
            }
            Binding::Elapsed => Ok((seconds.map_or_else(|| self.value_of(binding), Ok)?, Basis::default())),
            _ => Ok((self.value_of(binding)?, Basis::default())),
        }
    }

    fn first_that_works(&self, figure: FigureId, group: Option<usize>, seconds: Option<f64>) -> Outcome {
        let mut reason = NoValue::NotMeasured;
        for (index, formula) in self.set[figure].formulas.iter().enumerate() {
            // Which time applies is known only when the formula has shown which counts it takes.
            let over_own_time = |(number, basis): (f64, Basis)| match basis.seconds {
                Some(own) => self.evaluate(formula, group, Some(own)),
                None => Ok((number, basis)),
            };
            match self.evaluate(formula, group, seconds).and_then(over_own_time) {
                Ok((number, basis)) => return Ok(FigureResult { number, formula_index: Some(index), basis }),
                Err(failure) => reason = reason.max(failure),
            }
        }
        Err(reason)
    }

    fn evaluate(&self, formula: &Formula, group: Option<usize>, seconds: Option<f64>) -> Result<(f64, Basis), NoValue> {
        let may_leave_out = |binding: &Binding| match (formula.mode, binding) {
            (Mode::Channels | Mode::Remainder, _) => true,
            (Mode::Rest, &Binding::Figure(part)) => self.set[part].kind == Kind::Share,
            _ => false,
        };
        let mut reason = NoValue::NotMeasured;
        let mut basis = Basis::default();
        let (mut has_any_term, mut has_left_out) = (false, false);
        let number = formula.expression.evaluate(|symbol| {
            let binding = &formula.bindings[symbol];
            match self.term(binding, group, seconds) {
                Ok((number, of_term)) => {
                    basis.add(of_term);
                    has_any_term = true;
                    Some(number)
                }
                Err(NoValue::NotMeasured) if may_leave_out(binding) => {
                    has_left_out = true;
                    Some(0.0)
                }
                Err(failure) => {
                    reason = reason.max(failure);
                    None
                }
            }
        });
        match number {
            Some(number) if !number.is_finite() => Err(NoValue::DivisionByZero),
            Some(number) if has_any_term || !has_left_out => Ok((number, basis)),
            _ => Err(reason),
        }
    }
}
