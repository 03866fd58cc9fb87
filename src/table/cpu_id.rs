//! What a CPU says that it is, and the mapfile patterns that match it.

use std::fmt;

use bytemuck::{Pod, Zeroable};

use super::midr;
use super::text::hex_digits;

/// How many model numbers and steppings CPUID has room for.
const MODELS: u32 = 256;
const STEPPINGS: u32 = 16;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Vendor {
    Intel,
    Amd,
    Hygon,
    Other,
}

impl Vendor {
    /// In the order of the variants, because `IdPattern` stores a vendor as its number.
    const NAMES: [(Self, &str); 3] =
        [(Self::Intel, "GenuineIntel"), (Self::Amd, "AuthenticAMD"), (Self::Hygon, "HygonGenuine")];

    /// From CPUID's vendor string.
    pub(crate) fn named(name: &str) -> Self {
        let found = Self::NAMES.iter().find(|(_, listed)| listed.eq_ignore_ascii_case(name));
        found.map_or(Self::Other, |&(vendor, _)| vendor)
    }

    pub(crate) fn name(self) -> &'static str {
        Self::NAMES.iter().find(|(vendor, _)| *vendor == self).map_or("OtherVendor", |(_, name)| name)
    }
}

/// A CPU's identity: CPUID on x86, MIDR on Arm.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum CpuId {
    X86 { vendor: Vendor, family: u32, model: u32, stepping: u32 },
    Arm { midr: u32 },
    Unknown,
}

impl CpuId {
    /// The family, the model and the stepping in EAX of CPUID's leaf 1.
    #[allow(dead_code, reason = "the build does not use it")]
    pub(crate) fn fields_of_signature(signature: u32) -> (u32, u32, u32) {
        let bits = |first: u32, width: u32| (signature >> first) & ((1 << width) - 1);
        let (stepping, base_model, base_family) = (bits(0, 4), bits(4, 4), bits(8, 4));
        let (extended_model, extended_family) = (bits(16, 4), bits(20, 8));
        let family = if base_family == 15 { base_family + extended_family } else { base_family };
        let model = if base_family >= 6 { (extended_model << 4) | base_model } else { base_model };
        (family, model, stepping)
    }

    /// Reads perf's forms: `GenuineIntel-6-55-4` (decimal family, hex model, optional stepping) or a MIDR.
    pub(crate) fn parse(text: &str) -> Option<Self> {
        if let Some(digits) = hex_digits(text) {
            let midr = u32::from_str_radix(digits, 16).ok()?;
            return (midr::implementer(midr) != 0).then_some(Self::Arm { midr });
        }
        let mut parts = text.split('-');
        let vendor = Vendor::named(parts.next()?);
        let family = parts.next()?.parse().ok()?;
        let model = u32::from_str_radix(parts.next()?, 16).ok()?;
        let stepping = u32::from_str_radix(parts.next().unwrap_or("0"), 16).ok()?;
        if vendor == Vendor::Other || model >= MODELS || stepping >= STEPPINGS || parts.next().is_some() {
            return None;
        }
        Some(Self::X86 { vendor, family, model, stepping })
    }
}

impl fmt::Display for CpuId {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::X86 { vendor, family, model, stepping } => {
                write!(f, "{}-{family}-{model:X}-{stepping:X}", vendor.name())
            }
            Self::Arm { midr } => write!(f, "{midr:#018x}"),
            Self::Unknown => f.write_str("unknown"),
        }
    }
}

/// A mapfile's pattern as bit masks, because compiling its regular expression would dominate start-up.
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct IdPattern {
    /// One bit for each x86 model number that matches.
    models: [u32; 8],
    /// One bit for each stepping.
    steppings: u32,
    vendor: u32,
    family: u32,
    /// Zero on x86.
    midr: u32,
    /// The row of data/cpus.tsv.
    pub model: u32,
}

impl IdPattern {
    pub(crate) fn parse(pattern: &str) -> Option<Self> {
        if let Some(CpuId::Arm { midr }) = CpuId::parse(pattern) {
            return Some(Self { midr: midr::without_revision(midr), ..Self::zeroed() });
        }
        let parts = split_outside_brackets(pattern);
        let (&[vendor, family, models], steppings) = parts.split_first_chunk()?;
        let mut parsed = Self { vendor: Vendor::named(vendor) as u32, family: family.parse().ok()?, ..Self::zeroed() };
        for model in matching(models, MODELS as usize)? {
            parsed.models[model / 32] |= 1 << (model % 32);
        }
        for stepping in matching(steppings.first().unwrap_or(&".*"), STEPPINGS as usize)? {
            parsed.steppings |= 1 << stepping;
        }
        Some(parsed)
    }

    #[allow(dead_code, reason = "for the build")]
    pub(crate) fn for_model(self, model: usize) -> Self {
        Self { model: model as u32, ..self }
    }

    pub(crate) fn matches(&self, id: &CpuId) -> bool {
        match *id {
            CpuId::X86 { vendor, family, model, stepping } => {
                (self.vendor, self.family) == (vendor as u32, family)
                    && self.models.get(model as usize / 32).is_some_and(|word| word & (1 << (model % 32)) != 0)
                    && self.steppings & (1 << (stepping % STEPPINGS)) != 0
            }
            CpuId::Arm { midr } => self.midr != 0 && self.midr == midr::without_revision(midr),
            CpuId::Unknown => false,
        }
    }

    /// One id for each x86 model number that matches, or the MIDR.
    pub(crate) fn ids(&self) -> impl Iterator<Item = CpuId> {
        let vendor = Vendor::NAMES.get(self.vendor as usize).map_or(Vendor::Other, |&(vendor, _)| vendor);
        let (family, stepping) = (self.family, self.steppings.trailing_zeros());
        let x86 = (0..MODELS).map(move |model| CpuId::X86 { vendor, family, model, stepping });
        std::iter::once(CpuId::Arm { midr: self.midr }).chain(x86).filter(|id| self.matches(id))
    }
}

/// Splits at each `-` that is not part of a class such as `[0-4]`.
fn split_outside_brackets(pattern: &str) -> Vec<&str> {
    let mut depth = 0;
    let separates = |c| {
        depth += i32::from(c == '[') - i32::from(c == ']');
        c == '-' && depth == 0
    };
    pattern.split(separates).collect()
}

/// The numbers below `end` whose hex form matches.
fn matching(pattern: &str, end: usize) -> Option<impl Iterator<Item = usize>> {
    let regex = regex_lite::RegexBuilder::new(&format!("^(?i:0*(?:{pattern}))$")).size_limit(1 << 16).build().ok()?;
    Some((0..end).filter(move |n| regex.is_match(&format!("{n:X}")) || regex.is_match(&format!("{n:02X}"))))
}
