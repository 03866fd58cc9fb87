//! Descriptions for libpfm's events, from the vendor's tables: by name, and failing that by code.

use std::borrow::Cow;
use std::sync::{Arc, Mutex, PoisonError};

use rustc_hash::FxHashMap;

use super::parsed::{Device, Named};
use super::pmu::{Encoder, Pmu};
use super::record::{Event, PmuFlags, Umask};
use super::vendor_event::VendorEvent;
use crate::catalog::{Architectural, Entry, Generic, Model, Tables};
use crate::diagnostic::printable;
use crate::machine::{self, Target};
use crate::table::Span;

/// libpfm's own words for a missing description.
const UNKNOWN: &str = "no description available";
const HAS_UMASKS: &str = "Counts what its umasks select";
const SOFTWARE: u8 = 1;

/// The vendor's side of each of libpfm's tables that has been asked about, by the table and whether it was detected.
type Counterparts = FxHashMap<(Span, bool), Option<Arc<machine::Pmu>>>;

pub(super) struct Describer {
    target: Target,
    counterparts: Mutex<Counterparts>,
}

impl Describer {
    pub(super) fn new(target: &Target) -> Self {
        Self { target: target.clone(), counterparts: Mutex::default() }
    }

    /// The vendors describe no event that has umasks, so such an event takes the text of its default.
    pub(super) fn event(&self, pmu: Pmu, event: &Event) -> Cow<'static, str> {
        let text = match pmu.encoder() {
            Encoder::Perf => return generic(pmu, event, self.target.cpu_model()),
            Encoder::PerfRaw => Some("Any code of the core PMU, written as r and a hexadecimal number"),
            _ if pmu.is(PmuFlags::ARCHITECTURAL) => Architectural::named(event.name()).map(|row| row.note.as_str()),
            _ if pmu.record.device == "power" => Some("The energy that this part has used, in units of 2^-32 joules"),
            _ => self.entry(pmu, event.name()).map(summary),
        };
        let unnamed = if event.umasks().is_empty() { UNKNOWN } else { HAS_UMASKS };
        tidy(text.unwrap_or(unnamed))
    }

    /// `name` is `EVENT:UMASK`.
    pub(super) fn umask(&self, pmu: Pmu, umask: &Umask, name: &str) -> Cow<'static, str> {
        if pmu.encoder() == Encoder::Perf {
            let selects = if umask.group == 0 { "operation" } else { "result" };
            return format!("Selects the {selects} {}", umask.name().to_ascii_lowercase()).into();
        }
        tidy(self.entry(pmu, name).map_or(UNKNOWN, summary))
    }

    fn entry(&self, pmu: Pmu, name: &str) -> Option<Entry> {
        let mut counterparts = self.counterparts.lock().unwrap_or_else(PoisonError::into_inner);
        let known = counterparts.entry((pmu.record.table, pmu.is_detected));
        let vendor_pmu = known.or_insert_with(|| counterpart(pmu, &self.target)).as_ref()?;
        let tables = || [vendor_pmu.tables()].into_iter().chain(vendor_pmu.common_tables());
        let by_name = tables().flat_map(|tables| tables.named(name)).find(|&entry| vendor_pmu.has(entry));
        by_name.or_else(|| by_code(vendor_pmu, &Named::on_pmu(pmu, name)?))
    }
}

/// The description of an added name.
pub(super) fn vendor_event(vendor: &VendorEvent) -> Cow<'static, str> {
    tidy(if vendor.config.is_some() { summary(vendor.entry) } else { HAS_UMASKS })
}

/// The PMU that the vendor's tables have for one of libpfm's: the target's own, or else that of its first CPU.
pub(super) fn counterpart(pmu: Pmu, target: &Target) -> Option<Arc<machine::Pmu>> {
    let find = |target: &Target| match Device::of(pmu, false) {
        Device::Sysfs(family) => target.pmu(family),
        _ => target.cores().first().cloned(),
    };
    if pmu.is_on(&target.cpu()) {
        return find(target);
    }
    find(&Target::for_model(Model::of(&pmu.first_cpu()?)))
}

fn by_code(vendor_pmu: &machine::Pmu, named: &Named) -> Option<Entry> {
    let codes = vendor_pmu.codes();
    let (code, entry) = codes.get(codes.partition_point(|(code, _)| code[..3] < named.config[..]))?;
    (code[..3] == named.config).then_some(*entry)
}

/// Some tables give only the name as the brief description.
fn summary(entry: Entry) -> &'static str {
    let texts = [entry.brief(), entry.description()];
    texts.into_iter().find(|text| !text.is_empty() && !text.eq_ignore_ascii_case(entry.name())).unwrap_or(UNKNOWN)
}

/// One line without a full stop, which showevtinfo adds where it wants one.
fn tidy(text: &'static str) -> Cow<'static, str> {
    let text = text.trim().trim_end_matches('.');
    match printable(text) {
        Cow::Owned(_) => printable(&text.replace('\n', " ")).into_owned().into(),
        unchanged => unchanged,
    }
}

/// One of the kernel's own events.
fn generic(pmu: Pmu, event: &Event, model: Model) -> Cow<'static, str> {
    let code = Named::on_pmu(pmu, event.name()).map_or(event.code, |named| named.config[0]);
    if !event.umasks().is_empty() {
        return "A generic cache event, whose umasks select the operation and the result".into();
    }
    if event.kind == SOFTWARE {
        let has_code = |entry: &Entry| entry.pmu() == "software" && entry.terms().all(|(_, config)| config == code);
        return tidy(Tables::software(model).entries().find(has_code).map_or(UNKNOWN, summary));
    }
    let top_down = "Pipeline slots for top-down analysis, counted in a group that slots leads";
    Generic::with_code(event.kind.into(), code).map_or(top_down.into(), |generic| generic.description().into())
}
