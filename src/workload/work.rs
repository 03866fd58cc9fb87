//! What a loop is asked to do, and what it has then done.

use std::fmt;

/// The additions in a round of the chain. Each waits for the one before, and so takes one cycle on every core.
pub(super) const CHAIN_LENGTH: u64 = 122;
/// The nodes that a round of a pointer chase visits.
pub(super) const CHASE_LENGTH: u64 = 64;
/// The factor and the increment of a generator that visits every number below any power of two.
pub(super) const SCATTER_STEP: [u64; 2] = [1_664_525, 1_013_904_223];
/// The factor of a generator whose top bit no predictor learns.
pub(super) const RANDOM_FACTOR: u64 = 6_364_136_223_846_793_005;
/// The instructions that do nothing before each jump to another page.
pub(super) const JUMP_PADDING: usize = 7;

/// What the instructions of a loop add up to.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct Retired {
    pub instructions: u64,
    pub branches: u64,
    pub loads: u64,
    pub stores: u64,
}

impl Retired {
    /// Rounds of so many instructions, of which the last is a branch.
    pub(super) fn rounds(rounds: u64, instructions: u64) -> Self {
        Self { instructions: rounds * instructions, branches: rounds, loads: 0, stores: 0 }
    }

    pub(super) fn plus(self, other: Self) -> Self {
        Self {
            instructions: self.instructions + other.instructions,
            branches: self.branches + other.branches,
            loads: self.loads + other.loads,
            stores: self.stores + other.stores,
        }
    }
}

/// What one call of a loop has done.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct Work {
    /// How often it did the thing that it is for: a load, a line, a branch or an instruction of arithmetic.
    pub operations: u64,
    /// None if a compiler chose the instructions.
    pub retired: Option<Retired>,
    pub flops: u64,
    /// Only the chain knows how long it takes.
    pub cycles: Option<u64>,
}

impl Work {
    pub(super) fn new(operations: u64, retired: Option<Retired>) -> Self {
        Self { operations, retired, flops: 0, cycles: None }
    }

    /// Work of so many operations, among other instructions that are not known.
    pub(crate) fn of(operations: u64) -> Self {
        Self::new(operations, None)
    }
}

/// How a pointer chase reads each node.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Load {
    Word,
    /// With a vector load: of 256 bits with AVX, and otherwise of 128.
    Vector,
    /// With two loads, of which one finds the line on its way.
    Twice,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, strum::Display)]
#[strum(serialize_all = "lowercase")]
pub(crate) enum Operation {
    Add,
    Multiply,
    Fma,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, strum::Display)]
#[strum(serialize_all = "lowercase")]
pub(crate) enum Precision {
    Double,
    Single,
}

/// One floating-point instruction.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Arithmetic {
    pub operation: Operation,
    pub precision: Precision,
    /// None for a scalar.
    pub vector_bits: Option<u64>,
}

impl Arithmetic {
    pub(super) fn lanes(self) -> u64 {
        let lane_bits = if self.precision == Precision::Double { 64 } else { 32 };
        self.vector_bits.map_or(1, |bits| bits / lane_bits)
    }

    pub(crate) fn flops(self) -> u64 {
        if self.operation == Operation::Fma { 2 * self.lanes() } else { self.lanes() }
    }
}

/// Such as `fma-double-256`.
impl fmt::Display for Arithmetic {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self.vector_bits {
            Some(bits) => write!(f, "{}-{}-{bits}", self.operation, self.precision),
            None => write!(f, "{}-{}-scalar", self.operation, self.precision),
        }
    }
}

/// How many steps of so many bytes cover a range.
#[cfg(any(target_arch = "x86_64", target_arch = "aarch64"))]
pub(super) fn steps_in(range: &std::ops::Range<*mut u8>, step: u64) -> u64 {
    (range.end.addr() - range.start.addr()) as u64 / step
}
