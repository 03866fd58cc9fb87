//! Figures that are bound to a target: what each needs, and its value.

use std::collections::BTreeSet;
use std::sync::Arc;

use super::constants::Constants;
use super::formula::Formula;
use super::recipe::Section;
use super::vendor::unit_of;
use crate::catalog::Metric;
use crate::event::Event;
use crate::machine::Pmu;

pub(super) const SHARE: &str = "share";

/// What a figure's number is.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Kind {
    Bytes,
    Bandwidth,
    /// From 0 to 1.
    Share,
    Events,
    /// A number of events that only other figures use.
    Step,
    /// In the unit that the vendor's table gives.
    Other,
}

impl Kind {
    /// Whether the values of two core types can be added.
    pub(crate) fn adds_up(self) -> bool {
        matches!(self, Self::Bytes | Self::Bandwidth | Self::Events)
    }
}

/// See data/recipes/formulas.tsv.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Mode {
    Plain,
    IfCounted,
    Channels,
    Remainder,
}

/// An event that some formula uses.
#[derive(Clone, Debug)]
pub(crate) struct Operand {
    /// As the formula names it, in perf's usual spelling.
    pub text: String,
    pub encoding: Event,
}

/// What a symbol of a formula stands for.
#[derive(Clone, Debug)]
pub(super) enum Input {
    Event(usize),
    /// How many boxes an event was summed over.
    Boxes(usize),
    Figure(usize),
    Elapsed,
    Constant(String),
    Fixed(f64),
    /// With the reason. It matters only if the formula comes to it.
    Unusable(String),
}

/// One way to work out a figure.
#[derive(Clone, Debug)]
pub(crate) struct Way {
    pub text: String,
    pub mode: Mode,
    /// What it leaves out; may be empty.
    pub note: &'static str,
    pub(super) formula: Formula,
    /// One for each of the formula's symbols.
    pub(super) inputs: Vec<Input>,
}

impl Way {
    /// The events that it names itself.
    pub(crate) fn operands(&self) -> impl Iterator<Item = usize> {
        self.inputs.iter().filter_map(|input| if let Input::Event(operand) = input { Some(*operand) } else { None })
    }

    pub(crate) fn figures(&self) -> impl Iterator<Item = usize> {
        self.inputs.iter().filter_map(|input| if let Input::Figure(figure) = input { Some(*figure) } else { None })
    }
}

/// A figure of a recipe, or a metric of a table.
#[derive(Clone, Debug)]
pub(crate) struct Figure {
    pub name: &'static str,
    pub meaning: &'static str,
    pub kind: Kind,
    /// On a hybrid, the core type whose events it uses.
    pub core: Option<Arc<Pmu>>,
    pub section: Option<&'static Section>,
    pub metric: Option<Metric>,
    /// The best first.
    pub ways: Vec<Way>,
    /// True when the value is worth a look.
    pub threshold: Option<Way>,
}

impl Figure {
    pub(crate) fn unit(&self) -> &'static str {
        match self.kind {
            Kind::Bytes => "bytes",
            Kind::Bandwidth => "bytes/s",
            Kind::Share => SHARE,
            Kind::Events | Kind::Step => "events",
            Kind::Other => self.metric.map_or("", |metric| unit_of(metric).1),
        }
    }

    /// What turns the formula's result into the unit.
    pub(crate) fn scale(&self) -> f64 {
        self.metric.map_or(1.0, |metric| unit_of(metric).0)
    }

    /// The way whose events are to be counted: the first that the host has the PMUs for, or else the first.
    pub(crate) fn planned_way(&self, set: &MetricSet) -> Option<&Way> {
        let ways = || self.ways.iter().filter(|way| way.mode != Mode::IfCounted);
        let is_present = |way: &&Way| way.operands().all(|at| set.operands[at].encoding.pmu.is_present());
        let has_cores = self.ways.iter().flat_map(Way::operands).any(|at| set.operands[at].encoding.pmu.is_core());
        ways().find(|way| !has_cores && is_present(way)).or_else(|| ways().next())
    }
}

/// Why there is no value.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Lack {
    /// Something that it needs was not measured.
    Absent,
    /// It was asked for, but never ran or is not supported.
    Uncounted,
    /// A division by zero.
    Undefined,
}

/// An event's count, without its sysfs scale.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Measure {
    pub count: f64,
    /// How many boxes were summed, if they were counted one by one.
    pub boxes: Option<usize>,
}

/// What is known of a run.
pub(crate) struct Facts<'a> {
    /// One for each operand.
    pub measures: &'a [Result<Measure, Lack>],
    pub elapsed: Option<f64>,
    pub constants: &'a Constants<'a>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Value {
    /// The formula's result, before any scale.
    pub number: f64,
    /// Which of the figure's ways gave it.
    pub way: usize,
}

/// What some figures take, with all the figures that they use.
#[derive(Debug, Default)]
pub(crate) struct Needs {
    /// In the order first used.
    pub operands: Vec<usize>,
    pub figures: BTreeSet<usize>,
    /// In lower case, without the `#`.
    pub constants: BTreeSet<String>,
    pub elapsed: bool,
    /// Why they cannot be worked out on this target.
    pub faults: BTreeSet<String>,
}

/// Each figure comes after those that it uses.
#[derive(Clone, Debug, Default)]
pub(crate) struct MetricSet {
    pub operands: Vec<Operand>,
    pub figures: Vec<Figure>,
}

impl MetricSet {
    /// One value for each figure.
    pub(crate) fn evaluate(&self, facts: &Facts) -> Vec<Result<Value, Lack>> {
        let mut values = Vec::with_capacity(self.figures.len());
        for figure in &self.figures {
            let mut value = Err(Lack::Absent);
            for (way, formula) in figure.ways.iter().enumerate() {
                value = match (value, self.result(formula, facts, &values)) {
                    (_, Ok(number)) => Ok(Value { number, way }),
                    (Err(earlier), Err(lack)) => Err(lack.max(earlier)),
                    (found, Err(_)) => found,
                };
                if value.is_ok() {
                    break;
                }
            }
            values.push(value);
        }
        values
    }

    /// Whether the vendor's threshold marks the figure as worth a look, if that can be told.
    pub(crate) fn is_flagged(&self, figure: usize, facts: &Facts, values: &[Result<Value, Lack>]) -> Option<bool> {
        self.result(self.figures[figure].threshold.as_ref()?, facts, values).ok().map(|truth| truth != 0.0)
    }

    fn input(&self, input: &Input, facts: &Facts, values: &[Result<Value, Lack>]) -> Result<f64, Lack> {
        match input {
            Input::Event(operand) => facts.measures[*operand].map(|measure| measure.count),
            Input::Boxes(operand) => {
                let pmu = &self.operands[*operand].encoding.pmu;
                let of_host = pmu.is_present().then(|| pmu.box_count() as f64);
                let counted = facts.measures[*operand]?.boxes.map(|boxes| boxes as f64);
                counted.or(facts.constants.get(Constants::BOXES)).or(of_host).ok_or(Lack::Absent)
            }
            Input::Figure(figure) => values[*figure].map(|value| value.number),
            Input::Elapsed => facts.elapsed.ok_or(Lack::Absent),
            Input::Constant(name) => facts.constants.get(name).ok_or(Lack::Absent),
            Input::Fixed(number) => Ok(*number),
            Input::Unusable(_) => Err(Lack::Absent),
        }
    }

    fn result(&self, way: &Way, facts: &Facts, values: &[Result<Value, Lack>]) -> Result<f64, Lack> {
        let may_leave_out = matches!(way.mode, Mode::Channels | Mode::Remainder);
        let (mut worst, mut has_any) = (Lack::Absent, false);
        let number = way.formula.evaluate(|symbol| match self.input(&way.inputs[symbol], facts, values) {
            Ok(number) => {
                has_any = true;
                Some(number)
            }
            Err(Lack::Absent) if may_leave_out => Some(0.0),
            Err(lack) => {
                worst = worst.max(lack);
                None
            }
        });
        match number {
            Some(number) if !number.is_finite() => Err(Lack::Undefined),
            Some(number) if has_any || !may_leave_out => Ok(number),
            _ => Err(worst),
        }
    }

    /// The events of these figures, and for each figure the positions of those that are best counted together.
    pub(crate) fn events_of(&self, figures: &[usize], constants: &Constants) -> (Vec<Event>, Vec<Vec<usize>>) {
        let operands = self.needs(figures, constants).operands;
        let positions = |&figure: &usize| {
            let own = self.needs(&[figure], constants).operands;
            own.iter().filter_map(|operand| operands.iter().position(|other| other == operand)).collect()
        };
        let events = operands.iter().map(|&operand| self.operands[operand].encoding.clone());
        (events.collect(), figures.iter().map(positions).collect())
    }

    /// What must be counted for these figures. A branch that the constants rule out needs nothing.
    pub(crate) fn needs(&self, figures: &[usize], constants: &Constants) -> Needs {
        let measures = vec![Err(Lack::Absent); self.operands.len()];
        let facts = Facts { measures: &measures, elapsed: None, constants };
        let values = self.evaluate(&facts);
        let mut needs = Needs::default();
        let mut pending: Vec<usize> = figures.iter().rev().copied().collect();
        while let Some(figure) = pending.pop() {
            let Some(way) = self.figures[figure].planned_way(self).filter(|_| needs.figures.insert(figure)) else {
                continue;
            };
            let mut used = Vec::new();
            way.formula.evaluate(|symbol| {
                let input = &way.inputs[symbol];
                match input {
                    Input::Event(operand) | Input::Boxes(operand) if !needs.operands.contains(operand) => {
                        needs.operands.push(*operand);
                    }
                    Input::Figure(figure) => used.push(*figure),
                    Input::Elapsed => needs.elapsed = true,
                    Input::Constant(name) => drop(needs.constants.insert(name.clone())),
                    Input::Unusable(reason) => drop(needs.faults.insert(reason.clone())),
                    _ => {}
                }
                if matches!(input, Input::Boxes(operand) if !self.operands[*operand].encoding.pmu.is_present()) {
                    needs.constants.insert(Constants::BOXES.to_owned());
                }
                self.input(input, &facts, &values).ok()
            });
            pending.extend(used.into_iter().rev());
        }
        needs
    }
}
