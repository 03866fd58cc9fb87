//! Cuts text into words, and words down to their stems. The catalog's page repeats these two rules in search.js.

/// The runs of ASCII letters and digits.
pub(super) fn words(text: &str) -> Vec<&str> {
    let (bytes, mut words) = (text.as_bytes(), Vec::with_capacity(text.len() / 4 + 1));
    let (mut start, mut end) = (0, 0);
    // The build runs this over megabytes without optimisation, where an iterator is several times slower.
    while start < bytes.len() {
        while end < bytes.len() && matches!(bytes[end], b'a'..=b'z' | b'A'..=b'Z' | b'0'..=b'9') {
            end += 1;
        }
        if end > start {
            words.push(&text[start..end]);
        }
        end += 1;
        start = end;
    }
    words
}

/// A word in lower case, without its ending: `miss` for misses and missed, `stor` for store and stores.
pub(crate) fn stem(word: &str) -> &str {
    let stem = match word.as_bytes() {
        [stem @ .., b'i', b'n', b'g'] | [stem @ .., b'e', b's' | b'd'] | [stem @ .., b'e'] if stem.len() >= 3 => stem,
        whole => whole,
    };
    match stem {
        [_, .., before, b's'] if *before != b's' => &word[..stem.len() - 1],
        _ => &word[..stem.len()],
    }
}
