//! `pmus`: the target's PMUs.

use std::collections::BTreeMap;

use itertools::Itertools;
use serde::Serialize;

use crate::catalog::PmuKind;
use crate::cli::context::Context;
use crate::cli::outcome::{Outcome, Status};
use crate::cli::render::{CsvRows, JsonLines, Page, Render, Tone};
use crate::encode::{Section, sections};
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
    let summaries = pmus.iter().map(|pmu| PmuSummary::of(target, pmu, &sections)).collect();
    context.output().finish_with(&Pmus { target, summaries })?;
    Ok(Status::Done)
}

struct Pmus<'a> {
    target: &'a Target,
    summaries: Vec<PmuSummary<'a>>,
}

#[derive(Serialize)]
struct PmuSummary<'a> {
    name: &'a str,
    kind: PmuKind,
    /// Whether the host has it. There is no answer if the target is only a CPU model.
    present: Option<bool>,
    boxes: usize,
    /// The `perf_event_attr.type` of each box, where it is known.
    types: Vec<u32>,
    events: usize,
    /// The number of events of each kind, such as `32 generic`.
    #[serde(skip)]
    events_by_kind: Vec<String>,
    format: BTreeMap<&'a str, String>,
}

impl<'a> PmuSummary<'a> {
    fn of(target: &Target, pmu: &'a Pmu, all_sections: &[Section]) -> Self {
        let sections: Vec<_> = all_sections.iter().filter(|section| is_section_of(target, pmu, section)).collect();
        let count_events = |sections: &[&Section]| sections.iter().map(|section| section.events.len()).sum::<usize>();
        let kinds = sections.chunk_by(|a, b| a.kind == b.kind);
        let is_built_in = matches!(pmu.kind(), PmuKind::Software | PmuKind::Tracepoint);
        let types = match pmu.type_id() {
            Some(type_id) => vec![type_id],
            None => pmu.boxes().iter().filter_map(|pmu_box| pmu_box.type_id).collect(),
        };
        Self {
            name: pmu.name(),
            kind: pmu.kind(),
            present: target.host().is_some().then(|| pmu.is_present() || is_built_in),
            boxes: pmu.box_count(),
            types,
            events: count_events(&sections),
            events_by_kind: kinds.map(|alike| format!("{} {}", count_events(alike), alike[0].kind.name())).collect(),
            format: pmu.format().fields().iter().map(|field| (&*field.name, field.bits.to_string())).collect(),
        }
    }

    fn cells(&self) -> Vec<(Tone, String)> {
        let types = if self.present == Some(false) {
            (Tone::Warning, "missing".to_owned())
        } else {
            (Tone::Plain, self.types_in_short())
        };
        vec![
            (Tone::Name, self.name.to_owned()),
            (Tone::Plain, self.kind.name().to_owned()),
            (Tone::Plain, self.boxes.to_string()),
            types,
            (Tone::Plain, self.events_by_kind.join(", ")),
        ]
    }

    /// A range such as `12-17` or a pair such as `12,20`. Anything longer would not fit the column.
    fn types_in_short(&self) -> String {
        let is_range = self.types.iter().tuple_windows().all(|(a, b)| a.checked_add(1) == Some(*b));
        match self.types[..] {
            [first, .., last] if is_range => format!("{first}-{last}"),
            [_, _, _, ..] => "several".to_owned(),
            _ => self.types.iter().join(","),
        }
    }
}

/// The tables may name one box of an uncore family, and its events then count towards the whole family.
fn is_section_of(target: &Target, pmu: &Pmu, section: &Section) -> bool {
    if pmu.is_core() {
        return section.pmu == pmu.name();
    }
    target.pmu(&section.pmu).is_some_and(|other| !other.is_core() && other.family() == pmu.family())
}

impl Render for Pmus<'_> {
    const COLUMNS: &'static [&'static str] = &["name", "kind", "present", "boxes", "types", "events"];

    fn text(&self, page: &mut Page) {
        let model = self.target.cpu_model();
        page.wrap(Tone::Heading, &format!("{} ({model}, {})", model.title(), self.target.cpu()));
        let rows: Vec<_> = self.summaries.iter().map(PmuSummary::cells).collect();
        page.table(2, &["PMU", "kind", ">boxes", "type", "events"], &rows);
        if self.target.host().is_none() {
            page.wrap(Tone::Faint, "The boxes are the most that one socket has; only a host knows their types.");
        } else if self.summaries.iter().any(|pmu| pmu.present == Some(false)) {
            page.wrap(Tone::Faint, "`pmuevt doctor` says why this host lacks the missing ones.");
        }
    }

    fn json(&self, lines: &mut JsonLines) {
        for pmu in &self.summaries {
            lines.push(pmu);
        }
    }

    fn csv(&self, rows: &mut CsvRows) {
        for pmu in &self.summaries {
            let present = pmu.present.map(|present| present.to_string()).unwrap_or_default();
            let types = pmu.types.iter().join(" ");
            rows.push([pmu.name, pmu.kind.name(), &present, &pmu.boxes.to_string(), &types, &pmu.events.to_string()]);
        }
    }
}
