//! Measures the latency and the bandwidth of each level, and the most arithmetic, with no counters.

use itertools::Itertools;

use super::levels::{Latencies, Level, Rings};
use super::rig::checked_accumulators;
use super::sizes::Sizes;
use super::threads::{Batch, Worker, on_each, rates};
use super::watch::Watch;
use crate::count::syscall::{Kernel, sys};
use crate::diagnostic::{Code, Diagnostic, merge_by_cause};
use crate::machine::Host;
use crate::order::Order;
use crate::saved::{Peak, Peaks};
use crate::workload::{Arithmetic, Buffer, Operation, Precision, read, stream, update};

/// A thread looks at the clock after about so many bytes, or rounds of arithmetic.
const BATCH_BYTES: usize = 1 << 20;
const BATCH_ROUNDS: u64 = 20_000;
/// The latencies, three caches, three uses of DRAM and two precisions.
pub(super) const STEPS: usize = 9;

/// The CPUs that this thread may use, the first thread of each core first; and how many cores those are.
pub(super) fn usable_cpus(host: &Host) -> (Vec<u32>, usize) {
    let allowed = sys::RunningKernel.affinity();
    let is_first_thread = |cpu: &u32| {
        host.siblings_of(*cpu).unwrap_or_default().iter().all(|sibling| sibling >= cpu || !allowed.contains(sibling))
    };
    let (first, others): (Vec<_>, Vec<_>) = allowed.iter().copied().partition(is_first_thread);
    let cores = first.len();
    ([first, others].concat(), cores)
}

/// Adds the peaks of some CPUs that all work at once.
pub(super) fn measure(host: &Host, cpus: &[u32], watch: &mut Watch, peaks: &mut Peaks) {
    let free_memory = host.free_memory();
    let workers = cpus.iter().map(|&cpu| Worker { cpu, sizes: Sizes::of(host, cpu, cpus, free_memory) }).collect_vec();
    let mut left_out = Vec::new();
    let mut add = |name: String, unit: &str, value: Result<f64, String>| match value {
        Ok(value) => peaks.peaks.push(Peak { name, threads: cpus.len(), value, unit: unit.to_owned() }),
        Err(reason) => {
            let threads = if cpus.len() == 1 { "one thread".to_owned() } else { format!("{} threads", cpus.len()) };
            left_out.push(Diagnostic::note(Code::LeftOut, format!("left out for {threads}: {reason}")).about(name));
        }
    };
    let mut start_step = || watch.go_on().inspect(|()| watch.done += 1);
    let prefix = |level: Level| level.to_string().to_lowercase();

    let latencies =
        start_step().and_then(|()| on_each(&workers, &workers, |worker| Ok(Rings::new(&worker.sizes).latencies())));
    let latency_of = |level| median_latency(latencies.as_ref().map_err(Clone::clone)?, level);
    for level in Level::ALL {
        add(format!("{}_latency", prefix(level)), "seconds", latency_of(level));
    }
    if let Some(cycle) = latencies.iter().flatten().filter_map(|latencies| latencies.cycle).reduce(f64::min) {
        add("clock".to_owned(), "hertz", Ok(1.0 / cycle));
    }
    for level in [Level::L1, Level::L2, Level::L3] {
        let bandwidth = start_step().and(latency_of(level)).and_then(|_| cache_bandwidth(&workers, level));
        add(format!("{}_read_bandwidth", prefix(level)), "bytes/s", bandwidth);
    }
    let mut buffers = None;
    for access in [DramAccess::Read, DramAccess::Write, DramAccess::Update] {
        let bandwidth = start_step().and_then(|()| {
            let buffers = buffers.get_or_insert_with(|| buffers_of(&workers, Sizes::past_caches));
            dram_bandwidth(&workers, buffers.as_mut().map_err(|reason| reason.clone())?, access)
        });
        add(format!("dram_{access}_bandwidth"), "bytes/s", bandwidth);
    }
    for precision in [Precision::Double, Precision::Single] {
        let flops = start_step().and_then(|()| flops(&workers, precision));
        add(format!("gflops_{precision}"), "GFLOP/s", flops.map(|flops| flops / 1e9));
    }
    peaks.diagnostics.extend(merge_by_cause(left_out));
}

/// Of the threads whose ring reached the level, if most did.
fn median_latency(of_threads: &[Latencies], level: Level) -> Result<f64, String> {
    let confirmed = of_threads.iter().map(|latencies| latencies.confirm(level).and(latencies.of(level)));
    let (mut seconds, mut reasons): (Vec<_>, Vec<_>) = confirmed.partition_result();
    if seconds.len() < reasons.len() {
        return Err(reasons.swap_remove(0));
    }
    seconds.order_by(f64::total_cmp);
    Ok(seconds[(seconds.len() - 1) / 2])
}

/// Each thread writes its own, which puts the pages on its node.
fn buffers_of(
    workers: &[Worker],
    bytes: impl Fn(&Sizes) -> Result<usize, String> + Sync,
) -> Result<Vec<Buffer>, String> {
    on_each(workers, workers.iter(), |worker| {
        Buffer::filled(bytes(&worker.sizes)?).map_err(|error| format!("the kernel gives no memory: {error}"))
    })
}

fn cache_bandwidth(workers: &[Worker], level: Level) -> Result<f64, String> {
    let mut buffers = buffers_of(workers, |sizes| sizes.within(level as usize))?;
    let batches = buffers.iter_mut().zip(workers).map(|(buffer, worker)| {
        let (line, passes) = (worker.sizes.line, BATCH_BYTES.div_ceil(buffer.len()) as u64);
        Box::new(move || read(buffer, line, passes).operations * line as u64) as Batch
    });
    best_rate(workers, batches.collect())
}

#[derive(Clone, Copy, strum::Display)]
#[strum(serialize_all = "lowercase")]
enum DramAccess {
    Read,
    Write,
    /// Each line is read and written back, and both count.
    Update,
}

fn dram_bandwidth(workers: &[Worker], buffers: &mut [Buffer], access: DramAccess) -> Result<f64, String> {
    let batches = buffers.iter_mut().zip(workers).map(|(buffer, worker)| {
        let (line, length, mut start) = (worker.sizes.line, buffer.len(), 0);
        let next = move || {
            let batch = &mut buffer[start..length.min(start + BATCH_BYTES)];
            start = (start + batch.len()) % length;
            match access {
                DramAccess::Read => _ = read(batch, line, 1),
                DramAccess::Write => stream(batch),
                DramAccess::Update => return 2 * update(batch, line, 1).operations * line as u64,
            }
            batch.len() as u64
        };
        Box::new(next) as Batch
    });
    // A cache may keep one part of the buffer, and the very best rounds would be those of that part.
    let rates = rates(workers, batches.collect())?;
    Ok(rates[rates.len() * 3 / 4])
}

fn flops(workers: &[Worker], precision: Precision) -> Result<f64, String> {
    let is_fma = |arithmetic: &Arithmetic| arithmetic.operation == Operation::Fma && arithmetic.precision == precision;
    let widest = Arithmetic::all().into_iter().rfind(is_fma).ok_or("we have no fused multiply-add for this CPU")?;
    let mut batches = Vec::new();
    for _ in workers {
        let mut accumulators = checked_accumulators(widest)?;
        batches.push(Box::new(move || accumulators.run(BATCH_ROUNDS).flops) as Batch);
    }
    best_rate(workers, batches)
}

/// Other work can only slow a round down, so the best is taken.
fn best_rate(workers: &[Worker], batches: Vec<Batch>) -> Result<f64, String> {
    Ok(rates(workers, batches)?.into_iter().fold(0.0, f64::max))
}
