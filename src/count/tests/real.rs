//! Real system calls, where the machine allows software events.

use std::process::Stdio;

use crate::count::places::{Machine, Watch};
use crate::count::session::Session;
use crate::count::syscall::sys::System;
use crate::count::syscall::{Descriptor, Errno, Kernel, Place};
use crate::event::Attr;
use crate::machine::Target;
use crate::plan::{Conditions, plan};
use crate::run;
use crate::run::{Verdict, Workload};
use crate::testing::{events, host};

/// Whether page faults open here.
fn may_count() -> bool {
    let here = Target::this_host;
    let target = here();
    let machine = Machine::modelled(&target, here(), Box::new(System));
    let reports = run::check(&machine, &[&events(&target, "page-faults")], Workload::BuiltIn).unwrap();
    reports[0].events[0].verdict != Verdict::Fails
}

/// Plays a hybrid's PMUs with the real kernel's task-clock, which runs on one CPU as those run on one core type.
struct Hybrid([u32; 2]);

impl Kernel for Hybrid {
    fn open(&self, attr: &Attr, place: Place, leader: Option<i32>) -> Result<Box<dyn Descriptor>, Errno> {
        let clock = Attr { type_id: 1, config: [1, 0, 0, 0, 0], ..*attr };
        match attr.type_id {
            1 => System.open(attr, place, leader),
            kind => System.open(&clock, Place { cpu: Some(self.0[usize::from(kind != 4)]), ..place }, leader),
        }
    }

    fn descriptor_limit(&self) -> u64 {
        System.descriptor_limit()
    }

    fn raise_descriptor_limit(&self) -> bool {
        false
    }

    fn affinity(&self) -> Vec<u32> {
        System.affinity()
    }

    fn set_affinity(&self, cpus: &[u32]) -> Result<(), Errno> {
        System.set_affinity(cpus)
    }
}

#[test]
fn the_counts_of_two_core_types_add_up_to_the_whole() {
    let (true, &[big, little, ..]) = (may_count(), &System.affinity()[..]) else { return };
    System.set_affinity(&[big, little]).unwrap();
    let cpus = |pmu| format!("sys/bus/event_source/devices/{pmu}/cpus");
    let adl = || host("adl", &[(&cpus("cpu_core"), &big.to_string()), (&cpus("cpu_atom"), &little.to_string())]);
    let target = adl();
    let machine = Machine::modelled(&target, adl(), Box::new(Hybrid([big, little])));
    let groups = plan(&target, &events(&target, "instructions,task-clock"), Conditions::default()).groups;
    let mut session = Session::open(&machine, &groups, &Watch::Command).unwrap();
    let command = ["sh", "-c", "for i in 1 2 3 4 5 6 7 8; do sh -c : & done; wait"].map(Into::into);
    assert_eq!(session.start(&command, Stdio::null()).unwrap().wait(None).unwrap().status, 0);
    let times: Vec<_> = session.read().tallies.iter().map(|tally| tally.estimate.unwrap_or(0.0)).collect();
    assert!(((times[0] + times[1]) / times[2] - 1.0).abs() < 0.25, "{times:?}");
}
