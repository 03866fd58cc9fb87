//! A line for each place, with a column for each count and main figure: for each interval, and on a terminal also for
//! a whole run that is split.

use indexmap::IndexMap;
use itertools::Itertools;
use rustc_hash::FxBuildHasher;

use super::detail::{Detail, SCREEN_LINES};
use super::grid::{Grid, Line, Part, Title};
use super::page::{Page, Tone};
use super::units;
use crate::diagnostic::printable;
use crate::metric::{Kind, Value};
use crate::order::Ordered;
use crate::record::{Column, Place, Row, Sample, State, scope_label};
use crate::report::Report;
use crate::saved::cells::{self, DIVIDER, INTERVAL_TITLES, NO_ROW, grouped};

/// A brief answer has only the heaviest threads or cgroups, which the others would push off the screen.
const MOST_PLACES: usize = 12;
/// A longer name of a place loses its middle, if the columns do not fit otherwise.
const PLACE_WIDTH: usize = 30;

/// The columns so far of a run's table.
#[derive(Default)]
pub(super) struct PlaceTable {
    grid: Grid,
    /// Whether counts are rounded and places shortened, because the columns did not fit.
    is_narrow: bool,
    lines_since_titles: usize,
    has_told_of_columns: bool,
}

/// Whether a whole run's places get a table, and not each its own figures and counts.
pub(super) fn has_table(page: &Page, detail: &Detail, report: &Report) -> bool {
    let places = report.sample.rows.iter().map(|row| &row.place);
    detail.is_brief(page) && !places.filter(|place| report.sample.run.is_split_into(place)).all_equal()
}

impl PlaceTable {
    pub(super) fn write(&mut self, page: &mut Page, detail: &Detail, report: &Report) {
        let (places, places_left_out) = places_to_show(page, detail, report);
        let mut lines = self.lines_of(page, detail, report, &places);
        let has_moved = self.grid.has_grown();
        if has_moved && page.is_saved() {
            self.grid.lay_out();
        } else if has_moved && !self.grid.fit(page.width()) {
            (self.grid, self.is_narrow) = (Grid::default(), true);
            lines = self.lines_of(page, detail, report, &places);
            match self.grid.fit(page.width()) {
                true => {}
                false if detail.is_verbose => self.grid.lay_out(),
                false => self.grid.leave_out_past(page.width()),
            }
        }
        if self.grid.columns_left_out() > 0 && !std::mem::replace(&mut self.has_told_of_columns, true) {
            page.wrap(Tone::Faint, "Some columns do not fit the terminal; -v shows them.");
        }
        let length = lines.len() + usize::from(places_left_out > 0);
        // The titles never leave the screen.
        if has_moved || self.lines_since_titles + length > SCREEN_LINES {
            self.lines_since_titles = self.grid.write_titles(page);
        }
        for line in &lines {
            self.grid.write_line(page, line);
        }
        if places_left_out > 0 {
            page.line(Tone::Faint, &format!("and {} more, which -v shows", grouped(places_left_out as f64, 0)));
        }
        self.lines_since_titles += length;
    }

    fn lines_of(&mut self, page: &Page, detail: &Detail, report: &Report, places: &Places) -> Vec<Line> {
        let (sample, is_saved) = (&report.sample, page.is_saved());
        let hides_counts = detail.hides_counts(page, report);
        let names_groups = is_saved && sample.has_repeated_events();
        let is_shown = |row: &Row, column: &Column| {
            is_saved
                || !column.is_share()
                    && row.state != State::Unsupported
                    && (!hides_counts || detail.is_asked_for(column))
        };
        let has_bandwidth = report.values().iter().any(|value| value.kind == Kind::Bandwidth);
        let mut lines = Vec::new();
        for (place, InPlace { rows, values }) in places {
            let counts = rows.iter().map(|&row| (row, &sample.columns[row.column]));
            let counts = counts.filter(|(row, column)| is_shown(row, column)).collect_vec();
            let figures = values.iter().copied().filter(|value| is_main_figure(value, hides_counts, has_bandwidth));
            // Without counts, the core types of a hybrid can share the columns, each on a line of its own.
            let core_type_of = |value: &'_ Value| value.core_type.clone().filter(|_| counts.is_empty() && !is_saved);
            let mut core_types = figures.clone().map(core_type_of).unique().collect_vec();
            if core_types.is_empty() {
                core_types.push(None);
            }
            for core_type in core_types {
                let is_alone = places.len() == 1 && core_type.is_none();
                let name = match place.label() {
                    Some(label) if is_saved => Some(cells::name(&label)),
                    _ if is_saved || is_alone && !sample.run.is_split_into(place) => None,
                    _ => Some(self.name_on_terminal(place, core_type.clone())),
                };
                let mut line = self.start_line(sample, name, is_saved);
                for &(row, column) in &counts {
                    let title = Title {
                        aside: &column.unit,
                        is_asked_for: detail.is_asked_for(column),
                        ..Title::new(Part::Count, &column.label)
                    };
                    let cell = self.count_cell(row, column, names_groups, is_saved);
                    self.grid.put(&mut line, title, cell);
                }
                let on_line = figures.clone().filter(|value| core_type_of(value) == core_type);
                let bottlenecks =
                    values.iter().copied().filter(|value| value.is_bottleneck && core_type_of(value) == core_type);
                if is_saved && on_line.clone().next().is_some() {
                    self.grid.put(&mut line, Title::new(Part::Divider, DIVIDER), DIVIDER.to_owned());
                }
                for value in on_line {
                    let aside = aside_of(value, core_type.is_none());
                    let is_asked_for = value.is_named || value.node.is_some();
                    let title = Title { part: Part::Figure, name: value.name(), aside: &aside, is_asked_for };
                    self.grid.put(&mut line, title, self.figure_cell(value));
                }
                for value in bottlenecks {
                    let aside = aside_of(value, core_type.is_none());
                    let title = Title { part: Part::Remark, name: "bottleneck", aside: &aside, is_asked_for: false };
                    self.grid.put(&mut line, title, value.name().to_owned());
                }
                lines.push(line);
            }
        }
        lines
    }

    /// A file gets the exact times, since figures are worked out from them again.
    fn start_line(&mut self, sample: &Sample, place: Option<String>, is_saved: bool) -> Line {
        let [time_title, seconds_title, place_title] = INTERVAL_TITLES;
        let mut line = Line::default();
        let mut put = |part, title, cell| self.grid.put(&mut line, Title::new(part, title), cell);
        match sample.time {
            Some(time) if is_saved => {
                put(Part::Time, time_title, format!("{}.{:09}", time.as_secs(), time.subsec_nanos()));
                put(
                    Part::Time,
                    seconds_title,
                    sample.elapsed.map_or(NO_ROW.to_owned(), |length| format!("{length:.9}")),
                );
            }
            Some(time) => put(Part::Time, time_title, format!("{:.3}", time.as_secs_f64())),
            None => {}
        }
        if let Some(place) = place {
            put(Part::Place, place_title, place);
        }
        line
    }

    fn name_on_terminal(&self, place: &Place, core_type: Option<String>) -> String {
        let name = scope_label([place.short_label(), core_type]).unwrap_or_else(|| "all".to_owned());
        let name = printable(&name).chars().collect_vec();
        if !self.is_narrow || name.len() <= PLACE_WIDTH {
            return String::from_iter(name);
        }
        // The end of a cgroup's path tells it from its neighbours.
        let (start, end) = (&name[..PLACE_WIDTH / 3], &name[name.len() + PLACE_WIDTH / 3 + 1 - PLACE_WIDTH..]);
        start.iter().chain(&['…']).chain(end).collect()
    }

    fn count_cell(&self, row: &Row, column: &Column, names_groups: bool, is_saved: bool) -> String {
        match row.amount() {
            Some(amount) if self.is_narrow => units::abbreviated(amount),
            None if row.state == State::Idle && !is_saved => NO_ROW.to_owned(),
            _ => {
                let remarks = cells::remarks(row, names_groups && column.is_core(), is_saved);
                cells::with_aside(cells::amount(row, column, is_saved), &remarks)
            }
        }
    }

    fn figure_cell(&self, value: &Value) -> String {
        if self.is_narrow && value.kind == Kind::Events {
            units::abbreviated(value.number)
        } else {
            units::brief(value.kind, value.number, value.unit)
        }
    }
}

#[derive(Default)]
struct InPlace<'a> {
    rows: Vec<&'a Row>,
    values: Vec<&'a Value>,
}

type Places<'a> = IndexMap<&'a Place, InPlace<'a>, FxBuildHasher>;

/// With the number of those that are left out. A whole run's table has only the places of its split.
fn places_to_show<'a>(page: &Page, detail: &Detail, report: &'a Report) -> (Places<'a>, usize) {
    let (sample, mut places) = (&report.sample, Places::default());
    for rows in sample.rows.chunk_by(|a, b| a.place == b.place) {
        places.entry(&*rows[0].place).or_default().rows.extend(rows);
    }
    for values in report.values().iter().as_slice().chunk_by(|a, b| a.place == b.place) {
        places.entry(&*values[0].place).or_default().values.extend(values);
    }
    if sample.time.is_none() {
        places.retain(|place, _| sample.run.is_split_into(place));
    }
    if !detail.is_brief(page) {
        return (places, 0);
    }
    // The sum of the parts has figures, but no counts of its own to show.
    let hides_counts = detail.hides_counts(page, report);
    places.retain(|_, InPlace { rows, values }| {
        !rows.is_empty() || values.iter().any(|value| is_main_figure(value, hides_counts, false))
    });
    places = places.into_iter().ordered_by_key(|(place, _)| sample.run.is_split_into(place)).collect();
    let (all, mut position) = (places.len(), 0);
    places.retain(|place, InPlace { rows, .. }| {
        position += 1;
        let has_run = rows.iter().any(|row| !matches!(row.state, State::Idle | State::Unsupported));
        all <= MOST_PLACES || !place.is_of_tasks() || position == 1 || position <= MOST_PLACES && has_run
    });
    let left_out = all - places.len();
    (places, left_out)
}

/// What tells a figure from others of its name on its line.
fn aside_of(value: &Value, names_core_type: bool) -> String {
    let modes = value.scope().filter(|_| !value.modes.is_empty()).map(|_| value.modes.to_string());
    scope_label([value.core_type.clone().filter(|_| names_core_type), modes]).unwrap_or_default()
}

/// Beside the counts, totals and the rates of perf's default would only repeat them. So would bytes beside bandwidths.
fn is_main_figure(value: &Value, hides_counts: bool, has_bandwidth: bool) -> bool {
    let is_level_one = value.node.as_ref().is_some_and(|node| node.level == 1);
    match value.kind {
        Kind::Bytes if has_bandwidth => false,
        _ if hides_counts => value.is_named || is_level_one,
        Kind::Bytes | Kind::Events => false,
        _ => value.is_named || value.section.is_some() || is_level_one,
    }
}
