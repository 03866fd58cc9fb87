//! Holds a comparison against limits. It passes only what it has been able to judge.

use itertools::Itertools;

use super::compare::{Change, Comparison, Unlike};
use super::limit::{Direction, Limit};
use super::side::{Measured, Subject};
use crate::diagnostic::{Code, Diagnostic, did_you_mean, listed};
use crate::event::Modes;
use crate::perf_output::identify;
use crate::record::{Meaning, Place};

/// In percent. A change that equals its limit must not pass it by an error of rounding.
const ROUNDING: f64 = 1e-9;

impl Comparison {
    /// Holds the changes against limits, as a CI job does. If all pass, it gives a note or a warning on each.
    ///
    /// A limit holds for the whole run, and for each cgroup and region. On a hybrid it holds for the total, or for each
    /// core type if the figure is a ratio. A change passes if it is within its limit, or within the spread of the runs.
    ///
    /// ```
    /// use pmuevt::{Direction, Limit, Target};
    ///
    /// let comparison = Target::for_cpu("skx")?.compare("1,000 cycles".as_bytes(), "1,030 cycles".as_bytes())?;
    /// assert!(comparison.gate(&Limit::parse("cycles=5%", Direction::Above)?).is_ok());
    /// let failure = comparison.gate(&Limit::parse("cycles=2%", Direction::Above)?).unwrap_err();
    /// assert_eq!(failure.code(), "past-limit");
    /// # Ok::<(), pmuevt::Diagnostic>(())
    /// ```
    ///
    /// # Errors
    /// `past-limit`, or `cannot-judge` if a side lacks the number or the two are [`Unlike`](crate::Unlike). What was
    /// found for the other limits is [related](Diagnostic::related) to the first error.
    pub fn gate(&self, limits: &[Limit]) -> Result<Vec<Diagnostic>, Diagnostic> {
        Diagnostic::unless_error(limits.iter().flat_map(|limit| self.verdicts(limit)).collect())
    }

    fn verdicts(&self, limit: &Limit) -> Vec<Diagnostic> {
        let is_meant = self.meaning_of(limit);
        let changes = self.changes().filter(|change| is_meant(&change.first));
        let mut verdicts =
            changes.map(|change| self.dead_counter(change).unwrap_or_else(|| verdict(change, limit))).collect_vec();
        let has_changes = !verdicts.is_empty();
        for (numbers, run) in self.unmatched.iter().zip(["first", "second"]) {
            for number in numbers.iter().filter(|number| is_meant(number)) {
                let message = format!("cannot judge {}: only the {run} run has it", number.title());
                // Cgroups and regions come and go, and a program need not visit every core type.
                let is_optional = *number.place != Place::default() || number.subject.core_type().is_some();
                verdicts.push(if is_optional && has_changes {
                    Diagnostic::warning(Code::CannotJudge, message)
                } else {
                    Diagnostic::error(Code::CannotJudge, message)
                });
            }
        }
        if verdicts.is_empty() {
            verdicts.push(self.not_measured(limit));
        }
        verdicts
    }

    /// Some hypervisors offer counters that stay at 0, and a gate on those would pass for ever.
    fn dead_counter(&self, change: &Change) -> Option<Diagnostic> {
        let is_never_zero = |name| self.event_named(name).is_some_and(|(subject, _)| subject == change.first.subject);
        let is_whole_run = *change.first.place == Place::default();
        let has_zero = change.before == 0.0 || change.after == 0.0;
        (is_whole_run && has_zero && ["instructions", "cycles"].into_iter().any(is_never_zero)).then(|| {
            let message =
                format!("cannot judge {}: a run counted none at all, so its counter did not work", change.name);
            Diagnostic::error(Code::CannotJudge, message).with_help("`pmuevt doctor` on that machine finds the cause")
        })
    }

    fn event_named(&self, name: &str) -> Option<(Subject, Modes)> {
        let Meaning::Event { key, merges_core_types, .. } = identify(&self.target, name) else { return None };
        let subject = if merges_core_types { Subject::AllCoreTypes(key.code) } else { Subject::Event(key.code) };
        Some((subject, key.modes.unwrap_or_default()))
    }

    /// The numbers of the first run, and those that only the second has.
    fn numbers(&self) -> impl Iterator<Item = &Measured> + Clone {
        self.figures.iter().chain(&self.counts).map(|change| &change.first).chain(self.unmatched.iter().flatten())
    }

    /// Tells the numbers that a limit is for.
    fn meaning_of(&self, limit: &Limit) -> impl Fn(&Measured) -> bool {
        let named = self.numbers().filter(|number| number.name.eq_ignore_ascii_case(&limit.name));
        let mut subjects = named.map(|number| number.subject.clone()).unique().collect_vec();
        // Which core types a program visits is chance, so a figure that has a total is judged by that alone.
        let is_total = |subject: &Subject| matches!(subject, Subject::Figure { core_type: None, .. });
        if limit.scope.is_none() && subjects.iter().any(is_total) {
            subjects.retain(|subject| subject.core_type().is_none());
        }
        let (event, modes) = self.event_named(&limit.name).unzip();
        let modes = modes.unwrap_or(Modes::ALL);
        subjects.extend(event);
        // For an ordinary user, `instructions` is counted as `instructions:u`. So a name without modes takes any, unless
        // a run has it in all modes.
        let has_all_modes = self.numbers().any(|number| subjects.contains(&number.subject) && number.modes == modes);
        let takes_any_modes = modes == Modes::ALL && !has_all_modes;
        move |number| {
            let is_in_scope = match &limit.scope {
                Some(scope) => number.scope.as_ref().is_some_and(|label| is_scope(label, scope)),
                None => !number.place.is_part(),
            };
            is_in_scope && subjects.contains(&number.subject) && (takes_any_modes || number.modes == modes)
        }
    }

    fn not_measured(&self, limit: &Limit) -> Diagnostic {
        let in_scope = limit.scope.as_ref().map(|scope| format!(" in {scope}")).unwrap_or_default();
        let message = format!("cannot judge {}{in_scope}: neither run has a number for it", limit.name);
        let names = self.changes().map(|change| change.name.as_str()).unique().collect_vec();
        let others = names.iter().copied().filter(|name| !name.eq_ignore_ascii_case(&limit.name));
        let in_both = if names.is_empty() { String::new() } else { format!("both runs have {}", listed(&names, 8)) };
        Diagnostic::error(Code::CannotJudge, message).with_help(did_you_mean(&limit.name, others)).with_help(in_both)
    }
}

/// A label such as `region=solve` may be given without its kind.
fn is_scope(label: &str, typed: &str) -> bool {
    label == typed || label.split_once('=').is_some_and(|(kind, name)| name == typed && !kind.contains(' '))
}

fn verdict(change: &Change, limit: &Limit) -> Diagnostic {
    let title = change.first.title();
    if let Some(reason) = change.unlike {
        let article = if reason == Unlike::Failed { "" } else { "the " };
        return Diagnostic::error(Code::CannotJudge, format!("cannot judge {title}, since {article}{reason}"));
    }
    // Any change from 0 is past every percentage.
    let percent = 100.0 * change.change.unwrap_or(f64::INFINITY.copysign(change.after));
    let (towards_limit, sign) = match limit.direction {
        Direction::Above => (percent, '+'),
        Direction::Below => (-percent, '-'),
    };
    let how_far = if percent.is_finite() { format!("by {percent:+.2}%") } else { "from 0".to_owned() };
    let (moved, of_limit) = (format!("{title} changed {how_far}"), format!("the limit of {sign}{}%", limit.percent));
    if towards_limit <= limit.percent + ROUNDING {
        Diagnostic::note(Code::WithinLimit, format!("{moved}, which is within {of_limit}"))
    } else if change.within_spread == Some(true) {
        let message = format!("{moved}, which is past {of_limit} but within the spread of the runs, so it passes");
        Diagnostic::warning(Code::WithinSpread, message)
            .with_help("more runs, with -r, can tell a smaller change from noise")
    } else {
        Diagnostic::error(Code::PastLimit, format!("{moved}, which is past {of_limit}"))
    }
}
