//! Gives the symbols of a formula their meaning on a target.

use std::collections::HashMap;
use std::sync::Arc;

use super::constants::Constants;
use super::evaluate::{Figure, Input, MetricSet, Mode, Operand, Way};
use super::event::{Modes, is_same_event};
use super::formula::{Formula, Symbol};
use crate::diagnostic::Diagnostic;
use crate::encode;
use crate::machine::{Pmu, Target};
use crate::table::CpuId;

/// Builds a [`MetricSet`], for one core type at a time.
pub(super) struct Binder<'a> {
    pub target: &'a Target,
    pub set: MetricSet,
    /// By the core's position and the event's text.
    events: HashMap<(usize, String), Result<usize, String>>,
    /// By the core's position and the figure's name in lower case.
    pub bound: HashMap<(usize, String), Result<usize, Diagnostic>>,
}

impl<'a> Binder<'a> {
    pub(super) fn new(target: &'a Target) -> Self {
        Self { target, set: MetricSet::default(), events: HashMap::new(), bound: HashMap::new() }
    }

    pub(super) fn core(&self, core: usize) -> &'a Arc<Pmu> {
        &self.target.cores()[core]
    }

    /// `figure` gives the meaning of a name that is not an event's.
    pub(super) fn way(
        &mut self,
        core: usize,
        text: &str,
        mut figure: impl FnMut(&mut Self, &str) -> Result<Option<Input>, Diagnostic>,
    ) -> Result<Way, Diagnostic> {
        let formula = Formula::parse(text)?;
        let mut inputs = Vec::new();
        for symbol in formula.symbols() {
            let figure = if let Symbol::Name(name) = symbol { figure(self, name)? } else { None };
            inputs.push(figure.unwrap_or_else(|| self.input(core, symbol)));
        }
        Ok(Way { text: text.to_owned(), mode: Mode::Plain, note: "", formula, inputs })
    }

    /// Adds a figure, unless it is the same for every core type and is there already.
    pub(super) fn add(&mut self, core: usize, mut figure: Figure) -> usize {
        let set = &self.set;
        let uses_core = figure.ways.iter().any(|way| {
            way.operands().any(|operand| set.operands[operand].encoding.pmu.is_core())
                || way.figures().any(|other| set.figures[other].core.is_some())
        });
        figure.core = (uses_core && self.target.is_hybrid()).then(|| Arc::clone(self.core(core)));
        let is_same =
            |other: &Figure| other.core.is_none() && other.name == figure.name && other.metric == figure.metric;
        let earlier = (core > 0 && figure.core.is_none()).then(|| set.figures.iter().position(is_same)).flatten();
        earlier.unwrap_or_else(|| {
            self.set.figures.push(figure);
            self.set.figures.len() - 1
        })
    }

    fn input(&mut self, core: usize, symbol: &Symbol) -> Input {
        match symbol {
            Symbol::Name(name) if name == "duration_time" => Input::Elapsed,
            Symbol::Name(name) if name.ends_with(":R") || name.ends_with("/R") => self.retire_latency(core, name),
            Symbol::Name(name) => self.event(core, name).map_or_else(Input::Unusable, Input::Event),
            Symbol::SourceCount(name) => self.event(core, name).map_or_else(Input::Unusable, Input::Boxes),
            Symbol::HasEvent(name) => Input::Fixed(f64::from(self.event(core, name).is_ok())),
            Symbol::Constant(name) if Constants::is_name(name) => Input::Constant(name.clone()),
            Symbol::Constant(name) => Input::Unusable(format!("#{name} is not a constant that pmuevt knows")),
            Symbol::CpuIs(id) => Input::Fixed(f64::from(is_at_least(self.target.cpu(), id))),
            Symbol::AggregatedCpus(_) => Input::Unusable("only perf knows the number that aggr_nr stands for".into()),
        }
    }

    /// `EVENT:R` is the event's mean latency, which perf gets by sampling unless the table has it.
    fn retire_latency(&self, core: usize, text: &str) -> Input {
        let name = text[..text.len() - 2].rsplit('/').next().unwrap_or(text);
        let core = self.core(core);
        let entries = core.tables().named(name).into_iter().filter(|&entry| core.has(entry));
        match entries.filter_map(|entry| entry.retire_latency()).next() {
            Some(cycles) => Input::Fixed(cycles),
            None => Input::Unusable(format!("the retire latency of {name} takes sampling, which only perf does")),
        }
    }

    fn event(&mut self, core: usize, text: &str) -> Result<usize, String> {
        let key = (core, text.to_owned());
        if let Some(known) = self.events.get(&key) {
            return known.clone();
        }
        let found = self.operand(core, text).map(|operand| {
            let is_same = |other: &Operand| {
                is_same_event(&other.encoding, &operand.encoding)
                    && Modes::of(&other.encoding) == Modes::of(&operand.encoding)
            };
            self.set.operands.iter().position(is_same).unwrap_or_else(|| {
                self.set.operands.push(operand);
                self.set.operands.len() - 1
            })
        });
        self.events.insert(key, found.clone());
        found
    }

    fn operand(&self, core: usize, text: &str) -> Result<Operand, String> {
        let core = self.core(core);
        let text = &*without_placement(text);
        let answer = encode::resolve(self.target, text);
        if let Some(error) = answer.error() {
            let message = error.message().split("; ").next().unwrap_or_default();
            return Err(if message.contains(text) { message.to_owned() } else { format!("{text}: {message}") });
        }
        // A formula for one core type may name the PMU of another outright.
        let names_pmu = answer.events.len() == 1 && text.starts_with("cpu_") && text.contains('/');
        let mut events = answer.events.into_iter();
        let encoding = events.find(|event| names_pmu || !event.pmu.is_core() || event.pmu.name() == core.name());
        let encoding = encoding.ok_or_else(|| format!("{} has no event {text}", core.name()))?;
        Ok(Operand { text: text.to_owned(), encoding })
    }
}

/// Without the `cpu=` and `name=` terms, which are no part of what is counted.
fn without_placement(text: &str) -> String {
    let [pmu, terms, modifiers] = text.splitn(3, '/').collect::<Vec<_>>()[..] else { return text.to_owned() };
    let terms: Vec<_> =
        terms.split(',').filter(|term| !term.starts_with("cpu=") && !term.starts_with("name=")).collect();
    format!("{pmu}/{}/{modifiers}", terms.join(","))
}

/// As in perf, an Arm id also stands for the later revisions of its part.
fn is_at_least(cpu: CpuId, id: &str) -> bool {
    const REVISION: u32 = 0x00f0_000f;
    match (cpu, CpuId::parse(id)) {
        (CpuId::Arm { midr }, Some(CpuId::Arm { midr: least })) => {
            midr & !REVISION == least & !REVISION && midr & REVISION >= least & REVISION
        }
        (cpu, other) => Some(cpu) == other,
    }
}
