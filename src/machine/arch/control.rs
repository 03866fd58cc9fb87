//! The bits of a counter's register that the kernel sets itself.

/// Each is a mask, and is 0 on an architecture whose config has no such bit.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct ControlBits {
    pub user: u64,
    pub kernel: u64,
    pub interrupt: u64,
    pub enable: u64,
}

impl ControlBits {
    pub(crate) fn levels(self) -> u64 {
        self.user | self.kernel
    }

    pub(crate) fn all(self) -> u64 {
        self.levels() | self.interrupt | self.enable
    }

    /// The bits that are set while the counter counts in these modes.
    pub(crate) fn register_value(self, in_user_mode: bool, in_kernel_mode: bool) -> u64 {
        let user = if in_user_mode { self.user } else { 0 };
        let kernel = if in_kernel_mode { self.kernel } else { 0 };
        user | kernel | self.interrupt | self.enable
    }
}
