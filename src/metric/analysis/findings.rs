//! What is wrong with the counts themselves, in plain words.

use std::cmp::Reverse;
use std::collections::{HashMap, HashSet};

use itertools::Itertools;

use super::rows::RowEvent;
use super::views::Analysis;
use crate::catalog::Generic;
use crate::diagnostic::{Code, Diagnostic, listed};
use crate::metric::event::{Privilege, caveats};
use crate::sample::{CountValue, EventCount};

/// An event that ran for less of the time than this is heavily multiplexed.
const HEAVY_PERCENT: f64 = 50.0;
/// A zero is odd beside a count this large, or after a run this long.
const BUSY_COUNT: f64 = 10_000.0;
const LONG_SECONDS: f64 = 0.1;
const MOST_LISTED: usize = 4;

impl Analysis<'_> {
    /// The findings on a whole run, the most severe first.
    pub(crate) fn findings(&self) -> Vec<Diagnostic> {
        let mut findings = Vec::new();
        findings.extend(self.unknown_events());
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
        let message = format!("{event} is another event than cache-misses: {difference}");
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
        let zeros = self.events_where(|reading, row| {
            let is_explained = explained.is_some() && row.generic == explained;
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
        let mut rows_of_event: HashMap<_, Vec<(&str, bool)>> = HashMap::new();
        for (reading, row) in self.rows.counted() {
            let (Some(event), Some(operand)) = (&row.event, row.operands.first()) else { continue };
            let key = (&reading.place, operand, event.pmu.name(), Privilege::of(event));
            rows_of_event.entry(key).or_default().push((&reading.event, row.is_uncore() && !event.pmu.is_one_box()));
        }
        let mut findings = Vec::new();
        for mut rows in rows_of_event.into_values().filter(|rows| rows.len() > 1).sorted() {
            let number = rows.len();
            rows.dedup();
            if let [(event, is_for_all_boxes)] = rows[..] {
                if is_for_all_boxes {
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
        let has_figures =
            self.whole_views().any(|view| self.set.figures().any(|(id, _)| view.evaluation.result(id).is_ok()));
        let has_core_events = self.rows.events.iter().any(|row| row.is_core());
        (has_figures && has_core_events).then(|| Diagnostic::note(Code::OneMode, message))
    }
}
