//! `show`: all that is known of an event.

use serde::Serialize;
use serde_json::json;

use crate::catalog::{Entry, Generic};
use crate::cli::context::Context;
use crate::cli::input::Answer;
use crate::cli::outcome::Outcome;
use crate::cli::render::{JsonLines, Page, Render, Tone, diagram};
use crate::describe::{Described, Description, EventFacts, UnsupportedGeneric};
use crate::diagnostic::{Code, Diagnostic, Severity, listed};
use crate::encode::Section;
use crate::event::{Event, Source, Style};
use crate::machine::Pmu;

const EXAMPLES: &str = "\
Examples:
  pmuevt show --cpu skx MEM_LOAD_RETIRED.L3_MISS
  pmuevt show --cpu zen4 cache-misses LLC-misses";

/// The column in which the text after a label starts.
const TEXT_COLUMN: usize = 13;
const MAX_SAME_CODE_NAMES: usize = 12;

#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub(crate) struct Args {
    /// The events, written as for encode, or a family of events such as MEM_LOAD_RETIRED
    #[arg(value_name = "EVENT")]
    events: Vec<String>,
}

pub(crate) fn run(args: Args, context: &Context) -> Outcome {
    let target = context.target()?;
    context.for_each_input(
        args.events,
        &mut context.output(),
        |text| {
            target
                .describe(text)
                .unwrap_or_else(|error| Described { descriptions: Vec::new(), diagnostics: error.with_related() })
        },
        |input, described, output| output.emit(&Shown { input: &input.text, described }),
    )
}

impl Answer for Described {
    fn diagnostics_mut(&mut self) -> &mut Vec<Diagnostic> {
        &mut self.diagnostics
    }
}

struct Shown<'a> {
    input: &'a str,
    described: Described,
}

impl Render for Shown<'_> {
    fn text(&self, page: &mut Page) {
        for description in &self.described.descriptions {
            page.start_paragraph();
            match description {
                Description::Event(facts) => write_event(page, facts),
                Description::Unsupported(unsupported) => write_unsupported(page, unsupported),
                Description::Family { name, sections } => write_family(page, name, sections),
            }
        }
    }

    fn json(&self, lines: &mut JsonLines) {
        if self.described.descriptions.is_empty() {
            lines.push(&ShownJson { input: self.input, fields: json!({ "diagnostics": self.diagnostics() }) });
        }
        for fields in self.described.objects() {
            lines.push(&ShownJson { input: self.input, fields });
        }
    }

    fn diagnostics(&self) -> &[Diagnostic] {
        &self.described.diagnostics
    }
}

#[derive(Serialize)]
struct ShownJson<'a, T> {
    input: &'a str,
    #[serde(flatten)]
    fields: T,
}

fn write_event(page: &mut Page, facts: &EventFacts) {
    let event = &facts.event;
    write_heading(page, &event.full_name(), &event.description());
    write_field(page, "source", &source(event));
    write_hardware_event(page, facts);
    write_field(page, "counts", &facts.counts.join(" "));
    write_field(page, "omits", &facts.omits.join(" "));
    write_field(page, "PMU", &pmu_with_boxes(&event.pmu));
    write_code(page, event);
    if event.scale() != 1.0 || !event.unit().is_empty() {
        write_field(page, "unit", &format!("one count is {} {}", event.scale(), event.unit()));
    }
    write_field(page, "runs on", facts.counters.as_deref().unwrap_or_default());
    write_field(page, "precise", facts.precise.as_deref().unwrap_or_default());
    if facts.entry.is_some_and(Entry::is_experimental) {
        write_field(page, "status", "experimental: the vendor has not validated it");
    }
    // The fields above already name a raw code.
    for advice in facts.advice.iter().filter(|advice| advice.kind() != Code::RawCode) {
        write_advice(page, advice);
    }
    write_field(page, "same code", &listed(&facts.same_code, MAX_SAME_CODE_NAMES));
    for (tool, names) in &facts.spellings_by_box {
        let (name, remark) = (&names[0], if names.len() > 1 { " (the first box)" } else { "" });
        write_field(page, &format!("in {tool}"), &format!("{name}{remark}"));
    }
    diagram::draw(page, event);
}

fn write_unsupported(page: &mut Page, UnsupportedGeneric { generic, reason, .. }: &UnsupportedGeneric) {
    write_heading(page, &generic.name(), &generic.description());
    write_field(page, "source", &generic_source(*generic));
    page.field("hardware", TEXT_COLUMN, Tone::Warning, &format!("none: {}", reason.message()));
    write_field(page, "why", reason.help().unwrap_or_default());
}

fn write_family(page: &mut Page, name: &str, sections: &[Section]) {
    page.wrap(Tone::Heading, &format!("{name} is a family of events; `show` tells all of any one of them."));
    for listed in sections.iter().flat_map(|section| &section.events) {
        page.name_and_code(listed).description(listed);
    }
}

fn write_heading(page: &mut Page, name: &str, description: &str) {
    page.line(Tone::Name, name);
    if !description.is_empty() {
        page.pad_to(2).wrap(Tone::Plain, description);
    }
    page.end();
}

/// A field without text is left out.
fn write_field(page: &mut Page, label: &str, text: &str) {
    if !text.is_empty() {
        page.field(label, TEXT_COLUMN, Tone::Plain, text);
    }
}

/// Says which hardware event is behind a name that is not the vendor's.
fn write_hardware_event(page: &mut Page, facts: &EventFacts) {
    let event = &facts.event;
    if let Some(entry) = facts.hardware_entry {
        page.field("hardware", TEXT_COLUMN, Tone::Name, entry.name());
        if entry.description() != event.description() {
            page.pad_to(TEXT_COLUMN).wrap(Tone::Plain, entry.brief());
        }
    } else if event.is_left_to_kernel() {
        write_field(page, "hardware", "not known for this CPU");
    } else if event.generic.is_some() {
        write_field(page, "hardware", &event.terms());
    }
}

fn write_code(page: &mut Page, event: &Event) {
    let code = event.perf(Style::Register);
    page.field("code", TEXT_COLUMN, Tone::Code, &code);
    let shows_terms = code.contains('=');
    let terms = event.as_raw().perf(Style::Terms);
    if !shows_terms && !event.is_taken_by_name() && terms != code {
        page.pad_to(TEXT_COLUMN).line(Tone::Code, &terms);
    }
}

fn write_advice(page: &mut Page, advice: &Diagnostic) {
    let label = if advice.kind() == Code::Erratum { "erratum".to_owned() } else { advice.severity().to_string() };
    let tone = if advice.severity() == Severity::Note { Tone::Plain } else { Tone::Warning };
    page.field(&label, TEXT_COLUMN, tone, advice.without_subject().message());
    if let Some(help) = advice.help() {
        page.pad_to(TEXT_COLUMN).wrap(Tone::Plain, help);
    }
}

fn source(event: &Event) -> String {
    if let Some(generic) = event.generic {
        return generic_source(generic);
    }
    let title = event.pmu.model().title();
    match event.source {
        Source::Vendor => format!("the vendor's table for {title}"),
        Source::Libpfm => format!("libpfm's table for {title}"),
        Source::Likwid => format!("LIKWID's list for {title}"),
        Source::Papi => format!("PAPI's presets for {title}"),
        // Only Arm's architectural events come from a table.
        Source::Architectural if event.entry.is_some() => "Armv8's common events".to_owned(),
        Source::Architectural => "Intel's architectural events".to_owned(),
        Source::Sysfs => "the driver's own events, in sysfs".to_owned(),
        Source::Raw => "a code of your own".to_owned(),
        Source::Software | Source::Generic => "software, with no hardware counter".to_owned(),
    }
}

fn generic_source(generic: Generic) -> String {
    let (type_id, config) = generic.code();
    let kind = if matches!(generic, Generic::Hardware(_)) { "Hardware event" } else { "Hardware cache event" };
    format!(
        "a \"{kind}\" of Linux (type {type_id}, config {config:#x}): \
         only a name, for which each CPU's driver picks an event"
    )
}

fn pmu_with_boxes(pmu: &Pmu) -> String {
    match pmu.box_count() {
        1 => pmu.name().to_owned(),
        boxes if pmu.is_present() => format!("{}, {boxes} boxes", pmu.name()),
        boxes => format!("{}, up to {boxes} boxes a socket", pmu.name()),
    }
}
