//! Works out every figure that a sample allows, in each place and in each set of modes.

use std::cell::OnceCell;
use std::rc::Rc;
use std::sync::Arc;

use indexmap::{IndexMap, IndexSet};
use rustc_hash::FxHashSet;

use super::rows::Rows;
use crate::event::Modes;
use crate::machine::Target;
use crate::metric::evaluate::Evaluation;
use crate::metric::figure::{FigureId, MetricSet};
use crate::metric::select::Selection;
use crate::metric::setting::Setting;
use crate::metric::value::Value;
use crate::metric::verdict::judge;
use crate::record::{Meaning, Place, Sample, Watched, scope_label};

/// The figures in one place, in one set of modes.
pub(super) struct View<'a> {
    pub place: Arc<Place>,
    pub modes: Modes,
    pub evaluation: Evaluation<'a>,
}

/// A view, or what it takes to make one.
pub(super) enum Viewpoint<'a> {
    Whole(Rc<View<'a>>),
    Part { place: &'a Arc<Place>, modes: Modes },
}

/// Where a figure's value comes from.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Source {
    None,
    Printed,
    Formula,
}

/// Which figures are to be given.
#[derive(Clone, Copy)]
pub(crate) struct Wanted<'a> {
    pub selection: &'a Selection,
    /// Whether the recipes' other figures are given too, where the counts allow.
    pub offers_recipes: bool,
    /// Whether nothing was asked for, so that all is given that the counts allow.
    pub offers_defaults: bool,
    /// The top-down nodes that are then on offer.
    pub nodes: &'a [FigureId],
}

/// What follows from one sample.
pub(crate) struct Analysis<'a> {
    pub(super) target: &'a Target,
    pub(super) set: &'a MetricSet,
    pub(super) setting: &'a Setting,
    /// The figures that the user named.
    pub(super) asked: &'a [FigureId],
    /// Those of them that did not come with a whole level of the tree.
    named: FxHashSet<FigureId>,
    pub(super) wanted: Wanted<'a>,
    /// The figures to give where they have a value: the recipes', and then the metrics.
    pub(super) shown: Vec<FigureId>,
    /// The shares that perf printed in each place, with the figures that stand for them.
    pub(super) printed_shares: IndexMap<&'a Arc<Place>, Vec<(FigureId, f64)>>,
    /// The figures for which perf printed a share that we know to be wrong.
    pub(super) wrong_shares: IndexSet<FigureId>,
    /// Shares that perf printed, and that no figure of this CPU stands for.
    pub(super) foreign_shares: Vec<Value>,
    pub(super) rows: Rows<'a>,
    core_types_to_add: Vec<&'a str>,
    /// Each set of modes that has views.
    pub(super) modes: Vec<Modes>,
    /// A value names its modes if there are several of these.
    pub(super) chosen_modes: Vec<Modes>,
    pub(super) viewpoints: Vec<Viewpoint<'a>>,
    whole_views: Vec<Rc<View<'a>>>,
    /// Only findings need these two, and an interval gets none.
    pub(super) sources: OnceCell<Vec<Source>>,
    pub(super) shown_and_behind: OnceCell<Vec<FigureId>>,
    /// Whether some row is for all core types of a hybrid, so that no value is for just one.
    merges_core_types: bool,
}

impl<'a> Analysis<'a> {
    pub(crate) fn new(set: &'a MetricSet, setting: &'a Setting, wanted: Wanted<'a>, sample: &'a Sample) -> Self {
        let target = &setting.constants.target;
        let rows = Rows::new(sample, &setting.operands);
        let mut modes = rows.modes();
        // A formula that names the modes of each of its events is worked out with those for all modes.
        let names_modes = setting.operands.iter().flatten().any(|&operand| set[operand].key.modes > Some(Modes::ALL));
        if modes.is_empty() || names_modes && !modes.contains(&Modes::ALL) {
            modes.push(Modes::ALL);
        }
        let merges = |meaning: &Meaning| matches!(meaning, Meaning::Event { merges_core_types: true, .. });
        let mut analysis = Self {
            target,
            set,
            setting,
            asked: &wanted.selection.figures,
            named: wanted.selection.named().collect(),
            wanted,
            shown: setting.shown.clone(),
            printed_shares: IndexMap::new(),
            wrong_shares: IndexSet::new(),
            foreign_shares: Vec::new(),
            core_types_to_add: rows.core_types_to_add(target),
            modes,
            chosen_modes: rows.chosen_modes(),
            rows,
            viewpoints: Vec::new(),
            whole_views: Vec::new(),
            sources: OnceCell::new(),
            shown_and_behind: OnceCell::new(),
            merges_core_types: sample.columns.iter().any(|column| merges(&column.meaning)),
        };
        analysis.take_printed_shares();
        analysis.viewpoints = analysis.find_viewpoints();
        for viewpoint in &analysis.viewpoints {
            if let Viewpoint::Whole(view) = viewpoint {
                analysis.whole_views.push(Rc::clone(view));
            }
        }
        analysis
    }

    /// In each view, the recipes' figures and then the metrics.
    pub(crate) fn values(&self) -> Vec<Value> {
        let mut values = Vec::new();
        for viewpoint in &self.viewpoints {
            let view = self.view_from(viewpoint);
            // A figure whose counts have no modes is the same in every view, and is given once.
            let is_new = |&figure: &FigureId| {
                view.evaluation.result(figure).is_ok_and(|result| result.basis.has_modes || view.modes == self.modes[0])
            };
            let figures: Vec<_> = self.shown.iter().copied().filter(is_new).collect();
            values.extend(figures.iter().filter_map(|&figure| self.total_of_core_types(&view, figure)));
            values.extend(figures.iter().filter_map(|&figure| self.value(&view, figure, self.set[figure].core_name())));
        }
        let mut nodes_by_scope: IndexMap<_, Vec<_>> = IndexMap::new();
        for value in values.iter_mut().filter(|value| value.node.is_some()) {
            nodes_by_scope.entry(value.scope.clone()).or_default().push(value);
        }
        for nodes in nodes_by_scope.values_mut() {
            judge(nodes);
        }
        values.extend_from_slice(&self.foreign_shares);
        values
    }

    /// The views that sum all places.
    pub(super) fn whole_views(&self) -> impl Iterator<Item = &View<'a>> {
        self.whole_views.iter().map(Rc::as_ref)
    }

    fn value(&self, view: &View, id: FigureId, core_type: Option<&str>) -> Option<Value> {
        let (figure, result) = (&self.set[id], view.evaluation.result(id).ok()?);
        let core_type = core_type.filter(|_| !self.merges_core_types).map(str::to_owned);
        let modes = if result.basis.has_modes { view.modes } else { Modes::ALL };
        let names_modes = self.chosen_modes.len() > 1 && modes != Modes::ALL;
        let run = &self.rows.sample.run;
        let watched_all = run.watched.is_none_or(|watched| watched == Watched::Cpus) && run.ids.is_empty();
        let number = result.number * figure.scale();
        Some(Value {
            meaning: figure.meaning,
            note: view.evaluation.formula(id).map_or("", |formula| formula.note),
            section: figure.section,
            scope: scope_label([view.place.label(), core_type.clone(), names_modes.then(|| modes.to_string())]),
            core_type,
            modes,
            events: result.basis.events,
            counts_others_too: result.basis.has_uncore && (!watched_all || run.is_of_cgroups()),
            is_past_threshold: view.evaluation.is_past_threshold(id),
            is_named: self.named.contains(&id),
            node: figure.node.clone(),
            ..Value::new(figure.name.clone(), figure.kind, number, figure.unit(), Arc::clone(&view.place))
        })
    }

    /// The sum over a hybrid's core types. It is given once, with the figure of the first type that ran.
    fn total_of_core_types(&self, view: &View, id: FigureId) -> Option<Value> {
        let figure = &self.set[id];
        if !figure.kind.adds_up() || self.core_types_to_add.first() != Some(&figure.core_name()?) {
            return None;
        }
        let mut total = 0.0;
        for &core in &self.core_types_to_add {
            let (on_core, _) = self.set.figures().find(|(_, other)| {
                other.name == figure.name && other.section == figure.section && other.core_name() == Some(core)
            })?;
            total += view.evaluation.result(on_core).ok()?.number;
        }
        // Which core types a program visits is chance, and does not make two totals unlike.
        Some(Value { number: total, events: Default::default(), ..self.value(view, id, None)? })
    }
}
