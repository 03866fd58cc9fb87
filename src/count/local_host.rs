//! The host that we run on, and the places on it where an event must be opened.

use std::sync::{Arc, OnceLock};

use itertools::Itertools;

use super::scope::Subject;
use super::syscall::{Kernel, Place, sys};
use crate::catalog::{Architecture, Generic, PmuKind};
use crate::diagnostic::{Code, Diagnostic, listed};
use crate::event::{Event, from_alias};
use crate::machine::{Host, Permissions, Pmu, PmuBox, TYPE_RAW, Target};

/// Armv8's common events are those below this number. A core says which of them it implements.
const ARM_COMMON_EVENTS_END: u64 = 0x40;

/// The host that counts, together with the target that the events were encoded for. They need not be the same.
pub(crate) struct LocalHost<'t> {
    pub target: &'t Target,
    /// The host as it is now. Its PMUs have today's types, even if `target` is a snapshot of it from another boot.
    pub here: Target,
    pub kernel: Box<dyn Kernel>,
    permissions: OnceLock<Permissions>,
}

impl<'t> LocalHost<'t> {
    pub(crate) fn new(target: &'t Target) -> Self {
        Self::with_kernel(target, Target::this_host(), Box::new(sys::RunningKernel))
    }

    pub(crate) fn with_kernel(target: &'t Target, here: Target, kernel: Box<dyn Kernel>) -> Self {
        Self { target, here, kernel, permissions: OnceLock::new() }
    }

    fn files(&self) -> &Host {
        self.here.host().unwrap_or(&Host::Live)
    }

    pub(super) fn permissions(&self) -> &Permissions {
        self.permissions.get_or_init(|| Permissions::of(self.files()))
    }

    /// Whether the codes of one of the target's PMUs may mean something else here.
    pub(crate) fn is_other_cpu(&self, pmu: &Pmu) -> bool {
        if pmu.is_software() {
            return false;
        }
        if self.here.cpu_model().is_fallback() {
            // `--cpu MODEL --host /` vouches for a CPU that the tables lack.
            return !self.target.is_live() && self.target.cpu() != self.here.cpu();
        }
        !self.here.tables().any(|tables| tables.model() == pmu.model())
    }

    /// What one of the target's PMUs is on this host.
    pub(super) fn local_pmu(&self, pmu: &Pmu) -> Option<Arc<Pmu>> {
        if let Some(local) = self.here.pmu(pmu.name()) {
            return Some(local);
        }
        // The name of an Arm core's PMU depends on the firmware.
        if pmu.is_core() && pmu.architecture().is_arm() {
            return self.here.cores().iter().find(|core| core.model() == pmu.model()).cloned();
        }
        None
    }

    /// Whether the event is a generic one that the driver has found this core to lack.
    ///
    /// The kernel refuses such an event only by its generic number. By its code, which is what we give, it would open
    /// and count 0. But the driver also leaves it out of the events that it publishes in sysfs.
    pub(super) fn lacks_generic(&self, event: &Event) -> bool {
        let Some(generic) = event.generic else { return false };
        let Some(pmu) = self.local_pmu(&event.pmu) else { return false };
        if event.is_left_to_kernel() || !pmu.is_present() {
            return false;
        }
        let is_unpublished = match pmu.architecture() {
            Architecture::X86 => matches!(generic, Generic::Hardware(_)) && pmu.alias(&generic.name()).is_none(),
            Architecture::Arm64 => {
                let mut published = pmu.aliases().iter().filter_map(|alias| from_alias(&pmu, alias.clone()).ok());
                event.config() < ARM_COMMON_EVENTS_END && published.all(|other| other.config() != event.config())
            }
            // Armv7's driver publishes the same list for every core.
            Architecture::Armv7 | Architecture::Unknown => false,
        };
        // An old driver publishes no events at all.
        is_unpublished && !pmu.aliases().is_empty()
    }

    /// The boxes to open an event of the target's PMU on. There are none if this host lacks the PMU.
    pub(super) fn boxes(&self, pmu: &Pmu) -> Vec<PmuBox> {
        let on_any_cpu = |type_id| vec![PmuBox { name: pmu.name().to_owned(), type_id, cpus: None }];
        if pmu.is_software() {
            return on_any_cpu(pmu.type_id());
        }
        // Only the kernel can say that there is no core PMU, since a sandbox may hide sysfs.
        if pmu.is_core() && !self.here.cores()[0].is_present() {
            return on_any_cpu(Some(TYPE_RAW));
        }
        self.local_pmu(pmu).map(|local| local.boxes().to_vec()).unwrap_or_default()
    }

    /// The CPUs of a core type, if there are other types too.
    pub(crate) fn cpus_of_core_type(&self, pmu: &Pmu) -> Option<Vec<u32>> {
        if !pmu.is_core() || !self.here.is_hybrid() {
            return None;
        }
        self.local_pmu(pmu)?.boxes().first()?.cpus.clone()
    }

    /// Does some work on the cores of one type, as far as this thread may go there.
    pub(crate) fn on_core_type<T>(&self, pmu: &Pmu, work: impl FnOnce() -> T) -> T {
        let Some(cpus) = self.cpus_of_core_type(pmu) else { return work() };
        let former_cpus = self.kernel.affinity();
        let has_moved = self.kernel.set_affinity(&cpus).is_ok();
        let result = work();
        if has_moved {
            let _ = self.kernel.set_affinity(&former_cpus);
        }
        result
    }

    /// Each thread or CPU of a subject, once.
    pub(super) fn places_of(&self, subject: &Subject) -> Result<Vec<Place>, Diagnostic> {
        let mut places = Vec::new();
        match subject {
            Subject::ThisThread | Subject::ThisThreadOnOneCoreType | Subject::Command => {
                places.push(Place::THIS_THREAD)
            }
            Subject::Processes(processes) => {
                for &id in processes {
                    let threads = threads_of(id);
                    if threads.is_empty() {
                        return Err(Diagnostic::error(Code::NoSuchProcess, format!("there is no process {id}")));
                    }
                    places.extend(threads.into_iter().map(Place::thread));
                }
            }
            Subject::Cpus(cpus) => {
                let online = self.online_cpus();
                let offline = cpus.iter().filter(|cpu| !online.contains(cpu)).collect_vec();
                if !offline.is_empty() {
                    let message = format!("no CPU is online as {}", listed(offline, 4));
                    let help = "/sys/devices/system/cpu/online lists those that are";
                    return Err(Diagnostic::error(Code::OfflineCpu, message).with_help(help));
                }
                places.extend(cpus.iter().copied().map(Place::cpu));
            }
            Subject::AllCpus => places.extend(self.online_cpus().into_iter().map(Place::cpu)),
        }
        places.sort_by_key(|place| (place.thread, place.cpu));
        places.dedup();
        Ok(places)
    }

    /// Where one box of a PMU must be opened to count what happens in the subject's places.
    pub(super) fn places_on_box(&self, pmu: &Pmu, pmu_box: &PmuBox, subject_places: &[Place]) -> Vec<Place> {
        if pmu.kind() != PmuKind::Uncore {
            let serves = |cpu| pmu_box.cpus.as_ref().is_none_or(|cpus| cpus.contains(&cpu));
            return subject_places.iter().copied().filter(|place| place.cpu.is_none_or(serves)).collect();
        }
        // An uncore box has one CPU for each socket. A thread may run on any socket.
        let sockets = subject_places.iter().filter_map(|place| place.cpu).map(|cpu| self.socket_of(cpu)).collect_vec();
        let cpus = pmu_box.cpus.iter().flatten().copied();
        cpus.filter(|&cpu| sockets.is_empty() || sockets.contains(&self.socket_of(cpu))).map(Place::cpu).collect()
    }

    fn online_cpus(&self) -> Vec<u32> {
        match self.files().cpus("sys/devices/system/cpu/online") {
            Some(cpus) if !cpus.is_empty() => cpus,
            _ => self.kernel.affinity(),
        }
    }

    fn socket_of(&self, cpu: u32) -> Option<String> {
        self.files().read(&format!("sys/devices/system/cpu/cpu{cpu}/topology/physical_package_id"))
    }
}

/// The threads of a process; none if it does not exist.
pub(crate) fn threads_of(process: u32) -> Vec<u32> {
    Host::Live.list(&format!("proc/{process}/task")).iter().filter_map(|name| name.parse().ok()).collect()
}
