//! Finds the rows of a user's tables that would give a wrong code, or none, without an error.

use super::json::JsonObject;
use super::parsed::ParsedEvent;
use crate::order::Order;

/// The keys that bear on an event's name, its code or its count, or that make a metric.
const KEYS: &str = "AnyThread ArchStdEvent ConfigCode CounterMask EdgeDetect EnAllCores EnAllSlices Equal EventCode \
    EventName EventidCode ExtSel FCMask FILTER_VALUE Filter Invert MSRIndex MSRValue MetricExpr MetricName NodeType \
    PortMask RdWrMask ScaleUnit SliceId ThreadMask UMask UMaskExt Unit";
/// The other keys of Linux's and Intel's tables.
const OTHER_KEYS: &str = "BriefDescript6ion BriefDescription CollectPEBSRecord Compat Counter CounterHTOff CounterType \
    Data_LA DefaultMetricgroupName DefaultShowEvents Deprecated ELLC Errata Experimental L1_Hit_Indication \
    LegacyCacheCode LegacyConfigCode MetricConstraint MetricGroup MetricThreshold MetricgroupNoGroup Offcore \
    PDISTCounter PEBS PEBScounters PRECISE_STORE PerPkg Precise PublicDescription PublicDescrition \
    RetirementLatencyMax RetirementLatencyMean RetirementLatencyMin SampleAfterValue Speculative TakenAlone";
const CODE_KEYS: [&str; 6] =
    ["EventCode", "ConfigCode", "EventidCode", "ArchStdEvent", "LegacyConfigCode", "LegacyCacheCode"];
/// How the names of the fixed counters' events start. Some versions of Linux's tables give them no `Counter`.
const FIXED_FAMILIES: [&str; 3] = ["INST_RETIRED.", "CPU_CLK_UNHALTED.", "TOPDOWN"];

/// Why the row must be left out.
pub(super) fn fault(object: &JsonObject) -> Option<String> {
    let has = |key: &str| object.get(key).is_some();
    if let Some(key) = &object.repeated_key {
        return Some(format!("it has two values for {key}"));
    }
    for key in object.keys() {
        if let Some(right) = KEYS.split(' ').find(|listed| *listed != key && has_same_letters(listed, key)) {
            return Some(format!("it has the key {key}, which must be spelt {right}"));
        }
    }
    if object.number("MSRValue").is_ok_and(|value| value != 0) && object.number("MSRIndex") == Ok(0) {
        return Some("it has an MSRValue, but no MSRIndex to say which register takes it".to_owned());
    }
    if !has("ArchStdEvent") && has("MetricName") != has("MetricExpr") {
        return Some("a metric needs both MetricName and MetricExpr".to_owned());
    }
    let has_code = CODE_KEYS.into_iter().any(has);
    let Some(name) = object.get("EventName") else {
        return (has_code && !has("ArchStdEvent")).then(|| "it has a code, but no EventName".to_owned());
    };
    // Linux leaves out a code of 0, which on a core only the fixed counters have.
    let is_core = object.get("Unit").is_none_or(|unit| unit.starts_with("cpu"));
    let is_fixed = object.text("Counter").to_lowercase().contains("fixed")
        || FIXED_FAMILIES.iter().any(|family| name.to_uppercase().starts_with(family));
    (is_core && !has_code && !is_fixed).then(|| "it has no EventCode".to_owned())
}

fn has_same_letters(a: &str, b: &str) -> bool {
    let letters = |text| str::bytes(text).filter(u8::is_ascii_alphanumeric).map(|byte| byte.to_ascii_lowercase());
    letters(a).eq(letters(b))
}

/// A key of an event that holds a number which may belong in its code.
pub(super) fn unknown_key(object: &JsonObject) -> Option<&str> {
    object.get("EventName")?;
    let is_known = |key: &str| KEYS.split(' ').chain(OTHER_KEYS.split(' ')).any(|listed| listed == key);
    object.keys().find(|key| !is_known(key) && object.number(key).is_ok_and(|value| value != 0))
}

/// Takes out the events whose name has several codes on one PMU, and returns those names.
pub(super) fn remove_rivals(events: &mut Vec<ParsedEvent>) -> Vec<String> {
    let key = |event: &ParsedEvent| (event.name.to_lowercase(), event.pmu.clone());
    events.order_by_key(key);
    let mut rivals = Vec::new();
    let mut names = Vec::new();
    for same_name in events.chunk_by(|a, b| key(a) == key(b)) {
        if same_name.iter().any(|event| event.terms != same_name[0].terms) {
            rivals.push(key(&same_name[0]));
            names.push(same_name[0].name.clone());
        }
    }
    events.retain(|event| rivals.binary_search(&key(event)).is_err());
    names
}
