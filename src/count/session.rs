//! A plan whose counters are open.

use std::collections::BTreeSet;
use std::fmt;
use std::sync::Arc;
use std::thread;
use std::thread::ThreadId;
use std::time::{Duration, Instant};

use itertools::Itertools;

use super::counts::{Contents, Counts};
use super::hotplug::{self, Readout};
use super::kernel_group::KernelGroup;
use super::scope::Subject;
use super::session_event::{SessionEvent, ToolEvent};
use super::syscall::{CpuTimes, Errno, Place, Reading, sys};
use crate::diagnostic::{Code, Diagnostic, merge_by_cause};
use crate::event::Event;
use crate::order::Ordered;

/// Open counters, from [`Plan::open`](crate::Plan::open) or [`Plan::spawn`](crate::Plan::spawn). Dropping it closes them.
///
/// It owns all that it needs. It can be sent to another thread, and goes on counting what it was opened for.
///
/// ```
/// use pmuevt::{Scope, Target};
///
/// let host = Target::this_host();
/// let mut session = host.encode("page-faults")?.plan()?.open(Scope::ThisThread)?;
/// for megabytes in [1, 64] {
///     let (_, counts) = session.measure(|| vec![1_u8; megabytes << 20])?;
///     println!("{megabytes} MB: {:?}", counts.iter().next().map(|(_, count)| count.raw()));
/// }
/// # Ok::<(), pmuevt::Diagnostic>(())
/// ```
pub struct Session {
    subject: Subject,
    opening_thread: ThreadId,
    /// The groups of events, and then the clocks of a hybrid's core types.
    pub(super) groups: Vec<KernelGroup>,
    needs_cpu_times: bool,
    /// The moment and the CPU times at which it was enabled, if it is.
    enabled_since: Option<(Instant, CpuTimes)>,
    /// The sums over the periods that have ended.
    elapsed: Duration,
    cpu_times: CpuTimes,
    /// The counts that were last read, or zeros.
    pub(super) latest: Counts,
    /// The readings that were missing when they were given out as words, so that no sum of theirs is right.
    pub(super) gaps: BTreeSet<usize>,
    /// Nothing can have been counted since `latest`, so that `measure` need not read before it starts.
    is_latest_current: bool,
}

impl Session {
    /// Starts counting, or goes on from where [`disable`](Self::disable) stopped.
    ///
    /// # Errors
    /// If the kernel refuses.
    pub fn enable(&mut self) -> Result<(), Diagnostic> {
        self.enable_groups(|_| true)
    }

    /// Stops counting. The counts stay as they are.
    ///
    /// # Errors
    /// If the kernel refuses.
    pub fn disable(&mut self) -> Result<(), Diagnostic> {
        let stopped = Instant::now();
        // The clocks stop first, so that they never run for longer than the events that they time.
        for group in self.groups.iter().rev() {
            group.set_enabled(false).map_err(|errno| refused("stop", errno))?;
        }
        (self.elapsed, self.cpu_times) = self.times_until(stopped);
        self.enabled_since = None;
        Ok(())
    }

    /// All that has been counted since the session was opened. [`Counts::since`] gives the part between two readings.
    ///
    /// # Errors
    /// If none of the counters can be read. If only some cannot, their events have no count, and a diagnostic.
    pub fn read(&mut self) -> Result<Counts, Diagnostic> {
        self.update()?;
        Ok(self.latest.clone())
    }

    /// Counts while `work` runs, and gives its result with the counts of that call alone.
    /// The session is left enabled or disabled, as it was.
    ///
    /// # Errors
    /// As for [`enable`](Self::enable) and [`read`](Self::read).
    pub fn measure<T>(&mut self, work: impl FnOnce() -> T) -> Result<(T, Counts), Diagnostic> {
        let was_enabled = self.enabled_since.is_some();
        if !self.is_latest_current {
            self.update()?;
        }
        if !was_enabled {
            self.enable()?;
        }
        // This keeps the compiler from moving the work out from between the two calls, or dropping it.
        let result = std::hint::black_box(std::hint::black_box(work)());
        if !was_enabled {
            self.disable()?;
        }
        let before = self.update()?;
        let mut counts = self.latest.since(&before);
        if self.is_on_other_thread() {
            let message = "the work ran on another thread than the one that the session counts";
            let help = "open a session on each thread, or one for Scope::ThisProcess";
            counts.misuse = Some(Box::new(Diagnostic::warning(Code::Usage, message).with_help(help)));
        }
        Ok((result, counts))
    }

    /// Those of the plan, and then a warning for events that count less than was asked for.
    pub fn diagnostics(&self) -> &[Diagnostic] {
        &self.latest.contents.diagnostics
    }
}

impl Session {
    pub(super) fn new(subject: &Subject, groups: Vec<KernelGroup>, contents: Contents) -> Self {
        let readings = vec![Some(Reading::default()); groups.iter().map(KernelGroup::len).sum()];
        let (elapsed, cpu_times) = (Duration::ZERO, CpuTimes::default());
        Self {
            subject: subject.clone(),
            opening_thread: thread::current().id(),
            groups,
            needs_cpu_times: contents.events.iter().any(|entry| ToolEvent::is_cpu_time(&entry.event)),
            enabled_since: None,
            elapsed,
            cpu_times,
            latest: Counts {
                contents: Arc::new(contents),
                readings,
                elapsed,
                cpu_times,
                lost_cpus: Vec::new(),
                misuse: None,
            },
            gaps: BTreeSet::new(),
            is_latest_current: true,
        }
    }

    /// In the order of `Counts::entries`.
    pub(crate) fn events(&self) -> &[SessionEvent] {
        &self.latest.contents.events
    }

    /// The threads, CPUs or cgroups that it was opened for.
    pub(crate) fn subject_places(&self) -> &[Place] {
        &self.latest.contents.subject_places
    }

    /// Only a session that has given out no counts can take one more.
    pub(super) fn add_diagnostic(&mut self, diagnostic: Diagnostic) {
        let contents = Arc::get_mut(&mut self.latest.contents).expect("no counts have been given out");
        contents.diagnostics.push(diagnostic);
    }

    /// Gives up some events, for a cause of the caller's. As for `add_diagnostic`, no counts may have been given out.
    pub(crate) fn refuse(&mut self, is_meant: impl Fn(&Event) -> bool, cause: &Diagnostic) {
        let contents = Arc::get_mut(&mut self.latest.contents).expect("no counts have been given out");
        let mut causes = Vec::new();
        for entry in contents.events.iter_mut().filter(|entry| !entry.has_failed && is_meant(&entry.event)) {
            entry.fail(None, vec![cause.clone()]);
            causes.extend(entry.diagnostics());
        }
        contents.diagnostics.extend(merge_by_cause(causes));
    }

    /// Starts counting, just before this thread starts a command.
    pub(crate) fn enable_for_command(&mut self) -> Result<(), Diagnostic> {
        if self.subject != Subject::Command {
            return self.enable();
        }
        // The command inherits this thread's counters while they are disabled, and its exec enables its copies.
        // That leaves those that count on a CPU, as uncore events do.
        self.enable_groups(|group| group.place.thread.is_none())
    }

    /// As `read`, for a caller that reports each event by itself, even if none can be read.
    pub(crate) fn counts(&mut self) -> Counts {
        self.read_counters();
        self.latest.clone()
    }

    fn enable_groups(&mut self, is_meant: impl Fn(&KernelGroup) -> bool) -> Result<(), Diagnostic> {
        self.is_latest_current = false;
        let cpu_times = self.cpu_times_now();
        for group in self.groups.iter().filter(|group| is_meant(group)) {
            group.set_enabled(true).map_err(|errno| refused("start", errno))?;
        }
        self.enabled_since.get_or_insert((Instant::now(), cpu_times));
        Ok(())
    }

    /// As `read_counters`, but it is an error if none can be read.
    fn update(&mut self) -> Result<Counts, Diagnostic> {
        let former = self.read_counters();
        if !self.groups.is_empty() && self.latest.readings.iter().all(Option::is_none) {
            let error = Diagnostic::error(Code::NeverRan, "none of the counters can be read");
            return Err(error.with_help("the kernel gives up a pinned group that finds no free counter; leave out :D"));
        }
        Ok(former)
    }

    /// Brings `latest` up to date, and gives the counts that it held.
    fn read_counters(&mut self) -> Counts {
        let mut readings = Vec::with_capacity(self.latest.readings.len());
        let elapsed_before_reading =
            self.elapsed + self.enabled_since.map_or(Duration::ZERO, |(start, _)| start.elapsed());
        for group in &mut self.groups {
            group.read(&mut readings);
        }
        let lost_cpus = self.leave_out_lost_cpus(&mut readings, elapsed_before_reading);
        let (elapsed, cpu_times) = match self.enabled_since {
            Some(_) => self.times_until(Instant::now()),
            None => (self.elapsed, self.cpu_times),
        };
        // An exec can enable an inherited counter at any time.
        self.is_latest_current = self.enabled_since.is_none() && !self.subject.is_inherited();
        let counts = Counts {
            contents: Arc::clone(&self.latest.contents),
            readings,
            elapsed,
            cpu_times,
            lost_cpus,
            misuse: None,
        };
        std::mem::replace(&mut self.latest, counts)
    }

    /// Stops the readings of the CPUs that have gone offline where they were, and gives those CPUs.
    fn leave_out_lost_cpus(&mut self, readings: &mut [Option<Reading>], elapsed: Duration) -> Vec<u32> {
        let before = Readout { readings: &self.latest.readings, elapsed: self.latest.elapsed };
        let is_always_enabled = matches!(self.subject, Subject::Cpus(_) | Subject::AllCpus);
        hotplug::mark_lost(&mut self.groups, &before, &Readout { readings, elapsed }, is_always_enabled);
        hotplug::keep_last_readings(&self.groups, before.readings, readings);
        let lost = self.groups.iter().filter(|group| group.has_lost_cpu);
        lost.filter_map(|group| group.place.cpu).ordered().dedup().collect()
    }

    /// The wall-clock time and the CPU times for which it has been enabled.
    fn times_until(&self, now: Instant) -> (Duration, CpuTimes) {
        let Some((start, cpu_times_at_start)) = self.enabled_since else { return (self.elapsed, self.cpu_times) };
        let cpu_times = self.cpu_times.plus(self.cpu_times_now().since(cpu_times_at_start));
        (self.elapsed + now.saturating_duration_since(start), cpu_times)
    }

    fn cpu_times_now(&self) -> CpuTimes {
        // A thread can ask only for its own times.
        if !self.needs_cpu_times || self.is_on_other_thread() {
            return CpuTimes::default();
        }
        if self.subject == Subject::Command { sys::cpu_times_of_children() } else { sys::cpu_times_of_thread() }
    }

    fn is_on_other_thread(&self) -> bool {
        self.subject.is_this_thread() && thread::current().id() != self.opening_thread
    }
}

impl fmt::Debug for Session {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.debug_struct("Session")
            .field("scope", &self.subject)
            .field("is_enabled", &self.enabled_since.is_some())
            .finish_non_exhaustive()
    }
}

fn refused(action: &str, errno: Errno) -> Diagnostic {
    Diagnostic::error(Code::Refused, format!("the kernel answers {errno} when asked to {action} the counters"))
}
