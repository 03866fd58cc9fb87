//! showevtinfo's patterns: POSIX basic regular expressions with GNU's additions, blind to case.

use regex_lite::{Regex, RegexBuilder};

pub(super) const MAX_PATTERN_BYTES: usize = 4 << 10;

pub(super) enum Pattern {
    /// Lower-case words with anything between them. Most patterns are such, and need no regex engine.
    Words(Vec<String>),
    Regex(Regex),
}

impl Pattern {
    /// None if the expression is malformed, or has a back-reference.
    pub(super) fn new(basic: &str) -> Option<Self> {
        if basic.split(".*").all(|word| !word.contains(['.', '*', '[', '\\', '^', '$'])) {
            return Some(Self::Words(basic.split(".*").map(str::to_ascii_lowercase).collect()));
        }
        RegexBuilder::new(&to_rust_syntax(basic)?).case_insensitive(true).build().ok().map(Self::Regex)
    }

    /// Whether it occurs in a name, which must be in lower case.
    pub(super) fn matches(&self, name: &str) -> bool {
        match self {
            Self::Words(words) => words.iter().try_fold(name, |rest, word| Some(rest.split_once(word)?.1)).is_some(),
            Self::Regex(regex) => regex.is_match(name),
        }
    }
}

/// A character of a basic expression. There, a backslash makes most operators instead of unmaking them.
#[derive(Clone, Copy)]
enum Token {
    Bare(char),
    Escaped(char),
}

/// What precedes a token, which decides whether the token is an operator.
#[derive(Clone, Copy, PartialEq)]
enum Before {
    /// The expression, a group or an alternative starts here, so `^` is an anchor.
    Nothing,
    Anchor,
    /// There is something to repeat.
    Operand,
}

fn to_rust_syntax(basic: &str) -> Option<String> {
    use Token::{Bare, Escaped};

    let (mut regex, mut rest) = (String::new(), basic.chars());
    let mut state = Before::Nothing;
    while let Some(character) = rest.next() {
        let token = if character == '\\' { Escaped(rest.next()?) } else { Bare(character) };
        let before = std::mem::replace(&mut state, Before::Operand);
        match token {
            Escaped(operator @ ('(' | '|')) => {
                regex.push(operator);
                state = Before::Nothing;
            }
            Escaped('{') if before == Before::Operand => rest = copy_bounds(rest.as_str(), &mut regex)?.chars(),
            Escaped('{' | '1'..='9') => return None,
            Escaped(operator @ ('+' | '?')) | Bare(operator @ '*') if before == Before::Operand => regex.push(operator),
            Escaped(operator @ ')') | Bare(operator @ '.') => regex.push(operator),
            Escaped(class @ ('w' | 'W' | 's' | 'S' | 'b' | 'B' | '<' | '>')) => regex.extend(['\\', class]),
            Bare('^') if before == Before::Nothing => {
                regex.push('^');
                state = Before::Anchor;
            }
            Bare('$') if ends_alternative(rest.as_str()) => regex.push('$'),
            Bare('[') => rest = copy_set(rest.as_str(), &mut regex)?.chars(),
            Bare(literal) | Escaped(literal) => regex += &regex_lite::escape(&literal.to_string()),
        }
    }
    Some(regex)
}

fn ends_alternative(rest: &str) -> bool {
    rest.is_empty() || rest.starts_with("\\)") || rest.starts_with("\\|")
}

/// Copies the bounds of a repetition, which `text` starts inside of, and returns what follows them.
fn copy_bounds<'a>(text: &'a str, regex: &mut String) -> Option<&'a str> {
    let (bounds, rest) = text.split_once("\\}")?;
    let implied_minimum = if bounds.starts_with(',') { "0" } else { "" };
    regex.extend(["{", implied_minimum, bounds, "}"]);
    Some(rest)
}

/// Copies the set that `text` starts inside of, and returns what follows it. A `]` at its start is a member.
fn copy_set<'a>(text: &'a str, regex: &mut String) -> Option<&'a str> {
    let members = text.strip_prefix('^').unwrap_or(text);
    let (end, _) = members.char_indices().skip(1).find(|&(_, character)| character == ']')?;
    *regex += if text.starts_with('^') { "[^" } else { "[" };
    for member in members[..end].chars() {
        // These are plain members in POSIX, but operators in Rust's sets.
        if "\\[]^&~".contains(member) {
            regex.push('\\');
        }
        regex.push(member);
    }
    regex.push(']');
    Some(&members[end + 1..])
}
