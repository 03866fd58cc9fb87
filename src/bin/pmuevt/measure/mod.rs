//! Commands that answer a question with counts.

mod answer;
mod destination;
mod metric;
mod planned;
mod recipe;
mod report;
mod stat;
mod units;

use pmuevt::Diagnostic;
use pmuevt::internal::metric::{Constants, Request, Selection};
use pmuevt::internal::target::{Pmu, Target};

use crate::{Context, Failure, Outcome};

#[derive(clap::Subcommand)]
#[command(defer = true)]
pub enum Command {
    /// Give the events, perf command and formulas that answer a question about memory
    #[command(after_help = recipe::EXAMPLES)]
    Recipe(recipe::Arguments),
    /// List, explain and plan the metrics of the vendor's table
    #[command(after_help = metric::EXAMPLES)]
    Metric(metric::Arguments),
    /// Count events while a command runs, and say what they mean
    #[command(after_help = stat::EXAMPLES)]
    Stat(stat::Arguments),
    /// Read what perf stat printed, and say what it means
    #[command(after_help = report::EXAMPLES)]
    Report(report::Arguments),
}

impl Command {
    pub fn run(self, context: &Context) -> Outcome {
        match self {
            Self::Recipe(arguments) => recipe::run(context, arguments),
            Self::Metric(arguments) => metric::run(context, arguments),
            Self::Stat(arguments) => stat::run(context, arguments),
            Self::Report(arguments) => report::run(context, arguments),
        }
    }
}

#[derive(clap::Args, Default)]
struct ConstantOptions {
    /// Set a constant of the table's formulas, such as smt_on=0 or num_packages=2
    #[arg(long = "constant", value_name = "NAME=VALUE")]
    definitions: Vec<String>,
}

impl ConstantOptions {
    fn resolve<'a>(&self, target: &'a Target) -> Result<Constants<'a>, Failure> {
        let mut constants = Constants::new(target);
        self.definitions.iter().try_for_each(|definition| constants.define(definition)).map_err(Failure::Usage)?;
        Ok(constants)
    }
}

/// What several names of recipes, metrics and groups stand for together.
fn select(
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

fn add_new<T: PartialEq>(list: &mut Vec<T>, items: impl IntoIterator<Item = T>) {
    for item in items {
        if !list.contains(&item) {
            list.push(item);
        }
    }
}
