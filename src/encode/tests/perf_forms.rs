//! What is printed for perf, and the forms that need a host.

use crate::encode::resolve;
use crate::event::Style;
use crate::machine::{Host, Target};
use crate::testing::host_files;

fn printed(target: &Target, input: &str) -> String {
    target.encode(input).unwrap().perf(Style::Register)
}

fn host_with(name: &str, more: &[(&str, &str)]) -> Target {
    let mut files = host_files(name);
    files.extend(more.iter().map(|&(path, text)| (path.to_owned(), text.to_owned())));
    Target::with_host(Host::Files(files))
}

#[test]
fn control_bits_are_left_out_where_the_whole_config_is_compared() {
    let cases = [
        ("zen4", "cycles:p,{ex_ret_ops}:P,cycles", "r76:p,{rc1:P},r530076"),
        ("spr", "{r530400,r8000},TOPDOWN.SLOTS:u", "{r400,r8000},r400:u"),
        ("spr", "mem-loads-aux,CPU_CLK_UNHALTED.REF_TSC,cycles:p", "r8203,r530300,r53003c:p"),
        ("skx", "r8203", "r538203"),
    ];
    for (cpu, input, wanted) in cases {
        assert_eq!(printed(&Target::for_cpu(cpu).unwrap(), input), wanted);
    }
}

#[test]
fn a_breakpoint_has_perfs_attr() {
    let target = Target::for_cpu("skx").unwrap();
    assert_eq!(printed(&target, "mem:4096,mem:0x10:x/name=a_b/k"), "mem:0x1000/4:rw,mem:0x10/8:x/name=a_b/k");
    let events = resolve(&target, "mem:0x1000/2:w,mem:0x1000/2:rw").events;
    let attr = events[0].attr_as_written();
    assert_eq!((attr.type_id, attr.bp_type, &attr.config[..3]), (5, 2, &[0, 0x1000, 2][..]));
    assert!(!events[0].has_same_code(&events[1]));
}

#[test]
fn a_pattern_gives_the_hosts_tracepoints() {
    let target = host_with(
        "skx",
        &[
            ("sys/kernel/tracing/events/sched/enable", "0"),
            ("sys/kernel/tracing/events/sched/sched_switch/id", "1"),
            ("sys/kernel/tracing/events/sched/sched_wakeup/id", "2"),
            ("sys/kernel/tracing/events/irq/irq_wakeup/id", "3"),
        ],
    );
    assert_eq!(printed(&target, "sched:*:u"), "sched:sched_switch:u,sched:sched_wakeup:u");
    assert_eq!(printed(&target, "*:*_wakeup"), "irq:irq_wakeup,sched:sched_wakeup");
}

#[test]
fn sysfs_wins_over_the_tables() {
    let target = host_with(
        "n1",
        &[
            ("sys/bus/event_source/devices/arm_dsu_0/type", "99"),
            ("sys/bus/event_source/devices/arm_dsu_0/format/event", "config:0-31"),
            ("sys/bus/event_source/devices/arm_dsu_0/events/l3d_cache", "event=0x2b"),
            ("sys/bus/event_source/devices/armv8_pmuv3_0/events/l2d_cache", "event=0x1234"),
        ],
    );
    let cases = [
        ("arm_dsu_0/l3d_cache/", "arm_dsu_0", 0x2b),
        ("99:0x2b", "arm_dsu_0", 0x2b),
        ("armv8_pmuv3_0/l2d_cache/", "armv8_pmuv3_0", 0x1234),
        ("L2D_CACHE", "armv8_pmuv3_0", 0x1234),
    ];
    for (input, pmu, config) in cases {
        let encoded = target.encode(input).unwrap();
        assert_eq!((encoded.events()[0].pmu(), encoded.events()[0].config()), (pmu, config), "{input}");
    }
}
