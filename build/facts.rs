//! Compiles what we know of each model's PMUs, and of its generic and architectural events.

use std::collections::HashMap;

use crate::sheet::Cell::{Models, Number, Text, Variant};
use crate::sheet::DIAGNOSTIC_COLUMNS;
use crate::table::{Bits, CpuId, parse_terms};
use crate::tsv::TsvRow;
use crate::{Output, Result, tsv};

pub(crate) fn compile(out: &mut Output) -> Result<()> {
    pmus(out)?;
    generic_events(out)?;
    caveats(out)?;
    precise(out)?;
    for row in tsv::read("data/sysfs-events.tsv")? {
        parse_terms(row.get("terms")?).ok_or_else(|| row.error("terms is not a list of terms"))?;
        if !row.get("scale")?.is_empty() {
            row.get("scale")?.parse::<f64>().map_err(|error| row.error(error))?;
        }
    }
    for row in tsv::read("data/absent-pmus.tsv")? {
        CpuId::parse(row.get("id")?).ok_or_else(|| row.error("id is not a CPU id"))?;
    }
    let alias = [("models", Models), ("pmu", Text), ("name", Text), ("terms", Text), ("scale", Text), ("unit", Text)];
    out.sheet("sysfs-events", "AliasRow", &alias)?;
    out.sheet("absent-pmus", "AbsentRow", &[("id", Text), ("pmu", Text)])?;
    out.sheet("drivers", "PmuDriver", &[("models", Models), ("pmu", Text), ("since", Text), ("module", Text)])?;
    let of_name =
        [("names", Text), ("models", Models), ("cores", Variant("Cores")), ("cmask", Number), ("counts", Text)];
    out.sheet("changed-meanings", "NameMeaning", &of_name)?;
    out.sheet("common-events", "CommonEvents", &[("models", Models), ("names", Text)])?;
    out.sheet("units", "UnitRow", &[("models", Models), ("listed", Text), ("pmu", Text)])?;
    let meaning = [("models", Models), ("names", Text), ("kind", Variant("MeaningKind")), ("text", Text)];
    out.sheet("generic-meanings", "Meaning", &meaning)?;
    let architectural = [("models", Models), ("name", Text), ("config", Number), ("event", Text), ("note", Text)];
    out.sheet("architectural-events", "Architectural", &architectural)
}

fn pmus(out: &mut Output) -> Result<()> {
    let (mut fields, mut formats) = (Vec::new(), HashMap::new());
    for row in tsv::read("data/formats.tsv")? {
        let start = fields.len();
        for field in row.get("fields")?.split_whitespace() {
            let parsed = field.split_once('=').and_then(|(name, bits)| Some((name, Bits::parse(bits)?)));
            let (name, bits) = parsed.ok_or_else(|| row.error(format!("{field} is not a field")))?;
            fields.push(format!("({}, {bits:?})", out.text(name)));
        }
        formats.insert(row.get("format")?.to_owned(), start..fields.len());
    }
    let mut pmus = Vec::new();
    for row in tsv::read("data/pmus.tsv")? {
        let format = formats.get(row.get("format")?).ok_or_else(|| row.error("data/formats.tsv lacks this format"))?;
        let columns = [("models", Models), ("pmu", Text), ("kind", Variant("PmuKind")), ("boxes", Number)];
        pmus.push(format!("KnownPmu {{ {}, fields: {format:?} }}", out.fields(&row, &columns)?));
    }
    out.rows("format-fields", &fields)?;
    out.rows("pmus", &pmus)
}

fn generic_events(out: &mut Output) -> Result<()> {
    let mut rows = Vec::new();
    let mut by_name = tsv::read("data/generic-events.tsv")?;
    by_name.sort_by_cached_key(|row| row.get("name").map(str::to_owned).ok());
    for row in by_name {
        let mapping = match row.get("config")? {
            "unsupported" => "Unsupported".to_owned(),
            "nonsensical" => "Nonsensical".to_owned(),
            _ => format!("To {{ config: {}, config1: {} }}", row.number("config")?, row.number("config1")?),
        };
        let fields = out.fields(&row, &[("models", Models), ("pmu", Text), ("name", Text)])?;
        rows.push(format!("MappingRow {{ {fields}, mapping: Mapping::{mapping} }}"));
    }
    out.rows("generic-events", &rows)
}

/// One row for each code that a caveat lists.
fn caveats(out: &mut Output) -> Result<()> {
    let mut rows = Vec::new();
    for row in tsv::read("data/caveats.tsv")? {
        let fields = out.fields(&row, &[&DIAGNOSTIC_COLUMNS[..], &[("pmu", Text), ("unless", Text)]].concat())?;
        for code in row.get("events")?.split_whitespace() {
            let (event, umask) = code.split_once('/').unwrap_or((code, "*"));
            let (event, umask) = (row.hex(event)?, hex_or_any(&row, umask)?);
            rows.push(format!("Caveat {{ {fields}, event: {event}, umask: {umask:?} }}"));
        }
    }
    out.rows("caveats", &rows)
}

fn precise(out: &mut Output) -> Result<()> {
    let mut rows = Vec::new();
    for row in tsv::read("data/precise.tsv")? {
        let event = hex_or_any(&row, row.get("event")?)?;
        let fields = out.fields(&row, &[("models", Models), ("text", Text)])?;
        rows.push(format!("PreciseRow {{ {fields}, event: {event:?} }}"));
    }
    out.rows("precise", &rows)
}

/// A hexadecimal number, or None for `*`, which stands for any.
fn hex_or_any(row: &TsvRow, text: &str) -> Result<Option<u64>> {
    if text == "*" { Ok(None) } else { row.hex(text).map(Some) }
}
