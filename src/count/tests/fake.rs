//! A kernel that a test steers, on a modelled host.

use std::cell::{Cell, RefCell};
use std::rc::Rc;

use crate::count::places::Machine;
use crate::count::syscall::{Count, Descriptor, Errno, Kernel, Place};
use crate::event::Attr;
use crate::machine::Target;
use crate::run;
use crate::run::{CheckReport, Workload};
use crate::testing::events;

pub(crate) const RAN: Count = Count { value: 7, enabled: 10, running: 10 };
pub(crate) const WAITED: Count = Count { value: 0, enabled: 10, running: 0 };

/// One call of perf_event_open.
#[derive(Clone, Debug)]
pub(crate) struct Call {
    pub attr: Attr,
    pub place: Place,
    /// Its place in its group; 0 for a leader.
    pub rank: usize,
    /// The CPUs that the caller could run on when it started the counter.
    pub started_on: Option<Vec<u32>>,
}

type Answer = dyn Fn(&Call) -> Result<Count, Errno>;

pub(crate) struct State {
    answer: Box<Answer>,
    /// Those that succeeded.
    pub calls: RefCell<Vec<Call>>,
    pub open: Cell<u64>,
    /// The soft and the hard limit on descriptors.
    pub limits: Cell<(u64, u64)>,
    pub affinity: RefCell<Vec<u32>>,
}

#[derive(Clone)]
pub(crate) struct FakeKernel(pub Rc<State>);

impl FakeKernel {
    /// `answer` gives each counter's final count, or refuses it.
    pub(crate) fn new(answer: impl Fn(&Call) -> Result<Count, Errno> + 'static) -> Self {
        Self(Rc::new(State {
            answer: Box::new(answer),
            calls: RefCell::default(),
            open: Cell::new(0),
            limits: Cell::new((1024, 1024)),
            affinity: RefCell::new((0..8).collect()),
        }))
    }

    pub(crate) fn willing() -> Self {
        Self::new(|_| Ok(RAN))
    }

    pub(crate) fn calls(&self) -> Vec<Call> {
        self.0.calls.borrow().clone()
    }

    pub(crate) fn machine<'a>(&self, target: &'a Target) -> Machine<'a> {
        Machine::modelled(target, Target::with_host(target.host().unwrap().clone()), Box::new(self.clone()))
    }

    pub(crate) fn check(&self, target: &Target, text: &str) -> CheckReport {
        let report = run::check(&self.machine(target), &[&events(target, text)], Workload::BuiltIn).unwrap().remove(0);
        assert_eq!(self.0.open.get(), 0, "descriptors were left open");
        report
    }
}

struct Counter {
    state: Rc<State>,
    call: usize,
    number: i32,
    count: Count,
}

impl Kernel for FakeKernel {
    fn open(&self, attr: &Attr, place: Place, leader: Option<i32>) -> Result<Box<dyn Descriptor>, Errno> {
        let (state, mut calls) = (&self.0, self.0.calls.borrow_mut());
        if state.open.get() >= state.limits.get().0 {
            return Err(Errno::EMFILE);
        }
        let rank = leader.map_or(0, |_| calls.last().unwrap().rank + 1);
        let call = Call { attr: *attr, place, rank, started_on: None };
        let count = (state.answer)(&call)?;
        calls.push(call);
        let number = state.open.replace(state.open.get() + 1) as i32;
        Ok(Box::new(Counter { state: Rc::clone(state), call: calls.len() - 1, number, count }))
    }

    fn descriptor_limit(&self) -> u64 {
        self.0.limits.get().0
    }

    fn raise_descriptor_limit(&self) -> bool {
        let (soft, hard) = self.0.limits.get();
        self.0.limits.set((hard, hard));
        soft < hard
    }

    fn affinity(&self) -> Vec<u32> {
        self.0.affinity.borrow().clone()
    }

    fn set_affinity(&self, cpus: &[u32]) -> Result<(), Errno> {
        self.0.affinity.replace(cpus.to_vec());
        Ok(())
    }
}

impl Descriptor for Counter {
    fn number(&self) -> i32 {
        self.number
    }

    fn switch(&self, on: bool) -> Result<(), Errno> {
        if on {
            self.state.calls.borrow_mut()[self.call].started_on = Some(self.state.affinity.borrow().clone());
        }
        Ok(())
    }

    fn read(&self) -> Result<Count, Errno> {
        Ok(self.count)
    }
}

impl Drop for Counter {
    fn drop(&mut self) {
        self.state.open.set(self.state.open.get() - 1);
    }
}
