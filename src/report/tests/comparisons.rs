//! Like is compared with like, and noise is seldom called a change.

use proptest::prelude::Rng as _;
use proptest::test_runner::{RngAlgorithm, TestRng};

use crate::report::welch::{Mean, is_within_spread};
use crate::{Comparison, Target, Unlike};

fn compare(before: &str, after: &str) -> Comparison {
    Target::for_cpu("skx").unwrap().compare(before.as_bytes(), after.as_bytes()).unwrap()
}

#[test]
fn one_event_is_the_same_under_any_name_and_precision() {
    for (before, after) in [("faults", "page-faults"), ("cycles:u", "cycles:upp"), ("r3c", "cycles:uk")] {
        let comparison = compare(&format!("100 {before}"), &format!("200 {after}"));
        assert_eq!(comparison.get(before).unwrap().change, Some(1.0));
    }
    let in_bytes = compare("1.00 MiB uncore_imc/cas_count_read/", "32768 unc_m_cas_count.rd");
    assert_eq!(in_bytes.get("uncore_imc/cas_count_read/").unwrap().after, 2.0);
}

#[test]
fn unlike_rows_get_no_percentage() {
    let run = |fields: &str| {
        format!(
            "{{\"kind\":\"run\",\"format\":1,{fields}}}\n{{\"kind\":\"count\",\"event\":\"cs\",\"count\":5,\"status\":\"counted\"}}"
        )
    };
    let unlike = |before: &str, after: &str| {
        let comparison = Target::this_host().compare(run(before).as_bytes(), run(after).as_bytes()).unwrap();
        let change = comparison.get("cs").unwrap();
        assert_eq!(change.change.is_none(), change.unlike.is_some());
        change.unlike
    };
    assert_eq!(unlike(r#""exit_status":0"#, r#""exit_status":0"#), None);
    assert_eq!(unlike(r#""exit_status":0"#, r#""signal":11"#), Some(Unlike::Failed));
    assert_eq!(unlike(r#""model":"skx""#, r#""model":"zen4""#), Some(Unlike::Cpus));
    assert_eq!(unlike(r#""watched":"cpus""#, r#""watched":"cpus","ids":[0]"#), Some(Unlike::Scopes));

    let modes = compare("3 cycles\n3 instructions", "1 cycles:u\n2 instructions:u");
    assert!(modes.changes().count() >= 3 && modes.changes().all(|change| change.unlike == Some(Unlike::Modes)));
    let boxes = compare("6 unc_m_cas_count.rd", "1 uncore_imc_0/event=0x4,umask=0x3/");
    assert_eq!(boxes.get("dram_read_bytes").unwrap().unlike, Some(Unlike::Events));
}

/// The share of pairs that are called different, where each run is normal and the second side is moved by `shift`.
fn share_of_changes(runs: u32, shift: f64) -> f64 {
    const PAIRS: u32 = 2000;
    let mut random = TestRng::deterministic_rng(RngAlgorithm::ChaCha);
    let mut side = |centre: f64| {
        let mut normal =
            || centre + (0..12).map(|_| f64::from(random.next_u32()) / f64::from(u32::MAX)).sum::<f64>() - 6.0;
        let (values, n): (Vec<_>, _) = ((0..runs).map(|_| normal()).collect(), f64::from(runs));
        let value = values.iter().sum::<f64>() / n;
        let variance = values.iter().map(|one| (one - value).powi(2)).sum::<f64>() / (n - 1.0);
        Mean { value, standard_error: Some((variance / n).sqrt()), runs: Some(runs) }
    };
    let changes = (0..PAIRS).filter(|_| is_within_spread(side(100.0), side(100.0 + shift)) == Some(false));
    changes.count() as f64 / f64::from(PAIRS)
}

#[test]
fn noise_is_called_a_change_in_about_one_pair_of_twenty() {
    for runs in [2, 3, 5] {
        let share = share_of_changes(runs, 0.0);
        println!("-r {runs}: {:.1}%", 100.0 * share);
        // With very few runs Welch's test errs on the side of noise.
        assert!((0.015..0.06).contains(&share), "{runs} runs: {share}");
    }
    assert!(share_of_changes(5, 3.0) > 0.95);
}

#[test]
fn the_error_of_a_whole_is_that_of_its_independent_parts() {
    let of_cpu = |cpu| format!("CPU{cpu} 1,000 instructions ( +- 2.00% )\nCPU{cpu} 1,000 cycles\n");
    let file: String = (0..4).map(of_cpu).collect();
    let runs = Target::for_cpu("skx").unwrap().report(file.as_bytes()).unwrap();
    let figures: Vec<_> = runs[0].values().iter().filter(|value| value.name() == "insn_per_cycle").collect();
    assert_eq!(figures.len(), 5);
    for figure in figures {
        let known = if figure.scope().is_some() { 0.02 } else { 0.01 };
        assert!((figure.standard_error().unwrap() - known).abs() < 1e-9, "{figure:?}");
    }
}
