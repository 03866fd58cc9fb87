//! `list`: events under their PMUs.

mod html;

use std::io::{self, Write};

use crate::cli::context::Context;
use crate::cli::outcome::{Failure, Outcome, Status};
use crate::cli::render::{CsvRows, JsonLines, ListedJson, Page, Render, Tone, perf_cell};
use crate::encode::{Section, SectionKind};
use crate::machine::Target;
use crate::order::Order;
use crate::search::ListFilter;

const EXAMPLES: &str = "\
Examples:
  pmuevt list
  pmuevt list --cpu skx l3_miss
  pmuevt list --cpu skx --topic floating-point
  pmuevt list --cpu spr --html > events.html
  pmuevt list --cpu skx --pmu uncore_imc 'UNC_M_CAS*'";

#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub(crate) struct Args {
    /// A part of a name, or a pattern for the whole name with *, ? or [...]
    #[arg(value_name = "PATTERN")]
    patterns: Vec<String>,
    /// List only this PMU (cpu, uncore_imc), or only this kind of event: generic, software, architectural, core,
    /// uncore, sysfs, libpfm, likwid or papi
    #[arg(long, value_name = "NAME")]
    pmu: Option<String>,
    /// List only this topic of the vendor's table, such as cache, floating-point or pipeline
    #[arg(long, value_name = "TOPIC")]
    topic: Option<String>,
    /// Write the list as one searchable web page, which works offline
    #[arg(long)]
    html: bool,
}

pub(crate) fn run(args: Args, context: &Context) -> Outcome {
    let target = context.target()?;
    let patterns = context.names(args.patterns)?;
    let sections =
        target.list(ListFilter { patterns, pmu: args.pmu, topic: args.topic }).map_err(Failure::of_patterns)?;
    if args.html {
        io::stdout().write_all(html::catalog(target, sections).as_bytes())?;
        return Ok(Status::Done);
    }
    let mut output = context.output();
    for section in &sections {
        output.emit(&Listing { target, section })?;
    }
    output.finish()?;
    // The process ends now, which frees thousands of events far sooner than dropping each would.
    std::mem::forget(sections);
    Ok(Status::Done)
}

struct Listing<'a> {
    target: &'a Target,
    section: &'a Section,
}

impl Listing<'_> {
    fn heading(&self) -> String {
        let Section { kind, pmu: pmu_name, .. } = self.section;
        let pmu = self.target.pmu(pmu_name);
        let model = pmu.as_ref().map_or(self.target.cpu_model(), |pmu| pmu.model());
        let title = match kind {
            SectionKind::Generic => "Generic events, as Linux maps them".to_owned(),
            SectionKind::Software if pmu_name == "tool" => "Times that the counting tool measures".to_owned(),
            SectionKind::Software => "Software events".to_owned(),
            SectionKind::Architectural => "Architectural events".to_owned(),
            SectionKind::Core => format!("Core events of {}", model.title()),
            SectionKind::Uncore => format!("Uncore events of {}", model.title()),
            SectionKind::Sysfs => "Events that the driver names".to_owned(),
            SectionKind::Libpfm => "Names that only libpfm has".to_owned(),
            SectionKind::Likwid => "LIKWID's names".to_owned(),
            SectionKind::Papi => "PAPI's presets".to_owned(),
        };
        let may_be_missing = *kind != SectionKind::Software && self.target.host().is_some();
        let absence = match pmu {
            None => ", which Linux lacks",
            Some(pmu) if may_be_missing && !pmu.is_present() => ", which this host lacks",
            Some(_) => "",
        };
        format!("{title} (PMU {pmu_name}{absence})")
    }
}

impl Render for Listing<'_> {
    const COLUMNS: &'static [&'static str] = &["name", "pmu", "source", "perf", "description", "topic"];

    fn text(&self, page: &mut Page) {
        page.start_paragraph().wrap(Tone::Heading, &self.heading());
        let mut events: Vec<_> = self.section.events.iter().collect();
        let has_topics = self.section.kind == SectionKind::Core;
        if has_topics {
            events.order_by_key(|event| event.topic());
        }
        for alike in events.chunk_by(|a, b| !has_topics || a.topic() == b.topic()) {
            if has_topics && !alike[0].topic().is_empty() {
                page.end().line(Tone::Heading, &format!("{}:", alike[0].topic()));
            }
            for event in alike {
                page.name_and_code(event).description(event);
            }
        }
    }

    fn json(&self, lines: &mut JsonLines) {
        for event in &self.section.events {
            lines.push(&ListedJson::of(event, &self.section.pmu));
        }
    }

    fn csv(&self, rows: &mut CsvRows) {
        for event in &self.section.events {
            rows.push([
                &*event.name,
                &self.section.pmu,
                event.source.name(),
                &perf_cell(event),
                &event.description,
                event.topic(),
            ]);
        }
    }
}
