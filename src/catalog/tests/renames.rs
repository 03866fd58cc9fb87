//! Other names of an event.

use std::collections::{BTreeSet, HashMap};

use crate::catalog::entry::Entry;
use crate::catalog::renames::{Likeness, equivalents, same_name, spellings};
use crate::event::from_entry;
use crate::machine::Target;
use crate::testing::seeded;

use proptest::prelude::*;

fn likeness(from: &str, to: &str) -> Option<Likeness> {
    equivalents(from).into_iter().find(|(name, _)| same_name(name, to)).map(|(_, likeness)| likeness)
}

#[test]
fn renames_chain_in_both_directions_and_in_any_spelling() {
    for (old, new) in [
        ("L3_LAT_CACHE:MISS", "LONGEST_LAT_CACHE.MISS"),
        ("mem_load_uops_retired_llc_miss", "MEM_LOAD_RETIRED.L3_MISS"),
        ("MEM_LOAD_UOPS_MISC_RETIRED.LLC_MISS", "MEM_LOAD_RETIRED.L3_MISS"),
        ("MEM_LOAD_UOPS_RETIRED.HIT_LFB", "MEM_LOAD_RETIRED.FB_HIT"),
        ("icache_64b.iftag_stall", "ICACHE_TAG.STALLS"),
        ("MEM_UOP_RETIRED_LOADS", "MEM_UOPS_RETIRED.ALL_LOADS"),
        ("OFFCORE_RESPONSE.ALL_RFO.LLC_HIT.HITM_OTHER_CORE", "OCR.ALL_RFO.L3_HIT.HITM_OTHER_CORE"),
        ("UOPS_DISPATCHED_PORT.PORT_0", "UOPS_DISPATCHED.PORT_0"),
        ("ls_refills_from_sys.ls_mabresp_lcl_dram", "ls_dmnd_fills_from_sys.dram_io_near"),
    ] {
        assert_eq!((likeness(old, new), likeness(new, old)), (Some(Likeness::Same), Some(Likeness::Same)), "{old}");
    }
}

#[test]
fn other_vendors_events_are_only_similar() {
    assert_eq!(likeness("INST_RETIRED.ANY_P", "ex_ret_instr"), Some(Likeness::Similar));
    assert_eq!(likeness("L3_LAT_CACHE:MISS", "l3_misses"), Some(Likeness::Similar));
}

#[test]
fn similarity_does_not_chain() {
    assert_eq!(likeness("MEM_LOAD_RETIRED.L3_MISS", "LL_CACHE_MISS_RD"), Some(Likeness::Similar));
    assert_eq!(likeness("LL_CACHE_MISS_RD", "LONGEST_LAT_CACHE.MISS"), Some(Likeness::Similar));
    assert_eq!(likeness("MEM_LOAD_RETIRED.L3_MISS", "LONGEST_LAT_CACHE.MISS"), None);
}

#[test]
fn a_half_remembered_name_is_no_rename() {
    assert_eq!(likeness("MEM_UOPS_RETIRED_LFB_HIT", "MEM_LOAD_UOPS_RETIRED.HIT_LFB"), None);
}

#[test]
fn names_of_one_event_have_one_code_where_a_table_has_both() {
    let mut clashes = BTreeSet::new();
    let mut known = HashMap::new();
    for core in ["hsw", "skx", "spr", "lnl", "zen2", "zen4"]
        .into_iter()
        .flat_map(|cpu| Target::for_cpu(cpu).unwrap().cores().to_vec())
    {
        let plain = core.codes().iter().filter(|(config, _)| config[1] == 0);
        for (config, entry) in plain {
            for (name, _) in known.entry(entry.name()).or_insert_with(|| spellings(entry.name())) {
                let others = core.tables().named(name).into_iter().filter(|&other| core.has(other));
                let differs = |other: &Entry| from_entry(&core, *other).is_ok_and(|event| event.words() != *config);
                clashes.extend(
                    others
                        .filter(differs)
                        .map(|other| (entry.name().min(other.name()), entry.name().max(other.name()))),
                );
            }
        }
    }
    // A fixed counter has a code of its own, beside that of its twin for the general counters.
    clashes.retain(|(_, name)| !name.ends_with("_P"));
    assert_eq!(Vec::from_iter(clashes), []);
}

proptest! {
    #![proptest_config(seeded(64))]

    #[test]
    fn a_name_is_never_its_own_rename(name in "(OCR.|ls_|UOPS_|BR_|LLC_HIT.|_RETIRED.|PORT_|STALLS|[_.:*é]){0,12}") {
        let renames = equivalents(&name).into_iter().filter(|(_, likeness)| *likeness == Likeness::Same);
        prop_assert_eq!(renames.filter(|(other, _)| same_name(other, &name)).count(), 0);
    }
}
