//! When two events give the same count. They are compared by code, so their spelling does not matter.

use super::value::{Event, Position};
use crate::catalog::PmuKind;

impl Event {
    /// Whether both give the same count, so that one of them is enough.
    pub(crate) fn counts_same_as(&self, other: &Self) -> bool {
        self.pmu.name() == other.pmu.name()
            && self.has_equivalent_code(other)
            && self.exclusions() == other.exclusions()
    }

    /// Whether both would count the same on one PMU and in the same modes.
    pub(crate) fn has_equivalent_code(&self, other: &Self) -> bool {
        // A tracepoint has no code until it is opened.
        if self.pmu.kind() == PmuKind::Tracepoint && self.name != other.name {
            return false;
        }
        let is_on_second_register = |first: &Self, second: &Self| {
            first.entry.and_then(|entry| entry.on_second_offcore_register(first.words())) == Some(second.words())
        };
        let has_code =
            self.code == other.code || is_on_second_register(self, other) || is_on_second_register(other, self);
        // `cpu=` keeps an event to some CPUs, as a hybrid's formulas do with the TSC.
        has_code && self.option("cpu") == other.option("cpu")
    }

    /// The modes that it leaves out, however its modifiers spell that.
    fn exclusions(&self) -> [bool; 6] {
        let attr = self.attr(0, Position::Member);
        [
            attr.exclude_user,
            attr.exclude_kernel,
            attr.exclude_hv,
            attr.exclude_idle,
            attr.exclude_host,
            attr.exclude_guest,
        ]
    }
}
