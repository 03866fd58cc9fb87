//! The spellings and the diagrams of `show`.

use crate::encode::resolve;
use crate::explain::aliases::spellings;
use crate::explain::registers::registers;
use crate::machine::Target;

#[test]
fn each_tools_spelling_is_the_same_event() {
    let target = Target::for_cpu("skx").unwrap();
    for name in ["MEM_LOAD_RETIRED.L3_MISS", "UNC_M_CAS_COUNT.RD", "OFFCORE_RESPONSE.DEMAND_DATA_RD.L3_MISS.ANY_SNOOP"]
    {
        let event = &resolve(&target, name).events[0];
        let all = spellings(&target, event, &crate::explain::aliases::names_of(&target, event));
        assert!(all.len() >= 4, "{all:?}");
        for (tool, names) in all {
            let spelling = &names[0];
            let back = &resolve(&target, spelling).events[0];
            // libpfm and LIKWID name the first box of a family.
            let names_box = ["libpfm", "LIKWID"].contains(&tool) && !event.pmu.is_core();
            let pmu = if names_box { "uncore_imc_0" } else { event.pmu() };
            let wanted = (pmu, event.config(), event.config1());
            assert_eq!((back.pmu(), back.config(), back.config1()), wanted, "{tool} {spelling}");
        }
    }
}

#[test]
fn a_diagram_holds_every_bit_once() {
    let cases = [("skx", "r1234567890ab"), ("zen4", "PMCx1C7"), ("spr", "UNC_CHA_TOR_INSERTS.IA_MISS_DRD_LOCAL")];
    for (cpu, input) in cases.into_iter().chain([("skx", "FRONTEND_RETIRED.L1I_MISS")]) {
        let event = &resolve(&Target::for_cpu(cpu).unwrap(), input).events[0];
        for (register, word) in registers(event).iter().zip([event.register(), event.config1()]) {
            assert_eq!(register.cells.iter().map(|cell| cell.value << cell.low).sum::<u64>(), word, "{input}");
            assert!(register.cells.windows(2).all(|pair| pair[0].low == pair[1].low + pair[1].width), "{input}");
        }
    }
}
