//! showevtinfo's patterns: POSIX basic regular expressions with GNU's additions, blind to case.

use regex_lite::{Regex, RegexBuilder};

const MAX_PATTERN_BYTES: usize = 4 << 10;

pub(super) enum Pattern {
    /// Lower-case words with anything between them. Most patterns are such, and need no regex engine.
    Words(Vec<String>),
    Regex(Regex),
}

impl Pattern {
    pub(super) fn new(basic: &str) -> Option<Self> {
        if basic.len() > MAX_PATTERN_BYTES {
            return None;
        }
        if basic.split(".*").all(|word| !word.contains(['.', '*', '[', '\\', '^', '$'])) {
            return Some(Self::Words(basic.split(".*").map(str::to_ascii_lowercase).collect()));
        }
        RegexBuilder::new(&translated(basic)?).case_insensitive(true).build().ok().map(Self::Regex)
    }

    /// Whether it occurs in a name, which must be in lower case.
    pub(super) fn matches(&self, name: &str) -> bool {
        match self {
            Self::Words(words) => words.iter().try_fold(name, |rest, word| Some(rest.split_once(word)?.1)).is_some(),
            Self::Regex(regex) => regex.is_match(name),
        }
    }
}

/// In a basic expression, a backslash makes most operators instead of unmaking them.
fn translated(basic: &str) -> Option<String> {
    let (mut regex, mut chars) = (String::new(), basic.chars());
    // Whether an expression starts here, where `^` is an anchor; and whether there is anything to repeat.
    let (mut at_start, mut has_operand) = (true, false);
    while let Some(c) = chars.next() {
        let (was_at_start, had_operand) = (std::mem::take(&mut at_start), std::mem::replace(&mut has_operand, true));
        let at_end = |rest: &str| rest.is_empty() || rest.starts_with("\\)") || rest.starts_with("\\|");
        match if c == '\\' { (true, chars.next()?) } else { (false, c) } {
            (true, operator @ ('(' | '|')) => {
                regex.push(operator);
                (at_start, has_operand) = (true, false);
            }
            (true, '{') => {
                let (bounds, rest) = chars.as_str().split_once("\\}").filter(|_| had_operand)?;
                regex += &format!("{{{}{bounds}}}", if bounds.starts_with(',') { "0" } else { "" });
                chars = rest.chars();
            }
            (true, operator @ ('+' | '?')) | (false, operator @ '*') if had_operand => regex.push(operator),
            (true, operator @ ')') | (false, operator @ '.') => regex.push(operator),
            (true, class @ ('w' | 'W' | 's' | 'S' | 'b' | 'B' | '<' | '>')) => regex.extend(['\\', class]),
            (true, '1'..='9') => return None,
            (false, '^') if was_at_start => {
                regex.push('^');
                has_operand = false;
            }
            (false, '$') if at_end(chars.as_str()) => regex.push('$'),
            (false, '[') => chars = bracket(chars.as_str(), &mut regex)?.chars(),
            (_, literal) => regex += &regex_lite::escape(literal.encode_utf8(&mut [0; 4])),
        }
    }
    Some(regex)
}

/// Copies the set that `text` is the inside of, and returns what follows it. A `]` at its start is a member.
fn bracket<'a>(text: &'a str, regex: &mut String) -> Option<&'a str> {
    let members = text.strip_prefix('^').unwrap_or(text);
    let (end, _) = members.char_indices().skip(1).find(|&(_, c)| c == ']')?;
    *regex += if members.len() < text.len() { "[^" } else { "[" };
    for member in members[..end].chars() {
        regex.extend("\\[]^&~".contains(member).then_some('\\').into_iter().chain([member]));
    }
    regex.push(']');
    Some(&members[end + 1..])
}
