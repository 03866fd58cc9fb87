//! The `#constants` of formulas: facts about the machine and the run.

use std::cell::RefCell;
use std::collections::{BTreeSet, HashMap};

use crate::diagnostic::{Code, Diagnostic, listed};
use crate::machine::{Host, Target, cpuid, cpuinfo_values};
use crate::table::number;

const CPUS: &str = "sys/devices/system/cpu";
const NAMES: [&str; 12] = [
    "smt_on",
    "core_wide",
    "target_cpu",
    "has_pmem",
    "num_cpus",
    "num_cpus_online",
    "num_cores",
    "num_dies",
    "num_packages",
    "slots",
    "system_tsc_freq",
    Constants::BOXES,
];

/// Each is read from the host when a formula first asks for it.
#[derive(Clone)]
pub(crate) struct Constants<'a> {
    target: &'a Target,
    given: HashMap<String, f64>,
    /// Whether the counters watch CPUs, not a program.
    pub on_cpus: bool,
    read: RefCell<HashMap<String, Option<f64>>>,
}

impl<'a> Constants<'a> {
    /// Stands in for `source_count(...)` where there is no host to count boxes on.
    pub(crate) const BOXES: &'static str = "source_count";

    pub(crate) fn new(target: &'a Target) -> Self {
        Self { target, given: HashMap::new(), on_cpus: false, read: RefCell::default() }
    }

    pub(super) fn is_name(name: &str) -> bool {
        NAMES.contains(&name)
    }

    /// Takes the user's `NAME=VALUE`.
    pub(crate) fn define(&mut self, definition: &str) -> Result<(), Diagnostic> {
        let (name, value) = definition.split_once('=').unwrap_or((definition, ""));
        let name = name.trim().trim_start_matches('#').to_ascii_lowercase();
        if !Self::is_name(&name) {
            let help = format!("the constants are {}", listed(NAMES, NAMES.len()));
            return Err(Diagnostic::error(Code::Usage, format!("formulas have no constant `{name}`")).with_help(help));
        }
        let value = value.trim().parse().ok().filter(|value: &f64| value.is_finite() && *value >= 0.0);
        let value =
            value.ok_or_else(|| Diagnostic::error(Code::Usage, format!("give {name} a number, as in {name}=2")))?;
        self.given.insert(name, value);
        Ok(())
    }

    /// Follows the planner's flag, unless the constant is defined outright.
    pub(crate) fn set_smt(&mut self, is_on: bool) {
        self.given.entry("smt_on".to_owned()).or_insert(f64::from(is_on));
    }

    pub(crate) fn get(&self, name: &str) -> Option<f64> {
        if let Some(&value) = self.given.get(name) {
            return Some(value);
        }
        match name {
            "smt_on" => Some(f64::from(self.target.smt().unwrap_or(true))),
            "core_wide" => Some(f64::from(self.on_cpus || self.get("smt_on") == Some(0.0))),
            "target_cpu" => Some(f64::from(self.on_cpus)),
            "has_pmem" if self.target.host().is_none() => Some(0.0),
            _ => *self.read.borrow_mut().entry(name.to_owned()).or_insert_with(|| self.of_host(name)),
        }
    }

    /// Says which of these constants are only assumed, and which are not known.
    pub(crate) fn doubts(&self, names: &BTreeSet<String>) -> Vec<Diagnostic> {
        let doubt = |name: &String| match name.as_str() {
            _ if self.given.contains_key(name) => None,
            "core_wide" if self.on_cpus || names.contains("smt_on") || self.given.contains_key("smt_on") => None,
            "smt_on" | "core_wide" if self.target.smt().is_none() => Some(
                Diagnostic::note(Code::AssumedConstant, "the formulas assume that SMT is on")
                    .with_help("if it is off, add --constant smt_on=0"),
            ),
            "has_pmem" if self.target.host().is_none() => Some(
                Diagnostic::note(Code::AssumedConstant, "the formulas assume that there is no persistent memory")
                    .with_help("if there is, add --constant has_pmem=1"),
            ),
            _ if self.get(name).is_some() => None,
            _ => Some(
                Diagnostic::note(Code::UnknownConstant, format!("the formulas need {name}, a fact about the machine"))
                    .with_help(format!("give --host with a snapshot of it, or --constant {name}=NUMBER")),
            ),
        };
        names.iter().filter_map(doubt).collect()
    }

    fn of_host(&self, name: &str) -> Option<f64> {
        let host = self.target.host()?;
        let online = || host.cpus(&format!("{CPUS}/online"));
        let distinct = |files: &[&str]| {
            let id = |cpu: u32, file: &&str| host.read(&format!("{CPUS}/cpu{cpu}/topology/{file}"));
            let ids = online()?.into_iter().map(|cpu| files.iter().map(|file| id(cpu, file)).collect::<Vec<_>>());
            let ids: BTreeSet<_> = ids.collect();
            ids.iter().all(|ids| ids[0].is_some()).then_some(ids.len())
        };
        let count = match name {
            "num_cpus_online" => online()?.len(),
            "num_cpus" => host.cpus(&format!("{CPUS}/present")).or_else(online)?.len(),
            "num_cores" => distinct(&["thread_siblings_list"])?,
            "num_dies" => distinct(&["physical_package_id", "die_id"])?,
            "num_packages" => distinct(&["physical_package_id"])?,
            "has_pmem" => host.list("sys/firmware/acpi/tables").iter().filter(|table| *table == "NFIT").count(),
            "slots" => number(&self.target.cores()[0].read("caps/slots")?)? as usize,
            "system_tsc_freq" => return tsc_frequency(host),
            _ => return None,
        };
        (count > 0 || name == "has_pmem").then_some(count as f64)
    }
}

/// In hertz. Older parts have it only in their name: `Xeon(R) Gold 6148 CPU @ 2.40GHz`.
fn tsc_frequency(host: &Host) -> Option<f64> {
    if let Some(hertz) = cpuid::read(host, cpuid::TSC_HERTZ).and_then(|text| text.parse().ok()) {
        return Some(hertz);
    }
    let cpuinfo = host.read("proc/cpuinfo")?;
    let (_, speed) = cpuinfo_values(&cpuinfo, "model name").next()?.rsplit_once('@')?;
    speed.trim().strip_suffix("GHz")?.parse::<f64>().ok().map(|gigahertz| gigahertz * 1e9)
}
