//! Finds the bottleneck of a top-down tree, or the reason that its shares name none.

use super::basis::Fingerprint;
use super::node_facts::OF_PARENT;
use super::tree::{Node, Tree};
use super::value::Value;
use crate::order::Order;

/// Two shares that are nearer than this do not tell which matters more.
const TOO_CLOSE: f64 = 0.05;
/// Counts that are read a moment apart can put a share this far outside 0 to 1.
const SHARE_SLACK: f64 = 0.02;
/// Level 1 splits all slots, so its sum is no further than this from 1.
const LEVEL_ONE_SLACK: f64 = 0.05;
/// Level 2 splits each share of level 1, but from other events, which often take turns with those.
const LEVEL_TWO_SLACK: f64 = 0.1;

/// The way down a tree that follows the largest share past its threshold.
pub(crate) struct Verdict<'a> {
    /// Where it ends; none if it cannot start.
    pub bottleneck: Option<&'a Node>,
    /// Why it goes no further.
    pub ending: Ending<'a>,
}

pub(crate) enum Ending<'a> {
    /// No share of the next level is known to be past its threshold.
    NothingHigh,
    Tie([&'a Node; 2]),
    Doubt(Doubt<'a>),
}

/// Why the shares of one level cannot be ranked.
pub(crate) enum Doubt<'a> {
    /// This share is outside 0 to 1.
    Impossible(&'a Node),
    /// Level 1 has this sum.
    Unclosed(f64),
    /// No work was retired, so some event does not count.
    NothingRetired(&'a Node),
    /// The children of this node have another sum.
    Contradicted(&'a Node, f64),
    /// This much is in shares that have no value, of which one could be the largest.
    Unknown(f64),
}

impl<'a> Verdict<'a> {
    pub(crate) fn of(roots: &'a [Node]) -> Self {
        let mut bottleneck = None;
        loop {
            let level = Level::new(bottleneck, bottleneck.map_or(roots, Node::children));
            match level.leader() {
                Ok(leader) => bottleneck = Some(leader),
                Err(ending) => return Self { bottleneck, ending },
            }
        }
    }

    /// The nodes to look into next: two that tie, or else the bottleneck.
    pub(crate) fn suspects(&self) -> Vec<&'a Node> {
        match self.ending {
            Ending::Tie(nodes) => nodes.to_vec(),
            _ => self.bottleneck.into_iter().collect(),
        }
    }
}

/// Applies our thresholds where the vendor has none, and marks the bottleneck. The values are nodes of one scope.
pub(super) fn judge(nodes: &mut [&mut Value]) {
    nodes.order_by_key(|value| value.node.as_ref().map(|node| node.level));
    for index in 0..nodes.len() {
        let Some(facts) = nodes[index].node.clone() else { continue };
        let Some(threshold) = facts.fallback_threshold else { continue };
        let is_parent_high = match facts.parent {
            Some(parent) => nodes.iter().find(|other| other.name == parent).and_then(|other| other.is_past_threshold),
            None => Some(true),
        };
        nodes[index].is_past_threshold = if nodes[index].number > threshold { is_parent_high } else { Some(false) };
    }
    let tree = Tree::of(None, &nodes.iter().map(|value| &**value).collect::<Vec<_>>());
    let bottleneck = Verdict::of(&tree.roots).bottleneck;
    for value in nodes {
        value.is_bottleneck = bottleneck.is_some_and(|node| node.value().name == value.name);
    }
}

/// The children of one node, or level 1, without those that overlap their siblings.
struct Level<'a> {
    parent: Option<&'a Node>,
    /// The largest first.
    nodes: Vec<&'a Node>,
}

impl<'a> Level<'a> {
    fn new(parent: Option<&'a Node>, nodes: &'a [Node]) -> Self {
        Self { parent, nodes: nodes.iter().filter(|node| !node.facts().overlaps).collect() }
    }

    fn sum(&self) -> f64 {
        self.nodes.iter().map(|node| node.share()).sum()
    }

    /// Whether every node that the table has on this level has a value.
    fn is_complete(&self) -> bool {
        let in_table = match self.parent {
            Some(parent) => parent.facts().parts,
            None => self.nodes.first().map_or(0, |root| root.facts().roots),
        };
        self.nodes.len() >= in_table
    }

    /// The node that the way goes on with.
    fn leader(&self) -> Result<&'a Node, Ending<'a>> {
        if let Some(doubt) = self.impossibility() {
            return Err(Ending::Doubt(doubt));
        }
        let mut high = self.nodes.iter().copied().filter(|node| node.value().is_past_threshold == Some(true));
        let first = high.next().ok_or(Ending::NothingHigh)?;
        if let Some(doubt) = self.contradiction(first).or_else(|| self.unknown_rival(first)) {
            return Err(Ending::Doubt(doubt));
        }
        match high.next() {
            Some(second) if first.share() - second.share() < TOO_CLOSE => Err(Ending::Tie([first, second])),
            _ => Ok(first),
        }
    }

    fn impossibility(&self) -> Option<Doubt<'a>> {
        if let Some(node) = self.nodes.iter().find(|node| !is_possible_share(node.share())) {
            return Some(Doubt::Impossible(node));
        }
        if self.parent.is_some() || self.nodes.is_empty() {
            return None;
        }
        if !level_one_closes(self.sum(), self.is_complete()) {
            return Some(Doubt::Unclosed(self.sum()));
        }
        // A share that perf printed has no events behind it, and may only be rounded to 0.
        let is_counted_as_zero = |node: &Node| node.share() == 0.0 && node.value().events != Fingerprint::default();
        let idle = self.nodes.iter().find(|node| node.facts().is_retiring && is_counted_as_zero(node));
        idle.map(|node| Doubt::NothingRetired(node))
    }

    /// A node of level 1 whose children disagree with it, where that could change which node leads.
    fn contradiction(&self, leader: &Node) -> Option<Doubt<'a>> {
        if self.parent.is_some() {
            return None;
        }
        self.nodes.iter().find_map(|&node| {
            let parts = Level::new(Some(node), node.children());
            if parts.nodes.is_empty() || parts.nodes.iter().any(|part| part.facts().share_of != node.facts().share_of) {
                return None;
            }
            let excess = parts.sum() - node.share();
            let disagrees = excess > LEVEL_TWO_SLACK || parts.is_complete() && -excess > LEVEL_TWO_SLACK;
            let matters = std::ptr::eq(node, leader) || excess > 0.0 && leader.share() - parts.sum() < TOO_CLOSE;
            (disagrees && matters).then(|| Doubt::Contradicted(node, parts.sum()))
        })
    }

    fn unknown_rival(&self, leader: &Node) -> Option<Doubt<'a>> {
        let whole = match self.parent {
            Some(parent) if leader.facts().share_of != OF_PARENT => parent.share(),
            _ => 1.0,
        };
        let unknown = whole - self.sum();
        (!self.is_complete() && unknown >= leader.share()).then_some(Doubt::Unknown(unknown))
    }
}

pub(super) fn is_possible_share(share: f64) -> bool {
    (-SHARE_SLACK..=1.0 + SHARE_SLACK).contains(&share)
}

/// Whether shares of level 1 can have this sum, given whether they are all of them.
pub(super) fn level_one_closes(sum: f64, is_complete: bool) -> bool {
    sum <= 1.0 + LEVEL_ONE_SLACK && (!is_complete || sum >= 1.0 - LEVEL_ONE_SLACK)
}
