//! One metric of a vendor's table.

use super::images::Image;
use crate::table::MetricRecord;

#[derive(Clone, Copy)]
pub(crate) struct Metric {
    pub(super) image: &'static Image,
    pub(super) record: &'static MetricRecord,
}

impl Metric {
    pub(crate) fn name(self) -> &'static str {
        self.image.text(self.record.name)
    }

    /// The PMU that it is for, such as `cpu_atom`; mostly empty.
    pub(crate) fn pmu(self) -> &'static str {
        self.image.text(self.record.pmu)
    }

    pub(crate) fn formula(self) -> &'static str {
        self.image.text(self.record.formula)
    }

    /// A formula that is true when the value is worth a look; may be empty.
    pub(crate) fn threshold(self) -> &'static str {
        self.image.text(self.record.threshold)
    }

    pub(crate) fn groups(self) -> impl Iterator<Item = &'static str> {
        self.image.text(self.record.groups).split(';').map(str::trim).filter(|group| !group.is_empty())
    }

    pub(crate) fn brief(self) -> &'static str {
        self.image.text(self.record.brief)
    }

    /// The longest description.
    pub(crate) fn description(self) -> &'static str {
        match self.image.text(self.record.description) {
            "" => self.brief(),
            long => long,
        }
    }

    /// What the formula's result is multiplied by, and the unit that results.
    pub(crate) fn scale(self) -> (f64, &'static str) {
        (self.record.scale, self.image.text(self.record.unit))
    }
}

impl PartialEq for Metric {
    fn eq(&self, other: &Self) -> bool {
        std::ptr::eq(self.record, other.record)
    }
}

impl std::fmt::Debug for Metric {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        f.write_str(self.name())
    }
}
