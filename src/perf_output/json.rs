//! The layout of `-j`. It is read by hand because it is not always JSON: in some locales perf prints `100,00`.

use std::time::Duration;

use super::number::{DECIMAL_MARKS, with_decimals};
use super::row::{Cell, ParsedLine};
use super::{number, row};

/// The key that only a row of counts has.
pub(super) const COUNT_KEY: &str = "\"counter-value\"";

pub(super) fn row(object: &str) -> Option<ParsedLine> {
    let pairs: Vec<_> = pairs(object).collect();
    let get = |wanted: &str| pairs.iter().find(|(key, _)| *key == wanted).map(|(_, value)| *value);
    let value = get("counter-value")?;
    let count = match row::status(value) {
        Some((status, _)) => status,
        None if value.is_empty() => Cell::Empty,
        None => Cell::Number(number::decimal(value)?),
    };
    let mut row = ParsedLine::new(&get("event")?.replace("\\/", "/"), count);
    row.unmistakable = true;
    row.set_unit(get("unit").unwrap_or_default());
    if let Some(time) = get("interval") {
        row.time = Some(Duration::try_from_secs_f64(number::decimal(time)?.value).ok()?);
    }
    get("pcnt-running").and_then(number::decimal).into_iter().for_each(|share| row.set_percent(share));
    get("variance").and_then(number::decimal).into_iter().for_each(|spread| row.set_spread(spread));
    let part = ["core", "cache", "cluster", "die", "socket", "node", "thread"].into_iter().find_map(get);
    let cpu = || get("cpu").map(|cpu| format!("CPU{}", cpu.trim_start_matches("CPU")));
    row.reading.place.part = part.map(str::to_owned).or_else(cpu);
    row.reading.place.cgroup = get("cgroup").filter(|cgroup| !cgroup.is_empty()).map(str::to_owned);
    Some(row)
}

/// The keys and values of a flat object, without their quotes.
fn pairs(object: &str) -> impl Iterator<Item = (&str, &str)> {
    let mut rest = object.split_once('{').map_or("", |(_, inside)| inside);
    std::iter::from_fn(move || {
        let (key, after) = rest.split_once('"')?.1.split_once('"')?;
        let after = after.trim_start().strip_prefix(':')?.trim_start();
        let (value, after) = match after.strip_prefix('"') {
            Some(quoted) => quoted.split_once('"')?,
            None => after.split_at(with_decimals(after, DECIMAL_MARKS)),
        };
        rest = after;
        Some((key, value))
    })
}
