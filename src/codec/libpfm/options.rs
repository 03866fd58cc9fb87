//! libpfm's modifiers that belong in `perf_event_attr`, as perf's letters and terms.

use crate::codec::Encoding;
use crate::codec::changes::Changes;
use crate::codec::resolve::{Resolved, Resolver};
use crate::libpfm::{Encoder, Given, Named, Role};
use crate::syntax::{Attribute, Modifiers, Word};

impl Resolver<'_> {
    pub(super) fn with_options(&mut self, events: Vec<Encoding>, named: &Named, head: Word) -> Resolved {
        let is_amd = named.pmu().encoder() == Encoder::Amd;
        let letters = |letters: &str| Attribute::Letters(Modifiers::default().with(letters));
        let (mut changes, mut guest, mut host, mut precise) = (Changes::new(), None, None, None);
        for Given { modifier, value, span } in named.options() {
            let (word, is_on) = (head.part(span), value != 0);
            let attribute = match modifier.role {
                Role::User => Attribute::Level('u', is_on),
                Role::Kernel => Attribute::Level('k', is_on),
                // AMD's bit of this name selects the host, though libpfm also takes it for a level.
                Role::Hypervisor if is_amd => {
                    host = host.or(is_on.then_some((true, word)));
                    Attribute::Level('h', false)
                }
                Role::Hypervisor => Attribute::Level('h', is_on),
                Role::Period | Role::Frequency | Role::Cpu => Attribute::Option(format!("{}={value}", modifier.name)),
                Role::Exclusive if is_on => letters("e"),
                Role::Pinned if is_on => letters("D"),
                role => {
                    match role {
                        // AMD's `g=0` is what a qualified string says where nothing was asked.
                        Role::Guest if is_on || modifier.is_for_perf() => guest = Some((is_on, word)),
                        Role::Host => host = Some((is_on, word)),
                        Role::Precise | Role::HardwareSampling => precise = Some((value, word)),
                        _ => {}
                    }
                    continue;
                }
            };
            changes.push((attribute, word));
        }
        changes.extend(precise.map(|(level, word)| (letters(&"p".repeat(level as usize)), word)));
        if let Some((_, word)) = guest.or(host) {
            // One side that is named alone decides the other.
            let (guest, host) = (guest.map(|(is_on, _)| is_on), host.map(|(is_on, _)| is_on));
            let sides = match (guest.unwrap_or(host == Some(false)), host.unwrap_or(guest == Some(false))) {
                (true, true) => "GH",
                (true, false) => "G",
                (false, true) => "H",
                (false, false) => {
                    let message = "mg=0 with mh=0 asks for neither guests nor the host, which perf cannot express";
                    self.say(word.warning("modifier-dropped", message).with_help("both are left out"));
                    ""
                }
            };
            changes.push((letters(sides), word));
        }
        self.apply(events, &changes)
    }
}
