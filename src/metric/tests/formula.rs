//! The formula language.

use crate::metric::expression::Symbol;
use crate::metric::parser::{MAX_DEPTH, parse};
use crate::testing::seeded;

use proptest::prelude::*;

fn value(text: &str) -> Option<f64> {
    parse(text).unwrap().evaluate(|_| None)
}

#[test]
fn operators_bind_as_in_perf() {
    let cases = [
        ("1 + 2 * 3", 7.0),
        ("8 - 2 - 1", 5.0),
        ("8 / 2 / 2", 2.0),
        ("-2 * -3", 6.0),
        ("7.9 % 4", 3.0),
        ("1e3 + 2.5e-1 + .5", 1000.75),
        ("3 > 2 & 1 > 2", 0.0),
        ("1 | 0 & 0", 1.0),
        ("1 ^ 1 & 0", 1.0),
        ("1 | 1 ^ 1", 1.0),
        ("2 & 4", 1.0),
        ("1 + 1 < 3", 1.0),
        ("1 + 1 if 0 else 5 + 1", 6.0),
        ("1 if 0 else 2 if 0 else 3", 3.0),
        ("min(1, 2) + max(3, 4)", 5.0),
        ("d_ratio(1, 0) + d_ratio(1, 4)", 0.25),
    ];
    for (text, wanted) in cases {
        assert_eq!(value(text), Some(wanted), "{text}");
    }
}

#[test]
fn a_division_by_zero_is_never_hidden() {
    for text in ["1 / 0", "max(0, 1 / 0)", "min(1 / 0, 1)", "1 if 1 / 0 else 2", "1 / 0 > 1", "1 % 0"] {
        assert!(value(text).unwrap().is_nan(), "{text}");
    }
}

#[test]
fn only_the_symbols_that_matter_are_asked_for() {
    let formula = parse("a if #SMT_on else b + c").unwrap();
    let asked_with = |smt: Option<f64>| {
        let mut asked = Vec::new();
        formula.evaluate(|symbol| {
            asked.push(symbol);
            smt.filter(|_| formula.symbols()[symbol] == Symbol::Constant("smt_on".into()))
        });
        asked
    };
    assert_eq!(asked_with(Some(1.0)), [1, 0]);
    assert_eq!(asked_with(Some(0.0)), [1, 2, 3]);
    assert_eq!(asked_with(None), [1, 0, 2, 3]);
    assert_eq!((value("a | 1"), value("a & 0"), value("a & 1")), (Some(1.0), Some(0.0), None));
}

#[test]
fn names_are_given_in_perfs_usual_spelling() {
    let formula = parse(r"cpu@X.Y\,cmask\=1@k - topdown\-be\-bound / msr@tsc\,cpu=cpu_core@ * 4k.a").unwrap();
    let names = ["cpu/X.Y,cmask=1/k", "topdown-be-bound", "msr/tsc,cpu=cpu_core/", "4k.a"];
    assert_eq!(formula.symbols(), names.map(|name| Symbol::Name(name.into())));
}

#[test]
fn an_error_points_at_its_cause() {
    for (text, marked) in [("a + * b", "*"), ("a b", "b"), ("(a", ""), ("a if b", ""), ("min(a)", ")"), ("a $ é", "$")]
    {
        let error = parse(text).unwrap_err();
        let (input, span) = error.place().unwrap();
        assert_eq!((error.code(), &input[span]), ("bad-formula", marked), "{text}");
    }
}

#[test]
fn nesting_has_a_limit_and_length_has_none() {
    let nested = |depth: usize| format!("{}1{}", "(".repeat(depth), ")".repeat(depth));
    assert_eq!(value(&nested(MAX_DEPTH)), Some(1.0));
    for text in [nested(MAX_DEPTH + 1), "-".repeat(100_000), "1 if 0 else ".repeat(100_000), "min(".repeat(100_000)] {
        assert_eq!(parse(&text).unwrap_err().code(), "too-deep");
    }
    assert_eq!(value(&("1 + ".repeat(100_000) + "1")), Some(100_001.0));
}

proptest! {
    #![proptest_config(seeded(2000))]

    #[test]
    fn any_text_parses_or_gives_an_error(
        text in r"( |if|else|min|d_ratio|has_event|1|\.|e|[-+*/%<>&|^(),#@=\\aé]){0,16}"
    ) {
        match parse(&text) {
            Ok(formula) => prop_assert!(formula.evaluate(|_| Some(2.0)).is_some()),
            Err(error) => prop_assert!(error.place().is_some()),
        }
    }
}
