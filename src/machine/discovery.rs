//! Finds a target's PMUs: in the host's sysfs, or else among those that its model has.

use std::sync::Arc;

use super::arch::{arm, x86};
use super::host::Host;
use super::pmu::{Pmu, family_of, is_plain_name};
use super::target::Target;
use crate::catalog::{Architecture, Entry, KnownPmu, Model, PmuKind, Tables};

/// Box numbers need not be contiguous, so without a host any below this is taken.
const MAX_BOX_NUMBER: u32 = 1024;

impl Target {
    /// The names in the host's folder of PMUs.
    fn folders(&self) -> &[String] {
        self.folders.get_or_init(|| {
            let mut names = self.host().map(|host| host.list(Host::PMUS)).unwrap_or_default();
            names.retain(|name| is_plain_name(name));
            names.sort_by(|a, b| (family_of(a), a.len(), a).cmp(&(family_of(b), b.len(), b)));
            names
        })
    }

    fn make(
        &self,
        name: &str,
        kind: PmuKind,
        tables: Tables,
        known: Option<&'static KnownPmu>,
        folders: Vec<String>,
    ) -> Pmu {
        Pmu::new(name, kind, tables, known, &self.platform, folders)
    }

    /// The core PMUs: one, or one for each core type. There is one even where the host has none.
    pub(crate) fn cores(&self) -> &[Arc<Pmu>] {
        self.cores.get_or_init(|| {
            let mut cores = self.cores_of_host();
            if cores.is_empty() {
                cores = self.cores_of_model();
            }
            cores[0].is_only_core = cores.len() == 1 && !cores[0].name().starts_with("cpu_");
            cores.into_iter().map(Arc::new).collect()
        })
    }

    fn cores_of_host(&self) -> Vec<Pmu> {
        let Some(host) = self.host() else { return Vec::new() };
        let core = |name: &str, tables: Tables| {
            let known = || KnownPmu::of(tables.model()).filter(|known| known.kind == PmuKind::Core);
            let known = known().find(|known| known.pmu == name).or_else(|| match name.starts_with("cpu_") {
                true => KnownPmu::newest(name),
                false => known().next(),
            });
            self.make(name, PmuKind::Core, tables, known, vec![name.to_owned()])
        };
        let x86_cores = x86::CORE_PMUS.into_iter().filter(|name| self.folders().iter().any(|folder| folder == name));
        let x86_cores: Vec<_> = x86_cores.map(|name| core(name, self.platform.tables)).collect();
        if !x86_cores.is_empty() || self.cpu_model().architecture() == Architecture::X86 {
            return x86_cores;
        }
        let first_model = arm::midr_of(host, 0).map(|cpu| Model::of(&cpu));
        let arm = self.folders().iter().filter_map(|name| {
            let cpus = host.cpus(&format!("{}/{name}/cpus", Host::PMUS))?;
            let model = cpus.first().and_then(|&cpu| arm::midr_of(host, cpu)).map(|cpu| Model::of(&cpu));
            Some(core(name, model.filter(|_| model != first_model).map_or(self.platform.tables, Tables::of)))
        });
        arm.collect()
    }

    fn cores_of_model(&self) -> Vec<Pmu> {
        let known: Vec<_> = match self.cpu_model().is_fallback() && !self.platform.loaded_cores.is_empty() {
            true => self.platform.loaded_cores.iter().filter_map(|name| KnownPmu::newest(name)).collect(),
            false => self.known().filter(|known| known.kind == PmuKind::Core).collect(),
        };
        let core = |name: &str, known| self.make(name, PmuKind::Core, self.platform.tables, known, Vec::new());
        if known.is_empty() {
            return vec![core("cpu", None)];
        }
        known.into_iter().map(|known| core(&known.pmu, Some(known))).collect()
    }

    fn known(&self) -> impl Iterator<Item = &'static KnownPmu> {
        KnownPmu::of(self.cpu_model()).filter(|known| !known.is_absent_from(&self.platform.cpu))
    }

    /// The PMU that perf would take a name for: `uncore_` is optional, and a name without a number is the whole family.
    /// A PMU that the model has is found even if the host lacks it; see `Pmu::is_present`.
    pub(crate) fn pmu(&self, name: &str) -> Option<Arc<Pmu>> {
        // The name of an Arm core's PMU depends on the firmware, so without sysfs any will do.
        let is_arm_core = |core: &Pmu| !core.is_present() && core.architecture().is_arm() && name.starts_with("armv");
        let is_core = |core: &&Arc<Pmu>| {
            core.name() == name || self.cores().len() == 1 && (core.family() == name || is_arm_core(core))
        };
        if !["software", "tool"].contains(&name)
            && let Some(core) = self.cores().iter().find(is_core)
        {
            return Some(Arc::clone(core));
        }
        let mut others = self.others.lock().unwrap_or_else(std::sync::PoisonError::into_inner);
        if let Some(pmu) = others.get(name) {
            return Some(Arc::clone(pmu));
        }
        let found =
            self.find(name).or_else(|| self.find(&format!("uncore_{name}"))).or_else(|| self.find_by_alias(name))?;
        let pmu = Arc::clone(others.entry(found.name().to_owned()).or_insert_with(|| Arc::new(found)));
        others.insert(name.to_owned(), Arc::clone(&pmu));
        Some(pmu)
    }

    /// A PMU that only another tool's table names, so that nothing is known of its format.
    pub(crate) fn unlisted_pmu(&self, name: &str, kind: PmuKind) -> Arc<Pmu> {
        Arc::new(self.make(name, kind, self.platform.tables, None, Vec::new()))
    }

    fn find(&self, name: &str) -> Option<Pmu> {
        let software = |kind| Some(self.make(name, kind, Tables::software(self.cpu_model()), None, Vec::new()));
        match name {
            "software" => return software(PmuKind::Software),
            "tool" => return software(PmuKind::Tool),
            "tracepoint" => return software(PmuKind::Tracepoint),
            _ if x86::CORE_PMUS.contains(&name) => return None,
            _ => {}
        }
        let is_box_of =
            |family: &str| family.contains('*') && glob::Pattern::new(family).is_ok_and(|own| own.matches(name));
        let known =
            self.known().find(|known| known.pmu == name || known.pmu == family_of(name) || is_box_of(&known.pmu));
        let known = known.filter(|known| known.kind != PmuKind::Core);
        let folders: Vec<_> = self.boxes_of(name).cloned().collect();
        let Some(first) = folders.first() else {
            let known = known?;
            if is_box_of(&known.pmu) && self.platform.host.is_none() {
                return Some(self.make(name, known.kind, self.platform.tables, Some(known), folders));
            }
            let number = name.strip_prefix(known.pmu.as_str())?.strip_prefix('_');
            if number.is_some_and(|number| !number.parse().is_ok_and(|number: u32| number < MAX_BOX_NUMBER)) {
                return None;
            }
            // A family with one box has no number.
            let is_single = self.folders().iter().any(|folder| known.pmu == folder.as_str()) || known.boxes == 1;
            let family_is_present = self.boxes_of(&known.pmu).next().is_some();
            return match number {
                Some("0") if is_single => self.find(&known.pmu),
                Some(_) if is_single || family_is_present => None,
                _ => Some(self.make(name, known.kind, self.platform.tables, Some(known), folders)),
            };
        };
        let has_cpumask =
            || self.host().is_some_and(|host| host.read(&format!("{}/{first}/cpumask", Host::PMUS)).is_some());
        let kind =
            known.map_or_else(|| if has_cpumask() { PmuKind::Uncore } else { PmuKind::Other }, |known| known.kind);
        Some(self.make(name, kind, self.platform.tables, known, folders))
    }

    /// The folders that a name stands for.
    fn boxes_of(&self, name: &str) -> impl Iterator<Item = &String> {
        let is_exact = self.folders().iter().any(|folder| folder == name);
        let pattern = name.contains('*').then(|| glob::Pattern::new(name).ok()).flatten();
        self.folders().iter().filter(move |folder| match &pattern {
            Some(pattern) => pattern.matches(folder),
            None if is_exact => *folder == name,
            None => {
                let numbered = name.ends_with(|c: char| c.is_ascii_alphabetic());
                family_of(folder) == name || numbered && folder.trim_end_matches(|c: char| c.is_ascii_digit()) == name
            }
        })
    }

    /// From Sapphire Rapids on, a box also answers to a name such as `uncore_type_6_0`.
    fn find_by_alias(&self, name: &str) -> Option<Pmu> {
        let host = self.host().filter(|_| name.starts_with("uncore_type_"))?;
        let alias = |folder: &String| host.read(&format!("{}/{folder}/alias", Host::PMUS));
        self.folders().iter().find_map(|folder| match alias(folder)? {
            alias if alias == name => self.find(folder),
            alias if family_of(&alias) == name => self.find(family_of(folder)),
            _ => None,
        })
    }

    /// Every family: the cores, the model's other PMUs, the host's other PMUs, and `software`.
    pub(crate) fn pmus(&self) -> Vec<Arc<Pmu>> {
        let is_core = |folder: &&String| self.cores().iter().any(|core| core.name() == *folder);
        let of_model = self.known().filter(|known| known.kind != PmuKind::Core).map(|known| known.pmu.as_str());
        let of_host = self.folders().iter().filter(|folder| !is_core(folder)).map(|folder| family_of(folder));
        let mut pmus = self.cores().to_vec();
        for pmu in
            of_model.map(|name| -> &str { name }).chain(of_host).chain(["software"]).filter_map(|name| self.pmu(name))
        {
            if !pmus.iter().any(|listed| Arc::ptr_eq(listed, &pmu)) {
                pmus.push(pmu);
            }
        }
        pmus
    }

    /// The PMU of an uncore event, if Linux has one for it.
    pub(crate) fn uncore_pmu_of(&self, entry: Entry) -> Option<Arc<Pmu>> {
        self.pmu(entry.pmu()).filter(|pmu| !pmu.is_core())
    }

    pub(crate) fn has_system_pmu(&self, name: &str, identifier: &str) -> bool {
        let read = |folder| self.host()?.read(&format!("{}/{folder}/identifier", Host::PMUS));
        let matches = |own: String| {
            regex_lite::Regex::new(&format!("^(?:{identifier})$")).is_ok_and(|regex| regex.is_match(&own))
        };
        self.boxes_of(name).filter_map(read).any(matches)
    }
}
