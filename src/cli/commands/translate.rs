//! `translate`: an event of one CPU on another.

use serde::Serialize;

use crate::cli::context::Context;
use crate::cli::input::Answer;
use crate::cli::outcome::{Failure, Outcome};
use crate::cli::render::{CsvRows, EventJson, InputJson, JsonLines, Page, Render, Tone};
use crate::diagnostic::Diagnostic;
use crate::event::{Event, Style};
use crate::machine::TargetBuilder;
use crate::translate::{Closeness, Translation, Translator};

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
    context.add_notes(to.diagnostics().iter().cloned());
    context.for_each_input(
        args.events,
        &mut context.output(),
        |text| translator.translate(from, text),
        |input, translation, output| output.emit(&Translated { input: &input.text, translation }),
    )
}

impl Answer for Translation {
    fn diagnostics_mut(&mut self) -> &mut Vec<Diagnostic> {
        &mut self.diagnostics
    }
}

struct Translated<'a> {
    input: &'a str,
    translation: Translation,
}

#[derive(Serialize)]
struct TranslatedJson<'a> {
    #[serde(flatten)]
    answer: InputJson<'a, CounterpartJson<'a>>,
    /// All the events, with their groups.
    perf: Option<String>,
}

#[derive(Serialize)]
struct CounterpartJson<'a> {
    #[serde(flatten)]
    event: EventJson<'a>,
    cpu: &'static str,
    #[serde(rename = "match")]
    closeness: Closeness,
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
            for (closeness, event) in &counterpart.events {
                write_event(page, *closeness, event);
            }
        }
        // The rows cannot show braces, or the modifiers that belong to a group as a whole.
        if let Some(perf) = self.translation.perf().filter(|perf| perf.contains('{')) {
            page.line(Tone::Heading, "grouped").pad_to(INDENT).line(Tone::Code, &perf);
        }
    }

    fn json(&self, lines: &mut JsonLines) {
        let events = self.translation.counterparts.iter().flat_map(|counterpart| {
            counterpart.events.iter().map(|(closeness, event)| CounterpartJson {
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
fn write_event(page: &mut Page, closeness: Closeness, event: &Event) {
    let tone = if closeness == Closeness::Similar { Tone::Warning } else { Tone::Good };
    page.pad_to(INDENT).put(tone, &closeness.to_string()).pad_to(NAME_COLUMN);
    page.put(Tone::Name, &format!("{}{}", event.name, event.variant)).put(Tone::Plain, "  ");
    let code = event.perf(Style::Register);
    if code.len() > page.room() {
        page.end().pad_to(NAME_COLUMN);
    }
    page.line(Tone::Code, &code);
}
