//! Two runs side by side.

use serde::Serialize;

use super::output::{CsvRows, JsonLines, Render};
use super::page::{Page, Tone};
use super::units;
use crate::diagnostic::Diagnostic;
use crate::metric::Kind;
use crate::report::{Change, Comparison};

const INDENT: usize = 2;

pub(super) struct Changes<'a> {
    pub comparison: &'a Comparison,
    /// Those of the two files.
    pub names: [&'a str; 2],
    pub cpu: &'a str,
    pub diagnostics: &'a [Diagnostic],
}

#[derive(Serialize)]
#[serde(tag = "kind", rename = "change")]
struct ChangeJson<'a> {
    name: &'a str,
    scope: Option<&'a str>,
    before: Option<serde_json::Number>,
    after: Option<serde_json::Number>,
    unit: &'a str,
    within_spread: Option<bool>,
}

impl Changes<'_> {
    fn all(&self) -> impl Iterator<Item = &Change> {
        self.comparison.figures.iter().chain(&self.comparison.counts)
    }
}

/// A share changes by points, and anything else by a percentage of what it was.
fn difference(change: &Change) -> String {
    match change.kind {
        _ if change.after == change.before => "same".to_owned(),
        Kind::Share => format!("{:+.1} points", 100.0 * (change.after - change.before)),
        _ if change.before == 0.0 => "from 0".to_owned(),
        _ => format!("{:+.1}%", 100.0 * (change.after - change.before) / change.before.abs()),
    }
}

fn cells(change: &Change) -> Vec<(Tone, String)> {
    let amount = |number| {
        let (number, unit) = units::figure(change.kind, number, &change.unit);
        // A figure's name says what a longer unit would.
        match unit.len() {
            _ if unit == "%" => number + "%",
            1..=4 => format!("{number} {unit}"),
            _ => number,
        }
    };
    let is_chance = change.is_within_spread == Some(true) && change.after != change.before;
    vec![
        (Tone::Faint, change.scope.clone().unwrap_or_default()),
        (Tone::Name, change.name.clone()),
        (Tone::Plain, amount(change.before)),
        (Tone::Plain, amount(change.after)),
        (if is_chance { Tone::Faint } else { Tone::Heading }, difference(change)),
        (Tone::Faint, if is_chance { "within the spread" } else { "" }.to_owned()),
    ]
}

impl Render for Changes<'_> {
    const COLUMNS: &'static [&'static str] = &["kind", "name", "scope", "before", "after", "unit", "within_spread"];

    fn text(&self, page: &mut Page) {
        page.wrap(Tone::Heading, &format!("From {} to {} on {}", self.names[0], self.names[1], self.cpu));
        for (title, changes) in [("Figures", &self.comparison.figures), ("Counts", &self.comparison.counts)] {
            if !changes.is_empty() {
                page.end().line(Tone::Heading, title);
                page.table(INDENT, &["", "", ">before", ">after", ">change", ""], changes.iter().map(cells));
            }
        }
        if !self.diagnostics.is_empty() {
            page.end();
        }
    }

    fn json(&self, lines: &mut JsonLines) {
        for change in self.all() {
            lines.push(&ChangeJson {
                name: &change.name,
                scope: change.scope.as_deref(),
                before: units::json_number(change.before),
                after: units::json_number(change.after),
                unit: &change.unit,
                within_spread: change.is_within_spread,
            });
        }
    }

    fn csv(&self, rows: &mut CsvRows) {
        for change in self.all() {
            let (before, after) = (change.before.to_string(), change.after.to_string());
            let within_spread = change.is_within_spread.map(|is_within| is_within.to_string()).unwrap_or_default();
            rows.push([
                "change",
                &change.name,
                change.scope.as_deref().unwrap_or_default(),
                &before,
                &after,
                &change.unit,
                &within_spread,
            ]);
        }
    }

    fn diagnostics(&self) -> &[Diagnostic] {
        self.diagnostics
    }
}
