//! Which event the text of a row means, and what the CPU's tables call it.

use std::borrow::Cow;

use crate::catalog::Generic;
use crate::event::{Event, Source};
use crate::machine::Target;
use crate::metric::RowEvent;
use crate::syntax::Modifiers;
use crate::{encode, explain};

/// From an event as perf prints it.
pub(super) fn identify(target: &Target, text: &str) -> RowEvent {
    let text = as_perf_takes_it(text);
    let events = encode::resolve(target, &text).events;
    match &events[..] {
        [event] => RowEvent::of(event.clone()),
        [first, ..] if events.iter().all(|event| event.pmu.is_core()) => RowEvent::of_all_core_types(first.clone()),
        [] if is_tracepoint(&text) => RowEvent::of_kernel(),
        _ => RowEvent::unresolved(text.split([':', '/']).find_map(Generic::named)),
    }
}

/// Such as `sched:sched_switch`. Another machine's kernel can have any, so the shape must tell.
fn is_tracepoint(text: &str) -> bool {
    let is_word =
        |word: &str| word.bytes().all(|byte| byte.is_ascii_lowercase() || byte.is_ascii_digit() || byte == b'_');
    let mut words = text.split(':');
    let (Some(system), Some(name)) = (words.next(), words.next()) else { return false };
    is_word(system) && is_word(name) && Modifiers::parse(name).is_none()
}

/// None for a code that no event has.
pub(super) fn name_in_tables(target: &Target, event: &Event) -> Option<String> {
    let plainer = plainer_name(target, event);
    let named = plainer.as_ref().unwrap_or(event);
    (!named.name.is_empty()).then(|| format!("{}{}", named.name, named.variant))
}

/// For a generic name, an alias or a code, the same event under the name that a table has for it.
fn plainer_name(target: &Target, event: &Event) -> Option<Event> {
    if !matches!(event.source, Source::Generic | Source::Sysfs | Source::Raw) && !event.name.is_empty() {
        return None;
    }
    // An entry with a unit is perf's second name for one of the vendor's, and libpfm's aliases lack a sub-event.
    let rank = |named: &Event| (named.entry.is_none(), !named.unit.is_empty(), !named.name.contains(':'));
    let best = explain::names_of(target, event).into_iter().min_by_key(rank)?;
    // Only the vendor's name is plainer than the kernel's.
    (best.entry.is_some() || event.source != Source::Sysfs).then_some(best)
}

/// Some versions of perf print an event in a form that none takes.
fn as_perf_takes_it(text: &str) -> Cow<'_, str> {
    if let Some(code) = text.strip_prefix("raw 0x") {
        return format!("r{code}").into();
    }
    match text.strip_suffix(']').and_then(|text| text.split_once(" [")) {
        Some((event, pmu)) => match event.split_once('/') {
            Some((_, terms)) => format!("{pmu}/{terms}").into(),
            None => format!("{pmu}/{event}/").into(),
        },
        None => text.strip_suffix("-msecs").unwrap_or(text).into(),
    }
}
