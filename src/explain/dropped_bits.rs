//! Bits of an uncore event that Linux's driver accepts and then does not program.

use crate::catalog::{Filter, KnownPmu, PmuKind, select_bits};
use crate::diagnostic::{Code, Diagnostic, listed};
use crate::event::Event;
use crate::machine::{Config, Packed};
use crate::table::Bits;

/// A warning if the driver drops any of an event's bits.
pub(super) fn warning(event: &Event) -> Option<Diagnostic> {
    let dropped = dropped_bits(event)?;
    let words = dropped.into_iter().enumerate().filter(|&(_, mask)| mask != 0);
    let bits = listed(words.map(|(word, mask)| Bits { word, mask }), 3);
    let (fields, _) = event.pmu.format().unpack(&Packed::words(&dropped));
    let names: Vec<_> = fields.iter().filter(|(_, value)| *value != 0).map(|(field, _)| &field.name).collect();
    let of_fields = if names.is_empty() { String::new() } else { format!(" of {}", listed(names, 4)) };
    let message = format!(
        "Linux's driver drops the bits {bits}{of_fields} without an error, so the count is not what this code asks for"
    );
    let help = if dropped[0] != 0 {
        "no program can count it in full through perf_event_open"
    } else {
        "the driver loads each filter only for the event codes that it expects it with"
    };
    Some(Diagnostic::warning(Code::StrayBits, message).with_help(help))
}

fn dropped_bits(event: &Event) -> Option<Config> {
    if event.pmu.kind() != PmuKind::Uncore {
        return None;
    }
    let (model, family) = (event.pmu.model(), event.pmu.family());
    let mut dropped = Config::default();
    let config = event.config() & select_bits(model, family, event.config()).unwrap_or(u64::MAX);
    dropped[0] = event.config() & !config;

    // Only of Intel's boxes is every filter known.
    if model.is_intel() && KnownPmu::of(model).any(|known| known.pmu == family) {
        let loaded = Filter::loaded_for(model, family, config).fold(0, |bits, filter| bits | filter.bits);
        dropped[1] = event.config1() & !loaded;
        if loaded == 0 {
            dropped[2] = event.config2();
        }
    }
    (dropped != Config::default()).then_some(dropped)
}
