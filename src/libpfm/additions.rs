//! What the modes `extended` and `corrected` add to libpfm on one machine. Nothing is worked out before it is needed.

use std::sync::{Arc, Mutex, OnceLock, PoisonError};

use rustc_hash::FxHashMap;

use super::added_pmus::{self, Added, SPARE_IDS};
use super::added_table::AddedTable;
use super::describe::counterpart;
use super::detect::Machine;
use super::pmu::{Kind, Pmu};
use super::record::PmuFlags;
use super::settings::Settings;
use crate::catalog::Model;
use crate::machine::{Target, family_of};
use crate::table::Span;

/// The boxes of one family share a table of libpfm's, and so share its additions.
type TableKey = (Span, &'static str);

pub(super) struct Additions {
    target: Target,
    cores: OnceLock<Vec<Added>>,
    uncores: OnceLock<Vec<Added>>,
    tables: Mutex<FxHashMap<TableKey, Option<Arc<AddedTable>>>>,
}

impl Additions {
    pub(super) fn new(target: &Target) -> Self {
        Self { target: target.clone(), cores: OnceLock::new(), uncores: OnceLock::new(), tables: Mutex::default() }
    }

    /// Leaves only the added core that LIBPFM_FORCE_PMU names, which may be of any CPU. With `is_taken`, one of
    /// libpfm's PMUs has that name, and none is left.
    pub(super) fn force(&mut self, settings: &Settings, machine: &Machine, is_taken: bool) {
        let forced = |cores: Vec<Added>| cores.into_iter().find(|&(pmu, _)| settings.forces(pmu));
        let name = settings.forced.as_deref().unwrap_or_default().to_ascii_lowercase();
        let elsewhere = |model: Model| {
            let prefix = added_pmus::prefix(model);
            if !name.starts_with(&prefix) && !prefix.starts_with(&name) {
                return None;
            }
            let target = Target::for_model(model);
            forced(added_pmus::cores(&target, &Machine::of(&target, None)))
        };
        let find = || forced(added_pmus::cores(&self.target, machine)).or_else(|| Model::all().find_map(elsewhere));
        self.cores = OnceLock::from(if is_taken { Vec::new() } else { find().into_iter().collect() });
        self.uncores = OnceLock::from(Vec::new());
    }

    pub(super) fn cores(&self, machine: &Machine) -> &[Added] {
        self.cores.get_or_init(|| added_pmus::cores(&self.target, machine))
    }

    /// `libpfms` are all the PMUs of libpfm's build.
    pub(super) fn uncores(&self, machine: &Machine, libpfms: &[Pmu]) -> &[Added] {
        self.uncores.get_or_init(|| {
            let detected: Vec<_> = libpfms.iter().copied().filter(|pmu| pmu.is_detected).collect();
            added_pmus::uncores(&self.target, machine, &detected, &SPARE_IDS[self.cores(machine).len()..])
        })
    }

    /// The names that are added to a PMU. Of libpfm's PMUs, only the detected ones get any.
    pub(super) fn table(&self, pmu: Pmu) -> Option<Arc<AddedTable>> {
        if !pmu.is_detected || !is_one_models(pmu) || pmu.is(PmuFlags::DEPRECATED) {
            return None;
        }
        let key = (pmu.record.table, if pmu.is_added() { pmu.name() } else { family_of(pmu.device()) });
        let mut tables = self.tables.lock().unwrap_or_else(PoisonError::into_inner);
        tables.entry(key).or_insert_with(|| self.new_table(pmu).map(Arc::new)).clone()
    }

    fn new_table(&self, pmu: Pmu) -> Option<AddedTable> {
        if !pmu.is_added() {
            let vendor_pmu = counterpart(pmu, &self.target)?;
            // An event that only one box has cannot go in a table that all of them share.
            let entries = vendor_pmu.entries().filter(|entry| entry.is_core() || entry.pmu() == vendor_pmu.family());
            return Some(AddedTable::new(pmu, &vendor_pmu, entries));
        }
        let mut added = self.cores.get().into_iter().chain(self.uncores.get()).flatten();
        let (_, vendor_pmu) = added.find(|(added, _)| added.id() == pmu.id())?;
        Some(match pmu.kind() {
            Kind::Core => AddedTable::new(pmu, vendor_pmu, added_pmus::core_entries(vendor_pmu)),
            Kind::Uncore | Kind::Generic | Kind::Unknown => AddedTable::new(pmu, vendor_pmu, vendor_pmu.entries()),
        })
    }
}

/// Whether a PMU belongs to some CPU models, so that a vendor's table can speak of it.
fn is_one_models(pmu: Pmu) -> bool {
    pmu.kind() != Kind::Generic && !pmu.is(PmuFlags::ARCHITECTURAL)
}
