//! Modelled hosts, against what the real perf made of their events.

use std::collections::{BTreeMap, BTreeSet};

use crate::encode::resolve;
use crate::machine::{Host, Target};
use crate::testing::{fixture, host, host_files, rows};

#[test]
fn each_event_has_perfs_code_by_host_and_by_cpu() {
    for file in std::fs::read_dir(fixture("encodings")).unwrap().map(|entry| entry.unwrap().path()) {
        let (name, text) = (file.file_stem().unwrap().to_str().unwrap(), std::fs::read_to_string(&file).unwrap());
        let mut wanted: BTreeMap<_, BTreeSet<_>> = BTreeMap::new();
        rows(&text).for_each(|row| _ = wanted.entry(row[0]).or_default().insert(row[1..].join(" ")));
        let by_host = Target::with_host(Host::Files(host_files(name)));
        let by_cpu = Target::for_cpu(&by_host.cpu().to_string()).unwrap();
        for (target, (event, right)) in [&by_host, &by_cpu].into_iter().flat_map(|t| wanted.iter().map(move |w| (t, w)))
        {
            let got = resolve(target, event).events.into_iter().map(|event| {
                let [config, config1, config2, ..] = event.words();
                format!("{} {config:#x} {config1:#x} {config2:#x}", event.pmu.name())
            });
            assert_eq!(&got.collect::<BTreeSet<_>>(), right, "{name} {event}");
        }
    }
}

#[test]
fn libpfms_name_of_an_energy_counter_that_the_host_lacks_is_refused() {
    let target = host("snb", &[("sys/bus/event_source/devices/power/events/energy-gpu", "-")]);
    assert_eq!(resolve(&target, "RAPL_ENERGY_GPU").error().map(|error| error.code()), Some("not-in-linux"));
    assert_eq!(resolve(&target, "RAPL_ENERGY_PKG").events[0].name, "energy-pkg");
}
