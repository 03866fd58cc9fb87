//! The top-down tree of some values.

use super::node_facts::NodeFacts;
use super::value::Value;
use crate::order::Order;
use crate::record::Place;

/// A node of the top-down tree, from [`Values::top_down`](crate::Values::top_down).
///
/// ```
/// use pmuevt::Node;
///
/// fn bottleneck(nodes: &[Node]) -> Option<&Node> {
///     nodes.iter().find_map(|node| if node.is_bottleneck() { Some(node) } else { bottleneck(node.children()) })
/// }
/// assert!(bottleneck(&[]).is_none());
/// ```
#[derive(Clone, Debug)]
pub struct Node {
    value: Value,
    children: Vec<Node>,
}

impl Node {
    /// Its name and its share, from 0 to 1 on every vendor.
    pub fn value(&self) -> &Value {
        &self.value
    }

    /// Those that have a value, the largest first. They need not add up to it.
    pub fn children(&self) -> &[Node] {
        &self.children
    }

    /// Whether it is where the way down ends that follows the largest share past its threshold.
    /// A tree has at most one such node. The way also ends above two shares that are within 5 points of each other,
    /// and above a level whose shares are impossible, contradict each other, or leave too much unknown.
    pub fn is_bottleneck(&self) -> bool {
        self.value.is_bottleneck
    }

    pub(crate) fn share(&self) -> f64 {
        self.value.number
    }

    pub(crate) fn facts(&self) -> &NodeFacts {
        self.value.node.as_deref().expect("only values with a place in the tree become nodes")
    }

    /// Itself, and all below it.
    pub(crate) fn descendants(&self) -> Vec<&Node> {
        std::iter::once(self).chain(self.children.iter().flat_map(Self::descendants)).collect()
    }
}

/// The tree of one core type in one place.
#[derive(Clone, Debug)]
pub(crate) struct Tree {
    pub scope: Option<String>,
    pub roots: Vec<Node>,
    /// On a hybrid, the share of a program's time that it spent on this core type.
    pub time_share: Option<f64>,
    /// What to give `perf record -e` to find the code behind the bottleneck. Only a whole run's tree has it.
    pub events_to_sample: Option<String>,
}

impl Tree {
    /// From the values of one scope. A node that lacks one of its ancestors is left out.
    pub(super) fn of(scope: Option<String>, values: &[&Value]) -> Self {
        Self { scope, roots: children_of(None, values), time_share: None, events_to_sample: None }
    }

    /// A report has no tree without a root.
    pub(crate) fn place(&self) -> &Place {
        &self.roots[0].value.place
    }

    pub(crate) fn nodes(&self) -> impl Iterator<Item = &Node> {
        self.roots.iter().flat_map(Node::descendants)
    }
}

fn children_of(parent: Option<&str>, values: &[&Value]) -> Vec<Node> {
    let children = values.iter().filter(|value| value.node.as_ref().is_some_and(|node| node.parent == parent));
    let grow = |value: &&Value| Node { value: Value::clone(value), children: children_of(Some(&value.name), values) };
    let mut nodes: Vec<_> = children.map(grow).collect();
    nodes.order_by(|a, b| b.value.number.total_cmp(&a.value.number));
    nodes
}
