//! Codes that the user gives as numbers.

use super::changes::refusal;
use super::decode::entries_with_code;
use super::print::control;
use super::resolve::{Resolved, Resolver};
use super::{Encoding, Source, Style};
use crate::diagnostic::{Diagnostic, listed};
use crate::syntax::{Raw, Word};
use crate::target::Packed;

/// AMD's bits for counting in guests only and on the host only.
const AMD_GUEST: u64 = 1 << 40;
const AMD_HOST: u64 = 1 << 41;

impl Resolver<'_> {
    pub fn raw(&mut self, raw: Raw, word: Word, attributes: &[Word]) -> Resolved {
        // Some memory controllers have an event called `read`, which is not r0ead.
        let is_word = word.text.bytes().all(|byte| byte.is_ascii_alphabetic());
        if let Some(events) = is_word.then(|| self.sysfs(word)).flatten() {
            return self.with_attributes(events?, attributes);
        }
        // Intel's kernel gives a bare code to the P-cores. On Arm the numbers mean the same on each core type.
        let cores = self.target.cores();
        let cores = if cores[0].is_x86_core() { &cores[..1] } else { cores };
        let mut events = Vec::new();
        for core in cores {
            let packed = match raw {
                Raw::Config(config) | Raw::Register(config) => Packed::words(&[config]),
                Raw::EventNumber(number) => {
                    core.format().pack([("event", number)]).map_err(|misfit| refusal(core, misfit))?
                }
            };
            events.push(Encoding::new("", Source::Raw, core, packed));
        }
        let mut events = self.with_attributes(events, attributes)?;
        if matches!(raw, Raw::Register(_)) {
            events.iter_mut().for_each(|event| self.take_levels_from_register(event, word));
        }
        let events: Vec<_> = events.into_iter().map(|event| self.finish_raw(event, word)).collect();
        if events.len() < self.target.cores().len() {
            self.say(word.mark(self.other_cores_warning(&events[0])));
        }
        Ok(events)
    }

    /// A manual's register value means its privilege bits, though Linux wants them as modifiers.
    fn take_levels_from_register(&mut self, event: &mut Encoding, word: Word) {
        if !event.pmu.is_x86_core() {
            return;
        }
        let config = &mut event.packed.config[0];
        let mut letters =
            String::from(if event.modifiers.names_levels() { "" } else { only_level(*config).unwrap_or("") });
        if event.pmu.model().is("amd") {
            letters += match *config & (AMD_GUEST | AMD_HOST) {
                AMD_GUEST => "G",
                AMD_HOST => "H",
                _ => "",
            };
            *config &= !(AMD_GUEST | AMD_HOST);
        }
        if !letters.is_empty() {
            event.modifiers = event.modifiers.with(&letters);
            let message = format!("the kernel ignores the privilege bits of {word}, so they are given as :{letters}");
            self.say(Diagnostic::note("privilege-bits", message));
        }
    }

    /// Takes out the control bits, and names the code if the table can.
    pub fn finish_raw(&mut self, mut event: Encoding, word: Word) -> Encoding {
        if event.pmu.is_x86_core() && !event.is_unmapped {
            let level = only_level(event.config()[0]).filter(|_| !event.modifiers.names_levels());
            if let Some(level) = level {
                let mode = if level == "u" { "user" } else { "kernel" };
                let message =
                    format!("the kernel ignores the privilege bits of a raw code, so this is not {mode} mode only");
                self.say(word.warning("privilege-bits", message).with_help(format!("add :{level} for that")));
            }
            event.packed.config[0] &= !control::ALL;
        }
        if event.source == Source::Raw {
            event.entry = entries_with_code(&event).first().copied();
            event.name = event.entry.map_or("", |entry| entry.name()).into();
        }
        event
    }

    fn other_cores_warning(&self, event: &Encoding) -> Diagnostic {
        let others = &self.target.cores()[1..];
        let names = listed(others.iter().map(|core| core.name()), 3);
        let message = format!("a bare code goes to {} only, and misses what runs on {names}", event.pmu.name());
        let same_name = self.vendor(&event.name).and_then(Result::ok).unwrap_or_default();
        let elsewhere = same_name.iter().filter(|other| other.pmu.name() != event.pmu.name());
        let codes = listed(elsewhere.map(|other| other.as_raw().perf(Style::Raw)), 3);
        let help = match codes.is_empty() {
            true => format!("codes differ between core types; write {}/.../ for another", others[0].name()),
            false => format!("{} is {codes} there; give the name to count on all cores", event.name),
        };
        Diagnostic::warning("some-cores", message).with_help(help)
    }
}

/// The letter of the one privilege level that a register enables, if it enables just one.
fn only_level(register: u64) -> Option<&'static str> {
    match register & (control::USER | control::KERNEL) {
        control::USER => Some("u"),
        control::KERNEL => Some("k"),
        _ => None,
    }
}
