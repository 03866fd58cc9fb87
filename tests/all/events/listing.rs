//! `list`, `pmus` and `cpus`.

use serde_json::{Value, json};

use crate::common::{HostFolder, Run, pmuevt, run};

fn listed(arguments: &[&str]) -> Vec<Value> {
    Run::of(pmuevt(&["list", "--json"]).args(arguments)).objects()
}

fn values<'a>(objects: &'a [Value], key: &str) -> Vec<&'a str> {
    let mut values: Vec<_> = objects.iter().map(|object| object[key].as_str().unwrap()).collect();
    values.dedup();
    values
}

#[test]
fn the_list_has_each_kind_of_event() {
    let events = listed(&["--cpu", "snb"]);
    assert_eq!(values(&events, "source"), ["generic", "software", "architectural", "vendor", "sysfs", "libpfm"]);
    assert!(values(&events, "pmu").contains(&"uncore_cbox"));
    let event = events.iter().find(|event| event["name"] == "LONGEST_LAT_CACHE.MISS").unwrap();
    assert_eq!(event["perf"], "r53412e");
    assert!(event["description"].as_str().unwrap().contains("missed LLC"));
}

#[test]
fn it_works_on_this_machine() {
    let run = run(&["list"]);
    assert!(run.status == 0 && run.stdout.contains("task-clock"));
}

#[test]
fn a_pattern_is_a_part_or_a_glob() {
    let both = ["LONGEST_LAT_CACHE.MISS", "LONGEST_LAT_CACHE.REFERENCE"];
    assert_eq!(values(&listed(&["--cpu", "skx", "est_lat"]), "name"), both);
    assert_eq!(values(&listed(&["--cpu", "skx", "longest*:m???"]), "name"), both[..1]);
}

#[test]
fn a_pmu_is_named_as_in_perf_or_by_its_heading() {
    for name in ["uncore_imc", "imc", "uncore_imc_2", "*imc"] {
        assert_eq!(values(&listed(&["--cpu", "skx", "--pmu", name]), "pmu"), ["uncore_imc"], "{name}");
    }
    assert_eq!(values(&listed(&["--cpu", "adl", "--pmu", "cpu_atom"]), "pmu"), ["cpu_atom"]);
    assert_eq!(values(&listed(&["--cpu", "skx", "--pmu", "architectural"]), "source"), ["architectural"]);
}

#[test]
fn no_match_is_status_1() {
    for arguments in [["list", "--cpu=skx", "nonesuch"], ["list", "--cpu=skx", "--pmu=nonesuch"]] {
        let run = run(&arguments);
        assert!(run.status == 1 && run.stdout.is_empty() && run.unwrapped_stderr().contains("`nonesuch`"));
    }
}

#[test]
fn an_event_that_linux_cannot_count_is_listed_with_the_reason_and_no_code() {
    let event = &listed(&["--cpu", "jkt", "--pmu", "uncore_irp"])[0];
    assert_eq!((&event["perf"], &event["diagnostics"][0]["code"]), (&json!(null), &json!("not-in-linux")));
}

#[test]
fn descriptions_wrap_to_the_terminal() {
    for width in [60, 90] {
        let run =
            Run::of(pmuevt(&["list", "--cpu", "skx", "--pmu", "uncore_imc", "CAS"]).env("COLUMNS", width.to_string()));
        let longest = run.stdout.lines().filter(|line| !line.contains('=')).map(str::len).max().unwrap();
        assert!((width - 15..=width).contains(&longest), "{longest}");
    }
}

#[test]
fn pmus_says_which_the_host_has() {
    let pmus = run(&["pmus", "--json", "--host", HostFolder::new("vm-skx").path()]).objects();
    let present = |name: &str| pmus.iter().find(|pmu| pmu["name"] == name).unwrap()["present"].clone();
    assert_eq!([present("cpu"), present("uncore_imc"), present("software")], [true, false, true]);
    assert_eq!(pmus[0]["format"]["cmask"], "config:24-31");
}

#[test]
fn every_name_that_cpus_gives_selects_its_model() {
    for cpu in run(&["cpus", "--json"]).objects() {
        for name in cpu["aliases"].as_array().unwrap().iter().chain([&cpu["name"], &cpu["id"]]) {
            assert_eq!(pmuevt::Target::for_cpu(name.as_str().unwrap()).unwrap().model(), cpu["name"], "{name}");
        }
    }
}

#[test]
fn tables_come_as_csv() {
    let first_lines = |arguments: &[&str]| run(arguments).stdout.lines().take(2).collect::<Vec<_>>().join("\n");
    assert_eq!(
        first_lines(&["list", "--csv", "--cpu=skx", "UNC_M_CAS_COUNT.ALL"]),
        "name,pmu,source,perf,description,topic\nUNC_M_CAS_COUNT.ALL,uncore_imc,vendor,\
         \"uncore_imc/event=0x4,umask=0xf,name=UNC_M_CAS_COUNT.ALL/\",All DRAM CAS Commands issued,uncore-memory"
    );
    assert!(
        first_lines(&["pmus", "--csv", "--cpu=skx"])
            .starts_with("name,kind,present,boxes,types,events\ncpu,core,,1,4,")
    );
    assert!(first_lines(&["cpus", "--csv"]).starts_with("name,aliases,title,id,events\nbonnell,atom bnl,"));
}
