//! `show`: all that is known of an event.

use serde::{Serialize, Serializer};

use crate::catalog::{Entry, Generic, MeaningKind, precise_sampling};
use crate::cli::context::Context;
use crate::cli::outcome::{Outcome, Status};
use crate::cli::render::{EventJson, JsonLines, Page, Render, Tone, diagram};
use crate::diagnostic::{Code, Diagnostic, Severity, listed};
use crate::encode::Resolution;
use crate::event::{Event, Source, Style, from_generic};
use crate::machine::{Pmu, Target};
use crate::plan::{Conditions, Counters};
use crate::{encode, explain};

const EXAMPLES: &str = "\
Examples:
  pmuevt show --cpu skx MEM_LOAD_RETIRED.L3_MISS
  pmuevt show --cpu zen4 cache-misses LLC-misses";

const COLUMN: usize = 13;
const MOST_NAMES: usize = 12;

#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub(crate) struct Args {
    /// Events in any spelling that encode takes
    #[arg(value_name = "EVENT")]
    events: Vec<String>,
}

pub(crate) fn run(args: Args, context: &Context) -> Outcome {
    let target = context.target()?;
    let mut output = context.output();
    let mut is_first = true;
    let status = context.each_input(args.events, &mut output, |input, output| {
        let Resolution { events, mut diagnostics } = context.answer(&input, encode::resolve)?;
        // That a CPU has no event for a generic name is an answer here.
        let generic = input.text.split(':').next().and_then(encode::generic_named);
        let lacking: Vec<_> = generic.into_iter().flat_map(|generic| lacking(target, generic)).collect();
        diagnostics.retain(|said| lacking.is_empty() || said.kind() != Code::UnsupportedGeneric);
        let failed = diagnostics.iter().any(Diagnostic::is_error);
        let facts = events.iter().map(|event| Subject::Event(Box::new(Facts::of(target, event))));
        let mut subjects: Vec<_> = facts.chain(lacking.into_iter().map(Subject::Lacking)).collect();
        subjects.retain(|_| !failed);
        output.emit(&Shown { input: &input.text, subjects: &subjects, diagnostics: &diagnostics, is_first })?;
        is_first &= failed;
        Ok(Status::failed_if(failed))
    });
    output.finish().and(status)
}

struct Shown<'a> {
    input: &'a str,
    subjects: &'a [Subject<'a>],
    diagnostics: &'a [Diagnostic],
    is_first: bool,
}

#[derive(Serialize)]
#[serde(untagged)]
enum Subject<'a> {
    Event(Box<Facts<'a>>),
    Lacking(Lacking<'a>),
}

#[derive(Serialize)]
struct Facts<'a> {
    #[serde(skip)]
    event: &'a Event,
    #[serde(flatten)]
    json: EventJson<'a>,
    description: String,
    /// For a name that is not the vendor's: the vendor's name for the code.
    hardware_event: Option<&'static str>,
    #[serde(skip)]
    entry: Option<Entry>,
    counts: Vec<&'static str>,
    omits: Vec<&'static str>,
    counters: Option<String>,
    precise: Option<String>,
    #[serde(serialize_with = "by_tool")]
    spellings: Vec<(&'static str, String)>,
    same_code: Vec<String>,
    #[serde(skip)]
    advice: Vec<Diagnostic>,
}

fn by_tool<S: Serializer>(spellings: &[(&str, String)], serializer: S) -> Result<S::Ok, S::Error> {
    serializer.collect_map(spellings.iter().map(|(tool, name)| (tool.to_lowercase(), name)))
}

/// A generic event that a core has no hardware event for.
#[derive(Serialize)]
struct Lacking<'a> {
    name: String,
    source: Source,
    pmu: &'a str,
    description: String,
    #[serde(skip)]
    generic: Generic,
    #[serde(skip)]
    reason: Diagnostic,
}

fn lacking(target: &Target, generic: Generic) -> impl Iterator<Item = Lacking<'_>> {
    target.cores().iter().filter_map(move |core| {
        let reason = from_generic(core, generic).err()?.with_severity(Severity::Warning);
        let (name, description) = (generic.name(), generic.description());
        Some(Lacking { name, source: Source::Generic, pmu: core.name(), description, generic, reason })
    })
}

impl<'a> Facts<'a> {
    fn of(target: &Target, event: &'a Event) -> Self {
        let (pmu, names) = (&event.pmu, explain::names_of(target, event));
        let with_code = names.first().and_then(|named| named.entry);
        let entry = event.entry.or(with_code);
        let meanings =
            |kind| event.generic.into_iter().flat_map(|generic| generic.meanings(pmu.model(), kind)).collect();
        let is_hardware = pmu.is_core() && !event.is_left_to_kernel();
        let precise = precise_sampling(pmu.model(), event.field("event"), entry).filter(|_| is_hardware);
        let address =
            if entry.is_some_and(Entry::has_data_address) { "; a sample holds the data's address" } else { "" };
        let others = names.iter().filter(|named| named.name != event.name || !event.variant.is_empty());
        let counters = Counters::of(target, pmu, Conditions::default()).filter(|_| !event.is_left_to_kernel());
        let allowed = counters.and_then(|counters| counters.allowed(event));
        let hardware = with_code.filter(|_| event.entry.is_none());
        let errata = hardware.and_then(explain::errata);
        Self {
            event,
            json: EventJson::of(event),
            description: event.description().into_owned(),
            hardware_event: hardware.map(Entry::name),
            entry,
            counts: meanings(MeaningKind::Counts),
            omits: meanings(MeaningKind::Omits),
            counters: allowed
                .or_else(|| Some(format!("counters {}", entry.map(Entry::counters).filter(|own| !own.is_empty())?))),
            precise: precise.map(|precise| format!("{precise}{address}")),
            spellings: explain::spellings(target, event),
            same_code: others.map(|named| named.name.to_string()).collect(),
            advice: [explain::advice(target, event), errata.into_iter().collect()].concat(),
        }
    }

    fn text(&self, page: &mut Page) {
        let event = self.event;
        heading(page, &event.full_name(), &self.description);
        page.field("source", COLUMN, Tone::Plain, &source(event));
        if let (Some(name), Some(entry)) = (self.hardware_event, self.entry) {
            page.field("hardware", COLUMN, Tone::Name, name);
            if entry.description() != self.description {
                page.pad_to(COLUMN).wrap(Tone::Plain, entry.brief());
            }
        } else if event.generic.is_some() {
            field(
                page,
                "hardware",
                &if event.is_left_to_kernel() { "not known for this CPU".to_owned() } else { event.terms() },
            );
        }
        field(page, "counts", &self.counts.join(" "));
        field(page, "omits", &self.omits.join(" "));
        field(page, "PMU", &place(&event.pmu));
        let (short, long) = (event.perf(Style::Register), event.as_raw().perf(Style::Terms));
        page.field("code", COLUMN, Tone::Code, &short);
        if !short.contains('=') && !event.is_taken_by_name() {
            page.pad_to(COLUMN).line(Tone::Code, &long);
        }
        if event.scale != 1.0 || !event.unit.is_empty() {
            field(page, "unit", &format!("one count is {} {}", event.scale, event.unit));
        }
        field(page, "runs on", self.counters.as_deref().unwrap_or_default());
        field(page, "precise", self.precise.as_deref().unwrap_or_default());
        if self.entry.is_some_and(Entry::is_experimental) {
            field(page, "status", "experimental: the vendor has not validated it");
        }
        for advice in self.advice.iter().filter(|advice| advice.kind() != Code::RawCode) {
            let label =
                if advice.kind() == Code::Erratum { "erratum".to_owned() } else { advice.severity().to_string() };
            let advice = advice.without_subject();
            let message = advice.message();
            page.field(
                &label,
                COLUMN,
                if advice.severity() == Severity::Note { Tone::Plain } else { Tone::Warning },
                message,
            );
            advice.help().into_iter().for_each(|help| _ = page.pad_to(COLUMN).wrap(Tone::Plain, help));
        }
        field(page, "same code", &listed(&self.same_code, MOST_NAMES));
        for (tool, name) in &self.spellings {
            field(page, &format!("in {tool}"), name);
        }
        diagram::draw(page, event);
    }
}

impl Lacking<'_> {
    fn text(&self, page: &mut Page) {
        heading(page, &self.name, &self.description);
        page.field("source", COLUMN, Tone::Plain, &generic_source(self.generic));
        page.field("hardware", COLUMN, Tone::Warning, &format!("none: {}", self.reason.message()));
        field(page, "why", self.reason.help().unwrap_or_default());
    }
}

fn heading(page: &mut Page, name: &str, description: &str) {
    page.line(Tone::Name, name);
    if !description.is_empty() {
        page.pad_to(2).wrap(Tone::Plain, description);
    }
    page.end();
}

fn field(page: &mut Page, label: &str, text: &str) {
    if !text.is_empty() {
        page.field(label, COLUMN, Tone::Plain, text);
    }
}

fn source(event: &Event) -> String {
    let title = event.pmu.model().title();
    match (event.source, event.generic) {
        (_, Some(generic)) => generic_source(generic),
        (Source::Vendor, _) => format!("the vendor's table for {title}"),
        (Source::Libpfm, _) => format!("libpfm's table for {title}"),
        (Source::Architectural, _) if event.entry.is_some() => "Armv8's common events".to_owned(),
        (Source::Architectural, _) => "Intel's architectural events".to_owned(),
        (Source::Sysfs, _) => "the driver's own events, in sysfs".to_owned(),
        (Source::Raw, _) => "a code of your own".to_owned(),
        _ => "software, with no hardware counter".to_owned(),
    }
}

fn generic_source(generic: Generic) -> String {
    let (type_id, config) = generic.code();
    let kind = if matches!(generic, Generic::Hardware(_)) { "Hardware event" } else { "Hardware cache event" };
    format!(
        "a \"{kind}\" of Linux (type {type_id}, config {config:#x}): only a name, for which each CPU's driver picks an event"
    )
}

fn place(pmu: &Pmu) -> String {
    match pmu.box_count() {
        1 => pmu.name().to_owned(),
        boxes if pmu.is_present() => format!("{}, {boxes} boxes", pmu.name()),
        boxes => format!("{}, up to {boxes} boxes a socket", pmu.name()),
    }
}

#[derive(Serialize)]
struct ShownJson<'a> {
    input: &'a str,
    #[serde(flatten)]
    subject: Option<&'a Subject<'a>>,
    diagnostics: Vec<&'a Diagnostic>,
}

impl Render for Shown<'_> {
    fn text(&self, page: &mut Page) {
        for (position, subject) in self.subjects.iter().enumerate() {
            if position > 0 || !self.is_first {
                page.end();
            }
            match subject {
                Subject::Event(facts) => facts.text(page),
                Subject::Lacking(lacking) => lacking.text(page),
            }
        }
    }

    fn json(&self, lines: &mut JsonLines) {
        let failure = self.subjects.is_empty().then_some(None);
        for subject in self.subjects.iter().map(Some).chain(failure) {
            let own = match subject {
                Some(Subject::Event(facts)) => &facts.advice[..],
                Some(Subject::Lacking(lacking)) => std::slice::from_ref(&lacking.reason),
                None => &[],
            };
            lines.push(&ShownJson {
                input: self.input,
                subject,
                diagnostics: self.diagnostics.iter().chain(own).collect(),
            });
        }
    }

    fn diagnostics(&self) -> &[Diagnostic] {
        self.diagnostics
    }
}
