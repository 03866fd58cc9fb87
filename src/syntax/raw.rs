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

impl Raw {
    /// None if the word does not look like a code.
    pub(crate) fn parse(word: Word) -> Option<Result<Self, Diagnostic>> {
        let after = |prefix: &str| {
            let (_, digits) =
                word.text.split_at_checked(prefix.len()).filter(|(start, _)| start.eq_ignore_ascii_case(prefix))?;
            let digits = if prefix.contains('[') { digits.strip_suffix(']')? } else { digits };
            let digits = digits.replace('_', "");
            let is_hex = !digits.is_empty() && digits.bytes().all(|byte| byte.is_ascii_hexdigit());
            is_hex.then_some(digits)
        };
        type Form = fn(u64) -> Raw;
        let forms: [(&str, Form); 5] = [
            ("r0x", Self::Config),
            ("r", Self::Config),
            ("0x", Self::Register),
            ("Event[0x", Self::Register),
            ("PMCx", Self::EventNumber),
        ];
        let (digits, form) = forms.into_iter().find_map(|(prefix, form)| Some((after(prefix)?, form)))?;
        // `R_ACE` is a name.
        if word.text.contains('_') && !word.text.contains(['x', 'X']) {
            return None;
        }
        Some(
            u64::from_str_radix(&digits, 16)
                .map(form)
                .map_err(|_| word.error(Code::OutOfRange, "a code has at most 64 bits")),
        )
    }
}
