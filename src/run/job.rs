//! A measurement that is ready to count, and one run of it under the counters.

use std::collections::BTreeMap;
use std::process::Command;
use std::sync::Arc;
use std::time::{Duration, Instant};

use super::control::Control;
use super::gate::Gate;
use super::measurement::Measurement;
use super::process::Waiter;
use super::roster::{Roster, passes};
use crate::catalog::PmuKind;
use crate::count::{Cgroup, Counts, LocalHost, Scope, Session, Subject, ToolEvent, privileged};
use crate::diagnostic::{Code, Diagnostic, Severity};
use crate::metric::{Constants, Metrics};
use crate::order::Order;
use crate::plan::Group;
use crate::record::{
    Column, CountedBy, Divider, Ending, Place, RowPlan, Run, Sample, Split, TimeOfDay, Watched, needs_topology,
};
use crate::region::Server;

/// The record keeps no more of a command line than this, so that it fits a line of a file.
const MAX_COMMAND_BYTES: usize = 4 << 10;

pub(super) struct Job {
    pub host: LocalHost,
    roster: Roster,
    /// The groups to count in each run of the command. There are several runs only if groups must not take turns.
    pub passes: Vec<Vec<Group>>,
    subject: Subject,
    command: Option<Command>,
    split: Option<Split>,
    delay: Duration,
    is_paused: bool,
    control: Option<Control>,
    has_intervals: bool,
    pub waiter: Waiter,
    /// What all its samples have in common.
    pub run: Run,
}

/// Open counters, and what they have counted so far.
pub(super) struct Pass {
    pub session: Session,
    pub columns: Arc<[Column]>,
    rows: RowPlan,
    /// The run as it was at the last sample. Intervals share it until it changes.
    run: Arc<Run>,
    gate: Gate,
    /// How long the delay took.
    delayed: Duration,
    /// What had been counted at the last sample.
    previous: Option<Counts>,
    /// None if there is no command.
    regions: Option<Server>,
}

impl Job {
    /// With the figures to work out from its counts.
    pub(super) fn new(measurement: Measurement, host: LocalHost) -> Result<(Self, Metrics), Diagnostic> {
        let Measurement { target, command, split, delay, detail, .. } = &measurement;
        let mut run = run_of(&measurement)?;
        let subject = subject_of(&measurement)?;
        let mut roster = Roster::new(target);
        let mut diagnostics = target.diagnostics().to_vec();
        for encoded in &measurement.events {
            diagnostics.extend(roster.add_events(encoded));
        }
        if measurement.events.is_empty() && measurement.metrics.is_empty() {
            roster.add_defaults()?;
        }
        diagnostics.extend(roster.add_detail(*detail));
        let mut metrics =
            Metrics::for_counting(Constants::new(target).with_coverage(run.coverages()[0]), &measurement.metrics);
        metrics.offers_defaults |= *detail > 0;
        diagnostics.extend_from_slice(metrics.diagnostics());
        run.add_diagnostics(Diagnostic::unless_error(diagnostics)?);
        roster.add_metrics(&metrics);

        let has_uncore = roster.events().iter().any(|event| event.pmu.kind() == PmuKind::Uncore);
        if *split == Some(Split::Thread) {
            let message = "a thread or process that starts during the run is counted with the thread that started it";
            run.add_diagnostics([Diagnostic::note(Code::LaterThreads, message)]);
        } else if split.is_some() && !subject.is_cpus() && !has_uncore {
            return Err(Diagnostic::error(Code::Usage, "counts by CPU, core, socket or node need -a, -C or -G"));
        }
        let plan = roster.plan();
        // The kernel has the last word on a group, and the other groups can still count.
        run.add_diagnostics(
            plan.diagnostics().iter().filter(|fault| fault.severity() > Severity::Note).map(as_warning),
        );
        (run.setup.metrics, run.setup.all_figures) = (measurement.metrics.clone(), *detail > 0);
        run.setup.unavailable_pmus.clone_from(&metrics.unavailable_pmus);
        let awaited = if command.is_none() && !subject.is_cpus() { run.ids.clone() } else { Vec::new() };
        let job = Self {
            host,
            passes: if measurement.may_multiplex { vec![plan.groups] } else { passes(&plan) },
            roster,
            subject,
            split: *split,
            delay: *delay,
            is_paused: measurement.is_paused,
            control: measurement.control,
            has_intervals: measurement.interval.is_some(),
            command: measurement.command,
            waiter: Waiter::new(measurement.signals, awaited),
            run,
        };
        Ok((job, metrics))
    }

    pub(super) fn needs_topology(&self) -> bool {
        needs_topology(self.run.chosen_cpus(), self.split == Some(Split::Node))
    }

    pub(super) fn open(&self, pass: usize) -> Result<Pass, Diagnostic> {
        let groups = &self.passes[pass];
        let counted_command = self.command.as_ref().filter(|_| self.subject == Subject::Command);
        let warning = counted_command.and_then(|command| privileged::warning(command, groups));
        let session = Session::open_tolerantly(&self.host, groups, &self.subject, warning.as_slice())?;
        let columns = self.roster.columns_of(&session).into();
        let whole = Place { cgroup: self.run.cgroup.clone(), ..Place::default() };
        let rows = RowPlan::new(&session, Divider::new(&self.host.here, &self.subject, self.split), &whole);
        let gate = Gate::new(self.delay.is_zero() && !self.is_paused);
        Ok(Pass {
            session,
            columns,
            rows,
            run: Arc::default(),
            gate,
            delayed: Duration::ZERO,
            previous: None,
            regions: None,
        })
    }

    /// Enables the counters, and then starts the command if there is one.
    pub(super) fn begin(&mut self, pass: &mut Pass) -> Result<(), Diagnostic> {
        if self.has_intervals || !pass.gate.is_open || self.control.is_some() {
            let message = "it is known only for the command's whole life, and not for a part of it";
            let cause =
                Diagnostic::error(Code::NotSupported, message).with_help("task-clock counts the time on the CPUs");
            pass.session.refuse(ToolEvent::is_cpu_time, &cause);
        }
        self.run.add_diagnostics(pass.session.diagnostics().iter().map(as_warning));
        self.run.started = self.run.started.or_else(TimeOfDay::now);
        pass.regions = self.command.as_mut().map(|command| Server::start(command, pass.gate.is_open));
        pass.session.enable_for_command()?;
        self.command.as_mut().map_or(Ok(()), |command| self.waiter.spawn(command))
    }

    /// What is counted from the last sample to the deadline, or to the end if that comes first.
    pub(super) fn sample(&mut self, pass: &mut Pass, deadline: Option<Instant>) -> (Option<Ending>, Sample) {
        let mut ending = None;
        if !self.delay.is_zero() && pass.previous.is_none() {
            ending = self.wait_until(pass, Some(Instant::now() + self.delay));
            pass.delayed = pass.read(ending).elapsed();
            pass.set_counting(pass.gate.is_open || ending.is_none() && !self.is_paused);
        }
        let ending = ending.or_else(|| self.wait_until(pass, deadline));
        let total = pass.read(ending);
        self.run.add_diagnostics(total.offline_warning());
        if ending.is_some() && !pass.gate.has_been_open {
            let cause = if self.is_paused { "no `enable` came" } else { "it ended before the delay did" };
            self.run
                .add_diagnostics([Diagnostic::warning(Code::NotCounted, format!("{cause}, so nothing was counted"))]);
        }
        let counted = pass.gate.counted(&total);
        let counts = pass.previous.as_ref().map_or_else(|| counted.clone(), |earlier| counted.since(earlier));
        pass.previous = Some(counted);
        if let Some(ending) = ending {
            pass.run = Arc::new(Run { ending, core_seconds: pass.core_seconds(), ..self.run.clone() });
        } else if *pass.run != self.run {
            pass.run = Arc::new(self.run.clone());
        }
        let mut sample = counts.sample(Arc::clone(&pass.run), Arc::clone(&pass.columns), &pass.rows);
        sample.time = deadline.map(|_| total.elapsed().saturating_sub(pass.delayed));
        (ending, sample)
    }

    /// Waits for the end or the deadline, and meanwhile answers the markers of regions and the control's commands.
    fn wait_until(&mut self, pass: &mut Pass, deadline: Option<Instant>) -> Option<Ending> {
        loop {
            let markers = pass.regions.as_ref().and_then(Server::socket);
            let files: Vec<_> =
                markers.into_iter().chain(self.control.as_ref().and_then(Control::descriptor)).collect();
            let ending = self.waiter.wait_until(deadline, &files);
            if let Some(control) = &mut self.control {
                control.obey(|is_counting| pass.set_counting(is_counting));
                self.run.add_diagnostics(control.warning.clone());
            }
            if ending.is_some() || deadline.is_some_and(|deadline| deadline <= Instant::now()) {
                return ending;
            }
            if let Some(regions) = &mut pass.regions {
                regions.answer(&mut pass.session);
            }
        }
    }
}

impl Pass {
    /// Whether any event that was asked for has opened. A leader that the planner added does not count.
    pub(super) fn counts_anything(&self) -> bool {
        let events = self.session.events();
        events.is_empty() || events.iter().any(|entry| !entry.has_failed && entry.input.is_some())
    }

    /// On a hybrid, the seconds on each core type up to the last sample.
    pub(super) fn core_seconds(&self) -> BTreeMap<String, f64> {
        self.previous.as_ref().map(Counts::core_seconds).unwrap_or_default()
    }

    /// Closes the counters. If the program has marked regions, gives all that was counted, with their rows.
    /// `run` gets the warnings on them.
    pub(super) fn finish(mut self, run: &mut Run) -> Option<Sample> {
        let (regions, warnings) = self.regions.take()?.finish(&mut self.session);
        run.add_diagnostics(warnings);
        let counted = self.previous.filter(|_| !regions.is_empty())?;
        let mut sample = counted.sample(Arc::new(run.clone()), self.columns, &self.rows);
        sample.add_regions(&regions, &self.rows);
        Some(sample)
    }

    fn set_counting(&mut self, is_counting: bool) {
        if is_counting == self.gate.is_open {
            return;
        }
        // The regions start after the whole run and stop before it, so that none has more than the whole.
        let total_before = is_counting.then(|| self.session.counts());
        if let Some(regions) = &mut self.regions {
            regions.toggle(&mut self.session);
        }
        self.gate.toggle(&total_before.unwrap_or_else(|| self.session.counts()));
    }

    fn read(&mut self, ending: Option<Ending>) -> Counts {
        if ending.is_some() {
            // A counter that will not stop can still be read, and is closed soon after.
            let _ = self.session.disable();
        }
        self.session.counts()
    }
}

/// What the counters of the cores are opened for.
fn subject_of(Measurement { scope, split, cgroups, .. }: &Measurement) -> Result<Subject, Diagnostic> {
    let subject = scope.clone().map_or(Ok(Subject::Command), Subject::of)?;
    let usage = |message: &str| Diagnostic::error(Code::Usage, message);
    match (subject, *split == Some(Split::Thread), !cgroups.is_empty()) {
        (subject, false, false) => Ok(subject),
        (_, true, true) => Err(usage("counts by thread cannot be combined with counts by cgroup")),
        (Subject::AllCpus, false, true) => Ok(Subject::Cgroups(Cgroup::open_each(cgroups)?, None)),
        (Subject::Cpus(cpus), false, true) => Ok(Subject::Cgroups(Cgroup::open_each(cgroups)?, Some(cpus))),
        (_, false, true) => Err(usage("counts by cgroup need a scope of CPUs")),
        (Subject::AllCpus, true, false) => Ok(Subject::AllThreads),
        (subject @ (Subject::Processes(_) | Subject::Threads(_)), true, false) => Ok(subject),
        (_, true, false) => Err(usage("counts by thread need -p, -t or -a")
            .with_help("the kernel tells apart only the threads that exist at the start, so start the program first")),
    }
}

/// The conditions of a measurement, or why it makes no sense.
fn run_of(measurement: &Measurement) -> Result<Run, Diagnostic> {
    let Measurement { target, scope, command, cgroups, delay, repeats, interval, may_multiplex, .. } = measurement;
    let is_by_thread = measurement.split == Some(Split::Thread);
    let runs_again = *repeats != 1 || !may_multiplex;
    let misuse = match scope {
        None if command.is_none() => Some("give a command to run, or a scope to count"),
        _ if runs_again && command.is_none() => Some("repeats and passes need a command"),
        _ if runs_again && interval.is_some() => Some("intervals cannot be combined with repeats or passes"),
        _ if *interval == Some(Duration::ZERO) => Some("an interval must be longer than 0"),
        _ if measurement.interval_count.is_some_and(|intervals| intervals == 0 || interval.is_none()) => {
            Some("a count of intervals must be at least 1, and needs the length of an interval")
        }
        _ if is_by_thread && *repeats != 1 => Some("counts by thread cannot be repeated, since threads come and go"),
        Some(Scope::ThisThread) => Some("this thread only waits during a measurement; open a Session to count it"),
        _ => None,
    };
    if let Some(message) = misuse {
        return Err(Diagnostic::error(Code::Usage, message));
    }
    let (watched, mut ids, cgroup) = match scope.clone() {
        None | Some(Scope::ThisThread) => (Watched::Command, Vec::new(), None),
        Some(Scope::ThisProcess) => (Watched::Processes, vec![std::process::id()], None),
        Some(Scope::Process(id)) => (Watched::Processes, vec![id], None),
        Some(Scope::Processes(ids)) => (Watched::Processes, ids, None),
        Some(Scope::Threads(ids)) => (Watched::Threads, ids, None),
        Some(Scope::Cpus(cpus)) => (Watched::Cpus, cpus, None),
        Some(Scope::AllCpus) => (Watched::Cpus, Vec::new(), None),
        Some(Scope::Cgroup { name, cpus }) => (Watched::Cpus, cpus.unwrap_or_default(), Some(name)),
    };
    ids.order();
    ids.dedup();
    let has_all_tasks = cgroup.is_none() && cgroups.is_empty() && !is_by_thread;
    let has_whole_cores =
        || has_all_tasks && (ids.is_empty() || target.host().is_some_and(|host| host.are_whole_cores(&ids)));
    Ok(Run {
        counted_by: Some(CountedBy::Pmuevt),
        watched: Some(watched),
        whole_cores: (watched == Watched::Cpus).then(has_whole_cores),
        ids,
        cgroup,
        cgroups: cgroups.clone(),
        command: command.as_ref().map(words_of).unwrap_or_default(),
        delay_seconds: (!delay.is_zero()).then_some(delay.as_secs_f64()),
        repeats: Some(1),
        ..Run::default()
    })
}

fn words_of(command: &Command) -> Vec<String> {
    let (mut words, mut room) = (Vec::new(), MAX_COMMAND_BYTES);
    for word in std::iter::once(command.get_program()).chain(command.get_args()) {
        let Some(left) = room.checked_sub(word.len() + 1) else {
            words.push("...".to_owned());
            break;
        };
        words.push(word.to_string_lossy().into_owned());
        room = left;
    }
    words
}

fn as_warning(diagnostic: &Diagnostic) -> Diagnostic {
    diagnostic.clone().with_severity(diagnostic.severity().min(Severity::Warning))
}
