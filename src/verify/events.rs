//! Finds out what any event responds to, and tests it where its meaning is known.

use itertools::Itertools;

use super::answers::{Answer, EVENTS, answers_for};
use super::catalogue::{Access, Kind, Workload};
use super::counters::Counters;
use super::figures::{Bench, refused};
use super::judge::{Question, conclude, examine};
use super::rig::Done;
use super::verdict::{Response, Trust, Verified};
use crate::diagnostic::{Code, Diagnostic, either, merge_by_cause};
use crate::event::Event;
use crate::metric::caveats;
use crate::order::{Order, Ordered};
use crate::record::Sample;

const RUNS: usize = 3;
/// A count of less than this for each operation is taken for none. A prefetcher lets some loads miss, for one.
const LEAST_RESPONSE: f64 = 0.1;
/// Counts for each operation are taken for the same if they differ by less than this share.
const SAME_RESPONSE: f64 = 0.1;
/// A count is taken to follow time if its rate varies by less than this factor.
const STEADY_RATE: f64 = 1.6;
/// What an event may count on every workload alike: a fact of the answers, and its words.
const TOTALS: [(&str, &str); 5] = [
    ("instructions", "instruction"),
    ("branches", "branch"),
    ("loads", "load"),
    ("stores", "store"),
    ("flops", "floating-point operation"),
];

/// The median run of one workload.
#[derive(Clone, Copy)]
pub(super) struct Observed {
    pub workload: &'static Workload,
    pub done: Done,
    pub count: f64,
}

impl Observed {
    fn for_each_operation(&self) -> f64 {
        self.count / self.done.work.operations as f64
    }
}

impl Bench<'_> {
    pub(super) fn verify_event(&mut self, event: &Event) -> Result<Verified, Diagnostic> {
        let alone = Event { group: None, ..event.clone() };
        let mut counters = Counters::open(self.host, &[alone], &[])?;
        let core_type = self.core_type().filter(|_| event.pmu.is_core());
        if let Some(cause) = counters.refusals[0].take() {
            return Ok(Verified { core_type, ..refused(event.full_name(), cause.about(event.full_name())) });
        }
        let read = |sample: &Sample| vec![sample.rows[0].amount().map(|amount| amount / event.scale())];
        let question = Question { columns: vec![0], answers: self.answers_of(event) };
        let trials = examine(&mut self.rig, &mut counters, self.watch, std::slice::from_ref(&question), &read);
        let mut verified = conclude(event.full_name(), &question, trials.concat());
        if question.answers.is_empty() {
            verified.reason = Some("we do not know what it should count".to_owned());
        }
        if verified.verdict == Trust::Wrong {
            verified.diagnostics = caveats(&self.host.target, [event]);
        }

        let mut observed = Vec::new();
        let mut skipped = Vec::new();
        // Page faults are the kernel's work, which the cores do not count in user mode.
        let is_telling = |workload: &&Workload| {
            !workload.operation.is_empty() && (workload.kind != Kind::FreshPages || event.pmu.is_software())
        };
        for workload in Workload::all().iter().filter(is_telling) {
            let mut run = || {
                self.watch.go_on()?;
                let counted = counters.count(&mut self.rig, workload.kind, &[0])?;
                Ok(Observed { workload, done: counted.done, count: read(&counted.sample)[0].unwrap_or(0.0) })
            };
            let (mut runs, reasons): (Vec<_>, Vec<String>) = (0..RUNS).map(|_| run()).partition_result();
            runs.order_by(|a, b| a.count.total_cmp(&b.count));
            match runs.get(runs.len().saturating_sub(1) / 2) {
                Some(&median) => observed.push(median),
                None => skipped.push(Diagnostic::note(Code::NotCounted, &reasons[0]).about(&*workload.name)),
            }
        }
        verified.diagnostics.extend(merge_by_cause(skipped));
        let response = |seen: &Observed| Response {
            workload: &seen.workload.name,
            operation: &seen.workload.operation,
            count: seen.for_each_operation(),
        };
        // A sentence from some of the workloads would deny what the others might have shown.
        let summary = self.watch.go_on().ok().and_then(|()| summary(&observed));
        Ok(Verified { core_type, summary, responses: observed.iter().map(response).collect(), ..verified })
    }

    /// An event's meaning goes by its code, so every spelling has it. Its own name is tried first.
    fn answers_of(&self, event: &Event) -> Vec<(&'static Workload, &'static Answer)> {
        if event.modifiers.exclude_user() {
            return Vec::new();
        }
        let mut names = event.entries_with_code().into_iter().map(|entry| entry.name().to_owned()).collect_vec();
        names.order_by_key(|name| !name.eq_ignore_ascii_case(&event.name));
        let is_plain = |name: &String| {
            self.host
                .target
                .encode(name)
                .is_ok_and(|plain| plain.events().iter().any(|other| other.has_same_code(event)))
        };
        names.extend(event.generic.map(|generic| generic.name()).filter(is_plain));
        if event.pmu.is_software() {
            names.push(event.name.to_string());
        }
        let answers = names.iter().map(|name| answers_for(EVENTS, name, self.core.model()));
        answers.into_iter().find(|answers| !answers.is_empty()).unwrap_or_default()
    }
}

/// Such as `counts 1.00 for each load that DRAM serves, and nothing for prefetches or stores`.
pub(super) fn summary(observed: &[Observed]) -> Option<String> {
    if observed.is_empty() {
        return None;
    }
    for (fact, words) in TOTALS {
        if let Some(factor) = factor_of(observed, fact) {
            return Some(format!("counts {factor:.2} for each {words}"));
        }
    }
    let rates =
        observed.iter().map(|seen| seen.count / seen.done.seconds / 1e9).ordered_by(f64::total_cmp).collect_vec();
    // A few workloads spend their time in the kernel, or lower the clock.
    let [low, median, high] = [1, 5, 9].map(|tenth| rates[rates.len() * tenth / 10]);
    if low > 0.0 && high <= STEADY_RATE * low {
        return Some(format!("counts with time, {median:.2} for each nanosecond, whatever the work"));
    }

    let responding = observed.iter().filter(|seen| seen.for_each_operation() >= LEAST_RESPONSE).collect_vec();
    if responding.is_empty() {
        return Some("counts nothing on any workload that was run".to_owned());
    }
    let mut alike: Vec<(f64, Vec<&str>)> = Vec::new();
    for seen in &responding {
        let (count, operation) = (seen.for_each_operation(), seen.workload.operation.as_str());
        match alike.iter_mut().find(|(other, _)| (count / other - 1.0).abs() < SAME_RESPONSE) {
            Some((_, operations)) => operations.push(operation),
            None => alike.push((count, vec![operation])),
        }
    }
    let clauses = alike.iter().map(|(count, operations)| format!("{count:.2} for each {}", either(operations, 4)));
    let silent = [Access::Loads, Access::Prefetches, Access::Stores].into_iter().filter(|&access| {
        let has_access = |seen: &Observed| seen.workload.access == Some(access);
        observed.iter().any(has_access) && !responding.iter().copied().any(has_access)
    });
    let ending = match either(silent, 3) {
        silent if silent.is_empty() => String::new(),
        silent => format!(", and nothing for {silent}"),
    };
    Some(format!("counts {}{ending}", clauses.into_iter().join("; ")))
}

/// The count for each unit of a fact, if that is the same on every workload that knows the fact.
fn factor_of(observed: &[Observed], fact: &str) -> Option<f64> {
    let known = observed.iter().filter_map(|seen| Some((seen, seen.done.fact(fact)?))).collect_vec();
    let factors = known.iter().filter(|(_, amount)| *amount > 0.0).map(|(seen, amount)| seen.count / amount);
    let factors = factors.ordered_by(f64::total_cmp).collect_vec();
    let factor = *factors.get(factors.len() / 2).filter(|&&factor| factor >= LEAST_RESPONSE && factors.len() > 1)?;
    let fits = |&(seen, amount): &(&Observed, f64)| {
        (seen.count - factor * amount).abs() <= SAME_RESPONSE * factor * amount.max(seen.done.work.operations as f64)
    };
    known.iter().all(fits).then_some(factor)
}
