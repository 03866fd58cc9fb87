//! Numbers for people: grouped digits, bytes, bars and sparklines.

use crate::metric::Kind;
use crate::report::Trend;

/// `1,234,567`, or `1,234.57`.
pub(super) fn grouped(value: f64, decimals: usize) -> String {
    let plain = format!("{:.decimals$}", value.abs());
    let whole = plain.find('.').unwrap_or(plain.len());
    let mut text = String::from(if value < 0.0 { "-" } else { "" });
    for (position, digit) in plain.char_indices() {
        if position > 0 && position < whole && (whole - position).is_multiple_of(3) {
            text.push(',');
        }
        text.push(digit);
    }
    text
}

/// To three significant digits, or whole if it has more.
pub(super) fn rounded(value: f64) -> String {
    let decimals = match value.abs() {
        size if size == 0.0 || size >= 99.95 => 0,
        size if size >= 9.995 => 1,
        size if size >= 0.9995 => 2,
        size if size < 1e-6 => return format!("{value:.2e}"),
        size => 3 + [1e-1, 1e-2, 1e-3, 1e-4, 1e-5].iter().filter(|&&power| size < power).count(),
    };
    grouped(value, decimals)
}

/// In powers of 1,000, as memory bandwidth is quoted.
fn bytes(mut value: f64, suffix: &str) -> (String, String) {
    let mut prefixes = ["", "k", "M", "G", "T", "P"].into_iter().peekable();
    while value.abs() >= 999.5 && prefixes.next_if(|&prefix| prefix != "P").is_some() {
        value /= 1000.0;
    }
    (rounded(value), format!("{}B{suffix}", prefixes.next().unwrap_or_default()))
}

/// A figure's number and unit.
pub(super) fn figure(kind: Kind, value: f64, unit: &str) -> (String, String) {
    match kind {
        Kind::Bytes => bytes(value, ""),
        Kind::Bandwidth => bytes(value, "/s"),
        Kind::Share => (format!("{:.1}", 100.0 * value).replace("-0.0", "0.0"), "%".to_owned()),
        Kind::Events | Kind::Step => (grouped(value, 0), String::new()),
        Kind::Other => (rounded(value), unit.to_owned()),
    }
}

pub(super) fn seconds(value: f64) -> String {
    if value < 0.9995 { format!("{} ms", rounded(1000.0 * value)) } else { format!("{} s", grouped(value, 3)) }
}

/// A share as a bar, in eighths of a column. Any share above 0 shows.
pub(super) fn bar(share: f64, width: usize) -> String {
    let eighths = (share.clamp(0.0, 1.0) * 8.0 * width as f64).round().max(f64::from(share >= 0.0005)) as usize;
    "█".repeat(eighths / 8) + ["", "▏", "▎", "▍", "▌", "▋", "▊", "▉"][eighths % 8]
}

/// From 0 to the trend's highest value, with a dot where nothing was counted.
pub(super) fn sparkline(trend: &Trend, width: usize) -> String {
    const LEVELS: [char; 8] = ['▁', '▂', '▃', '▄', '▅', '▆', '▇', '█'];
    let points = trend.points(width);
    let (floor, top) =
        points.iter().flatten().fold((0.0, 0.0), |(floor, top), &point| (point.min(floor), point.max(top)));
    let level = |point: f64| if top > floor { (7.0 * (point - floor) / (top - floor)).round() as usize } else { 0 };
    points.into_iter().map(|point| point.map_or('·', |point| LEVELS[level(point).min(7)])).collect()
}
