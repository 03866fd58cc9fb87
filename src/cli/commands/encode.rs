//! `encode`: names to codes.

use crate::cli::context::Context;
use crate::cli::input::Input;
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

#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub(crate) struct Args {
    /// Events as perf, libpfm, VTune, LIKWID or ocperf spell them; lists, groups and patterns too
    #[arg(value_name = "EVENT")]
    events: Vec<String>,
    /// How to write each event. Where rNNN would lose anything, it is written as pmu/.../
    #[arg(long = "as", value_name = "STYLE", value_enum, default_value_t)]
    style: As,
}

impl Args {
    pub(crate) fn of(events: &[&str]) -> Self {
        Self { events: events.iter().map(|&event| event.to_owned()).collect(), style: As::default() }
    }
}

#[derive(Clone, Copy, Default, PartialEq, clap::ValueEnum)]
enum As {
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
    context.target()?;
    let mut output = context.output();
    let is_one_line = context.options.file.is_none() && output.format() == Format::Text;
    let mut all = Resolution::default();
    let status = context.each_input(args.events, &mut output, |input, output| {
        let answer = context.answer(&input, explain::encode)?;
        let status = Status::failed_if(answer.error().is_some());
        if is_one_line {
            all.extend(answer);
        } else {
            output.emit(&EncodeAnswer { input: Some(&input), answer: &answer, style: args.style })?;
        }
        Ok(status)
    });
    if is_one_line {
        output.emit(&EncodeAnswer { input: None, answer: &all, style: args.style })?;
    }
    output.finish().and(status)
}

struct EncodeAnswer<'a> {
    /// None for all the arguments together.
    input: Option<&'a Input>,
    answer: &'a Resolution,
    style: As,
}

#[derive(serde::Serialize)]
struct EncodedJson<'a> {
    #[serde(flatten)]
    input: InputJson<'a, EventJson<'a>>,
    /// All the events, with their groups.
    perf: Option<String>,
}

impl EncodeAnswer<'_> {
    fn perf_style(&self) -> Style {
        match self.style {
            As::Register => Style::Register,
            As::Raw | As::Attr => Style::Raw,
            As::Terms => Style::Terms,
        }
    }

    fn input(&self) -> &str {
        self.input.map_or("", |input| &input.text)
    }
}

impl Render for EncodeAnswer<'_> {
    const COLUMNS: &'static [&'static str] =
        &["input", "name", "pmu", "type", "config", "config1", "config2", "modifiers", "perf"];

    fn text(&self, page: &mut Page) {
        if self.answer.error().is_some() || self.answer.events.is_empty() {
            return;
        }
        if self.style == As::Attr {
            self.answer.events.iter().for_each(|event| _ = page.line(Tone::Plain, &attr_fields(event)));
        } else {
            page.line(Tone::Plain, &perf_argument(&self.answer.events, self.perf_style()));
        }
    }

    fn json(&self, lines: &mut JsonLines) {
        let events = self.answer.events.iter().map(|event| EventJson::in_style(event, self.perf_style())).collect();
        let input = InputJson { input: self.input(), events, diagnostics: self.diagnostics() };
        let perf = perf_argument(&self.answer.events, self.perf_style());
        lines.push(&EncodedJson { input, perf: Some(perf).filter(|perf| !perf.is_empty()) });
    }

    fn csv(&self, rows: &mut CsvRows) {
        for event in &self.answer.events {
            let [config, config1, config2, ..] = event.words().map(|word| format!("{word:#x}"));
            let type_id = event.type_id().map(|type_id| type_id.to_string()).unwrap_or_default();
            let (modifiers, perf) = (event.modifiers.to_string(), event.perf(self.perf_style()));
            rows.push([
                self.input(),
                &event.name,
                event.pmu.name(),
                &type_id,
                &config,
                &config1,
                &config2,
                &modifiers,
                &perf,
            ]);
        }
    }

    fn diagnostics(&self) -> &[Diagnostic] {
        &self.answer.diagnostics
    }
}

/// Fields that are 0 for nearly every event are given only where they are not.
fn attr_fields(event: &Event) -> String {
    let attr = event.attr_as_written();
    let type_id = event.type_id().map(|type_id| type_id.to_string()).or_else(|| {
        let types: Option<Vec<_>> = event.pmu.boxes().iter().map(|own| Some(own.type_id?.to_string())).collect();
        types.filter(|types| !types.is_empty()).map(|types| types.join(","))
    });
    let mut fields = vec![format!("pmu={}", event.pmu.name()), format!("type={}", type_id.as_deref().unwrap_or("?"))];
    for (position, (name, word)) in WORDS.iter().zip(attr.config).enumerate() {
        if position < 3 || word != 0 {
            fields.push(format!("{name}={word:#x}"));
        }
    }
    fields.push(format!("exclude_user={}", u8::from(attr.exclude_user)));
    fields.push(format!("exclude_kernel={}", u8::from(attr.exclude_kernel)));
    fields.push(format!("precise_ip={}", attr.precise_ip));
    let rare = [
        ("exclude_hv", attr.exclude_hv),
        ("exclude_idle", attr.exclude_idle),
        ("exclude_host", attr.exclude_host),
        ("exclude_guest", attr.exclude_guest),
        ("pinned", attr.pinned),
        ("exclusive", attr.exclusive),
    ];
    fields.extend(rare.iter().filter(|(_, is_set)| *is_set).map(|(name, _)| format!("{name}=1")));
    if attr.sample_period != 0 {
        fields.push(format!("sample_{}={}", if attr.freq { "freq" } else { "period" }, attr.sample_period));
    }
    fields.push(format!("perf={}", event.perf(Style::Raw)));
    fields.join(" ")
}
