//! The figures of the recipes in data/recipes.

use std::collections::HashMap;

use itertools::Itertools;

use super::bind::{Binder, CoreType};
use super::figure::{Binding, Figure, FigureId, Formula, Kind, MetricSet, Mode};
use super::same_code::refuse_shared_codes;
use super::section::{Section, When};
use crate::catalog::{Model, ModelSet, Recipe, Text, sheet};
use crate::diagnostic::{Code, Diagnostic, listed};
use crate::machine::{Pmu, Target};

struct FigureRow {
    name: Text,
    section: Text,
    kind: Kind,
    unit: Text,
    meaning: Text,
}

struct FormulaRow {
    figure: Text,
    models: ModelSet,
    cores: Text,
    mode: Mode,
    formula: Text,
    note: Text,
}

static FIGURES: &[FigureRow] = sheet!("recipes/figures");
static FORMULAS: &[FormulaRow] = sheet!("recipes/formulas");

impl Recipe {
    /// Whether its figures are the nodes of the CPU's top-down tree, and not rows of our own.
    pub(crate) fn is_top_down(&self) -> bool {
        self.name == "topdown"
    }

    /// The first recipe that has a figure of this name.
    pub(super) fn with_figure(name: &str) -> Option<&'static Self> {
        let figure = FIGURES.iter().find(|row| row.name.eq_ignore_ascii_case(name))?;
        Self::all().iter().find(|recipe| recipe.sections().any(|section| section.name == figure.section))
    }

    pub(super) fn sections(&self) -> impl Iterator<Item = &'static Section> + use<> {
        self.sections.as_str().split_whitespace().map(Section::named)
    }

    /// What to measure where its sections cannot be.
    pub(super) fn fallback(&self) -> impl Iterator<Item = &'static Section> + use<> {
        self.fallback.as_str().split_whitespace().map(Section::named)
    }
}

impl FormulaRow {
    fn is_for(&self, core: &Pmu) -> bool {
        match self.cores.strip_prefix("has:") {
            Some(event) => self.models.contains(core.model()) && core.tables().has(event),
            None => is_for_core(&self.models, &self.cores, core),
        }
    }
}

/// Whether a row with these `models` and `cores` applies to a core type.
pub(super) fn is_for_core(models: &ModelSet, cores: &str, core: &Pmu) -> bool {
    let is_for_core_type = cores.is_empty() || cores.split(' ').contains(&core.family());
    models.contains(core.model()) && (is_for_core_type || !core.model().is("hybrid"))
}

/// The figures that one core type has so far, by name.
type BoundFigures = HashMap<&'static str, FigureId>;

/// Adds every figure of every recipe that the target has the events for.
/// Returns why any formula that the data promises for the target could not be used.
pub(super) fn bind_recipes(binder: &mut Binder) -> Vec<String> {
    let mut faults = Vec::new();
    for core in CoreType::all(&binder.target) {
        let pmu = &std::sync::Arc::clone(core.pmu(&binder.target));
        let mut bound = BoundFigures::new();
        for figure_row in FIGURES {
            let mut formulas = Vec::new();
            for formula_row in FORMULAS.iter().filter(|row| row.figure == figure_row.name && row.is_for(pmu)) {
                match bind_formula(binder, core, formula_row, &bound) {
                    Ok(formula) => formulas.extend(formula),
                    Err(fault) => faults.push(format!("{}: {fault}", figure_row.name)),
                }
            }
            if formulas.is_empty() {
                continue;
            }
            let figure = Figure {
                meaning: figure_row.meaning.as_str(),
                named_unit: figure_row.unit.as_str(),
                section: Some(Section::named(&figure_row.section)),
                ..Figure::new(figure_row.name.as_str(), figure_row.kind, formulas)
            };
            bound.insert(figure_row.name.as_str(), binder.add_figure(core, figure));
        }
    }
    faults
}

/// None if it builds on a figure that this CPU does not have.
fn bind_formula(
    binder: &mut Binder,
    core: CoreType,
    row: &FormulaRow,
    bound: &BoundFigures,
) -> Result<Option<Formula>, String> {
    let is_absent_figure = |name: &str| FIGURES.iter().any(|row| row.name == name) && !bound.contains_key(name);
    let text = match row.mode {
        Mode::Remainder | Mode::Rest => row.formula.split(" - ").filter(|term| !is_absent_figure(term)).join(" - "),
        _ => row.formula.to_string(),
    };
    if text.split([' ', '(', ')']).any(is_absent_figure) {
        return Ok(None);
    }
    let formula = binder.formula(core, &text, |_, name| Ok(bound.get(name).copied()));
    let mut formula = formula.map_err(|error| error.to_string())?;
    for binding in &formula.bindings {
        if let Binding::Unusable(reason) = binding {
            return if row.mode == Mode::IfPresent { Ok(None) } else { Err(reason.clone()) };
        }
    }
    refuse_shared_codes(&binder.set, &mut formula);
    // Nothing is left of a remainder whose parts are all absent.
    if formula.bindings.is_empty() {
        return Ok(None);
    }
    Ok(Some(Formula { mode: mode_on_target(&binder.set, row.mode, &formula), note: row.note.as_str(), ..formula }))
}

/// A formula is planned only if all that it uses is.
fn mode_on_target(set: &MetricSet, mode: Mode, formula: &Formula) -> Mode {
    let can_be_planned = match mode {
        Mode::IfPresent => formula.operands().all(|operand| set.pmu_of(operand).is_present()),
        Mode::Plain => formula.figures().all(|figure| set.planned_formula(figure).is_some()),
        _ => return mode,
    };
    if can_be_planned { Mode::Plain } else { Mode::IfCounted }
}

impl MetricSet {
    /// What holds for a section's figures whenever they are planned or given.
    pub(super) fn notes_on(&self, section: &Section, target: &Target) -> Vec<Diagnostic> {
        let mut notes: Vec<_> = section.notes(target.cpu_model(), When::Always).collect();
        let in_section = self.figures().filter(|(_, figure)| figure.section == Some(section));
        let covered: Vec<_> = in_section.filter_map(|(_, figure)| figure.core_name()).collect();
        let left_out: Vec<_> =
            target.cores().iter().map(|core| core.name()).filter(|core| !covered.contains(core)).collect();
        if !covered.is_empty() && !left_out.is_empty() {
            let (title, cores) = (section.title, listed(left_out, 2));
            let message = format!(
                "the section \"{title}\" leaves out all that runs on {cores}, for lack of events on those cores"
            );
            notes.push(Diagnostic::note(Code::SomeCores, message).with_help("`taskset` keeps a program off them"));
        }
        notes
    }
}

/// The most that a figure can be on some CPUs.
pub(super) struct Ceiling {
    figure: Text,
    models: ModelSet,
    pub most: u64,
    pub reason: Text,
}

static CEILINGS: &[Ceiling] = sheet!("recipes/ceilings");

impl Ceiling {
    pub(super) fn of(figure: &str, model: Model) -> Option<&'static Self> {
        CEILINGS.iter().find(|row| row.models.contains(model) && row.figure.split(' ').any(|name| name == figure))
    }
}
