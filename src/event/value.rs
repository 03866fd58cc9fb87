//! An event as the kernel will get it.

use std::borrow::Cow;
use std::sync::Arc;

use serde::Serialize;

use crate::catalog::{Architectural, Entry, Generic, renames};
use crate::diagnostic::{Code, Diagnostic, listed};
use crate::machine::{Config, Packed, Pmu};
use crate::syntax::Modifiers;

/// Who gave the event its code.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, strum::IntoStaticStr)]
#[serde(rename_all = "lowercase")]
#[strum(serialize_all = "lowercase")]
pub(crate) enum Source {
    Vendor,
    Libpfm,
    Likwid,
    Papi,
    Architectural,
    Generic,
    Software,
    Sysfs,
    /// The user did, as a code or as terms.
    Raw,
}

impl Source {
    pub(crate) fn name(self) -> &'static str {
        self.into()
    }
}

/// A pair of braces.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Braces {
    /// Tells the groups of one input apart. A group's members stand side by side.
    pub id: usize,
    /// Those of `Modifiers::OF_GROUPS`. The others have been given to each member.
    pub modifiers: Modifiers,
}

/// An event's place in its group. An event that stands alone leads a group of one.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Position {
    Leader,
    Member,
}

/// What the kernel is asked to count.
#[derive(Clone, Copy, Debug)]
pub(crate) enum EventCode {
    /// The PMU's own config words, without x86's control bits.
    Config(Packed),
    /// A generic event whose mapping on this CPU is not known, so that the kernel must choose.
    LeftToKernel(Generic),
}

/// One event on one PMU, or on a family of like boxes such as `uncore_imc`.
///
/// ```
/// let server = pmuevt::Target::for_cpu("skx")?;
/// let encoded = server.encode("LLC_MISSES")?;
/// let event = &encoded.events()[0];
/// assert_eq!((event.name(), event.pmu(), event.config()), (Some("LLC_MISSES"), "cpu", 0x412e));
/// # Ok::<(), pmuevt::Diagnostic>(())
/// ```
#[derive(Clone, Debug)]
pub struct Event {
    /// Without modifiers. Empty for a code that no event has.
    pub(crate) name: Cow<'static, str>,
    pub(crate) source: Source,
    pub(crate) pmu: Arc<Pmu>,
    pub(crate) code: EventCode,
    pub(crate) modifiers: Modifiers,
    pub(crate) group: Option<Braces>,
    pub(crate) position: Position,
    /// The vendor's entry that the name came from.
    pub(crate) entry: Option<Entry>,
    /// The generic event that was asked for.
    pub(crate) generic: Option<Generic>,
    /// The fields that the user set on a named event, as in `:cmask=0x2`.
    pub(crate) variant: String,
    /// The user's `name=`.
    pub(crate) label: Option<String>,
    /// The user's own words, if they stand for this event and no other.
    pub(crate) written: Option<String>,
    /// perf's terms that say how to count, such as `period=1000`.
    pub(crate) options: Vec<String>,
    /// What perf multiplies a count by, and the unit that results.
    pub(crate) scale: f64,
    pub(crate) unit: Cow<'static, str>,
    /// Its value is a level, such as a temperature, and not a sum over time. sysfs says so with a `.snapshot` file.
    pub(crate) is_level: bool,
    /// What `Target::decode` found in the code, since its result has no other place for that.
    pub(crate) decode_diagnostics: Vec<Diagnostic>,
}

impl Event {
    /// Its name without modifiers. A code that no event has, has none.
    pub fn name(&self) -> Option<&str> {
        (!self.name.is_empty()).then_some(&self.name)
    }

    /// What it counts, mostly in the vendor's words. It may be empty.
    pub fn description(&self) -> Cow<'_, str> {
        self.static_description()
    }

    /// The PMU's name in sysfs: `cpu`, `cpu_atom`, the family `uncore_imc` or the one box `uncore_imc_3`.
    pub fn pmu(&self) -> &str {
        self.pmu.name()
    }

    /// `perf_event_attr.config`, without the x86 control bits that the kernel sets itself.
    #[inline]
    pub fn config(&self) -> u64 {
        self.words()[0]
    }

    /// `perf_event_attr.config1`: an offcore mask, a latency threshold or a filter.
    pub fn config1(&self) -> u64 {
        self.words()[1]
    }

    /// `perf_event_attr.config2`.
    pub fn config2(&self) -> u64 {
        self.words()[2]
    }

    /// What to multiply a count by, to get it in the event's [`unit`](Self::unit). It is 1 for most events.
    ///
    /// ```
    /// let server = pmuevt::Target::for_cpu("skx")?;
    /// let encoded = server.encode("uncore_imc/cas_count_read/")?;
    /// let reads = &encoded.events()[0];
    /// assert_eq!((16384.0 * reads.scale(), reads.unit()), (1.0, "MiB"));
    /// # Ok::<(), pmuevt::Diagnostic>(())
    /// ```
    pub fn scale(&self) -> f64 {
        self.scale
    }

    /// Such as `MiB` or `Joules`. It is empty for a plain number of events.
    pub fn unit(&self) -> &str {
        &self.unit
    }

    pub(crate) fn new(name: impl Into<Cow<'static, str>>, source: Source, pmu: &Arc<Pmu>, packed: Packed) -> Self {
        Self {
            name: name.into(),
            source,
            pmu: Arc::clone(pmu),
            code: EventCode::Config(packed),
            modifiers: Modifiers::default(),
            group: None,
            position: Position::Leader,
            entry: None,
            generic: None,
            variant: String::new(),
            label: None,
            written: None,
            options: Vec::new(),
            scale: 1.0,
            unit: Cow::Borrowed(""),
            is_level: false,
            decode_diagnostics: Vec::new(),
        }
    }

    /// The same code without a name, as the user might have typed it.
    pub(crate) fn as_raw(&self) -> Self {
        Self { modifiers: self.modifiers, ..Self::new("", Source::Raw, &self.pmu, self.packed()) }
    }

    pub(crate) fn shares_braces_with(&self, other: &Self) -> bool {
        self.group.is_some() && self.group == other.group
    }

    pub(crate) fn is_left_to_kernel(&self) -> bool {
        matches!(self.code, EventCode::LeftToKernel(_))
    }

    #[inline]
    pub(crate) fn packed(&self) -> Packed {
        match self.code {
            EventCode::Config(packed) => packed,
            EventCode::LeftToKernel(_) => self.packed_for(self.pmu.type_id().unwrap_or(0)),
        }
    }

    /// The config words for a PMU of this type.
    pub(super) fn packed_for(&self, pmu_type: u32) -> Packed {
        match self.code {
            EventCode::Config(packed) => packed,
            EventCode::LeftToKernel(generic) if self.pmu.is_only_core() => Packed::words(&[generic.code().1]),
            // On a hybrid, the kernel learns from the high half of config which core type is meant.
            EventCode::LeftToKernel(generic) => Packed::words(&[generic.code().1 | (u64::from(pmu_type) << 32)]),
        }
    }

    /// `config`, `config1` and so on.
    #[inline]
    pub(crate) fn words(&self) -> Config {
        self.packed().config
    }

    /// The value of a field such as `umask`; 0 if the PMU has none.
    pub(crate) fn field(&self, term: &str) -> u64 {
        self.pmu.format().get(&self.words(), term)
    }

    /// The `type` of its `perf_event_attr`, if there is just one and that is known. See also `Pmu::boxes`.
    pub(crate) fn type_id(&self) -> Option<u32> {
        match self.code {
            EventCode::Config(_) => self.pmu.type_id(),
            EventCode::LeftToKernel(generic) => {
                (self.pmu.is_only_core() || self.pmu.type_id().is_some()).then_some(generic.code().0)
            }
        }
    }

    /// Whether it has a name but no code to give perf.
    pub(crate) fn is_taken_by_name(&self) -> bool {
        self.is_left_to_kernel() || self.pmu.is_software() && !self.name.is_empty()
    }

    /// The value of one of `options`.
    pub(crate) fn option(&self, name: &str) -> Option<&str> {
        self.options.iter().find_map(|option| option.strip_prefix(name)?.strip_prefix('='))
    }

    /// Whether both program the same counter bits on the same PMU, whatever their names and modifiers.
    pub(crate) fn has_same_code(&self, other: &Self) -> bool {
        self.pmu.name() == other.pmu.name() && self.code == other.code
    }

    /// From the vendor's table, or else from our own data.
    pub(crate) fn static_description(&self) -> Cow<'static, str> {
        if self.source != Source::Vendor
            && let Some(architectural) = Architectural::named(&self.name)
        {
            return architectural.note.as_str().into();
        }
        if let Some(entry) = self.entry {
            return entry.description().into();
        }
        if let Some(generic) = self.generic {
            return generic.description().into();
        }
        match self.entries_with_code().first() {
            Some(entry) => entry.description().into(),
            None if self.source == Source::Libpfm => self.libpfm_description().into(),
            None => "".into(),
        }
    }

    /// For a name of libpfm's whose code the vendor's table lacks: the text of the same event under its other name.
    fn libpfm_description(&self) -> String {
        let names = renames::spellings(&self.name);
        let mut entries = names.iter().flat_map(|(name, _)| self.pmu.tables().named(name));
        match entries.find(|&entry| self.pmu.has(entry)) {
            Some(entry) => {
                format!("libpfm's name for {}, with a code of its own. {}", entry.name(), entry.description())
            }
            None => "Only libpfm has this name and code, so the vendor's table does not describe it.".to_owned(),
        }
    }

    /// A warning if it sets bits that are in no field of its PMU.
    pub(crate) fn stray_bits_warning(&self) -> Option<Diagnostic> {
        let stray = self.pmu.format().stray_bits(&self.packed());
        if stray.is_empty() {
            return None;
        }
        let (pmu, stray) = (self.pmu.name(), listed(stray, 5));
        let message = format!("no field of {pmu} has the bits {stray}; the kernel may drop them without a word");
        Some(Diagnostic::warning(Code::StrayBits, message))
    }

    /// The vendor's entries that have its code, those that are not deprecated first.
    pub(crate) fn entries_with_code(&self) -> Vec<Entry> {
        match self.code {
            EventCode::Config(packed) => self.pmu.entries_with_code(&packed.config),
            EventCode::LeftToKernel(_) => Vec::new(),
        }
    }
}

impl PartialEq for EventCode {
    fn eq(&self, other: &Self) -> bool {
        match (self, other) {
            (Self::Config(ours), Self::Config(theirs)) => ours.config == theirs.config && ours.access == theirs.access,
            (Self::LeftToKernel(ours), Self::LeftToKernel(theirs)) => ours == theirs,
            (Self::Config(_), Self::LeftToKernel(_)) | (Self::LeftToKernel(_), Self::Config(_)) => false,
        }
    }
}
