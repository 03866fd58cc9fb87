//! Damaged events in the spellings of other tools.

use std::sync::LazyLock;

use proptest::proptest;

use crate::Tool;
use crate::libpfm::{Levels, Library, Mode, Settings};
use crate::machine::Target;
use crate::testing::{mutated, rows, seeded};

const SPELLINGS: [&str; 16] = [
    "L1D_REPLACEMENT:PMC0:THRESHOLD=10:KERNEL,INSTR_RETIRED_ANY:FIXC0",
    "GENERIC_EVENT:PMC0:CONFIG=d1:UMASK=20:EDGEDETECT",
    "OFFCORE_RESPONSE_1_OPTIONS:PMC3:MATCH0=0x1:MATCH1=0x60040",
    "TOR_INSERTS_IA_MISS:CBOX0C0:MATCH0=0xC817FE",
    "CAS_COUNT_RD:MBOX1C0",
    "PWR_PKG_ENERGY:PWR0",
    "likwid-perfctr -C 0 -g ANY_DATA_CACHE_FILLS_LOCAL_ALL:PMC0 ./program",
    "PAPI_L3_TCM",
    "papi_dp_ops:u",
    "core/config=0x4120d1,name=MEM_LOAD_RETIRED.L3_MISS/",
    "imc/config=0x400304/",
    "cpu/event=0xd1:umask=0x20/",
    "raw-l1d-cache-refill",
    "INST_RETIRED.ANY:os=no:sa=2000003",
    "OFFCORE_RESPONSE:request=DEMAND_DATA_RD:response=ANY_RESPONSE",
    "Actual    Event: skx::L1D:REPLACEMENT:k=1:u=1:e=0:i=0:c=0:t=0\nCodes          : 0x530151",
];
const LIBPFM_RULES: &str = include_str!("../../libpfm/tests/rules.tsv");

static TARGETS: LazyLock<[Target; 4]> =
    LazyLock::new(|| ["skx", "spr", "zen4", "n1"].map(|cpu| Target::for_cpu(cpu).unwrap()));

proptest! {
    #![proptest_config(seeded(30))]

    #[test]
    fn what_is_written_for_a_tool_can_be_read(text in mutated(SPELLINGS), target in 0..TARGETS.len()) {
        let target = &TARGETS[target];
        if let Ok(encoded) = target.encode(&text) {
            encoded.diagnostics();
            for tool in [Tool::Libpfm, Tool::Likwid, Tool::Pcm, Tool::AsyncProfiler] {
                if let Some(spelling) = encoded.events()[0].spelling(tool) {
                    assert!(target.encode(&spelling).is_ok(), "{tool}: {spelling}");
                }
            }
        }
    }

    #[test]
    fn what_libpfm_takes_has_the_same_codes_when_extended(text in mutated(rows(LIBPFM_RULES).map(|row| row[0]))) {
        let [exact, extended, _] = [Mode::Exact, Mode::Extended, Mode::Corrected].map(|mode| {
            let library = Library::new(&TARGETS[0], Settings::new(mode).encoding_inactive());
            _ = library.perf_event(&text);
            library.encode(&text, Levels::USER).map(|encoding| (encoding.codes().to_vec(), encoding.qualified()))
        });
        assert!(exact.is_err() || exact == extended, "{exact:?} and {extended:?}");
    }
}
