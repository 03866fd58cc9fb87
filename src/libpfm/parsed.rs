//! libpfm's strings for `encode`: what they name, and what the kernel wants for it.

use std::ops::Range;

use super::encoded::Encoded;
use super::encoders::{self, as_config, config_words};
use super::modifier::{Layer, Modifier, Role};
use super::perf_event::PerfOptions;
use super::pmu::{Encoder, Pmu};
use super::record::{Flags, PmuFlags, Umask};
use super::refusal::Refusal;
use super::registers::RegisterField;
use super::request::{Request, SplitText, Term, TermKind};
use super::selection::UmaskSelection;
use crate::machine::family_of;

/// Where the kernel counts an event.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Device {
    /// The core PMU, whatever its name: `cpu` on x86, and on Arm what the driver chose.
    Core,
    /// A PMU in sysfs: one box if the string had a prefix (`uncore_imc_0`), and otherwise its family (`uncore_imc`).
    Sysfs(&'static str),
    /// Each of Intel's core types.
    Architectural,
    /// One of the kernel's own events, of this `perf_event_attr.type`.
    Generic(u32),
    /// Wherever `rNNN` goes.
    Raw,
}

impl Device {
    /// The device of any PMU but `perf`, where it depends on the event.
    pub(super) fn of(pmu: Pmu, names_box: bool) -> Self {
        let name = pmu.record.device.as_str();
        match pmu.encoder() {
            Encoder::Arm => Self::Core,
            Encoder::PerfRaw => Self::Raw,
            _ if pmu.is(PmuFlags::ARCHITECTURAL) => Self::Architectural,
            _ if name.is_empty() => Self::Core,
            _ => Self::Sysfs(if names_box { name } else { family_of(name) }),
        }
    }
}

/// The register that a core event's `config1` goes to.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Extra {
    OffcoreResponse,
    LoadLatency,
    FrontEnd,
}

/// A name that a string passed through, under which the vendor's table may know the event.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Spelling {
    /// `EVENT:UMASK:UMASK`.
    pub name: String,
    /// Whether aliases are expanded in it, so that the modifiers that they carry are not part of the name.
    is_expanded: bool,
    /// libpfm's code for this name alone.
    pub config: [u64; 3],
}

/// A modifier that the string has, or that an alias in it stands for.
#[derive(Clone, Debug)]
pub(crate) struct Given {
    pub modifier: &'static Modifier,
    pub value: u64,
    /// The word that it came from.
    pub span: Range<usize>,
}

/// What a string names on one PMU.
#[derive(Clone, Debug)]
pub(crate) struct Named {
    /// Whether the CPU has this PMU.
    pub is_native: bool,
    pub device: Device,
    /// `config`, `config1` and `config2`, without control and privilege bits.
    pub config: [u64; 3],
    /// libpfm's own codes and qualified string.
    pub encoded: Encoded,
}

impl Named {
    pub(super) fn of(request: Request, names_box: bool) -> Result<Self, Refusal> {
        let encoded = Encoded::of(request)?;
        let request = encoded.request();
        PerfOptions::default().with(request.modifiers())?;
        let device = match request.pmu.encoder() {
            Encoder::Perf => Device::Generic(request.event.kind.into()),
            _ => Device::of(request.pmu, names_box),
        };
        Ok(Self { is_native: true, device, config: config_words(request, &encoded.codes), encoded })
    }

    /// What a string without a prefix names on one PMU.
    pub(crate) fn on_pmu(pmu: Pmu, text: &str) -> Option<Self> {
        Self::of(SplitText::of(text).ok()?.request(pmu, Layer::Any)?.ok()?, false).ok()
    }

    pub(crate) fn pmu(&self) -> Pmu {
        self.encoded.pmu()
    }

    /// The event, after its alias is followed.
    pub(crate) fn event(&self) -> &'static str {
        self.encoded.event().name()
    }

    /// The right code for `name`, if libpfm's is shown to be wrong.
    pub(crate) fn correction(&self) -> Option<[u64; 3]> {
        if !self.encoded.event().flags.has(Flags::HAS_CORRECTION) {
            return None;
        }
        let name = self.name();
        let config_on = |pmu| Some(Self::on_pmu(pmu, &name)?.config);
        config_on(self.pmu().corrected()).filter(|&right| Some(right) != config_on(self.pmu()))
    }

    pub(crate) fn extra(&self) -> Option<Extra> {
        let flags = self.encoded.event().flags;
        match self.pmu().encoder() {
            Encoder::Intel if self.encoded.selection.has(Flags::LOAD_LATENCY) => Some(Extra::LoadLatency),
            Encoder::Intel if flags.has(Flags::OFFCORE) => Some(Extra::OffcoreResponse),
            Encoder::Intel if flags.has(Flags::FRONT_END) => Some(Extra::FrontEnd),
            _ => None,
        }
    }

    /// The umasks that libpfm chose because none of their group was given.
    pub(crate) fn defaults(&self) -> impl ExactSizeIterator<Item = &'static str> {
        self.encoded.selection.defaults.iter().map(|umask| umask.name())
    }

    /// Whether the umask was given as a number.
    pub(crate) fn has_raw_umask(&self) -> bool {
        self.encoded.selection.raw_umask().is_some()
    }

    /// The umasks that the code was built from, if it has several. With a number in their place, all the event's umasks.
    pub(crate) fn ingredients(&self) -> Vec<&'static str> {
        let selection = &self.encoded.selection;
        match selection.raw_umask() {
            Some(_) => self.encoded.event().umasks().iter().map(Umask::name).collect(),
            None if selection.umasks().count() > 1 => selection.umasks().map(Umask::name).collect(),
            None => Vec::new(),
        }
    }

    /// `EVENT:UMASK` as typed, but in the table's case and without modifiers.
    pub(crate) fn name(&self) -> String {
        let request = self.encoded.request();
        // One typed alias may have become several terms, each of which remembers it.
        let mut previous = None;
        let typed = request.terms.iter().filter_map(|term| term.typed);
        let typed = typed.filter(move |umask| previous.replace(umask.position) != Some(umask.position));
        let name = joined(request.typed.name(), typed.map(Umask::name));
        match self.encoded.selection.raw_umask() {
            Some(bits) => format!("{name}:{bits:#x}"),
            None => name,
        }
    }

    /// The names from the typed one to the fully expanded one.
    pub(crate) fn spellings(&self) -> Vec<Spelling> {
        let (request, selection) = (self.encoded.request(), &self.encoded.selection);
        let mut spellings = vec![Spelling { name: self.name(), is_expanded: false, config: self.bare_config(false) }];
        let is_plain = request.typed.alias().is_none()
            && selection.defaults.is_empty()
            && request.umasks().count() <= 1
            && request.terms.iter().all(|term| !term.is_implied);
        // No table has a name for a umask that is given as a number.
        if !is_plain && selection.raw_umask().is_none() {
            let given = joined(self.event(), request.umasks().map(|(umask, _)| umask.name()));
            let whole = joined(self.event(), self.encoded.umasks().into_iter().map(Umask::name));
            let config = self.bare_config(true);
            spellings.extend([given, whole].map(|name| Spelling { name, is_expanded: true, config }));
            spellings.dedup_by(|later, first| later.name == first.name);
        }
        spellings
    }

    /// The words that were left to another dialect.
    pub(crate) fn foreign(&self) -> &[Range<usize>] {
        &self.encoded.request().foreign
    }

    /// The modifiers that belong in `perf_event_attr`, such as `u` and `period`.
    pub(crate) fn options(&self) -> impl Iterator<Item = Given> {
        let options = self.encoded.request().modifiers().filter(|(modifier, ..)| !is_field(modifier));
        options.map(|(modifier, value, term)| Given { modifier, value, span: term.span.clone() })
    }

    /// The typed modifiers that go into a register, such as `c=1`.
    pub(crate) fn fields(&self) -> impl Iterator<Item = Given> {
        let modifiers = self.encoded.request().modifiers();
        let fields = modifiers.filter(|(modifier, _, term)| is_field(modifier) && !term.is_implied);
        fields.map(|(modifier, value, term)| Given { modifier, value, span: term.span.clone() })
    }

    /// The bits of `config`, `config1` and `config2` that a modifier fills.
    pub(crate) fn bits_of(&self, modifier: &Modifier) -> [u64; 3] {
        let (field, mut registers) = (RegisterField::of(modifier, self.encoded.request()), [0; 3]);
        registers[field.register] = field.mask;
        as_config(self.encoded.request(), registers)
    }

    /// What libpfm gives without the typed modifiers, and if `is_expanded` without those that aliases carry.
    fn bare_config(&self, is_expanded: bool) -> [u64; 3] {
        let is_dropped = |term: &Term| matches!(term.kind, TermKind::Modifier(..)) && (is_expanded || !term.is_implied);
        if !self.encoded.request().terms.iter().any(is_dropped) {
            return self.config;
        }
        let mut bare: UmaskSelection = self.encoded.selection.clone();
        bare.request.terms.retain(|term| !is_dropped(term));
        config_words(&bare.request, &encoders::pack(&bare))
    }

    /// The vendor's code for a spelling, with the string's modifiers moved onto it.
    pub(crate) fn modified(&self, spelling: &Spelling, vendor_config: [u64; 3]) -> [u64; 3] {
        let modifiers = self.encoded.request().modifiers();
        let moved =
            modifiers.filter(|(modifier, _, term)| is_field(modifier) && (spelling.is_expanded || !term.is_implied));
        let bare = spelling.config;
        std::array::from_fn(|word| {
            let changed = self.config[word] ^ bare[word];
            let mask = moved.clone().fold(changed, |mask, (modifier, ..)| mask | self.bits_of(modifier)[word]);
            (vendor_config[word] & !mask) | (self.config[word] & mask)
        })
    }

    /// The value that the register gets for a modifier. libpfm cuts some short, and overrides or ignores others.
    pub(crate) fn value_of(&self, modifier: &Modifier) -> u64 {
        let (request, mut registers) = (self.encoded.request(), self.encoded.codes.registers);
        if self.extra() == Some(Extra::FrontEnd) {
            registers[2] = self.config[1];
        }
        // Ice Lake's PCU threshold is written wider than it is.
        let field = if modifier.role == Role::Threshold { RegisterField::shown } else { RegisterField::of };
        field(modifier, request).read(&registers)
    }
}

/// Whether a modifier stays in `config`, where the kernel does not take it from the attr instead.
fn is_field(modifier: &Modifier) -> bool {
    !modifier.is_for_perf() && !modifier.is_level() && modifier.role != Role::Guest
}

fn joined<'a>(event: &'a str, umasks: impl IntoIterator<Item = &'a str>) -> String {
    umasks.into_iter().fold(String::with_capacity(64) + event, |name, umask| name + ":" + umask)
}
