//! The one place where an event becomes a `perf_event_attr`.

#[cfg(target_os = "linux")]
use perf_event_open_sys::bindings::perf_event_attr;

use super::value::{Event, EventCode, Position};
use crate::machine::Config;
use crate::table::number;

#[cfg(target_os = "linux")]
use crate::diagnostic::{Code, Diagnostic};

/// The fields of `perf_event_attr` that we set, in a type that exists on every platform.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Attr {
    pub type_id: u32,
    pub config: Config,
    pub bp_type: u32,
    /// Events between samples, or with `freq` samples a second.
    pub sample_period: u64,
    pub freq: bool,
    pub precise_ip: u8,
    pub exclude_user: bool,
    pub exclude_kernel: bool,
    pub exclude_hv: bool,
    pub exclude_idle: bool,
    pub exclude_host: bool,
    pub exclude_guest: bool,
    pub pinned: bool,
    pub exclusive: bool,
    pub disabled: bool,
    pub inherit: bool,
    pub enable_on_exec: bool,
}

impl Event {
    /// Its attr on the PMU or box of this type. `disabled`, `inherit` and `enable_on_exec` are left to whoever counts.
    pub(crate) fn attr(&self, pmu_type: u32, position: Position) -> Attr {
        let modifiers = self.modifiers.and(self.group.map(|group| group.modifiers).unwrap_or_default());
        let frequency = self.option("freq").and_then(number);
        // The kernel refuses a member that is pinned or exclusive; its leader's setting covers it.
        let is_leader = position == Position::Leader;
        Attr {
            type_id: match self.code {
                EventCode::Config(_) => pmu_type,
                EventCode::LeftToKernel(generic) => generic.code().0,
            },
            config: self.packed_for(pmu_type).config,
            bp_type: self.packed().access.bits(),
            sample_period: frequency.or_else(|| self.option("period").and_then(number)).unwrap_or(0),
            freq: frequency.is_some(),
            precise_ip: modifiers.precise_ip(),
            exclude_user: modifiers.exclude_user(),
            exclude_kernel: modifiers.exclude_kernel(),
            exclude_hv: modifiers.exclude_hv(),
            exclude_idle: modifiers.has('I'),
            exclude_host: modifiers.exclude_host(),
            exclude_guest: modifiers.exclude_guest(),
            pinned: is_leader && modifiers.has('D'),
            exclusive: is_leader && modifiers.has('e'),
            ..Attr::default()
        }
    }

    /// Its attr as it was written, for printing. The type in it is right only where `type_id` knows one.
    pub(crate) fn attr_as_written(&self) -> Attr {
        self.attr(self.pmu.type_id().unwrap_or(0), self.position)
    }

    /// What to give `perf_event_open`: one for most events, and one for each box of an uncore family.
    ///
    /// # Errors
    /// If only a host could know the PMU's type number and the target has no host, or the host lacks the PMU.
    /// Also for `duration_time` and its like, which are not the kernel's.
    #[cfg(target_os = "linux")]
    pub fn counters(&self) -> Result<Vec<Counter>, Diagnostic> {
        let no_type = || {
            Diagnostic::error(Code::PmuMissing, format!("the target has no type number for the PMU {}", self.pmu()))
                .with_help("the kernel assigns it at boot, so the target must be a host that has this PMU")
        };
        if self.pmu.boxes().is_empty() {
            self.type_id().ok_or_else(no_type)?;
            return Ok(vec![Counter { attr: (&self.attr_as_written()).into(), cpus: None }]);
        }
        let mut counters = Vec::new();
        for pmu_box in self.pmu.boxes() {
            let pmu_type = self.pmu.type_id().or(pmu_box.type_id).ok_or_else(no_type)?;
            counters.push(Counter { attr: (&self.attr(pmu_type, self.position)).into(), cpus: pmu_box.cpus.clone() });
        }
        Ok(counters)
    }
}

/// The arguments of one call of `perf_event_open` that an [`Event`] settles.
///
/// ```
/// let host = pmuevt::Target::this_host();
/// let counters = host.encode("page-faults:u")?.events()[0].counters()?;
/// assert_eq!(counters[0].attr().exclude_kernel(), 1);
/// # Ok::<(), pmuevt::Diagnostic>(())
/// ```
#[cfg(target_os = "linux")]
#[derive(Clone, Debug)]
pub struct Counter {
    attr: perf_event_attr,
    cpus: Option<Vec<u32>>,
}

#[cfg(target_os = "linux")]
impl Counter {
    /// With the size, the type, the config words and the modifiers set. All else is 0, for the caller to choose.
    pub fn attr(&self) -> perf_event_attr {
        self.attr
    }

    /// The CPUs that it can count on; `None` if any will do.
    ///
    /// An uncore box is opened once on each of them, with a `pid` of -1. A core type counts only what runs on them.
    pub fn cpus(&self) -> Option<&[u32]> {
        self.cpus.as_deref()
    }
}

#[cfg(target_os = "linux")]
impl From<&Attr> for perf_event_attr {
    fn from(attr: &Attr) -> Self {
        let mut raw = Self { type_: attr.type_id, size: size_of::<Self>() as u32, ..Self::default() };
        [raw.config, raw.config1, raw.config2, raw.config3, raw.config4] = attr.config;
        raw.bp_type = attr.bp_type;
        raw.sample_period = attr.sample_period;
        raw.set_freq(attr.freq.into());
        raw.set_precise_ip(attr.precise_ip.into());
        raw.set_exclude_user(attr.exclude_user.into());
        raw.set_exclude_kernel(attr.exclude_kernel.into());
        raw.set_exclude_hv(attr.exclude_hv.into());
        raw.set_exclude_idle(attr.exclude_idle.into());
        raw.set_exclude_host(attr.exclude_host.into());
        raw.set_exclude_guest(attr.exclude_guest.into());
        raw.set_pinned(attr.pinned.into());
        raw.set_exclusive(attr.exclusive.into());
        raw.set_disabled(attr.disabled.into());
        raw.set_inherit(attr.inherit.into());
        raw.set_enable_on_exec(attr.enable_on_exec.into());
        raw
    }
}
