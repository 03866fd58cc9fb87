//! Parses perf's formula language, as the event tables use it.
//!
//! Loosest first: `a if c else b`, `|`, `^`, `&`, `< >`, `+ -`, `* / %`, unary minus.

use std::ops::Range;

use indexmap::IndexSet;

use super::expression::{Expression, Node, Symbol};
use crate::diagnostic::{Code, Diagnostic};

/// How deep parentheses, and metrics that use other metrics, may nest.
pub(super) const MAX_DEPTH: usize = 64;

/// The binary operators, loosest first. All associate to the left.
const PRECEDENCE: [&[u8]; 6] = [b"|", b"^", b"&", b"<>", b"+-", b"*/%"];

pub(super) fn parse(text: &str) -> Result<Expression, Diagnostic> {
    let mut parser = Parser { text, position: 0, depth: 0, symbols: IndexSet::new() };
    let root = parser.conditional()?;
    if parser.peek().is_some() {
        return Err(parser.expected("an operator"));
    }
    Ok(Expression::new(root, parser.symbols.into_iter().collect()))
}

struct Parser<'a> {
    text: &'a str,
    position: usize,
    depth: usize,
    symbols: IndexSet<Symbol>,
}

impl<'a> Parser<'a> {
    fn rest(&self) -> &'a str {
        &self.text[self.position..]
    }

    /// The next byte that is not white space.
    fn peek(&mut self) -> Option<u8> {
        self.position = self.text.len() - self.rest().trim_start().len();
        self.rest().bytes().next()
    }

    fn take(&mut self, byte: u8) -> bool {
        let found = self.peek() == Some(byte);
        if found {
            self.position += 1;
        }
        found
    }

    fn require(&mut self, byte: u8) -> Result<(), Diagnostic> {
        if self.take(byte) { Ok(()) } else { Err(self.expected(&format!("`{}`", char::from(byte)))) }
    }

    /// The name that comes next, as written; empty if there is none.
    fn peek_word(&mut self) -> &'a str {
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
        let found = self.peek_word() == keyword;
        if found {
            self.position += keyword.len();
        }
        found
    }

    fn next_span(&mut self) -> Range<usize> {
        let length = self.peek_word().len().max(self.rest().chars().next().map_or(0, char::len_utf8));
        self.position..self.position + length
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

    fn conditional(&mut self) -> Result<Node, Diagnostic> {
        let first = self.chain(0)?;
        if !self.take_word("if") {
            return Ok(first);
        }
        let condition = self.chain(0)?;
        if !self.take_word("else") {
            return Err(self.expected("`else`"));
        }
        Ok(Node::Conditional(Box::new([first, condition, self.nested(Self::conditional)?])))
    }

    /// Operands joined by the operators of one level of `PRECEDENCE`.
    fn chain(&mut self, level: usize) -> Result<Node, Diagnostic> {
        let Some(operators) = PRECEDENCE.get(level) else { return self.operand() };
        let first = self.chain(level + 1)?;
        let mut rest = Vec::new();
        while let Some(operator) = self.peek().filter(|byte| operators.contains(byte)) {
            self.position += 1;
            rest.push((operator, self.chain(level + 1)?));
        }
        Ok(if rest.is_empty() { first } else { Node::Chain(Box::new(first), rest) })
    }

    fn operand(&mut self) -> Result<Node, Diagnostic> {
        if self.take(b'-') {
            return Ok(Node::Negative(Box::new(self.nested(Self::operand)?)));
        }
        if self.take(b'(') {
            let inner = self.nested(Self::conditional)?;
            self.require(b')')?;
            return Ok(inner);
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
            "min" => self.two_arguments().map(Node::Min),
            "max" => self.two_arguments().map(Node::Max),
            "d_ratio" => self.two_arguments().map(Node::Ratio),
            "has_event" => self.function_of_name(Symbol::HasEvent),
            "source_count" => self.function_of_name(Symbol::SourceCount),
            "aggr_nr" => self.function_of_name(Symbol::AggregatedCpus),
            "strcmp_cpuid_str" => self.function_of_name(Symbol::CpuIs),
            _ => Ok(self.symbol(Symbol::Name(name))),
        }
    }

    fn number(&mut self) -> Option<f64> {
        let mut length = self.peek_word().len();
        let rest = self.rest();
        if !rest.starts_with(|c: char| c.is_ascii_digit() || c == '.') {
            return None;
        }
        // The sign of an exponent would otherwise end the word.
        if rest[..length].ends_with(['e', 'E']) && rest[length..].starts_with(['-', '+']) {
            length += 1 + rest[length + 1..].bytes().take_while(u8::is_ascii_digit).count();
        }
        let number = rest[..length].parse().ok()?;
        self.position += length;
        Some(number)
    }

    /// A name, with `@` turned back into `/` and the escapes removed.
    fn name(&mut self) -> Result<String, Diagnostic> {
        let word = self.peek_word();
        if matches!(word, "" | "if" | "else") {
            return Err(self.expected("a name or a number"));
        }
        self.position += word.len();
        Ok(word.replace('\\', "").replace('@', "/"))
    }

    fn two_arguments(&mut self) -> Result<Box<[Node; 2]>, Diagnostic> {
        self.require(b'(')?;
        let first = self.nested(Self::conditional)?;
        self.require(b',')?;
        let second = self.nested(Self::conditional)?;
        self.require(b')')?;
        Ok(Box::new([first, second]))
    }

    fn function_of_name(&mut self, kind: fn(String) -> Symbol) -> Result<Node, Diagnostic> {
        self.require(b'(')?;
        let name = self.name()?;
        self.require(b')')?;
        Ok(self.symbol(kind(name)))
    }

    fn symbol(&mut self, symbol: Symbol) -> Node {
        Node::Symbol(self.symbols.insert_full(symbol).0)
    }
}
