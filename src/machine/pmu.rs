//! A PMU, or a family of boxes that are programmed alike.

use std::borrow::Cow;
use std::sync::{Arc, OnceLock};

use itertools::Either;

use super::arch::ControlBits;
use super::codes::{Coded, Codes, KnownCodes};
use super::format::{Config, Format};
use super::host::Host;
use super::names::{family_of, is_plain_name};
use super::platform::Platform;
use crate::catalog::{Alias, Architecture, Entry, KnownPmu, Model, PmuKind, Tables, alternative_code};

pub(crate) const TYPE_SOFTWARE: u32 = 1;
const TYPE_TRACEPOINT: u32 = 2;
/// Also the type of `cpu` and `cpu_core`.
pub(crate) const TYPE_RAW: u32 = 4;
const TYPE_BREAKPOINT: u32 = 5;

/// One folder of sysfs.
#[derive(Clone, Debug)]
pub(crate) struct PmuBox {
    pub name: String,
    /// None if its `type` file is garbled.
    pub type_id: Option<u32>,
    /// The CPUs to open it on, from `cpus` or `cpumask`; none if any will do.
    pub cpus: Option<Vec<u32>>,
}

pub(crate) struct Pmu {
    name: String,
    family: String,
    kind: PmuKind,
    format: Format,
    tables: Tables,
    architecture: Architecture,
    /// The platform of the target that the PMU belongs to.
    platform: Platform,
    /// Whether `rNNN` goes to this PMU and no other.
    pub(crate) is_only_core: bool,
    known: Option<&'static KnownPmu>,
    host: Option<Arc<Host>>,
    folders: Vec<String>,
    boxes: OnceLock<Vec<PmuBox>>,
    alias_files: OnceLock<Vec<String>>,
    aliases: OnceLock<Vec<Alias>>,
    codes: KnownCodes,
    /// The codes of its architectural and generic events and of its aliases, which `explain::names_of` remembers here.
    pub(crate) common_codes: OnceLock<Vec<Config>>,
}

impl Pmu {
    /// `folders` are its boxes in the host's sysfs. Without any, what we know of the model stands in.
    pub(crate) fn new(
        name: &str,
        kind: PmuKind,
        tables: Tables,
        known: Option<&'static KnownPmu>,
        platform: &Platform,
        folders: Vec<String>,
    ) -> Self {
        let host = if folders.is_empty() { None } else { platform.host.clone() };
        let architecture = tables.model().architecture();
        let architecture = if architecture == Architecture::Unknown {
            Architecture::of_core_pmu(name, &platform.cpu)
        } else {
            architecture
        };
        let published = host.as_deref().map(|host| (host, format!("{}/{}/format", Host::PMUS, folders[0])));
        Self {
            name: name.to_owned(),
            family: known.map_or(family_of(name), |known| known.pmu.as_str()).to_owned(),
            format: Format::new(published, known),
            architecture,
            platform: platform.clone(),
            is_only_core: false,
            boxes: OnceLock::new(),
            alias_files: OnceLock::new(),
            aliases: OnceLock::new(),
            codes: KnownCodes::default(),
            common_codes: OnceLock::new(),
            kind,
            tables,
            known,
            host,
            folders,
        }
    }

    /// As perf takes it: `cpu`, the family `uncore_imc`, or the one box `uncore_imc_3`.
    pub(crate) fn name(&self) -> &str {
        &self.name
    }

    /// Its name in data/: without a box number, `armv8_pmuv3` for any Armv8 core, and `cpu_core` for the P-cores
    /// of a hybrid even where the kernel calls them `cpu`.
    pub(crate) fn family(&self) -> &str {
        &self.family
    }

    pub(crate) fn kind(&self) -> PmuKind {
        self.kind
    }

    pub(crate) fn is_core(&self) -> bool {
        self.kind == PmuKind::Core
    }

    /// Whether its events need no hardware counter.
    pub(crate) fn is_software(&self) -> bool {
        matches!(self.kind, PmuKind::Software | PmuKind::Tool | PmuKind::Tracepoint)
    }

    pub(crate) fn architecture(&self) -> Architecture {
        self.architecture
    }

    pub(crate) fn is_x86_core(&self) -> bool {
        self.is_core() && self.architecture == Architecture::X86
    }

    /// The bits of its registers that the kernel sets itself.
    pub(crate) fn control_bits(&self) -> ControlBits {
        if self.is_core() { self.architecture.control_bits() } else { ControlBits::default() }
    }

    pub(crate) fn platform(&self) -> &Platform {
        &self.platform
    }

    /// Whether `rNNN` goes to this PMU and no other.
    pub(crate) fn is_only_core(&self) -> bool {
        self.is_only_core
    }

    /// Whether it is a core that is `armv8_pmuv3` on one machine and `armv8_cortex_a76` on another, and no host says which.
    pub(crate) fn has_unknown_name(&self) -> bool {
        self.is_only_core && !self.is_present() && self.architecture == Architecture::Arm64 && self.model().is("board")
    }

    /// Whether it is one box of a family.
    pub(crate) fn is_one_box(&self) -> bool {
        !self.is_core() && self.name != self.family
    }

    /// On big.LITTLE each core PMU has a different model.
    pub(crate) fn model(&self) -> Model {
        self.tables.model()
    }

    /// The model that the driver takes it for. A 32-bit kernel drives an Armv8 core as the Armv7 core that it is named after.
    pub(crate) fn model_of_driver(&self) -> Model {
        let named = self.name.strip_prefix("armv7_").and_then(|core| Model::named(&core.replace('_', "-")));
        named.map_or(self.model(), |(model, _)| model)
    }

    pub(crate) fn tables(&self) -> Tables {
        self.tables
    }

    pub(crate) fn format(&self) -> &Format {
        &self.format
    }

    /// Whether the host's sysfs has it.
    pub(crate) fn is_present(&self) -> bool {
        self.host.is_some()
    }

    /// Its folders on the host; none if there is no host or the host lacks it.
    pub(crate) fn boxes(&self) -> &[PmuBox] {
        self.boxes.get_or_init(|| {
            let Some(host) = &self.host else { return Vec::new() };
            let read = |name: &String| {
                let path = |file| format!("{}/{name}/{file}", Host::PMUS);
                let cpus = host.cpus(&path(if self.is_core() { "cpus" } else { "cpumask" }));
                PmuBox { name: name.clone(), type_id: host.number(&path("type")), cpus }
            };
            self.folders.iter().map(read).collect()
        })
    }

    /// How many boxes it stands for: the host's, or else the most that one socket of the model has.
    pub(crate) fn box_count(&self) -> usize {
        match self.known {
            Some(known) if !self.is_present() && !self.is_one_box() => known.boxes as usize,
            _ => self.folders.len().max(1),
        }
    }

    /// The `type` of a `perf_event_attr`, if it has just one and that is known.
    pub(crate) fn type_id(&self) -> Option<u32> {
        match (self.kind, self.name.as_str()) {
            (PmuKind::Software, _) => Some(TYPE_SOFTWARE),
            (PmuKind::Tracepoint, _) => Some(TYPE_TRACEPOINT),
            (_, "cpu" | "cpu_core") => Some(TYPE_RAW),
            (_, "breakpoint") => Some(TYPE_BREAKPOINT),
            _ if self.folders.len() == 1 => self.boxes()[0].type_id,
            _ => None,
        }
    }

    /// A file of its first box, such as `caps/max_precise`.
    pub(crate) fn read(&self, file: &str) -> Option<String> {
        self.host.as_ref()?.read(&format!("{}/{}/{file}", Host::PMUS, self.folders[0]))
    }

    /// The events in its events/ folder.
    pub(crate) fn aliases(&self) -> &[Alias] {
        self.aliases.get_or_init(|| match &self.host {
            Some(_) => self.alias_files().iter().filter_map(|name| self.read_alias(name)).collect(),
            None => Alias::built_in(self.model(), &self.family).collect(),
        })
    }

    /// One of its aliases, without reading the others.
    pub(crate) fn alias(&self, name: &str) -> Option<Alias> {
        if self.host.is_some() && self.aliases.get().is_none() {
            return self.read_alias(self.alias_files().iter().find(|file| file.eq_ignore_ascii_case(name))?);
        }
        self.aliases().iter().find(|alias| alias.name.eq_ignore_ascii_case(name)).cloned()
    }

    /// Whether the name of an alias alone would mean another PMU's too, as `c6-residency` does. The cores' come first.
    pub(crate) fn shares_alias(&self, name: &str) -> bool {
        !self.is_core() && Alias::families_with(self.model(), name).any(|family| family != self.family)
    }

    /// Whether an alias gives a level, and not a sum over time.
    pub(crate) fn is_level(&self, alias: &str) -> bool {
        self.read(&format!("events/{alias}.snapshot")).is_some_and(|flag| flag != "0")
    }

    fn alias_files(&self) -> &[String] {
        self.alias_files.get_or_init(|| {
            let Some(host) = &self.host else { return Vec::new() };
            let mut files = host.list(&format!("{}/{}/events", Host::PMUS, self.folders[0]));
            let is_attribute =
                |file: &str| [".scale", ".unit", ".per-pkg", ".snapshot"].iter().any(|end| file.ends_with(end));
            files.retain(|file| is_plain_name(file) && !is_attribute(file));
            files
        })
    }

    /// A garbled scale makes the terms unreadable too, so that no wrong number follows from it.
    fn read_alias(&self, name: &str) -> Option<Alias> {
        let terms = self.read(&format!("events/{name}"))?;
        let scale = self.read(&format!("events/{name}.scale")).map_or(Some(1.0), |text| text.parse::<f64>().ok());
        let scale = scale.filter(|scale| scale.is_finite() && *scale > 0.0);
        Some(Alias {
            name: name.to_owned().into(),
            terms: if scale.is_some() { terms.into() } else { Cow::Borrowed("") },
            scale: scale.unwrap_or(1.0),
            unit: self.read(&format!("events/{name}.unit")).unwrap_or_default().into(),
        })
    }

    /// Whether an event of the vendor's table can be on this PMU.
    #[inline]
    pub(crate) fn has(&self, entry: Entry) -> bool {
        match entry.pmu() {
            "" => self.is_core(),
            pmu if pmu == self.family || pmu == self.name => true,
            pmu => !self.is_core() && pmu.starts_with(&self.name) && family_of(pmu) == self.name,
        }
    }

    /// Its events in the vendor's table.
    pub(crate) fn entries(&self) -> impl Iterator<Item = Entry> {
        let tables = self.tables;
        let entries =
            if self.is_core() { Either::Left(tables.core_entries()) } else { Either::Right(tables.entries()) };
        entries.filter(|&entry| self.has(entry))
    }

    fn code_finder(&self) -> Codes<'_, impl Fn(Entry) -> bool> {
        let (known, format, tables) = (&self.codes, &self.format, self.tables);
        Codes {
            known,
            format,
            tables,
            common_tables: self.common_tables(),
            is_core: self.is_core(),
            is_on_pmu: |entry| self.has(entry),
        }
    }

    /// Its events with their codes, sorted by code. On Arm, the common events that the core's table lacks too.
    pub(crate) fn codes(&self) -> &[Coded] {
        self.code_finder().all()
    }

    /// Some of `codes`, among which is each event that has the event number of a config, on either offcore register.
    pub(crate) fn codes_numbered_like(&self, config: u64) -> Arc<[Coded]> {
        self.code_finder().numbered_like(config)
    }

    /// One of its events that take `offcore_rsp`, with a code for the second offcore register if any has one.
    pub(crate) fn offcore_entry(&self) -> Option<Entry> {
        self.code_finder().offcore().example
    }

    /// The vendor's entries that have a code, those that are not deprecated first.
    pub(crate) fn entries_with_code(&self, config: &Config) -> Vec<Entry> {
        let with_code = |config: &Config| -> Vec<_> {
            let codes = self.codes_numbered_like(config[0]);
            let from = &codes[codes.partition_point(|(code, _)| code < config)..];
            from.iter().take_while(|(code, _)| code == config).map(|&(_, entry)| entry).collect()
        };
        let exact = with_code(config);
        if !exact.is_empty() {
            return exact;
        }
        if let Some(alternative) = self.alternative_code(config[0]) {
            let mut config = *config;
            config[0] = alternative;
            return with_code(&config);
        }
        let is_second_code = |(code, entry): &&(Config, Entry)| {
            code[1] == config[1] && entry.on_second_offcore_register(*code) == Some(*config)
        };
        self.codes_numbered_like(config[0]).iter().filter(is_second_code).map(|&(_, entry)| entry).collect()
    }

    /// The config that Linux may use in place of this one, to get another counter.
    pub(crate) fn alternative_code(&self, config: u64) -> Option<u64> {
        if self.is_core() { alternative_code(self.model(), config) } else { None }
    }

    /// For a core, the events that its architecture defines for all of them.
    pub(crate) fn common_tables(&self) -> Option<Tables> {
        if self.is_core() { self.architecture.common_tables(self.model()) } else { None }
    }
}

impl std::fmt::Debug for Pmu {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        f.write_str(&self.name)
    }
}
