//! The machine that counts, and the places on it where an event must be opened.

use std::cell::OnceCell;
use std::sync::Arc;

use super::process;
use super::syscall::{Kernel, Place, sys};
use crate::catalog::PmuKind;
use crate::diagnostic::{Code, Diagnostic, listed};
use crate::machine::{Host, Permissions, Pmu, PmuBox, TYPE_RAW, Target};

/// What a session counts. Uncore events count for whole sockets in any case.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) enum Watch {
    ThisThread,
    /// The command that the session starts, from its exec, with its threads and children.
    Command,
    /// These processes, with their threads and the children that they start from now on.
    Processes(Vec<u32>),
    /// Whatever runs on these CPUs, or on all if there are none.
    Cpus(Vec<u32>),
}

pub(crate) struct Machine<'a> {
    /// What the events were encoded for.
    pub(crate) target: &'a Target,
    /// Where they are opened. Its PMUs have their own types, even if `target` is a snapshot of it from another boot.
    pub(crate) here: Target,
    pub(crate) kernel: Box<dyn Kernel>,
    setting: OnceCell<Permissions>,
}

impl<'a> Machine<'a> {
    /// The one that we run on.
    pub(crate) fn new(target: &'a Target) -> Self {
        Self::modelled(target, Target::this_host(), Box::new(sys::System))
    }

    pub(crate) fn modelled(target: &'a Target, here: Target, kernel: Box<dyn Kernel>) -> Self {
        Self { target, here, kernel, setting: OnceCell::new() }
    }

    pub(crate) fn host(&self) -> &Host {
        self.here.host().unwrap_or(&Host::Live)
    }

    pub(crate) fn setting(&self) -> &Permissions {
        self.setting.get_or_init(|| Permissions::of(self.host()))
    }

    /// Whether the codes of one of the target's PMUs may mean something else here.
    pub(crate) fn is_other_cpu(&self, pmu: &Pmu) -> bool {
        let is_same = match self.here.cpu_model().is_fallback() {
            // `--cpu MODEL --host /` vouches for a CPU that the tables lack.
            true => self.target.is_live() || self.target.cpu() == self.here.cpu(),
            false => self.here.tables().any(|tables| tables.model() == pmu.model()),
        };
        !pmu.is_software() && !is_same
    }

    /// This machine's own copy of one of the target's PMUs.
    pub(crate) fn local(&self, pmu: &Pmu) -> Option<Arc<Pmu>> {
        let of_same_model = || self.here.cores().iter().find(|core| pmu.is_core() && core.model() == pmu.model());
        self.here.pmu(pmu.name()).or_else(|| of_same_model().filter(|_| pmu.architecture().is_arm()).cloned())
    }

    /// The boxes to open an event of the target's PMU on. There are none if this machine lacks it.
    pub(crate) fn boxes(&self, pmu: &Pmu) -> Vec<PmuBox> {
        let anywhere = |type_id| vec![PmuBox { name: pmu.name().to_owned(), type_id, cpus: None }];
        if pmu.is_software() {
            return anywhere(pmu.type_id());
        }
        // Only the kernel can say that there is no core PMU, since a sandbox may hide sysfs.
        if pmu.is_core() && !self.here.cores()[0].is_present() {
            return anywhere(Some(TYPE_RAW));
        }
        self.local(pmu).map(|local| local.boxes().to_vec()).unwrap_or_default()
    }

    /// The CPUs of a core type, if there are other types too.
    pub(crate) fn cpus_of_core_type(&self, pmu: &Pmu) -> Option<Vec<u32>> {
        let local = (pmu.is_core() && self.here.is_hybrid()).then(|| self.local(pmu))??;
        local.boxes().first()?.cpus.clone()
    }

    /// Does some work on the cores of one type, as far as this thread may go there.
    pub(crate) fn on_core_type<T>(&self, pmu: &Pmu, work: impl FnOnce() -> T) -> T {
        let Some(cpus) = self.cpus_of_core_type(pmu) else { return work() };
        let before = self.kernel.affinity();
        let moved = self.kernel.set_affinity(&cpus).is_ok();
        let result = work();
        if moved {
            let _ = self.kernel.set_affinity(&before);
        }
        result
    }

    fn online(&self) -> Vec<u32> {
        let listed = self.host().cpus("sys/devices/system/cpu/online").filter(|cpus| !cpus.is_empty());
        listed.unwrap_or_else(|| self.kernel.affinity())
    }

    /// Each thread or CPU that is watched, once.
    pub(crate) fn watched(&self, watch: &Watch) -> Result<Vec<Place>, Diagnostic> {
        let mut places = Vec::new();
        match watch {
            Watch::ThisThread | Watch::Command => places.push(Place::THIS_THREAD),
            Watch::Processes(processes) => {
                for &id in processes {
                    let threads = process::threads(id);
                    if threads.is_empty() {
                        return Err(Diagnostic::error(Code::NoSuchProcess, format!("there is no process {id}")));
                    }
                    places.extend(threads.into_iter().map(Place::thread));
                }
            }
            Watch::Cpus(cpus) => {
                let online = self.online();
                let absent: Vec<_> = cpus.iter().filter(|cpu| !online.contains(cpu)).collect();
                if !absent.is_empty() {
                    let error =
                        Diagnostic::error(Code::OfflineCpu, format!("no CPU is online as {}", listed(absent, 4)));
                    return Err(error.with_help("/sys/devices/system/cpu/online lists those that are"));
                }
                places.extend(if cpus.is_empty() { &online } else { cpus }.iter().copied().map(Place::cpu));
            }
        }
        places.sort_by_key(|place| (place.thread, place.cpu));
        places.dedup();
        Ok(places)
    }

    /// Where one box of a PMU must be opened to see what is watched.
    pub(crate) fn places(&self, pmu: &Pmu, own: &PmuBox, watched: &[Place]) -> Vec<Place> {
        if pmu.kind() != PmuKind::Uncore {
            let serves = |cpu| own.cpus.as_ref().is_none_or(|cpus| cpus.contains(&cpu));
            return watched.iter().copied().filter(|place| place.cpu.is_none_or(serves)).collect();
        }
        let socket = |cpu| self.host().read(&format!("sys/devices/system/cpu/cpu{cpu}/topology/physical_package_id"));
        let sockets: Vec<_> = watched.iter().filter_map(|place| place.cpu).map(socket).collect();
        let cpus = own.cpus.iter().flatten().filter(|&&cpu| sockets.is_empty() || sockets.contains(&socket(cpu)));
        cpus.copied().map(Place::cpu).collect()
    }
}
