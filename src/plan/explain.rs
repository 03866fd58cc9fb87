//! Says why a plan is as it is.

use super::conditions::Conditions;
use super::counters::Counters;
use super::group::{Group, LEADER_MODIFIERS, Member, Plan, is_software};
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
    let is_on_other_pmu = |event: &&Event| !is_software(&event.pmu) && event.pmu() != group.pmu();
    if let Some(other) = group.events.iter().find(is_on_other_pmu) {
        return Some(format!(
            "a group stays on one PMU, and this one has events of {} and {}",
            group.pmu(),
            other.pmu()
        ));
    }
    let (leader, members) = group.events.split_first()?;
    if let Some(member) = members.iter().find(|member| !member.modifiers.only(LEADER_MODIFIERS).is_empty()) {
        let member = member.full_name();
        return Some(format!("only a group's leader can be pinned or exclusive, and {member} is not first"));
    }
    let counters = counters?;
    let has_other_modes = |event: &Event| event.modifiers.only("ukh") != leader.modifiers.only("ukh");
    if let Some(slice) = members.iter().find(|member| counters.is_slice(member) && has_other_modes(member)) {
        return Some(format!("{} would count in the modes of its leader, {}", slice.full_name(), leader.full_name()));
    }
    shortage(group, counters)
}

/// What a group needs more of than the PMU has, if anything.
fn shortage(group: &Group, counters: &Counters) -> Option<String> {
    let demands = counters.demands(&group.events);
    let conflict = counters.scheduler.assign(&demands).err()?;
    let general = counters.general();
    // If it does not fit even with nothing pinned, the fault is in the group itself.
    let conflict_when_alone = Scheduler { general, pinned: Vec::new() }.assign(&demands).err();
    Some(match (conflict, conflict_when_alone) {
        (_, Some(Conflict::Counters(position))) => crowding(group, &demands, position, general),
        (_, Some(Conflict::Register(Claim { register, copies, .. }))) => {
            let rivals =
                events_where(group, &demands, |demand| demand.claims.iter().any(|claim| claim.register == register));
            let supply = match copies {
                _ if register == WIDEST_COPY => "only the first offcore register has their bits".to_owned(),
                1 => format!("{} has one {register} register", group.pmu()),
                _ => format!("{} has {copies} {register} registers", group.pmu()),
            };
            format!("{} need more different values than fit: {supply}", names(rivals))
        }
        (Conflict::Halved, _) | (_, Some(Conflict::Halved)) => {
            let (affected, half) = (names(events_where(group, &demands, |demand| demand.has_smt_erratum)), general / 2);
            format!(
                "with SMT on, an erratum of {affected} makes Linux use only {half} of the {general} general counters; \
                 the group would open and never run"
            )
        }
        (_, None) => {
            "the NMI watchdog or a pinned event holds a counter that it needs; the group would open and never run"
                .to_owned()
        }
    })
}

fn events_where<'a>(group: &'a Group, demands: &[Demand], test: impl Fn(&Demand) -> bool) -> Vec<&'a Event> {
    group.events.iter().zip(demands).filter(|(_, demand)| test(demand)).map(|(event, _)| event).collect()
}

/// Names the events that compete with the one that found no counter.
fn crowding(group: &Group, demands: &[Demand], position: usize, general: usize) -> String {
    let (unplaced, pmu) = (group.events[position].full_name(), group.pmu());
    let needed = demands[position].counters.unwrap_or_default();
    if needed.is_empty() {
        return format!("no counter of {pmu} can count {unplaced}");
    }
    let rivals =
        events_where(group, demands, |demand| demand.counters.is_some_and(|choices| choices.is_within(needed)));
    if rivals.len() <= needed.len() {
        return format!("{unplaced} can use only {needed}, and the others leave it none");
    }
    if needed.len() == general && needed.is_within(CounterSet::GENERAL) {
        return format!("{} of them need a general counter, and {pmu} has {general}", rivals.len());
    }
    let all = if rivals.len() == 2 { "both" } else { "all" };
    format!("{} {all} need {needed}", names(rivals))
}

/// The error for the user's group, with a split that works if there is one.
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

/// What made a packing need as many groups as it has. `distinct` has the bundles' events without their repeats.
pub(super) fn packing(
    pmu: &Pmu,
    counters: &Counters,
    bundles: &[Vec<Demand>],
    distinct: &[Demand],
    packing: &Packing,
) -> Vec<Diagnostic> {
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
        let fewer = if freed.fits(distinct) { 1 } else { pack(&freed, bundles).groups.len() };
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
    if bundles.iter().flatten().any(|demand| demand.has_smt_erratum) {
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
    // Where the watchdog takes no counter, SMT takes none either.
    if !things.is_empty() && target.cores()[0].architecture().watchdog_takes_counter() {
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

/// The kernel has constraints that are not the vendor's, and a few are looser.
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
