//! `search`: from a few words to the events that answer them.

use serde::Serialize;
use serde_json::json;

use crate::cli::context::Context;
use crate::cli::outcome::{Failure, Outcome, Status};
use crate::cli::render::{CsvRows, JsonLines, ListedJson, Page, Render, Tone};
use crate::diagnostic::Diagnostic;
use crate::event::{Listed, Style};
use crate::search;
use crate::search::{Found, Hit};

const EXAMPLES: &str = "\
Examples:
  pmuevt search dram bandwidth
  pmuevt search --cpu zen4 l2 miss
  pmuevt search --cpu skx --limit 0 --csv tlb";

#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub(crate) struct Args {
    /// What to look for in names and descriptions. Synonyms count: LLC finds L3, and LFB finds fill buffer
    #[arg(value_name = "WORD")]
    words: Vec<String>,
    /// Give at most this many names; 0 gives all
    #[arg(long, value_name = "N", default_value_t = 10)]
    limit: usize,
}

pub(crate) fn run(args: Args, context: &Context) -> Outcome {
    let question = Some(args.words.join(" ")).filter(|text| !text.trim().is_empty());
    if question.is_none() && context.options.file.is_none() {
        return Err(Failure::usage("give at least one word to search for, as in `pmuevt search l3 miss`"));
    }
    let target = context.target()?;
    let mut output = context.output();
    let status = context.each_input(Vec::from_iter(question), &mut output, |input, output| {
        let Found { mut hits, diagnostics, recipe } = match input.fault.clone() {
            Some(fault) => Found { diagnostics: vec![fault], ..Found::default() },
            None => search::search(target, &input.text),
        };
        let total = hits.len();
        hits.truncate(if args.limit == 0 { total } else { args.limit });
        let diagnostics = context.located(&input, diagnostics);
        output.emit(&Results {
            input: &input.text,
            has_heading: input.line.is_some(),
            hits,
            total,
            recipe,
            diagnostics,
        })?;
        Ok(Status::failed_if(total == 0))
    });
    output.finish().and(status)
}

struct Results<'a> {
    input: &'a str,
    has_heading: bool,
    hits: Vec<Hit>,
    total: usize,
    recipe: Option<&'static str>,
    diagnostics: Vec<Diagnostic>,
}

#[derive(Serialize)]
struct HitJson<'a> {
    input: &'a str,
    #[serde(flatten)]
    event: ListedJson<'a>,
}

impl Results<'_> {
    fn events(&self) -> impl Iterator<Item = &(String, Listed)> {
        self.hits.iter().flat_map(|hit| &hit.events)
    }
}

impl Render for Results<'_> {
    const COLUMNS: &'static [&'static str] = &["input", "name", "pmu", "perf", "description"];

    fn text(&self, page: &mut Page) {
        if self.has_heading && self.total > 0 {
            page.line(Tone::Heading, self.input);
        }
        for hit in &self.hits {
            // Each core type of a hybrid has a code of its own, and mostly the same description.
            for (at, (_, listed)) in hit.events.iter().enumerate() {
                let is_repeated =
                    hit.events.get(at + 1).is_some_and(|(_, next)| next.description == listed.description);
                let description = if is_repeated { "".into() } else { listed.description.clone() };
                page.listed(&Listed {
                    name: listed.name.clone(),
                    encoding: listed.encoding.clone(),
                    description,
                    ..*listed
                });
            }
        }
        let more = self.total - self.hits.len();
        if more > 0 || self.recipe.is_some() {
            page.end();
        }
        if more > 0 {
            page.wrap(Tone::Faint, &format!("{more} more; add a word, or give --limit 0 for all."));
        }
        if let Some(recipe) = self.recipe {
            page.wrap(Tone::Faint, &format!("`pmuevt recipe {recipe}` gives the whole measurement."));
        }
    }

    fn json(&self, lines: &mut JsonLines) {
        if self.hits.is_empty() {
            lines.push(&json!({ "input": self.input, "diagnostics": self.diagnostics }));
        }
        for (at, (pmu, listed)) in self.events().enumerate() {
            let hit = HitJson { input: self.input, event: ListedJson::of(listed, pmu) };
            if at > 0 || self.diagnostics.is_empty() {
                lines.push(&hit);
                continue;
            }
            // The first object carries the diagnostics of the search itself.
            let mut hit = json!(hit);
            hit["diagnostics"] = json!(Vec::from_iter(self.diagnostics.iter().chain(listed.encoding.as_ref().err())));
            lines.push(&hit);
        }
    }

    fn csv(&self, rows: &mut CsvRows) {
        for (pmu, listed) in self.events() {
            let perf = listed.encoding.as_ref().map(|event| event.perf(Style::Register)).unwrap_or_default();
            rows.push([self.input, &listed.name, pmu, &perf, &listed.description]);
        }
    }

    fn diagnostics(&self) -> &[Diagnostic] {
        &self.diagnostics
    }
}
