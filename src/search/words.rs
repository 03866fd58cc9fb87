//! Cuts text into words, and words down to their stems.

/// The runs of ASCII letters and digits.
pub(super) fn words(mut text: &str) -> impl Iterator<Item = &str> + Clone {
    std::iter::from_fn(move || {
        let start = text.bytes().position(|byte| byte.is_ascii_alphanumeric())?;
        let rest = &text[start..];
        let length = rest.bytes().position(|byte| !byte.is_ascii_alphanumeric()).unwrap_or(rest.len());
        text = &rest[length..];
        Some(&rest[..length])
    })
}

pub(super) fn last_word(text: &str) -> &str {
    let text = text.trim_end_matches(|character: char| !character.is_ascii_alphanumeric());
    &text[text.trim_end_matches(|character: char| character.is_ascii_alphanumeric()).len()..]
}

/// A word without its ending: `miss` for misses and missed, `stor` for store and stores.
pub(super) fn stem(word: &str) -> &str {
    let endings = ["ing", "es", "ed", "e"];
    let stem = endings.into_iter().find_map(|ending| without_ending(word, ending, 3)).unwrap_or(word);
    if without_ending(stem, "ss", 0).is_some() {
        return stem;
    }
    without_ending(stem, "s", 2).unwrap_or(stem)
}

/// None if the word has another ending, or if fewer than `shortest_stem` letters would be left.
fn without_ending<'a>(word: &'a str, ending: &str, shortest_stem: usize) -> Option<&'a str> {
    let (stem, rest) = word.split_at_checked(word.len().checked_sub(ending.len())?)?;
    (stem.len() >= shortest_stem && rest.eq_ignore_ascii_case(ending)).then_some(stem)
}

pub(super) fn is_negation(word: &str) -> bool {
    ["no", "not", "non"].iter().any(|negation| word.eq_ignore_ascii_case(negation))
}
