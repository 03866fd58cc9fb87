//! `--file`, the limits, and output that cannot be written.

use std::io::{BufRead, BufReader, Write};
use std::process::{Command, Stdio};

use crate::common::{BINARY, Run, pmuevt, run};

const CLEAN: &str = "# cache\nLLC_MISSES\n\nL1D.REPLACEMENT:u  # user only\n";

fn from_file(bytes: impl Into<Vec<u8>>, options: &[&str]) -> Run {
    Run::of(pmuevt(&["encode", "--cpu", "skx", "--file", "-"]).args(options).stdin(bytes.into()))
}

fn utf16(text: &str, bytes: fn(u16) -> [u8; 2]) -> Vec<u8> {
    format!("\u{feff}{text}").encode_utf16().flat_map(bytes).collect()
}

#[test]
fn a_file_gives_the_same_however_it_was_saved() {
    let variants = [
        CLEAN.into(),
        format!("\u{feff}{CLEAN}").into_bytes(),
        CLEAN.replace('\n', "\r\n").into_bytes(),
        CLEAN.replace('\n', "\r").into_bytes(),
        CLEAN.replace('\n', " \t\n \u{a0}").into_bytes(),
        CLEAN.trim_end().into(),
        utf16(&CLEAN.replace('\n', "\r\n"), u16::to_le_bytes),
        utf16(CLEAN, u16::to_be_bytes),
    ];
    for bytes in variants {
        let run = from_file(bytes, &[]);
        assert_eq!((run.status, &*run.stdout, &*run.stderr), (0, "r53412e\nr510151:u\n", ""));
    }
}

#[test]
fn a_bad_line_is_reported_by_number_and_the_rest_still_run() {
    let bytes = [&b"cycles\nnonesuch\ncyc\xffles\n"[..], &[b'a'; 70_000], b"\n", &[b'b'; 5_000], b"\ninstructions\n"];
    let run = from_file(bytes.concat(), &[]);
    assert_eq!((run.status, &*run.stdout), (1, "r53003c\nr5300c0\n"));
    let causes = ["line 2: Intel", "line 3: the input holds bytes that are not UTF-8", "line 4: the line is longer"];
    for cause in causes.into_iter().chain(["limit of 64 KiB", "line 5: the event is longer than the limit of 4 KiB"]) {
        assert!(run.unwrapped_stderr().contains(cause), "{cause}: {}", run.stderr);
    }
}

#[test]
fn each_answer_comes_before_the_next_line_is_written() {
    let mut command = Command::new(BINARY);
    command.args(["encode", "--cpu", "skx", "--file", "-"]).stdin(Stdio::piped()).stdout(Stdio::piped());
    let mut child = command.spawn().unwrap();
    let (mut input, mut answers) = (child.stdin.take().unwrap(), BufReader::new(child.stdout.take().unwrap()).lines());
    for (name, code) in [("cycles", "r53003c"), ("instructions", "r5300c0")] {
        writeln!(input, "{name}").unwrap();
        assert_eq!(answers.next().unwrap().unwrap(), code);
    }
    drop(input);
    assert!(child.wait().unwrap().success());
}

#[test]
fn an_endless_file_is_refused_with_the_limit() {
    for (option, limit) in [("--file", "64 KiB"), ("--host", "16 MiB")] {
        let run = run(&["encode", option, "/dev/zero", "--json", "cycles"]);
        assert!(run.status == 2 && run.unwrapped_stderr().contains(limit), "{}", run.stderr);
    }
}

#[test]
fn a_closed_pipe_ends_quietly() {
    let (reader, writer) = std::io::pipe().unwrap();
    drop(reader);
    let output = Command::new(BINARY).args(["list", "--cpu", "skx"]).stdout(writer).output().unwrap();
    assert_eq!((output.status.code(), &*output.stderr), (Some(0), &b""[..]));
}

#[test]
#[cfg(target_os = "linux")]
fn a_closed_stream_does_not_lend_its_number_to_a_file() {
    let folder = tempfile::tempdir().unwrap();
    let script = r#""$0" stat -e task-clock -o counts -- sh -c 'echo ours; echo ours >&2' <&- >&- 2>&-"#;
    let status = Command::new("sh").args(["-c", script, BINARY]).current_dir(&folder).status().unwrap();
    let counts = std::fs::read_to_string(folder.path().join("counts")).unwrap();
    // The command's `echo` would fail on a stream that is closed, or that only we have open.
    assert!(status.success() && counts.contains("task-clock"), "{status}: {counts}");
}

#[test]
#[cfg(target_os = "linux")]
fn a_full_disk_is_an_error() {
    for command in
        [&["list"][..], &["encode", "cycles"], &["show", "cycles"], &["cpus"], &["showevtinfo"], &["snapshot"]]
    {
        let full = std::fs::File::create("/dev/full").unwrap();
        let output = Command::new(BINARY).args(command).stdout(full).output().unwrap();
        assert_eq!(output.status.code(), Some(2), "{command:?}");
        assert!(String::from_utf8_lossy(&output.stderr).contains("No space left"), "{command:?}");
    }
}

#[test]
fn no_escape_sequence_reaches_the_terminal() {
    for command in ["encode", "decode", "show", "list"] {
        for format in [&[][..], &["--json"]] {
            let run = Run::of(pmuevt(&[command, "--cpu", "skx", "a\u{1b}[2J\u{9b}\u{202e}b"]).args(format));
            assert_ne!(run.status, 0);
            assert!(!(run.stdout + &run.stderr).contains(['\u{1b}', '\u{9b}']), "{command}");
        }
    }
}

#[test]
fn a_usage_error_spells_out_an_escape_sequence() {
    assert!(run(&["encode", "--as", "\u{1b}[2J"]).stderr.contains(r"\u{1b}[2J"));
}

#[test]
fn a_cell_is_never_a_formula() {
    let run = from_file("-e cycles\n", &["--csv"]);
    assert!(run.stdout.lines().nth(1).unwrap().starts_with("'-e cycles,cpu-cycles,"), "{}", run.stdout);
}
