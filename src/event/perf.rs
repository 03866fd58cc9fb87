//! Writes events for `perf -e`.

use std::fmt::Write;

use itertools::Itertools;

use super::value::{Event, Source};
use crate::machine::Packed;
use crate::machine::arch::x86;
use crate::syntax::{CORRECTED, Modifiers, is_label};
use crate::table::WORDS;

const USUAL_TERMS_BYTES: usize = 64;

/// How to write an event that `rNNN` can hold. Any other is written as `pmu/.../`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Style {
    /// With x86's control bits, as libpfm gives it: `r53412e`. They are left out where they would change what Linux or
    /// perf does: on Intel's top-down events and `mem-loads-aux`, and on AMD's precise events.
    Register,
    /// Without those bits, which Linux sets itself: `r412e`.
    Raw,
    /// With named fields: `cpu/event=0x2e,umask=0x41,name=LLC_MISSES/`. Where only a host could say what its core PMU is
    /// called, as on a board with a Cortex core, it is `r11/name=CPU_CYCLES/`.
    Terms,
}

/// The argument for `perf -e`, with the events' groups in braces.
pub(crate) fn perf_argument(events: &[Event], style: Style) -> String {
    let groups = events.chunk_by(Event::shares_braces_with);
    groups.map(|events| perf_group(events, events[0].group.map(|group| group.modifiers), style)).join(",")
}

/// Events side by side for `perf -e`, in braces if `braces` gives the modifiers that follow those.
pub(crate) fn perf_group<'a>(
    events: impl IntoIterator<Item = &'a Event>,
    braces: Option<Modifiers>,
    style: Style,
) -> String {
    let members = events.into_iter().map(|event| event.perf(style)).join(",");
    match braces {
        None => members,
        Some(modifiers) if modifiers.is_empty() => format!("{{{members}}}"),
        Some(modifiers) => format!("{{{members}}}:{modifiers}"),
    }
}

impl Event {
    /// The event alone, for `perf -e`.
    pub fn perf(&self, style: Style) -> String {
        let (pmu, name) = (self.pmu.name(), &*self.name);
        let has_terms = self.label.is_some() || !self.options.is_empty();
        if let Some(text) = self.breakpoint_text() {
            return if has_terms { self.with_slashes(&text, &[]) } else { self.with_modifiers(text) };
        }
        if self.is_taken_by_name() && (self.pmu.is_software() || self.pmu.is_only_core()) {
            return if has_terms { self.with_slashes(name, &[]) } else { self.with_modifiers(name.to_owned()) };
        }
        if self.is_left_to_kernel() || style != Style::Terms && self.keeps_alias() {
            return self.with_slashes(pmu, &[name.to_owned()]);
        }
        if style != Style::Terms && !has_terms && self.fits_raw() {
            let has_control_bits = style == Style::Register && !self.is_known_by_whole_config();
            let config = if has_control_bits { self.register() } else { self.config() };
            return self.with_modifiers(format!("r{config:x}"));
        }
        let needs_name = self.label.is_none() && self.source != Source::Raw;
        let name = if needs_name { name_term(&self.name_for_perf(self.full_name())) } else { None };
        if self.pmu.has_unknown_name() {
            return self.without_pmu_name(name);
        }
        self.with_slashes(pmu, &[self.terms(), name.unwrap_or_default()])
    }

    /// `r11/name=CPU_CYCLES/`, which perf takes whatever the core PMU is called.
    fn without_pmu_name(&self, name_term: Option<String>) -> String {
        let code = format!("r{:x}", self.config());
        let other_words = WORDS.iter().zip(self.words()).skip(1).filter(|&(_, value)| value != 0);
        let terms: Vec<_> = other_words.map(|(word, value)| format!("{word}={value:#x}")).chain(name_term).collect();
        if terms.is_empty() && self.label.is_none() && self.options.is_empty() {
            return self.with_modifiers(code);
        }
        self.with_slashes(&code, &terms)
    }

    /// perf prints this beside the count. It must differ from a name for which perf would have used a wrong code.
    pub(crate) fn name_for_perf(&self, name: String) -> String {
        if self.entry.is_some_and(|entry| entry.is_corrected()) { format!("{name}:{CORRECTED}") } else { name }
    }

    /// Its config as `rNNN`, for a message.
    pub(crate) fn raw_code(&self) -> String {
        self.as_raw().perf(Style::Raw)
    }

    fn with_modifiers(&self, text: String) -> String {
        if self.modifiers.is_empty() { text } else { format!("{text}:{}", self.modifiers) }
    }

    /// `head/terms/modifiers`, with the user's options and label after the terms. An empty term is left out.
    fn with_slashes(&self, head: &str, terms: &[String]) -> String {
        let label = self.label.as_deref().and_then(name_term);
        let mut text = String::with_capacity(head.len() + USUAL_TERMS_BYTES);
        text = text + head + "/";
        for term in terms.iter().chain(&self.options).chain(&label).filter(|term| !term.is_empty()) {
            text = text + term + ",";
        }
        if text.ends_with(',') {
            text.pop();
        }
        text.push('/');
        if !self.modifiers.is_empty() {
            let _ = write!(text, "{}", self.modifiers);
        }
        text
    }

    fn fits_raw(&self) -> bool {
        if !self.modifiers.only("ukh").is_empty() && !self.pmu.architecture().raw_type_takes_modes() {
            return false;
        }
        self.pmu.is_only_core() && self.words()[1..].iter().all(|&word| word == 0)
    }

    /// Whether the kernel or perf compares its whole config with a constant, and so would miss it with control bits.
    fn is_known_by_whole_config(&self) -> bool {
        let (model, config) = (self.pmu.model(), self.config());
        if !self.pmu.is_x86_core() {
            return false;
        }
        let goes_to_ibs = !self.modifiers.only("pP").is_empty();
        let leads_loads = config == x86::MEM_LOADS_AUX && self.pmu.alias("mem-loads-aux").is_some();
        // A CPU that could not be identified may be of either vendor.
        (!model.is_intel() && goes_to_ibs) || (!model.is_amd() && (x86::is_top_down(config) || leads_loads))
    }

    /// `mem:0x1000/4:w`, if it is a breakpoint.
    pub(crate) fn breakpoint_text(&self) -> Option<String> {
        let Packed { config: [_, address, length, ..], access, .. } = self.packed();
        (!access.is_empty()).then(|| format!("mem:{address:#x}/{length}:{access}"))
    }

    /// perf scales an alias, and knows the top-down events of a core, only by their names.
    pub(crate) fn keeps_alias(&self) -> bool {
        let is_plain_core_event =
            self.pmu.is_core() && self.scale == 1.0 && (!self.pmu.is_x86_core() || self.field("event") != 0);
        self.source == Source::Sysfs && self.variant.is_empty() && !is_plain_core_event
    }

    /// Its config with the control bits, where the architecture has any.
    pub(crate) fn register(&self) -> u64 {
        self.config()
            | self.pmu.control_bits().register_value(!self.modifiers.exclude_user(), !self.modifiers.exclude_kernel())
    }

    /// `event=0x2e,umask=0x41`. A word with bits that perf has no term for on this host is written whole.
    pub(crate) fn terms(&self) -> String {
        let (fields, rest) = self.pmu.format().unpack(&self.packed());
        let mut is_whole = rest.map(|bits| bits != 0);
        is_whole[0] |= fields.iter().all(|(field, _)| field.bits.word != 0);
        for (field, _) in &fields {
            is_whole[field.bits.word] |= !field.is_published;
        }
        let mut text = String::with_capacity(USUAL_TERMS_BYTES);
        for (word, name) in WORDS.iter().enumerate() {
            if is_whole[word] {
                let _ = write!(text, "{name}={:#x},", self.words()[word]);
                continue;
            }
            for (field, value) in fields.iter().filter(|(field, _)| field.bits.word == word) {
                text = text + &field.name + "=0x";
                let _ = write!(text, "{value:x},");
            }
        }
        text.pop();
        text
    }

    /// The vendor's name for its code, or else the code.
    pub(crate) fn hardware_name(&self) -> String {
        self.entries_with_code().first().map_or_else(|| self.raw_code(), |entry| entry.name().to_owned())
    }

    /// The name with all that sets this variant apart. It can be encoded again.
    pub(crate) fn full_name(&self) -> String {
        if self.name.is_empty() {
            return self.perf(Style::Raw);
        }
        let mut name = format!("{}{}", self.name, self.variant);
        let is_picked_box = self.pmu.is_one_box() && self.entry.is_none_or(|entry| entry.pmu() != self.pmu.name());
        let is_shared_alias = self.source == Source::Sysfs && self.pmu.shares_alias(&self.name);
        if is_picked_box || is_shared_alias || self.pmu.is_core() && !self.pmu.is_only_core() {
            let _ = write!(name, ":{}", self.pmu.name());
        }
        if let Some(cpus) = self.option("cpu") {
            let _ = write!(name, ":cpu={cpus}");
        }
        // After a name, `e` would be read as edge.
        let modifiers = self.modifiers.without("e");
        if !modifiers.is_empty() {
            let _ = write!(name, ":{modifiers}");
        }
        name
    }
}

fn name_term(label: &str) -> Option<String> {
    // Unquoted, perf would read a lower-case word as one of its terms, or as a raw code, or a number as a number.
    let is_word = label.contains(|c: char| c.is_ascii_uppercase() && !c.is_ascii_hexdigit() || "_.".contains(c));
    let is_safe = is_word && !label.contains(['=', ',']) && label != "branch_type";
    is_label(label).then(|| if is_safe { format!("name={label}") } else { format!("name='{label}'") })
}
