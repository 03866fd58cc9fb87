//! The loops for x86-64. Every count of rounds or passes is above 0, and every range is not empty.

use std::arch::{asm, is_x86_feature_detected};
use std::ops::Range;
use std::sync::LazyLock;

use crate::workload::work::{
    Arithmetic, CHAIN_LENGTH, CHASE_LENGTH, JUMP_PADDING, Load, Operation, Precision, RANDOM_FACTOR, Retired,
    SCATTER_STEP, steps_in,
};

pub(crate) const CAN_FLUSH: bool = true;
/// Independent sums. These keep two pipes busy, each up to six cycles deep.
pub(crate) const ACCUMULATORS: usize = 12;

/// In bits.
fn widest_vector() -> u64 {
    if is_x86_feature_detected!("avx512f") {
        512
    } else if is_x86_feature_detected!("avx") {
        256
    } else {
        128
    }
}

pub(crate) fn has(arithmetic: Arithmetic) -> bool {
    let has_operation = arithmetic.operation != Operation::Fma || is_x86_feature_detected!("fma");
    has_operation && arithmetic.vector_bits.is_none_or(|bits| bits <= widest_vector())
}

/// Dirty upper halves of the vector registers would slow down the SSE code that follows.
fn leave_avx() {
    if is_x86_feature_detected!("avx") {
        // SAFETY: the CPU has the instruction, and the registers that it changes are declared.
        unsafe { asm!("vzeroupper", clobber_abi("sysv64"), options(nomem, nostack)) };
    }
}

pub(crate) fn chain(rounds: u64) -> Option<Retired> {
    // SAFETY: it touches only its own registers. Some cores fold the addition of a constant, so it adds a register.
    unsafe {
        asm!(
            "2:", ".rept {length}", "add {sum}, {one}", ".endr", "addsd {real}, {real}", "dec {rounds}", "jnz 2b",
            length = const CHAIN_LENGTH, sum = inout(reg) 0_u64 => _, one = in(reg) 1_u64,
            real = inout(xmm_reg) 0.0 => _, rounds = inout(reg) rounds => _, options(nomem, nostack),
        );
    }
    Some(Retired::rounds(rounds, CHAIN_LENGTH + 3))
}

/// Each round branches on whether a random number has a bit of the mask.
pub(crate) fn branch(rounds: u64, mask: u64) -> Option<Retired> {
    let not_taken: u64;
    // SAFETY: it touches only its own registers.
    unsafe {
        asm!(
            "2:", "imul {random}, {factor}", "inc {random}", "test {random}, {mask}", "jz 3f", "inc {not_taken}",
            "3:", "dec {rounds}", "jnz 2b",
            random = inout(reg) 1_u64 => _, factor = in(reg) RANDOM_FACTOR, mask = in(reg) mask,
            not_taken = inout(reg) 0_u64 => not_taken, rounds = inout(reg) rounds => _, options(nomem, nostack),
        );
    }
    Some(Retired { instructions: 6 * rounds + not_taken, branches: 2 * rounds, ..Retired::default() })
}

/// # Safety
/// `start` is a node of a ring. Each node is a whole line, and starts with the address of the next.
pub(crate) unsafe fn chase(start: *const u8, rounds: u64, load: Load) -> Option<Retired> {
    macro_rules! chase {
        ($($step:literal),+) => {
            // SAFETY: the caller vouches for the nodes.
            unsafe {
                asm!(
                    "2:", ".rept {length}", $($step,)+ ".endr", "dec rcx", "jnz 2b", length = const CHASE_LENGTH,
                    inout("rax") start => _, inout("rcx") rounds => _, clobber_abi("sysv64"), options(readonly, nostack),
                )
            }
        };
    }
    match load {
        Load::Word => chase!("mov rax, [rax]"),
        Load::Vector if widest_vector() >= 256 => chase!("vmovdqa ymm0, [rax]", "vmovq rax, xmm0"),
        Load::Vector => chase!("movdqa xmm0, [rax]", "movq rax, xmm0"),
        Load::Twice => chase!("mov rdx, [rax + 8]", "mov rax, [rax]"),
    }
    leave_avx();
    let instructions = if load == Load::Word { CHASE_LENGTH } else { 2 * CHASE_LENGTH };
    let loads = if load == Load::Twice { 2 * CHASE_LENGTH } else { CHASE_LENGTH };
    Some(Retired { loads: rounds * loads, ..Retired::rounds(rounds, instructions + 2) })
}

/// Loads or stores a word at `base + index * stride`, for the next `count` indices of the generator.
/// Each load waits for the one before.
///
/// # Safety
/// The word of every index up to `mask` may be read and written.
pub(crate) unsafe fn scatter(
    base: *mut u8,
    stride: u64,
    mask: u64,
    index: &mut u64,
    count: u64,
    is_store: bool,
) -> Option<Retired> {
    macro_rules! scatter {
        ($($access:literal),+) => {
            // SAFETY: the index is masked before it is used, and the caller vouches for the words.
            unsafe {
                asm!(
                    "2:", "imul {index}, {index}, {factor}", "add {index}, {increment}", "and {index}, {mask}",
                    "mov {offset}, {index}", "imul {offset}, {stride}", $($access,)+ "dec {count}", "jnz 2b",
                    factor = const SCATTER_STEP[0], increment = const SCATTER_STEP[1], index = inout(reg) *index,
                    mask = in(reg) mask, offset = out(reg) _, stride = in(reg) stride, base = in(reg) base,
                    count = inout(reg) count => _, options(nostack),
                )
            }
        };
    }
    if is_store {
        scatter!("mov [{base} + {offset}], {base}");
        return Some(Retired { stores: count, ..Retired::rounds(count, 8) });
    }
    scatter!("mov {offset}, [{base} + {offset}]", "and {offset}, 0", "add {index}, {offset}");
    Some(Retired { loads: count, ..Retired::rounds(count, 10) })
}

/// Runs some instructions with `rax` at each step through a range, in so many passes.
macro_rules! sweep {
    ($range:expr, $step:expr, $passes:expr, [$($before:literal),*], [$($body:expr),+], [$($after:literal),*]) => {
        asm!(
            $($before,)* "2:", "mov rax, rsi", "3:", $($body,)+ "add rax, rdx", "cmp rax, rdi", "jb 3b",
            "dec rcx", "jnz 2b", $($after,)*
            in("rsi") $range.start, in("rdi") $range.end, in("rdx") $step, inout("rcx") $passes => _,
            clobber_abi("sysv64"), options(nostack),
        )
    };
}

/// What `sweep!` retires, if its body has so many instructions.
fn swept(steps: u64, passes: u64, body: u64) -> Retired {
    Retired::rounds(passes * steps, body + 3).plus(Retired::rounds(passes, 3))
}

/// Reads every byte with the widest loads.
///
/// # Safety
/// The range may be read. It starts at a line, and is a multiple of 512 bytes long.
pub(crate) unsafe fn read(range: Range<*mut u8>, passes: u64) -> Option<Retired> {
    let bits = widest_vector();
    let step = 8 * (bits / 8);
    macro_rules! read {
        ($load:literal) => {
            // SAFETY: the CPU has the width, and the caller vouches for the range.
            unsafe { sweep!(range, step, passes, [], [".irp i,0,1,2,3,4,5,6,7", $load, ".endr"], []) }
        };
    }
    match bits {
        512 => read!(r"vmovaps zmm\i, [rax + 64 * \i]"),
        256 => read!(r"vmovaps ymm\i, [rax + 32 * \i]"),
        _ => read!(r"movaps xmm\i, [rax + 16 * \i]"),
    }
    leave_avx();
    let steps = steps_in(&range, step);
    Some(Retired { loads: 8 * steps * passes, ..swept(steps, passes, 8) })
}

/// Writes every byte with stores that pass the caches by. They are not zeros, which some CPUs never write.
///
/// # Safety
/// As for `read`, and the range may be written.
pub(crate) unsafe fn stream(range: Range<*mut u8>) {
    macro_rules! stream {
        ($step:literal, $fill:literal, $store:literal) => {
            // SAFETY: the CPU has the width, and the caller vouches for the range. The fence orders the stores.
            unsafe { sweep!(range, $step, 1_u64, [$fill], [".irp i,0,1,2,3", $store, ".endr"], ["sfence"]) }
        };
    }
    match widest_vector() {
        512 => stream!(256_u64, "vpternlogd zmm0, zmm0, zmm0, 255", r"vmovntps [rax + 64 * \i], zmm0"),
        256 => stream!(128_u64, "vcmptrueps ymm0, ymm0, ymm0", r"vmovntps [rax + 32 * \i], ymm0"),
        _ => stream!(64_u64, "pcmpeqd xmm0, xmm0", r"movntps [rax + 16 * \i], xmm0"),
    }
    leave_avx();
}

/// Adds 1 to the word at each step.
///
/// # Safety
/// The range may be read and written, and is a multiple of the step long, which is at least a word.
pub(crate) unsafe fn update(range: Range<*mut u8>, step: u64, passes: u64) -> Option<Retired> {
    // SAFETY: the caller vouches for the range.
    unsafe { sweep!(range, step, passes, [], ["mov r8, [rax]", "inc r8", "mov [rax], r8"], []) };
    let steps = steps_in(&range, step);
    Some(Retired { loads: steps * passes, stores: steps * passes, ..swept(steps, passes, 3) })
}

/// Adds up the double at each step.
///
/// # Safety
/// As for `update`.
pub(crate) unsafe fn add_up(range: Range<*mut u8>, step: u64, passes: u64) -> Option<Retired> {
    // SAFETY: the caller vouches for the range.
    unsafe { sweep!(range, step, passes, ["xorps xmm0, xmm0"], ["addsd xmm0, [rax]"], []) };
    let steps = steps_in(&range, step);
    Some(Retired { loads: steps * passes, ..swept(steps, passes, 1) })
}

/// Writes back the line at each step, and takes it out of every cache.
///
/// # Safety
/// The range may be read.
pub(crate) unsafe fn flush(range: Range<*mut u8>, step: u64) {
    // Intel's plain flush waits for the one before, which makes it many times as slow.
    static HAS_UNORDERED_FLUSH: LazyLock<bool> = LazyLock::new(|| {
        raw_cpuid::CpuId::new().get_extended_feature_info().is_some_and(|features| features.has_clflushopt())
    });
    // SAFETY: the CPU has the instruction, and the caller vouches for the range.
    unsafe {
        if *HAS_UNORDERED_FLUSH {
            sweep!(range, step, 1_u64, ["mfence"], ["clflushopt [rax]"], ["mfence"]);
        } else {
            sweep!(range, step, 1_u64, ["mfence"], ["clflush [rax]"], ["mfence"]);
        }
    }
}

/// Applies an instruction to each accumulator in each round.
///
/// # Safety
/// The CPU `has` the instruction. `block` is rows of 64 bytes: two of operands, and then the accumulators.
pub(crate) unsafe fn calculate(arithmetic: Arithmetic, block: *mut u8, rounds: u64) -> Option<Retired> {
    macro_rules! calculate {
        ($move:literal, $register:literal, $($instruction:expr),+) => {
            // SAFETY: the caller vouches for the instruction and the block.
            unsafe {
                asm!(
                    concat!($move, " ", $register, "14, [rax]"), concat!($move, " ", $register, "15, [rax + 64]"),
                    ".irp i,0,1,2,3,4,5,6,7,8,9,10,11", concat!($move, " ", $register, r"\i, [rax + 128 + 64 * \i]"), ".endr",
                    ".p2align 5", "2:", ".irp i,0,1,2,3,4,5,6,7,8,9,10,11", concat!($($instruction),+), ".endr",
                    "dec rcx", "jnz 2b",
                    ".irp i,0,1,2,3,4,5,6,7,8,9,10,11", concat!($move, r" [rax + 128 + 64 * \i], ", $register, r"\i"), ".endr",
                    in("rax") block, inout("rcx") rounds => _, clobber_abi("sysv64"), options(nostack),
                )
            }
        };
    }
    macro_rules! with_sse {
        ($suffix:literal) => {
            match arithmetic.operation {
                Operation::Add => calculate!("movups", "xmm", "add", $suffix, r" xmm\i, xmm14"),
                Operation::Multiply => calculate!("movups", "xmm", "mul", $suffix, r" xmm\i, xmm14"),
                Operation::Fma => calculate!("vmovups", "xmm", "vfmadd231", $suffix, r" xmm\i, xmm14, xmm15"),
            }
        };
    }
    macro_rules! with_avx {
        ($suffix:literal, $r:literal) => {
            match arithmetic.operation {
                Operation::Add => calculate!("vmovups", $r, "vadd", $suffix, " ", $r, r"\i, ", $r, r"\i, ", $r, "14"),
                Operation::Multiply => {
                    calculate!("vmovups", $r, "vmul", $suffix, " ", $r, r"\i, ", $r, r"\i, ", $r, "14")
                }
                Operation::Fma => {
                    calculate!("vmovups", $r, "vfmadd231", $suffix, " ", $r, r"\i, ", $r, "14, ", $r, "15")
                }
            }
        };
    }
    match (arithmetic.vector_bits, arithmetic.precision) {
        (None, Precision::Double) => with_sse!("sd"),
        (None, Precision::Single) => with_sse!("ss"),
        (Some(128), Precision::Double) => with_sse!("pd"),
        (Some(128), Precision::Single) => with_sse!("ps"),
        (Some(256), Precision::Double) => with_avx!("pd", "ymm"),
        (Some(256), Precision::Single) => with_avx!("ps", "ymm"),
        (Some(_), Precision::Double) => with_avx!("pd", "zmm"),
        (Some(_), Precision::Single) => with_avx!("ps", "zmm"),
    }
    leave_avx();
    Some(Retired::rounds(rounds, ACCUMULATORS as u64 + 2))
}

/// Code that jumps to so many bytes after its own start, or else returns.
pub(crate) fn jump(distance: Option<u32>) -> Option<Vec<u8>> {
    const NOP: u8 = 0x90;
    const JUMP: u8 = 0xe9;
    const RETURN: u8 = 0xc3;
    let mut code = vec![NOP; JUMP_PADDING];
    match distance {
        Some(distance) => {
            code.push(JUMP);
            code.extend((distance - (JUMP_PADDING as u32 + 5)).to_le_bytes());
        }
        None => code.push(RETURN),
    }
    Some(code)
}
