//! The figures and counts of a whole run as rows and bars: for all that was watched, by place, by region, and before
//! beside after.

use indexmap::IndexMap;
use itertools::Itertools;

use super::markup::{COLOURS, Row, amount, bar_length, card, group, left_out, section};
use super::readings::{Quantity, Reading, is_whole, meaning_of, readings};
use crate::cli::render::changes::difference;
use crate::cli::render::figures::WHOLE_MACHINE;
use crate::cli::render::units;
use crate::metric::Kind;
use crate::order::Order;
use crate::record::Place;
use crate::report::{Change, Report};
use crate::saved::cells;

const MOST_PLACES: usize = 16;
/// A run can have thousands of regions, and a comparison as many changes.
const MOST_ROWS: usize = 300;
const BEFORE_AND_AFTER: [&str; 2] = [COLOURS[7], COLOURS[0]];

/// Those of all that was watched, but for the nodes of its trees.
pub(super) fn figures(report: &Report) -> String {
    let in_trees =
        report.values.trees.iter().filter(|tree| is_whole(report, tree.place())).flat_map(|tree| tree.nodes());
    let in_trees = in_trees.map(|node| node.value().key()).collect_vec();
    let values =
        report.values().iter().filter(|value| is_whole(report, &value.place) && !in_trees.contains(&value.key()));
    let by_section = values.map(|value| (value.section.map_or("Metrics", |section| section.title.as_str()), value));
    let mut sections: IndexMap<_, Vec<_>> = IndexMap::new();
    for (title, value) in by_section {
        let colour = if value.is_past_threshold == Some(true) { "high" } else { COLOURS[0] };
        let bar = Vec::from_iter((value.kind == Kind::Share).then_some((colour, value.number)));
        let whose = if value.counts_others_too { WHOLE_MACHINE } else { "" };
        let remark = [meaning_of(value), whose].iter().filter(|words| !words.is_empty()).join(", ");
        let (name, number) = (&Quantity::of(value).name, &amount(value.kind, value.number, value.unit));
        sections.entry(title).or_default().push(Row { name, depth: 0, number, bar: &bar, remark: &remark }.to_string());
    }
    sections.into_iter().map(|(title, rows)| section("figures", title, &group("rows", rows))).collect()
}

/// Those of all that was watched.
pub(super) fn counts(report: &Report) -> String {
    let rows = report.sample.counts().filter(|(row, _)| is_whole(report, &row.place)).map(|(row, column)| {
        let number = &format!("{} {}", cells::amount(row, column, false), column.unit);
        let spread = row.spread_percent.map(|percent| cells::spread(percent, false)).unwrap_or_default();
        let remark = format!("{spread} {}", cells::remarks(row, false, false));
        Row { name: &column.label, number, remark: remark.trim(), ..Row::default() }.to_string()
    });
    section("counts", "Counts", &group("rows", rows))
}

/// The time and the calls of each region, and then its figures and counts.
pub(super) fn regions(report: &Report) -> String {
    let regions = report.regions();
    let rows = regions.iter().take(MOST_ROWS).map(|region| {
        let share = region
            .elapsed_seconds
            .zip(report.sample.elapsed.filter(|&whole| whole > 0.0))
            .map(|(part, whole)| part / whole);
        let of_time = share.map(|share| format!("{} of the time", units::brief(Kind::Share, share, "")));
        let remark = &[of_time, region.calls.map(|calls| cells::calls(calls, false))].into_iter().flatten().join(", ");
        let number = &region.elapsed_seconds.map(units::seconds).unwrap_or_default();
        let bar = &Vec::from_iter(share.map(|share| (COLOURS[0], share)));
        Row { name: &region.name, depth: 0, number, bar, remark }.to_string()
    });
    let cards = cards_by_place(report, |place| place.region.is_some() && !place.is_part());
    section("regions", "Regions", &(group("rows", rows) + &left_out(regions.len(), MOST_ROWS) + &cards))
}

/// A card for each figure and count, with a bar for each of some places.
pub(super) fn cards_by_place(report: &Report, is_meant: impl Fn(&Place) -> bool) -> String {
    let mut by_quantity: IndexMap<_, Vec<_>> = IndexMap::new();
    for reading in readings(report).filter(|reading| is_meant(reading.place)) {
        by_quantity.entry(reading.quantity.clone()).or_default().push(reading);
    }
    group("cards", by_quantity.values().map(|readings| card_of_places(readings)))
}

/// The readings are of one quantity. If there are too many, the largest totals are shown, or else the first.
fn card_of_places(readings: &[Reading]) -> String {
    let mut shown = readings.iter().collect_vec();
    if readings[0].is_total && readings.len() > MOST_PLACES {
        shown.order_by(|a, b| b.number.total_cmp(&a.number));
    }
    shown.truncate(MOST_PLACES);
    let most = shown.iter().map(|reading| reading.number).fold(0.0, f64::max);
    let rows = shown.iter().map(|&&Reading { place, number, kind, unit, .. }| {
        let (name, bar) = (&place.short_label().unwrap_or_default(), &[(COLOURS[0], bar_length(kind, number, most))]);
        Row { name, number: &units::brief(kind, number, unit), bar, ..Row::default() }.to_string()
    });
    let plot = group("rows", rows) + &left_out(readings.len(), MOST_PLACES);
    card("", &readings[0].quantity.name, readings[0].meaning, &plot)
}

/// A card for each change. Two numbers that are unlike get no bars, which would invite comparing them.
pub(super) fn changes(title: &str, changes: &[Change]) -> String {
    let card_of = |change: &Change| {
        let sides = ["before", "after"].into_iter().zip([change.before, change.after]).zip(BEFORE_AND_AFTER);
        let rows = sides.map(|((name, number), colour)| {
            let length = bar_length(change.kind, number, change.before.max(change.after));
            let bar = Vec::from_iter(change.unlike.is_none().then_some((colour, length)));
            Row { name, number: &units::brief(change.kind, number, &change.unit), bar: &bar, ..Row::default() }
                .to_string()
        });
        let is_chance = change.within_spread == Some(true) && change.after != change.before;
        let verdict = difference(change) + if is_chance { ", within the spread" } else { "" };
        let name = change.scope.iter().fold(change.name.clone(), |name, scope| format!("{name} ({scope})"));
        card("", &name, &verdict, &group("rows", rows))
    };
    let cards = group("cards", changes.iter().take(MOST_ROWS).map(card_of));
    section("changes", title, &(cards + &left_out(changes.len(), MOST_ROWS)))
}
