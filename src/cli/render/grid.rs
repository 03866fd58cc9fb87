//! A table whose lines come in batches, as those of intervals do. On a terminal, it makes itself fit the width.

use std::cmp::Reverse;

use itertools::Itertools;

use super::page::{Page, Tone, width_of};
use crate::order::Ordered;
use crate::saved::cells::{self, DIVIDER, NO_ROW};

const GAP: usize = 2;
/// A number has this much room to grow before the columns must move.
const SPARE_WIDTH: usize = 2;
const MOST_TITLE_LINES: usize = 3;
/// A title is broken after these.
const BREAKS: [char; 7] = ['_', '-', '.', ':', '/', ',', ' '];

/// The columns stand in this order.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Part {
    Time,
    Place,
    Count,
    Divider,
    Figure,
    Remark,
}

/// What tells a column from the others.
#[derive(Clone, Copy)]
pub(super) struct Title<'a> {
    pub part: Part,
    pub name: &'a str,
    /// Such as the unit. It may be empty.
    pub aside: &'a str,
    /// Such a column is the last to be left out.
    pub is_asked_for: bool,
}

impl<'a> Title<'a> {
    pub(super) fn new(part: Part, name: &'a str) -> Self {
        Self { part, name, aside: "", is_asked_for: true }
    }
}

struct Column {
    part: Part,
    name: String,
    aside: String,
    is_asked_for: bool,
    /// The room for its cells.
    cell_width: usize,
}

impl Column {
    fn title(&self) -> String {
        cells::with_aside(
            if self.part == Part::Count { cells::name(&self.name) } else { self.name.clone() },
            &self.aside,
        )
    }

    /// The title in at most this many lines, as narrow as the cells allow.
    fn title_lines(&self, most: usize) -> Vec<String> {
        let title = self.title();
        let mut in_widths = (self.cell_width..width_of(&title)).map(|width| broken(&title, width));
        in_widths.find(|lines| lines.len() <= most).unwrap_or_else(|| vec![title.clone()])
    }
}

fn broken(title: &str, width: usize) -> Vec<String> {
    let mut lines: Vec<String> = Vec::new();
    for piece in title.split_inclusive(BREAKS) {
        match lines.last_mut() {
            Some(line) if width_of(line) + width_of(piece.trim_end()) <= width => line.push_str(piece),
            _ => lines.push(piece.to_owned()),
        }
    }
    lines.iter().map(|line| line.trim_end().to_owned()).collect()
}

/// A column as it is laid out.
struct Shown {
    position: usize,
    title: Vec<String>,
    width: usize,
}

#[derive(Default)]
pub(super) struct Line {
    /// By the position of their columns. One that is missing is empty.
    cells: Vec<String>,
    /// Cells mostly come in the order of their columns, so the search for the next starts here.
    next: usize,
}

#[derive(Default)]
pub(super) struct Grid {
    /// In the order in which they first came.
    columns: Vec<Column>,
    shown: Vec<Shown>,
    has_grown: bool,
}

impl Grid {
    /// A line that has this title already gets a second column with it.
    pub(super) fn put(&mut self, line: &mut Line, title: Title, cell: String) {
        let is_free_for_it = |&position: &usize| {
            let column = &self.columns[position];
            (column.part, &*column.name, &*column.aside) == (title.part, title.name, title.aside)
                && line.cells.get(position).is_none_or(String::is_empty)
        };
        let known = (line.next..self.columns.len()).chain(0..line.next).find(is_free_for_it);
        let position = known.unwrap_or(self.columns.len());
        if known.is_none() {
            let Title { part, name, aside, is_asked_for } = title;
            self.columns.push(Column { part, name: name.into(), aside: aside.into(), is_asked_for, cell_width: 0 });
        }
        let column = &mut self.columns[position];
        if column.cell_width < width_of(&cell) {
            let is_number = matches!(column.part, Part::Time | Part::Count | Part::Figure);
            (column.cell_width, self.has_grown) = (width_of(&cell) + if is_number { SPARE_WIDTH } else { 0 }, true);
        }
        line.cells.resize(self.columns.len(), String::new());
        (line.cells[position], line.next) = (cell, position + 1);
    }

    /// Whether the cells have outgrown the columns as they were last laid out.
    pub(super) fn has_grown(&self) -> bool {
        self.has_grown
    }

    /// Lays out all the columns, with each title on one line.
    pub(super) fn lay_out(&mut self) {
        self.lay_out_with(1);
    }

    /// Breaks the titles as far as it takes to fit a width. False if that is not enough.
    pub(super) fn fit(&mut self, width: usize) -> bool {
        (1..=MOST_TITLE_LINES).any(|lines| {
            self.lay_out_with(lines);
            self.width() <= width
        })
    }

    /// Leaves out columns until the rest fits: first the counts and then the figures that nobody asked for.
    pub(super) fn leave_out_past(&mut self, width: usize) {
        while self.width() > width {
            let optional = self.shown.iter().map(|shown| &self.columns[shown.position]).enumerate();
            let optional = optional.filter(|(_, column)| column.part >= Part::Count).collect_vec();
            let need = |&&(index, column): &&(usize, &Column)| {
                (column.is_asked_for, column.part != Part::Count && !column.is_asked_for, Reverse(index))
            };
            let Some(&(least_needed, _)) = optional.iter().min_by_key(need).filter(|_| optional.len() > 1) else {
                break;
            };
            self.shown.remove(least_needed);
        }
    }

    pub(super) fn columns_left_out(&self) -> usize {
        self.columns.len() - self.shown.len()
    }

    fn lay_out_with(&mut self, title_lines: usize) {
        let shown = |(position, column): (usize, &Column)| {
            let title = column.title_lines(title_lines);
            let width = title.iter().map(|line| width_of(line)).fold(column.cell_width, usize::max);
            Shown { position, title, width }
        };
        self.shown = self.columns.iter().enumerate().ordered_by_key(|(_, column)| column.part).map(shown).collect();
        self.has_grown = false;
    }

    fn width(&self) -> usize {
        self.shown.iter().map(|shown| shown.width + GAP).sum::<usize>().saturating_sub(GAP)
    }

    /// Gives the number of lines that they take.
    pub(super) fn write_titles(&self, page: &mut Page) -> usize {
        let lines = self.shown.iter().map(|shown| shown.title.len()).max().unwrap_or(0);
        for from_bottom in (0..lines).rev() {
            self.write_cells(page, |shown| {
                (Tone::Faint, shown.title.iter().nth_back(from_bottom).map_or("", |line| line))
            });
        }
        lines
    }

    pub(super) fn write_line(&self, page: &mut Page, line: &Line) {
        self.write_cells(page, |shown| {
            let cell = line.cells.get(shown.position).filter(|cell| !cell.is_empty()).map_or(NO_ROW, String::as_str);
            match self.columns[shown.position].part {
                Part::Time => (Tone::Faint, cell),
                Part::Place => (Tone::Name, cell),
                Part::Count | Part::Remark => (Tone::Plain, cell),
                Part::Divider => (Tone::Faint, DIVIDER),
                Part::Figure => (Tone::Heading, cell),
            }
        });
    }

    fn write_cells<'a>(&'a self, page: &mut Page, cell_of: impl Fn(&'a Shown) -> (Tone, &'a str)) {
        let mut start = 0;
        for shown in &self.shown {
            let (tone, cell) = cell_of(shown);
            let is_text = matches!(self.columns[shown.position].part, Part::Place | Part::Remark);
            page.pad_to(if is_text { start } else { start + shown.width - width_of(cell) }).put(tone, cell);
            start += shown.width + GAP;
        }
        page.end();
    }
}
