//! Warns of values that may have been meant in another base.

use super::resolver::Resolver;
use crate::diagnostic::{Code, Diagnostic};
use crate::event::Event;
use crate::syntax::{self, Spec, Word};

/// Registers whose values are always published in hex.
const MASKS: [&str; 8] =
    ["ocr_msr_val", "offcore_rsp", "offmodule_rsp", "frontend", "filter0", "filter1", "match0", "match1"];
/// Terms that hold such a value for some events.
const SOMETIMES_MASKS: [&str; 5] = ["config1", "opc", "opcode", "filter_opc", "filter_opc0"];
/// Each doubt costs another reading of the whole event.
const MOST_DOUBTS: usize = 8;

impl Resolver<'_> {
    /// `event` is the first of those that the spec came to.
    pub(super) fn warn_of_bases(&mut self, spec: &Spec, event: &Event) {
        if spec.whole.find(b"=0").is_none() {
            return;
        }
        let words = spec.whole.split(b":,/").into_iter();
        let values = words.filter_map(key_and_value).filter(|(_, value)| depends_on_base(value.text));
        for (key, value) in values.take(MOST_DOUBTS) {
            let warning =
                self.mask_in_decimal(spec, event, key, value).or_else(|| self.leading_zero(spec, event, value));
            self.resolution.add_diagnostics(warning);
        }
    }

    fn mask_in_decimal(&self, spec: &Spec, event: &Event, key: Word, value: Word) -> Option<Diagnostic> {
        let is_among = |keys: &[&str]| keys.iter().any(|listed| key.is(listed));
        if !is_among(&MASKS) && !is_among(&SOMETIMES_MASKS) {
            return None;
        }
        let in_hex = self.reread(spec, value, &format!("0x{value}"))?;
        if in_hex.has_same_code(event) || !event.entries_with_code().is_empty() {
            return None;
        }
        // A load's latency is a count of cycles, which people do write in decimal.
        let named = in_hex.entries_with_code().into_iter().find(|entry| !entry.is_load_latency());
        if named.is_none() && !is_among(&MASKS) {
            return None;
        }
        let message = format!("{key}={value} has no 0x, so it is not read as hex, and no event has that value");
        let name = named.map(|entry| format!(", which is {}", entry.name())).unwrap_or_default();
        Some(value.warning(Code::AmbiguousNumber, message).with_help(format!("for hex, write {key}=0x{value}{name}")))
    }

    fn leading_zero(&self, spec: &Spec, event: &Event, value: Word) -> Option<Diagnostic> {
        let digits = value.text.strip_prefix('0')?;
        let (octal, decimal) = (u64::from_str_radix(digits, 8).ok()?, digits.parse::<u64>().ok()?);
        let is_decimal = self
            .reread(spec, value, &decimal.to_string())
            .is_some_and(|other| other.has_same_code(event) && other.options == event.options);
        let message = if is_decimal {
            format!("{value} is read as in perf, as {decimal}; libpfm reads a leading 0 as octal, and gets {octal}")
        } else {
            format!("{value} is read as in libpfm, as octal for {octal}; perf reads it as {decimal}")
        };
        let help = format!("write {octal}, {decimal} or 0x{decimal}, whichever you mean");
        Some(value.warning(Code::AmbiguousNumber, message).with_help(help))
    }

    /// The spec's first event, with other text in place of one value.
    fn reread(&self, spec: &Spec, value: Word, replacement: &str) -> Option<Event> {
        let mut text = spec.whole.text.to_owned();
        let start = value.span().start - spec.whole.span().start;
        text.replace_range(start..start + value.text.len(), replacement);
        let specs = syntax::parse(&text).ok()?;
        Resolver::new(self.target).events_of(specs.first()?).ok()?.into_iter().next()
    }
}

/// `c=010`, or Intel's `c010`.
fn key_and_value(word: Word) -> Option<(Word, Word)> {
    let joined = || word.text.starts_with(['c', 'C']).then(|| (word.part(0..1), word.from(1)));
    word.split_once(b'=').or_else(joined).filter(|(key, _)| !key.is("name") && !key.is("metric-id"))
}

/// Whether the text is a number without `0x` that has several digits, and so depends on its base.
fn depends_on_base(text: &str) -> bool {
    text.bytes().all(|byte| byte.is_ascii_digit()) && text.trim_start_matches('0').len() > 1
}
