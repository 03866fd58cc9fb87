//! One metric of a vendor's table.

use super::images::Image;
use crate::table::MetricRecord;

#[derive(Clone, Copy)]
pub struct Metric {
    pub(super) image: &'static Image,
    pub(super) record: &'static MetricRecord,
}

impl Metric {
    pub fn name(self) -> &'static str {
        self.image.text(self.record.name)
    }

    /// The PMU that it is for, such as `cpu_atom`; mostly empty.
    pub fn pmu(self) -> &'static str {
        self.image.text(self.record.pmu)
    }

    pub fn formula(self) -> &'static str {
        self.image.text(self.record.formula)
    }

    /// A formula that is true when the value is worth a look; may be empty.
    pub fn threshold(self) -> &'static str {
        self.image.text(self.record.threshold)
    }

    pub fn groups(self) -> impl Iterator<Item = &'static str> {
        self.image.text(self.record.groups).split(';').map(str::trim).filter(|group| !group.is_empty())
    }

    /// The table's MetricConstraint, such as `NO_GROUP_EVENTS`; mostly empty.
    pub fn constraint(self) -> &'static str {
        self.image.text(self.record.constraint)
    }

    pub fn brief(self) -> &'static str {
        self.image.text(self.record.brief)
    }

    /// The longest description.
    pub fn description(self) -> &'static str {
        Some(self.image.text(self.record.description)).filter(|text| !text.is_empty()).unwrap_or(self.brief())
    }

    /// What the formula's result is multiplied by, and the unit that results.
    pub fn scale(self) -> (f64, &'static str) {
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
