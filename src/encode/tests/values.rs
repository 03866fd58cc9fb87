//! A value that the user gives replaces the table's, and two of the user's values for one field are refused.

use crate::catalog::Model;
use crate::diagnostic::Code;
use crate::encode::resolve;
use crate::event::Event;
use crate::machine::Target;
use crate::testing::{events, host};

#[test]
fn a_counter_mask_replaces_the_tables_in_every_dialect() {
    let target = Target::for_cpu("skx").unwrap();
    for text in [
        "DTLB_LOAD_MISSES.WALK_ACTIVE:c=2",
        "DTLB_LOAD_MISSES.WALK_ACTIVE:c=2,cycles",
        "{DTLB_LOAD_MISSES:WALK_ACTIVE:cmask=2}",
        "DTLB_LOAD_MISSES.WALK_ACTIVE:c2",
        "DTLB_LOAD_MISSES.WALK_ACTIVE:c=2:excl=0",
        "skx::DTLB_LOAD_MISSES:WALK_ACTIVE:c=2",
        "dtlb_load_misses_walk_active:c=2",
        "cpu/DTLB_LOAD_MISSES.WALK_ACTIVE,cmask=2/",
    ] {
        assert_eq!(events(&target, text)[0].config(), 0x200_1008, "{text}");
    }
}

#[test]
fn every_event_with_a_counter_mask_takes_another() {
    let mut tried = 0;
    for model in Model::all() {
        let target = Target::for_model(model);
        for entry in target.entries().filter(|entry| entry.is_core() && entry.terms().any(|(term, _)| term == "cmask"))
        {
            for event in events(&target, &format!("{}:c=2", entry.name())) {
                assert_eq!(event.field("cmask"), 2, "{model} {}", entry.name());
                tried += 1;
            }
        }
    }
    assert!(tried > 1000, "{tried}");
}

#[test]
fn two_values_for_one_field_are_refused_however_they_are_spelt() {
    let target = Target::for_cpu("skx").unwrap();
    for text in [
        "L2_RQSTS.MISS:c=1:cmask=2",
        "L2_RQSTS.MISS:c1:c2",
        "L2_RQSTS.MISS:i:inv=0",
        "L2_RQSTS.MISS:u=1:u=0",
        "L2_RQSTS.MISS:u:usr=0",
        "L2_RQSTS.MISS:PMC0:KERNEL:k=0",
        "L2_RQSTS.MISS:precise=1:pp",
        "L2_RQSTS.MISS:period=1000:sa=2000",
        "LLC_MISSES:c=1:cmask=2",
        "LLC_MISSES:u=1:user=0",
        "UNC_M_CAS_COUNT.RD:t=1:thresh=2",
        "OFFCORE_RESPONSE_0_OPTIONS:MATCH0=0x1:offcore_rsp=0x10002",
        "task-clock/period=100000,period=500000/",
        "cycles/period=1000,freq=99/",
        "cycles/name=a,name=b/",
        "cpu/event=0xd1,umask,0x20/",
        "cpu/r412e,umask=0x4f/",
        "cpu/config=0x412e,umask=0x4f/",
        "r100412e:c=2",
    ] {
        assert_eq!(resolve(&target, text).error().map(|error| error.kind()), Some(Code::RepeatedTerm), "{text}");
    }
}

#[test]
fn letters_of_precision_add_up_wherever_they_stand() {
    let target = Target::for_cpu("skx").unwrap();
    let many = format!("L2_RQSTS.MISS{}", ":ppp".repeat(100));
    for (text, precision) in [("L2_RQSTS.MISS:p:p:precise=2", 2), ("cpu/event=0xc0/p:p", 2), (&many, 3)] {
        assert_eq!(events(&target, text)[0].modifiers.precise_ip(), precision, "{text}");
    }
}

#[test]
fn the_same_value_may_be_given_twice() {
    let target = Target::for_cpu("skx").unwrap();
    for (text, config) in [("L2_RQSTS.MISS:c=1:cmask=1", 0x100_3f24), ("cpu/config=0x412e,cmask=1/", 0x100_412e)] {
        assert_eq!(events(&target, text)[0].config(), config, "{text}");
    }
    assert_eq!(events(&target, "cycles/period=5,period=5/")[0].options, ["period=5"]);
}

#[test]
fn only_the_leader_of_a_group_is_pinned() {
    let target = host("adl", &[]);
    let pinned = |text| events(&target, text).iter().map(|event| event.attr_as_written().pinned).collect::<Vec<_>>();
    assert_eq!(pinned("{task-clock,page-faults}:D"), [true, false]);
    assert_eq!(pinned("{cycles,instructions}:D"), [true, false, true, false]);
    assert_eq!(pinned("{task-clock,page-faults:D}"), [false, false]);
    assert_eq!(resolve(&target, "{task-clock,page-faults:D}").diagnostics[0].kind(), Code::ModifierDropped);
}

#[test]
fn a_generic_event_that_is_passed_on_carries_its_core_type() {
    let target = host("adl", &[("cpuid/identity", "GenuineIntel-6-FE-0")]);
    let passed_on = events(&target, "L1-dcache-load-misses");
    let expected: Vec<_> =
        target.cores().iter().map(|core| (u64::from(core.type_id().unwrap()) << 32) | 0x1_0000).collect();
    assert_eq!(passed_on.iter().map(Event::config).collect::<Vec<_>>(), expected);
    assert!(passed_on.iter().all(|event| event.attr_as_written().type_id == 3));
}
