//! LIKWID's event lists and PAPI's presets. The READMEs of data/likwid and data/papi explain their columns.

use std::ops::Range;

use itertools::Itertools;

use crate::catalog::{Model, ModelSet, Text, image, sheet};
use crate::order::equal_run;
use crate::table::{IndexRecord, Span, name_key, parse_terms};

static POOL: &str = include_str!(concat!(env!("OUT_DIR"), "/tools.txt"));

fn text(span: Span) -> &'static str {
    &POOL[span.range()]
}

/// The events that LIKWID knows on some models.
pub(crate) struct LikwidList {
    models: ModelSet,
    options: Text,
    events: Range<usize>,
}

static LIKWID_LISTS: &[LikwidList] = sheet!("likwid-lists");

fn likwid_records() -> &'static [[Span; 4]] {
    image!("likwid-events")
}

impl LikwidList {
    pub(crate) fn of(model: Model) -> Option<&'static Self> {
        LIKWID_LISTS.iter().find(|list| list.models.contains(model))
    }

    pub(crate) fn events(&self) -> impl Iterator<Item = LikwidEvent> + use<> {
        likwid_records()[self.events.clone()].iter().map(LikwidEvent)
    }

    /// The events of this name, in either case, in the order of the list.
    pub(crate) fn named(&self, name: &str) -> impl Iterator<Item = LikwidEvent> {
        let index: &[IndexRecord] = image!("likwid-index");
        let positions = IndexRecord::find(&index[self.events.clone()], name_key(name));
        positions
            .map(|position| LikwidEvent(&likwid_records()[position]))
            .filter(|row| row.name().eq_ignore_ascii_case(name))
    }

    /// Whether its core counters take an option such as `KERNEL`. LIKWID drops any other without a word.
    pub(crate) fn takes(&self, option: &str) -> bool {
        self.options.split(' ').any(|listed| listed == option)
    }
}

/// A name of LIKWID's.
#[derive(Clone, Copy)]
pub(crate) struct LikwidEvent(&'static [Span; 4]);

impl LikwidEvent {
    pub(crate) fn name(self) -> &'static str {
        text(self.0[0])
    }

    /// Linux's PMU for it. It is empty if none is known.
    pub(crate) fn pmu(self) -> &'static str {
        text(self.0[1])
    }

    pub(crate) fn is_core(self) -> bool {
        self.pmu() == "cpu"
    }

    /// Each counter that it may use, under its name in every box: `[[MBOX0C0, MBOX1C0], [MBOX0C1, MBOX1C1]]`.
    pub(crate) fn counters(self) -> Vec<Vec<String>> {
        let pattern = text(self.0[2]);
        if pattern.is_empty() {
            return Vec::new();
        }
        let start_of_numbers = if pattern.ends_with('}') { pattern.rfind('{') } else { None };
        let (boxes, numbers) = pattern.split_at(start_of_numbers.unwrap_or(pattern.len()));
        let boxes = expanded(boxes);
        expanded(numbers).iter().map(|number| boxes.iter().map(|name| format!("{name}{number}")).collect()).collect()
    }

    /// What LIKWID programs for it. None if that is not known in Linux's fields.
    pub(crate) fn terms(self) -> Option<Vec<(&'static str, u64)>> {
        parse_terms(text(self.0[3])).filter(|terms| !terms.is_empty())
    }

    /// Whether its terms start with this one, such as `event=0x51`. That is much faster than reading them.
    pub(crate) fn has_first_term(self, term: &str) -> bool {
        text(self.0[3]).strip_prefix(term).is_some_and(|rest| rest.is_empty() || rest.starts_with(','))
    }
}

/// The names that a text such as `MBOX{0-2,4}C` stands for.
fn expanded(pattern: &str) -> Vec<String> {
    let Some((before, ranges, after)) = pattern.split(['{', '}']).collect_tuple() else {
        return vec![pattern.to_owned()];
    };
    let numbers = ranges.split(',').flat_map(|range| {
        let (first, last) = range.split_once('-').unwrap_or((range, range));
        first.parse::<u32>().unwrap_or_default()..=last.parse().unwrap_or_default()
    });
    numbers.map(|number| format!("{before}{number}{after}")).collect()
}

/// One definition of one of PAPI's presets.
#[derive(Clone, Copy)]
pub(crate) struct Preset(&'static [Span; 3]);

fn preset_records() -> &'static [[Span; 3]] {
    image!("papi-presets")
}

impl Preset {
    /// Every definition, for any CPU.
    pub(crate) fn all() -> impl Iterator<Item = Self> {
        preset_records().iter().map(Self)
    }

    /// The definitions for libpfm's core PMU of this name, in the order of their names.
    pub(crate) fn of(libpfm_pmu: &str) -> impl Iterator<Item = Self> {
        equal_run(preset_records(), |&[_, pmu, _]| text(pmu).cmp(libpfm_pmu)).iter().map(Self)
    }

    pub(crate) fn name(self) -> &'static str {
        text(self.0[0])
    }

    /// One of libpfm's strings, or arithmetic on several.
    pub(crate) fn formula(self) -> &'static str {
        text(self.0[2])
    }

    /// Whether it takes arithmetic to get it.
    pub(crate) fn is_derived(self) -> bool {
        self.formula().contains(' ')
    }

    /// The events in its formula, each once.
    pub(crate) fn events(self) -> impl Iterator<Item = &'static str> {
        self.formula().split([' ', '(', ')']).filter(|word| word.contains(char::is_alphabetic)).unique()
    }
}
