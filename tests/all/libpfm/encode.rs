//! libpfm's names in pmuevt's own commands.

use crate::common::run;

#[test]
fn a_name_that_only_libpfm_has_is_described() {
    let shown = run(&["show", "--cpu", "snb", "--json", "L3_LAT_CACHE:MISS"]).objects();
    assert!(shown[0]["description"].as_str().unwrap().starts_with("libpfm's name for LONGEST_LAT_CACHE.MISS"));
}
