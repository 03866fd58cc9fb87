//! A host as one JSON file. docs/formats.md describes the format.
//!
//! Only the files named here are copied, and of the larger ones only the lines named here. That is what keeps host names,
//! user names and serial numbers out.

use std::collections::BTreeMap;
use std::io::Read;

use encoding_rs_io::DecodeReaderBytesBuilder;
use serde::{Deserialize, Serialize};

use super::arch::arm;
use super::cpuid;
use super::host::Host;
use super::pmu::Pmu;
use super::release::{RELEASE, anonymous_release};
use super::target::Target;
use crate::diagnostic::{Code, Diagnostic};

/// Every later release must go on reading this format.
const FORMAT: u64 = 1;
const MAX_BYTES: u64 = 16 << 20;

/// `*` is any name, and `name#` is that name followed by a number.
const COPIED: &str = "\
    proc/sys/kernel/perf_event_paranoid proc/sys/kernel/nmi_watchdog run/systemd/container
    sys/hypervisor/type sys/class/dmi/id/sys_vendor sys/firmware/devicetree/base/compatible
    sys/devices/system/cpu/online sys/devices/system/cpu/possible sys/devices/system/cpu/present
    sys/devices/system/cpu/smt/active sys/devices/system/cpu/smt/control
    sys/devices/system/cpu/cpu#/regs/identification/midr_el1
    sys/devices/system/cpu/cpu#/topology/physical_package_id sys/devices/system/cpu/cpu#/topology/die_id
    sys/devices/system/cpu/cpu#/topology/core_id sys/devices/system/cpu/cpu#/topology/thread_siblings_list
    sys/devices/system/cpu/cpu0/cache/index#/level sys/devices/system/cpu/cpu0/cache/index#/type
    sys/devices/system/cpu/cpu0/cache/index#/size sys/devices/system/cpu/cpu0/cache/index#/coherency_line_size
    sys/devices/system/cpu/cpu0/cache/index#/shared_cpu_list sys/devices/system/node/node#/cpulist";
/// The same, under each PMU's folder.
const COPIED_OF_PMU: &str = "type alias identifier cpus cpumask allow_tsx_force_abort format/* events/* caps/*";
/// Only the fact that these exist is kept.
const MARKERS: [&str; 3] = [".dockerenv", "run/.containerenv", "sys/firmware/acpi/tables/NFIT"];
const CPUINFO_KEYS: &str = "processor,vendor_id,cpu family,model,model name,stepping,physical id,siblings,core id,\
    cpu cores,flags,Features,CPU implementer,CPU architecture,CPU variant,CPU part,CPU revision,\
    cpu,revision,isa,uarch,mvendorid,marchid,mimpid";
/// The rest of s390's /proc/sysinfo holds the machine's serial number and the names of its partitions.
const SYSINFO_KEYS: &str = "Manufacturer,Type";
const SERVICE_LEVEL_KEYS: &str = "CPU-MF";
const STATUS_KEYS: &str = "CapEff,Seccomp";
/// The files of which only the lines with some keys are kept.
const FILTERED: [(&str, &str); 4] = [
    ("proc/cpuinfo", CPUINFO_KEYS),
    ("proc/self/status", STATUS_KEYS),
    ("proc/sysinfo", SYSINFO_KEYS),
    ("proc/service_levels", SERVICE_LEVEL_KEYS),
];
const UID_MAP: &str = "proc/self/uid_map";

/// The files of a host that any command needs.
#[derive(Debug, Serialize, Deserialize)]
pub struct Snapshot {
    format: u64,
    files: BTreeMap<String, String>,
}

impl Target {
    /// A copy of its host, which [`TargetBuilder::host`](crate::TargetBuilder::host) opens on any machine.
    ///
    /// # Errors
    /// If the target is only a CPU model, or its host has none of Linux's files.
    ///
    /// ```no_run
    /// std::fs::write("host.json", pmuevt::Target::this_host().snapshot()?.to_json())?;
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn snapshot(&self) -> Result<Snapshot, Diagnostic> {
        let Some(host) = self.host() else {
            let message = "a snapshot needs a machine, but --cpu or PMUEVT_CPU names only a model";
            return Err(
                Diagnostic::error(Code::Usage, message).with_help("for this machine:\n  pmuevt snapshot --host /")
            );
        };
        let snapshot = Snapshot::of(host);
        if snapshot.is_empty() {
            let message = "the host has none of the files of Linux's /proc and /sys that a snapshot holds";
            return Err(Diagnostic::error(Code::Usage, message));
        }
        Ok(snapshot)
    }
}

impl Snapshot {
    /// The text to save, with each file on its own line. It holds no host name, user name or serial number.
    pub fn to_json(&self) -> String {
        serde_json::to_string_pretty(self).expect("a snapshot has only strings as keys")
    }

    pub(crate) fn of(host: &Host) -> Self {
        let mut files: BTreeMap<_, _> =
            copied_paths(host).filter_map(|path| Some((path.clone(), host.read(&path)?))).collect();

        let mut keep = |path: &str, text: Option<String>| files.extend(text.map(|text| (path.to_owned(), text)));
        for (path, keys) in FILTERED {
            keep(path, host.read(path).map(|text| only_keys(&text, keys)));
        }
        for path in MARKERS {
            let (folder, name) = path.rsplit_once('/').unwrap_or(("", path));
            // Only root may read an ACPI table, but anyone may list it.
            let exists = host.read(path).is_some() || host.list(folder).iter().any(|listed| listed == name);
            keep(path, exists.then(String::new));
        }
        for path in cpuid::ALL {
            keep(path, cpuid::read(host, path));
        }
        keep(RELEASE, anonymous_release(host));
        keep(UID_MAP, in_user_namespace(host).then(String::new));
        Self { format: FORMAT, files }
    }

    /// The files that describe some PMUs, and the cores of an Arm machine.
    pub(crate) fn files_of(host: &Host, pmus: &[&Pmu]) -> BTreeMap<String, String> {
        let mut paths = Vec::new();
        for pmu in pmus {
            for (position, pmu_box) in pmu.boxes().iter().enumerate() {
                // The format and the events of a family are read from its first box.
                let patterns = if position == 0 { COPIED_OF_PMU } else { "type" };
                let folder = format!("{}/{}", Host::PMUS, pmu_box.name);
                paths.extend(patterns.split(' ').flat_map(|pattern| expand(host, &format!("{folder}/{pattern}"))));
            }
        }
        let mut files: BTreeMap<_, _> =
            paths.into_iter().filter_map(|path| Some((path.clone(), host.read(&path)?))).collect();
        let cores = pmus.iter().filter(|pmu| pmu.is_core()).flat_map(|pmu| pmu.boxes());
        for &cpu in cores.filter_map(|core| core.cpus.as_ref()?.first()) {
            let path = format!("sys/devices/system/cpu/cpu{cpu}/regs/identification/midr_el1");
            files.extend(arm::midr_of(host, cpu).map(|id| (path, id.to_string())));
        }
        files
    }

    pub(crate) fn is_empty(&self) -> bool {
        !self.files.keys().any(|path| path.starts_with("proc/") || path.starts_with("sys/"))
    }
}

fn copied_paths(host: &Host) -> impl Iterator<Item = String> {
    let of_pmus = COPIED_OF_PMU.split(' ').map(|pattern| format!("{}/*/{pattern}", Host::PMUS));
    COPIED.split_whitespace().map(str::to_owned).chain(of_pmus).flat_map(|pattern| expand(host, &pattern))
}

/// The files whose text a snapshot keeps in whole or in part. The host may lack some.
pub(super) fn paths(host: &Host) -> impl Iterator<Item = String> {
    let others = FILTERED.into_iter().map(|(path, _)| path).chain([RELEASE, UID_MAP]).chain(cpuid::ALL);
    others.map(str::to_owned).chain(copied_paths(host))
}

/// Whether the user ids differ from the kernel's. The map itself names the user, so a snapshot keeps it empty.
pub(crate) fn in_user_namespace(host: &Host) -> bool {
    host.read(UID_MAP).is_some_and(|map| !map.split_whitespace().eq(["0", "0", "4294967295"]))
}

/// Reads a snapshot, however it was saved.
pub(crate) fn parse(file: impl Read) -> Result<Host, Diagnostic> {
    #[derive(Deserialize)]
    struct Header {
        format: u64,
    }

    let mut bytes = Vec::new();
    let decoded = DecodeReaderBytesBuilder::new().strip_bom(true).build(file);
    let unreadable = |error: std::io::Error| Diagnostic::error(Code::UnreadableFile, error.to_string());
    decoded.take(MAX_BYTES + 1).read_to_end(&mut bytes).map_err(unreadable)?;
    if bytes.len() as u64 > MAX_BYTES {
        return Err(Diagnostic::error(Code::TooLong, "the file is larger than a snapshot's limit of 16 MiB"));
    }
    match serde_json::from_slice::<Header>(&bytes).map_err(|error| damaged(&bytes, &error))?.format {
        FORMAT => {}
        newer @ 2.. => {
            let message = format!("the snapshot is in format {newer}, and this pmuevt reads only format {FORMAT}");
            return Err(Diagnostic::error(Code::NewerSnapshot, message).with_help("upgrade pmuevt on this machine"));
        }
        other => return Err(bad_snapshot(format!("there is no snapshot format {other}"))),
    }
    let snapshot: Snapshot = serde_json::from_slice(&bytes).map_err(|error| damaged(&bytes, &error))?;
    if snapshot.is_empty() {
        return Err(bad_snapshot("the snapshot holds no file of proc/ or sys/".to_owned()));
    }
    Ok(Host::Files(snapshot.files))
}

fn damaged(bytes: &[u8], error: &serde_json::Error) -> Diagnostic {
    bad_snapshot(match bytes.trim_ascii_start().first() {
        None => "the file is empty".to_owned(),
        Some(b'{') if error.is_eof() => format!("the snapshot is cut short, at line {}", error.line()),
        Some(b'{') => format!("the file is not a snapshot, or is damaged: {error}"),
        Some(_) => "the file is not a snapshot".to_owned(),
    })
}

fn bad_snapshot(message: String) -> Diagnostic {
    Diagnostic::error(Code::BadSnapshot, message)
        .with_help("make one on the host itself:\n  pmuevt snapshot > host.json")
}

/// The paths on the host that a pattern of `COPIED` may stand for.
fn expand(host: &Host, pattern: &str) -> Vec<String> {
    let mut parts = pattern.split('/');
    let mut paths = vec![parts.next().unwrap_or_default().to_owned()];
    for part in parts {
        let mut longer = Vec::new();
        for folder in paths {
            longer.extend(names_matching(host, &folder, part).iter().map(|name| format!("{folder}/{name}")));
        }
        paths = longer;
    }
    paths
}

/// The names in a folder that one part of a pattern stands for.
fn names_matching(host: &Host, folder: &str, part: &str) -> Vec<String> {
    if part == "*" {
        return host.list(folder);
    }
    let Some(stem) = part.strip_suffix('#') else { return vec![part.to_owned()] };
    let mut names = host.list(folder);
    names.retain(|name| name.strip_prefix(stem).is_some_and(|number| number.parse::<u32>().is_ok()));
    names
}

/// The `key: value` lines with these keys, and the blank lines between them.
fn only_keys(text: &str, keys: &str) -> String {
    let wanted = |line: &&str| {
        line.split_once(':').map_or(line.is_empty(), |(name, _)| keys.split(',').any(|key| key == name.trim()))
    };
    text.lines().filter(wanted).collect::<Vec<_>>().join("\n").trim_end().to_owned()
}
