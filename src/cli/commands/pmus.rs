//! `pmus`: the target's PMUs.

use std::collections::BTreeMap;

use serde::Serialize;

use crate::catalog::PmuKind;
use crate::cli::context::Context;
use crate::cli::outcome::{Outcome, Status};
use crate::cli::render::{CsvRows, JsonLines, Page, Render, Tone};
use crate::event::{Section, sections};
use crate::machine::{Pmu, Target};

const EXAMPLES: &str = "\
Examples:
  pmuevt pmus
  pmuevt pmus --cpu \"Xeon Gold 6148\"
  pmuevt pmus --host server.json --json";

#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub(crate) struct Args {}

pub(crate) fn run(context: &Context) -> Outcome {
    let target = context.target()?;
    let sections = sections(target, &|_| true, &|_| true);
    let pmus = target.pmus();
    let rows = pmus.iter().map(|pmu| PmuSummary::of(target, pmu, &sections)).collect();
    context.output().finish_with(&Pmus { target, rows }).map(|()| Status::Done)
}

struct Pmus<'a> {
    target: &'a Target,
    rows: Vec<PmuSummary<'a>>,
}

#[derive(Serialize)]
struct PmuSummary<'a> {
    name: &'a str,
    kind: PmuKind,
    /// None without a host.
    present: Option<bool>,
    boxes: usize,
    /// One for each box, where known.
    types: Vec<u32>,
    events: usize,
    /// Such as `32 generic`.
    #[serde(skip)]
    events_by_kind: Vec<String>,
    format: BTreeMap<&'a str, String>,
}

impl<'a> PmuSummary<'a> {
    fn of(target: &Target, pmu: &'a Pmu, sections: &[Section]) -> Self {
        let is_own = |name: &str| {
            target.pmu(name).is_some_and(|own| own.family() == pmu.family() && own.is_core() == pmu.is_core())
        };
        let own = || {
            sections
                .iter()
                .filter(|section| if pmu.is_core() { section.pmu == pmu.name() } else { is_own(&section.pmu) })
        };
        let by_kind = own().collect::<Vec<_>>();
        let by_kind = by_kind.chunk_by(|a, b| a.kind == b.kind).map(|same| {
            format!("{} {}", same.iter().map(|section| section.events.len()).sum::<usize>(), same[0].kind.name())
        });
        let is_built_in = matches!(pmu.kind(), PmuKind::Software | PmuKind::Tracepoint);
        Self {
            name: pmu.name(),
            kind: pmu.kind(),
            present: target.host().map(|_| pmu.is_present() || is_built_in),
            boxes: pmu.box_count(),
            types: pmu
                .type_id()
                .map_or_else(|| pmu.boxes().iter().filter_map(|own| own.type_id).collect(), |own| vec![own]),
            events: own().map(|section| section.events.len()).sum(),
            events_by_kind: by_kind.collect(),
            format: pmu.format().fields().iter().map(|field| (&*field.name, field.bits.to_string())).collect(),
        }
    }

    fn types(&self) -> String {
        let runs = self.types.chunk_by(|a, b| a.checked_add(1) == Some(*b)).map(|run| match run {
            [first, .., last] => format!("{first}-{last}"),
            _ => run[0].to_string(),
        });
        runs.collect::<Vec<_>>().join(",")
    }
}

impl Render for Pmus<'_> {
    const COLUMNS: &'static [&'static str] = &["name", "kind", "present", "boxes", "types", "events"];

    fn text(&self, page: &mut Page) {
        let model = self.target.cpu_model();
        page.wrap(Tone::Heading, &format!("{} ({model}, {})", model.title(), self.target.cpu()));
        let cells = |row: &PmuSummary| {
            let (tone, type_id) = match row.present {
                Some(false) => (Tone::Warning, "missing".to_owned()),
                _ if row.types.len() > 2 && row.types().contains(',') => (Tone::Plain, "several".to_owned()),
                _ => (Tone::Plain, row.types()),
            };
            vec![
                (Tone::Name, row.name.to_owned()),
                (Tone::Plain, row.kind.name().to_owned()),
                (Tone::Plain, row.boxes.to_string()),
                (tone, type_id),
                (Tone::Plain, row.events_by_kind.join(", ")),
            ]
        };
        page.table(2, &["PMU", "kind", ">boxes", "type", "events"], &self.rows.iter().map(cells).collect::<Vec<_>>());
        if self.target.host().is_none() {
            page.wrap(Tone::Faint, "The boxes are the most that one socket has; only a host knows their types.");
        } else if self.rows.iter().any(|row| row.present == Some(false)) {
            page.wrap(Tone::Faint, "`pmuevt doctor` says why this host lacks the missing ones.");
        }
    }

    fn json(&self, lines: &mut JsonLines) {
        self.rows.iter().for_each(|row| lines.push(row));
    }

    fn csv(&self, rows: &mut CsvRows) {
        for row in &self.rows {
            let present = row.present.map(|present| present.to_string()).unwrap_or_default();
            let types = row.types.iter().map(u32::to_string).collect::<Vec<_>>().join(" ");
            rows.push([row.name, row.kind.name(), &present, &row.boxes.to_string(), &types, &row.events.to_string()]);
        }
    }
}
