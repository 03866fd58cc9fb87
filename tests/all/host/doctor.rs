//! `doctor`.

use crate::common::{HostFolder, PARANOID, STATUS, run};

#[test]
fn garbled_files_are_named_and_stop_nothing() {
    let folder = HostFolder::new("skx");
    for file in ["cpu/format/umask", "uncore_imc_0/type", "uncore_cha_1/cpumask", "cpu/caps/max_precise"] {
        folder.write(&format!("sys/bus/event_source/devices/{file}"), b"\xff\x1b[2J-");
    }
    for file in [PARANOID, "sys/devices/system/cpu/smt/active", "sys/devices/system/cpu/online", STATUS] {
        folder.write(file, "");
    }
    let doctor = run(&["doctor", "--host", folder.path()]);
    assert!(doctor.status == 0 && !doctor.stdout.contains('\x1b'));
    for named in ["cpu/format/umask", "uncore_imc_0/type", "uncore_cha_1/cpumask", "not known"] {
        assert!(doctor.stdout.contains(named), "{named}: {}", doctor.stdout);
    }
    assert_eq!(run(&["plan", "--host", folder.path(), "LLC_MISSES,UNC_M_CAS_COUNT.RD"]).status, 0);
}

#[test]
fn json_has_one_diagnostic_for_each_finding_of_this_host() {
    let doctor = run(&["doctor", "--json"]);
    assert_eq!((doctor.status, doctor.stderr.as_str()), (0, ""));
    assert!(doctor.objects().iter().all(|finding| finding["severity"].is_string() && finding["message"].is_string()));
    assert!(doctor.objects().iter().any(|finding| finding["code"] == "permissions"));
}

#[test]
fn on_the_terminal() {
    let screen = |name| run(&["doctor", "--host", HostFolder::new(name).path()]).stdout;
    snapbox::assert_data_eq!(screen("jkt"), snapbox::file!["snapshots/doctor-jkt.txt"]);
    snapbox::assert_data_eq!(screen("vm-nopmu"), snapbox::file!["snapshots/doctor-vm-nopmu.txt"]);
}
