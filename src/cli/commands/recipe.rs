//! `pmuevt recipe`: from a question to a perf command.

use serde::Serialize;

use super::metric_options::LevelOption;
use super::planned;
use super::planned::PlanOptions;
use crate::catalog::Recipe;
use crate::cli::context::Context;
use crate::cli::outcome::{Failure, Outcome, Status};
use crate::cli::render::{CsvRows, JsonLines, Page, Render, Tone};
use crate::diagnostic::{Code, Diagnostic, listed};
use crate::metric::Constants;

const EXAMPLES: &str = "\
Examples:
  pmuevt recipe                                 list the recipes
  pmuevt recipe topdown --level 3               why a program is slow
  pmuevt recipe dram                            DRAM traffic on this machine
  pmuevt recipe llc --cpu \"Xeon E5-4620\"        which last-level miss to trust
  pmuevt recipe loads --cpu skx -- ./sweep 4    with the program filled in";

#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub(crate) struct Args {
    /// One of topdown, ipc, branches, tlb, flops, energy, dram, loads, traffic and llc. With no name, they are listed
    name: Option<String>,
    #[command(flatten)]
    level: LevelOption,
    #[command(flatten)]
    options: PlanOptions,
}

pub(crate) fn run(arguments: Args, context: &Context) -> Outcome {
    let Some(name) = arguments.name else {
        context.output().finish_with(&Listing)?;
        return Ok(Status::Done);
    };
    let (head, part) = name.trim().split_at(name.trim().find(':').unwrap_or(name.trim().len()));
    let Some(recipe) = Recipe::named(head) else {
        let names = listed(Recipe::all().iter().map(|recipe| recipe.name), usize::MAX);
        let error = Diagnostic::error(Code::UnknownRecipe, "there is no such recipe").at(&name, 0..name.len());
        let help = format!("the recipes are {names}; `pmuevt metric` lists the vendor's metrics");
        return Err(Failure::Unanswered(error.with_help(help)));
    };
    let constants = Constants::new(context.target()?);
    let names = arguments.level.names(&[format!("{}{part}", recipe.name)]);
    planned::run(context, &names, &recipe.question, &arguments.options, constants)
}

struct Listing;

#[derive(Serialize)]
struct RecipeJson<'a> {
    name: &'a str,
    description: &'a str,
}

impl Render for Listing {
    const COLUMNS: &[&str] = &["name", "description"];

    fn text(&self, page: &mut Page) {
        let row =
            |recipe: &Recipe| vec![(Tone::Name, recipe.name.to_string()), (Tone::Plain, recipe.question.to_string())];
        page.table(0, &["", ""], Recipe::all().iter().map(row));
    }

    fn json(&self, lines: &mut JsonLines) {
        for recipe in Recipe::all() {
            lines.push(&RecipeJson { name: &recipe.name, description: &recipe.question });
        }
    }

    fn csv(&self, rows: &mut CsvRows) {
        for recipe in Recipe::all() {
            rows.push([&*recipe.name, &*recipe.question]);
        }
    }
}
