//! Times two pieces of work against each other.

use std::hint::black_box;
use std::time::Instant;

const ROUNDS: usize = 101;

/// Prints the cells of a row for docs/performance.md: the median nanoseconds of one step on each side, and their ratio.
///
/// Each closure does `steps` steps. They take turns, so that a busy spell hits both.
pub(crate) fn side_by_side<A, B>(work: &str, steps: usize, mut ours: impl FnMut() -> A, mut theirs: impl FnMut() -> B) {
    let (mut our_times, mut their_times) = (Vec::new(), Vec::new());
    for _ in 0..ROUNDS {
        our_times.push(nanoseconds(&mut ours) / steps as f64);
        their_times.push(nanoseconds(&mut theirs) / steps as f64);
    }
    let (ours, theirs) = (median(our_times), median(their_times));
    println!("{work}\t{ours:.0}\t{theirs:.0}\t{:.2}", ours / theirs);
}

fn nanoseconds<T>(work: &mut impl FnMut() -> T) -> f64 {
    let start = Instant::now();
    black_box(work());
    start.elapsed().as_nanos() as f64
}

fn median(mut times: Vec<f64>) -> f64 {
    times.sort_by(f64::total_cmp);
    times[times.len() / 2]
}
