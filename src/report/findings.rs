//! What is wrong with the counts themselves, in plain words.

use std::collections::{HashMap, HashSet};

use super::figures::Evaluation;
use super::row_event::RowEvent;
use crate::catalog::Generic;
use crate::diagnostic::{Code, Diagnostic, listed};
use crate::metric::{Modes, caveats};
use crate::perf_output::{CountValue, EventCount};

/// An event that ran for less of the time than this is heavily multiplexed.
const HEAVY_PERCENT: f64 = 50.0;
/// With a count this large beside it, a zero is odd.
const BUSY_COUNT: f64 = 10_000.0;
const MOST_LISTED: usize = 4;

impl Evaluation<'_> {
    /// The findings on a whole run. `asked` are the figures that the user named.
    pub(super) fn findings(&self, asked: &[usize]) -> Vec<Diagnostic> {
        let mut findings = self.unknown_events();
        findings.extend(self.uncounted());
        findings.extend(self.multiplexing());
        findings.extend(self.two_kinds_of_miss());
        findings.extend(self.zeros());
        findings.extend(self.repeats());
        findings.extend(self.core_types());
        findings.extend(self.one_mode());
        findings.extend(self.gaps(asked));
        findings.extend(self.event_caveats());
        findings.sort_by_key(|finding| std::cmp::Reverse(finding.severity()));
        findings
    }

    /// The events, each once, that have a row for which the test holds.
    fn events(&self, test: impl Fn(&EventCount, &RowEvent) -> bool) -> Vec<&str> {
        let rows = self.counts.rows().filter(|(reading, identity)| test(reading, identity));
        distinct(rows.map(|(reading, _)| reading.event.as_str()))
    }

    fn unknown_events(&self) -> Vec<Diagnostic> {
        let unknown = self.events(|reading, identity| identity.is_unknown() && reading.count.value().is_some());
        let message =
            format!("{} has no {}, so no figure uses that", self.target.cpu_model().title(), either(&unknown));
        let help = "if the counts come from another CPU, name it with --cpu";
        Vec::from_iter((!unknown.is_empty()).then(|| Diagnostic::note(Code::UnknownEvent, message).with_help(help)))
    }

    fn event_caveats(&self) -> Vec<Diagnostic> {
        let counted = self.counts.rows().filter(|(reading, _)| reading.count.value().is_some());
        let mut seen = HashSet::new();
        let firsts = counted.filter(|(reading, _)| seen.insert(&reading.event));
        caveats(self.target, firsts.filter_map(|(_, identity)| identity.encoding.as_ref()))
    }

    fn uncounted(&self) -> Option<Diagnostic> {
        // On a hybrid, a program need not visit every core type.
        let is_elsewhere =
            |identity: &RowEvent| identity.pmu().is_some_and(|pmu| self.residency.was_avoided(pmu, self.target));
        let counted: HashSet<_> = self.events(|reading, _| reading.count.value().is_some()).into_iter().collect();
        let starved = self.events(|reading, identity| {
            let ran_nowhere = !reading.is_idle() || !counted.contains(reading.event.as_str());
            reading.count == CountValue::NotCounted && ran_nowhere && !is_elsewhere(identity) && identity.is_hardware()
        });
        let slept = self
            .counts
            .rows()
            .all(|(reading, _)| reading.count != CountValue::NotCounted || reading.percent_running == Some(100.0));
        if slept
            && !starved.is_empty()
            && self.counts.rows().all(|(reading, identity)| !identity.is_core() || reading.count.value().is_none())
        {
            return Some(Diagnostic::note(
                Code::NotCounted,
                "nothing was counted on the cores, because nothing that was watched ran",
            ));
        }
        let message =
            format!("{} never got a counter, so no figure that needs it is given", listed(&starved, MOST_LISTED));
        let help = "the run may be too short for every group to have a turn, or the NMI watchdog may hold a counter \
                    that a group needs; `pmuevt plan` gives groups that fit";
        (!starved.is_empty()).then(|| Diagnostic::warning(Code::NotCounted, message).with_help(help))
    }

    fn weight(&self, identity: &RowEvent) -> f64 {
        identity.pmu().map_or(1.0, |pmu| self.residency.weight(pmu, self.target))
    }

    fn multiplexing(&self) -> Option<Diagnostic> {
        let percent = |reading: &EventCount, identity: &RowEvent| {
            let percent = reading.count.value().and(reading.percent_running)? / self.weight(identity);
            (percent < HEAVY_PERCENT).then_some(percent)
        };
        let least = self.counts.rows().filter_map(|(reading, identity)| percent(reading, identity)).reduce(f64::min)?;
        let events = self.events(|reading, identity| percent(reading, identity).is_some());
        let little = if events.len() > 1 { "as little as" } else { "only" };
        let message = format!(
            "heavy multiplexing: {} ran for {little} {least:.1}% of the time, and the rest is extrapolated",
            listed(&events, MOST_LISTED)
        );
        let help = "that is sound for a long and steady program; otherwise count fewer events in each run";
        Some(Diagnostic::warning(Code::Multiplexed, message).with_help(help))
    }

    fn generic(&self, name: &str) -> Option<(&EventCount, f64)> {
        let wanted = Generic::named(name);
        let rows = self.counts.rows().filter(|(_, identity)| identity.generic == wanted);
        rows.filter_map(|(reading, _)| Some((reading, reading.count.value()?))).max_by(|a, b| a.1.total_cmp(&b.1))
    }

    /// People expect `LLC-misses` and `cache-misses` to agree.
    fn two_kinds_of_miss(&self) -> Option<Diagnostic> {
        let ((loads, count), (_, all)) = (self.generic("LLC-load-misses")?, self.generic("cache-misses")?);
        let difference = match self.target.cpu_model().is_intel() {
            true => {
                "cache-misses counts every request that misses the last level, and LLC-misses is an offcore \
                     response event for demand loads alone"
            }
            false => "cache-misses counts the misses of a cache nearer to the core",
        };
        let message = format!("{} is another event than cache-misses: {difference}", loads.event);
        if count > 0.0 || all == 0.0 {
            return Some(Diagnostic::note(Code::DifferentEvents, message));
        }
        let help = "a true 0 is unlikely while cache-misses counts. On Sandy Bridge, kernels before July 2012 left \
                    the event's request mask empty; in a virtual machine, the offcore register may be hidden";
        let help = if self.target.cpu_model().is_intel() { help } else { "" };
        Some(Diagnostic::warning(Code::SuspiciousZero, message).with_help(help))
    }

    fn zeros(&self) -> Option<Diagnostic> {
        let is_above = |reading: &EventCount, least: f64| reading.count.value().is_some_and(|count| count > least);
        let mut hardware = self.counts.rows().filter(|(_, identity)| identity.is_hardware());
        let is_busy = hardware.any(|(reading, _)| is_above(reading, BUSY_COUNT));
        let is_long = self.counts.sample.elapsed.is_some_and(|seconds| seconds > 0.1);
        let nonzero: HashSet<_> = self.events(|reading, _| is_above(reading, 0.0)).into_iter().collect();
        let explained = self.two_kinds_of_miss().and(Generic::named("LLC-load-misses"));
        let zeros = self.events(|reading, identity| {
            let is_explained = explained.is_some() && identity.generic == explained;
            let is_zero = reading.count == CountValue::Counted(0.0) && !nonzero.contains(reading.event.as_str());
            is_zero && identity.is_hardware() && !is_explained
        });
        let message = format!("suspicious zero: {} counted nothing at all", listed(&zeros, MOST_LISTED));
        let help = "the program may never cause it, but a wrong code, an erratum, an empty channel and a hypervisor \
                    that hides the counter give 0 too; `pmuevt check` tries an event on a known workload";
        (!zeros.is_empty() && (is_busy || is_long))
            .then(|| Diagnostic::warning(Code::SuspiciousZero, message).with_help(help))
    }

    /// One event in several rows, of which a figure takes one.
    fn repeats(&self) -> Vec<Diagnostic> {
        let mut rows: HashMap<_, Vec<(&str, bool)>> = HashMap::new();
        let counted = self.counts.rows().filter(|(reading, _)| reading.count.value().is_some());
        for (reading, identity) in counted {
            let Some((encoding, operand)) = identity.encoding.as_ref().zip(identity.operands.first()) else { continue };
            let key = (&reading.place, operand, encoding.pmu.name(), Modes::of(encoding));
            rows.entry(key).or_default().push((&reading.event, identity.is_uncore() && !encoding.pmu.is_one_box()));
        }
        let repeated = rows.into_values().filter(|rows| rows.len() > 1).filter_map(|mut rows| {
            let number = rows.len();
            rows.dedup();
            match rows[..] {
                [(event, true)] => Some(
                    Diagnostic::warning(
                        Code::RepeatedEvent,
                        format!("{event} has {number} rows, and figures use only one"),
                    )
                    .with_help("if each row is one box, they are too low: run perf without --no-merge"),
                ),
                [_] => None,
                _ => {
                    let events = listed(rows.iter().map(|(event, _)| event), MOST_LISTED);
                    Some(Diagnostic::note(
                        Code::SameEvent,
                        format!("{events} are the same event, which figures count once"),
                    ))
                }
            }
        });
        let mut findings: Vec<_> = repeated.collect();
        findings.sort_by(|a, b| a.message().cmp(b.message()));
        findings
    }

    fn core_types(&self) -> Option<Diagnostic> {
        let message = "each core type's count is scaled up to the whole run, so adding them overstates; \
                       figures weigh each by the time spent on that type";
        let guess = "the events were multiplexed as well, so that time is only estimated";
        self.residency.is_split.then(|| match self.residency.total_percent() < 99.0 {
            true => Diagnostic::warning(Code::HybridScaling, message).with_help(guess),
            false => Diagnostic::note(Code::HybridScaling, message),
        })
    }

    fn one_mode(&self) -> Option<Diagnostic> {
        let [modes] = self.counts.modes()[..] else { return None };
        let has_figures = self.wholes().any(|view| view.values.iter().any(Result::is_ok));
        let message = format!("the figures from the cores are for {} mode only", modes.label()?);
        (has_figures && self.counts.rows().any(|(_, identity)| identity.is_core()))
            .then(|| Diagnostic::note(Code::OneMode, message))
    }
}

/// Each name once, in order.
pub(super) fn distinct<'a>(names: impl Iterator<Item = &'a str>) -> Vec<&'a str> {
    let mut seen = HashSet::new();
    names.filter(|name| seen.insert(*name)).collect()
}

/// `event a` or `events a and b`.
fn either(events: &[&str]) -> String {
    format!("{} {}", if events.len() == 1 { "event" } else { "events" }, listed(events, MOST_LISTED))
}
