//! Splits events into groups that the kernel can schedule. It opens nothing.

mod counters;
mod explain;
mod pack;
mod planner;
mod rules;
mod schedule;

use std::sync::Arc;

pub use counters::{Conditions, Counters};
pub use planner::{plan, plan_together};
pub use schedule::Counter;

use crate::codec::{Encoding, Style};
use crate::diagnostic::Diagnostic;
use crate::syntax::Modifiers;
use crate::target::{Pmu, PmuKind};

/// Groups of events, those of one PMU side by side.
#[derive(Debug, Default)]
pub struct Plan {
    pub groups: Vec<Group>,
    pub diagnostics: Vec<Diagnostic>,
}

/// Events that count at the same moments.
#[derive(Clone, Debug)]
pub struct Group {
    /// The user's braces may also hold software events.
    pub pmu: Arc<Pmu>,
    /// The leader first.
    pub members: Vec<Member>,
    /// The share of the time that it will count, from 0 to 1, if the PMU's counters are known.
    pub share: Option<f64>,
    /// The modifiers after the user's own braces, if it came from those.
    pub braces: Option<Modifiers>,
}

#[derive(Clone, Debug)]
pub struct Member {
    pub event: Encoding,
    /// Its position among the events that were planned; none for a leader that the planner added.
    pub input: Option<usize>,
    /// Where the kernel will put it, if that is known.
    pub counter: Option<Counter>,
}

impl Plan {
    /// Whether some group cannot be scheduled. It is still among `groups`, and an error says why.
    pub fn is_refused(&self) -> bool {
        self.diagnostics.iter().any(Diagnostic::is_error)
    }

    /// The argument for `perf stat -e`.
    pub fn perf(&self, style: Style) -> String {
        self.groups.iter().map(|group| group.perf(style)).collect::<Vec<_>>().join(",")
    }
}

impl Group {
    pub fn events(&self) -> impl Iterator<Item = &Encoding> {
        self.members.iter().map(|member| &member.event)
    }

    /// Whether one of `Modifiers::OF_GROUPS` is on the braces or on the leader.
    pub fn has_modifier(&self, letter: char) -> bool {
        self.braces.is_some_and(|modifiers| modifiers.has(letter)) || self.members[0].event.modifiers.has(letter)
    }

    pub fn perf(&self, style: Style) -> String {
        let members = self.events().map(|event| event.perf(style)).collect::<Vec<_>>().join(",");
        match self.braces {
            Some(modifiers) if !modifiers.is_empty() => format!("{{{members}}}:{modifiers}"),
            None if self.pmu.kind() == PmuKind::Tool => members,
            _ => format!("{{{members}}}"),
        }
    }
}

/// Whether the kernel keeps a PMU's events in software, so that they need no counter and may join any group.
pub fn is_software(pmu: &Pmu) -> bool {
    pmu.is_software() || pmu.family() == "msr"
}
