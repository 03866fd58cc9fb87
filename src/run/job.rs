//! What `stat` does between reading its arguments and printing: counts once, repeatedly, or at intervals.

use std::ffi::OsString;
use std::process::Stdio;
use std::time::{Duration, Instant};

use super::process::{Aborted, End, Waiter, privilege_warning};
use super::repeats::Repeats;
use super::roster::{Roster, RosterEvent};
use crate::count::{Counts, LocalHost, Session, Subject};
use crate::diagnostic::{Code, Diagnostic};
use crate::plan::Plan;
use crate::sample::{Sample, Watched};

/// The exit status for a process or a CPU that does not exist, which is a mistake in the arguments.
const BAD_SUBJECT: u8 = 2;

/// All that it takes to count once.
pub(crate) struct Job<'a> {
    pub host: LocalHost<'a>,
    pub roster: Roster<'a>,
    pub plan: Plan<'a>,
    pub subject: Subject,
    /// perf's words for the subject, such as `'system wide'`.
    pub title: String,
    /// It may be empty, unless it is the subject.
    pub command: &'a [OsString],
}

/// A job that is under way.
pub(crate) struct Counting<'a> {
    job: &'a Job<'a>,
    pub session: Session<'a>,
    pub events: Vec<RosterEvent>,
    waiter: Waiter,
    /// The counts at the last sample.
    previous: Option<Counts>,
    /// When the last interval was due, and the length of all intervals so far.
    last_deadline: Instant,
    time: Duration,
}

impl Job<'_> {
    pub(crate) fn start(&self) -> Result<Counting<'_>, Aborted> {
        let mut warnings = Vec::new();
        if self.subject == Subject::Command {
            warnings.extend(privilege_warning(self.command, &self.plan.groups));
        }
        let mut session = Session::open_tolerantly(&self.host, &self.plan.groups, &self.subject, &warnings)
            .map_err(|diagnostic| Aborted { status: BAD_SUBJECT, diagnostic })?;
        let events = self.roster.events_of(&session);
        let processes: &[u32] = if let Subject::Processes(ids) = &self.subject { ids } else { &[] };
        let waiter = Waiter::start(&mut session, self.command, Stdio::inherit(), processes)?;
        let (last_deadline, time) = (Instant::now(), Duration::ZERO);
        Ok(Counting { job: self, session, events, waiter, previous: None, last_deadline, time })
    }
}

impl Counting<'_> {
    pub(crate) fn has_nothing_open(&self) -> bool {
        self.session.events().iter().all(|entry| entry.has_failed)
    }

    /// Finishes this run and makes more, until there are `runs`; 0 means until an interrupt.
    /// Gives the end of the last run, and the mean of all.
    pub(crate) fn repeat(mut self, runs: u32, diagnostics: &mut Vec<Diagnostic>) -> (End, Option<Sample>) {
        let job = self.job;
        let (mut repeats, mut failed_runs) = (Repeats::default(), 0);
        let end = loop {
            let (Some(end), sample) = self.sample_at(None) else { continue };
            if end.interrupted && repeats.runs() > 0 {
                let message = "the run that was interrupted is left out of the mean";
                diagnostics.push(Diagnostic::note(Code::Interrupted, message));
                break end;
            }
            repeats.add(sample);
            failed_runs += u32::from(end.status != 0);
            if end.interrupted || repeats.runs() == runs {
                break end;
            }
            // The counters must be given back before the next run takes them.
            drop(self);
            match job.start() {
                Ok(next) => self = next,
                Err(Aborted { status, diagnostic }) => {
                    diagnostics.push(diagnostic.within(format_args!("run {}", repeats.runs() + 1)));
                    break End { status, ..end };
                }
            }
        };
        if failed_runs > 0 && repeats.runs() > 1 {
            let runs = repeats.runs();
            let message =
                format!("the command failed in {failed_runs} of the {runs} runs, which all count towards the mean");
            diagnostics.push(Diagnostic::warning(Code::CommandFailed, message));
        }
        (end, repeats.mean())
    }

    /// Waits for the next interval's sample. It comes early, with the end, if counting ends.
    pub(crate) fn next_interval(&mut self, interval: Duration) -> (Option<End>, Sample) {
        self.last_deadline += interval;
        // After a stop, such as by Ctrl-Z, the intervals that were missed are not made up for.
        if self.last_deadline <= Instant::now() {
            self.last_deadline = Instant::now() + interval;
        }
        let (end, sample) = self.sample_at(Some(self.last_deadline));
        (end, Sample { time: Some(self.time), ..sample })
    }

    /// What is counted from the last sample to the deadline, or to the end if that comes first.
    fn sample_at(&mut self, deadline: Option<Instant>) -> (Option<End>, Sample) {
        let end = if self.job.command.is_empty() && self.has_nothing_open() {
            Some(End { status: 0, interrupted: false })
        } else {
            self.waiter.wait_until(deadline)
        };
        if end.is_some() {
            // A counter that will not stop can still be read, and is closed soon after.
            let _ = self.session.disable();
        }
        let total = self.session.counts();
        self.time = total.elapsed();
        let counts = match self.previous.replace(total.clone()) {
            Some(previous) => total.since(&previous),
            None => total,
        };
        let sample = Sample {
            subject: Some(self.job.title.clone()),
            watched: if self.job.subject.is_cpus() { Watched::Cpus } else { Watched::Tasks },
            elapsed: Some(counts.elapsed().as_secs_f64()),
            readings: RosterEvent::readings(&self.events, &counts),
            ..Sample::default()
        };
        (end, sample)
    }
}
