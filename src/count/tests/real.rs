//! Real system calls. These tests fail where the host forbids software events.

use std::process::Command;

use crate::count::syscall::sys::RunningKernel;
use crate::count::syscall::{Descriptor, Errno, Kernel, Place, ReadFormat};
use crate::count::{Counts, LocalHost, Subject};
use crate::event::Attr;
use crate::machine::TYPE_RAW;
use crate::testing::host;

const TYPE_SOFTWARE: u32 = 1;
const TASK_CLOCK: u64 = 1;

/// Plays a hybrid's PMUs with the real kernel's task-clock, which runs on one CPU as those run on one core type.
struct Hybrid {
    big_cpu: u32,
    little_cpu: u32,
}

impl Kernel for Hybrid {
    fn open(
        &self,
        attr: &Attr,
        place: Place,
        leader: Option<i32>,
        format: ReadFormat,
    ) -> Result<Box<dyn Descriptor>, Errno> {
        let cpu = match attr.type_id {
            TYPE_SOFTWARE => return RunningKernel.open(attr, place, leader, format),
            TYPE_RAW => self.big_cpu,
            _ => self.little_cpu,
        };
        let clock = Attr { type_id: TYPE_SOFTWARE, config: [TASK_CLOCK, 0, 0, 0, 0], ..*attr };
        RunningKernel.open(&clock, Place { cpu: Some(cpu), ..place }, leader, format)
    }

    fn descriptor_limit(&self) -> u64 {
        RunningKernel.descriptor_limit()
    }

    fn affinity(&self) -> Vec<u32> {
        RunningKernel.affinity()
    }

    fn set_affinity(&self, cpus: &[u32]) -> Result<(), Errno> {
        RunningKernel.set_affinity(cpus)
    }
}

fn assert_parts_add_up(counts: &Counts) {
    let times: Vec<_> = counts.iter().map(|(_, count)| count.scaled().unwrap_or(0.0)).collect();
    assert!(((times[0] + times[1]) / times[2] - 1.0).abs() < 0.25, "{times:?}");
}

#[test]
fn the_counts_of_two_core_types_add_up_to_the_whole() {
    let &[big_cpu, little_cpu, ..] = &RunningKernel.affinity()[..] else {
        return eprintln!("skipped: one CPU cannot play two core types");
    };
    RunningKernel.set_affinity(&[big_cpu, little_cpu]).unwrap();
    let cpus = |pmu| format!("sys/bus/event_source/devices/{pmu}/cpus");
    let adl =
        || host("adl", &[(&cpus("cpu_core"), &big_cpu.to_string()), (&cpus("cpu_atom"), &little_cpu.to_string())]);
    let target = adl();
    let local = LocalHost::with_kernel(&target, adl(), Box::new(Hybrid { big_cpu, little_cpu }));
    let plan = target.encode("instructions,task-clock").unwrap().plan().unwrap();
    let open =
        |subject| plan.open_all(&local, &subject).expect("this test needs a host that may count software events");

    let mut session = open(Subject::Command);
    session.enable_for_command().unwrap();
    let script = "for i in 1 2 3 4 5 6 7 8; do sh -c : & done; wait";
    assert!(Command::new("sh").args(["-c", script]).status().unwrap().success());
    assert_parts_add_up(&session.read().unwrap());

    let work_on_each = || {
        for cpu in [big_cpu, little_cpu] {
            RunningKernel.set_affinity(&[cpu]).unwrap();
            std::hint::black_box(vec![1_u8; 64 << 20]);
        }
    };
    assert_parts_add_up(&open(Subject::ThisThread).measure(work_on_each).unwrap().1);
}
