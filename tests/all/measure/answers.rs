//! Top-down, default figures, the user's formulas and two runs side by side, through `report`.

use serde_json::{Value, json};

use super::figures::Report;
use crate::common::{Run, pmuevt, run};

const SPR_LEVEL_1: &str = "1000 slots\n700 topdown-be-bound\n60 topdown-fe-bound\n40 topdown-bad-spec\n\
                           200 topdown-retiring\n0 INT_MISC.UOP_DROPPING\n";

impl Report {
    fn object(&self, name: &str) -> &Value {
        self.0.iter().find(|object| object["name"] == name).unwrap_or_else(|| panic!("no {name} in {:#?}", self.0))
    }

    pub(super) fn bottlenecks(&self) -> Vec<&str> {
        self.0
            .iter()
            .filter(|object| object["bottleneck"] == true)
            .map(|object| object["name"].as_str().unwrap())
            .collect()
    }
}

pub(super) fn text(options: &[&str], input: &str) -> String {
    let run = Run::of(pmuevt(&["report"]).args(options).stdin(input));
    run.stdout + &run.stderr
}

#[test]
fn the_way_down_follows_the_largest_high_share_and_ends_above_a_tie() {
    let with = |memory: u32| Report::of("spr", &format!("{SPR_LEVEL_1}{memory} topdown-mem-bound"));
    assert_eq!(Report::of("spr", SPR_LEVEL_1).bottlenecks(), ["tma_backend_bound"]);
    assert_eq!(with(550).bottlenecks(), ["tma_memory_bound"]);
    assert_eq!(with(150).bottlenecks(), ["tma_core_bound"]);
    assert_eq!(with(360).bottlenecks(), ["tma_backend_bound"]);
    let report = with(550);
    let node = report.object("tma_memory_bound");
    assert_eq!((&node["parent"], &node["level"]), (&json!("tma_backend_bound"), &json!(2)));
    assert_eq!(node["sample_with"], json!(["TOPDOWN.MEMORY_BOUND_SLOTS", "MEM_LOAD_RETIRED.L2_MISS"]));
}

#[test]
fn a_share_runs_from_0_to_1_on_amd_and_arm_too_and_is_judged_by_our_thresholds() {
    let zen = Report::of("zen4", "1000 ls_not_halted_cyc\n3600 de_no_dispatch_per_slot.backend_stalls");
    let arm = Report::of("n3", "1000 CPU_CYCLES\n3000 STALL_SLOT_BACKEND");
    for report in [zen, arm] {
        report.assert("backend_bound", 0.6);
        assert_eq!(report.bottlenecks(), ["backend_bound"]);
        assert_eq!(report.object("backend_bound")["threshold_by"], "pmuevt");
    }
}

#[test]
fn a_cpu_without_a_tree_says_so_and_gives_its_stalls() {
    let report = Report::with(&["--cpu", "n1", "-M", "topdown"], "1000 cycles\n400 stalled-cycles-backend");
    report.assert("backend_cycles_idle", 0.4);
    assert_ne!(report.message("no-top-down"), "");
}

#[test]
fn a_node_selects_its_branch_and_an_unknown_one_is_an_error() {
    let names = |name: &str| {
        let answer = run(&["recipe", name, "--cpu", "spr", "--json"]).objects().remove(0);
        answer["metrics"].as_array().unwrap().iter().map(|metric| metric["name"].to_string()).collect::<String>()
    };
    let branch = names("topdown:memory_bound");
    assert!(branch.contains("tma_dram_bound") && branch.contains("tma_core_bound") && !branch.contains("tma_divider"));
    assert!(names("topdown:3").contains("tma_divider") && !names("topdown").contains("tma_dram_bound"));
    for name in ["topdown:memory", "topdown:0", "topdown:"] {
        assert_eq!(run(&["recipe", name, "--cpu", "spr"]).status, 1, "{name}");
    }
}

#[test]
fn a_command_to_copy_quotes_the_files_words() {
    let shown = text(&["--cpu", "spr"], &format!(" Performance counter stats for './a $(b)':\n{SPR_LEVEL_1}"));
    assert!(shown.contains("pmuevt stat -M topdown:tma_backend_bound -- ./a '$(b)'"), "{shown}");
}

#[test]
fn shares_that_perf_printed_are_kept_in_every_layout() {
    let layouts = [
        "5 cycles\n   TopdownL1   #   51.2 %  tma_backend_bound\n   #   9.3 %  tma_retiring  (50.00%)\n1.0 seconds time elapsed",
        "5,,cycles,9,100.00,,\n,9,100.00,,,51.2,%  tma_backend_bound\n,,,,,9.3,%  tma_retiring",
        "{\"metric-value\" : \"51.200000\", \"metric-unit\" : \"%  tma_backend_bound\"}",
        " %  tma_retiring %  tma_backend_bound\n   9,3    51,2",
        "   retiring      bad speculation     frontend bound    backend bound\n  9.3%  4.5%  35.0%  51.2%",
        "#  time  %  tma_retiring %  tma_backend_bound\n 1.000000000  9.3  41.2\n 2.000000000  9.3  61.2",
    ];
    for layout in layouts {
        let report = Report::with(&["--cpu", "spr"], layout);
        report.assert("tma_backend_bound", 0.512);
        // The table of a CPU with no such node loses nothing either.
        assert!(text(&["--cpu", "zen3"], layout).contains("51.2"), "{layout}");
    }
}

#[test]
fn a_formula_takes_its_counts_from_one_group() {
    let rows = "30 UOPS_EXECUTED.CYCLES_GE_3 (40.00%)\n100 CPU_CLK_UNHALTED.THREAD (40.00%)\n\
                15 EXE_ACTIVITY.1_PORTS_UTIL (60.00%)\n150 CPU_CLK_UNHALTED.THREAD (60.00%)";
    let report = Report::of("tgl", rows);
    report.assert("tma_ports_utilized_3m", 0.3);
    report.assert("tma_ports_utilized_1", 0.1);
}

#[test]
fn the_events_show_whether_perf_watched_whole_cores() {
    let rows = "2000,,CPU_CLK_UNHALTED.THREAD_ANY,9,100.00,,\n1000,,UOPS_RETIRED.RETIRE_SLOTS,9,100.00,,";
    Report::with(&["--cpu", "hsw"], rows).assert("tma_retiring", 0.25);
    let one_thread = " Performance counter stats for 'CPU(s) 1':\n1000 cycles\n1000 UOPS_RETIRED.RETIRE_SLOTS\n\
                      10 CPU_CLK_UNHALTED.ONE_THREAD_ACTIVE\n10 CPU_CLK_UNHALTED.REF_XCLK";
    Report::with(&["--cpu", "hsw"], one_thread).assert("tma_retiring", 0.25);
}

#[test]
fn frequency_and_power_are_corrected() {
    let options = ["--cpu", "skx", "-M", "tma_info_system_core_frequency,tma_info_system_power"];
    let rows = " Performance counter stats for 'system wide':\n24,000,000,000 cycles\n16,000,000,000 CPU_CLK_UNHALTED.REF_TSC\n\
                32,000,000,000 msr/tsc/\n16,000.00 msec cpu-clock\n200.00 Joules power/energy-pkg/\n\
                40.00 Joules power/energy-ram/\n2.0 seconds time elapsed";
    let report = Report::with(&options, rows);
    report.assert("tma_info_system_core_frequency", 3.0);
    report.assert("tma_info_system_power", 120.0);
    report.assert("package_power", 100.0);
}

#[test]
fn without_names_every_figure_is_given_that_the_counts_allow_and_no_other() {
    let rows = "2,000.00 msec task-clock\n4,000,000,000 cycles\n2,000,000,000 instructions\n\
                400,000,000 branches\n20,000,000 branch-misses";
    for cpu in ["skx", "zen4", "n1"] {
        let report = Report::of(cpu, rows);
        for (name, wanted) in
            [("insn_per_cycle", 0.5), ("branch_miss_rate", 0.05), ("branch_mpki", 10.0), ("cycles_frequency", 2.0)]
        {
            report.assert(name, wanted);
        }
        assert_eq!(report.at("backend_cycles_idle", None), None);
    }
    assert_eq!(Report::with(&["--cpu", "skx", "-M", "Default"], rows).at("backend_cycles_idle", None), None);
}

#[test]
fn flops_are_weighed_by_their_width() {
    let rows = "1,000,000,000 fp_arith_inst_retired.scalar\n0 fp_arith_inst_retired.128b_packed_double\n\
                1,000,000,000 fp_arith_inst_retired.4_flops\n0 fp_arith_inst_retired.8_flops\n\
                1,000,000,000 fp_arith_inst_retired.512b_packed_single";
    let report = Report::of("spr", rows);
    report.assert("gflops", 10.5);
    assert_eq!(report.message("suspicious-zero"), "");
}

#[test]
fn a_formula_can_use_events_figures_and_earlier_formulas() {
    let list = r"mpki=1000 * branch\-misses / instructions,both=max(mpki, insn_per_cycle) + cpu@event\=0xc0\,umask\=0@";
    let report = Report::with(&["--cpu", "skx", "-M", list], "4000 cycles\n2000 instructions\n20 branch-misses");
    report.assert("mpki", 10.0);
    report.assert("both", 2010.0);
    for (formula, advice) in
        [("a=branch-misses", r"branch\-misses"), ("a=(", "ends"), ("1 a=cycles", "name"), ("a=1,A=2", "two")]
    {
        let run = Run::of(pmuevt(&["report", "--cpu", "skx", "-M", formula]).stdin("5 cycles"));
        assert!(run.status == 1 && run.unwrapped_stderr().contains(advice), "{formula}: {}", run.stderr);
    }
}

#[test]
fn what_cannot_be_true_gets_a_warning_and_ordinary_output_none() {
    assert!(Report::of("skx", "10 branches\n473 branch-misses").message("implausible").contains("4730%"));
    let intervals = "1.000000000,9.00,MiB,uncore_imc/data_reads/,9,100.00,,\n2.000000000,60000.00,MiB,uncore_imc/data_reads/,9,100.00,,";
    assert!(Report::with(&["--cpu", "snb"], intervals).message("implausible").contains("at 2.000 s"));
    let zen = "1000 ls_not_halted_cyc\n5000 de_no_dispatch_per_slot.backend_stalls\n3000 ex_ret_ops";
    assert!(Report::of("zen4", zen).message("sum-does-not-close").contains("133%"));
    assert!(Report::of("skl", "<not supported> cycles").message("no-pmu").contains("virtual machine"));

    let channels = "40,000 dram_channel_data_controller_0 (49.98%)\n0 dram_channel_data_controller_1 (50.02%)";
    let ordinary = Report::of("zen3", &format!("{channels}\n12 sched:sched_switch"));
    assert_eq!(["suspicious-zero", "multiplexed", "unknown-event"].map(|code| ordinary.message(code)), ["", "", ""]);
}

#[test]
fn no_row_is_lost_or_made_up() {
    let counts = |input: &str| {
        let report = Report::with(&["--cpu", "skx"], input);
        let counts = report.0.iter().filter(|object| object["kind"] == "count");
        counts
            .map(|object| format!("{} {} {};", object["scope"], object["event"], object["count"]))
            .collect::<String>()
            .replace('"', "")
    };
    let cases = [
        (
            " Performance counter stats for process id '6':\n 5 workers-6197    40      page-faults",
            "5 workers-6197 page-faults 40;",
        ),
        (r#"{"counter-value": 2.5e3, "unit": "", "event": "cycles", "pcnt-running": 1.0E+02}"#, "null cycles 2500;"),
        ("{\"counter-value\" : \"5.0\", \"event\" :\n\"cycles\", \"pcnt-running\" : 100.00}", "null cycles 5;"),
        ("8,214 cycles\\\n\\\n2.5 seconds time elapsed", "null cycles 8214;"),
        ("UOPS_ISSUED.ANY = 310,000,000.\nthreads=4", "null UOPS_ISSUED.ANY 310000000;"),
        ("S0-D0-C0,78,,cpu/event=0x3c,percore/,9,100.00,,", "S0-D0-C0 cpu/event=0x3c,percore/ 78;"),
        ("10,ns,duration_time,1234,1,100.00,,", "cgroup=1234 duration_time 10;"),
    ];
    for (input, wanted) in cases {
        assert_eq!(counts(input), wanted);
    }
    let row = |time: u32, socket: u32| {
        format!("{time}.000000000,S{socket},1,{time}.00,MiB,uncore_imc/cas_count_read/,9,100.00,,\n")
    };
    let cut = Report::with(&["--cpu", "skx"], &[row(1, 0), row(1, 1), row(2, 0)].concat());
    cut.assert("dram_read_bytes", 2.0 * 1_048_576.0);
    assert_eq!(cut.at("dram_read_bytes", Some("t=2.000000000")), None);
}

#[test]
fn our_own_text_and_json_give_the_same_figures_again() {
    let input = " Performance counter stats for 'system wide' (3 runs):\n\
                 S0 4 8,000,000 cycles ( +- 0.50% ) (50.00%)\nS0 4 2,000,000 r00c0 ( +- 0.10% ) (50.00%)\n\
                 S0 4 <not counted> branches (0.00%)\nS0 4 12.50 MiB uncore_imc/cas_count_read/\n2.5 seconds time elapsed";
    let rows = |report: Report| {
        report
            .0
            .into_iter()
            .filter(|object| object["kind"] == "metric" || object["status"] == "counted")
            .collect::<Vec<_>>()
    };
    let first = rows(Report::with(&["--cpu", "skx"], input));
    assert_eq!(rows(Report::with(&[], &text(&["--cpu", "skx"], input))), first);
    assert_eq!(rows(Report::with(&["--cpu", "skx"], &text(&["--cpu", "skx", "--json"], input))), first);
}

#[test]
fn a_change_is_held_against_the_spread_of_the_runs() {
    let folder = tempfile::tempdir().unwrap();
    let compare = |before: &str, after: &str| {
        for (name, rows) in [("a", before), ("b", after)] {
            std::fs::write(folder.path().join(name), rows).unwrap();
        }
        let objects =
            Run::of(pmuevt(&["report", "--json", "--cpu", "skx", "a", "b"]).current_dir(folder.path())).objects();
        objects.into_iter().find(|object| object["kind"] == "change" && object["name"] == "insn_per_cycle").unwrap()
    };
    let run = |cycles: u32, spread: &str| {
        format!("{cycles} cycles {spread}\n100000 instructions\n1.0 seconds time elapsed\n")
    };
    let single = compare(&run(200_000, ""), &run(100_000, ""));
    assert_eq!([&single["before"], &single["after"], &single["within_spread"]], [&json!(0.5), &json!(1), &Value::Null]);
    let spread = "( +- 1.00% )";
    assert_eq!(compare(&run(200_000, spread), &run(196_000, spread))["within_spread"], true);
    // The file does not say how many runs there were, and with only two, 5% is still chance.
    assert_eq!(compare(&run(200_000, spread), &run(190_000, spread))["within_spread"], true);
    assert_eq!(compare(&run(200_000, spread), &run(180_000, spread))["within_spread"], false);
    // Several runs in one file have a spread too.
    assert_eq!(compare(&(run(190_000, "") + &run(210_000, "")), &run(190_000, ""))["within_spread"], true);
}

#[test]
fn the_figures_come_again_after_a_long_table_of_counts() {
    let times_given = |rows: u32| {
        let others: String = (0..rows).map(|row| format!("5,,cpu/event=0xc4,cmask={row}/,1000,100.00,,\n")).collect();
        let input = others + "1000000,,uncore_imc/event=0x4,umask=0x3/,1000,100.00,,\n";
        text(&["--cpu", "skx"], &input).matches("read from DRAM").count()
    };
    assert_eq!((times_given(20), times_given(250)), (1, 2));
}
