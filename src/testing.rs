//! What the unit tests share.

pub(crate) use fixtures::{HostFolder, PARANOID, STATUS, fixture, host_files, rows, seeded};

use crate::encode;
use crate::event::Event;
use crate::machine::{Host, Target};

#[path = "../tests/all/fixtures.rs"]
mod fixtures;

/// A fixture host with some files changed. Text of `-` removes all that start with the path.
pub(crate) fn host(name: &str, changes: &[(&str, &str)]) -> Target {
    let mut files = host_files(name);
    for &(path, text) in changes {
        match text {
            "-" => files.retain(|own, _| !own.starts_with(path)),
            _ => _ = files.insert(path.to_owned(), text.to_owned()),
        }
    }
    Target::with_host(Host::Files(files))
}

pub(crate) fn events(target: &Target, text: &str) -> Vec<Event> {
    let answer = encode::resolve(target, text);
    assert_eq!(answer.error(), None);
    answer.events
}
