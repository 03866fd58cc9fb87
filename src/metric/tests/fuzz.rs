//! Damaged copies of a vendor's formulas, and of a user's.

use proptest::proptest;

use crate::machine::Target;
use crate::metric::parser::parse;
use crate::metric::split_names;
use crate::plan::Conditions;
use crate::testing::{mutated, seeded};

const USERS_LISTS: [&str; 5] = [
    r"mpki=1000 * branch\-misses / instructions,both=max(mpki, insn_per_cycle)",
    r"raw=cpu@event\=0xc0\,umask\=0@ / cycles:u,ipc",
    "a=d_ratio(L1D.REPLACEMENT, duration_time) if #smt_on else source_count(UNC_M_CAS_COUNT.RD),b=a % 2 > 1e3",
    "topdown:2,dram,PAPI_DP_OPS",
    "c=has_event(cycles) * tma_retiring + strcmp_cpuid_str(0x410fd493)",
];

fn formulas() -> Vec<&'static str> {
    Target::for_cpu("skx").unwrap().table_metrics().map(|metric| metric.formula()).collect()
}

proptest! {
    #![proptest_config(seeded(200))]

    #[test]
    fn a_formula_that_parses_asks_only_for_its_symbols(text in mutated(formulas())) {
        if let Ok(formula) = parse(&text) {
            formula.evaluate(|symbol| {
                assert!(symbol < formula.symbols().len());
                // Some symbols have no value, as when an event was not counted.
                (symbol % 7 != 6).then_some(symbol as f64)
            });
        }
    }
}

proptest! {
    #![proptest_config(seeded(20))]

    #[test]
    fn a_users_list_is_planned_or_refused(list in mutated(USERS_LISTS), is_hybrid: bool) {
        let target = Target::for_cpu(if is_hybrid { "adl" } else { "skx" }).unwrap();
        let names = split_names(&list);
        assert_eq!(names.join(","), list);
        if let Err(error) = target.metrics(&names).and_then(|metrics| metrics.plan(&Conditions::new())) {
            assert!(error.is_error(), "{error}");
        }
    }
}
