//! The loops for arm64. `x86_64.rs` says what each does, and what its caller must vouch for.

use std::arch::asm;
use std::ops::Range;

use crate::workload::work::{
    Arithmetic, CHAIN_LENGTH, CHASE_LENGTH, JUMP_PADDING, Load, Operation, Precision, RANDOM_FACTOR, Retired,
    SCATTER_STEP, steps_in,
};

/// Linux lets a program clean and invalidate its own lines.
pub(crate) const CAN_FLUSH: bool = true;
/// Independent sums. These keep six pipes busy, each four cycles deep.
pub(crate) const ACCUMULATORS: usize = 24;

pub(crate) fn has(arithmetic: Arithmetic) -> bool {
    arithmetic.vector_bits.is_none_or(|bits| bits == 128)
}

pub(crate) fn chain(rounds: u64) -> Option<Retired> {
    // SAFETY: it touches only its own registers.
    unsafe {
        asm!(
            "2:", ".rept {length}", "add {sum}, {sum}, {one}", ".endr", "fadd {real:d}, {real:d}, {real:d}",
            "subs {rounds}, {rounds}, #1", "b.ne 2b",
            length = const CHAIN_LENGTH, sum = inout(reg) 0_u64 => _, one = in(reg) 1_u64,
            real = inout(vreg) 0.0 => _, rounds = inout(reg) rounds => _, options(nomem, nostack),
        );
    }
    Some(Retired::rounds(rounds, CHAIN_LENGTH + 3))
}

pub(crate) fn branch(rounds: u64, mask: u64) -> Option<Retired> {
    let not_taken: u64;
    // SAFETY: it touches only its own registers.
    unsafe {
        asm!(
            "2:", "mul {random}, {random}, {factor}", "add {random}, {random}, #1", "tst {random}, {mask}", "b.eq 3f",
            "add {not_taken}, {not_taken}, #1", "3:", "subs {rounds}, {rounds}, #1", "b.ne 2b",
            random = inout(reg) 1_u64 => _, factor = in(reg) RANDOM_FACTOR, mask = in(reg) mask,
            not_taken = inout(reg) 0_u64 => not_taken, rounds = inout(reg) rounds => _, options(nomem, nostack),
        );
    }
    Some(Retired { instructions: 6 * rounds + not_taken, branches: 2 * rounds, ..Retired::default() })
}

pub(crate) unsafe fn chase(start: *const u8, rounds: u64, load: Load) -> Option<Retired> {
    macro_rules! chase {
        ($($step:literal),+) => {
            // SAFETY: the caller vouches for the nodes.
            unsafe {
                asm!(
                    "2:", ".rept {length}", $($step,)+ ".endr", "subs x1, x1, #1", "b.ne 2b", length = const CHASE_LENGTH,
                    inout("x0") start => _, inout("x1") rounds => _, clobber_abi("C"), options(readonly, nostack),
                )
            }
        };
    }
    match load {
        Load::Word => chase!("ldr x0, [x0]"),
        Load::Vector => chase!("ldr q0, [x0]", "fmov x0, d0"),
        Load::Twice => chase!("ldr x2, [x0, #8]", "ldr x0, [x0]"),
    }
    let instructions = if load == Load::Word { CHASE_LENGTH } else { 2 * CHASE_LENGTH };
    let loads = if load == Load::Twice { 2 * CHASE_LENGTH } else { CHASE_LENGTH };
    Some(Retired { loads: rounds * loads, ..Retired::rounds(rounds, instructions + 2) })
}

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
                    "2:", "madd {index}, {index}, {factor}, {increment}", "and {index}, {index}, {mask}",
                    "mul {offset}, {index}, {stride}", $($access,)+ "subs {count}, {count}, #1", "b.ne 2b",
                    factor = in(reg) SCATTER_STEP[0], increment = in(reg) SCATTER_STEP[1], index = inout(reg) *index,
                    mask = in(reg) mask, offset = out(reg) _, stride = in(reg) stride, base = in(reg) base,
                    count = inout(reg) count => _, options(nostack),
                )
            }
        };
    }
    if is_store {
        scatter!("str {base}, [{base}, {offset}]");
        return Some(Retired { stores: count, ..Retired::rounds(count, 6) });
    }
    scatter!("ldr {offset}, [{base}, {offset}]", "eor {offset}, {offset}, {offset}", "add {index}, {index}, {offset}");
    Some(Retired { loads: count, ..Retired::rounds(count, 8) })
}

/// Runs some instructions with `x0` at each step through a range, in so many passes.
macro_rules! sweep {
    ($range:expr, $step:expr, $passes:expr, [$($before:literal),*], [$($body:literal),+], [$($after:literal),*]) => {
        asm!(
            $($before,)* "2:", "mov x0, x1", "3:", $($body,)+ "add x0, x0, x3", "cmp x0, x2", "b.lo 3b",
            "subs x4, x4, #1", "b.ne 2b", $($after,)*
            in("x1") $range.start, in("x2") $range.end, in("x3") $step, inout("x4") $passes => _,
            clobber_abi("C"), options(nostack),
        )
    };
}

/// What `sweep!` retires, if its body has so many instructions.
fn swept(steps: u64, passes: u64, body: u64) -> Retired {
    Retired::rounds(passes * steps, body + 3).plus(Retired::rounds(passes, 3))
}

pub(crate) unsafe fn read(range: Range<*mut u8>, passes: u64) -> Option<Retired> {
    // SAFETY: the caller vouches for the range.
    unsafe {
        sweep!(
            range,
            256_u64,
            passes,
            [],
            [".irp i,0,1,2,3,4,5,6,7,8,9,10,11,12,13,14,15", r"ldr q\i, [x0, #16 * \i]", ".endr"],
            []
        );
    }
    let steps = steps_in(&range, 256);
    Some(Retired { loads: 16 * steps * passes, ..swept(steps, passes, 16) })
}

pub(crate) unsafe fn stream(range: Range<*mut u8>) {
    // SAFETY: the caller vouches for the range.
    unsafe {
        sweep!(
            range,
            128_u64,
            1_u64,
            ["movi v0.16b, #255"],
            [".irp i,0,1,2,3", r"stnp q0, q0, [x0, #32 * \i]", ".endr"],
            ["dmb ish"]
        );
    }
}

pub(crate) unsafe fn update(range: Range<*mut u8>, step: u64, passes: u64) -> Option<Retired> {
    // SAFETY: the caller vouches for the range.
    unsafe { sweep!(range, step, passes, [], ["ldr x5, [x0]", "add x5, x5, #1", "str x5, [x0]"], []) };
    let steps = steps_in(&range, step);
    Some(Retired { loads: steps * passes, stores: steps * passes, ..swept(steps, passes, 3) })
}

pub(crate) unsafe fn add_up(range: Range<*mut u8>, step: u64, passes: u64) -> Option<Retired> {
    // SAFETY: the caller vouches for the range.
    unsafe { sweep!(range, step, passes, ["movi d0, #0"], ["ldr d1, [x0]", "fadd d0, d0, d1"], []) };
    let steps = steps_in(&range, step);
    Some(Retired { loads: steps * passes, ..swept(steps, passes, 2) })
}

pub(crate) unsafe fn flush(range: Range<*mut u8>, step: u64) {
    // SAFETY: the caller vouches for the range.
    unsafe { sweep!(range, step, 1_u64, ["dsb sy"], ["dc civac, x0"], ["dsb sy"]) };
}

pub(crate) unsafe fn calculate(arithmetic: Arithmetic, block: *mut u8, rounds: u64) -> Option<Retired> {
    macro_rules! each_accumulator {
        ($instruction:literal) => {
            concat!(".irp i,0,1,2,3,4,5,6,7,8,9,10,11,12,13,14,15,16,17,18,19,20,21,22,23\n", $instruction, "\n.endr")
        };
    }
    macro_rules! calculate {
        ($instruction:literal) => {
            // SAFETY: the caller vouches for the block.
            unsafe {
                asm!(
                    "ldr q30, [x0]", "ldr q31, [x0, #64]", each_accumulator!(r"ldr q\i, [x0, #128 + 64 * \i]"),
                    "2:", each_accumulator!($instruction), "subs x1, x1, #1", "b.ne 2b",
                    each_accumulator!(r"str q\i, [x0, #128 + 64 * \i]"),
                    in("x0") block, inout("x1") rounds => _, clobber_abi("C"), options(nostack),
                )
            }
        };
    }
    match (arithmetic.operation, arithmetic.precision, arithmetic.vector_bits) {
        (Operation::Add, Precision::Double, None) => calculate!(r"fadd d\i, d\i, d30"),
        (Operation::Add, Precision::Single, None) => calculate!(r"fadd s\i, s\i, s30"),
        (Operation::Add, Precision::Double, Some(_)) => calculate!(r"fadd v\i\().2d, v\i\().2d, v30.2d"),
        (Operation::Add, Precision::Single, Some(_)) => calculate!(r"fadd v\i\().4s, v\i\().4s, v30.4s"),
        (Operation::Multiply, Precision::Double, None) => calculate!(r"fmul d\i, d\i, d30"),
        (Operation::Multiply, Precision::Single, None) => calculate!(r"fmul s\i, s\i, s30"),
        (Operation::Multiply, Precision::Double, Some(_)) => calculate!(r"fmul v\i\().2d, v\i\().2d, v30.2d"),
        (Operation::Multiply, Precision::Single, Some(_)) => calculate!(r"fmul v\i\().4s, v\i\().4s, v30.4s"),
        (Operation::Fma, Precision::Double, None) => calculate!(r"fmadd d\i, d30, d31, d\i"),
        (Operation::Fma, Precision::Single, None) => calculate!(r"fmadd s\i, s30, s31, s\i"),
        (Operation::Fma, Precision::Double, Some(_)) => calculate!(r"fmla v\i\().2d, v30.2d, v31.2d"),
        (Operation::Fma, Precision::Single, Some(_)) => calculate!(r"fmla v\i\().4s, v30.4s, v31.4s"),
    }
    Some(Retired::rounds(rounds, ACCUMULATORS as u64 + 2))
}

pub(crate) fn jump(distance: Option<u32>) -> Option<Vec<u8>> {
    const NOP: u32 = 0xd503_201f;
    const BRANCH: u32 = 0x1400_0000;
    const RETURN: u32 = 0xd65f_03c0;
    // Linux brings the instruction cache up to date when a new page is made executable. Other systems may not.
    if !cfg!(target_os = "linux") {
        return None;
    }
    let mut words = vec![NOP; JUMP_PADDING];
    words.push(distance.map_or(RETURN, |distance| BRANCH | (distance / 4 - JUMP_PADDING as u32)));
    Some(words.into_iter().flat_map(u32::to_le_bytes).collect())
}
