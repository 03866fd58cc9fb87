//! The quick scan of a text, against a plain one.

use proptest::prelude::*;

use crate::search::word_starts::WordStarts;
use crate::search::words::words;
use crate::testing::seeded;

proptest! {
    #![proptest_config(seeded(256))]

    #[test]
    fn every_word_that_starts_with_a_stem_is_found_once(
        stems in prop::collection::vec("[ab3]{1,6}", 0..12),
        text in "[abAB3 _é]{0,40}",
    ) {
        let mut word_starts = WordStarts::new();
        for stem in &stems {
            word_starts.insert(stem);
        }
        let found: Vec<_> = word_starts.within(&text).collect();
        let mut expected = Vec::new();
        for word in words(&text) {
            let start = word.as_ptr().addr() - text.as_ptr().addr();
            if found.contains(&start) || stems.iter().any(|stem| word.to_lowercase().starts_with(stem)) {
                expected.push(start);
            }
        }
        prop_assert_eq!(found, expected);
    }
}
