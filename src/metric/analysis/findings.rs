//! What is wrong with the counts themselves, in plain words.

use std::cmp::Reverse;
use std::collections::{BTreeSet, HashMap, HashSet};

use itertools::Itertools;

use super::missing::Given;
use super::rows::RowEvent;
use super::views::Analysis;
use crate::catalog::Generic;
use crate::diagnostic::{Code, Diagnostic, listed, merge_by_cause};
use crate::event::why_unsupported;
use crate::metric::event::{Privilege, caveats};
use crate::metric::figure::{Kind, OperandId};
use crate::sample::{CountValue, EventCount};

/// An event that ran for less of the time than this is heavily multiplexed. Two groups that take turns are not.
const HEAVY_PERCENT: f64 = 45.0;
/// A zero is odd beside a count this large, or after a run this long.
const BUSY_COUNT: f64 = 10_000.0;
const LONG_SECONDS: f64 = 0.1;
const MOST_LISTED: usize = 4;

impl Analysis<'_> {
    /// The findings on a whole run, the most severe first.
    pub(crate) fn findings(&self) -> Vec<Diagnostic> {
        let mut findings = Vec::new();
        findings.extend(self.implausible_shares());
        findings.extend(self.past_ceilings());
        findings.extend(self.unclosed_level_one());
        findings.extend(self.unknown_events());
        findings.extend(self.unsupported_events());
        findings.extend(self.uncounted_events());
        findings.extend(self.multiplexing());
        findings.extend(self.two_kinds_of_miss());
        findings.extend(self.suspicious_zeros());
        findings.extend(self.repeated_events());
        findings.extend(self.hybrid_scaling());
        findings.extend(self.single_privilege());
        findings.extend(self.limits_of_figures());
        findings.extend(self.event_caveats());
        findings.sort_by_key(|finding| Reverse(finding.severity()));
        findings
    }

    /// The events, each once, that have a row for which the test holds.
    fn events_where(&self, test: impl Fn(&EventCount, &RowEvent) -> bool) -> Vec<&str> {
        let rows = self.rows.iter().filter(|(reading, row)| test(reading, row));
        rows.map(|(reading, _)| reading.event.as_str()).unique().collect()
    }

    fn unknown_events(&self) -> Option<Diagnostic> {
        let unknown = self.events_where(|reading, row| row.is_unknown() && reading.count.value().is_some());
        let noun = match unknown.len() {
            0 => return None,
            1 => "event",
            _ => "events",
        };
        let (title, unknown) = (self.target.cpu_model().title(), listed(unknown, MOST_LISTED));
        let message = format!("{title} has no {noun} {unknown}, so no figure uses that");
        let help = "if the counts come from another CPU, name it with --cpu";
        Some(Diagnostic::note(Code::UnknownEvent, message).with_help(help))
    }

    /// perf gives no cause for `<not supported>`. A session has given its own.
    fn unsupported_events(&self) -> Vec<Diagnostic> {
        if !self.rows.sample.is_from_perf {
            return Vec::new();
        }
        let is_unsupported = |reading: &EventCount| reading.count == CountValue::NotSupported;
        let has_core_counts = self.rows.iter().any(|(reading, row)| row.is_core() && !is_unsupported(reading));
        let mut findings = Vec::new();
        for (reading, row) in self.rows.iter().filter(|(reading, row)| is_unsupported(reading) && row.is_hardware()) {
            let finding = match (&row.event, row.generic) {
                (None, Some(generic)) if has_core_counts => {
                    Diagnostic::note(Code::NotSupported, why_unsupported(&self.target.cores()[0], generic))
                }
                _ if row.is_uncore() => Diagnostic::note(
                    Code::NotSupported,
                    "not supported: events outside the cores need perf's -a, and a virtual machine seldom has them",
                )
                .about(&*reading.event),
                _ if has_core_counts => {
                    let message = "not supported, although the cores counted other events: the counts may come from another model, or from a virtual machine that hides this one";
                    Diagnostic::note(Code::NotSupported, message).about(&*reading.event)
                }
                _ => {
                    let message = "not supported, as is every event of the cores: most likely this is a virtual machine that has no PMU";
                    Diagnostic::warning(Code::NoPmu, message)
                        .with_help("`pmuevt doctor` on that machine finds the cause")
                        .about(&*reading.event)
                }
            };
            findings.push(finding);
        }
        merge_by_cause(findings)
    }

    /// The operands of which 0 is an ordinary count: terms of a sum that is not 0, such as a channel that has no
    /// memory, and the causes that top-down tells apart.
    fn operands_that_may_be_zero(&self) -> HashSet<OperandId> {
        let given = self.whole_views().flat_map(|view| self.given(view));
        let is_sum = |given: &Given| matches!(given.figure.kind, Kind::Bytes | Kind::Events) && given.number > 0.0;
        let is_deep_node = |given: &Given| given.figure.node.as_ref().is_some_and(|node| node.level > 1);
        given.filter(|given| is_sum(given) || is_deep_node(given)).flat_map(|given| given.formula.operands()).collect()
    }

    fn event_caveats(&self) -> Vec<Diagnostic> {
        let rows = self.rows.counted().unique_by(|(reading, _)| &reading.event);
        caveats(self.target, rows.filter_map(|(_, row)| row.event.as_ref()))
    }

    fn uncounted_events(&self) -> Option<Diagnostic> {
        let counted: HashSet<_> = self.rows.counted().map(|(reading, _)| reading.event.as_str()).collect();
        let starved = self.events_where(|reading, row| {
            // A program need not visit every CPU, nor every core type of a hybrid.
            let ran_elsewhere = reading.is_idle() && counted.contains(reading.event.as_str())
                || row.pmu().is_some_and(|pmu| self.residency.was_avoided(pmu));
            reading.count == CountValue::NotCounted && row.is_hardware() && !ran_elsewhere
        });
        if starved.is_empty() {
            return None;
        }
        let has_waited =
            |reading: &EventCount| reading.count == CountValue::NotCounted && reading.percent_running != Some(100.0);
        if !self.rows.iter().any(|(reading, _)| has_waited(reading))
            && !self.rows.counted().any(|(_, row)| row.is_core())
        {
            let message = "nothing was counted on the cores, because nothing that was watched ran";
            return Some(Diagnostic::note(Code::NotCounted, message));
        }
        let message =
            format!("{} never got a counter, so no figure that needs it is given", listed(&starved, MOST_LISTED));
        let help = "the run may be too short for every group to have a turn, or the NMI watchdog may hold a counter \
                    that a group needs; `pmuevt plan` gives groups that fit";
        Some(Diagnostic::warning(Code::NotCounted, message).with_help(help))
    }

    fn multiplexing(&self) -> Option<Diagnostic> {
        let mut least = HEAVY_PERCENT;
        let mut events = Vec::new();
        for (reading, row) in self.rows.counted() {
            let Some(percent) = reading.percent_running else { continue };
            // Time spent on another core type is not multiplexing.
            let percent = percent / row.pmu().map_or(1.0, |pmu| self.residency.weight(pmu));
            if percent < HEAVY_PERCENT {
                least = least.min(percent);
                events.push(&reading.event);
            }
        }
        let events: Vec<_> = events.into_iter().unique().collect();
        let how_little = match events.len() {
            0 => return None,
            1 => "only",
            _ => "as little as",
        };
        let message = format!(
            "heavy multiplexing: {} ran for {how_little} {least:.1}% of the time, and the rest is extrapolated",
            listed(&events, MOST_LISTED)
        );
        let help = "that is sound for a long and steady program; otherwise count fewer events in each run";
        Some(Diagnostic::warning(Code::Multiplexed, message).with_help(help))
    }

    /// The text and the count of a generic event's largest row.
    fn largest_generic_count(&self, name: &str) -> Option<(&str, f64)> {
        let wanted = Generic::named(name);
        let rows = self.rows.iter().filter(|(_, row)| row.generic == wanted);
        let counts = rows.filter_map(|(reading, _)| Some((reading.event.as_str(), reading.count.value()?)));
        counts.max_by(|(_, a), (_, b)| a.total_cmp(b))
    }

    /// People expect `LLC-misses` and `cache-misses` to agree.
    fn two_kinds_of_miss(&self) -> Option<Diagnostic> {
        let (event, load_misses) = self.largest_generic_count("LLC-load-misses")?;
        let (_, all_misses) = self.largest_generic_count("cache-misses")?;
        let (difference, why_zero) = if self.target.cpu_model().is_intel() {
            (
                "cache-misses counts every request that misses the last level, and LLC-misses is an offcore \
                 response event for demand loads alone",
                "a true 0 is unlikely while cache-misses counts. On Sandy Bridge, kernels before July 2012 left \
                 the event's request mask empty; in a virtual machine, the offcore register may be hidden",
            )
        } else {
            ("cache-misses counts the misses of a cache nearer to the core", "")
        };
        let message = format!("{event} is not the same event as cache-misses: {difference}");
        if load_misses > 0.0 || all_misses == 0.0 {
            return Some(Diagnostic::note(Code::DifferentEvents, message));
        }
        Some(Diagnostic::warning(Code::SuspiciousZero, message).with_help(why_zero))
    }

    fn suspicious_zeros(&self) -> Option<Diagnostic> {
        let is_busy =
            self.rows.iter().any(|(reading, row)| row.is_hardware() && reading.count.value() > Some(BUSY_COUNT));
        let is_long = self.rows.sample.elapsed > Some(LONG_SECONDS);
        if !is_busy && !is_long {
            return None;
        }
        let nonzero: HashSet<_> =
            self.events_where(|reading, _| reading.count.value() > Some(0.0)).into_iter().collect();
        let explained = self.two_kinds_of_miss().and(Generic::named("LLC-load-misses"));
        let may_be_zero = self.operands_that_may_be_zero();
        let zeros = self.events_where(|reading, row| {
            let is_explained = explained.is_some() && row.generic == explained
                || row.operands.iter().any(|operand| may_be_zero.contains(operand));
            let is_zero = reading.count == CountValue::Counted(0.0) && !nonzero.contains(reading.event.as_str());
            is_zero && row.is_hardware() && !is_explained
        });
        if zeros.is_empty() {
            return None;
        }
        let message = format!("suspicious zero: {} counted nothing at all", listed(&zeros, MOST_LISTED));
        let help = "the program may never cause it, but a wrong code, an erratum, an empty channel and a hypervisor \
                    that hides the counter give 0 too; `pmuevt check` tries an event on a known workload";
        Some(Diagnostic::warning(Code::SuspiciousZero, message).with_help(help))
    }

    /// One event in several rows, of which a figure takes one.
    fn repeated_events(&self) -> Vec<Diagnostic> {
        // Each row's text, and whether it is for an uncore PMU with all its boxes.
        let mut repeats: BTreeSet<Vec<(&str, bool)>> = BTreeSet::new();
        for place in self.rows.places() {
            let mut rows_of_event: HashMap<_, Vec<_>> = HashMap::new();
            for (reading, row) in self.rows.in_place(place).filter(|(reading, _)| reading.count.value().is_some()) {
                let (Some(event), Some(operand)) = (&row.event, row.operands.first()) else { continue };
                let rows = rows_of_event.entry((operand, event.pmu.name(), Privilege::of(event))).or_default();
                rows.push((reading.event.as_str(), row.is_uncore() && !event.pmu.is_one_box()));
            }
            repeats.extend(rows_of_event.into_values().filter(|rows| rows.len() > 1));
        }
        let mut findings = Vec::new();
        for mut rows in repeats {
            let number = rows.len();
            rows.dedup();
            if let [(event, is_for_all_boxes)] = rows[..] {
                // perf repeats an event for each of its own metrics, but prints the boxes of one event side by side.
                let is_side_by_side = |pair: &[EventCount]| {
                    pair[0].event == event && pair[1].event == event && pair[0].place == pair[1].place
                };
                if is_for_all_boxes && self.rows.sample.readings.windows(2).any(is_side_by_side) {
                    let message = format!("{event} has {number} rows, and figures use only one");
                    let help = "if each row is one box, they are too low: run perf without --no-merge";
                    findings.push(Diagnostic::warning(Code::RepeatedEvent, message).with_help(help));
                }
            } else {
                let events = listed(rows.iter().map(|(event, _)| event), MOST_LISTED);
                let message = format!("{events} are the same event, which figures count once");
                findings.push(Diagnostic::note(Code::SameEvent, message));
            }
        }
        findings
    }

    fn hybrid_scaling(&self) -> Option<Diagnostic> {
        if !self.residency.is_overscaled {
            return None;
        }
        let message = "each core type's count is scaled up to the whole run, so adding them overstates; \
                       figures weigh each by the time spent on that type";
        if self.residency.total_percent() >= 99.0 {
            return Some(Diagnostic::note(Code::HybridScaling, message));
        }
        let help = "the events were multiplexed as well, so that time is only estimated";
        Some(Diagnostic::warning(Code::HybridScaling, message).with_help(help))
    }

    fn single_privilege(&self) -> Option<Diagnostic> {
        let [privilege] = self.rows.privileges()[..] else { return None };
        let message = format!("the figures from the cores are for {} mode only", privilege.label()?);
        let has_figures = self.whole_views().any(|view| self.given(view).next().is_some());
        let has_core_events = self.rows.events.iter().any(|row| row.is_core());
        (has_figures && has_core_events).then(|| Diagnostic::note(Code::OneMode, message))
    }
}
