//! CPUs by their product names.

use crate::catalog::product::candidates;
use crate::testing::{rows, seeded};

use proptest::prelude::*;

fn models(name: &str) -> String {
    let names: Vec<_> = candidates(name).iter().map(|model| model.name()).collect();
    if names.is_empty() { "-".into() } else { names.join(" ") }
}

#[test]
fn product_names_give_their_models() {
    let wrong = rows(include_str!("products.tsv")).filter(|row| models(row[0]) != row[1]);
    assert_eq!(wrong.map(|row| (row[0], models(row[0]))).collect::<Vec<_>>(), []);
}

#[test]
fn only_the_model_name_line_of_lscpu_is_read() {
    let lscpu = "BIOS Model name: Milan\r\nModel name:\tIntel(R) Xeon(R) Gold 6148 CPU @ 2.40GHz\r\nModel: 85\r\n";
    assert_eq!(models(lscpu), "skylakex");
}

#[test]
fn the_numbers_decide_where_the_name_says_too_little() {
    let cpuinfo = "cpu family\t: 6\nmodel\t\t: 79\nmodel name\t: Intel(R) Xeon(R) CPU @ 2.20GHz\nstepping\t: 0\n";
    assert_eq!(models(cpuinfo), "broadwellx");
}

proptest! {
    #![proptest_config(seeded(32))]

    #[test]
    fn a_clock_rate_never_changes_the_answer(name in "(Xeon |i7-|EPYC |Ryzen 5 )?[^@:]{0,12}", rate in "\\PC{0,8}") {
        prop_assert_eq!(models(&format!("{name} @ {}", rate.replace(':', ""))), models(&name));
    }
}
