//! The fields of MIDR, the register that identifies an Arm core.

const IMPLEMENTER_SHIFT: u32 = 24;
const VARIANT_SHIFT: u32 = 20;
const PART_SHIFT: u32 = 4;
const PART_MASK: u32 = 0xfff;
/// The architecture field, which has all its bits set on every core since Armv7.
const ARCHITECTURE: u32 = 0xf << 16;
const VARIANT_AND_REVISION: u32 = 0x00f0_000f;

pub(crate) fn from_fields(implementer: u32, variant: u32, part: u32, revision: u32) -> u32 {
    (implementer << IMPLEMENTER_SHIFT) | (variant << VARIANT_SHIFT) | ARCHITECTURE | (part << PART_SHIFT) | revision
}

pub(crate) fn implementer(midr: u32) -> u32 {
    midr >> IMPLEMENTER_SHIFT
}

pub(crate) fn part(midr: u32) -> u32 {
    (midr >> PART_SHIFT) & PART_MASK
}

/// The variant and the revision together. Of two cores of one part, the later has the larger number.
pub(crate) fn revision(midr: u32) -> u32 {
    midr & VARIANT_AND_REVISION
}

/// Clears the variant and the revision, which do not change a core's events.
pub(crate) fn without_revision(midr: u32) -> u32 {
    midr & !VARIANT_AND_REVISION
}
