//! `snapshot`, and `--host` with its file.

use tempfile::NamedTempFile;

use crate::common::{HostFolder, Run, fixture, run};

fn saved(bytes: impl AsRef<[u8]>) -> NamedTempFile {
    let file = NamedTempFile::new().unwrap();
    std::fs::write(&file, bytes).unwrap();
    file
}

fn on(file: &NamedTempFile, arguments: &[&str]) -> Run {
    run(&[&["--host", file.path().to_str().unwrap()], arguments].concat())
}

fn format_1() -> String {
    std::fs::read_to_string(fixture("snapshot-1.json")).unwrap()
}

#[test]
fn every_host_gives_the_same_answers_as_its_snapshot() {
    let questions: [&[&str]; 5] = [
        &["doctor"],
        &["snapshot"],
        &[
            "encode",
            "--json",
            "cycles",
            "LLC_MISSES",
            "msr/tsc/",
            "uncore_imc/cas_count_read/",
            "topdown-retiring",
            "energy-pkg",
        ],
        &["encode", "--as", "attr", "*CLOCKTICKS*"],
        &["plan", "--json", "cycles", "instructions", "L1*"],
    ];
    let hosts = fixture("hosts");
    for file in glob::glob(&format!("{}/**/*.tsv", hosts.display())).unwrap() {
        let name = file.unwrap().strip_prefix(&hosts).unwrap().with_extension("").display().to_string();
        let folder = HostFolder::new(&name);
        let snapshot = saved(run(&["snapshot", "--host", folder.path()]).stdout);
        for question in questions {
            let [own, copy] = [run(&[&["--host", folder.path()], question].concat()), on(&snapshot, question)];
            assert_eq!(
                (own.status, own.stdout, own.stderr),
                (copy.status, copy.stdout, copy.stderr),
                "{name}: {question:?}"
            );
        }
    }
}

#[cfg(target_os = "linux")]
#[test]
fn this_machine_gives_the_same_answers_as_its_snapshot() {
    let question = ["plan", "--json", "cycles", "instructions", "branches", "task-clock"];
    assert_eq!(on(&saved(run(&["snapshot"]).stdout), &question).stdout, run(&question).stdout);
}

/// The fixture is never rewritten: every release must read it.
#[test]
fn format_1_opens() {
    let file = saved(format_1());
    let event =
        on(&file, &["encode", "--json", "uncore_imc_1/cas_count_read/"]).objects().remove(0)["events"][0].take();
    assert_eq!((event["type"].as_u64(), event["config"].as_str()), (Some(30), Some("0x304")));
    let doctor = on(&file, &["doctor", "--csv"]).stdout;
    for fact in
        ["skylakex", "Linux 7.3.0", "docker container", "3 general and 3 fixed", "CAP_PERFMON", "watchdog is on"]
    {
        assert!(doctor.contains(fact), "{fact}: {doctor}");
    }
}

#[test]
fn it_opens_however_it_was_saved() {
    let utf_16 = "\u{feff}".encode_utf16().chain(format_1().encode_utf16()).flat_map(u16::to_le_bytes).collect();
    let variants =
        [format!("\u{feff}{}", format_1()).into_bytes(), format_1().replace('\n', "\r\n").into_bytes(), utf_16];
    for bytes in variants {
        assert_eq!(on(&saved(bytes), &["snapshot"]).stdout, on(&saved(format_1()), &["snapshot"]).stdout);
    }
}

#[test]
fn a_bad_file_gets_a_clear_error() {
    let whole = format_1();
    let cases = [
        (whole[..whole.len() / 2].to_owned(), "cut short"),
        (whole.replacen("\"format\": 1", "\"format\": 2", 1), "in format 2, and this pmuevt reads only format 1"),
        (r#"{"format": 7, "machine": []}"#.to_owned(), "upgrade pmuevt"),
        (whole.replacen("\"files\": {", "\"files\": [", 1), "damaged"),
        (r#"{"format": 1, "files": {"sys/x": 3}}"#.to_owned(), "damaged"),
        (r#"{"format": 1, "files": {}}"#.to_owned(), "holds no file"),
        (r#"{"files": {}}"#.to_owned(), "missing field `format`"),
        ("cycles,instructions\n".to_owned(), "not a snapshot"),
        (String::new(), "empty"),
        (whole.clone() + &" ".repeat(16 << 20), "limit of 16 MiB"),
    ];
    for (text, phrase) in cases {
        let refused = on(&saved(text), &["encode", "cycles"]);
        assert!(
            refused.status == 2 && refused.stdout.is_empty() && refused.unwrapped_stderr().contains(phrase),
            "{phrase}: {}",
            refused.stderr
        );
    }
    assert!(run(&["doctor", "--host", "/dev/zero"]).unwrapped_stderr().contains("limit of 16 MiB"));
}

#[test]
fn it_holds_no_name_or_serial_number() {
    let folder = HostFolder::new("n1");
    folder.write("proc/cpuinfo", "processor\t: 0\nCPU implementer\t: 0x41\nCPU part\t: 0xd0c\nSerial\t: secret\n");
    folder.write("proc/sys/kernel/osrelease", "6.12.9-secret\n");
    folder.write("proc/self/status", "Name:\tsecret\nCapEff:\t0\n");
    for path in
        ["proc/sys/kernel/hostname", "sys/class/dmi/id/product_serial", "run/.containerenv", "proc/self/uid_map"]
    {
        folder.write(path, "secret\n");
    }
    let snapshot = run(&["snapshot", "--host", folder.path()]).stdout;
    assert!(snapshot.contains("0xd0c") && snapshot.contains("6.12.9") && !snapshot.contains("secret"), "{snapshot}");
}

#[test]
fn odd_text_survives_and_stays_text() {
    let files = r#"{"format": 1, "files": {"sys/class/dmi/id/sys_vendor": "\u001b[2J\u009b\u202e\ud83d\ude00", "proc/sys/kernel/nmi_watchdog": "1"}}"#;
    snapbox::assert_data_eq!(on(&saved(files), &["snapshot"]).stdout, snapbox::file!["snapshots/snapshot.txt"].raw());
}

#[test]
fn a_model_is_not_a_host() {
    let refused = run(&["snapshot", "--cpu", "skx"]);
    assert!(refused.status == 2 && refused.unwrapped_stderr().contains("pmuevt snapshot --host /"));
}
