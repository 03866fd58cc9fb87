//! What a CPU says that it is, and the mapfile patterns that match it.

use std::fmt;
use std::ops::RangeInclusive;

use bytemuck::{Pod, Zeroable};

use super::midr;
use super::text::hex_digits;

/// How many model numbers and steppings CPUID has room for.
const MODELS: u32 = 256;
const STEPPINGS: u32 = 16;
/// The upper half of a PVR, from POWER4 on. With more bits it would read as a MIDR.
const POWER_VERSIONS: RangeInclusive<u32> = 0x35..=0xff;
/// The room that an `IdPattern` has for a regular expression.
const REGEX_BYTES: usize = 96;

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

/// A CPU's identity, as its architecture gives it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum CpuId {
    X86 {
        vendor: Vendor,
        family: u32,
        model: u32,
        stepping: u32,
    },
    Arm {
        midr: u32,
    },
    Power {
        pvr: u32,
    },
    RiscV {
        mvendorid: u32,
        marchid: u64,
        mimpid: u64,
    },
    /// The machine type is a decimal number, such as 3931 for a z16.
    S390 {
        machine_type: u32,
    },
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

    /// Reads perf's forms: `GenuineIntel-6-55-4`, a MIDR, a PVR, `0x489-0x8000000000000007-0x0` or `IBM,3931,704,A01`.
    pub(crate) fn parse(text: &str) -> Option<Self> {
        if text.contains(',') {
            Self::parse_with_commas(text)
        } else if hex_digits(text).is_none() {
            Self::parse_x86(text)
        } else {
            Self::parse_registers(text)
        }
    }

    /// IBM Z's form, or the version and the revision of a PVR, which perf.data has in decimal.
    fn parse_with_commas(text: &str) -> Option<Self> {
        let parts: Vec<_> = text.split(',').collect();
        match parts[..] {
            [maker, machine_type, ..] if maker.eq_ignore_ascii_case("IBM") => {
                Some(Self::S390 { machine_type: machine_type.parse().ok()? })
            }
            [version, revision] => {
                let (version, revision): (u16, u16) = (version.parse().ok()?, revision.parse().ok()?);
                Self::with_pvr((u32::from(version) << 16) | u32::from(revision))
            }
            _ => None,
        }
    }

    /// The one register of Arm or POWER, or the three of RISC-V.
    fn parse_registers(text: &str) -> Option<Self> {
        let registers = text.split('-').map(|part| u64::from_str_radix(hex_digits(part)?, 16).ok());
        match registers.collect::<Option<Vec<_>>>()?[..] {
            [register] => {
                let register = u32::try_from(register).ok()?;
                if midr::implementer(register) == 0 {
                    Self::with_pvr(register)
                } else {
                    Some(Self::Arm { midr: register })
                }
            }
            [mvendorid, marchid, mimpid] => {
                Some(Self::RiscV { mvendorid: mvendorid.try_into().ok()?, marchid, mimpid })
            }
            _ => None,
        }
    }

    fn with_pvr(pvr: u32) -> Option<Self> {
        // The CPUID signature of a Zen, such as 0x00800f12, has this family where no POWER has its revision.
        let is_amd_signature = pvr & 0xff00 == 0x0f00;
        (POWER_VERSIONS.contains(&(pvr >> 16)) && !is_amd_signature).then_some(Self::Power { pvr })
    }

    /// The family is decimal, the model is hex, and the stepping may be left out.
    fn parse_x86(text: &str) -> Option<Self> {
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
            Self::Power { pvr } => write!(f, "{pvr:#010x}"),
            Self::RiscV { mvendorid, marchid, mimpid } => write!(f, "{mvendorid:#x}-{marchid:#x}-{mimpid:#x}"),
            Self::S390 { machine_type } => write!(f, "IBM,{machine_type}"),
            Self::Unknown => f.write_str("unknown"),
        }
    }
}

/// A mapfile's pattern as bit masks, because compiling its regular expression would dominate start-up.
///
/// POWER, RISC-V and s390 have few patterns, and too many ids for masks, so theirs stay regular expressions.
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
    /// Padded with zeros, and all zeros on x86 and Arm.
    regex: [u8; REGEX_BYTES],
    /// The row of data/cpus.tsv.
    pub model: u32,
}

impl IdPattern {
    pub(crate) fn parse(pattern: &str) -> Option<Self> {
        if let Some(CpuId::Arm { midr }) = CpuId::parse(pattern) {
            return Some(Self { midr: midr::without_revision(midr), ..Self::zeroed() });
        }
        let parts = split_outside_brackets(pattern);
        if pattern.starts_with("0x00") || (pattern.starts_with("0x") && parts.len() == 3) {
            return Self::with_regex(pattern);
        }
        if let Some(rest) = pattern.trim_start_matches('^').strip_prefix("IBM") {
            // What follows the machine type is the version of the counter facility, which a guest may not be told.
            return Self::with_regex(&format!("IBM{}", rest.split(".*").next()?));
        }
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

    fn with_regex(pattern: &str) -> Option<Self> {
        whole_text_regex(pattern)?;
        let mut parsed = Self::zeroed();
        parsed.regex.get_mut(..pattern.len())?.copy_from_slice(pattern.as_bytes());
        Some(parsed)
    }

    fn regex_matches(&self, id: &str) -> bool {
        let pattern = std::str::from_utf8(&self.regex).unwrap_or_default().trim_end_matches('\0');
        // The first three characters tell most architectures and vendors apart, and spare compiling their patterns.
        let start = pattern.bytes().take(3).take_while(u8::is_ascii_alphanumeric);
        let may_match = !pattern.is_empty() && start.zip(id.bytes()).all(|(a, b)| a.eq_ignore_ascii_case(&b));
        may_match && whole_text_regex(pattern).is_some_and(|regex| regex.is_match(id))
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
            CpuId::Power { .. } | CpuId::RiscV { .. } | CpuId::S390 { .. } => {
                self.regex[0] != 0 && self.regex_matches(&id.to_string())
            }
            CpuId::Unknown => false,
        }
    }

    /// One id for each x86 model number that matches, or the MIDR. A regular expression gives none.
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
    let regex = whole_text_regex(&format!("0*(?:{pattern})"))?;
    Some((0..end).filter(move |n| regex.is_match(&format!("{n:X}")) || regex.is_match(&format!("{n:02X}"))))
}

fn whole_text_regex(pattern: &str) -> Option<regex_lite::Regex> {
    regex_lite::RegexBuilder::new(&format!("^(?i:{pattern})$")).size_limit(1 << 16).build().ok()
}
