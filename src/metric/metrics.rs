//! The recipes and metrics that were asked for, and the way from counts to their values.

use std::cell::RefCell;
use std::fmt;
use std::sync::Arc;

use super::analysis::{Analysis, Wanted};
use super::constants::{Constants, foreign_peaks};
use super::figure::FigureId;
use super::select::{Obstacle, Selection, Selector};
use super::setting::{Candidates, Setting};
use super::values::{Values, notes_on_parts};
use crate::count::{Counts, obstacle};
use crate::diagnostic::{Code, Diagnostic};
use crate::machine::{Pmu, Target};
use crate::order::Order;
use crate::record::{Column, RowPlan, Run, Sample, Setup, Watched};

/// Recipes and metrics for one target. It plans their events, and works out their values from the counts.
///
/// ```
/// use pmuevt::{Conditions, Scope, Target};
///
/// let host = Target::this_host();
/// // Where there is a hardware PMU, try the recipe "llc" or the group "TopdownL1".
/// let metrics = host.metrics(&["page_faults_per_second"])?;
/// let mut session = metrics.plan(&Conditions::new())?.open(Scope::ThisThread)?;
/// let (_, counts) = session.measure(|| vec![1_u8; 8 << 20])?;
/// let values = metrics.evaluate(&counts);
/// assert!(values.get("page_faults_per_second").is_some_and(|rate| rate.value() > 0.0));
/// # Ok::<(), pmuevt::Diagnostic>(())
/// ```
pub struct Metrics {
    pub(super) selector: Selector,
    pub(super) selection: Selection,
    /// The PMUs for whose sake a recipe left figures out.
    pub(crate) unavailable_pmus: Vec<String>,
    /// Whether the recipes' other figures are given too, where the counts allow.
    offers_recipes: bool,
    /// With no names, perf's default metrics and the top-down nodes are given too. Each is bound when first needed.
    pub(crate) offers_defaults: bool,
    default_metrics: Option<Vec<FigureId>>,
    nodes: Option<Vec<FigureId>>,
}

impl Target {
    /// Looks up recipes such as `dram`, metrics of the vendor's table, and groups of those, in any case.
    ///
    /// `topdown` is the top-down tree to level 2, `topdown:3` goes to level 3, and `topdown:memory_bound` one level
    /// below that node. `NAME=FORMULA` is a metric of your own, in perf's formula language.
    ///
    /// ```
    /// let server = pmuevt::Target::for_cpu("skx")?;
    /// assert!(server.metrics(&["dram", "TopdownL1"]).is_ok());
    /// assert!(server.metrics(&["topdown:3", r"mpki=1000 * branch\-misses / instructions"]).is_ok());
    /// assert_eq!(server.metrics(&["tma_retirin"]).unwrap_err().code(), "unknown-metric");
    /// # Ok::<(), pmuevt::Diagnostic>(())
    /// ```
    ///
    /// # Errors
    /// If there are no names, or if one is unknown or stands for nothing that this CPU has the events for.
    /// The errors for further names are [related](Diagnostic::related) to the first.
    pub fn metrics(&self, names: &[&str]) -> Result<Metrics, Diagnostic> {
        if names.is_empty() {
            return Err(Diagnostic::error(Code::Usage, "name at least one recipe, metric or group"));
        }
        let metrics = Metrics::for_counting(Constants::new(self), names);
        Diagnostic::unless_error(metrics.diagnostics().to_vec())?;
        Ok(metrics)
    }
}

impl Metrics {
    /// Works out each figure that the counts allow. They may come from any plan that has the events.
    ///
    /// A figure that needs an event which never ran, or is not among the counts, is left out with a diagnostic.
    ///
    /// ```
    /// use pmuevt::{Scope, Target};
    ///
    /// let host = Target::this_host();
    /// let (_, counts) = host.encode("context-switches:u")?.plan()?.open(Scope::ThisThread)?.measure(|| ())?;
    /// let values = host.metrics(&["page_faults_per_second"])?.evaluate(&counts);
    /// assert!(values.get("page_faults_per_second").is_none());
    /// assert_eq!(values.diagnostics()[0].code(), "no-value");
    /// # Ok::<(), pmuevt::Diagnostic>(())
    /// ```
    pub fn evaluate(&self, counts: &Counts) -> Values {
        let run = Run {
            watched: Some(if counts.is_of_cpus() { Watched::Cpus } else { Watched::Processes }),
            whole_cores: Some(counts.is_of_all_cpus()),
            core_seconds: counts.core_seconds(),
            ..Run::default()
        };
        let events = counts.entries().map(|(entry, _)| entry.as_counted());
        let columns = events.map(|event| Column::of_event(event.full_name(), event)).collect();
        let sample = counts.sample(Arc::new(run), columns, &RowPlan::undivided(counts));
        let setting = self.setting(&sample);
        let analysis = self.analyse(&setting, &sample);
        let values = analysis.values();
        let (trees, notes) = (analysis.trees(&values), notes_on_parts(&values));
        Values::new(values, trees, [self.diagnostics(), &analysis.findings(), &counts.diagnostics(), &notes].concat())
    }

    /// What was left out of a group or a recipe, and why.
    pub fn diagnostics(&self) -> &[Diagnostic] {
        &self.selection.diagnostics
    }
}

impl Metrics {
    /// A recipe whose PMU is missing or forbidden on the target gives way to its fallback. There may be no names.
    pub(crate) fn for_counting(constants: Constants, names: &[impl AsRef<str>]) -> Self {
        let target = &constants.target.clone();
        let unavailable = RefCell::new(Vec::new());
        let in_the_way = |pmu: &Pmu| {
            // Permission is the user's, and a folder of a host's files need not say who that is.
            let knows_user = || target.host().is_some_and(|host| host.read("proc/self/status").is_some());
            let reason = if !pmu.is_present() || knows_user() { obstacle(target, pmu)? } else { return None };
            unavailable.borrow_mut().push(pmu.family().to_owned());
            Some(reason)
        };
        let mut metrics = Self::select(constants, names, &in_the_way);
        metrics.unavailable_pmus = unavailable.into_inner();
        metrics.unavailable_pmus.order();
        metrics.unavailable_pmus.dedup();
        metrics
    }

    /// For counts that exist already, so that only what was in the way of that run matters.
    pub(crate) fn for_run(target: &Target, setup: &Setup) -> Self {
        let in_the_way = |pmu: &Pmu| {
            let is_unavailable = setup.unavailable_pmus.iter().any(|name| name == pmu.family());
            is_unavailable.then(|| Diagnostic::warning(Code::MissingPmu, format!("{} was not available", pmu.name())))
        };
        let mut metrics = Self::select(Constants::of_run(target, setup), &setup.metrics, &in_the_way);
        metrics.offers_defaults |= setup.all_figures;
        metrics
    }

    /// Keeps the names that work, and has an error in `diagnostics` for each other.
    fn select(constants: Constants, names: &[impl AsRef<str>], in_the_way: Obstacle) -> Self {
        let mut selector = Selector::new(constants);
        let mut selection = selector.select(names, in_the_way);
        selection.diagnostics.extend(foreign_peaks(&selector.constants.target));
        Self {
            selector,
            selection,
            unavailable_pmus: Vec::new(),
            offers_recipes: false,
            offers_defaults: names.is_empty(),
            default_metrics: None,
            nodes: None,
        }
    }

    pub(crate) fn target(&self) -> &Target {
        &self.selector.constants.target
    }

    /// From now on, also gives the figures that these columns may allow, although nobody asked for them.
    pub(crate) fn offer_for(&mut self, columns: &[Column]) {
        if columns.iter().any(Column::is_hardware) {
            self.selector.add_recipes();
            self.offers_recipes = true;
        }
        if self.offers_defaults && self.default_metrics.is_none() {
            self.default_metrics = Some(self.selector.add_default_metrics());
        }
        // Every tree needs events that have no generic name.
        let suggests_tree = |column: &Column| column.is_share() || column.is_core() && column.generic().is_none();
        if self.offers_defaults && self.nodes.is_none() && columns.iter().any(suggests_tree) {
            self.nodes = Some(self.selector.add_tree());
        }
    }

    /// What holds for every sample of the run that has these columns.
    pub(crate) fn setting(&self, sample: &Sample) -> Setting {
        let set = self.selector.set();
        // On a hybrid, these would divide one core type's count by the time spent on all types.
        let mixes_core_types = |&figure: &FigureId| {
            set[figure].core.is_some()
                && set[figure].formulas[0].operands().any(|operand| !set.pmu_of(operand).is_core())
        };
        let defaults = self.default_metrics.iter().flatten().copied().filter(|figure| !mixes_core_types(figure));
        let offered: Vec<_> = self.nodes.iter().flatten().copied().chain(defaults).collect();
        let of_recipes = if self.offers_recipes { self.selector.recipe_figures.as_slice() } else { &[] };
        let candidates = Candidates { asked: &self.selection.to_count(), of_recipes, offered: &offered };
        Setting::new(set, &self.selector.constants, sample, candidates)
    }

    pub(crate) fn analyse<'a>(&'a self, setting: &'a Setting, sample: &'a Sample) -> Analysis<'a> {
        let nodes = self.nodes.as_deref().unwrap_or_default();
        let wanted = Wanted {
            selection: &self.selection,
            offers_recipes: self.offers_recipes,
            offers_defaults: self.offers_defaults,
            nodes,
        };
        Analysis::new(self.selector.set(), setting, wanted, sample)
    }
}

impl fmt::Debug for Metrics {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let figures: Vec<_> = self.selection.figures.iter().map(|&figure| &self.selector.set()[figure].name).collect();
        f.debug_struct("Metrics").field("figures", &figures).finish_non_exhaustive()
    }
}
