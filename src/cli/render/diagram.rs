//! Draws the bits of an event's registers.

use super::page::{Page, Tone};
use crate::event::Event;
use crate::explain;
use crate::explain::Cell;

const INDENT: usize = 2;
/// A wider field is shown in hex.
const MOST_BINARY_DIGITS: u32 = 8;

struct Column {
    bits: (String, String),
    value: String,
    field: String,
    tone: Tone,
    width: usize,
}

impl Column {
    fn of(cell: Cell) -> Self {
        let high = (cell.low + cell.width - 1).to_string();
        let bits = (high, if cell.width > 1 { cell.low.to_string() } else { String::new() });
        let value = match cell.width {
            width if width <= MOST_BINARY_DIGITS && !cell.field.is_empty() => {
                format!("{:01$b}", cell.value, width as usize)
            }
            _ if cell.value == 0 => "0".to_owned(),
            _ => format!("{:#x}", cell.value),
        };
        let tone = match cell {
            Cell { value: 0, .. } | Cell { is_control: true, .. } => Tone::Faint,
            _ if cell.field.is_empty() => Tone::Bad,
            _ => Tone::Code,
        };
        let field = if cell.field.is_empty() { "-".to_owned() } else { cell.field };
        let numbers = bits.0.len() + bits.1.len() + usize::from(cell.width > 1);
        Self { width: numbers.max(value.len()).max(field.len()), bits, value, field, tone }
    }
}

/// A row of boxes for each config word, folded to the page's width.
pub(crate) fn draw(page: &mut Page, event: &Event) {
    for register in explain::registers(event) {
        let has_control = register.cells.iter().any(|cell| cell.is_control);
        let remark = if has_control { ", with the bits that the kernel sets: en, int, os and usr" } else { "" };
        page.end().pad_to(INDENT).wrap(Tone::Faint, &format!("{}{remark}", register.name));
        let columns: Vec<_> = register.cells.into_iter().map(Column::of).collect();
        // The low bits matter most, so it is their row that is kept whole.
        let (mut rows, mut rest) = (Vec::new(), &columns[..]);
        while !rest.is_empty() {
            let mut used = INDENT + 1;
            let fitting = rest.iter().rev().take_while(|column| {
                used += column.width + 1;
                used <= page.width()
            });
            let (before, row) = rest.split_at(rest.len() - fitting.count().max(1));
            rows.push(row);
            rest = before;
        }
        rows.into_iter().rev().for_each(|row| draw_row(page, row));
    }
}

fn draw_row(page: &mut Page, columns: &[Column]) {
    page.pad_to(INDENT);
    for Column { bits: (high, low), width, .. } in columns {
        let numbers =
            if low.is_empty() { format!(" {high:^width$}") } else { format!(" {high}{low:>0$}", width - high.len()) };
        page.put(Tone::Faint, &numbers);
    }
    page.end().pad_to(INDENT);
    for Column { value, tone, width, .. } in columns {
        page.put(Tone::Faint, "│").put(*tone, &format!("{value:^width$}"));
    }
    page.line(Tone::Faint, "│").pad_to(INDENT);
    for Column { field, tone, width, .. } in columns {
        page.put(if *tone == Tone::Faint { Tone::Faint } else { Tone::Plain }, &format!(" {field:^width$}"));
    }
    page.end();
}
