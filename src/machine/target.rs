//! The machine that events are for.

use std::collections::BTreeMap;
use std::sync::{Arc, Mutex, OnceLock};

use super::host::Host;
use super::platform::Platform;
use super::pmu::Pmu;
use crate::catalog::{Entry, Metric, Model, Tables};
use crate::diagnostic::Diagnostic;
use crate::table::CpuId;

/// The machine that events are for: this host, another host, or just a CPU model.
///
/// Making one is cheap, and a host's files are read only as they are needed. It can be shared between threads.
///
/// ```
/// let server = pmuevt::Target::for_cpu("Xeon Gold 6148")?;
/// assert_eq!(server.model(), "skylakex");
/// # Ok::<(), pmuevt::Diagnostic>(())
/// ```
pub struct Target {
    pub(super) platform: Platform,
    pub(super) notes: Vec<Diagnostic>,
    pub(super) folders: OnceLock<Vec<String>>,
    pub(super) cores: OnceLock<Vec<Arc<Pmu>>>,
    pub(super) others: Mutex<BTreeMap<String, Arc<Pmu>>>,
    pub(super) may_mount_tracefs: bool,
    smt: OnceLock<Option<bool>>,
}

impl Target {
    /// The name of its CPU model, such as `skylakex`.
    pub fn model(&self) -> &str {
        self.cpu_model().name()
    }

    pub(crate) fn on(platform: Platform) -> Self {
        Self {
            platform,
            notes: Vec::new(),
            folders: OnceLock::new(),
            cores: OnceLock::new(),
            others: Mutex::default(),
            may_mount_tracefs: false,
            smt: OnceLock::new(),
        }
    }

    pub(crate) fn cpu(&self) -> CpuId {
        self.platform.cpu
    }

    /// On big.LITTLE, that of the first CPU.
    pub(crate) fn cpu_model(&self) -> Model {
        self.platform.tables.model()
    }

    /// None if only a CPU model was named.
    pub(crate) fn host(&self) -> Option<&Host> {
        self.platform.host.as_deref()
    }

    pub(crate) fn is_live(&self) -> bool {
        self.host().is_some_and(Host::is_live)
    }

    /// What the user should know about the target itself, such as that the tables lack its CPU.
    pub fn diagnostics(&self) -> &[Diagnostic] {
        &self.notes
    }

    pub(crate) fn is_hybrid(&self) -> bool {
        self.cores().len() > 1
    }

    /// Whether SMT is on, if the host says.
    pub(crate) fn smt(&self) -> Option<bool> {
        *self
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
        [self.platform.tables].into_iter().chain(cores.filter(is_new).map(|(_, core)| core.tables()))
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
            .field("cpu", &self.platform.cpu)
            .field("model", &self.cpu_model())
            .finish_non_exhaustive()
    }
}
