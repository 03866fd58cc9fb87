//! From what the user named to a `Target`.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::arch::{identify, identify_pasted};
use super::host::{Host, MAX_FILE_BYTES, is_special};
use super::platform::Platform;
use super::snapshot;
use super::target::{Choice, Target};
use crate::catalog::product::Candidate;
use crate::catalog::{Model, Overlay, Tables, cpu_of_libpfm_pmu, product};
use crate::diagnostic::{Code, Diagnostic, did_you_mean, listed};
use crate::table::CpuId;

const MAX_CPU_NAME_BYTES: usize = 4 << 10;

/// Chooses a [`Target`], as the command's `--cpu`, `--host` and `--tables` do. With none of them, it is this machine.
///
/// ```
/// let server = pmuevt::Target::builder().cpu("EPYC 7763").build()?;
/// assert_eq!(server.model(), "amdzen3");
/// # Ok::<(), pmuevt::Diagnostic>(())
/// ```
#[derive(Clone, Debug, Default)]
#[must_use]
pub struct TargetBuilder {
    pub(crate) cpu: Option<String>,
    pub(crate) host: Option<PathBuf>,
    pub(crate) tables: Option<PathBuf>,
    /// Only the command does, since a program's sandbox may kill it for the attempt.
    pub(crate) may_mount_tracefs: bool,
}

impl TargetBuilder {
    /// A CPU model, named as for [`Target::for_cpu`]. With a host too, the tables are the CPU's and the PMUs the host's.
    pub fn cpu(self, name: impl AsRef<str>) -> Self {
        Self { cpu: Some(name.as_ref().to_owned()), ..self }
    }

    /// Another host, given as for [`Target::for_host`].
    pub fn host(self, path: impl AsRef<Path>) -> Self {
        Self { host: Some(path.as_ref().to_owned()), ..self }
    }

    /// A folder of newer event tables to lay over the built-in ones, in Linux's layout or in Intel's.
    ///
    /// Loaded tables stay in memory until the program ends, so build such a target once and keep it.
    pub fn tables(self, folder: impl AsRef<Path>) -> Self {
        Self { tables: Some(folder.as_ref().to_owned()), ..self }
    }

    /// Makes the target.
    ///
    /// # Errors
    /// If the CPU's name is unknown or ambiguous, or the host or the tables cannot be read.
    pub fn build(self) -> Result<Target, Diagnostic> {
        let host = self.host.as_deref().map(open_host).transpose()?;
        self.build_on(host)
    }

    fn build_on(self, mut host: Option<Host>) -> Result<Target, Diagnostic> {
        let Candidate { model, cpu, doubt } = if let Some(name) = &self.cpu {
            cpu_named(name, self.tables.as_deref())?
        } else {
            let cpu = identify(host.get_or_insert(Host::Live));
            Candidate::of(cpu)
        };
        let overlay = self.tables.as_ref().map(|folder| Overlay::load(folder, &cpu)).transpose()?;
        let (platform, mut notes) = platform_of(model, cpu, host, overlay);
        if !doubt.is_empty() {
            let warning =
                Diagnostic::warning(Code::AssumedCpu, format!("the CPU is taken as {}: {doubt}", model.title()));
            notes.push(warning.with_help("to be sure, give --cpu the output of lscpu"));
        }
        let choice = Choice {
            names_cpu: self.cpu.is_some(),
            names_host: self.host.is_some(),
            tables: self.tables,
            may_mount_tracefs: self.may_mount_tracefs,
        };
        Ok(Target::with_notes(platform, notes, choice))
    }
}

impl Target {
    /// Starts to choose a target. See [`TargetBuilder`].
    pub fn builder() -> TargetBuilder {
        TargetBuilder::default()
    }

    /// The machine that this program runs on. Encoding works even where it has no hardware PMU.
    pub fn this_host() -> Self {
        Self::with_host(Host::Live)
    }

    /// A CPU model, by any name that the command's `--cpu` takes: `skx`, `Xeon Gold 6148`, `GenuineIntel-6-55-4`.
    ///
    /// # Errors
    /// If the name is unknown, or can mean several models.
    pub fn for_cpu(name: &str) -> Result<Self, Diagnostic> {
        Self::builder().cpu(name).build()
    }

    /// Another host: a file that `pmuevt snapshot` printed, or a folder that holds `proc/` and `sys/`.
    ///
    /// # Errors
    /// If it cannot be read, or is neither of those.
    pub fn for_host(path: impl AsRef<Path>) -> Result<Self, Diagnostic> {
        Self::builder().host(path).build()
    }

    /// Another CPU, with the same folder of tables and the same constants.
    pub(crate) fn for_other_cpu(&self, name: &str, host: Option<Host>) -> Result<Self, Diagnostic> {
        let builder = TargetBuilder { tables: self.shared.choice.tables.clone(), ..TargetBuilder::default() }.cpu(name);
        let other = builder.build_on(host)?;
        Ok(Self { given_constants: self.given_constants.clone(), model_of_peaks: self.model_of_peaks, ..other })
    }

    pub(crate) fn with_host(host: Host) -> Self {
        let cpu = identify(&host);
        Self::new(Model::of(&cpu), cpu, Some(host))
    }

    pub(crate) fn for_model(model: Model) -> Self {
        Self::new(model, model.id(), None)
    }

    fn new(model: Model, cpu: CpuId, host: Option<Host>) -> Self {
        let (platform, notes) = platform_of(model, cpu, host, None);
        Self::with_notes(platform, notes, Choice::default())
    }
}

/// With what the user should know about it.
fn platform_of(model: Model, cpu: CpuId, host: Option<Host>, overlay: Option<Overlay>) -> (Platform, Vec<Diagnostic>) {
    let mut platform = Platform { cpu, host: host.map(Arc::new), tables: Tables::of(model), loaded_cores: Vec::new() };
    let mut notes = Vec::new();
    if model.is_fallback() && overlay.as_ref().is_none_or(Overlay::is_empty) {
        notes.push(unknown_cpu(model, &cpu));
    }
    if let Some(overlay) = overlay {
        platform.tables = platform.tables.with_overlay(&overlay);
        platform.loaded_cores = overlay.core_pmus;
        notes.extend(overlay.notes);
    }
    if matches!(cpu, CpuId::Arm { .. }) {
        let so_far = Target::on(platform.clone());
        platform.tables = platform.tables.with_system_pmus(|pmu, identifier| so_far.has_system_pmu(pmu, identifier));
    }
    (platform, notes)
}

fn open_host(path: &Path) -> Result<Host, Diagnostic> {
    if !path.is_dir() {
        let unreadable =
            |error| Diagnostic::error(Code::UnreadableFile, format!("cannot read {}: {error}", path.display()));
        return snapshot::parse(std::fs::File::open(path).map_err(unreadable)?)
            .map_err(|error| error.within(path.display()));
    }
    if !path.join("proc").is_dir() && !path.join("sys").is_dir() {
        return Err(Diagnostic::error(Code::BadHost, format!("{} holds neither proc/ nor sys/", path.display()))
            .with_help("give a folder with a copy of those, or a file that `pmuevt snapshot` printed"));
    }
    if path == Path::new("/") {
        return Ok(Host::Live);
    }
    let host = Host::Folder(path.to_owned());
    for file in snapshot::paths(&host) {
        let Some(metadata) = host.metadata(&file) else { continue };
        if is_special(&metadata) {
            return Err(Diagnostic::error(
                Code::BadHost,
                format!("{} is not a regular file", path.join(file).display()),
            ));
        }
        if metadata.len() > MAX_FILE_BYTES {
            let message = format!("{file} in {} is larger than the limit of 16 MiB", path.display());
            return Err(Diagnostic::error(Code::TooLong, message));
        }
    }
    Ok(host)
}

fn cpu_named(name: &str, tables: Option<&Path>) -> Result<Candidate, Diagnostic> {
    if name.lines().any(|line| line.len() > MAX_CPU_NAME_BYTES) {
        return Err(Diagnostic::error(Code::TooLong, "the CPU's name is longer than the limit of 4 KiB"));
    }
    let name = name.trim();

    if let Some(found) = Model::named(name).map(Candidate::new).or_else(|| CpuId::parse(name).map(Candidate::of)) {
        return Ok(found);
    }
    if let Some(cpu) = tables.map(|folder| Overlay::cpu_named(folder, name)).transpose()?.flatten() {
        return Ok(Candidate::of(cpu));
    }
    if let Some(cpu) = identify_pasted(name) {
        return Ok(Candidate::of(cpu));
    }
    let candidates = product::candidates(name);
    if candidates.len() != 1
        && let Some(cpu) = cpu_of_libpfm_pmu(name)
    {
        return Ok(Candidate::of(cpu));
    }
    match candidates[..] {
        [only] => Ok(only),
        [] if name.len() > product::LONGEST_NAME && !name.contains('\n') => {
            let message = format!("the product's name is longer than the limit of {} bytes", product::LONGEST_NAME);
            Err(Diagnostic::error(Code::TooLong, message))
        }
        [] if name.contains('\n') => Err(Diagnostic::error(Code::UnknownCpu, "no CPU is known by the pasted text")
            .with_help("paste all of /proc/cpuinfo or of lscpu's output, or give a model from `pmuevt cpus`")),
        [] if name.contains("Processor rev") => {
            Err(Diagnostic::error(Code::UnknownCpu, format!("Linux calls many Arm cores `{name}`"))
                .with_help("paste all of /proc/cpuinfo, whose line `CPU part` tells them apart"))
        }
        [] => Err(Diagnostic::error(Code::UnknownCpu, format!("no CPU is known as `{name}`"))
            .with_help(did_you_mean(name, Model::all().flat_map(|model| model.aliases().chain([model.name()]))))
            .with_help("`pmuevt cpus` lists the models; an id such as GenuineIntel-6-55-4 works too")),
        ref several => {
            let models = several.iter().map(|Candidate { model, .. }| format!("{model} ({})", model.title()));
            Err(Diagnostic::error(Code::AmbiguousCpu, format!("`{name}` can be {}", listed(models, 24)))
                .with_help("give one of these, or the part's full name with its number"))
        }
    }
}

fn unknown_cpu(model: Model, cpu: &CpuId) -> Diagnostic {
    let which = if *cpu == CpuId::Unknown {
        "this CPU could not be identified".into()
    } else {
        format!("the tables lack CPU {cpu}")
    };
    let working = if model.name() == "other" { "generic" } else { "generic, architectural" };
    Diagnostic::note(Code::UnknownCpu, format!("{which}; {working} and sysfs events still work"))
        .with_help("load newer tables with --tables DIR, or name a close relative with --cpu MODEL --host /")
}
