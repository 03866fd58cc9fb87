//! Damaged copies of a vendor's formulas.

use proptest::proptest;

use crate::machine::Target;
use crate::metric::parser::parse;
use crate::testing::{mutated, seeded};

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
