//! An event as the kernel will get it.

use std::borrow::Cow;
use std::sync::Arc;

use serde::Serialize;

use crate::catalog::{Entry, Generic};
use crate::syntax::Modifiers;
use crate::target::{Config, Packed, Pmu};

/// Who gave the event its code.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Source {
    Vendor,
    Libpfm,
    Architectural,
    Generic,
    Software,
    Sysfs,
    /// The user did, as a code or as terms.
    Raw,
}

impl Source {
    pub fn name(self) -> &'static str {
        ["vendor", "libpfm", "architectural", "generic", "software", "sysfs", "raw"][self as usize]
    }
}

/// A pair of braces.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Group {
    /// Tells the groups of one answer apart. A group's members stand side by side.
    pub id: usize,
    /// Those of `Modifiers::OF_GROUPS`. The others have been given to each member.
    pub modifiers: Modifiers,
}

#[derive(Clone, Debug)]
pub struct Encoding {
    /// The event's own name, without modifiers. Empty for a code that no event has.
    pub name: Cow<'static, str>,
    pub source: Source,
    pub pmu: Arc<Pmu>,
    /// Without x86's control bits.
    pub packed: Packed,
    pub modifiers: Modifiers,
    pub group: Option<Group>,
    /// The vendor's entry that the name came from.
    pub entry: Option<Entry>,
    /// The generic event that was asked for.
    pub generic: Option<Generic>,
    /// We do not know what Linux programs for `generic`, so config holds the generic event's own number.
    pub is_unmapped: bool,
    /// The fields that the user set on a named event, as in `:cmask=0x2`.
    pub variant: String,
    /// The user's `name=`.
    pub label: Option<String>,
    /// perf's terms that say how to count, such as `period=1000`.
    pub options: Vec<String>,
    /// What perf multiplies a count by, and the unit that results.
    pub scale: f64,
    pub unit: Cow<'static, str>,
}

impl Encoding {
    pub fn new(name: impl Into<Cow<'static, str>>, source: Source, pmu: &Arc<Pmu>, packed: Packed) -> Self {
        Self {
            name: name.into(),
            source,
            pmu: Arc::clone(pmu),
            packed,
            modifiers: Modifiers::default(),
            group: None,
            entry: None,
            generic: None,
            is_unmapped: false,
            variant: String::new(),
            label: None,
            options: Vec::new(),
            scale: 1.0,
            unit: Cow::Borrowed(""),
        }
    }

    pub fn config(&self) -> &Config {
        &self.packed.config
    }

    /// The value of a field such as `umask`; 0 if the PMU has none.
    pub fn field(&self, term: &str) -> u64 {
        self.pmu.format().get(self.config(), term)
    }

    /// The `type` of its `perf_event_attr`, if there is just one and that is known. See also `Pmu::boxes`.
    pub fn type_id(&self) -> Option<u32> {
        self.generic.filter(|_| self.is_unmapped).map_or_else(|| self.pmu.type_id(), |generic| Some(generic.code().0))
    }

    /// Whether it has a name but no code to give perf.
    pub fn is_taken_by_name(&self) -> bool {
        self.is_unmapped || self.pmu.is_software() && !self.name.is_empty()
    }

    /// The value of one of `options`.
    pub fn option(&self, name: &str) -> Option<&str> {
        self.options.iter().find_map(|option| option.strip_prefix(name)?.strip_prefix('='))
    }

    /// Whether both program the same counter bits on the same PMU, whatever their names and modifiers.
    pub fn has_same_code(&self, other: &Self) -> bool {
        self.pmu.name() == other.pmu.name()
            && self.config() == other.config()
            && self.generic.filter(|_| self.is_unmapped) == other.generic.filter(|_| other.is_unmapped)
    }

    /// From the vendor's table, or else sysfs or our own data.
    pub fn description(&self) -> Cow<'static, str> {
        let architectural =
            || crate::catalog::Architectural::named(&self.name).filter(|_| self.source != Source::Vendor);
        match (self.entry, self.generic, architectural()) {
            (_, _, Some(event)) => event.note.as_str().into(),
            (Some(entry), ..) => entry.description().into(),
            (_, Some(generic), _) => generic.description().into(),
            _ => match super::decode::entries_with_code(self).first() {
                Some(entry) => entry.description().into(),
                None => super::libpfm::description(self).into(),
            },
        }
    }
}
