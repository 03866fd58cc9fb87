//! CPUs by their product names.

use crate::catalog::product::candidates;
use crate::testing::{rows, seeded};

use proptest::prelude::*;

fn models(name: &str) -> String {
    let names: Vec<_> = candidates(name).iter().map(|candidate| candidate.model.name()).collect();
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
fn a_name_can_pick_one_cpu_of_a_model() {
    let cpu = |name: &str| candidates(name)[0].cpu.to_string();
    assert_eq!(cpu("Graviton4"), "0x00000000410fd4f0");
    assert_eq!(cpu("Model name: Neoverse-N2\nModel: 3\nStepping: r0p3"), "0x00000000410fd493");
    assert_eq!(cpu("CPU implementer: 0x41\nCPU variant: 0x0\nCPU part: 0xd4f\nCPU revision: 1"), "0x00000000410fd4f1");
    assert_eq!(cpu("0x000806F8"), "GenuineIntel-6-8F-8");
}

#[test]
fn the_numbers_win_over_the_name() {
    let lscpu = "Model name: Intel Xeon Processor (Skylake, IBRS)\nBIOS CPU family: 1\nCPU family: 6\nModel: 106\n";
    assert_eq!(models(lscpu), "icelakex");
    assert_eq!(models("Model name: Xeon Gold 6248\nCPU family: 6\nModel: 85"), "cascadelakex");
    assert_eq!(models("Model name: Cortex-A55\nModel name: Cortex-A76"), "cortex-a55 cortex-a76");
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
