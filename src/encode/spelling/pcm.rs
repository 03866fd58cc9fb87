//! The argument of `pcm-raw -e`, which takes the values of registers.

use std::fmt::Write;

use super::tool::{Reason, refuse_all_but};
use crate::event::Event;

/// Linux's PMUs under pcm's names.
const PMUS: [(&str, &str); 13] = [
    ("cpu", "core"),
    ("cpu_core", "core"),
    ("cpu_atom", "atom"),
    ("uncore_cbox", "cbo"),
    ("uncore_cha", "cha"),
    ("uncore_iio", "iio"),
    ("uncore_imc", "imc"),
    ("uncore_m2m", "m2m"),
    ("uncore_m3upi", "m3upi"),
    ("uncore_pcu", "pcu"),
    ("uncore_qpi", "qpi"),
    ("uncore_ubox", "ubox"),
    ("uncore_upi", "upi"),
];
/// The bit of an uncore counter's control register that turns it on.
const UNCORE_ENABLE: u64 = 1 << 22;
/// Linux's event number for the fixed counter of a box.
const UNCORE_FIXED: u64 = 0xff;

pub(super) fn spell(event: &Event) -> Result<String, Reason> {
    let (pmu, model) = (&event.pmu, event.pmu.model());
    if !model.is_intel() {
        return Err("it runs only on Intel's CPUs".to_owned());
    }
    refuse_all_but(event, if pmu.is_core() { "uk" } else { "" }, &["name"])?;
    let unit = PMUS.iter().find(|(linux, _)| *linux == pmu.family() && (pmu.is_core() || model.is("server")));
    let (_, unit) = unit.ok_or_else(|| format!("it has no PMU for {}", pmu.family()))?;
    if pmu.is_one_box() {
        return Err(format!("it counts on all boxes of {}, and prints each", pmu.family()));
    }
    let mut text = format!("{unit}/{}", if pmu.is_core() { core_registers(event)? } else { box_registers(event)? });
    // A comma or a `=` would end the name.
    let name = event.label.clone().unwrap_or_else(|| format!("{}{}", event.name, event.variant));
    if !name.is_empty() {
        let _ = write!(text, ",name={}", name.replace([',', '='], "_"));
    }
    Ok(text + "/")
}

fn core_registers(event: &Event) -> Result<String, Reason> {
    if event.field("event") == 0 || event.is_left_to_kernel() {
        return Err("only a fixed counter has it, and no event select register can".to_owned());
    }
    let control = event.pmu.control_bits();
    let levels = control.register_value(!event.modifiers.exclude_user(), !event.modifiers.exclude_kernel());
    let mut text = format!("config={:#x}", event.config() | (levels & !control.interrupt));
    if event.config1() != 0 {
        let word = word_for_config1(event).ok_or("which register its config1 goes to is not known")?;
        let _ = write!(text, ",{word}={:#x}", event.config1());
    }
    Ok(text)
}

/// pcm has a word for each of the registers that Linux fills from config1.
fn word_for_config1(event: &Event) -> Option<&'static str> {
    let mut users = event.pmu.codes().iter().filter(|(code, _)| code[1] != 0);
    let (_, entry) = users.find(|(code, entry)| entry.has_event_and_umask(code[0], event.config()))?;
    let is_on_second_register = entry.on_second_offcore_register(event.words()) == Some(event.words());
    entry.terms().find_map(|(term, _)| match term {
        "offcore_rsp" if is_on_second_register => Some("config2"),
        "offcore_rsp" => Some("config1"),
        "ldlat" => Some("config3"),
        "frontend" => Some("config4"),
        _ => None,
    })
}

fn box_registers(event: &Event) -> Result<String, Reason> {
    if event.config() == UNCORE_FIXED {
        return Ok("fixed".to_owned());
    }
    let mut text = format!("config={:#x}", event.config() | UNCORE_ENABLE);
    if event.config1() == 0 && event.config2() == 0 {
        return Ok(text);
    }
    if !["uncore_cha", "uncore_cbox"].contains(&event.pmu.family()) {
        return Err(format!("we know no place in it for the filters of {}", event.pmu.family()));
    }
    // Linux keeps both filter registers of a cache box in config1.
    let _ = write!(text, ",config1={:#x},config2={:#x}", event.config1() as u32, event.config1() >> u32::BITS);
    Ok(text)
}
