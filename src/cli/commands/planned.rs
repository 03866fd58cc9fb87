//! The answer of `recipe NAME` and `metric NAME`: events, formulas and the perf command that counts them.

use serde::Serialize;

use super::metric_options::{ConstantOptions, add_new, select};
use super::plan::{ConditionOptions, PlanJson};
use crate::catalog::PmuKind;
use crate::cli::context::Context;
use crate::cli::outcome::{Outcome, Status};
use crate::cli::render::{JsonLines, Page, Render, Tone};
use crate::count::obstacle;
use crate::diagnostic::{Code, Diagnostic};
use crate::event::{Event, Style};
use crate::machine::{Pmu, Target};
use crate::metric::{Figure, Layout, Request, Way, When, caveats};
use crate::plan::{Plan, plan_together};

const INDENT: usize = 2;

#[derive(clap::Args)]
pub(crate) struct PlanOptions {
    #[command(flatten)]
    conditions: ConditionOptions,
    /// The command to put at the end of the perf command
    #[arg(last = true, value_name = "CMD")]
    command: Vec<String>,
}

struct Planned<'a> {
    target: &'a Target,
    names: &'a [String],
    heading: String,
    events: Vec<Event>,
    /// Those that were asked for, and then those that they use.
    formulas: Vec<(&'a Figure, &'a Way)>,
    asked: usize,
    plan: Plan<'a>,
    program: String,
    diagnostics: Vec<Diagnostic>,
}

/// Plans the named recipes, metrics or groups together, and prints the answer.
pub(crate) fn run(
    context: &Context,
    names: &[String],
    heading: String,
    options: &PlanOptions,
    constants: &ConstantOptions,
) -> Outcome {
    let target = context.target()?;
    let conditions = options.conditions.conditions();
    let mut constants = constants.resolve(target)?;
    if let Some(smt) = conditions.smt {
        constants.set_smt(smt);
    }
    let mut request = Request::new(target);
    // Permission is the user's, and a folder of a host's files need not say who that is.
    let knows_user = target.host().is_some_and(|host| host.read("proc/self/status").is_some());
    let in_the_way = |pmu: &Pmu| obstacle(target, pmu).filter(|_| knows_user || !pmu.is_present());
    let selection = select(&mut request, names, &constants, &in_the_way);
    let set = request.set();
    constants.on_cpus =
        set.needs(&selection.figures, &constants).operands.iter().any(|&at| needs_cpus(&set.operands[at].encoding.pmu));
    let needs = set.needs(&selection.figures, &constants);
    let (events, together) = set.events_of(&selection.figures, &constants);
    let plan = plan_together(target, &events, conditions, &together);

    let mut diagnostics = context.take_notes();
    diagnostics.extend(selection.diagnostics);
    for when in [When::Planning, When::Always] {
        diagnostics.extend(selection.sections.iter().flat_map(|section| section.notes(target.cpu_model(), when)));
    }
    diagnostics.extend(caveats(target, &events));
    diagnostics.extend(constants.doubts(&needs.constants));
    diagnostics.extend(plan.diagnostics.iter().cloned());
    if constants.on_cpus && events.iter().any(|event| event.pmu.is_core()) {
        let message = "the events outside the cores need -a, with which the cores' events count every process too";
        diagnostics.push(
            Diagnostic::note(Code::SystemWide, message).with_help("`pmuevt stat` counts those for the program alone"),
        );
    }
    diagnostics.sort_by_key(|diagnostic| std::cmp::Reverse(diagnostic.severity()));

    let mut figures = selection.figures.clone();
    add_new(&mut figures, needs.figures.iter().rev().copied());
    let formulas =
        figures.iter().filter_map(|&at| Some((&set.figures[at], set.figures[at].planned_way(set)?))).collect();
    let program = if options.command.is_empty() { "./program".to_owned() } else { quoted(&options.command) };
    let status = Status::failed_if(diagnostics.iter().any(Diagnostic::is_error));
    let asked = selection.figures.len();
    let planned = Planned { target, names, heading, events, formulas, asked, plan, program, diagnostics };
    context.output().finish_with(&planned).map(|()| status)
}

fn needs_cpus(pmu: &Pmu) -> bool {
    pmu.kind() == PmuKind::Uncore
}

/// Words as a shell must be given them.
pub(crate) fn quoted(words: &[impl AsRef<str>]) -> String {
    // Only a NUL cannot be quoted, and no argument holds one.
    let quote = |word: &str| shlex::try_quote(word).map_or_else(|_| String::new(), |word| word.into_owned());
    words.iter().map(|word| quote(word.as_ref())).collect::<Vec<_>>().join(" ")
}

impl Planned<'_> {
    fn argument(&self) -> String {
        self.plan.perf(Style::Terms)
    }

    fn perf_stat(&self) -> &'static str {
        if self.events.iter().any(|event| needs_cpus(&event.pmu)) { "perf stat -a" } else { "perf stat" }
    }

    fn command(&self) -> Option<String> {
        let events = if self.events.is_empty() { "duration_time".to_owned() } else { quoted(&[self.argument()]) };
        (self.asked > 0).then(|| format!("{} -e {events} -- {}", self.perf_stat(), self.program))
    }

    fn events(&self, page: &mut Page) {
        page.end().line(Tone::Heading, "Events");
        for (position, group) in self.plan.groups.iter().enumerate() {
            let (pmu, boxes) = (&group.pmu, group.pmu.box_count());
            let facts = [
                Some(format!("group {} on {}", position + 1, pmu.name())),
                (boxes > 1 && pmu.is_present()).then(|| format!("all {boxes} boxes")),
                (boxes > 1 && !pmu.is_present()).then(|| format!("all of up to {boxes} boxes")),
                group.share.filter(|&share| share < 1.0).map(|share| format!("{:.0}% of the time", 100.0 * share)),
            ];
            page.pad_to(INDENT).line(Tone::Faint, &facts.into_iter().flatten().collect::<Vec<_>>().join(", "));
            for event in group.events() {
                let name =
                    if event.name.is_empty() { event.terms() } else { format!("{}{}", event.name, event.variant) };
                let modifiers =
                    if event.modifiers.is_empty() { String::new() } else { format!(":{}", event.modifiers) };
                page.pad_to(2 * INDENT).line(Tone::Name, &(name + &modifiers));
            }
        }
    }

    fn formulas(&self, page: &mut Page, title: &str, formulas: &[(&Figure, &Way)], explained: bool) {
        page.end().line(Tone::Heading, title);
        for (figure, way) in formulas {
            page.pad_to(INDENT).put(Tone::Name, figure.name);
            if let Some(core) = &figure.core {
                page.put(Tone::Faint, &format!(" on {}", core.name()));
            }
            let formula = way.text.replace('\\', "");
            page.put(Tone::Plain, " = ");
            if formula.split(' ').any(|word| word.len() > page.room()) || formula.len() > 2 * page.room() {
                page.end().pad_to(2 * INDENT);
            }
            page.wrap(Tone::Plain, &formula);
            for remark in self.remarks(figure, way).into_iter().filter(|remark| explained && !remark.is_empty()) {
                page.pad_to(3 * INDENT).wrap(Tone::Faint, &remark);
            }
        }
    }

    fn remarks(&self, figure: &Figure, way: &Way) -> Vec<String> {
        let Some(metric) = figure.metric else {
            let is_plain = figure.section.is_some_and(|section| section.layout == Layout::Plain);
            return vec![if is_plain && !way.note.is_empty() {
                format!("{}; {}", figure.meaning, way.note)
            } else {
                way.note.into()
            }];
        };
        let (scale, unit) = metric.scale();
        let labelled =
            |label: &str, text: &str| if text.is_empty() { String::new() } else { format!("{label}: {text}") };
        let is_alone = self.formulas[..self.asked].iter().all(|(other, _)| other.name == figure.name);
        vec![
            if is_alone { metric.description() } else { metric.brief() }.to_owned(),
            labelled(
                "unit",
                &if scale == 1.0 { unit.to_owned() } else { format!("{unit}, after multiplying by {scale}") },
            ),
            labelled("worth a look when", metric.threshold()),
            labelled("groups", &metric.groups().filter(|_| is_alone).collect::<Vec<_>>().join(", ")),
        ]
    }

    /// The command with each group on a line, in a form that can still be copied.
    fn commands(&self, page: &mut Page) {
        page.end().line(Tone::Heading, "Count with perf, and give its output to `pmuevt report`");
        let whole = self.command().unwrap_or_default();
        if INDENT + whole.len() <= page.width() || self.plan.groups.len() < 2 {
            page.pad_to(INDENT).line(Tone::Code, &whole);
        } else {
            page.pad_to(INDENT).line(Tone::Code, &format!("{} \\", self.perf_stat()));
            for group in &self.plan.groups {
                page.pad_to(2 * INDENT).line(Tone::Code, &format!("-e {} \\", quoted(&[group.perf(Style::Terms)])));
            }
            page.pad_to(2 * INDENT).line(Tone::Code, &format!("-- {}", self.program));
        }
        page.line(
            Tone::Heading,
            if self.target.is_live() { "or in one step" } else { "or in one step, on that machine" },
        );
        page.pad_to(INDENT)
            .line(Tone::Code, &format!("pmuevt stat -M {} -- {}", quoted(&[self.names.join(",")]), self.program));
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

impl Render for Planned<'_> {
    fn text(&self, page: &mut Page) {
        if self.asked == 0 {
            return;
        }
        page.wrap(Tone::Heading, &self.heading).line(Tone::Faint, self.target.cpu_model().title());
        let (asked, used) = self.formulas.split_at(self.asked);
        for formulas in asked.chunk_by(|a, b| a.0.section == b.0.section) {
            self.formulas(
                page,
                formulas[0].0.section.map_or("Formulas", |section| section.title.as_str()),
                formulas,
                true,
            );
        }
        if !used.is_empty() {
            self.formulas(page, "where", used, false);
        }
        if !self.events.is_empty() {
            self.events(page);
        }
        self.commands(page);
        if !self.diagnostics.is_empty() {
            page.end();
        }
    }

    fn json(&self, lines: &mut JsonLines) {
        let metrics = self.formulas.iter().map(|(figure, way)| FormulaJson {
            name: figure.name,
            formula: &way.text,
            unit: figure.unit(),
            scale: figure.scale(),
            pmu: figure.core.as_ref().map(|core| core.name()),
            description: figure.metric.map_or(figure.meaning, |metric| metric.description()),
            note: Some(way.note).filter(|note| !note.is_empty()),
        });
        let plan = PlanJson::of(&self.plan, Style::Terms, &self.diagnostics);
        lines.push(&PlannedJson { plan, command: self.command(), metrics: metrics.collect() });
    }

    fn diagnostics(&self) -> &[Diagnostic] {
        &self.diagnostics
    }
}
