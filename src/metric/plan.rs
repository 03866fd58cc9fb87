//! Plans the events of some metrics, for a session or for perf.

use std::cmp::Reverse;
use std::collections::{HashMap, HashSet};

use super::caveats::caveats;
use super::constants::Constants;
use super::corrections::uncorrected_error;
use super::figure::{Figure, Formula};
use super::metrics::Metrics;
use super::needs::Needs;
use super::section::When;
use crate::catalog::PmuKind;
use crate::diagnostic::{Code, Diagnostic};
use crate::event::Event;
use crate::order::Order;
use crate::plan::{Conditions, Plan, plan_together};
use crate::record::Coverage;

/// How to count some metrics with `perf stat`, and work them out by hand.
pub(crate) struct PerfPlan<'a> {
    /// The figures that were asked for.
    pub asked: Vec<(&'a Figure, &'a Formula)>,
    /// The other figures that their formulas use.
    pub used: Vec<(&'a Figure, &'a Formula)>,
    pub plan: Plan,
    /// Whether perf needs `-a`, as it does for any uncore event.
    pub is_system_wide: bool,
    /// All that there is to say, the most severe first.
    pub diagnostics: Vec<Diagnostic>,
}

impl Metrics {
    /// Puts the events of the formulas into groups, each figure's into one where they fit. An event that several
    /// figures need, such as cycles, can be in several groups.
    ///
    /// A few formulas use other events for whole CPUs than for a program. The plan shows those for a program, and
    /// opens the others for [`Scope::Cpus`](crate::Scope::Cpus) and [`Scope::AllCpus`](crate::Scope::AllCpus).
    ///
    /// ```
    /// use pmuevt::{Conditions, Target};
    ///
    /// let server = Target::for_cpu("skx")?;
    /// let plan = server.metrics(&["dram"])?.plan(&Conditions::new())?;
    /// assert_eq!((plan.groups()[0].pmu(), plan.groups()[0].events().len()), ("uncore_imc", 2));
    /// # Ok::<(), pmuevt::Diagnostic>(())
    /// ```
    ///
    /// # Errors
    /// If an event can never get a counter under these conditions.
    pub fn plan(&self, conditions: &Conditions) -> Result<Plan, Diagnostic> {
        let constants = self.selector.constants.with_smt(conditions.smt);
        let for_tasks = constants.with_coverage(Coverage::Tasks);
        let plan_for = |constants: &Constants| {
            let (plan, notes) = self.plan_with(constants, *conditions);
            plan.into_result(notes)
        };
        let plan_if_different = |coverage| -> Result<_, Diagnostic> {
            let constants = constants.with_coverage(coverage);
            let differs = self.needs(&constants).operands != self.needs(&for_tasks).operands;
            Ok(if differs { Some(Box::new(plan_for(&constants)?)) } else { None })
        };
        let mut plan = plan_for(&for_tasks)?;
        plan.for_all_cpus = plan_if_different(Coverage::WholeCores)?;
        plan.for_some_cpus = plan_if_different(Coverage::PartsOfCores)?;
        Ok(plan)
    }

    /// As `plan`, but a plan that is refused is returned too, with its errors.
    pub(crate) fn plan_for_perf(&self, conditions: Conditions) -> PerfPlan<'_> {
        let set = self.selector.set();
        let constants = self.selector.constants.with_smt(conditions.smt);
        let is_system_wide =
            self.needs(&constants).operands.iter().any(|&operand| set.pmu_of(operand).kind() == PmuKind::Uncore);
        let constants = constants.with_coverage(if is_system_wide { Coverage::WholeCores } else { Coverage::Tasks });
        let needs = self.needs(&constants);

        let (plan, mut diagnostics) = self.plan_with(&constants, conditions);
        diagnostics.extend_from_slice(plan.diagnostics());
        if is_system_wide && needs.operands.iter().any(|&operand| set.pmu_of(operand).is_core()) {
            let message = "the events outside the cores need -a, with which the cores' events count every process too";
            let help = "`pmuevt stat` counts those for the program alone";
            diagnostics.push(Diagnostic::note(Code::SystemWide, message).with_help(help));
        }
        diagnostics.order_by_key(|diagnostic| Reverse(diagnostic.severity()));

        let asked = &self.selection.figures;
        let with_formula = |&figure| Some((&set[figure], set.planned_formula(figure)?));
        let is_asked: HashSet<_> = asked.iter().collect();
        let used = needs.figures.iter().rev().filter(|figure| !is_asked.contains(figure));
        PerfPlan {
            asked: asked.iter().filter_map(with_formula).collect(),
            used: used.filter_map(with_formula).collect(),
            plan,
            is_system_wide,
            diagnostics,
        }
    }

    /// Adds the formulas' events to a list, but for those that it has already.
    /// Gives, for each figure, the indices of the events that are best counted together.
    pub(crate) fn add_events_to(&self, events: &mut Vec<Event>) -> Vec<Vec<usize>> {
        self.add_events_with(&self.selector.constants, events)
    }

    fn add_events_with(&self, constants: &Constants, events: &mut Vec<Event>) -> Vec<Vec<usize>> {
        let set = self.selector.set();
        let needs = self.needs(constants);
        let mut indices = HashMap::new();
        for &operand in &needs.operands {
            let event = &set[operand].event;
            let known = events.iter().position(|known| known == event);
            indices.insert(operand, known.unwrap_or(events.len()));
            if known.is_none() {
                events.push(event.clone());
            }
        }
        let indices_of =
            |&figure| set.simultaneous_operands(figure, constants).iter().map(|operand| indices[operand]).collect();
        needs.figures.iter().map(indices_of).collect()
    }

    /// The plan, and what to know about the figures and their events.
    fn plan_with(&self, constants: &Constants, conditions: Conditions) -> (Plan, Vec<Diagnostic>) {
        let target = self.target();
        let mut events = Vec::new();
        let together = self.add_events_with(constants, &mut events);

        let mut notes = self.diagnostics().to_vec();
        let sections = self.selection.sections.iter();
        notes.extend(sections.clone().flat_map(|section| section.notes(target.cpu_model(), When::Planning)));
        notes.extend(sections.flat_map(|section| self.selector.set().notes_on(section, target)));
        notes.extend(caveats(target, &events));
        let needs = self.needs(constants);
        notes.extend(needs.figures.iter().filter_map(|&figure| uncorrected_error(self.selector.set()[figure].metric?)));
        notes.extend(constants.notes(&needs.constants));
        (plan_together(target, &events, conditions, &together), notes)
    }

    fn needs(&self, constants: &Constants) -> Needs {
        self.selector.set().needs(&self.selection.to_count(), constants)
    }
}
