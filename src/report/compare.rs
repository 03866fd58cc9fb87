//! Sets two runs side by side.

use indexmap::IndexMap;

use super::builder::Report;
use crate::diagnostic::{Code, Diagnostic, listed};
use crate::metric::Kind;

/// A difference of up to this many standard errors arises by chance about 19 times in 20.
const STANDARD_ERRORS: f64 = 2.0;

/// A time, a figure or a count that both runs have.
pub(crate) struct Change {
    pub name: String,
    pub scope: Option<String>,
    pub kind: Kind,
    pub unit: String,
    pub before: f64,
    pub after: f64,
    /// Whether repeated runs differ as much by themselves. None if neither run was repeated.
    pub is_within_spread: Option<bool>,
}

pub(crate) struct Comparison {
    /// The elapsed time, and then the figures.
    pub figures: Vec<Change>,
    pub counts: Vec<Change>,
    pub diagnostics: Vec<Diagnostic>,
}

/// One side of a change.
struct Measured<'a> {
    name: &'a str,
    kind: Kind,
    unit: &'a str,
    number: f64,
    standard_error: Option<f64>,
}

/// By what identifies them, and their scope.
type Side<'a> = IndexMap<(String, Option<String>), Measured<'a>>;

impl Comparison {
    pub(crate) fn of(before: &Report, after: &Report) -> Self {
        let (counts_before, counts_after) = (counts_of(before), counts_of(after));
        let figures = changes(&figures_of(before), &figures_of(after));
        let counts = changes(&counts_before, &counts_after);

        let mut diagnostics = Vec::new();
        for (side, other, word) in [(&counts_before, &counts_after, "first"), (&counts_after, &counts_before, "second")]
        {
            let alone: Vec<_> =
                side.iter().filter(|(key, _)| !other.contains_key(*key)).map(|(_, count)| count.name).collect();
            if !alone.is_empty() {
                let message = format!("only the {word} run counted {}", listed(alone, 4));
                diagnostics.push(Diagnostic::note(Code::MissingEvent, message));
            }
        }
        if figures.is_empty() && counts.is_empty() {
            diagnostics.insert(0, Diagnostic::error(Code::NoValue, "the two runs have nothing in common to compare"));
        } else if figures.iter().chain(&counts).all(|change| change.is_within_spread.is_none()) {
            let note = Diagnostic::note(Code::NoSpread, "each side is a single run, so a small change may be chance");
            diagnostics.push(note.with_help("count with -r 5, and each change is held against the spread of the runs"));
        }
        Self { figures, counts, diagnostics }
    }
}

fn figures_of(report: &Report) -> Side<'_> {
    let mut side = Side::new();
    if let Some(seconds) = report.sample.elapsed {
        let standard_error = report.sample.elapsed_spread_percent.map(|percent| seconds * percent / 100.0);
        let elapsed =
            Measured { name: "elapsed_seconds", kind: Kind::Other, unit: "s", number: seconds, standard_error };
        side.insert((elapsed.name.to_owned(), None), elapsed);
    }
    for figure in &report.figures {
        let value = &figure.value;
        let measured = Measured {
            name: value.name(),
            kind: value.kind,
            unit: value.unit,
            number: value.number,
            standard_error: figure.spread,
        };
        side.insert((value.name().to_owned(), value.scope.clone()), measured);
    }
    side
}

/// Two counts are compared if they have the same event, however it is spelt, in the same unit.
fn counts_of(report: &Report) -> Side<'_> {
    let mut side = Side::new();
    for (reading, details) in report.sample.readings.iter().zip(&report.details) {
        let Some(number) = reading.count.value() else { continue };
        let unit = reading.unit.as_deref().unwrap_or_default();
        let standard_error = reading.spread_percent.map(|percent| number * percent / 100.0);
        let kind = if unit.is_empty() { Kind::Events } else { Kind::Other };
        let key =
            (format!("{} {unit}", details.names.identity.as_deref().unwrap_or(&reading.event)), reading.place.label());
        side.entry(key).or_insert(Measured { name: &reading.event, kind, unit, number, standard_error });
    }
    side
}

fn changes(before: &Side, after: &Side) -> Vec<Change> {
    let mut changes = Vec::new();
    for (key, before) in before {
        let Some(after) = after.get(key) else { continue };
        let errors = [before.standard_error, after.standard_error].into_iter().flatten();
        let variance = errors.map(|error| error * error).reduce(|sum, square| sum + square);
        changes.push(Change {
            name: before.name.to_owned(),
            scope: key.1.clone(),
            kind: before.kind,
            unit: before.unit.to_owned(),
            before: before.number,
            after: after.number,
            is_within_spread: variance
                .map(|variance| (after.number - before.number).abs() <= STANDARD_ERRORS * variance.sqrt()),
        });
    }
    changes
}
