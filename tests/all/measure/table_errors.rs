//! The errors of the vendors' tables, as users meet them.

use serde_json::Value;

use crate::common::{HostFolder, Run, pmuevt, run};

const FLOPS: &str = "flops_of_8=8 * FP_ARITH_INST_RETIRED.8_FLOPS";

fn report(input: &str) -> Run {
    Run::of(pmuevt(&["report", "--cpu=skx", "--json", "-M", FLOPS]).stdin(input))
}

fn has_warning_and_figure(run: &Run) -> (bool, bool) {
    (run.stdout.contains("wrong-in-table"), run.stdout.contains(r#""value":800"#))
}

#[test]
fn a_corrected_event_gives_its_reason_and_an_uncorrectable_one_a_warning() {
    let corrected = run(&["encode", "--cpu=clx", "--as=raw", "FP_ARITH_INST_RETIRED.8_FLOPS"]);
    assert_eq!(corrected.stdout, "r60c7\n");
    assert!(corrected.stderr.contains("4_FLOPS"), "{}", corrected.stderr);
    for arguments in [
        ["encode", "--cpu=zen6", "fp_ret_sse_avx_ops.packed_half_flops"],
        ["metric", "--cpu=power8", "l2_st_miss_rate_percent"],
    ] {
        let run = run(&arguments);
        assert!(run.status == 0 && run.stderr.contains("warning: "), "{}", run.stderr);
    }
}

#[test]
fn a_count_that_perf_took_under_a_wrong_name_gives_a_warning_and_no_figure() {
    for label in [
        "FP_ARITH_INST_RETIRED.8_FLOPS",
        "cpu/fp_arith_inst_retired.8_flops/",
        "cpu/FP_ARITH_INST_RETIRED.8_FLOPS,umask=0x60/",
    ] {
        let run = report(&format!("100 {label}\n"));
        assert_eq!(has_warning_and_figure(&run), (true, false), "{label}");
        assert_eq!(has_warning_and_figure(&report(&run.stdout)), (true, false), "{label} as we save it");
    }
}

#[test]
fn a_count_that_perf_took_with_the_right_code_is_used() {
    let terms = run(&["encode", "--cpu=skx", "--as=terms", "FP_ARITH_INST_RETIRED.8_FLOPS"]).stdout;
    let ours = terms.trim_end().trim_end_matches('/').split_once("name=").unwrap().1;
    for label in [ours, "r60c7"] {
        assert_eq!(has_warning_and_figure(&report(&format!("100 {label}\n"))), (false, true), "{label}");
    }
    let with_missing_term =
        pmuevt(&["report", "--cpu=hsw", "--json"]).stdin("5 cpu/UOPS_EXECUTED.CORE_CYCLES_NONE,cmask=1/\n");
    assert!(!Run::of(with_missing_term).stdout.contains("wrong-in-table"));
}

#[test]
fn our_own_count_had_the_wrong_code_only_in_format_0() {
    let count = r#"{"kind":"count","event":"FP_ARITH_INST_RETIRED.8_FLOPS","count":100,"status":"counted"}"#;
    let record = r#"{"kind":"run","format":1,"counted_by":"pmuevt"}"#;
    assert_eq!(has_warning_and_figure(&report(count)), (true, false));
    assert_eq!(has_warning_and_figure(&report(&format!("{record}\n{count}"))), (false, true));
}

#[test]
fn a_corrected_metric_has_its_known_value() {
    // 100 cycles in the queue at 1 GHz, over a run of 10 seconds.
    let latency = "100000 UNC_M_RPQ_OCCUPANCY\n1000 UNC_M_RPQ_INSERTS\n10000000000 uncore_imc_0/event=0x0/\n";
    // Three CPUs of eight are busy for 10 seconds, and the TSC runs at 2 GHz.
    let busy = "60000000000 CPU_CLK_UNHALTED.REF_TSC\n160000000000 msr/tsc/\n80000 msec cpu-clock\n";
    for (counts, name, value) in [
        (latency, "tma_info_system_mem_dram_read_latency", 100.0),
        (busy, "tma_info_system_cpus_utilized", 3.0),
        (busy, "cpu_utilization", 0.375),
    ] {
        let input = format!("Performance counter stats for 'system wide':\n{counts}10.0 seconds time elapsed\n");
        let run = Run::of(pmuevt(&["report", "--cpu=skx", "--json", "-M", name]).stdin(input));
        let mut objects = run.stdout.lines().map(|line| serde_json::from_str::<Value>(line).unwrap());
        let found = objects.find(|object| object["name"] == name).unwrap_or_else(|| panic!("{}", run.stdout));
        assert!((found["value"].as_f64().unwrap() - value).abs() < 1e-6, "{found}");
    }
}

/// Each is 2 GHz or 100 ns for the counts of `uncore_counts`, on any number of sockets.
const UNCORE_FIGURES: [(&str, f64); 6] = [
    ("tma_info_system_uncore_frequency", 2.0),
    ("uncore_frequency", 2.0),
    ("UNCORE_FREQ", 2.0),
    ("tma_info_system_mem_read_latency", 100.0),
    ("tma_info_system_mem_dram_read_latency", 100.0),
    ("llc_demand_data_read_miss_latency", 100.0),
];

/// Ten seconds of a Sapphire Rapids with four CHAs in each socket, as perf prints them after `prefix`.
fn uncore_counts(prefix: &str, sockets: u64) -> String {
    let counts = [
        (20_000_000_000, "uncore_cha_0/event=0x1/"),
        (80_000_000_000, "UNC_CHA_CLOCKTICKS"),
        (200_000, "UNC_CHA_TOR_OCCUPANCY.IA_MISS_DRD"),
        (1000, "UNC_CHA_TOR_INSERTS.IA_MISS_DRD"),
        (200_000, "UNC_CHA_TOR_OCCUPANCY.IA_MISS_DRD_DDR"),
        (1000, "UNC_CHA_TOR_INSERTS.IA_MISS_DRD_DDR"),
    ];
    counts.map(|(count, event)| format!("{prefix} {} {event}\n", count * sockets)).concat()
}

fn uncore_values(machine: &str, watched: &str, counts: &str, name: &str) -> Vec<f64> {
    let input = format!("Performance counter stats for '{watched}':\n{counts}10.0 seconds time elapsed\n");
    let run = Run::of(pmuevt(&["report", machine, "--constant=source_count=4", "--json", "-M", name]).stdin(input));
    let objects = run.objects();
    objects.iter().filter(|object| object["name"] == name).filter_map(|object| object["value"].as_f64()).collect()
}

#[test]
fn a_figure_of_the_uncore_does_not_depend_on_how_many_sockets_were_summed() {
    let host = HostFolder::new("spr");
    let two_sockets = format!("--host={}", host.path());
    let by_socket = uncore_counts("S0 1", 1) + &uncore_counts("S1 1", 1);
    let by_cpu = uncore_counts("CPU0", 1) + &uncore_counts("CPU2", 1);
    let by_node = uncore_counts("N0 1", 1) + &uncore_counts("N1 1", 1);
    for (machine, watched, counts, places) in [
        (two_sockets.as_str(), "system wide", by_node, 3),
        (&two_sockets, "system wide", uncore_counts("", 2), 1),
        (&two_sockets, "system wide", by_socket.clone(), 3),
        (&two_sockets, "system wide", by_cpu, 3),
        (&two_sockets, "CPU(s) 0", uncore_counts("", 1), 1),
        (&two_sockets, "CPU(s) 0,2", uncore_counts("", 2), 1),
        ("--cpu=spr", "system wide", by_socket, 3),
    ] {
        for (name, truth) in UNCORE_FIGURES {
            let values = uncore_values(machine, watched, &counts, name);
            let are_true = values.iter().all(|value| (value / truth - 1.0).abs() < 1e-9);
            assert!(are_true && values.len() == places, "{name} is {values:?} for {watched}:\n{counts}");
        }
    }
}

#[test]
fn without_the_machine_a_clock_that_two_sockets_could_add_up_to_gives_no_latency() {
    let latency = |counts: &str| uncore_values("--cpu=spr", "system wide", counts, "tma_info_system_mem_read_latency");
    // One socket at 2 GHz has the ticks of two at 1 GHz, but no two uncores are as slow as 0.5 GHz.
    let at_one_gigahertz = uncore_counts("", 1).replace("20000000000", "10000000000");
    assert_eq!(latency(&at_one_gigahertz), [200.0]);
    assert!(latency(&uncore_counts("", 1)).is_empty() && latency(&uncore_counts("", 2)).is_empty());
}
