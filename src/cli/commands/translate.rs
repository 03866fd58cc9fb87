//! `translate`: an event of one CPU on another.

use serde::Serialize;

use crate::catalog::{Model, models_with};
use crate::cli::context::Context;
use crate::cli::outcome::{Failure, Outcome, Status};
use crate::cli::render::{CsvRows, EventJson, InputJson, JsonLines, Page, Render, Tone};
use crate::diagnostic::{Code, Diagnostic};
use crate::event::{Event, Style};
use crate::machine::{Target, TargetBuilder};
use crate::translate::{Match, Translation, Translator};

const EXAMPLES: &str = "\
Examples:
  pmuevt translate --cpu snb MEM_LOAD_UOPS_RETIRED.LLC_HIT:u --to spr
  pmuevt translate --cpu skx r5320d1 --to zen4
  pmuevt translate --cpu skx --file events.txt --to \"Xeon 6980P\" --csv";

const INDENT: usize = 2;
const NAME_COLUMN: usize = 11;

#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub(crate) struct Args {
    /// Names or codes, as `encode` takes them. They are the host's events, unless --cpu names their CPU
    #[arg(value_name = "EVENT")]
    events: Vec<String>,
    /// The CPU to find them on, named as for --cpu
    #[arg(long, value_name = "MODEL")]
    to: String,
}

pub(crate) fn run(args: Args, context: &Context) -> Outcome {
    let from = context.target()?;
    let to = TargetBuilder { host: None, ..context.target_builder() }.cpu(&args.to).build();
    let to = to.map_err(|error| Failure::Usage(error.within("--to")))?;
    let translator = Translator::to(&to);
    let mut notes = to.diagnostics().to_vec();
    let mut output = context.output();
    let status = context.each_input(args.events, &mut output, |input, output| {
        let mut translation = match input.fault.clone() {
            Some(fault) => Translation { diagnostics: vec![fault], ..Translation::default() },
            None => translator.translate(from, &input.text),
        };
        if from.is_live() && input.fault.is_none() && translation.counterparts.is_empty() {
            translation = as_foreign(&translator, &input.text, to.cpu_model()).unwrap_or(translation);
        }
        notes.extend(context.located(&input, std::mem::take(&mut translation.diagnostics)));
        translation.diagnostics = std::mem::take(&mut notes);
        let status = Status::failed_if(translation.diagnostics.iter().any(Diagnostic::is_error));
        output.emit(&Translated { input: &input.text, translation }).map(|()| status)
    });
    output.finish().and(status)
}

/// People often hold a name of neither this host nor any CPU that they could name. A code is never guessed at.
fn as_foreign(translator: &Translator, input: &str, to: Model) -> Option<Translation> {
    let cuts = [input.len()].into_iter().chain(input.rmatch_indices(':').map(|(at, _)| at));
    let models = cuts.map(|end| models_with(&input[..end])).find(|models| !models.is_empty())?;
    let model = if models.contains(to) { to } else { models.iter().last()? };
    let mut translation = translator.translate(&Target::for_model(model), input);
    let message = format!("this host has no such event, so it is read as one of {}", model.title());
    translation.diagnostics.insert(0, Diagnostic::note(Code::OtherCpu, message).with_help("--cpu names another"));
    Some(translation)
}

struct Translated<'a> {
    input: &'a str,
    translation: Translation,
}

#[derive(Serialize)]
struct TranslatedJson<'a> {
    #[serde(flatten)]
    answer: InputJson<'a, MatchJson<'a>>,
    perf: Option<String>,
}

#[derive(Serialize)]
struct MatchJson<'a> {
    #[serde(flatten)]
    event: EventJson<'a>,
    cpu: &'static str,
    #[serde(rename = "match")]
    closeness: Match,
    from: &'a str,
}

impl Render for Translated<'_> {
    const COLUMNS: &'static [&'static str] = &["input", "from", "match", "cpu", "name", "pmu", "perf"];

    fn text(&self, page: &mut Page) {
        for counterpart in &self.translation.counterparts {
            page.line(Tone::Heading, &counterpart.from);
            if counterpart.events.is_empty() {
                page.pad_to(INDENT).line(Tone::Bad, "none");
            }
            counterpart.events.iter().for_each(|(closeness, event)| row(page, *closeness, event));
        }
        // The rows cannot show braces, or the modifiers that belong to a group as a whole.
        if let Some(perf) = self.translation.perf().filter(|perf| perf.contains('{')) {
            page.line(Tone::Heading, "grouped").pad_to(INDENT).line(Tone::Code, &perf);
        }
    }

    fn json(&self, lines: &mut JsonLines) {
        let events = self.translation.counterparts.iter().flat_map(|counterpart| {
            counterpart.events.iter().map(|(closeness, event)| MatchJson {
                event: EventJson::of(event),
                cpu: event.pmu.model().name(),
                closeness: *closeness,
                from: &counterpart.from,
            })
        });
        let answer = InputJson { input: self.input, events: events.collect(), diagnostics: self.diagnostics() };
        lines.push(&TranslatedJson { answer, perf: self.translation.perf() });
    }

    fn csv(&self, rows: &mut CsvRows) {
        for counterpart in &self.translation.counterparts {
            let (input, from) = (self.input, counterpart.from.as_str());
            if counterpart.events.is_empty() {
                rows.push([input, from, "none", "", "", "", ""]);
            }
            for (closeness, event) in &counterpart.events {
                let (closeness, perf) = (closeness.to_string(), event.perf(Style::Register));
                let name = format!("{}{}", event.name, event.variant);
                rows.push([input, from, &closeness, event.pmu.model().name(), &name, event.pmu.name(), &perf]);
            }
        }
    }

    fn diagnostics(&self) -> &[Diagnostic] {
        &self.translation.diagnostics
    }
}

/// The code goes on a line of its own where it does not fit, since it must not be broken.
fn row(page: &mut Page, closeness: Match, event: &Event) {
    let tone = if closeness == Match::Similar { Tone::Warning } else { Tone::Good };
    page.pad_to(INDENT).put(tone, &closeness.to_string()).pad_to(NAME_COLUMN);
    page.put(Tone::Name, &format!("{}{}", event.name, event.variant)).put(Tone::Plain, "  ");
    let code = event.perf(Style::Register);
    if code.len() > page.room() {
        page.end().pad_to(NAME_COLUMN);
    }
    page.line(Tone::Code, &code);
}
