//! A plan and its groups.

use std::sync::Arc;

use super::schedule::Seat;
use crate::catalog::PmuKind;
use crate::diagnostic::Diagnostic;
use crate::event::{Event, Style, perf_group};
use crate::machine::Pmu;
use crate::syntax::Modifiers;

/// Groups of events, those of one PMU side by side.
#[derive(Debug, Default)]
pub(crate) struct Plan {
    pub groups: Vec<Group>,
    pub diagnostics: Vec<Diagnostic>,
}

impl Plan {
    /// Whether some group cannot be scheduled. It is still among `groups`, and an error says why.
    pub(crate) fn is_refused(&self) -> bool {
        self.diagnostics.iter().any(Diagnostic::is_error)
    }

    /// The argument for `perf stat -e`.
    pub(crate) fn perf(&self, style: Style) -> String {
        self.groups.iter().map(|group| group.perf(style)).collect::<Vec<_>>().join(",")
    }
}

/// Events that count at the same moments.
#[derive(Clone, Debug)]
pub(crate) struct Group {
    /// The user's braces may also hold software events.
    pub pmu: Arc<Pmu>,
    /// The leader first.
    pub members: Vec<Member>,
    /// The share of the time that it will count, from 0 to 1, if the PMU's counters are known.
    pub share: Option<f64>,
    /// The modifiers after the user's own braces, if it came from those.
    pub braces: Option<Modifiers>,
}

impl Group {
    pub(crate) fn events(&self) -> impl Iterator<Item = &Event> {
        self.members.iter().map(|member| &member.event)
    }

    /// Whether one of `Modifiers::OF_GROUPS` is on the braces or on the leader.
    pub(crate) fn has_modifier(&self, letter: char) -> bool {
        self.braces.is_some_and(|modifiers| modifiers.has(letter)) || self.members[0].event.modifiers.has(letter)
    }

    pub(crate) fn perf(&self, style: Style) -> String {
        // perf measures the tool events itself, and takes none of them in braces.
        let is_bare = self.braces.is_none() && self.pmu.kind() == PmuKind::Tool;
        perf_group(self.events(), (!is_bare).then(|| self.braces.unwrap_or_default()), style)
    }
}

#[derive(Clone, Debug)]
pub(crate) struct Member {
    pub event: Event,
    /// Its position among the events that were planned; none for a leader that the planner added.
    pub input: Option<usize>,
    /// Where the kernel will put it, if that is known.
    pub counter: Option<Seat>,
}

/// Whether the kernel keeps a PMU's events in software, so that they need no counter and may join any group.
pub(super) fn is_software(pmu: &Pmu) -> bool {
    pmu.is_software() || pmu.family() == "msr"
}
