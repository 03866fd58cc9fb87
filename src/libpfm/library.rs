//! libpfm as `pfm_initialize` leaves it on one machine: which PMUs it has, and which of them it searches.

use std::cell::LazyCell;
use std::sync::Arc;

use super::added_pmus::SPARE_IDS;
use super::added_table::AddedTable;
use super::additions::Additions;
use super::describe::Describer;
use super::detect::{ArchitecturalPmu, Machine};
use super::encoded::Encoded;
use super::levels::Levels;
use super::modifier::Layer;
use super::parsed::Named;
use super::perf_event::{PerfEvent, PerfOptions};
use super::pmu::{Build, Encoder, Kind, Pmu};
use super::record::{Flags, PmuFlags};
use super::refusal::{Error, Refusal};
use super::request::{Request, SplitText};
use super::settings::{Mode, Settings};
use crate::machine::{Host, Target};
use crate::order::Order;

/// `PFM_PMU_MAX` of data/libpfm/perfmon/pfmlib.h.
pub(super) const PMU_IDS: usize = 696;

/// What libpfm takes the architectural PMU to be when it is forced.
const FORCED_ARCHITECTURAL: ArchitecturalPmu =
    ArchitecturalPmu { version: 3, counters: 0, fixed_counters: 0, absent: 0 };

/// libpfm as `pfm_initialize` leaves it on one machine. It can be shared between threads.
///
/// An event's index is its PMU's id times 2<sup>21</sup>, plus its position. [The module](super) has an example.
pub struct Library {
    machine: Machine,
    settings: Settings,
    build: Build,
    has_perf_events: bool,
    /// libpfm's own PMUs, in search order.
    pmus: Vec<Pmu>,
    /// For each id, its PMU's place in `pmus`.
    places: Vec<Option<u16>>,
    /// None in the mode `exact`.
    additions: Option<Additions>,
    pub(super) describer: Describer,
}

impl Library {
    /// `pfm_initialize`: detects the PMUs of a target. The vendor's tables are read only when a call needs them.
    pub fn new(target: &Target, settings: Settings) -> Self {
        let cpuinfo = settings.cpuinfo.as_ref().map(|path| Host::Folder(".".into()).read(path).unwrap_or_default());
        let machine = Machine::of(target, cpuinfo);
        // Forcing a PMU that only another build has selects that build.
        let native = machine.build();
        let has_forced_pmu =
            |build: &Build| settings.forced.is_some() && Pmu::of(*build).any(|pmu| settings.forces(pmu));
        let forced_build = std::iter::once(native).chain(native.others()).find(has_forced_pmu);

        let mut additions = (settings.mode != Mode::Exact).then(|| Additions::new(target));
        if let Some(additions) = &mut additions
            && settings.forced.is_some()
        {
            additions.force(&settings, &machine, forced_build.is_some());
        }
        let mut library = Self {
            has_perf_events: machine.has_perf_events(),
            build: forced_build.unwrap_or(native),
            pmus: Vec::new(),
            places: vec![None; PMU_IDS],
            describer: Describer::new(target),
            machine,
            settings,
            additions,
        };
        library.pmus = library.detect();
        for (place, pmu) in library.pmus.iter().enumerate() {
            library.places[usize::from(pmu.id())] = Some(place as u16);
        }
        library
    }

    /// The line that `LIBPFM_VERBOSE` asks for at the start. It is empty unless a PMU is forced.
    pub fn trace(&self) -> String {
        if self.settings.forced.is_none() {
            return String::new();
        }
        let forced = self.pmus.last().copied().filter(|pmu| pmu.is_detected).or_else(|| self.added_cores().next());
        forced.map(|pmu| format!("PMU forced to {} ({}) : success\n", pmu.name(), pmu.title())).unwrap_or_default()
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
            pmus.push(self.in_mode(pmu));
            // libpfm stops at the forced PMU, so the later ones do not even count as supported.
            if pmu.is_detected && is_forced {
                break;
            }
        }
        pmus
    }

    fn in_mode(&self, pmu: Pmu) -> Pmu {
        if self.settings.mode == Mode::Corrected { pmu.corrected() } else { pmu }
    }

    /// `perf`, with the optional events that sysfs lists and the privilege levels of the core PMU.
    fn generic_pmu(&self, mut pmu: Pmu, earlier: &[Pmu]) -> Pmu {
        let exists = self.machine.optional_events();
        let optional = pmu.events().filter(|event| event.flags.has(Flags::OPTIONAL));
        let absent = optional.filter(|event| !pmu.is_detected || !exists(event));
        pmu.absent = absent.fold(0, |set, event| set | 1u128.unbounded_shl(event.position.into()));
        let core = earlier.iter().find(|core| core.is_detected && core.kind() == Kind::Core);
        if pmu.is_detected
            && let Some(core) = core
        {
            pmu.flags.remove((PmuFlags::USER | PmuFlags::KERNEL | PmuFlags::HYPERVISOR) - core.flags);
        }
        pmu
    }

    /// The PMUs of this build of libpfm and the added ones, by their ids.
    pub(crate) fn supported(&self) -> Vec<Pmu> {
        by_id(self.pmus.iter().copied().chain(self.added_cores()).chain(self.added_uncores()).collect())
    }

    /// The hardware PMUs that only other builds have, by their ids.
    pub(crate) fn foreign(&self) -> Vec<Pmu> {
        by_id(self.foreign_pmus().collect())
    }

    fn foreign_pmus(&self) -> impl Iterator<Item = Pmu> {
        let pmus = Pmu::all().filter(|&pmu| pmu.record.variant == 0 && !self.build.has(pmu));
        pmus.filter(|&pmu| pmu.kind() != Kind::Generic && !self.settings.disables(pmu)).map(|pmu| self.in_mode(pmu))
    }

    fn added_cores(&self) -> impl Iterator<Item = Pmu> {
        let added = self.additions.iter().flat_map(|additions| additions.cores(&self.machine));
        added.map(|&(pmu, _)| pmu).filter(|&pmu| !self.settings.disables(pmu))
    }

    fn added_uncores(&self) -> impl Iterator<Item = Pmu> {
        let added = self.additions.iter().flat_map(|additions| additions.uncores(&self.machine, &self.pmus));
        added.map(|&(pmu, _)| pmu).filter(|&pmu| !self.settings.disables(pmu))
    }

    pub(super) fn pmu_with_id(&self, id: u32) -> Option<Pmu> {
        let id = u16::try_from(id).ok()?;
        match self.places.get(usize::from(id))? {
            Some(place) => Some(self.pmus[usize::from(*place)]),
            None if SPARE_IDS.contains(&id) => {
                self.added_cores().chain(self.added_uncores()).find(|pmu| pmu.id() == id)
            }
            None => None,
        }
    }

    pub(super) fn added_table(&self, pmu: Pmu) -> Option<Arc<AddedTable>> {
        self.additions.as_ref()?.table(pmu)
    }

    /// Whether the machine has a layer. The perf_event ones need a kernel with perf_event_open.
    pub(crate) fn has_layer(&self, layer: Layer) -> bool {
        layer == Layer::Pmu || self.has_perf_events
    }

    /// A string's codes for the bare hardware, in user and kernel mode.
    pub(crate) fn encoded(&self, text: &str) -> Result<Encoded, Refusal> {
        self.encoded_in(text, Layer::Pmu, Levels::USER_AND_KERNEL)
    }

    /// The same for a string whose PMU is known, which saves the search.
    pub(crate) fn encoded_on(&self, pmu: Pmu, text: &str) -> Result<Encoded, Refusal> {
        let split = SplitText::of(text)?;
        let request = split.request(pmu, Layer::Pmu).unwrap_or_else(|| Err(split.not_found()));
        self.finish(
            request.or_else(|refusal| self.added_request(&split, Layer::Pmu, [pmu].into_iter(), refusal))?,
            text,
        )
    }

    /// The codes in a layer, which libpfm makes before it looks at the host or at the perf_event modifiers.
    pub(crate) fn encoded_in(&self, text: &str, layer: Layer, levels: Levels) -> Result<Encoded, Refusal> {
        self.finish(Request { levels, ..self.request(text, layer)? }, text)
    }

    /// `pfm_get_perf_event_encoding` into an empty attr, at every privilege level.
    pub(crate) fn perf_event(&self, text: &str) -> Result<PerfEvent, Refusal> {
        self.perf_event_in(text, Layer::PerfExtended, Levels::ALL, PerfOptions::default())
    }

    /// `given` is what the caller's attr holds already.
    pub(super) fn perf_event_in(
        &self,
        text: &str,
        layer: Layer,
        levels: Levels,
        given: PerfOptions,
    ) -> Result<PerfEvent, Refusal> {
        if !self.has_perf_events {
            return Err(Refusal::new(Error::NotSupported, &(0..text.len()), "this kernel has no perf_event_open"));
        }
        PerfEvent::of(self.encoded_in(text, layer, levels)?, &self.machine, given)
    }

    /// Searches all of libpfm's PMUs before any added name, so that none of libpfm's strings changes its meaning.
    pub(super) fn request(&self, text: &str, layer: Layer) -> Result<Request, Refusal> {
        let split = SplitText::of(text)?;
        let is_searched = |pmu: &Pmu| match split.prefix {
            Some(prefix) => (pmu.is_detected || self.settings.encodes_inactive) && pmu.is_named(prefix),
            None => pmu.is_detected && !pmu.is(PmuFlags::DEPRECATED),
        };
        let libpfms = || self.pmus.iter().filter(|pmu| is_searched(pmu)).copied();
        let mut searched = libpfms().chain(self.foreign_pmus().filter(is_searched));
        let request = searched.find_map(|pmu| split.request(pmu, layer)).unwrap_or_else(|| Err(split.not_found()));
        request.or_else(|refusal| {
            let pmus = self.added_cores().chain(libpfms()).chain(self.added_uncores()).filter(is_searched);
            self.added_request(&split, layer, pmus, refusal)
        })
    }

    /// Looks among the added names of some PMUs for a string that libpfm has refused.
    fn added_request(
        &self,
        split: &SplitText,
        layer: Layer,
        pmus: impl Iterator<Item = Pmu>,
        mut refusal: Refusal,
    ) -> Result<Request, Refusal> {
        if self.additions.is_none() || !refusal.is_unknown_word {
            return Err(refusal);
        }
        for pmu in pmus {
            let Some(table) = self.added_table(pmu) else { continue };
            match table.named(split.name.name).and_then(|event| event.request(split, pmu, layer)) {
                None => {}
                // Another core type may have the umask that this one lacks.
                Some(Err(next)) if next.is_unknown_word && refusal.error == Error::NotFound => refusal = next,
                Some(Err(next)) if next.is_unknown_word => {}
                Some(request) => return request,
            }
        }
        Err(refusal)
    }

    fn finish(&self, request: Request, text: &str) -> Result<Encoded, Refusal> {
        let (pmu, without_prefix) = (request.pmu, &text[request.span.start..]);
        let mut encoded = Encoded::of(request)?;
        if self.settings.is_verbose() {
            encoded.dispute = self.dispute(pmu, without_prefix);
        }
        Ok(encoded)
    }

    /// What the mode `extended` says of a string that keeps libpfm's code, though that is wrong.
    pub(super) fn dispute(&self, pmu: Pmu, text: &str) -> Option<String> {
        if self.settings.mode != Mode::Extended {
            return None;
        }
        let [config, config1, _] = Named::on_pmu(pmu, text)?.correction()?;
        let config1 = if config1 == 0 { String::new() } else { format!(" config1={config1:#x}") };
        Some(format!("The right code is config={config:#x}{config1}, which PMUEVT_LIBPFM=corrected uses"))
    }
}

impl std::fmt::Debug for Library {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        f.debug_struct("Library").field("settings", &self.settings).finish_non_exhaustive()
    }
}

fn architectural_pmu(listed: Pmu, found: ArchitecturalPmu) -> Pmu {
    // libpfm gives a version that it does not know the modifiers of version 2.
    let known = Some(listed.variant(found.version)).filter(|pmu| pmu.record.variant != 0);
    let pmu = known.unwrap_or_else(|| listed.variant(2));
    Pmu {
        counters: found.counters,
        fixed_counters: found.fixed_counters,
        absent: found.absent.into(),
        is_detected: true,
        ..pmu
    }
}

fn by_id(mut pmus: Vec<Pmu>) -> Vec<Pmu> {
    pmus.order_by_key(|pmu| pmu.id());
    pmus
}
