//! perf's formula language, as the event tables use it.
//!
//! Loosest first: `a if c else b`, `|`, `^`, `&`, `< >`, `+ -`, `* / %`, unary minus.

use std::ops::Range;

use crate::diagnostic::{Code, Diagnostic};

/// How deep parentheses, and metrics that use other metrics, may nest.
pub(super) const MAX_DEPTH: usize = 64;

/// The binary operators, loosest first. All associate to the left.
const PRECEDENCE: [&[u8]; 6] = [b"|", b"^", b"&", b"<>", b"+-", b"*/%"];

/// What a formula needs to be told.
#[derive(Clone, Debug, PartialEq, Eq)]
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
enum Node {
    Number(f64),
    Symbol(usize),
    Negative(Box<Node>),
    /// Kept flat, so that a long sum does not make a deep tree.
    Chain(Box<Node>, Vec<(u8, Node)>),
    Min(Box<[Node; 2]>),
    Max(Box<[Node; 2]>),
    Ratio(Box<[Node; 2]>),
    /// The value if true, the condition, the value if false.
    Choice(Box<[Node; 3]>),
}

/// A parsed formula.
#[derive(Clone, Debug)]
pub(super) struct Formula {
    root: Node,
    symbols: Vec<Symbol>,
}

impl Formula {
    pub(super) fn parse(text: &str) -> Result<Self, Diagnostic> {
        let mut parser = Parser { text, at: 0, depth: 0, symbols: Vec::new() };
        let root = parser.choice()?;
        if parser.peek().is_some() {
            return Err(parser.expected("an operator"));
        }
        Ok(Self { root, symbols: parser.symbols })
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
            Self::Choice(parts) => match parts[1].evaluate(value) {
                Some(condition) if condition.is_nan() => Some(f64::NAN),
                Some(condition) => parts[if condition == 0.0 { 2 } else { 0 }].evaluate(value),
                None => {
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

struct Parser<'a> {
    text: &'a str,
    at: usize,
    depth: usize,
    symbols: Vec<Symbol>,
}

impl<'a> Parser<'a> {
    fn rest(&self) -> &'a str {
        &self.text[self.at..]
    }

    /// The next byte that is not white space.
    fn peek(&mut self) -> Option<u8> {
        self.at = self.text.len() - self.rest().trim_start().len();
        self.rest().bytes().next()
    }

    fn take(&mut self, byte: u8) -> bool {
        let found = self.peek() == Some(byte);
        self.at += usize::from(found);
        found
    }

    fn require(&mut self, byte: u8) -> Result<(), Diagnostic> {
        if self.take(byte) { Ok(()) } else { Err(self.expected(&format!("`{}`", char::from(byte)))) }
    }

    /// The name that comes next, as written; empty if there is none.
    fn word(&mut self) -> &'a str {
        self.peek();
        let bytes = self.rest().as_bytes();
        let (mut length, mut among_terms) = (0, false);
        loop {
            match bytes[length..] {
                [b'\\', b'-' | b',' | b'=', ..] => length += 1,
                [b'@', ..] => among_terms = !among_terms,
                // Some tables forget the backslash here.
                [b'=', ..] if among_terms => {}
                [byte, ..] if byte.is_ascii_alphanumeric() || b"_.:?".contains(&byte) => {}
                _ => return &self.rest()[..length],
            }
            length += 1;
        }
    }

    fn take_word(&mut self, keyword: &str) -> bool {
        let found = self.word() == keyword;
        self.at += if found { keyword.len() } else { 0 };
        found
    }

    fn next_span(&mut self) -> Range<usize> {
        let length = self.word().len().max(self.rest().chars().next().map_or(0, char::len_utf8));
        self.at..self.at + length
    }

    fn expected(&mut self, what: &str) -> Diagnostic {
        let span = self.next_span();
        let message = match &self.text[span.clone()] {
            "" => format!("the formula ends where {what} should be"),
            found => format!("the formula has `{found}` where {what} should be"),
        };
        Diagnostic::error(Code::BadFormula, message).at(self.text, span)
    }

    fn nested(&mut self, parse: fn(&mut Self) -> Result<Node, Diagnostic>) -> Result<Node, Diagnostic> {
        if self.depth == MAX_DEPTH {
            let message = format!("the formula is nested deeper than the limit of {MAX_DEPTH}");
            return Err(Diagnostic::error(Code::TooDeep, message).at(self.text, self.next_span()));
        }
        self.depth += 1;
        let node = parse(self)?;
        self.depth -= 1;
        Ok(node)
    }

    fn choice(&mut self) -> Result<Node, Diagnostic> {
        let first = self.chain(0)?;
        if !self.take_word("if") {
            return Ok(first);
        }
        let condition = self.chain(0)?;
        if !self.take_word("else") {
            return Err(self.expected("`else`"));
        }
        Ok(Node::Choice(Box::new([first, condition, self.nested(Self::choice)?])))
    }

    fn chain(&mut self, level: usize) -> Result<Node, Diagnostic> {
        let Some(operators) = PRECEDENCE.get(level) else { return self.operand() };
        let first = self.chain(level + 1)?;
        let mut rest = Vec::new();
        while let Some(operator) = self.peek().filter(|byte| operators.contains(byte)) {
            self.at += 1;
            rest.push((operator, self.chain(level + 1)?));
        }
        Ok(if rest.is_empty() { first } else { Node::Chain(Box::new(first), rest) })
    }

    fn operand(&mut self) -> Result<Node, Diagnostic> {
        if self.take(b'-') {
            return Ok(Node::Negative(Box::new(self.nested(Self::operand)?)));
        }
        if self.take(b'(') {
            let inner = self.nested(Self::choice)?;
            return self.require(b')').map(|()| inner);
        }
        if self.take(b'#') {
            let name = self.name()?.to_ascii_lowercase();
            return Ok(self.symbol(Symbol::Constant(name)));
        }
        if let Some(number) = self.number() {
            return Ok(Node::Number(number));
        }
        let name = self.name()?;
        match name.as_str() {
            "NaN" => Ok(Node::Number(f64::NAN)),
            "min" => self.pair().map(Node::Min),
            "max" => self.pair().map(Node::Max),
            "d_ratio" => self.pair().map(Node::Ratio),
            "has_event" => self.query(Symbol::HasEvent),
            "source_count" => self.query(Symbol::SourceCount),
            "aggr_nr" => self.query(Symbol::AggregatedCpus),
            "strcmp_cpuid_str" => self.query(Symbol::CpuIs),
            _ => Ok(self.symbol(Symbol::Name(name))),
        }
    }

    fn number(&mut self) -> Option<f64> {
        let mut length = self.word().len();
        let rest = self.rest();
        if !rest.starts_with(|c: char| c.is_ascii_digit() || c == '.') {
            return None;
        }
        if rest[..length].ends_with(['e', 'E']) && rest[length..].starts_with(['-', '+']) {
            length += 1 + rest[length + 1..].bytes().take_while(u8::is_ascii_digit).count();
        }
        let number = rest[..length].parse().ok()?;
        self.at += length;
        Some(number)
    }

    /// A name, with `@` turned back into `/` and the escapes removed.
    fn name(&mut self) -> Result<String, Diagnostic> {
        let word = self.word();
        if matches!(word, "" | "if" | "else") {
            return Err(self.expected("a name or a number"));
        }
        self.at += word.len();
        Ok(word.chars().filter(|&c| c != '\\').map(|c| if c == '@' { '/' } else { c }).collect())
    }

    fn pair(&mut self) -> Result<Box<[Node; 2]>, Diagnostic> {
        self.require(b'(')?;
        let first = self.nested(Self::choice)?;
        self.require(b',')?;
        let second = self.nested(Self::choice)?;
        self.require(b')')?;
        Ok(Box::new([first, second]))
    }

    fn query(&mut self, kind: fn(String) -> Symbol) -> Result<Node, Diagnostic> {
        self.require(b'(')?;
        let name = self.name()?;
        self.require(b')')?;
        Ok(self.symbol(kind(name)))
    }

    fn symbol(&mut self, symbol: Symbol) -> Node {
        let known = self.symbols.iter().position(|own| *own == symbol);
        Node::Symbol(known.unwrap_or_else(|| {
            self.symbols.push(symbol);
            self.symbols.len() - 1
        }))
    }
}
