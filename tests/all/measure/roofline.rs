//! The recipe `roofline`, and `--peaks`.

use std::io::Write;

use tempfile::NamedTempFile;

use super::figures::Report;
use crate::common::{Run, pmuevt, run};

/// One core reaches 40 GFLOP/s and 10 GB/s, and eight reach 320 and 50.
const PEAKS: &str = r#"{"kind":"machine"}
{"kind":"peak","name":"gflops_double","threads":1,"value":40,"unit":"GFLOP/s"}
{"kind":"peak","name":"dram_read_bandwidth","threads":1,"value":1e10,"unit":"bytes/s"}
{"kind":"peak","name":"dram_write_bandwidth","threads":1,"value":8e9,"unit":"bytes/s"}
{"kind":"peak","name":"gflops_double","threads":8,"value":320,"unit":"GFLOP/s"}
{"kind":"peak","name":"dram_read_bandwidth","threads":8,"value":5e10,"unit":"bytes/s"}
"#;

fn file(text: &str) -> NamedTempFile {
    let mut file = NamedTempFile::new().unwrap();
    file.write_all(text.as_bytes()).unwrap();
    file
}

/// Two seconds on Zen 4, with 16 GB of DRAM traffic.
fn counts(operations: u64, busy_cpus: Option<u32>) -> String {
    let clock = busy_cpus.map(|cpus| format!("{}.00 msec task-clock\n", 2000 * cpus)).unwrap_or_default();
    let traffic = "200000000 umc_cas_cmd.rd\n50000000 umc_cas_cmd.wr";
    format!("{clock}{operations} fp_ret_sse_avx_ops.all\n{traffic}\n2.000000000 seconds time elapsed\n")
}

fn report(recipe: &str, peaks: &str, counts: &str) -> Report {
    Report::with(&["--cpu", "zen4", "-M", recipe, "--peaks", file(peaks).path().to_str().unwrap()], counts)
}

fn has_code(report: &Report, code: &str) -> bool {
    report.0.iter().any(|object| object["code"] == code)
}

#[test]
fn the_intensity_needs_no_peaks() {
    let report = Report::with(&["--cpu", "zen4", "-M", "roofline"], &counts(4_000_000_000, None));
    report.assert("arithmetic_intensity", 0.25);
    assert_eq!(report.at("share_of_roof", None), None);
    assert!(has_code(&report, "no-peaks") && !has_code(&report, "no-value"));
}

#[test]
fn the_roofs_are_those_of_the_cores_in_use() {
    for (operations, busy_cpus, share, roof) in [
        (4_000_000_000, Some(1), 0.8, "memory-roof"),
        (4_000_000_000, Some(2), 0.4, "memory-roof"),
        (4_000_000_000, Some(8), 0.16, "memory-roof"),
        (4_000_000_000, None, 0.16, "memory-roof"),
        (0, Some(1), 0.8, "memory-roof"),
        (320_000_000_000, Some(8), 0.5, "compute-roof"),
    ] {
        let report = report("roofline", PEAKS, &counts(operations, busy_cpus));
        report.assert("share_of_roof", share);
        assert!(has_code(&report, roof), "{operations} on {busy_cpus:?}");
    }
}

#[test]
fn dram_gives_its_share_of_the_peak_from_a_file_as_windows_saves_it() {
    let peaks = format!("\u{feff}{}", PEAKS.replace('\n', "\r\n"));
    report("dram", &peaks, &counts(0, Some(1))).assert("dram_share_of_peak", 0.16);
}

#[test]
fn a_saved_run_keeps_its_peaks() {
    let peaks = file(PEAKS);
    for format in [&[][..], &["--json"], &["--csv"]] {
        let first = pmuevt(&["report", "--cpu", "zen4", "-M", "roofline", "--peaks", peaks.path().to_str().unwrap()]);
        let saved = Run::of(first.args(format).stdin(counts(4_000_000_000, Some(2)))).stdout;
        Report::with(&[], &saved).assert("share_of_roof", 0.4);
    }
}

#[test]
fn a_file_without_sound_peaks_is_refused() {
    let zero = PEAKS.replace("1e10", "0");
    for (text, cause) in
        [("", "no peak"), ("l1_latency 1 ns", "not JSON"), (&PEAKS[..60], "not JSON"), (&zero, "above 0")]
    {
        let refused = run(&["stat", "--peaks", file(text).path().to_str().unwrap(), "--", "true"]);
        assert!(refused.status == 2 && refused.unwrapped_stderr().contains(cause), "{}", refused.stderr);
    }
}

#[test]
fn the_peaks_of_another_model_are_not_used() {
    for (model, is_used) in [("amdzen4", true), ("skylakex", false)] {
        let peaks = PEAKS.replace(r#""machine""#, &format!(r#""machine","model":"{model}""#));
        let report = report("roofline", &peaks, &counts(8_000_000_000, Some(1)));
        let has_share = report.0.iter().any(|object| object["name"] == "share_of_roof");
        assert_eq!((has_share, has_code(&report, "other-cpu")), (is_used, !is_used), "{model}");
    }
}
