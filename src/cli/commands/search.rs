//! `search`: from a few words to the events that answer them.

use serde::Serialize;
use serde_json::json;

use crate::cli::context::Context;
use crate::cli::input::{Answer, Input};
use crate::cli::outcome::{Failure, Outcome};
use crate::cli::render::{CsvRows, JsonLines, ListedJson, Page, Render, Tone, perf_cell};
use crate::diagnostic::Diagnostic;
use crate::encode::Listed;
use crate::machine::Target;
use crate::search::{Hit, Matches};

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
    // The words of the command line are one search, and each line of a file is another.
    let words = args.words.join(" ");
    let searches = if words.trim().is_empty() { Vec::new() } else { vec![words] };
    if searches.is_empty() && !context.has_file() {
        return Err(Failure::usage("give at least one word to search for, as in `pmuevt search l3 miss`"));
    }
    let target = context.target()?;
    let limit = if args.limit == 0 { usize::MAX } else { args.limit };
    context.for_each_input(
        searches,
        &mut context.output(),
        |words| Found::by_searching(target, words),
        |input, found, output| output.emit(&Results { input, found, limit }),
    )
}

#[derive(Default)]
struct Found {
    /// None if the search failed.
    matches: Option<Matches>,
    diagnostics: Vec<Diagnostic>,
}

impl Found {
    fn by_searching(target: &Target, words: &str) -> Self {
        match target.search(words) {
            Ok(matches) => {
                // The frame gives the target's diagnostics once, and not for each search.
                let mut diagnostics = matches.diagnostics().to_vec();
                diagnostics.retain(|diagnostic| !target.diagnostics().contains(diagnostic));
                Self { matches: Some(matches), diagnostics }
            }
            Err(error) => Self { matches: None, diagnostics: vec![error] },
        }
    }
}

impl Answer for Found {
    fn diagnostics_mut(&mut self) -> &mut Vec<Diagnostic> {
        &mut self.diagnostics
    }
}

struct Results<'a> {
    input: &'a Input,
    found: Found,
    limit: usize,
}

#[derive(Serialize)]
struct HitJson<'a> {
    input: &'a str,
    #[serde(flatten)]
    event: ListedJson<'a>,
}

impl Results<'_> {
    fn hits(&self) -> impl Iterator<Item = &Hit> {
        self.found.matches.iter().flatten().take(self.limit)
    }

    /// Each event of each hit, after the name of its PMU.
    fn events(&self) -> impl Iterator<Item = &(String, Listed)> {
        self.hits().flat_map(|hit| &hit.by_pmu)
    }
}

impl Render for Results<'_> {
    const COLUMNS: &'static [&'static str] = &["input", "name", "pmu", "perf", "description"];

    fn text(&self, page: &mut Page) {
        let Some(matches) = &self.found.matches else { return };
        if self.input.line.is_some() {
            page.line(Tone::Heading, &self.input.text);
        }
        for hit in self.hits() {
            write_hit(page, hit);
        }
        let left_out = matches.len().saturating_sub(self.limit);
        if left_out > 0 || matches.recipe.is_some() {
            page.end();
        }
        if left_out > 0 {
            page.wrap(Tone::Faint, &format!("{left_out} more; add a word, or give --limit 0 for all."));
        }
        if let Some(recipe) = matches.recipe {
            page.wrap(Tone::Faint, &format!("`pmuevt recipe {recipe}` gives the whole measurement."));
        }
    }

    fn json(&self, lines: &mut JsonLines) {
        let input = &self.input.text;
        if self.found.matches.is_none() {
            lines.push(&json!({ "input": input, "diagnostics": self.diagnostics() }));
        }
        for (index, (pmu, listed)) in self.events().enumerate() {
            let mut event = ListedJson::of(listed, pmu);
            // The first object carries the diagnostics of the search itself.
            if index == 0 {
                event.diagnostics.splice(..0, self.diagnostics());
            }
            lines.push(&HitJson { input, event });
        }
    }

    fn csv(&self, rows: &mut CsvRows) {
        for (pmu, listed) in self.events() {
            rows.push([&*self.input.text, &listed.name, pmu, &perf_cell(listed), &listed.description]);
        }
    }

    fn diagnostics(&self) -> &[Diagnostic] {
        &self.found.diagnostics
    }
}

/// The core types of a hybrid have different codes but mostly the same description, which is then given once.
fn write_hit(page: &mut Page, hit: &Hit) {
    for alike in hit.by_pmu.chunk_by(|(_, a), (_, b)| a.description == b.description) {
        for (_, listed) in alike {
            page.name_and_code(listed);
        }
        let (_, first) = &alike[0];
        page.description(first);
    }
}
