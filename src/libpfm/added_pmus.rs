//! The PMUs that libpfm lacks on a machine, named and numbered as libpfm's are.

use std::sync::Arc;

use super::detect::Machine;
use super::pmu::{AddedPmu, Encoder, Kind, Pmu};
use super::record::PmuFlags;
use crate::catalog::{Architecture, CountersRow, Entry, Model, PmuKind};
use crate::machine::{self, Target, family_of};
use crate::order::Order;

/// The ids that every version of libpfm's header has and no Linux build uses: those of Itanium and the like.
/// Clients look only below the `PFM_PMU_MAX` that they were compiled with, so a new id would hide a PMU from them.
pub(super) const SPARE_IDS: [u16; 22] =
    [1, 2, 3, 4, 5, 19, 20, 21, 22, 23, 25, 26, 27, 28, 29, 30, 31, 32, 33, 34, 35, 45];

/// An added PMU, and the vendor's PMU whose events it has.
pub(super) type Added = (Pmu, Arc<machine::Pmu>);

/// One PMU for each core type that the vendor has a table for and libpfm has not.
pub(super) fn cores(target: &Target, machine: &Machine) -> Vec<Added> {
    let is_known = |core: &machine::Pmu| {
        let mut cpus = machine.cpus().iter().filter(|cpu| Model::of(cpu) == core.model());
        cpus.any(|cpu| Pmu::on(cpu).any(|pmu| pmu.kind() == Kind::Core))
    };
    let (known, unknown): (Vec<_>, Vec<_>) = target.cores().iter().partition(|core| is_known(core));
    let mut added = Vec::<Added>::new();
    for (core, id) in unknown.into_iter().filter(|core| core_entries(core).next().is_some()).zip(SPARE_IDS) {
        let model = core.model();
        let core_type = core.family().strip_prefix("cpu_");
        let mut name = core_type.map_or_else(|| prefix(model), |core_type| format!("{}_{core_type}", prefix(model)));
        if added.iter().any(|(earlier, _)| earlier.name() == name) {
            name = format!("{name}_{}", added.len());
        }
        // PAPI turns itself off unless every core PMU but one has `E-Core` in its title.
        let is_first = known.is_empty() && added.is_empty();
        let remark = match core_type {
            Some("core") => " (P-Core)",
            _ if is_first => "",
            Some("atom") => " (E-Core)",
            Some("lowpower") => " (low-power E-Core)",
            _ => " (a further core type, as an E-Core is)",
        };
        let mut flags = PmuFlags::USER | PmuFlags::KERNEL;
        flags.set(PmuFlags::HYPERVISOR, !model.is_intel());
        // The raw type reaches only the first core type, where another's code would count something else.
        flags.set(PmuFlags::RAW_WITHOUT_DEVICE, core.is_only_core() || core.family() == "cpu_core");
        let pmu = AddedPmu { name, title: model.title().to_owned() + remark, device: core.name().to_owned(), id };
        let pmu = Pmu::added(pmu, machine.build(), Kind::Core, core_encoder(model), flags);
        added.push((with_counters(pmu, core), Arc::clone(core)));
    }
    added
}

/// A core's events. Of those that its architecture defines, it gets the ones that the host's driver lists, or all of
/// them if the vendor has no table for it.
pub(super) fn core_entries(core: &machine::Pmu) -> impl Iterator<Item = Entry> {
    let has_table = core.entries().next().is_some();
    let common = core.common_tables().into_iter().flat_map(|tables| tables.entries()).filter(move |entry| {
        if !core.is_present() {
            return !has_table;
        }
        let is_published = core.aliases().iter().any(|alias| alias.name.eq_ignore_ascii_case(entry.name()));
        is_published && !core.tables().has(entry.name())
    });
    core.entries().chain(common)
}

/// One PMU for each box of the uncore families that libpfm lacks, for as long as the ids last.
///
/// A family gets all its boxes or none, since a sum over some of them would be wrong without a sign.
pub(super) fn uncores(target: &Target, machine: &Machine, detected: &[Pmu], ids: &[u16]) -> Vec<Added> {
    let devices: Vec<_> = detected.iter().flat_map(|pmu| pmu.device().split(',')).collect();
    let mut families: Vec<_> = target.entries().filter(|entry| !entry.is_core()).map(Entry::pmu).collect();
    families.dedup();
    let mut families: Vec<_> = families.into_iter().map(family_of).collect();
    families.order();
    families.dedup();
    families.retain(|&family| !devices.iter().any(|device| family_of(device) == family));

    let mut boxes_by_family: Vec<_> = families.into_iter().map(|family| boxes(target, family)).collect();
    boxes_by_family.retain(|boxes| !boxes.is_empty() && !boxes.iter().any(|pmu| devices.contains(&pmu.name())));
    // Most users of the uncore want its memory controllers.
    let is_memory_controller = |pmu: &machine::Pmu| ["imc", "umc", "ddr"].iter().any(|word| pmu.name().contains(word));
    boxes_by_family.order_by_key(|boxes| (!is_memory_controller(&boxes[0]), boxes.len()));

    let model = target.cpu_model();
    let encoder = if model.is_intel() { Encoder::ServerUncore } else { Encoder::Plain };
    let mut added = Vec::new();
    for boxes in boxes_by_family {
        let free_ids = &ids[added.len()..];
        if boxes.len() > free_ids.len() {
            continue;
        }
        for (vendor_pmu, &id) in boxes.into_iter().zip(free_ids) {
            let device = vendor_pmu.name().to_owned();
            let (family, number) = device.split_at(family_of(&device).len());
            let unit = family.trim_start_matches("uncore_").trim_start_matches("amd_");
            let name = format!("{}_unc_{unit}{}", prefix(model), number.trim_start_matches('_'));
            let pmu = AddedPmu { name, title: format!("{} {device}", model.title()), device, id };
            let pmu = Pmu::added(pmu, machine.build(), Kind::Uncore, encoder, PmuFlags::empty());
            added.push((with_counters(pmu, &vendor_pmu), vendor_pmu));
        }
    }
    added
}

/// Gives a PMU the counters that its model has. PAPI's users take a core PMU without any for one that cannot count.
fn with_counters(mut pmu: Pmu, vendor_pmu: &machine::Pmu) -> Pmu {
    if let Some(row) = CountersRow::of(vendor_pmu.model(), vendor_pmu.family(), vendor_pmu.is_core()) {
        pmu.fixed_counters = row.fixed.0.count_ones() as u16;
        pmu.counters = row.general.unwrap_or(0) as u16 + pmu.fixed_counters;
    }
    pmu
}

/// The boxes of a family that have events: the host's, or without a host the model's.
fn boxes(target: &Target, family: &str) -> Vec<Arc<machine::Pmu>> {
    let Some(family) = target.pmu(family).filter(|pmu| pmu.kind() == PmuKind::Uncore) else { return Vec::new() };
    let names: Vec<_> = match (target.host(), family.box_count()) {
        (Some(_), _) => family.boxes().iter().map(|pmu_box| pmu_box.name.clone()).collect(),
        (None, 1) => vec![family.name().to_owned()],
        (None, count) => (0..count).map(|number| format!("{}_{number}", family.name())).collect(),
    };
    let has_events = |pmu: &Arc<machine::Pmu>| !pmu.name().contains('*') && pmu.entries().next().is_some();
    names.iter().filter_map(|name| target.pmu(name)).filter(has_events).collect()
}

/// How the names of a model's added PMUs start.
pub(super) fn prefix(model: Model) -> String {
    model.name().replace('-', "_")
}

fn core_encoder(model: Model) -> Encoder {
    if model.is_intel() {
        Encoder::Intel
    } else if model.is_amd() {
        Encoder::Amd
    } else if [Architecture::Arm64, Architecture::Armv7].contains(&model.architecture()) {
        Encoder::Arm
    } else {
        // The event's code goes to the kernel as it is, which is right on any architecture.
        Encoder::Plain
    }
}
