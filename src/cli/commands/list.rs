//! `list`: events under their PMUs.

use crate::cli::context::Context;
use crate::cli::outcome::{Failure, Outcome, Status};
use crate::cli::render::{CsvRows, JsonLines, ListedJson, Page, Render, Tone};
use crate::diagnostic::{Code, Diagnostic, did_you_mean, listed};
use crate::encode;
use crate::event::{Section, SectionKind, Style, name_filter, sections};
use crate::machine::{Target, family_of};

const EXAMPLES: &str = "\
Examples:
  pmuevt list
  pmuevt list --cpu skx l3_miss
  pmuevt list --cpu skx --pmu uncore_imc 'UNC_M_CAS*'";

#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub(crate) struct Args {
    /// A part of a name, or a whole name with * ? or [...]
    #[arg(value_name = "PATTERN")]
    patterns: Vec<String>,
    /// Only this PMU (cpu, uncore_imc), or this heading: generic, software, architectural, core, uncore or sysfs
    #[arg(long, value_name = "NAME")]
    pmu: Option<String>,
}

pub(crate) fn run(args: Args, context: &Context) -> Outcome {
    let target = context.target()?;
    let patterns = context.names(args.patterns)?;
    let filters: Vec<_> =
        patterns.iter().map(|pattern| name_filter(pattern)).collect::<Result<_, _>>().map_err(Failure::Usage)?;
    let is_wanted = |name: &str| filters.is_empty() || filters.iter().any(|matches| matches(name));
    let kind = args.pmu.as_deref().and_then(|name| SectionKind::ALL.into_iter().find(|kind| kind.name() == name));
    let pmu = args.pmu.as_deref().filter(|_| kind.is_none()).map(|name| pmu_filter(target, name)).transpose()?;
    let mut sections = sections(target, &is_wanted, &|name| pmu.as_ref().is_none_or(|matches| matches(name)));
    sections.retain(|section| kind.is_none_or(|kind| section.kind == kind));
    if sections.is_empty() {
        return Err(Failure::Unanswered(no_match(target, &patterns, args.pmu.as_deref())));
    }
    let mut output = context.output();
    for (position, section) in sections.iter().enumerate() {
        output.emit(&Listing { target, section, is_first: position == 0 })?;
    }
    output.finish().map(|()| Status::Done)
}

/// A test for the PMUs that a name or a pattern stands for. The tables have some that Linux lacks.
fn pmu_filter(target: &Target, name: &str) -> Result<impl Fn(&str) -> bool + use<>, Failure> {
    let pmus = target.pmus();
    let mut all: Vec<_> = pmus.iter().map(|pmu| pmu.name()).chain(["tool"]).collect();
    all.extend(target.entries().map(|entry| -> &str { entry.pmu() }).filter(|pmu| !pmu.is_empty()));
    let pattern = name_filter(name).map_err(Failure::Usage)?;
    let named = target.pmu(name);
    let is_meant = |own: &&str| match &named {
        _ if name.contains(['*', '?', '[']) => pattern(own),
        Some(pmu) => [pmu.name(), pmu.family()].contains(own) || family_of(own) == pmu.name(),
        None => {
            own.strip_prefix("uncore_").unwrap_or(own) == name
                || *own == name
                || name == "cpu" && own.starts_with("cpu_")
        }
    };
    let mut meant: Vec<_> = all.iter().copied().filter(is_meant).map(str::to_owned).collect();
    meant.dedup();
    if meant.is_empty() {
        let near = did_you_mean(name, all);
        let error = Diagnostic::error(Code::UnknownPmu, format!("{} has no PMU `{name}`", target.cpu_model().title()));
        return Err(Failure::Unanswered(error.with_help(near).with_help("`pmuevt pmus` lists them")));
    }
    Ok(move |pmu: &str| meant.iter().any(|own| own == pmu))
}

fn no_match(target: &Target, patterns: &[String], pmu: Option<&str>) -> Diagnostic {
    let place =
        pmu.map_or(target.cpu_model().title().to_owned(), |pmu| format!("{pmu} on {}", target.cpu_model().title()));
    let [first, ..] = patterns else { return Diagnostic::error(Code::NoMatch, format!("{place} has no named events")) };
    let shown = listed(patterns.iter().map(|pattern| format!("`{pattern}`")), 3);
    let help = if pmu.is_none() && encode::resolve(target, first).error().is_none() {
        "it is another tool's spelling, which `pmuevt show` takes"
    } else {
        "`pmuevt search WORD...` looks in the descriptions too, and `pmuevt showevtinfo` has libpfm's names"
    };
    Diagnostic::error(Code::NoMatch, format!("no event of {place} matches {shown}")).with_help(help)
}

struct Listing<'a> {
    target: &'a Target,
    section: &'a Section,
    is_first: bool,
}

impl Listing<'_> {
    fn heading(&self) -> String {
        let Section { kind, pmu, .. } = self.section;
        let found = self.target.pmu(pmu);
        let model = found.as_ref().map_or(self.target.cpu_model(), |pmu| pmu.model());
        let what = match kind {
            SectionKind::Generic => "Generic events, as Linux maps them".to_owned(),
            SectionKind::Software if pmu == "tool" => "Times that the counting tool measures".to_owned(),
            SectionKind::Software => "Software events".to_owned(),
            SectionKind::Architectural => "Architectural events".to_owned(),
            SectionKind::Core => format!("Core events of {}", model.title()),
            SectionKind::Uncore => format!("Uncore events of {}", model.title()),
            SectionKind::Sysfs => "Events that the driver names".to_owned(),
        };
        let state = match found {
            None => ", which Linux lacks",
            Some(pmu) if *kind != SectionKind::Software && self.target.host().is_some() && !pmu.is_present() => {
                ", which this host lacks"
            }
            Some(_) => "",
        };
        format!("{what} (PMU {pmu}{state})")
    }
}

impl Render for Listing<'_> {
    const COLUMNS: &'static [&'static str] = &["name", "pmu", "source", "perf", "description"];

    fn text(&self, page: &mut Page) {
        if !self.is_first {
            page.end();
        }
        page.wrap(Tone::Heading, &self.heading());
        self.section.events.iter().for_each(|event| _ = page.listed(event));
    }

    fn json(&self, lines: &mut JsonLines) {
        self.section.events.iter().for_each(|event| lines.push(&ListedJson::of(event, &self.section.pmu)));
    }

    fn csv(&self, rows: &mut CsvRows) {
        for event in &self.section.events {
            let perf = event.encoding.as_ref().map(|event| event.perf(Style::Register)).unwrap_or_default();
            rows.push([&*event.name, &self.section.pmu, event.source.name(), &perf, &event.description]);
        }
    }
}
