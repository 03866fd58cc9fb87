//! The answer of `recipe NAME` and `metric NAME`: events, formulas and the perf command that counts them.

use std::cmp::Reverse;

use itertools::Itertools;
use serde::Serialize;

use super::plan::{ConditionOptions, PlanJson};
use crate::cli::context::Context;
use crate::cli::outcome::{Outcome, Status};
use crate::cli::render::{JsonLines, Page, Render, Tone, quoted};
use crate::diagnostic::Diagnostic;
use crate::event::Style;
use crate::machine::Target;
use crate::metric::{Constants, Figure, Formula, Layout, Metrics, PerfPlan, scale_of};
use crate::order::Order;
use crate::plan::Group;

const INDENT: usize = 2;

#[derive(clap::Args)]
pub(crate) struct PlanOptions {
    #[command(flatten)]
    conditions: ConditionOptions,
    /// Your program and its arguments, to put at the end of the printed commands
    #[arg(last = true, value_name = "CMD")]
    command: Vec<String>,
}

struct Answer<'a> {
    target: &'a Target,
    names: &'a [&'a str],
    heading: &'a str,
    perf: PerfPlan<'a>,
    /// The user's command, quoted.
    program: String,
}

/// Plans the named recipes, metrics or groups together, and prints the answer.
pub(super) fn run(context: &Context, target: &Target, names: &[&str], heading: &str, options: &PlanOptions) -> Outcome {
    let conditions = options.conditions.conditions();
    let metrics = Metrics::for_counting(Constants::new(target).with_smt(conditions.smt), names);
    let mut perf = metrics.plan_for_perf(conditions);
    perf.diagnostics.splice(..0, context.take_notes());
    perf.diagnostics.order_by_key(|diagnostic| Reverse(diagnostic.severity()));

    let status = Status::failed_if(perf.diagnostics.iter().any(Diagnostic::is_error));
    let program = if options.command.is_empty() {
        "./program".to_owned()
    } else {
        options.command.iter().map(|word| quoted(word)).join(" ")
    };
    context.output().finish_with(&Answer { target: metrics.target(), names, heading, perf, program })?;
    Ok(status)
}

/// Such as `group 2 on uncore_imc, all 6 boxes, 50% of the time`.
fn group_title(number: usize, group: &Group) -> String {
    let mut title = format!("group {number} on {}", group.pmu());
    let boxes = group.pmu.box_count();
    if boxes > 1 {
        let all = if group.pmu.is_present() { "all" } else { "all of up to" };
        title += &format!(", {all} {boxes} boxes");
    }
    if let Some(share) = group.share().filter(|&share| share < 1.0) {
        title += &format!(", {:.0}% of the time", 100.0 * share);
    }
    title
}

fn write_formula(page: &mut Page, figure: &Figure, formula: &Formula) {
    page.pad_to(INDENT).put(Tone::Name, &figure.name);
    if let Some(core) = figure.core_name() {
        page.put(Tone::Faint, &format!(" on {core}"));
    }
    page.put(Tone::Plain, " = ");
    let text = formula.text.replace('\\', "");
    if text.split(' ').any(|word| word.len() > page.room()) || text.len() > 2 * page.room() {
        page.end().pad_to(2 * INDENT);
    }
    page.wrap(Tone::Plain, &text);
}

impl Answer<'_> {
    fn perf_stat(&self) -> &'static str {
        if self.perf.is_system_wide { "perf stat -a" } else { "perf stat" }
    }

    /// None if no name stood for anything.
    fn command(&self) -> Option<String> {
        if self.perf.asked.is_empty() {
            return None;
        }
        let plan = &self.perf.plan;
        let events =
            if plan.groups().is_empty() { "duration_time".to_owned() } else { quoted(&plan.perf(Style::Terms)) };
        Some(format!("{} -e {events} -- {}", self.perf_stat(), self.program))
    }

    fn write_formulas(&self, page: &mut Page) {
        for in_section in self.perf.asked.chunk_by(|(a, _), (b, _)| a.section == b.section) {
            let (first, _) = in_section[0];
            page.end().line(Tone::Heading, first.section.map_or("Formulas", |section| section.title.as_str()));
            for (figure, formula) in in_section {
                write_formula(page, figure, formula);
                for remark in self.remarks(figure, formula).iter().filter(|remark| !remark.is_empty()) {
                    page.pad_to(3 * INDENT).wrap(Tone::Faint, remark);
                }
            }
        }
        if !self.perf.used.is_empty() {
            page.end().line(Tone::Heading, "where");
            for (figure, formula) in &self.perf.used {
                write_formula(page, figure, formula);
            }
        }
    }

    /// The lines that explain a formula.
    fn remarks(&self, figure: &Figure, formula: &Formula) -> Vec<String> {
        let Some(metric) = figure.metric else {
            if !figure.has_layout(Layout::SideBySide) && !formula.note.is_empty() {
                return vec![format!("{}; {}", figure.meaning, formula.note)];
            }
            return vec![formula.note.to_owned()];
        };
        let is_only_metric = self.perf.asked.iter().all(|(other, _)| other.name == figure.name);
        let description = if is_only_metric { metric.description() } else { metric.brief() };
        let place = figure.parent().map(|parent| format!("below {parent} in top-down"));
        // The names of a whole tree say enough, and `metric NAME` has the rest.
        if self.names.iter().any(|name| name.starts_with("topdown")) {
            return place.into_iter().collect();
        }
        let mut remarks = vec![description.to_owned()];
        remarks.extend(place);
        if !formula.note.is_empty() {
            remarks.push(format!("corrected: {}", formula.note));
        }
        let (scale, unit) = scale_of(metric);
        if scale != 1.0 {
            remarks.push(format!("unit: {unit}, after multiplying by {scale}"));
        } else if !unit.is_empty() {
            remarks.push(format!("unit: {unit}"));
        }
        if !metric.threshold().is_empty() {
            remarks.push(format!("worth a look when: {}", metric.threshold()));
        }
        if is_only_metric && metric.groups().next().is_some() {
            remarks.push(format!("groups: {}", metric.groups().join(", ")));
        }
        remarks
    }

    fn write_events(&self, page: &mut Page) {
        page.end().line(Tone::Heading, "Events");
        for (number, group) in (1..).zip(self.perf.plan.groups()) {
            page.pad_to(INDENT).line(Tone::Faint, &group_title(number, group));
            for event in group.events() {
                let mut text = match event.name() {
                    Some(name) => format!("{name}{}", event.variant),
                    None => event.terms(),
                };
                if !event.modifiers.is_empty() {
                    text += &format!(":{}", event.modifiers);
                }
                page.pad_to(2 * INDENT).line(Tone::Name, &text);
            }
        }
    }

    /// A long command gets a line for each group, in a form that can still be copied.
    fn write_commands(&self, page: &mut Page, command: &str) {
        let heading = if self.target.is_live() { "Count in one step" } else { "Count in one step, on that machine" };
        page.end().line(Tone::Heading, heading);
        let names = quoted(&self.names.join(","));
        page.pad_to(INDENT).line(Tone::Code, &format!("pmuevt stat -M {names} -- {}", self.program));
        page.line(Tone::Heading, "or with perf, and give its output to `pmuevt report`");
        let groups = self.perf.plan.groups();
        if INDENT + command.len() <= page.width() || groups.len() < 2 {
            page.pad_to(INDENT).line(Tone::Code, command);
        } else {
            page.pad_to(INDENT).line(Tone::Code, &format!("{} \\", self.perf_stat()));
            for group in groups {
                page.pad_to(2 * INDENT).line(Tone::Code, &format!("-e {} \\", quoted(&group.perf(Style::Terms))));
            }
            page.pad_to(2 * INDENT).line(Tone::Code, &format!("-- {}", self.program));
        }
    }
}

#[derive(Serialize)]
struct PlannedJson<'a> {
    #[serde(flatten)]
    plan: PlanJson<'a>,
    command: Option<String>,
    metrics: Vec<FormulaJson<'a>>,
}

#[derive(Serialize)]
struct FormulaJson<'a> {
    name: &'a str,
    formula: &'a str,
    unit: &'a str,
    /// What the formula's result is multiplied by to give the unit.
    scale: f64,
    pmu: Option<&'a str>,
    description: &'a str,
    note: Option<&'a str>,
}

impl Render for Answer<'_> {
    fn text(&self, page: &mut Page) {
        let Some(command) = self.command() else { return };
        page.wrap(Tone::Heading, self.heading).line(Tone::Faint, self.target.cpu_model().title());
        self.write_commands(page, &command);
        self.write_formulas(page);
        if !self.perf.plan.groups().is_empty() {
            self.write_events(page);
        }
        if !self.perf.diagnostics.is_empty() {
            page.end();
        }
    }

    fn json(&self, lines: &mut JsonLines) {
        let metrics = self.perf.asked.iter().chain(&self.perf.used).map(|(figure, formula)| FormulaJson {
            name: &figure.name,
            formula: &formula.text,
            unit: figure.unit(),
            scale: figure.scale(),
            pmu: figure.core_name(),
            description: figure.metric.map_or(figure.meaning, |metric| metric.description()),
            note: Some(formula.note).filter(|note| !note.is_empty()),
        });
        let plan = PlanJson::of(&self.perf.plan, Style::Terms, &self.perf.diagnostics);
        lines.push(&PlannedJson { plan, command: self.command(), metrics: metrics.collect() });
    }

    fn diagnostics(&self) -> &[Diagnostic] {
        &self.perf.diagnostics
    }
}
