//! Draws the bits of an event's registers.

use super::page::{Page, Tone};
use crate::event::Event;
use crate::explain;
use crate::explain::Cell;

const INDENT: usize = 2;
/// A wider field is shown in hex.
const MAX_BINARY_DIGITS: u32 = 8;

/// One field of a register, as three lines of text: its bit numbers, its value and its name.
struct Column {
    high_bit: String,
    /// A field of one bit has none.
    low_bit: Option<String>,
    value: String,
    name: String,
    tone: Tone,
    width: usize,
}

impl Column {
    fn of(cell: Cell) -> Self {
        let is_reserved = cell.field.is_empty();
        let high_bit = (cell.low + cell.width - 1).to_string();
        let low_bit = (cell.width > 1).then(|| cell.low.to_string());
        let value = if cell.width <= MAX_BINARY_DIGITS && !is_reserved {
            format!("{:0digits$b}", cell.value, digits = cell.width as usize)
        } else if cell.value == 0 {
            "0".to_owned()
        } else {
            format!("{:#x}", cell.value)
        };
        let tone = if cell.value == 0 || cell.is_control {
            Tone::Faint
        } else if is_reserved {
            Tone::Bad
        } else {
            Tone::Code
        };
        let name = if is_reserved { "-".to_owned() } else { cell.field };
        let bits_width = high_bit.len() + low_bit.as_ref().map_or(0, |low_bit| 1 + low_bit.len());
        let width = bits_width.max(value.len()).max(name.len());
        Self { high_bit, low_bit, value, name, tone, width }
    }
}

/// Draws a row of fields for each config word, folded to the page's width.
pub(crate) fn draw(page: &mut Page, event: &Event) {
    for register in explain::registers(event) {
        let has_control = register.cells.iter().any(|cell| cell.is_control);
        let remark = if has_control { ", with the bits that the kernel sets: en, int, os and usr" } else { "" };
        page.end().pad_to(INDENT).wrap(Tone::Faint, &format!("{}{remark}", register.name));
        let columns: Vec<_> = register.cells.into_iter().map(Column::of).collect();
        for row in fold(&columns, page.width()) {
            draw_row(page, row);
        }
    }
}

/// Cuts the columns into rows. The low bits matter most, so the rows are filled from that end.
fn fold(columns: &[Column], page_width: usize) -> Vec<&[Column]> {
    const LEFT_EDGE: usize = INDENT + 1;
    let mut rows = Vec::new();
    let (mut end, mut used) = (columns.len(), LEFT_EDGE);
    for (index, column) in columns.iter().enumerate().rev() {
        let is_row_empty = index + 1 == end;
        if used + column.width + 1 > page_width && !is_row_empty {
            rows.push(&columns[index + 1..end]);
            (end, used) = (index + 1, LEFT_EDGE);
        }
        used += column.width + 1;
    }
    if end > 0 {
        rows.push(&columns[..end]);
    }
    rows.reverse();
    rows
}

fn draw_row(page: &mut Page, columns: &[Column]) {
    page.pad_to(INDENT);
    for Column { high_bit, low_bit, width, .. } in columns {
        let bits = match low_bit {
            Some(low_bit) => format!(" {high_bit}{low_bit:>rest$}", rest = width - high_bit.len()),
            None => format!(" {high_bit:^width$}"),
        };
        page.put(Tone::Faint, &bits);
    }
    page.end().pad_to(INDENT);
    for Column { value, tone, width, .. } in columns {
        page.put(Tone::Faint, "│").put(*tone, &format!("{value:^width$}"));
    }
    page.line(Tone::Faint, "│").pad_to(INDENT);
    for Column { name, tone, width, .. } in columns {
        let tone = if *tone == Tone::Faint { Tone::Faint } else { Tone::Plain };
        page.put(tone, &format!(" {name:^width$}"));
    }
    page.end();
}
