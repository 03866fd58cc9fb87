//! What `stat` makes of repeats, and of a modelled host's counters.

use crate::count::syscall::Reading;
use crate::count::tests::fake::FakeKernel;
use crate::count::{Session, Subject};
use crate::event::Attr;
use crate::metric::{Constants, Metrics, Purpose};
use crate::report::{Report, ReportBuilder};
use crate::run::{Repeats, Roster, RosterEvent};
use crate::sample::{CountValue, EventCount, Sample, Watched};
use crate::testing::host;

#[test]
fn the_spread_is_the_standard_error_of_the_mean() {
    let mut repeats = Repeats::default();
    for count in [90.0, 100.0, 110.0] {
        let starved = EventCount { percent_running: Some(0.0), ..EventCount::new("b", CountValue::NotCounted) };
        let readings = vec![EventCount::new("a", CountValue::Counted(count)), starved];
        repeats.add(Sample { elapsed: Some(2.0), readings, ..Sample::default() });
    }
    let mean = repeats.mean().unwrap();
    assert_eq!((mean.readings[0].count, mean.readings[1].count), (CountValue::Counted(100.0), CountValue::NotCounted));
    assert!((mean.readings[0].spread_percent.unwrap() - 10.0 / 3f64.sqrt()).abs() < 1e-9);
    assert_eq!((mean.elapsed, mean.elapsed_spread_percent, mean.repeats), (Some(2.0), Some(0.0), Some(3)));
}

/// What `stat -e EVENTS -M RECIPE` makes of a modelled host's counters.
fn modelled(host_name: &str, events: &str, recipe: &str, read: fn(&Attr) -> Reading) -> Report {
    let target = host(host_name, &[]);
    let mut roster = Roster::new(&target);
    roster.add_events(events);
    let metrics = Metrics::select(Constants::new(&target), &[recipe], Purpose::ReadingCounts);
    roster.add_metrics(&metrics);
    let local = FakeKernel::new(move |call| Ok(read(&call.attr))).host(&target);
    let mut session = Session::open_tolerantly(&local, roster.plan().groups(), &Subject::Command, &[]).unwrap();
    let events = roster.events_of(&session);
    let mut builder = ReportBuilder::new(metrics);
    for counted in &events {
        builder.introduce(&counted.text, &counted.event);
    }
    let readings = RosterEvent::readings(&events, &session.read().unwrap());
    builder.add(Sample { elapsed: Some(1.0), watched: Watched::Tasks, readings, ..Sample::default() }).remove(0)
}

fn figure(report: &Report, name: &str) -> Option<f64> {
    let mut values = report.figures.iter().map(|figure| &figure.value);
    values.find(|value| value.name() == name && value.scope().is_none()).map(|value| value.value())
}

#[test]
fn boxes_and_sockets_are_summed_and_scaled_once() {
    let report =
        modelled("skx", "uncore_imc/cas_count_read/", "dram", |_| Reading { value: 1 << 14, enabled: 9, running: 9 });
    let [reads, writes] = &report.sample.readings[..] else { panic!("the reads are counted twice") };
    // Six controllers on each of two sockets, and a mebibyte each.
    assert_eq!((reads.count, reads.unit.as_deref()), (CountValue::Counted(12.0), Some("MiB")));
    assert_eq!(writes.count, CountValue::Counted(12.0 * 16_384.0));
    assert_eq!(figure(&report, "dram_bandwidth"), Some(24.0 * 1_048_576.0));
}

#[test]
fn multiplexed_counts_are_scaled_and_a_counter_that_never_ran_gives_no_figure() {
    let report = modelled("skl", "task-clock", "loads", |attr| match attr.config[0] {
        0x81d0 => Reading { value: 250, enabled: 100, running: 25 },
        0x2d1 => Reading { value: 0, enabled: 100, running: 0 },
        _ => Reading { value: 100, enabled: 100, running: 100 },
    });
    let row = |name: &str| report.sample.readings.iter().find(|reading| reading.event.ends_with(name)).unwrap();
    assert_eq!((row("ALL_LOADS").count, row("ALL_LOADS").percent_running), (CountValue::Counted(1000.0), Some(25.0)));
    assert_eq!(row("L2_HIT").count, CountValue::NotCounted);
    let figures = ["loads_l1", "loads_l2", "loads_unexplained"].map(|name| figure(&report, name));
    assert_eq!(figures, [Some(0.1), None, None]);
    assert!(
        ["multiplexed", "not-counted"].iter().all(|&code| report.findings.iter().any(|finding| finding.code() == code))
    );
}

#[test]
fn the_core_types_of_a_hybrid_simply_add_up() {
    // The software counters time the stay on each CPU, and the events run for less than that.
    let report = modelled("adl", "cache-misses", "llc", |attr| match attr.type_id {
        1 => Reading { value: 0, enabled: 1000, running: 10 },
        _ => Reading { value: 100, enabled: 1000, running: 50 },
    });
    let parts: Vec<_> = report.sample.readings[..2].iter().map(|reading| reading.count.value().unwrap()).collect();
    assert_eq!(figure(&report, "generic_cache_misses"), Some(parts[0] + parts[1]));
}

#[test]
fn groups_that_would_take_turns_get_a_pass_each() {
    let target = host("skx", &[]);
    let mut roster = Roster::new(&target);
    roster.add_events("task-clock");
    roster.add_metrics(&Metrics::select(Constants::new(&target), &["loads"], Purpose::ReadingCounts));
    let passes = Roster::passes(&roster.plan());
    let pmus: Vec<Vec<_>> = passes.iter().map(|groups| groups.iter().map(|group| group.pmu()).collect()).collect();
    assert_eq!(pmus, [vec!["software", "cpu"], vec!["cpu"]]);
    // Each pass has the loads of which its other events are shares.
    assert!(passes.iter().all(|groups| groups.last().unwrap().events().iter().any(|event| event.config() == 0x81d0)));
}
