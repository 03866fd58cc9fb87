//! Event codes, as perf and the vendors' manuals write them.

use super::word::Word;
use crate::diagnostic::{Code, Diagnostic};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Raw {
    /// `r412e`: what perf puts into config.
    Config(u64),
    /// `0x43412E` or `Event[0x43412E]`: the value of an event select register.
    Register(u64),
    /// `PMCx1C7`: AMD's event number, without a umask.
    EventNumber(u64),
}

/// What stands before and after the digits, and what the number then means.
type Form = (&'static str, &'static str, fn(u64) -> Raw);

const FORMS: [Form; 5] = [
    ("r0x", "", Raw::Config),
    ("r", "", Raw::Config),
    ("0x", "", Raw::Register),
    ("Event[0x", "]", Raw::Register),
    ("PMCx", "", Raw::EventNumber),
];

impl Raw {
    /// None if the word does not look like a code.
    pub(crate) fn parse(word: Word) -> Option<Result<Self, Diagnostic>> {
        // `R_ACE` is a name, so only a code with `0x` or `PMCx` may have `_` between its digits.
        if word.text.contains('_') && !word.text.contains(['x', 'X']) {
            return None;
        }
        let (digits, variant) = FORMS
            .iter()
            .find_map(|&(prefix, suffix, variant)| Some((digits_between(word.text, prefix, suffix)?, variant)))?;
        let code = u64::from_str_radix(&digits, 16);
        Some(code.map(variant).map_err(|_| word.error(Code::OutOfRange, "a code has at most 64 bits")))
    }
}

/// The hexadecimal digits between a prefix, in either case, and a suffix. Any `_` among them is left out.
fn digits_between(text: &str, prefix: &str, suffix: &str) -> Option<String> {
    let (start, rest) = text.split_at_checked(prefix.len())?;
    if !start.eq_ignore_ascii_case(prefix) {
        return None;
    }
    let digits = rest.strip_suffix(suffix)?.replace('_', "");
    let is_hex = !digits.is_empty() && digits.bytes().all(|byte| byte.is_ascii_hexdigit());
    is_hex.then_some(digits)
}
