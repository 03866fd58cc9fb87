//! `pmuevt metric`: the metrics of the vendor's table.

use itertools::Itertools;
use serde::Serialize;

use super::metric_options::ConstantOptions;
use super::planned;
use super::planned::PlanOptions;
use crate::catalog::Metric;
use crate::cli::context::Context;
use crate::cli::outcome::{Failure, Outcome, Status};
use crate::cli::render::{CsvRows, JsonLines, Page, Render, Tone};
use crate::diagnostic::{Code, Diagnostic, listed};
use crate::encode::name_filter;
use crate::machine::Target;
use crate::metric::{MetricGroup, Selector, formula_of, metric_groups, split_names, unit_of};

/// Descriptions start here, and a longer name has a line of its own.
const NAME_COLUMN: usize = 34;

const EXAMPLES: &str = "\
Examples:
  pmuevt metric                                 every metric of this CPU
  pmuevt metric '*bandwidth*'                   those whose name matches
  pmuevt metric --groups                        the groups of metrics
  pmuevt metric tma_dram_bound --cpu spr        its formula and perf command
  pmuevt metric TopdownL1 --cpu skx             the first level of top-down";

#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub(crate) struct Args {
    /// Metrics or groups of metrics to explain. With no name, or with a * in a name, the metrics are only listed
    #[arg(value_name = "NAME")]
    names: Vec<String>,
    /// List the groups of metrics
    #[arg(long, conflicts_with = "names")]
    groups: bool,
    #[command(flatten)]
    constants: ConstantOptions,
    #[command(flatten)]
    options: PlanOptions,
}

pub(crate) fn run(arguments: Args, context: &Context) -> Outcome {
    let target = context.target()?;
    if arguments.groups {
        context.output().finish_with(&Groups(metric_groups(target)))?;
        return Ok(Status::Done);
    }
    let lists = context.names(arguments.names)?;
    let names: Vec<_> = lists.iter().flat_map(|list| split_names(list)).map(str::to_owned).collect();
    let constants = arguments.constants.resolve(target)?;
    if !names.is_empty() && !names.iter().any(|name| name.contains(['*', '?']) && !name.contains('=')) {
        return planned::run(context, &names, &names.join(", "), &arguments.options, constants);
    }
    let mut selector = Selector::new(constants);
    let metrics = matching_metrics(target, &names)?.into_iter().map(|metric| (metric, selector.fault_of(metric)));
    context.output().finish_with(&Listing(metrics.collect()))?;
    Ok(Status::Done)
}

/// In the order of their names. Without patterns, that is all of them.
fn matching_metrics(target: &Target, patterns: &[String]) -> Result<Vec<Metric>, Failure> {
    let filters: Vec<_> = patterns.iter().map(|pattern| name_filter(pattern)).try_collect().map_err(Failure::Usage)?;
    let mut metrics: Vec<_> = target.table_metrics().collect();
    metrics.retain(|metric| filters.is_empty() || filters.iter().any(|matches| matches(metric.name())));
    if metrics.is_empty() {
        let message = format!("no metric of {} matches {}", target.cpu_model().title(), patterns.join(" or "));
        return Err(Failure::Unanswered(Diagnostic::error(Code::UnknownMetric, message)));
    }
    metrics.sort_by_cached_key(|metric| metric.name().to_ascii_lowercase());
    Ok(metrics)
}

/// Metrics, each with the reason why it cannot be used, if there is one.
struct Listing(Vec<(Metric, Option<Diagnostic>)>);

#[derive(Serialize)]
struct MetricJson<'a> {
    name: &'a str,
    pmu: Option<&'a str>,
    formula: &'a str,
    unit: &'a str,
    scale: f64,
    threshold: Option<&'a str>,
    groups: Vec<&'a str>,
    description: &'a str,
    usable: bool,
    reason: Option<&'a str>,
}

fn name_and_description(page: &mut Page, name: &str, description: &str) {
    page.put(Tone::Name, name);
    if name.len() + 2 > NAME_COLUMN && !description.is_empty() {
        page.end();
    }
    page.pad_to(NAME_COLUMN).wrap(Tone::Plain, description);
}

impl Render for Listing {
    const COLUMNS: &[&str] = &["name", "pmu", "formula", "unit", "scale", "groups", "description", "reason"];

    fn text(&self, page: &mut Page) {
        for (metric, fault) in &self.0 {
            let on = if metric.pmu().starts_with("cpu_") { format!(" [{}]", metric.pmu()) } else { String::new() };
            name_and_description(page, &format!("{}{on}", metric.name()), metric.brief());
            if let Some(fault) = fault {
                page.pad_to(NAME_COLUMN).wrap(Tone::Warning, &format!("unusable: {}", fault.message()));
            }
        }
    }

    fn json(&self, lines: &mut JsonLines) {
        for &(metric, ref fault) in &self.0 {
            let (scale, unit) = unit_of(metric);
            lines.push(&MetricJson {
                name: metric.name(),
                pmu: Some(metric.pmu()).filter(|pmu| !pmu.is_empty()),
                formula: formula_of(metric),
                unit,
                scale,
                threshold: Some(metric.threshold()).filter(|threshold| !threshold.is_empty()),
                groups: metric.groups().collect(),
                description: metric.description(),
                usable: fault.is_none(),
                reason: fault.as_ref().map(Diagnostic::message),
            });
        }
    }

    fn csv(&self, rows: &mut CsvRows) {
        for &(metric, ref fault) in &self.0 {
            let (scale, unit) = unit_of(metric);
            let groups = metric.groups().join(" ");
            let reason = fault.as_ref().map_or("", Diagnostic::message);
            rows.push([
                metric.name(),
                metric.pmu(),
                formula_of(metric),
                unit,
                &scale.to_string(),
                &groups,
                metric.brief(),
                reason,
            ]);
        }
    }
}

struct Groups(Vec<MetricGroup>);

impl Render for Groups {
    const COLUMNS: &[&str] = &["name", "description", "metrics"];

    fn text(&self, page: &mut Page) {
        for group in &self.0 {
            name_and_description(page, group.name, &listed(&group.metrics, 4));
        }
    }

    fn json(&self, lines: &mut JsonLines) {
        for group in &self.0 {
            lines.push(group);
        }
    }

    fn csv(&self, rows: &mut CsvRows) {
        for group in &self.0 {
            rows.push([group.name, group.description, &group.metrics.join(" ")]);
        }
    }
}
