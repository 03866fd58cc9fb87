//! The state of a machine that decides how many counters are free.

use crate::machine::{Pmu, Target};

/// What you know about the machine that a plan is for. The target's host answers for the rest. Without a host,
/// SMT and the NMI watchdog are taken to be on.
///
/// ```
/// use pmuevt::{Conditions, Target};
///
/// let server = Target::for_cpu("skx")?;
/// let encoded = server.encode("rc4,rc5,r412e,r4f2e,r151,r10e")?;
/// assert_eq!(server.plan(encoded.events(), &Conditions::new())?.groups().len(), 2);
/// // Without SMT, a Skylake core has eight general counters instead of four.
/// let quiet = Conditions::new().smt(false).watchdog(false);
/// assert_eq!(server.plan(encoded.events(), &quiet)?.groups().len(), 1);
/// # Ok::<(), pmuevt::Diagnostic>(())
/// ```
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Conditions {
    pub(crate) smt: Option<bool>,
    pub(crate) watchdog: Option<bool>,
    pub(crate) counters: Option<u32>,
}

impl Conditions {
    /// Leaves everything to the target.
    pub fn new() -> Self {
        Self::default()
    }

    /// Whether SMT is on in the firmware. With it off, some cores have more counters.
    #[must_use]
    pub fn smt(self, is_on: bool) -> Self {
        Self { smt: Some(is_on), ..self }
    }

    /// Whether the NMI watchdog is on, and so holds a counter.
    #[must_use]
    pub fn watchdog(self, is_on: bool) -> Self {
        Self { watchdog: Some(is_on), ..self }
    }

    /// The number of general counters of each core, for a guest that has fewer than its CPU.
    #[must_use]
    pub fn counters(self, count: u32) -> Self {
        Self { counters: Some(count), ..self }
    }

    /// `None` if neither the user nor a host says.
    pub(crate) fn smt_on(self, target: &Target) -> Option<bool> {
        self.smt.or_else(|| target.smt())
    }

    /// `None` if neither the user nor a host says.
    pub(crate) fn watchdog_on(self, target: &Target) -> Option<bool> {
        if self.watchdog.is_some() {
            return self.watchdog;
        }
        // A kernel that lacks the file has no such watchdog.
        let setting = target.host()?.read("proc/sys/kernel/nmi_watchdog");
        Some(setting.is_some_and(|setting| setting != "0"))
    }

    /// Whether the NMI watchdog holds one of a PMU's counters. It is taken to be on if nothing says otherwise.
    pub(crate) fn watchdog_holds_counter(self, target: &Target, pmu: &Pmu) -> bool {
        pmu.is_core() && pmu.architecture().watchdog_takes_counter() && self.watchdog_on(target).unwrap_or(true)
    }
}
