//! `plan`.

use serde_json::Value;

use crate::common::{HostFolder, codes, run};

const SEVEN: &str = "cycles,instructions,ref-cycles,rc4,rc5,r412e,r4f2e";
const SIX_LOADS: &str = "MEM_UOPS_RETIRED.ALL_LOADS,MEM_LOAD_UOPS_RETIRED.L1_HIT,MEM_LOAD_UOPS_RETIRED.HIT_LFB,\
    MEM_LOAD_UOPS_RETIRED.L2_HIT,MEM_LOAD_UOPS_RETIRED.LLC_HIT,MEM_LOAD_UOPS_RETIRED.LLC_MISS";

#[track_caller]
fn planned(arguments: &[&str]) -> Value {
    let planned = run(&[&["plan", "--json"], arguments].concat());
    assert_eq!(planned.status, 0, "{}", planned.stdout);
    planned.objects().remove(0)
}

/// One field of each event of each group.
fn each(plan: &Value, field: &str) -> Vec<Vec<String>> {
    let of_group = |group: &Value| {
        group["events"].as_array().unwrap().iter().map(|event| event[field].as_str().unwrap().to_owned()).collect()
    };
    plan["groups"].as_array().unwrap().iter().map(of_group).collect()
}

#[track_caller]
fn sizes(arguments: &[&str]) -> Vec<usize> {
    each(&planned(arguments), "config").iter().map(Vec::len).collect()
}

#[test]
fn two_events_that_need_one_counter_are_refused_with_a_split() {
    let refused = run(&["plan", "--cpu", "haswellx", "{cycle_activity.cycles_l1d_pending,l1d_pend_miss.pending}"]);
    assert_eq!((refused.status, refused.stdout.as_str()), (1, ""));
    assert!(
        refused.unwrapped_stderr().contains("both need counter 2")
            && refused.unwrapped_stderr().contains("-e '{r80008a3},{r148}'")
    );
}

#[test]
fn ice_lakes_low_counters_run_out_first() {
    assert_eq!(sizes(&["--cpu", "icelake", "rc5", "r8d1", "re124", "r10d1", "r2124", "r232"]), [5, 1]);
}

#[test]
fn slots_is_added_or_moved_to_lead_top_down() {
    let added = planned(&["--cpu", "spr", "topdown-retiring"]);
    assert_eq!(each(&added, "name"), [["slots", "topdown-retiring"]]);
    assert!(codes(&added).contains(&"slots-leader"));
    assert_eq!(each(&planned(&["--cpu", "spr", "{topdown-retiring,slots}"]), "config"), [["0x400", "0x8000"]]);
    assert!(each(&planned(&["--cpu", "spr", "topdown-retiring:D"]), "perf")[0][0].ends_with("/D"));
}

#[test]
fn each_shared_register_holds_as_many_values_as_it_has_copies() {
    let offcore = |mask| format!("cpu/event=0xb7,umask=1,offcore_rsp={mask}/");
    assert_eq!(sizes(&["--cpu", "skx", &offcore(0x10001), &offcore(0x10002), &offcore(0x10004)]), [2, 1]);
    assert_eq!(sizes(&["--cpu", "skx", &offcore(0x10001), &offcore(0x10002), &offcore(0x10001)]), [3]);
    assert_eq!(
        sizes(&["--cpu", "skx", "MEM_TRANS_RETIRED.LOAD_LATENCY_GT_4,MEM_TRANS_RETIRED.LOAD_LATENCY_GT_8"]),
        [1, 1]
    );
    assert_eq!(sizes(&["--cpu", "skx", "FRONTEND_RETIRED.DSB_MISS,FRONTEND_RETIRED.L2_MISS"]), [1, 1]);
}

#[test]
fn the_watchdog_pushes_cycles_onto_a_general_counter() {
    let (guest, server) = (HostFolder::new("vm-skx"), HostFolder::new("skx"));
    assert_eq!(sizes(&["--host", guest.path(), SEVEN]), [7]);
    assert_eq!(sizes(&["--host", server.path(), SEVEN]), [6, 1]);
    assert_eq!(sizes(&["--host", server.path(), "--watchdog", "off", SEVEN]), [7]);
    assert_eq!(sizes(&["--host", guest.path(), "--counters", "2", SEVEN]), [5, 2]);
}

#[test]
fn smt_halves_the_counters_of_sandy_bridge() {
    let server = HostFolder::new("jkt");
    let plan = planned(&["--host", server.path(), SIX_LOADS]);
    assert_eq!(each(&plan, "counter"), [["0", "1"]; 3]);
    assert_eq!(plan["groups"][0]["share"], 1.0 / 3.0);
    assert!(codes(&plan).contains(&"smt-erratum") && !codes(&plan).contains(&"assumed"));
    assert_eq!(sizes(&["--cpu", "jkt", "--smt", "off", SIX_LOADS]), [4, 2]);
}

#[test]
fn a_model_alone_says_what_it_assumes() {
    assert!(codes(&planned(&["--cpu", "skx", "cycles"])).contains(&"assumed"));
    assert!(!codes(&planned(&["--cpu", "skx", "--smt", "on", "--watchdog", "on", "cycles"])).contains(&"assumed"));
}

#[test]
fn each_pmu_has_its_own_groups() {
    let hybrid = planned(&["--cpu", "adl", "cycles", "task-clock", "instructions"]);
    assert_eq!(each(&hybrid, "pmu"), [&["cpu_core"; 2][..], &["cpu_atom"; 2], &["software"]]);
    assert_eq!(
        sizes(&["--cpu", "skx", "UNC_CHA_TOR_OCCUPANCY.IA,UNC_CHA_TOR_OCCUPANCY.IO,UNC_M_CAS_COUNT.RD"]),
        [1, 1, 1]
    );
    let mixed = run(&["plan", "--cpu", "skx", "{cycles,UNC_M_CAS_COUNT.RD}"]);
    assert!(mixed.status == 1 && mixed.unwrapped_stderr().contains("a group stays on one PMU"));
}

#[test]
fn the_users_braces_are_kept() {
    assert_eq!(sizes(&["--cpu", "skx", "{rc4,rc5}", "{r412e}", "r4f2e"]), [2, 1, 1]);
}

#[test]
fn an_event_that_does_not_resolve_leaves_no_plan() {
    let failed = run(&["plan", "--json", "--cpu", "skx", "cycles", "nonsense"]);
    let object = failed.objects().remove(0);
    assert!(failed.status == 1 && object["perf"].is_null() && codes(&object) == ["unknown-event"], "{object}");
}

#[test]
fn on_the_terminal() {
    let planned =
        run(&["plan", "--cpu", "icx", "cycles,topdown-retiring,r8d1,re124,r10d1,r2124,r232,UNC_M_CAS_COUNT.RD,faults"]);
    assert_eq!(planned.stdout.lines().count(), 1);
    snapbox::assert_data_eq!(planned.stdout + &planned.stderr, snapbox::file!["snapshots/plan.txt"]);
}
