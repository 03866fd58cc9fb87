//! Damaged tables in both layouts, and damaged patterns of a mapfile.

use std::path::Path;

use proptest::proptest;

use crate::table::{Dialect, IdPattern, ImageBuilder, Reader, Table};
use crate::testing::{mutated, seeded};

const TABLES: [&str; 3] = [
    include_str!("../../../data/linux/x86/skylake/other.json"),
    include_str!("../../../data/linux/x86/skylake/uncore-interconnect.json"),
    include_str!("../../../data/linux/x86/amdzen3/recommended.json"),
];
const MAPFILES: [&str; 2] =
    [include_str!("../../../data/linux/x86/mapfile.csv"), include_str!("../../../data/linux/arm64/mapfile.csv")];

fn patterns() -> impl Iterator<Item = &'static str> {
    MAPFILES.into_iter().flat_map(str::lines).filter_map(|line| line.split(',').next())
}

proptest! {
    #![proptest_config(seeded(100))]

    #[test]
    fn a_table_is_indexed_in_full_or_refused_by_name(text in mutated(TABLES)) {
        for dialect in [Dialect::Linux, Dialect::Intel { core_pmu: "" }] {
            let mut table = Table::default();
            if let Err(error) = Reader::default().text(Path::new("table.json"), &text, dialect, &mut table) {
                assert!(error.to_string().starts_with("table.json"));
                continue;
            }
            let mut image = ImageBuilder::default();
            image.add(table);
            assert_eq!(image.index().len(), image.events.len());
        }
    }

    #[test]
    fn the_ids_of_a_pattern_match_it(text in mutated(patterns())) {
        if let Some(pattern) = IdPattern::parse(&text) {
            assert!(pattern.ids().take(16).all(|id| pattern.matches(&id)));
        }
    }
}
