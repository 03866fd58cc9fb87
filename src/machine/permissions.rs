//! What surrounds the kernel's counters on a host: permissions, a container, a hypervisor.

use super::host::{Host, cpuinfo_values};
use super::{cpuid, snapshot};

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

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Hypervisor {
    Kvm,
    Vmware,
    HyperV,
    Xen,
    Amazon,
    Google,
    Other,
}

impl Hypervisor {
    pub(crate) fn of(host: &Host) -> Option<Self> {
        let board = || host.read("sys/firmware/devicetree/base/compatible");
        let vendor = host.read("sys/class/dmi/id/sys_vendor").or_else(board).unwrap_or_default();
        let signature = cpuid::read(host, cpuid::HYPERVISOR).or_else(|| host.read("sys/hypervisor/type"));
        let clues = format!("{vendor} {}", signature.as_deref().unwrap_or_default()).to_lowercase();
        let names = [
            ("amazon", Self::Amazon),
            ("google", Self::Google),
            ("vmware", Self::Vmware),
            ("kvm", Self::Kvm),
            ("qemu", Self::Kvm),
            ("linux,dummy-virt", Self::Other),
            ("microsoft", Self::HyperV),
            ("xen", Self::Xen),
        ];
        let named = names.into_iter().find_map(|(clue, name)| clues.contains(clue).then_some(name));
        // Arm has no flag for it, and there only the firmware's vendor tells. The others also sell real machines.
        let is_guest = signature.is_some()
            || cpuid::is_guest(host).unwrap_or(matches!(named, Some(Self::Kvm | Self::Vmware | Self::Other)));
        is_guest.then(|| named.unwrap_or(Self::Other))
    }

    pub(crate) fn name(self) -> Option<&'static str> {
        Some(match self {
            Self::Kvm => "KVM",
            Self::Vmware => "VMware",
            Self::HyperV => "Hyper-V",
            Self::Xen => "Xen",
            Self::Amazon => "Amazon EC2",
            Self::Google => "Google Compute Engine",
            Self::Other => return None,
        })
    }

    /// How to give a guest counters.
    pub(crate) fn remedy(self) -> &'static str {
        match self {
            Self::Kvm => "run on the real machine, or have the guest started with a PMU; for QEMU:\n  -cpu host,pmu=on",
            Self::Vmware => "turn on the virtual counters in the machine's .vmx file:\n  vpmc.enable = \"TRUE\"",
            Self::HyperV => "with the guest off, run this on the Windows host:\n  Set-VMProcessor NAME -Perfmon pmu",
            Self::Xen => "boot the hypervisor with this option:\n  vpmu=on",
            Self::Amazon => "use an instance type that has counters: the .metal types do, and many newer ones",
            Self::Google => "create the instance with this option:\n  --performance-monitoring-unit=standard",
            Self::Other => {
                "run on the real machine, or turn on the hypervisor's virtual PMU; for QEMU with KVM:\n  -cpu host,pmu=on"
            }
        }
    }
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
