//! The fixed-size records of a table image. Text is a `Span` of the image's pool.

use bitflags::bitflags;
use bytemuck::{Pod, Zeroable};

use super::pool::Span;

/// What a table says of an event besides its code.
#[derive(Clone, Copy, Default, Pod, Zeroable)]
#[repr(transparent)]
pub(crate) struct EventFlags(u16);

bitflags! {
    impl EventFlags: u16 {
        const DEPRECATED = 1;
        const CAN_BE_PRECISE = 1 << 1;
        const MUST_BE_PRECISE = 1 << 2;
        const DATA_ADDRESS = 1 << 3;
        const EXPERIMENTAL = 1 << 4;
        /// One of our fixes changed it.
        const CORRECTED = 1 << 5;
        /// `other_code` counts the same, on the second offcore response register.
        const HAS_SECOND_OFFCORE_CODE = 1 << 6;
        /// `other_code` is the table's stand-in for a fixed counter, which the kernel does not take.
        const HAS_PSEUDO_CODE = 1 << 7;
        /// Its code does not count what its name says, and the right one is not known.
        const WRONG = 1 << 8;
        /// The error behind `CORRECTED` or `WRONG` is the vendor's, and not one of Linux's copy alone.
        const VENDORS_ERROR = 1 << 9;
    }
}

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct EventRecord {
    pub name: Span,
    /// Empty for every core PMU.
    pub pmu: Span,
    /// A run of `TermRecord`s.
    pub terms: Span,
    pub brief: Span,
    pub description: Span,
    pub counters: Span,
    pub errata: Span,
    /// The name of the file that it came from, such as `floating-point`. Intel's own files have no topics.
    pub topic: Span,
    pub unit: Span,
    pub scale: f64,
    /// In cycles; 0 if the table has none.
    pub retire_latency: f32,
    /// The umask and the event, a byte each; `flags` says what they are for.
    pub other_code: u16,
    pub flags: EventFlags,
}

/// Whether an event's `pmu` is every core, or one core type of a hybrid.
#[inline]
pub(crate) fn is_core_unit(pmu: &str) -> bool {
    pmu.is_empty() || pmu.starts_with("cpu_")
}

/// What was wrong with an event. Few events have one, so it is kept apart from `EventRecord`.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct FixRecord {
    /// The position of its `EventRecord`.
    pub event: u64,
    /// A run of `TermRecord`s: its terms in the vendor's table.
    pub listed_terms: Span,
    pub reason: Span,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct TermRecord {
    pub name: Span,
    pub value: u64,
}

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct MetricRecord {
    pub name: Span,
    pub pmu: Span,
    pub formula: Span,
    pub threshold: Span,
    pub groups: Span,
    pub constraint: Span,
    pub brief: Span,
    pub description: Span,
    pub unit: Span,
    pub scale: f64,
}

/// A group of metrics.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct GroupRecord {
    pub name: Span,
    pub description: Span,
}

/// The records of one folder, each kind sorted by name.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct TableRecord {
    pub events: Span,
    /// A run of the positions of core events.
    pub core_events: Span,
    pub metrics: Span,
    pub groups: Span,
    /// For a system PMU's table, the pattern that its `identifier` file must match.
    pub compat: Span,
}

/// An entry of the index of names. A table has the same run of these as of events, sorted by `name_key`.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct IndexRecord {
    pub key: u64,
    pub event: u64,
}

impl IndexRecord {
    /// The positions of the events that have a key, in a sorted run of records.
    pub(crate) fn find(index: &[Self], key: u64) -> impl Iterator<Item = usize> {
        let from = &index[index.partition_point(|record| record.key < key)..];
        from.iter().take_while(move |record| record.key == key).map(|record| record.event as usize)
    }
}

/// For each byte, the form in which names are compared: letters in lower case, and `.` for `:`.
pub(crate) const FOLDED: [u8; 256] = {
    let (mut table, mut byte) = ([0; 256], 0);
    while byte < table.len() {
        table[byte] = if byte as u8 == b':' { b'.' } else { (byte as u8).to_ascii_lowercase() };
        byte += 1;
    }
    table
};

/// For each byte, its folded form if it is a letter or a digit, and otherwise 0.
const LETTERS: [u8; 256] = {
    let (mut table, mut byte) = (FOLDED, 0);
    while byte < table.len() {
        table[byte] *= table[byte].is_ascii_alphanumeric() as u8;
        byte += 1;
    }
    table
};

/// A hash of a name's letters and digits, in either case, so that every tool's spelling has the same key.
pub(crate) fn name_key(name: &str) -> u64 {
    // The letters are gathered first and then hashed eight at a time, which needs far fewer multiplications.
    const GOLDEN_RATIO: u64 = 0x9e37_79b9_7f4a_7c15;
    // No table has a longer name.
    const MOST_LETTERS: usize = 128;
    let (mut letters, mut count) = ([0; MOST_LETTERS], 0);
    for letter in name.bytes().map(|byte| LETTERS[usize::from(byte)]) {
        // Punctuation is written too, as 0, and the next letter overwrites it. That saves a branch.
        letters[count % MOST_LETTERS] = letter;
        count += usize::from(letter != 0);
    }
    let words = letters.as_chunks().0.iter().take(count.div_ceil(8)).map(|&word| u64::from_le_bytes(word));
    words.fold(0, |hash: u64, word| (hash.rotate_left(29) ^ word).wrapping_mul(GOLDEN_RATIO))
}
