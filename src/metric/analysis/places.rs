//! Makes the view of each place at each privilege level.
//!
//! A view takes kilobytes, and a sample can have 100,000 threads. So only the views of the whole machine are kept, and
//! that of a part is made each time that it is needed.

use std::collections::HashSet;
use std::rc::Rc;

use super::operands::Matcher;
use super::views::{Analysis, Source, View, Viewpoint};
use crate::metric::evaluate::{Evaluation, OperandCounts};
use crate::metric::event::Privilege;
use crate::metric::figure::FigureId;
use crate::sample::Location;

impl<'a> Analysis<'a> {
    /// At each privilege level the sums come before the places. Those that have only printed shares come last.
    pub(super) fn find_viewpoints(&self) -> Vec<Viewpoint<'a>> {
        // The shares that perf printed go to the first view of their place.
        let mut awaiting_shares: HashSet<&Location> = self.printed_shares.keys().copied().collect();
        let mut viewpoints = Vec::new();
        for &privilege in &self.privileges {
            let mut totals = self.matcher(privilege).totals();
            if self.rows.places().next().is_none() {
                // A metric may need nothing but the time.
                totals.push((Location::default(), OperandCounts::new()));
            }
            for (place, counts) in totals {
                let has_shares = awaiting_shares.remove(&place);
                viewpoints.push(Viewpoint::Whole(self.new_view(place, privilege, counts, has_shares)));
            }
            for place in self.rows.places() {
                viewpoints.push(self.viewpoint_of(place, privilege, awaiting_shares.remove(place)));
            }
        }
        for &place in self.printed_shares.keys().filter(|&&place| awaiting_shares.contains(place)) {
            viewpoints.push(self.viewpoint_of(place, self.privileges[0], true));
        }
        viewpoints
    }

    pub(super) fn view_from(&self, viewpoint: &Viewpoint<'a>) -> Rc<View<'a>> {
        match *viewpoint {
            Viewpoint::Whole(ref view) => Rc::clone(view),
            Viewpoint::Part { place, privilege, has_shares } => self.view_of(place, privilege, has_shares),
        }
    }

    /// Whether a figure has a value in some place.
    pub(super) fn has_value(&self, figure: FigureId) -> bool {
        self.sources()[figure.index()] != Source::None
    }

    /// Whether in some place its value comes from a formula, and not from a share that perf printed.
    pub(super) fn is_worked_out(&self, figure: FigureId) -> bool {
        self.sources()[figure.index()] == Source::Formula
    }

    /// For each figure, the best source that it has in any view.
    fn sources(&self) -> &[Source] {
        self.sources.get_or_init(|| {
            let mut sources = vec![Source::None; self.set.figures().len()];
            for viewpoint in &self.viewpoints {
                let view = self.view_from(viewpoint);
                for ((figure, _), source) in self.set.figures().zip(&mut sources) {
                    if *source != Source::Formula
                        && let Ok(result) = view.evaluation.result(figure)
                    {
                        *source = if result.formula_index.is_some() { Source::Formula } else { Source::Printed };
                    }
                }
            }
            sources
        })
    }

    fn viewpoint_of(&self, place: &'a Location, privilege: Privilege, has_shares: bool) -> Viewpoint<'a> {
        if place.part.is_some() {
            Viewpoint::Part { place, privilege, has_shares }
        } else {
            Viewpoint::Whole(self.view_of(place, privilege, has_shares))
        }
    }

    fn view_of(&self, place: &Location, privilege: Privilege, has_shares: bool) -> Rc<View<'a>> {
        self.new_view(place.clone(), privilege, self.matcher(privilege).counts_in(place), has_shares)
    }

    fn new_view(&self, place: Location, privilege: Privilege, counts: OperandCounts, has_shares: bool) -> Rc<View<'a>> {
        let mut evaluation = Evaluation::new(self.set, &self.constants, counts, self.rows.sample.elapsed);
        if has_shares {
            evaluation.printed.clone_from(&self.printed_shares[&place]);
        }
        Rc::new(View { place, privilege, evaluation })
    }

    fn matcher(&self, privilege: Privilege) -> Matcher<'_> {
        Matcher { rows: &self.rows, set: self.set, residency: &self.residency, privilege }
    }
}
