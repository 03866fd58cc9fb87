//! The top-down trees of a sample, and the events that lead from a bottleneck to the code.

use std::collections::HashMap;

use indexmap::IndexMap;
use itertools::Itertools;

use super::views::Analysis;
use crate::encode;
use crate::event::{Event, Style};
use crate::machine::Pmu;
use crate::metric::tree::Tree;
use crate::metric::value::Value;

impl Analysis<'_> {
    /// One for each scope in which some node of level 1 has a value. `values` are those that `values` gave.
    pub(crate) fn trees<'v>(&self, values: impl IntoIterator<Item = &'v Value>) -> Vec<Tree> {
        let mut nodes_by_scope: IndexMap<_, Vec<_>> = IndexMap::new();
        for value in values.into_iter().filter(|value| value.node.is_some()) {
            nodes_by_scope.entry(&value.scope).or_default().push(value);
        }
        let mut trees: Vec<_> = nodes_by_scope.iter().map(|(&scope, nodes)| Tree::of(scope.clone(), nodes)).collect();
        trees.retain(|tree| !tree.roots.is_empty());

        let is_only_tree = trees.len() == 1;
        let mut core_of_scope = HashMap::new();
        for (viewpoint, core) in self.viewpoints.iter().cartesian_product(self.target.cores()) {
            let (place, privilege) = viewpoint.place_and_privilege();
            if is_only_tree || place.part.is_none() {
                let scope = self.scope(place, privilege, self.target.is_hybrid().then(|| core.name()));
                core_of_scope.entry(scope).or_insert(core);
            }
        }
        for tree in &mut trees {
            if let Some(core) = core_of_scope.get(&tree.scope) {
                tree.time_share = self.residency.time_share(core.name());
                tree.events_to_sample = Some(self.events_to_sample(tree, core));
            }
        }
        trees
    }

    /// Those of the bottleneck, or of the nearest node above it that has any. Cycles show where the time goes.
    fn events_to_sample(&self, tree: &Tree, core: &Pmu) -> String {
        let (way, _) = tree.way_down();
        let names = way.iter().rev().map(|node| &node.facts().sample_with).find(|names| !names.is_empty());
        let events = names.into_iter().flatten().flat_map(|name| encode::resolve(self.target, name).events);
        let events = events.filter(|event| event.pmu.name() == core.name()).map(for_sampling).join(",");
        if events.is_empty() { "cycles".to_owned() } else { events }
    }
}

/// A precise sample names the instruction that caused the event, and not a later one. With `:P`, perf takes the most
/// precision that the machine offers, which can be none.
fn for_sampling(mut event: Event) -> String {
    event.label = event.name().map(str::to_owned);
    if event.pmu.model().is_intel() {
        event.modifiers = event.modifiers.with("P");
    }
    event.perf(Style::Terms)
}
