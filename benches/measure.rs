//! The cost of measuring an empty closure, beside the same three steps in the crate perf-event2.

use criterion::{Criterion, criterion_group, criterion_main};
use pmuevt::{Scope, Target};

/// Software events, which need no PMU. perf-event2 counts only user mode unless told otherwise.
const EVENTS: &str = "{task-clock,page-faults,major-faults}:u";

fn pmuevt(criterion: &mut Criterion) {
    let host = Target::this_host();
    let plan = host.encode(EVENTS).unwrap().plan().unwrap();
    let mut session = plan.open(Scope::ThisThread).unwrap();
    criterion.bench_function("pmuevt-measure", |bencher| bencher.iter(|| session.measure(|| ()).unwrap()));
}

#[cfg(target_os = "linux")]
fn perf_event2(criterion: &mut Criterion) {
    use perf_event::events::Software;
    use perf_event::{Builder, ReadFormat};

    // `Group::new` would add a dummy leader, and so a fourth event.
    let times = ReadFormat::TOTAL_TIME_ENABLED | ReadFormat::TOTAL_TIME_RUNNING;
    let format = ReadFormat::GROUP | ReadFormat::ID | times;
    let mut group = Builder::new(Software::TASK_CLOCK).read_format(format).build_group().unwrap();
    let events = [Software::PAGE_FAULTS, Software::PAGE_FAULTS_MAJ];
    let _members = events.map(|event| group.add(&Builder::new(event)).unwrap());
    criterion.bench_function("perf-event2-measure", |bencher| {
        bencher.iter(|| {
            group.enable().unwrap();
            group.disable().unwrap();
            group.read().unwrap()
        });
    });
}

#[cfg(not(target_os = "linux"))]
fn perf_event2(_: &mut Criterion) {}

criterion_group!(benches, pmuevt, perf_event2);
criterion_main!(benches);
