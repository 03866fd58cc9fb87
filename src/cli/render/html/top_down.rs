//! The top-down tree as bars, and its first level for each place.

use itertools::Itertools;

use super::markup::{COLOURS, Row, Text, amount, group, left_out, legend};
use super::readings::is_whole;
use crate::cli::render::tree::{mark_of, next_steps, verdict_of};
use crate::metric::{Node, Tree, Value};
use crate::order::Ordered;
use crate::report::Report;

const MOST_PLACES: usize = 32;

/// A node of level 1 has one colour on every vendor's CPU.
pub(super) fn colour_of(root: &Value) -> &'static str {
    let position =
        ["backend", "speculation", "retiring", "frontend"].iter().position(|word| root.name().contains(word));
    COLOURS[position.unwrap_or(COLOURS.len() - 1)]
}

/// The trees of all that was watched, and then a bar for each place or region.
pub(super) fn trees(report: &Report) -> String {
    let is_of_whole = |tree: &&Tree| report.values.trees.len() == 1 || is_whole(report, tree.place());
    let (wholes, parts): (Vec<_>, Vec<_>) = report.values.trees.iter().partition(is_of_whole);
    wholes.into_iter().map(|tree| whole_tree(report, tree)).join("") + &first_levels(&parts)
}

fn whole_tree(report: &Report, tree: &Tree) -> String {
    let share = tree.time_share.map(|share| format!(", where it spent {:.0}% of its time", 100.0 * share));
    let heading = tree.scope.as_ref().map(|scope| format!("<h3>{}{}</h3>\n", Text(scope), share.unwrap_or_default()));
    let rows = tree.roots.iter().flat_map(|root| root.descendants().into_iter().map(|node| rows_of(node, root)));
    let step =
        |(purpose, command): (_, String)| format!("<p><small>{purpose}</small> <code>{}</code></p>\n", Text(&command));
    let steps = next_steps(&report.sample.run, tree).into_iter().map(step).join("");
    format!("{}<p>{}</p>\n{}{steps}", heading.unwrap_or_default(), Text(&verdict_of(tree)), group("rows tree", rows))
}

/// Where the counts end at the bottleneck, the nodes below it show what the next run would tell apart.
fn rows_of(node: &Node, root: &Node) -> String {
    let (value, facts) = (node.value(), node.facts());
    let colour = if value.is_bottleneck { "bottleneck" } else { colour_of(root.value()) };
    let (_, mark) = mark_of(value);
    let remark = &format!("of {}{}{mark}", facts.share_of, if mark.is_empty() { "" } else { " · " });
    let (number, bar) = (&amount(value.kind, value.number, value.unit), &[(colour, value.number)]);
    let mut rows = Row { name: value.name(), depth: facts.level - 1, number, bar, remark }.to_string();
    if value.is_bottleneck && node.children().is_empty() {
        for name in &facts.children {
            rows += &Row { name, depth: facts.level, number: "?", bar: &[], remark: "not measured" }.to_string();
        }
    }
    rows
}

fn first_levels(trees: &[&Tree]) -> String {
    if trees.is_empty() {
        return String::new();
    }
    let in_order = |tree: &Tree| {
        tree.roots
            .iter()
            .map(Node::value)
            .map(|root| (colour_of(root), root.number))
            .ordered_by_key(|&(colour, _)| colour)
            .collect_vec()
    };
    let rows = trees.iter().take(MOST_PLACES).map(|tree| {
        let bottleneck =
            tree.nodes().find(|node| node.is_bottleneck()).map(|node| format!("bottleneck: {}", node.value().name()));
        let name = tree.scope.as_deref().unwrap_or_default();
        Row { name, bar: &in_order(tree), remark: &bottleneck.unwrap_or_default(), ..Row::default() }.to_string()
    });
    let roots = trees.iter().flat_map(|tree| &tree.roots).map(|root| (colour_of(root.value()), root.value().name()));
    let (keys, rest) = (legend(roots.unique().ordered()), left_out(trees.len(), MOST_PLACES));
    format!("<h3>Level 1 side by side</h3>\n{}{keys}{rest}", group("rows stacked", rows))
}
