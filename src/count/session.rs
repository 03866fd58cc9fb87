//! Planned groups, open in every place where they must count.

use std::ffi::OsString;
use std::process::Stdio;
use std::time::{Duration, Instant};

use super::counts::{Counts, Tally};
use super::errno::Failure;
use super::open::{Opened, Opener, Wanted};
use super::places::{Machine, Watch};
use super::process::{NotStarted, Run};
use super::syscall::{Count, Descriptor, Errno, Place, sys};
use crate::catalog::PmuKind;
use crate::diagnostic::{Code, Diagnostic, merge_by_cause};
use crate::event::{Attr, Event};
use crate::machine::Pmu;
use crate::plan::Group;

/// The software event that counts nothing, and so only keeps the time.
const DUMMY: (u32, u64) = (1, 9);

/// One member of one group.
pub(crate) struct Slot {
    pub event: Event,
    /// As in `plan::Member`.
    pub input: Option<usize>,
    /// Why it does not count. An event that opens in only some of its places has failed, since its sum would be short.
    pub failure: Option<Failure>,
    /// Kernel mode was refused, so it counts user mode alone.
    pub user_only: bool,
    counters: Vec<OpenCounter>,
}

struct OpenCounter {
    descriptor: Box<dyn Descriptor>,
    place: Place,
    leads: bool,
    last: Count,
}

impl OpenCounter {
    fn new(Opened { descriptor, leads }: Opened, place: Place) -> Self {
        Self { descriptor, place, leads, last: Count::default() }
    }

    /// What it has counted since the last time.
    fn advance(&mut self) -> Option<Count> {
        let now = self.descriptor.read().ok()?;
        Some(now.since(std::mem::replace(&mut self.last, now)))
    }
}

/// Times how long the watched threads are on one core type. The kernel takes the time on the other types for time
/// spent waiting for a counter, so its own figure would inflate the counts.
struct Stopwatch {
    pmu: String,
    /// One for each thread on each CPU of the type.
    counters: Vec<OpenCounter>,
}

pub(crate) struct Session<'a> {
    machine: &'a Machine<'a>,
    watch: Watch,
    watched: Vec<Place>,
    slots: Vec<Slot>,
    stopwatches: Vec<Stopwatch>,
    last_read: Instant,
    stopped: Option<Instant>,
    cpu_times: [Duration; 2],
}

impl<'a> Session<'a> {
    /// Opens what it can, and leaves it stopped. It fails as a whole only if something to watch does not exist.
    pub(crate) fn open(machine: &'a Machine, groups: &[Group], watch: &Watch) -> Result<Self, Diagnostic> {
        let mut session = Self {
            machine,
            watch: watch.clone(),
            watched: machine.watched(watch)?,
            slots: Vec::new(),
            stopwatches: Vec::new(),
            last_read: Instant::now(),
            stopped: None,
            cpu_times: [Duration::ZERO; 2],
        };
        groups.iter().for_each(|group| session.add(group));
        groups.iter().for_each(|group| session.add_stopwatch(&group.pmu));
        Ok(session)
    }

    /// The members of the groups, in order.
    pub(crate) fn slots(&self) -> &[Slot] {
        &self.slots
    }

    /// Why events failed or count less than was asked for. Those with the same cause share a diagnostic.
    pub(crate) fn diagnostics(&self) -> Vec<Diagnostic> {
        merge_by_cause(
            self.slots
                .iter()
                .flat_map(|slot| self.causes(slot).into_iter().map(|cause| cause.about(slot.event.full_name()))),
        )
    }

    pub(crate) fn causes(&self, slot: &Slot) -> Vec<Diagnostic> {
        match &slot.failure {
            Some(failure) => failure.causes.clone(),
            None => slot.user_only.then(|| self.machine.user_only(&slot.event)).flatten().into_iter().collect(),
        }
    }

    fn add(&mut self, group: &Group) {
        let (machine, inherit) = (self.machine, self.watch != Watch::ThisThread);
        let slots = group.members.iter().map(|member| Slot {
            event: member.event.clone(),
            input: member.input,
            failure: self.unopenable(&member.event),
            user_only: false,
            counters: Vec::new(),
        });
        let mut slots: Vec<_> = slots.collect();
        let mut wanted: Vec<_> = group.events().map(|event| Wanted::new(event, inherit)).collect();
        for own in machine.boxes(&group.pmu) {
            // Braces can hold events of other PMUs, software ones above all.
            let kind = |pmu: &Pmu| match pmu.name() == group.pmu.name() {
                true => own.type_id,
                false => machine.boxes(pmu).first()?.type_id,
            };
            for place in machine.places(&group.pmu, &own, &self.watched) {
                let may_split = group.braces.is_none() || group.has_modifier('W');
                let mut opener = Opener::new(&*machine.kernel, place, may_split);
                for (slot, wanted) in slots.iter_mut().zip(&mut wanted).filter(|(slot, _)| slot.failure.is_none()) {
                    let Some(kind) = kind(&slot.event.pmu) else { continue };
                    wanted.aim(&slot.event, kind);
                    match opener.add(wanted) {
                        Ok(opened) => slot.counters.push(OpenCounter::new(opened, place)),
                        // A thread may end between the listing and the opening.
                        Err(refusal) if refusal.errno == Errno::ESRCH && self.watched.len() > 1 => {}
                        Err(refusal) => slot.failure = Some(machine.diagnose(&slot.event, refusal)),
                    }
                    slot.user_only = wanted.user_only;
                }
            }
        }
        self.slots.append(&mut slots);
    }

    /// Why an event is not even offered to the kernel.
    fn unopenable(&self, event: &Event) -> Option<Failure> {
        if event.pmu.kind() != PmuKind::Tool {
            return self.machine.unopenable(&event.pmu);
        }
        let is_known = event.name == "duration_time" || matches!(self.watch, Watch::ThisThread | Watch::Command);
        let cause =
            Diagnostic::error(Code::NeedsCommand, "it is measured only for a command, not for CPUs or other processes");
        (!is_known).then(|| Failure::unopened(cause))
    }

    fn add_stopwatch(&mut self, pmu: &Pmu) {
        let is_new = self.stopwatches.iter().all(|stopwatch| stopwatch.pmu != pmu.name());
        let moves = matches!(self.watch, Watch::Command | Watch::Processes(_));
        let Some(cpus) = self.machine.cpus_of_core_type(pmu).filter(|_| is_new && moves) else { return };
        let attr = Attr {
            type_id: DUMMY.0,
            config: [DUMMY.1, 0, 0, 0, 0],
            exclude_kernel: true,
            inherit: true,
            ..Attr::default()
        };
        let mut counters = Vec::new();
        for place in self.watched.iter().flat_map(|place| cpus.iter().map(|&cpu| Place { cpu: Some(cpu), ..*place })) {
            let mut wanted = Wanted { attr, any_precision: false, has_modes: false, user_only: false };
            match Opener::new(&*self.machine.kernel, place, false).add(&mut wanted) {
                Ok(opened) => counters.push(OpenCounter::new(opened, place)),
                Err(refusal) if refusal.errno == Errno::ESRCH => {}
                Err(refusal) => {
                    let on_pmu = |slot: &&mut Slot| slot.failure.is_none() && slot.event.pmu.name() == pmu.name();
                    let slots = self.slots.iter_mut().filter(on_pmu);
                    return slots.for_each(|slot| slot.failure = Some(self.machine.diagnose(&slot.event, refusal)));
                }
            }
        }
        self.stopwatches.push(Stopwatch { pmu: pmu.name().to_owned(), counters });
    }

    /// Starts counting, and then the command if there is one.
    pub(crate) fn start(&mut self, command: &[OsString], stdout: Stdio) -> Result<Run, NotStarted> {
        let mut run = Run::new(if let Watch::Processes(processes) = &self.watch { processes } else { &[] })?;
        self.begin();
        run.spawn(command, stdout)?;
        Ok(run)
    }

    /// Counts while this thread does some work.
    pub(crate) fn during<T>(&mut self, work: impl FnOnce() -> T) -> T {
        self.begin();
        let result = work();
        self.stop();
        result
    }

    fn begin(&mut self) {
        self.cpu_times = sys::cpu_times(self.watch == Watch::Command);
        // A command inherits our own counters while they are stopped, and its exec starts its copies.
        self.switch(true, |place| self.watch != Watch::Command || place.thread.is_none());
        self.last_read = Instant::now();
    }

    pub(crate) fn stop(&mut self) {
        self.stopped = Some(Instant::now());
        self.switch(false, |_| true);
    }

    fn switch(&self, on: bool, applies: impl Fn(Place) -> bool) {
        let of_events = self.slots.iter().flat_map(|slot| &slot.counters);
        let counters = of_events.chain(self.stopwatches.iter().flat_map(|stopwatch| &stopwatch.counters));
        for counter in counters.filter(|counter| counter.leads && applies(counter.place)) {
            // One that will not start shows as never having run.
            let _ = counter.descriptor.switch(on);
        }
    }

    /// What has been counted since the last reading, or since the start.
    pub(crate) fn read(&mut self) -> Counts {
        let now = self.stopped.unwrap_or_else(Instant::now);
        let elapsed = now.saturating_duration_since(std::mem::replace(&mut self.last_read, now));
        let before = std::mem::replace(&mut self.cpu_times, sys::cpu_times(self.watch == Watch::Command));
        let [user, system] = [0, 1].map(|mode| self.cpu_times[mode].saturating_sub(before[mode]));
        let mut stays = std::collections::HashMap::<_, u64>::new();
        for Stopwatch { pmu, counters } in &mut self.stopwatches {
            for counter in counters {
                *stays.entry((pmu.as_str(), counter.place.thread)).or_default() +=
                    counter.advance().unwrap_or_default().running;
            }
        }
        let tally = |slot: &mut Slot| match &*slot.event.name {
            _ if slot.failure.is_some() => None,
            "duration_time" => Some(Tally::of_time(elapsed, elapsed)),
            // The kernel adds a command's times to ours only when it has ended.
            "user_time" | "system_time" if (user + system).is_zero() => None,
            "user_time" => Some(Tally::of_time(user, elapsed)),
            "system_time" => Some(Tally::of_time(system, elapsed)),
            _ => {
                let counts = slot.counters.iter_mut().map(|counter| {
                    let (count, stay) = (counter.advance()?, stays.get(&(slot.event.pmu.name(), counter.place.thread)));
                    Some(Count { enabled: stay.map_or(count.enabled, |&stay| stay.max(count.running)), ..count })
                });
                counts.collect::<Option<Vec<_>>>().map(|counts| Tally::of(&counts))
            }
        };
        Counts { elapsed, tallies: self.slots.iter_mut().map(tally).map(Option::unwrap_or_default).collect() }
    }
}
