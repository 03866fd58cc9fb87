//! `decode`: codes to names.

use std::collections::BTreeMap;

use serde::Serialize;

use crate::cli::context::Context;
use crate::cli::input::Input;
use crate::cli::outcome::{Outcome, Status};
use crate::cli::render::{CsvRows, EventJson, Format, Hex, InputJson, JsonLines, Page, Render, Tone, diagram};
use crate::diagnostic::{Code, Diagnostic};
use crate::event::{Event, Style};
use crate::explain;
use crate::explain::{Decoded, Explanation};

const EXAMPLES: &str = "\
Examples:
  pmuevt decode --cpu skx r53412e 0x4300c0
  pmuevt decode --cpu skx cpu/event=0xb7,umask=1,offcore_rsp=0x3fbc000001/
  pmuevt decode --cpu skx r14a3";

#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub(crate) struct Args {
    /// Raw codes (r412e), register values (0x43412e) or pmu/.../ forms
    #[arg(value_name = "CODE")]
    codes: Vec<String>,
}

pub(crate) fn run(args: Args, context: &Context) -> Outcome {
    let target = context.target()?;
    let mut output = context.output();
    let mut is_first = true;
    let status = context.each_input(args.codes, &mut output, |input, output| {
        let Decoded { codes, mut diagnostics } = match input.fault.clone() {
            Some(fault) => Decoded { diagnostics: vec![fault], ..Decoded::default() },
            None => explain::decode(target, &input.text),
        };
        if output.format() == Format::Text && input.line.is_none() {
            // The answer holds the hints, at more length.
            let without_hints =
                |said: &mut Diagnostic| *said = Diagnostic::new(said.severity(), Code::UnnamedCode, said.message());
            diagnostics.iter_mut().filter(|said| said.kind() == Code::UnnamedCode).for_each(without_hints);
        }
        let diagnostics = context.located(&input, diagnostics);
        output.emit(&Names { input: &input, codes: &codes, diagnostics: &diagnostics, is_first })?;
        is_first &= codes.is_empty();
        Ok(Status::failed_if(diagnostics.iter().any(Diagnostic::is_error)))
    });
    output.finish().and(status)
}

struct Names<'a> {
    input: &'a Input,
    codes: &'a [(Explanation, Vec<Event>)],
    diagnostics: &'a [Diagnostic],
    is_first: bool,
}

#[derive(Serialize)]
struct NamesJson<'a> {
    #[serde(flatten)]
    input: InputJson<'a, EventJson<'a>>,
    codes: Vec<CodeJson<'a>>,
}

#[derive(Serialize)]
struct CodeJson<'a> {
    pmu: &'a str,
    fields: BTreeMap<&'a str, Hex>,
    /// Empty if an event has the code.
    nearest: Vec<NearJson<'a>>,
}

#[derive(Serialize)]
struct NearJson<'a> {
    #[serde(flatten)]
    event: EventJson<'a>,
    differences: BTreeMap<&'a str, Hex>,
}

impl<'a> CodeJson<'a> {
    fn of(Explanation { code, nearest, .. }: &'a Explanation) -> Self {
        let fields = code.pmu.format().unpack(&code.packed()).0.into_iter().filter(|_| !code.is_left_to_kernel());
        let nearest = nearest.iter().map(|near| NearJson {
            event: EventJson::of(&near.event),
            differences: near.differences.iter().map(|(name, value)| (&**name, Hex(*value))).collect(),
        });
        let fields = fields.map(|(field, value)| (&*field.name, Hex(value))).collect();
        Self { pmu: code.pmu.name(), fields, nearest: nearest.collect() }
    }
}

impl Names<'_> {
    fn events(&self) -> impl Iterator<Item = &Event> {
        self.codes.iter().flat_map(|(_, names)| names)
    }
}

impl Render for Names<'_> {
    const COLUMNS: &'static [&'static str] = &["input", "name", "pmu", "source", "perf"];

    fn text(&self, page: &mut Page) {
        if self.input.line.is_some() {
            let names: Vec<_> = self.events().map(Event::full_name).collect();
            if !names.is_empty() {
                page.put(Tone::Code, &self.input.text).put(Tone::Plain, " ").line(Tone::Name, &names.join(" "));
            }
            return;
        }
        for (position, (explanation, names)) in self.codes.iter().enumerate() {
            if position > 0 || !self.is_first {
                page.end();
            }
            heading(page, &explanation.code);
            if names.is_empty() { unnamed(page, explanation) } else { named(page, names) }
        }
    }

    fn json(&self, lines: &mut JsonLines) {
        let events = self.events().map(EventJson::of).collect();
        let input = InputJson { input: &self.input.text, events, diagnostics: self.diagnostics };
        lines.push(&NamesJson { input, codes: self.codes.iter().map(|(code, _)| CodeJson::of(code)).collect() });
    }

    fn csv(&self, rows: &mut CsvRows) {
        for event in self.events() {
            let perf = event.perf(Style::Register);
            rows.push([&*self.input.text, &event.name, event.pmu.name(), event.source.name(), &perf]);
        }
    }

    fn diagnostics(&self) -> &[Diagnostic] {
        self.diagnostics
    }
}

fn heading(page: &mut Page, code: &Event) {
    let code = if code.is_taken_by_name() { code.clone() } else { code.as_raw() };
    let (short, long) = (code.perf(Style::Raw), code.perf(Style::Terms));
    page.put(Tone::Code, &short).put(Tone::Plain, "  ").line(Tone::Faint, if long == short { "" } else { &long });
}

fn named(page: &mut Page, names: &[Event]) {
    for event in names {
        let deprecated = if event.entry.is_some_and(|entry| entry.is_deprecated()) { ", deprecated" } else { "" };
        page.pad_to(2).put(Tone::Name, &event.name);
        page.line(Tone::Faint, &format!("  ({}{deprecated})", event.source.name()));
        let brief = event.entry.map_or_else(|| event.description(), |entry| entry.brief().into());
        if std::ptr::eq(event, &names[0]) && !brief.is_empty() {
            page.pad_to(6).wrap(Tone::Plain, &brief);
        }
    }
}

fn unnamed(page: &mut Page, explanation: &Explanation) {
    diagram::draw(page, &explanation.code);
    if !explanation.hints.is_empty() {
        page.end();
    }
    for hint in &explanation.hints {
        page.pad_to(2).put(Tone::Warning, "- ").wrap(Tone::Plain, hint);
    }
    if !explanation.nearest.is_empty() {
        page.end().pad_to(2).line(Tone::Faint, "the nearest events, and what differs in them");
    }
    for near in &explanation.nearest {
        page.pad_to(2).put(Tone::Name, &near.event.name).put(Tone::Plain, "  ");
        if page.room() < near.what_differs().len() {
            page.end().pad_to(6);
        }
        page.wrap(Tone::Code, &near.what_differs());
    }
}
