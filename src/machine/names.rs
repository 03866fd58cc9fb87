//! The names of folders and files in sysfs.

/// A PMU's name without its box number.
pub(crate) fn family_of(name: &str) -> &str {
    match name.bytes().rposition(|byte| byte == b'_') {
        Some(end) if is_box_number(&name[end + 1..]) => &name[..end],
        _ => name,
    }
}

/// As in perf, a number with hex letters needs three digits, so that `amd_df` has none.
fn is_box_number(text: &str) -> bool {
    let is_decimal = !text.is_empty() && text.bytes().all(|byte| byte.is_ascii_digit());
    let is_hex = text.len() > 2 && text.bytes().all(|byte| byte.is_ascii_hexdigit());
    is_decimal || (is_hex && text.bytes().any(|byte| byte.is_ascii_digit()))
}

/// Whether a name from sysfs can stand in an event for perf without changing its meaning.
pub(super) fn is_plain_name(name: &str) -> bool {
    !name.is_empty() && name.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"_-.".contains(&byte))
}
