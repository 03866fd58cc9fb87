//! libpfm as `pfm_initialize` leaves it on one machine: which PMUs it has, and which of them it searches.

use std::cell::LazyCell;

use super::detect::{ArchitecturalPmu, Machine};
use super::encoded::Encoded;
use super::modifier::Layer;
use super::perf_event::PerfEvent;
use super::pmu::{Build, Encoder, Kind, Pmu};
use super::record::{Flags, PmuFlags};
use super::refusal::{Error, Refusal};
use super::request::SplitText;

/// What libpfm takes the architectural PMU to be when it is forced.
const FORCED_ARCHITECTURAL: ArchitecturalPmu = ArchitecturalPmu { version: 3, counters: 0, absent: 0 };

/// The values of libpfm's environment variables.
#[derive(Clone, Debug, Default)]
pub(crate) struct Settings {
    /// LIBPFM_FORCE_PMU: the first PMU whose name starts with this is the only one detected.
    pub forced: Option<String>,
    /// LIBPFM_DISABLED_PMUS: parts of names, separated by commas.
    pub disabled: String,
    /// LIBPFM_ENCODE_INACTIVE: a prefix may name a PMU that was not detected.
    pub encodes_inactive: bool,
}

impl Settings {
    fn forces(&self, pmu: Pmu) -> bool {
        let start = self.forced.as_deref().and_then(|names| names.split(',').next());
        start
            .is_some_and(|start| pmu.name().get(..start.len()).is_some_and(|prefix| prefix.eq_ignore_ascii_case(start)))
    }

    fn disables(&self, pmu: Pmu) -> bool {
        self.disabled.split(',').any(|part| !part.is_empty() && pmu.name().contains(part))
    }
}

pub(crate) struct Library<'a> {
    machine: Machine<'a>,
    settings: Settings,
    build: Build,
    has_perf_events: bool,
    /// In search order.
    pmus: Vec<Pmu>,
}

impl<'a> Library<'a> {
    pub(crate) fn new(machine: Machine<'a>, settings: Settings) -> Self {
        // Forcing a PMU that only another build has selects that build.
        let native = machine.build();
        let has_forced_pmu =
            |build: &Build| settings.forced.is_some() && Pmu::of(*build).any(|pmu| settings.forces(pmu));
        let build = std::iter::once(native).chain(native.others()).find(has_forced_pmu).unwrap_or(native);
        let has_perf_events = machine.has_perf_events();
        let mut library = Self { machine, settings, build, has_perf_events, pmus: Vec::new() };
        library.pmus = library.detect();
        library
    }

    fn detect(&self) -> Vec<Pmu> {
        let is_forced = self.settings.forced.is_some();
        let by_identity: Vec<_> =
            if is_forced { Vec::new() } else { self.machine.cpus().iter().flat_map(Pmu::on).collect() };
        let devices = LazyCell::new(|| if self.has_perf_events { self.machine.devices() } else { None });
        let has_device =
            |pmu: Pmu| devices.as_ref().is_none_or(|names| names.iter().any(|name| *name == *pmu.record.device));

        let mut pmus = Vec::with_capacity(1024);
        for listed in Pmu::of(self.build).filter(|&pmu| !self.settings.disables(pmu)) {
            // The CPU may have a variant of the PMU, with another table.
            let native = by_identity.iter().find(|native| native.id() == listed.id());
            let mut pmu = *native.unwrap_or(&listed);
            let is_wanted = if is_forced {
                self.settings.forces(pmu)
            } else if pmu.kind() == Kind::Generic {
                self.has_perf_events
            } else {
                native.is_some() || pmu.is(PmuFlags::ARCHITECTURAL)
            };
            pmu.is_detected = is_wanted && (!pmu.is(PmuFlags::NEEDS_DEVICE) || has_device(pmu));

            if pmu.is_detected && pmu.is(PmuFlags::ARCHITECTURAL) {
                let found = if is_forced { Some(FORCED_ARCHITECTURAL) } else { self.machine.architectural() };
                pmu = found.map_or(listed, |found| architectural_pmu(pmu, found));
            } else if pmu.encoder() == Encoder::Perf {
                pmu = self.generic_pmu(pmu, &pmus);
            }
            pmus.push(pmu);
            // libpfm stops at the forced PMU, so the later ones do not even count as supported.
            if pmu.is_detected && is_forced {
                break;
            }
        }
        pmus
    }

    /// `perf`, with the optional events that sysfs lists and the privilege levels of the core PMU.
    fn generic_pmu(&self, mut pmu: Pmu, earlier: &[Pmu]) -> Pmu {
        let exists = self.machine.optional_events();
        let optional = pmu.events().filter(|event| event.flags.has(Flags::OPTIONAL));
        let absent = optional.filter(|event| !pmu.is_detected || !exists(event));
        pmu.absent = absent.fold(0, |set, event| set | 1u128.unbounded_shl(event.position.into()));
        let core = earlier.iter().find(|core| core.is_detected && core.kind() == Kind::Core);
        if pmu.is_detected && core.is_some_and(|core| !core.is(PmuFlags::HYPERVISOR)) {
            pmu.flags.remove(PmuFlags::HYPERVISOR);
        }
        pmu
    }

    /// The PMUs of this build of libpfm, by their ids.
    pub(crate) fn supported(&self) -> Vec<Pmu> {
        by_id(self.pmus.clone())
    }

    /// The hardware PMUs that only other builds have, by their ids.
    pub(crate) fn foreign(&self) -> Vec<Pmu> {
        by_id(self.foreign_pmus().collect())
    }

    fn foreign_pmus(&self) -> impl Iterator<Item = Pmu> {
        let pmus = self.build.others().flat_map(Pmu::of);
        pmus.filter(|&pmu| pmu.kind() != Kind::Generic && !self.settings.disables(pmu))
    }

    /// The PMU that LIBPFM_FORCE_PMU chose.
    pub(crate) fn forced(&self) -> Option<Pmu> {
        self.pmus.last().copied().filter(|pmu| pmu.is_detected && self.settings.forced.is_some())
    }

    /// Whether the machine has a layer. The perf_event ones need a kernel with perf_event_open.
    pub(crate) fn has_layer(&self, layer: Layer) -> bool {
        layer == Layer::Pmu || self.has_perf_events
    }

    /// `pfm_get_os_event_encoding` for the bare hardware, in user and kernel mode.
    pub(crate) fn encode(&self, text: &str) -> Result<Encoded, Refusal> {
        self.encode_for(text, Layer::Pmu)
    }

    /// The same for a string whose PMU is known, which saves the search.
    pub(crate) fn encode_on(&self, pmu: Pmu, text: &str) -> Result<Encoded, Refusal> {
        let split = SplitText::of(text)?;
        Encoded::of(split.request(pmu, Layer::Pmu).ok_or_else(|| split.not_found())??)
    }

    /// `pfm_get_perf_event_encoding`, at every privilege level.
    pub(crate) fn encode_for_perf(&self, text: &str) -> Result<PerfEvent, Refusal> {
        if !self.has_perf_events {
            return Err(Refusal::new(Error::NotSupported, &(0..text.len()), "this kernel has no perf_event_open"));
        }
        PerfEvent::of(self.encode_for(text, Layer::PerfExtended)?, &self.machine)
    }

    /// The codes in a layer, which libpfm makes before it looks at the host or at the perf_event modifiers.
    pub(crate) fn encode_for(&self, text: &str, layer: Layer) -> Result<Encoded, Refusal> {
        let split = SplitText::of(text)?;
        let is_searched = |pmu: &Pmu| match split.prefix {
            Some(prefix) => pmu.is_named(prefix) && (pmu.is_detected || self.settings.encodes_inactive),
            None => pmu.is_detected && !pmu.is(PmuFlags::DEPRECATED),
        };
        let mut searched = self.pmus.iter().copied().chain(self.foreign_pmus()).filter(is_searched);
        Encoded::of(searched.find_map(|pmu| split.request(pmu, layer)).ok_or_else(|| split.not_found())??)
    }
}

fn architectural_pmu(listed: Pmu, found: ArchitecturalPmu) -> Pmu {
    // libpfm gives a version that it does not know the modifiers of version 2.
    let known = Some(listed.variant(found.version)).filter(|pmu| pmu.record.variant != 0);
    let pmu = known.unwrap_or_else(|| listed.variant(2));
    Pmu { counters: found.counters, absent: found.absent.into(), is_detected: true, ..pmu }
}

fn by_id(mut pmus: Vec<Pmu>) -> Vec<Pmu> {
    pmus.sort_unstable_by_key(|pmu| pmu.id());
    pmus
}
