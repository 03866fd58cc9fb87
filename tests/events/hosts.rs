//! Modelled hosts, against what the real perf made of their events.

use std::collections::{BTreeMap, BTreeSet};

use pmuevt::internal::codec::resolve;
use pmuevt::internal::target::{Host, Target};

use crate::common::{HostFolder, fixture, host_files, rows, run};

#[test]
fn each_event_has_perfs_code_by_host_and_by_cpu() {
    for file in std::fs::read_dir(fixture("encodings")).unwrap().map(|entry| entry.unwrap().path()) {
        let (name, text) = (file.file_stem().unwrap().to_str().unwrap(), std::fs::read_to_string(&file).unwrap());
        let mut wanted: BTreeMap<_, BTreeSet<_>> = BTreeMap::new();
        rows(&text).for_each(|row| _ = wanted.entry(row[0]).or_default().insert(row[1..].join(" ")));
        let by_host = Target::for_host(Host::Files(host_files(name)));
        let by_cpu = Target::for_cpu(&by_host.cpu().to_string()).unwrap();
        for (target, (event, right)) in [&by_host, &by_cpu].into_iter().flat_map(|t| wanted.iter().map(move |w| (t, w)))
        {
            let got = resolve(target, event).events.into_iter().map(|event| {
                let [config, config1, config2, ..] = event.config();
                format!("{} {config:#x} {config1:#x} {config2:#x}", event.pmu.name())
            });
            assert_eq!(&got.collect::<BTreeSet<_>>(), right, "{name} {event}");
        }
    }
}

#[test]
fn each_host_is_recognised() {
    let models = [("snb", "sandybridge"), ("jkt", "jaketown"), ("skx", "skylakex"), ("clx", "cascadelakex")];
    for (host, model) in models.into_iter().chain([("zen3", "amdzen3"), ("n1", "neoverse-n1"), ("arl-h", "arrowlake")])
    {
        assert_eq!(Target::for_host(Host::Files(host_files(host))).model().name(), model);
    }
}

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
fn a_garbled_format_is_said_and_the_built_in_one_stands_in() {
    for content in [&b""[..], b"config:9-3\n", b"\xff\xfe\x00", b"config:0-999\n"] {
        let host = HostFolder::new("skx");
        host.write("sys/bus/event_source/devices/cpu/format/umask", content);
        let run = run(&["encode", "--host", host.path(), "--as", "raw", "L1D.REPLACEMENT"]);
        assert_eq!((run.status, &*run.stdout), (0, "r151\n"));
        assert!(run.said().contains("format/umask cannot be read"), "{}", run.stderr);
    }
}

#[test]
fn a_garbled_alias_or_scale_is_an_error() {
    for (file, content) in [("cas_count_read", ""), ("cas_count_read", "event=zz"), ("cas_count_read.scale", "many")] {
        let host = HostFolder::new("skx");
        host.write(&format!("sys/bus/event_source/devices/uncore_imc_0/events/{file}"), content);
        let run = run(&["encode", "--host", host.path(), "uncore_imc/cas_count_read/"]);
        assert!(run.status == 1 && run.said().contains("empty or garbled"), "{}", run.stderr);
    }
}

#[test]
fn a_folder_that_is_no_host_is_refused() {
    let run = run(&["encode", "--host", tempfile::tempdir().unwrap().path().to_str().unwrap(), "cycles"]);
    assert!(run.status == 2 && run.said().contains("neither proc/ nor sys/"));
}
