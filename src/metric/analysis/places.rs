//! Makes the view of each place in each set of modes.
//!
//! A view takes kilobytes, and a sample can have 100,000 threads. So only the views of the whole machine are kept, and
//! that of a part is made each time that it is needed.

use std::rc::Rc;
use std::sync::Arc;

use indexmap::{IndexMap, IndexSet};
use rustc_hash::FxBuildHasher;

use super::operands::Matcher;
use super::views::{Analysis, Source, View, Viewpoint};
use crate::event::Modes;
use crate::metric::evaluate::{Evaluation, OperandCounts};
use crate::metric::extent::Extent;
use crate::metric::figure::FigureId;
use crate::record::Place;

impl<'a> Analysis<'a> {
    /// In each set of modes, the wholes come before the parts. Cgroups can nest, so each is a whole to itself.
    pub(super) fn find_viewpoints(&self) -> Vec<Viewpoint<'a>> {
        let places: IndexSet<_, FxBuildHasher> =
            self.rows.places().chain(self.printed_shares.keys().copied()).collect();
        let mut wholes: IndexMap<Arc<Place>, Vec<_>, FxBuildHasher> = IndexMap::default();
        for &place in &places {
            let parts = wholes.entry(Arc::new(place.whole())).or_default();
            if place.is_part() && !self.rows.sample.is_cut {
                parts.push(place);
            }
        }
        if wholes.is_empty() {
            // A metric may need nothing but the time.
            let region = self.rows.sample.rows.first().and_then(|row| row.place.region.clone());
            wholes.insert(Arc::new(Place { region, ..Place::default() }), Vec::new());
        }
        let mut viewpoints = Vec::new();
        for &modes in &self.modes {
            for (whole, parts) in &wholes {
                let counts = self.matcher(modes).counts_of_whole(whole, parts);
                viewpoints.push(Viewpoint::Whole(self.new_view(whole, None, modes, counts)));
            }
            let parts = places.iter().filter(|place| place.is_part());
            viewpoints.extend(parts.map(|&place| Viewpoint::Part { place, modes }));
        }
        viewpoints
    }

    pub(super) fn view_from(&self, viewpoint: &Viewpoint<'a>) -> Rc<View<'a>> {
        match *viewpoint {
            Viewpoint::Whole(ref view) => Rc::clone(view),
            Viewpoint::Part { place, modes } => {
                let cpus = (!place.is_thread()).then_some(place.as_ref());
                self.new_view(place, cpus, modes, self.matcher(modes).counts_in(place))
            }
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

    fn new_view(
        &self,
        place: &Arc<Place>,
        part: Option<&'a Place>,
        modes: Modes,
        counts: OperandCounts,
    ) -> Rc<View<'a>> {
        let mut evaluation = Evaluation::new(self.set, &self.setting.constants, counts, self.rows.sample.elapsed);
        evaluation.extent = Extent { part, chosen_cpus: self.rows.sample.run.chosen_cpus() };
        if let Some(shares) = self.printed_shares.get(place).filter(|_| modes == self.modes_of_shares()) {
            evaluation.printed.clone_from(shares);
        }
        Rc::new(View { place: Arc::clone(place), modes, evaluation })
    }

    fn matcher(&self, modes: Modes) -> Matcher<'_> {
        Matcher { rows: &self.rows, set: self.set, modes }
    }
}
