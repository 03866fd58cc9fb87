//! Works out every figure that a sample allows, in each place and mode.

use std::collections::HashMap;

use super::operands::{Identified, Measures, Residency, measures};
use super::series::Trend;
use crate::machine::Target;
use crate::metric::{Constants, Facts, Kind, Lack, MetricSet, Modes, Section, Value};
use crate::perf_output::{Location, scope};

/// A figure with its value.
#[derive(Clone, Debug)]
pub(crate) struct Figured {
    pub name: &'static str,
    pub meaning: &'static str,
    /// What this way of working it out leaves out; may be empty.
    pub note: &'static str,
    /// None for a metric of the tables.
    pub section: Option<&'static Section>,
    /// The place, core type and mode, as far as the sample has several.
    pub scope: Option<String>,
    pub kind: Kind,
    pub value: f64,
    pub unit: &'static str,
    /// Whether the vendor's threshold marks it as worth a look, if that can be told.
    pub flagged: Option<bool>,
    pub trend: Option<Trend>,
}

/// The values of all figures in one place and mode.
pub(super) struct View {
    pub place: Location,
    pub modes: Modes,
    pub measures: Measures,
    pub values: Vec<Result<Value, Lack>>,
}

pub(super) struct Evaluation<'a> {
    pub target: &'a Target,
    pub set: &'a MetricSet,
    pub constants: &'a Constants<'a>,
    pub counts: &'a Identified<'a>,
    pub residency: Residency,
    pub views: Vec<View>,
    /// The rows do not tell a hybrid's core types apart.
    is_merged: bool,
    has_several_modes: bool,
}

impl<'a> Evaluation<'a> {
    pub(super) fn new(
        target: &'a Target,
        set: &'a MetricSet,
        constants: &'a Constants,
        counts: &'a Identified,
    ) -> Self {
        let residency = Residency::of(counts, target);
        let mut views = Vec::new();
        for modes in counts.modes() {
            let mut places = measures(counts, set, modes, |pmu| residency.weight(pmu, target));
            if places.is_empty() {
                // A metric may need nothing but the time.
                places.push((Location::default(), vec![Err(Lack::Absent); set.operands.len()]));
            }
            for (place, measures) in places {
                let values = set.evaluate(&Facts { measures: &measures, elapsed: counts.sample.elapsed, constants });
                views.push(View { place, modes, measures, values });
            }
        }
        let is_merged = counts.identities.iter().any(|identity| identity.is_merged);
        let has_several_modes = views.iter().any(|view| view.modes != views[0].modes);
        Self { target, set, constants, counts, residency, views, is_merged, has_several_modes }
    }

    /// The views that sum all places.
    pub(super) fn wholes(&self) -> impl Iterator<Item = &View> + Clone {
        self.views.iter().filter(|view| view.place.part.is_none())
    }

    /// The recipes' figures, and then the metrics that were asked for.
    pub(super) fn figures(&self, asked: &[usize]) -> Vec<Figured> {
        let all = self.set.figures.iter().enumerate();
        let of_recipes = all.filter(|(_, figure)| figure.section.is_some() && figure.kind != Kind::Step);
        let metrics = asked.iter().copied().filter(|&figure| self.set.figures[figure].section.is_none());
        let shown: Vec<_> = of_recipes.map(|(position, _)| position).chain(metrics).collect();

        let mut figures = Vec::new();
        let mut earlier: HashMap<&Location, Vec<&View>> = HashMap::new();
        for view in &self.views {
            // A figure that no mode bears on is given once.
            let same_place = earlier.entry(&view.place).or_default();
            let is_new = |figure: &usize| same_place.iter().all(|other| other.values[*figure] != view.values[*figure]);
            let own: Vec<_> =
                shown.iter().copied().filter(|&figure| view.values[figure].is_ok()).filter(is_new).collect();
            figures.extend(own.iter().filter_map(|&figure| self.total_of_cores(view, figure)));
            figures.extend(own.iter().filter_map(|&figure| self.figured(view, figure)));
            same_place.push(view);
        }
        figures
    }

    fn scope(&self, view: &View, core: Option<&str>) -> Option<String> {
        let mode = view.modes.label().filter(|_| self.has_several_modes);
        let core = core.filter(|_| !self.is_merged);
        scope([view.place.label(), core.map(str::to_owned), mode.map(str::to_owned)])
    }

    fn figured(&self, view: &View, position: usize) -> Option<Figured> {
        let (figure, value) = (&self.set.figures[position], view.values[position].ok()?);
        let facts = Facts { measures: &view.measures, elapsed: self.counts.sample.elapsed, constants: self.constants };
        Some(Figured {
            name: figure.name,
            meaning: figure.meaning,
            note: figure.ways[value.way].note,
            section: figure.section,
            scope: self.scope(view, figure.core.as_ref().map(|core| core.name())),
            kind: figure.kind,
            value: value.number * figure.scale(),
            unit: figure.unit(),
            flagged: self.set.is_flagged(position, &facts, &view.values),
            trend: None,
        })
    }

    /// The sum over a hybrid's core types, given with the figure of the first type that ran.
    fn total_of_cores(&self, view: &View, position: usize) -> Option<Figured> {
        let figure = &self.set.figures[position];
        let core = figure.core.as_ref().filter(|_| figure.kind.adds_up())?;
        let cores: Vec<_> =
            self.residency.cores_to_add().into_iter().map(|at| self.target.cores()[at].name()).collect();
        if cores.first() != Some(&core.name()) {
            return None;
        }
        let value_on = |name: &&str| {
            let mut figures = self.set.figures.iter();
            let sibling = figures.position(|other| {
                other.name == figure.name && other.core.as_ref().is_some_and(|core| core.name() == *name)
            });
            view.values[sibling?].ok().map(|value| value.number)
        };
        let value = cores.iter().map(value_on).sum::<Option<f64>>()?;
        Some(Figured { value, scope: self.scope(view, None), ..self.figured(view, position)? })
    }
}
