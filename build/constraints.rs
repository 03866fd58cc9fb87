//! Compiles the counters of each PMU, and which events fit them.

use std::collections::BTreeSet;

use crate::sheet::Cell;
use crate::table::Bits;
use crate::tsv::{self, TsvRow};
use crate::{Output, Result};

/// Where each kind of counter starts in a `CounterSet`.
const FIRST_FIXED: u32 = 32;
const FIRST_METRIC: u32 = 48;

/// How many counters of one kind a cell may name.
const MAX_COUNTERS: u32 = 16;
const ALL_GENERAL_COUNTERS: u64 = (1 << FIRST_FIXED) - 1;

/// The parts of an event's code that a rule can compare.
const EVENT_MASK: u64 = 0xff;
const EVENT_AND_UMASK_MASK: u64 = 0xffff;

pub(crate) fn compile(out: &mut Output) -> Result<()> {
    let counters = tsv::read("data/counters.tsv")?;
    let constraints = tsv::read("data/constraints.tsv")?;
    let registers = tsv::read("data/registers.tsv")?;

    let shared_fields = tsv::read("data/shared-fields.tsv")?;

    let rules: Vec<_> = constraints.iter().chain(&registers).chain(&shared_fields).collect();
    let users: Vec<_> = counters.iter().collect();
    check_rule_sets(&users, &rules, "is not in constraints.tsv, registers.tsv or shared-fields.tsv")?;
    check_rule_sets(&rules, &users, "is not used by counters.tsv")?;

    let pair = [("models", Cell::Models), ("first", Cell::Number), ("second", Cell::Number)];
    out.sheet("alternative-codes", "Pair", &pair)?;
    write_counters(out, &counters)?;
    write_constraints(out, &constraints)?;
    write_shared_fields(out, &shared_fields)?;
    write_registers(out, &registers)?;
    write_uncore_bits(out, "uncore-selects", "Select", &[])?;
    write_uncore_bits(out, "uncore-filters", "Filter", &[("name", Cell::Text)])
}

fn write_counters(out: &mut Output, rows: &[TsvRow]) -> Result<()> {
    let mut sources = Vec::new();
    for row in rows {
        let fields = out.fields(row, &[("models", Cell::Models), ("pmu", Cell::Text), ("rules", Cell::Text)])?;
        let (first_general, general) = match row.get("general")? {
            "unlimited" => (0, None),
            run if run.contains('-') => {
                let set = counter_set(row, "general")?;
                (set.trailing_zeros(), Some(set.count_ones().into()))
            }
            _ => (0, Some(row.number("general")?)),
        };
        let without_smt = Some(row.number("without_smt")?).filter(|&count| count > 0);
        let fixed = counter_set(row, "fixed")? << FIRST_FIXED;
        sources.push(format!(
            "CountersRow {{ {fields}, first_general: {first_general}, general: {general:?}, \
 without_smt: {without_smt:?}, fixed: CounterSet({fixed:#x}) }}"
        ));
    }
    out.rows("counters", &sources)
}

fn write_constraints(out: &mut Output, rows: &[TsvRow]) -> Result<()> {
    let mut sources = Vec::new();
    for row in rows {
        let fields = out.fields(row, &[("rules", Cell::Text), ("when", Cell::Variant("When"))])?;
        let quirk = match row.get("quirk")? {
            "" => "None".to_owned(),
            _ => format!("Some({})", out.cell(row, "quirk", Cell::Variant("Quirk"))?),
        };
        let counters = match row.get("counters")? {
            "free" => "None".to_owned(),
            _ => format!("Some(CounterSet({:#x}))", counter_set(row, "counters")?),
        };
        for item in row.get("codes")?.split(' ') {
            let codes = codes_source(row, item)?;
            sources.push(format!("ConstraintRow {{ {fields}, codes: {codes}, counters: {counters}, quirk: {quirk} }}"));
        }
    }
    out.rows("constraints", &sources)
}

fn write_registers(out: &mut Output, rows: &[TsvRow]) -> Result<()> {
    let mut sources = Vec::new();
    for row in rows {
        let fields = out.fields(row, &[("rules", Cell::Text), ("register", Cell::Text)])?;
        let masks = row.get("bits")?.split(' ').map(|mask| row.hex(mask)).collect::<Result<Vec<_>>>()?;
        let (first, last, copies) = (masks[0], masks[masks.len() - 1], masks.len());
        let bits = format!("copies: {copies}, first_bits: {first:#x}, other_bits: {last:#x}");
        for item in row.get("codes")?.split(' ') {
            sources.push(format!("RegisterRow {{ {fields}, codes: {}, {bits} }}", codes_source(row, item)?));
        }
    }
    out.rows("registers", &sources)
}

/// Compiles a file that gives some bits for some codes of an uncore PMU.
fn write_uncore_bits(out: &mut Output, name: &str, struct_name: &str, more_columns: &[(&str, Cell)]) -> Result<()> {
    let columns = [&[("models", Cell::Models), ("pmu", Cell::Text), ("bits", Cell::Number)], more_columns].concat();
    let mut sources = Vec::new();
    for row in tsv::read(&format!("data/{name}.tsv"))? {
        let fields = out.fields(&row, &columns)?;
        for item in row.get("codes")?.split(' ') {
            sources.push(format!("{struct_name} {{ {fields}, codes: {} }}", codes_source(&row, item)?));
        }
    }
    out.rows(name, &sources)
}

fn write_shared_fields(out: &mut Output, rows: &[TsvRow]) -> Result<()> {
    let mut sources = Vec::new();
    for row in rows {
        let fields = out.fields(row, &[("rules", Cell::Text), ("field", Cell::Text)])?;
        let bits = Bits::parse(row.get("bits")?).ok_or_else(|| row.error("bits is not a field"))?;
        let list = |column| -> Result<String> {
            let items = row.get(column)?.split_whitespace().map(|item| codes_source(row, item));
            Ok(items.collect::<Result<Vec<_>>>()?.join(", "))
        };
        let (codes, unless) = (list("codes")?, list("unless")?);
        sources.push(format!("SharedFieldRow {{ {fields}, bits: {bits:?}, codes: &[{codes}], unless: &[{unless}] }}"));
    }
    out.rows("shared-fields", &sources)
}

/// Fails at the first of `rows` that names a rule set which none of `others` names.
fn check_rule_sets(rows: &[&TsvRow], others: &[&TsvRow], complaint: &str) -> Result<()> {
    let mut known = BTreeSet::new();
    for row in others {
        known.extend(row.get("rules")?.split_whitespace());
    }
    for row in rows {
        if let Some(name) = row.get("rules")?.split_whitespace().find(|name| !known.contains(name)) {
            return Err(row.error(format!("the rule set {name} {complaint}")));
        }
    }
    Ok(())
}

/// The source of a `Codes`, from one item of a `codes` cell: `*`, `VALUE/MASK`, `FIRST-LAST` or a single code.
fn codes_source(row: &TsvRow, item: &str) -> Result<String> {
    let (first, last, mask) = if item == "*" {
        (0, 0, 0)
    } else if let Some((value, mask)) = item.split_once('/') {
        (row.hex(value)?, row.hex(value)?, row.hex(mask)?)
    } else if let Some((first, last)) = item.split_once('-') {
        (row.hex(first)?, row.hex(last)?, EVENT_MASK)
    } else {
        let has_umask = item.len() > 2;
        (row.hex(item)?, row.hex(item)?, if has_umask { EVENT_AND_UMASK_MASK } else { EVENT_MASK })
    };
    if first > last || last & !mask != 0 {
        return Err(row.error(format!("{item} can match no event")));
    }
    Ok(format!("Codes {{ first: {first:#x}, last: {last:#x}, mask: {mask:#x} }}"))
}

/// A cell such as `f0 0-3`, as the bits of a `CounterSet`.
fn counter_set(row: &TsvRow, column: &str) -> Result<u64> {
    let mut set = 0;
    for item in row.get(column)?.split_whitespace() {
        if item == "any" {
            set |= ALL_GENERAL_COUNTERS;
            continue;
        }
        let (first_bit, range) = match item.split_at_checked(1) {
            Some(("f", range)) => (FIRST_FIXED, range),
            Some(("m", range)) => (FIRST_METRIC, range),
            _ => (0, item),
        };
        let (first, last) = range.split_once('-').unwrap_or((range, range));
        let counters = match (first.parse::<u32>(), last.parse::<u32>()) {
            (Ok(first), Ok(last)) if first <= last && last < MAX_COUNTERS => first..=last,
            _ => return Err(row.error(format!("{column}: {item} is not a counter"))),
        };
        for counter in counters {
            set |= 1 << (first_bit + counter);
        }
    }
    Ok(set)
}
