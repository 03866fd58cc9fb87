//! Runs the binary, on this machine or on a modelled host.
#![allow(dead_code, reason = "each test binary uses a part")]

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use serde_json::Value;
use snapbox::cmd::Command;

pub const BINARY: &str = env!("CARGO_BIN_EXE_pmuevt");

/// The binary, at 80 columns and free of the caller's settings.
pub fn pmuevt(arguments: &[&str]) -> Command {
    let settings = std::env::vars_os().map(|(name, _)| name);
    let settings = settings.filter(|name| ["PMUEVT_", "LIBPFM_"].iter().any(|p| name.to_string_lossy().starts_with(p)));
    settings.fold(Command::new(BINARY), Command::env_remove).env("COLUMNS", "80").args(arguments)
}

pub struct Run {
    pub status: i32,
    pub stdout: String,
    pub stderr: String,
}

impl Run {
    pub fn of(command: Command) -> Self {
        let output = command.output().unwrap();
        Self {
            status: output.status.code().expect("pmuevt was killed"),
            stdout: String::from_utf8(output.stdout).unwrap(),
            stderr: String::from_utf8(output.stderr).unwrap(),
        }
    }

    pub fn objects(&self) -> Vec<Value> {
        self.stdout.lines().map(|line| serde_json::from_str(line).unwrap()).collect()
    }

    /// Standard error as one line, so that wrapping does not hide a phrase.
    pub fn said(&self) -> String {
        self.stderr.split_whitespace().collect::<Vec<_>>().join(" ")
    }
}

pub fn run(arguments: &[&str]) -> Run {
    Run::of(pmuevt(arguments))
}

pub fn fixture(path: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/fixtures").join(path)
}

/// The rows of a tab-separated file of cases, without comments.
pub fn rows(text: &str) -> impl Iterator<Item = Vec<&str>> {
    text.lines().filter(|line| !line.is_empty() && !line.starts_with('#')).map(|line| line.split('\t').collect())
}

/// The files of a host in tests/fixtures/hosts, by path.
pub fn host_files(name: &str) -> BTreeMap<String, String> {
    let text = std::fs::read_to_string(fixture(&format!("hosts/{name}.tsv"))).unwrap();
    let files = text.lines().filter(|line| !line.starts_with('#')).filter_map(|line| line.split_once('\t'));
    files.map(|(path, content)| (path.to_owned(), content.replace("\\n", "\n") + "\n")).collect()
}

/// A modelled host as a folder for `--host`, removed when dropped.
pub struct HostFolder(tempfile::TempDir);

impl HostFolder {
    pub fn new(name: &str) -> Self {
        let folder = Self(tempfile::tempdir().unwrap());
        for (path, content) in host_files(name) {
            folder.write(&path, content);
        }
        folder
    }

    pub fn write(&self, path: &str, content: impl AsRef<[u8]>) {
        let path = self.0.path().join(path);
        std::fs::create_dir_all(path.parent().unwrap()).unwrap();
        std::fs::write(path, content).unwrap();
    }

    pub fn path(&self) -> &str {
        self.0.path().to_str().unwrap()
    }
}
