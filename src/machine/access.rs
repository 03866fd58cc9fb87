//! The kinds of access that a breakpoint counts.

use std::fmt;

bitflags::bitflags! {
    /// `bp_type` of a `perf_event_attr`. It is empty for every event but a breakpoint.
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
    pub(crate) struct Access: u32 {
        const READ = 1;
        const WRITE = 2;
        const EXECUTE = 4;
    }
}

impl Access {
    const LETTERS: [(char, Self); 3] = [('r', Self::READ), ('w', Self::WRITE), ('x', Self::EXECUTE)];

    /// Reads perf's `rwx`, in which each letter may stand once.
    pub(crate) fn parse(letters: &str) -> Option<Self> {
        let mut access = Self::empty();
        for letter in letters.chars() {
            let &(_, kind) =
                Self::LETTERS.iter().find(|(listed, kind)| *listed == letter && !access.contains(*kind))?;
            access |= kind;
        }
        (!access.is_empty()).then_some(access)
    }
}

impl fmt::Display for Access {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        for (letter, kind) in Self::LETTERS {
            if self.contains(kind) {
                write!(f, "{letter}")?;
            }
        }
        Ok(())
    }
}
