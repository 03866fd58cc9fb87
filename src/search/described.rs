//! Ranks things that are not events, such as metrics, by their names and descriptions.

use super::query::{Query, Weights};
use super::vocabulary::VOCABULARY;

/// The importance of a match in the description, where one in the name has 1.
const IN_DESCRIPTION: f32 = 0.5;
/// The score for a name that has no words but the search's.
const NAME_COVERAGE_SCORE: f32 = 0.5;

/// The items that match every concept of a search, the best first. `texts` gives an item's name and description.
pub(crate) fn best_described<T>(
    text: &str,
    items: impl IntoIterator<Item = T>,
    texts: impl Fn(&T) -> [&str; 2],
) -> Vec<T> {
    let Ok(query) = Query::new(text, &VOCABULARY) else { return Vec::new() };
    let mut scored = Vec::new();
    for item in items {
        let [name, description] = texts(&item);
        let mut weights = Weights::default();
        query.weigh(name, 1.0, &mut weights);
        query.weigh(description, IN_DESCRIPTION, &mut weights);
        let weights = &weights[..query.concepts.len()];
        if !weights.is_empty() && weights.iter().all(|&weight| weight > 0.0) {
            let relevance = weights.iter().sum::<f32>() / weights.len() as f32;
            scored.push((relevance + NAME_COVERAGE_SCORE * query.coverage(name), item));
        }
    }
    scored.sort_by(|(a, _), (b, _)| b.total_cmp(a));
    scored.into_iter().map(|(_, item)| item).collect()
}
