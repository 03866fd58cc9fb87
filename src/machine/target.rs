//! The machine that events are for.

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::sync::{Arc, Mutex, OnceLock};

use rustc_hash::FxHashMap;

use super::host::Host;
use super::hypervisor::Hypervisor;
use super::platform::Platform;
use super::pmu::Pmu;
use crate::catalog::{Entry, Metric, Model, Tables};
use crate::diagnostic::Diagnostic;
use crate::table::CpuId;

/// The machine that events are for: this host, another host, or just a CPU model.
///
/// Making one is cheap, and a host's files are read only as they are needed. Its clones share what has been read, and
/// can go to other threads.
///
/// ```
/// let server = pmuevt::Target::for_cpu("Xeon Gold 6148")?;
/// assert_eq!(server.model(), "skylakex");
/// # Ok::<(), pmuevt::Diagnostic>(())
/// ```
#[derive(Clone)]
pub struct Target {
    pub(super) shared: Arc<Shared>,
    /// Facts about the machine that the user has given for the formulas, by name.
    pub(crate) given_constants: BTreeMap<&'static str, f64>,
    /// The model on which the peaks among those were measured, if their file says.
    pub(crate) model_of_peaks: Option<Model>,
}

/// What the clones of a target have in common.
pub(super) struct Shared {
    pub(super) platform: Platform,
    pub(super) notes: Vec<Diagnostic>,
    pub(super) folders: OnceLock<Vec<String>>,
    pub(super) cores: OnceLock<Vec<Arc<Pmu>>>,
    pub(super) others: Mutex<FxHashMap<String, Arc<Pmu>>>,
    pub(super) choice: Choice,
    smt: OnceLock<Option<bool>>,
    is_guest: OnceLock<bool>,
}

/// How a target was chosen.
#[derive(Clone, Default)]
pub(super) struct Choice {
    pub names_cpu: bool,
    pub names_host: bool,
    pub tables: Option<PathBuf>,
    pub may_mount_tracefs: bool,
}

impl Target {
    /// The name of its CPU model, such as `skylakex`.
    pub fn model(&self) -> &str {
        self.cpu_model().name()
    }

    pub(crate) fn on(platform: Platform) -> Self {
        Self::with_notes(platform, Vec::new(), Choice::default())
    }

    pub(super) fn with_notes(platform: Platform, notes: Vec<Diagnostic>, choice: Choice) -> Self {
        let shared = Shared {
            platform,
            notes,
            folders: OnceLock::new(),
            cores: OnceLock::new(),
            others: Mutex::default(),
            choice,
            smt: OnceLock::new(),
            is_guest: OnceLock::new(),
        };
        Self { shared: Arc::new(shared), given_constants: BTreeMap::new(), model_of_peaks: None }
    }

    pub(crate) fn cpu(&self) -> CpuId {
        self.shared.platform.cpu
    }

    /// On big.LITTLE, that of the first CPU.
    pub(crate) fn cpu_model(&self) -> Model {
        self.shared.platform.tables.model()
    }

    /// None if only a CPU model was named.
    pub(crate) fn host(&self) -> Option<&Host> {
        self.shared.platform.host.as_deref()
    }

    /// Whether the user named its CPU, which is otherwise the host's.
    pub(crate) fn has_named_cpu(&self) -> bool {
        self.shared.choice.names_cpu
    }

    pub(crate) fn has_named_host(&self) -> bool {
        self.shared.choice.names_host
    }

    pub(crate) fn is_live(&self) -> bool {
        self.host().is_some_and(Host::is_live)
    }

    /// What the user should know about the target itself, such as that the tables lack its CPU.
    pub fn diagnostics(&self) -> &[Diagnostic] {
        &self.shared.notes
    }

    pub(crate) fn is_hybrid(&self) -> bool {
        self.cores().len() > 1
    }

    /// Whether its host is a virtual machine.
    pub(crate) fn is_guest(&self) -> bool {
        *self.shared.is_guest.get_or_init(|| self.host().and_then(Hypervisor::of).is_some())
    }

    /// Whether it is a guest that gets one PMU for both core types of a hybrid, as under WSL 2.
    pub(crate) fn hides_core_types(&self) -> bool {
        self.cpu_model().is("hybrid") && self.cores()[0].is_only_core() && self.is_guest()
    }

    /// Why the host's core PMU may lack events that Linux has for its model, such as `slots` and `topdown-*`.
    pub(crate) fn why_unpublished(&self) -> &'static str {
        if self.is_guest() {
            "the hypervisor does not pass the counters behind it on to this virtual machine"
        } else {
            "its kernel is too old, or its firmware turns the feature off"
        }
    }

    /// Whether SMT is on, if the host says.
    pub(crate) fn smt(&self) -> Option<bool> {
        *self
            .shared
            .smt
            .get_or_init(|| self.host()?.number::<u8>("sys/devices/system/cpu/smt/active").map(|active| active != 0))
    }

    /// The tables of each model that it has: one, but for big.LITTLE.
    pub(crate) fn tables(&self) -> impl Iterator<Item = Tables> {
        let cores = self.cores().iter().enumerate();
        let is_new = |(position, core): &(usize, &Arc<Pmu>)| {
            core.model() != self.cpu_model()
                && self.cores()[..*position].iter().all(|other| other.model() != core.model())
        };
        [self.shared.platform.tables].into_iter().chain(cores.filter(is_new).map(|(_, core)| core.tables()))
    }

    /// Every event of the vendor's tables, also those whose PMU is missing.
    pub(crate) fn entries(&self) -> impl Iterator<Item = Entry> {
        self.tables().flat_map(Tables::entries)
    }

    /// The metrics of the vendor's tables, and then those for every CPU.
    pub(crate) fn table_metrics(&self) -> impl Iterator<Item = Metric> {
        self.tables().chain([Tables::software(self.cpu_model())]).flat_map(Tables::metrics)
    }
}

impl std::fmt::Debug for Target {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        f.debug_struct("Target")
            .field("cpu", &self.shared.platform.cpu)
            .field("model", &self.cpu_model())
            .finish_non_exhaustive()
    }
}
