//! From what the user named to a `Target`.

use std::path::Path;
use std::sync::Arc;

use super::{CpuId, Host, Target, identity, product, snapshot};
use crate::catalog::{Model, Overlay, Tables};
use crate::diagnostic::{Diagnostic, listed};

const MAX_CPU_NAME_BYTES: usize = 4 << 10;

/// `--cpu`, `--host` and `--tables`. With none of them, the target is this machine.
#[derive(Clone, Copy, Default)]
pub struct Choice<'a> {
    pub cpu: Option<&'a str>,
    pub host: Option<&'a Path>,
    pub tables: Option<&'a Path>,
}

impl Target {
    pub fn this_machine() -> Self {
        Self::for_host(Host::Live)
    }

    pub fn for_host(host: Host) -> Self {
        let cpu = identity::identify(&host);
        Self::new(Model::of(&cpu), cpu, Some(host), None)
    }

    pub fn for_model(model: Model) -> Self {
        Self::new(model, model.id(), None, None)
    }

    /// For a model's name, an alias, a CPU id or a product's name.
    pub fn for_cpu(name: &str) -> Result<Self, Diagnostic> {
        Self::choose(Choice { cpu: Some(name), ..Choice::default() })
    }

    /// With both a CPU and a host, the tables are the CPU's and the PMUs the host's.
    pub fn choose(choice: Choice) -> Result<Self, Diagnostic> {
        let host = choice.host.map(open_host).transpose()?;
        let (model, cpu, host) = match choice.cpu {
            Some(name) => {
                let (model, cpu) = cpu_named(name, choice.tables)?;
                (model, cpu, host)
            }
            None => {
                let host = host.unwrap_or(Host::Live);
                let cpu = identity::identify(&host);
                (Model::of(&cpu), cpu, Some(host))
            }
        };
        let overlay = choice.tables.map(|folder| Overlay::load(folder, &cpu)).transpose()?;
        Ok(Self::new(model, cpu, host, overlay))
    }

    fn new(model: Model, cpu: CpuId, host: Option<Host>, overlay: Option<Overlay>) -> Self {
        let mut target = Self {
            cpu,
            host: host.map(Arc::new),
            tables: Tables::of(model),
            loaded_cores: Vec::new(),
            notes: Vec::new(),
            folders: Default::default(),
            cores: Default::default(),
            others: Default::default(),
            smt: Default::default(),
        };
        if model.is_fallback() && overlay.as_ref().is_none_or(Overlay::is_empty) {
            target.notes.push(unknown_cpu(model, &cpu));
        }
        if let Some(overlay) = overlay {
            target.tables = target.tables.with_overlay(&overlay);
            target.loaded_cores = overlay.core_pmus;
            target.notes.extend(overlay.notes);
        }
        if matches!(cpu, CpuId::Arm { .. }) {
            target.tables = target.tables.with_system_pmus(|pmu, identifier| target.has_system_pmu(pmu, identifier));
        }
        target
    }
}

fn open_host(path: &Path) -> Result<Host, Diagnostic> {
    if !path.is_dir() {
        let unreadable =
            |error| Diagnostic::error("unreadable-file", format!("cannot read {}: {error}", path.display()));
        return snapshot::parse(std::fs::File::open(path).map_err(unreadable)?)
            .map_err(|error| error.within(path.display()));
    }
    if !path.join("proc").is_dir() && !path.join("sys").is_dir() {
        return Err(Diagnostic::error("bad-host", format!("{} holds neither proc/ nor sys/", path.display()))
            .with_help("give a folder with a copy of those, or a file that `pmuevt snapshot` printed"));
    }
    Ok(if path == Path::new("/") { Host::Live } else { Host::Folder(path.to_owned()) })
}

fn cpu_named(name: &str, tables: Option<&Path>) -> Result<(Model, CpuId), Diagnostic> {
    if name.len() > MAX_CPU_NAME_BYTES {
        return Err(Diagnostic::error("too-long", "the CPU's name is longer than the limit of 4 KiB"));
    }
    let name = name.trim();
    let with_model = |cpu| (Model::of(&cpu), cpu);
    if let Some(found) = Model::named(name).or_else(|| CpuId::parse(name).map(with_model)) {
        return Ok(found);
    }
    if let Some(cpu) = tables.map(|folder| Overlay::cpu_named(folder, name)).transpose()?.flatten() {
        return Ok(with_model(cpu));
    }
    match product::candidates(name)[..] {
        [model] => Ok((model, model.id())),
        [] => Err(Diagnostic::error("unknown-cpu", format!("no CPU is known as `{name}`"))
            .with_help(nearest_model(name).map(|near| format!("did you mean {near}?")).unwrap_or_default())
            .with_help("`pmuevt cpus` lists the models; an id such as GenuineIntel-6-55-4 works too")),
        ref models => {
            let models = models.iter().map(|model| format!("{model} ({})", model.title()));
            Err(Diagnostic::error("ambiguous-cpu", format!("`{name}` can be {}", listed(models, 24)))
                .with_help("give one of these, or the part's full name with its number"))
        }
    }
}

fn nearest_model(name: &str) -> Option<&'static str> {
    let name = name.to_lowercase();
    let names = Model::all().flat_map(|model| model.aliases().chain([model.name()]));
    let scored = names.map(|own| (strsim::jaro_winkler(own, &name), own)).filter(|&(score, _)| score > 0.85);
    scored.max_by(|a, b| a.0.total_cmp(&b.0)).map(|(_, own)| own)
}

fn unknown_cpu(model: Model, cpu: &CpuId) -> Diagnostic {
    let which = if *cpu == CpuId::Unknown {
        "this CPU could not be identified".into()
    } else {
        format!("the tables lack CPU {cpu}")
    };
    let working = if model.name() == "other" { "generic" } else { "generic, architectural" };
    Diagnostic::note("unknown-cpu", format!("{which}; {working} and sysfs events still work"))
        .with_help("load newer tables with --tables DIR, or name a close relative with --cpu MODEL --host /")
}
