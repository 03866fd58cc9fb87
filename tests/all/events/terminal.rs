//! What each command shows, at 80 columns. `SNAPSHOTS=overwrite cargo test` accepts a change.

use snapbox::{Data, assert_data_eq};

use crate::common::{HostFolder, run};

#[track_caller]
fn looks_like(name: &str, arguments: &[&str]) {
    let run = run(arguments);
    let path = format!("{}/tests/all/events/snapshots/{name}.txt", env!("CARGO_MANIFEST_DIR"));
    assert_data_eq!(run.stdout + &run.stderr, Data::read_from(path.as_ref(), None).raw());
}

#[test]
fn list() {
    looks_like(
        "list",
        &["list", "--cpu", "snb", "cache-misses", "llc_misses", "page-faults", "LAT_CACHE", "UNC_CLOCK"],
    );
}

#[test]
fn pmus() {
    looks_like("pmus", &["pmus", "--host", HostFolder::new("skx").path()]);
}

#[test]
fn cpus() {
    looks_like("cpus", &["cpus"]);
}

#[test]
fn encode_errors() {
    let inputs = ["MEM_LOAD_RETIRED.L3_MIS", "LONGEST_LAT_CACHE", "L1D.REPLACEMENT:c=256", "cpu/event=0x3c,umsk=1/"];
    looks_like("encode-errors", &[&["encode", "--cpu", "skx"][..], &inputs].concat());
}

#[test]
fn decode() {
    looks_like("decode", &["decode", "--cpu", "skx", "r5320d1", "r14a3"]);
}

#[test]
fn show() {
    looks_like("show", &["show", "--cpu", "jkt", "MEM_LOAD_UOPS_RETIRED.LLC_MISS", "UNC_M_CAS_COUNT.RD"]);
    looks_like("show-generic", &["show", "--cpu", "zen4", "cache-misses", "LLC-misses"]);
}
