//! The machine that events are for: its CPU, its PMUs and their bit formats.

mod choice;
mod format;
mod host;
pub mod identity;
mod pmu;
mod pmus;
pub mod product;
pub mod snapshot;

use std::collections::HashMap;
use std::sync::{Arc, Mutex, OnceLock};

pub use choice::Choice;
pub use format::{Config, Field, Format, Misfit, Packed};
pub use host::{Host, parse_cpu_list};
pub use identity::{CpuId, Vendor};
pub use pmu::{Pmu, PmuBox, TYPE_RAW, family_of};

pub use crate::catalog::PmuKind;
use crate::catalog::{Entry, Metric, Model, Tables};
use crate::diagnostic::Diagnostic;

/// A CPU model, with or without a host. Its PMUs are read one at a time, when they are needed.
pub struct Target {
    cpu: CpuId,
    host: Option<Arc<Host>>,
    /// Of the first core; on big.LITTLE the other cores have their own.
    tables: Tables,
    /// Core PMUs that only the loaded tables know of.
    loaded_cores: Vec<&'static str>,
    notes: Vec<Diagnostic>,
    folders: OnceLock<Vec<String>>,
    cores: OnceLock<Vec<Arc<Pmu>>>,
    others: Mutex<HashMap<String, Arc<Pmu>>>,
    smt: OnceLock<Option<bool>>,
}

impl Target {
    pub fn cpu(&self) -> CpuId {
        self.cpu
    }

    /// On big.LITTLE, that of the first CPU.
    pub fn model(&self) -> Model {
        self.tables.model()
    }

    /// None if only a CPU model was named.
    pub fn host(&self) -> Option<&Host> {
        self.host.as_deref()
    }

    pub fn is_live(&self) -> bool {
        self.host().is_some_and(Host::is_live)
    }

    /// What the user should know about the target itself, such as that the tables lack its CPU.
    pub fn notes(&self) -> &[Diagnostic] {
        &self.notes
    }

    pub fn is_hybrid(&self) -> bool {
        self.cores().len() > 1
    }

    /// Whether SMT is on, if the host says.
    pub fn smt(&self) -> Option<bool> {
        *self
            .smt
            .get_or_init(|| self.host()?.number::<u8>("sys/devices/system/cpu/smt/active").map(|active| active != 0))
    }

    /// The tables of each model that it has: one, but for big.LITTLE.
    pub fn tables(&self) -> impl Iterator<Item = Tables> {
        let cores = self.cores().iter().enumerate();
        let is_new = |(position, core): &(usize, &Arc<Pmu>)| {
            core.model() != self.model() && self.cores()[..*position].iter().all(|other| other.model() != core.model())
        };
        [self.tables].into_iter().chain(cores.filter(is_new).map(|(_, core)| core.tables()))
    }

    /// Every event of the vendor's tables, also those whose PMU is missing.
    pub fn entries(&self) -> impl Iterator<Item = Entry> {
        self.tables().flat_map(Tables::entries)
    }

    /// The metrics of the vendor's tables, and then those for every CPU.
    pub fn metrics(&self) -> impl Iterator<Item = Metric> {
        self.tables().chain([Tables::software(self.model())]).flat_map(Tables::metrics)
    }
}

impl std::fmt::Debug for Target {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        f.debug_struct("Target").field("cpu", &self.cpu).field("model", &self.model()).finish_non_exhaustive()
    }
}
