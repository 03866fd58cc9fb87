//! The system calls, and the only unsafe code in the project.

#![allow(unsafe_code)]

use std::fs::File;
use std::io;
use std::io::Read;
use std::os::fd::{AsRawFd, FromRawFd};
use std::os::unix::net::UnixStream;
use std::os::unix::process::CommandExt;
use std::process::{Child, Command};
use std::sync::OnceLock;
use std::time::Duration;

use libc::c_int;
use perf_event_open_sys::bindings::perf_event_attr;
use perf_event_open_sys::{bindings, ioctls};

use super::kernel::{Count, Descriptor, Errno, Kernel, Place};
use crate::event::Attr;

/// Room for the kernel's largest NR_CPUS.
type CpuMask = [libc::c_ulong; 8192 / WORD_BITS];
const WORD_BITS: usize = libc::c_ulong::BITS as usize;

/// The descriptor limit before we raised it. Commands get this one, since a high limit breaks `select`.
static ORIGINAL_LIMIT: OnceLock<libc::rlimit> = OnceLock::new();
/// The reading and the writing end of the channel through which signal handlers report.
static SIGNALS: OnceLock<(UnixStream, UnixStream)> = OnceLock::new();

fn checked(result: c_int) -> Result<c_int, Errno> {
    if result < 0 { Err(io::Error::last_os_error().into()) } else { Ok(result) }
}

/// The running kernel.
pub(crate) struct System;

impl Kernel for System {
    fn open(&self, attr: &Attr, place: Place, leader: Option<i32>) -> Result<Box<dyn Descriptor>, Errno> {
        let mut raw = perf_event_attr::from(attr);
        raw.read_format = (bindings::PERF_FORMAT_TOTAL_TIME_ENABLED | bindings::PERF_FORMAT_TOTAL_TIME_RUNNING).into();
        let thread = place.thread.map_or(Ok(-1), i32::try_from).map_err(|_| Errno::ESRCH)?;
        let cpu = place.cpu.map_or(Ok(-1), i32::try_from).map_err(|_| Errno::EINVAL)?;
        let flags = bindings::PERF_FLAG_FD_CLOEXEC.into();
        // SAFETY: `raw` is a whole perf_event_attr that states its own size.
        let number =
            unsafe { perf_event_open_sys::perf_event_open(&mut raw, thread, cpu, leader.unwrap_or(-1), flags) };
        // SAFETY: the kernel has just made this descriptor, and nothing else owns it.
        Ok(Box::new(PerfEvent(unsafe { File::from_raw_fd(checked(number)?) })))
    }

    fn descriptor_limit(&self) -> u64 {
        descriptor_limits().rlim_cur as _
    }

    fn raise_descriptor_limit(&self) -> bool {
        let limits = descriptor_limits();
        ORIGINAL_LIMIT.get_or_init(|| limits);
        limits.rlim_cur < limits.rlim_max && set_descriptor_limits(libc::rlimit { rlim_cur: limits.rlim_max, ..limits })
    }

    fn affinity(&self) -> Vec<u32> {
        let mut mask: CpuMask = [0; size_of::<CpuMask>() * 8 / WORD_BITS];
        // SAFETY: the size is the buffer's own. After a failure the mask is still empty.
        unsafe { libc::sched_getaffinity(0, size_of_val(&mask), mask.as_mut_ptr().cast()) };
        (0..mask.len() * WORD_BITS)
            .filter(|cpu| mask[cpu / WORD_BITS] >> (cpu % WORD_BITS) & 1 == 1)
            .map(|cpu| cpu as u32)
            .collect()
    }

    fn set_affinity(&self, cpus: &[u32]) -> Result<(), Errno> {
        let mut mask: CpuMask = [0; size_of::<CpuMask>() * 8 / WORD_BITS];
        for &cpu in cpus {
            *mask.get_mut(cpu as usize / WORD_BITS).ok_or(Errno::EINVAL)? |= 1 << (cpu as usize % WORD_BITS);
        }
        // SAFETY: the size is the buffer's own.
        checked(unsafe { libc::sched_setaffinity(0, size_of_val(&mask), mask.as_ptr().cast()) }).map(drop)
    }
}

fn descriptor_limits() -> libc::rlimit {
    let mut limits = libc::rlimit { rlim_cur: 0, rlim_max: 0 };
    // SAFETY: the pointer is to a whole rlimit.
    unsafe { libc::getrlimit(libc::RLIMIT_NOFILE, &mut limits) };
    limits
}

fn set_descriptor_limits(limits: libc::rlimit) -> bool {
    // SAFETY: the pointer is to a whole rlimit.
    unsafe { libc::setrlimit(libc::RLIMIT_NOFILE, &limits) == 0 }
}

struct PerfEvent(File);

impl Descriptor for PerfEvent {
    fn number(&self) -> i32 {
        self.0.as_raw_fd()
    }

    fn switch(&self, on: bool) -> Result<(), Errno> {
        let request = if on { ioctls::ENABLE } else { ioctls::DISABLE };
        // SAFETY: the descriptor is a perf event's, and neither request takes a pointer.
        checked(unsafe { request(self.number(), 0) }).map(drop)
    }

    fn read(&self) -> Result<Count, Errno> {
        // This fails for a pinned event that could not get its counter, which reads as an empty file.
        let mut words = [0u64; 3];
        (&self.0).read_exact(bytemuck::cast_slice_mut(&mut words))?;
        let [value, enabled, running] = words;
        Ok(Count { value, enabled, running })
    }
}

/// Starts a command under the descriptor limit that we ourselves started with.
pub(crate) fn spawn(command: &mut Command) -> io::Result<Child> {
    let original = ORIGINAL_LIMIT.get().copied();
    // Having a hook at all makes std use fork and execvp, which, like perf, runs a script that has no `#!` line.
    // SAFETY: setrlimit is safe between fork and exec, and the hook does nothing else.
    unsafe {
        command.pre_exec(move || {
            original.map(set_descriptor_limits);
            Ok(())
        })
    };
    command.spawn()
}

/// The user time and the system time of this process, or of its children that have ended.
pub(crate) fn cpu_times(of_children: bool) -> [Duration; 2] {
    // SAFETY: an rusage is only numbers, and the pointer is to a whole one.
    let usage = unsafe {
        let mut usage: libc::rusage = std::mem::zeroed();
        libc::getrusage(if of_children { libc::RUSAGE_CHILDREN } else { libc::RUSAGE_SELF }, &mut usage);
        usage
    };
    [usage.ru_utime, usage.ru_stime].map(|time| Duration::new(time.tv_sec as u64, time.tv_usec as u32 * 1000))
}

pub(crate) fn send_signal(child: &Child, signal: c_int) {
    // SAFETY: kill takes no pointer. The caller has not reaped the child, so the id is still its own.
    unsafe { libc::kill(child.id() as libc::pid_t, signal) };
}

/// Whether a signal from the terminal, such as Ctrl-C, reaches our commands as well as us.
pub(crate) fn is_in_foreground() -> bool {
    // SAFETY: neither call takes a pointer, and the descriptor is open.
    File::open("/dev/tty").is_ok_and(|terminal| unsafe { libc::tcgetpgrp(terminal.as_raw_fd()) == libc::getpgrp() })
}

extern "C" fn report_signal(signal: c_int) {
    let Some((_, writer)) = SIGNALS.get() else { return };
    // SAFETY: write is safe in a handler and its buffer is one live byte. The interrupted code gets its errno back.
    unsafe {
        let errno = *libc::__errno_location();
        libc::write(writer.as_raw_fd(), [signal as u8].as_ptr().cast(), 1);
        *libc::__errno_location() = errno;
    }
}

/// From now on these signals do nothing but wake `next_signal`. A command starts with their usual effects.
pub(crate) fn catch_signals(signals: &[c_int]) -> io::Result<()> {
    if SIGNALS.get().is_none() {
        let (reader, writer) = UnixStream::pair()?;
        writer.set_nonblocking(true)?;
        SIGNALS.get_or_init(|| (reader, writer));
    }
    for &signal in signals {
        // SAFETY: the handler does only what is safe in one.
        unsafe { libc::signal(signal, report_signal as extern "C" fn(c_int) as libc::sighandler_t) };
    }
    Ok(())
}

/// Waits for a caught signal. It may come back early with none.
pub(crate) fn next_signal(timeout: Duration) -> Option<c_int> {
    let (reader, _) = SIGNALS.get()?;
    let mut watched = libc::pollfd { fd: reader.as_raw_fd(), events: libc::POLLIN, revents: 0 };
    let milliseconds = timeout.as_micros().div_ceil(1000).try_into().unwrap_or(c_int::MAX);
    // SAFETY: the pointer is to the one pollfd that the count promises.
    let ready = unsafe { libc::poll(&mut watched, 1, milliseconds) } > 0;
    let mut signal = [0];
    (ready && (&*reader).read_exact(&mut signal).is_ok()).then_some(signal[0].into())
}

/// Runs a loop of `rounds` rounds, and returns how many instructions that is. `None` on an architecture without one.
#[cfg(any(target_arch = "x86_64", target_arch = "aarch64"))]
pub(crate) fn known_loop(rounds: std::num::NonZeroU64) -> Option<u64> {
    // SAFETY: the loop touches one register that it owns, and the flags.
    unsafe {
        #[cfg(target_arch = "x86_64")]
        std::arch::asm!("2: dec {n}", "jnz 2b", n = inout(reg) rounds.get() => _, options(nomem, nostack));
        #[cfg(target_arch = "aarch64")]
        std::arch::asm!("2: subs {n}, {n}, #1", "b.ne 2b", n = inout(reg) rounds.get() => _, options(nomem, nostack));
    }
    Some(2 * rounds.get())
}

#[cfg(not(any(target_arch = "x86_64", target_arch = "aarch64")))]
pub fn known_loop(_rounds: std::num::NonZeroU64) -> Option<u64> {
    None
}
