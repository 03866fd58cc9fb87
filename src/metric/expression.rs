//! A parsed formula, and its arithmetic.

/// What a formula needs to be told.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(super) enum Symbol {
    /// An event in perf's usual spelling, or another metric.
    Name(String),
    /// `#name`, in lower case and without the `#`.
    Constant(String),
    /// `has_event(event)`.
    HasEvent(String),
    /// `source_count(event)`: how many boxes were summed.
    SourceCount(String),
    /// `aggr_nr(event)`: how many CPUs were summed.
    AggregatedCpus(String),
    /// `strcmp_cpuid_str(id)`.
    CpuIs(String),
}

#[derive(Clone, Debug)]
pub(super) enum Node {
    Number(f64),
    /// An index into the symbols.
    Symbol(usize),
    Negative(Box<Node>),
    /// Kept flat, so that a long sum does not make a deep tree.
    Chain(Box<Node>, Vec<(u8, Node)>),
    Min(Box<[Node; 2]>),
    Max(Box<[Node; 2]>),
    /// `d_ratio(a, b)`, which is 0 where `b` is.
    Ratio(Box<[Node; 2]>),
    /// The value if true, the condition, the value if false.
    Conditional(Box<[Node; 3]>),
}

#[derive(Clone, Debug)]
pub(super) struct Expression {
    root: Node,
    symbols: Vec<Symbol>,
}

impl Expression {
    pub(super) fn new(root: Node, symbols: Vec<Symbol>) -> Self {
        Self { root, symbols }
    }

    /// Each distinct symbol, in the order written.
    pub(super) fn symbols(&self) -> &[Symbol] {
        &self.symbols
    }

    /// The value, given that of each symbol by its position. An unknown symbol makes the result unknown, and a
    /// division by zero makes it NaN.
    ///
    /// `value` is asked for exactly the symbols that can matter: a branch that a known condition rules out is skipped.
    pub(super) fn evaluate(&self, mut value: impl FnMut(usize) -> Option<f64>) -> Option<f64> {
        self.root.evaluate(&mut value)
    }
}

impl Node {
    fn evaluate(&self, value: &mut dyn FnMut(usize) -> Option<f64>) -> Option<f64> {
        match self {
            Self::Number(number) => Some(*number),
            Self::Symbol(position) => value(*position),
            Self::Negative(inner) => inner.evaluate(value).map(|number| -number),
            Self::Chain(first, rest) => {
                let first = first.evaluate(value);
                rest.iter().fold(first, |left, (operator, right)| apply(*operator, left, right.evaluate(value)))
            }
            Self::Min(pair) | Self::Max(pair) | Self::Ratio(pair) => {
                let (left, right) = pair[0].evaluate(value).zip(pair[1].evaluate(value))?;
                Some(match self {
                    _ if left.is_nan() || right.is_nan() => f64::NAN,
                    Self::Min(_) => left.min(right),
                    Self::Max(_) => left.max(right),
                    _ if right == 0.0 => 0.0,
                    _ => left / right,
                })
            }
            Self::Conditional(parts) => match parts[1].evaluate(value) {
                Some(condition) if condition.is_nan() => Some(f64::NAN),
                Some(condition) => parts[if condition == 0.0 { 2 } else { 0 }].evaluate(value),
                None => {
                    // Either branch may be taken, so the symbols of both matter.
                    parts[0].evaluate(value);
                    parts[2].evaluate(value);
                    None
                }
            },
        }
    }
}

fn apply(operator: u8, left: Option<f64>, right: Option<f64>) -> Option<f64> {
    // One side can settle a logical operator, which lets a threshold be judged without every metric that it names.
    let truths = [left, right].map(|side| side.filter(|number| !number.is_nan()).map(|number| number != 0.0));
    match operator {
        b'|' if truths.contains(&Some(true)) => return Some(1.0),
        b'&' if truths.contains(&Some(false)) => return Some(0.0),
        _ => {}
    }
    let (left, right) = left.zip(right)?;
    Some(match operator {
        _ if left.is_nan() || right.is_nan() => f64::NAN,
        b'|' => 0.0,
        b'&' => 1.0,
        b'^' => f64::from(truths[0] != truths[1]),
        b'<' => f64::from(left < right),
        b'>' => f64::from(left > right),
        b'+' => left + right,
        b'-' => left - right,
        b'*' => left * right,
        b'%' => left.trunc() % right.trunc(),
        _ if right == 0.0 => f64::NAN,
        _ => left / right,
    })
}
