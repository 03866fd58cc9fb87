//! What the commands that work out metrics share.

use crate::cli::outcome::Failure;
use crate::diagnostic::Diagnostic;
use crate::machine::{Pmu, Target};
use crate::metric::{Constants, Request, Selection};

#[derive(clap::Args, Default)]
pub(crate) struct ConstantOptions {
    /// Set a constant of the table's formulas, such as smt_on=0 or num_packages=2
    #[arg(long = "constant", value_name = "NAME=VALUE")]
    definitions: Vec<String>,
}

impl ConstantOptions {
    pub(crate) fn resolve<'a>(&self, target: &'a Target) -> Result<Constants<'a>, Failure> {
        let mut constants = Constants::new(target);
        self.definitions.iter().try_for_each(|definition| constants.define(definition)).map_err(Failure::Usage)?;
        Ok(constants)
    }
}

/// What several names of recipes, metrics and groups stand for together.
pub(crate) fn select(
    request: &mut Request,
    names: &[String],
    constants: &Constants,
    obstacle: &dyn Fn(&Pmu) -> Option<Diagnostic>,
) -> Selection {
    let mut all = Selection::default();
    for name in names {
        let Selection { figures, sections, diagnostics } = request.select(name.trim(), constants, obstacle);
        add_new(&mut all.figures, figures);
        add_new(&mut all.sections, sections);
        add_new(&mut all.diagnostics, diagnostics);
    }
    all
}

pub(crate) fn add_new<T: PartialEq>(list: &mut Vec<T>, items: impl IntoIterator<Item = T>) {
    for item in items {
        if !list.contains(&item) {
            list.push(item);
        }
    }
}
