//! A machine's /proc and /sys: this machine's, a folder that holds a copy, or a snapshot's.

use std::collections::BTreeMap;
use std::fs::Metadata;
use std::io::Read;
use std::path::PathBuf;

use crate::order::Order;

/// This is more than /proc/cpuinfo takes on the largest machines.
pub(super) const MAX_FILE_BYTES: u64 = 16 << 20;
/// This is more than the kernel's NR_CPUS.
pub(crate) const MAX_CPUS: u32 = 1 << 14;

/// Paths have no leading slash: `proc/cpuinfo`.
#[derive(Clone, Debug)]
pub(crate) enum Host {
    Live,
    Folder(PathBuf),
    Files(BTreeMap<String, String>),
}

impl Host {
    pub(crate) const PMUS: &str = "sys/bus/event_source/devices";

    pub(crate) fn is_live(&self) -> bool {
        matches!(self, Self::Live)
    }

    fn on_disk(&self, path: &str) -> PathBuf {
        match self {
            Self::Folder(root) => root.join(path),
            _ => format!("/{path}").into(),
        }
    }

    /// A file's text without trailing white space, if it can be read. The kernel pads some files with NULs, which go too.
    pub(crate) fn read(&self, path: &str) -> Option<String> {
        let trimmed = |text: &str| text.trim_end_matches(|c: char| c.is_whitespace() || c == '\0').to_owned();
        if let Self::Files(files) = self {
            return files.get(path).map(|text| trimmed(text));
        }
        let path = self.on_disk(path);
        // Reading a FIFO or a device may never end. It counts as an empty file, which is reported as garbled.
        if !self.is_live() && is_special(&path.metadata().ok()?) {
            return Some(String::new());
        }
        let mut bytes = Vec::with_capacity(128);
        std::fs::File::open(path).ok()?.take(MAX_FILE_BYTES + 1).read_to_end(&mut bytes).ok()?;
        // The start of a file must not pass for the whole, so one that is too large counts as empty too.
        if bytes.len() as u64 > MAX_FILE_BYTES {
            return Some(String::new());
        }
        Some(trimmed(String::from_utf8_lossy(&bytes).trim_start_matches('\u{feff}')))
    }

    /// None if there is no such file.
    pub(super) fn metadata(&self, path: &str) -> Option<Metadata> {
        self.on_disk(path).metadata().ok()
    }

    /// A file that holds one decimal number.
    pub(crate) fn number<T: std::str::FromStr>(&self, path: &str) -> Option<T> {
        self.read(path)?.trim().parse().ok()
    }

    /// A file that holds a list of CPUs, such as `0-3,8`.
    pub(crate) fn cpus(&self, path: &str) -> Option<Vec<u32>> {
        parse_cpu_list(&self.read(path)?)
    }

    /// The names in a folder, sorted; none if it does not exist.
    pub(crate) fn list(&self, folder: &str) -> Vec<String> {
        let mut names: Vec<String> = if let Self::Files(files) = self {
            let prefix = format!("{folder}/");
            let inside = files.range(prefix.clone()..).map_while(|(path, _)| path.strip_prefix(&prefix));
            inside.filter_map(|rest| rest.split('/').next()).map(str::to_owned).collect()
        } else {
            let entries = std::fs::read_dir(self.on_disk(folder)).into_iter().flatten().map_while(Result::ok);
            entries.filter_map(|entry| entry.file_name().into_string().ok()).collect()
        };
        names.order();
        names.dedup();
        names
    }
}

/// Whether a file is a FIFO or a device.
pub(super) fn is_special(file: &Metadata) -> bool {
    !file.is_file() && !file.is_dir()
}

/// Reads the kernel's form of a list of CPUs, such as `0-3,8`.
pub(crate) fn parse_cpu_list(text: &str) -> Option<Vec<u32>> {
    let mut cpus = Vec::new();
    for part in text.split(',').map(str::trim).filter(|part| !part.is_empty()) {
        let (first, last) = part.split_once('-').unwrap_or((part, part));
        let (first, last): (u32, u32) = (first.parse().ok()?, last.parse().ok()?);
        if first > last || last >= MAX_CPUS || cpus.len() > MAX_CPUS as usize {
            return None;
        }
        cpus.extend(first..=last);
    }
    Some(cpus)
}

/// The value of a key of /proc/cpuinfo, for each processor.
pub(crate) fn cpuinfo_values<'a>(cpuinfo: &'a str, key: &'a str) -> impl Iterator<Item = &'a str> {
    let pairs = cpuinfo.lines().filter_map(|line| line.split_once(':'));
    pairs.filter(move |(name, _)| name.trim() == key).map(|(_, value)| value.trim())
}
