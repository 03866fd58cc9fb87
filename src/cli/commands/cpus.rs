//! `cpus`: the models that have built-in tables.

use serde::Serialize;

use crate::catalog::{Model, Tables};
use crate::cli::context::Context;
use crate::cli::outcome::{Outcome, Status};
use crate::cli::render::{CsvRows, JsonLines, Page, Render, Tone};

const EXAMPLES: &str = "\
Examples:
  pmuevt cpus
  pmuevt cpus --csv";

#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub(crate) struct Args {}

pub(crate) fn run(context: &Context) -> Outcome {
    let rows = Model::all().map(|model| ModelSummary {
        name: model.name(),
        aliases: model.aliases().collect(),
        title: model.title(),
        id: model.id().to_string(),
        events: Tables::of(model).entries().count(),
    });
    context.output().finish_with(&Cpus(rows.collect())).map(|()| Status::Done)
}

struct Cpus(Vec<ModelSummary>);

#[derive(Serialize)]
struct ModelSummary {
    name: &'static str,
    aliases: Vec<&'static str>,
    title: &'static str,
    id: String,
    events: usize,
}

impl Render for Cpus {
    const COLUMNS: &'static [&'static str] = &["name", "aliases", "title", "id", "events"];

    fn text(&self, page: &mut Page) {
        let cells = |row: &ModelSummary| {
            let aliases = if row.aliases.is_empty() { String::new() } else { format!(" ({})", row.aliases.join(", ")) };
            vec![
                (Tone::Name, row.name.to_owned()),
                (Tone::Plain, row.events.to_string()),
                (Tone::Plain, format!("{}{aliases}", row.title)),
            ]
        };
        page.table(0, &["model", ">events", "CPU (aliases)"], &self.0.iter().map(cells).collect::<Vec<_>>());
        page.end().wrap(
            Tone::Faint,
            "--cpu also takes a product's name (\"Xeon Gold 6148\"), a CPU id (GenuineIntel-6-55-4) or a MIDR (0x410fd0c0).",
        );
    }

    fn json(&self, lines: &mut JsonLines) {
        self.0.iter().for_each(|row| lines.push(row));
    }

    fn csv(&self, rows: &mut CsvRows) {
        for row in &self.0 {
            rows.push([row.name, &row.aliases.join(" "), row.title, &row.id, &row.events.to_string()]);
        }
    }
}
