//! What a measurement makes of a modelled host's counters.

use std::process::Command;
use std::sync::atomic::{AtomicU64, Ordering};
use std::time::Duration;

use itertools::Itertools;

use crate::count::syscall::{Errno, Reading};
use crate::count::tests::fake::FakeKernel;
use crate::event::Attr;
use crate::record::State;
use crate::testing::host;
use crate::{Measurement, Report, Scope, Split, Target};

fn measurement(target: &Target, events: &str, metrics: &[&str]) -> Measurement {
    target.measurement().events(target.encode(events).unwrap()).metrics(metrics).command(Command::new("true"))
}

fn run(measurement: Measurement, read: impl Fn(&Attr) -> Reading + Send + 'static) -> Report {
    let local = FakeKernel::new(move |call| Ok(read(&call.attr))).host(&measurement.target);
    measurement.start_on(local).unwrap().last().unwrap()
}

/// What `stat -e EVENTS -M RECIPE` makes of a modelled host's counters.
fn modelled(host_name: &str, events: &str, recipe: &str, read: fn(&Attr) -> Reading) -> Report {
    run(measurement(&host(host_name, &[]), events, &[recipe]), read)
}

fn all_the_time(value: u64) -> Reading {
    Reading { value, enabled: 9, running: 9 }
}

fn figure(report: &Report, name: &str) -> Option<f64> {
    report.values().get(name).map(|value| value.value())
}

#[test]
fn the_spread_is_the_standard_error_of_the_mean() {
    let next = AtomicU64::new(90);
    let three_runs = measurement(&host("skx", &[]), "cycles", &[]).repeats(3);
    let mean = run(three_runs, move |_| all_the_time(next.fetch_add(10, Ordering::Relaxed))).sample;
    assert_eq!((mean.rows[0].amount(), mean.run.repeats), (Some(100.0), Some(3)));
    assert!((mean.rows[0].spread_percent.unwrap() - 10.0 / 3f64.sqrt()).abs() < 1e-9);
}

#[test]
fn intervals_that_wait_for_their_reports_all_come_and_in_order() {
    let target = host("skx", &[]);
    let events = target.encode("cycles").unwrap();
    let watch = target.measurement().events(events).scope(Scope::AllCpus).interval(Duration::from_millis(1));
    let kernel = FakeKernel::new(|_| Ok(all_the_time(1)));
    let counting = watch.interval_count(10).start_on(kernel.host(&target)).unwrap();
    let times = counting.with_latency(Duration::from_millis(3)).map(|report| report.time()).collect_vec();
    assert!(times.len() == 11 && times[..10].is_sorted() && times[0].is_some() && times[10].is_none(), "{times:?}");
}

#[test]
fn boxes_and_sockets_are_summed_and_scaled_once() {
    let report = modelled("skx", "uncore_imc/cas_count_read/", "dram", |_| all_the_time(1 << 14));
    let (reads, writes) = report.counts().collect_tuple().expect("the reads are counted once");
    // Six controllers on each of two sockets, and a mebibyte each.
    assert_eq!((reads.count, &*reads.unit, writes.count), (Some(12.0), "MiB", Some(12.0 * 16_384.0)));
    assert_eq!(figure(&report, "dram_bytes"), Some(24.0 * 1_048_576.0));
    assert!(report.values().iter().all(|value| value.counts_others_too()));
}

#[test]
fn uncore_events_are_split_by_socket_beside_a_programs_own() {
    let by_socket = measurement(&host("skx", &[]), "cycles", &["dram"]).split(Split::Socket);
    let scopes =
        run(by_socket, |_| all_the_time(1)).counts().map(|count| count.scope.unwrap_or_default()).collect_vec();
    assert_eq!(scopes, ["", "S0", "S0", "S1", "S1"]);
}

#[test]
fn multiplexed_counts_are_scaled_and_a_counter_that_never_ran_gives_no_figure() {
    let report = modelled("skl", "task-clock", "loads", |attr| match attr.config[0] {
        0x81d0 => Reading { value: 250, enabled: 100, running: 25 },
        0x2d1 => Reading { value: 0, enabled: 100, running: 0 },
        _ => all_the_time(100),
    });
    let state = |name: &str| report.sample.iter().find(|(_, column)| column.label.ends_with(name)).unwrap().0.state;
    assert_eq!(state("ALL_LOADS"), State::Counted { amount: 1000.0, percent: Some(25.0) });
    assert_eq!(state("L2_HIT"), State::Starved);
    let figures = ["loads_l1", "loads_l2", "loads_unexplained"].map(|name| figure(&report, name));
    assert_eq!(figures, [Some(0.1), None, None]);
    let codes = report.diagnostics().iter().map(|finding| finding.code()).collect_vec();
    assert!(codes.contains(&"multiplexed") && codes.contains(&"not-counted"));
}

#[test]
fn the_core_types_of_a_hybrid_simply_add_up() {
    // The software counters time the stay on each CPU, and the events run for less than that.
    let report = modelled("adl", "cache-misses", "llc", |attr| match attr.type_id {
        1 => Reading { value: 0, enabled: 1000, running: 10 },
        _ => Reading { value: 100, enabled: 1000, running: 50 },
    });
    assert_eq!(figure(&report, "generic_cache_misses"), report.counts().take(2).map(|count| count.count).sum());
}

#[test]
fn a_figure_takes_the_time_of_its_own_pass() {
    let events = "r1c4,r2c4,r4c4,r8c4,r10c4,r20c4,r40c4,r80c4,r1c5";
    let in_passes =
        measurement(&host("skx", &[]), events, &["first=r1c4 / duration_time", "last=r1c5 / duration_time"]);
    let report = run(in_passes.without_multiplexing(), |_| all_the_time(1000));
    let seconds =
        |name: &str| report.sample.iter().find(|(_, column)| column.label == name).unwrap().0.seconds.unwrap();
    assert_ne!(seconds("r1c4"), seconds("r1c5"));
    assert_eq!(figure(&report, "first"), Some(1000.0 / seconds("r1c4")));
    assert_eq!(figure(&report, "last"), Some(1000.0 / seconds("r1c5")));
}

#[test]
fn part_of_a_core_is_worked_out_as_it_was_planned() {
    let on_cpus = |cpus: Vec<u32>| {
        let measurement = measurement(&host("skx", &[]), "cs", &["wide=#core_wide + 0 * cs"]).scope(Scope::Cpus(cpus));
        figure(&run(measurement, |_| all_the_time(1)), "wide")
    };
    assert_eq!((on_cpus(vec![0]), on_cpus((0..8).collect())), (Some(0.0), Some(1.0)));
}

#[test]
fn the_command_is_not_run_if_no_event_opens() {
    let (target, folder) = (host("skx", &[]), tempfile::tempdir().unwrap());
    let mut command = Command::new("touch");
    command.arg(folder.path().join("ran"));
    let refusing = FakeKernel::new(|_| Err(Errno::ENOENT)).host(&target);
    assert!(measurement(&target, "cycles", &[]).command(command).start_on(refusing).is_err());
    assert_eq!(folder.path().read_dir().unwrap().count(), 0);
}

#[test]
fn times_that_cover_the_whole_command_are_not_given_for_a_part() {
    let delayed = measurement(&host("skx", &[]), "cs,user_time", &[]).delay(Duration::from_millis(1));
    let report = run(delayed, |_| all_the_time(1));
    assert_eq!(report.counts().map(|count| count.is_supported).collect_vec(), [true, false]);
}
