//! What a host lets this process do with the kernel's counters.

use super::host::{Host, cpuinfo_values};
use super::hypervisor::Hypervisor;
use super::snapshot;

const CAP_SYS_ADMIN: u64 = 1 << 21;
const CAP_PERFMON: u64 = 1 << 38;

/// The most that the user's capabilities allow.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Privilege {
    #[default]
    None,
    /// Capabilities inside a user namespace, which the kernel's counters take no notice of.
    Namespaced,
    Perfmon,
    SysAdmin,
}

#[derive(Clone, Debug, Default)]
pub(crate) struct Permissions {
    /// `kernel.perf_event_paranoid`, which a kernel without perf events lacks.
    pub paranoid: Option<i32>,
    pub privilege: Privilege,
    /// A filter stands between the process and its system calls.
    pub seccomp: bool,
    /// The program that runs the container.
    pub container: Option<String>,
    pub hypervisor: Option<Hypervisor>,
}

impl Permissions {
    pub(crate) fn of(host: &Host) -> Self {
        let status = host.read("proc/self/status").unwrap_or_default();
        let field = |key| cpuinfo_values(&status, key).next();
        let capabilities = field("CapEff").and_then(|hex| u64::from_str_radix(hex, 16).ok()).unwrap_or(0);
        let privilege = match capabilities & (CAP_SYS_ADMIN | CAP_PERFMON) {
            0 => Privilege::None,
            _ if snapshot::in_user_namespace(host) => Privilege::Namespaced,
            CAP_PERFMON => Privilege::Perfmon,
            _ => Privilege::SysAdmin,
        };
        let marked = |path, runtime: &str| host.read(path).map(|_| runtime.to_owned());
        Self {
            paranoid: host.number("proc/sys/kernel/perf_event_paranoid"),
            privilege,
            seccomp: field("Seccomp").is_some_and(|mode| mode != "0"),
            container: marked("run/.containerenv", "podman")
                .or_else(|| marked(".dockerenv", "docker"))
                .or_else(|| host.read("run/systemd/container").filter(|runtime| !runtime.is_empty())),
            hypervisor: Hypervisor::of(host),
        }
    }

    /// Whether `perf_event_paranoid` keeps this user from what needs a level of `highest` or lower.
    pub(crate) fn forbids(&self, highest: i32) -> bool {
        // Above 2, the patch in Debian's and Ubuntu's kernels accepts nothing less than CAP_SYS_ADMIN.
        let enough = if highest >= 2 { Privilege::SysAdmin } else { Privilege::Perfmon };
        self.paranoid.is_some_and(|level| level > highest) && self.privilege < enough
    }
}
