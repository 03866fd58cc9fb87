//! `show`.

use serde_json::{Value, json};

use crate::common::{Run, pmuevt};

fn shown(cpu: &str, events: &[&str]) -> Vec<Value> {
    let run = Run::of(pmuevt(&["show", "--json", "--cpu", cpu]).args(events));
    assert_eq!(run.status, 0, "{}", run.stdout);
    run.objects()
}

#[test]
fn cache_misses_and_llc_misses_differ_on_every_kind_of_cpu() {
    let cases = [
        ("skx", "last-level cache by any request", "Demand data reads"),
        ("zen4", "Misses of the L2 cache", "amd_l3"),
        ("n1", "L1 data cache", "Reads that miss the last-level cache"),
        ("cortex-a7", "L1 data cache", "by loads and stores alike"),
        ("cortex-a9", "L1 data cache", "controller outside the core"),
        ("cortex-a15", "L1 data cache", "by reads"),
    ];
    for (cpu, cache_misses, llc_misses) in cases {
        let objects = shown(cpu, &["cache-misses", "LLC-misses"]);
        assert!(objects[0]["counts"].to_string().contains(cache_misses), "{cpu}: {}", objects[0]);
        let explained = format!("{}{}", objects[1]["counts"], objects[1]["diagnostics"]);
        assert!(objects[1]["name"] == "LLC-load-misses" && explained.contains(llc_misses), "{cpu}: {}", objects[1]);
    }
}

#[test]
fn a_generic_name_has_the_errata_of_its_hardware_event() {
    let object = &shown("skx", &["cache-misses"])[0];
    assert_eq!(object["hardware_event"], "LONGEST_LAT_CACHE.MISS");
    assert_eq!(object["same_code"], json!(["LONGEST_LAT_CACHE.MISS", "LLC_MISSES"]));
    assert!(object["diagnostics"].to_string().contains("SKL057"));
}

#[test]
fn precise_sampling_follows_the_table_and_then_the_core() {
    let cases = [
        ("skx", "MEM_LOAD_RETIRED.L3_MISS", "yes"),
        ("skx", "L1D.REPLACEMENT", "no"),
        ("skx", "MEM_TRANS_RETIRED.LOAD_LATENCY_GT_4", "required"),
        ("icx", "L1D.REPLACEMENT", "yes"),
        ("zen4", "cycles", "yes"),
        ("zen4", "instructions", "no"),
    ];
    for (cpu, event, answer) in cases {
        assert!(shown(cpu, &[event])[0]["precise"].as_str().unwrap().starts_with(answer), "{cpu} {event}");
    }
}

#[test]
fn perf_is_not_given_a_name_that_it_encodes_wrongly() {
    assert_eq!(shown("arl", &["cpu_core/BR_INST_RETIRED.COND_TAKEN_FWD/"])[0]["spellings"]["perf"], json!(null));
}

#[test]
fn a_generic_event_that_the_cpu_lacks_is_described_inside_a_group_too() {
    let objects = shown("zen4", &["{LLC-misses,cycles}:u"]);
    assert_eq!((&objects[0]["name"], &objects[0]["config"]), (&json!("LLC-load-misses"), &json!(null)));
    assert_eq!((&objects[1]["config"], &objects[1]["exclude_kernel"]), (&json!("0x76"), &json!(true)));
}
