//! Watching with `pmuevt stat`: intervals, splits, logs, and what a terminal gets.

use std::process::{Command, Stdio};
use std::time::{Duration, SystemTime};

use super::stat::of_kind;
use crate::common::{Run, run};
use crate::host::require_counting;

#[test]
fn counting_stops_after_some_intervals_and_the_command_still_ends_by_itself() {
    require_counting();
    let before = SystemTime::now() - Duration::from_millis(1);
    let script = "sleep 0.5; exit 3";
    let run = run(&["stat", "--json", "-e", "task-clock", "-I", "20", "--interval-count", "3", "sh", "-c", script]);
    let counts = of_kind(&run.stderr, "count");
    assert_eq!((run.status, counts.len(), &of_kind(&run.stderr, "end")[0]["exit_status"]), (3, 3, &3.into()));
    for count in counts {
        let ended = humantime::parse_rfc3339(count["timestamp"].as_str().unwrap()).unwrap();
        assert!(before + Duration::from_secs_f64(count["time"].as_f64().unwrap()) <= ended + Duration::from_millis(1));
        assert!(ended <= SystemTime::now());
    }
}

#[test]
fn appended_runs_are_all_read_back() {
    require_counting();
    let folder = tempfile::tempdir().unwrap();
    for format in [&[][..], &["--json"], &["--csv"]] {
        let path = folder.path().join(format!("log{}", format.concat()));
        let file = path.to_str().unwrap();
        for _ in 0..3 {
            assert_eq!(
                run(&[&["stat", "--append", "-o", file, "-e", "task-clock"], format, &["true"]].concat()).status,
                0
            );
            // As a run that was killed may leave it.
            std::fs::write(&path, std::fs::read_to_string(&path).unwrap().trim_end()).unwrap();
        }
        assert_eq!(of_kind(&run(&["report", "--json", file]).stdout, "count").len(), 3, "{format:?}");
        assert!(std::fs::read_to_string(&path).unwrap().matches("kind,event").count() <= 1);
    }
}

#[test]
fn the_busy_thread_comes_first_and_one_that_ends_spoils_nothing() {
    require_counting();
    let start = |script| Command::new("sh").args(["-c", script]).stdin(Stdio::piped()).spawn().unwrap();
    let mut children = [start("read line"), start("sleep 0.3"), start("while :; do :; done")];
    let ids = children.each_ref().map(|child| child.id().to_string()).join(",");
    let arguments = ["-e", "task-clock", "--per-thread", "-p", &ids, "-I", "200", "--interval-count", "4"];
    let run = run(&[&["stat", "--json"][..], &arguments].concat());
    for child in &mut children {
        child.kill().unwrap();
        child.wait().unwrap();
    }
    let counts = of_kind(&run.stderr, "count");
    assert_eq!((run.status, counts.len()), (0, 12), "{}", run.stderr);
    assert_eq!((&counts[9]["thread"], &counts[9]["thread_name"]), (&children[2].id().into(), &"sh".into()));
    assert!(of_kind(&run.stderr, "diagnostic").iter().all(|said| said["code"] != "not-counted"), "{}", run.stderr);
}

#[test]
fn prometheus_gets_a_plain_file_and_no_draft_is_left() {
    require_counting();
    let folder = tempfile::tempdir().unwrap();
    let [file, link] = ["m.prom", "link"].map(|name| folder.path().join(name));
    std::fs::write(&file, "old").unwrap();
    std::os::unix::fs::symlink(&file, &link).unwrap();
    let stat = |path: &str| run(&["stat", "-e", "page-faults", "--prometheus", path, "true"]).status;
    assert_eq!(stat(link.to_str().unwrap()), 0);
    assert!(std::fs::read_to_string(&file).unwrap().contains("\npmuevt_events_total{event=\"page-faults"));
    assert!(link.is_symlink() && folder.path().read_dir().unwrap().count() == 2);
    assert_eq!([stat(folder.path().to_str().unwrap()), stat("/no/such/folder/m.prom")], [2, 2]);
}

#[test]
fn a_terminal_gets_the_figures_of_the_heaviest_places_within_its_size() {
    let folder = tempfile::tempdir().unwrap();
    let mut file = String::new();
    for number in 1..=40_u64 {
        let cgroup = format!("kubepods.slice/kubepods-burstable.slice/cri-containerd-{number:040}.scope");
        for (event, count) in [("instructions", number * 7_000_000_000), ("cycles", 9_000_000_000)] {
            file += &format!("{count},,{event},{cgroup},1000000000,100.00,,\n");
        }
    }
    std::fs::write(folder.path().join("pods.csv"), file).unwrap();
    let shown =
        |options| Run::on_terminal(&format!("pmuevt report --cpu skx {options} pods.csv"), folder.path()).stdout;
    for options in ["", "-M ipc"] {
        let brief = shown(options);
        assert!(brief.lines().count() <= 24 && brief.lines().all(|line| line.chars().count() <= 80), "{brief}");
        let first = brief.lines().find(|line| line.contains(".scope")).unwrap();
        assert!(first.contains("040.scope") && first.contains("31.1") && brief.contains("and 28 more"), "{brief}");
        assert_eq!(first.contains("280G"), options.is_empty(), "{brief}");
    }
    assert_eq!(shown("-M ipc -v").matches(" 9,000,000,000").count(), 40);
}

#[test]
fn figures_that_nobody_asked_for_do_not_push_a_tree_off_a_terminal() {
    let folder = tempfile::tempdir().unwrap();
    let counts = "1000 slots\n700 topdown-be-bound\n70 topdown-fe-bound\n30 topdown-bad-spec\n200 topdown-retiring\n\
                  1 INT_MISC.UOP_DROPPING\n200 instructions\n160 cycles\n";
    std::fs::write(folder.path().join("counts"), counts).unwrap();
    for (options, has_ipc) in
        [("-M topdown:1", false), ("-M topdown:1 -v", true), ("-M topdown:1,ipc", true), ("", true)]
    {
        let shown = Run::on_terminal(&format!("pmuevt report --cpu spr {options} counts"), folder.path()).stdout;
        assert!(shown.contains("tma_backend_bound") && shown.contains("insn_per_cycle") == has_ipc, "{shown}");
        assert_eq!(shown.contains("and more figures"), !has_ipc, "{shown}");
    }
}
