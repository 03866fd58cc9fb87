//! Input past a limit gets a message that names the limit.

use itertools::Itertools;

use crate::common::{HostFolder, Run, pmuevt, run};

#[track_caller]
fn assert_names(run: &Run, limit: &str) {
    assert!(run.unwrapped_stderr().contains(limit), "{}", run.stderr);
}

fn report(rows: impl IntoIterator<Item = String>) -> Run {
    let text = format!(" Performance counter stats for './a':\n{}\n 5 cycles\n", rows.into_iter().join("\n"));
    Run::of(pmuevt(&["report", "--cpu=skx"]).stdin(text))
}

#[test]
fn long_arguments() {
    assert_names(&run(&["encode", "--cpu", &"x".repeat(300), "cycles"]), "limit of 256 bytes");
    assert_names(&run(&["showevtinfo", "--cpu=skx", &"x".repeat(5000)]), "limit of 4 KiB");
    assert_names(&run(&["stat", "-C", "0-20000", "true"]), "limit of 16384");
}

#[test]
fn a_chain_of_formulas() {
    let chain = |length: usize| {
        let formulas = (1..=length).map(|number| format!("f{number}=f{} + 1", number - 1)).join(",");
        run(&["metric", "--cpu=skx", "f0=cycles", &formulas])
    };
    assert_eq!(chain(64).status, 0);
    assert_names(&chain(65), "f65: formulas use other formulas deeper than the limit of 64");
}

#[test]
fn the_files_of_a_host() {
    let host = HostFolder::new("skx");
    for number in 0..50 {
        host.write(&format!("sys/bus/event_source/devices/cpu/format/z{number}"), format!("config2:{number}"));
    }
    assert_names(&run(&["encode", "--host", host.path(), "L1D.REPLACEMENT"]), "limit of 48 fields");
    host.write("sys/bus/event_source/devices/uncore_imc_3/type", vec![b' '; (16 << 20) + 1]);
    assert_names(&run(&["encode", "--host", host.path(), "cycles"]), "limit of 16 MiB");
    host.write("sys/bus/event_source/devices/uncore_imc_3/type", "32");
    host.write("sys/bus/event_source/devices/uncore_imc_3/format/event", vec![b' '; (16 << 20) + 1]);
    assert_names(&run(&["snapshot", "--host", host.path()]), "limit of 16 MiB");
    host.write("sys/bus/event_source/devices/uncore_imc_3/format/event", "config:0-7");
    host.write("proc/cpuinfo", vec![b' '; (16 << 20) + 1]);
    assert_names(&run(&["encode", "--host", host.path(), "cycles"]), "limit of 16 MiB");
}

#[test]
fn rows_that_cannot_be_read_are_all_counted() {
    assert_names(&report(vec![" 5x5 branches".to_owned(); 9]), "in all, 9 lines");
}

#[test]
fn a_comparison_says_when_its_figures_have_no_spread() {
    let folder = tempfile::tempdir().unwrap();
    let rows = (0..513).map(|cpu| format!("CPU{cpu} 5 cycles ( +- 1.00% )\nCPU{cpu} 5 instructions")).join("\n");
    std::fs::write(folder.path().join("a"), rows).unwrap();
    assert_names(&Run::of(pmuevt(&["report", "--cpu=skx", "a", "a"]).current_dir(folder.path())), "limit of 512");
}
