//! Finds a target's PMUs: in the host's sysfs, or else among those that its model has.

use std::sync::Arc;

use super::arch::x86;
use super::host::Host;
use super::names::{family_of, is_plain_name};
use super::pmu::Pmu;
use super::target::Target;
use crate::catalog::{Entry, KnownPmu, Model, PmuKind, Tables};
use crate::order::Order;

/// Box numbers need not be contiguous, so without a host any below this is taken.
const MAX_BOX_NUMBER: u32 = 1024;

impl Target {
    /// The names in the host's folder of PMUs.
    fn folders(&self) -> &[String] {
        self.shared.folders.get_or_init(|| {
            let mut names = self.host().map(|host| host.list(Host::PMUS)).unwrap_or_default();
            names.retain(|name| is_plain_name(name));
            names.order_by(|a, b| (family_of(a), a.len(), a).cmp(&(family_of(b), b.len(), b)));
            names
        })
    }

    fn new_pmu(
        &self,
        name: &str,
        kind: PmuKind,
        tables: Tables,
        known: Option<&'static KnownPmu>,
        folders: Vec<String>,
    ) -> Pmu {
        Pmu::new(name, kind, tables, known, &self.shared.platform, folders)
    }

    /// The core PMUs: one, or one for each core type. There is one even where the host has none.
    #[inline]
    pub(crate) fn cores(&self) -> &[Arc<Pmu>] {
        self.shared.cores.get_or_init(|| {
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
        let mut cores = Vec::new();
        for (name, model) in self.cpu_model().architecture().core_pmus(host, self.folders()) {
            let tables = model.map_or(self.shared.platform.tables, Tables::of);
            cores.push(self.new_pmu(
                name,
                PmuKind::Core,
                tables,
                known_core(tables.model(), name),
                vec![name.to_owned()],
            ));
        }
        cores
    }

    fn cores_of_model(&self) -> Vec<Pmu> {
        let known: Vec<_> = if self.cpu_model().is_fallback() && !self.shared.platform.loaded_cores.is_empty() {
            self.shared.platform.loaded_cores.iter().filter_map(|name| KnownPmu::newest(name)).collect()
        } else {
            self.known_pmus().filter(|known| known.kind == PmuKind::Core).collect()
        };
        let core =
            |name: &str, known| self.new_pmu(name, PmuKind::Core, self.shared.platform.tables, known, Vec::new());
        if known.is_empty() {
            return vec![core("cpu", None)];
        }
        known.into_iter().map(|known| core(&known.pmu, Some(known))).collect()
    }

    /// The PMUs that Linux registers on this CPU.
    fn known_pmus(&self) -> impl Iterator<Item = &'static KnownPmu> {
        KnownPmu::of(self.cpu_model()).filter(|known| !known.is_absent_from(&self.shared.platform.cpu))
    }

    /// The PMU that perf would take a name for: `uncore_` is optional, and a name without a number is the whole family.
    /// A PMU that the model has is found even if the host lacks it; see `Pmu::is_present`.
    pub(crate) fn pmu(&self, name: &str) -> Option<Arc<Pmu>> {
        if let Some(core) = self.core_named(name) {
            return Some(Arc::clone(core));
        }
        let mut others = self.shared.others.lock().unwrap_or_else(std::sync::PoisonError::into_inner);
        if let Some(pmu) = others.get(name) {
            return Some(Arc::clone(pmu));
        }
        let found =
            self.find(name).or_else(|| self.find(&format!("uncore_{name}"))).or_else(|| self.find_by_alias(name))?;
        let pmu = Arc::clone(others.entry(found.name().to_owned()).or_insert_with(|| Arc::new(found)));
        others.insert(name.to_owned(), Arc::clone(&pmu));
        Some(pmu)
    }

    fn core_named(&self, name: &str) -> Option<&Arc<Pmu>> {
        // These two never name a core, so they need not wait for sysfs to be read.
        if ["software", "tool"].contains(&name) {
            return None;
        }
        let [core] = self.cores() else { return self.cores().iter().find(|core| core.name() == name) };
        let is_possible_name = !core.is_present() && core.architecture().firmware_may_name_core(name);
        (core.name() == name || core.family() == name || is_possible_name).then_some(core)
    }

    /// A PMU that only another tool's table names, so that nothing is known of its format.
    pub(crate) fn unlisted_pmu(&self, name: &str, kind: PmuKind) -> Arc<Pmu> {
        Arc::new(self.new_pmu(name, kind, self.shared.platform.tables, None, Vec::new()))
    }

    fn find(&self, name: &str) -> Option<Pmu> {
        let software = |kind| Some(self.new_pmu(name, kind, Tables::software(self.cpu_model()), None, Vec::new()));
        match name {
            "software" => return software(PmuKind::Software),
            "tool" => return software(PmuKind::Tool),
            "tracepoint" => return software(PmuKind::Tracepoint),
            _ if x86::CORE_PMUS.contains(&name) => return None,
            _ => {}
        }
        let is_family =
            |known: &&KnownPmu| known.pmu == name || known.pmu == family_of(name) || matches_wildcard(&known.pmu, name);
        let known = self.known_pmus().find(is_family).filter(|known| known.kind != PmuKind::Core);
        let folders: Vec<_> = self.boxes_of(name).cloned().collect();
        let Some(first) = folders.first() else { return self.find_in_model(name, known?) };
        let kind = match known {
            Some(known) => known.kind,
            None if self.read_pmu_file(first, "cpumask").is_some() => PmuKind::Uncore,
            None => PmuKind::Other,
        };
        Some(self.new_pmu(name, kind, self.shared.platform.tables, known, folders))
    }

    /// A PMU of the model's that has no folder of this name, if the name is one that its driver could give.
    fn find_in_model(&self, name: &str, known: &'static KnownPmu) -> Option<Pmu> {
        let modelled = || Some(self.new_pmu(name, known.kind, self.shared.platform.tables, Some(known), Vec::new()));
        if self.host().is_none() && matches_wildcard(&known.pmu, name) {
            return modelled();
        }
        let Some(number) = name.strip_prefix(known.pmu.as_str())?.strip_prefix('_') else { return modelled() };
        if !number.parse().is_ok_and(|number: u32| number < MAX_BOX_NUMBER) {
            return None;
        }
        // The kernel gives no number to the only box of a family, but other tools call it box 0.
        let has_one_box = known.boxes == 1 || self.folders().iter().any(|folder| known.pmu == folder.as_str());
        if has_one_box {
            return if number == "0" { self.find(&known.pmu) } else { None };
        }
        let host_has_other_boxes = self.boxes_of(&known.pmu).next().is_some();
        if host_has_other_boxes { None } else { modelled() }
    }

    fn read_pmu_file(&self, folder: &str, file: &str) -> Option<String> {
        self.host()?.read(&format!("{}/{folder}/{file}", Host::PMUS))
    }

    /// The folders that a name stands for.
    fn boxes_of(&self, name: &str) -> impl Iterator<Item = &String> {
        let is_exact = self.folders().iter().any(|folder| folder == name);
        let pattern = name.contains('*').then(|| glob::Pattern::new(name).ok()).flatten();
        self.folders().iter().filter(move |folder| match &pattern {
            Some(pattern) => pattern.matches(folder),
            None if is_exact => *folder == name,
            None => {
                // Some drivers put the number straight after the name, as in `imx8_ddr0`.
                let may_take_digits = name.ends_with(|c: char| c.is_ascii_alphabetic());
                family_of(folder) == name
                    || (may_take_digits && folder.trim_end_matches(|c: char| c.is_ascii_digit()) == name)
            }
        })
    }

    /// From Sapphire Rapids on, a box also answers to a name such as `uncore_type_6_0`.
    fn find_by_alias(&self, name: &str) -> Option<Pmu> {
        if !name.starts_with("uncore_type_") {
            return None;
        }
        self.folders().iter().find_map(|folder| match self.read_pmu_file(folder, "alias")? {
            alias if alias == name => self.find(folder),
            alias if family_of(&alias) == name => self.find(family_of(folder)),
            _ => None,
        })
    }

    /// Every family: the cores, the model's other PMUs, the host's other PMUs, and `software`.
    pub(crate) fn pmus(&self) -> Vec<Arc<Pmu>> {
        let is_core = |folder: &&String| self.cores().iter().any(|core| core.name() == *folder);
        let of_model = self.known_pmus().filter(|known| known.kind != PmuKind::Core).map(|known| known.pmu.as_str());
        let of_host = self.folders().iter().filter(|folder| !is_core(folder)).map(|folder| family_of(folder));
        let mut names: Vec<&str> = of_model.collect();
        names.extend(of_host);
        names.push("software");

        let mut pmus = self.cores().to_vec();
        for pmu in names.into_iter().filter_map(|name| self.pmu(name)) {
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

    /// Whether the host has a box of this family whose `identifier` file matches a regular expression.
    pub(crate) fn has_system_pmu(&self, name: &str, pattern: &str) -> bool {
        let mut identifiers = self.boxes_of(name).filter_map(|folder| self.read_pmu_file(folder, "identifier"));
        identifiers.any(|identifier| {
            regex_lite::Regex::new(&format!("^(?:{pattern})$")).is_ok_and(|regex| regex.is_match(&identifier))
        })
    }
}

/// What we know of a host's core PMU. If its model has none of that name, the nearest one stands in.
fn known_core(model: Model, name: &str) -> Option<&'static KnownPmu> {
    let cores = || KnownPmu::of(model).filter(|known| known.kind == PmuKind::Core);
    if let Some(known) = cores().find(|known| known.pmu == name) {
        return Some(known);
    }
    if name.starts_with("cpu_") { KnownPmu::newest(name) } else { cores().next() }
}

/// Whether a family is written with a `*`, as `hisi_sccl*_l3c*` is, and takes in this name.
fn matches_wildcard(family: &str, name: &str) -> bool {
    family.contains('*') && glob::Pattern::new(family).is_ok_and(|pattern| pattern.matches(name))
}
