//! Figures that cannot be true.

use itertools::Itertools;

use super::views::Analysis;
use crate::diagnostic::{Code, Diagnostic, listed};
use crate::metric::figure::{Kind, Mode};
use crate::metric::verdict::{is_possible_share, level_one_closes};
use crate::order::Ordered;

const MOST_LISTED: usize = 3;

impl Analysis<'_> {
    pub(super) fn implausible_shares(&self) -> Option<Diagnostic> {
        let mut shares = Vec::new();
        for (view, &id) in self.whole_views().cartesian_product(&self.shown) {
            let figure = &self.set[id];
            let Ok(result) = view.evaluation.result(id) else { continue };
            let share = result.number * figure.scale();
            // A remainder below 0 has a warning of its own.
            let is_remainder = view.evaluation.formula(id).is_some_and(|formula| formula.mode == Mode::Remainder);
            if figure.kind == Kind::Share && !is_remainder && !is_possible_share(share) {
                shares.push(format!("{} at {:.0}%", figure.name, 100.0 * share));
            }
        }
        if shares.is_empty() {
            return None;
        }
        let message =
            format!("{} cannot be true: a share outside 0 to 100% is impossible", listed(shares, MOST_LISTED));
        let help = "its events may have seen different parts of the run, the counts may come from another CPU, or the \
                    formula may be an estimate that does not suit this program";
        Some(Diagnostic::warning(Code::Implausible, message).with_help(help))
    }

    /// Figures past what the hardware can do. These hold for an interval as for a run.
    pub(crate) fn past_ceilings(&self) -> Option<Diagnostic> {
        self.whole_views().cartesian_product(&self.setting.ceilings).find_map(|(view, &(id, ceiling))| {
            let name = &self.set[id].name;
            view.evaluation.result(id).ok().filter(|result| result.number > ceiling.most as f64)?;
            let when = self.rows.sample.time.map(|time| format!(" at {:.3} s", time.as_secs_f64())).unwrap_or_default();

            let message = format!("{name}{when} is implausible: it is {}", ceiling.reason);
            let help = "a counter may have wrapped around, or the counts may come from another CPU or be scaled twice";
            Some(Diagnostic::warning(Code::Implausible, message).with_help(help))
        })
    }

    pub(super) fn unclosed_level_one(&self) -> Option<Diagnostic> {
        let roots =
            self.shown.iter().copied().filter(|&id| self.set[id].node.as_ref().is_some_and(|node| node.level == 1));
        let by_core = roots.into_group_map_by(|&id| self.set[id].core_name()).into_iter().ordered().collect_vec();
        self.whole_views().cartesian_product(&by_core).find_map(|(view, (core, roots))| {
            let share = |&id| Some(view.evaluation.result(id).ok()?.number * self.set[id].scale());
            let shares: Vec<_> = roots.iter().filter_map(share).collect();
            let sum: f64 = shares.iter().sum();
            let is_whole =
                roots.first().and_then(|&id| self.set[id].node.as_ref()).is_some_and(|node| node.roots == shares.len());
            if level_one_closes(sum, is_whole) {
                return None;
            }
            let on_core = core.map(|core| format!(" on {core}")).unwrap_or_default();
            let message =
                format!("level 1 of top-down{on_core} does not close: its shares add up to {:.0}%", 100.0 * sum);
            let help =
                "groups that took turns saw different parts of the run; run for longer, or count one group at a time";
            Some(Diagnostic::warning(Code::SumDoesNotClose, message).with_help(help))
        })
    }
}
