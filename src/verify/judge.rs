//! Holds what was counted against the known answers, and repeats a workload until its verdict is clear.

use itertools::Itertools;

use super::answers::{Answer, Reads};
use super::catalogue::Workload;
use super::counters::Counters;
use super::rig::Rig;
use super::verdict::{Trial, Trust, Verified};
use super::watch::Watch;
use crate::diagnostic::listed;
use crate::order::Order;
use crate::record::Sample;

const MOST_RUNS: usize = 6;
/// So many runs within the tolerance make a trial right. For it to be wrong, so many and no others are far off.
const RIGHT_RUNS: usize = 2;
const WRONG_RUNS: usize = 3;
/// A run in which other programs may have caused more than this share of the answer is of no use.
const MOST_FROM_OTHERS: f64 = 0.25;
/// A count below this share of the answer is as good as none.
const NOTHING: f64 = 0.05;
/// A trial that is this far off, though not clearly wrong, keeps the other trials from making its figure right.
const SUSPECT: f64 = 0.4;
/// Runs whose readings are within this factor of each other are off by a factor.
const STEADY: f64 = 1.25;

/// A figure or an event that has known answers.
pub(super) struct Question {
    /// The columns that it needs.
    pub columns: Vec<usize>,
    pub answers: Vec<(&'static Workload, &'static Answer)>,
}

/// One run of one trial.
#[derive(Clone, Copy, Debug)]
pub(super) struct Reading {
    /// The value of the answer's formula, of which the tolerances are shares.
    pub scale: f64,
    /// None if the formula divides by a count of 0.
    pub counted: Option<f64>,
    /// How much further off it may be through no fault of the counters, as a share of `scale`.
    pub doubt: f64,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Side {
    Within,
    /// Past the tolerance, but not past the doubt.
    Unclear,
    Low,
    High,
}

impl Reading {
    fn expected(self, answer: &Answer) -> f64 {
        if answer.reads == Reads::Answer { self.scale } else { 0.0 }
    }

    fn error(self, answer: &Answer) -> f64 {
        self.counted.map_or(f64::NEG_INFINITY, |counted| (counted - self.expected(answer)) / self.scale)
    }

    fn side(self, answer: &Answer) -> Side {
        let (error, under, over) =
            (self.error(answer), f64::from(answer.under) / 100.0, f64::from(answer.over) / 100.0);
        if error < -under - self.doubt {
            Side::Low
        } else if error > over + self.doubt {
            Side::High
        } else if (-under..=over).contains(&error) {
            Side::Within
        } else {
            Side::Unclear
        }
    }
}

/// Each run gives a reading, or the reason why it is of no use.
pub(super) type Runs = Vec<Result<Reading, String>>;

fn verdict_of(runs: &Runs, answer: &Answer) -> Trust {
    let sides = runs.iter().flatten().map(|reading| reading.side(answer)).collect_vec();
    if sides.iter().filter(|&&side| side == Side::Within).count() >= RIGHT_RUNS {
        return Trust::Right;
    }
    let is_off = matches!(sides.iter().all_equal_value(), Ok(Side::Low | Side::High));
    if is_off && sides.len() >= WRONG_RUNS { Trust::Wrong } else { Trust::Untested }
}

pub(super) fn trial_of(workload: &'static Workload, answer: &Answer, runs: &Runs) -> Trial {
    let verdict = verdict_of(runs, answer);
    let mut readings = runs.iter().flatten().copied().collect_vec();
    if verdict == Trust::Right {
        readings.retain(|reading| reading.side(answer) == Side::Within);
    }
    readings.order_by(|a, b| a.error(answer).total_cmp(&b.error(answer)));
    let median = readings.get(readings.len() / 2).copied();
    let reason = match (verdict, runs.iter().find_map(|run| run.as_ref().err())) {
        (Trust::Right, _) => None,
        (Trust::Wrong, _) => Some(how_wrong(answer, &readings)),
        (_, Some(reason)) if readings.len() < WRONG_RUNS => Some(reason.clone()),
        _ => Some("it was past its tolerance, but not so far or so steadily that the counters must be at fault".into()),
    };
    Trial {
        workload: &workload.name,
        verdict,
        expected: median.map(|reading| reading.expected(answer)),
        counted: median.and_then(|reading| reading.counted),
        reason,
    }
}

/// The readings are sorted.
fn how_wrong(answer: &Answer, readings: &[Reading]) -> String {
    let ratios: Option<Vec<_>> = readings.iter().map(|reading| Some(reading.counted? / reading.scale)).collect();
    let Some(ratios) = ratios else { return "a division by a count of 0".to_owned() };
    let (least, median, most) = (ratios[0], ratios[ratios.len() / 2], ratios[ratios.len() - 1]);
    if answer.reads != Reads::Answer {
        "far from the answer of 0".to_owned()
    } else if most.abs() < NOTHING {
        "next to nothing".to_owned()
    } else if most <= STEADY * least {
        format!("{median:.2} times the answer")
    } else {
        format!("{least:.2} to {most:.2} times the answer")
    }
}

/// The trials of each question. `read` gives each question's value in a sample.
pub(super) fn examine(
    rig: &mut Rig,
    counters: &mut Counters,
    watch: &mut Watch,
    questions: &[Question],
    read: &dyn Fn(&Sample) -> Vec<Option<f64>>,
) -> Vec<Vec<Trial>> {
    let mut trials = vec![Vec::new(); questions.len()];
    for workload in Workload::all() {
        let answer_of = |question: &Question| {
            question.answers.iter().find(|(other, _)| other.kind == workload.kind).map(|&(_, answer)| answer)
        };
        let asked = questions.iter().enumerate().filter_map(|(index, question)| Some((index, answer_of(question)?)));
        let mut asked = asked.map(|(index, answer)| (index, answer, Runs::new())).collect_vec();
        for _ in 0..MOST_RUNS {
            let open = asked.iter_mut().filter(|(_, answer, runs)| verdict_of(runs, answer) == Trust::Untested);
            let open = open.collect_vec();
            if open.is_empty() {
                break;
            }
            let columns = open.iter().flat_map(|(index, ..)| questions[*index].columns.clone()).collect_vec();
            let possible = watch.go_on().and_then(|()| rig.confirm(workload.kind));
            let counted = possible.and_then(|_| counters.count(rig, workload.kind, &columns));
            let values =
                counted.map(|counted| (counted.done, read(&counted.sample), counted.if_busier.as_ref().map(read)));
            for (index, answer, runs) in open {
                runs.push(values.as_ref().map_err(Clone::clone).and_then(|(done, values, if_busier)| {
                    let scale = done.value_of(answer).ok_or("its answer is not known on this architecture")?;
                    let busier = if_busier.as_ref().and_then(|values| values[*index]);
                    let from_others = busier.zip(values[*index]).map_or(0.0, |(a, b)| (a - b).abs() / scale);
                    if from_others > MOST_FROM_OTHERS {
                        return Err("other programs cause too much traffic of their own".to_owned());
                    }
                    Ok(Reading { scale, counted: values[*index], doubt: done.doubt + from_others })
                }));
            }
        }
        for (index, answer, runs) in &asked {
            trials[*index].push(trial_of(workload, answer, runs));
        }
    }
    trials
}

/// The verdict over all the trials of a question, which are in the order of its answers.
pub(super) fn conclude(name: String, question: &Question, trials: Vec<Trial>) -> Verified {
    let with_answers = || trials.iter().zip(question.answers.iter().map(|&(_, answer)| answer));
    let tests = with_answers().filter(|(_, answer)| answer.reads != Reads::Control).map(|(trial, _)| trial);
    let wrong = trials.iter().filter(|trial| trial.verdict == Trust::Wrong).collect_vec();
    let error = |trial: &Trial| match (trial.expected, trial.counted) {
        (Some(expected), Some(counted)) if expected > 0.0 => (counted / expected - 1.0).abs(),
        _ => 0.0,
    };
    let unclear = trials.iter().find(|trial| trial.verdict == Trust::Untested && error(trial) > SUSPECT);
    let right = tests.clone().find(|trial| trial.verdict == Trust::Right);

    let (verdict, deciding, reason) = if let Some(&worst) =
        wrong.iter().rev().max_by(|a, b| error(a).total_cmp(&error(b)))
    {
        let others = wrong.iter().map(|trial| trial.workload).filter(|&name| name != worst.workload).collect_vec();
        let also = if others.is_empty() { String::new() } else { format!(", and wrong on {} too", listed(others, 2)) };
        let how = worst.reason.as_deref().unwrap_or_default();
        (Trust::Wrong, Some(worst), Some(format!("{how} on {}{also}", worst.workload)))
    } else if right.is_some() && unclear.is_none() {
        (Trust::Right, right, None)
    } else if let Some(untested) = unclear.or(tests.clone().next()) {
        (Trust::Untested, Some(untested), untested.reason.clone())
    } else if trials.is_empty() {
        (Trust::Untested, None, Some("no workload has a known answer for it".to_owned()))
    } else {
        (Trust::Untested, None, Some("no workload causes what it counts".to_owned()))
    };
    Verified { verdict, reason, deciding: deciding.cloned(), trials: trials.clone(), ..Verified::untested(name, "") }
}
