//! Makes events of what libpfm has named.

use std::fmt::Write;
use std::sync::Arc;

use super::compare::{corrected, differs, doubt, vendors_event, words_of};
use super::interpretation::{Interpretation, stands_for};
use super::options::config_field;
use crate::catalog::{Architectural, Entry, Generic, PmuKind, Tables};
use crate::diagnostic::{Code, Diagnostic, listed};
use crate::encode::resolver::{Resolved, Resolver};
use crate::event::{Event, EventCode, Source, from_alias, from_architectural, from_entry};
use crate::libpfm;
use crate::libpfm::{Device, Encoder, Extra, Given, Kind, Named, Role, Spelling};
use crate::machine::{Packed, Pmu, TYPE_SOFTWARE, family_of};
use crate::syntax::{Raw, Word};
use crate::table::Bits;

impl Resolver<'_> {
    pub(crate) fn adopt(&mut self, interpretation: &Interpretation, head: Word) -> Resolved {
        let named = &interpretation.named;
        let pmu = match named.device {
            _ if interpretation.is_borrowed => {
                return Ok(self.adopt_counterpart(interpretation.core, named, head).into_iter().collect());
            }
            // Its config has neither the fields nor the control bits of the other x86 cores.
            Device::Core if named.pmu().encoder() == Encoder::Netburst => {
                self.target.unlisted_pmu("cpu", PmuKind::Other)
            }
            Device::Core => Arc::clone(interpretation.core),
            Device::Sysfs(name) if head.text.contains("::") => self.sysfs_pmu(named, name)?,
            Device::Sysfs(name) => match self.family_by_pattern(named, name) {
                Some(family) => family,
                None => self.sysfs_pmu(named, name)?,
            },
            Device::Architectural => return self.adopt_architectural(named, head),
            Device::Generic(type_id) => return self.adopt_generic(named, type_id, head),
            Device::Raw => {
                // The modifiers, which come later, stand in for the privilege bits.
                let names_level = named.options().any(|given| matches!(given.modifier.role, Role::User | Role::Kernel));
                let levels = if names_level { interpretation.core.control_bits().levels() } else { 0 };
                return self.raw(Raw::Config(named.config[0] & !levels), head, &[]);
            }
        };
        Ok(vec![self.adopt_on(&pmu, named, head)?])
    }

    /// The boxes that the vendor's table gives an event to by a pattern, if this is one of them.
    fn family_by_pattern(&self, named: &Named, device: &str) -> Option<Arc<Pmu>> {
        let mut entries = self.target.tables().flat_map(|tables| tables.named(named.event()));
        self.target.uncore_pmu_of(entries.find(|entry| stands_for(entry.pmu(), device))?)
    }

    pub(crate) fn sysfs_pmu(&self, named: &Named, device: &str) -> Result<Arc<Pmu>, Diagnostic> {
        // Where libpfm has the device's name wrong, its name for the PMU tells: knl_unc_imc_uclk0 is uncore_imc_uclk_0.
        let by_libpfms_name = || {
            let (_, unit) = named.pmu().name().split_once("_unc_")?;
            let family = unit.trim_end_matches(|c: char| c.is_ascii_digit());
            self.target.pmu(&format!("uncore_{family}{}", &device[family_of(device).len()..]))
        };
        let is_listed = || named.pmu().kind() == Kind::Core || self.target.pmu(family_of(device)).is_some();
        match self.target.pmu(device).or_else(by_libpfms_name) {
            Some(pmu) => Ok(pmu),
            None if is_listed() => {
                let message = format!("libpfm's {} is {device}, and there is no such PMU here", named.pmu().name());
                Err(Diagnostic::error(Code::UnknownPmu, message).with_help("`pmuevt pmus` lists them"))
            }
            None => Ok(self.target.unlisted_pmu(device, PmuKind::Uncore)),
        }
    }

    pub(crate) fn adopt_on(&mut self, pmu: &Arc<Pmu>, named: &Named, head: Word) -> Result<Event, Diagnostic> {
        let mut spellings = named.spellings();
        let in_table = |(position, spelling): (usize, &Spelling)| {
            Some((position, vendors_event(self.target, pmu, &spelling.name)?))
        };
        let vendors = spellings.iter().enumerate().find_map(in_table);
        if !matches!(vendors, Some((0, _))) {
            self.note_defaults(named);
        }
        let Some((position, vendors)) = vendors else {
            let typed = spellings.swap_remove(0);
            if let Some(alias) = scaled_alias(pmu, named) {
                self.note_loose_match(&typed.name, &alias);
                return Ok(alias);
            }
            // The driver names each energy counter that it has found, and refuses the others.
            if pmu.is_present() && pmu.family() == "power" {
                let message = format!("{} cannot be counted: Linux has found no such counter on this host", typed.name);
                let help = "`pmuevt list --pmu power` lists those that it has";
                return Err(Diagnostic::error(Code::NotInLinux, message).with_help(help));
            }
            let (libpfms, correction) = (typed.config, named.correction());
            let name = self.unambiguous_name(named, typed.name.clone());
            let event = Event::new(name, Source::Libpfm, pmu, Packed::words(&correction.unwrap_or(libpfms)));
            let (warning, config) = match correction {
                Some(right) => (Some(corrected(&event, libpfms)), named.modified(&typed, right)),
                None => (doubt(self.target, pmu, named, &typed.name), named.config),
            };
            self.resolution.add_diagnostics(warning);
            return Ok(self.modified(event, config, named, head));
        };
        let (vendors, typed, spelling) = (vendors?, &spellings[0], &spellings[position]);
        // The vendor's side is a whole family if it is another PMU, so libpfm's is compared as one too.
        let family = if vendors.pmu.name() == pmu.name() { None } else { self.target.pmu(pmu.family()) };
        self.resolution.add_diagnostics(differs(&vendors, family.as_ref().unwrap_or(pmu), spelling.config));
        let config = named.modified(spelling, words_of(&vendors));
        let event = as_typed(vendors, typed, spelling);
        if position > 0 && named.defaults().len() == 0 && event.source == Source::Vendor {
            self.note_loose_match(&typed.name, &event);
        }
        Ok(self.modified(event, config, named, head))
    }

    /// With its PMU's prefix, if libpfm would find another code under the bare name, as in POWER8's nest.
    fn unambiguous_name(&self, named: &Named, name: String) -> String {
        if named.pmu().kind() != Kind::Uncore || named.pmu().encoder() != Encoder::Plain {
            return name;
        }
        let first = libpfm::exactly(&name, &self.target.cpu()).next();
        let is_hidden = first.is_some_and(|first| first.config != named.config);
        if is_hidden { format!("{}::{name}", named.pmu().name()) } else { name }
    }

    fn note_defaults(&mut self, named: &Named) {
        if named.defaults().len() > 0 {
            let (name, defaults) = (named.name(), listed(named.defaults(), usize::MAX));
            let message = format!("{name} leaves a umask out, so libpfm's default is taken: {defaults}");
            self.add_diagnostic(Diagnostic::note(Code::DefaultUmask, message));
        }
    }

    /// Gives an event the code that has the typed filters, and a variant that tells it apart.
    /// The plain fields of config stay as they are, for `set_fields`.
    fn modified(&mut self, mut event: Event, config: [u64; 3], named: &Named, head: Word) -> Event {
        let (pmu, before) = (Arc::clone(&event.pmu), event.words());
        let mut packed = event.packed();
        packed.config[..3].copy_from_slice(&config);
        match named.extra() {
            Some(Extra::OffcoreResponse) => pmu.format().prefer_offcore_mask(&mut packed),
            Some(Extra::LoadLatency) => pmu.format().prefer(&mut packed, "ldlat"),
            Some(Extra::FrontEnd) => pmu.format().prefer(&mut packed, "frontend"),
            None => {}
        }
        let mut has_fields = false;
        for given in named.fields() {
            let Given { modifier, value, .. } = given;
            let (name, word) = (modifier.name, head.part(given.span.clone()));
            let (bits, programmed) = (named.bits_of(modifier), named.value_of(modifier));
            if config_field(&pmu, named, &given).is_some() {
                packed.config[0] = (packed.config[0] & !bits[0]) | (before[0] & bits[0]);
                has_fields |= (before[0] ^ config[0]) & bits[0] != 0;
                if programmed != value {
                    let message = format!("{name}={value} is used as given; libpfm would program {name}={programmed}");
                    self.add_diagnostic(word.warning(Code::LibpfmDiffers, message));
                }
                continue;
            }
            // libpfm's own qualified strings spell out zeros that mean "not given".
            if programmed != value && (value != 0 || named.extra().is_none()) {
                let message =
                    format!("{name}={value} does not reach the register: libpfm programs {name}={programmed}");
                self.add_diagnostic(word.warning(Code::ModifierDropped, message));
            }
            let is_changed = (0..3).any(|word| (before[word] ^ config[word]) & bits[word] != 0);
            // A filter can change the bits around its own, by switching itself on or a default off.
            let has_other_effect = modifier.matters_at_zero() || bits[0] == 0 && value != 0 && before[1] != config[1];
            if is_changed || has_other_effect {
                let in_config = Bits { word: 0, mask: bits[0] };
                let _ = match pmu.format().fields().iter().find(|field| field.bits == in_config) {
                    Some(field) => write!(event.variant, ":{}={:#x}", field.name, in_config.gather(&packed.config)),
                    None => write!(event.variant, ":{name}={value}"),
                };
            }
        }
        event.code = EventCode::Config(packed);
        // `advice` checks a variant for stray bits, as it does any code of the user's.
        if event.source == Source::Libpfm && event.variant.is_empty() && !has_fields && !pmu.is_core() {
            self.resolution.add_diagnostics(event.stray_bits_warning().map(|warning| warning.about(&*event.name)));
        }
        event
    }

    /// The event that the vendor has on a core under one of the string's names, or as an architectural one.
    pub(crate) fn counterpart(&self, core: &Arc<Pmu>, named: &Named) -> Option<(Event, Spelling)> {
        named.spellings().into_iter().find_map(|spelling| {
            let row = if core.is_x86_core() { Architectural::named(&spelling.name) } else { None };
            let architectural = || row.map(|row| from_architectural(core, row));
            Some((vendors_event(self.target, core, &spelling.name).or_else(architectural)?.ok()?, spelling))
        })
    }

    fn adopt_counterpart(&mut self, core: &Arc<Pmu>, named: &Named, head: Word) -> Option<Event> {
        let (vendors, spelling) = self.counterpart(core, named)?;
        let config = named.modified(&spelling, words_of(&vendors));
        Some(self.modified(as_typed(vendors, &named.spellings()[0], &spelling), config, named, head))
    }

    fn adopt_architectural(&mut self, named: &Named, head: Word) -> Resolved {
        let cores = self.target.cores();
        let adopt =
            |core| self.adopt_counterpart(core, named, head).map_or_else(|| self.adopt_on(core, named, head), Ok);
        cores.iter().map(adopt).collect()
    }

    fn adopt_generic(&mut self, named: &Named, type_id: u32, head: Word) -> Resolved {
        let code = named.config[0];
        self.note_defaults(named);
        if let Some(generic) = Generic::with_code(type_id, code) {
            return self.generic(generic, head);
        }
        let is_it = |entry: &Entry| entry.pmu() == "software" && entry.terms().all(|(_, config)| config == code);
        if type_id == TYPE_SOFTWARE
            && let Some(entry) = Tables::software(self.target.cpu_model()).entries().find(is_it)
            && let Some(pmu) = self.target.pmu("software")
        {
            return Ok(vec![from_entry(&pmu, entry)?]);
        }
        // What is left are the top-down events, which libpfm too offers only where sysfs has them.
        self.sysfs(Word::whole(named.event())).unwrap_or_else(|| {
            Err(head.error(
                Code::UnknownEvent,
                format!("{} has no event `{}`", self.target.cpu_model().title(), named.event()),
            ))
        })
    }
}

/// The vendor's event for a spelling. An alias that carries modifiers, such as `STALL_CYCLES` for `ALL:c=1:i=1`,
/// is another event: it keeps its own name, with the vendor's code beneath it.
fn as_typed(vendors: Event, typed: &Spelling, spelling: &Spelling) -> Event {
    let (with, without, mut config) = (typed.config, spelling.config, words_of(&vendors));
    if with == without {
        return vendors;
    }
    for word in 0..3 {
        let implied = with[word] ^ without[word];
        config[word] = (config[word] & !implied) | (with[word] & implied);
    }
    Event::new(typed.name.clone(), Source::Libpfm, &vendors.pmu, Packed::words(&config))
}

/// An energy counter means little without its scale, which perf applies only to the name in sysfs.
fn scaled_alias(pmu: &Arc<Pmu>, named: &Named) -> Option<Event> {
    let aliases = (named.pmu().encoder() == Encoder::Plain).then(|| pmu.aliases())?;
    let mut scaled = aliases.iter().filter(|alias| alias.scale != 1.0);
    scaled.find_map(|alias| from_alias(pmu, alias.clone()).ok().filter(|event| words_of(event) == named.config))
}
