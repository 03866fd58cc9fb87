//! The numbers by which lscpu, /proc/cpuinfo, logs and manuals identify a CPU.

use itertools::Itertools;

use crate::table::{CpuId, Vendor, midr};

const STEPPINGS: u32 = 16;
/// Words that may stand beside a CPUID signature.
const SIGNATURE_WORDS: [&str; 6] = ["cpuid", "signature", "sig", "eax", "id", "cpu"];

/// The CPUs that the numbers in a text allow; none if it has no such numbers.
pub(super) fn ids(text: &str) -> Vec<CpuId> {
    // lscpu's `BIOS CPU family` is a number of the firmware's, and stands before the real one.
    let text = text.lines().filter(|line| !line.trim_start().starts_with("BIOS")).join("\n").to_ascii_lowercase();
    // `lscpu --json` puts `field` and `data` before each key and value.
    let words = text.split(|c: char| !c.is_ascii_alphanumeric()).filter(|word| !["", "field", "data"].contains(word));
    let words: Vec<_> = words.collect();
    x86_ids(&words).unwrap_or_else(|| arm_ids(&words))
}

fn hex(digits: &str) -> Option<u32> {
    u32::from_str_radix(digits.trim_start_matches("0x").trim_end_matches('h'), 16).ok()
}

/// The numbers that follow a word: `85`, `0x55` or `55h`.
fn numbers_after(words: &[&str], key: &str) -> Vec<u32> {
    let number = |word: &str| if word.starts_with("0x") || word.ends_with('h') { hex(word) } else { word.parse().ok() };
    words.windows(2).filter(|pair| pair[0] == key).filter_map(|pair| number(pair[1])).collect()
}

/// `family 6 model 85`, a signature, or `06_55H` and `06-55-04` as in Intel's manuals and microcode.
fn x86_ids(words: &[&str]) -> Option<Vec<CpuId>> {
    let after = |key| numbers_after(words, key).first().copied();
    let (family, model, stepping) = match (words, after("family").zip(after("model"))) {
        (_, Some((family, model))) => (family, model, after("stepping")),
        (["06", model], _) => (6, hex(model)?, None),
        (["06", model, stepping], _) => (6, hex(model)?, Some(hex(stepping)?)),
        _ => signature(words)?,
    };
    if model > u8::MAX.into() {
        return None;
    }
    let vendor = vendor(words, family)?;
    let steppings = (0..STEPPINGS).filter(|&possible| stepping.is_none_or(|given| given == possible));
    Some(steppings.map(|stepping| CpuId::X86 { vendor, family, model, stepping }).collect())
}

/// The family, model and stepping in EAX of CPUID's leaf 1, such as `0x50654`.
fn signature(words: &[&str]) -> Option<(u32, u32, Option<u32>)> {
    const RESERVED: u32 = 0xf000_f000;
    let word = words.iter().filter(|word| !SIGNATURE_WORDS.contains(word)).exactly_one().ok()?;
    let eax = hex(word).filter(|eax| eax & RESERVED == 0 && (*eax > 0xffff || word.starts_with("0x")))?;
    let (family, model, stepping) = CpuId::fields_of_signature(eax);
    // Only family 15 is extended.
    (family >= 15 || family == 6 && eax >> 20 == 0).then_some((family, model, Some(stepping)))
}

fn vendor(words: &[&str], family: u32) -> Option<Vendor> {
    let has = |names: &[&str]| words.iter().any(|word| names.contains(word));
    // The text need not name the vendor, because their recent families do not overlap.
    Some(match family {
        _ if has(&["centaurhauls", "shanghai"]) => Vendor::Other,
        24 => Vendor::Hygon,
        _ if has(&["authenticamd"]) => Vendor::Amd,
        _ if has(&["genuineintel"]) => Vendor::Intel,
        6 | 18 | 19 if !has(&["amd"]) => Vendor::Intel,
        16 | 17 | 20.. => Vendor::Amd,
        _ => return None,
    })
}

/// /proc/cpuinfo has these lines for each core.
fn arm_ids(words: &[&str]) -> Vec<CpuId> {
    let [implementers, variants, parts, revisions] =
        ["implementer", "variant", "part", "revision"].map(|key| numbers_after(words, key));
    let mut ids = Vec::new();
    for (core, (&implementer, &part)) in implementers.iter().zip(&parts).enumerate() {
        let [variant, revision] = [&variants, &revisions].map(|values| values.get(core).map_or(0, |value| value & 0xf));
        if implementer <= 0xff && part <= 0xfff {
            ids.push(CpuId::Arm { midr: midr::from_fields(implementer, variant, part, revision) });
        }
    }
    ids
}

/// An Arm core with the revision that lscpu gives as `r0p3`, on which some formulas depend.
pub(super) fn with_revision(cpu: CpuId, text: &str) -> CpuId {
    let CpuId::Arm { midr } = cpu else { return cpu };
    let revision = |word: &str| {
        let (variant, revision) = word.strip_prefix('r')?.split_once('p')?;
        Some((variant.parse::<u32>().ok()? & 0xf, revision.parse::<u32>().ok()? & 0xf))
    };
    let Some((variant, revision)) = text.split_whitespace().find_map(revision) else { return cpu };
    CpuId::Arm { midr: midr::from_fields(midr::implementer(midr), variant, midr::part(midr), revision) }
}
