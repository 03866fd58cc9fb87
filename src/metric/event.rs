//! When a count is that of a formula's event. Events are compared by code, so their spelling does not matter.

use crate::codec::{self, Encoding};
use crate::diagnostic::{Diagnostic, listed};
use crate::target::Target;

/// The advice on an event that bears on its count, and not on how it was asked for.
const CAVEATS: [&str; 8] = [
    "erratum",
    "known-trap",
    "not-in-vendor-table",
    "unnamed-code",
    "wide-event",
    "empty-mask",
    "needs-cmask",
    "stray-bits",
];

/// The privilege levels that an event counts in.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Modes {
    Both,
    User,
    Kernel,
    Hypervisor,
}

impl Modes {
    pub fn of(event: &Encoding) -> Self {
        match (event.modifiers.exclude_user(), event.modifiers.exclude_kernel()) {
            (false, false) => Self::Both,
            (false, true) => Self::User,
            (true, false) => Self::Kernel,
            (true, true) => Self::Hypervisor,
        }
    }

    pub fn label(self) -> Option<&'static str> {
        [None, Some("user"), Some("kernel"), Some("hypervisor")][self as usize]
    }

    /// Whether a count can stand for a formula's event when the formula is worked out for these levels.
    /// A formula that names levels itself is worked out only for both.
    pub fn admits(self, wanted: &Encoding, counted: &Encoding) -> bool {
        match (Self::of(wanted), Self::of(counted)) {
            (Self::Both, own) => own == self || own == Self::Both && !counted.pmu.is_core(),
            (named, own) => own == named && self == Self::Both,
        }
    }
}

pub fn is_same_event(a: &Encoding, b: &Encoding) -> bool {
    a.pmu.name() == b.pmu.name() && has_same_code(a, b)
}

/// Whether a count is that of a formula's event, or of one of its boxes.
pub fn serves(counted: &Encoding, wanted: &Encoding) -> bool {
    let is_box = counted.pmu.is_one_box() && counted.pmu.family() == wanted.pmu.name();
    (is_box || counted.pmu.name() == wanted.pmu.name()) && has_same_code(counted, wanted)
}

fn has_same_code(a: &Encoding, b: &Encoding) -> bool {
    // An offcore event has a second code, for the second response register.
    let is_twin = |a: &Encoding, b: &Encoding| {
        let twin = a.entry.and_then(|entry| entry.twin_code());
        a.config()[1..] == b.config()[1..] && twin.is_some_and(|twin| a.config()[0] & !0xffff | twin == b.config()[0])
    };
    let unmapped = |event: &Encoding| event.generic.filter(|_| event.is_unmapped);
    // Tracepoints are told apart by name until they are opened.
    let is_named_apart = a.pmu.kind() == crate::target::PmuKind::Tracepoint && a.name != b.name;
    unmapped(a) == unmapped(b) && !is_named_apart && (a.config() == b.config() || is_twin(a, b) || is_twin(b, a))
}

pub fn is_caveat(advice: &Diagnostic) -> bool {
    CAVEATS.contains(&advice.code())
}

/// The errata and traps of some events, each once with all the events that it touches.
pub fn caveats<'a>(target: &Target, events: impl IntoIterator<Item = &'a Encoding>) -> Vec<Diagnostic> {
    let mut found: Vec<(Diagnostic, Vec<String>)> = Vec::new();
    for advice in events.into_iter().flat_map(|event| codec::advice(target, event)) {
        let Some(code) = CAVEATS.into_iter().find(|&code| code == advice.code()) else { continue };
        let named = advice.message().split_once(": ").filter(|(name, _)| !name.contains(' '));
        let (name, text) = named.map_or((None, advice.message()), |(name, text)| (Some(name.to_owned()), text));
        let bare = Diagnostic::new(advice.severity(), code, text).with_help(advice.help().unwrap_or_default());
        match found.iter_mut().find(|(other, _)| *other == bare) {
            Some((_, names)) => names.extend(name.filter(|name| !names.contains(name))),
            None => found.push((bare, Vec::from_iter(name))),
        }
    }
    found.into_iter().map(|(bare, names)| if names.is_empty() { bare } else { bare.within(listed(names, 3)) }).collect()
}
