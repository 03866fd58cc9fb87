//! The tables that apply to one core, and look-ups in them.

use super::entry::Entry;
use super::images::{BUILT_IN, Image};
use super::load::Overlay;
use super::metric::Metric;
use super::model::{Model, ModelSet};
use crate::table::{EventRecord, FOLDED, TableRecord, name_key};

/// Whether two spellings are the same name: case does not matter, and `:` is `.`.
pub(crate) fn same_name(a: &str, b: &str) -> bool {
    if a.len() != b.len() {
        return false;
    }
    // The names nearly always match, so a loop without an early exit is the faster one.
    let mut differences = 0;
    for (a, b) in a.bytes().zip(b.bytes()) {
        differences |= FOLDED[usize::from(a)] ^ FOLDED[usize::from(b)];
    }
    differences == 0
}

/// Whether two spellings have the same letters and digits.
pub(crate) fn similar_name(a: &str, b: &str) -> bool {
    let letters = |text| str::bytes(text).filter(u8::is_ascii_alphanumeric).map(|byte| byte.to_ascii_lowercase());
    letters(a).eq(letters(b))
}

/// Whether a name, in either case, matches one of the patterns in a cell of our data.
pub(super) fn matches_any(patterns: &str, name: &str) -> bool {
    let in_any_case = glob::MatchOptions { case_sensitive: false, ..glob::MatchOptions::new() };
    let mut patterns = patterns.split(' ').filter_map(|pattern| glob::Pattern::new(pattern).ok());
    patterns.any(|pattern| pattern.matches_with(name, in_any_case))
}

/// The models whose built-in table has this name, in any tool's spelling.
pub(crate) fn models_with(name: &str) -> ModelSet {
    let key = name_key(name);
    Model::all().filter(|model| BUILT_IN.with_key(model.position(), key).next().is_some()).collect()
}

/// One table of an image.
type Part = (&'static Image, &'static TableRecord);

fn events_of((image, table): Part) -> impl Iterator<Item = &'static EventRecord> {
    image.events[table.events.range()].iter()
}

fn metrics_of((image, table): Part) -> impl Iterator<Item = Metric> {
    image.metrics[table.metrics.range()].iter().map(move |record| Metric { image, record })
}

fn has_newer(overlay: &'static Image, entry: Entry) -> bool {
    overlay.with_key(0, name_key(entry.name())).any(|record| {
        let newer = Entry { image: overlay, record, model: entry.model };
        let is_for_other_core = entry.is_core() && !newer.pmu().is_empty() && newer.pmu() != entry.pmu();
        same_name(newer.name(), entry.name()) && !is_for_other_core
    })
}

/// A model's built-in table, those of its host's system PMUs, and what `--tables` lays over them.
#[derive(Clone, Copy)]
pub(crate) struct Tables {
    model: Model,
    table: usize,
    /// One bit for each table after those of the models, set if the host has its PMU.
    system_tables: u64,
    overlay: Option<&'static Image>,
}

impl Tables {
    // build/events.rs puts these after the models' tables.
    const SOFTWARE: usize = 0;
    const ARMV8: usize = 1;
    const FIRST_SYSTEM: usize = 2;

    pub(crate) fn of(model: Model) -> Self {
        Self { model, table: model.position(), system_tables: 0, overlay: None }
    }

    /// The kernel's software events, perf's own, and the metrics for every CPU.
    pub(crate) fn software(model: Model) -> Self {
        Self { table: Model::count() + Self::SOFTWARE, ..Self::of(model) }
    }

    /// The common events that Armv8 defines for every core.
    pub(crate) fn armv8(model: Model) -> Self {
        Self { table: Model::count() + Self::ARMV8, ..Self::of(model) }
    }

    pub(crate) fn with_overlay(self, overlay: &Overlay) -> Self {
        Self { overlay: overlay.image, ..self }
    }

    /// Adds the tables of the system PMUs for which `is_present(pmu, identifier pattern)` holds.
    pub(crate) fn with_system_pmus(mut self, is_present: impl Fn(&str, &str) -> bool) -> Self {
        for (bit, table) in BUILT_IN.tables[Model::count()..].iter().enumerate().skip(Self::FIRST_SYSTEM) {
            let first = BUILT_IN.events[table.events.range()].first();
            if first.is_some_and(|event| is_present(BUILT_IN.text(event.pmu), BUILT_IN.text(table.compat))) {
                self.system_tables |= 1 << bit;
            }
        }
        self
    }

    pub(crate) fn model(self) -> Model {
        self.model
    }

    /// The numbers of its tables in the built-in image, with its own first.
    fn built_in_numbers(self) -> impl Iterator<Item = usize> {
        let bits =
            (0..u64::BITS - self.system_tables.leading_zeros()).filter(move |bit| self.system_tables & (1 << bit) != 0);
        std::iter::once(self.table).chain(bits.map(|bit| Model::count() + bit as usize))
    }

    fn built_in(self) -> impl Iterator<Item = Part> {
        let image: &'static Image = &BUILT_IN;
        self.built_in_numbers().map(move |table| (image, &image.tables[table]))
    }

    /// Calls `found` for each event whose name has the letters and digits of `name`.
    fn each_with_key(self, name: &str, mut found: impl FnMut(Entry)) {
        let key = name_key(name);
        let entry = |image, record| Entry { image, record, model: self.model };
        if let Some(overlay) = self.overlay {
            for record in overlay.with_key(0, key) {
                found(entry(overlay, record));
            }
        }
        let image: &'static Image = &BUILT_IN;
        for table in self.built_in_numbers() {
            for record in image.with_key(table, key) {
                if !self.hides(entry(image, record)) {
                    found(entry(image, record));
                }
            }
        }
    }

    /// Whether the overlay has an event in place of this built-in one.
    #[inline]
    pub(crate) fn hides(self, entry: Entry) -> bool {
        self.overlay.is_some_and(|overlay| has_newer(overlay, entry))
    }

    /// Calls `found` for each event of this name: one, or one for each core type of a hybrid.
    pub(crate) fn each_named(self, name: &str, mut found: impl FnMut(Entry)) {
        self.each_with_key(name, |entry| {
            if same_name(entry.name(), name) {
                found(entry);
            }
        });
    }

    pub(crate) fn named(self, name: &str) -> Vec<Entry> {
        let mut entries = Vec::new();
        self.each_named(name, |entry| entries.push(entry));
        entries
    }

    pub(crate) fn has(self, name: &str) -> bool {
        let mut is_found = false;
        self.each_named(name, |_| is_found = true);
        is_found
    }

    /// The events whose name differs only in case and punctuation.
    pub(crate) fn named_loosely(self, name: &str) -> Vec<Entry> {
        let mut entries = Vec::new();
        self.each_with_key(name, |entry| entries.push(entry));
        entries.retain(|entry| similar_name(entry.name(), name));
        entries
    }

    /// Whether the overlay has a metric in place of this built-in one.
    pub(crate) fn hides_metric(self, old: Metric) -> bool {
        self.loaded().flat_map(metrics_of).any(|new| (new.name(), new.pmu()) == (old.name(), old.pmu()))
    }

    fn loaded(self) -> impl Iterator<Item = Part> {
        self.overlay.into_iter().map(|image| (image, &image.tables[0]))
    }

    /// The overlay's events, and those of some built-in tables that it does not hide. `pick` chooses among the records.
    fn entries_with<R: Iterator<Item = &'static EventRecord>>(
        self,
        built_in: impl Iterator<Item = Part>,
        pick: impl Fn(Part) -> R + Copy,
    ) -> impl Iterator<Item = Entry> {
        let entries_of =
            move |part: Part| pick(part).map(move |record| Entry { image: part.0, record, model: self.model });
        self.loaded().flat_map(entries_of).chain(built_in.flat_map(entries_of).filter(move |&entry| !self.hides(entry)))
    }

    fn metrics_with(self, built_in: impl Iterator<Item = Part>) -> impl Iterator<Item = Metric> {
        let kept = built_in.flat_map(metrics_of).filter(move |&metric| !self.hides_metric(metric));
        self.loaded().flat_map(metrics_of).chain(kept)
    }

    /// All events, each table's in the order of their names.
    pub(crate) fn entries(self) -> impl Iterator<Item = Entry> {
        self.entries_with(self.built_in(), events_of)
    }

    /// Those of `entries` whose event number has this low byte. The others are not read.
    pub(crate) fn entries_numbered(self, number: u8) -> impl Iterator<Item = Entry> {
        self.entries_with(self.built_in(), move |(image, table)| image.numbered(table, number))
    }

    /// Those of `entries` that are of a core.
    pub(crate) fn core_entries(self) -> impl Iterator<Item = Entry> {
        self.entries_with(self.built_in(), |(image, table)| image.core_events(table))
    }

    /// Those of `entries` whose names start like this, in either case.
    pub(crate) fn entries_starting(self, start: &str) -> impl Iterator<Item = Entry> {
        self.entries_with(self.built_in(), move |(image, table)| image.starting(table, start).iter())
    }

    pub(crate) fn metrics(self) -> impl Iterator<Item = Metric> {
        self.metrics_with(self.built_in())
    }

    /// The events that the overlay and the system PMUs add to the model's table, which is the first built-in one.
    pub(crate) fn added_entries(self) -> impl Iterator<Item = Entry> {
        self.entries_with(self.built_in().skip(1), events_of)
    }

    pub(crate) fn added_metrics(self) -> impl Iterator<Item = Metric> {
        self.metrics_with(self.built_in().skip(1))
    }

    /// What a group of metrics is about, where the table says.
    pub(crate) fn metric_group_description(self, group: &str) -> Option<&'static str> {
        self.loaded().chain(self.built_in()).find_map(|(image, table)| {
            let mut groups = image.groups[table.groups.range()].iter();
            groups
                .find(|record| image.text(record.name).eq_ignore_ascii_case(group))
                .map(|record| image.text(record.description))
        })
    }
}
