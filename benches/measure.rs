//! The cost of measuring an empty closure, beside the same three steps in the crate perf-event2.

#[cfg(target_os = "linux")]
mod timing;

#[cfg(target_os = "linux")]
fn main() {
    use std::hint::black_box;

    use perf_event::events::Software;
    use perf_event::{Builder, ReadFormat};
    use pmuevt::{Scope, Target};

    const STEPS: usize = 500;

    // Software events need no PMU. perf-event2 counts only user mode unless told otherwise.
    let host = Target::this_host();
    let plan = host.encode("{task-clock,page-faults,major-faults}:u").unwrap().plan().unwrap();
    let mut session = plan.open(Scope::ThisThread).unwrap();

    // `Group::new` would add a dummy leader, and so a fourth event.
    let times = ReadFormat::TOTAL_TIME_ENABLED | ReadFormat::TOTAL_TIME_RUNNING;
    let format = ReadFormat::GROUP | ReadFormat::ID | times;
    let mut group = Builder::new(Software::TASK_CLOCK).read_format(format).build_group().unwrap();
    let events = [Software::PAGE_FAULTS, Software::PAGE_FAULTS_MAJ];
    let _members = events.map(|event| group.add(&Builder::new(event)).unwrap());

    let ours = || {
        for _ in 0..STEPS {
            black_box(session.measure(|| ()).unwrap());
        }
    };
    let theirs = || {
        for _ in 0..STEPS {
            group.enable().unwrap();
            group.disable().unwrap();
            black_box(group.read().unwrap());
        }
    };
    timing::side_by_side("`measure` of an empty closure, three events", STEPS, ours, theirs);
}

#[cfg(not(target_os = "linux"))]
fn main() {}
