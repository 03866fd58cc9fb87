//! Fixtures and case files. The unit tests include this file too, so it uses nothing of pmuevt.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use proptest::test_runner::{Config, RngSeed};

pub(crate) const PARANOID: &str = "proc/sys/kernel/perf_event_paranoid";
pub(crate) const STATUS: &str = "proc/self/status";

pub(crate) fn fixture(path: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/fixtures").join(path)
}

/// The rows of a tab-separated file of cases, without comments.
pub(crate) fn rows(text: &str) -> impl Iterator<Item = Vec<&str>> {
    text.lines().filter(|line| !line.is_empty() && !line.starts_with('#')).map(|line| line.split('\t').collect())
}

/// The files of a host in tests/fixtures/hosts, by path.
pub(crate) fn host_files(name: &str) -> BTreeMap<String, String> {
    let text = std::fs::read_to_string(fixture(&format!("hosts/{name}.tsv"))).unwrap();
    let files = text.lines().filter(|line| !line.starts_with('#')).filter_map(|line| line.split_once('\t'));
    files.map(|(path, content)| (path.to_owned(), content.replace("\\n", "\n") + "\n")).collect()
}

/// A modelled host as a folder for `--host`, removed when dropped.
pub(crate) struct HostFolder(tempfile::TempDir);

impl HostFolder {
    pub(crate) fn new(name: &str) -> Self {
        let folder = Self(tempfile::tempdir().unwrap());
        for (path, content) in host_files(name) {
            folder.write(&path, content);
        }
        folder
    }

    pub(crate) fn write(&self, path: &str, content: impl AsRef<[u8]>) {
        let path = self.0.path().join(path);
        std::fs::create_dir_all(path.parent().unwrap()).unwrap();
        std::fs::write(path, content).unwrap();
    }

    pub(crate) fn path(&self) -> &str {
        self.0.path().to_str().unwrap()
    }
}

pub(crate) fn seeded(cases: u32) -> Config {
    Config { cases, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() }
}
