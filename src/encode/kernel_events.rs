//! What perf takes without a table: breakpoints, tracepoints, and an attr's type and config as numbers.

use std::sync::Arc;

use super::attributes::on_pmu;
use super::resolver::{Resolved, Resolver};
use crate::catalog::{Architecture, Generic, PmuKind, TYPE_HARDWARE, TYPE_HW_CACHE};
use crate::diagnostic::{Code, Diagnostic};
use crate::event::{Event, Source};
use crate::machine::{Access, Packed, Pmu, TYPE_RAW};
use crate::syntax::{Raw, Word};
use crate::table::number;

const LONGEST_BREAKPOINT: u64 = 8;

impl Resolver<'_> {
    /// `mem:ADDRESS[/LENGTH][:ACCESS]` or `TYPE:CONFIG`, with modifiers. None for any other words.
    pub(super) fn by_numbers(&mut self, words: &[Word]) -> Option<Resolved> {
        let &[first, second, ref rest @ ..] = words else { return None };
        if second.follows_dot() || !second.text.starts_with(|c: char| c.is_ascii_digit()) {
            return None;
        }
        if first.text == "mem" {
            return Some(self.breakpoint(second, rest));
        }
        Some(self.type_and_config(number(first.text)?, number(second.text)?, first.through(second), rest))
    }

    fn breakpoint(&mut self, place: Word, words: &[Word]) -> Resolved {
        let (access, modifiers) = match words.first().and_then(|word| Access::parse(word.text)) {
            Some(access) => (access, &words[1..]),
            None => (Access::READ | Access::WRITE, words),
        };
        let is_x86 = self.target.cpu_model().architecture() == Architecture::X86;
        let value = |word: Word| {
            let error =
                || word.error(Code::BadValue, "a breakpoint's address and length are numbers of at most 64 bits");
            number(word.text).ok_or_else(|| error().with_help("the form is mem:ADDRESS/LENGTH:rwx"))
        };
        let (address, length) = match place.split_once(b'/') {
            Some((address, length)) => (value(address)?, value(length)?),
            None => (value(place)?, 0),
        };
        // These are perf's defaults.
        let length = match length {
            0 if is_x86 && access == Access::EXECUTE => 8,
            0 => 4,
            given => given,
        };
        if let Some(reason) = why_refused(address, length, access, is_x86) {
            self.add_diagnostic(place.warning(Code::NotSupported, format!("the kernel refuses {reason}")));
        }
        let pmu =
            self.target.pmu("breakpoint").unwrap_or_else(|| self.target.unlisted_pmu("breakpoint", PmuKind::Other));
        let mut packed = Packed::words(&[0, address, length]);
        packed.access = access;
        let mut event = Event::new("", Source::Software, &pmu, packed);
        event.name = event.breakpoint_text().unwrap_or_default().into();
        self.with_attributes(vec![event], modifiers)
    }

    fn type_and_config(&mut self, type_id: u64, config: u64, word: Word, modifiers: &[Word]) -> Resolved {
        let events = match u32::try_from(type_id) {
            Ok(TYPE_RAW) => return self.raw(Raw::Config(config), word, modifiers),
            Ok(type_id @ (TYPE_HARDWARE | TYPE_HW_CACHE)) => {
                let events = self.generic_with_code(type_id, config & u64::from(u32::MAX), word)?;
                // On a hybrid, the high half of config picks a core type.
                match config >> 32 {
                    0 => events,
                    core_type => on_pmu(events, &self.pmu_of_type(core_type, word)?)?,
                }
            }
            _ => vec![Event::new("", Source::Raw, &self.pmu_of_type(type_id, word)?, Packed::words(&[config]))],
        };
        let events = self.with_attributes(events, modifiers)?;
        Ok(events.into_iter().map(|event| self.finish_raw(event, word)).collect())
    }

    pub(super) fn generic_with_code(&mut self, type_id: u32, config: u64, word: Word) -> Resolved {
        let unknown = || word.error(Code::UnknownEvent, format!("no generic event has the config {config:#x}"));
        self.generic(Generic::with_code(type_id, config).ok_or_else(unknown)?, word)
    }

    /// The PMU, or the one box, that has this number on the host.
    fn pmu_of_type(&self, type_id: u64, word: Word) -> Result<Arc<Pmu>, Diagnostic> {
        let is_wanted = |found: Option<u32>| found.map(u64::from) == Some(type_id);
        for pmu in self.target.pmus().into_iter().chain(self.target.pmu("tracepoint")) {
            let pmu_box = pmu.boxes().iter().find(|pmu_box| is_wanted(pmu_box.type_id));
            if let Some(one_box) = pmu_box.and_then(|pmu_box| self.target.pmu(&pmu_box.name)) {
                return Ok(one_box);
            }
            if is_wanted(pmu.type_id()) {
                return Ok(pmu);
            }
        }
        let error = word.error(Code::UnknownPmu, format!("no PMU of the target has the type {type_id}"));
        Err(error.with_help("the kernel assigns most types at boot; `pmuevt pmus` lists those of a host"))
    }

    /// `SYSTEM:EVENT`, if the host has it.
    pub(super) fn tracepoint(&self, name: &str) -> Option<Event> {
        let (system, event) =
            name.split_once(':').filter(|(system, event)| is_plain_word(system) && is_plain_word(event))?;
        self.tracepoint_in(&self.target.tracepoints_folder()?, system, event)
    }

    fn tracepoint_in(&self, folder: &str, system: &str, event: &str) -> Option<Event> {
        let id = self.target.host()?.number(&format!("{folder}/{system}/{event}/id"))?;
        let name = format!("{system}:{event}");
        Some(Event::new(name, Source::Software, &self.target.pmu("tracepoint")?, Packed::words(&[id])))
    }

    /// Adds to the error for a name like a tracepoint's, if this machine's tracepoints cannot be listed at all.
    pub(super) fn with_tracefs_help(&self, name: Word, error: Diagnostic) -> Diagnostic {
        let may_be_tracepoint = name.text.contains(':') && !name.text.contains(|c: char| c.is_uppercase() || c == '.');
        let is_unknown_here = error.kind() == Code::UnknownEvent && may_be_tracepoint && self.target.is_live();
        if !is_unknown_here || self.target.tracepoints_folder().is_some() {
            return error;
        }
        error.with_help(
            "no tracepoint can be read here; they need root, and\n  mount -t tracefs nodev /sys/kernel/tracing",
        )
    }

    /// The host's tracepoints for a pattern such as `syscalls:sys_enter_open*`. None if there are none.
    pub(super) fn tracepoints_matching(&self, pattern: &str) -> Option<Vec<Event>> {
        let (systems, names) = pattern.split_once(':')?;
        let (systems, names) = (glob::Pattern::new(systems).ok()?, glob::Pattern::new(names).ok()?);
        let (host, folder) = (self.target.host()?, self.target.tracepoints_folder()?);
        let mut events = Vec::new();
        for system in host.list(&folder).into_iter().filter(|system| systems.matches(system)) {
            for name in host.list(&format!("{folder}/{system}")) {
                if names.matches(&name) && is_plain_word(&system) && is_plain_word(&name) {
                    events.extend(self.tracepoint_in(&folder, &system, &name));
                }
            }
        }
        (!events.is_empty()).then_some(events)
    }
}

/// Whether a name from tracefs can stand in a path, and in an event for perf.
fn is_plain_word(word: &str) -> bool {
    !word.is_empty() && word.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"_-".contains(&byte))
}

fn why_refused(address: u64, length: u64, access: Access, is_x86: bool) -> Option<&'static str> {
    if access.contains(Access::EXECUTE) {
        if access != Access::EXECUTE {
            return Some("a breakpoint on both code and data");
        }
        return (is_x86 && length != 8).then_some("a breakpoint on code whose length is not 8, on x86-64");
    }
    if is_x86 && access == Access::READ {
        return Some("a breakpoint on reads alone on x86, which has only w and rw");
    }
    if is_x86 && !(length.is_power_of_two() && address.is_multiple_of(length)) {
        return Some("a breakpoint on x86 unless its length is a power of two that divides its address");
    }
    (!is_x86 && length > LONGEST_BREAKPOINT).then_some("a breakpoint that is longer than 8 bytes")
}
