//! Which programs lose their counters as they start.

use std::os::unix::fs::PermissionsExt;

use crate::count::privileged::why_untraceable;
use crate::count::syscall::sys;
use crate::machine::Host;

#[test]
fn a_program_loses_its_counters_only_if_the_user_gains_by_it() {
    let folder = tempfile::tempdir().unwrap();
    let program = folder.path().join("program");
    let owner = Host::Live.read("proc/self/status").unwrap();
    let stranger = "Uid:\t70000\t70000\nGid:\t70000\t70000";
    let confined = format!("{stranger}\nNoNewPrivs:\t1");
    let cases = [
        ("ELF", 0o4755, stranger, Some("is set-uid")),
        ("ELF", 0o2755, stranger, Some("is set-gid")),
        ("ELF", 0o755, stranger, None),
        ("ELF", 0o4755, &owner, None),
        ("ELF", 0o4755, &confined, None),
        ("#!/bin/sh", 0o4755, stranger, None),
    ];
    for (text, mode, status, reason) in cases {
        std::fs::write(&program, text).unwrap();
        std::fs::set_permissions(&program, PermissionsExt::from_mode(mode)).unwrap();
        let host = Host::Files([("proc/self/status".to_owned(), status.to_owned())].into());
        let expected = if sys::is_mounted_nosuid(&program) { None } else { reason };
        assert_eq!(why_untraceable(&program, &host), expected, "{text} {mode:o}");
    }
}
