//! A gate fails on a real change, and on all that it cannot judge.

use crate::diagnostic::Diagnostic;
use crate::{Direction, Limit, Target};

/// The codes of the errors, or else those of the notes and warnings. A limit that is negative is one from below.
fn verdict(cpu: &str, before: &str, after: &str, limits: &str) -> String {
    let direction = if limits.contains("=-") { Direction::Below } else { Direction::Above };
    let comparison = Target::for_cpu(cpu).unwrap().compare(before.as_bytes(), after.as_bytes()).unwrap();
    let errors = |error: Diagnostic| error.with_related().into_iter().filter(Diagnostic::is_error).collect();
    let verdicts = comparison.gate(&Limit::parse(limits, direction).unwrap()).unwrap_or_else(errors);
    verdicts.iter().map(Diagnostic::code).collect::<Vec<_>>().join(" ")
}

#[test]
fn a_change_fails_if_it_is_past_its_limit_and_is_not_noise() {
    for (before, after, limits, wanted) in [
        ("1000 cycles", "1020 cycles", "cycles=2%", "within-limit"),
        ("1000 cycles", "1001 cycles", "cycles=0.1%", "within-limit"),
        ("1000 cycles", "1021 cycles", "cycles=2%", "past-limit"),
        ("1000 cycles", "500 cycles", "cycles=0%", "within-limit"),
        ("1000 cycles", "979 cycles", "cycles=-2%", "past-limit"),
        ("0 cs", "1 cs", "cs=1000%", "past-limit"),
        ("0 cs", "1 cs", "cs=-1%", "within-limit"),
        ("0 cs", "0 cs", "cs=0%", "within-limit"),
        ("1000 cycles ( +- 5.00% )", "1100 cycles ( +- 5.00% )", "cycles=2%", "within-spread"),
        ("1000 cycles ( +- 0.10% )", "1100 cycles ( +- 0.10% )", "cycles=2%", "past-limit"),
        ("100 cycles\n200 instructions", "110 cycles\n200 instructions", "insn_per_cycle=-5%", "past-limit"),
        ("100 cycles\n200 cs", "100 cycles\n300 cs", "cpu/event=0x3c,umask=0/=1%,context-switches=1%", "past-limit"),
        ("100 instructions:u", "103 instructions:u", "instructions=2%", "past-limit"),
        ("100 cycles\n10 cycles:k", "101 cycles\n11 cycles:k", "cycles=2%", "within-limit"),
        ("CPU0 100 cycles\nCPU1 100 cycles", "CPU0 150 cycles\nCPU1 50 cycles", "cycles=2%", "within-limit"),
        ("CPU0 100 cycles\nCPU1 100 cycles", "CPU0 150 cycles\nCPU1 50 cycles", "cycles@CPU0=2%", "past-limit"),
    ] {
        assert_eq!(verdict("skx", before, after, limits), wanted, "{before} to {after}: {limits}");
    }
}

#[test]
fn what_cannot_be_judged_fails() {
    let failed = "{\"kind\":\"run\",\"format\":1,\"exit_status\":3}\n\
                  {\"kind\":\"count\",\"event\":\"cycles\",\"count\":100,\"status\":\"counted\"}";
    for (before, after, limits) in [
        ("100 cs", "100 cs", "cycles=2%"),
        ("100 cs", "100 cs\n100 cycles", "cycles=2%"),
        ("100 cs\n100 cycles", "100 cs\n<not counted> cycles", "cycles=2%"),
        ("100 cs\n<not supported> cycles", "100 cs\n<not supported> cycles", "cycles=2%"),
        ("100 cycles", "100 cycles:u", "cycles=2%"),
        ("100 cycles", "100 cycles", "cycles:u=2%"),
        ("100 cycles:u\n100 cycles:k", "100 cycles:u", "cycles=2%"),
        ("100 cycles", "100 cycles", "cycles@CPU1=2%"),
        ("100 cycles\n100 instructions", "100 cycles", "insn_per_cycle=-2%"),
        ("0 instructions:u", "0 instructions:u", "instructions=2%"),
        ("100 cycles", "0 cycles", "cycles=2%"),
        ("100 cycles", failed, "cycles=2%"),
    ] {
        assert_eq!(verdict("skx", before, after, limits), "cannot-judge", "{before} to {after}: {limits}");
    }
}

#[test]
fn a_hybrid_is_judged_by_its_total() {
    // perf scales each count up to the whole run, so these stand for 600 and 400 instructions.
    let before = "1000 cpu_core/instructions/ (60.00%)\n1000 cpu_atom/instructions/ (40.00%)";
    for (after, wanted) in [
        ("1000 cpu_core/instructions/ (10.00%)\n1000 cpu_atom/instructions/ (90.00%)", "within-limit"),
        ("1000 cpu_core/instructions/ (60.00%)\n1100 cpu_atom/instructions/ (40.00%)", "past-limit"),
        ("1000 cpu_core/instructions/\n<not counted> cpu_atom/instructions/ (0.00%)", "within-limit"),
        ("1000 instructions", "within-limit"),
        ("1030 instructions", "past-limit"),
        ("1000 cpu_core/instructions/", "cannot-judge"),
    ] {
        assert_eq!(verdict("adl", before, after, "instructions=2%"), wanted, "{after}");
    }
    assert_eq!(verdict("adl", before, "1000 instructions", "cpu_core/instructions/=2%"), "cannot-judge");
}

#[test]
fn a_figure_that_adds_up_over_core_types_is_judged_by_its_total() {
    let run = |on_big: u32, on_small: u32| {
        format!(
            "{on_big} cpu_core/LONGEST_LAT_CACHE.MISS/\n{on_small} cpu_atom/LONGEST_LAT_CACHE.MISS/\n1 seconds time elapsed"
        )
    };
    assert_eq!(verdict("adl", &run(600, 400), &run(100, 900), "llc_misses=2%"), "within-limit");
    assert_eq!(verdict("adl", &run(600, 400), &run(100, 1000), "llc_misses=2%"), "past-limit");
}

#[test]
fn a_limit_needs_a_name_a_number_and_a_percent_sign() {
    for text in
        ["", ",", "cycles", "cycles=2", "=2%", "cycles=%", "cycles=-2%", "cycles=nan%", "cycles=2%,cs=3", "a=2,5%"]
    {
        assert_eq!(Limit::parse(text, Direction::Above).unwrap_err().code(), "usage", "{text}");
    }
}
