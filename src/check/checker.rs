//! Finds out whether events really count: opens them, does some work, and looks.

use std::fmt;
use std::os::unix::process::ExitStatusExt;
use std::process::Command;
use std::rc::Rc;

use itertools::Itertools;

use crate::count::{Count, Errno, LocalHost, Session, SessionEvent, Subject, causes, is_kernel_only, privileged};
use crate::diagnostic::{Code, Diagnostic};
use crate::encode::{Listed, any_name_filter, sections};
use crate::event::Event;
use crate::machine::Target;
use crate::order::Ordered;
use crate::plan::{Conditions, Group, Plan, plan_together};
use crate::workload;

/// Packing takes more than linear time, and a check has no need of the very fewest groups.
const PLANNED_AT_ONCE: usize = 24;

/// What came of counting an event, from the best to the worst.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, serde::Serialize, strum::IntoStaticStr)]
#[serde(into = "&'static str")]
#[strum(serialize_all = "kebab-case")]
#[non_exhaustive]
pub enum Verdict {
    /// It opened and counted.
    Counts,
    /// It opened and ran, but counted 0.
    Zero,
    /// It belongs to a different CPU model, so it was not opened.
    OtherCpu,
    /// It opened, but never got a counter.
    NeverRan,
    /// The kernel refused it.
    Fails,
}

impl Verdict {
    /// Such as `never-ran`.
    pub fn name(self) -> &'static str {
        self.into()
    }

    /// Whether the event got a counter.
    pub fn has_run(self) -> bool {
        self <= Self::Zero
    }
}

/// One event that was tried.
#[derive(Clone, Debug)]
pub struct CheckedEvent {
    /// The event.
    pub event: Event,
    /// Whether it counts.
    pub verdict: Verdict,
    /// Scaled for multiplexing, but not by `Event::scale`.
    pub count: Option<u64>,
    pub(crate) errno: Option<Errno>,
    /// Why it failed or counted 0. They do not name the event, so that those of several events can be joined.
    pub causes: Vec<Diagnostic>,
}

impl CheckedEvent {
    /// The error number with which the kernel refused it.
    pub fn errno(&self) -> Option<i32> {
        self.errno.map(|errno| errno.0)
    }
}

/// What came of one list of events.
#[derive(Debug, Default)]
pub struct CheckReport {
    pub(crate) events: Vec<CheckedEvent>,
    pub(crate) diagnostics: Vec<Diagnostic>,
}

impl CheckReport {
    /// One for each event, in order.
    pub fn events(&self) -> &[CheckedEvent] {
        &self.events
    }

    /// Those that concern no single event.
    pub fn diagnostics(&self) -> &[Diagnostic] {
        &self.diagnostics
    }

    /// Puts the diagnostics of encoding first. The check itself says more about a missing PMU.
    pub(crate) fn after(mut self, of_encoding: Vec<Diagnostic>) -> Self {
        self.diagnostics.splice(..0, of_encoding.into_iter().filter(|earlier| earlier.kind() != Code::PmuMissing));
        self
    }
}

impl Target {
    /// Finds out whether some events count on this host: opens them, does some milliseconds of work, and looks.
    ///
    /// # Errors
    /// If the text does not resolve. An event that does not open is no error, but has the verdict `Fails`.
    ///
    /// ```
    /// let report = pmuevt::Target::this_host().check("page-faults")?;
    /// assert_eq!(report.events()[0].verdict, pmuevt::Verdict::Counts);
    /// # Ok::<(), pmuevt::Diagnostic>(())
    /// ```
    pub fn check(&self, text: &str) -> Result<CheckReport, Diagnostic> {
        let encoded = self.encode(text)?;
        Ok(Checker::new(self).check(&[encoded.events()])?.remove(0).after(encoded.diagnostics()))
    }
}

/// Runs a command to its end, and gives its status as a shell does.
type Runner = Box<dyn FnMut(&mut Command) -> Result<u8, Diagnostic>>;

/// Checks many lists of events, or every event, or checks with a command of your own.
///
/// ```
/// let host = pmuevt::Target::this_host();
/// let mut checker = pmuevt::Checker::new(&host).command(std::process::Command::new("true"));
/// let reports = checker.check(&[host.encode("page-faults")?.events()])?;
/// assert!(reports[0].events()[0].count > Some(0));
/// # Ok::<(), pmuevt::Diagnostic>(())
/// ```
pub struct Checker {
    host: Rc<LocalHost>,
    command: Option<Command>,
    /// The `pmuevt` command puts one here that passes signals on.
    pub(crate) run: Runner,
    command_warning: Option<Diagnostic>,
}

/// Results, each with the number of its event.
type Results = Vec<(usize, CheckedEvent)>;

impl Checker {
    /// Checks a target's events on this host, with a built-in workload that runs once for each group.
    pub fn new(target: &Target) -> Self {
        Self::on(LocalHost::new(target))
    }

    pub(crate) fn on(host: LocalHost) -> Self {
        Self { host: Rc::new(host), command: None, run: Box::new(run), command_warning: None }
    }

    /// Counts a command instead of the built-in workload.
    pub fn command(self, command: Command) -> Self {
        Self { command: Some(command), ..self }
    }

    /// Gives a report for each list of events. A command runs once, while the groups take turns.
    ///
    /// # Errors
    /// If the command cannot be run, or counting cannot start.
    pub fn check(&mut self, lists: &[&[Event]]) -> Result<Vec<CheckReport>, Diagnostic> {
        self.check_lists(lists, self.command.is_some())
    }

    /// Checks each event whose name matches a pattern, or all if there are none. A command runs once for each group.
    ///
    /// # Errors
    /// If a pattern is malformed, which has the code `syntax`, or if no event matches.
    pub fn check_all(self, patterns: &[&str]) -> Result<Batches, Diagnostic> {
        let sections = sections(&self.host.target, &any_name_filter(patterns)?, &|_| true);
        let listed = sections.into_iter().flat_map(|section| section.events).collect_vec();
        if listed.is_empty() {
            let message = format!("no event of this host matches `{}`", patterns.join("` or `"));
            let help = "`pmuevt search` finds events by what they count";
            return Err(Diagnostic::error(Code::NoMatch, message).with_help(help));
        }
        Ok(Batches { checker: self, remaining: listed.into_iter() })
    }

    /// Checks the events as one list, so that they can share groups and runs of the workload.
    fn check_batch(&mut self, batch: Vec<Listed>) -> Result<Vec<(String, CheckReport)>, Diagnostic> {
        let events = batch.iter().filter_map(|listed| listed.encoding.clone().ok()).collect_vec();
        let CheckReport { events, mut diagnostics } = self.check_lists(&[&events], false)?.remove(0);
        // The other diagnostics are about groups that the user did not ask for.
        diagnostics.retain(|diagnostic| diagnostic.kind() == Code::CommandFailed);
        let mut events = events.into_iter();
        let mut reports = Vec::new();
        for Listed { name, encoding, .. } in batch {
            let events = events.by_ref().take(encoding.iter().len()).collect();
            let report = CheckReport { events, diagnostics: std::mem::take(&mut diagnostics) };
            reports.push((name.into_owned(), report.after(encoding.err().into_iter().collect())));
        }
        Ok(reports)
    }

    fn check_lists(&mut self, lists: &[&[Event]], is_one_run: bool) -> Result<Vec<CheckReport>, Diagnostic> {
        // The events are numbered through all the lists.
        let mut plans = Vec::new();
        let mut first_input = 0;
        for events in lists {
            plans.push(plan_in_pieces(&self.host, events, first_input));
            first_input += events.len();
        }
        let groups = plans.iter().flat_map(|plan| plan.groups.clone()).collect_vec();

        let mut results = Vec::new();
        if is_one_run {
            results = self.check_together(&groups)?;
        } else {
            for group in &groups {
                results.extend(self.check_group(group)?);
            }
        }

        let mut in_order = results.into_iter().ordered_by_key(|&(input, _)| input).map(|(_, checked)| checked);
        let mut reports = Vec::new();
        let mut privilege_warning = self.command.as_ref().and_then(|command| privileged::warning(command, &groups));
        for (list, plan) in lists.iter().zip(plans) {
            let events = in_order.by_ref().take(list.len()).collect_vec();
            let mut diagnostics = diagnostics_to_keep(plan.diagnostics, &events);
            diagnostics.extend(self.command_warning.take());
            diagnostics.extend(privilege_warning.take());
            reports.push(CheckReport { events, diagnostics });
        }
        Ok(reports)
    }

    fn check_group(&mut self, group: &Group) -> Result<Results, Diagnostic> {
        let results = self.check_together(std::slice::from_ref(group))?;
        let never_ran = results.iter().any(|(_, checked)| checked.verdict == Verdict::NeverRan);
        if !never_ran || group.braces.is_some() || results.len() == 1 {
            return Ok(results);
        }
        // The planner made this group, not the user. It never ran, so retry each event alone before reporting that.
        let mut retried = Results::new();
        for (input, checked) in results {
            retried.extend(self.check_together(&plan_in_pieces(&self.host, &[checked.event], input).groups)?);
        }
        Ok(retried)
    }

    /// Opens some groups at once, and runs the workload once.
    fn check_together(&mut self, groups: &[Group]) -> Result<Results, Diagnostic> {
        let host = &Rc::clone(&self.host);
        let subject = if self.command.is_some() { Subject::Command } else { Subject::ThisThreadOnOneCoreType };
        let mut session = Session::open_tolerantly(host, groups, &subject, &[])?;
        if session.events().iter().any(|entry| !entry.has_failed) {
            let core_types =
                groups.iter().map(|group| &group.pmu).filter(|pmu| pmu.is_core()).unique_by(|pmu| pmu.name());
            match core_types.collect_vec()[..] {
                [only] => host.on_core_type(only, || self.run_workload(&mut session))?,
                _ => self.run_workload(&mut session)?,
            }
        }
        let mut results = Results::new();
        for (entry, count) in session.counts().entries() {
            if let Some(input) = entry.input {
                results.push((input, self.judge(entry, count, groups.len())));
            }
        }
        Ok(results)
    }

    fn run_workload(&mut self, session: &mut Session) -> Result<(), Diagnostic> {
        if let Some(command) = &mut self.command {
            session.enable_for_command()?;
            let status = (self.run)(command)?;
            if status != 0 {
                let message = format!("the command ended with status {status}, so it may not have done its work");
                self.command_warning = Some(Diagnostic::warning(Code::CommandFailed, message));
            }
        } else {
            session.enable()?;
            workload::assorted();
        }
        session.disable()
    }

    fn judge(&self, entry: &SessionEvent, count: Count, open_groups: usize) -> CheckedEvent {
        let event = &entry.event;
        let rounded = count.scaled().map(|scaled| scaled.round() as u64);
        let verdict = match rounded {
            _ if entry.has_failed && self.host.is_other_cpu(&event.pmu) => Verdict::OtherCpu,
            _ if entry.has_failed => Verdict::Fails,
            None => Verdict::NeverRan,
            Some(0) => Verdict::Zero,
            Some(_) => Verdict::Counts,
        };
        let mut causes = entry.causes.clone();
        if verdict == Verdict::NeverRan {
            causes.push(self.why_never_ran(event, count, open_groups));
        }
        let is_zero_explained = entry.user_only && is_kernel_only(event);
        if verdict == Verdict::Zero && !is_zero_explained {
            causes.push(self.why_zero(event));
        }
        CheckedEvent { event: event.clone(), verdict, count: rounded, errno: entry.errno, causes }
    }

    fn why_zero(&self, event: &Event) -> Diagnostic {
        let mut message = "it opened and counted 0: the workload may not cause it".to_owned();
        if !event.pmu.is_software() {
            message += "; a code that this CPU lacks, or that a hypervisor filters out, also opens and counts 0";
        }
        let warning = Diagnostic::warning(Code::Zero, message);
        if self.command.is_none() {
            return warning.with_help("try a program that should:\n  pmuevt check EVENT -- ./program");
        }
        warning
    }

    fn why_never_ran(&self, event: &Event, count: Count, open_groups: usize) -> Diagnostic {
        let error = |reason: &str| Diagnostic::error(Code::NeverRan, format!("it opened but never ran: {reason}"));
        let cpus = self.host.cpus_of_core_type(&event.pmu).unwrap_or_default();
        if let Some(first_cpu) = cpus.first() {
            let may_run_there = self.host.kernel.affinity().iter().any(|cpu| cpus.contains(cpu));
            if count.is_idle() || !may_run_there {
                let help =
                    format!("put it there, if the cpuset allows that:\n  taskset -c {first_cpu} pmuevt check ...");
                return error(&format!("the workload was never on a core of {}", event.pmu())).with_help(help);
            }
        }
        if open_groups > 1 && !event.pmu.is_software() {
            return error("the events take turns on the counters, and the command ended before its turn")
                .with_help("use a longer command, or check fewer events at once");
        }
        if Conditions::new().watchdog_holds_counter(&self.host.here, &event.pmu) {
            return error("the NMI watchdog or another user holds a counter that it needs")
                .with_help("turn the watchdog off while you measure:\n  sudo sysctl kernel.nmi_watchdog=0");
        }
        if event.pmu.is_core() && event.pmu.architecture().firmware_picks_counters() {
            return error("the firmware gave it no counter").with_help(
                "the firmware counts only the events that the device tree lists, and others may hold their counters",
            );
        }
        error("no counter was free for it")
            .with_help("another profiler may have pinned the counters, or the hypervisor may keep them for itself")
    }
}

impl fmt::Debug for Checker {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.debug_struct("Checker").field("command", &self.command).finish_non_exhaustive()
    }
}

/// The work of [`Checker::check_all`]. Each step tries some events, and gives each one's name with its report.
#[derive(Debug)]
pub struct Batches {
    checker: Checker,
    remaining: std::vec::IntoIter<Listed>,
}

impl Batches {
    /// The number of events that are still to be tried.
    pub fn remaining(&self) -> usize {
        self.remaining.len()
    }
}

impl Iterator for Batches {
    type Item = Result<Vec<(String, CheckReport)>, Diagnostic>;

    fn next(&mut self) -> Option<Self::Item> {
        let batch = self.remaining.by_ref().take(PLANNED_AT_ONCE).collect_vec();
        (!batch.is_empty()).then(|| self.checker.check_batch(batch))
    }
}

fn run(command: &mut Command) -> Result<u8, Diagnostic> {
    let status = command.status().map_err(|error| causes::cannot_run(command.get_program(), &error))?;
    Ok(status.code().or(status.signal().map(|signal| 128 + signal)).unwrap_or(1) as u8)
}

/// Plans each pair of braces, and each `PLANNED_AT_ONCE` other events, apart. Inputs count from `first_input`.
fn plan_in_pieces(host: &LocalHost, events: &[Event], mut first_input: usize) -> Plan {
    let mut whole = Plan::empty(&host.target);
    for alike in events.chunk_by(|a, b| a.group == b.group) {
        let piece_size = if alike[0].group.is_some() { alike.len() } else { PLANNED_AT_ONCE };
        for piece in alike.chunks(piece_size) {
            let mut part = plan_together(&host.target, piece, Conditions::new(), &[]);
            for input in part.groups.iter_mut().flat_map(|group| &mut group.inputs).flatten() {
                *input += first_input;
            }
            first_input += piece.len();
            whole.groups.append(&mut part.groups);
            whole.diagnostics.append(&mut part.diagnostics);
        }
    }
    whole
}

/// The planner's errors explain a group that failed. If the kernel ran the group, it has the last word.
fn diagnostics_to_keep(of_plan: Vec<Diagnostic>, events: &[CheckedEvent]) -> Vec<Diagnostic> {
    let has_failed = events.iter().any(|checked| checked.verdict > Verdict::OtherCpu);
    let is_kept = |diagnostic: &Diagnostic| {
        let tells_of_change = matches!(diagnostic.kind(), Code::SlotsLeader | Code::WeakGroup);
        tells_of_change || (has_failed && diagnostic.is_error())
    };
    of_plan.into_iter().filter(is_kept).dedup().collect()
}
