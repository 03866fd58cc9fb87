//! From the names that the user gives to the figures that they mean.

use super::bind::Binder;
use super::constants::Constants;
use super::evaluate::{Kind, MetricSet};
use super::recipe::{Recipe, Section, When};
use super::vendor::Index;
use crate::catalog::Metric;
use crate::diagnostic::{Code, Diagnostic, Severity, listed};
use crate::machine::{Pmu, Target};

const MAX_NAME_BYTES: usize = 4 << 10;

/// Gathers recipes and metrics into one set.
pub(crate) struct Request<'a> {
    binder: Binder<'a>,
    index: Option<Index>,
    /// Why formulas of the recipes could not be used, once they are in the set.
    recipe_faults: Option<Vec<String>>,
}

/// The figures that one name stands for.
#[derive(Debug, Default)]
pub(crate) struct Selection {
    pub figures: Vec<usize>,
    /// For a recipe, the sections that those figures make up.
    pub sections: Vec<&'static Section>,
    /// What was left out, and why. There is an error if nothing is left.
    pub diagnostics: Vec<Diagnostic>,
}

impl<'a> Request<'a> {
    pub(crate) fn new(target: &'a Target) -> Self {
        Self { binder: Binder::new(target), index: None, recipe_faults: None }
    }

    pub(crate) fn set(&self) -> &MetricSet {
        &self.binder.set
    }

    /// Puts the figures of all recipes in the set, and says why any formula for this model cannot be used.
    pub(crate) fn add_recipes(&mut self) -> &[String] {
        self.recipe_faults.get_or_insert_with(|| self.binder.add_recipes())
    }

    /// A recipe, one of its figures, a metric or a group. `obstacle` says why a PMU cannot be counted, if it cannot.
    pub(crate) fn select(
        &mut self,
        name: &str,
        constants: &Constants,
        obstacle: &dyn Fn(&Pmu) -> Option<Diagnostic>,
    ) -> Selection {
        if let Some(recipe) = Recipe::named(name) {
            return self.recipe(recipe, constants, obstacle);
        }
        self.metrics(name, constants).unwrap_or_else(|| match Recipe::with_figure(name) {
            Some(recipe) => self.recipe(recipe, constants, obstacle),
            None => Selection { diagnostics: vec![self.unknown(name)], ..Selection::default() },
        })
    }

    fn recipe(
        &mut self,
        recipe: &Recipe,
        constants: &Constants,
        obstacle: &dyn Fn(&Pmu) -> Option<Diagnostic>,
    ) -> Selection {
        self.add_recipes();
        let mut selection = Selection::default();
        self.add_sections(recipe.sections(), &mut selection);
        let blocked_by = |figure: usize| {
            let operands = self.set().needs(&[figure], constants).operands;
            operands.into_iter().find_map(|operand| obstacle(&self.set().operands[operand].encoding.pmu))
        };
        let reason = selection.figures.iter().find_map(|&figure| blocked_by(figure));
        let reason = reason.map(|reason| reason.with_severity(Severity::Warning));
        let mut open = Selection { sections: selection.sections.clone(), ..Selection::default() };
        open.figures.extend(selection.figures.iter().filter(|&&figure| blocked_by(figure).is_none()));
        open.diagnostics.extend(selection.diagnostics.iter().cloned().chain(reason));
        if open.figures.is_empty() {
            open.sections.clear();
            self.add_sections(recipe.fallback(), &mut open);
        }
        // With nothing else to offer, the events that cannot be counted here are still the answer.
        if !open.figures.is_empty() || selection.figures.is_empty() {
            selection = open;
        }
        if selection.figures.is_empty() {
            let message =
                format!("the recipe {} has no answer on {}", recipe.name, self.binder.target.cpu_model().title());
            selection.diagnostics.insert(0, Diagnostic::error(Code::NoRecipe, message));
        }
        selection
    }

    fn add_sections(&self, sections: impl Iterator<Item = &'static Section>, selection: &mut Selection) {
        for section in sections {
            let figures = self.set().figures.iter().enumerate();
            let own = figures.filter(|(_, figure)| figure.section == Some(section) && figure.kind != Kind::Step);
            let before = selection.figures.len();
            selection.figures.extend(own.map(|(position, _)| position));
            if selection.figures.len() > before {
                selection.sections.push(section);
            } else {
                selection.diagnostics.extend(section.notes(self.binder.target.cpu_model(), When::Absent).next());
            }
        }
    }

    /// A metric of the tables, or else a group of them. None if there is no such name.
    fn metrics(&mut self, name: &str, constants: &Constants) -> Option<Selection> {
        let target = self.binder.target;
        let mut metrics: Vec<_> =
            target.table_metrics().filter(|metric| metric.name().eq_ignore_ascii_case(name)).collect();
        if metrics.is_empty() {
            metrics.extend(
                target.table_metrics().filter(|metric| metric.groups().any(|group| group.eq_ignore_ascii_case(name))),
            );
        }
        let mut selection = Selection::default();
        for &metric in &metrics {
            for (core, added) in self.add_metric(metric, constants) {
                match added {
                    Ok(figure) if selection.figures.contains(&figure) => {}
                    Ok(figure) => {
                        self.binder.add_threshold(self.index.get_or_insert_with(|| Index::new(target)), core, figure);
                        selection.figures.push(figure);
                    }
                    Err(fault) => {
                        let on = target.is_hybrid().then(|| format!(" on {}", target.cores()[core].name()));
                        let context = format!("{} is unusable{}", metric.name(), on.unwrap_or_default());
                        selection.diagnostics.push(fault.within(context));
                    }
                }
            }
        }
        if !selection.figures.is_empty() {
            let faults = selection.diagnostics.drain(..);
            selection.diagnostics = faults.map(|fault| fault.with_severity(Severity::Warning)).collect();
        } else if selection.diagnostics.is_empty() {
            selection.diagnostics.push(no_core(*metrics.first()?).within(format_args!("{name} is unusable")));
        }
        Some(selection)
    }

    /// Why a metric can be used on none of the target's cores, if it cannot.
    pub(crate) fn fault_of(&mut self, metric: Metric, constants: &Constants) -> Option<Diagnostic> {
        let results = self.add_metric(metric, constants).into_iter().map(|(_, added)| added);
        results
            .reduce(|first, other| first.or_else(|fault| other.or(Err(fault))))
            .map_or(Some(no_core(metric)), Result::err)
    }

    /// Its figure on each core type that it is for.
    fn add_metric(&mut self, metric: Metric, constants: &Constants) -> Vec<(usize, Result<usize, Diagnostic>)> {
        let target = self.binder.target;
        let index = self.index.get_or_insert_with(|| Index::new(target));
        let cores = (0..target.cores().len()).filter(|&core| index.is_for(core, metric));
        let add = |core| {
            // Where a table has a metric of the same name as one for every CPU, the table's is meant.
            let metric = index.get(core, metric.name()).unwrap_or(metric);
            let figure = self.binder.add_metric(index, core, metric, &mut Vec::new())?;
            let faults = self.binder.set.needs(&[figure], constants).faults;
            if faults.is_empty() { Ok(figure) } else { Err(Diagnostic::error(Code::UnusableMetric, listed(faults, 2))) }
        };
        cores.clone().zip(cores.map(add)).collect()
    }

    /// The error for a name that is neither a recipe nor a metric.
    fn unknown(&self, name: &str) -> Diagnostic {
        if name.len() > MAX_NAME_BYTES {
            return Diagnostic::error(Code::TooLong, "the metric's name is longer than the limit of 4 KiB");
        }
        let target = self.binder.target;
        let recipes = Recipe::all().iter().map(|recipe| recipe.name.as_str());
        let metrics = target.table_metrics().flat_map(|metric| metric.groups().chain([metric.name()]));
        let wanted = name.to_ascii_lowercase();
        let score = |own: &str| {
            let own = own.to_ascii_lowercase();
            // AMD's word for top-down.
            let own = if wanted.contains("topdown") { own.replace("pipeline", "topdown") } else { own };
            strsim::normalized_damerau_levenshtein(&own, &wanted).max(if own.contains(&wanted) { 0.6 } else { 0.0 })
        };
        let mut near: Vec<_> =
            recipes.chain(metrics).map(|own| (score(own), own)).filter(|(score, _)| *score >= 0.6).collect();
        near.sort_by(|a, b| b.0.total_cmp(&a.0).then(a.1.len().cmp(&b.1.len())).then(a.1.cmp(b.1)));
        near.dedup();
        let near: Vec<_> = near.iter().take(3).map(|(_, own)| *own).collect();
        Diagnostic::error(
            Code::UnknownMetric,
            format!("{} has no recipe, metric or group `{name}`", target.cpu_model().title()),
        )
        .with_help(if near.is_empty() { String::new() } else { format!("did you mean {}?", near.join(" or ")) })
        .with_help("`pmuevt recipe` and `pmuevt metric` list them")
    }
}

fn no_core(metric: Metric) -> Diagnostic {
    Diagnostic::error(Code::UnusableMetric, format!("it is for {}, which this machine does not have", metric.pmu()))
}
