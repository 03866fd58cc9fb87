//! A kernel that a test steers, on a modelled host.

use std::cell::{Cell, RefCell};
use std::rc::Rc;

use pmuevt::internal::codec::{self, Encoding};
use pmuevt::internal::count::{self, Attr, Count, Descriptor, Errno, Kernel, Machine, Place, Report, Workload};
use pmuevt::internal::target::{Host, Target};

use crate::common::host_files;

pub const PARANOID: &str = "proc/sys/kernel/perf_event_paranoid";
pub const STATUS: &str = "proc/self/status";
pub const RAN: Count = Count { value: 7, enabled: 10, running: 10 };
pub const WAITED: Count = Count { value: 0, enabled: 10, running: 0 };

/// A fixture host with some files changed. Text of `-` removes all that start with the path.
pub fn host(name: &str, changes: &[(&str, &str)]) -> Target {
    let mut files = host_files(name);
    for &(path, text) in changes {
        match text {
            "-" => files.retain(|own, _| !own.starts_with(path)),
            _ => _ = files.insert(path.to_owned(), text.to_owned()),
        }
    }
    Target::for_host(Host::Files(files))
}

pub fn events(target: &Target, text: &str) -> Vec<Encoding> {
    let answer = codec::resolve(target, text);
    assert_eq!(answer.error(), None);
    answer.events
}

/// One call of perf_event_open.
#[derive(Clone, Debug)]
pub struct Call {
    pub attr: Attr,
    pub place: Place,
    /// Its place in its group; 0 for a leader.
    pub rank: usize,
    /// The CPUs that the caller could run on when it started the counter.
    pub started_on: Option<Vec<u32>>,
}

type Answer = dyn Fn(&Call) -> Result<Count, Errno>;

pub struct State {
    answer: Box<Answer>,
    /// Those that succeeded.
    pub calls: RefCell<Vec<Call>>,
    pub open: Cell<u64>,
    /// The soft and the hard limit on descriptors.
    pub limits: Cell<(u64, u64)>,
    pub affinity: RefCell<Vec<u32>>,
}

#[derive(Clone)]
pub struct Model(pub Rc<State>);

impl Model {
    /// `answer` gives each counter's final count, or refuses it.
    pub fn new(answer: impl Fn(&Call) -> Result<Count, Errno> + 'static) -> Self {
        Self(Rc::new(State {
            answer: Box::new(answer),
            calls: RefCell::default(),
            open: Cell::new(0),
            limits: Cell::new((1024, 1024)),
            affinity: RefCell::new((0..8).collect()),
        }))
    }

    pub fn willing() -> Self {
        Self::new(|_| Ok(RAN))
    }

    pub fn calls(&self) -> Vec<Call> {
        self.0.calls.borrow().clone()
    }

    pub fn machine<'a>(&self, target: &'a Target) -> Machine<'a> {
        Machine::modelled(target, Target::for_host(target.host().unwrap().clone()), Box::new(self.clone()))
    }

    pub fn check(&self, target: &Target, text: &str) -> Report {
        let report =
            count::check(&self.machine(target), &[&events(target, text)], Workload::BuiltIn).unwrap().remove(0);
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

impl Kernel for Model {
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
