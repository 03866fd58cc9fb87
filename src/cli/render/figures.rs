//! Figures as text: the top-down trees, the recipes' sections and the metrics.

use std::collections::{HashMap, HashSet};

use itertools::Itertools;

use super::detail::{Detail, is_extra};
use super::page::{Page, Tone};
use super::tree::write_tree;
use super::units;
use super::units::picture_width;
use crate::metric::{Kind, Layout, Section, Value};
use crate::order::Order;
use crate::record::Place;
use crate::report::Report;
use crate::saved::cells;

const INDENT: usize = 2;
const TIGHT_NUMBER_WIDTH: usize = 7;
/// Events outside the cores cannot tell one program or CPU from another.
pub(super) const WHOLE_MACHINE: &str = "for all processes on whole sockets";

type Cells = Vec<(Tone, String)>;

/// What was asked for comes before what the counts happen to allow. A tight answer leaves out the titles of
/// sections and the bars.
pub(super) fn write_figures(page: &mut Page, report: &Report, is_shown: &dyn Fn(&Place) -> bool, detail: &Detail) {
    let (is_tight, is_for_tree) = (detail.is_tight(page, report), detail.makes_room_for_tree(page, report));
    let mut shown = HashSet::new();
    let mut figures_of_tree: HashMap<_, _> = report.values.trees.iter().map(|tree| (&tree.scope, Vec::new())).collect();
    for figure in report.values() {
        if let Some(figures) = figures_of_tree.get_mut(&figure.scope) {
            figures.push(figure);
        }
    }
    for tree in report.values.trees.iter().filter(|tree| is_shown(tree.place())) {
        let names = write_tree(page, &report.sample.run, tree, &figures_of_tree[&tree.scope]);
        shown.extend(names.into_iter().map(|name| (name, &tree.scope)));
    }
    let figures = report.values().iter().filter(|figure| is_shown(&figure.place) && !(is_for_tree && is_extra(figure)));
    let rest: Vec<_> = figures.filter(|figure| !shown.contains(&(figure.name(), &figure.scope))).collect();
    let mut sections: Vec<_> = Section::all().iter().map(Some).chain([None]).collect();
    sections.order_by_key(|&section| !rest.iter().any(|figure| figure.section == section && figure.is_named));
    let tight_width = rest.iter().map(|figure| figure.name().len()).max().filter(|_| is_tight);
    if is_tight {
        page.end();
    }
    for section in sections {
        write_section(page, section, rest.iter().copied().filter(|figure| figure.section == section), tight_width);
    }
}

/// The figures of one section of the recipes, or else the metrics of the tables. Sections without titles
/// read as one table, so their names all have the width `tight_width`.
fn write_section<'a>(
    page: &mut Page,
    section: Option<&Section>,
    figures: impl Iterator<Item = &'a Value>,
    tight_width: Option<usize>,
) {
    let is_tight = tight_width.is_some();
    let mut explained = HashSet::new();
    let rows: Vec<_> = figures.map(|figure| (figure, explained.insert((figure.name(), meaning_of(figure))))).collect();
    if !rows.is_empty() {
        let mut title = section.map_or("Metrics", |section| section.title.as_str()).to_owned();
        let all_count_others = !is_tight && rows.iter().all(|(value, _)| value.counts_others_too);
        if all_count_others {
            title += &format!(", {WHOLE_MACHINE}");
        }
        if !is_tight {
            page.end().wrap(Tone::Heading, &title);
        }
        let picture_width = picture_width(page);
        let cells = rows.iter().map(|&(figure, is_first)| {
            let whose = (figure.counts_others_too && !all_count_others).then(|| WHOLE_MACHINE.to_owned());
            let remarks = [Some(remark(figure, is_first)).filter(|remark| !remark.is_empty()), whose];
            figure_cells(figure, remarks.into_iter().flatten().join(", "), picture_width, tight_width)
        });
        page.table(INDENT, &["", "", ">", "", "", ""], cells);
    }
}

pub(super) fn meaning_of(value: &Value) -> &'static str {
    if value.section.is_some_and(|section| section.layout == Layout::SideBySide) { value.note } else { value.meaning }
}

/// A meaning is given only with the first figure that has it.
fn remark(value: &Value, is_first: bool) -> String {
    match (&value.trend, value.kind) {
        (Some(trend), Kind::Bandwidth | Kind::Share | Kind::Rate | Kind::Other) => {
            units::range(trend, value.kind, value.unit)
        }
        _ if value.section.is_none() && value.is_past_threshold == Some(true) => {
            "past the vendor's threshold, so worth a look".to_owned()
        }
        _ if value.section.is_some() && is_first => meaning_of(value).to_owned(),
        _ => String::new(),
    }
}

fn figure_cells(value: &Value, remark: String, picture_width: usize, tight_width: Option<usize>) -> Cells {
    let (number, unit) = units::figure(value.kind, value.number, value.unit);
    let (tone, picture_tone) =
        if value.is_past_threshold == Some(true) { (Tone::Warning, Tone::Warning) } else { (Tone::Plain, Tone::Good) };
    let picture = match &value.trend {
        Some(trend) => units::sparkline(trend, picture_width),
        None if value.kind == Kind::Share && tight_width.is_none() => units::bar(value.number, picture_width),
        None => String::new(),
    };
    let (name_width, number_width) = tight_width.map_or((0, 0), |width| (width, TIGHT_NUMBER_WIDTH));
    vec![
        (Tone::Faint, value.scope().map(cells::name).unwrap_or_default()),
        (Tone::Name, format!("{:name_width$}", value.name())),
        (tone, format!("{number:>number_width$}")),
        (tone, unit),
        (picture_tone, picture),
        (Tone::Faint, remark),
    ]
}
