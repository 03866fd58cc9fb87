//! Numbers as perf prints them in any locale.

use std::time::Duration;

/// The last is Pashto's.
pub(super) const DECIMAL_MARKS: &[char] = &['.', ',', '\u{66b}'];
/// A 64-bit counter has 20 digits, and a scale may add a few.
const MAX_DIGITS: usize = 32;

#[derive(Clone, Debug, PartialEq)]
pub(super) struct Number {
    /// A number in doubt is taken as an integer, because perf prints no count with three decimals.
    pub value: f64,
    /// The locale's decimal mark, if the number shows it.
    pub decimal_mark: Option<char>,
    pub doubt: Option<Doubt>,
}

/// A number such as `812.406`, whose only mark could group digits or start decimals.
#[derive(Clone, Debug, PartialEq)]
pub(super) struct Doubt {
    pub text: String,
    pub mark: char,
    pub as_decimal: f64,
}

pub(super) fn digits(text: &str) -> usize {
    text.bytes().take_while(u8::is_ascii_digit).count()
}

/// The length of the digits that the text starts with, and of any decimals after one of the marks.
pub(super) fn with_decimals(text: &str, marks: &[char]) -> usize {
    let whole = digits(text);
    let fraction = text[whole..].strip_prefix(marks).filter(|fraction| digits(fraction) > 0);
    fraction.map_or(whole, |fraction| text.len() - fraction.len() + digits(fraction))
}

/// The count that the text starts with, and the rest.
pub(super) fn count(text: &str) -> Option<(Number, &str)> {
    let first = digits(text);
    if first == 0 {
        return None;
    }
    // Each separator, and how many digits follow it.
    let mut groups: Vec<(char, usize)> = Vec::new();
    let mut rest = &text[first..];
    while let Some(mark) = rest.chars().next() {
        // A space that went through the wrong character set has become one to three odd characters.
        let odd: usize = rest.chars().take(3).take_while(|c| !c.is_ascii() || *c == '?').map(char::len_utf8).sum();
        let after = &rest[if matches!(mark, '.' | ',' | '\'' | ' ') { 1 } else { odd }..];
        let length = digits(after);
        let spaced = || length == 3 && first <= 3 && groups.iter().all(|&(earlier, _)| earlier == ' ');
        if length == 0 || groups.len() > MAX_DIGITS || (mark == ' ' && !spaced()) {
            break;
        }
        groups.push((mark, length));
        rest = &after[length..];
    }
    let written = &text[..text.len() - rest.len()];
    let all = || written.bytes().filter(u8::is_ascii_digit);
    if all().count() > MAX_DIGITS {
        return None;
    }
    let whole = all().fold(0, |whole, digit| whole * 10 + u128::from(digit - b'0'));
    // Both numbers of the division are exact, so the result is the nearest to what was written.
    let shifted = |decimals: usize| match whole < 1 << f64::MANTISSA_DIGITS && decimals <= 15 || decimals == 0 {
        true => Some(whole as f64 / 10u64.pow(decimals as u32) as f64),
        false => format!("{whole}e-{decimals}").parse().ok(),
    };
    let (decimals, doubt) = match groups[..] {
        // Most locales group by three, and a few of Taiwan by four.
        [(mark @ ('.' | ','), length @ (3 | 4))] if first <= length && !text.starts_with('0') => {
            (None, Some(Doubt { text: written.to_owned(), mark, as_decimal: shifted(length)? }))
        }
        [.., (before, _), (last, _)] if before == last => (None, None),
        [.., (last, _)] if DECIMAL_MARKS.contains(&last) => (groups.pop(), None),
        _ => (None, None),
    };
    let regular = groups.iter().all(|&(mark, length)| mark == groups[0].0 && (2..=4).contains(&length));
    if !regular || groups.last().is_some_and(|&(_, length)| length < 3 || first > 4) {
        return None;
    }
    let decimal_mark = decimals.map(|(mark, _)| mark).or(match groups[..] {
        [('.', _), _, ..] => Some(','),
        [(',', _), _, ..] => Some('.'),
        _ => None,
    });
    let value = shifted(decimals.map_or(0, |(_, length)| length))?;
    Some((Number { value, decimal_mark, doubt }, rest))
}

/// A whole text that is a number without grouping, as times and percentages are.
pub(super) fn decimal(text: &str) -> Option<Number> {
    let (whole, rest) = text.split_at(digits(text));
    let mut fraction = rest.chars();
    let decimal_mark = fraction.next();
    let fraction = fraction.as_str();
    let marked = |mark| DECIMAL_MARKS.contains(&mark) && !fraction.is_empty();
    if !(1..=MAX_DIGITS).contains(&whole.len()) || !decimal_mark.is_none_or(marked) || digits(fraction) < fraction.len()
    {
        return None;
    }
    let value = match decimal_mark {
        None | Some('.') => text.parse(),
        Some(_) => format!("{whole}.{fraction}").parse(),
    };
    Some(Number { value: value.ok()?, decimal_mark, doubt: None })
}

/// The interval's time that the text starts with, and the rest. It has a point and nine decimals in every locale.
pub(super) fn timestamp(text: &str) -> Option<(Duration, &str)> {
    let (seconds, rest) = text.split_at(digits(text));
    let rest = rest.strip_prefix('.').filter(|rest| digits(rest) == 9)?;
    Some((Duration::new(seconds.parse::<u32>().ok()?.into(), rest[..9].parse().ok()?), &rest[9..]))
}
