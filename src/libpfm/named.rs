//! libpfm's strings for `encode`: what they name, and what the kernel wants for it.

use super::encoded::Encoded;
use super::encoders::{self, Field, Packed, Registers};
use super::modifier::{Layer, Modifier, Role};
use super::perf_event::{self, PerfOptions};
use super::pmu::{Encoder, Kind, Pmu};
use super::record::{Flags, PmuFlags, Umask};
use super::refusal::{Error, Refusal};
use super::request::{Pieces, Request, Word};
use super::selection::Selection;
use crate::target::{CpuId, family_of};

/// The version of the architectural PMU whose table has every modifier.
const FULLEST_ARCHITECTURAL: u8 = 4;

/// Where the kernel counts an event.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Device {
    /// The core PMU, whatever its name: `cpu` on x86, and on Arm what the driver chose.
    Core,
    /// A PMU in sysfs: one box if the string had a prefix (`uncore_imc_0`), and otherwise its family (`uncore_imc`).
    Sysfs(&'static str),
    /// One of the kernel's own events, of this `perf_event_attr.type`.
    Generic(u32),
}

/// The register that a core event's `config1` goes to.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Extra {
    OffcoreResponse,
    LoadLatency,
    FrontEnd,
}

/// A name that a string passed through, under which the vendor's table may know the event.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Spelling {
    /// `EVENT:UMASK:UMASK`.
    pub name: String,
    /// Whether aliases are expanded in it, so that the modifiers that they carry are not part of the name.
    is_expanded: bool,
}

/// A modifier whose value does not reach the register, which libpfm passes over in silence.
#[derive(Clone, Copy, Debug)]
pub struct Unmet {
    pub modifier: &'static Modifier,
    pub asked: u64,
    pub encoded: u64,
}

/// What a string names on one PMU.
#[derive(Clone, Debug)]
pub struct Named {
    /// libpfm's name for the PMU.
    pub pmu: &'static str,
    /// Whether the CPU has this PMU.
    pub is_native: bool,
    pub device: Device,
    /// `config`, `config1` and `config2`, without control and privilege bits.
    pub config: [u64; 3],
    pub extra: Option<Extra>,
    /// The privilege levels and the other modifiers that belong in `perf_event_attr`.
    pub options: PerfOptions,
    /// libpfm's own codes and qualified string.
    pub encoded: Encoded,
    /// The umasks as they were typed, aliases included.
    typed_umasks: Vec<&'static str>,
}

/// What a string names on a CPU: one event, or on a hybrid one for each core type that takes the string.
///
/// With `pmu::`, that PMU answers whatever the CPU. Without, the CPU's own hardware PMUs do, apart from `ix86arch`.
pub fn resolve(text: &str, cpu: &CpuId) -> Result<Vec<Named>, Refusal> {
    let pieces = Pieces::of(text)?;
    if let Some(prefix) = pieces.prefix {
        let (pmu, is_native) = by_prefix(prefix, cpu)?;
        let request = pieces.request(pmu, Layer::Any).ok_or_else(|| {
            Refusal::new(Error::NotFound, &pieces.span, format!("libpfm's {} has no event of this name", pmu.name()))
        })?;
        return Ok(vec![Named::of(request?, text, is_native, true)?]);
    }
    if pieces.name.is_empty() {
        return Err(pieces.not_found());
    }
    let (mut found, mut refusal) = (Vec::new(), None::<Refusal>);
    for pmu in searched(cpu) {
        let is_known = !found.is_empty() || refusal.is_some();
        if is_known && pmu.kind() != Kind::Core {
            break;
        }
        match pieces.request(pmu, Layer::Any).map(|request| Named::of(request?, text, true, false)) {
            Some(Ok(named)) => found.push(named),
            // The core type that knows all the words has the more telling complaint.
            Some(Err(own)) if refusal.as_ref().is_none_or(|first| first.is_unknown_word && !own.is_unknown_word) => {
                refusal = Some(own);
            }
            _ => {}
        }
    }
    if found.is_empty() { Err(refusal.unwrap_or_else(|| pieces.not_found())) } else { Ok(found) }
}

/// What a string without a prefix names on one PMU.
pub(super) fn on_pmu(pmu: Pmu, text: &str) -> Option<Named> {
    Named::of(Pieces::of(text).ok()?.request(pmu, Layer::Any)?.ok()?, text, true, false).ok()
}

/// The PMUs that a name without a prefix is looked for in: the cores, then one box of each other kind.
fn searched(cpu: &CpuId) -> impl Iterator<Item = Pmu> + use<> {
    let pmus = Pmu::on(cpu).filter(|pmu| !pmu.is(PmuFlags::DEPRECATED));
    let mut previous = None;
    let others = pmus.clone().filter(move |pmu| previous.replace(pmu.record.table) != Some(pmu.record.table));
    pmus.filter(|pmu| pmu.kind() == Kind::Core).chain(others.filter(|pmu| pmu.kind() != Kind::Core))
}

/// The PMU of a name, and whether the CPU has it.
fn by_prefix(prefix: &str, cpu: &CpuId) -> Result<(Pmu, bool), Refusal> {
    if let Some(pmu) = Pmu::on(cpu).find(|pmu| pmu.is_named(prefix)) {
        return Ok((pmu, true));
    }
    let pmu = Pmu::all().find(|pmu| pmu.is_named(prefix)).ok_or_else(|| {
        let refusal = Refusal::new(Error::NotFound, &(0..prefix.len()), "libpfm has no PMU of this name");
        let own: Vec<_> = searched(cpu).map(Pmu::name).collect();
        if own.is_empty() { refusal } else { refusal.with_help(format!("this CPU has {}", own.join(", "))) }
    })?;
    if pmu.is(PmuFlags::ARCHITECTURAL) {
        return Ok((pmu.variant(FULLEST_ARCHITECTURAL), super::machine::perfmon_version(cpu).is_some()));
    }
    Ok((pmu, pmu.kind() == Kind::Generic))
}

/// Every `EVENT` and `EVENT:UMASK` of a CPU's hardware PMUs.
pub fn names(cpu: &CpuId) -> impl Iterator<Item = String> + use<> {
    searched(cpu).flat_map(Pmu::events).flat_map(|event| {
        let umasks = event.umasks().iter().map(|umask| format!("{}:{}", event.name(), umask.name()));
        event.umasks().is_empty().then(|| event.name().to_owned()).into_iter().chain(umasks)
    })
}

/// The PMUs of any CPU that know every word of a string that has no prefix: one box of each kind.
pub fn pmus_with(text: &str) -> Vec<Pmu> {
    let Some(pieces) = Pieces::of(text).ok().filter(|pieces| !pieces.name.is_empty()) else { return Vec::new() };
    let mut pmus: Vec<_> =
        Pmu::all().filter(|pmu| pmu.kind() != Kind::Generic && !pmu.is(PmuFlags::DEPRECATED)).collect();
    pmus.dedup_by(|later, first| later.kind() == Kind::Uncore && later.record.table == first.record.table);
    pmus.retain(|&pmu| pmu.event(pieces.name).is_some() && pieces.request(pmu, Layer::Any).is_some_and(|r| r.is_ok()));
    pmus.dedup_by_key(|pmu| pmu.id());
    pmus
}

impl Named {
    fn of(request: Request, text: &str, is_native: bool, names_box: bool) -> Result<Self, Refusal> {
        let encoded = Encoded::of(request)?;
        let request = encoded.request();
        let mut spans: Vec<_> = request.umasks().map(|(_, term)| term.span.clone()).collect();
        spans.dedup();
        let typed = spans.into_iter().filter(|span| *span != request.span);
        Ok(Self {
            pmu: request.pmu.name(),
            is_native,
            device: match request.pmu.encoder() {
                Encoder::Perf => Device::Generic(request.event.kind.into()),
                _ => device(request.pmu, names_box),
            },
            config: config(request, &encoded.packed),
            extra: extra(&encoded),
            options: PerfOptions::of(request)?,
            typed_umasks: typed.filter_map(|span| request.event.umask(&text[span])).map(Umask::name).collect(),
            encoded,
        })
    }

    /// The event, after its alias is followed.
    pub fn event(&self) -> &'static str {
        self.encoded.event().name()
    }

    /// The umasks in the table's order, with aliases expanded and defaults added.
    pub fn umasks(&self) -> Vec<&'static str> {
        self.encoded.umasks().into_iter().map(Umask::name).collect()
    }

    /// The umasks that libpfm chose because none of their group was given.
    pub fn defaults(&self) -> impl Iterator<Item = &'static str> {
        self.encoded.selection.defaults.iter().map(|umask| umask.name())
    }

    /// The umask, if it was given as a number.
    pub fn raw_umask(&self) -> Option<u64> {
        self.encoded.selection.raw_umask()
    }

    /// `EVENT:UMASK` as typed, but in the table's case and without modifiers.
    pub fn name(&self) -> String {
        let raw = self.raw_umask().map(|bits| format!(":{bits:#x}")).unwrap_or_default();
        joined(self.encoded.request().typed.name(), self.typed_umasks.iter().copied()) + &raw
    }

    /// The names from the typed one to the fully expanded one. There are none with a raw umask, which no name has.
    pub fn spellings(&self) -> Vec<Spelling> {
        if self.raw_umask().is_some() {
            return Vec::new();
        }
        let given = joined(self.event(), self.encoded.request().umasks().map(|(umask, _)| umask.name()));
        let expanded = [given, joined(self.event(), self.umasks())].map(|name| Spelling { name, is_expanded: true });
        let mut spellings = vec![Spelling { name: self.name(), is_expanded: false }];
        spellings.extend(expanded);
        spellings.dedup_by(|later, first| later.name == first.name);
        spellings
    }

    /// The typed modifiers that go into a register, such as `c=1`.
    pub fn modifiers(&self) -> impl Iterator<Item = (&'static Modifier, u64)> {
        let own =
            self.encoded.request().own_modifiers().filter(|(modifier, _, term)| is_field(modifier) && !term.is_implied);
        own.map(|(modifier, value, _)| (modifier, value))
    }

    /// `config` without the modifiers that were typed.
    pub fn unmodified(&self) -> [u64; 3] {
        self.config_without(false)
    }

    /// What libpfm gives for a spelling alone, to compare with the vendor's code for it.
    pub fn config_of(&self, spelling: &Spelling) -> [u64; 3] {
        self.config_without(spelling.is_expanded)
    }

    /// The vendor's code for a spelling, with the string's modifiers moved onto it.
    pub fn modified(&self, spelling: &Spelling, vendors: [u64; 3]) -> [u64; 3] {
        let request = self.encoded.request();
        let mut fields = [0; 3];
        for (modifier, _, term) in request.own_modifiers().filter(|(modifier, ..)| is_field(modifier)) {
            let field = Field::of(modifier, request);
            fields[field.register] |= if spelling.is_expanded || !term.is_implied { field.mask } else { 0 };
        }
        let (fields, bare) = (placed(request, fields), self.config_of(spelling));
        std::array::from_fn(|word| {
            let mask = fields[word] | self.config[word] ^ bare[word];
            vendors[word] & !mask | self.config[word] & mask
        })
    }

    /// The typed modifiers that libpfm cuts short, overrides or ignores.
    pub fn unmet(&self) -> impl Iterator<Item = Unmet> {
        let request = self.encoded.request();
        let mut registers = self.encoded.packed.registers;
        if self.extra == Some(Extra::FrontEnd) {
            registers[2] = self.config[1];
        }
        self.modifiers().filter_map(move |(modifier, asked)| {
            let field = Field::of(modifier, request);
            // Ice Lake's PCU threshold is written wider than it is.
            let field = if modifier.role == Role::Threshold { Field::shown(modifier, request) } else { field };
            let encoded = field.read(&registers);
            (encoded != asked).then_some(Unmet { modifier, asked, encoded })
        })
    }

    fn config_without(&self, implied_too: bool) -> [u64; 3] {
        let is_dropped =
            |word: Word, is_implied: bool| matches!(word, Word::Modifier(..)) && (implied_too || !is_implied);
        if !self.encoded.request().terms.iter().any(|term| is_dropped(term.word, term.is_implied)) {
            return self.config;
        }
        let mut bare: Selection = self.encoded.selection.clone();
        bare.request.terms.retain(|term| !is_dropped(term.word, term.is_implied));
        config(&bare.request, &encoders::pack(&bare))
    }
}

/// Whether a modifier of the PMU stays in `config`, where the kernel does not take it from the attr instead.
fn is_field(modifier: &Modifier) -> bool {
    !modifier.is_level() && modifier.role != Role::Guest
}

fn joined<'a>(event: &'a str, umasks: impl IntoIterator<Item = &'a str>) -> String {
    umasks.into_iter().fold(event.to_owned(), |name, umask| name + ":" + umask)
}

/// Where a hardware PMU's events go.
pub(super) fn device(pmu: Pmu, names_box: bool) -> Device {
    let name = pmu.record.device.as_str();
    match pmu.encoder() {
        Encoder::Arm => Device::Core,
        _ if name.is_empty() => Device::Core,
        _ => Device::Sysfs(if names_box { name } else { family_of(name) }),
    }
}

fn extra(encoded: &Encoded) -> Option<Extra> {
    let flags = encoded.event().flags;
    match encoded.pmu().encoder() {
        Encoder::Intel if encoded.selection.has(Flags::LOAD_LATENCY) => Some(Extra::LoadLatency),
        Encoder::Intel if flags.has(Flags::OFFCORE) => Some(Extra::OffcoreResponse),
        Encoder::Intel if flags.has(Flags::FRONT_END) => Some(Extra::FrontEnd),
        _ => None,
    }
}

fn config(request: &Request, packed: &Packed) -> [u64; 3] {
    let selector = perf_event::config(request, packed);
    match request.pmu.encoder() {
        Encoder::ServerUncore => placed(request, packed.registers),
        Encoder::Intel => [selector, packed.codes().get(1).copied().unwrap_or(0), 0],
        _ => [selector, 0, 0],
    }
}

/// Where the kernel wants the bits of each register.
///
/// libpfm's own perf_event layer puts the second filter of most events in `config2` and UPI's filter in `config1`, where
/// the kernel does not look for them.
fn placed(request: &Request, [selector, first, second]: Registers) -> [u64; 3] {
    match request.pmu.encoder() {
        Encoder::ServerUncore if request.event.flags.has(Flags::FILTER_IN_SELECTOR) => [selector | first << 32, 0, 0],
        Encoder::ServerUncore => [selector, first | second << 32, 0],
        Encoder::Netburst => [selector << 32 | first, 0, 0],
        _ => [selector, first | second, 0],
    }
}
