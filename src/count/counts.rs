//! What an event counted in all its places together.

use std::time::Duration;

use super::syscall::Count;

/// What a session has counted since it was last read.
#[derive(Clone, Debug)]
pub(crate) struct Counts {
    pub elapsed: Duration,
    /// One for each of the session's slots.
    pub tallies: Vec<Tally>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) struct Tally {
    /// Summed over the boxes, CPUs and threads.
    pub count: Count,
    /// What it would have counted with a counter all the time, before the event's own scale. None if it never ran.
    pub estimate: Option<f64>,
    is_idle: bool,
}

impl Tally {
    pub(crate) fn of(counts: &[Count]) -> Self {
        let count: Count = counts.iter().copied().sum();
        let ran = || counts.iter().filter(|count| count.running > 0);
        // The places that got a counter stand in for those that waited in vain.
        let covered: f64 = ran().map(|count| count.enabled as f64).sum();
        let waited: f64 = counts.iter().filter(|count| count.running == 0).map(|count| count.enabled as f64).sum();
        let scaled: f64 = ran().filter_map(|count| count.scaled()).sum();
        let estimate = (count.running > 0).then(|| scaled * (1.0 + waited / covered.max(1.0)));
        Self { count, estimate, is_idle: count.enabled == 0 && count.running == 0 }
    }

    /// A time that we measured ourselves.
    pub(crate) fn of_time(time: Duration, elapsed: Duration) -> Self {
        let [value, enabled] = [time, elapsed].map(|time| time.as_nanos() as u64);
        Self::of(&[Count { value, enabled, running: enabled }])
    }

    /// The share of the time that it had a counter, from 0 to 1.
    pub(crate) fn share(&self) -> Option<f64> {
        (self.count.enabled > 0).then(|| (self.count.running as f64 / self.count.enabled as f64).min(1.0))
    }

    /// It is open, but nothing that it watches ran: the process slept, or kept to another core type.
    pub(crate) fn is_idle(&self) -> bool {
        self.is_idle
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn tally(counts: &[[u64; 3]]) -> Tally {
        Tally::of(
            &counts.iter().map(|&[value, enabled, running]| Count { value, enabled, running }).collect::<Vec<_>>(),
        )
    }

    #[test]
    fn each_place_is_scaled_by_its_own_times() {
        assert_eq!(tally(&[[100, 10, 10], [10, 10, 5]]).estimate, Some(120.0));
    }

    #[test]
    fn a_place_that_never_got_a_counter_is_not_taken_for_zero() {
        assert_eq!(tally(&[[100, 10, 10], [0, 10, 0]]).estimate, Some(200.0));
        assert_eq!(tally(&[[0, 10, 0]]).estimate, None);
        assert!(!tally(&[[0, 10, 0]]).is_idle());
    }

    #[test]
    fn a_thread_that_slept_adds_nothing() {
        assert_eq!(tally(&[[100, 10, 10], [0, 0, 0]]).estimate, Some(100.0));
        assert!(tally(&[[0, 0, 0]]).is_idle());
    }
}
