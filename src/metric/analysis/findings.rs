//! What is wrong with the counts themselves, in plain words.

use std::cmp::Reverse;
use std::collections::{BTreeSet, HashMap, HashSet};

use itertools::Itertools;

use super::missing::Given;
use super::rows::is_blind_zero;
use super::views::Analysis;
use crate::catalog::{Generic, MeaningKind, is_common_event};
use crate::diagnostic::{Code, Diagnostic, listed, merge_by_cause};
use crate::event::{Source, why_unsupported};
use crate::metric::caveats::caveats;
use crate::metric::figure::{Kind, OperandId};
use crate::order::Order;
use crate::record::{Column, CountedBy, Meaning, Row, State};
use crate::syntax::CORRECTED;

/// A zero is odd beside a count this large, or after a run this long.
const BUSY_COUNT: f64 = 10_000.0;
const LONG_SECONDS: f64 = 0.1;
/// Passes whose lengths differ by more than this factor did not do the same work in the same way.
const UNEVEN_FACTOR: f64 = 1.25;
pub(super) const MOST_LISTED: usize = 4;

impl Analysis<'_> {
    /// The findings on a whole run, the most severe first.
    pub(crate) fn findings(&self) -> Vec<Diagnostic> {
        let mut findings = Vec::new();
        findings.extend(self.rows.sample.run.failure_warning());
        findings.extend(self.wrong_codes());
        findings.extend(self.implausible_shares());
        findings.extend(self.past_ceilings());
        findings.extend(self.unclosed_level_one());
        findings.extend(self.unknown_events());
        findings.extend(self.miscounted_events());
        findings.extend(self.unsupported_events());
        findings.extend(self.uncounted_events());
        findings.extend(self.multiplexing());
        findings.extend(self.two_kinds_of_miss());
        findings.extend(self.suspicious_zeros());
        findings.extend(self.repeated_events());
        findings.extend(self.hybrid_scaling());
        findings.extend(self.uneven_passes());
        findings.extend(self.single_mode());
        findings.extend(self.kernel_only_events());
        findings.extend(self.limits_of_figures());
        findings.extend(self.nearest_roof());
        findings.extend(self.event_caveats());
        findings.order_by_key(|finding| Reverse(finding.severity()));
        findings
    }

    /// Those that can hold for a region although they do not for the whole run.
    pub(crate) fn findings_on_region(&self) -> Vec<Diagnostic> {
        let on_figures = [self.implausible_shares(), self.past_ceilings(), self.unclosed_level_one()];
        let on_counts = [self.uncounted_events(), self.multiplexing(), self.uneven_passes()];
        on_figures.into_iter().chain(on_counts).flatten().collect()
    }

    /// The events, each once, that have a row for which the test holds.
    fn events_where(&self, test: impl Fn(&Row, &Column) -> bool) -> Vec<&str> {
        let rows = self.rows.iter().filter(|(row, column)| test(row, column));
        rows.map(|(_, column)| column.label.as_str()).unique().collect()
    }

    /// The counts that were taken with a table's wrong code.
    fn wrong_codes(&self) -> Vec<Diagnostic> {
        let is_perfs = self.rows.sample.run.counted_by == Some(CountedBy::Perf);
        let mut findings = Vec::new();
        for (_, column) in self.rows.counted().unique_by(|(row, _)| row.column) {
            let Some(error) = &column.table_error else { continue };
            let message = match (is_perfs, column.is_miscounted()) {
                (true, true) => "perf has a wrong code for this name and counted something else, so no figure uses it",
                (true, false) => "recent versions of perf have a wrong code for this name, so the count is in doubt",
                (false, _) => {
                    "the file has no record of its run, and perf and the first pmuevt have a wrong code for this name, so no figure uses it"
                }
            };
            let help = format!(
                "{}. Count again with `pmuevt stat`, or give perf what `pmuevt encode --as terms` prints. If the right code was counted, add :{CORRECTED} to the name in the file.",
                error.reason
            );
            findings.push(Diagnostic::warning(Code::WrongInTable, message).with_help(help).about(&*column.label));
        }
        merge_by_cause(findings)
    }

    fn unknown_events(&self) -> Option<Diagnostic> {
        let unknown =
            self.events_where(|row, column| matches!(column.meaning, Meaning::Unknown) && row.amount().is_some());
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

    /// Generic events under whose names the kernel that counted them had another event.
    fn miscounted_events(&self) -> Vec<Diagnostic> {
        let warnings = self.rows.counted().filter_map(|(_, column)| {
            let Meaning::Unmapped(generic) = column.meaning else { return None };
            let cause = generic.meanings(self.target.cpu_model(), MeaningKind::Miscounted).next()?;
            let message = "an older kernel counted another event under that name, so no figure uses the count";
            Some(Diagnostic::warning(Code::OldKernel, message).with_help(cause).about(&*column.label))
        });
        merge_by_cause(warnings)
    }

    /// perf gives no cause for `<not supported>`. A session has given its own.
    fn unsupported_events(&self) -> Vec<Diagnostic> {
        if self.rows.sample.run.counted_by != Some(CountedBy::Perf) {
            return Vec::new();
        }
        let is_unsupported = |row: &Row| row.state == State::Unsupported;
        let has_core_counts = self.rows.iter().any(|(row, column)| column.is_core() && !is_unsupported(row));
        let (mut findings, mut unmapped) = (Vec::new(), Vec::new());
        for (_, column) in self.rows.iter().filter(|(row, column)| is_unsupported(row) && column.is_hardware()) {
            let missed = |generic: Generic| generic.meanings(self.target.cpu_model(), MeaningKind::Missed).next();
            let finding = match (column.event(), column.generic()) {
                (None, Some(generic)) if has_core_counts => {
                    unmapped.push(generic);
                    continue;
                }
                (_, Some(generic)) if has_core_counts && missed(generic).is_some() => {
                    let note =
                        Diagnostic::note(Code::OldKernel, "not supported, most likely because the kernel is old");
                    note.with_help(missed(generic).unwrap_or_default()).about(&*column.label)
                }
                _ if column.is_uncore() => Diagnostic::note(
                    Code::NotSupported,
                    "not supported: events outside the cores need perf's -a, and a virtual machine seldom has them",
                )
                .about(&*column.label),
                _ if has_core_counts => {
                    let message = "not supported, although the cores counted other events: the counts may come from another model, or from a virtual machine that hides this one";
                    Diagnostic::note(Code::NotSupported, message).about(&*column.label)
                }
                _ => {
                    let message = "not supported, as is every event of the cores: most likely this is a virtual machine that has no PMU";
                    Diagnostic::warning(Code::NoPmu, message)
                        .with_help("`pmuevt doctor` on that machine finds the cause")
                        .about(&*column.label)
                }
            };
            findings.push(finding);
        }
        if !unmapped.is_empty() {
            let unmapped: Vec<_> = unmapped.into_iter().unique().collect();
            findings.push(Diagnostic::note(Code::NotSupported, why_unsupported(&self.target.cores()[0], &unmapped)));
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
        let rows = self.rows.counted().unique_by(|(row, _)| row.column);
        caveats(self.target, rows.filter_map(|(_, column)| column.event()))
    }

    fn uncounted_events(&self) -> Option<Diagnostic> {
        let starved = self.events_where(|row, column| row.state == State::Starved && column.is_hardware());
        if starved.is_empty() {
            let is_idle = self.rows.iter().any(|(row, column)| row.state == State::Idle && column.is_core())
                && !self.rows.counted().any(|(_, column)| column.is_core());
            let message = "nothing was counted on the cores, because nothing that was watched ran";
            return is_idle.then(|| Diagnostic::note(Code::NotCounted, message));
        }
        let message =
            format!("{} never got a counter, so no figure that needs it is given", listed(&starved, MOST_LISTED));
        let help = "the run may be too short for every group to have a turn, or the NMI watchdog may hold a counter \
                    that a group needs; `pmuevt plan` gives groups that fit";
        Some(Diagnostic::warning(Code::NotCounted, message).with_help(help))
    }

    /// The text and the count of a generic event's largest row.
    fn largest_generic_count(&self, name: &str) -> Option<(&str, f64)> {
        let wanted = Generic::named(name);
        let rows = self.rows.iter().filter(|(_, column)| column.generic() == wanted);
        let counts = rows.filter_map(|(row, column)| Some((column.label.as_str(), row.amount()?)));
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
        let is_busy = self.rows.iter().any(|(row, column)| column.is_hardware() && row.amount() > Some(BUSY_COUNT));
        let is_long = self.rows.sample.elapsed > Some(LONG_SECONDS);
        if !is_busy && !is_long {
            return None;
        }
        let nonzero: HashSet<_> = self.events_where(|row, _| row.amount() > Some(0.0)).into_iter().collect();
        let explained = self.two_kinds_of_miss().and(Generic::named("LLC-load-misses"));
        let may_be_zero = self.operands_that_may_be_zero();
        let zeros = self.events_where(|row, column| {
            let is_explained = explained.is_some() && column.generic() == explained
                || self.rows.operands_of(row).iter().any(|operand| may_be_zero.contains(operand));
            let is_zero = row.amount() == Some(0.0) && !nonzero.contains(column.label.as_str());
            is_zero && column.is_hardware() && !is_explained && is_never_zero(column)
        });
        if zeros.is_empty() {
            return None;
        }
        let message = format!("suspicious zero: {} counted nothing at all", listed(&zeros, MOST_LISTED));
        let help = "a wrong code, an erratum, an empty channel and a hypervisor that hides the counter all give 0; \
                    `pmuevt check` tries an event on a known workload";
        Some(Diagnostic::warning(Code::SuspiciousZero, message).with_help(help))
    }

    /// One event in several rows, of which a figure takes one.
    fn repeated_events(&self) -> Vec<Diagnostic> {
        // Each row's text, and whether it is for an uncore PMU with all its boxes.
        let mut repeats: BTreeSet<Vec<(&str, bool)>> = BTreeSet::new();
        for place in self.rows.places() {
            let mut rows_of_event: HashMap<_, Vec<_>> = HashMap::new();
            for (_, column) in self.rows.in_place(place).filter(|(row, _)| row.amount().is_some()) {
                let (Some(event), Some(key)) = (column.event(), column.key()) else { continue };
                let rows = rows_of_event.entry(key).or_default();
                rows.push((column.label.as_str(), column.is_uncore() && !event.pmu.is_one_box()));
            }
            repeats.extend(rows_of_event.into_values().filter(|rows| rows.len() > 1));
        }
        let mut findings = Vec::new();
        for mut rows in repeats {
            let number = rows.len();
            rows.dedup();
            if let [(event, is_for_all_boxes)] = rows[..] {
                // perf repeats an event for each of its own metrics, but prints the boxes of one event side by side.
                let is_side_by_side = |pair: &[Row]| {
                    let label = &self.rows.sample.columns[pair[0].column].label;
                    label == event && (pair[0].column, &pair[0].place) == (pair[1].column, &pair[1].place)
                };
                if is_for_all_boxes && self.rows.sample.rows.windows(2).any(is_side_by_side) {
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
        // An event that had a counter whenever it was on its core type ran for its weight's share of the time.
        let weighed = self.rows.counted().filter(|(row, _)| row.weight < 1.0);
        let most_percent = weighed.filter_map(|(row, _)| Some(row.percent()? / row.weight)).reduce(f64::max)?;
        let message = "each core type's count is scaled up to the whole run, so adding them overstates; \
                       figures weigh each by the time spent on that type";
        let help = if most_percent < 99.0 { "the events took turns as well, so that time is an estimate" } else { "" };
        Some(Diagnostic::note(Code::HybridScaling, message).with_help(help))
    }

    fn uneven_passes(&self) -> Option<Diagnostic> {
        let (least, most) = self.rows.iter().filter_map(|(row, _)| row.seconds).minmax().into_option()?;
        let message = format!(
            "the passes took from {least:.3} to {most:.3} s, so a figure with counts from several of them is in doubt"
        );
        let help = "run the command once beforehand, if it is slower the first time";
        let is_uneven = most > UNEVEN_FACTOR * least && most > LONG_SECONDS;
        is_uneven.then(|| Diagnostic::warning(Code::UnevenPasses, message).with_help(help))
    }

    fn single_mode(&self) -> Option<Diagnostic> {
        let [modes] = self.chosen_modes[..] else { return None };
        let has_core_events = self.rows.iter().any(|(_, column)| column.is_core());
        let which = if has_core_events { "figures from the cores" } else { "figures from software events" };
        let has_figures = self.whole_views().filter(|view| view.modes == modes).any(|view| {
            self.shown.iter().any(|&id| view.evaluation.result(id).is_ok_and(|result| result.basis.has_modes))
        });
        (has_figures && !modes.is_empty())
            .then(|| Diagnostic::note(Code::OneMode, format!("the {which} are for {modes} mode only")))
    }

    fn kernel_only_events(&self) -> Option<Diagnostic> {
        let events = self.events_where(is_blind_zero);
        let message =
            format!("{} can happen only in kernel mode, which was not counted, so 0 says nothing", listed(&events, 4));
        (!events.is_empty()).then(|| Diagnostic::note(Code::KernelOnly, message))
    }
}

/// Whether any busy program causes the event, or no table has its code. For most events 0 is an ordinary count.
fn is_never_zero(column: &Column) -> bool {
    let Some(event) = column.event() else { return false };
    let is_common = |name: &str| is_common_event(event.pmu.model(), name);
    let entries = event.entries_with_code();
    // A counter mask or a filter can make any event rare.
    event.variant.is_empty() && is_common(&event.name)
        || entries.iter().any(|entry| is_common(entry.name()))
        || entries.is_empty() && event.source == Source::Raw
}
