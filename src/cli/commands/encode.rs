//! `encode`: names to codes.

use itertools::Itertools;

use crate::cli::context::Context;
use crate::cli::outcome::{Outcome, Status};
use crate::cli::render::{CsvRows, EventJson, Format, InputJson, JsonLines, Page, Render, Tone};
use crate::diagnostic::Diagnostic;
use crate::encode::Resolution;
use crate::event::{Event, Style, perf_argument};
use crate::explain;
use crate::table::WORDS;

const EXAMPLES: &str = "\
Examples:
  pmuevt encode --cpu snb L3_LAT_CACHE:MISS LLC_MISSES:u
  pmuevt encode --cpu skx --as terms 'MEM_LOAD_RETIRED.*'
  perf stat -e \"$(pmuevt encode LLC_MISSES)\" ./program";

#[derive(Debug, clap::Args)]
#[command(after_help = EXAMPLES)]
pub(crate) struct Args {
    /// Events as perf, libpfm, VTune, LIKWID or ocperf spell them; lists, groups and patterns too
    #[arg(value_name = "EVENT")]
    events: Vec<String>,
    /// How to write each event. Where rNNN would lose anything, it is written as pmu/.../
    #[arg(long = "as", value_name = "STYLE", value_enum, default_value_t)]
    notation: Notation,
}

impl Args {
    /// The arguments of a command line that has events and no `--as`.
    pub(crate) fn of(events: &[&str]) -> Self {
        Self { events: events.iter().map(|&event| event.to_owned()).collect(), notation: Notation::default() }
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, clap::ValueEnum)]
enum Notation {
    /// r53412e: the x86 register value, as libpfm gives it
    #[default]
    Register,
    /// r412e: without the control bits, which Linux ignores
    Raw,
    /// cpu/event=0x2e,umask=0x41,name=LLC_MISSES/
    Terms,
    /// The fields of perf_event_attr
    Attr,
}

pub(crate) fn run(args: Args, context: &Context) -> Outcome {
    let target = context.target()?;
    let mut output = context.output();
    // The arguments share one line, so that `perf stat -e "$(pmuevt encode A B)"` works.
    if output.format() == Format::Text && !context.has_file() {
        let resolution = context.encode_all(args.events)?;
        let status = Status::failed_if(resolution.error().is_some());
        output.finish_with(&Codes { input: "", resolution, notation: args.notation })?;
        return Ok(status);
    }
    context.for_each_input(
        args.events,
        &mut output,
        |text| explain::encode(target, text),
        |input, resolution, output| output.emit(&Codes { input: &input.text, resolution, notation: args.notation }),
    )
}

impl Notation {
    /// The style of the form for perf, which every notation includes.
    fn style(self) -> Style {
        match self {
            Self::Register => Style::Register,
            Self::Raw | Self::Attr => Style::Raw,
            Self::Terms => Style::Terms,
        }
    }
}

struct Codes<'a> {
    input: &'a str,
    resolution: Resolution,
    notation: Notation,
}

#[derive(serde::Serialize)]
struct CodesJson<'a> {
    #[serde(flatten)]
    input: InputJson<'a, EventJson<'a>>,
    /// All the events, with their groups.
    perf: Option<String>,
}

impl Render for Codes<'_> {
    const COLUMNS: &'static [&'static str] =
        &["input", "name", "pmu", "type", "config", "config1", "config2", "modifiers", "perf"];

    fn text(&self, page: &mut Page) {
        let events = &self.resolution.events;
        // perf would run with a part of the list, and nobody might notice what is missing.
        if self.resolution.error().is_some() || events.is_empty() {
            return;
        }
        if self.notation == Notation::Attr {
            for event in events {
                page.line(Tone::Plain, &attr_fields(event));
            }
        } else {
            page.line(Tone::Plain, &perf_argument(events, self.notation.style()));
        }
    }

    fn json(&self, lines: &mut JsonLines) {
        let (events, style) = (&self.resolution.events, self.notation.style());
        let perf = (!events.is_empty()).then(|| perf_argument(events, style));
        let events = events.iter().map(|event| EventJson::in_style(event, style)).collect();
        lines
            .push(&CodesJson { input: InputJson { input: self.input, events, diagnostics: self.diagnostics() }, perf });
    }

    fn csv(&self, rows: &mut CsvRows) {
        for event in &self.resolution.events {
            let [config, config1, config2, ..] = event.words().map(|word| format!("{word:#x}"));
            let type_id = event.type_id().map(|type_id| type_id.to_string()).unwrap_or_default();
            let (modifiers, perf) = (event.modifiers.to_string(), event.perf(self.notation.style()));
            rows.push([self.input, &event.name, event.pmu(), &type_id, &config, &config1, &config2, &modifiers, &perf]);
        }
    }

    fn diagnostics(&self) -> &[Diagnostic] {
        &self.resolution.diagnostics
    }
}

/// Fields that are 0 for nearly every event are given only where they are not.
fn attr_fields(event: &Event) -> String {
    const WORDS_ALWAYS_SHOWN: usize = 3;
    let attr = event.attr_as_written();
    let mut fields = vec![format!("pmu={}", event.pmu()), format!("type={}", attr_types(event))];
    for (index, (name, word)) in WORDS.iter().zip(attr.config).enumerate() {
        if index < WORDS_ALWAYS_SHOWN || word != 0 {
            fields.push(format!("{name}={word:#x}"));
        }
    }
    fields.push(format!("exclude_user={}", u8::from(attr.exclude_user)));
    fields.push(format!("exclude_kernel={}", u8::from(attr.exclude_kernel)));
    fields.push(format!("precise_ip={}", attr.precise_ip));
    let rare_flags = [
        ("exclude_hv", attr.exclude_hv),
        ("exclude_idle", attr.exclude_idle),
        ("exclude_host", attr.exclude_host),
        ("exclude_guest", attr.exclude_guest),
        ("pinned", attr.pinned),
        ("exclusive", attr.exclusive),
    ];
    for (name, is_set) in rare_flags {
        if is_set {
            fields.push(format!("{name}=1"));
        }
    }
    if attr.sample_period != 0 {
        let name = if attr.freq { "sample_freq" } else { "sample_period" };
        fields.push(format!("{name}={}", attr.sample_period));
    }
    fields.push(format!("perf={}", event.perf(Style::Raw)));
    fields.join(" ")
}

/// The event's type, or the type of each of its boxes, or `?` where only a host could tell.
fn attr_types(event: &Event) -> String {
    if let Some(type_id) = event.type_id() {
        return type_id.to_string();
    }
    let types: Option<Vec<_>> = event.pmu.boxes().iter().map(|pmu_box| pmu_box.type_id).collect();
    match types {
        Some(types) if !types.is_empty() => types.iter().join(","),
        _ => "?".to_owned(),
    }
}
