//! `doctor`, on modelled hosts and kernels.

use pmuevt::Severity;
use pmuevt::internal::count::{Count, Errno, examine};
use pmuevt::internal::target::Target;

use crate::common::{HostFolder, run};
use crate::model::{Model, PARANOID, RAN, STATUS, WAITED, host};

const QUIET: [(&str, &str); 2] = [(PARANOID, "0"), ("proc/sys/kernel/nmi_watchdog", "0")];

fn problems(target: &Target, kernel: Option<Model>) -> Vec<String> {
    let findings = examine(target, kernel.map(|kernel| kernel.machine(target)).as_ref());
    let problems = findings.iter().filter(|finding| finding.diagnostic.severity() > Severity::Note);
    problems.map(|finding| finding.diagnostic.code().to_owned()).collect()
}

#[test]
fn each_host_gets_its_own_problems() {
    let without = |prefix| host("skx", &[QUIET[0], QUIET[1], (&format!("sys/bus/event_source/devices/{prefix}"), "-")]);
    let hosts: [(_, &[&str]); 9] = [
        (host("skx", &QUIET), &[]),
        (host("skx", &[]), &["nmi-watchdog", "paranoid-kernel"]),
        (host("skx", &[QUIET[1], (PARANOID, "1")]), &["paranoid-cpu"]),
        (host("skx", &[QUIET[1], (PARANOID, "3"), (STATUS, "CapEff:\t4000000000")]), &["paranoid"]),
        (host("jkt", &QUIET), &["smt-erratum"]),
        (host("vm-skx", &QUIET), &["no-precise", "missing-pmu"]),
        (host("vm-nopmu", &QUIET), &["no-pmu", "missing-pmu"]),
        (without("uncore"), &["missing-pmu"]),
        (without("uncore_upi"), &[]),
    ];
    for (target, expected) in hosts {
        assert_eq!(problems(&target, None), expected, "{target:?}");
    }
}

#[cfg(any(target_arch = "x86_64", target_arch = "aarch64"))]
#[test]
fn the_count_of_a_known_loop_is_judged() {
    let counting = |count: Count| Some(Model::new(move |_| Ok(count)));
    let target = host("skx", &QUIET);
    assert!(problems(&target, counting(Count { value: 10_001_000, ..RAN })).is_empty());
    assert_eq!(problems(&target, counting(Count { value: 5_000_000, ..RAN })), ["wrong-count"]);
    assert_eq!(problems(&target, counting(WAITED)), ["never-ran"]);
}

#[test]
fn what_the_kernel_does_outweighs_what_the_files_suggest() {
    let filtered = host("skx", &[QUIET[0], QUIET[1], (STATUS, "Seccomp:\t2")]);
    assert_eq!(problems(&filtered, Some(Model::new(|_| Err(Errno::EPERM)))), ["seccomp"]);
    // Without Debian's patch, level 3 is level 2.
    let mainline = Model::new(|_| Ok(Count { value: 10_000_000, ..RAN }));
    assert_eq!(problems(&host("skx", &[QUIET[1], (PARANOID, "3")]), Some(mainline)), ["paranoid-kernel"]);
}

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
