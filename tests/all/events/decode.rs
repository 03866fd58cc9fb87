//! `decode`.

use crate::common::{Run, pmuevt, run};

fn names(cpu: &str, code: &str) -> Vec<String> {
    let objects = run(&["decode", "--json", "--cpu", cpu, code]).objects();
    objects[0]["events"].as_array().unwrap().iter().map(|event| event["name"].as_str().unwrap().to_owned()).collect()
}

#[test]
fn every_form_of_a_code_gives_every_name() {
    for code in ["r412e", "r53412e", "412e", "0x43412E", "Event[0x43412E]", "cpu/event=0x2e,umask=0x41/", "r412e:u"] {
        assert_eq!(names("skx", code), ["LONGEST_LAT_CACHE.MISS", "LLC_MISSES", "cache-misses"], "{code}");
    }
    assert!(names("snb", "r53012e").contains(&"L3_LAT_CACHE:MISS".to_owned()));
}

#[test]
fn config1_tells_offcore_events_apart_on_either_register() {
    for event in ["0xb7", "0xbb"] {
        let code = format!("cpu/event={event},umask=1,offcore_rsp=0x3fbc000001/");
        assert_eq!(names("skx", &code), ["OFFCORE_RESPONSE.DEMAND_DATA_RD.L3_MISS.ANY_SNOOP"]);
    }
}

#[test]
fn a_code_without_a_name_gets_its_likely_slip() {
    let cases = [
        ("skx", "rb010", "may be swapped"),
        ("skx", "r14a3", "also needs cmask=0x14"),
        ("skx", "cpu/event=51,umask=1/", "decimal and hex"),
        ("spr", "r1b7", "another CPU"),
        ("skx", "r200", "stand-in for the fixed counter"),
        ("skx", "r1000000000151", "no field of cpu has the bits config:48"),
    ];
    for (cpu, code, hint) in cases {
        let run = run(&["decode", "--cpu", cpu, code]);
        let all = format!("{} {}", run.stdout.split_whitespace().collect::<Vec<_>>().join(" "), run.unwrapped_stderr());
        assert!(run.status == 1 && all.contains(hint), "{code}: {all}");
    }
}

#[test]
fn privilege_bits_are_reported_as_ignored() {
    let run = run(&["decode", "--cpu", "skx", "r5101c4"]);
    assert!(run.status == 0 && run.unwrapped_stderr().contains("not user mode only"));
}

#[test]
fn json_gives_the_fields_and_the_nearest_events() {
    let object = &run(&["decode", "--json", "--cpu", "skx", "r14a3"]).objects()[0];
    let code = &object["codes"][0];
    assert_eq!(code["fields"], serde_json::json!({"event": "0xa3", "umask": "0x14"}));
    assert_eq!(code["nearest"][0]["name"], "CYCLE_ACTIVITY.STALLS_MEM_ANY");
    assert_eq!(code["nearest"][0]["differences"], serde_json::json!({"cmask": "0x14"}));
    assert!(object["events"].as_array().unwrap().is_empty());
}

#[test]
fn a_file_gets_one_answer_a_line() {
    let run = Run::of(pmuevt(&["decode", "--cpu", "skx", "--file", "-"]).stdin("r151\nr14a3\nr20d1:u\n"));
    assert_eq!(run.stdout, "r151 L1D.REPLACEMENT L1-dcache-load-misses\nr20d1:u MEM_LOAD_RETIRED.L3_MISS:u\n");
    assert!(run.status == 1 && run.unwrapped_stderr().contains("line 2: "));
}
