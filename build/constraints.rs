//! Compiles the counters of each PMU, and which events fit them.

use std::collections::BTreeSet;

use crate::sheet::Cell;
use crate::tsv::{self, Row};
use crate::{Out, Result};

/// Where each kind of counter starts in a `CounterSet`.
const FIRST_FIXED: u32 = 32;
const FIRST_METRIC: u32 = 48;

pub(crate) fn compile(out: &mut Out) -> Result<()> {
    let [counters, constraints, registers] =
        ["counters", "constraints", "registers"].map(|name| tsv::read(&format!("data/{name}.tsv")));
    let (counters, constraints, registers) = (counters?, constraints?, registers?);
    let rules: Vec<_> = constraints.iter().chain(&registers).collect();
    let users: Vec<_> = counters.iter().collect();
    check_rule_sets(&users, &rules, "is not in constraints.tsv or registers.tsv")?;
    check_rule_sets(&rules, &users, "is not used by counters.tsv")?;

    let mut rows = Vec::new();
    for row in &counters {
        let fields = out.fields(row, &[("models", Cell::Models), ("pmu", Cell::Text), ("rules", Cell::Text)])?;
        let general = if row.get("general")? == "unlimited" { None } else { Some(row.number("general")?) };
        let without_smt = Some(row.number("without_smt")?).filter(|&count| count > 0);
        let fixed = counter_set(row, "fixed")? << FIRST_FIXED;
        rows.push(format!(
            "CountersRow {{ {fields}, general: {general:?}, without_smt: {without_smt:?}, fixed: CounterSet({fixed:#x}) }}"
        ));
    }
    out.rows("counters", &rows)?;

    let mut rows = Vec::new();
    for row in &constraints {
        let fields = out.fields(row, &[("rules", Cell::Text), ("when", Cell::Variant("When"))])?;
        let quirk = match row.get("quirk")? {
            "" => "None".to_owned(),
            _ => format!("Some({})", out.cell(row, "quirk", Cell::Variant("Quirk"))?),
        };
        let counters = match row.get("counters")? {
            "free" => "None".to_owned(),
            _ => format!("Some(CounterSet({:#x}))", counter_set(row, "counters")?),
        };
        let whole =
            |codes| format!("ConstraintRow {{ {fields}, codes: {codes}, counters: {counters}, quirk: {quirk} }}");
        rows.extend(codes(row)?.into_iter().map(whole));
    }
    out.rows("constraints", &rows)?;

    let mut rows = Vec::new();
    for row in &registers {
        let fields = out.fields(row, &[("rules", Cell::Text), ("register", Cell::Text)])?;
        let masks = row.get("bits")?.split(' ').map(|mask| hex(row, mask)).collect::<Result<Vec<_>>>()?;
        let (first, last, copies) = (masks[0], masks[masks.len() - 1], masks.len());
        let bits = format!("copies: {copies}, first_bits: {first:#x}, other_bits: {last:#x}");
        rows.extend(codes(row)?.into_iter().map(|codes| format!("RegisterRow {{ {fields}, codes: {codes}, {bits} }}")));
    }
    out.rows("registers", &rows)
}

/// Fails at the first of `rows` that names a rule set which none of `others` names.
fn check_rule_sets(rows: &[&Row], others: &[&Row], complaint: &str) -> Result<()> {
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

fn hex(row: &Row, digits: &str) -> Result<u64> {
    u64::from_str_radix(digits, 16).map_err(|_| row.error(format!("{digits} is not a hex number")))
}

/// The source of a `Codes` for each item of the row's `codes` cell.
fn codes(row: &Row) -> Result<Vec<String>> {
    let one = |item: &str| {
        let (first, last, mask) = match (item.split_once('/'), item.split_once('-')) {
            _ if item == "*" => (0, 0, 0),
            (Some((value, mask)), _) => (hex(row, value)?, hex(row, value)?, hex(row, mask)?),
            (_, Some((first, last))) => (hex(row, first)?, hex(row, last)?, 0xff),
            _ => (hex(row, item)?, hex(row, item)?, if item.len() > 2 { 0xffff } else { 0xff }),
        };
        if first > last || last & !mask != 0 {
            return Err(row.error(format!("{item} can match no event")));
        }
        Ok(format!("Codes {{ first: {first:#x}, last: {last:#x}, mask: {mask:#x} }}"))
    };
    row.get("codes")?.split(' ').map(one).collect()
}

/// A cell such as `f0 0-3`, as the bits of a `CounterSet`.
fn counter_set(row: &Row, column: &str) -> Result<u64> {
    row.get(column)?.split_whitespace().try_fold(0, |set, item| {
        let (base, run) = match item.split_at_checked(1) {
            _ if item == "any" => return Ok(set | ((1 << FIRST_FIXED) - 1)),
            Some(("f", run)) => (FIRST_FIXED, run),
            Some(("m", run)) => (FIRST_METRIC, run),
            _ => (0, item),
        };
        let (first, last) = run.split_once('-').unwrap_or((run, run));
        match (first.parse::<u32>(), last.parse::<u32>()) {
            (Ok(first), Ok(last)) if first <= last && last < 16 => {
                Ok((first..=last).fold(set, |set, n| set | 1 << (base + n)))
            }
            _ => Err(row.error(format!("{column}: {item} is not a counter"))),
        }
    })
}
