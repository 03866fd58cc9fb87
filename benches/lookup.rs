//! A name to its encoding, in the library. scripts/benchmark runs this with libpfm beside it.

use std::ffi::{CString, c_char, c_int, c_void};
use std::hint::black_box;

use criterion::{Criterion, criterion_group, criterion_main};
use pmuevt::Target;

/// Names that both libraries have for Skylake-SP, from all over their tables.
const NAMES: [&str; 8] = [
    "BR_MISP_RETIRED:ALL_BRANCHES",
    "CPU_CLK_UNHALTED:THREAD_P",
    "DTLB_LOAD_MISSES:WALK_COMPLETED",
    "FP_ARITH_INST_RETIRED:SCALAR_DOUBLE",
    "L1D:REPLACEMENT",
    "LONGEST_LAT_CACHE:MISS",
    "MEM_LOAD_RETIRED:L3_MISS",
    "UOPS_ISSUED:ANY",
];
const SUFFIXES: [(&str, &str); 2] = [("name", ""), ("modified", ":u:c=2")];

fn pmuevt(criterion: &mut Criterion) {
    let target = Target::for_cpu("skx").expect("skx is built in");
    for (case, suffix) in SUFFIXES {
        let names = NAMES.map(|name| format!("{name}{suffix}"));
        let mut names = names.iter().cycle();
        criterion.bench_function(&format!("pmuevt-{case}"), |bencher| {
            bencher.iter(|| target.encode(black_box(names.next().unwrap())).unwrap().events()[0].config());
        });
    }
}

/// `pfm_perf_encode_arg_t`.
#[repr(C)]
struct PerfEncodeArg {
    attr: *mut [u64; 32],
    fstr: *mut *mut c_char,
    size: usize,
    index_cpu_flags_pad: [c_int; 4],
}

/// Runs if LIBPFM_LIBRARY names a shared libpfm. LIBPFM_FORCE_PMU should be skx.
fn libpfm(criterion: &mut Criterion) {
    const USER_AND_KERNEL: c_int = 0x9;
    const PFM_OS_PERF_EVENT: c_int = 1;
    type Initialize = unsafe extern "C" fn() -> c_int;
    type Encode = unsafe extern "C" fn(*const c_char, c_int, c_int, *mut PerfEncodeArg) -> c_int;

    let Ok(path) = std::env::var("LIBPFM_LIBRARY") else { return };
    let path = CString::new(path).unwrap();
    // SAFETY: the two functions have these types in pfmlib.h.
    let encode = unsafe {
        let library = libc::dlopen(path.as_ptr(), libc::RTLD_NOW);
        assert!(!library.is_null(), "cannot load {path:?}");
        let initialize =
            std::mem::transmute::<*mut c_void, Initialize>(libc::dlsym(library, c"pfm_initialize".as_ptr()));
        assert_eq!(initialize(), 0);
        std::mem::transmute::<*mut c_void, Encode>(libc::dlsym(library, c"pfm_get_os_event_encoding".as_ptr()))
    };
    for (case, suffix) in SUFFIXES {
        let names = NAMES.map(|name| CString::new(format!("{name}{suffix}")).unwrap());
        let mut names = names.iter().cycle();
        criterion.bench_function(&format!("libpfm-{case}"), |bencher| {
            bencher.iter(|| {
                let mut attr = [0; 32];
                let mut arg =
                    PerfEncodeArg { attr: &mut attr, fstr: std::ptr::null_mut(), size: 0, index_cpu_flags_pad: [0; 4] };
                // SAFETY: attr is larger than any perf_event_attr, and the name ends in a NUL.
                let status =
                    unsafe { encode(names.next().unwrap().as_ptr(), USER_AND_KERNEL, PFM_OS_PERF_EVENT, &mut arg) };
                assert_eq!(status, 0);
                attr[1]
            });
        });
    }
}

criterion_group!(benches, pmuevt, libpfm);
criterion_main!(benches);
