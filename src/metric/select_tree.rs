//! The nodes that `topdown`, `topdown:LEVEL` and `topdown:NODE` stand for.

use itertools::Itertools;

use super::bind::CoreType;
use super::figure::FigureId;
use super::node_facts::{MAX_LEVEL, is_node_named};
use super::select::{Obstacle, Selection, Selector, metrics_named};
use crate::catalog::{Metric, Recipe};
use crate::diagnostic::{Code, Diagnostic, did_you_mean};
use crate::order::Order;

/// Level 2 tells memory from the core, and still fits one group on recent CPUs.
const USUAL_LEVEL: usize = 2;

/// A node of one core type's tree.
struct TableNode {
    core: CoreType,
    metric: Metric,
    /// The nearest first.
    ancestors: Vec<Metric>,
}

impl Selector {
    /// `part` is what follows the colon, if there is one.
    pub(super) fn select_tree(&mut self, recipe: &Recipe, part: Option<&str>, obstacle: Obstacle) -> Selection {
        let nodes = self.table_nodes();
        if nodes.is_empty() {
            let title = self.binder.target.cpu_model().title();
            let message = format!("the table for {title} has no top-down metrics, so there is no tree");
            let help = "the nearest figures that this CPU has are given instead";
            let mut fallback = self.select_recipe(recipe, obstacle);
            fallback.diagnostics.insert(0, Diagnostic::warning(Code::NoTopDown, message).with_help(help));
            return fallback;
        }
        match part.map_or(Ok(USUAL_LEVEL), str::parse) {
            Ok(level @ 1..=MAX_LEVEL) => self.select_levels(&nodes, level),
            Ok(_) => Selection::of_error(Diagnostic::error(
                Code::Usage,
                format!("top-down's levels go from 1 to {MAX_LEVEL} at most"),
            )),
            Err(_) => self.select_branch(&nodes, part.unwrap_or_default()),
        }
    }

    /// Every node that the target has the events for.
    pub(super) fn add_tree(&mut self) -> Vec<FigureId> {
        let nodes = self.table_nodes();
        if nodes.is_empty() { Vec::new() } else { self.select_levels(&nodes, MAX_LEVEL).figures }
    }

    fn table_nodes(&mut self) -> Vec<TableNode> {
        let (vendor_metrics, binder) = self.vendor_metrics();
        let mut nodes = Vec::new();
        for core in CoreType::all(&binder.target) {
            let table = vendor_metrics.node_table(&binder.target, core);
            nodes.extend(table.nodes().map(|(metric, ancestors)| TableNode { core, metric, ancestors }));
        }
        nodes.order_by_key(|node| node.ancestors.len());
        nodes
    }

    fn select_nodes<'n>(&mut self, nodes: impl Iterator<Item = &'n TableNode>) -> Selection {
        self.select_on_cores("topdown", &nodes.map(|node| (node.metric, node.core)).collect_vec())
    }

    fn select_levels(&mut self, nodes: &[TableNode], deepest: usize) -> Selection {
        let selection = self.select_nodes(nodes.iter().filter(|node| node.ancestors.len() < deepest));
        Selection { of_levels: selection.figures.clone(), ..selection }
    }

    /// Level 1, the children of each node on the way down to the named one, its own children, and its details.
    fn select_branch(&mut self, nodes: &[TableNode], name: &str) -> Selection {
        let named = nodes.iter().filter(|node| is_node_named(node.metric, name)).collect_vec();
        if named.is_empty() {
            let title = self.binder.target.cpu_model().title();
            let error =
                Diagnostic::error(Code::UnknownMetric, format!("the top-down tree of {title} has no node `{name}`"));
            let names = nodes.iter().map(|node| node.metric.name()).unique().collect_vec();
            return Selection::of_error(error.with_help(did_you_mean(name, names)));
        }
        let is_on_branch = |node: &&TableNode| match node.ancestors.first() {
            Some(parent) => named
                .iter()
                .any(|end| end.core == node.core && (end.metric == *parent || end.ancestors.contains(parent))),
            None => true,
        };
        let mut selections = vec![self.select_nodes(nodes.iter().filter(is_on_branch))];
        for node in named {
            let (vendor_metrics, binder) = self.vendor_metrics();
            let facts = vendor_metrics.node_table(&binder.target, node.core).facts(node.metric);
            for group in facts.into_iter().flat_map(|facts| facts.details) {
                selections.push(self.select_metrics(group, &metrics_named(&self.binder.target, group)));
            }
        }
        Selection::merged(&selections)
    }
}
