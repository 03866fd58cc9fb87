//! The threads and CPUs on which an event must be opened.

use itertools::Itertools;

use super::local_host::LocalHost;
use super::scope::Subject;
use super::syscall::Place;
use crate::catalog::PmuKind;
use crate::diagnostic::{Code, Diagnostic, listed};
use crate::event::Event;
use crate::machine::{Host, Pmu, PmuBox, parse_cpu_list};
use crate::order::{Order, Ordered};

/// The config of an Intel uncore box's fixed counter.
const UNCORE_CLOCK: u64 = 0xff;

impl LocalHost {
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
            Subject::Threads(threads) => {
                if let Some(id) = threads.iter().find(|&&id| threads_of(id).is_empty()) {
                    return Err(Diagnostic::error(Code::NoSuchProcess, format!("there is no thread {id}")));
                }
                places.extend(threads.iter().copied().map(Place::thread));
            }
            Subject::AllThreads => {
                let processes = Host::Live.list("proc").into_iter().filter_map(|name| name.parse().ok());
                places.extend(processes.flat_map(threads_of).map(Place::thread));
            }
            Subject::Cgroups(cgroups, cpus) => {
                let on_cpus = self.places_of(&cpus.clone().map_or(Subject::AllCpus, Subject::Cpus))?;
                for cgroup in cgroups {
                    places.extend(on_cpus.iter().map(|&place| Place { cgroup: Some(cgroup.descriptor()), ..place }));
                }
            }
            Subject::Cpus(cpus) => {
                self.require_online(cpus)?;
                places.extend(cpus.iter().copied().map(Place::cpu));
            }
            Subject::AllCpus => places.extend(self.online_cpus().into_iter().map(Place::cpu)),
        }
        places.order();
        places.dedup();
        Ok(places)
    }

    /// The subject's places, as far as the event's `cpu=` allows them.
    pub(super) fn places_of_event(&self, event: &Event, subject_places: &[Place]) -> Result<Vec<Place>, Diagnostic> {
        let Some(text) = event.option("cpu") else { return Ok(subject_places.to_vec()) };
        let cpus = self.cpus_named(text)?;
        let mut places = Vec::new();
        for &place in subject_places {
            match place.cpu {
                Some(cpu) if cpus.contains(&cpu) => places.push(place),
                Some(_) => {}
                None => places.extend(cpus.iter().map(|&cpu| Place { cpu: Some(cpu), ..place })),
            }
        }
        if places.is_empty() {
            return Err(Diagnostic::error(
                Code::BadValue,
                format!("cpu={text} names none of the CPUs that are counted"),
            ));
        }
        Ok(places)
    }

    /// The value of `cpu=` is a CPU, a range of them, or a PMU that stands for its CPUs.
    fn cpus_named(&self, text: &str) -> Result<Vec<u32>, Diagnostic> {
        let in_hex = text.strip_prefix("0x").and_then(|digits| u32::from_str_radix(digits, 16).ok());
        if let Some(cpus) = in_hex.map(|cpu| vec![cpu]).or_else(|| parse_cpu_list(text)) {
            self.require_online(&cpus)?;
            return Ok(cpus);
        }
        let Some(pmu) = self.here.pmu(text).filter(|pmu| pmu.is_present()) else {
            return Err(Diagnostic::error(
                Code::BadValue,
                format!("cpu={text} is neither a CPU nor a PMU of this host"),
            ));
        };
        let mut cpus = self.online_cpus();
        cpus.retain(|&cpu| pmu.boxes().iter().any(|pmu_box| serves(pmu_box, cpu)));
        Ok(cpus)
    }

    /// The boxes that can count an event.
    pub(super) fn boxes_for(&self, event: &Event) -> Vec<PmuBox> {
        let mut boxes = self.boxes(&event.pmu);
        // The cache slices share one clock, and the driver offers it on the first alone.
        if event.pmu.family() == "uncore_cbox" && event.config() == UNCORE_CLOCK {
            boxes.truncate(1);
        }
        boxes
    }

    /// Where one box of a PMU must be opened to count what happens in some places.
    pub(super) fn places_on_box(&self, pmu: &Pmu, pmu_box: &PmuBox, places: &[Place]) -> Vec<Place> {
        if pmu.kind() != PmuKind::Uncore {
            return places.iter().copied().filter(|place| place.cpu.is_none_or(|cpu| serves(pmu_box, cpu))).collect();
        }
        // An uncore box lists one CPU for each socket, cache or core that it counts. A thread may run on any of them.
        let mut readers = pmu_box.cpus.clone().unwrap_or_default();
        let cpus = places.iter().filter_map(|place| place.cpu).unique().collect_vec();
        if !cpus.is_empty() && !readers.iter().all(|reader| cpus.contains(reader)) {
            readers = cpus.iter().flat_map(|&cpu| self.nearest(cpu, &readers)).ordered().dedup().collect();
        }
        readers.into_iter().map(Place::cpu).collect()
    }

    /// Those of some CPUs that share the smallest part of the machine with one CPU, up to a socket.
    fn nearest(&self, cpu: u32, others: &[u32]) -> Vec<u32> {
        let socket = self.socket_of(cpu);
        let mut nearest = others.iter().copied().filter(|&other| self.socket_of(other) == socket).collect_vec();
        for neighbours in self.files().neighbours_of(cpu) {
            if nearest.len() <= 1 {
                break;
            }
            if nearest.iter().any(|other| neighbours.contains(other)) {
                nearest.retain(|other| neighbours.contains(other));
            }
        }
        nearest
    }

    /// Whether a core PMU has lost all of its CPUs.
    pub(super) fn is_offline(&self, pmu: &Pmu) -> bool {
        let Some(cpus) = self.cpus_of_core_type(pmu) else { return false };
        !self.online_cpus().iter().any(|cpu| cpus.contains(cpu))
    }

    fn require_online(&self, cpus: &[u32]) -> Result<(), Diagnostic> {
        let online = self.online_cpus();
        let offline = cpus.iter().filter(|cpu| !online.contains(cpu)).collect_vec();
        if offline.is_empty() {
            return Ok(());
        }
        let error = Diagnostic::error(Code::OfflineCpu, format!("no online CPU has the number {}", listed(offline, 4)));
        Err(error.with_help("/sys/devices/system/cpu/online lists those that are"))
    }

    fn online_cpus(&self) -> Vec<u32> {
        self.files().online_cpus().unwrap_or_else(|| self.kernel.affinity())
    }

    fn socket_of(&self, cpu: u32) -> Option<i32> {
        self.files().position_of(cpu).map(|position| position.socket)
    }
}

fn serves(pmu_box: &PmuBox, cpu: u32) -> bool {
    pmu_box.cpus.as_ref().is_none_or(|cpus| cpus.contains(&cpu))
}

/// The threads of a process; none if it does not exist.
pub(crate) fn threads_of(process: u32) -> Vec<u32> {
    Host::Live.list(&format!("proc/{process}/task")).iter().filter_map(|name| name.parse().ok()).collect()
}
