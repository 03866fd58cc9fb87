//! When a count is that of a formula's event. Events are compared by code, so their spelling does not matter.

use crate::catalog::PmuKind;
use crate::diagnostic::{Diagnostic, merge_by_cause};
use crate::event::Event;
use crate::explain;
use crate::machine::Target;

/// The privilege levels that an event counts in.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) enum Modes {
    Both,
    User,
    Kernel,
    Hypervisor,
}

impl Modes {
    pub(crate) fn of(event: &Event) -> Self {
        match (event.modifiers.exclude_user(), event.modifiers.exclude_kernel()) {
            (false, false) => Self::Both,
            (false, true) => Self::User,
            (true, false) => Self::Kernel,
            (true, true) => Self::Hypervisor,
        }
    }

    pub(crate) fn label(self) -> Option<&'static str> {
        [None, Some("user"), Some("kernel"), Some("hypervisor")][self as usize]
    }

    /// Whether a count can stand for a formula's event when the formula is worked out for these levels.
    /// A formula that names levels itself is worked out only for both.
    pub(crate) fn admits(self, wanted: &Event, counted: &Event) -> bool {
        match (Self::of(wanted), Self::of(counted)) {
            (Self::Both, own) => own == self || own == Self::Both && !counted.pmu.is_core(),
            (named, own) => own == named && self == Self::Both,
        }
    }
}

pub(super) fn is_same_event(a: &Event, b: &Event) -> bool {
    a.pmu.name() == b.pmu.name() && has_same_code(a, b)
}

/// Whether a count is that of a formula's event, or of one of its boxes.
pub(crate) fn serves(counted: &Event, wanted: &Event) -> bool {
    let is_box = counted.pmu.is_one_box() && counted.pmu.family() == wanted.pmu.name();
    (is_box || counted.pmu.name() == wanted.pmu.name()) && has_same_code(counted, wanted)
}

fn has_same_code(a: &Event, b: &Event) -> bool {
    let is_second_code = |first: &Event, second: &Event| {
        first.entry.and_then(|entry| entry.on_second_offcore_register(first.words())) == Some(second.words())
    };
    // Tracepoints are told apart by name until they are opened.
    let is_named_apart = a.pmu.kind() == PmuKind::Tracepoint && a.name != b.name;
    !is_named_apart && (a.code == b.code || is_second_code(a, b) || is_second_code(b, a))
}

/// The errata and traps of some events, each once with all the events that it touches.
pub(crate) fn caveats<'a>(target: &Target, events: impl IntoIterator<Item = &'a Event>) -> Vec<Diagnostic> {
    let advice = events.into_iter().flat_map(|event| explain::advice(target, event));
    merge_by_cause(advice.filter(|advice| advice.kind().is_caveat()))
}
