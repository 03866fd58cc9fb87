//! Works out every figure that a sample allows, in each place and at each privilege level.

use std::collections::HashMap;

use super::operands::counts_by_place;
use super::residency::Residency;
use super::rows::{RowEvent, Rows};
use crate::machine::Target;
use crate::metric::constants::Constants;
use crate::metric::evaluate::Evaluation;
use crate::metric::event::Privilege;
use crate::metric::figure::{FigureId, Kind, MetricSet};
use crate::metric::value::Value;
use crate::sample::{Location, Sample, scope_label};

/// The figures in one place, at one privilege level.
pub(super) struct View<'a> {
    pub place: Location,
    pub privilege: Privilege,
    pub evaluation: Evaluation<'a>,
}

/// What follows from one sample.
pub(crate) struct Analysis<'a> {
    pub(super) target: &'a Target,
    pub(super) set: &'a MetricSet,
    pub(super) constants: Constants<'a>,
    /// The figures that the user named.
    pub(super) asked: &'a [FigureId],
    /// Whether the recipes' other figures are given too, where the counts allow.
    pub(super) offers_recipes: bool,
    pub(super) rows: Rows<'a>,
    pub(super) residency: Residency<'a>,
    pub(super) views: Vec<View<'a>>,
    /// Whether some row is for all core types of a hybrid, so that no value is for just one.
    merges_core_types: bool,
    has_several_privileges: bool,
}

impl<'a> Analysis<'a> {
    /// `events` has one item for each of the sample's readings.
    pub(crate) fn new(
        set: &'a MetricSet,
        constants: &Constants<'a>,
        asked: &'a [FigureId],
        offers_recipes: bool,
        sample: &'a Sample,
        events: Vec<&'a RowEvent>,
    ) -> Self {
        let target = constants.target;
        let rows = Rows { sample, events };
        let constants = constants.with_on_cpus(rows.are_on_cpus());
        let residency = Residency::of(&rows, target);
        let privileges = rows.privileges();
        let mut views = Vec::new();
        for &privilege in &privileges {
            let places = counts_by_place(&rows, set, privilege, &residency);
            if places.is_empty() {
                // A metric may need nothing but the time.
                let evaluation = Evaluation::without_counts(set, &constants, sample.elapsed);
                views.push(View { place: Location::default(), privilege, evaluation });
            }
            for (place, counts) in places {
                views.push(View {
                    place,
                    privilege,
                    evaluation: Evaluation::new(set, &constants, counts, sample.elapsed),
                });
            }
        }
        let merges_core_types = rows.events.iter().any(|row| row.merges_core_types);
        let has_several_privileges = privileges.len() > 1;
        Self {
            target,
            set,
            constants,
            asked,
            offers_recipes,
            rows,
            residency,
            views,
            merges_core_types,
            has_several_privileges,
        }
    }

    /// In each view, the recipes' figures and then the metrics that were asked for.
    pub(crate) fn values(&self) -> Vec<Value> {
        let of_recipes = self.set.figures().filter(|&(id, figure)| figure.section.is_some() && self.is_wanted(id));
        let metrics = self.asked.iter().copied().filter(|&id| self.set[id].section.is_none());
        let shown: Vec<_> = of_recipes.map(|(id, _)| id).chain(metrics).collect();

        let mut values = Vec::new();
        let mut earlier_views: HashMap<&Location, Vec<&View>> = HashMap::new();
        for view in &self.views {
            // A figure that is the same at each privilege level is given once.
            let in_same_place = earlier_views.entry(&view.place).or_default();
            let is_new = |&figure: &FigureId| {
                let result = view.evaluation.result(figure);
                result.is_ok() && in_same_place.iter().all(|earlier| earlier.evaluation.result(figure) != result)
            };
            let figures: Vec<_> = shown.iter().copied().filter(is_new).collect();
            values.extend(figures.iter().filter_map(|&figure| self.total_of_core_types(view, figure)));
            values.extend(figures.iter().filter_map(|&figure| self.value(view, figure)));
            in_same_place.push(view);
        }
        values
    }

    /// Whether the figure is given, or is a metric that may lie behind one that is.
    pub(super) fn is_wanted(&self, id: FigureId) -> bool {
        let figure = &self.set[id];
        figure.kind != Kind::Step && (figure.section.is_none() || self.offers_recipes || self.asked.contains(&id))
    }

    /// The views that sum all places.
    pub(super) fn whole_views(&self) -> impl Iterator<Item = &View<'a>> {
        self.views.iter().filter(|view| view.place.part.is_none())
    }

    fn scope(&self, view: &View, core: Option<&str>) -> Option<String> {
        let core = if self.merges_core_types { None } else { core };
        let privilege = if self.has_several_privileges { view.privilege.label() } else { None };
        scope_label([view.place.label(), core.map(str::to_owned), privilege.map(str::to_owned)])
    }

    fn value(&self, view: &View, id: FigureId) -> Option<Value> {
        let (figure, result) = (&self.set[id], view.evaluation.result(id).ok()?);
        Some(Value {
            name: figure.name,
            meaning: figure.meaning,
            note: figure.formulas[result.formula_index].note,
            section: figure.section,
            scope: self.scope(view, figure.core_name()),
            kind: figure.kind,
            number: result.number * figure.scale(),
            unit: figure.unit(),
            is_past_threshold: view.evaluation.is_past_threshold(id),
        })
    }

    /// The sum over a hybrid's core types. It is given once, with the figure of the first type that ran.
    fn total_of_core_types(&self, view: &View, id: FigureId) -> Option<Value> {
        let figure = &self.set[id];
        let core = figure.core_name()?;
        let cores = self.residency.cores_to_add();
        if !figure.kind.adds_up() || cores.first() != Some(&core) {
            return None;
        }
        let mut total = 0.0;
        for core in cores {
            let (on_core, _) =
                self.set.figures().find(|(_, other)| other.name == figure.name && other.core_name() == Some(core))?;
            total += view.evaluation.result(on_core).ok()?.number;
        }
        Some(Value { number: total, scope: self.scope(view, None), ..self.value(view, id)? })
    }
}
