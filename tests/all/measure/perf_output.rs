//! Reading what perf printed.

use crate::common::{Run, fixture, pmuevt, run};

fn file(name: &str) -> String {
    std::fs::read_to_string(fixture(&format!("perf-output/{name}"))).unwrap()
}

#[test]
fn a_file_saved_on_windows_gives_the_same_answer() {
    let text = file("de-repeat.txt");
    let utf16 = "\u{feff}".encode_utf16().chain(text.replace('\n', "\r\n").encode_utf16().collect::<Vec<_>>());
    let report = |bytes: Vec<u8>| Run::of(pmuevt(&["report", "--cpu", "skl", "--json"]).stdin(bytes)).stdout;
    let clean = report(text.clone().into_bytes());
    assert!(clean.contains(r#""count":812406,"#));
    assert_eq!(report(utf16.flat_map(u16::to_le_bytes).collect()), clean);
}

#[test]
fn a_file_without_counts_is_an_error() {
    for text in
        ["", "hello\n   1,048,576      elements\n", " Performance counter stats for 'a':\n 1.0 seconds time elapsed\n"]
    {
        let run = Run::of(pmuevt(&["report", "--cpu", "skl"]).stdin(text));
        assert_eq!((run.status, run.stdout.as_str()), (2, ""));
        assert!(run.unwrapped_stderr().contains("no counts"), "{}", run.stderr);
    }
    assert_eq!(run(&["report", "/no/such/file"]).status, 2);
}

#[test]
fn a_long_line_is_named_and_the_rest_is_read() {
    let text = "x".repeat(70_000) + "\n1,,page-faults,9,100.00,,\n";
    let run = Run::of(pmuevt(&["report", "--cpu", "skl"]).stdin(text));
    assert!(run.status == 0 && run.stdout.contains("page-faults"));
    assert!(run.unwrapped_stderr().contains("line 1: the line is longer than the limit of 64 KiB"), "{}", run.stderr);
}

#[test]
fn text_from_the_file_stays_text() {
    let text = " Performance counter stats for '\x1b]0;title\x07':\n 5 =cmd|x\x07\n 1.0 seconds time elapsed\n";
    let shown = Run::of(pmuevt(&["report", "--cpu", "skl"]).stdin(text));
    assert!(!(shown.stdout + &shown.stderr).contains(['\x1b', '\x07']));
    assert!(Run::of(pmuevt(&["report", "--cpu", "skl", "--csv"]).stdin(text)).stdout.contains("count,'=cmd|x"));
}
