#![no_main]

use pmuevt::internal::metric::Formula;

libfuzzer_sys::fuzz_target!(|text: &str| {
    if let Ok(formula) = Formula::parse(text) {
        formula.evaluate(|symbol| (symbol % 7 != 6).then_some(symbol as f64));
    }
});
