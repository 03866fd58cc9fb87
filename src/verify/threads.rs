//! Runs work on several CPUs at once, and finds the rate that they reach together.

use std::sync::atomic::{AtomicUsize, Ordering};
use std::thread;
use std::time::{Duration, Instant};

use itertools::Itertools;

use super::sizes::Sizes;
use crate::count::syscall::{Kernel, sys};
use crate::order::Order;
use crate::workload::Stopwatch;

/// Short enough to fit between two other programs' turns on a CPU.
const ROUND_TIME: Duration = Duration::from_millis(1);
/// Rounds go on for this long, unless three in a row differ by less than this share.
const MOST_TIME: Duration = Duration::from_millis(400);
const STEADY: f64 = 1e-4;
/// A round is of no use if other programs had more than this share of its time.
const MOST_LOST: f64 = 0.03;

/// One thread's place.
#[derive(Clone, Copy)]
pub(super) struct Worker {
    pub cpu: u32,
    pub sizes: Sizes,
}

/// Each call does some microseconds of work, and gives its bytes or operations.
pub(super) type Batch<'a> = Box<dyn FnMut() -> u64 + Send + 'a>;

/// One thread's part of a round.
struct Span {
    start: Instant,
    end: Instant,
    lost: Duration,
    amount: u64,
}

/// What all the threads did in a second, in each round that they had their CPUs for. The least comes first.
pub(super) fn rates(workers: &[Worker], mut batches: Vec<Batch>) -> Result<Vec<f64>, String> {
    let started = Instant::now();
    let mut rates: Vec<f64> = Vec::new();
    let is_steady = |rates: &[f64]| matches!(rates, [.., a, b, c] if (a - b).abs().max((b - c).abs()) <= STEADY * c);
    while started.elapsed() < MOST_TIME && !is_steady(&rates) {
        rates.extend(rate_of_round(workers, &mut batches)?);
    }
    if rates.is_empty() {
        return Err("other programs kept taking the CPUs".to_owned());
    }
    rates.order_by(f64::total_cmp);
    Ok(rates)
}

/// No thread starts its clock before all are at work, or stops before all have done enough.
fn rate_of_round(workers: &[Worker], batches: &mut [Batch]) -> Result<Option<f64>, String> {
    let (warming_up, working) = (AtomicUsize::new(workers.len()), AtomicUsize::new(workers.len()));
    let jobs = batches.iter_mut().map(|batch| (batch, Attendance(&warming_up), Attendance(&working)));
    let spans = on_each(workers, jobs.collect_vec(), |(batch, is_warming_up, is_working)| {
        batch();
        let mut stopwatch = Stopwatch::start();
        drop(is_warming_up);
        let mut amount = batch();
        while warming_up.load(Ordering::Relaxed) > 0 {
            stopwatch = Stopwatch::start();
            amount = batch();
        }
        while stopwatch.started.elapsed() < ROUND_TIME {
            amount += batch();
        }
        drop(is_working);
        while working.load(Ordering::Relaxed) > 0 {
            amount += batch();
        }
        Ok(Span { start: stopwatch.started, end: Instant::now(), lost: stopwatch.lost(), amount })
    })?;
    let times = spans.iter().flat_map(|span| [span.start, span.end]);
    let Some((start, end)) = times.minmax().into_option() else { return Ok(None) };
    let lost: Duration = spans.iter().map(|span| span.lost).sum();
    let amount: u64 = spans.iter().map(|span| span.amount).sum();
    let is_clean = lost <= (end - start).mul_f64(MOST_LOST * spans.len() as f64);
    Ok(is_clean.then(|| amount as f64 / (end - start).as_secs_f64()))
}

/// One thread's part in a count of threads. It leaves the count when dropped, even if the thread never starts.
struct Attendance<'a>(&'a AtomicUsize);

impl Drop for Attendance<'_> {
    fn drop(&mut self) {
        self.0.fetch_sub(1, Ordering::Relaxed);
    }
}

/// Does one job on each worker's CPU, all at once.
pub(super) fn on_each<J: Send, T: Send>(
    workers: &[Worker],
    jobs: impl IntoIterator<Item = J>,
    work: impl Fn(J) -> Result<T, String> + Sync,
) -> Result<Vec<T>, String> {
    thread::scope(|scope| {
        let start = |(worker, job): (&Worker, J)| {
            let (cpu, work) = (worker.cpu, &work);
            thread::Builder::new().spawn_scoped(scope, move || {
                sys::RunningKernel
                    .set_affinity(&[cpu])
                    .map_err(|errno| format!("CPU {cpu} cannot be used: {errno}"))?;
                work(job)
            })
        };
        let threads = workers.iter().zip(jobs).map(start).collect_vec();
        let mut results = Vec::new();
        for thread in threads {
            let thread = thread.map_err(|error| format!("a thread cannot be started: {error}"))?;
            results.push(thread.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic))?);
        }
        Ok(results)
    })
}
