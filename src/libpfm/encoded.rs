//! An event that libpfm takes: its codes, and its name with every default spelt out.

use std::fmt::Write;

use super::encoders;
use super::modifier::{Modifier, Role};
use super::pmu::{Encoder, Pmu};
use super::record::{Event, Flags, PmuFlags, Umask};
use super::refusal::{Error, Refusal};
use super::registers::{Codes, RegisterField};
use super::request::Request;
use super::selection::UmaskSelection;
use super::vendor_event::ConfigWords;
use crate::order::Order;

/// libpfm's buffer cuts what follows `pmu::` here.
const MAX_NAME_BYTES: usize = 255;

#[derive(Clone, Debug)]
pub(crate) struct Encoded {
    pub(super) selection: UmaskSelection,
    pub(super) codes: Codes,
    /// What the kernel gets, where that is not what libpfm's perf_event layer would give it.
    pub(super) config: Option<ConfigWords>,
    /// A remark for the trace, where libpfm's code is wrong.
    pub(super) dispute: Option<String>,
}

impl Encoded {
    pub(super) fn of(request: Request) -> Result<Self, Refusal> {
        let selection = UmaskSelection::of(request)?;
        let codes = encoders::pack(&selection);
        let mut encoded = Self { selection, codes, config: None, dispute: None };
        match encoded.request().vendor.as_ref().map(|vendor| vendor.config) {
            None => {
                encoders::check_modifiers(&encoded.selection, &codes)?;
                // libpfm puts some filters where Linux does not look for them.
                if encoded.pmu().is(PmuFlags::CORRECTED) && encoded.pmu().encoder() == Encoder::ServerUncore {
                    encoded.config = Some(encoders::config_words(encoded.request(), &codes));
                }
            }
            Some(Some(config)) => encoded.add_vendors_code(config),
            Some(None) => {
                let rule = format!("{} needs a umask, and has no default", encoded.request().name());
                return Err(Refusal::new(Error::Umask, &encoded.request().span, rule));
            }
        }
        Ok(encoded)
    }

    /// Completes an added name, whose blank event has given only control bits and modifiers so far.
    fn add_vendors_code(&mut self, mut config: ConfigWords) {
        for (modifier, value, _) in self.request().register_modifiers().filter(|(modifier, ..)| !modifier.is_level()) {
            RegisterField::of(modifier, self.request()).write(&mut config, value);
        }
        self.codes.registers[0] |= config[0];
        self.codes.registers[1] = config[1];
        self.replace_config(config);
    }

    /// Gives it another code, and keeps its control bits.
    fn replace_config(&mut self, config: ConfigWords) {
        let selector = config[0] | (self.codes()[0] ^ encoders::config(self.request(), &self.codes));
        let codes = match self.pmu().encoder() {
            // The uncore's two filters are the halves of config1.
            Encoder::ServerUncore => [selector, config[1] & u64::from(u32::MAX), config[1] >> u32::BITS],
            _ => [selector, config[1], config[2]],
        };
        let count = codes.iter().rposition(|&code| code != 0).map_or(1, |last| last + 1);
        self.codes = Codes::new(self.codes.registers, &codes[..count]);
        self.config = Some(config);
    }

    /// libpfm's IDX.
    pub(crate) fn index(&self) -> u32 {
        self.request().index()
    }

    pub(super) fn request(&self) -> &Request {
        &self.selection.request
    }

    pub(crate) fn pmu(&self) -> Pmu {
        self.request().pmu
    }

    /// The event, or the one that it is an alias of.
    pub(crate) fn event(&self) -> &'static Event {
        self.request().event
    }

    /// The values of the registers.
    pub(crate) fn codes(&self) -> &[u64] {
        self.codes.values()
    }

    /// The umasks and their defaults, in the table's order.
    pub(super) fn umasks(&self) -> Vec<&'static Umask> {
        let mut umasks: Vec<_> = self.selection.umasks().collect();
        umasks.order_by_key(|umask| umask.position);
        umasks
    }

    /// libpfm's fully qualified string.
    pub(crate) fn qualified(&self) -> String {
        self.prefixed(self.spelt_out())
    }

    pub(super) fn prefixed(&self, name: String) -> String {
        [self.pmu().name(), "::", truncated(&name)].concat()
    }

    /// The event, its umasks and the value of each of the PMU's modifiers.
    pub(super) fn spelt_out(&self) -> String {
        let mut name = String::with_capacity(MAX_NAME_BYTES);
        match self.pmu().encoder() {
            Encoder::PerfRaw => name += &format!("r{:x}", self.request().code),
            _ => name += self.request().name(),
        }
        for umask in self.umasks() {
            name = name + ":" + umask.name();
        }
        if let Some(bits) = self.selection.raw_umask() {
            let _ = write!(name, ":{:#x}", bits as u32);
        }
        for modifier in self.shown_modifiers() {
            let value = RegisterField::shown(modifier, self.request()).read(&self.codes.registers);
            name = name + ":" + &modifier.name + "=" + itoa::Buffer::new().format(value);
        }
        name
    }

    fn shown_modifiers(&self) -> Vec<&'static Modifier> {
        match self.pmu().encoder() {
            Encoder::Plain => Vec::new(),
            _ if self.selection.has(Flags::NO_MODIFIERS) => Vec::new(),
            Encoder::Netburst => {
                // It prints all of them in every layer, and not in the order in which it lists them.
                let order = [Role::Kernel, Role::User, Role::Edge, Role::Invert, Role::Threshold];
                let all = Modifier::among(Encoder::Netburst, u32::MAX);
                order.into_iter().filter_map(|role| all.clone().find(|modifier| modifier.role == role)).collect()
            }
            _ => {
                let is_unused_node_filter =
                    |modifier: &Modifier| modifier.role == Role::Node && !modifier.is_in(self.selection.required());
                let mut shown = Vec::with_capacity(u32::BITS as usize);
                shown.extend(self.request().offered());
                shown.retain(|modifier| !modifier.is_for_perf() && !is_unused_node_filter(modifier));
                shown
            }
        }
    }
}

pub(super) fn truncated(name: &str) -> &str {
    name.get(..MAX_NAME_BYTES).unwrap_or(name)
}
