//! The layout of `-j`. It is read by hand because it is not always JSON: in some locales perf prints `100,00`.

use std::time::Duration;

use super::number::{DECIMAL_MARKS, decimal_length};
use super::row::{CountField, CountLine};
use super::{number, row};

/// The key that only a row of counts has.
pub(super) const COUNT_KEY: &str = "\"counter-value\"";

/// The row in one object, whose closing brace may be missing.
pub(super) fn row(object: &str) -> Option<CountLine> {
    let pairs: Vec<_> = pairs(object).collect();
    let field = |wanted: &str| pairs.iter().find(|(key, _)| *key == wanted).map(|(_, value)| *value);
    let value = field("counter-value")?;
    let count = match row::status(value) {
        Some((status, _)) => status,
        None if value.is_empty() => CountField::Empty,
        None => CountField::Number(number::decimal(value)?),
    };
    let mut row = CountLine::new(&field("event")?.replace("\\/", "/"), count);
    row.is_confirmed = true;
    row.set_unit(field("unit").unwrap_or_default());
    if let Some(time) = field("interval") {
        row.time = Some(Duration::try_from_secs_f64(number::decimal(time)?.value).ok()?);
    }
    if let Some(percent) = field("pcnt-running").and_then(number::decimal) {
        row.set_percent_running(percent);
    }
    if let Some(percent) = field("variance").and_then(number::decimal) {
        row.set_spread(percent);
    }
    let part = ["core", "cache", "cluster", "die", "socket", "node", "thread"].into_iter().find_map(field);
    let cpu = || field("cpu").map(|cpu| format!("CPU{}", cpu.trim_start_matches("CPU")));
    row.reading.place.part = part.map(str::to_owned).or_else(cpu);
    row.reading.place.cgroup = field("cgroup").filter(|cgroup| !cgroup.is_empty()).map(str::to_owned);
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
            None => after.split_at(decimal_length(after, DECIMAL_MARKS)),
        };
        rest = after;
        Some((key, value))
    })
}
