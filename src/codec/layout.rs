//! Cuts an event's config words into their fields, for a diagram.

use super::Encoding;
use super::print::control;
use crate::table::{Bits, WORDS};

const CONTROL_FIELDS: [(&str, u64); 4] =
    [("usr", control::USER), ("os", control::KERNEL), ("int", control::INTERRUPT), ("en", control::ENABLE)];

/// One config word.
pub struct Register {
    pub name: &'static str,
    /// From the highest bits down.
    pub cells: Vec<Cell>,
}

/// A run of bits.
pub struct Cell {
    /// Empty if no field has them.
    pub field: String,
    pub low: u32,
    pub width: u32,
    pub value: u64,
    /// The kernel sets these itself, whatever config says.
    pub is_control: bool,
}

/// `config`, and each further word that is not 0. None if the PMU's format is not known.
pub fn registers(event: &Encoding) -> Vec<Register> {
    if event.is_unmapped || event.pmu.format().fields().is_empty() {
        return Vec::new();
    }
    let words = (0..WORDS.len()).filter(|&word| word == 0 || event.config()[word] != 0);
    words.map(|word| Register { name: WORDS[word], cells: cells(event, word) }).collect()
}

fn cells(event: &Encoding, word: usize) -> Vec<Cell> {
    let format = event.pmu.format();
    let has_control = word == 0 && event.pmu.is_x86_core();
    let value = if has_control { event.register() } else { event.config()[word] };
    // Where fields overlap, the one that the event uses gets the bits.
    let used = format.unpack(&event.packed).0.into_iter().map(|(field, _)| field);
    let fields = used.chain(format.fields()).filter(|field| field.bits.word == word);
    let fields = fields.map(|field| (&*field.name, field.bits.mask, false));
    let controls = CONTROL_FIELDS.into_iter().filter(|_| has_control).map(|(name, mask)| (name, mask, true));

    let mut cells = Vec::new();
    let mut add = |field: &str, mask: u64, is_control: bool| {
        cells.extend(Bits { word, mask }.runs().map(|(low, width)| {
            let value = value >> low & u64::MAX >> (u64::BITS - width);
            Cell { field: field.to_owned(), low, width, value, is_control }
        }));
    };
    let mut taken = 0;
    for (name, mask, is_control) in fields.chain(controls) {
        if taken & mask == 0 {
            add(name, mask, is_control);
            taken |= mask;
        }
    }
    let up_to_top = u64::MAX.checked_shr((taken | value).leading_zeros()).unwrap_or(0);
    add("", up_to_top & !taken, false);
    cells.sort_by_key(|cell| std::cmp::Reverse(cell.low));
    cells
}
