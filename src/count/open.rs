//! Opens one group in one place, and asks for less where perf would.

use super::syscall::{Descriptor, Errno, Kernel, Place};
use crate::catalog::PmuKind;
use crate::event::{Attr, Event, Position};

/// The kernel refuses precise sampling without a period. This one is too long for its samples to disturb a count.
const PRECISE_PERIOD: u64 = (1 << 31) - 1;
/// Descriptors to leave for the rest of the program, which has a command to start and an answer to write.
const SPARE_DESCRIPTORS: u64 = 8;

/// An event to open. What it had to give up stays given up, so that it counts the same thing in every place.
#[derive(Clone, Copy, Debug)]
pub(super) struct Wanted {
    pub attr: Attr,
    /// `:P`: as precise as the PMU can be.
    pub any_precision: bool,
    /// The PMU can tell user mode from kernel mode.
    pub has_modes: bool,
    /// Kernel mode was wanted and refused.
    pub user_only: bool,
}

impl Wanted {
    pub(super) fn new(event: &Event, inherit: bool) -> Self {
        let any_precision = event.modifiers.has('P');
        let precise_ip = if any_precision { 3 } else { event.modifiers.precise_ip() };
        let sample_period = if precise_ip > 0 { PRECISE_PERIOD } else { 0 };
        let attr = Attr { precise_ip, sample_period, freq: false, inherit, ..event.attr(0, Position::Leader) };
        let has_modes = !matches!(event.pmu.kind(), PmuKind::Uncore | PmuKind::Other);
        Self { attr, any_precision, has_modes, user_only: false }
    }

    /// Addresses it to the PMU or the box whose type is `kind`.
    pub(super) fn aim(&mut self, event: &Event, kind: u32) {
        let addressed = event.attr(kind, Position::Leader);
        (self.attr.type_id, self.attr.config) = (addressed.type_id, addressed.config);
    }
}

/// What the kernel refused.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Refusal {
    pub errno: Errno,
    pub attr: Attr,
    pub place: Place,
    /// The event is fine; its group has no room for it.
    pub opens_alone: bool,
}

/// A group that is being opened, a member at a time.
pub(super) struct Opener<'a> {
    kernel: &'a dyn Kernel,
    place: Place,
    may_split: bool,
    leader: Option<i32>,
}

pub(super) struct Opened {
    pub descriptor: Box<dyn Descriptor>,
    pub leads: bool,
}

impl<'a> Opener<'a> {
    /// With `may_split`, a member that finds the group full starts another. A guest can have fewer counters than its model.
    pub(super) fn new(kernel: &'a dyn Kernel, place: Place, may_split: bool) -> Self {
        Self { kernel, place, may_split, leader: None }
    }

    /// Opens the next member. The caller keeps every descriptor until it is done with the group.
    pub(super) fn add(&mut self, wanted: &mut Wanted) -> Result<Opened, Refusal> {
        let refusal = match self.negotiate(wanted, self.leader) {
            Ok(descriptor) => return Ok(self.admit(descriptor)),
            Err(refusal) => refusal,
        };
        if self.leader.is_none() || !matches!(refusal.errno, Errno::EINVAL | Errno::ENOSPC | Errno::E2BIG) {
            return Err(refusal);
        }
        let descriptor = self.negotiate(wanted, None)?;
        if !self.may_split {
            return Err(Refusal { opens_alone: true, ..refusal });
        }
        self.leader = None;
        Ok(self.admit(descriptor))
    }

    fn admit(&mut self, descriptor: Box<dyn Descriptor>) -> Opened {
        let leads = self.leader.is_none();
        self.leader.get_or_insert(descriptor.number());
        Opened { descriptor, leads }
    }

    fn negotiate(&self, wanted: &mut Wanted, leader: Option<i32>) -> Result<Box<dyn Descriptor>, Refusal> {
        let mut offer = *wanted;
        // The kernel checks permission before the event itself, so a later errno usually tells more than an earlier one.
        let mut telling: Option<Refusal> = None;
        loop {
            let errno = match self.open(&offer.attr, leader) {
                Ok(descriptor) => {
                    *wanted = offer;
                    return Ok(descriptor);
                }
                Err(errno) => errno,
            };
            let refusal = match telling {
                Some(earlier) if offer.attr.exclude_guest != wanted.attr.exclude_guest => earlier,
                _ => Refusal { errno, attr: offer.attr, place: self.place, opens_alone: false },
            };
            telling = Some(refusal);
            offer = self.ask_for_less(offer, errno).ok_or(refusal)?;
        }
    }

    fn ask_for_less(&self, mut offer: Wanted, errno: Errno) -> Option<Wanted> {
        let attr = &mut offer.attr;
        let has_user_mode = offer.has_modes && self.place.thread.is_some();
        if errno.is_refusal() && has_user_mode && !attr.exclude_kernel && !attr.exclude_user {
            (attr.exclude_kernel, attr.exclude_hv, offer.user_only) = (true, true, true);
        } else if offer.any_precision && attr.precise_ip > 0 && !errno.is_refusal() {
            attr.precise_ip -= 1;
            attr.sample_period = if attr.precise_ip > 0 { PRECISE_PERIOD } else { 0 };
        } else if errno == Errno::EOPNOTSUPP && !attr.exclude_guest && !attr.exclude_host {
            // Apple's PMU demands this, and so does any PMU that can be handed to a guest.
            attr.exclude_guest = true;
        } else {
            return None;
        }
        Some(offer)
    }

    fn open(&self, attr: &Attr, leader: Option<i32>) -> Result<Box<dyn Descriptor>, Errno> {
        // The drivers leave disabled events out when they test whether a group fits, so only the leader is disabled.
        // Arm's leaves out a disabled leader too, unless it has enable_on_exec.
        let leads = leader.is_none();
        let (pinned, exclusive) = (attr.pinned && leads, attr.exclusive && leads);
        let attr = Attr { disabled: leads, enable_on_exec: leads, pinned, exclusive, ..*attr };
        let descriptor = match self.kernel.open(&attr, self.place, leader) {
            Err(Errno::EMFILE) if self.kernel.raise_descriptor_limit() => self.kernel.open(&attr, self.place, leader),
            other => other,
        }?;
        let is_near_limit =
            u64::from(descriptor.number().unsigned_abs()) + SPARE_DESCRIPTORS >= self.kernel.descriptor_limit();
        if is_near_limit && !self.kernel.raise_descriptor_limit() {
            return Err(Errno::EMFILE);
        }
        Ok(descriptor)
    }
}
