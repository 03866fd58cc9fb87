//! The recipes and metrics that were asked for, and the way from counts to their values.

use std::fmt;

use super::analysis::{Analysis, RowEvent};
use super::constants::Constants;
use super::select::{Selection, Selector};
use super::value::Values;
use crate::count::{Counts, obstacle};
use crate::diagnostic::{Code, Diagnostic};
use crate::machine::{Pmu, Target};
use crate::sample::{EventCount, Sample, Watched};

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
pub struct Metrics<'t> {
    pub(super) selector: Selector<'t>,
    pub(super) selection: Selection,
    /// Whether the recipes' other figures are given too, where the counts allow.
    offers_recipes: bool,
}

/// What metrics are chosen for.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Purpose {
    /// A recipe whose PMU is missing or forbidden on the target gives way to its fallback.
    Counting,
    /// The counts exist already, so it does not matter what the target allows.
    ReadingCounts,
}

impl Target {
    /// Looks up recipes such as `dram`, metrics of the vendor's table, and groups of those, in any case.
    ///
    /// ```
    /// let server = pmuevt::Target::for_cpu("skx")?;
    /// assert!(server.metrics(&["dram", "TopdownL1"]).is_ok());
    /// assert_eq!(server.metrics(&["tma_retirin"]).unwrap_err().code(), "unknown-metric");
    /// # Ok::<(), pmuevt::Diagnostic>(())
    /// ```
    ///
    /// # Errors
    /// If there are no names, or if one is unknown or stands for nothing that this CPU has the events for.
    pub fn metrics(&self, names: &[&str]) -> Result<Metrics<'_>, Diagnostic> {
        if names.is_empty() {
            return Err(Diagnostic::error(Code::Usage, "name at least one recipe, metric or group"));
        }
        let metrics = Metrics::select(Constants::new(self), names, Purpose::Counting);
        match metrics.diagnostics().iter().find(|diagnostic| diagnostic.is_error()) {
            Some(error) => Err(error.clone()),
            None => Ok(metrics),
        }
    }
}

impl Metrics<'_> {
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
        let mut sample = Sample {
            elapsed: Some(counts.elapsed().as_secs_f64()),
            watched: if counts.is_of_cpus() { Watched::Cpus } else { Watched::Tasks },
            ..Sample::default()
        };
        let mut events = Vec::new();
        for (entry, count) in counts.entries() {
            let event = entry.as_counted();
            sample.readings.push(EventCount::of_session(event.full_name(), entry, count));
            events.push(self.match_operands(RowEvent::of(event)));
        }
        let analysis = self.analyse(&sample, events.iter().collect());
        Values::new(analysis.values(), [self.diagnostics(), &analysis.findings(), &counts.diagnostics()].concat())
    }

    /// What was left out of a group or a recipe, and why.
    pub fn diagnostics(&self) -> &[Diagnostic] {
        &self.selection.diagnostics
    }
}

impl<'t> Metrics<'t> {
    /// As `Target::metrics`, but it keeps the names that work, and has an error in `diagnostics` for each other.
    pub(crate) fn select(constants: Constants<'t>, names: &[impl AsRef<str>], purpose: Purpose) -> Self {
        let target = constants.target;
        let in_the_way = |pmu: &Pmu| {
            // Permission is the user's, and a folder of a host's files need not say who that is.
            let knows_user = || target.host().is_some_and(|host| host.read("proc/self/status").is_some());
            if purpose == Purpose::Counting && (!pmu.is_present() || knows_user()) {
                obstacle(target, pmu)
            } else {
                None
            }
        };
        let mut selector = Selector::new(constants);
        let selection = selector.select(names, &in_the_way);
        Self { selector, selection, offers_recipes: false }
    }

    pub(crate) fn target(&self) -> &'t Target {
        self.selector.constants.target
    }

    /// From now on, also gives any figure of a recipe that the counts allow.
    pub(crate) fn offer_recipes(&mut self) {
        self.selector.add_recipes();
        self.offers_recipes = true;
    }

    /// Makes a row's event ready for `analyse`.
    pub(crate) fn match_operands(&self, mut row: RowEvent) -> RowEvent {
        row.find_operands(self.selector.set());
        row
    }

    /// `events` has one item for each of the sample's readings.
    pub(crate) fn analyse<'a>(&'a self, sample: &'a Sample, events: Vec<&'a RowEvent>) -> Analysis<'a> {
        let (set, constants) = (self.selector.set(), &self.selector.constants);
        Analysis::new(set, constants, &self.selection.figures, self.offers_recipes, sample, events)
    }
}

impl fmt::Debug for Metrics<'_> {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let figures: Vec<_> = self.selection.figures.iter().map(|&figure| self.selector.set()[figure].name).collect();
        f.debug_struct("Metrics").field("figures", &figures).finish_non_exhaustive()
    }
}
