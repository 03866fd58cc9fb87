//! Compiles libpfm's names, codes and rules.

mod events;
mod fixes;
#[allow(dead_code, reason = "the library reads the rest")]
#[path = "../../src/libpfm/record.rs"]
mod record;

use std::collections::{BTreeMap, HashMap};

use crate::sheet::Cell;
use crate::table::Span;
use crate::tsv::{self, TsvRow};
use crate::{Output, Result};
use events::{Events, flags};
use fixes::Fixes;
use record::{CpuRange, PmuFlags};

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

const PMU_COLUMNS: [(&str, Cell); 9] = [
    ("id", Cell::Number),
    ("title", Cell::Text),
    ("encoder", Cell::Variant("Encoder")),
    ("device", Cell::Text),
    ("counters", Cell::Number),
    ("fixed_counters", Cell::Number),
    ("codes", Cell::Number),
    ("perfmon", Cell::Number),
    ("registers", Cell::Text),
];

/// The folders of data/libpfm, with their variants of `Build`. Other builds share PMUs of arm64, and search those last.
const BUILDS: [(&str, &str); 5] =
    [("x86", "X86"), ("arm", "Arm32"), ("powerpc", "Power"), ("s390", "S390"), ("arm64", "Arm64")];

/// What cpus.tsv needs to know of a PMU that it names.
#[derive(Clone, Copy)]
struct ListedPmu {
    /// Its position in the sheet of PMUs.
    number: u16,
    is_core: bool,
    is_deprecated: bool,
    table: Span,
}

/// Which CPUs have which PMUs.
#[derive(Default)]
struct Detection {
    ranges: Vec<CpuRange>,
    /// The PMUs of each range, one list after another.
    pmu_numbers: Vec<u16>,
    /// The lowest CPU number that has each core PMU.
    first_cpus: BTreeMap<String, u32>,
}

pub(crate) fn compile(out: &mut Output) -> Result<()> {
    out.sheet("libpfm-modifiers", "Modifier", &MODIFIER_COLUMNS)?;
    let modifiers = known_modifiers()?;
    let mut events = Events::default();
    let mut fixes = Fixes::read()?;
    let mut detection = Detection::default();
    let mut pmus = Vec::new();
    for (folder, build) in BUILDS {
        let read = |file| tsv::read(&format!("data/libpfm/{folder}/{file}.tsv"));
        let tables = events.add_tables(&read("events")?, &mut fixes)?;
        let mut by_name = HashMap::new();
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
            let is_deprecated = flags::<PmuFlags>(&row)?.contains(PmuFlags::DEPRECATED);
            let listed =
                ListedPmu { number: pmus.len() as u16, is_core: row.get("type")? == "core", is_deprecated, table };
            by_name.insert(row.get("name")?.to_owned(), listed);
            pmus.push(pmu_source(out, &row, build, table)?);
        }
        for row in read("cpus")? {
            detection.add(&row, &by_name)?;
        }
    }
    fixes.all_applied()?;
    out.rows("libpfm/pmus", &pmus)?;
    detection.write(out)?;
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

fn pmu_source(out: &mut Output, row: &TsvRow, build: &str, table: Span) -> Result<String> {
    let (name, variant) = row.get("name")?.split_once('/').unwrap_or((row.get("name")?, "0"));
    Ok(format!(
        "PmuRecord {{ name: {}, variant: {variant}, build: Build::{build}, kind: {}, \
         table: {table:?}, total: {}, flags: PmuFlags::from_bits_retain({}), {} }}",
        out.text(name),
        out.cell(row, "type", Cell::Variant("Kind"))?,
        row.number("events")?,
        flags::<PmuFlags>(row)?.bits(),
        out.fields(row, &PMU_COLUMNS)?,
    ))
}

impl Detection {
    /// Adds a row of cpus.tsv.
    fn add(&mut self, row: &TsvRow, by_name: &HashMap<String, ListedPmu>) -> Result<()> {
        let vendor = match row.get("vendor")? {
            "GenuineIntel" => record::INTEL,
            "AuthenticAMD" => record::AMD,
            "Arm" => record::ARM,
            "Power" => record::POWER,
            "S390" => record::S390,
            other => return Err(row.error(format!("unknown vendor {other}"))),
        };
        let family = row.number("family")? as u32;
        let first = record::cpu_number(vendor, family, row.number("first")? as u32);
        let last = record::cpu_number(vendor, family, row.number("last")? as u32);

        let mut pmus = Vec::new();
        for name in row.get("pmus")?.split(' ') {
            let pmu = *by_name.get(name).ok_or_else(|| row.error(format!("no PMU {name}")))?;
            if pmu.is_core {
                let without_variant = name.split('/').next().unwrap_or(name);
                let lowest = self.first_cpus.entry(without_variant.to_owned()).or_insert(first);
                *lowest = first.min(*lowest);
            }
            pmus.push(pmu);
        }
        // A search for an event tries the cores first.
        pmus.sort_by_key(|pmu| !pmu.is_core);

        let mut searched: Vec<_> = pmus.iter().copied().filter(|pmu| !pmu.is_deprecated).collect();
        searched.dedup_by_key(|pmu| pmu.table);

        let (pmus, searched) = (self.add_numbers(&pmus), self.add_numbers(&searched));
        self.ranges.push(CpuRange { first, last, pmus, searched });
        Ok(())
    }

    fn add_numbers(&mut self, pmus: &[ListedPmu]) -> Span {
        let start = self.pmu_numbers.len();
        self.pmu_numbers.extend(pmus.iter().map(|pmu| pmu.number));
        Span::of(start..self.pmu_numbers.len())
    }

    fn write(mut self, out: &mut Output) -> Result<()> {
        let mut cores = Vec::new();
        for (name, number) in self.first_cpus {
            let cpu = record::cpu_of_number(number).to_string();
            cores.push(format!("LibpfmCore {{ name: {}, cpu: {} }}", out.text(&name), out.text(&cpu)));
        }
        out.rows("libpfm/cores", &cores)?;
        self.ranges.sort_by_key(|range| range.first);
        out.image("libpfm/cpus", &self.ranges)?;
        out.image("libpfm/detected", &self.pmu_numbers)
    }
}
