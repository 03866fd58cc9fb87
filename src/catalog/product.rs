//! From the name that a CPU is sold under to its model.

use regex_lite::Regex;

use super::model::{Model, ModelSet};
use super::statics::{Text, sheet};
use crate::table::{CpuId, Vendor};

/// A row of data/products.tsv.
struct ProductPattern {
    /// Text that every match holds. Compiling all the patterns would take longer than the rest of a command.
    cue: Text,
    regex: Text,
    models: ModelSet,
}

static PATTERNS: &[ProductPattern] = sheet!("products");

/// Words that tell nothing about the model.
const FILLER: &str = "intel amd arm aws genuine r tm cpu processor processors series family pro embedded";
/// Far more than any CPU's name.
const LONGEST_NAME: usize = 256;

/// The models that a product name, a code name or the output of lscpu can mean: none if it is unknown, several if it
/// is ambiguous. A CPU that is known but has no tables gives a fallback model.
pub(crate) fn candidates(text: &str) -> Vec<Model> {
    // A virtual machine may hide the part's name, but seldom its numbers.
    let named = by_name(text);
    if named.len() == 1 { named } else { by_numbers(text).unwrap_or(named) }
}

/// `family 6 model 85`, the same in the lines of lscpu or /proc/cpuinfo, or `06_55H` as in Intel's manuals.
fn by_numbers(text: &str) -> Option<Vec<Model>> {
    let text = text.to_ascii_lowercase();
    let words: Vec<_> = text.split(|c: char| !c.is_ascii_alphanumeric()).filter(|word| !word.is_empty()).collect();
    let hex = |digits| u32::from_str_radix(digits, 16).ok();
    let number = |word| str::strip_prefix(word, "0x").or(word.strip_suffix('h')).map_or(word.parse().ok(), hex);
    let after = |key| words.windows(2).filter(|pair| pair[0] == key).find_map(|pair| number(pair[1]));
    let (family, model) = match words[..] {
        ["06", model] => (6, hex(model.trim_end_matches('h'))?),
        _ => (after("family")?, after("model")?),
    };
    if model > u8::MAX.into() {
        return None;
    }
    // The text need not name the vendor, because their recent families do not overlap.
    let vendor = match family {
        6 | 18 | 19 => Vendor::Intel,
        23.. => Vendor::Amd,
        _ => return None,
    };
    let steppings = (0..16).filter(|&stepping| after("stepping").is_none_or(|given| given == stepping));
    let models: ModelSet =
        steppings.map(|stepping| Model::of(&CpuId::X86 { vendor, family, model, stepping })).collect();
    (!models.is_empty()).then(|| models.iter().collect())
}

fn by_name(text: &str) -> Vec<Model> {
    let name = model_name(text);
    if name.len() > LONGEST_NAME {
        return Vec::new();
    }
    let words = words(name);
    if let Some((model, _)) = Model::named(&words) {
        return vec![model];
    }
    let matches = |rule: &&ProductPattern| {
        words.contains(rule.cue.as_str()) && Regex::new(&rule.regex).is_ok_and(|regex| regex.is_match(&words))
    };
    PATTERNS.iter().find(matches).map(|rule| rule.models.iter().collect()).unwrap_or_default()
}

/// The value of the `model name` line, if the text has one, without the clock rate.
fn model_name(text: &str) -> &str {
    let mut fields = text.lines().filter_map(|line| line.split_once(':'));
    let name = fields.find(|(key, _)| key.trim().eq_ignore_ascii_case("model name")).map_or(text, |(_, name)| name);
    name.split_once('@').map_or(name, |(name, _)| name)
}

/// The form that the patterns see: `Intel(R) Xeon(R) CPU E5-2687Wv2` is `xeon e5 2687 wv2`.
fn words(name: &str) -> String {
    let mut spaced = String::new();
    for c in name.chars() {
        if c.is_ascii_alphabetic() && spaced.ends_with(|last: char| last.is_ascii_digit()) {
            spaced.push(' ');
        }
        match c {
            '+' => spaced.push_str(" plus "),
            _ if c.is_ascii_alphanumeric() => spaced.push(c.to_ascii_lowercase()),
            _ => spaced.push(' '),
        }
    }
    let words = spaced.split_whitespace().filter(|word| !FILLER.split(' ').any(|filler| filler == *word));
    words.collect::<Vec<_>>().join(" ")
}
