//! How much of a report a terminal shows. Files and pipes get all of it.

use itertools::Itertools;
use rustc_hash::FxHashSet;

use super::page::Page;
use crate::event::{CodeKey, Event};
use crate::metric::{Layout, Value};
use crate::record::Column;
use crate::report::Report;

/// What a terminal of 24 lines shows above the prompt.
pub(super) const SCREEN_LINES: usize = 23;
/// The heading and the title of the counts, each with a blank line.
const FRAME_LINES: usize = 4;

/// Whether a figure is given only because the counts of others happen to allow it.
pub(super) fn is_extra(figure: &Value) -> bool {
    figure.section.is_some() && figure.node.is_none() && !figure.is_named
}

#[derive(Default)]
pub(crate) struct Detail {
    pub(super) is_verbose: bool,
    /// The events that the user named.
    asked_for: FxHashSet<CodeKey>,
}

impl Detail {
    pub(crate) fn new(is_verbose: bool) -> Self {
        Self { is_verbose, asked_for: FxHashSet::default() }
    }

    pub(crate) fn ask_for(&mut self, events: &[Event]) {
        self.asked_for.extend(events.iter().map(|event| event.key().code));
    }

    /// Whether things are left out, so that the answer fits a screen.
    pub(super) fn is_brief(&self, page: &Page) -> bool {
        !page.is_saved() && !self.is_verbose
    }

    /// Whether the figures are the answer, and counts are shown only of the events that were asked for.
    pub(super) fn hides_counts(&self, page: &Page, report: &Report) -> bool {
        let has_tree = || report.values().iter().any(|value| value.node.is_some());
        // An interval in which nothing ran has no figures, and must not bring other columns.
        let has_figures = report.time().is_some() || report.values().iter().len() > 0;
        self.is_brief(page) && has_figures && (!report.sample.run.setup.metrics.is_empty() || has_tree())
    }

    /// Whether the figures that nobody asked for are left out, since they would push a tree off the screen.
    pub(super) fn makes_room_for_tree(&self, page: &Page, report: &Report) -> bool {
        self.is_brief(page) && !report.values.trees.is_empty() && !report.sample.run.setup.metrics.is_empty()
    }

    /// Whether the figures and the counts would fit a screen only without the titles of the figures' sections.
    /// Those of uncommon sections say what their figures are of, and must stay.
    pub(super) fn is_tight(&self, page: &Page, report: &Report) -> bool {
        if !self.is_brief(page) || self.hides_counts(page, report) {
            return false;
        }
        let sections = report.values().iter().map(|value| value.section).dedup().collect_vec();
        let lines = FRAME_LINES + report.values().iter().len() + report.sample.rows.len();
        sections.iter().flatten().all(|section| section.layout == Layout::Common)
            && lines <= SCREEN_LINES
            && lines + 2 * sections.len() > SCREEN_LINES + 1
    }

    pub(super) fn is_asked_for(&self, column: &Column) -> bool {
        column.key().is_some_and(|key| self.asked_for.contains(&key.code))
    }
}
