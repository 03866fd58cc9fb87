//! libpfm's modifiers as the attributes that every dialect shares, so that one routine applies them.

use crate::diagnostic::Code;
use crate::encode::attributes::Attributes;
use crate::encode::resolver::Resolver;
use crate::libpfm::{Encoder, Given, Named, Role};
use crate::machine::Pmu;
use crate::syntax::{Attribute, Modifiers, Word};
use crate::table::Bits;

impl Resolver<'_> {
    /// The modifiers that belong in `perf_event_attr`, as perf's letters and terms.
    pub(super) fn option_attributes<'a>(&mut self, named: &Named, head: Word<'a>) -> Attributes<'a> {
        let is_amd = named.pmu().encoder() == Encoder::Amd;
        let letters = |letters: &str| Attribute::Letters(Modifiers::default().with(letters));
        let (mut attributes, mut guest, mut host, mut precise) = (Attributes::new(), None, None, None);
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
            attributes.push((attribute, word));
        }
        attributes.extend(precise.map(|(level, word)| (Attribute::Precision(level as u8), word)));
        if let Some((_, word)) = guest.or(host) {
            // One side that is named alone decides the other.
            let (guest, host) = (guest.map(|(is_on, _)| is_on), host.map(|(is_on, _)| is_on));
            let sides = match (guest.unwrap_or(host == Some(false)), host.unwrap_or(guest == Some(false))) {
                (true, true) => "GH",
                (true, false) => "G",
                (false, true) => "H",
                (false, false) => {
                    let message = "mg=0 with mh=0 asks for neither guests nor the host, which perf cannot express";
                    self.add_diagnostic(word.warning(Code::ModifierDropped, message).with_help("both are left out"));
                    ""
                }
            };
            attributes.push((letters(sides), word));
        }
        attributes
    }
}

/// The modifiers that are fields of the PMU's config.
pub(super) fn field_attributes<'a>(pmu: &'a Pmu, named: &Named, head: Word<'a>) -> Attributes<'a> {
    let change =
        |given: Given| Some((Attribute::Field(config_field(pmu, named, &given)?, given.value), head.part(given.span)));
    named.fields().filter_map(change).collect()
}

/// The field of config that a modifier fills, if it does nothing else and its value fits.
pub(super) fn config_field<'a>(pmu: &'a Pmu, named: &Named, given: &Given) -> Option<&'a str> {
    let bits = Bits { word: 0, mask: named.bits_of(given.modifier)[0] };
    if given.modifier.matters_at_zero() || given.value > bits.max() {
        return None;
    }
    pmu.format().fields().iter().find(|field| field.bits == bits).map(|field| &*field.name)
}
