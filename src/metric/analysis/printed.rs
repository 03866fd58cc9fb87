//! Keeps the shares that perf printed without the counts behind them.

use super::views::Analysis;
use crate::metric::figure::{Figure, Kind, SHARE};
use crate::metric::value::Value;
use crate::sample::{PrintedShare, scope_label};

impl Analysis<'_> {
    /// Finds the figure of each share.
    pub(super) fn take_printed_shares(&mut self) {
        let sample = self.rows.sample;
        for printed in &sample.printed_shares {
            let mut candidates = self.shown.iter().chain(self.wanted.nodes).copied();
            let Some(figure) = candidates.find(|&id| stands_for(printed, &self.set[id])) else {
                if self.wanted.offers_defaults {
                    self.foreign_shares.push(printed);
                }
                continue;
            };
            self.printed_shares.entry(&printed.place).or_default().push((figure, printed.share));
            if !self.shown.contains(&figure) {
                self.shown.push(figure);
            }
        }
    }

    pub(super) fn foreign_values(&self) -> impl Iterator<Item = Value> {
        self.foreign_shares.iter().map(|printed| {
            let scope = scope_label([printed.place.label(), printed.core.clone()]);
            Value::new(printed.name.clone().into(), Kind::Share, printed.share, SHARE, scope)
        })
    }
}

/// Before 6.4, perf printed "backend bound" for tma_backend_bound, and "branch mispredict" without the last s.
fn stands_for(printed: &PrintedShare, figure: &Figure) -> bool {
    let plain = |name: &str| name.trim_start_matches("tma_").trim_end_matches('s').to_ascii_lowercase();
    // A hybrid's perf that names no core type means the big cores, which come first.
    let is_on_core =
        printed.core.is_none() || figure.core_name().is_none() || figure.core_name() == printed.core.as_deref();
    figure.kind == Kind::Share && is_on_core && plain(&figure.name) == plain(&printed.name)
}
