//! The recipes of data/recipes.

use super::bind::Binder;
use super::evaluate::{Figure, Input, Kind, Mode, Way};
use crate::catalog::{Model, ModelSet, Text, sheet};
use crate::diagnostic::{Code, Diagnostic, Severity};

/// A question, and the figures that answer it.
pub(crate) struct Recipe {
    pub name: Text,
    pub question: Text,
    sections: Text,
    fallback: Text,
}

/// Figures that are shown together.
#[derive(Debug, PartialEq)]
pub(crate) struct Section {
    pub name: Text,
    pub layout: Layout,
    pub title: Text,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Layout {
    Plain,
    /// Each figure's note stands beside it.
    SideBySide,
}

/// When a note on a section is given.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum When {
    Always,
    Planning,
    /// The CPU has none of the section's figures.
    Absent,
}

struct FigureRow {
    name: Text,
    section: Text,
    kind: Kind,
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

struct NoteRow {
    section: Text,
    models: ModelSet,
    when: When,
    severity: Severity,
    code: Code,
    message: Text,
    help: Text,
}

static RECIPES: &[Recipe] = sheet!("recipes/recipes");
static SECTIONS: &[Section] = sheet!("recipes/sections");
static FIGURES: &[FigureRow] = sheet!("recipes/figures");
static FORMULAS: &[FormulaRow] = sheet!("recipes/formulas");
static NOTES: &[NoteRow] = sheet!("recipes/notes");

impl Recipe {
    pub(crate) fn all() -> &'static [Self] {
        RECIPES
    }

    pub(crate) fn named(name: &str) -> Option<&'static Self> {
        RECIPES.iter().find(|recipe| recipe.name.eq_ignore_ascii_case(name))
    }

    /// The first recipe that has a figure of this name.
    pub(super) fn with_figure(name: &str) -> Option<&'static Self> {
        let figure = FIGURES.iter().find(|row| row.name.eq_ignore_ascii_case(name))?;
        RECIPES.iter().find(|recipe| recipe.sections().any(|section| section.name == figure.section))
    }

    pub(crate) fn sections(&self) -> impl Iterator<Item = &'static Section> + use<> {
        self.sections.as_str().split_whitespace().map(Section::named)
    }

    /// What to measure where its sections cannot be.
    pub(crate) fn fallback(&self) -> impl Iterator<Item = &'static Section> + use<> {
        self.fallback.as_str().split_whitespace().map(Section::named)
    }
}

impl Section {
    pub(crate) fn all() -> &'static [Self] {
        SECTIONS
    }

    fn named(name: &str) -> &'static Self {
        SECTIONS.iter().find(|section| section.name == name).expect("the build checks the names of sections")
    }

    pub(crate) fn notes(&self, model: Model, when: When) -> impl Iterator<Item = Diagnostic> {
        let rows = NOTES.iter().filter(move |row| row.when == when && row.models.contains(model));
        rows.filter(|row| row.section == self.name)
            .map(|row| Diagnostic::new(row.severity, row.code, row.message.as_str()).with_help(row.help.as_str()))
    }
}

impl Binder<'_> {
    /// Adds every figure of every recipe that the target has the events for.
    /// Returns why each formula that the data promises for it could not be used.
    pub(super) fn add_recipes(&mut self) -> Vec<String> {
        let mut faults = Vec::new();
        for core in 0..self.target.cores().len() {
            let mut earlier: Vec<(&str, usize)> = Vec::new();
            for row in FIGURES {
                let pmu = self.core(core);
                let applies = |formula: &&FormulaRow| {
                    let is_for_core =
                        formula.cores.is_empty() || formula.cores.split(' ').any(|own| own == pmu.family());
                    formula.figure == row.name
                        && formula.models.contains(pmu.model())
                        && (is_for_core || !pmu.model().is("hybrid"))
                };
                let mut ways = Vec::new();
                for formula in FORMULAS.iter().filter(applies) {
                    match self.recipe_way(core, formula, &earlier) {
                        Ok(way) => ways.extend(way),
                        Err(fault) => faults.push(format!("{}: {fault}", row.name)),
                    }
                }
                if ways.iter().any(|way| way.mode != Mode::IfCounted) {
                    let (name, meaning, kind) = (row.name.as_str(), row.meaning.as_str(), row.kind);
                    let section = Some(Section::named(&row.section));
                    let figure =
                        Figure { name, meaning, kind, core: None, section, metric: None, ways, threshold: None };
                    earlier.push((name, self.add(core, figure)));
                }
            }
        }
        faults
    }

    /// None if it builds on a figure that this CPU does not have.
    fn recipe_way(&mut self, core: usize, row: &FormulaRow, earlier: &[(&str, usize)]) -> Result<Option<Way>, String> {
        let position = |name: &str| earlier.iter().find(|(own, _)| *own == name).map(|&(_, position)| position);
        let is_lacking = |name: &str| FIGURES.iter().any(|row| row.name == name) && position(name).is_none();
        let text = match row.mode {
            Mode::Remainder => {
                row.formula.split(" - ").filter(|term| !is_lacking(term)).collect::<Vec<_>>().join(" - ")
            }
            _ => row.formula.to_string(),
        };
        if text.split([' ', '(', ')']).any(is_lacking) {
            return Ok(None);
        }
        let way = self.way(core, &text, |_, name| Ok(position(name).map(Input::Figure)));
        let way = way.map_err(|error| error.message().to_owned())?;
        match way.inputs.iter().find_map(|input| if let Input::Unusable(reason) = input { Some(reason) } else { None })
        {
            Some(reason) => Err(reason.clone()),
            None if way.inputs.is_empty() => Ok(None),
            None => Ok(Some(Way { mode: row.mode, note: row.note.as_str(), ..way })),
        }
    }
}
