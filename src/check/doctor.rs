//! What a host can count, what stands in the way, and the cure.

use std::sync::Arc;

use itertools::Itertools;

use crate::catalog::{Alias, Generic, MeaningKind};
use crate::count::causes::Absence;
use crate::count::{Access, Count, LocalHost, Session, Subject, causes};
use crate::diagnostic::{Code, Diagnostic, Severity, listed, merge_by_cause};
use crate::encode;
use crate::event::{Event, from_generic, is_miscounted_by_kernel};
use crate::machine::release::kernel_version;
use crate::machine::{Host, Permissions, Pmu, Privilege, Target, cpuinfo_values};
use crate::order::Order;
use crate::plan::{Conditions, Counters, plan_together};
use crate::workload::chain;

/// Ten million instructions, beside which those that start and stop the counter are nothing.
const LOOP_ROUNDS: u64 = 80_000;
const LOOP_TOLERANCE: f64 = 0.01;
const INSTRUCTIONS: Generic = Generic::Hardware(1);

/// A fact, which is a note, or a problem, which is a warning.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Finding {
    /// The label of a fact. A problem has none.
    pub topic: &'static str,
    /// What was found, and for a problem its cure.
    pub diagnostic: Diagnostic,
}

impl Target {
    /// What it can count, and how to cure what it cannot. On this host it also counts a loop of known length.
    ///
    /// ```
    /// for finding in pmuevt::Target::this_host().doctor() {
    ///     println!("{}: {}", finding.diagnostic.severity(), finding.diagnostic);
    /// }
    /// ```
    pub fn doctor(&self) -> Vec<Finding> {
        examine(self, self.is_live().then(|| LocalHost::new(self)).as_ref())
    }
}

/// With `local_host`, which must be the target's host, it also tries to count.
pub(super) fn examine(target: &Target, local_host: Option<&LocalHost>) -> Vec<Finding> {
    let mut doctor = Doctor { target, local_host, findings: Vec::new() };
    doctor.cpu();
    let Some(host) = target.host() else {
        doctor.pmus();
        doctor.counters();
        let warning = Diagnostic::warning(Code::NoHost, "only a CPU model was named, so no host was examined");
        doctor.problem(warning.with_help("leave out --cpu and PMUEVT_CPU, or give --host"));
        return doctor.findings;
    };
    let permissions = Permissions::of(host);
    doctor.surroundings(host, &permissions);
    doctor.pmus();
    doctor.missing_pmus(&permissions);
    if target.cores()[0].is_present() {
        doctor.core_events();
        doctor.counters();
    }
    doctor.smt();
    doctor.watchdog();
    doctor.permissions(host, &permissions);
    if doctor.may_count(&permissions) {
        for core in target.cores() {
            doctor.known_loop(core);
        }
    }
    doctor.findings
}

struct Doctor<'a> {
    target: &'a Target,
    local_host: Option<&'a LocalHost>,
    findings: Vec<Finding>,
}

impl Doctor<'_> {
    fn fact(&mut self, topic: &'static str, code: Code, message: impl Into<String>) {
        self.findings.push(Finding { topic, diagnostic: Diagnostic::note(code, message) });
    }

    fn problem(&mut self, diagnostic: Diagnostic) {
        let diagnostic = diagnostic.with_severity(Severity::Warning);
        if self.findings.iter().all(|found| found.diagnostic != diagnostic) {
            self.findings.push(Finding { topic: "", diagnostic });
        }
    }

    fn problems(&mut self, diagnostics: impl IntoIterator<Item = Diagnostic>) {
        for diagnostic in diagnostics {
            self.problem(diagnostic);
        }
    }

    fn cpu(&mut self) {
        let target = self.target;
        let cpuinfo = target.host().and_then(|host| host.read("proc/cpuinfo")).unwrap_or_default();
        let titles = || listed(target.tables().map(|tables| tables.model().title()), 4);
        // A 32-bit Arm kernel calls every core `ARMv7 Processor` or the like.
        let name = cpuinfo_values(&cpuinfo, "model name").next();
        let name = name.filter(|_| !target.cpu_model().architecture().is_arm()).map_or_else(titles, str::to_owned);
        self.fact("CPU", Code::Cpu, format!("{name} ({})", target.cpu()));
        let tables = listed(target.tables().map(|tables| tables.model().name()), 4);
        self.fact("Table", Code::Table, format!("{tables}, for {}: {} events", titles(), target.entries().count()));
        self.problems(target.diagnostics().iter().cloned());
    }

    fn surroundings(&mut self, host: &Host, permissions: &Permissions) {
        let system = kernel_version(host).map_or("an unknown kernel".to_owned(), |version| format!("Linux {version}"));
        let machine = match permissions.hypervisor.map(|hypervisor| hypervisor.name()) {
            Some(Some(name)) => format!("in a virtual machine under {name}"),
            Some(None) => "in a virtual machine".to_owned(),
            None => "with no sign of a hypervisor".to_owned(),
        };
        let container =
            permissions.container.as_ref().map_or(String::new(), |runtime| format!(", inside a {runtime} container"));
        self.fact("System", Code::System, format!("{system} {machine}{container}"));
    }

    fn pmus(&mut self) {
        let is_listed = |pmu: &Arc<Pmu>| !pmu.is_software() && (pmu.is_present() || self.target.host().is_none());
        let pmus: Vec<_> = self.target.pmus().into_iter().filter(is_listed).collect();
        let names = pmus.iter().map(|pmu| match pmu.box_count() {
            1 => pmu.name().to_owned(),
            boxes => format!("{}*{boxes}", pmu.name()),
        });
        self.fact("PMUs", Code::Pmus, names.chain(["software".to_owned()]).collect::<Vec<_>>().join(", "));
        for pmu in &pmus {
            self.problems(causes::garbled_box(pmu, pmu.boxes()));
            if !pmu.format().garbled.is_empty() {
                let message = format!("{} cannot be read as a format", listed(&pmu.format().garbled, 2));
                self.problem(Diagnostic::warning(Code::GarbledSysfs, message));
            }
        }
    }

    fn missing_pmus(&mut self, permissions: &Permissions) {
        let target = self.target;
        if !target.cores()[0].is_present() {
            self.problem(causes::no_pmu(permissions));
        } else if target.cores()[0].read("caps/max_precise").is_some_and(|most| most == "0")
            && target.cpu_model().is_intel()
        {
            self.problem(causes::no_precise(permissions));
        }
        let pmus = target.pmus();
        let is_missing = |pmu: &&Pmu| !pmu.is_present() && !pmu.is_core() && !pmu.is_software();
        let missing = pmus.iter().map(|pmu| &**pmu).filter(is_missing);
        let mut missing: Vec<_> = missing.map(|pmu| (Absence::of(target, pmu), pmu)).collect();
        // PMUs that are missing for one reason share a finding. It names only a few, so the memory controllers come first.
        missing.order_by_key(|&(absence, pmu)| (absence, !pmu.name().starts_with("uncore_imc")));
        for (absence, alike) in &missing.into_iter().chunk_by(|&(absence, _)| absence) {
            let diagnostic = absence.diagnostic(&alike.map(|(_, pmu)| pmu).collect_vec());
            // Few parts of a model have every box that its driver knows.
            if absence == Absence::NoDevice {
                self.fact("Absent", Code::MissingPmu, diagnostic.message());
            } else {
                self.problem(diagnostic);
            }
        }
    }

    /// What the host's kernel, or its hypervisor, gets wrong or leaves out on the cores.
    fn core_events(&mut self) {
        let (target, core) = (self.target, &self.target.cores()[0]);
        if target.hides_core_types() {
            let message = "this virtual machine has one PMU for two core types, whose codes differ for most events";
            let help = "on the host, keep it to the big cores; or count only generic events, such as cycles";
            self.problem(Diagnostic::warning(Code::SomeCores, message).with_help(help));
        }
        if Alias::built_in(core.model(), core.family()).any(|alias| alias.name == "slots")
            && core.alias("slots").is_none()
        {
            let message = format!("this host has no slots or topdown-* event: {}", target.why_unpublished());
            self.fact("Absent", Code::NotSupported, message);
        }
        let miscounted = Generic::all().filter(|&generic| is_miscounted_by_kernel(core, generic));
        let warnings = miscounted.map(|generic| {
            let warning = Diagnostic::warning(
                Code::OldKernel,
                "perf gets a wrong count from this kernel; pmuevt does not use its code",
            );
            generic
                .meanings(core.model(), MeaningKind::Miscounted)
                .fold(warning, Diagnostic::with_help)
                .about(generic.name())
        });
        self.problems(merge_by_cause(warnings));
    }

    fn counters(&mut self) {
        for core in self.target.cores() {
            if let Some(counters) = Counters::of(self.target, core, Conditions::default()) {
                self.fact("Counters", Code::Counters, format!("{counters} for each thread of {}", core.name()));
            }
        }
    }

    fn smt(&mut self) {
        let Some(is_on) = self.target.smt() else { return };
        self.fact("SMT", Code::Smt, if is_on { "SMT is on" } else { "SMT is off" });
        let core = &self.target.cores()[0];
        if core.is_present()
            && Counters::of(self.target, core, Conditions::default()).is_some_and(|counters| counters.has_smt_erratum())
        {
            let message = "with SMT on, an erratum makes this CPU's load and store events undercount, and halves the counters beside them";
            let help = "turn SMT off in the firmware, or boot with this option:\n  nosmt";
            self.problem(Diagnostic::warning(Code::SmtErratum, message).with_help(help));
        }
    }

    fn watchdog(&mut self) {
        let is_on = Conditions::default().watchdog_on(self.target) == Some(true);
        self.fact("Watchdog", Code::Watchdog, if is_on { "the NMI watchdog is on" } else { "the NMI watchdog is off" });
        let core = &self.target.cores()[0];
        if core.is_present() && Conditions::default().watchdog(is_on).watchdog_holds_counter(self.target, core) {
            let warning = Diagnostic::warning(
                Code::NmiWatchdog,
                "the NMI watchdog holds a counter, so a full group may never run",
            );
            self.problem(warning.with_help("turn it off while you measure:\n  sudo sysctl kernel.nmi_watchdog=0"));
        }
    }

    fn permissions(&mut self, host: &Host, permissions: &Permissions) {
        let level = permissions.paranoid.map_or("not known".to_owned(), |level| level.to_string());
        let user = match permissions.privilege {
            Privilege::SysAdmin => "this user has CAP_SYS_ADMIN, which overrides it",
            Privilege::Perfmon => "this user has CAP_PERFMON",
            Privilege::Namespaced => "this user has capabilities only inside a user namespace",
            Privilege::None if host.read("proc/self/status").is_none() => "what follows is for an ordinary user",
            Privilege::None => "this user has no capability that overrides it",
        };
        let filter = if permissions.seccomp { "; a seccomp filter is on" } else { "" };
        self.fact("Permissions", Code::Permissions, format!("kernel.perf_event_paranoid is {level}; {user}{filter}"));
    }

    /// Reports what this user may not count, and says whether a software event was seen to open.
    fn may_count(&mut self, permissions: &Permissions) -> bool {
        let forbids = |access: Access| permissions.forbids(access.level());
        if let Some(local_host) = self.local_host {
            let task_clock = encode::resolve(self.target, "task-clock").events;
            if let Err(causes) = count(local_host, &task_clock, || ()) {
                self.problems(causes);
                return false;
            }
        } else if forbids(Access::UserMode) {
            self.problem(causes::paranoid(permissions, Access::UserMode));
            return false;
        }
        if forbids(Access::KernelMode) {
            let further =
                "whole CPUs and uncore PMUs need a level lower still:\n  sudo sysctl kernel.perf_event_paranoid=0";
            self.problem(causes::paranoid(permissions, Access::KernelMode).with_help(further));
        } else if forbids(Access::WholeCpus) {
            self.problem(causes::paranoid(permissions, Access::WholeCpus));
        }
        self.local_host.is_some()
    }

    /// Counts the instructions of a loop whose length is known, on one core type.
    fn known_loop(&mut self, core: &Arc<Pmu>) {
        let Some(local_host) = self.local_host else { return };
        let Ok(mut instructions) = from_generic(core, INSTRUCTIONS) else { return };
        instructions.modifiers = instructions.modifiers.with("u");
        let run_loop = || chain(LOOP_ROUNDS).retired.map(|retired| retired.instructions);
        let counted = local_host.on_core_type(core, || count(local_host, &[instructions], run_loop));
        match counted {
            Ok((Some(counted), Some(length))) => {
                let message = format!("a loop of {length} instructions counts {counted:.0} on {}", core.name());
                if (counted / length as f64 - 1.0).abs() <= LOOP_TOLERANCE {
                    return self.fact("Test", Code::KnownLoop, message + ", which is right");
                }
                let help = "do not trust this host's counts; a hypervisor may emulate them poorly";
                self.problem(Diagnostic::warning(Code::WrongCount, message + ", which is wrong").with_help(help));
            }
            Ok((None, _)) => {
                let message = format!("instructions opens on {}, but never got a counter", core.name());
                let help = "this says why:\n  pmuevt check instructions";
                self.problem(Diagnostic::warning(Code::NeverRan, message).with_help(help));
            }
            // We have no such loop for this architecture.
            Ok((Some(_), None)) => {}
            Err(causes) => self.problems(causes),
        }
    }
}

/// What one event counts during some work, and the work's result; or why it cannot be counted.
fn count<T>(host: &LocalHost, event: &[Event], work: impl FnOnce() -> T) -> Result<(Option<f64>, T), Vec<Diagnostic>> {
    let groups = plan_together(&host.target, event, Conditions::new(), &[]).groups;
    let mut session =
        Session::open_tolerantly(host, &groups, &Subject::ThisThreadOnOneCoreType, &[]).map_err(|error| vec![error])?;
    if let Some(failed) = session.events().iter().find(|entry| entry.has_failed) {
        return Err(failed.causes.clone());
    }
    let (result, counts) = session.measure(work).map_err(|error| vec![error])?;
    Ok((counts.get(&event[0]).and_then(Count::scaled), result))
}
