//! `encode`, through the binary.

use serde_json::json;

use crate::common::{HostFolder, Run, pmuevt, run};

fn encode(cpu: &str, arguments: &[&str]) -> Run {
    Run::of(pmuevt(&["encode", "--cpu", cpu]).args(arguments))
}

#[track_caller]
fn printed(cpu: &str, arguments: &[&str]) -> String {
    let run = encode(cpu, arguments);
    assert_eq!(run.status, 0, "{}", run.stderr);
    run.stdout.strip_suffix('\n').unwrap().to_owned()
}

#[test]
fn a_name_of_libpfms_keeps_its_code_on_sandy_bridge() {
    let run = encode("snb", &["L3_LAT_CACHE:MISS"]);
    assert_eq!((run.status, &*run.stdout), (0, "r53012e\n"));
    assert!(
        run.unwrapped_stderr().starts_with("note: ") && run.unwrapped_stderr().contains("Intel documents umask 0x41")
    );
}

#[test]
fn the_same_name_is_renamed_from_haswell_on() {
    for cpu in ["hsw", "skx", "icx", "spr"] {
        let run = encode(cpu, &["L3_LAT_CACHE:MISS"]);
        assert_eq!((run.status, &*run.stdout), (0, "r53412e\n"));
        assert!(
            run.unwrapped_stderr().contains("warning: ") && run.unwrapped_stderr().contains("LONGEST_LAT_CACHE.MISS")
        );
    }
}

#[test]
fn on_amd_it_is_an_error_that_names_the_cpus_with_it() {
    let run = encode("zen4", &["L3_LAT_CACHE:MISS"]);
    assert_eq!((run.status, &*run.stdout), (1, ""));
    assert!(run.unwrapped_stderr().contains("sandybridge"));
}

#[test]
fn the_host_gives_the_cpu() {
    for host in ["skx", "vm-nopmu"] {
        assert_eq!(run(&["encode", "--host", HostFolder::new(host).path(), "LLC_MISSES"]).stdout, "r53412e\n");
    }
}

#[test]
fn the_variable_names_a_cpu_unless_an_option_does() {
    let with_variable = |arguments: &[&str]| Run::of(pmuevt(arguments).env("PMUEVT_CPU", "zen4")).stdout;
    assert_eq!(with_variable(&["encode", "LLC_MISSES"]), "r534844\n");
    assert_eq!(with_variable(&["--cpu", "skx", "encode", "LLC_MISSES"]), "r53412e\n");
}

#[test]
fn each_style() {
    let styled = |style| printed("snb", &["--as", style, "L3_LAT_CACHE:MISS", "LLC_MISSES:u"]);
    assert_eq!(styled("register"), "r53012e,r51412e:u");
    assert_eq!(styled("raw"), "r12e,r412e:u");
    assert_eq!(
        styled("terms"),
        "cpu/event=0x2e,umask=0x1,name=L3_LAT_CACHE:MISS/,cpu/event=0x2e,umask=0x41,name=LLC_MISSES:u/u"
    );
    assert_eq!(
        printed("snb", &["--as", "attr", "LLC_MISSES:kp"]),
        "pmu=cpu type=4 config=0x412e config1=0x0 config2=0x0 exclude_user=1 exclude_kernel=0 precise_ip=1 exclude_hv=1 \
         perf=r412e:kp"
    );
}

#[test]
fn each_modifier_reaches_its_bits() {
    let cases = [("u", "r510151:u"), ("k", "r520151:k"), ("e", "r570151"), ("i", "rd30151"), ("c=3", "r3530151")];
    for (modifier, code) in cases.into_iter().chain([("t", "r730151"), ("pp", "r530151:pp")]) {
        assert_eq!(printed("skx", &[&format!("L1D.REPLACEMENT:{modifier}")]), code);
    }
}

#[test]
fn no_style_drops_config1_an_uncore_pmu_or_a_core_type() {
    for style in ["register", "raw", "terms"] {
        let styled = |cpu, name| printed(cpu, &["--as", style, name]);
        assert_eq!(styled("skx", "UNC_M_CAS_COUNT.RD"), "uncore_imc/event=0x4,umask=0x3,name=UNC_M_CAS_COUNT.RD/");
        assert!(styled("skx", "FRONTEND_RETIRED.L1I_MISS").starts_with("cpu/event=0xc6,umask=0x1,frontend=0x12,"));
        let hybrid = styled("adl", "LLC_MISSES");
        assert!(hybrid.starts_with("cpu_core/event=0x2e,umask=0x41,") && hybrid.contains("/,cpu_atom/event=0x2e,"));
    }
}

#[test]
fn architectural_names_give_the_nearest_event_elsewhere() {
    for (cpu, code) in [("zen2", "r4843"), ("zen3", "r4844"), ("zen5", "r4844"), ("n1", "r37")] {
        let run = encode(cpu, &["--as", "raw", "LLC_MISSES"]);
        assert_eq!((run.status, run.stdout.trim()), (0, code));
        assert!(run.unwrapped_stderr().starts_with("note: LLC_MISSES is an event of Intel's"));
    }
    let run = encode("a53", &["LLC_MISSES"]);
    assert!(run.status == 1 && run.unwrapped_stderr().contains("nothing near it"));
}

#[test]
fn a_generic_name_gives_its_hardware_event_and_a_software_event_stays_a_name() {
    assert_eq!(printed("skx", &["cache-misses", "task-clock", "faults:u"]), "r53412e,task-clock,faults:u");
    assert_eq!(printed("zen4", &["cache-misses"]), "r530964");
    assert_eq!(printed("n1", &["cycles"]), "r11");
}

#[test]
fn a_cpu_newer_than_the_tables_keeps_the_common_events() {
    let run = encode("GenuineIntel-6-FE", &["LLC_MISSES", "task-clock"]);
    assert_eq!((run.status, &*run.stdout), (0, "r53412e,task-clock\n"));
    assert!(run.unwrapped_stderr().contains("--tables"));
}

#[test]
fn a_cpu_that_only_libpfm_has_can_be_named() {
    assert_eq!(printed("core", &["L1D_REPL"]), "r530f45");
}

#[test]
fn every_failure_is_reported_and_nothing_is_printed() {
    let run = encode("skx", &["cycles", "LONGEST_LAT_CACHE.MIS", "L1D.REPLACEMENT:c=256"]);
    assert_eq!((run.status, &*run.stdout), (1, ""));
    assert!(run.unwrapped_stderr().contains("did you mean LONGEST_LAT_CACHE.MISS"));
    assert!(run.unwrapped_stderr().contains("0 to 255"));
}

#[test]
fn bad_usage_is_status_2() {
    for arguments in [&["encode"][..], &["encode", "--cpu", "nonesuch", "cycles"], &["encode", "--file", "no/such"]] {
        let run = run(arguments);
        assert_eq!((run.status, &*run.stdout), (2, ""), "{arguments:?}");
    }
}

#[test]
fn variants_of_one_event_get_different_labels() {
    let text = printed("skx", &["UNC_M_CAS_COUNT.RD", "UNC_M_CAS_COUNT.RD:c=2"]);
    assert!(
        text.contains("name=UNC_M_CAS_COUNT.RD/") && text.contains("name='UNC_M_CAS_COUNT.RD:thresh=0x2'/"),
        "{text}"
    );
}

#[test]
fn a_pattern_expands_and_a_group_stays_one() {
    assert_eq!(printed("skx", &["--as", "raw", "{LONGEST_LAT_CACHE.*}:u"]), "{r412e:u,r4f2e:u}");
}

#[test]
fn json_has_the_fields_of_the_contract() {
    let objects = encode("snb", &["--json", "L3_LAT_CACHE:MISS"]).objects();
    let event = json!({"name": "L3_LAT_CACHE:MISS", "source": "libpfm", "pmu": "cpu", "type": 4, "config": "0x12e",
        "config1": "0x0", "config2": "0x0", "exclude_user": false, "exclude_kernel": false, "precise_ip": 0,
        "perf": "r53012e"});
    assert_eq!((&objects[0]["input"], &objects[0]["events"]), (&json!("L3_LAT_CACHE:MISS"), &json!([event])));
    let note = &objects[0]["diagnostics"][0];
    assert_eq!((&note["severity"], &note["code"]), (&json!("note"), &json!("not-in-vendor-table")));
    assert_eq!(encode("skx", &["--json", "UNC_M_CAS_COUNT.RD"]).objects()[0]["events"][0]["type"], json!(null));
}

#[test]
fn a_label_cannot_add_a_term_or_an_event() {
    for label in ["a/,cycles", "'a/,cycles'", "'a',cmask=1,name='b c'", "$(reboot)", "'a\u{1b}[2J'"] {
        let run = encode("skx", &[&format!("cpu/event=0x3c,name={label}/")]);
        assert_eq!((run.status, &*run.stdout), (1, ""), "{label}");
        assert!(!run.stderr.contains('\u{1b}'));
    }
    assert_eq!(printed("skx", &["cpu/event=0x3c,name='a,cmask=1'/"]), "cpu/event=0x3c,name='a,cmask=1'/");
}
