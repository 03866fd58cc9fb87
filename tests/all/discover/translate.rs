use snapbox::assert_data_eq;

use crate::common::{Run, pmuevt, run};

#[test]
fn the_terminal_shows_each_kind_of_match() {
    let events =
        ["r53010e", "MEM_LOAD_UOPS_RETIRED.L3_HIT:u", "UNC_M_CAS_COUNT.RD", "L2_TRANS.L1D_WB", "{cycles,branches}"];
    let translated = Run::of(pmuevt(&["translate", "--cpu=hsx", "--to=gnr"]).args(events));
    assert_eq!(translated.status, 1);
    assert_data_eq!(translated.stdout, snapbox::file!["snapshots/translate.txt"].raw());
    assert_data_eq!(translated.stderr, snapbox::file!["snapshots/translate-notes.txt"].raw());
}

#[test]
fn json_is_that_of_encode_with_the_cpu_and_the_match() {
    let objects = run(&["translate", "--cpu=snb", "--to=Xeon Gold 6148", "--json", "r5304d1:u", "NO_SUCH"]).objects();
    let fields = ["name", "cpu", "match", "perf"].map(|key| objects[0]["events"][0][key].as_str().unwrap());
    assert_eq!(fields, ["MEM_LOAD_RETIRED.L3_HIT", "skylakex", "renamed", "r5104d1:u"]);
    assert_eq!(objects[1]["events"], serde_json::json!([]));
    assert_eq!(objects[1]["diagnostics"][0]["code"], "unknown-event");
}

#[test]
fn a_core_type_without_the_event_is_named() {
    assert!(
        run(&["translate", "--cpu=skx", "--to=adl", "IDQ.DSB_UOPS"])
            .unwrapped_stderr()
            .contains("no counterpart on cpu_atom")
    );
}

#[test]
fn without_a_cpu_a_name_may_be_of_any() {
    let translated = run(&["translate", "--to=hip08", "rd_cpipe"]);
    assert_eq!(translated.status, 0);
    assert!(translated.stdout.contains("same     rd_cpipe"));
    assert_eq!(run(&["translate", "--cpu=skx", "--to=hip08", "rd_cpipe"]).status, 1);
}

#[test]
fn a_bad_destination_is_bad_usage() {
    let refused = run(&["translate", "--to=Xeon SP", "cycles"]);
    assert_eq!(refused.status, 2);
    assert!(refused.unwrapped_stderr().contains("--to: `Xeon SP` can be skylakex"));
}
