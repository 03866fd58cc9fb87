//! Works out how far figures move when their counts move by their own spreads, one event at a time.

use std::collections::HashMap;

use indexmap::IndexMap;

use crate::diagnostic::{Code, Diagnostic};
use crate::metric::Value;
use crate::record::{Place, Sample};

/// Each event takes an analysis of all counts, so a run with more gets no spread for its figures.
const MAX_COUNTS: usize = 1 << 9;

/// Does nothing unless the sample is the mean of several runs. Gives a note if it is too large.
pub(super) fn add_standard_errors(
    values: &mut [Value],
    sample: &Sample,
    analyse: impl Fn(&Sample) -> Vec<Value>,
) -> Option<Diagnostic> {
    if values.is_empty() || sample.rows.iter().all(|row| row.spread_percent.is_none()) {
        return None;
    }
    if sample.rows.len() > MAX_COUNTS {
        let message = format!(
            "the run has more than the limit of {MAX_COUNTS} counts for working out the spread of figures, so only \
             the counts are held against their spread"
        );
        return Some(Diagnostic::note(Code::TooLong, message));
    }
    // Each figure's own number, and the sum of the squares of its moves.
    let mut moves: HashMap<_, _> = values.iter().map(|value| (value.key(), (value.number, 0.0))).collect();
    let mut add = |moved: &Sample, is_for: &dyn Fn(&Place) -> bool| {
        for value in analyse(moved).into_iter().filter(|value| is_for(&value.place)) {
            if let Some((number, squares)) = moves.get_mut(&value.key()) {
                *squares += f64::powi(value.number - *number, 2);
            }
        }
    };
    for errors in errors_by_event(sample) {
        // No figure of a part sees another's counts, so all parts can move at once.
        if errors.iter().any(|&(row, _)| sample.rows[row].place.is_part()) {
            add(&moved_by(sample, &errors), &Place::is_part);
        }
        add(&moved_by(sample, &as_one_sum(sample, &errors)), &|place| !place.is_part());
    }
    if let Some(percent) = sample.elapsed_spread_percent {
        let longer = |seconds: f64| seconds * (1.0 + percent / 100.0);
        let mut moved = sample.clone();
        moved.elapsed = moved.elapsed.map(longer);
        for row in &mut moved.rows {
            row.seconds = row.seconds.map(longer);
        }
        add(&moved, &|_| true);
    }
    for value in values {
        value.standard_error = moves.get(&value.key()).map(|(_, squares)| squares.sqrt());
    }
    None
}

/// The positions of some rows, each with the standard error of its amount.
type Errors = Vec<(usize, f64)>;

/// An event that a place has counted in several groups stands for several.
fn errors_by_event(sample: &Sample) -> impl Iterator<Item = Errors> {
    let (mut seen, mut by_event) = (HashMap::<_, usize>::new(), IndexMap::<_, Errors>::new());
    for (position, row) in sample.rows.iter().enumerate() {
        let times = seen.entry((row.column, &row.place)).or_default();
        *times += 1;
        if let Some((amount, percent)) = row.amount().zip(row.spread_percent) {
            by_event.entry((row.column, *times)).or_default().push((position, amount * percent / 100.0));
        }
    }
    by_event.into_values()
}

/// Scales the errors of each whole's parts, so that they add up to the error of their sum.
fn as_one_sum(sample: &Sample, errors: &Errors) -> Errors {
    let sum_of = |row: usize| (sample.rows[row].place.whole(), sample.rows[row].place.is_part());
    let mut sums = HashMap::<_, (f64, f64)>::new();
    for &(row, error) in errors {
        let (plain, of_squares) = sums.entry(sum_of(row)).or_default();
        *plain += error;
        *of_squares += error * error;
    }
    let scaled = |&(row, error): &(usize, f64)| {
        let (plain, of_squares) = sums[&sum_of(row)];
        (row, if plain == 0.0 { 0.0 } else { error * of_squares.sqrt() / plain })
    };
    errors.iter().map(scaled).collect()
}

fn moved_by(sample: &Sample, errors: &Errors) -> Sample {
    let mut moved = sample.clone();
    for &(row, error) in errors {
        moved.rows[row].set_amount(sample.rows[row].amount().unwrap_or_default() + error);
    }
    moved
}
