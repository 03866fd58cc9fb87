//! From the name that a CPU is sold under to its model.

use regex_lite::Regex;

use crate::catalog::{Model, ModelSet, Text, sheet};

/// A row of data/products.tsv.
struct Rule {
    /// Text that every match holds. Compiling all the patterns would take longer than the rest of a command.
    cue: Text,
    regex: Text,
    models: ModelSet,
}

static RULES: &[Rule] = sheet!("products");

const FILLER: &str = "intel amd arm aws genuine r tm cpu processor processors series family pro embedded";
/// Far more than any CPU's name.
const LONGEST_NAME: usize = 256;

/// The models that a product name, a code name or the output of lscpu can mean: none if it is unknown, several if it
/// is ambiguous. A CPU that is known but has no tables gives a fallback model.
pub fn candidates(text: &str) -> Vec<Model> {
    let name = model_name(text);
    if name.len() > LONGEST_NAME {
        return Vec::new();
    }
    let words = words(name);
    if let Some((model, _)) = Model::named(&words) {
        return vec![model];
    }
    let matches = |rule: &&Rule| {
        words.contains(rule.cue.as_str()) && Regex::new(&rule.regex).is_ok_and(|regex| regex.is_match(&words))
    };
    RULES.iter().find(matches).map(|rule| rule.models.iter().collect()).unwrap_or_default()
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
