//! Suggestions for a misspelt name.

use super::prose::either;

/// The few names that are most like a misspelt one, the best first.
pub(crate) fn nearest_names<'a>(wrong: &str, names: impl IntoIterator<Item = &'a str>) -> Vec<&'a str> {
    // Shared letter pairs narrow the field cheaply, and do not mind words that have changed places.
    const SHORTLIST: usize = 24;
    let mut wanted = [false; 1 << 14];
    let count = letter_pairs(wrong).inspect(|&pair| wanted[pair] = true).count();
    let overlap = |name: &str| {
        let (shared, own) =
            letter_pairs(name).fold((0, 0), |(shared, own), pair| (shared + usize::from(wanted[pair]), own + 1));
        2.0 * shared.min(count) as f64 / (own + count).max(1) as f64
    };
    let mut scored: Vec<_> =
        names.into_iter().map(|name| (overlap(name), name)).filter(|&(score, _)| score > 0.3).collect();
    let best_first = |a: &(f64, &str), b: &(f64, &str)| b.0.total_cmp(&a.0).then(a.1.cmp(b.1));
    scored.sort_by(best_first);
    scored.dedup();
    scored.truncate(SHORTLIST);
    let plain = |name: &str| {
        name.chars()
            .take(128)
            .map(|c| if c.is_ascii_alphanumeric() { c.to_ascii_lowercase() } else { '_' })
            .collect::<String>()
    };
    let wrong = plain(wrong);
    for (score, name) in &mut scored {
        let name = plain(name);
        let shared_words = wrong.split('_').filter(|word| name.split('_').any(|own| own == *word)).count() as f64;
        let words = (2.0 * shared_words / (wrong.split('_').count() + name.split('_').count()) as f64).min(1.0);
        let spelling = 1.0 - strsim::osa_distance(&wrong, &name) as f64 / wrong.len().max(name.len()) as f64;
        *score = (*score + spelling.max(words) * 2.0) / 3.0;
    }
    scored.sort_by(best_first);
    let floor = scored.first().map_or(0.0, |&(best, _)| (best - 0.1).max(0.55));
    scored.into_iter().take(MOST_SUGGESTIONS).filter(|&(score, _)| score >= floor).map(|(_, name)| name).collect()
}

fn letter_pairs(name: &str) -> impl Iterator<Item = usize> {
    let plain = |byte: u8| usize::from(if byte.is_ascii_alphanumeric() { byte | 0x20 } else { b'_' });
    name.as_bytes().windows(2).map(move |pair| plain(pair[0]) << 7 | plain(pair[1]))
}

const MOST_SUGGESTIONS: usize = 3;

/// A line of help with the nearest names. It is empty if none is near.
pub(crate) fn did_you_mean<'a>(wrong: &str, names: impl IntoIterator<Item = &'a str>) -> String {
    let nearest = nearest_names(wrong, names);
    if nearest.is_empty() { String::new() } else { format!("did you mean {}?", either(nearest, MOST_SUGGESTIONS)) }
}
