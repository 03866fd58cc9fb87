//! Privilege levels.

/// The privilege levels at which an event counts. The default is none of them.
///
/// ```
/// use pmuevt::libpfm::Levels;
///
/// assert_ne!(Levels::USER | Levels::KERNEL, Levels::USER);
/// ```
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Levels {
    pub(crate) user: bool,
    pub(crate) kernel: bool,
    pub(crate) hypervisor: bool,
}

impl Levels {
    /// `PFM_PLM3`.
    pub const USER: Self = Self { user: true, kernel: false, hypervisor: false };
    /// `PFM_PLM0`.
    pub const KERNEL: Self = Self { user: false, kernel: true, hypervisor: false };
    /// `PFM_PLMH`.
    pub const HYPERVISOR: Self = Self { user: false, kernel: false, hypervisor: true };

    /// What `check_events` and `showevtinfo` ask for.
    pub(crate) const USER_AND_KERNEL: Self = Self { user: true, kernel: true, hypervisor: false };
    /// What `evt2raw` asks for.
    pub(crate) const ALL: Self = Self { user: true, kernel: true, hypervisor: true };
}

impl std::ops::BitOr for Levels {
    type Output = Self;

    fn bitor(self, other: Self) -> Self {
        Self {
            user: self.user || other.user,
            kernel: self.kernel || other.kernel,
            hypervisor: self.hypervisor || other.hypervisor,
        }
    }
}
