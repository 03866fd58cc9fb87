//! The rules that turn a JSON row into terms. They match perf's, except where a comment says why not.

use super::reader::{Dialect, Event, Metric};
use super::rows::Row;
use super::{flag, parse_terms};

/// Fields that are one term each. A zero is left out.
const TERMS: [(&str, &str); 13] = [
    ("CounterMask", "cmask"),
    ("Invert", "inv"),
    ("EdgeDetect", "edge"),
    ("AnyThread", "any"),
    ("Equal", "eq"),
    ("PortMask", "ch_mask"),
    ("FCMask", "fc_mask"),
    ("NodeType", "type"),
    ("RdWrMask", "rdwrmask"),
    ("EnAllCores", "enallcores"),
    ("EnAllSlices", "enallslices"),
    ("SliceId", "sliceid"),
    ("ThreadMask", "threadmask"),
];

/// Events of fixed counters, whose codes in the tables are stand-ins that older cores' drivers do not know.
const FIXED: [(&str, &[(&str, u64)]); 6] = [
    ("INST_RETIRED.ANY", &[("event", 0xc0)]),
    ("INST_RETIRED.ANY_P", &[("event", 0xc0)]),
    ("CPU_CLK_UNHALTED.THREAD", &[("event", 0x3c)]),
    ("CPU_CLK_UNHALTED.CORE", &[("event", 0x3c)]),
    ("CPU_CLK_UNHALTED.THREAD_ANY", &[("event", 0x3c), ("any", 1)]),
    ("CPU_CLK_UNHALTED.REF", &[("event", 0), ("umask", 3)]),
];

/// The kernel's code for an uncore box's fixed counter.
const UNCORE_FIXED: u64 = 0xff;

/// The PMU family that a `Unit` stands for; empty for every core PMU.
pub(super) fn pmu_of_unit(unit: &str) -> String {
    let name = match unit {
        "CBO" => "uncore_cbox",
        "HAC_CBO" => "uncore_hac_cbox",
        "SBO" => "uncore_sbox",
        "QPI LL" => "uncore_qpi",
        "UPI LL" => "uncore_upi",
        "iMPH-U" => "uncore_arb",
        "L3PMC" => "amd_l3",
        "DFPMC" => "amd_df",
        "UMCPMC" => "amd_umc",
        "" | "software" | "tool" | "arm_cmn" | "ali_drw" | "imx8_ddr" | "imx9_ddr" => unit,
        // perf forgets cpu_lowpower here, and so cannot use its events.
        _ if unit.starts_with("cpu_") => unit,
        // `hisi_sccl,l3c` stands for hisi_sccl1_l3c0 and its like.
        _ if unit.contains(',') => return format!("{}*", unit.replace(',', "*_")),
        _ => return format!("uncore_{}", unit.to_lowercase()),
    };
    name.to_owned()
}

/// The term that takes the value of an extra register.
fn term_of_msr(msr: u64) -> Result<&'static str, String> {
    match msr {
        0x1a6 | 0x1a7 => Ok("offcore_rsp"),
        // perf writes offcore_rsp, which the driver does not publish on these cores.
        0x3e0..=0x3e3 => Ok("offmodule_rsp"),
        0x3f6 => Ok("ldlat"),
        0x3f7 => Ok("frontend"),
        _ => Err(format!("MSRIndex {msr:#x} is not a register that this version knows")),
    }
}

pub(super) fn event(row: &Row, dialect: Dialect) -> Result<Option<Event>, String> {
    let Some(name) = row.get("EventName") else { return Ok(None) };
    let unit = row.text("Unit");
    // Intel gives no code that the kernel takes for these; the built-in tables have them.
    if row.text("CounterType") == "FREERUN" || unit == "NCU" || row.get("LegacyConfigCode").is_some() {
        return Ok(None);
    }
    // Intel spells Cascade Lake's offcore events `OFFCORE_RESPONSE:request=A:response=B`.
    let name = name.replace(":request=", ".").replace(":response=", ".");
    if let Some(odd) = name.chars().find(|&c| !c.is_ascii_alphanumeric() && !"_.-".contains(c)) {
        return Err(format!("an event's name cannot hold {odd:?}"));
    }
    let (brief, description) = descriptions(row);
    let mut event = Event {
        pmu: match dialect {
            Dialect::Intel { core_pmu } if unit.is_empty() => core_pmu.to_owned(),
            _ => pmu_of_unit(&unit),
        },
        terms: terms(row, dialect)?,
        counters: row.text("Counter"),
        errata: row.get("Errata").filter(|errata| errata != "0").unwrap_or_default().into_owned(),
        scale: scale(row)?,
        retire_latency: row.text("RetirementLatencyMean").parse().unwrap_or(0.0),
        flags: flags(row),
        name,
        brief,
        description,
        other_code: 0,
    };
    let (codes, umasks) = (row.numbers("EventCode")?, row.numbers("UMask")?);
    let code = |nth: usize| {
        let byte = |values: &[u64]| values.get(nth).or(values.first()).map_or(0, |&value| value as u16 & 0xff);
        byte(&umasks) << 8 | byte(&codes)
    };
    if let Some((_, terms)) = FIXED.iter().find(|(name, _)| name.eq_ignore_ascii_case(&event.name)) {
        event.terms = terms.iter().map(|&(name, value)| (name.to_owned(), value)).collect();
        if code(0) != 0 && code(0) & 0xff == 0 {
            (event.other_code, event.flags) = (code(0), event.flags | flag::HAS_PSEUDO_CODE);
        }
    } else if code(1) != code(0) {
        (event.other_code, event.flags) = (code(1), event.flags | flag::HAS_TWIN);
    }
    Ok(Some(event))
}

fn terms(row: &Row, dialect: Dialect) -> Result<Vec<(String, u64)>, String> {
    let is_intel = matches!(dialect, Dialect::Intel { .. });
    if is_intel && row.get("Unit").is_some() && row.text("Counter").eq_ignore_ascii_case("fixed") {
        return Ok(vec![("event".to_owned(), UNCORE_FIXED)]);
    }
    let code = match (row.get("ConfigCode"), row.get("EventidCode")) {
        (Some(_), _) => ("config", row.number("ConfigCode")?),
        (_, Some(_)) => ("eventid", row.number("EventidCode")?),
        _ => ("event", row.number("EventCode")? | row.number("ExtSel")? << 8),
    };
    // On IIO boxes UMaskExt only repeats PortMask and FCMask.
    let extension = if row.text("Unit") == "IIO" { 0 } else { row.number("UMaskExt")? };
    let umask = extension << 8 | row.number("UMask")?;
    // The power unit's drivers give those bits other names, which differ between models.
    let mut rest = vec![if is_intel && row.text("Unit") == "PCU" { ("config", umask << 8) } else { ("umask", umask) }];
    for (key, name) in TERMS {
        rest.push((name, row.number(key)?));
    }
    let filter = row.text("Filter");
    if is_intel {
        // Intel's Filter is prose. The second filter register is the upper half of config1.
        let shift = if filter.to_lowercase().contains("filter1") { 32 } else { 0 };
        rest.push(("config1", row.number("FILTER_VALUE")? << shift));
    } else {
        rest.extend(parse_terms(&filter).ok_or(format!("Filter is `{filter}`, not a list of terms"))?);
    }
    if let msr @ 1.. = row.number("MSRIndex")? {
        rest.push((term_of_msr(msr)?, row.number("MSRValue")?));
    }
    rest.retain(|&(_, value)| value != 0);
    Ok([code].into_iter().chain(rest).map(|(name, value)| (name.to_owned(), value)).collect())
}

fn flags(row: &Row) -> u16 {
    let rules = [
        ("Deprecated", "1", flag::DEPRECATED),
        ("PEBS", "1", flag::CAN_BE_PRECISE),
        ("Precise", "1", flag::CAN_BE_PRECISE),
        ("PEBS", "2", flag::CAN_BE_PRECISE | flag::MUST_BE_PRECISE),
        ("Data_LA", "1", flag::DATA_ADDRESS),
        ("Experimental", "1", flag::EXPERIMENTAL),
    ];
    let holding = rules.into_iter().filter(|(key, value, _)| row.get(key).is_some_and(|own| own == *value));
    holding.fold(0, |flags, (.., bits)| flags | bits)
}

/// The short description, and the long one if it says more. Some tables misspell the keys.
fn descriptions(row: &Row) -> (String, String) {
    let tidy = |keys: [&str; 2]| {
        let text = keys.iter().find_map(|key| row.get(key)).unwrap_or_default();
        text.split_whitespace().collect::<Vec<_>>().join(" ")
    };
    let brief = tidy(["BriefDescription", "BriefDescript6ion"]);
    match tidy(["PublicDescription", "PublicDescrition"]) {
        long if brief.is_empty() => (long, brief),
        long if long == brief => (brief, String::new()),
        long => (brief, long),
    }
}

/// `ScaleUnit` is a number followed directly by a unit: `6.103515625E-5MiB/sec`.
fn scale(row: &Row) -> Result<(f64, String), String> {
    let Some(text) = row.get("ScaleUnit") else { return Ok((1.0, String::new())) };
    let numeric = text.bytes().take(64).take_while(|byte| b"0123456789.eE+-".contains(byte)).count();
    let split = (1..=numeric).rev().find_map(|end| Some((text[..end].parse().ok()?, text[end..].trim().to_owned())));
    split.ok_or(format!("ScaleUnit is `{text}`, which does not start with a number"))
}

pub(super) fn metric(row: &Row) -> Result<Option<Metric>, String> {
    let (Some(name), Some(formula)) = (row.get("MetricName"), row.get("MetricExpr")) else { return Ok(None) };
    let (brief, description) = descriptions(row);
    Ok(Some(Metric {
        name: name.into_owned(),
        pmu: pmu_of_unit(&row.text("Unit")),
        formula: formula.into_owned(),
        threshold: row.text("MetricThreshold"),
        groups: row.text("MetricGroup"),
        constraint: row.text("MetricConstraint"),
        scale: scale(row)?,
        brief,
        description,
    }))
}
