//! `check` with real system calls. Most of these tests fail where the host forbids even software events.

use std::os::unix::fs::PermissionsExt;

use serde_json::Value;

use super::require_counting;
use crate::common::{BINARY, Run, pmuevt, run};

fn count(object: &Value) -> u64 {
    object["events"][0]["count"].as_u64().unwrap()
}

#[test]
fn software_events_count() {
    require_counting();
    let checked = run(&["check", "--json", "task-clock", "{page-faults,cpu-clock}", "duration_time"]);
    assert_eq!((checked.status, checked.objects().len()), (0, 3));
    for object in checked.objects() {
        assert!(object["status"] == "counts" && object["errno"].is_null() && count(&object) > 0, "{object}");
    }
}

#[test]
fn an_event_that_nothing_causes_is_zero_with_status_0() {
    require_counting();
    let checked = run(&["check", "dummy"]);
    assert_eq!((checked.status, checked.stdout.as_str()), (0, "zero                     0  dummy\n"));
    assert!(checked.unwrapped_stderr().contains("the workload may not cause it"));
}

#[test]
fn a_hardware_event_counts_or_has_a_cause() {
    let checked = run(&["check", "--json", "instructions"]);
    let object = checked.objects().remove(0);
    let has_run = object["status"] == "counts" || object["status"] == "zero";
    assert_eq!(checked.status, i32::from(!has_run));
    assert!(
        has_run || object["diagnostics"].as_array().unwrap().iter().any(|diagnostic| diagnostic["help"].is_string()),
        "{object}"
    );
}

#[test]
fn a_command_runs_once_with_its_children_and_keeps_off_standard_output() {
    require_counting();
    let faults = |script| {
        let checked = run(&["check", "--json", "page-faults", "task-clock", "--", "sh", "-c", script]);
        assert_eq!((checked.status, checked.stderr.as_str()), (0, "ran\n"));
        count(&checked.objects()[0])
    };
    assert!(faults("echo ran; for i in 1 2 3 4 5 6 7 8; do sh -c :; done") > 4 * faults("echo ran"));
}

#[test]
fn a_command_that_fails_or_is_missing_is_reported() {
    require_counting();
    let failed = run(&["check", "task-clock", "--", "sh", "-c", "exit 3"]);
    assert!(failed.status == 0 && failed.unwrapped_stderr().contains("ended with status 3"));
    assert_eq!(run(&["check", "task-clock", "--", "/dev/null"]).status, 126);
    let closed = tempfile::Builder::new().permissions(PermissionsExt::from_mode(0o600)).tempdir().unwrap();
    let missing = Run::of(pmuevt(&["check", "task-clock", "--", "no such program"]).env("PATH", closed.path()));
    assert!(
        missing.status == 127 && missing.stdout.is_empty() && missing.unwrapped_stderr().contains("command not found")
    );
}

#[test]
fn an_interrupted_command_still_gives_its_counts() {
    require_counting();
    let checked = run(&["check", "task-clock", "--", "sh", "-c", "kill -TERM $PPID; exec sleep 60"]);
    assert!(
        checked.stdout.starts_with("counts") && checked.unwrapped_stderr().contains("status 143"),
        "{}",
        checked.stderr
    );
}

#[test]
fn all_ends_with_a_summary_and_needs_few_descriptors() {
    require_counting();
    let script = "ulimit -Sn 8; exec \"$0\" check --all '*-faults'";
    let checked = Run::of(snapbox::cmd::Command::new("sh").args(["-c", script, BINARY]).env_remove("PMUEVT_CPU"));
    assert_eq!(checked.status, 0, "{}", checked.stderr);
    assert!(checked.stdout.lines().last().unwrap().starts_with("5 events: "), "{}", checked.stdout);
    let none = run(&["check", "--all", "no such event"]);
    assert!(none.status == 1 && none.unwrapped_stderr().contains("no event of this host matches"));
}

#[test]
fn a_bad_line_is_reported_by_number_and_the_rest_still_run() {
    let checked = Run::of(pmuevt(&["check", "--csv", "--file", "-"]).stdin("=nonsense\nduration_time\n"));
    let rows: Vec<_> = checked.stdout.lines().collect();
    assert_eq!(rows[..2], ["input,name,pmu,status,count,errno", "'=nonsense,,,fails,,"]);
    assert!(rows[2].starts_with("duration_time,duration_time,tool,counts,"));
    assert!(checked.status == 1 && checked.unwrapped_stderr().contains("line 1: "));
}

#[test]
fn another_cpus_event_on_the_terminal() {
    let checked = run(&["check", "--cpu", "bonnell", "INST_RETIRED.ANY_P", "nonsense"]);
    assert_eq!(checked.status, 1);
    snapbox::assert_data_eq!(checked.stdout, snapbox::file!["snapshots/check.txt"]);
    assert!(checked.stderr.contains("not opened: the code is for"));
}

/// Whether tracepoints can be read depends on the machine and the user, and both answers must be true ones.
#[test]
fn a_tracepoint_resolves_or_the_help_says_how_and_no_mount_is_left() {
    let mounts = || std::fs::read_to_string("/proc/self/mounts").unwrap().matches("tracefs").count();
    let before = mounts();
    let encoded = run(&["encode", "sched:sched_swit*"]);
    assert!(
        encoded.stdout == "sched:sched_switch\n" || encoded.stderr.contains("mount -t tracefs"),
        "{}",
        encoded.stderr
    );
    assert_eq!(mounts(), before);
}
