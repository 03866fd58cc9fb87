//! Event tables in both layouts, and the patterns of a mapfile.
#![no_main]

use std::path::Path;

use pmuevt::internal::table::{Dialect, IdPattern, ImageBuilder, Reader, Table};

libfuzzer_sys::fuzz_target!(|text: &str| {
    for dialect in [Dialect::Linux, Dialect::Intel { core_pmu: "" }] {
        let mut table = Table::default();
        if Reader::default().text(Path::new("table.json"), text, dialect, &mut table).is_ok() {
            let mut image = ImageBuilder::default();
            image.add(table);
            image.index();
        }
    }
    if let Some(pattern) = IdPattern::parse(text) {
        assert!(pattern.ids().take(16).all(|id| pattern.matches(&id)));
    }
});
