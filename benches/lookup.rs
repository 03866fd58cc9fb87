//! Every core event of Skylake-SP to its encoding, in each dialect, beside libpfm on its own names for the same events.
//!
//! scripts/benchmark runs it. LIBPFM_LIBRARY must name a shared libpfm, and LIBPFM_FORCE_PMU must be skx.

mod timing;

use std::ffi::{CStr, CString, c_char, c_int, c_void};

use pmuevt::{Event, Style, Target, Tool};

/// An event's name in one dialect, and the same with a counter mask of 2 and for user mode only.
type Dialect = fn(&Event) -> Option<[String; 2]>;

const DIALECTS: [(&str, Dialect); 5] = [
    ("the vendor's names", |event| event.name().map(|name| [name.to_owned(), format!("{name}:c=2:u")])),
    ("perf's names", |event| {
        let name = event.name()?.to_lowercase();
        Some([name.clone(), format!("cpu/{name},cmask=2/u")])
    }),
    ("perf's terms", |event| {
        let terms = event.perf(Style::Terms);
        let (fields, _) = terms.split_once(",name=")?;
        Some([format!("{fields}/"), format!("{fields},cmask=2/u")])
    }),
    ("libpfm's names", in_libpfm),
    ("LIKWID's names", |event| {
        let name = event.spelling(Tool::Likwid)?;
        Some([name.clone(), format!("{}:THRESHOLD=0x2", name.trim_end_matches(":KERNEL"))])
    }),
];

fn in_libpfm(event: &Event) -> Option<[String; 2]> {
    event.spelling(Tool::Libpfm).map(|name| [name.clone(), format!("{name}:c=2:u")])
}

/// `pfm_perf_encode_arg_t`.
#[repr(C)]
struct PerfEncodeArg {
    attr: *mut [u64; 32],
    fstr: *mut *mut c_char,
    size: usize,
    index_cpu_flags_pad: [c_int; 4],
}

/// Loads libpfm, and gives a function that says whether it encodes a string.
fn load_libpfm(path: &CStr) -> impl Fn(&CStr) -> bool + use<> {
    const USER_AND_KERNEL: c_int = 0x9;
    const PFM_OS_PERF_EVENT: c_int = 1;
    type Initialize = unsafe extern "C" fn() -> c_int;
    type Encode = unsafe extern "C" fn(*const c_char, c_int, c_int, *mut PerfEncodeArg) -> c_int;

    // SAFETY: the two functions have these types in pfmlib.h.
    let encode = unsafe {
        let library = libc::dlopen(path.as_ptr(), libc::RTLD_NOW);
        assert!(!library.is_null(), "cannot load {path:?}");
        let initialize =
            std::mem::transmute::<*mut c_void, Initialize>(libc::dlsym(library, c"pfm_initialize".as_ptr()));
        assert_eq!(initialize(), 0);
        std::mem::transmute::<*mut c_void, Encode>(libc::dlsym(library, c"pfm_get_os_event_encoding".as_ptr()))
    };
    move |text| {
        let mut attr = [0; 32];
        let mut arg =
            PerfEncodeArg { attr: &mut attr, fstr: std::ptr::null_mut(), size: 0, index_cpu_flags_pad: [0; 4] };
        // SAFETY: attr is larger than any perf_event_attr, and the text ends in a NUL.
        unsafe { encode(text.as_ptr(), USER_AND_KERNEL, PFM_OS_PERF_EVENT, &mut arg) == 0 }
    }
}

fn main() {
    let Ok(path) = std::env::var("LIBPFM_LIBRARY") else { return };
    let libpfm_encodes = load_libpfm(&CString::new(path).unwrap());
    let target = Target::for_cpu("skx").expect("skx is built in");
    let events: Vec<_> = target.events().filter(|event| event.pmu() == "cpu").collect();
    for (dialect, spell) in DIALECTS {
        let spellings: Vec<_> = events.iter().filter_map(|event| spell(event).zip(in_libpfm(event))).collect();
        for (form, suffix) in ["", ", with modifiers"].into_iter().enumerate() {
            let (mut ours, mut theirs) = (Vec::new(), Vec::new());
            for (our_forms, their_forms) in &spellings {
                let their_text = CString::new(&*their_forms[form]).unwrap();
                // Some events have a counter mask of their own, which libpfm does not let one change.
                if libpfm_encodes(&their_text) && target.encode(&our_forms[form]).is_ok() {
                    ours.push(&our_forms[form]);
                    theirs.push(their_text);
                }
            }
            timing::side_by_side(
                &format!("{dialect}{suffix} ({})", ours.len()),
                ours.len(),
                || ours.iter().filter(|text| target.encode(text).is_ok()).count(),
                || theirs.iter().filter(|text| libpfm_encodes(text)).count(),
            );
        }
    }
}
