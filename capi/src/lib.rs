//! libpfm's 13 functions, over `pmuevt::libpfm`. data/libpfm/perfmon has their declarations.
//!
//! Every pointer is null or valid as those headers describe it, and that is all that the `unsafe` here relies on.
//! Arguments are checked in libpfm's order, because the first bad one decides the error.

#![cfg(target_os = "linux")]

mod state;
mod structs;

use std::borrow::Cow;
use std::ffi::{CStr, c_char, c_int, c_uint, c_void};
use std::ptr;

use pmuevt::libpfm::{Error, Layer, Levels};
use pmuevt::perf_event_open_sys::bindings::perf_event_attr;

use state::{Failure, State, guarded, with_state};
use structs::{Attribute, Event, PerfArguments, Pmu, PmuArguments, layer, levels};

const SUCCESS: c_int = 0;
const VERSION: c_int = 4 << 16;
const OS_NONE: c_uint = 0;
const OS_PERF_EVENT_EXT: c_uint = 2;
/// The size of the first `perf_event_attr`, and of the one in libpfm's header.
const FIRST_ATTR_BYTES: usize = 64;
const ATTR_BYTES: usize = 136;
const _: () = assert!(size_of::<perf_event_attr>() >= ATTR_BYTES);

const MESSAGES: [&CStr; 13] = [
    c"success",
    c"not supported",
    c"invalid parameters",
    c"pfmlib not initialized",
    c"event not found",
    c"invalid combination of model specific features",
    c"invalid or missing unit mask",
    c"out of memory",
    c"invalid event attribute",
    c"invalid event attribute value",
    c"attribute value already set",
    c"too many parameters",
    c"parameter is too small",
];

#[unsafe(no_mangle)]
pub extern "C" fn pfm_initialize() -> c_int {
    guarded(|| state::initialize(|state| trace(state, || state.library.trace())).map(|()| SUCCESS))
}

#[unsafe(no_mangle)]
pub extern "C" fn pfm_terminate() {
    guarded(|| {
        state::terminate();
        Ok(SUCCESS)
    });
}

#[unsafe(no_mangle)]
pub extern "C" fn pfm_get_version() -> c_int {
    VERSION
}

#[unsafe(no_mangle)]
pub extern "C" fn pfm_strerror(code: c_int) -> *const c_char {
    let message = if code <= 0 { MESSAGES.get(code.unsigned_abs() as usize) } else { None };
    message.unwrap_or(&c"unknown error code").as_ptr()
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn pfm_get_pmu_info(id: c_uint, output: *mut Pmu) -> c_int {
    with_state(|state| unsafe {
        if output.is_null() {
            return Err(Error::Invalid.into());
        }
        check_size(output, (*output).size)?;
        output.write(Pmu::of(id, &state.library.pmu(id)?));
        Ok(SUCCESS)
    })
}

#[unsafe(no_mangle)]
pub extern "C" fn pfm_get_event_next(index: c_int) -> c_int {
    with_state(|state| Ok(state.library.next_event(index as u32).ok_or(Error::Invalid)? as c_int)).max(-1)
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn pfm_find_event(string: *const c_char) -> c_int {
    with_state(|state| Ok(state.library.find(&unsafe { text(string) }?)? as c_int))
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn pfm_get_event_info(index: c_int, os: c_uint, output: *mut Event) -> c_int {
    with_state(|state| unsafe {
        let (Some(layer), false) = (layer(os), output.is_null()) else { return Err(Error::Invalid.into()) };
        check_size(output, (*output).size)?;
        output.write(Event::of(index, &state.library.event(index as u32, layer)?));
        Ok(SUCCESS)
    })
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn pfm_get_event_attr_info(
    index: c_int,
    position: c_int,
    os: c_uint,
    output: *mut Attribute,
) -> c_int {
    with_state(|state| unsafe {
        let (Some(layer), Ok(place), false) = (layer(os), usize::try_from(position), output.is_null()) else {
            return Err(Error::Invalid.into());
        };
        check_size(output, (*output).size)?;
        output.write(Attribute::of(position, &state.library.attribute(index as u32, place, layer)?));
        Ok(SUCCESS)
    })
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn pfm_get_os_event_encoding(
    string: *const c_char,
    mask: c_int,
    os: c_uint,
    arguments: *mut c_void,
) -> c_int {
    with_state(|state| unsafe {
        let (Some(levels), false) = (levels(mask), arguments.is_null()) else { return Err(Error::Invalid.into()) };
        let text = text(string)?;
        match layer(os).ok_or(Error::NotSupported)? {
            Layer::Pmu => encode(state, &text, levels, arguments.cast()),
            layer => encode_for_perf(state, &text, levels, layer, arguments.cast()),
        }
    })
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn pfm_get_event_encoding(
    string: *const c_char,
    mask: c_int,
    fstr: *mut *mut c_char,
    index: *mut c_int,
    codes: *mut *mut u64,
    count: *mut c_int,
) -> c_int {
    unsafe {
        if string.is_null() || codes.is_null() || count.is_null() || (*codes).is_null() != (*count == 0) {
            return Error::Invalid.code();
        }
        let mut arguments = PmuArguments { codes: *codes, fstr, size: 0, count: *count, idx: 0 };
        let status = pfm_get_os_event_encoding(string, mask, OS_NONE, (&raw mut arguments).cast());
        if status == SUCCESS {
            (*codes, *count) = (arguments.codes, arguments.count);
            write_if_wanted(index, arguments.idx);
        }
        status
    }
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn pfm_get_perf_event_encoding(
    string: *const c_char,
    mask: c_int,
    attr: *mut c_void,
    fstr: *mut *mut c_char,
    index: *mut c_int,
) -> c_int {
    let mut arguments = PerfArguments { attr: attr.cast(), fstr, size: 0, idx: 0, cpu: 0, flags: 0, pad0: 0 };
    unsafe {
        let status = pfm_get_os_event_encoding(string, mask, OS_PERF_EVENT_EXT, (&raw mut arguments).cast());
        if status == SUCCESS {
            write_if_wanted(index, arguments.idx);
        }
        status
    }
}

/// The build checks the tables, so this only looks up each event of the PMU by its name, and reports on `file`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn pfm_pmu_validate(id: c_uint, file: *mut libc::FILE) -> c_int {
    with_state(|State { library, .. }| {
        let (Ok(pmu), false) = (library.pmu(id), file.is_null()) else { return Err(Error::Invalid.into()) };
        let mut status = SUCCESS;
        for index in std::iter::successors(pmu.first_event(), |&index| library.next_event(index)) {
            let name = [pmu.name(), library.event(index, Layer::Pmu)?.name()].join("::");
            if let Err(error) = library.find(&name) {
                unsafe { print(file, &format!("cannot encode event {name} : {error}\n")) };
                status = error.code();
            }
        }
        Ok(status)
    })
}

/// Nothing is written unless all of it can be.
unsafe fn encode(state: &State, text: &str, levels: Levels, arguments: *mut PmuArguments) -> Result<c_int, Failure> {
    unsafe {
        check_size(arguments, (*arguments).size)?;
        let encoding = state.library.encode(text, levels)?;
        trace(state, || encoding.trace());
        let (codes, array, fstr) = (encoding.codes(), (*arguments).codes, (*arguments).fstr);
        if !array.is_null() && (*arguments).count < codes.len() as c_int {
            return Err(Failure::TOO_SMALL);
        }
        let name = if fstr.is_null() { ptr::null_mut() } else { for_caller(encoding.qualified())? };
        let array = if array.is_null() { libc::malloc(size_of_val(codes)).cast() } else { array };
        if array.is_null() {
            libc::free(name.cast());
            return Err(Failure::NO_MEMORY);
        }
        array.copy_from(codes.as_ptr(), codes.len());
        write_if_wanted(fstr, name);
        (*arguments).codes = array;
        (*arguments).count = codes.len() as c_int;
        (*arguments).idx = encoding.index() as c_int;
        Ok(SUCCESS)
    }
}

unsafe fn encode_for_perf(
    state: &State,
    text: &str,
    levels: Levels,
    layer: Layer,
    arguments: *mut PerfArguments,
) -> Result<c_int, Failure> {
    unsafe {
        check_size(arguments, (*arguments).size)?;
        let (callers, fstr) = ((*arguments).attr, (*arguments).fstr);
        if callers.is_null() {
            return Err(Error::Invalid.into());
        }
        // The caller's attr may be of an older kernel, and shorter than ours.
        let size = callers.add(std::mem::offset_of!(perf_event_attr, size)).cast::<u32>().read() as usize;
        let length = if size == 0 { FIRST_ATTR_BYTES } else { size.min(ATTR_BYTES) };
        if length != ATTR_BYTES {
            trace(state, || format!("warning: mismatch attr struct size user={length} libpfm={ATTR_BYTES}\n"));
        }
        let mut attr = perf_event_attr::default();
        callers.copy_to((&raw mut attr).cast(), length);

        let encoding = state.library.encode_for_perf(text, levels, layer, &mut attr)?;
        trace(state, || encoding.trace());
        if !fstr.is_null()
            && let Some(name) = encoding.qualified()
        {
            fstr.write(for_caller(name)?);
        }
        callers.copy_from((&raw const attr).cast(), length);
        (*arguments).idx = encoding.index() as c_int;
        (*arguments).cpu = encoding.cpu().map_or(-1, |cpu| cpu as c_int);
        Ok(SUCCESS)
    }
}

/// A size of 0 means ours. A caller's struct may be longer, if it has only zeros past the end of ours.
unsafe fn check_size<T>(start: *const T, size: usize) -> Result<(), Error> {
    if size == 0 {
        return Ok(());
    }
    let extra = size.checked_sub(size_of::<T>()).ok_or(Error::Invalid)?;
    let mut bytes = (0..extra).map(|offset| unsafe { start.add(1).cast::<u8>().add(offset).read() });
    if bytes.all(|byte| byte == 0) { Ok(()) } else { Err(Error::Invalid) }
}

/// Bytes that are not UTF-8 become a character that no name has, so the string is refused as libpfm refuses it.
unsafe fn text<'a>(string: *const c_char) -> Result<Cow<'a, str>, Error> {
    if string.is_null() { Err(Error::Invalid) } else { Ok(unsafe { CStr::from_ptr(string) }.to_string_lossy()) }
}

/// A copy that the caller frees.
fn for_caller(text: String) -> Result<*mut c_char, Failure> {
    let copy = unsafe { libc::malloc(text.len() + 1) }.cast::<u8>();
    if copy.is_null() {
        return Err(Failure::NO_MEMORY);
    }
    unsafe {
        copy.copy_from(text.as_ptr(), text.len());
        copy.add(text.len()).write(0);
    }
    Ok(copy.cast())
}

unsafe fn write_if_wanted<T>(place: *mut T, value: T) {
    if !place.is_null() {
        unsafe { place.write(value) };
    }
}

/// Prints what `LIBPFM_VERBOSE` asks for. It goes through C's streams, to stay in order with the caller's output.
fn trace(state: &State, text: impl FnOnce() -> String) {
    unsafe extern "C" {
        static mut stdout: *mut libc::FILE;
        static mut stderr: *mut libc::FILE;
    }
    if state.settings.is_verbose() {
        unsafe { print(if state.settings.traces_to_stdout() { stdout } else { stderr }, &text()) };
    }
}

unsafe fn print(file: *mut libc::FILE, text: &str) {
    unsafe { libc::fwrite(text.as_ptr().cast(), 1, text.len(), file) };
}
