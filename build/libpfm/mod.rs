//! Compiles libpfm's names, codes and rules.

mod events;
#[allow(dead_code, reason = "the library reads the rest")]
#[path = "../../src/libpfm/record.rs"]
mod record;

use std::collections::{BTreeMap, HashMap};

use crate::sheet::Cell;
use crate::table::Span;
use crate::tsv::{self, Row};
use crate::{Out, Result};
use events::Events;
use record::{Cpus, PmuFlags};

const MODIFIER_COLUMNS: [(&str, Cell); 12] = [
    ("encoder", Cell::Variant("Encoder")),
    ("index", Cell::Number),
    ("name", Cell::Text),
    ("role", Cell::Variant("Role")),
    ("min", Cell::Number),
    ("max", Cell::Number),
    ("register", Cell::Number),
    ("mask", Cell::Number),
    ("enable", Cell::Number),
    ("shown_register", Cell::Number),
    ("shown_mask", Cell::Number),
    ("help", Cell::Text),
];

const PMU_COLUMNS: [(&str, Cell); 8] = [
    ("id", Cell::Number),
    ("title", Cell::Text),
    ("encoder", Cell::Variant("Encoder")),
    ("device", Cell::Text),
    ("counters", Cell::Number),
    ("codes", Cell::Number),
    ("perfmon", Cell::Number),
    ("registers", Cell::Text),
];

pub(crate) fn compile(out: &mut Out) -> Result<()> {
    out.sheet("libpfm-modifiers", "Modifier", &MODIFIER_COLUMNS)?;
    let modifiers = known_modifiers()?;
    let mut events = Events::default();
    let (mut pmus, mut cpus, mut detected) = (Vec::new(), Vec::new(), Vec::new());
    let mut first_cpus = BTreeMap::new();
    for (folder, architecture) in [("x86", "X86"), ("arm64", "Arm64")] {
        let read = |file| tsv::read(&format!("data/libpfm/{folder}/{file}.tsv"));
        let tables = events.add_tables(&read("events")?)?;
        let mut numbers = HashMap::new();
        for row in read("pmus")? {
            let table = match row.get("table")? {
                "" => Span::default(),
                name => *tables.get(name).ok_or_else(|| row.error(format!("no table {name}")))?,
            };
            let unknown = events.modifiers_of(table) & !modifiers.get(row.get("encoder")?).unwrap_or(&0);
            if unknown != 0 {
                let index = unknown.trailing_zeros();
                return Err(row.error(format!("modifier {index} has no row in data/libpfm-modifiers.tsv")));
            }
            numbers.insert(row.get("name")?.to_owned(), (row.get("type")? != "core", pmus.len() as u16));
            pmus.push(pmu_source(out, &row, architecture, table)?);
        }
        for row in read("cpus")? {
            let run = cpu_run(&row, &numbers, &mut detected)?;
            for name in row.get("pmus")?.split(' ').filter(|&name| !numbers[name].0) {
                let without_variant = name.split('/').next().unwrap_or(name);
                let first = first_cpus.entry(without_variant.to_owned()).or_insert(run.first);
                *first = run.first.min(*first);
            }
            cpus.push(run);
        }
    }
    cpus.sort_by_key(|run| run.first);
    out.rows("libpfm/pmus", &pmus)?;
    let mut cores = Vec::new();
    for (name, number) in first_cpus {
        let cpu = record::cpu_of_number(number).to_string();
        cores.push(format!("LibpfmCore {{ name: {}, cpu: {} }}", out.text(&name), out.text(&cpu)));
    }
    out.rows("libpfm/cores", &cores)?;
    out.image("libpfm/cpus", &cpus)?;
    out.image("libpfm/detected", &detected)?;
    events.write(out)
}

/// The set of modifiers that each encoder has a row for.
fn known_modifiers() -> Result<HashMap<String, u32>> {
    let mut known = HashMap::new();
    for row in tsv::read("data/libpfm-modifiers.tsv")? {
        *known.entry(row.get("encoder")?.to_owned()).or_default() |= 1 << row.number("index")?;
    }
    Ok(known)
}

/// The bits that the words of the `flags` column stand for.
fn flag_bits(row: &Row, bit: impl Fn(&str) -> Option<u32>) -> Result<u32> {
    let mut words = row.get("flags")?.split_whitespace();
    words.try_fold(0, |bits, word| Ok(bits | bit(word).ok_or_else(|| row.error(format!("unknown flag {word}")))?))
}

fn pmu_source(out: &mut Out, row: &Row, architecture: &str, table: Span) -> Result<String> {
    let (name, variant) = row.get("name")?.split_once('/').unwrap_or((row.get("name")?, "0"));
    Ok(format!(
        "PmuRecord {{ name: {}, variant: {variant}, architecture: Architecture::{architecture}, kind: {}, \
         table: {table:?}, total: {}, flags: PmuFlags({}), {} }}",
        out.text(name),
        out.cell(row, "type", Cell::Variant("Kind"))?,
        row.number("events")?,
        flag_bits(row, |word| Some(PmuFlags::named(word)?.0))?,
        out.fields(row, &PMU_COLUMNS)?,
    ))
}

/// `numbers` has each PMU's number, after whether it is other than a core. The cores are put first.
fn cpu_run(row: &Row, numbers: &HashMap<String, (bool, u16)>, detected: &mut Vec<u16>) -> Result<Cpus> {
    let vendor = match row.get("vendor")? {
        "GenuineIntel" => record::INTEL,
        "AuthenticAMD" => record::AMD,
        "Arm" => record::ARM,
        other => return Err(row.error(format!("unknown vendor {other}"))),
    };
    let start = detected.len();
    let numbered = |name| numbers.get(name).copied().ok_or_else(|| row.error(format!("no PMU {name}")));
    let mut pmus = row.get("pmus")?.split(' ').map(numbered).collect::<Result<Vec<_>>>()?;
    pmus.sort_by_key(|&(is_other, _)| is_other);
    detected.extend(pmus.iter().map(|&(_, number)| number));
    let number = |column| -> Result<u32> {
        Ok(record::cpu_number(vendor, row.number("family")? as u32, row.number(column)? as u32))
    };
    Ok(Cpus { first: number("first")?, last: number("last")?, pmus: Span::of(start..detected.len()) })
}
