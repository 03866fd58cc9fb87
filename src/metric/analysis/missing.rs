//! How far the figures can be trusted, and why others are not given.

use std::collections::HashSet;

use itertools::Itertools;

use super::views::{Analysis, View};
use crate::diagnostic::{Code, Diagnostic, Severity, listed};
use crate::metric::corrections::uncorrected_error;
use crate::metric::evaluate::NoValue;
use crate::metric::figure::{Binding, Figure, FigureId, Formula, Kind, Mode, OperandId};
use crate::metric::section::{Layout, Section};

/// A sum of shares that is further than this from 1 does not close.
const CLOSING_SHARE: f64 = 0.05;
const MOST_LISTED: usize = 6;
/// This many events are named again, although another warning has named them.
const MOST_REPEATED: usize = 2;

/// A figure that has a value, with the formula that gave it.
pub(super) struct Given<'a> {
    pub figure: &'a Figure,
    pub formula: &'a Formula,
    pub number: f64,
}

impl Analysis<'_> {
    pub(super) fn limits_of_figures(&self) -> Vec<Diagnostic> {
        let mut findings = Vec::new();
        for view in self.whole_views() {
            for given in self.given(view) {
                findings.extend(self.missing_channels(view, &given));
                findings.extend(self.unclosed_sum(view, &given));
                findings.extend(self.note_of_formula(&given));
                findings.extend(given.figure.metric.and_then(uncorrected_error));
            }
        }
        for section in Section::all() {
            let has_figures = self.gives_any(|figure| figure.section == Some(section));
            if has_figures {
                findings.extend(self.set.notes_on(section, self.target));
            }
            findings.extend(self.figures_within_reach(section, has_figures));
        }
        findings.extend(self.wrong_printed_shares());
        findings.extend(self.missing_time());
        findings.extend(self.asked_but_not_given());
        findings.extend(self.assumptions());
        findings.extend(self.figures_without_smt());
        findings
    }

    pub(super) fn given<'v>(&'v self, view: &'v View) -> impl Iterator<Item = Given<'v>> {
        let figures = self.shown_and_behind.get_or_init(|| {
            // A metric that is not shown may lie behind one that is.
            let needed = self.set.needs(self.asked, &self.setting.constants).figures;
            let behind = needed.into_iter().filter(|&id| self.set[id].section.is_none());
            self.shown.iter().copied().chain(behind).unique().collect()
        });
        figures.iter().filter_map(|&id| {
            let number = view.evaluation.result(id).ok()?.number;
            Some(Given { figure: &self.set[id], formula: view.evaluation.formula(id)?, number })
        })
    }

    fn gives_any(&self, test: impl Fn(&Figure) -> bool) -> bool {
        self.whole_views().any(|view| self.given(view).any(|given| test(given.figure)))
    }

    /// The figures' names as prose, each once.
    fn names(&self, figures: &[FigureId]) -> String {
        listed(figures.iter().map(|&figure| &self.set[figure].name).unique(), MOST_LISTED)
    }

    /// The texts of those operands that have no count.
    fn without_count(&self, view: &View, operands: impl IntoIterator<Item = OperandId>) -> Vec<&str> {
        let missing = operands.into_iter().filter(|&operand| view.evaluation.count(operand).is_err());
        missing.map(|operand| self.set[operand].text.as_str()).unique().collect()
    }

    /// In a section that is laid out side by side, the note stands beside the figure instead.
    fn note_of_formula(&self, Given { figure, formula, .. }: &Given) -> Option<Diagnostic> {
        if formula.note.is_empty() || figure.has_layout(Layout::SideBySide) {
            return None;
        }
        if formula.is_correction {
            let message = format!(
                "{} is corrected, so it and what uses it can differ from perf's: {}",
                figure.name, formula.note
            );
            return Some(Diagnostic::note(Code::Corrected, message));
        }
        let of_figures = formula.figures().map(|used| &*self.set[used].name);
        let mut sources: Vec<_> = formula.operands().map(|operand| self.set[operand].text.as_str()).collect();
        if sources.is_empty() {
            sources.extend(of_figures);
        }
        let events = listed(sources, 2);
        let on_core = figure.core_name().map(|core| format!(" on {core}")).unwrap_or_default();
        let message = format!("{}{on_core} comes from {events}: {}", figure.name, formula.note);
        Some(Diagnostic::note(Code::LeavesOut, message))
    }

    fn missing_channels(&self, view: &View, Given { figure, formula, .. }: &Given) -> Option<Diagnostic> {
        let all = formula.operands().count();
        let measured = formula.operands().filter(|&operand| view.evaluation.count(operand).is_ok()).count();
        let part = if formula.mode == Mode::Channels && measured < all {
            format!("{measured} of the {all} channel events")
        } else {
            formula.operands().find_map(|operand| self.part_of_boxes(view, operand))?
        };
        if figure.section.is_some_and(|section| section.name == "controllers") {
            let message = format!("only some channels were measured, {part}, so the DRAM figures leave out the others");
            return Some(
                Diagnostic::warning(Code::SomeChannels, message).with_help("`pmuevt recipe dram` counts them all"),
            );
        }
        let message = format!("only {part} were measured, so {} leaves out the others", figure.name);
        Some(Diagnostic::warning(Code::SomeChannels, message))
    }

    /// Says how many of its PMU's boxes an operand was counted on, unless that is all of them.
    fn part_of_boxes(&self, view: &View, operand: OperandId) -> Option<String> {
        let pmu = self.set.pmu_of(operand);
        let (counted, on_host) = (view.evaluation.count(operand).ok()?.boxes?, self.setting.constants.boxes_of(pmu));
        let (bound, machine) = if on_host.is_some() { ("the", "host") } else { ("up to", "CPU") };
        let all = on_host.unwrap_or_else(|| pmu.box_count());
        (counted < all).then(|| format!("{counted} of {bound} {all} {} boxes that this {machine} has", pmu.name()))
    }

    fn unclosed_sum(&self, view: &View, &Given { formula, number: remainder, .. }: &Given) -> Option<Diagnostic> {
        if formula.mode != Mode::Remainder {
            return None;
        }
        let percent = 100.0 * remainder.abs();
        let message = if remainder < 0.0 {
            format!("the sum does not close: the parts are {percent:.1}% more than the whole")
        } else {
            format!("the sum does not close: {percent:.1}% is unexplained")
        };
        let is_missing =
            |&part: &FigureId| view.evaluation.result(part).is_err() && self.set.planned_formula(part).is_some();
        let missing_parts: Vec<_> = formula.figures().filter(is_missing).collect();
        // A part is a share of the whole, which has a count already. So only the part's direct events are missing.
        let operands =
            missing_parts.iter().filter_map(|&part| self.set.planned_formula(part)).flat_map(Formula::operands);
        let missing_events = self.without_count(view, operands);
        if !missing_events.is_empty() && remainder.abs() <= CLOSING_SHARE {
            let (events, parts) = (listed(missing_events, MOST_LISTED), self.names(&missing_parts));
            return Some(Diagnostic::note(Code::MissingEvent, format!("counting {events} too would give {parts}")));
        }
        if !missing_events.is_empty() {
            let message = format!("{message}, and the counts lack {}", listed(missing_events, MOST_LISTED));
            let help =
                format!("that would give {}; `pmuevt recipe loads` counts every part", self.names(&missing_parts));
            return Some(Diagnostic::warning(Code::SumDoesNotClose, message).with_help(help));
        }
        let help = "events that took turns on the counters saw different parts of the run, and some CPUs miscount them";
        (remainder.abs() > CLOSING_SHARE).then(|| Diagnostic::warning(Code::SumDoesNotClose, message).with_help(help))
    }

    /// The figures of a section that a few more events would give.
    fn figures_within_reach(&self, section: &Section, has_figures: bool) -> Option<Diagnostic> {
        if !self.wanted.offers_recipes || section.layout != Layout::Plain {
            return None;
        }
        let view = self.whole_views().next()?;
        let in_section = self.set.figures().filter(|(_, figure)| figure.section == Some(section)).map(|(id, _)| id);
        let figures: Vec<_> = in_section.filter(|&figure| self.is_within_reach(view, figure, has_figures)).collect();
        if figures.is_empty() {
            return None;
        }
        let events = self.without_count(view, self.set.needs(&figures, &self.setting.constants).operands);
        let message = format!("counting {} too would give {}", listed(events, MOST_LISTED), self.names(&figures));
        Some(Diagnostic::note(Code::MissingEvent, message))
    }

    /// Whether some of a figure's events were counted, and the others were not tried.
    fn is_within_reach(&self, view: &View, figure: FigureId, section_has_figures: bool) -> bool {
        // `unclosed_sum` speaks for the shares of a section that has some.
        let is_share_of_sum = section_has_figures && self.set[figure].kind == Kind::Share;
        let is_remainder = self.set.planned_formula(figure).is_none_or(|formula| formula.mode == Mode::Remainder);
        if is_share_of_sum || is_remainder || self.asked.contains(&figure) || self.has_value(figure) {
            return false;
        }
        // An event that gives a figure of another section was not counted for this one's sake.
        let is_used = |operand| self.given(view).any(|given| given.formula.operands().contains(&operand));
        let (mut has_some, mut lacks_some) = (false, false);
        for operand in self.set.needs(&[figure], &self.setting.constants).operands {
            match view.evaluation.count(operand) {
                Ok(_) => has_some |= section_has_figures || !is_used(operand),
                Err(NoValue::NotMeasured) => lacks_some = true,
                Err(_) => return false,
            }
        }
        has_some && lacks_some
    }

    fn missing_time(&self) -> Option<Diagnostic> {
        if self.rows.sample.elapsed.is_some() || !self.gives_any(|figure| figure.kind == Kind::Bytes) {
            return None;
        }
        let message = "the file does not say how long the run took, so no bandwidth is given";
        Some(
            Diagnostic::note(Code::NoElapsedTime, message)
                .with_help("with -x or -j, add duration_time to perf's events"),
        )
    }

    /// Why figures that the user asked for have no value. That is an error if none of them has.
    fn asked_but_not_given(&self) -> Vec<Diagnostic> {
        let Some(view) = self.whole_views().next() else { return Vec::new() };
        // On a hybrid, a value on one core type is enough.
        let given_names: HashSet<_> =
            self.asked.iter().filter(|&&id| self.has_value(id)).map(|&id| &self.set[id].name).collect();
        let not_given = self.asked.iter().copied().filter(|&id| !given_names.contains(&self.set[id].name));
        let (undefined, lacking): (Vec<_>, Vec<_>) =
            not_given.partition(|&figure| view.evaluation.result(figure) == Err(NoValue::DivisionByZero));

        let severity = if given_names.is_empty() { Severity::Error } else { Severity::Warning };
        let no_value = |figures: &[FigureId], reason: &str| {
            Diagnostic::new(severity, Code::NoValue, format!("{} cannot be given: {reason}", self.names(figures)))
        };
        let mut findings = Vec::new();
        if !lacking.is_empty() {
            findings.push(no_value(&lacking, &self.what_is_lacking(view, &lacking)));
        }
        if !undefined.is_empty() {
            findings.push(no_value(&undefined, "the formula divides by a count of 0"));
        }
        findings
    }

    /// What the figures that were asked for, or are given, take for granted or do not know.
    fn assumptions(&self) -> Vec<Diagnostic> {
        let is_worked_out = |&id: &FigureId| self.is_worked_out(id);
        let is_printed = |id: &FigureId| self.has_value(*id) && !is_worked_out(id);
        let asked = self.asked.iter().copied().filter(|id| !is_printed(id));
        let figures: Vec<_> = asked.chain(self.shown.iter().copied().filter(is_worked_out)).collect();
        let mut needs = self.set.needs(&figures, &self.setting.constants);
        // A formula that is never planned may lack nothing but a constant, which the user can give.
        let lacking = needs.figures.iter().filter(|&&id| !self.has_value(id)).flat_map(|&id| &self.set[id].formulas);
        for binding in lacking.filter(|formula| !formula.mode.is_planned()).flat_map(|formula| &formula.bindings) {
            if let Binding::Constant(constant) = *binding {
                needs.constants.insert(constant);
            }
        }
        self.setting.constants.notes(&needs.constants)
    }

    /// Some formulas need fewer events if SMT is off. Taking that for granted could put them out by half.
    fn figures_without_smt(&self) -> Option<Diagnostic> {
        let mut figures = self.setting.allowed_without_smt.clone();
        figures.retain(|&figure| !self.has_value(figure));
        let message = format!("if SMT was off, these counts are enough for {}", self.names(&figures));
        let note = Diagnostic::note(Code::AssumedConstant, message).with_help("if it was, add --constant smt_on=0");
        (!figures.is_empty()).then_some(note)
    }

    fn what_is_lacking(&self, view: &View, figures: &[FigureId]) -> String {
        let has_count = |operand| view.evaluation.count(operand).is_ok();
        let needs = self.set.nearest_needs(figures, &self.setting.constants, has_count);
        let is_unexplained = |&operand: &OperandId| view.evaluation.count(operand).err() == Some(NoValue::NotMeasured);
        let has_other_warning = !needs.operands.iter().any(is_unexplained);
        let mut missing = self.without_count(view, needs.operands);
        let events = missing.len();
        if needs.elapsed_time && self.rows.sample.elapsed.is_none() {
            missing.push("duration_time");
        }
        let unknown = needs
            .constants
            .into_iter()
            .filter(|&constant| view.evaluation.value_of(&Binding::Constant(constant)).is_err());
        missing.extend(unknown.map(|constant| constant.name()));
        if missing.is_empty() {
            return "its events were not counted in the same place and mode".to_owned();
        }
        // The events that did not open or never ran are listed once, with the cause.
        if has_other_warning && missing.len() == events && events > MOST_REPEATED {
            return "some of the events have no count".to_owned();
        }
        format!("there is no value for {}", listed(missing.into_iter().unique(), MOST_LISTED))
    }
}
