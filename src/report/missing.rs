//! How far the figures can be trusted, and why others are not given.

use super::figures::{Evaluation, View};
use super::findings::distinct;
use crate::diagnostic::{Code, Diagnostic, listed};
use crate::metric::{Figure, Kind, Lack, Layout, Mode, Section, Way, When};

/// A sum of shares that is further than this from 1 does not close.
const CLOSING_SHARE: f64 = 0.05;
const MOST_LISTED: usize = 6;

impl Evaluation<'_> {
    pub(crate) fn gaps(&self, asked: &[usize]) -> Vec<Diagnostic> {
        let mut findings = Vec::new();
        for view in self.wholes() {
            for (figure, way, value) in self.given(view) {
                findings.extend(self.partial_channels(view, figure, way));
                if way.mode == Mode::Remainder {
                    findings.extend(self.unexplained(view, way, value));
                }
                if !way.note.is_empty() && figure.section.is_some_and(|section| section.layout == Layout::Plain) {
                    let events = way.operands().map(|operand| &self.set.operands[operand].text);
                    let on = figure.core.as_ref().map(|core| format!(" on {}", core.name())).unwrap_or_default();
                    let message = format!("{}{on} comes from {}: {}", figure.name, listed(events, 2), way.note);
                    findings.push(Diagnostic::note(Code::LeavesOut, message));
                }
            }
        }
        for section in Section::all() {
            let has_figures =
                self.wholes().any(|view| self.given(view).any(|(figure, ..)| figure.section == Some(section)));
            if has_figures {
                findings.extend(section.notes(self.target.cpu_model(), When::Always));
            }
            findings.extend(self.near_misses(section, has_figures, asked));
        }
        findings.extend(self.missing_time());
        findings.extend(self.not_given(asked));
        findings
    }

    /// Each figure that has a value, with the way that gave it.
    fn given<'v>(&'v self, view: &'v View) -> impl Iterator<Item = (&'v Figure, &'v Way, f64)> {
        let figures = self.set.figures.iter().zip(&view.values).filter(|(figure, _)| figure.kind != Kind::Step);
        figures.filter_map(|(figure, value)| value.ok().map(|value| (figure, &figure.ways[value.way], value.number)))
    }

    fn has_value(&self, figure: usize) -> bool {
        self.views.iter().any(|view| view.values[figure].is_ok())
    }

    /// The events that these figures need and that have no count.
    fn missing(&self, view: &View, figures: &[usize]) -> Vec<&str> {
        let operands = self.set.needs(figures, self.constants).operands.into_iter();
        distinct(
            operands.filter(|&operand| view.measures[operand].is_err()).map(|at| self.set.operands[at].text.as_str()),
        )
    }

    fn partial_channels(&self, view: &View, figure: &Figure, way: &Way) -> Option<Diagnostic> {
        let of_operand = |operand: usize| {
            let pmu = &self.set.operands[operand].encoding.pmu;
            let boxes = view.measures[operand].ok()?.boxes.filter(|&boxes| boxes < pmu.box_count())?;
            let (up_to, whose) = if pmu.is_present() { ("the", "host") } else { ("up to", "CPU") };
            Some(format!("{boxes} of {up_to} {} {} boxes that this {whose} has", pmu.box_count(), pmu.name()))
        };
        let (all, measured) = (way.operands().count(), way.operands().filter(|&at| view.measures[at].is_ok()).count());
        let of_events =
            (way.mode == Mode::Channels && measured < all).then(|| format!("{measured} of the {all} channel events"));
        let part = of_events.or_else(|| way.operands().find_map(of_operand))?;
        let is_dram = figure.section.is_some_and(|section| section.name == "controllers");
        let message = match is_dram {
            true => format!("only some channels were measured, {part}, so the DRAM figures leave out the others"),
            false => format!("only {part} were measured, so {} leaves out the others", figure.name),
        };
        let help = if is_dram { "`pmuevt recipe dram` counts them all" } else { "" };
        Some(Diagnostic::warning(Code::SomeChannels, message).with_help(help))
    }

    fn unexplained(&self, view: &View, way: &Way, share: f64) -> Option<Diagnostic> {
        let lacking: Vec<_> = way.figures().filter(|&figure| view.values[figure].is_err()).collect();
        let percent = 100.0 * share.abs();
        let sum = match share < 0.0 {
            true => format!("the sum does not close: the parts are {percent:.1}% more than the whole"),
            false => format!("the sum does not close: {percent:.1}% is unexplained"),
        };
        // A part is a share of the whole, which has a count already, however it was got.
        let own_events =
            |&figure: &usize| self.set.figures[figure].planned_way(self.set).into_iter().flat_map(Way::operands);
        let missing = lacking.iter().flat_map(own_events).filter(|&operand| view.measures[operand].is_err());
        let missing: Vec<_> = missing.map(|operand| &self.set.operands[operand].text).collect();
        if !missing.is_empty() {
            let meanings = lacking.iter().map(|&figure| self.set.figures[figure].name);
            let message = format!("{sum}, and the counts lack {}", listed(missing, MOST_LISTED));
            let help =
                format!("that would give {}; `pmuevt recipe loads` counts every part", listed(meanings, MOST_LISTED));
            return Some(Diagnostic::warning(Code::SumDoesNotClose, message).with_help(help));
        }
        let help = "events that took turns on the counters saw different parts of the run, and some CPUs miscount them";
        (share.abs() > CLOSING_SHARE).then(|| Diagnostic::warning(Code::SumDoesNotClose, sum).with_help(help))
    }

    /// Figures that a few more events would give.
    fn near_misses(&self, section: &Section, has_figures: bool, asked: &[usize]) -> Option<Diagnostic> {
        let view = self.wholes().next().filter(|_| section.layout == Layout::Plain)?;
        // An event that gives some other figure was not counted for this section's sake.
        let is_used = |operand| self.given(view).any(|(_, way, _)| way.operands().any(|own| own == operand));
        let is_near = |&(position, figure): &(usize, &Figure)| {
            let is_candidate =
                figure.section == Some(section) && !asked.contains(&position) && !self.has_value(position);
            let is_sum = || figure.planned_way(self.set).is_some_and(|way| way.mode != Mode::Remainder);
            is_candidate && is_sum() && {
                let operands = self.set.needs(&[position], self.constants).operands;
                let lacks = |lack| operands.iter().any(|&operand| view.measures[operand] == Err(lack));
                let has_any = operands
                    .iter()
                    .any(|&operand| view.measures[operand].is_ok() && (has_figures || !is_used(operand)));
                has_any
                    && lacks(Lack::Absent)
                    && !lacks(Lack::Uncounted)
                    && !(has_figures && figure.kind == Kind::Share)
            }
        };
        let near: Vec<_> = self.set.figures.iter().enumerate().filter(is_near).map(|(position, _)| position).collect();
        let names = distinct(near.iter().map(|&figure| self.set.figures[figure].name));
        let missing = self.missing(view, &near);
        let message =
            format!("counting {} too would give {}", listed(missing, MOST_LISTED), listed(names, MOST_LISTED));
        (!near.is_empty()).then(|| Diagnostic::note(Code::MissingEvent, message))
    }

    fn missing_time(&self) -> Option<Diagnostic> {
        let has_bytes = self.wholes().any(|view| self.given(view).any(|(figure, ..)| figure.kind == Kind::Bytes));
        let message = "the file does not say how long the run took, so no bandwidth is given";
        let help = "with -x or -j, add duration_time to perf's events";
        (has_bytes && self.counts.sample.elapsed.is_none())
            .then(|| Diagnostic::note(Code::NoElapsedTime, message).with_help(help))
    }

    /// Why figures that the user asked for have no value. That is an error if none of them has.
    fn not_given(&self, asked: &[usize]) -> Vec<Diagnostic> {
        let Some(view) = self.wholes().next() else { return Vec::new() };
        let has_any = asked.iter().any(|&figure| self.has_value(figure));
        let on_any_core =
            |name| asked.iter().any(|&other| self.set.figures[other].name == name && self.has_value(other));
        let lacking = asked.iter().copied().filter(|&figure| !on_any_core(self.set.figures[figure].name));
        let (undefined, lacking): (Vec<_>, Vec<_>) =
            lacking.partition(|&figure| view.values[figure] == Err(Lack::Undefined));
        let diagnostic = |figures: &[usize], reason: String| {
            let names = distinct(figures.iter().map(|&figure| self.set.figures[figure].name));
            let message = format!("{} cannot be given: {reason}", listed(names, MOST_LISTED));
            let make = if has_any { Diagnostic::warning } else { Diagnostic::error };
            (!figures.is_empty()).then(|| make(Code::NoValue, message))
        };
        let needs = self.set.needs(&lacking, self.constants);
        let unknown = needs.constants.iter().map(String::as_str).filter(|name| self.constants.get(name).is_none());
        let time = (needs.elapsed && self.counts.sample.elapsed.is_none()).then_some("duration_time");
        let missing = distinct(self.missing(view, &lacking).into_iter().chain(time).chain(unknown));
        let reason = match missing.is_empty() {
            true => "its events were not counted in the same place and mode".to_owned(),
            false => format!("there is no value for {}", listed(missing, MOST_LISTED)),
        };
        let doubts = self.constants.doubts(&self.set.needs(asked, self.constants).constants);
        let undefined = diagnostic(&undefined, "the formula divides by a count of 0".to_owned());
        diagnostic(&lacking, reason).into_iter().chain(undefined).chain(doubts).collect()
    }
}
