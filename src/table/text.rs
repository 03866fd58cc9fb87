//! Text, numbers and terms, as the tables, sysfs and perf write them.

/// Reads a number without a sign: hexadecimal after `0x`, and otherwise decimal.
pub(crate) fn number(text: &str) -> Option<u64> {
    let text = text.trim();
    let (digits, radix) = match hex_digits(text) {
        Some(digits) => (digits, 16),
        None => (text, 10),
    };
    if digits.starts_with('+') {
        return None;
    }
    u64::from_str_radix(digits, radix).ok()
}

/// What follows `0x` or `0X`.
pub(crate) fn hex_digits(text: &str) -> Option<&str> {
    text.strip_prefix("0x").or(text.strip_prefix("0X"))
}

/// Reads a list of terms such as `event=0x04,umask=3,edge`. A bare name has the value 1.
pub(crate) fn parse_terms(text: &str) -> Option<Vec<(&str, u64)>> {
    let mut terms = Vec::new();
    for term in text.split(',').map(str::trim) {
        if let Some((name, value)) = term.split_once('=') {
            terms.push((name, number(value)?));
        } else if !term.is_empty() {
            terms.push((term, 1));
        }
    }
    Some(terms)
}

/// Whether any byte of a text passes a test. Without an early exit, the loop takes many bytes at a time.
#[inline]
pub(crate) fn has_byte(text: &str, test: impl Fn(u8) -> bool) -> bool {
    text.bytes().fold(false, |found, byte| found | test(byte))
}
