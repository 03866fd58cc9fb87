//! `--host`, on modelled hosts.

use std::collections::BTreeSet;

use crate::common::{HostFolder, run};

#[test]
fn big_little_is_a_hybrid() {
    let run = run(&["encode", "--host", HostFolder::new("biglittle").path(), "--json", "CPU_CYCLES"]);
    let events = run.objects()[0]["events"].as_array().unwrap().clone();
    let pmus: BTreeSet<_> = events.iter().map(|event| event["pmu"].as_str().unwrap()).collect();
    assert_eq!(pmus, BTreeSet::from(["armv8_cortex_a55", "armv8_cortex_a76"]));
    assert!(events.iter().all(|event| event["config"] == "0x11" && event["type"].is_u64()));
}

#[test]
fn the_hosts_format_beats_the_built_in_one() {
    let host = HostFolder::new("skx");
    host.write("sys/bus/event_source/devices/cpu/format/umask", "config:40-47\n");
    assert_eq!(run(&["encode", "--host", host.path(), "--as", "raw", "L1D.REPLACEMENT"]).stdout, "r10000000051\n");
}

#[test]
fn a_garbled_format_is_reported_and_the_built_in_one_stands_in() {
    for content in [&b""[..], b"config:9-3\n", b"\xff\xfe\x00", b"config:0-999\n"] {
        let host = HostFolder::new("skx");
        host.write("sys/bus/event_source/devices/cpu/format/umask", content);
        let run = run(&["encode", "--host", host.path(), "--as", "raw", "L1D.REPLACEMENT"]);
        assert_eq!((run.status, &*run.stdout), (0, "r151\n"));
        assert!(run.unwrapped_stderr().contains("format/umask cannot be read"), "{}", run.stderr);
    }
}

#[test]
fn a_garbled_alias_or_scale_is_an_error() {
    for (file, content) in [("cas_count_read", ""), ("cas_count_read", "event=zz"), ("cas_count_read.scale", "many")] {
        let host = HostFolder::new("skx");
        host.write(&format!("sys/bus/event_source/devices/uncore_imc_0/events/{file}"), content);
        let run = run(&["encode", "--host", host.path(), "uncore_imc/cas_count_read/"]);
        assert!(run.status == 1 && run.unwrapped_stderr().contains("empty or garbled"), "{}", run.stderr);
    }
}

#[test]
fn a_folder_that_is_no_host_is_refused() {
    let run = run(&["encode", "--host", tempfile::tempdir().unwrap().path().to_str().unwrap(), "cycles"]);
    assert!(run.status == 2 && run.unwrapped_stderr().contains("neither proc/ nor sys/"));
}

#[test]
fn a_fifo_in_a_folder_is_an_error_and_is_not_waited_for() {
    let folder = tempfile::tempdir().unwrap();
    let formats = folder.path().join("sys/bus/event_source/devices/cpu/format");
    std::fs::create_dir_all(&formats).unwrap();
    let fifos = [formats.join("event"), folder.path().join("mapfile.csv")];
    assert!(std::process::Command::new("mkfifo").args(fifos).status().unwrap().success());
    for option in ["--host", "--tables"] {
        let run = run(&["encode", "--cpu", "skx", option, folder.path().to_str().unwrap(), "cpu/event=0x3c/"]);
        assert!(run.status == 2 && run.unwrapped_stderr().contains("not a regular file"), "{}", run.stderr);
    }
}
