//! Says why a plan is as it is.

use super::conditions::Conditions;
use super::counters::Counters;
use super::group::{Group, Member, Plan, is_software};
use super::pack::{Packing, pack};
use super::rules::WIDEST_COPY;
use super::schedule::{Claim, Conflict, CounterSet, Demand, Scheduler, Seat};
use crate::diagnostic::{Code, Diagnostic, listed};
use crate::event::{Event, Style};
use crate::machine::{Pmu, Target};

const WATCHDOG_OFF: &str = "  sudo sysctl kernel.nmi_watchdog=0";

fn names<'a>(events: impl IntoIterator<Item = &'a Event>) -> String {
    listed(events.into_iter().map(Event::full_name), 6)
}

/// Why the kernel would refuse a group, or never run it.
pub(super) fn obstacle(group: &Group, counters: Option<&Counters>) -> Option<String> {
    if let Some(other) =
        group.events.iter().find(|event| !is_software(&event.pmu) && event.pmu.name() != group.pmu.name())
    {
        return Some(format!(
            "a group stays on one PMU, and this one has events of {} and {}",
            group.pmu.name(),
            other.pmu.name()
        ));
    }
    if let Some(member) = group.events.iter().skip(1).find(|event| !event.modifiers.only("De").is_empty()) {
        return Some(format!(
            "only a group's leader can be pinned or exclusive, and {} is not first",
            member.full_name()
        ));
    }
    let counters = counters?;
    let demands = counters.demands(&group.events);
    let those = |test: &dyn Fn(&Demand) -> bool| -> Vec<&Event> {
        group.events.iter().zip(&demands).filter(|(_, demand)| test(demand)).map(|(event, _)| event).collect()
    };
    let levels = |event: &Event| event.modifiers.only("ukh");
    if let Some(stray) = those(&Demand::is_slice).into_iter().find(|event| levels(event) != levels(&group.events[0])) {
        return Some(format!(
            "{} would count in the modes of its leader, {}",
            stray.full_name(),
            group.events[0].full_name()
        ));
    }
    let (pmu, general) = (group.pmu.name(), counters.general());
    let empty = Scheduler { general, pinned: Vec::new() };
    Some(match (counters.scheduler.assign(&demands).err()?, empty.assign(&demands).err()) {
        (_, Some(Conflict::Counters(position))) => crowding(group, &demands, position, general),
        (_, Some(Conflict::Register(Claim { register, copies, .. }))) => {
            let rivals = names(those(&|demand| demand.claims.iter().any(|claim| claim.register == register)));
            let held = match copies {
                _ if register == WIDEST_COPY => "only the first offcore register has their bits".to_owned(),
                1 => format!("{pmu} has one {register} register"),
                _ => format!("{pmu} has {copies} {register} registers"),
            };
            format!("{rivals} need more different values than fit: {held}")
        }
        (Conflict::Halved, _) | (_, Some(Conflict::Halved)) => format!(
            "with SMT on, an erratum of {} makes Linux use only {} of the {general} general counters; the group would open and never run",
            names(those(&|demand| demand.halves)),
            general / 2
        ),
        (_, None) => {
            "the NMI watchdog or a pinned event holds a counter that it needs; the group would open and never run"
                .to_owned()
        }
    })
}

/// Names the events that compete with the one that found no counter.
fn crowding(group: &Group, demands: &[Demand], position: usize, general: usize) -> String {
    let (loser, pmu) = (&group.events[position], group.pmu.name());
    let wanted = demands[position].counters.unwrap_or_default();
    let is_rival = |(_, demand): &(&Event, &Demand)| demand.counters.is_some_and(|own| own.is_within(wanted));
    let rivals: Vec<_> = group.events.iter().zip(demands).filter(is_rival).map(|(event, _)| event).collect();
    match rivals.len() {
        _ if wanted.is_empty() => format!("no counter of {pmu} can count {}", loser.full_name()),
        count if count <= wanted.len() => {
            format!("{} can use only {wanted}, and the others leave it none", loser.full_name())
        }
        count if wanted == CounterSet::general(general as u32) => {
            format!("{count} of them need a general counter, and {pmu} has {general}")
        }
        2 => format!("{} both need {wanted}", names(rivals)),
        _ => format!("{} all need {wanted}", names(rivals)),
    }
}

/// The error for the user's own group, with a split that works if there is one.
pub(super) fn refusal(group: &Group, reason: &str, split: &Plan) -> Diagnostic {
    let error = Diagnostic::error(
        Code::GroupDoesNotFit,
        format!("the group that {} leads cannot be scheduled: {reason}", group.events[0].full_name()),
    );
    if split.is_refused() {
        return error;
    }
    let argument = split.perf(Style::Raw);
    error.with_help(format!(
        "leave out the braces, or give perf this split:\n  -e {}",
        shlex::try_quote(&argument).unwrap_or_default()
    ))
}

pub(super) fn slots_leads(slots: &Member) -> Diagnostic {
    let what = if slots.input.is_some() { "moved to the front" } else { "added" };
    Diagnostic::note(
        Code::SlotsLeader,
        format!("slots is {what}: the top-down events are slices of it, and it must lead their group"),
    )
}

pub(super) fn unknown_counters(pmu: &Pmu) -> Diagnostic {
    let message = format!(
        "the counters of {} are not known, so each event has its own group and the kernel fits in what it can",
        pmu.name()
    );
    Diagnostic::note(Code::UnknownCounters, message)
}

/// What made a packing need as many groups as it has.
pub(super) fn packing(pmu: &Pmu, counters: &Counters, bundles: &[Vec<Demand>], packing: &Packing) -> Vec<Diagnostic> {
    let (mut notes, groups, pmu_name) = (Vec::new(), packing.groups.len(), pmu.name());
    if !packing.is_fewest {
        let message =
            format!("the search for fewer than {groups} groups on {pmu_name} was cut short, so some may exist");
        notes.push(Diagnostic::note(Code::SearchCutShort, message));
    }
    if groups < 2 {
        return notes;
    }
    if counters.has_watchdog {
        let freed = Scheduler { pinned: counters.scheduler.pinned[1..].to_vec(), ..counters.scheduler.clone() };
        let fewer = pack(&freed, bundles).groups.len();
        if fewer < groups {
            let message = format!(
                "the NMI watchdog holds a counter of {pmu_name}; without it the groups would be {fewer}, not {groups}"
            );
            notes.push(
                Diagnostic::note(Code::NmiWatchdog, message)
                    .with_help("turn it off while you measure:")
                    .with_help(WATCHDOG_OFF),
            );
        }
    }
    if bundles.iter().flatten().any(|demand| demand.halves) {
        let message = format!(
            "with SMT on, events 0xd0 to 0xd3 corrupt the sibling thread's counts, so Linux gives their groups only {} of the {} general counters",
            counters.general() / 2,
            counters.general()
        );
        notes.push(Diagnostic::note(Code::SmtErratum, message));
    }
    notes
}

/// What had to be assumed about the cores.
pub(super) fn assumptions(target: &Target, conditions: Conditions) -> Vec<Diagnostic> {
    let unknown = [
        conditions.smt_on(target).is_none().then_some(("SMT", "--smt off")),
        conditions.watchdog_on(target).is_none().then_some(("the NMI watchdog", "--watchdog off")),
    ];
    let (things, flags): (Vec<_>, Vec<_>) = unknown.into_iter().flatten().unzip();
    let mut notes = Vec::new();
    if !things.is_empty() {
        let message =
            format!("assuming that {} {} on", things.join(" and "), if things.len() > 1 { "are" } else { "is" });
        notes.push(
            Diagnostic::note(Code::Assumed, message)
                .with_help(format!("if not, give {}, or a snapshot with --host", flags.join(" or "))),
        );
    }
    if target.cpu_model().is_fallback() && conditions.counters.is_none() {
        let message = "this CPU's constraints are not known, so a group may still not fit";
        notes.push(Diagnostic::note(Code::UnknownCounters, message).with_help("`pmuevt check` tries a group"));
    }
    notes
}

/// The kernel goes by its own constraints, and a few of them are looser than the vendor's.
pub(super) fn table_disagrees(event: &Event, seat: Seat) -> Option<Diagnostic> {
    let Seat::General(counter) = seat else { return None };
    let text = event.entry?.counters();
    let allowed: Vec<u32> = text.split(',').map(|number| number.trim().parse().ok()).collect::<Option<_>>()?;
    // The tables are written for SMT on, so they leave out the upper four counters that a lone thread gets.
    let is_upper_counter = counter >= 4 && event.pmu.is_core() && allowed.contains(&3);
    if allowed.contains(&counter) || is_upper_counter {
        return None;
    }
    let message = format!(
        "the vendor's table allows only counter {text}, but Linux will put it on {counter}, where it may count wrongly"
    );
    let warning = Diagnostic::warning(Code::WrongCounter, message).within(event.full_name());
    Some(warning.with_help("Linux hands out counters in order, so change its place in the group"))
}
