//! The `#constants` of formulas: facts about the machine and the run.

use std::collections::{BTreeMap, HashSet};
use std::sync::{Arc, OnceLock};

use indexmap::IndexSet;
use itertools::Itertools;
use strum::{EnumCount, VariantNames};

use crate::catalog::sheet;
use crate::diagnostic::{Code, Diagnostic, listed};
use crate::machine::{CpuGroup, Host, Pmu, Target, cpuid, cpuinfo_values};
use crate::record::{Coverage, Sample, Setup};
use crate::table::midr::without_revision;
use crate::table::{CpuId, number};

/// `SmtOn` is `#smt_on` in a formula.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, EnumCount, VariantNames, strum::EnumString, strum::IntoStaticStr)]
#[strum(serialize_all = "snake_case")]
pub(super) enum Constant {
    SmtOn,
    /// Whether the counts cover every thread of each core.
    CoreWide,
    /// Whether the counters watch CPUs, and not a program.
    TargetCpu,
    HasPmem,
    NumCpus,
    NumCpusOnline,
    NumCores,
    NumDies,
    NumPackages,
    /// The width of an Arm core's pipeline.
    Slots,
    SystemTscFreq,
    /// Stands in for `source_count(...)` where there is no host to count boxes on.
    SourceCount,
    /// From `peaks`: the double-precision GFLOP/s and the DRAM bytes per second, of all cores and of one.
    PeakGflops,
    PeakBandwidth,
    CorePeakGflops,
    CorePeakBandwidth,
}

impl Constant {
    fn named(name: &str) -> Option<Self> {
        name.trim().trim_start_matches('#').to_ascii_lowercase().parse().ok()
    }

    pub(super) fn name(self) -> &'static str {
        self.into()
    }

    pub(super) fn is_peak(self) -> bool {
        matches!(self, Self::PeakGflops | Self::PeakBandwidth | Self::CorePeakGflops | Self::CorePeakBandwidth)
    }
}

struct SlotsRow {
    midr: u32,
    slots: u32,
}

static SLOTS: &[SlotsRow] = sheet!("recipes/slots");

/// The constants' values on one target.
#[derive(Clone)]
pub(crate) struct Constants {
    pub(super) target: Target,
    pub coverage: Coverage,
    defined: [Option<f64>; Constant::COUNT],
    /// How many boxes each uncore PMU had, where a saved run says that.
    saved_boxes: Arc<BTreeMap<String, usize>>,
    /// Each is read when a formula first asks for it. Copies share what has been read.
    from_host: Arc<[OnceLock<Option<f64>>; Constant::COUNT]>,
    topology: Arc<OnceLock<Option<Vec<CpuGroup>>>>,
}

impl Target {
    /// A copy with a fact about the machine that formulas need, as the command's `--constant` gives one.
    ///
    /// ```
    /// let server = pmuevt::Target::for_cpu("skx")?.with_constant("smt_on", 0.0)?;
    /// assert_eq!((server.constant("smt_on"), server.constant("num_packages")), (Some(0.0), None));
    /// # Ok::<(), pmuevt::Diagnostic>(())
    /// ```
    ///
    /// # Errors
    /// If formulas have no such constant, or the value is negative or not a number.
    pub fn with_constant(&self, name: &str, value: f64) -> Result<Self, Diagnostic> {
        let Some(name) = Constant::named(name).map(Constant::name) else {
            let help = format!("the constants are {}", listed(Constant::VARIANTS, Constant::COUNT));
            return Err(Diagnostic::error(Code::Usage, format!("formulas have no constant `{name}`")).with_help(help));
        };
        if !value.is_finite() || value < 0.0 {
            return Err(Diagnostic::error(Code::Usage, format!("give {name} a number, as in {name}=2")));
        }
        let mut target = self.clone();
        target.given_constants.insert(name, value);
        Ok(target)
    }

    /// The value that formulas take for a constant such as `num_packages`, if it is known or assumed.
    pub fn constant(&self, name: &str) -> Option<f64> {
        Constants::new(self).get(Constant::named(name)?)
    }
}

impl Constants {
    pub(crate) fn new(target: &Target) -> Self {
        let mut defined = [None; Constant::COUNT];
        for (name, &value) in &target.given_constants {
            let constant = Constant::named(name).expect("only known names are kept");
            if !constant.is_peak() || foreign_peaks(target).is_none() {
                defined[constant as usize] = Some(value);
            }
        }
        let (saved_boxes, from_host, topology) = Default::default();
        Self { target: target.clone(), coverage: Coverage::Tasks, defined, saved_boxes, from_host, topology }
    }

    /// Those of a run. What the user has given holds over what the run says, and that over the target's host.
    pub(crate) fn of_run(target: &Target, setup: &Setup) -> Self {
        let mut constants = Self::new(target);
        for (name, &value) in &setup.constants {
            if let Some(constant) = Constant::named(name) {
                constants.defined[constant as usize].get_or_insert(value);
            }
        }
        if !setup.topology.is_empty() {
            constants.topology = Arc::new(Some(setup.topology.clone()).into());
        }
        Self { saved_boxes: Arc::new(setup.boxes.clone()), ..constants }
    }

    /// Those that were given or that the host has, by name. What is only assumed is left out.
    pub(crate) fn known(&self) -> BTreeMap<String, f64> {
        let known = |constant: Constant| match constant {
            _ if self.is_defined(constant) => self.get(constant),
            Constant::SmtOn => self.target.smt().map(f64::from),
            _ => self.read_from_host(constant),
        };
        let all = Constant::VARIANTS.iter().filter_map(|name| Constant::named(name));
        all.filter_map(|constant| Some((constant.name().to_owned(), known(constant)?))).collect()
    }

    /// How many boxes a PMU has on the machine, if that is known.
    pub(super) fn boxes_of(&self, pmu: &Pmu) -> Option<usize> {
        self.saved_boxes.get(pmu.name()).copied().or_else(|| pmu.is_present().then(|| pmu.box_count()))
    }

    /// Whether SMT is only assumed to be on.
    pub(super) fn assumes_smt(&self) -> bool {
        !self.is_defined(Constant::SmtOn) && self.target.smt().is_none()
    }

    /// A copy that follows a plan's condition on SMT, unless `smt_on` is defined outright.
    pub(crate) fn with_smt(&self, is_on: Option<bool>) -> Self {
        let mut constants = self.clone();
        let smt_on = &mut constants.defined[Constant::SmtOn as usize];
        *smt_on = smt_on.or(is_on.map(f64::from));
        constants
    }

    pub(crate) fn with_coverage(&self, coverage: Coverage) -> Self {
        Self { coverage, ..self.clone() }
    }

    /// A copy that takes the sockets and dies from counts that are split by them, if nothing else gives their number.
    pub(super) fn with_parts_of(&self, sample: &Sample) -> Self {
        let mut constants = self.clone();
        let dies = sample.rows.iter().filter_map(|row| Some((row.place.socket?, row.place.die))).unique().collect_vec();
        if dies.is_empty() || !sample.run.ids.is_empty() || sample.is_cut {
            return constants;
        }
        let packages = dies.iter().unique_by(|(socket, _)| socket).count();
        for (constant, count) in [(Constant::NumPackages, packages), (Constant::NumDies, dies.len())] {
            if self.get(constant).is_none() {
                constants.defined[constant as usize] = Some(count as f64);
            }
        }
        constants
    }

    /// None unless the run or the host says where each CPU is.
    pub(crate) fn topology(&self) -> Option<&[CpuGroup]> {
        self.topology.get_or_init(|| self.target.host()?.cpu_groups()).as_deref()
    }

    pub(super) fn get(&self, constant: Constant) -> Option<f64> {
        if self.is_defined(constant) {
            return self.defined[constant as usize];
        }
        match constant {
            Constant::SmtOn => Some(f64::from(self.target.smt().unwrap_or(true))),
            Constant::CoreWide => {
                Some(f64::from(self.coverage == Coverage::WholeCores || self.get(Constant::SmtOn) == Some(0.0)))
            }
            Constant::TargetCpu => Some(f64::from(self.coverage != Coverage::Tasks)),
            Constant::HasPmem if self.target.host().is_none() => Some(0.0),
            Constant::Slots => *self.from_host[constant as usize]
                .get_or_init(|| self.read_from_host(constant).or_else(|| slots_of(self.target.cpu()))),
            _ => *self.from_host[constant as usize].get_or_init(|| self.read_from_host(constant)),
        }
    }

    fn is_defined(&self, constant: Constant) -> bool {
        self.defined[constant as usize].is_some()
    }

    /// Says which of the constants that some formulas use are only assumed, and which are not known.
    pub(super) fn notes(&self, used: &IndexSet<Constant>) -> Vec<Diagnostic> {
        // `core_wide` rests on an assumption only through `smt_on`, whose note is given once.
        let is_core_wide_covered = self.coverage == Coverage::WholeCores
            || used.contains(&Constant::SmtOn)
            || self.is_defined(Constant::SmtOn);
        let mut notes = Vec::new();
        for &constant in used {
            let name = constant.name();
            if constant == Constant::SystemTscFreq && self.get(constant) == Some(0.0) {
                let message = format!("{name} is given as 0, so the figures that use it are wrong");
                let warning = Diagnostic::warning(Code::UnknownConstant, message);
                notes.push(warning.with_help(format!("add --constant {name}=HERTZ")));
            }
            let (code, message, help) = match constant {
                _ if self.is_defined(constant) => continue,
                Constant::CoreWide if is_core_wide_covered => continue,
                Constant::SmtOn | Constant::CoreWide if self.target.smt().is_none() => (
                    Code::AssumedConstant,
                    "the formulas assume that SMT is on".to_owned(),
                    "if it is off, add --constant smt_on=0, or use a snapshot of the machine".to_owned(),
                ),
                Constant::HasPmem if self.target.host().is_none() => (
                    Code::AssumedConstant,
                    "the formulas assume that there is no persistent memory".to_owned(),
                    "if there is, add --constant has_pmem=1, or use a snapshot of the machine".to_owned(),
                ),
                _ if self.get(constant).is_some() || constant.is_peak() => continue,
                _ => (
                    Code::UnknownConstant,
                    format!("the formulas need {name}, a fact about the machine"),
                    format!("use a snapshot of it, or add --constant {name}=NUMBER"),
                ),
            };
            notes.push(Diagnostic::note(code, message).with_help(help));
        }
        notes
    }

    fn read_from_host(&self, constant: Constant) -> Option<f64> {
        let host = self.target.host()?;
        let count = match constant {
            Constant::NumCpusOnline => host.online_cpus()?.len(),
            Constant::NumCpus => host.present_cpus()?.len(),
            Constant::NumCores => {
                let siblings = host.online_cpus()?.into_iter().map(|cpu| host.siblings_of(cpu));
                siblings.collect::<Option<HashSet<_>>>()?.len()
            }
            Constant::NumDies => self.topology()?.iter().unique_by(|group| (group.socket, group.die)).count(),
            Constant::NumPackages => self.topology()?.iter().unique_by(|group| group.socket).count(),
            Constant::Slots => number(&self.target.cores()[0].read("caps/slots")?)? as usize,
            Constant::HasPmem => {
                return Some(f64::from(host.list("sys/firmware/acpi/tables").iter().any(|table| table == "NFIT")));
            }
            Constant::SystemTscFreq => return tsc_frequency(host),
            Constant::SmtOn | Constant::CoreWide | Constant::TargetCpu | Constant::SourceCount => return None,
            Constant::PeakGflops | Constant::PeakBandwidth => return None,
            Constant::CorePeakGflops | Constant::CorePeakBandwidth => return None,
        };
        (count > 0).then_some(count as f64)
    }
}

/// A warning if the target's peaks were measured on another model, whose roofs would make each share wrong.
pub(super) fn foreign_peaks(target: &Target) -> Option<Diagnostic> {
    let ours = target.cpu_model();
    let theirs = target.model_of_peaks.filter(|&theirs| theirs != ours && !ours.is_fallback())?;
    let message = format!("the peaks are those of {}, and are not used for {}", theirs.title(), ours.title());
    Some(Diagnostic::warning(Code::OtherCpu, message).with_help("run `pmuevt peaks --json` on the machine that counts"))
}

fn slots_of(cpu: CpuId) -> Option<f64> {
    let CpuId::Arm { midr } = cpu else { return None };
    SLOTS.iter().find(|row| row.midr == without_revision(midr)).map(|row| row.slots.into())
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
