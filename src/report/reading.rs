//! From a file of counts to its reports.

use std::io::{BufRead, Read};
use std::sync::Arc;

use indexmap::IndexSet;
use itertools::Itertools;

use super::builder::ReportBuilder;
use super::choose_cpu::choose_target;
use super::setup::describe_machine;
use super::value::Report;
use crate::diagnostic::{Code, Diagnostic, Severity};
use crate::encode::resolve;
use crate::lines::Lines;
use crate::machine::Target;
use crate::metric::Metrics;
use crate::perf_output::{Draft, Label, Settler};
use crate::record::{CountedBy, Repeats, Run, Sample, Setup, needs_topology};
use crate::saved::{FileReader, Piece};
use crate::table::CpuId;

impl Target {
    /// Reads what `perf stat`, `likwid-perfctr` or pmuevt printed, and gives a report on each run with every figure that it allows.
    ///
    /// A target that was named by its CPU or host is taken as the one that the counts are from. With
    /// [`Target::this_host`], a file that names its CPU is read as that, and any other as this host's if it can be.
    ///
    /// ```
    /// let counts = "6,200,000 instructions\n4,000,000 cycles\n";
    /// let runs = pmuevt::Target::for_cpu("skx")?.report(counts.as_bytes())?;
    /// assert_eq!(runs[0].values().get("insn_per_cycle").map(|ipc| ipc.value()), Some(1.55));
    /// # Ok::<(), pmuevt::Diagnostic>(())
    /// ```
    ///
    /// # Errors
    /// If the file cannot be read, holds no counts, or passes a limit.
    pub fn report(&self, file: impl BufRead) -> Result<Vec<Report>, Diagnostic> {
        let whole_runs = self.reports(file, &[]).filter_ok(|report| report.time().is_none());
        whole_runs.map_ok(|report| Report { starts_run: true, ..report }).collect()
    }

    /// As [`report`](Self::report), but one at a time, and with a report on each interval before that on its run.
    ///
    /// `metrics` takes the names of [`Target::metrics`]. With none, a run that pmuevt saved gives the figures that it
    /// was asked for.
    pub fn reports<R: Read>(&self, file: R, metrics: &[&str]) -> Reports<R> {
        Reports {
            chosen: self.clone(),
            metrics: metrics.iter().map(|&name| name.to_owned()).collect(),
            lines: Some(Lines::new(file)),
            reader: FileReader::default(),
            machine: None,
            whole: None,
            is_in_run: false,
            runs: 0,
        }
    }
}

/// The reports on a file, from [`Target::reports`]. It holds one run or interval at a time, and ends after an error.
pub struct Reports<R> {
    chosen: Target,
    metrics: Vec<String>,
    /// None when the file has ended.
    lines: Option<Lines<R>>,
    reader: FileReader,
    machine: Option<Machine>,
    /// It waits for the end of its run, which may have more to say.
    whole: Option<Sample>,
    is_in_run: bool,
    /// How many have ended.
    runs: usize,
}

/// What the runs of one machine have in common.
struct Machine {
    /// As the file has them. The labels choose the CPU where the file names none.
    as_read: (Setup, IndexSet<Label>),
    setup: Setup,
    diagnostics: Vec<Diagnostic>,
    target: Target,
    settler: Settler,
    builder: ReportBuilder,
    is_described: bool,
}

impl<R: Read> Iterator for Reports<R> {
    type Item = Result<Report, Diagnostic>;

    fn next(&mut self) -> Option<Self::Item> {
        let next = self.read_on().transpose();
        if matches!(next, Some(Err(_))) {
            (self.lines, self.reader) = (None, FileReader::default());
        }
        next
    }
}

impl<R: Read> Reports<R> {
    /// The report on the file's only run, or on the mean of its runs.
    ///
    /// # Errors
    /// As for [`Target::report`], and if the runs differ in their command, events or CPU.
    pub fn mean(mut self) -> Result<Report, Diagnostic> {
        let (mut first, mut repeats) = (None::<Report>, Repeats::default());
        while let Some(mut report) = self.read_on()? {
            if report.time().is_some() {
                continue;
            }
            if let Some(first) = &first {
                report.sample.order_like(&first.sample);
            }
            if first.as_ref().is_some_and(|first| !first.sample.is_repeated_by(&report.sample)) {
                let message = "its runs differ in their command or events, so they cannot be one side";
                return Err(
                    Diagnostic::error(Code::Usage, message).with_help("put the run to compare in a file of its own")
                );
            }
            repeats.add(report.sample.clone());
            first.get_or_insert(report);
        }
        let is_single = repeats.runs() == 1;
        let mean = repeats.mean().zip(self.machine.as_mut()).map(|(mean, machine)| machine.builder.whole_run(mean));
        let report = if is_single { first } else { mean };
        let report = report.ok_or_else(|| Diagnostic::error(Code::NoCounts, "it has no counts"))?;
        Ok(Report { starts_run: true, ..report })
    }

    fn read_on(&mut self) -> Result<Option<Report>, Diagnostic> {
        loop {
            let number = Some(self.runs + 1);
            let (report, is_one_of_several) = match self.reader.next_piece() {
                Some(Piece::Draft(draft)) => (self.add(*draft)?, self.runs > 0),
                Some(Piece::End { run, is_last }) => (self.end_run(&run), self.runs > 1 || !is_last),
                None if self.lines.is_none() => return Ok(None),
                None => {
                    self.read_line()?;
                    continue;
                }
            };
            if let Some(report) = report {
                return Ok(Some(Report { number: number.filter(|_| is_one_of_several), ..report }));
            }
        }
    }

    fn read_line(&mut self) -> Result<(), Diagnostic> {
        let line = self.lines.as_mut().and_then(Iterator::next).transpose();
        match line.map_err(|error| Diagnostic::error(Code::UnreadableFile, error.to_string()))? {
            Some(line) => self.reader.feed(line),
            None => {
                self.lines = None;
                self.reader.finish()
            }
        }
    }

    fn add(&mut self, draft: Draft) -> Result<Option<Report>, Diagnostic> {
        let starts_run = !std::mem::replace(&mut self.is_in_run, true);
        let setup = &draft.sample.run.setup;
        let is_same = |Machine { as_read: (known, labels), .. }: &Machine| known == setup && *labels == draft.labels;
        let machine = match self.machine.take() {
            Some(machine) if !starts_run || is_same(&machine) => machine,
            _ => Machine::new(&self.chosen, &self.metrics, &draft)?,
        };
        let machine = self.machine.insert(machine);
        let mut sample = machine.settler.settle(&machine.target, draft)?;
        if !std::mem::replace(&mut machine.is_described, true) {
            let is_by_node = sample.rows.iter().any(|row| row.place.node.is_some());
            let needs_topology = needs_topology(sample.run.chosen_cpus(), is_by_node);
            describe_machine(&mut machine.setup, &machine.target, &sample.columns, needs_topology);
        }
        machine.complete(Arc::make_mut(&mut sample.run));
        if sample.time.is_some() {
            return Ok(Some(machine.builder.interval(sample)));
        }
        self.whole = Some(sample);
        Ok(None)
    }

    fn end_run(&mut self, run: &Run) -> Option<Report> {
        (self.is_in_run, self.runs) = (false, self.runs + 1);
        let machine = self.machine.as_mut()?;
        let mut run = run.clone();
        machine.complete(&mut run);
        // The sum of the intervals is better than a summary that the end of the file has cut.
        let whole = self.whole.take().filter(|whole| !whole.is_cut || !machine.builder.has_intervals());
        let Some(mut sample) = whole else { return machine.builder.end_intervals(&run) };
        run.core_seconds.clone_from(&sample.run.core_seconds);
        sample.run = Arc::new(run);
        Some(machine.builder.whole_run(sample))
    }
}

impl Machine {
    fn new(chosen: &Target, names: &[String], draft: &Draft) -> Result<Self, Diagnostic> {
        let as_read = draft.sample.run.setup.clone();
        let (target, choice) = choose_target(chosen, draft)?;
        let mut setup = as_read.clone();
        if !names.is_empty() {
            (setup.metrics, setup.all_figures, setup.unavailable_pmus) = (names.to_vec(), false, Vec::new());
        }
        let metrics = Metrics::for_run(&target, &setup);
        let mut diagnostics = Vec::from_iter(choice);
        // A CPU that is not known has had its note already.
        if target.cpu() != CpuId::Unknown {
            diagnostics.extend_from_slice(target.diagnostics());
        }
        if draft.sample.run.counted_by == Some(CountedBy::Likwid) {
            // The figures take each count for the vendor's event of that name.
            let of_names = draft.labels.iter().flat_map(|label| resolve(&target, &label.text).diagnostics);
            diagnostics.extend(of_names.filter(|diagnostic| diagnostic.kind() == Code::LikwidDiffers));
        }
        if names.is_empty() {
            // The run has kept what was said of its own names. An error now means that they have lost their meaning.
            let errors = metrics.diagnostics().iter().filter(|diagnostic| diagnostic.is_error());
            diagnostics.extend(errors.map(|error| error.clone().with_severity(Severity::Warning)));
        } else {
            diagnostics = Diagnostic::unless_error([&diagnostics, metrics.diagnostics()].concat())?;
        }
        let (settler, builder) = (Settler::default(), ReportBuilder::new(metrics));
        Ok(Self {
            as_read: (as_read, draft.labels.clone()),
            setup,
            diagnostics,
            target,
            settler,
            builder,
            is_described: false,
        })
    }

    fn complete(&self, run: &mut Run) {
        if run.setup.model != self.setup.model {
            run.diagnostics.retain(|diagnostic| diagnostic.kind() != Code::AssumedCpu);
        }
        run.setup.clone_from(&self.setup);
        run.add_diagnostics(self.diagnostics.iter().cloned());
    }
}
