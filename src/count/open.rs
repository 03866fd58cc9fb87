//! From a plan to a session: opens each group in every place where it must count.

use std::collections::HashSet;
use std::ops::Range;
use std::process::{Child, Command};

use itertools::Itertools;

use super::cgroup::Cgroup;
use super::counts::Contents;
use super::kernel_group::{Fallbacks, GroupOpener, KernelGroup, Refusal};
use super::local_host::LocalHost;
use super::scope::{Scope, Subject};
use super::session::Session;
use super::session_event::{Part, SessionEvent, ToolEvent};
use super::syscall::{Errno, Place};
use super::{causes, privileged};
use crate::catalog::PmuKind;
use crate::diagnostic::{Code, Diagnostic, merge_by_cause};
use crate::event::{Event, Source};
use crate::machine::{Packed, Pmu, PmuBox};
use crate::order::{Order, Ordered};
use crate::plan::{Group, Plan};

/// The software event that counts nothing, and so only keeps the time.
const DUMMY: u64 = 9;

impl Plan {
    /// Opens the plan's counters on this host. They are disabled until [`Session::enable`] or [`Session::measure`].
    ///
    /// Where counting kernel mode is forbidden, an event that names no mode counts user mode alone, and
    /// [`Session::diagnostics`] has a warning.
    ///
    /// ```
    /// use pmuevt::{Scope, Target};
    ///
    /// let host = Target::this_host();
    /// match host.encode("cycles,instructions")?.plan()?.open(Scope::ThisThread) {
    ///     Ok(mut session) => println!("{:?}", session.measure(|| 6 * 7)?.1.elapsed()),
    ///     // Such as in a virtual machine that has no PMU.
    ///     Err(error) => eprintln!("{error}"),
    /// }
    /// # Ok::<(), pmuevt::Diagnostic>(())
    /// ```
    ///
    /// # Errors
    /// If any event cannot be opened in any of its places, with the cause and the cure. That includes hardware events
    /// that were encoded for another CPU. Also if the scope names a process or a CPU that does not exist.
    pub fn open(&self, scope: Scope) -> Result<Session, Diagnostic> {
        self.open_all(&LocalHost::new(&self.target), &Subject::of(scope)?)
    }

    /// Starts a command, and counts it from its exec, with its threads and children. Nothing of the caller or of its
    /// other children is counted. Wait for the child, and then [`read`](Session::read).
    ///
    /// The command is started from a thread that ends at once, so it must not ask for `PR_SET_PDEATHSIG`.
    ///
    /// The kernel stops counting a program that gains privileges as it starts, as a set-uid one does, and
    /// [`Session::diagnostics`] then has a warning. For that, a bare name is looked up in the command's own `PATH` if
    /// it was given one, and otherwise in the system's usual folders.
    ///
    /// ```
    /// let host = pmuevt::Target::this_host();
    /// let plan = host.encode("page-faults")?.plan()?;
    /// let (mut session, mut child) = plan.spawn(&mut std::process::Command::new("true"))?;
    /// child.wait()?;
    /// assert!(session.read()?.iter().all(|(_, count)| count.raw() > 0));
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    ///
    /// # Errors
    /// As for [`open`](Self::open), and then the command is not started; or if it cannot be started. Also for
    /// `user_time` and `system_time`, which the kernel tells only to whoever waits for the child.
    pub fn spawn(&self, command: &mut Command) -> Result<(Session, Child), Diagnostic> {
        if let Some(event) = self.groups.iter().flat_map(Group::events).find(|event| ToolEvent::is_cpu_time(event)) {
            let error = Diagnostic::error(Code::NotSupported, "only the caller, who waits for the child, can learn it");
            return Err(error.with_help("task-clock counts the child's time on the CPUs").about(event.full_name()));
        }
        let program = command.get_program().to_owned();
        let open_and_spawn = || {
            let mut session = self.open_all(&LocalHost::new(&self.target), &Subject::Command)?;
            if let Some(warning) = privileged::warning(command, &self.groups) {
                session.add_diagnostic(warning);
            }
            session.enable_for_command()?;
            let child = command.spawn().map_err(|error| causes::cannot_run(&program, &error))?;
            Ok((session, child))
        };
        // Every child of the thread that opens the counters inherits them, so that thread must have no other.
        std::thread::scope(|scope| match std::thread::Builder::new().spawn_scoped(scope, open_and_spawn) {
            Ok(thread) => thread.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)),
            Err(error) => Err(causes::cannot_run(&program, &error)),
        })
    }

    /// Opens every event, or gives the cause of the first that fails.
    pub(crate) fn open_all(&self, host: &LocalHost, subject: &Subject) -> Result<Session, Diagnostic> {
        let for_subject = match subject {
            Subject::AllCpus => &self.for_all_cpus,
            _ if subject.is_cpus() => &self.for_some_cpus,
            _ => &None,
        };
        let plan = for_subject.as_deref().unwrap_or(self);
        let session = Session::open_tolerantly(host, &plan.groups, subject, &plan.diagnostics)?;
        let failed = session.events().iter().filter(|entry| entry.has_failed);
        let mut errors = merge_by_cause(failed.flat_map(SessionEvent::diagnostics)).into_iter();
        match errors.next() {
            Some(first) => Err(errors.fold(first, |all, next| all.with_help(format!("also: {}", next.message())))),
            None => Ok(session),
        }
    }
}

impl Session {
    /// Opens the events that can be opened, and marks the others as failed. Its diagnostics follow `earlier`.
    /// It is an error only if the subject does not exist.
    pub(crate) fn open_tolerantly(
        host: &LocalHost,
        groups: &[Group],
        subject: &Subject,
        earlier: &[Diagnostic],
    ) -> Result<Self, Diagnostic> {
        let subject_places = host.places_of(subject)?;
        let mut opener = SessionOpener {
            host,
            subject,
            subject_places,
            events: Vec::new(),
            kernel_groups: Vec::new(),
            descriptors: 0,
        };
        for (index, group) in groups.iter().enumerate() {
            opener.open_group(index, group);
        }
        if subject.may_change_core_type() {
            for pmu in groups.iter().map(|group| &group.pmu).unique_by(|pmu| pmu.name()) {
                opener.time_core_type(pmu);
            }
        }
        let SessionOpener { mut events, kernel_groups, subject_places, .. } = opener;
        events.order_by_key(|entry| entry.input.unwrap_or(usize::MAX));
        let mut diagnostics = earlier.to_vec();
        diagnostics.extend(merge_by_cause(events.iter().flat_map(SessionEvent::diagnostics)));
        Ok(Session::new(
            subject,
            kernel_groups,
            Contents {
                events,
                diagnostics,
                subject_places,
                is_of_cpus: subject.is_cpus(),
                is_of_all_cpus: *subject == Subject::AllCpus,
            },
        ))
    }
}

struct SessionOpener<'a> {
    host: &'a LocalHost,
    subject: &'a Subject,
    subject_places: Vec<Place>,
    events: Vec<SessionEvent>,
    kernel_groups: Vec<KernelGroup>,
    /// How many have been opened so far. The session's readings come in the same order.
    descriptors: usize,
}

/// An event of the group that is being opened.
struct Member {
    entry: SessionEvent,
    fallbacks: Fallbacks,
    /// Where it must count, each with the name of the box.
    places: HashSet<(String, Place)>,
}

impl<'a> SessionOpener<'a> {
    fn open_group(&mut self, index: usize, group: &Group) {
        let inputs = group.events.iter().zip(&group.inputs);
        let mut members = inputs.map(|(event, &input)| self.member(group, event, input)).collect_vec();
        // A leader that the planner added goes wherever the others do.
        let asked_for = members.iter().filter(|member| member.entry.input.is_some());
        let places = asked_for.flat_map(|member| member.places.clone()).collect::<HashSet<_>>();
        for leader in members.iter_mut().filter(|member| member.entry.input.is_none()) {
            leader.places.clone_from(&places);
        }
        for pmu_box in self.host.boxes(&group.pmu) {
            let on_box = places.iter().filter(|(name, _)| *name == pmu_box.name).map(|&(_, place)| place);
            for place in on_box.ordered() {
                self.open_group_in(place, &pmu_box, group, &mut members);
            }
        }
        for Member { mut entry, fallbacks, .. } in members {
            self.time_chosen_cpus(&mut entry);
            entry.group = index;
            entry.user_only = fallbacks.user_only;
            if entry.user_only && !entry.has_failed {
                entry.causes.extend(self.host.user_only_warning(&entry.event));
            }
            self.events.push(entry);
        }
    }

    fn member(&self, group: &Group, event: &Event, input: Option<usize>) -> Member {
        let mut entry = SessionEvent::new(event, input);
        let allowed = match self.why_not_to_open(event) {
            Some(cause) => Err(cause),
            None => self.host.places_of_event(event, &self.subject_places),
        };
        let mut places = HashSet::new();
        match allowed {
            Ok(allowed) => {
                let boxes =
                    if event.pmu() == group.pmu() { self.host.boxes_for(event) } else { self.host.boxes(&group.pmu) };
                for pmu_box in boxes {
                    let on_box = self.host.places_on_box(&group.pmu, &pmu_box, &allowed);
                    places.extend(on_box.into_iter().map(|place| (pmu_box.name.clone(), place)));
                }
            }
            Err(cause) => entry.fail(None, vec![cause]),
        }
        Member { entry, fallbacks: Fallbacks::default(), places }
    }

    fn open_group_in(&mut self, place: Place, pmu_box: &PmuBox, group: &Group, members: &mut [Member]) {
        let mut opener = self.group_opener(place, group.braces.is_none() || group.has_modifier('W'));
        let here = (pmu_box.name.clone(), place);
        for Member { entry, fallbacks, places } in members {
            if entry.has_failed || !places.contains(&here) {
                continue;
            }
            // Braces can hold events of other PMUs, software ones above all.
            let pmu_type = if entry.event.pmu() == group.pmu() {
                pmu_box.type_id
            } else {
                self.host.boxes(&entry.event.pmu).first().and_then(|first| first.type_id)
            };
            // A tool event has no type, and nothing to open.
            let Some(pmu_type) = pmu_type else { continue };
            match opener.add(&entry.event, pmu_type, fallbacks) {
                Ok(()) => {
                    entry.parts.push(Part { reading: self.descriptors, place, clocks: 0..0 });
                    self.descriptors += 1;
                }
                Err(refusal) if self.has_ended(refusal) => entry.ended_places.push(place),
                Err(refusal) => entry.fail(Some(refusal.errno), self.host.causes_of(&entry.event, refusal)),
            }
        }
        self.kernel_groups.append(&mut opener.groups);
    }

    /// A thread or a cgroup may end between the listing and the opening.
    fn has_ended(&self, refusal: Refusal) -> bool {
        match refusal.errno {
            Errno::ESRCH => self.subject_places.len() > 1,
            Errno::ENOENT => self.subject.cgroup_of(refusal.place).is_some_and(Cgroup::has_ended),
            _ => false,
        }
    }

    fn group_opener(&self, place: Place, may_split: bool) -> GroupOpener<'a> {
        GroupOpener { kernel: &*self.host.kernel, subject: self.subject, place, may_split, groups: Vec::new() }
    }

    fn why_not_to_open(&self, event: &Event) -> Option<Diagnostic> {
        if event.pmu.kind() != PmuKind::Tool {
            return self.host.why_not_to_open(event);
        }
        if ToolEvent::of(event).is_none() {
            return Some(Diagnostic::error(
                Code::NotSupported,
                "it is a constant for perf's formulas, and has no count",
            ));
        }
        if ToolEvent::is_cpu_time(event) && !self.subject.is_this_thread() && *self.subject != Subject::Command {
            let message = "it is measured only for a command, not for CPUs or other processes";
            return Some(Diagnostic::error(Code::NeedsCommand, message));
        }
        None
    }

    /// On a hybrid, times how long each thread is on one core type. The kernel takes the time on the other types for
    /// time spent waiting for a counter, so scaling by its figure would inflate the counts.
    fn time_core_type(&mut self, pmu: &Pmu) {
        let Some(cpus) = self.host.cpus_of_core_type(pmu) else { return };
        for place in self.subject_places.clone() {
            let clocks = self.open_clocks(place, &cpus);
            for entry in self.events.iter_mut().filter(|entry| !entry.has_failed && entry.event.pmu() == pmu.name()) {
                match &clocks {
                    Ok(clocks) => {
                        for part in entry.parts.iter_mut().filter(|part| part.place == place) {
                            part.clocks = clocks.clone();
                        }
                    }
                    Err(refusal) if refusal.errno == Errno::ESRCH => {}
                    Err(refusal) => entry.fail(Some(refusal.errno), self.host.causes_of(&entry.event, *refusal)),
                }
            }
        }
    }

    /// Times how long a thread is on each CPU of an event's `cpu=`, for the same reason as `time_core_type`.
    fn time_chosen_cpus(&mut self, entry: &mut SessionEvent) {
        for index in 0..entry.parts.len() {
            let place = entry.parts[index].place;
            let (Some(_), Some(cpu)) = (place.thread, place.cpu) else { continue };
            match self.open_clocks(place, &[cpu]) {
                Ok(clocks) => entry.parts[index].clocks = clocks,
                Err(refusal) if refusal.errno == Errno::ESRCH => {}
                Err(refusal) => return entry.fail(Some(refusal.errno), self.host.causes_of(&entry.event, refusal)),
            }
        }
    }

    /// Opens a clock for a thread on each of some CPUs, and gives the indices of their readings.
    fn open_clocks(&mut self, thread: Place, cpus: &[u32]) -> Result<Range<usize>, Refusal> {
        let software = self.host.here.pmu("software").expect("every target has the software PMU");
        let mut dummy = Event::new("dummy", Source::Software, &software, Packed::words(&[DUMMY]));
        dummy.modifiers = dummy.modifiers.with("u");
        let pmu_type = software.type_id().expect("the software PMU has a fixed type");

        let first = self.descriptors;
        for &cpu in cpus {
            let place = Place { cpu: Some(cpu), ..thread };
            let mut opener = self.group_opener(place, false);
            opener.add(&dummy, pmu_type, &mut Fallbacks::default())?;
            self.kernel_groups.append(&mut opener.groups);
            self.descriptors += 1;
        }
        Ok(first..self.descriptors)
    }
}
