//! Each figure and count over the intervals of a run.

use std::collections::HashMap;
use std::sync::Arc;

use indexmap::{IndexMap, IndexSet};
use itertools::Itertools;

use super::chart::{NamedCurve, Scale, TimeAxis, chart};
use super::curve::{Curve, Point};
use super::markup::{COLOURS, card, group, section};
use super::readings::{Quantity, Reading, is_whole, readings};
use super::top_down::colour_of;
use crate::metric::Kind;
use crate::order::Ordered;
use crate::record::Place;
use crate::report::Report;

/// A curve takes up to 16 KB, and a run can have thousands of threads.
const MAX_CURVES: usize = 1 << 12;

/// One quantity in each place.
struct Track {
    scale: Scale,
    meaning: String,
    curves: HashMap<Arc<Place>, Curve>,
}

impl Track {
    /// A total is drawn as a rate, since intervals differ in length.
    fn new(reading: &Reading) -> Self {
        let kind = if reading.kind == Kind::Bytes { Kind::Bandwidth } else { reading.kind };
        let unit = if matches!(kind, Kind::Share | Kind::Bandwidth) { "" } else { reading.unit };
        let rate = if reading.is_total { "per second" } else { "" };
        let axis = [unit, rate].into_iter().filter(|words| !words.is_empty()).join(" ");
        let meaning = [&axis, reading.meaning].into_iter().filter(|words| !words.is_empty()).join(" · ");
        Self { scale: Scale { kind, unit: unit.to_owned() }, meaning, curves: HashMap::new() }
    }
}

#[derive(Default)]
pub(super) struct Timeline {
    intervals: usize,
    times: TimeAxis,
    tracks: IndexMap<Quantity, Track>,
    curves: usize,
}

impl Timeline {
    /// An interval that is cut, or of unknown length, is left out, as it is of the sum.
    pub(super) fn add(&mut self, interval: &Report) {
        let sample = &interval.sample;
        let Some((time, seconds)) = sample.time.zip(sample.elapsed.filter(|&seconds| seconds > 0.0 && !sample.is_cut))
        else {
            return;
        };
        self.times.last = time.as_secs_f64();
        if self.intervals == 0 {
            (self.times.first, self.times.first_time_of_day) = (self.times.last, sample.time_of_day());
        }
        for reading in readings(interval) {
            let is_known =
                self.tracks.get(&reading.quantity).is_some_and(|track| track.curves.contains_key(reading.place));
            // Most threads of a machine never run, and must not use up the curves.
            if !is_known && (self.curves == MAX_CURVES || reading.place.is_thread() && reading.number == 0.0) {
                continue;
            }
            self.curves += usize::from(!is_known);
            let track = self.tracks.entry(reading.quantity.clone()).or_insert_with(|| Track::new(&reading));
            let value = if reading.is_total { reading.number / seconds } else { reading.number };
            let curve = track.curves.entry(Arc::clone(reading.place)).or_insert_with(Curve::new);
            curve.add(self.intervals, Point { time: self.times.last, value });
        }
        self.intervals += 1;
    }

    /// `sum` is the report on all the intervals, which knows the heaviest places.
    pub(super) fn section(&self, sum: &Report) -> String {
        let places = sum.values().iter().map(|value| &value.place).chain(sum.sample.rows.iter().map(|row| &row.place));
        let places: IndexSet<_> = places.collect();
        let mut cards = self.level_one_cards(sum);
        // Bytes as a rate would only repeat the bandwidths.
        let has_bandwidth = sum.values().iter().any(|value| value.kind == Kind::Bandwidth);
        let bytes = sum.values().iter().filter(|value| has_bandwidth && value.kind == Kind::Bytes).map(Quantity::of);
        let repeats: IndexSet<_> = bytes.collect();
        let tracks = self.tracks.iter().filter(|(quantity, _)| !repeats.contains(*quantity));
        for (quantity, track) in tracks.ordered_by_key(|(quantity, _)| quantity.is_count) {
            let curves = curves_in(&places, track);
            if !curves.is_empty() {
                cards.push(card("", &quantity.name, &track.meaning, &chart(&curves, &track.scale, &self.times)));
            }
        }
        section("over-time", "Over time", &(group("cards", cards) + &self.remarks()))
    }

    /// For each tree of all that was watched, its first level in one chart.
    fn level_one_cards(&self, sum: &Report) -> Vec<String> {
        let mut cards = Vec::new();
        for tree in sum.values.trees.iter().filter(|tree| is_whole(sum, tree.place())) {
            let curves = tree.roots.iter().map(|root| root.value()).filter_map(|value| {
                let curve = self.tracks.get(&Quantity::of(value))?.curves.get(&value.place)?;
                Some(NamedCurve { name: value.name().to_owned(), colour: colour_of(value), curve })
            });
            let plot = chart(&curves.collect_vec(), &Scale { kind: Kind::Share, unit: String::new() }, &self.times);
            if !plot.is_empty() {
                cards.push(card("wide", "Top-down, level 1", tree.scope.as_deref().unwrap_or_default(), &plot));
            }
        }
        cards
    }

    fn remarks(&self) -> String {
        let is_thinned = self.tracks.values().flat_map(|track| track.curves.values()).any(Curve::is_thinned);
        let is_crowded = self.tracks.values().any(|track| track.curves.len() > COLOURS.len());
        let remarks = [
            (
                is_thinned,
                "There are more intervals than points, so a line joins the lowest and highest of each stretch.",
            ),
            (is_crowded, "Each chart has only the heaviest places."),
            (self.curves == MAX_CURVES, "There were too many places to follow, so those that came last have no line."),
        ];
        remarks.iter().filter(|(holds, _)| *holds).map(|(_, text)| format!("<p class=\"faint\">{text}</p>\n")).collect()
    }
}

/// Those of the first places. As far as the colours go, a place has the same in every chart.
fn curves_in<'a>(places: &IndexSet<&Arc<Place>>, track: &'a Track) -> Vec<NamedCurve<'a>> {
    let with_curves =
        places.iter().enumerate().filter_map(|(rank, &place)| Some((rank, place, track.curves.get(place)?)));
    let shown = with_curves.take(COLOURS.len()).collect_vec();
    let has_own_colours = shown.iter().all(|&(rank, ..)| rank < COLOURS.len());
    let whole = if shown.len() > 1 { "all" } else { "" };
    let named = |(index, &(rank, place, curve)): (usize, &(usize, &Arc<Place>, &'a Curve))| NamedCurve {
        name: place.short_label().unwrap_or_else(|| whole.to_owned()),
        colour: COLOURS[if has_own_colours { rank } else { index }],
        curve,
    };
    shown.iter().enumerate().map(named).collect()
}
