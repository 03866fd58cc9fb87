//! Cuts an event's config words into their fields, for a diagram.

use crate::event::Event;
use crate::machine::ControlBits;
use crate::order::Order;
use crate::table::{Bits, WORDS};

/// One config word.
pub(crate) struct Register {
    pub name: &'static str,
    /// From the highest bits down.
    pub cells: Vec<Cell>,
}

/// A run of bits.
pub(crate) struct Cell {
    /// Empty if no field has them.
    pub field: String,
    pub low: u32,
    pub width: u32,
    pub value: u64,
    /// The kernel sets these itself, whatever config says.
    pub is_control: bool,
}

/// `config`, and each further word that is not 0. Empty if the PMU's format is not known.
pub(crate) fn registers(event: &Event) -> Vec<Register> {
    if event.is_left_to_kernel() || event.pmu.format().fields().is_empty() {
        return Vec::new();
    }
    let words = (0..WORDS.len()).filter(|&word| word == 0 || event.words()[word] != 0);
    words.map(|word| Register { name: WORDS[word], cells: cells(event, word) }).collect()
}

fn cells(event: &Event, word: usize) -> Vec<Cell> {
    let format = event.pmu.format();
    let control = if word == 0 { event.pmu.control_bits() } else { ControlBits::default() };
    let value = if word == 0 { event.register() } else { event.words()[word] };
    // Where fields overlap, the parts of `event` get the bits, and then the one that the event uses.
    let used = format.unpack(&event.packed()).0.into_iter().map(|(field, _)| field);
    let parts_of_event = format.fields().iter().filter(|field| event.pmu.is_core() && format.is_part_of_event(field));
    let fields = parts_of_event.chain(used).chain(format.fields()).filter(|field| field.bits.word == word);
    let fields = fields.map(|field| (&*field.name, field.bits.mask, false));
    let controls = [("usr", control.user), ("os", control.kernel), ("int", control.interrupt), ("en", control.enable)];
    let controls = controls.map(|(name, mask)| (name, mask, true));

    let mut cells = Vec::new();
    let mut add = |field: &str, mask: u64, is_control: bool| {
        cells.extend(Bits { word, mask }.runs().map(|(low, width)| {
            let value = (value >> low) & (u64::MAX >> (u64::BITS - width));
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
    cells.order_by_key(|cell| std::cmp::Reverse(cell.low));
    cells
}
