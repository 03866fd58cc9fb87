//! `pmuevt metric`.

use serde_json::{Value, json};
use snapbox::{assert_data_eq, file};

use super::planned_events;
use crate::common::{codes, run};

fn names(arguments: &[&str]) -> Vec<String> {
    let answer = run(&[&["metric", "--json"], arguments].concat()).objects().remove(0);
    planned_events(&answer).map(|event| event["name"].as_str().unwrap().to_owned()).collect()
}

#[test]
fn a_branch_that_is_ruled_out_needs_no_event() {
    let with_smt = |state| names(&["tma_info_core_core_clks", "--cpu", "icx", "--smt", state]);
    assert_eq!(with_smt("on"), ["CPU_CLK_UNHALTED.DISTRIBUTED"]);
    assert_eq!(with_smt("off"), ["CPU_CLK_UNHALTED.THREAD"]);
}

#[test]
fn top_down_is_led_by_slots() {
    assert_eq!(names(&["topdownl1", "--cpu", "spr"])[0], "TOPDOWN.SLOTS");
}

#[test]
fn a_recipe_given_as_an_event_and_an_event_given_as_a_metric_get_the_right_option() {
    for (command, name, help) in [("encode", "dram", "stat -M dram"), ("metric", "L1D.REPLACEMENT", "stat -e")] {
        let run = run(&[command, name, "--cpu", "skx"]);
        assert!(run.status == 1 && run.unwrapped_stderr().contains(help), "{}", run.stderr);
    }
}

#[test]
fn an_unknown_name_gets_the_nearest() {
    for (cpu, name, nearest) in [("skx", "tma_retirin", "tma_retiring"), ("zen4", "TopdownL1", "PipelineL1")] {
        let run = run(&["metric", name, "--cpu", cpu]);
        assert!(
            run.status == 1 && run.unwrapped_stderr().contains(&format!("did you mean {nearest}")),
            "{}",
            run.stderr
        );
    }
}

/// The codes of what is said about the first of some metrics that are laid over Skylake's.
fn codes_with(formulas: impl IntoIterator<Item = String>) -> Vec<String> {
    let folder = tempfile::tempdir().unwrap();
    let rows: Vec<_> = formulas
        .into_iter()
        .zip(0..)
        .map(|(text, n)| json!({"MetricName": format!("m{n}"), "MetricExpr": text}))
        .collect();
    std::fs::create_dir(folder.path().join("mine")).unwrap();
    std::fs::write(
        folder.path().join("mapfile.csv"),
        "Family-model,Version,Filename,EventType\nGenuineIntel-6-(4E|5E),v1,mine,core\n",
    )
    .unwrap();
    std::fs::write(folder.path().join("mine/metrics.json"), Value::from(rows).to_string()).unwrap();
    let run = run(&["metric", "m0", "--cpu", "skl", "--json", "--tables", folder.path().to_str().unwrap()]);
    let answer = run.objects().pop().unwrap_or_else(|| panic!("{}", run.stderr));
    let errors =
        answer["diagnostics"].as_array().unwrap().iter().filter(|diagnostic| diagnostic["severity"] == "error").count();
    assert_eq!(run.status, i32::from(errors > 0));
    codes(&answer).into_iter().take(errors).map(str::to_owned).collect()
}

#[test]
fn a_metric_that_cannot_be_worked_out_is_an_error() {
    let cases: [(&[&str], &str); 5] = [
        (&["m0 + 1"], "metric-cycle"),
        (&["m1", "cycles / m2", "m1 * 2"], "metric-cycle"),
        (&["cycles +"], "bad-formula"),
        (&["NO_SUCH.EVENT / cycles"], "unusable-metric"),
        (&["cycles / #no_such"], "unusable-metric"),
    ];
    for (formulas, code) in cases {
        assert_eq!(codes_with(formulas.iter().map(|&text| text.to_owned())), [code], "{formulas:?}");
    }
}

#[test]
fn metrics_nest_to_the_limit_and_each_is_bound_once() {
    const MAX_DEPTH: usize = 64;
    let chain = |depth: usize| (1..=depth).map(|n| format!("m{n} + m{n}")).chain(["cycles".to_owned()]);
    assert_eq!(codes_with(chain(MAX_DEPTH)), [""; 0]);
    assert_eq!(codes_with(chain(MAX_DEPTH + 1)), ["too-deep"]);
    assert_eq!(codes_with(chain(5_000)), ["too-deep"]);
}

#[test]
fn text_for_a_terminal() {
    let commands: [&[&str]; 5] = [
        &["recipe"],
        &["metric", "memory_bandwidth_read", "--cpu", "skx"],
        &["metric", "PipelineL1", "--cpu", "zen4"],
        &["metric", "*l1*miss*", "--cpu", "skl"],
        &["metric", "--groups", "--cpu", "n1"],
    ];
    let shown = commands.map(|arguments| {
        let run = run(arguments);
        format!("$ pmuevt {}\n{}{}", arguments.join(" "), run.stdout, run.stderr)
    });
    assert_data_eq!(shown.join("\n"), file!["snapshots/metric.txt"].raw());
}

#[test]
fn a_tsc_frequency_of_zero_is_warned_of() {
    for (constant, is_warned) in [("system_tsc_freq=0", true), ("system_tsc_freq=2e9", false)] {
        let answer = run(&["metric", "--cpu", "skx", "--constant", constant, "cpu_operating_frequency"]);
        assert_eq!(answer.stderr.contains("warning: system_tsc_freq is given as 0"), is_warned, "{}", answer.stderr);
    }
}
