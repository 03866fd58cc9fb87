//! The `pmuevt` command. All of it is in the library's `cli` module.
//!
//! It has C's `main`, because Rust's start-up reads /proc/self/maps to name a stack overflow, which takes a tenth of
//! an `encode`. The rest of that start-up is done here.

#![no_main]

use std::ffi::{CStr, OsStr, c_char, c_int};
use std::os::unix::ffi::OsStrExt;

// With the unwinder linked in, libgcc_s need not be loaded.
#[cfg(all(target_os = "linux", target_env = "gnu"))]
#[link(name = "gcc_eh", kind = "static", modifiers = "-bundle")]
unsafe extern "C" {}

#[unsafe(no_mangle)]
unsafe extern "C" fn main(count: c_int, words: *const *const c_char) -> c_int {
    fill_closed_streams();
    // A write to a closed pipe then gives an error, and does not kill us.
    // SAFETY: no handler is installed.
    unsafe { libc::signal(libc::SIGPIPE, libc::SIG_IGN) };
    // SAFETY: C passes `count` strings, each of which ends in a NUL.
    let words = (0..count as usize).map(|position| unsafe { CStr::from_ptr(*words.add(position)) });
    let status = pmuevt::cli_main(words.map(|word| OsStr::from_bytes(word.to_bytes()).to_owned()).collect());
    // Unlike a return, this flushes standard output.
    std::process::exit(status.into())
}

/// The next file to be opened would take the number of a closed standard stream, and get that stream's text.
fn fill_closed_streams() {
    for stream in [libc::STDIN_FILENO, libc::STDOUT_FILENO, libc::STDERR_FILENO] {
        // SAFETY: neither call writes to memory. `open` gives the lowest free number, which is `stream`.
        if unsafe { libc::fcntl(stream, libc::F_GETFD) == -1 && libc::open(c"/dev/null".as_ptr(), libc::O_RDWR) == -1 }
        {
            std::process::abort();
        }
    }
}
