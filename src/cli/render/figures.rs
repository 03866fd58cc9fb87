//! Figures as text: the top-down trees, the recipes' sections and the metrics.

use std::collections::{HashMap, HashSet};

use super::page::{Page, Tone};
use super::tree::write_tree;
use super::units;
use super::units::picture_width;
use crate::metric::{Kind, Layout, Section, Value};
use crate::report::{Report, ReportedFigure};

const INDENT: usize = 2;

type Cells = Vec<(Tone, String)>;

/// What was asked for comes before what the counts happen to allow.
pub(super) fn write_figures(page: &mut Page, report: &Report, workload: Option<&str>) {
    let mut shown = HashSet::new();
    let mut figures_of_tree: HashMap<_, _> = report.trees.iter().map(|tree| (&tree.scope, Vec::new())).collect();
    for figure in &report.figures {
        if let Some(figures) = figures_of_tree.get_mut(&figure.value.scope) {
            figures.push(figure);
        }
    }
    for tree in &report.trees {
        let names = write_tree(page, &report.sample, tree, &figures_of_tree[&tree.scope], workload);
        shown.extend(names.into_iter().map(|name| (name, &tree.scope)));
    }
    let rest: Vec<_> =
        report.figures.iter().filter(|figure| !shown.contains(&(figure.value.name(), &figure.value.scope))).collect();
    let mut sections: Vec<_> = Section::all().iter().map(Some).chain([None]).collect();
    sections.sort_by_cached_key(|&section| {
        !rest.iter().any(|figure| figure.value.section == section && figure.value.is_named)
    });
    for section in sections {
        write_section(page, section, rest.iter().copied().filter(|figure| figure.value.section == section));
    }
}

/// The figures of one section of the recipes, or else the metrics of the tables.
fn write_section<'a>(page: &mut Page, section: Option<&Section>, figures: impl Iterator<Item = &'a ReportedFigure>) {
    let mut explained = HashSet::new();
    let rows: Vec<_> =
        figures.map(|figure| (figure, explained.insert((figure.value.name(), meaning_of(&figure.value))))).collect();
    if !rows.is_empty() {
        page.end().line(Tone::Heading, section.map_or("Metrics", |section| section.title.as_str()));
        let picture_width = picture_width(page);
        let cells =
            rows.iter().map(|&(figure, is_first)| figure_cells(figure, remark(figure, is_first), picture_width));
        page.table(INDENT, &["", "", ">", "", "", ""], cells);
    }
}

fn meaning_of(value: &Value) -> &'static str {
    if value.section.is_some_and(|section| section.layout == Layout::SideBySide) { value.note } else { value.meaning }
}

/// A meaning is given only with the first figure that has it.
fn remark(ReportedFigure { value, trend, .. }: &ReportedFigure, is_first: bool) -> String {
    match (trend, value.kind) {
        (Some(trend), Kind::Bandwidth | Kind::Share | Kind::Rate | Kind::Other) => {
            units::range(trend, value.kind, value.unit)
        }
        _ if value.section.is_none() && value.is_past_threshold == Some(true) => "past its threshold".to_owned(),
        _ if value.section.is_some() && is_first => meaning_of(value).to_owned(),
        _ => String::new(),
    }
}

fn figure_cells(ReportedFigure { value, trend, .. }: &ReportedFigure, remark: String, picture_width: usize) -> Cells {
    let (number, unit) = units::figure(value.kind, value.number, value.unit);
    let (tone, picture_tone) =
        if value.is_past_threshold == Some(true) { (Tone::Warning, Tone::Warning) } else { (Tone::Plain, Tone::Good) };
    let picture = match trend {
        Some(trend) => units::sparkline(trend, picture_width),
        None if value.kind == Kind::Share => units::bar(value.number, picture_width),
        None => String::new(),
    };
    vec![
        (Tone::Faint, value.scope.clone().unwrap_or_default()),
        (Tone::Name, value.name().to_owned()),
        (tone, number),
        (tone, unit),
        (picture_tone, picture),
        (Tone::Faint, remark),
    ]
}
