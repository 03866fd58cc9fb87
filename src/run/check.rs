//! Finds out whether events really count: opens them, does some work, and looks.

use std::ffi::OsString;
use std::process::Stdio;

use super::workload;
use crate::count::{Errno, Machine, NotStarted, Session, Slot, Tally, Watch, is_kernel_only};
use crate::diagnostic::{Code, Diagnostic};
use crate::event::Event;
use crate::plan;
use crate::plan::{Conditions, Group, Plan};

/// Packing takes more than linear time, and a check has no need of the very fewest groups.
const PLANNED_AT_ONCE: usize = 24;

/// From the best to the worst.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Verdict {
    Counts,
    Zero,
    OtherCpu,
    NeverRan,
    Fails,
}

impl Verdict {
    pub(crate) fn name(self) -> &'static str {
        match self {
            Self::Counts => "counts",
            Self::Zero => "zero",
            Self::OtherCpu => "other-cpu",
            Self::NeverRan => "never-ran",
            Self::Fails => "fails",
        }
    }

    pub(crate) fn has_run(self) -> bool {
        self <= Self::Zero
    }
}

#[derive(Clone, Debug)]
pub(crate) struct Checked {
    pub event: Event,
    pub verdict: Verdict,
    /// Scaled for multiplexing, but not by the event's own scale.
    pub count: Option<u64>,
    pub errno: Option<Errno>,
    /// They do not name the event; see `merged`.
    pub causes: Vec<Diagnostic>,
}

/// What came of one list of events.
#[derive(Debug, Default)]
pub(crate) struct CheckReport {
    pub events: Vec<Checked>,
    /// Those that concern no single event.
    pub diagnostics: Vec<Diagnostic>,
}

#[derive(Clone, Copy)]
pub(crate) enum Workload<'a> {
    /// Ours, once for each group.
    BuiltIn,
    /// The user's command, once, with the groups taking turns.
    Command(&'a [OsString]),
    /// The user's command, once for each group.
    CommandForEach(&'a [OsString]),
}

/// A group, and which of the lists it is from.
type Trial = (usize, Group);

/// Gives a report for each list of events.
pub(crate) fn check(machine: &Machine, lists: &[&[Event]], workload: Workload) -> Result<Vec<CheckReport>, NotStarted> {
    let (mut trials, mut remarks) = (Vec::new(), Vec::new());
    for (list, events) in lists.iter().enumerate() {
        let Plan { groups, diagnostics } = planned(machine, events);
        trials.extend(groups.into_iter().map(|group| (list, group)));
        remarks.push(diagnostics);
    }
    let mut checker = Checker { machine, workload, results: Vec::new(), warning: None };
    match workload {
        Workload::Command(_) => checker.try_batch(&trials)?,
        _ => trials.chunks(1).try_for_each(|batch| checker.try_batch(batch))?,
    }

    checker.results.sort_by_key(|&(position, _)| position);
    let mut reports: Vec<_> = lists.iter().map(|_| CheckReport::default()).collect();
    checker.results.into_iter().for_each(|((list, _), checked)| reports[list].events.push(checked));
    for (report, mut remarks) in reports.iter_mut().zip(remarks) {
        // The planner's reasons explain a group that failed, but the kernel has the last word.
        let has_failed = report.events.iter().any(|checked| checked.verdict > Verdict::OtherCpu);
        remarks.retain(|remark| {
            remark.is_error() && has_failed || [Code::SlotsLeader, Code::WeakGroup].contains(&remark.kind())
        });
        remarks.dedup();
        report.diagnostics = remarks.into_iter().chain(checker.warning.take()).collect();
    }
    Ok(reports)
}

fn planned(machine: &Machine, events: &[Event]) -> Plan {
    let runs = events.chunk_by(|a, b| a.group == b.group);
    let pieces = runs.flat_map(|run| run.chunks(if run[0].group.is_some() { run.len() } else { PLANNED_AT_ONCE }));
    let (mut whole, mut offset) = (Plan::default(), 0);
    for piece in pieces {
        let mut plan = plan::plan(machine.target, piece, Conditions::default());
        let members = plan.groups.iter_mut().flat_map(|group| &mut group.members);
        members.filter_map(|member| member.input.as_mut()).for_each(|input| *input += offset);
        offset += piece.len();
        whole.groups.append(&mut plan.groups);
        whole.diagnostics.append(&mut plan.diagnostics);
    }
    whole
}

struct Checker<'a> {
    machine: &'a Machine<'a>,
    workload: Workload<'a>,
    /// With the list that each is from, and its position there.
    results: Vec<((usize, usize), Checked)>,
    warning: Option<Diagnostic>,
}

impl Checker<'_> {
    fn try_batch(&mut self, batch: &[Trial]) -> Result<(), NotStarted> {
        let groups: Vec<_> = batch.iter().map(|(_, group)| group.clone()).collect();
        let watch = if matches!(self.workload, Workload::BuiltIn) { Watch::ThisThread } else { Watch::Command };
        let mut session = Session::open(self.machine, &groups, &watch).expect("this thread exists");
        if session.slots().iter().any(|slot| slot.failure.is_none()) {
            let mut cores = groups.iter().map(|group| &group.pmu).filter(|pmu| pmu.is_core());
            match cores.next().filter(|first| cores.all(|other| other.name() == first.name())) {
                Some(core) => self.machine.on_core_type(core, || self.work(&mut session))?,
                None => self.work(&mut session)?,
            }
        }
        let lists = batch.iter().flat_map(|(list, group)| std::iter::repeat_n(*list, group.members.len()));
        let tallies = session.read().tallies;
        let results = session.slots().iter().zip(tallies).zip(lists).filter_map(|((slot, tally), list)| {
            Some(((list, slot.input?), self.judge(slot, tally, session.causes(slot), batch.len())))
        });
        let results: Vec<_> = results.collect();
        drop(session);

        // We chose the company, so an event must not be blamed for it.
        if let [(list, group @ Group { braces: None, .. })] = batch
            && !matches!(self.workload, Workload::Command(_))
            && results.len() > 1
            && results.iter().any(|(_, checked)| checked.verdict == Verdict::NeverRan)
        {
            for member in group.members.iter().filter(|member| member.input.is_some()) {
                let mut alone = planned(self.machine, std::slice::from_ref(&member.event)).groups.remove(0);
                alone.members.iter_mut().for_each(|own| own.input = own.input.and(member.input));
                self.try_batch(&[(*list, alone)])?;
            }
        } else {
            self.results.extend(results);
        }
        Ok(())
    }

    fn work(&mut self, session: &mut Session) -> Result<(), NotStarted> {
        let (Workload::Command(command) | Workload::CommandForEach(command)) = self.workload else {
            session.during(workload::run);
            return Ok(());
        };
        // Standard output is for the answer.
        let end = session.start(command, Stdio::from(std::io::stderr()))?.wait(None).expect("there is no deadline");
        session.stop();
        if end.interrupted && matches!(self.workload, Workload::CommandForEach(_)) {
            return Err(NotStarted { status: 130, diagnostic: Diagnostic::error(Code::Interrupted, "interrupted") });
        }
        if end.status != 0 {
            let message = format!("the command ended with status {}, so it may not have done its work", end.status);
            self.warning = Some(Diagnostic::warning(Code::CommandFailed, message));
        }
        Ok(())
    }

    fn judge(&self, slot: &Slot, tally: Tally, mut causes: Vec<Diagnostic>, groups: usize) -> Checked {
        let count = tally.estimate.map(|estimate| estimate.round() as u64);
        let verdict = match (&slot.failure, count) {
            (Some(_), _) if self.machine.is_other_cpu(&slot.event.pmu) => Verdict::OtherCpu,
            (Some(_), _) => Verdict::Fails,
            (_, None) => Verdict::NeverRan,
            (_, Some(0)) => Verdict::Zero,
            (_, Some(_)) => Verdict::Counts,
        };
        match verdict {
            Verdict::NeverRan => causes.push(self.why_never_ran(&slot.event, tally, groups)),
            Verdict::Zero if slot.user_only && is_kernel_only(&slot.event) => {}
            Verdict::Zero => causes.push(self.why_zero(&slot.event)),
            _ => {}
        }
        if slot.failure.is_none()
            && slot.event.pmu.is_core()
            && slot.event.pmu.architecture().is_arm()
            && slot.event.modifiers.precise_ip() > 0
        {
            causes.push(Diagnostic::warning(
                Code::NoPrecise,
                "Arm's driver accepts :p and ignores it; precise samples come from arm_spe",
            ));
        }
        let errno = slot.failure.as_ref().and_then(|failure| failure.errno);
        Checked { event: slot.event.clone(), verdict, count, errno, causes }
    }

    fn why_zero(&self, event: &Event) -> Diagnostic {
        let doubt = match event.pmu.is_software() {
            true => "",
            false => "; a code that this CPU lacks, or that a hypervisor filters out, also opens and counts 0",
        };
        let warning =
            Diagnostic::warning(Code::Zero, format!("it opened and counted 0: the workload may not cause it{doubt}"));
        match self.workload {
            Workload::BuiltIn => warning.with_help("try a program that should:\n  pmuevt check EVENT -- ./program"),
            _ => warning,
        }
    }

    fn why_never_ran(&self, event: &Event, tally: Tally, groups: usize) -> Diagnostic {
        let error = |reason: &str| Diagnostic::error(Code::NeverRan, format!("it opened but never ran: {reason}"));
        let cpus = self.machine.cpus_of_core_type(&event.pmu).unwrap_or_default();
        let may_go_there = || self.machine.kernel.affinity().iter().any(|cpu| cpus.contains(cpu));
        let is_multiplexed = groups > 1 && !event.pmu.is_software();
        let has_watchdog = event.pmu.is_core() && Conditions::default().watchdog_on(&self.machine.here) == Some(true);
        match cpus.first() {
            Some(cpu) if tally.is_idle() || !may_go_there() => {
                error(&format!("the workload was never on a core of {}", event.pmu.name()))
                    .with_help(format!("put it there, if the cpuset allows that:\n  taskset -c {cpu} pmuevt check ..."))
            }
            _ if is_multiplexed => {
                error("the events take turns on the counters, and the command ended before its turn")
                    .with_help("use a longer command, or check fewer events at once")
            }
            _ if has_watchdog => error("the NMI watchdog or another user holds a counter that it needs")
                .with_help("turn the watchdog off while you measure:\n  sudo sysctl kernel.nmi_watchdog=0"),
            _ => error("no counter was free for it")
                .with_help("another profiler may have pinned the counters, or the hypervisor may keep them for itself"),
        }
    }
}
