//! The CPU models of data/cpus.tsv.

use std::fmt;

use super::statics::{Text, image, sheet};
use crate::table::{CpuId, IdPattern, Vendor, midr};

struct ModelRow {
    name: Text,
    aliases: Text,
    title: Text,
    tags: Text,
    id: Text,
    driver: Driver,
}

/// An instruction set with its own kind of PMU. A `match` on it names every variant, so that a new architecture never
/// gets another's rules by default.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Architecture {
    X86,
    Arm64,
    /// With Armv6, whose driver follows the same rules.
    Armv7,
    /// Apple's cores run Armv8's instructions, but have a PMU and codes of their own.
    Apple,
    Power,
    RiscV,
    S390,
    /// We have no tables and no rules for it.
    Unknown,
}

/// Linux's driver for a model's core PMU.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Driver {
    Intel,
    Amd,
    Arm64,
    Armv7,
    Apple,
    Power,
    RiscV,
    S390,
    Unknown,
}

/// Apple's number as an implementer, in a MIDR.
const APPLE: u32 = 0x61;

static MODELS: &[ModelRow] = sheet!("cpus");

fn patterns() -> &'static [IdPattern] {
    image!("cpu-ids")
}

/// A CPU model. A CPU that the tables lack has one of the fallback models.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct Model(u8);

impl Model {
    /// Every model but the fallbacks.
    pub(crate) fn all() -> impl Iterator<Item = Self> {
        Self::with_fallbacks().filter(|model| !model.is_fallback())
    }

    fn with_fallbacks() -> impl Iterator<Item = Self> {
        (0..MODELS.len()).map(Self::at)
    }

    /// The number of models, with the fallbacks.
    pub(crate) fn count() -> usize {
        MODELS.len()
    }

    pub(crate) fn at(position: usize) -> Self {
        Self(position as u8)
    }

    pub(crate) fn position(self) -> usize {
        self.0.into()
    }

    /// The model with this name or alias, and the CPU that the word stands for. Case and `-_ ` do not matter.
    pub(crate) fn named(word: &str) -> Option<(Self, CpuId)> {
        let letters = |text| str::bytes(text).filter(|b| !b"-_ ".contains(b)).map(|b| b.to_ascii_lowercase());
        Self::with_fallbacks().find_map(|model| {
            // An alias may be followed by `=` and the id of the CPU that it stands for.
            let mut names = [model.name()].into_iter().chain(model.row().aliases.as_str().split_terminator(' '));
            let found = names.find(|name| letters(name).take_while(|&b| b != b'=').eq(letters(word)))?;
            Some((model, found.split_once('=').and_then(|(_, id)| CpuId::parse(id)).unwrap_or_else(|| model.id())))
        })
    }

    /// The model of a CPU. As in perf, the first pattern that matches wins.
    pub(crate) fn of(id: &CpuId) -> Self {
        if let Some(pattern) = patterns().iter().find(|pattern| pattern.matches(id)) {
            return Self::at(pattern.model as usize);
        }
        let name = match id {
            CpuId::X86 { vendor: Vendor::Intel, .. } => "other-intel",
            CpuId::X86 { vendor: Vendor::Amd | Vendor::Hygon, .. } => "other-amd",
            CpuId::Arm { midr } if midr::implementer(*midr) == APPLE => "other-apple",
            CpuId::Arm { midr } if !is_32_bit_arm(*midr) => "other-arm64",
            CpuId::Power { .. } => "other-power",
            CpuId::RiscV { .. } => "other-riscv",
            CpuId::S390 { .. } => "other-s390",
            CpuId::X86 { vendor: Vendor::Other, .. } | CpuId::Arm { .. } | CpuId::Unknown => "other",
        };
        Self::with_fallbacks().find(|model| model.name() == name).expect("data/cpus.tsv has the fallback models")
    }

    /// A CPU of this model.
    pub(crate) fn id(self) -> CpuId {
        let of_model = patterns().iter().filter(|pattern| pattern.model as usize == self.position());
        let by_pattern = of_model.flat_map(IdPattern::ids).find(|id| Self::of(id) == self);
        let listed = by_pattern.or_else(|| CpuId::parse(self.row().id.split(' ').next()?));
        // A build without the GPL lacks the mapfiles that most patterns come from.
        listed.or_else(|| self.aliases().find_map(cpu_of_libpfm_pmu)).unwrap_or(CpuId::Unknown)
    }

    fn row(self) -> &'static ModelRow {
        &MODELS[self.position()]
    }

    /// The folder of its tables, such as `skylakex`.
    pub(crate) fn name(self) -> &'static str {
        self.row().name.as_str()
    }

    /// Such as `Intel Skylake-SP`.
    pub(crate) fn title(self) -> &'static str {
        self.row().title.as_str()
    }

    pub(crate) fn aliases(self) -> impl Iterator<Item = &'static str> {
        self.row().aliases.as_str().split_terminator(' ').filter_map(|alias| alias.split('=').next())
    }

    /// Whether data/cpus.tsv tags it so: `hybrid`, `server` and so on.
    pub(crate) fn is(self, tag: &str) -> bool {
        self.row().tags.as_bytes().split(|&byte| byte == b' ').any(|listed| listed == tag.as_bytes())
    }

    pub(crate) fn architecture(self) -> Architecture {
        match self.row().driver {
            Driver::Intel | Driver::Amd => Architecture::X86,
            Driver::Arm64 => Architecture::Arm64,
            Driver::Armv7 => Architecture::Armv7,
            Driver::Apple => Architecture::Apple,
            Driver::Power => Architecture::Power,
            Driver::RiscV => Architecture::RiscV,
            Driver::S390 => Architecture::S390,
            Driver::Unknown => Architecture::Unknown,
        }
    }

    pub(crate) fn is_intel(self) -> bool {
        self.row().driver == Driver::Intel
    }

    pub(crate) fn is_amd(self) -> bool {
        self.row().driver == Driver::Amd
    }

    /// Whether one driver of Linux serves the cores of both.
    pub(crate) fn has_same_driver(self, other: Self) -> bool {
        self.row().driver == other.row().driver && self.row().driver != Driver::Unknown
    }

    /// Whether perf knows the names in its table.
    pub(crate) fn has_table_in_perf(self) -> bool {
        !self.is("not-in-perf")
    }

    pub(crate) fn is_fallback(self) -> bool {
        self.is("fallback")
    }
}

/// Arm Ltd numbers its 32-bit cores below its 64-bit ones. The cores of other implementers are taken to have 64 bits.
fn is_32_bit_arm(midr: u32) -> bool {
    const ARM_LTD: u32 = 0x41;
    const FIRST_64_BIT_PART: u32 = 0xd00;
    midr::implementer(midr) == ARM_LTD && midr::part(midr) < FIRST_64_BIT_PART
}

impl fmt::Display for Model {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.pad(self.name())
    }
}

impl fmt::Debug for Model {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.pad(self.name())
    }
}

/// The models that a row of data applies to.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct ModelSet(u128);

impl ModelSet {
    pub(crate) const fn from_bits(bits: u128) -> Self {
        Self(bits)
    }

    pub(crate) fn contains(self, model: Model) -> bool {
        self.0 & (1 << model.0) != 0
    }

    pub(crate) fn is_empty(self) -> bool {
        self.0 == 0
    }

    pub(crate) fn iter(self) -> impl Iterator<Item = Model> {
        Model::with_fallbacks().filter(move |&model| self.contains(model))
    }
}

impl FromIterator<Model> for ModelSet {
    fn from_iter<I: IntoIterator<Item = Model>>(models: I) -> Self {
        Self(models.into_iter().fold(0, |bits, model| bits | (1 << model.0)))
    }
}

/// A core PMU of libpfm's, and the first CPU on which libpfm detects it.
struct LibpfmCore {
    name: Text,
    cpu: Text,
}

static LIBPFM_CORES: &[LibpfmCore] = sheet!("libpfm/cores");

/// A CPU that has libpfm's core PMU of this name, such as `knm` or `amd64_k8_revg`.
pub(crate) fn cpu_of_libpfm_pmu(name: &str) -> Option<CpuId> {
    CpuId::parse(&LIBPFM_CORES.iter().find(|core| core.name.eq_ignore_ascii_case(name))?.cpu)
}
