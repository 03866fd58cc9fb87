//! A measurement that is under way: its repeats, passes and intervals, and the reports on them.

use std::collections::VecDeque;
use std::fmt;
use std::sync::Arc;
use std::time::{Duration, Instant};

use itertools::Itertools;

use super::job::{Job, Pass};
use super::measurement::Measurement;
use super::process::{exit_status_of_error, shell_status};
use crate::count::LocalHost;
use crate::diagnostic::{Code, Diagnostic};
use crate::record::{Ending, Repeats, Row, Run, Sample};
use crate::report::{Report, ReportBuilder, describe_machine};

/// More rows than this take so long to report that the next interval could be missed.
const MAX_UNREPORTED_ROWS: usize = 256;

/// A [`Measurement`] that has started. It gives a report on each interval, if there are any, and then one on the whole.
///
/// Dropping it closes the counters, and leaves the command running.
pub struct Counting {
    job: Job,
    builder: ReportBuilder,
    /// None when counting is over.
    pass: Option<Pass>,
    repeats: u32,
    /// The length of an interval, and when the last one was due.
    interval: Option<(Duration, Instant)>,
    /// How many more intervals there may be.
    intervals_left: u64,
    /// Intervals that have been counted, and still await their reports.
    unreported: VecDeque<Sample>,
    /// How long an interval may wait for its report.
    latency: Duration,
    /// The last interval's run, until the intervals have been summed.
    to_sum: Option<Run>,
    /// If the program has marked regions, this sample of the whole run stands in for that sum.
    with_regions: Option<Sample>,
    exit_status: Option<u8>,
}

impl Measurement {
    /// Opens the counters, and starts the command if there is one.
    ///
    /// # Errors
    /// If a metric is unknown, the scope does not exist, or the command cannot be run. Also if none of the events
    /// opens, and then the command is not started.
    pub fn start(self) -> Result<Counting, Diagnostic> {
        let host = LocalHost::new(&self.target);
        self.start_on(host)
    }

    /// Counts to the end, and gives the report on the whole.
    ///
    /// # Errors
    /// As for [`start`](Self::start).
    pub fn run(self) -> Result<Report, Diagnostic> {
        self.start()?.last().ok_or_else(|| Diagnostic::error(Code::NoCounts, "nothing was counted"))
    }

    pub(crate) fn start_on(self, host: LocalHost) -> Result<Counting, Diagnostic> {
        let (repeats, interval, delay) = (self.repeats, self.interval, self.delay);
        let intervals_left = self.interval_count.unwrap_or(u64::MAX);
        let (mut job, metrics) = Job::new(self, host)?;
        let mut pass = job.open(0)?;
        let opens_later = |later| job.open(later).is_ok_and(|pass| pass.counts_anything());
        if !pass.counts_anything() && !(1..job.passes.len()).any(opens_later) {
            let causes = pass.session.diagnostics();
            // A recipe has foreseen the cause that the kernel now gives.
            let is_new = |earlier: &&Diagnostic| causes.iter().all(|cause| cause.kind() != earlier.kind());
            Diagnostic::unless_error(job.run.diagnostics.iter().filter(is_new).chain(causes).cloned().collect())?;
        }
        if interval.is_some() {
            let needs_topology = job.needs_topology();
            describe_machine(&mut job.run.setup, &job.host.target, &pass.columns, needs_topology);
        }
        job.begin(&mut pass)?;
        let interval = interval.map(|length| (length, Instant::now() + delay));
        let builder = ReportBuilder::new(metrics);
        Ok(Counting {
            job,
            builder,
            pass: Some(pass),
            repeats,
            interval,
            intervals_left,
            unreported: VecDeque::new(),
            latency: Duration::ZERO,
            to_sum: None,
            with_regions: None,
            exit_status: None,
        })
    }
}

impl Iterator for Counting {
    type Item = Report;

    fn next(&mut self) -> Option<Report> {
        if self.interval.is_none() {
            let first = self.pass.take()?;
            let mut mean = self.repeat(first)?;
            let setup = &mut Arc::make_mut(&mut mean.run).setup;
            describe_machine(setup, &self.job.host.target, &mean.columns, self.job.needs_topology());
            return Some(self.builder.whole_run(mean));
        }
        if self.unreported.is_empty() {
            while let Some(sample) = self.count_interval() {
                self.unreported.push_back(sample);
                if !self.may_count_another() {
                    break;
                }
            }
        }
        match self.unreported.pop_front() {
            Some(sample) => Some(self.builder.interval(sample)),
            None => self.sum_intervals(),
        }
    }
}

impl Counting {
    /// Lets a report on an interval come up to this much later. Code that has slept runs from cold caches, so several
    /// reports in a row cost little more than one.
    pub(crate) fn with_latency(self, latency: Duration) -> Self {
        Self { latency, ..self }
    }

    /// Once the command has ended, its status as a shell gives it. Of several runs, it is that of the last that failed.
    pub fn exit_status(&self) -> Option<u8> {
        self.exit_status
    }

    /// Ends the counting now, and gives the report on the whole. A command is still waited for, but not run again.
    ///
    /// ```
    /// let host = pmuevt::Target::this_host();
    /// let counting = host.measurement().events(host.encode("page-faults")?).scope(pmuevt::Scope::ThisProcess).start()?;
    /// std::hint::black_box(vec![1_u8; 8 << 20]);
    /// assert!(counting.stop().expect("it was counting").count("faults")? > Some(0.0));
    /// # Ok::<(), pmuevt::Diagnostic>(())
    /// ```
    pub fn stop(mut self) -> Option<Report> {
        self.job.waiter.is_interrupted = true;
        self.last().map(|report| Report { starts_run: true, ..report })
    }

    /// None when counting is over.
    fn count_interval(&mut self) -> Option<Sample> {
        let (length, deadline) = self.interval.as_mut()?;
        let mut pass = self.pass.take()?;
        *deadline += *length;
        // After a stop, such as by Ctrl-Z, the intervals that were missed are not made up for.
        if *deadline <= Instant::now() {
            *deadline = Instant::now() + *length;
        }
        let (ending, sample) = self.job.sample(&mut pass, Some(*deadline));
        self.intervals_left -= 1;
        if ending.is_some() || self.intervals_left == 0 {
            self.exit_status = shell_status(sample.run.ending);
            let run = Run { core_seconds: pass.core_seconds(), ..Run::clone(&sample.run) };
            self.with_regions = pass.finish(self.to_sum.insert(run));
        } else {
            self.pass = Some(pass);
        }
        Some(sample)
    }

    /// Whether the intervals that await their reports can wait for one more.
    fn may_count_another(&self) -> bool {
        let waiting = self.unreported.len();
        let is_in_time = self.interval.is_some_and(|(length, _)| length * (waiting as u32) < self.latency);
        is_in_time && (waiting + 1) * self.unreported[0].rows.len() <= MAX_UNREPORTED_ROWS
    }

    /// A command may outlast the intervals that were asked for, and the sum then waits for its end.
    fn sum_intervals(&mut self) -> Option<Report> {
        let mut run = self.to_sum.take()?;
        if self.job.waiter.has_command() {
            run.ending = self.job.waiter.wait();
            self.exit_status = shell_status(run.ending);
        }
        match self.with_regions.take() {
            Some(mut whole) => {
                Arc::make_mut(&mut whole.run).ending = run.ending;
                Some(self.builder.whole_run(whole))
            }
            None => self.builder.end_intervals(&run),
        }
    }

    /// Finishes this run and makes the others, and gives their mean.
    fn repeat(&mut self, first: Pass) -> Option<Sample> {
        let (mut repeats, mut next, mut all_endings) = (Repeats::default(), Some(first), Ending::default());
        while let Some(pass) = next.take() {
            let (sample, is_complete) = self.finish_passes(pass);
            all_endings = all_endings.then(sample.run.ending);
            let must_stop = self.job.waiter.is_interrupted || !is_complete;
            if must_stop && repeats.runs() > 0 {
                let message = "the run that was interrupted is left out of the mean";
                self.job.run.add_diagnostics([Diagnostic::note(Code::Interrupted, message)]);
                break;
            }
            repeats.add(sample);
            if !must_stop && repeats.runs() != self.repeats {
                next = self.start_again(0, format_args!("run {}", repeats.runs() + 1));
            }
        }
        self.exit_status = self.exit_status.or(shell_status(all_endings));
        let mut mean = repeats.mean()?;
        Arc::make_mut(&mut mean.run).add_diagnostics(self.job.run.diagnostics.iter().cloned());
        Some(mean)
    }

    /// None if it could not be started, and the run's diagnostics then say why.
    fn start_again(&mut self, pass: usize, which: fmt::Arguments) -> Option<Pass> {
        let started = self.job.open(pass).and_then(|mut pass| self.job.begin(&mut pass).map(|()| pass));
        if let Err(error) = &started {
            self.exit_status = Some(exit_status_of_error(error));
            self.job.run.add_diagnostics([error.clone().within(which)]);
        }
        started.ok()
    }

    /// Finishes the first pass, makes the others, and joins their counts. False if some pass was not made.
    fn finish_passes(&mut self, first: Pass) -> (Sample, bool) {
        let (mut samples, mut next) = (Vec::new(), Some(first));
        while let Some(mut pass) = next.take() {
            let mut sample = self.job.sample(&mut pass, None).1;
            samples.push(pass.finish(Arc::make_mut(&mut sample.run)).unwrap_or(sample));
            if samples.len() < self.job.passes.len() && !self.job.waiter.is_interrupted {
                next = self.start_again(samples.len(), format_args!("pass {}", samples.len() + 1));
            }
        }
        let is_complete = samples.len() == self.job.passes.len();
        (samples.into_iter().exactly_one().unwrap_or_else(|passes| joined(&passes.collect_vec())), is_complete)
    }
}

/// The passes as one sample. Each row keeps the time of its own pass, and the sample's is their mean.
fn joined(passes: &[Sample]) -> Sample {
    let (mut run, mut columns, mut rows) = (Run::clone(&passes[0].run), Vec::new(), Vec::<Row>::new());
    for pass in passes {
        let earlier_groups = rows.iter().filter_map(|row| row.group).max().map_or(0, |last| last + 1);
        rows.extend(pass.rows.iter().map(|row| Row {
            column: columns.len() + row.column,
            group: row.group.map(|group| earlier_groups + group),
            seconds: row.seconds.or(pass.elapsed),
            ..row.clone()
        }));
        columns.extend_from_slice(&pass.columns);
        run.ending = run.ending.then(pass.run.ending);
        run.add_diagnostics(pass.run.diagnostics.iter().cloned());
    }
    let elapsed = passes.iter().filter_map(|pass| pass.elapsed).sum::<f64>() / passes.len() as f64;
    let mut sample =
        Sample { run: Arc::new(run), elapsed: Some(elapsed), columns: columns.into(), rows, ..Sample::default() };
    sample.gather_regions();
    sample
}

impl fmt::Debug for Counting {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.debug_struct("Counting").field("is_over", &self.pass.is_none()).finish_non_exhaustive()
    }
}
