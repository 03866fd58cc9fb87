//! Writes into a run's record all that another machine needs to make the same of its counts.

use itertools::Itertools;

use crate::catalog::PmuKind;
use crate::event::{Event, Style};
use crate::machine::{Pmu, Snapshot, Target};
use crate::metric::Constants;
use crate::perf_output::identify;
use crate::record::{Column, Meaning, Setup};
use crate::table::CpuId;

pub(crate) fn describe_machine(setup: &mut Setup, target: &Target, columns: &[Column], needs_topology: bool) {
    setup.cpu = (target.cpu() != CpuId::Unknown).then(|| target.cpu().to_string());
    setup.model = Some(target.model().to_owned());
    let events = columns.iter().filter_map(Column::event).collect_vec();
    let has_formulas = !setup.metrics.is_empty();
    // Reading the topology of a large machine takes a while, and perf's few default metrics do not use it.
    if has_formulas || !target.given_constants.is_empty() || events.iter().any(|event| !event.pmu.is_software()) {
        let constants = Constants::of_run(target, setup);
        setup.constants = constants.known();
        setup.topology = constants.topology().filter(|_| needs_topology).unwrap_or_default().to_vec();
    }
    let pmus = events.iter().map(|event| event.pmu.as_ref()).unique_by(|pmu| pmu.name()).collect_vec();
    for pmu in pmus.iter().filter(|pmu| pmu.kind() == PmuKind::Uncore) {
        if let Some(family) = target.pmu(pmu.family()).filter(|family| family.is_present()) {
            setup.boxes.entry(family.name().to_owned()).or_insert(family.box_count());
        }
    }

    let Ok(model) = Target::for_cpu(&setup.cpu_name().unwrap_or_default()) else { return };
    // A tracepoint is known by its name alone, unless a formula needs it.
    let matters = |event: &&Event| has_formulas || event.pmu.kind() != PmuKind::Tracepoint;
    let cores = |target: &Target| target.cores().iter().map(|core| (core.model(), core.is_only_core())).collect_vec();
    let has_core_events = pmus.iter().any(|pmu| pmu.is_core());
    let needs_host = has_core_events && cores(&model) != cores(target)
        || events.iter().copied().filter(matters).any(|event| spelling_on(&model, event).is_none());
    if let Some(host) = target.host().filter(|_| needs_host) {
        let cores = target.cores().iter().map(|core| -> &Pmu { core });
        setup.host_files = Snapshot::files_of(host, &cores.chain(pmus).collect_vec());
        for event in events.iter().filter(|event| event.pmu.kind() == PmuKind::Tracepoint) {
            let path = format!("sys/kernel/tracing/events/{}/id", event.name.replace(':', "/"));
            setup.host_files.insert(path, event.config().to_string());
        }
    }
    let reader = if setup.host_files.is_empty() { &model } else { target };
    for column in columns {
        if let Some(event) = column.event().filter(|event| matters(event) && !means(reader, &column.label, event)) {
            setup.codes.extend(spelling_on(reader, event).map(|code| (column.label.clone(), code)));
        }
    }
}

/// A text that gives this event on the target, by name if that works.
fn spelling_on(target: &Target, event: &Event) -> Option<String> {
    let unlabelled = Event { label: None, ..event.clone() };
    let spellings = [event.full_name(), unlabelled.perf(Style::Raw), event.as_raw().perf(Style::Terms)];
    spellings.into_iter().find(|text| means(target, text, event))
}

fn means(target: &Target, text: &str, event: &Event) -> bool {
    let Meaning::Event { event: found, .. } = identify(target, text) else { return false };
    *found == *event && (found.scale, found.is_level) == (event.scale, event.is_level)
}
