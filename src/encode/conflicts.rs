//! Refuses two values for one setting of the attr, however each is spelt. `fields` does the same for config.

use crate::diagnostic::{Code, Diagnostic};
use crate::syntax::{Attribute, Modifiers, Word};

/// What a word decides.
#[derive(Clone, Copy, PartialEq)]
enum Setting<'a> {
    Level(char),
    Precision,
    Label,
    Counter,
    /// One of perf's options, by its name.
    Option(&'a str),
}

pub(super) fn check_settings(attributes: &[(Attribute, Word)]) -> Result<(), Diagnostic> {
    if attributes.len() < 2 {
        return Ok(());
    }
    let mut decided: Vec<(Setting, String, Word)> = Vec::new();
    // As in perf, `:p:p` is `:pp`, so the letters decide the precision together.
    let mut all_letters = Modifiers::default();
    for (attribute, _) in attributes {
        if let Attribute::Letters(letters) = attribute {
            all_letters = all_letters.inside(*letters);
        }
    }
    for &(ref attribute, word) in attributes {
        let mut settings = settings_of(attribute);
        if matches!(attribute, Attribute::Letters(letters) if letters.precise_ip() > 0) {
            settings.push((Setting::Precision, all_letters.precise_ip().to_string()));
        }
        for (setting, value) in settings {
            if let Some((.., earlier)) =
                decided.iter().find(|(other, earlier, _)| *other == setting && *earlier != value)
            {
                return Err(word.error(Code::RepeatedTerm, format!("`{earlier}` and `{word}` contradict each other")));
            }
            decided.push((setting, value, word));
        }
    }
    Ok(())
}

fn settings_of<'a>(attribute: &'a Attribute) -> Vec<(Setting<'a>, String)> {
    let level = |letter: char, is_on: bool| (Setting::Level(letter), is_on.to_string());
    match attribute {
        Attribute::Letters(letters) => {
            "ukh".chars().filter(|&letter| letters.has(letter)).map(|letter| level(letter, true)).collect()
        }
        Attribute::Level(letter, is_on) => vec![level(*letter, *is_on)],
        Attribute::AlsoKernel => vec![level('k', true)],
        Attribute::Precision(precision) => vec![(Setting::Precision, precision.to_string())],
        Attribute::Label(label) => vec![(Setting::Label, (*label).to_owned())],
        Attribute::Counter(counter) => {
            counter.box_among(usize::MAX).iter().map(|number| (Setting::Counter, number.to_string())).collect()
        }
        Attribute::Option(option) => {
            let name = option.split('=').next().unwrap_or_default();
            // A period and a frequency share one field of the attr, and `no-inherit` is the opposite of `inherit`.
            let name = if name == "freq" { "period" } else { name.trim_start_matches("no-") };
            vec![(Setting::Option(name), option.clone())]
        }
        Attribute::Field(..) | Attribute::Config1 { .. } | Attribute::Redundant => Vec::new(),
    }
}
