//! When a count is that of a formula's event. Events are compared by code, so their spelling does not matter.

use crate::diagnostic::{Diagnostic, merge_by_cause};
use crate::event::Event;
use crate::explain;
use crate::machine::Target;

/// The privilege levels that an event counts in.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(super) enum Privilege {
    UserAndKernel,
    User,
    Kernel,
    Hypervisor,
}

impl Privilege {
    pub(super) fn of(event: &Event) -> Self {
        match (event.modifiers.exclude_user(), event.modifiers.exclude_kernel()) {
            (false, false) => Self::UserAndKernel,
            (false, true) => Self::User,
            (true, false) => Self::Kernel,
            (true, true) => Self::Hypervisor,
        }
    }

    /// The level's name, if it is a single one.
    pub(super) fn label(self) -> Option<&'static str> {
        match self {
            Self::UserAndKernel => None,
            Self::User => Some("user"),
            Self::Kernel => Some("kernel"),
            Self::Hypervisor => Some("hypervisor"),
        }
    }

    /// Whether a count can stand for a formula's event when the formula is worked out for these levels.
    pub(super) fn admits(self, wanted: &Event, counted: &Event) -> bool {
        if Self::of(wanted) == Self::UserAndKernel {
            Self::of(counted) == self || suits_any_privilege(counted)
        } else {
            // A formula that names a level itself, such as the kernel's share of the cycles, needs all the levels.
            self == Self::UserAndKernel && Self::of(counted) == Self::of(wanted)
        }
    }
}

/// Outside the cores, hardware cannot tell the levels apart.
pub(super) fn suits_any_privilege(event: &Event) -> bool {
    Privilege::of(event) == Privilege::UserAndKernel && !event.pmu.is_core()
}

/// Whether a count is that of a formula's event, or of one of its boxes, at some privilege level.
pub(super) fn is_count_of(counted: &Event, wanted: &Event) -> bool {
    let is_box = counted.pmu.is_one_box() && counted.pmu.family() == wanted.pmu.name();
    (is_box || counted.pmu.name() == wanted.pmu.name()) && counted.has_equivalent_code(wanted)
}

/// The errata and traps of some events, each once with all the events that it touches.
pub(super) fn caveats<'a>(target: &Target, events: impl IntoIterator<Item = &'a Event>) -> Vec<Diagnostic> {
    let advice = events.into_iter().flat_map(|event| explain::advice(target, event));
    merge_by_cause(advice.filter(|advice| advice.kind().is_caveat()))
}
