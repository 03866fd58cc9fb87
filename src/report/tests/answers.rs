//! Figures that take the right counts, and files that get the right CPU.

use std::fmt::Write;

use crate::testing::host;
use crate::{Report, Target};

fn report_on(target: &Target, rows: &str) -> Report {
    let text = format!("Performance counter stats for './a':\n{rows}\n2.0 seconds time elapsed\n");
    target.report(text.as_bytes()).unwrap().remove(0)
}

fn report(cpu: &str, rows: &str) -> Report {
    report_on(&Target::for_cpu(cpu).unwrap(), rows)
}

fn values(report: &Report, name: &str) -> Vec<(String, f64)> {
    let named = report.values().iter().filter(|value| value.name() == name);
    named.map(|value| (value.scope().unwrap_or_default().to_owned(), value.value())).collect()
}

fn says(report: &Report, code: &str) -> bool {
    report.diagnostics().iter().any(|diagnostic| diagnostic.code() == code)
}

#[test]
fn guest_and_host_are_different_counts() {
    assert_eq!(values(&report("skx", "50 cycles:G\n100 instructions:H"), "insn_per_cycle"), []);
    let both = report("skx", "10 cycles:G\n40 cycles:H\n30 instructions:G\n20 instructions:H");
    assert_eq!(values(&both, "insn_per_cycle"), [("host".into(), 0.5), ("guest".into(), 3.0)]);
}

#[test]
fn a_software_event_has_modes_and_a_clock_has_none() {
    let report = report("skx", "1000.00 msec task-clock:u\n100 page-faults:u\n1000 page-faults\n0 context-switches:u");
    assert_eq!(values(&report, "page_faults_per_second"), [(String::new(), 1000.0), ("user".into(), 100.0)]);
    assert_eq!(values(&report, "CPUs_utilized"), [(String::new(), 0.5)]);
    assert!(values(&report, "cs_per_second").is_empty() && says(&report, "kernel-only"));
}

#[test]
fn of_two_counts_of_one_event_the_nearer_is_taken() {
    let rows =
        "900 L1-dcache-loads (18.13%)\n1000 mem_inst_retired.all_loads (18.12%)\n950 mem_load_retired.l1_hit (18.13%)";
    assert_eq!(values(&report("skl", rows), "loads_l1"), [(String::new(), 0.95)]);
}

#[test]
fn each_interval_of_a_hybrid_has_its_own_weights() {
    let text = "1.000000000,1000,,cpu_atom/cache-misses/,9,10.00\n1.000000000,100,,cpu_core/cache-misses/,9,90.00\n\
                2.000000000,10,,cpu_atom/cache-misses/,9,50.00\n2.000000000,10,,cpu_core/cache-misses/,9,50.00\n";
    let total = Target::for_cpu("adl").unwrap().report(text.as_bytes()).unwrap().remove(0);
    assert!((total.values().get("generic_cache_misses").unwrap().value() - 200.0).abs() < 1e-9);
}

#[test]
fn a_file_gets_only_a_cpu_that_it_can_be_from() {
    let (server, guest) = (host("skx", &[]), host("vm-nopmu", &[]));
    assert_eq!(report_on(&server, "9 cache-misses\n5 my_own_name").cpu(), "Intel Skylake-SP");
    for (target, rows) in [(&server, "2 ls_dispatch.ld_dispatch"), (&server, "2 cpu_atom/branches/"), (&guest, "")] {
        let report = report_on(target, &format!("9 cache-misses\n4 cycles\n8 instructions\n{rows}"));
        assert_eq!(values(&report, "llc_miss_bytes"), [], "{rows}");
        assert_eq!(values(&report, "insn_per_cycle"), [(String::new(), 2.0)]);
        assert!(report.diagnostics().iter().any(|note| note.help().is_some_and(|help| help.contains("--cpu"))));
    }
}

#[test]
fn a_crash_that_perf_reported_is_kept() {
    let text = "./a: Segmentation fault\n\n Performance counter stats for './a 1':\n5 cycles\n1.0 seconds time elapsed";
    let report = Target::for_cpu("skx").unwrap().report(text.as_bytes()).unwrap().remove(0);
    assert!(report.has_failed() && says(&report, "command-failed"));
}

#[test]
fn threads_past_the_limit_are_summed_and_not_lost() {
    let mut text = String::new();
    for (interval, thread) in itertools::iproduct!(1..=20, 0..500) {
        writeln!(text, "{interval}.000000000,w-{},3,,page-faults,9,100.00", 1000 * interval + thread).unwrap();
    }
    let total = Target::for_cpu("skx").unwrap().report(text.as_bytes()).unwrap().remove(0);
    assert_eq!(total.counts().filter_map(|count| count.count).sum::<f64>(), 30_000.0);
    assert_eq!(total.counts().next().unwrap().scope.as_deref(), Some("other threads"));
}

#[test]
fn a_newer_format_is_refused() {
    let error = Target::this_host().report(r#"{"kind":"run","format":2}"#.as_bytes()).unwrap_err();
    assert_eq!(error.code(), "newer-format");
}

#[test]
fn the_heaviest_place_comes_first_and_runs_in_another_order_still_have_a_mean() {
    let run = |first: u32, second: u32| {
        format!(
            "Performance counter stats for 'system wide':\nCPU0 1,000.01 msec cpu-clock\nCPU1 1,000.00 msec cpu-clock\n\
             CPU0 {first} cycles\nCPU1 {second} cycles\n1.0 seconds time elapsed\n"
        )
    };
    let cycles = |file: String| {
        let mean = crate::Target::for_cpu("skx").unwrap().reports(file.as_bytes(), &[]).mean().unwrap();
        let counts = mean.counts().filter(|count| count.label == "cycles");
        counts.map(|count| format!("{} {}", count.scope.unwrap(), count.count.unwrap())).collect::<Vec<_>>()
    };
    assert_eq!(cycles(run(10, 30)), ["CPU1 30", "CPU0 10"]);
    assert_eq!(cycles(run(10, 30) + &run(90, 10)), ["CPU0 50", "CPU1 20"]);
}

#[test]
fn runs_that_name_their_events_in_another_order_are_not_mixed_up() {
    let run = |rows: [&str; 2]| format!("Performance counter stats for 'system wide':\n{}\n", rows.join("\n"));
    let file = run(["CPU0 30 cpu_core/cycles/", "CPU8 2 cpu_atom/cycles/"])
        + &run(["CPU8 40 cpu_atom/cycles/", "CPU0 20 cpu_core/cycles/"]);
    let mean = Target::for_cpu("adl").unwrap().reports(file.as_bytes(), &[]).mean().unwrap();
    let counts: Vec<_> = mean.counts().map(|count| format!("{} {}", count.label, count.count.unwrap())).collect();
    assert_eq!(counts, ["cpu_core/cycles/ 25", "cpu_atom/cycles/ 21"]);
}

#[test]
fn a_count_is_found_by_any_spelling_and_over_all_core_types() {
    let count = |cpu, file: &str, event| {
        let runs = crate::Target::for_cpu(cpu).unwrap().report(file.as_bytes()).unwrap();
        runs[0].count(event).map_err(|error| error.code().to_owned())
    };
    assert_eq!(count("skx", "7 r3c:u\n", "cpu-cycles"), Ok(Some(7.0)));
    assert_eq!(count("skx", "7 cycles:u\n", "cycles:k"), Err("missing-event".to_owned()));
    assert_eq!(count("skx", "7 cycles\n8 instructions\n", "cycles,instructions"), Err("usage".to_owned()));
    assert_eq!(count("skx", "7 cycles\n<not supported> branches\n", "branches"), Ok(None));
    assert_eq!(count("adl", "7 cpu_core/cycles/\n5 cpu_atom/cycles/\n", "cycles"), Ok(Some(12.0)));
}

#[test]
fn a_dot_in_a_spreadsheets_csv_is_not_taken_for_a_decimal_point_without_a_sign() {
    let amount = |value: &str, unit: &str, seconds: &str| {
        let event = if unit.is_empty() { "cycles" } else { "task-clock" };
        let file = format!(
            "kind;event;value;status;unit;percent_running;elapsed_seconds\ncount;{event};{value};counted;{unit};100;{seconds}\n"
        );
        Target::for_cpu("skx").unwrap().report(file.as_bytes()).ok()?[0].sample.rows.first()?.amount()
    };
    assert_eq!(amount("200.000", "", "10"), Some(200_000.0));
    assert_eq!(amount("1.234", "msec", "0,5"), Some(1234.0));
    assert_eq!(amount("1.234", "msec", "0.5"), Some(1.234));
    assert_eq!(amount("1.234", "msec", "10"), None);
    assert_eq!(amount("1.2345", "msec", "10"), Some(1.2345));
}
